// The critical path: the chain of work and hand-overs that the end of a run waited for, cycle by cycle.
//
// Each actor carries the path that led to where it is, as cycles by part and cause. Whenever it has had to wait, it
// takes over the path of whoever ended the wait. So a wait for a lock is not itself on the path: the work that was
// waited for is, and only the hand-over counts as `lock`. Memory does not grow with the length of the run.
#pragma once

#include "sim/array/array.h"

#define TS_CAUSES(X) X(CONTROLLER, "controller") X(DDR, "ddr") X(STREAM, "stream") X(LOCK, "lock") X(COMPUTE, "compute")
#define TS_CAUSE_ENUMERATOR(id, name) TS_CAUSE_##id,
typedef enum ts_cause { TS_CAUSES(TS_CAUSE_ENUMERATOR) TS_CAUSE_COUNT } ts_cause;

typedef struct ts_path_part {
  const ts_actor *actor;
  ts_cause cause;
  uint64_t cycles;
} ts_path_part;

typedef struct ts_path {
  TS_VEC(ts_path_part) parts; // in the order in which the path first reaches them
  uint64_t until;             // they add up to the cycles from `array->start` to here
} ts_path;

typedef struct ts_path_finder ts_path_finder;

ts_path_finder *ts_watch_critical_path(ts_array *array); // before the run
const ts_path *ts_critical_path(ts_path_finder *finder); // after it
const char *ts_cause_name(ts_cause cause);
