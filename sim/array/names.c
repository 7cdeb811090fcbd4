#include "sim/array/names.h"

#include "sim/core/bytecode/interp.h"

const ts_symbol *ts_find_symbol(const ts_array *array, ts_symbol_kind kind, const ts_tile *tile, int index) {
  TS_EACH(symbol, &array->config->symbols)
    if (symbol->kind == kind && symbol->col == tile->at.column && symbol->row == tile->at.row &&
        (kind == TS_SYMBOL_CORE || symbol->index == index))
      return symbol;
  return NULL;
}

const ts_symbol *ts_buffer_at(const ts_array *array, const ts_tile *tile, uint32_t offset) {
  TS_EACH(symbol, &array->config->symbols)
    if (symbol->kind == TS_SYMBOL_BUFFER && symbol->col == tile->at.column && symbol->row == tile->at.row &&
        offset - symbol->address < symbol->shape.bytes)
      return symbol;
  return NULL;
}

const char *ts_tile_name(ts_array *array, const ts_tile *tile) {
  return ts_format(&array->arena, "%s (%d, %d)", ts_tile_kind_name(tile->kind), tile->at.column, tile->at.row);
}

static const ts_symbol *channel_symbol(const ts_array *array, const ts_channel *channel) {
  return ts_find_symbol(array, channel->direction == TS_MM2S ? TS_SYMBOL_MM2S : TS_SYMBOL_S2MM, channel->actor.tile,
                        channel->index);
}

const char *ts_channel_label(const ts_array *array, const ts_channel *channel) {
  const ts_symbol *symbol = channel_symbol(array, channel);
  if (channel->task.origin && channel->task.origin->name)
    return channel->task.origin->name;
  return !symbol ? NULL : symbol->fifo ? symbol->fifo : symbol->name;
}

const char *ts_actor_name(ts_array *array, const ts_actor *actor) {
  if (!actor)
    return "the configuration";
  const char *tile = actor->tile ? ts_tile_name(array, actor->tile) : NULL;
  switch (actor->kind) {
  case TS_ACTOR_CHANNEL: {
    const ts_channel *channel = (const ts_channel *)actor;
    const char *label = ts_channel_label(array, channel);
    const char *place =
        ts_format(&array->arena, "%s %d of %s", ts_direction_name(channel->direction), channel->index, tile);
    return label ? ts_format(&array->arena, "@%s (%s)", label, place) : place;
  }
  case TS_ACTOR_CORE: return ts_format(&array->arena, "core (%d, %d)", actor->tile->at.column, actor->tile->at.row);
  case TS_ACTOR_ROUTER: {
    ts_port port;
    ts_port_at(actor->tile->model, TS_SLAVE, ((const ts_router *)actor)->port, &port);
    return ts_format(&array->arena, "switch input %s %d of %s", ts_bundle_name(port.bundle), port.channel, tile);
  }
  case TS_ACTOR_CONTROL_PORT: return ts_format(&array->arena, "the control port of %s", tile);
  case TS_ACTOR_TRACE: return ts_format(&array->arena, "the trace unit of %s", tile ? tile : "a tile");
  case TS_ACTOR_CONTROLLER: break;
  }
  return "the sequence";
}

const char *ts_lock_name(ts_array *array, const ts_lock *lock) {
  const ts_symbol *symbol = ts_find_symbol(array, TS_SYMBOL_LOCK, lock->tile, lock->id);
  const char *tile = ts_tile_name(array, lock->tile);
  if (symbol && symbol->name)
    return ts_format(&array->arena, "lock '%s' of %s", symbol->name, tile);
  return ts_format(&array->arena, "lock %d of %s", lock->id, tile);
}

ts_loc ts_actor_loc(const ts_array *array, const ts_actor *actor) {
  const ts_symbol *symbol = NULL;
  if (!actor)
    return ts_origin_loc(array->origin);
  if (actor->kind == TS_ACTOR_CONTROLLER) {
    const ts_controller *controller = &array->controller;
    bool in_hand = controller->txn && controller->index < controller->txn->origins.count;
    return in_hand ? controller->txn->origins.items[controller->index].loc : TS_NOWHERE;
  }
  if (actor->kind == TS_ACTOR_CORE) {
    const ts_core *core = &((const ts_core_unit *)actor)->core;
    if (core->request.kind && core->request.loc)
      return *core->request.loc;
    if (core->interp && actor->activity == TS_BUSY)
      return core->interp->bytecode->locs.items[core->interp->pc];
    symbol = ts_find_symbol(array, TS_SYMBOL_CORE, actor->tile, 0);
  } else if (actor->kind == TS_ACTOR_CHANNEL) {
    const ts_channel *channel = (const ts_channel *)actor;
    ts_loc loc = ts_origin_loc(channel->transfer.origin);
    loc = loc.source ? loc : ts_origin_loc(channel->task.origin);
    symbol = channel_symbol(array, channel);
    if (loc.line || !symbol) // a binary has no lines, but its symbols do
      return loc;
  }
  return symbol ? symbol->loc : TS_NOWHERE;
}

const ts_actor *ts_sender(const ts_mover *reader) {
  for (int hops = 0; hops < TS_QUANTUM && reader && reader->reads; hops++) // packet routes can form a loop
    reader = reader->input ? reader->input->writer : NULL;
  return reader ? reader->actor : NULL;
}

const ts_lock *ts_named_lock(ts_array *array, const ts_symbol *symbol) {
  return &ts_tile_at(array, (ts_coord){symbol->col, symbol->row})->locks[symbol->index];
}
