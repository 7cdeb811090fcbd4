// One core scales 4096 samples by 1.5 with a kernel in AIE2 assembly:
//   tilesim run design.mlir --kernel kernel.s --in x=x.npy --out y=y.npy
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %worker = aie.tile(0, 2)

  aie.objectfifo @in(%shim, {%worker}, 2 : i32) : !aie.objectfifo<memref<1024xi16>>
  aie.objectfifo @out(%worker, {%shim}, 2 : i32) : !aie.objectfifo<memref<1024xi16>>

  func.func private @scale(memref<1024xi16>, memref<1024xi16>, i32)

  aie.core(%worker) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %objects = arith.constant 4 : index
    %factor = arith.constant 384 : i32
    scf.for %object = %c0 to %objects step %c1 {
      %from = aie.objectfifo.acquire @in(Consume, 1) : memref<1024xi16>
      %to = aie.objectfifo.acquire @out(Produce, 1) : memref<1024xi16>
      func.call @scale(%from, %to, %factor) : (memref<1024xi16>, memref<1024xi16>, i32) -> ()
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @out(Produce, 1)
    }
    aie.end
  }

  aie.runtime_sequence(%x : memref<4096xi16>, %y : memref<4096xi16>) {
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 4096][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : memref<4096xi16>
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 4096][0, 0, 0, 1]) {id = 1 : i64, metadata = @out} : memref<4096xi16>
    aiex.npu.dma_wait {symbol = @out}
  }
}
