// Two tiles each send four packets to the same shim channel.
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %near = aie.tile(0, 2)
  %far = aie.tile(0, 3)

  aie.packet_flow(1) {
    aie.packet_source<%near, DMA : 0>
    aie.packet_dest<%shim, DMA : 0>
  }
  aie.packet_flow(2) {
    aie.packet_source<%far, DMA : 0>
    aie.packet_dest<%shim, DMA : 0>
  }
  aie.shim_dma_allocation @out(%shim, S2MM, 0)

  %near_data = aie.buffer(%near) {sym_name = "near_data"} : memref<512xi32> = dense<1>
  aie.mem(%near) {
    %send = aie.dma(MM2S, 0) {sym_name = "from_near", loop = false, repeat_count = 3 : i32} [{
      aie.dma_bd(%near_data : memref<512xi32>) {packet = #aie.packet_info<pkt_type = 0, pkt_id = 1>}
    }]
    aie.end
  }

  %far_data = aie.buffer(%far) {sym_name = "far_data"} : memref<512xi32> = dense<2>
  aie.mem(%far) {
    %send = aie.dma(MM2S, 0) {sym_name = "from_far", loop = false, repeat_count = 3 : i32} [{
      aie.dma_bd(%far_data : memref<512xi32>) {packet = #aie.packet_info<pkt_type = 0, pkt_id = 2>}
    }]
    aie.end
  }

  aie.runtime_sequence(%y : memref<4096xi32>) {
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 4096][0, 0, 0, 1]) {id = 0 : i64, metadata = @out} : memref<4096xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
