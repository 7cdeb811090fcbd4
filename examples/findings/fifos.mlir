// A sound design with fifos, which docs/findings.md breaks one line at a time. It divides 64 words by a parameter.
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %worker = aie.tile(0, 2)
  %divisor = aie.buffer(%worker) {sym_name = "divisor"} : memref<1xi32>
  aie.objectfifo @in(%shim, {%worker}, 2 : i32) : !aie.objectfifo<memref<16xi32>>
  aie.objectfifo @out(%worker, {%shim}, 2 : i32) : !aie.objectfifo<memref<16xi32>>

  aie.core(%worker) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %words = arith.constant 16 : index
    %objects = arith.constant 4294967295 : index
    scf.for %object = %c0 to %objects step %c1 {
      %from = aie.objectfifo.acquire @in(Consume, 1) : memref<16xi32>
      %d = memref.load %divisor[%c0] : memref<1xi32>
      %to = aie.objectfifo.acquire @out(Produce, 1) : memref<16xi32>
      scf.for %i = %c0 to %words step %c1 {
        %x = memref.load %from[%i] : memref<16xi32>
        %y = arith.divsi %x, %d : i32
        memref.store %y, %to[%i] : memref<16xi32>
      }
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @out(Produce, 1)
    }
    aie.end
  }

  aie.runtime_sequence(%x : memref<64xi32>, %y : memref<64xi32>) {
    aiex.npu.rtp_write(@divisor, 0, 3)
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {id = 1 : i64, metadata = @out} : memref<64xi32>
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : memref<64xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
