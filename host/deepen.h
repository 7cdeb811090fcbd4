// After a deadlock with full fifos in its cycle: finds, by running it, the smallest depth that lets the design finish.
#pragma once

#include "host/simulation.h"
#include "sim/analysis/deadlock.h"

void ts_suggest_depth(ts_simulation *stuck, const ts_fifo_names *full); // adds a note
