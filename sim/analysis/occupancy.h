// How full each end of each fifo is over a run, and how long its two sides wait for each other.
#pragma once

#include "sim/array/array.h"

typedef struct ts_fifo_end {
  const char *fifo;
  ts_coord tile;
  int depth;   // objects in this tile
  double mean; // of those that are filled and not yet taken
  int most;
  uint64_t starved; // cycles that readers waited for an object
  uint64_t blocked; // and writers for room
  int gauges;       // locks that count its objects
} ts_fifo_end;

typedef TS_VEC(ts_fifo_end) ts_fifo_ends;
typedef struct ts_occupancy ts_occupancy;

ts_occupancy *ts_watch_occupancy(ts_array *array);          // before the run
ts_fifo_ends ts_measure_occupancy(ts_occupancy *occupancy); // after it, for the configuration then in place
