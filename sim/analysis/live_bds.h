// A task queue holds BD numbers, not copies, so a BD must not change while a task has yet to read it.
#pragma once

#include "sim/array/array.h"

void ts_watch_live_bds(ts_array *array);
