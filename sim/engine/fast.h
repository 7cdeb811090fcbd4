// The fast engine's parts: a queue of actors (fast.c), streams in runs (runs.c) and cores on threads (batch.c).
#pragma once

#include "sim/engine/engine.h"

typedef struct ts_queued {
  uint64_t key; // cycle, then rank
  ts_actor *actor;
} ts_queued;

typedef struct ts_fast_state {
  TS_VEC(ts_queued) queue; // a binary heap from index 1
  TS_VEC(ts_core_unit *) pending;
  uint32_t batches_alone, pause; // still to run without threads, and how many the last such pause had
} ts_fast_state;

static inline ts_fast_state *ts_fast_state_of(ts_array *array) {
  if (TS_UNLIKELY(!array->engine_state)) {
    ts_fast_state *state = array->engine_state = TS_NEW(&array->arena, ts_fast_state);
    TS_PUSH(&array->arena, &state->queue, (ts_queued){0});
  }
  return array->engine_state;
}

void ts_runs_job_started(ts_array *array, ts_mover *mover);
void ts_runs_settle(ts_array *array);
void ts_runs_resume(ts_array *array);
uint64_t ts_runs_last_cycle(const ts_array *array); // in which a word is planned to move

void ts_batch_core_due(ts_array *array, ts_core_unit *unit);
void ts_batch_core_resumed(ts_array *array, ts_core_unit *unit);
