#include "viz/replay/replay.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const double FIRST_SPACING = 0.03;

struct ts_boards {
  ts_board moment, last, history, fine_history, journey;
};

static const void *ask_for(int socket, ts_question question) {
  uint64_t answer;
  return ts_copy_ask(socket, &question, &answer) ? (const void *)answer : NULL;
}

bool ts_replay_open(ts_replay *replay, ts_array *array, const ts_txn *sequence, ts_diags *diags) {
  *replay = (ts_replay){.cursor = {-1}, .spacing = FIRST_SPACING};
  void *boards =
      mmap(NULL, sizeof *replay->boards, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (boards != MAP_FAILED) {
    replay->boards = boards;
    replay->snapshots[replay->snapshot_count++].socket = ts_copy_array(array, sequence, &replay->process);
  }
  return replay->process > 0 || ts_limit(diags, TS_NOWHERE, "cannot take a snapshot of the run: %s", strerror(errno));
}

static void drop_every_other_snapshot(ts_replay *replay) {
  replay->snapshot_count /= 2;
  for (size_t i = 0; i < replay->snapshot_count; i++) {
    close(replay->snapshots[2 * i + 1].socket);
    replay->snapshots[i] = replay->snapshots[2 * i];
  }
}

bool ts_replay_survey(ts_replay *replay, uint64_t cycles, double processor_seconds, ts_diags *diags) {
  enum { STRIDES_PER_SNAPSHOT = 8, PLANNED_SNAPSHOTS = TS_MOST_SNAPSHOTS * 9 / 10 };
  double last_snapshot = 0, after = 0;
  int scout = ts_copy_fork(replay->snapshots[0].socket);
  replay->cycles = cycles;
  ask_for(scout, (ts_question){TS_COPY_RECORD, cycles, &replay->boards->history});
  for (uint64_t stride = 256, cycle = stride, ticks; cycle < cycles; cycle += stride) {
    double before = after;
    if (!ts_copy_ask(scout, &(ts_question){TS_COPY_ADVANCE, cycle}, &ticks))
      break;
    after = (double)ticks / CLOCKS_PER_SEC;
    stride = after - before < replay->spacing / STRIDES_PER_SNAPSHOT ? stride + stride / 2 + 1 : stride / 2 + 1;
    // Idle threads inflate the run's own time, and a slow start inflates the extrapolation.
    double expected = TS_MIN(processor_seconds, after * (double)cycles / (double)cycle);
    if (after - last_snapshot < TS_MAX(replay->spacing, expected / PLANNED_SNAPSHOTS))
      continue;
    if (replay->snapshot_count == TS_MOST_SNAPSHOTS) {
      drop_every_other_snapshot(replay);
      replay->spacing = 2 * after / TS_MOST_SNAPSHOTS;
    }
    replay->snapshots[replay->snapshot_count++] = (ts_snapshot){ts_copy_fork(scout), cycle};
    last_snapshot = after;
  }
  replay->history = ask_for(scout, (ts_question){TS_COPY_END_RECORDING, cycles, &replay->boards->history});
  replay->last = ask_for(scout, (ts_question){TS_COPY_LOOK, cycles, &replay->boards->last});
  close(scout);
  return (replay->history && replay->last) ||
         ts_limit(diags, TS_NOWHERE, "the run could not be replayed: the system is short of memory or processes");
}

void ts_replay_close(ts_replay *replay) {
  if (!replay->boards)
    return;
  close(replay->cursor.socket);
  while (replay->snapshot_count)
    close(replay->snapshots[--replay->snapshot_count].socket);
  if (replay->process > 0)
    waitpid(replay->process, NULL, 0);
  munmap(replay->boards, sizeof *replay->boards);
  *replay = (ts_replay){0};
}

static const ts_snapshot *snapshot_before(const ts_replay *replay, uint64_t cycle) {
  const ts_snapshot *snapshot = &replay->snapshots[replay->snapshot_count - 1];
  while (snapshot->cycle > cycle)
    snapshot--;
  return snapshot;
}

static bool is_cursor_best(const ts_replay *replay, uint64_t cycle) {
  enum { MOST_LOOKS = 1024 }; // each leaves a few strings behind in the copy
  return replay->cursor.socket >= 0 && replay->cursor.cycle <= cycle && replay->looks < MOST_LOOKS &&
         replay->cursor.cycle >= snapshot_before(replay, cycle)->cycle;
}

const ts_moment *ts_replay_look(ts_replay *replay, uint64_t cycle, ts_focus focus) {
  if (!is_cursor_best(replay, cycle)) {
    close(replay->cursor.socket);
    replay->cursor.socket = ts_copy_fork(snapshot_before(replay, cycle)->socket);
    replay->looks = 0;
  }
  replay->cursor.cycle = cycle;
  replay->looks++;
  return ask_for(replay->cursor.socket, (ts_question){TS_COPY_LOOK, cycle, &replay->boards->moment, {.where = focus}});
}

// A copy for one question. At cycle 0 it has not yet run, so it sees what happens before the sequence starts.
static int copy_at(ts_replay *replay, uint64_t cycle) {
  bool near = cycle && is_cursor_best(replay, cycle);
  int copy = ts_copy_fork(near ? replay->cursor.socket : snapshot_before(replay, cycle)->socket);
  if (cycle)
    ask_for(copy, (ts_question){TS_COPY_ADVANCE, cycle});
  return copy;
}

static uint64_t ask_from(ts_replay *replay, uint64_t cycle, const ts_question *question, uint64_t otherwise) {
  int copy = copy_at(replay, cycle);
  uint64_t answer;
  bool answered = ts_copy_ask(copy, question, &answer);
  close(copy);
  return answered ? answer : otherwise;
}

const ts_journey *ts_replay_follow(ts_replay *replay, uint64_t cycle, const char *fifo) {
  ts_question question = {TS_COPY_FOLLOW, replay->cycles, &replay->boards->journey};
  snprintf(question.filter.name, sizeof question.filter.name, "%s", fifo ? fifo : "");
  return (const ts_journey *)ask_from(replay, cycle, &question, 0);
}

const ts_history *ts_replay_history(ts_replay *replay, uint64_t from, uint64_t to) {
  enum { MOST_SNAPSHOTS_CROSSED = 3 };
  if (to - from > replay->cycles / 2 ||
      snapshot_before(replay, to) - snapshot_before(replay, from) > MOST_SNAPSHOTS_CROSSED)
    return replay->history;
  int copy = copy_at(replay, from);
  ask_for(copy, (ts_question){TS_COPY_RECORD, to, &replay->boards->fine_history});
  const ts_history *fine = ask_for(copy, (ts_question){TS_COPY_END_RECORDING, to, &replay->boards->fine_history});
  close(copy);
  return fine ? fine : replay->history;
}

uint64_t ts_replay_next(ts_replay *replay, uint64_t cycle, const ts_event_filter *filter) {
  return ask_from(replay, cycle, &(ts_question){TS_COPY_FIND_FIRST, replay->cycles, NULL, *filter}, TS_NEVER);
}

uint64_t ts_replay_previous(ts_replay *replay, uint64_t cycle, const ts_event_filter *filter) {
  uint64_t found = TS_NEVER;
  for (uint64_t until = cycle ? cycle - 1 : 0; until && found == TS_NEVER;) {
    uint64_t from = snapshot_before(replay, until - 1)->cycle;
    found = ask_from(replay, from, &(ts_question){TS_COPY_FIND_LAST, until, NULL, *filter}, TS_NEVER);
    until = from;
  }
  return found;
}
