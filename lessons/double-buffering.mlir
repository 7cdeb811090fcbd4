// Eight objects pass through one core. Each fifo has one buffer.
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %worker = aie.tile(0, 2)

  aie.objectfifo @in(%shim, {%worker}, 1 : i32) : !aie.objectfifo<memref<512xi32>>
  aie.objectfifo @out(%worker, {%shim}, 1 : i32) : !aie.objectfifo<memref<512xi32>>

  func.func private @work(memref<512xi32>, memref<512xi32>)

  aie.core(%worker) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 8 : index
    scf.for %i = %c0 to %count step %c1 {
      %from = aie.objectfifo.acquire @in(Consume, 1) : memref<512xi32>
      %to = aie.objectfifo.acquire @out(Produce, 1) : memref<512xi32>
      func.call @work(%from, %to) : (memref<512xi32>, memref<512xi32>) -> ()
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @out(Produce, 1)
    }
    aie.end
  }

  aie.runtime_sequence(%x : memref<4096xi32>, %y : memref<4096xi32>) {
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 4096][0, 0, 0, 1]) {id = 1 : i64, metadata = @out} : memref<4096xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 4096][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : memref<4096xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
