// Findings in machine code.
#include "tests/common/program.h"
#include "tests/common/trial.h"
#include "tests/machine/bare_core.h"

#include <criterion/criterion.h>

// Runs the example with one change to its kernel or its design, on both engines, and expects `message` of each.
static void expect_finding(const char *kernel_edit, const char *design_edit, const char *message) {
  scratch place = scratch_create();
  cr_assert_eq(scratch_shell(&place, ts_format(&place.arena,
                                               "sed '%s' \"$SOURCE/examples/machine_code/kernel.s\" >k.s && "
                                               "sed '%s' \"$SOURCE/examples/machine_code/design.mlir\" >d.mlir",
                                               kernel_edit, design_edit)),
               0);
  for (int engine = 0; engine < 2; engine++) {
    cr_assert_eq(scratch_tilesim(&place, engine ? "run d.mlir --kernel k.s --strict --engine reference"
                                                : "run d.mlir --kernel k.s --strict"),
                 TS_FAULT, "%s", place.err);
    assert_says(place.err, message);
  }
  scratch_remove(&place);
}

Test(machine_hazards, a_stack_that_grows_into_a_buffer) {
  expect_finding("s/^scale:/scale: padda [sp], #2048\\n/", "", "the stack has grown 1024 bytes into an object of @");
}

Test(machine_hazards, a_misaligned_vector) {
  expect_finding("s/^scale:/scale: padda [p0], #4\\n/", "", "4 bytes out of alignment");
}

Test(machine_hazards, a_kernel_that_writes_an_object_after_its_release) {
  expect_finding("", "/func.call/{h;d}; /release @out/G", "race on an object of @");
}
