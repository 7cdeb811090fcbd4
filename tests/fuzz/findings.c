// What the fuzzers found, made small. Each has most force under the sanitizers.
#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>

static trial run;
static void tear_down(void) { trial_close(&run); }
TestSuite(fuzzed, .fini = tear_down);

Test(fuzzed, a_core_may_loop_over_nothing) {
  static const char design[] = "aie.device(npu1) { %t = aie.tile(0, 2) aie.core(%t) {\n"
                               "%0 = arith.constant 0 : index %1 = arith.constant 1 : index\n"
                               "%n = arith.constant 5000 : index\n"
                               "scf.for %i = %0 to %n step %1 { scf.for %j = %0 to %i step %n {} }\naie.end } }";
  cr_assert_eq(trial_of(&run, design, (ts_run_request){0}), TS_OK, "%s", trial_messages(&run));
}

Test(fuzzed, a_packet_whose_data_is_nowhere_is_a_fault) {
  static const char design[] =
      "aie.device(npu1) { %s = aie.tile(0, 0) %t = aie.tile(0, 2)\n"
      "aie.packet_flow(0) { aie.packet_source<%s, DMA : 0> aie.packet_dest<%t, DMA : 0> }\n"
      "aie.runtime_sequence() {\n"
      "aiex.npu.write32 {address = 0x1d000 : ui32, value = 4 : ui32}\n"          // BD 0's length
      "aiex.npu.write32 {address = 0x1d008 : ui32, value = 0x40000000 : ui32}\n" // a header, and address 0
      "aiex.npu.write32 {address = 0x1d01c : ui32, value = 0x2000000 : ui32}\n"  // valid
      "aiex.npu.write32 {address = 0x1d214 : ui32, value = 0x80000000 : ui32}\n" // push
      "aiex.npu.sync {column = 0 : i32, row = 0 : i32, direction = 1 : i32, channel = 0 : i32, "
      "column_num = 1 : i32, row_num = 1 : i32} } }";
  cr_assert_eq(trial_of(&run, design, (ts_run_request){0}), TS_FAULT, "%s", trial_messages(&run));
  assert_says(trial_messages(&run), "address 0x0");
}

Test(fuzzed_files, a_kernel_without_instructions_is_named) {
  scratch place = scratch_create();
  scratch_write_text(&place, "k.s", ".globl k\nk:\n");
  scratch_write_text(&place, "d.mlir",
                     "aie.device(npu1) { %t = aie.tile(0, 2) func.func private @k()\n"
                     "aie.core(%t) { func.call @k() : () -> () aie.end } }");
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --kernel k.s"), TS_FAULT, "%s", place.err);
  assert_says(place.err, "'k' has no instructions");
  scratch_remove(&place);
}
