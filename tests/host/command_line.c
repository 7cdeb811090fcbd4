#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>
#include <jansson.h>

#define ADD_ONE "run \"$SOURCE/examples/add_one/design.mlir\" "
enum { WORDS = 1024 };

static scratch place;

// The layout of NumPy's own files, written out here so that the reader is checked against something else.
static void write_npy(const char *name, const char *descr, const char *order, const char *shape, const void *data,
                      size_t bytes) {
  ts_text file = {&place.arena};
  ts_put_bytes(&file, "\x93NUMPY\x01\x00\x76\x00", 10);
  ts_putf(&file, "%-117s\n",
          ts_format(&place.arena, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", descr, order, shape));
  ts_put_bytes(&file, data, bytes);
  scratch_write(&place, name, file.items, file.count);
}

static void set_up(void) {
  place = scratch_create();
  int32_t x[WORDS], y[WORDS], turned[WORDS];
  for (int i = 0; i < WORDS; i++) {
    x[i] = 1000 * i - 77;
    y[i] = x[i] + 1;
    turned[i % 64 * 16 + i / 64] = (int32_t)__builtin_bswap32(x[i]);
  }
  write_npy("x.npy", "<i4", "False", "(1024,)", x, sizeof x);
  write_npy("y.npy", "<i4", "False", "(32, 32)", y, sizeof y);
  write_npy("turned.npy", ">i4", "True", "(16, 64)", turned, sizeof turned);
  write_npy("short.npy", "<i4", "False", "(100,)", x, 400);
  write_npy("wide.npy", "<i8", "False", "(512,)", x, sizeof x);
  write_npy("floats.npy", "<f4", "False", "(1024,)", x, sizeof x);
  write_npy("bits.npy", "<u4", "False", "(1024,)", x, sizeof x);
  scratch_write(&place, "x.csv", x, sizeof x);
  write_npy("cut.npy", "<i4", "False", "(1024,)", x, 100);
  write_npy("objects.npy", "|O", "False", "(1,)", x, 8);
  scratch_write(&place, "x.bin", x, sizeof x);
  scratch_write(&place, "y.bin", y, sizeof y);
}

static void tear_down(void) { scratch_remove(&place); }

TestSuite(command_line, .init = set_up, .fini = tear_down);

Test(command_line, runs_a_design_from_files_to_files) {
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--in 0=x.npy --out y=out.bin --out 1='a \"b\".npy' --report r.json"), 0,
               "%s", place.err);
  cr_assert_str_empty(place.err);
  assert_says(place.out, "4 KiB from DDR, 4 KiB to DDR");
  json_t *report = json_loads(scratch_read(&place, "r.json")->text, 0, NULL), *findings;
  double cycles, time, host, clock, simulate;
  cr_assert_eq(json_unpack(report, "{sF sF sF sF so s{sF}}", "cycles", &cycles, "time_us", &time, "host_us", &host,
                           "clock_mhz", &clock, "findings", &findings, "wall", "simulate_s", &simulate),
               0);
  cr_assert(cycles > WORDS && host > time && simulate > 0 && !json_array_size(findings));
  cr_assert_float_eq(time * clock, cycles, 0.01);
  assert_says(place.out, ts_format(&place.arena, "%.0f", cycles));
  json_decref(report);
  cr_assert_eq(
      scratch_shell(&place,
                    "cmp out.bin y.bin && tail -c 4096 a*.npy | cmp - y.bin && grep -qa \"'<i4'.*(1024, )\" a*.npy"),
      0);
}

Test(command_line, reads_arrays_in_any_order_and_designs_from_a_pipe) {
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--in x=bits.npy --expect y=y.npy --device npu1"), 0, "%s", place.err);
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--in x=turned.npy --expect y=y.npy"), 0, "%s", place.err);
  cr_assert_eq(scratch_tilesim(&place, "run - --in x=x.bin --expect y=y.bin <\"$SOURCE/examples/add_one/design.mlir\""),
               0, "%s", place.err);
  cr_assert_eq(scratch_shell(&place, "cat x.bin | \"$TILESIM\" " ADD_ONE "--in x=/dev/stdin --expect y=y.bin"), 0, "%s",
               place.err);
}

Test(command_line, compares_within_a_tolerance) {
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--in x=x.npy --expect y=x.npy"), TS_MISMATCH);
  assert_says(place.err, "1024 of 1024 elements; the first is [0], which is -76, not -77");
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--in x=x.npy --expect y=x.npy --atol 1"), 0);
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--in x=x.npy --expect y=x.npy --rtol 0.002"), TS_MISMATCH);
  assert_says(place.err, "in 1 of 1024");
}

Test(command_line, refuses_bad_input_by_name_before_it_runs) {
  static const char *const cases[][2] = {
      {"run missing.mlir", "cannot read 'missing.mlir': No such file"},
      {"run x.npy", "x.npy"},
      {"run", "takes one DESIGN"},
      {"walk", "no command 'walk'"},
      {ADD_ONE "--in 0=missing.npy", "cannot read 'missing.npy'"},
      {ADD_ONE "--in z=x.npy", "the design has argument 0 (%x), argument 1 (%y)"},
      {ADD_ONE "--in 2=x.npy", "'2' names no argument"},
      {ADD_ONE "--in x.npy", "--in takes KEY=FILE"},
      {ADD_ONE "--in 0=x.npy --in x=x.npy", "given twice"},
      {ADD_ONE "--in 0=short.npy", "has 100 elements, but argument 0 (%x) has 1024"},
      {ADD_ONE "--in 0=wide.npy", "holds i64 elements, but argument 0 (%x) holds i32"},
      {ADD_ONE "--in 0=floats.npy", "holds f32 elements, but argument 0 (%x) holds i32"},
      {ADD_ONE "--in 0=x.csv", "raw bytes, not .csv"},
      {ADD_ONE "--out 1=y.TXT", "raw bytes, not .txt"},
      {ADD_ONE "--out 1=r --report r", "two outputs"},
      {ADD_ONE "--device npu2", "is for npu1_1col, not for npu2"},
      {ADD_ONE "--in 0=cut.npy", "cut short"},
      {ADD_ONE "--in 0=objects.npy", "not plain numbers"},
      {ADD_ONE "--expect 1=short.npy", "has 100 elements"},
      {ADD_ONE "--out 1=no/such/folder.npy", "cannot write"},
      {ADD_ONE "--out 0=a.npy --out 1=a.npy", "two outputs"},
      {ADD_ONE "--sequence other", "the design has main:sequence"},
      {ADD_ONE "--lock none=1", "no lock of that name"},
      {ADD_ONE "--cost none=1", "no core calls"},
      {ADD_ONE "--set none.depth=1", "none.depth"},
      {ADD_ONE "--machine abacus", "abacus"},
      {ADD_ONE "--engine slow", "fast|reference, not 'slow'"},
      {ADD_ONE "--threads 0", "from 1 to"},
      {ADD_ONE "--bogus", "no option --bogus"},
      {"run \"$SOURCE/examples/matmul/design.mlir\"", "nothing supplies the kernel 'matmul'"},
      {"compile \"$SOURCE/examples/add_one/design.mlir\" --print-after nothing", "route"},
  };
  for (size_t i = 0; i < TS_COUNT(cases); i++) {
    cr_expect_eq(scratch_tilesim(&place, cases[i][0]), TS_REJECTED, "%s", cases[i][0]);
    cr_expect(strstr(place.err, cases[i][1]) && !*place.out, "%s: %s", cases[i][0], place.err);
  }
}

Test(command_line, a_failed_run_leaves_old_outputs_and_still_reports) {
  scratch_write_text(&place, "old.bin", "precious");
  cr_assert_eq(scratch_shell(
                   &place, "sed 's/constant 16 :/constant 15 :/' \"$SOURCE/examples/add_one/design.mlir\" >stuck.mlir"),
               0);
  cr_assert_eq(scratch_tilesim(&place, "run stuck.mlir --out y=old.bin --report r.json"), TS_DEADLOCK);
  assert_says(place.err, "waits for 1024 words and has 960");
  assert_says(scratch_read(&place, "r.json")->text, "\"deadlock\"");
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--out y=old.bin --max-cycles 1000"), TS_LIMIT);
  assert_says(place.err, "note: the sequence ");
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--out y=old.bin --expect y=y.npy"), TS_MISMATCH);
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--out y=old.bin --out x=/dev/full"), TS_REJECTED);
  cr_assert_str_eq(scratch_read(&place, "old.bin")->text, "precious");
  cr_assert_neq(scratch_shell(&place, "ls .*.tmp"), 0);
}

Test(command_line, a_fifo_that_nothing_releases_is_repaired_as_a_fifo) {
  cr_assert_eq(scratch_shell(&place, "sed '/release @out/d' \"$SOURCE/examples/add_one/design.mlir\" >held.mlir"), 0);
  cr_assert_eq(scratch_tilesim(&place, "run held.mlir"), TS_DEADLOCK);
  assert_says(place.err, "add the missing aie.objectfifo.release of @out");
  cr_assert_eq(scratch_shell(&place, "sed '/aie.core/,/^  }/d; s/tile(0, 2)/tile(0, 1)/' held.mlir >unlinked.mlir"), 0);
  cr_assert_eq(scratch_tilesim(&place, "run unlinked.mlir"), TS_DEADLOCK);
  assert_says(place.err, "release @out, so join it to another fifo with aie.objectfifo.link");
}

static const char COUNTING[] =
    "aie.device(npu1) {\n  %a = aie.tile(0, 2)\n  %b = aie.tile(1, 2)\n"
    "  %p = aie.buffer(%a) {sym_name = \"p\"} : memref<2xf32>\n  %q = aie.buffer(%b) {sym_name = \"q\"} : "
    "memref<2xf32>\n"
    "  func.func private @count(i8, memref<2xf32>, f32) -> f32\n"
    "  aie.core(%a) {\n    %step = arith.constant -3 : i8\n    %half = arith.constant 0.5 : f32\n    %c1 = "
    "arith.constant 1 : index\n"
    "    %x = func.call @count(%step, %p, %half) : (i8, memref<2xf32>, f32) -> f32\n"
    "    %y = func.call @count(%step, %p, %x) : (i8, memref<2xf32>, f32) -> f32\n    memref.store %y, %p[%c1] : "
    "memref<2xf32>\n    aie.end\n  }\n"
    "  aie.core(%b) {\n    %step = arith.constant 5 : i8\n    %one = arith.constant 1.0 : f32\n"
    "    %x = func.call @count(%step, %q, %one) : (i8, memref<2xf32>, f32) -> f32\n    aie.end\n  }\n}\n";

Test(command_line, host_kernels_get_their_arguments_and_static_data_of_their_own) {
  scratch_write_text(&place, "d.mlir", COUNTING);
  scratch_write_text(&place, "k.c",
                     "float count(signed char step, float *to, float x) {\n"
                     "  static int total = START;\n  *to = total += step;\n  return 3 * x;\n}\n");
  scratch_write(&place, "p.bin", (float[]){94, 4.5F}, 8);
  scratch_write(&place, "q.bin", (float[]){105, 0}, 8);
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --kernel k.c -DSTART=100 --expect p=p.bin --expect q=q.bin"), 0,
               "%s", place.err);
  cr_assert_eq(scratch_shell(&place, "cc -shared -fPIC -DSTART=100 k.c -o k.so"), 0);
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --kernel k.so --expect p=p.bin --expect q=q.bin"), 0, "%s",
               place.err);
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --kernel k.c"), TS_REJECTED);
  assert_says(place.err, "START");
}

Test(command_line, a_declared_cost_is_what_a_call_takes) {
  scratch_write_text(&place, "d.mlir", COUNTING);
  long cycles[2];
  for (int i = 0; i < 2; i++) {
    cr_assert_eq(scratch_tilesim(&place, i ? "run d.mlir --cost count=1500" : "run d.mlir --cost count=500"), 0);
    assert_says(place.out, "timing only");
    cycles[i] = strtol(place.out + strlen("cycles"), NULL, 10);
  }
  cr_assert_eq(cycles[1] - cycles[0], 2 * 1000);
}

Test(command_line, a_kernel_that_crashes_is_named) {
  scratch_write_text(&place, "d.mlir", COUNTING);
  scratch_write_text(&place, "k.c",
                     "float count(signed char step, float *to, float x) {\n"
                     "  if (x > 1)\n    __builtin_trap();\n  return 3 * x;\n}\n");
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --kernel k.c"), TS_FAULT);
  assert_says(place.err, "d.mlir:12:");
  assert_says(place.err, "'count' crashed");
  assert_says(place.err, "call 2 on core (0, 2)");
}

Test(command_line, a_kernel_that_exits_does_not_pass_for_success) {
  scratch_write_text(&place, "d.mlir", COUNTING);
  scratch_write_text(&place, "k.c",
                     "#include <stdlib.h>\nfloat count(signed char step, float *to, float x) { exit(0); }\n");
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --kernel k.c"), TS_FAULT);
  assert_says(place.err, "'count' ended the process");
}

Test(command_line, a_kernel_that_writes_past_its_buffer_is_a_hazard) {
  scratch_write_text(&place, "d.mlir", COUNTING);
  scratch_write_text(&place, "k.c", "float count(signed char step, float *to, float x) { return to[AT] = x + 1; }\n");
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --kernel k.c -DAT=1"), 0);
  cr_assert_str_empty(place.err);
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --kernel k.c -DAT=2"), 0);
  assert_says(place.err, "d.mlir:11:10: warning: a kernel on core (0, 2) writes past the end of buffer 'p'");
  assert_says(place.err, "by 4 bytes");
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --kernel k.c -DAT=2 --strict --engine reference"), TS_FAULT);
}

Test(command_line, ctrl_c_says_who_is_doing_what) {
  scratch_write_text(&place, "k.c",
                     "#include <signal.h>\nfloat count(signed char step, float *to, float x) {\n"
                     "  if (step > 0)\n    raise(SIGINT);\n  return x;\n}\n");
  scratch_write_text(&place, "d.mlir", COUNTING);
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --kernel k.c --cost count=100000000 --threads 1"), TS_LIMIT, "%s",
               place.err);
  assert_says(place.err, "interrupted");
  assert_says(place.err, "core (0, 2) is computing");
}

Test(command_line, multiplies_matrices_on_a_whole_array) {
  cr_assert_eq(scratch_shell(&place, "cc -O2 \"$SOURCE/examples/matmul/make_data.c\" -o make_data && ./make_data"), 0);
  cr_assert_eq(scratch_tilesim(
                   &place, "run \"$SOURCE/examples/matmul/design.mlir\" --kernel \"$SOURCE/examples/matmul/kernel.c\" "
                           "--in a=a.bin --in b=b.bin --expect c=c.bin --strict --threads 2"),
               0, "%s", place.err);
}

Test(command_line, lists_devices_and_teaches) {
  cr_assert_eq(scratch_tilesim(&place, "devices"), 0);
  assert_says(place.out, "npu2");
  assert_says(place.out, "strix-halo");
  cr_assert_eq(scratch_tilesim(&place, "run --help"), 0);
  assert_says(place.out, "--kernel FILE");
  assert_says(place.out, "Examples:");
}

Test(command_line, loading_a_device_again_restarts_its_kernels_static_data) {
  scratch_write_text(&place, "k.c", "void next(int *to) { static int count = 5; *to = ++count; }\n");
  scratch_write_text(
      &place, "d.mlir",
      "module { aie.device(npu1) @counter { %shim = aie.tile(0, 0) %core = aie.tile(0, 2)\n"
      "aie.objectfifo @out(%core, {%shim}, 1 : i32) : !aie.objectfifo<memref<1xi32>>\n"
      "func.func private @next(memref<1xi32>)\n"
      "aie.core(%core) { affine.for %i = 0 to 2 { %to = aie.objectfifo.acquire @out(Produce, 1) : memref<1xi32>\n"
      "func.call @next(%to) : (memref<1xi32>) -> () aie.objectfifo.release @out(Produce, 1) } aie.end }\n"
      "aie.runtime_sequence @take(%y : memref<2xi32>) { aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 2][0, 0, 0, "
      "1])\n"
      "{id = 0 : i64, metadata = @out} : memref<2xi32> aiex.npu.dma_wait {symbol = @out} } }\n"
      "aie.device(npu1) { aie.runtime_sequence(%y : memref<2xi32>) {\n"
      "aiex.configure @counter { aiex.run @take(%y) : (memref<2xi32>) } } } }\n");
  scratch_write(&place, "y.bin", (int32_t[]){6, 7}, 8);
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --kernel k.c --launches 3 --expect y=y.bin"), 0, "%s", place.err);
}
