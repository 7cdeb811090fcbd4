// Benchmarks. Each compares tilesim with a baseline measured in the same run, and prints the ratio beside its target.
#pragma once

#include "support/text.h"

#define BENCHMARKS(X)                                                                                                  \
  X(stream)                                                                                                            \
  X(objects)                                                                                                           \
  X(layouts)                                                                                                           \
  X(checks)                                                                                                            \
  X(scaling)                                                                                                           \
  X(matmul)                                                                                                            \
  X(bodies)                                                                                                            \
  X(machine)                                                                                                           \
  X(kernels)                                                                                                           \
  X(links)                                                                                                             \
  X(tensors)                                                                                                           \
  X(interfaces)                                                                                                        \
  X(view)                                                                                                              \
  X(python)                                                                                                            \
  X(startup)                                                                                                           \
  X(memory)                                                                                                            \
  X(silicon)                                                                                                           \
  X(compile)

typedef struct bench {
  ts_arena arena;
  const char *folder; // for scratch files; removed at the end
  const char *repos;  // --repos: clones of public designs, or NULL
  int missed;
  bool failed;
} bench;

#define BENCH_DECLARE(name) void bench_##name(bench *run);
BENCHMARKS(BENCH_DECLARE)

enum { BENCH_REPEATS = 5 }; // times are the shortest of this many

const char *bench_path(bench *run, const char *name);
const char *bench_write(bench *run, const char *name, const void *data, size_t bytes); // returns the path
const char *bench_write_text(bench *run, const char *name, const char *text);
const char *bench_write_random(bench *run, const char *name, size_t bytes);

typedef struct bench_result {
  double process_s, simulate_s; // the latter from the report
  double cycles, bundles, peak_bytes;
} bench_result;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bench_result bench_command(bench *run, int repeats, const char *const *command);
bench_result bench_tilesim_run(bench *run, int repeats, const char *const *arguments); // `tilesim run ... --report`

// Each prints a row: `value` over `baseline`, both in `unit`.
void bench_at_most(bench *run, const char *what, double value, double baseline, const char *unit, double target);
void bench_at_least(bench *run, const char *what, double value, double baseline, const char *unit, double target);
void bench_figure(const char *what, double value, const char *unit);
void bench_require(bench *run, bool holds, const char *what);
