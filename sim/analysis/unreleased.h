// Finds a core that kept its first object of a fifo while later ones waited, and so has computed with stale data.
//
// Not seen: a core that is all machine code, since nothing tells it from one that is still at work on that object.
#pragma once

#include "sim/array/array.h"

void ts_check_releases(ts_array *array); // once the first launch has ended
