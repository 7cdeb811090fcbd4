// c = a * b for 512 x 512 int8 matrices, on 16 cores, in tiles of 64 x 64.
aie.device(npu1) {
  %shim_0 = aie.tile(0, 0)
  %mem_0 = aie.tile(0, 1)
  %core_0_0 = aie.tile(0, 2)
  %core_0_1 = aie.tile(0, 3)
  %core_0_2 = aie.tile(0, 4)
  %core_0_3 = aie.tile(0, 5)
  %shim_1 = aie.tile(1, 0)
  %mem_1 = aie.tile(1, 1)
  %core_1_0 = aie.tile(1, 2)
  %core_1_1 = aie.tile(1, 3)
  %core_1_2 = aie.tile(1, 4)
  %core_1_3 = aie.tile(1, 5)
  %shim_2 = aie.tile(2, 0)
  %mem_2 = aie.tile(2, 1)
  %core_2_0 = aie.tile(2, 2)
  %core_2_1 = aie.tile(2, 3)
  %core_2_2 = aie.tile(2, 4)
  %core_2_3 = aie.tile(2, 5)
  %shim_3 = aie.tile(3, 0)
  %mem_3 = aie.tile(3, 1)
  %core_3_0 = aie.tile(3, 2)
  %core_3_1 = aie.tile(3, 3)
  %core_3_2 = aie.tile(3, 4)
  %core_3_3 = aie.tile(3, 5)

  func.func private @zero(memref<64x64xi32>)
  func.func private @matmul(memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>)

  // Each row of cores shares a stream of A tiles, which a memory tile cuts into 4 x 8 blocks.
  aie.objectfifo @a_in0(%shim_0, {%mem_0}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo @a0(%mem_0 dimensionsToStream [<size = 16, stride = 256>, <size = 8, stride = 8>, <size = 4, stride = 64>, <size = 8, stride = 1>],
      {%core_0_0, %core_1_0, %core_2_0, %core_3_0}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo.link [@a_in0] -> [@a0]([] [])
  aie.objectfifo @a_in1(%shim_1, {%mem_1}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo @a1(%mem_1 dimensionsToStream [<size = 16, stride = 256>, <size = 8, stride = 8>, <size = 4, stride = 64>, <size = 8, stride = 1>],
      {%core_0_1, %core_1_1, %core_2_1, %core_3_1}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo.link [@a_in1] -> [@a1]([] [])
  aie.objectfifo @a_in2(%shim_2, {%mem_2}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo @a2(%mem_2 dimensionsToStream [<size = 16, stride = 256>, <size = 8, stride = 8>, <size = 4, stride = 64>, <size = 8, stride = 1>],
      {%core_0_2, %core_1_2, %core_2_2, %core_3_2}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo.link [@a_in2] -> [@a2]([] [])
  aie.objectfifo @a_in3(%shim_3, {%mem_3}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo @a3(%mem_3 dimensionsToStream [<size = 16, stride = 256>, <size = 8, stride = 8>, <size = 4, stride = 64>, <size = 8, stride = 1>],
      {%core_0_3, %core_1_3, %core_2_3, %core_3_3}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo.link [@a_in3] -> [@a3]([] [])

  // Each column shares a stream of B tiles, in 8 x 8 blocks.
  aie.objectfifo @b_in0(%shim_0, {%mem_0}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo @b0(%mem_0 dimensionsToStream [<size = 8, stride = 512>, <size = 8, stride = 8>, <size = 8, stride = 64>, <size = 8, stride = 1>],
      {%core_0_0, %core_0_1, %core_0_2, %core_0_3}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo.link [@b_in0] -> [@b0]([] [])
  aie.objectfifo @b_in1(%shim_1, {%mem_1}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo @b1(%mem_1 dimensionsToStream [<size = 8, stride = 512>, <size = 8, stride = 8>, <size = 8, stride = 64>, <size = 8, stride = 1>],
      {%core_1_0, %core_1_1, %core_1_2, %core_1_3}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo.link [@b_in1] -> [@b1]([] [])
  aie.objectfifo @b_in2(%shim_2, {%mem_2}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo @b2(%mem_2 dimensionsToStream [<size = 8, stride = 512>, <size = 8, stride = 8>, <size = 8, stride = 64>, <size = 8, stride = 1>],
      {%core_2_0, %core_2_1, %core_2_2, %core_2_3}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo.link [@b_in2] -> [@b2]([] [])
  aie.objectfifo @b_in3(%shim_3, {%mem_3}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo @b3(%mem_3 dimensionsToStream [<size = 8, stride = 512>, <size = 8, stride = 8>, <size = 8, stride = 64>, <size = 8, stride = 1>],
      {%core_3_0, %core_3_1, %core_3_2, %core_3_3}, 2 : i32) : !aie.objectfifo<memref<64x64xi8>>
  aie.objectfifo.link [@b_in3] -> [@b3]([] [])

  // A column's four C tiles are joined in its memory tile, and leave it as plain rows.
  aie.objectfifo @c0_0(%core_0_0, {%mem_0}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c0_1(%core_0_1, {%mem_0}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c0_2(%core_0_2, {%mem_0}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c0_3(%core_0_3, {%mem_0}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c_out0(%mem_0 dimensionsToStream [<size = 16, stride = 256>, <size = 4, stride = 8>, <size = 8, stride = 32>, <size = 8, stride = 1>],
      {%shim_0}, 2 : i32) : !aie.objectfifo<memref<256x64xi32>>
  aie.objectfifo.link [@c0_0, @c0_1, @c0_2, @c0_3] -> [@c_out0]([0, 4096, 8192, 12288] [])
  aie.objectfifo @c1_0(%core_1_0, {%mem_1}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c1_1(%core_1_1, {%mem_1}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c1_2(%core_1_2, {%mem_1}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c1_3(%core_1_3, {%mem_1}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c_out1(%mem_1 dimensionsToStream [<size = 16, stride = 256>, <size = 4, stride = 8>, <size = 8, stride = 32>, <size = 8, stride = 1>],
      {%shim_1}, 2 : i32) : !aie.objectfifo<memref<256x64xi32>>
  aie.objectfifo.link [@c1_0, @c1_1, @c1_2, @c1_3] -> [@c_out1]([0, 4096, 8192, 12288] [])
  aie.objectfifo @c2_0(%core_2_0, {%mem_2}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c2_1(%core_2_1, {%mem_2}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c2_2(%core_2_2, {%mem_2}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c2_3(%core_2_3, {%mem_2}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c_out2(%mem_2 dimensionsToStream [<size = 16, stride = 256>, <size = 4, stride = 8>, <size = 8, stride = 32>, <size = 8, stride = 1>],
      {%shim_2}, 2 : i32) : !aie.objectfifo<memref<256x64xi32>>
  aie.objectfifo.link [@c2_0, @c2_1, @c2_2, @c2_3] -> [@c_out2]([0, 4096, 8192, 12288] [])
  aie.objectfifo @c3_0(%core_3_0, {%mem_3}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c3_1(%core_3_1, {%mem_3}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c3_2(%core_3_2, {%mem_3}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c3_3(%core_3_3, {%mem_3}, 2 : i32) : !aie.objectfifo<memref<64x64xi32>>
  aie.objectfifo @c_out3(%mem_3 dimensionsToStream [<size = 16, stride = 256>, <size = 4, stride = 8>, <size = 8, stride = 32>, <size = 8, stride = 1>],
      {%shim_3}, 2 : i32) : !aie.objectfifo<memref<256x64xi32>>
  aie.objectfifo.link [@c3_0, @c3_1, @c3_2, @c3_3] -> [@c_out3]([0, 4096, 8192, 12288] [])

  aie.runtime_sequence(%a : memref<512x512xi8>, %b : memref<512x512xi8>, %c : memref<512x512xi32>) {
    // Rows 0 to 255 of C.
    aiex.npu.dma_memcpy_nd(%a[0, 0, 0, 0][2, 8, 64, 64][0, 64, 512, 1]) {id = 0 : i64, metadata = @a_in0} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%a[0, 0, 64, 0][2, 8, 64, 64][0, 64, 512, 1]) {id = 0 : i64, metadata = @a_in1} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%a[0, 0, 128, 0][2, 8, 64, 64][0, 64, 512, 1]) {id = 0 : i64, metadata = @a_in2} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%a[0, 0, 192, 0][2, 8, 64, 64][0, 64, 512, 1]) {id = 0 : i64, metadata = @a_in3} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 0][2, 8, 64, 64][256, 32768, 512, 1]) {id = 1 : i64, metadata = @b_in0} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%c[0, 0, 0, 0][1, 2, 256, 64][0, 256, 512, 1]) {id = 2 : i64, metadata = @c_out0} : memref<512x512xi32>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 64][2, 8, 64, 64][256, 32768, 512, 1]) {id = 1 : i64, metadata = @b_in1} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%c[0, 0, 0, 64][1, 2, 256, 64][0, 256, 512, 1]) {id = 2 : i64, metadata = @c_out1} : memref<512x512xi32>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 128][2, 8, 64, 64][256, 32768, 512, 1]) {id = 1 : i64, metadata = @b_in2} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%c[0, 0, 0, 128][1, 2, 256, 64][0, 256, 512, 1]) {id = 2 : i64, metadata = @c_out2} : memref<512x512xi32>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 192][2, 8, 64, 64][256, 32768, 512, 1]) {id = 1 : i64, metadata = @b_in3} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%c[0, 0, 0, 192][1, 2, 256, 64][0, 256, 512, 1]) {id = 2 : i64, metadata = @c_out3} : memref<512x512xi32>
    // Rows 256 to 511 of C.
    aiex.npu.dma_memcpy_nd(%a[0, 0, 256, 0][2, 8, 64, 64][0, 64, 512, 1]) {id = 3 : i64, metadata = @a_in0} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%a[0, 0, 320, 0][2, 8, 64, 64][0, 64, 512, 1]) {id = 3 : i64, metadata = @a_in1} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%a[0, 0, 384, 0][2, 8, 64, 64][0, 64, 512, 1]) {id = 3 : i64, metadata = @a_in2} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%a[0, 0, 448, 0][2, 8, 64, 64][0, 64, 512, 1]) {id = 3 : i64, metadata = @a_in3} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 0][2, 8, 64, 64][256, 32768, 512, 1]) {id = 4 : i64, metadata = @b_in0} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%c[0, 0, 256, 0][1, 2, 256, 64][0, 256, 512, 1]) {id = 5 : i64, metadata = @c_out0} : memref<512x512xi32>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 64][2, 8, 64, 64][256, 32768, 512, 1]) {id = 4 : i64, metadata = @b_in1} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%c[0, 0, 256, 64][1, 2, 256, 64][0, 256, 512, 1]) {id = 5 : i64, metadata = @c_out1} : memref<512x512xi32>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 128][2, 8, 64, 64][256, 32768, 512, 1]) {id = 4 : i64, metadata = @b_in2} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%c[0, 0, 256, 128][1, 2, 256, 64][0, 256, 512, 1]) {id = 5 : i64, metadata = @c_out2} : memref<512x512xi32>
    aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 192][2, 8, 64, 64][256, 32768, 512, 1]) {id = 4 : i64, metadata = @b_in3} : memref<512x512xi8>
    aiex.npu.dma_memcpy_nd(%c[0, 0, 256, 192][1, 2, 256, 64][0, 256, 512, 1]) {id = 5 : i64, metadata = @c_out3} : memref<512x512xi32>
    // Wait for rows 0 to 255.
    aiex.npu.dma_wait {symbol = @c_out0}
    aiex.npu.dma_wait {symbol = @c_out1}
    aiex.npu.dma_wait {symbol = @c_out2}
    aiex.npu.dma_wait {symbol = @c_out3}
    // Wait for rows 256 to 511.
    aiex.npu.dma_wait {symbol = @c_out0}
    aiex.npu.dma_wait {symbol = @c_out1}
    aiex.npu.dma_wait {symbol = @c_out2}
    aiex.npu.dma_wait {symbol = @c_out3}
  }

  aie.core(%core_0_0) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c0_0(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a0(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b0(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a0(Consume, 1)
        aie.objectfifo.release @b0(Consume, 1)
      }
      aie.objectfifo.release @c0_0(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_0_1) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c0_1(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a1(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b0(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a1(Consume, 1)
        aie.objectfifo.release @b0(Consume, 1)
      }
      aie.objectfifo.release @c0_1(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_0_2) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c0_2(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a2(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b0(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a2(Consume, 1)
        aie.objectfifo.release @b0(Consume, 1)
      }
      aie.objectfifo.release @c0_2(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_0_3) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c0_3(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a3(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b0(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a3(Consume, 1)
        aie.objectfifo.release @b0(Consume, 1)
      }
      aie.objectfifo.release @c0_3(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_1_0) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c1_0(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a0(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b1(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a0(Consume, 1)
        aie.objectfifo.release @b1(Consume, 1)
      }
      aie.objectfifo.release @c1_0(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_1_1) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c1_1(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a1(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b1(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a1(Consume, 1)
        aie.objectfifo.release @b1(Consume, 1)
      }
      aie.objectfifo.release @c1_1(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_1_2) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c1_2(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a2(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b1(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a2(Consume, 1)
        aie.objectfifo.release @b1(Consume, 1)
      }
      aie.objectfifo.release @c1_2(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_1_3) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c1_3(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a3(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b1(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a3(Consume, 1)
        aie.objectfifo.release @b1(Consume, 1)
      }
      aie.objectfifo.release @c1_3(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_2_0) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c2_0(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a0(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b2(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a0(Consume, 1)
        aie.objectfifo.release @b2(Consume, 1)
      }
      aie.objectfifo.release @c2_0(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_2_1) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c2_1(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a1(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b2(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a1(Consume, 1)
        aie.objectfifo.release @b2(Consume, 1)
      }
      aie.objectfifo.release @c2_1(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_2_2) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c2_2(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a2(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b2(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a2(Consume, 1)
        aie.objectfifo.release @b2(Consume, 1)
      }
      aie.objectfifo.release @c2_2(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_2_3) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c2_3(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a3(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b2(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a3(Consume, 1)
        aie.objectfifo.release @b2(Consume, 1)
      }
      aie.objectfifo.release @c2_3(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_3_0) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c3_0(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a0(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b3(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a0(Consume, 1)
        aie.objectfifo.release @b3(Consume, 1)
      }
      aie.objectfifo.release @c3_0(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_3_1) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c3_1(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a1(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b3(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a1(Consume, 1)
        aie.objectfifo.release @b3(Consume, 1)
      }
      aie.objectfifo.release @c3_1(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_3_2) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c3_2(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a2(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b3(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a2(Consume, 1)
        aie.objectfifo.release @b3(Consume, 1)
      }
      aie.objectfifo.release @c3_2(Produce, 1)
    }
    aie.end
  }

  aie.core(%core_3_3) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %tiles = arith.constant 4 : index
    %steps = arith.constant 8 : index
    scf.for %tile = %zero to %tiles step %one {
      %c = aie.objectfifo.acquire @c3_3(Produce, 1) : memref<64x64xi32>
      func.call @zero(%c) : (memref<64x64xi32>) -> ()
      scf.for %k = %zero to %steps step %one {
        %a = aie.objectfifo.acquire @a3(Consume, 1) : memref<64x64xi8>
        %b = aie.objectfifo.acquire @b3(Consume, 1) : memref<64x64xi8>
        func.call @matmul(%a, %b, %c) : (memref<64x64xi8>, memref<64x64xi8>, memref<64x64xi32>) -> ()
        aie.objectfifo.release @a3(Consume, 1)
        aie.objectfifo.release @b3(Consume, 1)
      }
      aie.objectfifo.release @c3_3(Produce, 1)
    }
    aie.end
  }
}
