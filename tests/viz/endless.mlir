// A run that goes on until it is stopped.
aie.device(npu2) {
  %tile = aie.tile(0, 2)
  %count = aie.buffer(%tile) : memref<i64>
  aie.core(%tile) {
    %one = arith.constant 1 : i64
    cf.br ^again
  ^again:
    %old = memref.load %count[] : memref<i64>
    %new = arith.addi %old, %one : i64
    memref.store %new, %count[] : memref<i64>
    cf.br ^again
  }
}
