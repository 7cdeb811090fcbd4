#include "viz/replay/replay.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Each snapshot takes a file descriptor, and two runs may be open.
static size_t allow_snapshots(void) {
  enum { OTHER_FILES = 32, FEWEST = 4 };
  struct rlimit files = {0};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = TS_MAX(files.rlim_cur, TS_MIN(files.rlim_max, 2 * (TS_MOST_SNAPSHOTS + OTHER_FILES)));
  setrlimit(RLIMIT_NOFILE, &files);
  return TS_MIN(TS_MAX(files.rlim_cur / 2, OTHER_FILES + FEWEST) - OTHER_FILES, TS_MOST_SNAPSHOTS);
}

bool ts_replay_open(ts_replay *replay, ts_array *array, const ts_txn *sequence, ts_diags *diags) {
  *replay = (ts_replay){.cursor = {-1}, .most_snapshots = allow_snapshots(), .scout = {-1}};
  void *boards =
      mmap(NULL, sizeof *replay->boards, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (boards != MAP_FAILED) {
    replay->boards = boards;
    replay->snapshots[replay->snapshot_count++].socket = ts_copy_array(array, sequence, &replay->process);
  }
  return replay->process > 0 || ts_limit(diags, TS_NOWHERE, "cannot take a snapshot of the run: %s", strerror(errno));
}

uint64_t ts_replay_choose_launch(ts_replay *replay, uint64_t start) {
  return 1 + ts_copy_ask(replay->snapshots->socket, &(ts_question){TS_COPY_RELAUNCH, start}, 0);
}

void ts_replay_close(ts_replay *replay) {
  if (!replay->boards)
    return;
  close(replay->cursor.socket);
  close(replay->scout.socket);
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
  return ts_copy_fetch(replay->cursor.socket,
                       &(ts_question){TS_COPY_LOOK, cycle, &replay->boards->moment, {.where = focus}});
}

// A copy for one question. At cycle 0 it has not yet run, so it sees what happens before the sequence starts.
static int copy_at(ts_replay *replay, uint64_t cycle) {
  bool near = cycle && is_cursor_best(replay, cycle);
  int copy = ts_copy_fork(near ? replay->cursor.socket : snapshot_before(replay, cycle)->socket);
  if (cycle)
    ts_copy_fetch(copy, &(ts_question){TS_COPY_ADVANCE, cycle});
  return copy;
}

static uint64_t ask_from(ts_replay *replay, uint64_t cycle, const ts_question *question, uint64_t otherwise) {
  int copy = copy_at(replay, cycle);
  uint64_t answer = ts_copy_ask(copy, question, otherwise);
  close(copy);
  return answer;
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
  ts_copy_fetch(copy, &(ts_question){TS_COPY_RECORD, to, &replay->boards->fine_history});
  const ts_history *fine = ts_copy_fetch(copy, &(ts_question){TS_COPY_HISTORY, to, &replay->boards->fine_history});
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
