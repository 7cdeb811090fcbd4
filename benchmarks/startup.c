// Whole processes against /bin/true: a small run, and large compilations.
#include "benchmarks/bench.h"
#include "benchmarks/designs.h"

enum { MANY = 200, SEVERAL = 20 };

static double time_true(bench *run) { return bench_command(run, MANY, WORDS("/bin/true")).process_s; }

void bench_startup(bench *run) {
  const char *in = ts_format(&run->arena, "0=%s", bench_write_random(run, "in.bin", 4096));
  const char *out = ts_format(&run->arena, "1=%s", bench_path(run, "out.npy"));
  const char *design = TS_SOURCE_DIR "/examples/add_one/design.mlir";
  double small = bench_command(run, MANY, WORDS(TS_PROGRAM, "run", design, "--in", in, "--out", out)).process_s;
  bench_at_most(run, "a one-core design from start to outputs, over /bin/true", small, time_true(run), "s", 10);
}

static double time_compile(bench *run, const char *text) {
  return bench_command(run, SEVERAL, WORDS(TS_PROGRAM, "compile", bench_write_text(run, "design.mlir", text)))
      .process_s;
}

void bench_compile(bench *run) {
  double nothing = time_true(run), large = time_compile(run, design_chain(&run->arena, 400, 1));
  double empty = time_compile(run, "aie.device(xcvc1902) {}\n"),
         small = time_compile(run, design_chain(&run->arena, 40, 1));
  bench_at_most(run, "400 cores and 399 routed fifos, over /bin/true", large, nothing, "s", 100);
  bench_at_most(run, "a 32-core matrix multiply, over /bin/true",
                time_compile(run, design_matmul(&run->arena, "npu2", 8, 1024)), nothing, "s", 100);
  bench_at_most(run, "ten times the cores and flows, less an empty design's time", large - empty, small - empty, "s",
                15);
  bench_at_most(run, "ten times the ops in a sequence, likewise",
                time_compile(run, design_relay(&run->arena, (relay){"npu2", 64, 1024, 10000})) - empty,
                time_compile(run, design_relay(&run->arena, (relay){"npu2", 64, 1024, 1000})) - empty, "s", 15);
}
