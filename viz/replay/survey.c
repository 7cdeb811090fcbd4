// One copy, the scout, follows the run proper. It records the history, and leaves snapshots behind it.
#include "viz/replay/replay.h"

#include "support/clock.h"

#include <unistd.h>

static const double FIRST_SPACING = 0.025, EDITION_SECONDS = 0.25;

// A snapshot costs the pages that the run writes before the next, which is what the scout's page faults count.
static bool are_too_many(const ts_replay *replay) {
  const uint64_t MOST_BYTES = UINT64_C(3) << 30;
  uint64_t page = getpagesize(), room = TS_MIN(MOST_BYTES, page * sysconf(_SC_PHYS_PAGES) / 8), pages = 0;
  for (size_t i = 1; i < replay->snapshot_count; i++)
    pages += replay->snapshots[i].pages;
  return replay->snapshot_count == replay->most_snapshots || (replay->snapshot_count > 2 && pages * page > room);
}

// Drops the one whose neighbours are closest in time. What is left is spaced within a factor of two.
static void drop_a_snapshot(ts_replay *replay) {
  ts_snapshot *snapshots = replay->snapshots, *dropped = &snapshots[1], *end = snapshots + replay->snapshot_count--;
  for (ts_snapshot *each = dropped; each + 1 < end; each++)
    dropped = each[1].seconds - each[-1].seconds < dropped[1].seconds - dropped[-1].seconds ? each : dropped;
  replay->spacing = TS_MAX(replay->spacing, end[-1].seconds / (double)replay->snapshot_count);
  close(dropped->socket);
  dropped[1].pages = TS_MAX(dropped[0].pages, dropped[1].pages);
  memmove(dropped, dropped + 1, (end - dropped - 1) * sizeof *dropped);
}

static void take_reply(ts_replay *replay, const ts_reply *reply) {
  ts_scout *scout = &replay->scout;
  scout->cycle = reply->value;
  if (reply->seconds < replay->snapshots[replay->snapshot_count - 1].seconds + replay->spacing)
    return;
  while (are_too_many(replay))
    drop_a_snapshot(replay);
  replay->snapshots[replay->snapshot_count++] =
      (ts_snapshot){ts_copy_fork(scout->socket), scout->cycle, reply->seconds, reply->faults - scout->faults};
  scout->faults = reply->faults;
}

// Bins fit a run whose length is known, and otherwise start small and double.
static void send_out_scout(ts_replay *replay, uint64_t length) {
  close(replay->scout.socket);
  while (replay->snapshot_count > 1)
    close(replay->snapshots[--replay->snapshot_count].socket);
  replay->spacing = replay->spacing > 0 ? replay->spacing : FIRST_SPACING;
  replay->scout = (ts_scout){ts_copy_fork(replay->snapshots->socket), .next_edition = ts_seconds() + EDITION_SECONDS};
  ts_copy_ask(replay->scout.socket, &(ts_question){TS_COPY_RECORD, length, &replay->boards->history}, 0);
}

static bool publish(ts_replay *replay) {
  ts_scout *scout = &replay->scout;
  replay->cycles = scout->cycle;
  replay->history =
      ts_copy_fetch(scout->socket, &(ts_question){TS_COPY_HISTORY, scout->cycle, &replay->boards->history});
  replay->last = ts_copy_fetch(scout->socket, &(ts_question){TS_COPY_LOOK, scout->cycle, &replay->boards->last});
  replay->edition++;
  scout->next_edition = ts_seconds() + EDITION_SECONDS;
  return replay->history && replay->last;
}

// With the scout at rest: publishes what is due, and sends it on if the run proper is ahead.
static bool direct_scout(ts_replay *replay) {
  ts_scout *scout = &replay->scout;
  bool ended = replay->run_ended;
  uint64_t reached = replay->run_cycles;
  if (!reached)
    return true;
  if (scout->socket < 0 || reached < scout->cycle) // a run that was found to spin ends where that began
    send_out_scout(replay, ended ? reached : UINT64_C(1) << (63 - __builtin_clzll(reached)));
  replay->complete = ended && scout->cycle == reached;
  if ((replay->complete || (scout->cycle > replay->cycles && ts_seconds() >= scout->next_edition)) && !publish(replay))
    return false;
  if (replay->complete) {
    close(scout->socket);
    scout->socket = -1;
  }
  double due = replay->snapshots[replay->snapshot_count - 1].seconds + replay->spacing;
  scout->away = scout->cycle < reached;
  return !scout->away ||
         ts_copy_send(scout->socket, &(ts_question){TS_COPY_SCOUT, reached, &replay->boards->history, .seconds = due});
}

bool ts_replay_survey(ts_replay *replay, double seconds, ts_diags *diags) {
  ts_scout *scout = &replay->scout;
  double deadline = ts_seconds() + seconds;
  bool alive = replay->complete || scout->away || direct_scout(replay);
  while (alive && !replay->complete && ts_copy_has_replied(scout->away ? scout->socket : -1, deadline - ts_seconds())) {
    ts_reply reply;
    if ((alive = ts_copy_receive(scout->socket, &reply)))
      take_reply(replay, &reply);
    alive = alive && direct_scout(replay);
    if (ts_seconds() >= deadline)
      break;
  }
  return alive ||
         ts_limit(diags, TS_NOWHERE, "the run could not be replayed: the system is short of memory or processes");
}
