// Three cores get the same input, and a memory tile joins their results. One of them is slow.
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %mem = aie.tile(0, 1)
  %a = aie.tile(0, 2)
  %b = aie.tile(0, 3)
  %c = aie.tile(0, 4)

  aie.objectfifo @in(%shim, {%a, %b, %c}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  aie.objectfifo @from_a(%a, {%mem}, 2 : i32) : !aie.objectfifo<memref<64xi32>>
  aie.objectfifo @from_b(%b, {%mem}, 2 : i32) : !aie.objectfifo<memref<64xi32>>
  aie.objectfifo @from_c(%c, {%mem}, 2 : i32) : !aie.objectfifo<memref<64xi32>>
  aie.objectfifo @out(%mem, {%shim}, 2 : i32) : !aie.objectfifo<memref<192xi32>>
  aie.objectfifo.link [@from_a, @from_b, @from_c] -> [@out]([0, 64, 128] [])

  func.func private @quick(memref<256xi32>, memref<64xi32>)
  func.func private @slow(memref<256xi32>, memref<64xi32>)

  aie.core(%a) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 8 : index
    scf.for %i = %c0 to %count step %c1 {
      %from = aie.objectfifo.acquire @in(Consume, 1) : memref<256xi32>
      %to = aie.objectfifo.acquire @from_a(Produce, 1) : memref<64xi32>
      func.call @quick(%from, %to) : (memref<256xi32>, memref<64xi32>) -> ()
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @from_a(Produce, 1)
    }
    aie.end
  }

  aie.core(%b) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 8 : index
    scf.for %i = %c0 to %count step %c1 {
      %from = aie.objectfifo.acquire @in(Consume, 1) : memref<256xi32>
      %to = aie.objectfifo.acquire @from_b(Produce, 1) : memref<64xi32>
      func.call @quick(%from, %to) : (memref<256xi32>, memref<64xi32>) -> ()
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @from_b(Produce, 1)
    }
    aie.end
  }

  aie.core(%c) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 8 : index
    scf.for %i = %c0 to %count step %c1 {
      %from = aie.objectfifo.acquire @in(Consume, 1) : memref<256xi32>
      %to = aie.objectfifo.acquire @from_c(Produce, 1) : memref<64xi32>
      func.call @slow(%from, %to) : (memref<256xi32>, memref<64xi32>) -> ()
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @from_c(Produce, 1)
    }
    aie.end
  }

  aie.runtime_sequence(%x : memref<2048xi32>, %y : memref<1536xi32>) {
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 1536][0, 0, 0, 1]) {id = 1 : i64, metadata = @out} : memref<1536xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 2048][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : memref<2048xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
