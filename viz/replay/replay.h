// A run that can be looked at in any order. Snapshots are forked processes (copy.h), so they share unchanged pages and
// cover everything, a host kernel's static data and stack included. A seek forks the last one before the cycle and
// runs it on. They are evenly spaced in processor time, and every other one is dropped when there are too many.
#pragma once

#include "viz/replay/copy.h"

enum { TS_MOST_SNAPSHOTS = 192 };

typedef struct ts_snapshot {
  int socket;
  uint64_t cycle;
} ts_snapshot;

typedef struct ts_replay {
  int process; // of the first snapshot
  ts_snapshot snapshots[TS_MOST_SNAPSHOTS], cursor;
  size_t snapshot_count;
  double spacing; // seconds between snapshots
  uint32_t looks; // that the cursor has answered
  struct ts_boards *boards;

  uint64_t cycles;
  const ts_moment *last;     // at `cycles`
  const ts_history *history; // of the whole run
} ts_replay;

// Call this before the array runs, and ts_replay_survey once the run's length is known. Close it in any case.
bool ts_replay_open(ts_replay *replay, ts_array *array, const ts_txn *sequence, ts_diags *diags);
bool ts_replay_survey(ts_replay *replay, uint64_t cycles, double processor_seconds, ts_diags *diags);
void ts_replay_close(ts_replay *replay);

// Each answer lasts until the next of its kind. It is NULL if the system refuses another process.
const ts_moment *ts_replay_look(ts_replay *replay, uint64_t cycle, ts_focus focus);
const ts_journey *ts_replay_follow(ts_replay *replay, uint64_t cycle, const char *fifo);
// Finer than `history` if that takes only a moment, and otherwise `history` itself.
const ts_history *ts_replay_history(ts_replay *replay, uint64_t from, uint64_t to);

// The nearest cycle after or before `cycle` at which a matching event shows, or TS_NEVER.
uint64_t ts_replay_next(ts_replay *replay, uint64_t cycle, const ts_event_filter *filter);
uint64_t ts_replay_previous(ts_replay *replay, uint64_t cycle, const ts_event_filter *filter);
