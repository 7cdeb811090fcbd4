// Streams in runs. When a job starts, the tick of every word that can now be foreseen is worked out, at a cost that
// does not depend on how many there are. The rules of sim/array/stream.h make word i of a mover move at
//
//   max(its word i - 1, plus one;  the word's put, plus latency;  each output reader's word i - capacity, plus one)
//
// so tick minus index, the lag, never falls, and a schedule is a short list of runs of equal lag. A writer need not
// wait for its readers to be planned: a pipe holds more than its latency, so of what will delay a reader, only the
// reader's own lag and those further on can push back.
//
// Data follows later, when an actor or an observer needs it. To settle, every schedule is cut at the present.
#include "sim/engine/fast.h"

#include <string.h>

// Up to `count` words, in consecutive ticks from `tick` at the earliest. No words: the first must wait for a decision.
typedef struct span {
  uint64_t tick, count;
} span;

static inline void limit(span *words, uint64_t tick, uint64_t count) {
  words->tick = TS_MAX(words->tick, tick);
  words->count = TS_MIN(words->count, count);
}

// The word at `index`, which has a tick, and those after it in its run. A word before the first run is long gone.
static inline span scheduled(const ts_schedule *schedule, int64_t index) {
  int64_t end = (int64_t)schedule->end;
  for (size_t i = schedule->runs.count; i--;) {
    const ts_run *run = &schedule->runs.items[i];
    if ((int64_t)run->first <= index)
      return (span){index + run->lag, end - index};
    end = (int64_t)run->first;
  }
  return (span){0, end - index};
}

static TS_NEVER_INLINE void make_room(ts_array *array, ts_schedule *schedule, const ts_pipe *pipe) {
  size_t stale = schedule->runs.count - (schedule->runs.count > 0);
  while (stale && schedule->runs.items[stale].first + pipe->mask >= pipe->put)
    stale--;
  if (stale) {
    schedule->runs.count -= stale;
    memmove(schedule->runs.items, schedule->runs.items + stale, schedule->runs.count * sizeof(ts_run));
  }
  TS_RESERVE(&array->arena, &schedule->runs, 2 * schedule->runs.count + 24);
}

static inline void append(ts_array *array, ts_schedule *schedule, const ts_pipe *pipe, span words) {
  int64_t lag = (int64_t)(words.tick - schedule->end);
  if (!schedule->runs.count || TS_LAST(&schedule->runs)->lag != lag) {
    if (TS_UNLIKELY(schedule->runs.count == schedule->runs.capacity))
      make_room(array, schedule, pipe);
    schedule->runs.items[schedule->runs.count++] = (ts_run){schedule->end, lag};
  }
  schedule->end += words.count;
}

static inline uint64_t unplanned(const ts_mover *mover) {
  return mover->active ? mover->job.length - mover->planned : 0;
}

static span limit_by_onward_room(ts_mover *mover, uint64_t ahead, span words);

// Limits `words` by the room in a pipe, for the words from `ahead` past the planned ones.
static TS_ALWAYS_INLINE void limit_by_room(const ts_pipe *pipe, uint64_t ahead, span *words, bool direct) {
  if (!pipe->readers.count)
    words->count = 0;
  for (size_t i = 0; i < pipe->readers.count; i++) {
    ts_mover *reader = pipe->readers.items[i];
    int64_t freed = (int64_t)(pipe->plan.end + ahead - reader->capacity), beyond = freed - (int64_t)reader->plan.end;
    span taken = {0};
    if (beyond < 0) {
      // Lags never fall, so a reader whose latest is no hindrance is none for any word that it has planned.
      bool in_time = !reader->plan.runs.count || freed + TS_LAST(&reader->plan.runs)->lag < (int64_t)words->tick;
      taken = in_time ? (span){0, -beyond} : scheduled(&reader->plan, freed);
    } else if ((uint64_t)beyond < unplanned(reader) && (direct || !reader->visiting)) {
      taken = (span){reader->next_tick + beyond, unplanned(reader) - beyond};
      if (!direct && reader->job.output_count)
        taken = limit_by_onward_room(reader, beyond, taken);
    }
    limit(words, taken.tick ? taken.tick + 1 : 0, taken.count);
  }
}

static TS_ALWAYS_INLINE void limit_by_outputs(ts_mover *mover, uint64_t ahead, span *words) {
  mover->visiting = true;
  for (uint32_t i = 0; i < mover->job.output_count && words->count; i++)
    limit_by_room(mover->job.outputs[i], ahead, words, false);
  mover->visiting = false;
}

static span limit_by_onward_room(ts_mover *mover, uint64_t ahead, span words) {
  limit_by_outputs(mover, ahead, &words);
  return words;
}

static inline void limit_by_arrival(const ts_mover *mover, const ts_pipe *input, span *words) {
  span put = scheduled(&input->plan, (int64_t)mover->plan.end);
  limit(words, put.tick + mover->latency, put.count);
}

// What is known of a mover in advance. The ends of a direct pipe are most of them, and get code of their own.
typedef enum role { ANY, DIRECT_SOURCE, DIRECT_SINK } role;

// `pipe` is its input, or the output of a direct source.
static TS_ALWAYS_INLINE void plan(ts_array *array, ts_mover *mover, ts_pipe *pipe, role is) {
  bool reads = is == ANY ? mover->reads : is == DIRECT_SINK;
  span words = {mover->next_tick};
  if (reads && TS_UNLIKELY(mover->job.peek)) {
    if (pipe && pipe->plan.end != mover->plan.end) {
      limit_by_arrival(mover, pipe, &words);
      ts_job_done_at(array, mover, words.tick);
    }
    return;
  }
  uint64_t left = mover->job.length - mover->planned;
  uint64_t possible = !reads ? TS_NEVER : pipe ? pipe->plan.end - mover->plan.end : 0;
  possible = TS_MIN(left, possible);
  while ((words.count = possible)) {
    if (reads)
      limit_by_arrival(mover, pipe, &words);
    if (is == DIRECT_SOURCE)
      limit_by_room(pipe, 0, &words, true);
    else if (is == ANY && mover->job.output_count)
      limit_by_outputs(mover, 0, &words);
    if (is != DIRECT_SINK && !words.count)
      break;
    if (is != ANY || reads)
      append(array, reads ? &mover->plan : &pipe->plan, pipe, words);
    for (uint32_t i = 0; is == ANY && i < mover->job.output_count; i++)
      append(array, &mover->job.outputs[i]->plan, mover->job.outputs[i], words);
    possible -= words.count;
    left -= words.count;
    mover->planned += words.count;
    mover->next_tick = words.tick += words.count;
  }
  if (!left)
    ts_job_done_at(array, mover, mover->next_tick - 1);
}

static inline bool is_open(const ts_mover *mover) { return mover->active && mover->done_at == TS_NEVER; }

static TS_ALWAYS_INLINE void plan_direct(ts_array *array, ts_pipe *pipe) {
  if (pipe->writer && is_open(pipe->writer))
    plan(array, pipe->writer, pipe, DIRECT_SOURCE);
  for (size_t i = 0; i < pipe->readers.count; i++)
    if (is_open(pipe->readers.items[i]))
      plan(array, pipe->readers.items[i], pipe, DIRECT_SINK);
}

static void plan_downstream(ts_array *array, ts_mover *mover, const ts_mover *root) {
  plan(array, mover, mover->input, ANY);
  for (uint32_t i = 0; i < mover->job.output_count; i++) {
    const ts_pipe *pipe = mover->job.outputs[i];
    for (size_t j = 0; j < pipe->readers.count; j++)
      if (is_open(pipe->readers.items[j]) && pipe->readers.items[j] != root)
        plan_downstream(array, pipe->readers.items[j], root);
  }
}

static bool writes_to(const ts_mover *writer, const ts_pipe *pipe) {
  for (uint32_t i = 0; i < writer->job.output_count; i++)
    if (writer->job.outputs[i] == pipe)
      return true;
  return false;
}

static TS_NEVER_INLINE void plan_through_switches(ts_array *array, ts_mover *mover) {
  ts_mover *root = mover;
  for (ts_mover *writer; !root->job.peek && root->input && (writer = root->input->writer) && writer != root &&
                         is_open(writer) && writes_to(writer, root->input) && !writer->visiting;
       root = writer)
    root->visiting = true;
  for (ts_mover *on_the_way = mover; on_the_way != root; on_the_way = on_the_way->input->writer)
    on_the_way->visiting = false;
  plan_downstream(array, root, root);
}

void ts_runs_job_started(ts_array *array, ts_mover *mover) {
  ts_pipe *pipe = mover->reads ? mover->input : mover->job.outputs[0];
  if (pipe && pipe->direct)
    plan_direct(array, pipe);
  else
    plan_through_switches(array, mover);
}

// Forgets the words from `tick` on, and returns how many they were.
static uint64_t cut(ts_schedule *schedule, uint64_t tick) {
  uint64_t end = schedule->end;
  for (; schedule->runs.count; schedule->runs.count--) {
    const ts_run *last = TS_LAST(&schedule->runs);
    if (last->first + last->lag < tick) {
      schedule->end = TS_MIN(schedule->end, tick - last->lag);
      break;
    }
    schedule->end = last->first;
  }
  return end - schedule->end;
}

void ts_runs_settle(ts_array *array) {
  uint64_t tick = array->now << array->tick_shift;
  TS_EACH(each, &array->movers) {
    ts_mover *mover = *each;
    if (!mover->active || mover->done_at <= array->now)
      continue;
    uint64_t forgotten = mover->reads ? cut(&mover->plan, tick) : 0;
    for (uint32_t i = 0; i < mover->job.output_count; i++)
      forgotten = cut(&mover->job.outputs[i]->plan, tick);
    mover->planned -= forgotten;
    mover->next_tick = TS_MAX(mover->ready_tick, tick);
    if (mover->done_at != TS_NEVER && mover->done_at == mover->actor->wake)
      ts_wake(array, mover->actor, TS_NEVER);
    mover->done_at = TS_NEVER;
  }
  TS_EACH(mover, &array->movers)
    if ((*mover)->active)
      ts_mover_catch_up(*mover, (*mover)->planned);
}

void ts_runs_resume(ts_array *array) {
  TS_EACH(mover, &array->movers)
    if (is_open(*mover))
      ts_runs_job_started(array, *mover);
}

// The words that move before `tick`, and the next tick after it in which words start or stop moving.
static uint64_t words_before(const ts_schedule *schedule, uint64_t tick, uint64_t *edge) {
  uint64_t end = schedule->end;
  *edge = TS_NEVER;
  for (size_t i = schedule->runs.count; i--;) {
    const ts_run *run = &schedule->runs.items[i];
    if (end + run->lag <= tick)
      break;
    if (run->first + run->lag <= tick) {
      *edge = end + run->lag;
      return tick - run->lag;
    }
    *edge = run->first + run->lag;
    end = run->first;
  }
  return end;
}

ts_flow ts_runs_flow(const ts_array *array, const ts_pipe *pipe, const ts_mover *reader) {
  const ts_schedule *schedule = reader ? &reader->plan : &pipe->plan;
  uint64_t edge, after = words_before(schedule, array->now << array->tick_shift, &edge);
  uint64_t before = words_before(schedule, (array->now - 1) << array->tick_shift, &edge);
  return (ts_flow){before, after, edge == TS_NEVER ? edge : (edge - 1) >> array->tick_shift};
}

static uint64_t last_tick(const ts_schedule *schedule) {
  return schedule->runs.count ? schedule->end - 1 + TS_LAST(&schedule->runs)->lag : 0;
}

uint64_t ts_runs_last_cycle(const ts_array *array) {
  uint64_t last = 0;
  TS_EACH(each, &array->movers) {
    const ts_mover *mover = *each;
    last = TS_MAX(last, last_tick(&mover->plan));
    if (mover->input)
      last = TS_MAX(last, last_tick(&mover->input->plan));
  }
  return last >> array->tick_shift;
}
