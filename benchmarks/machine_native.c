#include "benchmarks/machine_native.h"

#include "benchmarks/bench.h"
#include "sim/core/cpu/cpu.h"
#include "support/clock.h"

#include <math.h>

enum { TRIPS = 200000 };

static native_loop *loop_for_host(native_kind kind) {
#ifdef __x86_64__
  if (ts_host_simd() != TS_SIMD_NONE)
    return (ts_host_simd() == TS_SIMD_AVX512 ? native_avx512_loops : native_avx2_loops)[kind];
#endif
  (void)kind;
  return NULL;
}

double native_seconds_per_bundle(native_kind kind, uint32_t fill) {
  native_loop *loop = loop_for_host(kind);
  if (!loop)
    return 0;
  native_core core = {0};
  for (size_t i = 0; i < sizeof core.columns; i++)
    core.columns[i] = i % 4 * 8 + i / 4 % 8;
  for (size_t i = 0; i < TS_COUNT(core.memory); i++)
    core.memory[i] = fill;
  double best = INFINITY;
  for (int i = 0; i < BENCH_REPEATS; i++) {
    double start = ts_seconds();
    loop(&core, TRIPS);
    best = fmin(best, ts_seconds() - start);
  }
  return best / TRIPS / NATIVE_BUNDLES;
}
