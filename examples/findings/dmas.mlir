// A sound design with its own locks and BDs, which docs/findings.md breaks one line at a time. It sends 64 words as a
// packet to a memory tile, and back.
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %mem = aie.tile(0, 1)
  %store = aie.buffer(%mem) {sym_name = "store"} : memref<64xi32>
  %vacant = aie.lock(%mem, 0) {init = 1 : i32, sym_name = "vacant"}
  %ready = aie.lock(%mem, 1) {init = 0 : i32, sym_name = "ready"}
  aie.packet_flow(3) {
    aie.packet_source<%shim, DMA : 0>
    aie.packet_dest<%mem, DMA : 0>
  }
  aie.flow(%mem, DMA : 0, %shim, DMA : 0)
  aie.shim_dma_allocation @in(%shim, MM2S, 0, <pkt_id = 3>)
  aie.shim_dma_allocation @out(%shim, S2MM, 0)

  aie.memtile_dma(%mem) {
    %fill = aie.dma(S2MM, 0) [{
      aie.use_lock(%vacant, AcquireGreaterEqual, 1)
      aie.dma_bd(%store : memref<64xi32>) {bd_id = 0 : i32}
      aie.use_lock(%ready, Release, 1)
    }]
    %drain = aie.dma(MM2S, 0) [{
      aie.use_lock(%ready, AcquireGreaterEqual, 1)
      aie.dma_bd(%store : memref<64xi32>) {bd_id = 1 : i32}
      aie.use_lock(%vacant, Release, 1)
    }]
    aie.end
  }

  aie.runtime_sequence(%x : memref<64xi32>, %y : memref<64xi32>) {
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {id = 1 : i64, metadata = @out} : memref<64xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : memref<64xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
