// A core scales 4 objects, while its trace unit records its markers, its stalls and its input port.
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %worker = aie.tile(0, 2)
  aie.objectfifo @in(%shim, {%worker}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  aie.objectfifo @out(%worker, {%shim}, 2 : i32) : !aie.objectfifo<memref<256xi32>>

  aie.core(%worker) {
    %three = arith.constant 3 : i32
    affine.for %object = 0 to 4 {
      %from = aie.objectfifo.acquire @in(Consume, 1) : memref<256xi32>
      %to = aie.objectfifo.acquire @out(Produce, 1) : memref<256xi32>
      aie.event(0)
      affine.for %i = 0 to 256 {
        %value = affine.load %from[%i] : memref<256xi32>
        %product = arith.muli %value, %three : i32
        affine.store %product, %to[%i] : memref<256xi32>
      }
      aie.event(1)
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @out(Produce, 1)
    }
    aie.end
  }

  aie.trace @events(%worker) {
    aie.trace.packet id=1 type=core
    aie.trace.event<"INSTR_EVENT_0">
    aie.trace.event<"INSTR_EVENT_1">
    aie.trace.event<"LOCK_STALL">
    aie.trace.event<"PORT_RUNNING_0">
    aie.trace.port<0> port=DMA channel=0 direction=S2MM
    aie.trace.start broadcast=15
    aie.trace.stop broadcast=14
  }

  // The trace's buffer is one more argument, after these.
  aie.runtime_sequence(%x : memref<1024xi32>, %y : memref<1024xi32>) {
    aie.trace.host_config buffer_size = 8192
    aie.trace.start_config @events
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1]) {id = 1 : i64, metadata = @out} : memref<1024xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : memref<1024xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
