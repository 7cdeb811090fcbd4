// What an objectfifo becomes: two buffers, two locks, and a looping chain of BDs on each of two channels.
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %mem = aie.tile(0, 1)

  %ping = aie.buffer(%mem) {sym_name = "ping"} : memref<256xi32>
  %pong = aie.buffer(%mem) {sym_name = "pong"} : memref<256xi32>
  %vacant = aie.lock(%mem, 0) {init = 2 : i32, sym_name = "vacant"}
  %ready = aie.lock(%mem, 1) {init = 0 : i32, sym_name = "ready"}

  aie.flow(%shim, DMA : 0, %mem, DMA : 0)
  aie.flow(%mem, DMA : 0, %shim, DMA : 0)
  aie.shim_dma_allocation @in(%shim, MM2S, 0)
  aie.shim_dma_allocation @out(%shim, S2MM, 0)

  aie.memtile_dma(%mem) {
    %fill = aie.dma(S2MM, 0) {sym_name = "fill"} [{
      aie.use_lock(%vacant, AcquireGreaterEqual, 1)
      aie.dma_bd(%ping : memref<256xi32>)
      aie.use_lock(%ready, Release, 1)
    }, {
      aie.use_lock(%vacant, AcquireGreaterEqual, 1)
      aie.dma_bd(%pong : memref<256xi32>)
      aie.use_lock(%ready, Release, 1)
    }]
    %drain = aie.dma(MM2S, 0) {sym_name = "drain"} [{
      aie.use_lock(%ready, AcquireGreaterEqual, 1)
      aie.dma_bd(%ping : memref<256xi32>)
      aie.use_lock(%vacant, Release, 1)
    }, {
      aie.use_lock(%ready, AcquireGreaterEqual, 1)
      aie.dma_bd(%pong : memref<256xi32>)
      aie.use_lock(%vacant, Release, 1)
    }]
    aie.end
  }

  aie.runtime_sequence(%x : memref<2048xi32>, %y : memref<2048xi32>) {
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 2048][0, 0, 0, 1]) {id = 1 : i64, metadata = @out} : memref<2048xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 2048][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : memref<2048xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
