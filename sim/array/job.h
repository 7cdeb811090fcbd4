// How an actor gives its mover a job (stream.h). With small objects this is most of a run, so it is inline.
#pragma once

#include "sim/array/array.h"

static TS_ALWAYS_INLINE void ts_job_start(ts_array *array, ts_mover *mover, ts_job job, uint64_t ready_cycle) {
  mover->job = job;
  mover->wanted = job.length;
  mover->active = true;
  mover->met_tlast = false;
  mover->moved = mover->planned = 0;
  mover->done_at = TS_NEVER;
  mover->ready_tick = mover->next_tick = ready_cycle << array->tick_shift;
  for (uint32_t i = 0; i < job.output_count; i++)
    job.outputs[i]->writer = mover;
  if (job.until_tlast)
    ts_mover_end_at_tlast(mover);
  ts_emit(array, (ts_event){TS_EVENT_JOB_START, mover->actor, mover});
  array->engine->job_started(array, mover);
}

// When the job has woken its actor.
static inline void ts_job_finish(ts_array *array, ts_mover *mover) {
  if (mover->job.peek)
    ts_pipe_fetch(mover->input, mover->taken + 1);
  ts_mover_catch_up(mover, mover->job.length);
  mover->active = false;
  ts_emit(array, (ts_event){TS_EVENT_JOB_END, mover->actor, mover});
}

void ts_job_cancel(ts_array *array, ts_mover *mover);
