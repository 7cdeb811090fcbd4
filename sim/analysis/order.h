// Happens-before. Order comes from lock units (first released, first acquired), stream and cascade data, task pushes,
// tokens, polls and core control; never from back-pressure or timing. What ran before the controller's first op
// precedes it.
//
// There are no vector clocks. Each hand-over is one entry in a log, and each actor remembers what it has learnt
// directly, which answers nearly every question. The rest search the log backwards. The log holds the last
// TS_ORDER_HISTORY hand-overs; anything older counts as ordered.
#pragma once

#include "sim/array/array.h"

enum { TS_ORDER_HISTORY = 1 << 15 };

// A point in an actor's life. Each word that a channel sends has a position of its own. Position 0 is before the run.
typedef struct ts_moment {
  const ts_actor *actor;
  uint64_t position;
} ts_moment;

typedef struct ts_order ts_order;

ts_order *ts_order_watch(ts_array *array); // it sees each event before observers that are added later

ts_moment ts_order_now(ts_order *order, const ts_actor *actor);
uint64_t ts_order_mark(const ts_order *order); // where the log stands

// The latest position of `other` that `actor` is known to come after, with no search.
uint64_t ts_order_known(ts_order *order, const ts_actor *actor, const ts_actor *other);
// The same after searching the log back to `mark`, or until `wanted` is reached.
uint64_t ts_order_search(ts_order *order, const ts_actor *actor, ts_moment wanted, uint64_t mark);
