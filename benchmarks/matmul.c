// A 1024-cubed int8 matrix multiply on all 32 cores of npu2.
#include "benchmarks/bench.h"
#include "benchmarks/designs.h"
#include "host/design.h"
#include "support/clock.h"

#include <dlfcn.h>
#include <math.h>

enum { SIZE = 1024, TILE = 64, TILES = SIZE / TILE };
static const char KERNEL[] = TS_SOURCE_DIR "/examples/matmul/kernel.c";

// The same calls of the same kernels, built the same way, on tiles that stay in the cache.
static double time_kernels(bench *run) {
  ts_host_kernels kernels = {0};
  ts_diags diags = {0};
  ts_strings sources = {0};
  TS_PUSH(&run->arena, &sources, &KERNEL[0]);
  double best = INFINITY;
  bench_require(run, ts_build_kernels(&kernels, &sources, &(ts_strings){0}, &diags), "building the kernels");
  for (int i = 0; i < BENCH_REPEATS && kernels.libraries.count; i++) {
    void (*zero)(int32_t *) = dlsym(kernels.libraries.items[0]->handle, "zero");
    void (*matmul)(const int8_t *, const int8_t *, int32_t *) = dlsym(kernels.libraries.items[0]->handle, "matmul");
    _Alignas(64) int8_t a[TILE * TILE] = {1}, b[TILE * TILE] = {2};
    _Alignas(64) int32_t c[TILE * TILE];
    double start = ts_seconds();
    for (int tile = 0; tile < TILES * TILES; tile++) {
      zero(c);
      for (int k = 0; k < TILES; k++)
        matmul(a, b, c);
    }
    best = fmin(best, ts_seconds() - start);
  }
  ts_host_kernels_close(&kernels);
  ts_diags_free(&diags);
  return best;
}

void bench_matmul(bench *run) {
  const char *design = bench_write_text(run, "matmul.mlir", design_matmul(&run->arena, "npu2", 8, SIZE));
  const char *a = ts_format(&run->arena, "a=%s", bench_write_random(run, "a.bin", SIZE * SIZE));
  const char *b = ts_format(&run->arena, "b=%s", bench_write_random(run, "b.bin", SIZE * SIZE));
  // A tile takes 512 cycles at the core's peak rate, and a real kernel a little more.
#define MATMUL design, "--in", a, "--in", b, "--cost", "matmul=600", "--cost", "zero=260"
  bench_result timed = bench_tilesim_run(run, BENCH_REPEATS, WORDS(MATMUL));
  bench_result reference = bench_tilesim_run(run, BENCH_REPEATS, WORDS(MATMUL, "--engine", "reference"));
  bench_result one = bench_tilesim_run(run, BENCH_REPEATS, WORDS(MATMUL, "--kernel", KERNEL, "--threads", "1"));
  bench_result two = bench_tilesim_run(run, BENCH_REPEATS, WORDS(MATMUL, "--kernel", KERNEL, "--threads", "2"));
  bench_require(run, timed.cycles == reference.cycles && timed.cycles == one.cycles && one.cycles == two.cycles,
                "all runs count the same cycles");
  bench_at_least(run, "timing only, speed over the reference engine's", reference.simulate_s, timed.simulate_s, "s",
                 20);
  bench_at_most(run, "with C kernels on one thread, time over the calls alone", one.simulate_s, time_kernels(run), "s",
                1.5);
  bench_figure("with C kernels, speed on two threads over one", one.simulate_s / two.simulate_s, "");
  bench_figure("timing only, cycles simulated", timed.cycles / timed.simulate_s / 1e6, "million a second");

  for (const char *const *name = WORDS("trace.json", "trace.vcd"); *name; name++)
    bench_figure(ts_format(&run->arena, "timing only, time with --trace %s over without", *name),
                 bench_tilesim_run(run, BENCH_REPEATS, WORDS(MATMUL, "--trace", bench_path(run, *name))).simulate_s /
                     timed.simulate_s,
                 "");
  double sweep = bench_command(run, BENCH_REPEATS,
                               WORDS(TS_PROGRAM, "sweep", MATMUL, "--set", "a*.depth=1,2,3", "--set", "b*.depth=1,2,3"))
                     .process_s;
  bench_figure("timing only, a sweep of nine variants over nine runs", sweep / (9 * timed.process_s), "");
}
