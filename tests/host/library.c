#include "host/api/tilesim.h"
#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>
#include <pthread.h>

#define DIVIDER TS_SOURCE_DIR "/examples/findings/fifos.mlir"
enum { WORDS = 64 };

// Returns the cycles of its last launch, or 0 if any went wrong.
static void *divide_repeatedly(void *seed) {
  ts_session *npu = ts_session_open(DIVIDER, (const char *[]){"--strict", "--threads", "1", NULL});
  bool right = true;
  for (int launch = 1; launch <= 50; launch++) {
    int32_t buffers[2][2][WORDS], *x = buffers[launch % 2][0], *y = buffers[launch % 2][1];
    for (int i = 0; i < WORDS; i++)
      x[i] = 3 * (i + launch * (int)(intptr_t)seed);
    ts_session_bind(npu, "x", x, 4 * WORDS);
    ts_session_bind(npu, "1", y, 4 * WORDS);
    right &= !ts_session_launch(npu);
    for (int i = 0; i < WORDS; i++)
      right &= 3 * y[i] == x[i];
  }
  uint64_t cycles = right ? ts_session_figures(npu).cycles : 0;
  ts_session_close(npu);
  return (void *)cycles;
}

Test(library, sessions_on_different_threads_do_not_meet) {
  pthread_t threads[4];
  for (intptr_t i = 0; i < 4; i++)
    cr_assert_eq(pthread_create(&threads[i], NULL, divide_repeatedly, (void *)i), 0);
  void *alone = divide_repeatedly((void *)7), *together;
  cr_assert(alone);
  for (int i = 0; i < 4; i++) {
    pthread_join(threads[i], &together);
    cr_assert_eq(together, alone);
  }
}

Test(library, steps_add_up_to_a_launch_and_show_it_under_way) {
  ts_session *whole = ts_session_open(DIVIDER, NULL), *stepped = ts_session_open(DIVIDER, NULL);
  cr_assert_eq(ts_session_launch(whole), 0);
  const int32_t *divisor = ts_session_buffer(stepped, "divisor", NULL);
  uint64_t steps = 0;
  cr_assert_eq(*divisor, 0);
  for (; ts_session_step(stepped, 37); steps++)
    cr_assert_eq(ts_session_figures(stepped).cycles, 37 * (steps + 1));
  cr_assert_eq(*divisor, 3);
  cr_assert_eq(ts_session_read_register(stepped, 0, 2, 0x32000), 1); // the core is enabled
  cr_assert_eq(ts_session_figures(stepped).cycles, ts_session_figures(whole).cycles);
  cr_assert_str_eq(ts_session_summary(stepped), ts_session_summary(whole));
  assert_says(ts_session_report(stepped), "\"cycles\"");
  ts_session_close(whole);
  ts_session_close(stepped);
}

Test(library, scalars_reach_a_dynamic_sequence_at_each_launch) {
  static const char design[] =
      "aie.device(npu2) {\n  %core = aie.tile(0, 2)\n  %cell = aie.buffer(%core) {sym_name = \"cell\", address = 1024 "
      ": i32} : "
      "memref<1xi32>\n"
      "  aie.runtime_sequence(%n : i32) {\n    %address = arith.constant 1024 : i32\n"
      "    aiex.npu.write32(%address, %n) {column = 0 : i32, row = 2 : i32} : i32, i32\n  }\n}\n";
  ts_session *npu = ts_session_open_bytes("scalar.mlir", design, strlen(design), NULL);
  for (int n = 0; n < 6; n++) {
    ts_session_set_scalar(npu, "n", 10 + n % 3);
    cr_assert_eq(ts_session_launch(npu), 0, "%s", ts_session_messages(npu));
    cr_assert_eq(*(int32_t *)ts_session_buffer(npu, "cell", NULL), 10 + n % 3);
  }
  ts_session_close(npu);
}

Test(library, buffers_need_not_be_whole_words) {
  enum { ODD = 15 };
  static const char sum[] = "!t = tensor<3x5xi8>\nfunc.func @main(%a : !t, %b : !t) -> !t {\n"
                            "%c = arith.addi %a, %b : !t\nreturn %c : !t\n}\n";
  static const int8_t read_only[ODD] = {1, 2, 3, [ODD - 1] = 4};
  int8_t memory[ODD + 2], wanted[ODD + 2], *middle = memory + 1;
  memset(memory, 9, sizeof memory);
  memset(wanted, 9, sizeof wanted);
  ts_session *npu = ts_session_open_bytes("sum.mlir", sum, strlen(sum), (const char *[]){"--strict", NULL});
  ts_session_bind(npu, "a", (void *)read_only, ODD);
  ts_session_bind(npu, "b", middle, ODD);
  ts_session_bind(npu, "2", middle, ODD);
  for (int launch = 0; launch < 3; launch++) {
    wanted[1] = middle[0] = (int8_t)launch;
    while (ts_session_step(npu, launch ? UINT64_MAX : 1000)) {
    }
    for (int i = 0; i < ODD; i++)
      wanted[1 + i] = (int8_t)(wanted[1 + i] + read_only[i]);
    cr_assert_arr_eq(memory, wanted, sizeof memory, "%s", ts_session_messages(npu));
  }
  size_t bytes;
  cr_assert(ts_session_buffer(npu, "2", &bytes) == middle && bytes == ODD);
  ts_session_bind(npu, "b", memory, ODD);
  cr_assert_eq(ts_session_launch(npu), TS_REJECTED);
  assert_says(ts_session_messages(npu), "partly overlap");
  ts_session_close(npu);
}

Test(library, the_first_failure_sticks_and_is_explained) {
  int32_t few[4];
  ts_session *npu = ts_session_open(DIVIDER, NULL), *missing = ts_session_open("missing.mlir", NULL);
  cr_assert_eq(ts_session_bind(npu, "x", few, sizeof few), TS_REJECTED);
  cr_assert_eq(ts_session_launch(npu), TS_REJECTED);
  ts_finding finding;
  cr_assert(ts_session_finding(npu, 0, &finding) && finding.is_error && !ts_session_finding(npu, 1, &finding));
  assert_says(finding.message, "the memory given has 16 bytes, but argument 0 (%x) has 256");
  cr_assert(ts_session_launch(missing) && !ts_session_buffer(missing, "x", NULL) && !*ts_session_report(missing));
  const char *messages = ts_session_messages(missing);
  assert_says(messages, "missing.mlir");
  cr_assert(!*ts_session_messages(missing));
  ts_session_close(npu);
  ts_session_close(missing);
}

// A sanitized library cannot be loaded into an ordinary program.
#ifndef TS_SANITIZED

#define EXEC "\"$TILESIM\" exec --device npu1 "
#define COPY_EXAMPLE                                                                                                   \
  "cp -r \"$SOURCE\"/examples/xrt_host/* \"$SOURCE/examples/findings/fifos.mlir\" . && export DESIGN=fifos.mlir && "

Test(xrt, a_cpp_host_passes_and_times_out_as_on_a_device) {
  scratch place = scratch_create();
  cr_assert_eq(scratch_shell(&place, COPY_EXAMPLE EXEC "--report r.json -- make run"), 0, "%s", place.err);
  assert_says(place.out, "PASS!");
  assert_says(place.err, "fifos.mlir: 3 launches; each ");
  cr_assert(!strstr(place.err, "warning") && scratch_read(&place, "r.json"), "%s", place.err);

  cr_assert_eq(
      scratch_shell(&place, "sed 's/4294967295/4/' fifos.mlir >once.mlir && " EXEC "-- ./host once.mlir insts.bin"), 1);
  assert_says(place.out, "ended in state 8");
  assert_says(place.err, "deadlock: core (0, 2) has reached its end");
  cr_assert_neq(scratch_shell(&place, "./host fifos.mlir insts.bin"), 0); // nothing shadows a real XRT outside
  scratch_remove(&place);
}

Test(xrt, a_python_host_passes_and_is_told_of_a_missing_sync) {
  scratch place = scratch_create();
  cr_assert_eq(scratch_shell(&place, COPY_EXAMPLE EXEC "-- make run-python"), 0, "%s", place.err);
  assert_says(place.out, "PASS!");
  cr_assert_eq(scratch_shell(&place, "grep -v ' x.sync' host.py >a.py && " EXEC "-- python3 a.py fifos.mlir insts.bin"),
               1);
  assert_says(place.err, "kernel argument 3, and started a run without syncing");
  cr_assert_eq(scratch_shell(&place, "sed '/ state = /{p; s/state =/x.write(b\"9\", 130);/}' host.py >a.py && " EXEC
                                     "-- python3 a.py fifos.mlir insts.bin"),
               0, "%s", place.err);
  assert_says(place.err, "kernel argument 3, and started a run without syncing"); // a later one
  cr_assert_eq(scratch_shell(&place, "grep -v ' y.sync' host.py >a.py && " EXEC "-- python3 a.py fifos.mlir insts.bin"),
               1);
  assert_says(place.err, "never synced it from the device");
  cr_assert_eq(
      scratch_shell(&place, "sed 's/, x, y)/, x)/' host.py >a.py && " EXEC "-- python3 a.py fifos.mlir insts.bin"), 1);
  assert_says(place.err, "needs a buffer as kernel argument 4");
  cr_assert_eq(scratch_tilesim(&place, "exec --device npu2 -- sh -c 'xrt-smi examine; exit $((NPU2 + 6))'"), 7);
  assert_says(place.out, "NPU Strix");
  scratch_remove(&place);
}

Test(xrt, an_overrun_within_a_buffers_last_page_passes_with_a_warning) {
  scratch place = scratch_create();
  cr_assert_eq(scratch_shell(&place, COPY_EXAMPLE
                             "make insts.bin && sed 's/64x/32x/g; s/64]/32]/' fifos.mlir >half.mlir && sed "
                             "-i 's/= 64/= 32/' host.py && " EXEC "-- python3 host.py half.mlir insts.bin"),
               0, "%s", place.err);
  assert_says(place.out, "PASS!");
  assert_says(place.err, "reads 128 bytes past the end of");
  cr_assert_neq(scratch_shell(&place, EXEC "--strict -- python3 host.py half.mlir insts.bin"), 0);
  scratch_remove(&place);
}

Test(packages, an_installed_copy_serves_cmake_pkg_config_and_xrt_and_exports_only_its_prefix) {
  scratch place = scratch_create();
  static const char *const steps[] = {
      "cmake --install \"$(dirname \"$TILESIM\")\" --prefix \"$PWD/usr\" && cp -r usr/share/doc/tilesim/examples .",
      "cmake -S examples/library -B by-cmake -DCMAKE_PREFIX_PATH=\"$PWD/usr\" && cmake --build by-cmake && "
      "by-cmake/add_one examples/add_one/design.mlir",
      "cc examples/library/main.c $(PKG_CONFIG_PATH=$(dirname $(find usr -name tilesim.pc)) pkg-config --cflags --libs "
      "tilesim) -o by-pc",
      "usr/bin/tilesim learn matmul --save lesson.png && test -s lesson.png",
      "cd examples/xrt_host && export TILESIM=../../usr/bin/tilesim && " EXEC "-- make run-python",
      "nm -D --defined-only $(find usr -name libtilesim.so) >symbols && grep -q ts_session_open symbols && ! grep -v ' "
      "ts_' symbols"};
  for (size_t i = 0; i < TS_COUNT(steps); i++)
    cr_assert_eq(scratch_shell(&place, steps[i]), 0, "%s: %.500s%.300s", steps[i], place.err, place.out);
  scratch_remove(&place);
}

#endif
