#include "sim/array/stream.h"

#include "sim/array/array.h"

#include <string.h>

enum { SMALLEST_RING = 8 };

void ts_mover_init(ts_array *array, ts_mover *mover, ts_actor *actor, bool reads) {
  *mover = (ts_mover){.actor = actor, .reads = reads, .last_tick = TS_NEVER};
  TS_PUSH(&array->arena, &array->movers, mover);
}

static void resize(ts_array *array, ts_pipe *pipe, uint64_t size) {
  ts_pipe old = *pipe;
  pipe->mask = size - 1;
  pipe->words = ts_alloc_aligned(&array->arena, 4 * size, 64);
  pipe->ends = TS_NEW_ARRAY(&array->arena, uint64_t, size);
  pipe->put_at = TS_NEW_ARRAY(&array->arena, uint64_t, size);
  for (uint64_t back = 1; old.words && back <= old.mask + 1; back++) {
    pipe->words[(old.put - back) & pipe->mask] = old.words[(old.put - back) & old.mask];
    pipe->put_at[(old.put - back) & pipe->mask] = old.put_at[(old.put - back) & old.mask];
    pipe->ends[(old.end_count - back) & pipe->mask] = old.ends[(old.end_count - back) & old.mask];
  }
}

ts_pipe *ts_pipe_create(ts_array *array, ts_actor *source) {
  ts_pipe *pipe = TS_NEW(&array->arena, ts_pipe);
  pipe->source = source;
  resize(array, pipe, SMALLEST_RING);
  return pipe;
}

static void end_at_tlast(ts_mover *mover);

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
  reader->latency = latency;
  reader->capacity = capacity;
  TS_PUSH(&array->arena, &pipe->readers, reader);
  end_at_tlast(reader);
}

// Moving words. Those that a reader is sure to have taken go straight through; only the rest stop in the ring.

static void put(ts_pipe *pipe, const uint32_t *words, uint64_t count);

static void deliver(ts_mover *mover, const uint32_t *words, uint64_t count) {
  mover->moved += count;
  mover->taken += count;
  if (mover->job.walk)
    ts_walk_write(mover->job.walk, words, count);
  for (uint32_t i = 0; i < mover->job.output_count; i++)
    put(mover->job.outputs[i], words, count);
}

static void take_from_ring(ts_mover *mover, uint64_t count) {
  const ts_pipe *pipe = mover->input;
  uint64_t at = mover->taken & pipe->mask, first = TS_MIN(count, pipe->mask + 1 - at);
  if (first)
    deliver(mover, pipe->words + at, first);
  if (count > first)
    deliver(mover, pipe->words, count - first);
}

static void put(ts_pipe *pipe, const uint32_t *words, uint64_t count) {
  uint64_t size = pipe->mask + 1;
  TS_EACH(each, &pipe->readers) {
    ts_mover *reader = *each;
    uint64_t waiting = pipe->put - reader->taken;
    if (waiting + count <= size)
      continue;
    uint64_t due = waiting + count - size;
    take_from_ring(reader, TS_MIN(due, waiting));
    if (due > waiting)
      deliver(reader, words, due - waiting);
  }
  pipe->put += count;
  uint64_t kept = TS_MIN(count, size), at = (pipe->put - kept) & pipe->mask, first = TS_MIN(kept, size - at);
  words += count - kept;
  if (count == 1) {
    pipe->words[at] = *words;
    return;
  }
  memcpy(pipe->words + at, words, 4 * first);
  if (kept > first)
    memcpy(pipe->words, words + first, 4 * (kept - first));
}

static void send(ts_mover *mover, uint64_t until) {
  uint32_t scratch[TS_WALK_SCRATCH_WORDS];
  while (mover->moved < until) {
    uint64_t count = until - mover->moved;
    const uint32_t *words = ts_walk_read(mover->job.walk, scratch, &count);
    mover->moved += count;
    put(mover->job.outputs[0], words, count);
  }
}

static void fetch(ts_pipe *pipe, uint64_t until) {
  if (pipe->put < until)
    ts_mover_catch_up(pipe->writer, pipe->writer->moved + (until - pipe->put));
}

void ts_mover_catch_up(ts_mover *mover, uint64_t count) {
  if (mover->moved >= count)
    return;
  if (!mover->reads) {
    send(mover, count);
    return;
  }
  fetch(mover->input, mover->taken + (count - mover->moved));
  take_from_ring(mover, count - mover->moved);
}

// TLAST. It is marked before its word moves, so a job that it ends has a known length in good time.

static void end_at_tlast(ts_mover *mover) {
  const ts_pipe *pipe = mover->input;
  if (!mover->job.until_tlast || !mover->active || mover->met_tlast || !pipe)
    return;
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

void ts_pipe_end_after(ts_pipe *pipe, uint64_t words) {
  pipe->ends[pipe->end_count++ & pipe->mask] = pipe->put + words;
  TS_EACH(reader, &pipe->readers)
    end_at_tlast(*reader);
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

// Jobs.

void ts_job_begin(ts_array *array, ts_mover *mover, uint64_t ready_cycle) {
  mover->wanted = mover->job.length;
  mover->active = true;
  mover->met_tlast = false;
  mover->moved = mover->planned = 0;
  mover->done_at = TS_NEVER;
  mover->ready_tick = mover->next_tick = ready_cycle << array->tick_shift;
  for (uint32_t i = 0; i < mover->job.output_count; i++)
    mover->job.outputs[i]->writer = mover;
  end_at_tlast(mover);
  ts_emit(array, (ts_event){TS_EVENT_JOB_START, mover->actor, mover});
  array->engine->job_started(array, mover);
}

void ts_job_done_at(ts_array *array, ts_mover *mover, uint64_t last_tick) {
  mover->done_at = (last_tick >> array->tick_shift) + 1;
  if (mover->done_at < mover->actor->wake)
    ts_wake(array, mover->actor, mover->done_at);
}

void ts_job_finish(ts_array *array, ts_mover *mover) {
  if (mover->job.peek)
    fetch(mover->input, mover->taken + 1);
  ts_mover_catch_up(mover, mover->job.length);
  mover->active = false;
  ts_emit(array, (ts_event){TS_EVENT_JOB_END, mover->actor, mover});
}

void ts_job_cancel(ts_array *array, ts_mover *mover) {
  array->engine->settle(array);
  mover->active = false;
  withdraw_tlast(mover);
  mover->job = (ts_job){0};
  array->engine->resume(array);
}
