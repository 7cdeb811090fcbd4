// What reading or writing an address does.
#include "sim/array/array.h"
#include "sim/array/names.h"
#include "sim/array/trace/tracer.h"

#include <string.h>

static ts_tile *locate(ts_array *array, uint32_t address, ts_register *found) {
  ts_coord at = ts_address_tile(array->device, address);
  ts_tile *tile = ts_tile_at(array, at);
  uint32_t offset = ts_address_offset(array->device, address);
  if (!tile) {
    ts_array_fault(array, "bad-register", ts_origin_loc(array->origin),
                   "address 0x%x is in tile (%d, %d), and %s has only %d columns and %d rows", address, at.column,
                   at.row, array->device->name, array->device->columns, array->device->rows);
    return NULL;
  }
  *found = ts_register_at(tile->registers, offset);
  if (found->kind == TS_REG_UNKNOWN || found->kind == TS_REG_CORE_REGISTER) {
    ts_array_unmodelled(array, ts_origin_loc(array->origin), "the %s at offset 0x%x of %s (%d, %d)", found->name,
                        offset, ts_tile_kind_name(tile->kind), at.column, at.row);
    return NULL;
  }
  return tile;
}

// The word that holds a register's value, if it is plain storage.
static uint32_t *storage(ts_array *array, ts_tile *tile, ts_register at, uint32_t address) {
  switch (at.kind) {
  case TS_REG_DATA_MEMORY: return (uint32_t *)tile->memory + at.word;
  case TS_REG_PROGRAM_MEMORY:
    if (!tile->program_memory)
      tile->program_memory = ts_alloc(&array->arena, tile->model->program_bytes);
    return (uint32_t *)tile->program_memory + at.word;
  case TS_REG_BD: return &ts_descriptor_at(array, tile, at.index)->words[at.word];
  case TS_REG_CHANNEL_CONTROL: return &ts_channel_at(array, tile, at.direction, at.index)->control;
  case TS_REG_PAD_VALUE: return &ts_channel_at(array, tile, TS_MM2S, at.index)->pad_value;
  case TS_REG_MASTER_PORT: return &ts_switch_at(array, tile)->masters[at.index];
  case TS_REG_SLAVE_PORT: return &ts_switch_at(array, tile)->slaves[at.index];
  case TS_REG_SLAVE_SLOT: return &ts_switch_at(array, tile)->slots[at.index][at.word];
  case TS_REG_SHIM_MUX: return &ts_switch_at(array, tile)->muxes[TS_SLAVE];
  case TS_REG_SHIM_DEMUX: return &ts_switch_at(array, tile)->muxes[TS_MASTER];
  case TS_REG_CASCADE: return &tile->cascade_control;
  case TS_REG_INERT:
  case TS_REG_CORE_CONTROL:
  case TS_REG_DETERMINISTIC_MERGE: {
    void **slot = ts_map_slot_int(&array->arena, &tile->inert, address);
    return *slot ? *slot : (*slot = TS_NEW(&array->arena, uint32_t));
  }
  default: return NULL;
  }
}

static bool request_lock(ts_array *array, ts_tile *tile, ts_register at) {
  ts_lock *lock = &tile->locks[at.index];
  ts_lock_request request = ts_lock_request_at(array->device->arch, at.word);
  int amount = request.has_value ? request.value : TS_ANY_VALUE;
  if (request.acquire)
    return ts_lock_try(array, lock, array->stepping, amount);
  if (!array->stepping && !array->device->model->semaphore_locks && request.has_value)
    ts_lock_set(array, lock, amount);
  else
    ts_lock_release(array, lock, array->stepping, amount, array->origin ? &array->origin->loc : NULL);
  return true;
}

// What has happened to a tile's memory by now must be there before it is read.
static void settle_memory(ts_array *array) {
  if (array->stepping) {
    array->engine->settle(array);
    array->engine->resume(array);
  }
}

static void write_effects(ts_array *array, ts_tile *tile, ts_register at, uint32_t value, uint32_t old) {
  const ts_register_map *map = tile->registers;
  switch (at.kind) {
  case TS_REG_DATA_MEMORY: ts_emit(array, (ts_event){TS_EVENT_MEMORY_WRITE, array->stepping, tile, 4 * at.word}); break;
  case TS_REG_PROGRAM_MEMORY: {
    ts_core *core = &ts_core_unit_at(array, tile)->core;
    core->program_memory = tile->program_memory;
    core->program_version++;
    break;
  }
  case TS_REG_BD:
    if (value != old)
      ts_emit(array, (ts_event){TS_EVENT_BD_WRITE, array->stepping, tile, at.index});
    tile->bds[at.index]->decoding = 0;
    tile->bds[at.index]->reader = NULL;
    tile->bds[at.index]->origin = array->origin;
    break;
  case TS_REG_CHANNEL_CONTROL: ts_channel_control(array, tile->channels[at.direction][at.index], value); break;
  case TS_REG_TASK_QUEUE:
    ts_channel_push(array, ts_channel_at(array, tile, at.direction, at.index),
                    (ts_task){ts_field_get(map, TS_QUEUE_BD, value), ts_field_get(map, TS_QUEUE_REPEAT, value),
                              ts_field_get(map, TS_QUEUE_TOKEN, value), array->origin});
    break;
  case TS_REG_LOCK_VALUE:
    ts_lock_set(array, &tile->locks[at.index], (int)ts_field_get(map, TS_LOCK_VALUE, value));
    break;
  case TS_REG_LOCK_REQUEST: request_lock(array, tile, at); break;
  case TS_REG_MASTER_PORT:
  case TS_REG_SLAVE_PORT:
  case TS_REG_SHIM_MUX:
  case TS_REG_SHIM_DEMUX: array->routes_stale |= value != old; // fall through
  case TS_REG_SLAVE_SLOT: tile->stream_switch->version++; break;
  case TS_REG_CORE_CONTROL:
    ts_core_unit_control(array, ts_core_unit_at(array, tile), ts_field_get(map, TS_CORE_ENABLE, value),
                         ts_field_get(map, TS_CORE_RESET, value));
    break;
  case TS_REG_DETERMINISTIC_MERGE:
    if (value)
      ts_array_unmodelled(array, ts_origin_loc(array->origin), "deterministic merging of packets");
    break;
  default: break;
  }
}

void ts_write_registers(ts_array *array, uint32_t address, const uint32_t *values, uint32_t count) {
  ts_register at = {0};
  ts_tile *tile = NULL;
  for (uint32_t i = 0, left = 0; i < count && !array->ended; i++, left--, at.word++, address += 4) {
    if (!left) {
      if (!(tile = locate(array, address, &at)))
        return;
      left = at.kind == TS_REG_DATA_MEMORY      ? tile->model->memory_bytes / 4 - at.word
             : at.kind == TS_REG_PROGRAM_MEMORY ? tile->model->program_bytes / 4 - at.word
             : at.kind == TS_REG_BD             ? tile->registers->bd_words - at.word
                                                : 1;
    }
    uint32_t *word = storage(array, tile, at, address), old = word ? *word : 0;
    if (word)
      *word = values[i];
    write_effects(array, tile, at, values[i], old);
    if (at.kind == TS_REG_INERT && (values[i] || old))
      ts_trace_register_written(array, tile, ts_address_offset(array->device, address), values[i]);
  }
}

void ts_write_register(ts_array *array, uint32_t address, uint32_t value) {
  ts_write_registers(array, address, &value, 1);
}

uint32_t ts_read_register(ts_array *array, uint32_t address) {
  ts_register at;
  ts_tile *tile = locate(array, address, &at);
  if (!tile)
    return 0;
  const ts_register_map *map = tile->registers;
  switch (at.kind) {
  case TS_REG_LOCK_VALUE: return tile->locks[at.index].value;
  case TS_REG_LOCK_REQUEST: return request_lock(array, tile, at);
  case TS_REG_CHANNEL_STATUS: return ts_channel_status(ts_channel_at(array, tile, at.direction, at.index));
  case TS_REG_CORE_STATUS: {
    const ts_core_unit *unit = ts_core_unit_at(array, tile);
    return ts_field_put(map, TS_CORE_ENABLE, unit->state != TS_CORE_OFF && unit->halt_at == TS_NEVER) |
           ts_field_put(map, TS_CORE_STATUS_DONE, unit->state == TS_CORE_DONE);
  }
  case TS_REG_WRITE_COUNT: return ts_array_unmodelled(array, ts_origin_loc(array->origin), "reading the %s", at.name);
  case TS_REG_DATA_MEMORY: settle_memory(array); break;
  default: break;
  }
  const uint32_t *word = storage(array, tile, at, address);
  return word ? *word : 0;
}
