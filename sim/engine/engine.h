// The two ways to advance an array. They give the same bytes and cycles on every design without a race.
#pragma once

#include "sim/array/array.h"

extern const ts_engine ts_reference_engine; // every cycle, word by word
extern const ts_engine ts_fast_engine;      // from event to event, in runs of words

// For engines: a job's last word moves in that tick.
static inline void ts_job_done_at(ts_array *array, ts_mover *mover, uint64_t last_tick) {
  mover->done_at = (last_tick >> array->tick_shift) + 1;
  if (mover->done_at < mover->actor->wake)
    ts_wake(array, mover->actor, mover->done_at);
}

// Runs until cycle `until` begins. Returns false once the run has ended or come to rest.
bool ts_advance(ts_array *array, uint64_t until);

// Brings memory and counts up to the present, so that they can be read. The run may go on afterwards.
void ts_settle(ts_array *array);
