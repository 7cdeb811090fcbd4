// The fast engine's parts: an agenda of actors (fast.c), streams in runs (runs.c) and cores on threads (batch.c).
#pragma once

#include "sim/engine/engine.h"

enum { TS_WHEEL_CYCLES = 512 };

typedef struct ts_agenda {
  size_t actors; // as many as there were when they got their places
  size_t set_words, group_shift;
  uint64_t first_beyond;               // no actor that is not on the wheel wakes earlier
  uint64_t *sets;                      // for each cycle, a bit for each place; unused while a group is one actor
  uint64_t busy[TS_WHEEL_CYCLES / 64]; // a bit for each cycle whose set has any
  uint64_t groups[TS_WHEEL_CYCLES];    // for each cycle, a bit for each group of places that has any
} ts_agenda;

typedef struct ts_fast_state {
  ts_agenda agenda;
  TS_VEC(ts_core_unit *) pending;
  uint32_t lonely_slices;      // run one after another, with no second core pending
  uint32_t bursts_whole, rest; // still to run without slices, and how many the last such rest had
} ts_fast_state;

static inline ts_fast_state *ts_fast_state_of(ts_array *array) {
  if (TS_UNLIKELY(!array->engine_state))
    array->engine_state = TS_NEW(&array->arena, ts_fast_state);
  return array->engine_state;
}

void ts_runs_job_started(ts_array *array, ts_mover *mover);
void ts_runs_settle(ts_array *array);
void ts_runs_resume(ts_array *array);
ts_flow ts_runs_flow(const ts_array *array, const ts_pipe *pipe, const ts_mover *reader);
uint64_t ts_runs_last_cycle(const ts_array *array); // in which a word is planned to move

void ts_batch_core_due(ts_array *array, ts_core_unit *unit);
void ts_batch_core_resumed(ts_array *array, ts_core_unit *unit);
