// Why an array has stopped, in the design's own names. These add to the array's diagnostics, and need it settled.
#pragma once

#include "sim/analysis/waits.h"

typedef TS_VEC(const char *) ts_fifo_names;

// For an array at rest. That is a deadlock if a sequence is unfinished or waits form a cycle through a core.
// Returns the fifos that are full in a cycle of waits, which more depth might mend.
ts_fifo_names ts_explain_rest(ts_array *array);

// For a run that was cut short: notes on who is doing what.
void ts_explain_activity(ts_array *array);

// The actors from `start` on, each of which waits for the next; from the one that is stuck if `start` is NULL.
// `*cycle_start` is the place of the one that the last waits for, or their count.
ts_actors ts_chain_of_waits(ts_array *array, ts_actor *start, size_t *cycle_start);
