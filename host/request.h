// What a user asks for: a design, its data, and how to run it.
#pragma once

#include "compiler/compile.h"
#include "models/timing.h"

typedef struct ts_pair {
  const char *key, *value;
} ts_pair;

typedef TS_VEC(ts_pair) ts_pairs;
typedef TS_VEC(const char *) ts_strings;

// On a device, the driver gives up after a few seconds. This is about ten.
#define TS_DEFAULT_MAX_CYCLES UINT64_C(20000000000)
#define TS_HIGHEST_MAX_CYCLES (UINT64_C(1) << 44)

// A zeroed request, given a design, has the defaults.
typedef struct ts_run_request {
  const char *design;
  const ts_source *text; // the design itself, if it is not to be read from the path
  const char *insts, *sequence, *device, *machine;
  ts_strings kernels, kernel_flags, script_arguments;
  ts_pairs inputs, outputs, expectations, locks, costs, settings;
  double rtol, atol;
  ts_host_style host;
  enum { TS_ENGINE_FAST, TS_ENGINE_REFERENCE } engine;
  bool strict, unchecked, explain;
  uint64_t threads, max_cycles;
  uint64_t launches, jitter; // the latter a seed, or 0 for none
  const char *report, *trace, *symbols;
  struct ts_host_kernels *open_kernels; // another design's, whose code is used in place of building it again
} ts_run_request;

// A whole number in decimal or hexadecimal, and nothing else.
bool ts_parse_integer(const char *text, int64_t lowest, int64_t highest, int64_t *value);

// A copy whose lists can grow without touching the original's. It writes no files and explains nothing.
ts_run_request ts_derive_request(const ts_run_request *request);
// Each variant of a request reads its files again, which a pipe does not allow. Only the design itself is kept.
const char *ts_piped_file(const ts_run_request *request); // or NULL
bool ts_check_repeatable(const ts_run_request *request, const char *asker, ts_diags *diags);
// As --set, in place of any earlier value. The names `machine` and `KERNEL.cost` stand for --machine and --cost.
void ts_change_request(ts_arena *arena, ts_run_request *request, ts_pair change);
