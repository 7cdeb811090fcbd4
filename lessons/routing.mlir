// Four columns each copy from DDR through a memory tile. The first takes a detour, through the second column.
aie.device(npu1) {
  %shim0 = aie.tile(0, 0)
  %mem0 = aie.tile(0, 1)
  %shim1 = aie.tile(1, 0)
  %mem1 = aie.tile(1, 1)
  %shim2 = aie.tile(2, 0)
  %mem2 = aie.tile(2, 1)
  %shim3 = aie.tile(3, 0)
  %mem3 = aie.tile(3, 1)

  aie.objectfifo @in0(%shim1, {%mem0}, 2 : i32) : !aie.objectfifo<memref<1024xi32>>
  aie.objectfifo @out0(%mem0, {%shim0}, 2 : i32) : !aie.objectfifo<memref<1024xi32>>
  aie.objectfifo.link [@in0] -> [@out0]([] [])
  aie.objectfifo @in1(%shim1, {%mem1}, 2 : i32) : !aie.objectfifo<memref<1024xi32>>
  aie.objectfifo @out1(%mem1, {%shim1}, 2 : i32) : !aie.objectfifo<memref<1024xi32>>
  aie.objectfifo.link [@in1] -> [@out1]([] [])
  aie.objectfifo @in2(%shim2, {%mem2}, 2 : i32) : !aie.objectfifo<memref<1024xi32>>
  aie.objectfifo @out2(%mem2, {%shim2}, 2 : i32) : !aie.objectfifo<memref<1024xi32>>
  aie.objectfifo.link [@in2] -> [@out2]([] [])
  aie.objectfifo @in3(%shim3, {%mem3}, 2 : i32) : !aie.objectfifo<memref<1024xi32>>
  aie.objectfifo @out3(%mem3, {%shim3}, 2 : i32) : !aie.objectfifo<memref<1024xi32>>
  aie.objectfifo.link [@in3] -> [@out3]([] [])

  aie.runtime_sequence(%x : memref<65536xi32>, %y : memref<65536xi32>) {
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 16384][0, 0, 0, 1]) {id = 2 : i64, metadata = @out0} : memref<65536xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 16384][0, 0, 0, 1]) {id = 1 : i64, metadata = @in0} : memref<65536xi32>
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 16384][1, 1, 1, 16384][0, 0, 0, 1]) {id = 2 : i64, metadata = @out1} : memref<65536xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 16384][1, 1, 1, 16384][0, 0, 0, 1]) {id = 0 : i64, metadata = @in1} : memref<65536xi32>
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 32768][1, 1, 1, 16384][0, 0, 0, 1]) {id = 2 : i64, metadata = @out2} : memref<65536xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 32768][1, 1, 1, 16384][0, 0, 0, 1]) {id = 0 : i64, metadata = @in2} : memref<65536xi32>
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 49152][1, 1, 1, 16384][0, 0, 0, 1]) {id = 2 : i64, metadata = @out3} : memref<65536xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 49152][1, 1, 1, 16384][0, 0, 0, 1]) {id = 0 : i64, metadata = @in3} : memref<65536xi32>
    aiex.npu.dma_wait {symbol = @out0}
    aiex.npu.dma_wait {symbol = @out1}
    aiex.npu.dma_wait {symbol = @out2}
    aiex.npu.dma_wait {symbol = @out3}
  }
}
