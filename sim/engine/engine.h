// The two ways to advance an array. They give the same bytes and cycles on every design without a race.
#pragma once

#include "sim/array/array.h"

extern const ts_engine ts_reference_engine; // every cycle, word by word
extern const ts_engine ts_fast_engine;      // from event to event, in runs of words

// Runs until cycle `until` begins. Returns false once the run has ended or come to rest.
bool ts_advance(ts_array *array, uint64_t until);

// Brings memory and counts up to the present, so that they can be read. The run may go on afterwards.
void ts_settle(ts_array *array);
