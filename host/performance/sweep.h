// A sweep: every combination of some alternatives and some lists of values.
#pragma once

#include "host/design.h"
#include "host/performance/variant.h"

enum { TS_MOST_VARIANTS = 100000 };

// A design with its options. Values between commas in its settings, costs and machine are swept.
typedef struct ts_alternative {
  const char *label; // may be empty
  ts_run_request request;
} ts_alternative;

typedef struct ts_sweep {
  ts_arena arena;
  const char *plan;            // a digest of all labels, which the shards of one sweep share
  size_t total;                // variants in all shards
  TS_VEC(ts_variant) variants; // those in hand, in the order of the plan
  TS_VEC(size_t) places;       // and where each stands in it
  bool has_inputs;
  TS_VEC(ts_opened_design *) donors; // of kernels, which are built once for each alternative
} ts_sweep;

// Keeps every `shards`th variant from the one at `shard`. A design that cannot be read is an error here.
bool ts_plan_sweep(ts_sweep *sweep, const ts_alternative *alternatives, size_t count, size_t shard, size_t shards,
                   ts_diags *diags);
void ts_close_sweep(ts_sweep *sweep);

// shards.c
const char *ts_sweep_json(ts_sweep *sweep);
bool ts_merge_shards(ts_sweep *sweep, const ts_strings *paths, ts_diags *diags);

// ranking.c. Outputs are compared with those of the first variant that has any.
const char *ts_sweep_table(ts_sweep *sweep);
const char *ts_sweep_csv(ts_sweep *sweep);
const char *ts_sweep_svg(ts_sweep *sweep);
bool ts_check_sweep_ran(const ts_sweep *sweep, ts_diags *diags); // fails if no variant finishes
bool ts_check_sweep_outputs(const ts_sweep *sweep, ts_diags *diags);
