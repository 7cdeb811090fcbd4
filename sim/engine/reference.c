// The reference engine: the rules of sim/array/stream.h, applied to every mover in every tick.
#include "sim/engine/engine.h"

typedef enum { STUCK, NOT_YET, READY } prospect;

static prospect outlook(const ts_mover *mover, uint64_t tick) {
  bool early = tick < mover->ready_tick;
  if (mover->reads) {
    const ts_pipe *pipe = mover->input;
    if (!pipe || mover->taken == pipe->put)
      return STUCK;
    early |= tick < pipe->put_at[mover->taken & pipe->mask] + mover->latency;
  }
  for (uint32_t i = 0; i < mover->job.output_count; i++) {
    const ts_pipe *pipe = mover->job.outputs[i];
    if (!pipe->readers.count)
      return STUCK;
    TS_EACH(reader, &pipe->readers) {
      uint64_t held = pipe->put - (*reader)->taken;
      if (held >= (*reader)->capacity)
        return STUCK;
      early |= held + ((*reader)->last_tick == tick) >= (*reader)->capacity;
    }
  }
  return early ? NOT_YET : READY;
}

static void move_word(ts_array *array, ts_mover *mover, uint64_t tick) {
  if (!mover->job.peek) {
    for (uint32_t i = 0; i < mover->job.output_count; i++) {
      ts_pipe *pipe = mover->job.outputs[i];
      pipe->put_at[pipe->put & pipe->mask] = tick;
    }
    ts_mover_catch_up(mover, mover->moved + 1);
    mover->last_tick = tick;
    array->last_activity = array->now;
  }
  if (mover->moved == mover->job.length)
    ts_job_done_at(array, mover, tick);
}

// Returns whether any word has moved or will.
static bool move_words(ts_array *array, uint64_t tick) {
  bool alive = false;
  TS_EACH(each, &array->movers) {
    ts_mover *mover = *each;
    prospect next = mover->active && mover->done_at == TS_NEVER ? outlook(mover, tick) : STUCK;
    if (next == READY)
      move_word(array, mover, tick);
    alive |= next != STUCK;
  }
  return alive;
}

static void advance(ts_array *array, uint64_t until) {
  for (; array->now < until; array->now++) {
    bool alive = false;
    for (size_t i = 0; i < array->actors.count; i++) {
      ts_actor *actor = array->actors.items[i];
      alive |= actor->wake != TS_NEVER;
      if (actor->wake != array->now)
        continue;
      ts_take_step(array, actor);
      if (array->ended)
        return;
    }
    if (array->tracer)
      TS_EACH(mover, &array->movers)
        (*mover)->taken_before = (*mover)->taken;
    array->words_under_way = false;
    for (uint32_t tick = 0; tick < array->timing->words_per_cycle; tick++)
      array->words_under_way |= move_words(array, (array->now << array->tick_shift) + tick);
    if ((array->at_rest = !alive && !array->words_under_way))
      return;
  }
}

static ts_flow flow(const ts_array *array, const ts_pipe *pipe, const ts_mover *reader) {
  uint64_t next_change = array->words_under_way ? array->now : TS_NEVER, before = pipe->put;
  if (reader)
    return (ts_flow){reader->taken_before, reader->taken, next_change};
  while (before && pipe->put_at[(before - 1) & pipe->mask] >> array->tick_shift == array->now - 1)
    before--;
  return (ts_flow){before, pipe->put, next_change};
}

static void core_due(ts_array *array, ts_core_unit *unit) {
  ts_core_run(&unit->core, TS_MIN(array->now + 1, unit->halt_at));
}

// Every cycle is visited and nothing is planned, so there is nothing to note or to settle.
static void ignore(ts_array *array) { (void)array; }
static void ignore_actor(ts_array *array, ts_actor *actor) { (void)array, (void)actor; }
static void ignore_job(ts_array *array, ts_mover *mover) { (void)array, (void)mover; }
static void ignore_core(ts_array *array, ts_core_unit *unit) { (void)array, (void)unit; }

const ts_engine ts_reference_engine = {true,   advance, ignore_actor, ignore_job, ignore,
                                       ignore, flow,    core_due,     ignore_core};
