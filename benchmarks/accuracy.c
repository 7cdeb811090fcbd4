// Simulated times against those measured on real devices.
#include "benchmarks/bench.h"
#include "benchmarks/silicon/silicon.h"

#include <stdio.h>

void bench_silicon(bench *run) {
  static const char *const UNITS[] = {"cycles", "GB/s", "us", "us"}, *const CONFIDENCES[] = {"high", "medium", "low"};
  double *simulated = TS_NEW_ARRAY(&run->arena, double, silicon_point_count);
  printf("  %-22s %-34s %9s %9s %-6s %7s  %-8s %-10s %s\n", "machine", "what", "measured", "simulated", "", "error", "",
         "confidence", "source");
  for (size_t i = 0; i < silicon_point_count; i++) {
    const point *at = &silicon_points[i];
    simulated[i] = simulate_point(at);
    printf("  %-22s %-34s %9.6g %9.6g %-6s %+6.1f%%  %-8s %-10s %s\n", at->machine, at->name, at->measured,
           simulated[i], UNITS[at->quantity], 100 * (simulated[i] / at->measured - 1),
           is_held_out(at) ? "held out" : "", CONFIDENCES[at->confidence], at->source);
  }
  for (int held_out = 0; held_out < 2; held_out++) {
    accuracy found = accuracy_of(simulated, held_out);
    const char *which = ts_format(&run->arena, "%zu %s points", found.count, held_out ? "held-out" : "high and medium");
    bench_at_most(run, ts_format(&run->arena, "%s: median error", which), found.median, 1, "%", 5);
    bench_at_most(run, ts_format(&run->arena, "%s: nine in ten are within", which), found.ninth_decile, 1, "%", 15);
    bench_at_most(run, ts_format(&run->arena, "%s: largest error", which), found.worst, 1, "%", 30);
  }
}
