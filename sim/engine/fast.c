// The fast engine sleeps until the next actor is due.
//
// Its agenda is a wheel with a set of actors for each of the next cycles, so a step costs the same however many wait.
// Nothing is taken off the wheel: an entry counts only if its actor still wakes then. Actors that sleep for longer than
// a turn are looked for again when the first of them is due.
#include "sim/engine/fast.h"

#include <string.h>

enum { BITS = 64 };

static inline uint64_t bit(uint64_t index) { return UINT64_C(1) << index % BITS; }

static inline void enter(ts_agenda *agenda, const ts_actor *actor, uint64_t now) {
  if (TS_UNLIKELY(actor->wake - now >= TS_WHEEL_CYCLES)) {
    agenda->first_beyond = TS_MIN(agenda->first_beyond, actor->wake);
    return;
  }
  size_t turn = actor->wake % TS_WHEEL_CYCLES;
  agenda->busy[turn / BITS] |= bit(turn);
  agenda->groups[turn] |= bit(actor->place >> agenda->group_shift);
  if (agenda->group_shift)
    agenda->sets[turn * agenda->set_words + actor->place / BITS] |= bit(actor->place);
}

// A new actor moves the others' places, and so must wait for `enter_all`.
static void rescheduled(ts_array *array, ts_actor *actor) {
  ts_fast_state *state = array->engine_state;
  if (TS_LIKELY(state && state->agenda.actors == array->actors.count))
    enter(&state->agenda, actor, array->now);
}

static void enter_all(ts_array *array, ts_agenda *agenda) {
  agenda->actors = array->actors.count;
  if (agenda->actors > TS_MAX(agenda->set_words, 1) * BITS) {
    agenda->set_words = (size_t)1 << (BITS - __builtin_clzll((agenda->actors - 1) / BITS));
    agenda->group_shift = __builtin_ctzll(TS_MAX(agenda->set_words, BITS));
    agenda->sets = TS_NEW_ARRAY(&array->arena, uint64_t, TS_WHEEL_CYCLES * agenda->set_words);
    memset(agenda->groups, 0, sizeof agenda->groups);
  }
  agenda->first_beyond = TS_NEVER;
  for (uint32_t place = 0; place < agenda->actors; place++) {
    array->actors.items[place]->place = place;
    enter(agenda, array->actors.items[place], array->now);
  }
}

static inline uint64_t next_on_wheel(const ts_agenda *agenda, uint64_t now) {
  for (uint64_t cycle = now; cycle < now + TS_WHEEL_CYCLES; cycle = (cycle | (BITS - 1)) + 1) {
    uint64_t ahead = agenda->busy[cycle % TS_WHEEL_CYCLES / BITS] >> cycle % BITS;
    if (TS_LIKELY(ahead))
      return cycle + __builtin_ctzll(ahead);
  }
  return TS_NEVER;
}

// Steps those of 64 actors that are due now, in order of rank. False if the run has ended or there is a new actor.
static TS_ALWAYS_INLINE bool step_each(ts_array *array, const ts_agenda *agenda, size_t first, uint64_t *set) {
  for (uint64_t due = *set; due; due &= due - 1) {
    ts_actor *actor = array->actors.items[first + __builtin_ctzll(due)];
    if (TS_UNLIKELY(actor->wake != array->now))
      continue;
    ts_take_step(array, actor);
    if (TS_UNLIKELY(array->ended || agenda->actors != array->actors.count))
      return false;
  }
  *set = 0;
  return true;
}

static TS_NEVER_INLINE bool step_groups(ts_array *array, ts_agenda *agenda, size_t turn) {
  size_t group_words = bit(agenda->group_shift) / BITS;
  for (uint64_t groups = agenda->groups[turn]; groups; groups &= groups - 1)
    for (size_t word = __builtin_ctzll(groups) * group_words, end = word + group_words; word < end; word++)
      if (!step_each(array, agenda, word * BITS, &agenda->sets[turn * agenda->set_words + word]))
        return false;
  agenda->groups[turn] = 0;
  return true;
}

static bool all_asleep(const ts_array *array) {
  TS_EACH(actor, &array->actors)
    if ((*actor)->wake != TS_NEVER)
      return false;
  return true;
}

static void advance(ts_array *array, uint64_t until) {
  ts_agenda *agenda = &ts_fast_state_of(array)->agenda;
  if (agenda->actors != array->actors.count)
    enter_all(array, agenda);
  for (;;) {
    uint64_t next = next_on_wheel(agenda, array->now);
    if (TS_UNLIKELY(agenda->first_beyond <= next && agenda->first_beyond < until)) {
      array->now = next = agenda->first_beyond;
      enter_all(array, agenda);
    }
    if (next >= until)
      break;
    size_t turn = (array->now = next) % TS_WHEEL_CYCLES;
    if (agenda->group_shift ? step_groups(array, agenda, turn) : step_each(array, agenda, 0, &agenda->groups[turn]))
      agenda->busy[turn / BITS] &= ~bit(turn);
    else if (array->ended)
      return;
    else
      enter_all(array, agenda);
  }
  uint64_t last = all_asleep(array) ? TS_MAX(ts_runs_last_cycle(array), array->last_activity) : TS_NEVER;
  if ((array->at_rest = last + 1 && last + 1 < until))
    array->last_activity = last;
  else
    array->now = until;
}

const ts_engine ts_fast_engine = {false,          advance,      rescheduled,       ts_runs_job_started,  ts_runs_settle,
                                  ts_runs_resume, ts_runs_flow, ts_batch_core_due, ts_batch_core_resumed};
