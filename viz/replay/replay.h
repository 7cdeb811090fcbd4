// A run that can be looked at in any order. Snapshots are forked processes (copy.h), so they share unchanged pages and
// cover everything, a host kernel's static data and stack included. A seek forks the last one before the cycle and
// runs it on. They are evenly spaced in processor time, and thinned out when they are too many or too large.
//
// It can be used while the run proper is still going: `cycles`, `last` and `history` then cover the part surveyed.
#pragma once

#include "viz/replay/copy.h"

#include <stdatomic.h>

enum { TS_MOST_SNAPSHOTS = 768 };

typedef struct ts_snapshot {
  int socket;
  uint64_t cycle;
  double seconds; // that it takes to simulate up to here
  uint64_t pages; // written since the one before
} ts_snapshot;

typedef struct ts_scout {
  int socket;
  bool away; // it has yet to reply
  uint64_t cycle, faults;
  double next_edition;
} ts_scout;

typedef struct ts_boards {
  ts_board moment, last, history, fine_history, journey;
} ts_boards;

typedef struct ts_replay {
  int process; // of the first snapshot
  ts_snapshot snapshots[TS_MOST_SNAPSHOTS], cursor;
  size_t snapshot_count, most_snapshots;
  double spacing; // seconds between snapshots
  uint32_t looks; // that the cursor has answered
  ts_boards *boards;
  ts_scout scout;

  _Atomic uint64_t run_cycles; // the run proper sets these two, in this order, from any thread
  atomic_bool run_ended;

  bool complete;
  uint32_t edition; // counts the changes to what follows; 0 until there is any
  uint64_t cycles;
  const ts_moment *last; // at `cycles`
  const ts_history *history;
} ts_replay;

// Call this before the array runs. Close it in any case.
bool ts_replay_open(ts_replay *replay, ts_array *array, const ts_txn *sequence, ts_diags *diags);
// Before the survey, moves on to the launch that starts in the array's cycle `start`. Returns its number, from 1.
uint64_t ts_replay_choose_launch(ts_replay *replay, uint64_t start);
// survey.c. Follows the run proper for up to `seconds`, and goes on a little in the background.
bool ts_replay_survey(ts_replay *replay, double seconds, ts_diags *diags);
void ts_replay_close(ts_replay *replay);

// Each answer lasts until the next of its kind. It is NULL if the system refuses another process.
const ts_moment *ts_replay_look(ts_replay *replay, uint64_t cycle, ts_focus focus);
const ts_journey *ts_replay_follow(ts_replay *replay, uint64_t cycle, const char *fifo);
// Finer than `history` if that takes only a moment, and otherwise `history` itself.
const ts_history *ts_replay_history(ts_replay *replay, uint64_t from, uint64_t to);

// The nearest cycle after or before `cycle` at which a matching event shows, or TS_NEVER.
uint64_t ts_replay_next(ts_replay *replay, uint64_t cycle, const ts_event_filter *filter);
uint64_t ts_replay_previous(ts_replay *replay, uint64_t cycle, const ts_event_filter *filter);
