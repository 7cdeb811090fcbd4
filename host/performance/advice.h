// Advice: changes that the critical path suggests, each simulated to see what it gains.
#pragma once

#include "host/simulation.h"

typedef struct ts_suggestion {
  const char *change;  // in words
  const char *options; // that reproduce it
  bool is_bound;       // no option makes this change to the design: the gain is the most that it could bring
  uint64_t cycles;
} ts_suggestion;

typedef struct ts_advice {
  TS_VEC(ts_suggestion) suggestions; // those that gain at least one part in a hundred, the best first
  size_t tried;
} ts_advice;

// Sets `simulation->advice`, after a run with `explain` that has finished.
void ts_advise(ts_simulation *simulation);
