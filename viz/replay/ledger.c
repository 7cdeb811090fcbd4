#include "viz/replay/ledger.h"

#include <stdlib.h>

ts_guard *ts_lock_guard(const ts_ledger *ledger, const ts_array *array, const ts_lock *lock) {
  return &ledger->guards[ts_tile_index(array->device, lock->tile->at) * TS_MAX_LOCKS + lock->id];
}

static int compare_places(const void *left, const void *right) {
  const ts_holding *a = left, *b = right;
  return (a->memory > b->memory) - (a->memory < b->memory);
}

static int compare_with_place(const void *memory, const void *element) {
  const ts_holding *holding = element;
  const uint8_t *at = memory;
  return at < holding->memory ? -1 : at >= holding->memory + holding->symbol->shape.bytes;
}

ts_holding *ts_holding_at(const ts_ledger *ledger, const void *memory) {
  return memory && ledger->holdings.count
             ? bsearch(memory, ledger->holdings.items, ledger->holdings.count, sizeof(ts_holding), compare_with_place)
             : NULL;
}

void ts_ledger_update(ts_ledger *ledger, ts_array *array) {
  if (ledger->config == array->config)
    return;
  ts_arena_free(&ledger->arena);
  *ledger = (ts_ledger){ledger->observer, .config = array->config};
  ledger->guards = TS_NEW_ARRAY(&ledger->arena, ts_guard, ts_tile_count(array->device) * TS_MAX_LOCKS);
  TS_EACH(symbol, &array->config->symbols) {
    if (symbol->kind != TS_SYMBOL_LOCK && symbol->kind != TS_SYMBOL_BUFFER)
      continue;
    ts_tile *tile = ts_tile_at(array, (ts_coord){symbol->col, symbol->row});
    if (symbol->kind == TS_SYMBOL_LOCK)
      ts_lock_guard(ledger, array, &tile->locks[symbol->index])->symbol = symbol;
    else if (tile->memory && symbol->shape.bytes)
      TS_PUSH(&ledger->arena, &ledger->holdings,
              (ts_holding){symbol, tile->memory + symbol->address, symbol->initialised ? symbol->shape.bytes : 0});
  }
  if (ledger->holdings.count)
    qsort(ledger->holdings.items, ledger->holdings.count, sizeof(ts_holding), compare_places);
}

const uint8_t *ts_bd_memory(const ts_tile *tile, const ts_bd *bd) {
  if (!tile->memory)
    return NULL;
  return tile->memory + ts_bd_byte_address(bd) - (tile->kind == TS_TILE_MEM ? tile->model->memory_bytes : 0);
}

static void add_guarded(ts_ledger *ledger, ts_guard *guard, ts_holding *holding) {
  TS_EACH(known, &guard->buffers)
    if (*known == holding)
      return;
  if (holding) {
    holding->guarded = true;
    TS_PUSH(&ledger->arena, &guard->buffers, holding);
  }
}

// A semaphore guards all of its fifo's buffers in the tile. Binary locks guard one each, in order.
static void find_fifo_buffers(ts_ledger *ledger, ts_array *array, const ts_lock *lock, ts_guard *guard) {
  int place = 0, seen = 0;
  TS_EACH(symbol, &array->config->symbols)
    place += symbol->kind == TS_SYMBOL_LOCK && symbol < guard->symbol && symbol->col == guard->symbol->col &&
             symbol->row == guard->symbol->row && ts_same_name(symbol->fifo, guard->symbol->fifo);
  TS_EACH(symbol, &array->config->symbols)
    if (symbol->kind == TS_SYMBOL_BUFFER && ts_coord_equal(lock->tile->at, (ts_coord){symbol->col, symbol->row}) &&
        ts_same_name(symbol->fifo, guard->symbol->fifo) && (seen++ == place || array->device->model->semaphore_locks))
      add_guarded(ledger, guard, ts_holding_at(ledger, lock->tile->memory + symbol->address));
}

static ts_guard *known_guard(ts_ledger *ledger, ts_array *array, const ts_lock *lock) {
  ts_guard *guard = ts_lock_guard(ledger, array, lock);
  if (guard->known)
    return guard;
  guard->known = true;
  if (guard->symbol && guard->symbol->fifo) {
    find_fifo_buffers(ledger, array, lock, guard);
    return guard;
  }
  for (int id = 0; id < lock->tile->model->bds; id++) {
    const ts_bd *bd = lock->tile->bds[id] ? &ts_descriptor_decoded(array, lock->tile, id)->bd : NULL;
    bool releases = bd && array->device->model->semaphore_locks && bd->release_value && (int)bd->release_id == lock->id;
    if (bd && bd->valid && (releases || (bd->acquire_enable && (int)bd->acquire_id == lock->id)))
      add_guarded(ledger, guard, ts_holding_at(ledger, ts_bd_memory(lock->tile, bd)));
  }
  return guard;
}

static size_t units_of(const ts_array *array, const ts_event *event, const ts_guard *guard) {
  return TS_MIN(array->device->model->semaphore_locks ? (size_t)llabs(event->amount) : 1, guard->buffers.count);
}

static void take(ts_ledger *ledger, ts_array *array, const ts_event *event) {
  ts_guard *guard = known_guard(ledger, array, event->subject);
  ts_lock_role role = guard->symbol ? guard->symbol->role : TS_LOCK_PLAIN;
  for (size_t units = units_of(array, event, guard); units--;) {
    ts_holding *holding = guard->buffers.items[guard->next++ % guard->buffers.count];
    holding->holder = event->actor;
    holding->producing = role ? role == TS_LOCK_COUNTS_FREE : !holding->filled;
    holding->turn = ledger->turns++;
    *(holding->producing ? &holding->writer : &holding->reader) = event->actor;
  }
}

// A core may wait for ever for its first object, and is still that fifo's reader.
static void note_wait(ts_ledger *ledger, ts_array *array, const ts_actor *core) {
  const ts_guard *guard = known_guard(ledger, array, core->culprit);
  if (guard->symbol && guard->symbol->role == TS_LOCK_COUNTS_FULL && guard->buffers.count)
    guard->buffers.items[0]->reader = core;
}

static void give_back(ts_ledger *ledger, ts_array *array, const ts_event *event) {
  ts_guard *guard = known_guard(ledger, array, event->subject);
  for (size_t units = units_of(array, event, guard); units--;) {
    ts_holding *oldest = NULL;
    TS_EACH(holding, &guard->buffers)
      if ((*holding)->holder == event->actor && (!oldest || (*holding)->turn < oldest->turn))
        oldest = *holding;
    if (!oldest)
      return;
    oldest->holder = NULL;
    oldest->filled = oldest->producing ? oldest->symbol->shape.bytes : 0;
    ledger->produced = oldest->producing ? oldest : ledger->produced;
  }
}

static void note_accesses(ts_ledger *ledger, const ts_event *event) {
  const ts_touch *touches = event->subject;
  for (const ts_touch *touch = touches; touch < touches + event->amount; touch++) {
    const uint8_t *memory = ts_core_memory(&((ts_core_unit *)event->actor)->core, touch->low, 1);
    ts_holding *holding = ts_holding_at(ledger, memory);
    if (!holding || holding->guarded)
      continue;
    if (touch->kind == TS_TOUCH_WRITE) {
      holding->filled = holding->symbol->shape.bytes;
      holding->writer = event->actor;
    } else if (holding->writer && holding->writer != event->actor) {
      holding->filled = 0;
      holding->reader = event->actor;
    }
  }
}

static void note_transfer(ts_ledger *ledger, const ts_event *event) {
  const ts_channel *channel = (const ts_channel *)event->actor;
  ts_holding *holding = ts_holding_at(ledger, channel->walk.base);
  if (!holding)
    return;
  uint64_t size = holding->symbol->shape.bytes, bytes = 4 * channel->transfer.done;
  bool receives = channel->direction == TS_S2MM;
  if (event->kind == TS_EVENT_BD_END)
    holding->filled =
        receives ? TS_MIN(holding->filled + bytes, size) : holding->filled - TS_MIN(bytes, holding->filled);
  else if (holding->filled == (receives ? size : 0)) // it is overwritten, or sent once more
    holding->filled = size - holding->filled;
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_ledger *ledger = (ts_ledger *)observer;
  ts_ledger_update(ledger, array);
  ledger->produced = NULL;
  bool by_core = event->actor && event->actor->kind == TS_ACTOR_CORE;
  if (event->kind == TS_EVENT_ACQUIRE && by_core)
    take(ledger, array, event);
  else if (event->kind == TS_EVENT_RELEASE && by_core)
    give_back(ledger, array, event);
  else if (event->kind == TS_EVENT_ACTIVITY && by_core && event->actor->activity == TS_WAIT_LOCK)
    note_wait(ledger, array, event->actor);
  else if (event->kind == TS_EVENT_CORE_ACCESS)
    note_accesses(ledger, event);
  else if (event->kind == TS_EVENT_BD_START || event->kind == TS_EVENT_BD_END)
    note_transfer(ledger, event);
}

void ts_ledger_watch(ts_ledger *ledger, ts_array *array) {
  *ledger = (ts_ledger){{notice, 1u << TS_EVENT_ACTIVITY | 1u << TS_EVENT_ACQUIRE | 1u << TS_EVENT_RELEASE |
                                     1u << TS_EVENT_CORE_ACCESS | 1u << TS_EVENT_BD_START | 1u << TS_EVENT_BD_END}};
  ts_ledger_update(ledger, array);
  ts_array_observe(array, &ledger->observer);
}

// A binary does not say what a lock counts, but a channel that releases it does.
static ts_mood mood_at_unnamed(const ts_lock *lock) {
  for (ts_direction direction = 0; direction < 2; direction++)
    for (size_t i = 0; i < TS_COUNT(lock->tile->channels[direction]); i++) {
      const ts_channel *channel = lock->tile->channels[direction][i];
      if (channel && channel->transfer.release == lock && channel->transfer.acquire != lock)
        return direction == TS_S2MM ? TS_MOOD_STARVED : TS_MOOD_BLOCKED;
    }
  return TS_MOOD_WAITING;
}

ts_mood ts_mood_of(const ts_ledger *ledger, const ts_array *array, const ts_actor *actor) {
  switch (actor->activity) {
  case TS_IDLE: return TS_MOOD_IDLE;
  case TS_BUSY: return TS_MOOD_WORKING;
  case TS_STREAMING:
    if (actor->kind != TS_ACTOR_CORE)
      return TS_MOOD_WORKING;
    return ((const ts_mover *)actor->culprit)->reads ? TS_MOOD_STARVED : TS_MOOD_BLOCKED;
  case TS_WAIT_CASCADE:
    return ((const ts_core_unit *)actor)->core.request.kind == TS_REQUEST_GET_CASCADE ? TS_MOOD_STARVED
                                                                                      : TS_MOOD_BLOCKED;
  case TS_WAIT_LOCK: break;
  default: return TS_MOOD_WAITING;
  }
  if (actor->kind == TS_ACTOR_CHANNEL)
    return ((const ts_channel *)actor)->direction == TS_MM2S ? TS_MOOD_STARVED : TS_MOOD_BLOCKED;
  const ts_symbol *symbol = ts_lock_guard(ledger, array, actor->culprit)->symbol;
  if (!symbol)
    return mood_at_unnamed(actor->culprit);
  if (symbol->role == TS_LOCK_PLAIN)
    return TS_MOOD_WAITING;
  return symbol->role == TS_LOCK_COUNTS_FULL ? TS_MOOD_STARVED : TS_MOOD_BLOCKED;
}
