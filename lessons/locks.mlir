// Two neighbouring cores share a buffer. Two locks say whose turn it is.
aie.device(npu1_1col) {
  %writer = aie.tile(0, 2)
  %reader = aie.tile(0, 3)

  %box = aie.buffer(%writer) {sym_name = "box"} : memref<64xi32>
  %vacant = aie.lock(%writer, 0) {init = 1 : i32, sym_name = "vacant"}
  %ready = aie.lock(%writer, 1) {init = 0 : i32, sym_name = "ready"}

  func.func private @use(memref<64xi32>)

  aie.core(%writer) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 4 : index
    scf.for %i = %c0 to %count step %c1 {
      aie.use_lock(%vacant, AcquireGreaterEqual, 1)
      %words = arith.constant 64 : index
      %value = arith.index_cast %i : index to i32
      scf.for %j = %c0 to %words step %c1 {
        memref.store %value, %box[%j] : memref<64xi32>
      }
      aie.use_lock(%ready, Release, 1)
    }
    aie.end
  }

  aie.core(%reader) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = arith.constant 4 : index
    scf.for %i = %c0 to %count step %c1 {
      aie.use_lock(%ready, AcquireGreaterEqual, 1)
      func.call @use(%box) : (memref<64xi32>) -> ()
      aie.use_lock(%vacant, Release, 1)
    }
    aie.end
  }
}
