// Follows the first word of an object. Streams and BDs carry it exactly. A core is taken to pass it on in the next
// thing that it produces, and of a broadcast the first copy to arrive is followed.
#include "sim/array/names.h"
#include "viz/replay/observe.h"

#include <inttypes.h>

enum { MOST_STOPS = 64 };

typedef struct follower {
  ts_observer observer;
  ts_observation seen;
  ts_journey *journey;
  const char *fifo;
  // The word is in one of these.
  const ts_pipe *pipe;
  uint64_t place; // in that pipe
  const uint32_t *memory;
  const ts_actor *core;
} follower;

static void stop(follower *trail, const ts_actor *actor, const char *what) {
  const ts_observation *seen = &trail->seen;
  TS_PUSH(seen->out, &trail->journey->stops,
          (ts_stop){TS_MAX(seen->array->now + 1, seen->start) - seen->start, ts_key_of(actor), actor->tile->at,
                    ts_format(seen->out, "%s %s", ts_actor_name(seen->array, actor), what)});
  trail->pipe = NULL;
  trail->memory = NULL;
  trail->core = NULL;
}

// Walks a channel's BD until it has passed `words` words or meets the word at `*offset`. Returns the words passed.
static uint64_t walk_to(const ts_channel *channel, uint64_t words, uint64_t *offset) {
  ts_walker walk = {0};
  ts_walk_begin(&walk, NULL, &channel->walk.pattern);
  uint64_t wanted = *offset, passed = 0;
  while (passed < words) {
    uint64_t first, count = ts_walk_skip(&walk, words - passed, &first);
    if (first != TS_PADDING && wanted - first < count)
      return passed + wanted - first;
    *offset = first + count - 1;
    passed += count;
  }
  return passed;
}

static void on_send(follower *trail, const ts_channel *channel) {
  uint64_t header = channel->walk.header_pending, words = channel->transfer.allowed - header, index = 0;
  bool from_ddr = channel->actor.tile->kind == TS_TILE_SHIM;
  if (trail->memory) {
    uint64_t offset = ((uintptr_t)trail->memory - (uintptr_t)channel->walk.base) / 4;
    if (offset >= channel->transfer.extent || (index = walk_to(channel, words, &offset)) == words)
      return;
  } else if (trail->journey->stops.count ||
             !(*trail->fifo ? ts_same_name(ts_channel_label(trail->seen.array, channel), trail->fifo) : from_ddr)) {
    return;
  }
  stop(trail, &channel->actor, from_ddr ? "starts to read it from DDR" : "starts to send it");
  trail->pipe = channel->pipe;
  trail->place = channel->pipe->put + header + index;
}

static void on_arrival(follower *trail, const ts_mover *mover) {
  const ts_channel *channel = (const ts_channel *)mover->actor;
  if (mover->actor->kind == TS_ACTOR_CORE) {
    stop(trail, mover->actor, "takes it from the stream");
    trail->core = mover->actor;
  } else if (mover->actor->kind == TS_ACTOR_CHANNEL && mover->actor->tile->kind == TS_TILE_SHIM) {
    stop(trail, mover->actor, "has written it to DDR");
    trail->journey->returned = true;
  } else if (mover->actor->kind == TS_ACTOR_CHANNEL) {
    uint64_t offset = TS_PADDING - 1;
    walk_to(channel, channel->transfer.done + mover->moved - (mover->taken - trail->place) + 1, &offset);
    const ts_holding *holding = ts_holding_at(trail->seen.ledger, channel->walk.base + offset);
    stop(trail, mover->actor,
         ts_format(trail->seen.out, "has put it in %s",
                   holding && holding->symbol->name ? holding->symbol->name : "memory"));
    trail->memory = channel->walk.base + offset;
  }
}

static void on_job_start(follower *trail, const ts_mover *mover) {
  if (!mover->job.output_count)
    return;
  if (mover->actor == trail->core) {
    stop(trail, mover->actor, "puts a result on its stream");
    trail->place = mover->job.outputs[0]->put;
  } else if (trail->pipe && mover->input == trail->pipe && trail->place - mover->taken < mover->job.length) {
    trail->place += mover->job.outputs[0]->put - mover->taken;
  } else {
    return;
  }
  trail->pipe = mover->job.outputs[0];
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  follower *trail = (follower *)observer;
  const ts_mover *mover = event->subject;
  const ts_ledger *ledger = trail->seen.ledger;
  if (trail->journey->stops.count == MOST_STOPS || !event->actor)
    return;
  if (event->kind == TS_EVENT_BD_START && ((ts_channel *)event->actor)->direction == TS_MM2S) {
    on_send(trail, (ts_channel *)event->actor);
  } else if (event->kind == TS_EVENT_JOB_START) {
    on_job_start(trail, mover);
  } else if (event->kind == TS_EVENT_JOB_END && trail->pipe && mover->input == trail->pipe &&
             mover->taken > trail->place) {
    on_arrival(trail, mover);
  } else if (event->kind == TS_EVENT_ACQUIRE && trail->memory) {
    const ts_holding *holding = ts_holding_at(ledger, trail->memory);
    if (holding && holding->holder == event->actor && !holding->producing) {
      stop(trail, event->actor, "acquires it");
      trail->core = event->actor;
    }
  } else if (event->kind == TS_EVENT_RELEASE && event->actor == trail->core && ledger->produced) {
    const char *name = ledger->produced->symbol->name;
    stop(trail, event->actor, ts_format(trail->seen.out, "releases a result in %s", name ? name : "a buffer"));
    trail->memory = (const uint32_t *)ledger->produced->memory;
  } else if (event->kind == TS_EVENT_CASCADE_PUT && event->actor == trail->core) {
    const ts_tile *next = ts_cascade_neighbour(array, event->actor->tile, true);
    stop(trail, event->actor, "puts a result on the cascade");
    trail->core = next && next->core ? &next->core->actor : NULL;
  }
}

ts_journey *ts_follow(const ts_observation *seen, const char *fifo) {
  follower *trail = TS_NEW(&seen->array->arena, follower);
  uint32_t kinds = 1u << TS_EVENT_BD_START | 1u << TS_EVENT_JOB_START | 1u << TS_EVENT_JOB_END |
                   1u << TS_EVENT_ACQUIRE | 1u << TS_EVENT_RELEASE | 1u << TS_EVENT_CASCADE_PUT;
  *trail = (follower){{notice, kinds}, *seen, TS_NEW(seen->out, ts_journey), ts_strdup(&seen->array->arena, fifo)};
  ts_array_observe(seen->array, &trail->observer);
  return trail->journey;
}
