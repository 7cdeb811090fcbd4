// Why an array has stopped, in the design's own names. These add to the array's diagnostics, and need it settled.
#pragma once

#include "sim/array/array.h"

typedef TS_VEC(const char *) ts_fifo_names;

// For an array at rest. That is a deadlock if a sequence is unfinished or waits form a cycle through a core.
// Returns the fifos that are full in a cycle of waits, which more depth might mend.
ts_fifo_names ts_explain_rest(ts_array *array);

// For a run that was cut short: notes on who is doing what.
void ts_explain_activity(ts_array *array);
