// Cores that spin for ever while nothing else moves.
#pragma once

#include "sim/array/array.h"

// Call it between stretches of a run; it may advance the array a little, as far as `until`. If every core that still
// runs is proved to spin, and nothing else can act, the array is put at rest.
//
// A core spins if its registers and memory come back to an earlier state, not counting the counters of loops with
// more than TS_ENDLESS_TRIPS to go; or if it is inside such a loop that has no request in it.
enum { TS_ENDLESS_TRIPS = 1 << 30 };

typedef struct ts_spin_watch {
  uint64_t looked_at;
} ts_spin_watch;

bool ts_rest_if_spinning(ts_array *array, ts_spin_watch *watch, uint64_t until); // returns whether the run is over
