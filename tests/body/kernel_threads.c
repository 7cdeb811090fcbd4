// What host kernels do, and what is said of them, does not depend on the threads that run them.
#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>

enum { CORES = 4, CALLS = 6 };

// Each core of a column calls @work on a buffer, which is in its own tile or in that of the core below.
static scratch column_of_callers(const char *kernel, bool in_neighbour) {
  scratch place = scratch_create();
  ts_text design = {&place.arena};
  ts_put(&design, "aie.device(npu1) { func.func private @work(memref<16xi32>, i32)\n");
  for (int row = 2; row < 2 + CORES; row++)
    ts_putf(&design,
            "%%t%d = aie.tile(0, %d) %%b%d = aie.buffer(%%t%d) : memref<16xi32> = dense<0>\n"
            "aie.core(%%t%d) { %%row = arith.constant %d : i32 affine.for %%i = 0 to %d {\n"
            "func.call @work(%%b%d, %%row) : (memref<16xi32>, i32) -> () } aie.end }\n",
            row, row, row, in_neighbour && row > 3 ? row - 1 : row, row, row, CALLS, row);
  ts_put(&design, "}\n");
  scratch_write_text(&place, "d.mlir", design.items);
  scratch_write_text(&place, "k.c", kernel);
  return place;
}

Test(kernel_threads, an_overrun_is_found_on_any_number) {
  for (int in_neighbour = 0; in_neighbour < 2; in_neighbour++) {
    scratch place =
        column_of_callers("void work(int *to, int row) { if (++*to == 3 && row == 5) to[16]++; }\n", in_neighbour);
    scratch_write(&place, "calls.bin", (int32_t[16]){CALLS}, 64);
    for (int threads = 1; threads <= CORES; threads *= 2) {
      const char *run = "run d.mlir --kernel k.c --cost work=5000 --expect b4=calls.bin --threads";
      cr_assert_eq(scratch_tilesim(&place, ts_format(&place.arena, "%s %d", run, threads)), 0, "%s", place.err);
      assert_says(place.err, "a kernel on core (0, 5) writes past the end of buffer 'b5'");
      cr_expect_null(strstr(strstr(place.err, "warning") + 1, "warning"), "%s", place.err);
    }
    scratch_remove(&place);
  }
}

// The process's first thread sleeps in the kernel, which leaves the other calls to the other threads.
Test(kernel_threads, one_that_uses_up_a_helpers_stack_is_named) {
  scratch place = column_of_callers("#define _GNU_SOURCE\n#include <unistd.h>\n"
                                    "static int sink(volatile int *above) {\n"
                                    "  volatile int frame[64] = {*above};\n  return sink(frame) + frame[1];\n}\n"
                                    "void work(int *to, int row) {\n"
                                    "  if (gettid() == getpid())\n    usleep(200000);\n"
                                    "  else\n    *to = sink(&row);\n}\n",
                                    false);
  const char *commands[] = {"run d.mlir", "sweep d.mlir --set machine.clock_mhz=1000,1100"};
  for (size_t i = 0; i < TS_COUNT(commands); i++) {
    const char *command = ts_format(&place.arena, "%s --kernel k.c --cost work=5000 --threads 2", commands[i]);
    cr_expect_eq(scratch_tilesim(&place, command), TS_FAULT, "%s: %s", command, place.err);
    assert_says(place.err, "the kernel 'work' crashed");
  }
  scratch_remove(&place);
}
