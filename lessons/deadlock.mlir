// The first core's output goes two ways, which meet again: through a core that needs three objects at once, and directly.
aie.device(npu1) {
  %shim = aie.tile(0, 0)
  %first = aie.tile(0, 2)
  %window = aie.tile(1, 2)
  %last = aie.tile(1, 3)

  aie.objectfifo @in(%shim, {%first}, 2 : i32) : !aie.objectfifo<memref<64xi32>>
  aie.objectfifo @long(%first, {%window}, 3 : i32) : !aie.objectfifo<memref<64xi32>>
  aie.objectfifo @summed(%window, {%last}, 2 : i32) : !aie.objectfifo<memref<64xi32>>
  aie.objectfifo @direct(%first, {%last}, 1 : i32) : !aie.objectfifo<memref<64xi32>>
  aie.objectfifo @out(%last, {%shim}, 2 : i32) : !aie.objectfifo<memref<64xi32>>

  func.func private @work(memref<64xi32>, memref<64xi32>, memref<64xi32>)

  aie.core(%first) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 12 : index
    scf.for %i = %c0 to %count step %c1 {
      %from = aie.objectfifo.acquire @in(Consume, 1) : memref<64xi32>
      %direct = aie.objectfifo.acquire @direct(Produce, 1) : memref<64xi32>
      %long = aie.objectfifo.acquire @long(Produce, 1) : memref<64xi32>
      func.call @work(%from, %direct, %long) : (memref<64xi32>, memref<64xi32>, memref<64xi32>) -> ()
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @direct(Produce, 1)
      aie.objectfifo.release @long(Produce, 1)
    }
    aie.end
  }

  aie.core(%window) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 10 : index
    scf.for %i = %c0 to %count step %c1 {
      %a, %b, %c = aie.objectfifo.acquire @long(Consume, 3) : memref<64xi32>, memref<64xi32>, memref<64xi32>
      %to = aie.objectfifo.acquire @summed(Produce, 1) : memref<64xi32>
      func.call @work(%a, %c, %to) : (memref<64xi32>, memref<64xi32>, memref<64xi32>) -> ()
      aie.objectfifo.release @long(Consume, 1)
      aie.objectfifo.release @summed(Produce, 1)
    }
    aie.end
  }

  aie.core(%last) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 10 : index
    scf.for %i = %c0 to %count step %c1 {
      %sum = aie.objectfifo.acquire @summed(Consume, 1) : memref<64xi32>
      %direct = aie.objectfifo.acquire @direct(Consume, 1) : memref<64xi32>
      %to = aie.objectfifo.acquire @out(Produce, 1) : memref<64xi32>
      func.call @work(%sum, %direct, %to) : (memref<64xi32>, memref<64xi32>, memref<64xi32>) -> ()
      aie.objectfifo.release @summed(Consume, 1)
      aie.objectfifo.release @direct(Consume, 1)
      aie.objectfifo.release @out(Produce, 1)
    }
    aie.end
  }

  aie.runtime_sequence(%x : memref<768xi32>, %y : memref<640xi32>) {
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 640][0, 0, 0, 1]) {id = 1 : i64, metadata = @out} : memref<640xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 768][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : memref<768xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
