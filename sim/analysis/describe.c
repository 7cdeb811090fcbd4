#include "sim/analysis/describe.h"

#include "sim/analysis/waits.h"
#include "sim/array/names.h"

#include <inttypes.h>

#define SAY(...) ts_format(&array->arena, __VA_ARGS__)

const char *ts_lock_fifo(const ts_array *array, const ts_lock *lock, ts_lock_role role) {
  const ts_symbol *symbol = ts_find_symbol(array, TS_SYMBOL_LOCK, lock->tile, lock->id);
  return symbol && symbol->role == role ? symbol->fifo : NULL;
}

static const char *lock_wait(ts_array *array, const ts_lock *lock, int amount) {
  const char *name = ts_lock_name(array, lock);
  if (!array->device->model->semaphore_locks)
    return SAY("waits for %s%s, which is %s", name, amount == TS_ANY_VALUE ? "" : SAY(" with value %d", amount),
               lock->held ? "held" : SAY("free with value %d", lock->value));
  const char *full = ts_lock_fifo(array, lock, TS_LOCK_COUNTS_FULL),
             *empty = ts_lock_fifo(array, lock, TS_LOCK_COUNTS_FREE);
  if (amount < 0 && (full || empty))
    return SAY("waits for %d %s%s of @%s in %s; %d %s there, and it has had %" PRIu64, -amount,
               full ? "object" : "free slot", ts_plural(-amount), full ? full : empty, ts_tile_name(array, lock->tile),
               lock->value, lock->value == 1 ? "is" : "are", lock->acquired);
  return SAY("waits for %s to %s %d; it holds %d, after %" PRIu64 " released and %" PRIu64 " acquired", name,
             amount < 0 ? "reach" : "equal", amount < 0 ? -amount : amount, lock->value, lock->released,
             lock->acquired);
}

static const char *obstacle(const ts_mover *mover) {
  if (mover->reads)
    return mover->input ? "" : ", but no route leads to it";
  const ts_pipe *pipe = mover->job.outputs[0];
  TS_EACH(reader, &pipe->readers)
    if (!(*reader)->actor)
      return ", and its route ends at a port that leads to no tile";
  return pipe->readers.count ? "" : ", and no route leaves it";
}

static const char *channel_stream(ts_array *array, const ts_channel *channel) {
  const ts_transfer *transfer = &channel->transfer;
  uint64_t done = transfer->done + channel->mover.moved, all = ts_channel_words(channel);
  const char *earlier = all > done ? SAY(" (%" PRIu64 " in all)", all) : "";
  if (channel->state == TS_CHANNEL_HEADER)
    return "waits for a packet to choose its next BD";
  if (channel->direction == TS_S2MM)
    return SAY("waits for %" PRIu64 " words and has %" PRIu64 "%s%s", transfer->length, done, earlier,
               obstacle(&channel->mover));
  return SAY("has sent %" PRIu64 " of %" PRIu64 " words%s into a stream that takes no more%s", done, transfer->length,
             earlier, obstacle(&channel->mover));
}

static const char *idle_channel(ts_array *array, const ts_channel *channel) {
  const char *verb = channel->direction == TS_MM2S ? "sent" : "received";
  if (channel->queued)
    return "has tasks queued, but is not enabled";
  if (!channel->tasks)
    return "has not been started";
  return SAY("has finished its %" PRIu64 " task%s, having %s %" PRIu64 " words", channel->tasks,
             ts_plural(channel->tasks), verb, channel->words);
}

static const char *stream_wait(ts_array *array, const ts_actor *actor) {
  const ts_mover *mover = actor->culprit;
  if (actor->kind == TS_ACTOR_CHANNEL)
    return channel_stream(array, (const ts_channel *)actor);
  if (actor->kind == TS_ACTOR_ROUTER)
    return SAY("holds its arbiter for a packet with id %u, %s", ts_packet_id(((const ts_router *)actor)->header),
               ts_is_starved(mover) ? "whose end has not come" : "which is stalled and blocks all behind it");
  if (mover->reads)
    return SAY("waits for a word on its stream, having had %" PRIu64 "%s", mover->taken, obstacle(mover));
  return SAY("cannot put a word on its stream, having sent %" PRIu64 "%s", mover->job.outputs[0]->put, obstacle(mover));
}

const char *ts_describe_wait(ts_array *array, const ts_actor *actor) {
  const ts_channel *channel = actor->kind == TS_ACTOR_CHANNEL ? (const ts_channel *)actor : NULL;
  const ts_core_unit *unit = actor->kind == TS_ACTOR_CORE ? (const ts_core_unit *)actor : NULL;
  switch (actor->activity) {
  case TS_WAIT_LOCK: return lock_wait(array, actor->culprit, channel ? channel->waiter.amount : unit->waiter.amount);
  case TS_STREAMING: return stream_wait(array, actor);
  case TS_WAIT_CASCADE:
    return SAY("waits to %s the cascade %s %s",
               unit->core.request.kind == TS_REQUEST_PUT_CASCADE ? "put on" : "get from",
               actor->culprit ? "that it shares with" : "at",
               actor->culprit ? ts_tile_name(array, actor->culprit) : "the edge of the array");
  case TS_WAIT_ARBITER:
    return SAY("has a packet with id %u, and waits for an arbiter that another packet holds",
               ts_packet_id(((const ts_router *)actor)->header));
  case TS_WAIT_TOKEN: return SAY("waits for %s to finish", ts_actor_name(array, actor->culprit));
  case TS_WAIT_POLL:
    if (ts_polled_channel(array))
      return SAY("waits for room in the task queue of %s", ts_actor_name(array, &ts_polled_channel(array)->actor));
    return SAY("polls address 0x%x for the value 0x%x", array->controller.op.address, array->controller.op.value);
  case TS_IDLE:
    if (channel)
      return idle_channel(array, channel);
    return !unit ? "is idle" : unit->state == TS_CORE_DONE ? "has reached its end" : "is not running";
  default: break;
  }
  if (unit && unit->halt_at != TS_NEVER)
    return "is disabled";
  if (unit && array->at_rest)
    return unit->core.interp ? "spins for ever without touching a lock or a stream"
                             : SAY("spins for ever near address 0x%x", unit->core.pc);
  return unit && !unit->core.interp ? SAY("is computing, near address 0x%x", unit->core.pc)
         : unit                     ? "is computing"
                                    : "is busy";
}
