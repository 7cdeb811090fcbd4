// Variants of a run, simulated side by side: what sweeps and advice are made of.
#pragma once

#include "host/request.h"

typedef struct ts_variant {
  const char *label;
  ts_run_request request;

  ts_status status;
  const char *message;   // of its first error, else of its first warning; or NULL
  const char *core_time; // the basis, as in a report
  uint64_t cycles, memory_bytes, links;
  double time_us, host_us;
  const char *digest; // of its arguments and named buffers after the run; NULL if it failed or was for timing only
} ts_variant;

// Fills in the results, with strings in `arena`. 0 threads means all processors. `go_on`, unless it is NULL, is asked
// now and then on the calling thread; once it says no, the variants that are left end with TS_LIMIT.
void ts_run_variants(ts_arena *arena, ts_variant *variants, size_t count, uint64_t threads, bool (*go_on)(void *),
                     void *context);
