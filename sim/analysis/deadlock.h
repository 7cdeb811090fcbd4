// Why an array has stopped, in the design's own names. Both add to the array's diagnostics, and need it settled.
#pragma once

#include "sim/array/array.h"

// For an array at rest. That is a deadlock if a sequence is unfinished or waits form a cycle through a core.
void ts_explain_rest(ts_array *array);

// For a run that was cut short: notes on who is doing what.
void ts_explain_activity(ts_array *array);
