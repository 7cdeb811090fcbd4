// Happens-before. Order comes from lock units (first released, first acquired), stream and cascade data, task pushes,
// tokens, polls and core control; never from back-pressure or timing. What ran before the controller's first op
// precedes it.
//
// There are no vector clocks. Each hand-over is one entry in a log, and each actor remembers what it has learnt
// directly, which answers nearly every question. The rest search the log backwards.
//
// Not modelled: hand-overs before the last TS_ORDER_HISTORY. Anything older counts as ordered.
#pragma once

#include "sim/array/array.h"

enum { TS_ORDER_HISTORY = 1 << 15 };

typedef struct ts_life ts_life;

// A point in an actor's life. Each word that a channel sends has a position of its own. Position 0 is before the run.
typedef struct ts_moment {
  ts_life *life;
  uint64_t position;
} ts_moment;

struct ts_life {
  uint64_t position;
  uint32_t id, known_mask;
  ts_moment *known; // by the other's id, under a mask that is wide enough to keep them apart
  const ts_actor *actor;
  struct ts_recent *recent;               // for sim/analysis/races.c
  struct ts_moments *incoming, *outgoing; // a channel's tasks, and its tokens or a core's cascade
  ts_moment last_task;
  uint64_t reach, search; // how much of it leads to the asker, in that search
};

typedef struct ts_hand_over {
  ts_moment from, to;
} ts_hand_over;

typedef struct ts_order {
  ts_observer observer;
  ts_array *array;
  ts_hand_over *log;
  uint64_t logged, searches;
  uint32_t polled; // the address that the controller's last op polled, or 0
} ts_order;

// It sees each event before observers that are added later. Its user tells it of the two below.
ts_order *ts_order_watch(ts_array *array);
void ts_order_send(ts_order *order, ts_life *sender, ts_pipe *pipe, uint64_t words); // as a channel's BD starts
// As a job ends: its first `words` have come. False if it is no longer known who sent the last of them.
bool ts_order_receive(ts_order *order, const ts_mover *mover, uint64_t words);

ts_life *ts_life_begin(ts_order *order, ts_actor *actor);
static inline ts_life *ts_life_of(ts_order *order, ts_actor *actor) {
  return TS_LIKELY(actor->life) ? actor->life : ts_life_begin(order, actor);
}

// The latest position of `other` that `life` is known to come after, with no search.
static inline uint64_t ts_order_known(const ts_life *life, const ts_life *other) {
  const ts_moment *known = &life->known[other->id & life->known_mask];
  return known->life == other ? known->position : 0;
}

// The same after searching the log back to where it stood at `mark`, or until `wanted` is reached.
uint64_t ts_order_search(ts_order *order, ts_life *asker, ts_moment wanted, uint64_t mark);
