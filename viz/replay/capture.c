#include "sim/array/names.h"
#include "sim/core/bytecode/interp.h"
#include "viz/replay/observe.h"

static ts_tile_state *tile_state(ts_moment *moment, ts_coord at) {
  return &moment->tiles[ts_tile_index(moment->device, at)];
}

// A full stream is normal while its reader keeps taking words.
static bool is_backed_up(const ts_array *array, const ts_mover *mover, int hops) {
  for (uint32_t i = 0; i < mover->job.output_count; i++)
    TS_EACH(each, &mover->job.outputs[i]->readers) {
      const ts_mover *reader = *each;
      bool taking = reader->active && reader->ready_tick <= array->now << array->tick_shift;
      if (reader->input->put - reader->taken >= reader->capacity &&
          (!taking || !hops || is_backed_up(array, reader, hops - 1)))
        return true;
    }
  return false;
}

ts_mood ts_stream_mood(const ts_array *array, const ts_mover *mover) {
  enum { MOST_PACKET_HOPS = 64 };
  if (mover->reads && (!mover->input || mover->taken == mover->input->put))
    return TS_MOOD_STARVED;
  if (is_backed_up(array, mover, MOST_PACKET_HOPS))
    return TS_MOOD_BLOCKED;
  if (mover->ready_tick > array->now << array->tick_shift && mover->actor->tile->kind == TS_TILE_SHIM)
    return mover->reads ? TS_MOOD_BLOCKED : TS_MOOD_STARVED; // DDR has yet to grant it
  return TS_MOOD_WORKING;
}

// A core whose own time lies ahead is still in the call that took it there.
static ts_loc core_loc(const ts_array *array, const ts_core_unit *unit) {
  const ts_interp *interp = unit->core.interp;
  if (unit->actor.activity == TS_BUSY && interp && unit->core.cycle > array->now && interp->pc &&
      interp->bytecode->code.items[interp->pc - 1].opcode == TS_BC_KERNEL)
    return interp->bytecode->locs.items[interp->pc - 1];
  return ts_actor_loc(array, &unit->actor);
}

static uint64_t locks_of(ts_array *array, const ts_channel *channel) {
  ts_tile *tile = channel->actor.tile;
  uint64_t locks = 0, visited = 0;
  for (uint32_t id = channel->task.bd;
       channel->state != TS_CHANNEL_IDLE && id < (uint32_t)tile->model->bds && tile->bds[id] && !(visited >> id & 1);) {
    const ts_bd *bd = &ts_descriptor_decoded(array, tile, (int)id)->bd;
    locks |= (uint64_t) !!bd->acquire_enable << bd->acquire_id % TS_MAX_LOCKS | (uint64_t) !!bd->release_value
                                                                                    << bd->release_id % TS_MAX_LOCKS;
    visited |= UINT64_C(1) << id;
    id = bd->use_next ? bd->next : TS_MAX_BDS;
  }
  return locks;
}

static ts_actor_state actor_state(const ts_observation *seen, const ts_actor *actor) {
  ts_array *array = seen->array;
  ts_actor_state state = {ts_key_of(actor), actor->kind, actor->tile ? actor->tile->at : (ts_coord){-1, -1},
                          ts_mood_of(seen->ledger, array, actor), .row = -1};
  if (actor->activity == TS_STREAMING && actor->kind != TS_ACTOR_CORE)
    state.mood = ts_stream_mood(array, actor->culprit);
  if (actor->kind == TS_ACTOR_CHANNEL) {
    const ts_channel *channel = (const ts_channel *)actor;
    state.direction = channel->direction;
    state.index = channel->index;
    state.words = ts_channel_words(channel);
    state.locks = actor->tile->kind == TS_TILE_MEM ? locks_of(array, channel) : 0;
    bool stale = channel->state == TS_CHANNEL_IDLE && array->image->configs.count > 1; // its task may be another's
    state.fifo = channel->task.origin && !stale ? channel->task.origin->name : NULL;
    state.loc = ts_origin_loc(channel->transfer.origin);
    if (channel->state == TS_CHANNEL_MOVING)
      state.progress = (float)(channel->transfer.done + channel->mover.moved) / (float)channel->transfer.length;
  } else if (actor->kind == TS_ACTOR_CORE) {
    const ts_symbol *lock =
        actor->activity == TS_WAIT_LOCK ? ts_lock_guard(seen->ledger, array, actor->culprit)->symbol : NULL;
    state.fifo = !lock ? NULL : lock->fifo ? lock->fifo : lock->name;
    state.loc = core_loc(array, (const ts_core_unit *)actor);
  } else if (actor->kind == TS_ACTOR_CONTROLLER) {
    state.loc = ts_actor_loc(array, actor);
  }
  return state;
}

static void add_core(ts_array *array, ts_moment *moment, const ts_core_unit *unit, const ts_actor_state *state) {
  const ts_tile *next = unit->cascade_put ? ts_cascade_neighbour(array, unit->actor.tile, true) : NULL;
  tile_state(moment, state->at)->core = state;
  tile_state(moment, state->at)->cascade_to = next ? tile_state(moment, next->at) : NULL;
}

static void name_channels(ts_moment *moment) {
  TS_EACH(symbol, &moment->config->symbols) {
    if (symbol->kind != TS_SYMBOL_S2MM && symbol->kind != TS_SYMBOL_MM2S)
      continue;
    TS_EACH(each, &tile_state(moment, (ts_coord){symbol->col, symbol->row})->channels) {
      ts_actor_state *channel = *each;
      if (channel->index != symbol->index || (channel->direction == TS_MM2S) != (symbol->kind == TS_SYMBOL_MM2S))
        continue;
      channel->fifo = channel->fifo ? channel->fifo : symbol->fifo ? symbol->fifo : symbol->name;
      channel->loc = channel->loc.source ? channel->loc : symbol->loc;
    }
  }
}

static void add_slot(const ts_observation *seen, ts_moment *moment, const ts_holding *holding) {
  const ts_symbol *symbol = holding->symbol;
  ts_tile_state *tile = tile_state(moment, (ts_coord){symbol->col, symbol->row});
  ts_row *row = NULL;
  TS_EACH(other, &tile->rows)
    row = ts_same_name(other->slots.items[0].buffer->fifo, symbol->fifo) ? other : row;
  if (!row) {
    TS_PUSH(seen->out, &tile->rows, (ts_row){symbol->fifo ? symbol->fifo : symbol->name ? symbol->name : "buffer"});
    row = TS_LAST(&tile->rows);
  }
  row->writer = holding->writer ? tile_state(moment, holding->writer->tile->at) : row->writer;
  row->reader = holding->reader ? tile_state(moment, holding->reader->tile->at) : row->reader;
  TS_PUSH(seen->out, &row->slots,
          (ts_buffer_slot){symbol, ts_actor_state_of(moment, ts_key_of(holding->holder)),
                           holding->holder && holding->producing, (float)holding->filled / (float)symbol->shape.bytes});
}

// Gives a channel the slot that it is moving, and its place on a row.
static void seat_channel(const ts_observation *seen, ts_moment *moment, const ts_channel *channel,
                         ts_actor_state *state) {
  ts_tile *home = channel->actor.tile;
  const void *memory = channel->walk.base;
  if (!memory && channel->state == TS_CHANNEL_STARTING && home->bds[channel->task.bd])
    memory = ts_bd_memory(home, &ts_descriptor_decoded(seen->array, home, (int)channel->task.bd)->bd);
  const ts_holding *holding = ts_holding_at(seen->ledger, memory);
  ts_tile_state *tile = tile_state(moment, state->at);
  ts_tile_state *owner = holding ? tile_state(moment, (ts_coord){holding->symbol->col, holding->symbol->row}) : NULL;
  for (size_t i = 0; owner && i < owner->rows.count; i++)
    TS_EACH(slot, &owner->rows.items[i].slots) {
      if (slot->buffer != holding->symbol)
        continue;
      state->row = owner == tile ? (int)i : -1;
      float moved = state->progress * 4 * (float)channel->transfer.length / (float)slot->buffer->shape.bytes;
      slot->fill += channel->direction == TS_S2MM ? moved : -moved;
      slot->fill = TS_MIN(TS_MAX(slot->fill, 0), 1);
      if (channel->state == TS_CHANNEL_MOVING) {
        slot->owner = state;
        slot->written = channel->direction == TS_S2MM;
      }
    }
  if (state->row < 0) {
    state->row = (int)tile->rows.count;
    const char *place = ts_format(seen->out, "%s %d", ts_direction_name(channel->direction), channel->index);
    TS_PUSH(seen->out, &tile->rows, (ts_row){state->fifo ? state->fifo : place});
  }
  TS_PUSH(seen->out, &tile->rows.items[state->row].channels, state);
}

static void claim(const ts_observation *seen, const ts_actor *core, const void *memory, bool writes) {
  ts_holding *holding = ts_holding_at(seen->ledger, memory);
  if (holding && !holding->guarded) {
    holding->producing = writes || (holding->holder == core && holding->producing);
    holding->holder = core;
  }
}

// A buffer that no lock is known to guard belongs to a core that has touched it since its last request.
static void claim_touched_buffers(const ts_observation *seen, const ts_core_unit *unit) {
  const ts_core *core = &unit->core;
  for (size_t i = unit->next_touch; i < core->touches.count; i++) {
    const ts_touch *touch = &core->touches.items[i];
    const uint8_t *memory = ts_core_memory(core, touch->low, 1);
    const ts_holding *holding = ts_holding_at(seen->ledger, memory);
    claim(seen, &unit->actor, memory,
          touch->kind == TS_TOUCH_WRITE || (touch->kind == TS_TOUCH_MAYBE_WRITE && holding && !holding->filled));
  }
  for (uint32_t i = 0; core->interp && i < core->interp->first_count; i++)
    claim(seen, &unit->actor, core->interp->views[core->interp->firsts[i].buffer].bytes, core->interp->firsts[i].write);
}

static void add_slots(const ts_observation *seen, ts_moment *moment) {
  TS_EACH(actor, &seen->array->actors)
    if ((*actor)->kind == TS_ACTOR_CORE && (*actor)->activity == TS_BUSY)
      claim_touched_buffers(seen, (const ts_core_unit *)*actor);
  TS_EACH(symbol, &moment->config->symbols) {
    const ts_tile *tile =
        symbol->kind == TS_SYMBOL_BUFFER ? ts_tile_at(seen->array, (ts_coord){symbol->col, symbol->row}) : NULL;
    ts_holding *holding = tile && tile->memory ? ts_holding_at(seen->ledger, tile->memory + symbol->address) : NULL;
    if (!holding || holding->symbol != symbol)
      continue;
    add_slot(seen, moment, holding);
    holding->holder = holding->guarded ? holding->holder : NULL; // looking must leave no trace
  }
}

// A binary resets every channel of a tile, used or not, and an earlier configuration leaves its own behind.
static bool is_in_use(const ts_moment *moment, const ts_actor_state *channel) {
  bool used = channel->fifo || channel->mood != TS_MOOD_IDLE;
  for (size_t i = 0; i < moment->routes.count && !used; i++) {
    used = moment->routes.items[i].source == channel;
    TS_EACH(sink, &moment->routes.items[i].sinks)
      used |= *sink == channel;
  }
  return used;
}

static void seat_channels(const ts_observation *seen, ts_moment *moment) {
  for (int i = 0; i < ts_tile_count(moment->device); i++)
    moment->tiles[i].channels.count = 0;
  TS_EACH(state, &moment->actors)
    if (state->kind == TS_ACTOR_CHANNEL && is_in_use(moment, state)) {
      TS_PUSH(seen->out, &tile_state(moment, state->at)->channels, state);
      seat_channel(seen, moment, (const ts_channel *)seen->array->actors.items[state - moment->actors.items], state);
    }
}

ts_moment *ts_capture(const ts_observation *seen, ts_focus focus) {
  ts_array *array = seen->array;
  ts_ledger_update(seen->ledger, array);
  ts_moment *moment = TS_NEW(seen->out, ts_moment);
  *moment = (ts_moment){0, array->device, array->config, array->image};
  moment->tiles = TS_NEW_ARRAY(seen->out, ts_tile_state, ts_tile_count(array->device));
  for (int i = 0; i < ts_tile_count(array->device); i++) {
    ts_coord at = ts_tile_coord(array->device, i);
    moment->tiles[i] = (ts_tile_state){at, ts_tile_kind_at(array->device, at)};
  }
  TS_RESERVE(seen->out, &moment->actors, array->actors.count);
  TS_EACH(actor, &array->actors) {
    TS_PUSH(seen->out, &moment->actors, actor_state(seen, *actor));
    ts_actor_state *state = TS_LAST(&moment->actors);
    if (state->kind == TS_ACTOR_CHANNEL)
      TS_PUSH(seen->out, &tile_state(moment, state->at)->channels, state);
    else if (state->kind == TS_ACTOR_CORE && ((ts_core_unit *)*actor)->core.config)
      add_core(array, moment, (ts_core_unit *)*actor, state);
  }
  name_channels(moment);
  add_slots(seen, moment);
  ts_capture_routes(seen, moment);
  seat_channels(seen, moment);
  ts_capture_detail(seen, moment, focus);
  return moment;
}
