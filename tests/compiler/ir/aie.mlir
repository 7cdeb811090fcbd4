// Every op of the aie and aiex dialects, exactly as it is printed.
module {
  aiex.scratchpad_parameter @n : i32
  aie.device(npu2) @other {
    aie.runtime_sequence @inner(%a: memref<64xi32>) {
    }
  }
  aie.device(npu2) @main {
    %shim = aie.tile(0, 0) {controller_id = #aie.packet_info<pkt_type = 0, pkt_id = 15>}
    %mem = aie.tile(0, 1)
    %tile = aie.tile(0, 2)
    %above = aie.tile(0, 3)
    %open = aie.logical_tile<CoreTile>(1, ?)
    %plio = aie.plio(0)
    %ddr = aie.external_buffer {sym_name = "ddr"} : memref<64xi32>
    %buffer = aie.buffer(%mem) {address = 64 : i32, sym_name = "buffer"} : memref<2x2xi32> = dense<[[1, 2], [3, -4]]>
    %blocks = aie.buffer(%tile) : memref<4x!aiex.bfp<"v8bfp16ebs8">>
    %free = aie.lock(%mem, 3) {init = 1 : i32}
    %full = aie.lock(%mem)
    memref.global "private" constant @words : memref<2xi32> = dense<7>
    aie.cascade_flow(%above, %tile)
    aie.configure_cascade(%tile, North, East)
    aie.flow(%shim, DMA : 0, %tile, Core : 0) via (%mem : South : 1 -> North : 1)
    aie.packet_flow(8, mask = 30) {
      aie.packet_source<%tile, Trace : 0>
      aie.packet_dest<%shim, DMA : 1>
    } {keep_pkt_header = true}
    aie.route_endpoint @port(%shim) DMA {channelIndex = 1 : i32}
    aie.route from [@port] to [@filler] {packet = #aie.packet_info<>}
    %switch = aie.switchbox(%above) {
      aie.connect<South : 0, DMA : 1>
      %arbiter = aie.amsel<5> (3)
      %0 = aie.masterset(North : 2, %arbiter)
      aie.packet_rules(DMA : 0) {
        aie.rule(31, 4, %arbiter)
      }
    }
    %mux = aie.shim_mux(%shim) {
      aie.connect<DMA : 0, North : 3>
    }
    aie.wire(%above : DMA, %switch : DMA)
    aie.shim_dma_allocation @feed(%shim, MM2S, 0, <pkt_id = 1>)
    aie.objectfifo @in(%shim, {%mem, %above dimensionsFromStream [<size = 2, stride = 1>]}, [2, 2, 3]) {prod_port = #aie.end_port<DMA : 1>} : !aie.objectfifo<memref<2xi32>>
    aie.objectfifo @out(%mem dimensionsToStream [<size = 2, stride = 1>], {%tile}, 1 : i32) {padDimensions = #aie<bd_pad_layout_array[<const_pad_before = 1, const_pad_after = 0>]>, transport = #aie.transport<dma, packet = #aie.packet_info<pkt_id = 3>>} : !aie.objectfifo<memref<2xi32>> -> !aie.objectfifo<memref<1xi32>> = [dense<[5, 6]> : tensor<2xi32>]
    aie.objectfifo @near(%tile, {%above}, 2 : i32) : !aie.objectfifo<memref<i32>>
    aie.objectfifo.link [@in] -> [@out] ([] []) {mode = #aie.link_mode<space>}
    aie.objectfifo.allocate @near(%above)
    aie.objectfifo.register_external_buffers @in(%shim, { %ddr }) : (memref<64xi32>)
    aie.objectfifo.pool @pool(%tile) {depth = 2 : i32} : memref<4xi32> {
      aie.objectfifo.segment @all {offset = 0 : i32, size = 4 : i32}
    }
    aie.objectfifo.core_endpoint @reader(%tile) drains @pool
    aie.objectfifo.dma_endpoint @filler(%tile) fills @pool {dimensions = #aie<bd_dim_layout_array_array[[<size = 4, stride = 1>]]>}
    aie.objectfifo_rearm_binding @again channels(%mem : index) locks() {channel_dirs = array<i32: 1>, channel_indices = array<i32: 0>, lock_inits = array<i32>}
    aiex.token(0) {sym_name = "turn"}
    aiex.memcpy @turn(0, 1) (%mem : <%buffer, 0, 4>, %shim : <%ddr, 0, 4>) : (memref<2x2xi32>, memref<64xi32>)
    %core = aie.core(%tile) {
      %first, %second = aie.objectfifo.acquire @near(Produce, 2) : memref<i32>, memref<i32>
      aie.objectfifo.release @reader(1)
      aiex.wait_scratchpad_parameters
      %n = aiex.read_scratchpad_parameter @n : i32
      %word = aie.get_stream(%n : i32) : f32
      aie.put_stream(%n : i32, %word : f32)
      %wide = aie.get_cascade() : vector<16xi32>
      aie.put_cascade(%wide : vector<16xi32>)
      aiex.useToken @turn(Release, 1)
      aie.debug(%n : i32)
      aie.event(1)
      aie.end
    } {stack_size = 2048 : i32}
    %program = aie.memtile_dma(%mem) {
      %one = arith.constant 1 : i32
      %started = aie.dma_start(MM2S, 0, ^bb1, ^bb2, repeat_count = 2)
    ^bb1:
      aie.use_lock(%full, AcquireGreaterEqual, %one, Blocking)
      aie.dma_bd_packet(1, 2)
      aie.dma_bd(%buffer : memref<2x2xi32> offset = 1 len = 4 sizes = [2] strides = [1] pad [<const_pad_before = 1, const_pad_after = 1>]) {bd_id = 3 : i32}
      aie.use_lock(%free, Release, %one)
      aie.next_bd ^bb1
    ^bb2:
      aie.end
    }
    %idle = aie.mem(%tile) {
      aie.end
    }
    %host = aie.shim_dma(%shim) {
      %channel = aie.dma(S2MM, 0) {loop = false} [{
        aie.dma_bd(%ddr : memref<64xi32>)
      }, {
        aie.dma_bd(%ddr : memref<64xi32> len = 8) {iteration = #aie.bd_iteration<size = 2, stride = 8, current = 1>}
      }]
      aie.end
    }
    aie.bd_chain @chain(%a: memref<64xi32>) {
      aie.dma_bd(%a : memref<64xi32>)
      aie.end
    }
    aie.trace @watch(%tile) buffer_size = 1024 {
      aie.trace.mode "Event-Time"
      aie.trace.packet id = 1 type = core
      aie.trace.event<CoreEventAIE2P::LOCK_STALL> label = "waiting"
      aie.trace.port<0> port = North channel = 1 direction = S2MM
      aie.trace.combo_event<0> <"TRUE"> AND_NOT <"ACTIVE">
      aie.trace.edge_event<1> event = <"ACTIVE"> trigger = BOTH
      aie.trace.start broadcast = 15
      aie.trace.stop event = <"NONE">
    }
    aie.trace.config @raw(%tile) packet_type = mem {
      aie.trace.reg register = "Trace_Control0" field = "Mode" value = 1 mask = 3 comment = "by hand"
    }
    aie.runtime_sequence @sequence(%a: memref<64xi32>, %x: i32, %count: i64) {
      aie.trace.host_config {buffer_size = 8192 : i32}
      aie.trace.start_config @watch
      aiex.sync_scratchpad_parameters_from_host
      aiex.npu.create_scratchpad {size = 128 : ui32}
      aiex.npu.update_from_scratchpad<mul> {address = 4 : ui32, state_table_idx = 0 : ui8}
      aiex.npu.dma_memcpy_nd(%a[0, 0, 0, %x : i32][1, 1, %count, 8][0, 0, 8, 1], packet = <pkt_id = 2>) {id = 0 : i64, metadata = @feed} : memref<64xi32>
      aiex.npu.dma_wait {symbol = @feed}
      aiex.npu.sync(%x, %x, %x, %x, %x, %x) : i32, i32, i32, i32, i32, i32
      %id = aiex.dma_bd_pool_pop(0, 0) partition [0, 8) : i32
      %task = aiex.dma_configure_task(%shim, MM2S, 1, <pkt_id = 1>) repeat %x : i32 {
        aie.dma_bd(%a : memref<64xi32> offset = %x len = %count : i64) bd_id_val %id : i32
        aie.end
      } {issue_token = true}
      %named = aiex.dma_configure_task_for @feed {
        aie.dma_bd(%a : memref<64xi32>) {length_parameter = @n, length_unit = 4 : i32}
        aie.end
      }
      aiex.dma_start_task(%task) {no_token}
      aiex.dma_await_task(%task)
      aiex.dma_free_task(%named)
      aiex.dma_bd_pool_push(0, 0, 1) bd_id %id : i32
      %chained = aiex.dma_start_bd_chain @chain(%a) : (memref<64xi32>) on (%shim, S2MM, 0)
      %chained_for = aiex.dma_start_bd_chain_for @chain(%a) : (memref<64xi32>) for @feed
      aiex.npu.write32(%x, %x) {buffer = @buffer} : i32, i32
      aiex.npu.maskwrite32(%x, %x, %x) {column = 0 : i32, row = 2 : i32} : i32, i32, i32
      aiex.npu.maskpoll(%x, %x, %x) : i32, i32, i32
      %words = memref.get_global @words : memref<2xi32>
      aiex.npu.blockwrite(%words) {address = 4294967292 : ui32} : memref<2xi32>
      aiex.npu.blockwrite_values(%x : i32) values %x, %id : i32, i32
      aiex.npu.rtp_write(@buffer, 2, %x) : i32
      aiex.npu.push_queue(0, 0, MM2S : 1) bd_id %id repeat %count {issue_token = false} : i32, i64
      aiex.npu.writebd {bd_id = 1 : i32, buffer_length = 4 : i32, column = 0 : i32}
      aiex.npu.address_patch(%count : i64) addr %x : i32 buffer %a : memref<64xi32> {addr = 0 : ui32}
      aiex.control_packet {address = 1024 : ui32, data = array<i32: 1, -1>, opcode = 0 : i32, stream_id = 0 : i32}
      aiex.npu.preempt {level = 1 : ui8}
      aiex.set_lock(%free, %x)
      aiex.core_reset(%tile)
      aiex.dma_channel_reset(%mem, S2MM, 0)
      aiex.dma_channel_reset_for(@again)
      aiex.npu.load_pdi {device_ref = @other}
      aiex.npu.write_config @other
      aiex.npu.write_teardown @other
      aiex.configure @other {
        aiex.run @inner(%a) : (memref<64xi32>)
      }
    }
  }
}
