// The smallest whole design: 1024 words go from DDR to one core, which adds 1 to each, and back.
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %worker = aie.tile(0, 2)

  // Two objects at each end, so that the DMAs fill and drain one while the core works on the other.
  aie.objectfifo @in(%shim, {%worker}, 2 : i32) : !aie.objectfifo<memref<64xi32>>
  aie.objectfifo @out(%worker, {%shim}, 2 : i32) : !aie.objectfifo<memref<64xi32>>

  aie.core(%worker) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %objects = arith.constant 16 : index
    %words = arith.constant 64 : index
    %one = arith.constant 1 : i32
    scf.for %object = %c0 to %objects step %c1 {
      %from = aie.objectfifo.acquire @in(Consume, 1) : memref<64xi32>
      %to = aie.objectfifo.acquire @out(Produce, 1) : memref<64xi32>
      scf.for %i = %c0 to %words step %c1 {
        %value = memref.load %from[%i] : memref<64xi32>
        %sum = arith.addi %value, %one : i32
        memref.store %sum, %to[%i] : memref<64xi32>
      }
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @out(Produce, 1)
    }
    aie.end
  }

  aie.runtime_sequence(%x : memref<1024xi32>, %y : memref<1024xi32>) {
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : memref<1024xi32>
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1]) {id = 1 : i64, metadata = @out} : memref<1024xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
