// The questions that a copy of the run can answer. Answers go in the arena `out`.
#pragma once

#include "viz/replay/ledger.h"

typedef struct ts_observation {
  ts_array *array;
  ts_ledger *ledger;
  ts_arena *out;
  uint64_t start; // the array's cycle that the visualizer calls 0
} ts_observation;

// capture.c, with wiring.c and detail.c: the array as it is now. Its streams must be settled.
ts_moment *ts_capture(const ts_observation *seen, ts_focus focus);
void ts_capture_routes(const ts_observation *seen, ts_moment *moment);
void ts_capture_detail(const ts_observation *seen, ts_moment *moment, ts_focus focus);
ts_mood ts_stream_mood(const ts_array *array, const ts_mover *mover);

// The rest watch the run from now on.

// history.c
typedef struct ts_recorder ts_recorder;
ts_recorder *ts_record(const ts_observation *seen, ts_arena *out, uint64_t from, uint64_t to); // `to` may be passed
uint64_t ts_next_sample(ts_recorder *recorder, uint64_t cycle); // TS_NEVER if it is NULL or stopped
void ts_sample_streams(ts_recorder *recorder);                  // which must be settled
ts_history *ts_recorded(ts_recorder *recorder, uint64_t cycle); // up to the present; the recording goes on
void ts_stop_recording(ts_recorder *recorder);                  // which may be NULL

// search.c. The cycles are those at which an event's effect first shows, or TS_NEVER.
typedef struct ts_search {
  ts_observer observer;
  ts_observation seen;
  ts_event_filter filter;
  uint64_t first, last;
} ts_search;
ts_search *ts_search_events(const ts_observation *seen, const ts_event_filter *filter);

// journey.c: of the next object that is sent on the fifo of that name, or from DDR if the name is empty.
ts_journey *ts_follow(const ts_observation *seen, const char *fifo);
