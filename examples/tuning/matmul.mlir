// C = A x B for 256 x 256 matrices on one core, in tiles of 64 x 64. It is right but slow: docs/tuning.md mends that.
aie.device(npu2) {
  %shim = aie.tile(0, 0)
  %worker = aie.tile(0, 2)

  aie.objectfifo @a(%shim, {%worker}, 1 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo @b(%shim, {%worker}, 1 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo @c(%worker, {%shim}, 1 : i32) : !aie.objectfifo<memref<64x64xi32>>

  func.func private @zero(memref<64x64xi32>)
  func.func private @matmul(memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>)

  aie.core(%worker) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %tiles = arith.constant 16 : index
    %steps = arith.constant 4 : index
    scf.for %tile = %c0 to %tiles step %c1 {
      %sum = aie.objectfifo.acquire @c(Produce, 1) : memref<64x64xi32>
      func.call @zero(%sum) : (memref<64x64xi32>) -> ()
      scf.for %k = %c0 to %steps step %c1 {
        %left = aie.objectfifo.acquire @a(Consume, 1) : memref<64x64xi8>
        %right = aie.objectfifo.acquire @b(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%left, %right, %sum) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a(Consume, 1)
        aie.objectfifo.release @b(Consume, 1)
      }
      aie.objectfifo.release @c(Produce, 1)
    }
    aie.end
  }

  // Three transfers for each band of 64 rows: the band of C, the band of A four times over, and all of B.
  aie.runtime_sequence(%a : memref<256x256xi8>, %b : memref<256x256xi8>, %c : memref<256x256xi32>) {
    aiex.npu.dma_memcpy_nd(%c[0, 0, 0, 0][1, 4, 64, 64][0, 64, 256, 1])
      {id = 0 : i64, metadata = @c, burst_length = 64 : i64} : memref<256x256xi32>
    aiex.npu.dma_memcpy_nd(%a[0, 0, 0, 0][4, 4, 64, 64][0, 64, 256, 1])
      {id = 1 : i64, metadata = @a, burst_length = 64 : i64} : memref<256x256xi8>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 0][4, 4, 64, 64][64, 16384, 256, 1])
      {id = 2 : i64, metadata = @b, burst_length = 64 : i64} : memref<256x256xi8>

    aiex.npu.dma_memcpy_nd(%c[0, 0, 64, 0][1, 4, 64, 64][0, 64, 256, 1])
      {id = 3 : i64, metadata = @c, burst_length = 64 : i64} : memref<256x256xi32>
    aiex.npu.dma_memcpy_nd(%a[0, 0, 64, 0][4, 4, 64, 64][0, 64, 256, 1])
      {id = 4 : i64, metadata = @a, burst_length = 64 : i64} : memref<256x256xi8>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 0][4, 4, 64, 64][64, 16384, 256, 1])
      {id = 5 : i64, metadata = @b, burst_length = 64 : i64} : memref<256x256xi8>

    aiex.npu.dma_memcpy_nd(%c[0, 0, 128, 0][1, 4, 64, 64][0, 64, 256, 1])
      {id = 6 : i64, metadata = @c, burst_length = 64 : i64} : memref<256x256xi32>
    aiex.npu.dma_memcpy_nd(%a[0, 0, 128, 0][4, 4, 64, 64][0, 64, 256, 1])
      {id = 7 : i64, metadata = @a, burst_length = 64 : i64} : memref<256x256xi8>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 0][4, 4, 64, 64][64, 16384, 256, 1])
      {id = 8 : i64, metadata = @b, burst_length = 64 : i64} : memref<256x256xi8>

    aiex.npu.dma_memcpy_nd(%c[0, 0, 192, 0][1, 4, 64, 64][0, 64, 256, 1])
      {id = 9 : i64, metadata = @c, burst_length = 64 : i64} : memref<256x256xi32>
    aiex.npu.dma_memcpy_nd(%a[0, 0, 192, 0][4, 4, 64, 64][0, 64, 256, 1])
      {id = 10 : i64, metadata = @a, burst_length = 64 : i64} : memref<256x256xi8>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 0][4, 4, 64, 64][64, 16384, 256, 1])
      {id = 11 : i64, metadata = @b, burst_length = 64 : i64} : memref<256x256xi8>

    aiex.npu.dma_wait {symbol = @c}
    aiex.npu.dma_wait {symbol = @c}
    aiex.npu.dma_wait {symbol = @c}
    aiex.npu.dma_wait {symbol = @c}
  }
}
