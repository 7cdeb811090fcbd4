// Streams. The switches' settings reduce to pipes, each with one writer and any number of readers:
//
//                       ┌─ latency, capacity ─► mover (S2MM, core, ...)
//   mover (MM2S) ─► pipe┤
//                       └─ latency, capacity ─► mover (packet port) ─► pipe ─► ...
//
// A mover does one job at a time, which its actor gives it. Time is counted in ticks, `words_per_cycle` to a cycle.
// A mover moves one word in a tick if its job is ready, the word has had its latency since it was put, and every
// reader of its outputs had room at the start of the tick. Its actor wakes in the cycle after the job's last word.
//
// An engine decides when words move; the functions here move them. The fast engine leaves that until someone looks,
// so there the counts may lag behind time.
//
// Not modelled: where along a route a word is. The ports' buffers on the way count as one.
#pragma once

#include "sim/array/actor.h"
#include "sim/array/walk.h"
#include "support/vec.h"

// For the fast engine: from word `first` until the next run, word i moves at tick `i + lag`.
typedef struct ts_run {
  uint64_t first;
  int64_t lag;
} ts_run;

typedef struct ts_schedule {
  TS_VEC(ts_run) runs;
  uint64_t end; // words that have a tick
} ts_schedule;

typedef struct ts_pipe {
  uint32_t *words; // a ring of the last `word_mask + 1` words
  uint64_t *ends;  // a ring of the counts at which a word carries TLAST; the newest may lie ahead
  uint64_t mask;   // of the other rings, which are larger than any reader's capacity
  uint64_t word_mask, put, end_count;
  ts_actor *source; // whose output it is; NULL behind a master port in packet mode
  ts_tile *tile;    // of that port
  int master;
  bool direct;             // no packet port has been at either end
  struct ts_mover *writer; // the current or last one
  TS_VEC(struct ts_mover *) readers;

  uint64_t *put_at;          // reference engine: the tick of each word in the ring
  ts_schedule plan;          // fast engine
  struct ts_stamps *history; // for sim/analysis/order.c
} ts_pipe;

#define TS_OPEN_ENDED (UINT64_MAX / 4)

typedef struct ts_job {
  uint64_t length;
  ts_walker *walk; // the memory that it reads, if it has no input, or writes
  ts_pipe **outputs;
  uint32_t output_count;
  bool until_tlast; // TLAST cuts it short
  bool peek;        // it moves nothing, and ends when a word has arrived
} ts_job;

typedef struct ts_mover {
  ts_actor *actor; // NULL at a dead end
  bool reads;
  ts_pipe *input; // NULL if nothing is routed to it
  uint32_t latency, capacity;
  uint64_t taken;

  bool active, met_tlast;
  ts_job job;
  uint64_t wanted; // the job's length before TLAST cut it
  uint64_t moved;
  uint64_t ready_tick; // the earliest for the job's first word
  uint64_t done_at;    // the cycle in which the job wakes its actor, once that is known

  uint64_t last_tick;    // reference engine: of the last word taken
  uint64_t taken_before; // reference engine, with a tracer: as the last cycle began
  ts_schedule plan;      // fast engine: of the words taken
  uint64_t planned;      // fast engine: words of the job that have a tick
  uint64_t next_tick;    // fast engine: the earliest for the word after those
  bool visiting;         // fast engine: packet routes can form a loop
} ts_mover;

void ts_mover_init(ts_array *array, ts_mover *mover, ts_actor *actor, bool reads);
ts_pipe *ts_pipe_create(ts_array *array, ts_actor *source);
// Makes `reader` one of the pipe's readers. A reader that is new to it sees only words put from now on.
void ts_pipe_attach(ts_array *array, ts_pipe *pipe, ts_mover *reader, uint32_t latency, uint32_t capacity);

static inline uint32_t ts_mover_peeked(const ts_mover *mover) {
  return mover->input->words[mover->taken & mover->input->word_mask];
}

void ts_mover_send(ts_mover *mover, uint64_t until);
void ts_mover_receive(ts_mover *mover, uint64_t until);
void ts_pipe_fetch(ts_pipe *pipe, uint64_t until); // has its writer put that many words in all

// Moves the job's words until `moved` is `count`, and whatever others must move for that.
static inline void ts_mover_catch_up(ts_mover *mover, uint64_t count) {
  if (mover->moved < count)
    (mover->reads ? ts_mover_receive : ts_mover_send)(mover, count);
}

// Shortens the job if it ends on a TLAST that has been marked.
void ts_mover_find_tlast(ts_mover *mover);
static inline void ts_mover_end_at_tlast(ts_mover *mover) {
  if (mover->job.until_tlast && mover->active && !mover->met_tlast && mover->input)
    ts_mover_find_tlast(mover);
}

// Before those words' job starts: the last carries TLAST.
static inline void ts_pipe_end_after(ts_pipe *pipe, uint64_t words) {
  pipe->ends[pipe->end_count++ & pipe->mask] = pipe->put + words;
  for (size_t i = 0; i < pipe->readers.count; i++)
    ts_mover_end_at_tlast(pipe->readers.items[i]);
}
