// The fast engine sleeps until the next actor is due.
#include "sim/engine/fast.h"

enum { RANK_BITS = 18 };

// Puts `entry` where it belongs, starting from the hole at `slot`.
static inline void place(ts_queued *heap, size_t count, size_t slot, ts_queued entry) {
  for (size_t child; (child = 2 * slot) < count; slot = child) {
    child += child + 1 < count && heap[child + 1].key < heap[child].key;
    if (heap[child].key >= entry.key)
      break;
    (heap[slot] = heap[child]).actor->slot = slot;
  }
  for (; heap[slot / 2].key > entry.key; slot /= 2)
    (heap[slot] = heap[slot / 2]).actor->slot = slot;
  (heap[slot] = entry).actor->slot = slot;
}

static void rescheduled(ts_array *array, ts_actor *actor) {
  ts_fast_state *state = ts_fast_state_of(array);
  size_t slot = actor->slot;
  if (actor->wake != TS_NEVER) {
    if (!slot) {
      TS_RESERVE(&array->arena, &state->queue, state->queue.count + 1);
      slot = state->queue.count++;
    }
    place(state->queue.items, state->queue.count, slot, (ts_queued){actor->wake << RANK_BITS | actor->rank, actor});
  } else if (slot) {
    actor->slot = 0;
    if (slot != --state->queue.count)
      place(state->queue.items, state->queue.count, slot, state->queue.items[state->queue.count]);
  }
}

static void advance(ts_array *array, uint64_t until) {
  ts_fast_state *state = ts_fast_state_of(array);
  while (state->queue.count > 1 && state->queue.items[1].actor->wake < until) {
    ts_actor *actor = state->queue.items[1].actor; // it stays queued, since most steps ask for another
    array->now = actor->wake;
    ts_take_step(array, actor);
    if (actor->wake == TS_NEVER)
      rescheduled(array, actor);
    if (array->ended)
      return;
  }
  uint64_t last = state->queue.count > 1 ? TS_NEVER : TS_MAX(ts_runs_last_cycle(array), array->last_activity);
  if ((array->at_rest = last + 1 && last + 1 < until))
    array->last_activity = last;
  else
    array->now = until;
}

const ts_engine ts_fast_engine = {false,          advance,        rescheduled,       ts_runs_job_started,
                                  ts_runs_settle, ts_runs_resume, ts_batch_core_due, ts_batch_core_resumed};
