// What one launch leaves behind for the next: data, unfinished tasks, tokens, lock values and cores that have ended.
// The state that the second launch's first op finds is compared with what the first launch's found.
#pragma once

#include "sim/array/array.h"

void ts_watch_leftovers(ts_array *array);
