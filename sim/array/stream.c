#include "sim/array/stream.h"

#include "sim/array/job.h"

#include <string.h>

enum { SMALLEST_RING = 8 };

void ts_mover_init(ts_array *array, ts_mover *mover, ts_actor *actor, bool reads) {
  *mover = (ts_mover){.actor = actor, .reads = reads, .last_tick = TS_NEVER};
  TS_PUSH(&array->arena, &array->movers, mover);
}

static void resize(ts_array *array, ts_pipe *pipe, uint64_t size) {
  ts_pipe old = *pipe;
  pipe->mask = size - 1;
  pipe->word_mask = 2 * size - 1;
  pipe->words = ts_alloc_aligned(&array->arena, 4 * (pipe->word_mask + 1), 64);
  pipe->ends = TS_NEW_ARRAY(&array->arena, uint64_t, size);
  pipe->put_at = TS_NEW_ARRAY(&array->arena, uint64_t, size);
  for (uint64_t back = 1; old.words && back <= old.word_mask + 1; back++)
    pipe->words[(old.put - back) & pipe->word_mask] = old.words[(old.put - back) & old.word_mask];
  for (uint64_t back = 1; old.words && back <= old.mask + 1; back++) {
    pipe->put_at[(old.put - back) & pipe->mask] = old.put_at[(old.put - back) & old.mask];
    pipe->ends[(old.end_count - back) & pipe->mask] = old.ends[(old.end_count - back) & old.mask];
  }
}

ts_pipe *ts_pipe_create(ts_array *array, ts_actor *source) {
  ts_pipe *pipe = TS_NEW(&array->arena, ts_pipe);
  pipe->source = source;
  pipe->direct = source;
  resize(array, pipe, SMALLEST_RING);
  return pipe;
}

void ts_pipe_attach(ts_array *array, ts_pipe *pipe, ts_mover *reader, uint32_t latency, uint32_t capacity) {
  uint64_t size = pipe->mask + 1;
  while (size < capacity + 2)
    size *= 2;
  if (size > pipe->mask + 1)
    resize(array, pipe, size);
  if (reader->input != pipe) {
    reader->input = pipe;
    reader->taken = reader->plan.end = pipe->put;
    reader->plan.runs.count = 0;
  }
  pipe->direct &= !reader->actor || reader->actor->kind != TS_ACTOR_ROUTER;
  reader->latency = latency;
  reader->capacity = capacity;
  TS_PUSH(&array->arena, &pipe->readers, reader);
  ts_mover_end_at_tlast(reader);
}

// Moving words. Those that a reader is sure to have taken go straight through; only the rest stop in the ring.

static void put(ts_pipe *pipe, const uint32_t *words, uint64_t count);

static inline void deliver(ts_mover *mover, const uint32_t *words, uint64_t count) {
  mover->moved += count;
  mover->taken += count;
  if (mover->job.walk)
    ts_walk_write(mover->job.walk, words, count);
  else
    for (uint32_t i = 0; i < mover->job.output_count; i++)
      put(mover->job.outputs[i], words, count);
}

static void take_from_ring(ts_mover *mover, uint64_t count) {
  const ts_pipe *pipe = mover->input;
  uint64_t at = mover->taken & pipe->word_mask, first = TS_MIN(count, pipe->word_mask + 1 - at);
  if (TS_UNLIKELY(count > first)) {
    deliver(mover, pipe->words + at, first);
    at = 0;
    count -= first;
  }
  deliver(mover, pipe->words + at, count);
}

// The ring cannot take `count` more words for this reader. It has surely taken all but its capacity.
static TS_NEVER_INLINE void relieve(ts_mover *reader, const uint32_t *words, uint64_t count) {
  uint64_t waiting = reader->input->put - reader->taken, due = waiting + count - (reader->input->mask + 1);
  if (waiting)
    take_from_ring(reader, TS_MIN(due, waiting));
  if (due > waiting)
    deliver(reader, words, due - waiting);
}

static void put(ts_pipe *pipe, const uint32_t *words, uint64_t count) {
  uint64_t size = pipe->word_mask + 1;
  for (size_t i = 0; i < pipe->readers.count; i++)
    if (pipe->put + count - pipe->readers.items[i]->taken > size)
      relieve(pipe->readers.items[i], words, count);
  pipe->put += count;
  uint64_t kept = count > size ? pipe->mask + 1 : count;
  uint64_t at = (pipe->put - kept) & pipe->word_mask, first = TS_MIN(kept, size - at);
  words += count - kept;
  if (TS_UNLIKELY(kept > first))
    ts_copy_words(pipe->words, words + first, kept - first);
  ts_copy_words(pipe->words + at, words, first);
}

static TS_NEVER_INLINE void gather_and_send(ts_mover *mover, uint64_t until) {
  uint32_t scratch[TS_WALK_SCRATCH_WORDS];
  while (mover->moved < until) {
    uint64_t count = until - mover->moved;
    const uint32_t *words = ts_walk_read(mover->job.walk, scratch, &count);
    mover->moved += count;
    put(mover->job.outputs[0], words, count);
  }
}

void ts_mover_send(ts_mover *mover, uint64_t until) {
  ts_walker *walk = mover->job.walk;
  if (!ts_walk_is_linear(walk) || walk->header_pending) {
    gather_and_send(mover, until);
    return;
  }
  uint64_t count = until - mover->moved;
  mover->moved = until;
  put(mover->job.outputs[0], ts_walk_on(walk, count), count);
}

void ts_pipe_fetch(ts_pipe *pipe, uint64_t until) {
  if (pipe->put < until)
    ts_mover_catch_up(pipe->writer, pipe->writer->moved + (until - pipe->put));
}

void ts_mover_receive(ts_mover *mover, uint64_t until) {
  ts_pipe_fetch(mover->input, mover->taken + (until - mover->moved));
  if (mover->moved < until)
    take_from_ring(mover, until - mover->moved);
}

// TLAST. It is marked before its word moves, so a job that it ends has a known length in good time.

void ts_mover_find_tlast(ts_mover *mover) {
  const ts_pipe *pipe = mover->input;
  uint64_t end = TS_NEVER;
  for (uint64_t back = 1; back <= TS_MIN(pipe->end_count, pipe->mask + 1); back++) {
    uint64_t earlier = pipe->ends[(pipe->end_count - back) & pipe->mask];
    if (earlier <= mover->taken)
      break;
    end = earlier;
  }
  if (end == TS_NEVER || end - mover->taken > mover->job.length - mover->moved)
    return;
  mover->met_tlast = true;
  mover->job.length = mover->moved + (end - mover->taken);
  for (uint32_t i = 0; i < mover->job.output_count; i++)
    ts_pipe_end_after(mover->job.outputs[i], mover->job.length - mover->moved);
}

// Takes back a TLAST whose word will now never come.
static void withdraw_tlast(ts_mover *writer) {
  for (uint32_t i = 0; i < writer->job.output_count; i++) {
    ts_pipe *pipe = writer->job.outputs[i];
    if (!pipe->end_count || pipe->ends[(pipe->end_count - 1) & pipe->mask] <= pipe->put)
      continue;
    pipe->ends[--pipe->end_count & pipe->mask] = 0;
    TS_EACH(each, &pipe->readers) {
      ts_mover *reader = *each;
      if (reader->active && reader->met_tlast && reader->taken + (reader->job.length - reader->moved) > pipe->put) {
        reader->met_tlast = false;
        reader->job.length = reader->wanted;
        withdraw_tlast(reader);
      }
    }
  }
}

void ts_job_cancel(ts_array *array, ts_mover *mover) {
  array->engine->settle(array);
  mover->active = false;
  withdraw_tlast(mover);
  mover->job = (ts_job){0};
  array->engine->resume(array);
}
