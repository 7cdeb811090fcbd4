// Where the fast engine has least to gain: small objects. Also what the checks cost there, and how time grows.
#include "benchmarks/bench.h"
#include "benchmarks/designs.h"

#include <stdio.h>

enum { MILLION = 1 << 20, SMALL = 16 };

typedef struct workload {
  const char *name, *text;
  int64_t input_words;
  double least_gain; // over the reference engine
  const char *setting;
} workload;

typedef TS_VEC(workload) workloads;

// The same kinds of design at any `scale`.
static workloads workloads_at(ts_arena *arena, int scale) {
  const int64_t words = (int64_t)scale * MILLION / 4;
  const char *padding = "<const_pad_before = 2, const_pad_after = 2>";
#define RELAY(device, object_words, words, ...)                                                                        \
  design_relay(arena, (relay){device, object_words, words, __VA_ARGS__}), words
  const workload all[] = {
      {"16-word objects through a memory tile, npu1", RELAY("npu1", SMALL, words, 1), 5},
      {"the same, npu2", RELAY("npu2", SMALL, words, 1), 5},
      {"the same, padded", RELAY("npu2", 12, words / 4 * 3, .layout = "<size = 12, stride = 1>", padding, SMALL), 5},
      {"the same, in packets", RELAY("npu2", SMALL, words, 1), 5, "--set=*.switching=packet"},
      {"16-word objects through a core", RELAY("npu2", SMALL, words, .cores = 1), 5},
      {"16-word objects through four cores, split and joined", RELAY("npu2", 4 * SMALL, words, .cores = 4), 5},
      {"16-word objects along 400 cores", design_chain(arena, 400, 50 * scale), 0, 5},
      {"16-word objects, each with its own tasks", RELAY("npu2", SMALL, SMALL, 1000 * scale), 5},
      {"1-word objects through a memory tile", RELAY("npu2", 1, words / SMALL, 1), 1},
      {"1-word objects through a core", RELAY("npu2", 1, words / SMALL, .cores = 1), 1},
      {"4 KiB objects through four cores", RELAY("npu2", 4096, 4 * words, .cores = 4), 1},
      {"the same, with a hardware trace of one", RELAY("npu2", 4096, 4 * words, .cores = 4, .traced = true), 1},
  };
  return (workloads){ts_memdup(arena, all, sizeof all), TS_COUNT(all)};
}

// `option` may be NULL.
static bench_result time_workload(bench *run, const workload *each, const char *option) {
  const char *words[5] = {bench_write_text(run, "design.mlir", each->text)}, **next = words + 1;
  if (each->input_words)
    *next++ = ts_format(&run->arena, "--in=0=%s", bench_write_random(run, "in.bin", 4 * each->input_words));
  if (each->setting)
    *next++ = each->setting;
  *next = option;
  return bench_tilesim_run(run, BENCH_REPEATS, words);
}

void bench_objects(bench *run) {
  workloads all = workloads_at(&run->arena, 10);
  puts("  speed over the reference engine's");
  TS_EACH(each, &all) {
    bench_result fast = time_workload(run, each, NULL);
    bench_result reference = time_workload(run, each, "--engine=reference");
    bench_require(run, fast.cycles == reference.cycles, "the engines count the same cycles");
    bench_at_least(run, each->name, reference.simulate_s, fast.simulate_s, "s", each->least_gain);
  }
}

void bench_checks(bench *run) {
  workloads all = workloads_at(&run->arena, 10);
  puts("  the share of a run that --unchecked saves");
  TS_EACH(each, &all) {
    double checked = time_workload(run, each, NULL).simulate_s;
    bench_at_most(run, each->name, checked - time_workload(run, each, "--unchecked").simulate_s, checked, "s", 0.25);
  }
}

void bench_scaling(bench *run) {
  workloads small = workloads_at(&run->arena, 1), large = workloads_at(&run->arena, 10);
  puts("  ten times the objects, as a whole process");
  for (size_t i = 0; i < small.count; i++)
    bench_at_most(run, small.items[i].name, time_workload(run, &large.items[i], NULL).process_s,
                  time_workload(run, &small.items[i], NULL).process_s, "s", 12);
}
