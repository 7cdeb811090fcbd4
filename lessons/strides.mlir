// A memory tile cuts each 8 x 16 matrix into 4 x 4 blocks as it sends it.
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %mem = aie.tile(0, 1)
  %worker = aie.tile(0, 2)

  aie.objectfifo @in(%shim, {%mem}, 2 : i32) : !aie.objectfifo<memref<128xi32>>
  aie.objectfifo @blocks(%mem dimensionsToStream
      [<size = 2, stride = 64>, <size = 4, stride = 4>, <size = 4, stride = 16>, <size = 4, stride = 1>],
      {%worker}, 2 : i32) : !aie.objectfifo<memref<128xi32>>
  aie.objectfifo.link [@in] -> [@blocks]([] [])
  aie.objectfifo @out(%worker, {%shim}, 2 : i32) : !aie.objectfifo<memref<128xi32>>

  func.func private @work(memref<128xi32>, memref<128xi32>)

  aie.core(%worker) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 3 : index
    scf.for %i = %c0 to %count step %c1 {
      %from = aie.objectfifo.acquire @blocks(Consume, 1) : memref<128xi32>
      %to = aie.objectfifo.acquire @out(Produce, 1) : memref<128xi32>
      func.call @work(%from, %to) : (memref<128xi32>, memref<128xi32>) -> ()
      aie.objectfifo.release @blocks(Consume, 1)
      aie.objectfifo.release @out(Produce, 1)
    }
    aie.end
  }

  aie.runtime_sequence(%x : memref<384xi32>, %y : memref<384xi32>) {
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 384][0, 0, 0, 1]) {id = 1 : i64, metadata = @out} : memref<384xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 384][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : memref<384xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
