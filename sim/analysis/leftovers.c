#include "sim/analysis/leftovers.h"

#include "sim/analysis/describe.h"
#include "sim/array/names.h"

#include <inttypes.h>

#define SAY(...) ts_format(&array->arena, __VA_ARGS__)

typedef struct starting_state {
  ts_observer observer;
  uint64_t launches;
  TS_VEC(uint64_t) held;  // by actor id: words that a channel was part-way through
  TS_VEC(bool) had_ended; // by actor id
  ts_map locks;           // ts_lock to its value, plus one
} starting_state;

// Words of an unfinished BD, or that wait at a channel's door.
static uint64_t words_held(const ts_channel *channel) {
  const ts_mover *mover = &channel->mover;
  uint64_t waiting = mover->input ? mover->input->put - mover->taken : 0;
  return waiting + (channel->state == TS_CHANNEL_MOVING ? channel->transfer.done + mover->moved : 0);
}

static bool has_ended(const ts_actor *actor) {
  return actor->kind == TS_ACTOR_CORE && ((const ts_core_unit *)actor)->state == TS_CORE_DONE;
}

static void take_baseline(ts_array *array, starting_state *baseline) {
  TS_RESERVE(&array->arena, &baseline->held, array->actors.count);
  TS_RESERVE(&array->arena, &baseline->had_ended, array->actors.count);
  baseline->held.count = array->actors.count;
  TS_EACH(actor, &array->actors) {
    baseline->held.items[(*actor)->id] = (*actor)->kind == TS_ACTOR_CHANNEL ? words_held((ts_channel *)*actor) : 0;
    baseline->had_ended.items[(*actor)->id] = has_ended(*actor);
  }
  TS_EACH(symbol, &array->config->symbols)
    if (symbol->kind == TS_SYMBOL_LOCK) {
      const ts_lock *lock = ts_named_lock(array, symbol);
      *ts_map_slot_int(&array->arena, &baseline->locks, (uintptr_t)lock) = (void *)(uintptr_t)(lock->value + 1);
    }
}

static const char *left_by_actor(ts_array *array, const starting_state *baseline, const ts_actor *actor) {
  bool known = actor->id < baseline->held.count;
  if (has_ended(actor) && !(known && baseline->had_ended.items[actor->id]))
    return "has reached its end, and will not run again unless the sequence restarts it";
  if (actor->kind != TS_ACTOR_CHANNEL)
    return NULL;
  const ts_channel *channel = (const ts_channel *)actor;
  if (channel->tokens)
    return SAY("has %" PRIu64 " token%s that no wait took, so the next launch's wait will return early",
               channel->tokens, ts_plural(channel->tokens));
  uint64_t held = words_held(channel);
  if (held == (known ? baseline->held.items[actor->id] : 0) &&
      (actor->tile->kind != TS_TILE_SHIM || !channel->state || !channel->transfer.allowed))
    return NULL;
  return channel->state ? ts_describe_wait(array, actor)
                        : SAY("has %" PRIu64 " words at its door that no task took", held);
}

static void report_leftovers(ts_array *array, const starting_state *baseline) {
  enum { MOST_SHOWN = 8 };
  int shown = 0;
  TS_EACH(actor, &array->actors) {
    const char *left = left_by_actor(array, baseline, *actor);
    if (left && shown++ < MOST_SHOWN)
      ts_array_hazard(array, "leftover", ts_actor_loc(array, *actor), "left over from the first launch: %s %s",
                      ts_actor_name(array, *actor), left);
  }
  TS_EACH(symbol, &array->config->symbols) {
    if (symbol->kind != TS_SYMBOL_LOCK || symbol->role == TS_LOCK_COUNTS_FREE)
      continue;
    const ts_lock *lock = ts_named_lock(array, symbol);
    int before = (int)(uintptr_t)ts_map_get_int(&baseline->locks, (uintptr_t)lock) - 1;
    if (before < 0 || lock->value == before || (symbol->fifo && lock->value < before) || shown++ >= MOST_SHOWN)
      continue;
    ts_array_hazard(array, "leftover", symbol->loc, "left over from the first launch: %s",
                    symbol->fifo
                        ? SAY("%d unread object%s of @%s in %s", lock->value - before, ts_plural(lock->value - before),
                              symbol->fifo, ts_tile_name(array, lock->tile))
                        : SAY("%s holds %d, and held %d before", ts_lock_name(array, lock), lock->value, before));
  }
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  starting_state *baseline = (starting_state *)observer;
  if (event->amount || baseline->launches++ > 1)
    return;
  array->engine->settle(array);
  array->engine->resume(array);
  if (baseline->launches == 1)
    take_baseline(array, baseline);
  else if (array->controller.op.opcode != TS_TXN_LOAD_PDI) // which sweeps it all away
    report_leftovers(array, baseline);
}

void ts_watch_leftovers(ts_array *array) {
  starting_state *baseline = TS_NEW(&array->arena, starting_state);
  baseline->observer = (ts_observer){notice, 1u << TS_EVENT_CONTROLLER_OP};
  ts_array_observe(array, &baseline->observer);
}
