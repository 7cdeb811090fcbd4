// Moving data: speed against memcpy and the reference engine, and memory over a long run.
#include "benchmarks/bench.h"
#include "benchmarks/designs.h"
#include "support/clock.h"
#include "support/pages.h"

#include <math.h>
#include <string.h>

enum { MIB = 1 << 20 };

// The best case for the baseline: huge pages that are already there.
static double time_memcpy(size_t bytes) {
  ts_pages from = ts_pages_map(bytes, true), to = ts_pages_map(bytes, true);
  memset(from.data, 1, bytes);
  memset(to.data, 2, bytes);
  double best = INFINITY;
  for (int i = 0; i < BENCH_REPEATS; i++) {
    double start = ts_seconds();
    memcpy(to.data, from.data, bytes);
    best = fmin(best, ts_seconds() - start);
  }
  ts_pages_unmap(&from);
  ts_pages_unmap(&to);
  return best;
}

typedef struct comparison {
  bench_result fast, reference;
} comparison;

static comparison pass_through(bench *run, const char *device, int object_words, size_t bytes) {
  const char *design =
      bench_write_text(run, "pass.mlir", design_relay(&run->arena, (relay){device, object_words, (int64_t)bytes / 4}));
  const char *data = bench_write_random(run, "in.bin", bytes);
  const char *in = ts_format(&run->arena, "0=%s", data), *out = ts_format(&run->arena, "1=%s", data);
  comparison times = {bench_tilesim_run(run, BENCH_REPEATS, WORDS(design, "--in", in, "--expect", out)),
                      bench_tilesim_run(run, 1, WORDS(design, "--in", in, "--expect", out, "--engine", "reference"))};
  bench_require(run, times.fast.cycles == times.reference.cycles, "the engines count the same cycles");
  return times;
}

void bench_stream(bench *run) {
  const size_t bytes = 256 * MIB;
  for (const char *const *device = WORDS("npu1", "npu2"); *device; device++) {
    comparison large = pass_through(run, *device, 1024, bytes);
    bench_at_most(run, ts_format(&run->arena, "%s: 256 MiB through a memory tile, time over memcpy's", *device),
                  large.fast.simulate_s, time_memcpy(bytes), "s", 4);
    bench_at_least(run, "  speed over the reference engine's", large.reference.simulate_s, large.fast.simulate_s, "s",
                   30);
  }
}

void bench_memory(bench *run) {
  const size_t bytes = 64 * MIB, allowance = 64 * MIB;
  const char *in = ts_format(&run->arena, "0=%s", bench_write_random(run, "in.bin", bytes));
  const char *out = ts_format(&run->arena, "1=%s", bench_path(run, "out.bin"));
  for (int repeats = 1; repeats <= 100; repeats *= 100) {
    const char *design =
        bench_write_text(run, "pass.mlir", design_relay(&run->arena, (relay){"npu2", 1024, bytes / 4, repeats}));
    bench_result result = bench_tilesim_run(run, 1, WORDS(design, "--in", in, "--out", out));
    bench_at_most(
        run, ts_format(&run->arena, "peak beyond the buffers in %.0f million cycles, over 64 MiB", result.cycles / 1e6),
        (result.peak_bytes - 2.0 * (double)bytes) / MIB, (double)allowance / MIB, "MiB", 1);
  }
}
