#include "sim/array/array.h"

#include "sim/array/trace/tracer.h"
#include "sim/core/host_kernel.h"

#include <string.h>

enum {
  TILE_SKEW = 4096 + 192, // between core tiles' memories, so that like buffers fall in different cache sets
  MANY_CORES = 8,
  MANY_PROGRAM_WORDS = 8 << 10, // a compiled design lists no programs, but writes them
};

// Each row of memory tiles is contiguous, as their DMAs see it, and has a spare tile at both ends: a partition has
// real neighbours there, and designs use them.
static size_t mem_row_bytes(const ts_device *device) {
  return (size_t)(device->columns + 2) * device->model->tiles[TS_TILE_MEM].memory_bytes;
}

static size_t memory_offset(const ts_device *device, ts_coord at) {
  const ts_tile_model *tiles = device->model->tiles;
  if (at.row <= device->mem_rows)
    return (at.row - 1) * mem_row_bytes(device) + (size_t)(at.column + 1) * tiles[TS_TILE_MEM].memory_bytes;
  size_t index = (size_t)(at.row - device->mem_rows - 1) * device->columns + at.column;
  return device->mem_rows * mem_row_bytes(device) + index * (tiles[TS_TILE_CORE].memory_bytes + TILE_SKEW);
}

ts_tile *ts_tile_at(ts_array *array, ts_coord at) {
  const ts_device *device = array->device;
  if (!ts_device_contains(device, at))
    return NULL;
  ts_tile **slot = &array->tiles[ts_tile_index(device, at)];
  if (*slot)
    return *slot;
  ts_tile *tile = *slot = TS_NEW(&array->arena, ts_tile);
  *tile = (ts_tile){at, ts_tile_kind_at(device, at), ts_tile_model_at(device, at), ts_registers_at(device, at)};
  if (tile->model->memory_bytes)
    tile->memory = array->tile_memory.data + memory_offset(device, at);
  tile->locks = TS_NEW_ARRAY(&array->arena, ts_lock, tile->model->locks);
  for (int id = 0; id < tile->model->locks; id++)
    tile->locks[id] = (ts_lock){tile, id};
  return tile;
}

ts_switch *ts_switch_at(ts_array *array, ts_tile *tile) {
  if (!tile->stream_switch)
    tile->stream_switch = TS_NEW(&array->arena, ts_switch);
  return tile->stream_switch;
}

void ts_actor_init(ts_array *array, ts_actor *actor, ts_actor_kind kind, ts_tile *tile, int index,
                   void (*step)(ts_array *, ts_actor *)) {
  // The tracer is first, since it looks at the cycle before; the controller is last.
  uint32_t place = tile                     ? 1 + ts_tile_index(array->device, tile->at)
                   : kind == TS_ACTOR_TRACE ? 0
                                            : 1 + ts_tile_count(array->device);
  *actor = (ts_actor){TS_NEVER, place << 8 | kind << 5 | index, 0, step, kind, array->actors.count, tile};
  actor->since = array->now;
  actor->listeners = array->listeners[kind == TS_ACTOR_ROUTER ? TS_ROLE_ROUTER : TS_ROLE_OTHER];
  TS_PUSH(&array->arena, &array->actors, actor);
  ts_actor **at = TS_LAST(&array->actors);
  for (; at > array->actors.items && at[-1]->rank > actor->rank; at--)
    *at = at[-1];
  *at = actor;
}

// A module's configurations may use different parts of one chip.
static const ts_device *widest_device(const ts_image *image, const ts_device *device) {
  TS_EACH(config, &image->configs)
    if (config->device->arch == device->arch && config->device->rows == device->rows &&
        config->device->columns > device->columns)
      device = config->device;
  return device;
}

ts_array *ts_array_create(const ts_image *image, size_t config, const ts_array_options *options, ts_diags *diags) {
  ts_arena arena = {0};
  ts_array *array = TS_NEW(&arena, ts_array);
  const ts_config *first = &image->configs.items[config];
  const ts_device *device = widest_device(image, first->device);
  *array = (ts_array){.engine = options->engine,
                      .device = device,
                      .timing = ts_timing_of(device->arch),
                      .semaphores = device->model->semaphore_locks,
                      .options = *options,
                      .image = image,
                      .config = first,
                      .diags = diags,
                      .arena = arena};
  if (!options->machine)
    array->options.machine = ts_default_machine(device);
  if (array->options.machine->what_if.two_channels) {
    ts_timing *wider = ts_memdup(&array->arena, array->timing, sizeof *wider);
    wider->words_per_cycle *= 2;
    array->timing = wider;
  }
  array->tick_shift = __builtin_ctz(array->timing->words_per_cycle);
  array->tiles = TS_NEW_ARRAY(&array->arena, ts_tile *, ts_tile_count(device));
  bool dense = (first->programs.count >= MANY_CORES || first->writes.words.count >= MANY_PROGRAM_WORDS) &&
               device->runs_sequences;
  array->tile_memory = ts_pages_map(memory_offset(device, (ts_coord){0, device->rows}), dense);
  if (!array->tile_memory.data) {
    ts_limit(diags, TS_NOWHERE, "there is no memory for the tiles of %s", device->name);
    ts_array_destroy(array);
    return NULL;
  }
  ts_controller_init(array);
  return array;
}

void ts_array_destroy(ts_array *array) {
  if (!array)
    return;
  TS_EACH(actor, &array->actors)
    if ((*actor)->kind == TS_ACTOR_CORE)
      ts_core_free(&((ts_core_unit *)*actor)->core);
  for (size_t i = 0; i < TS_MOST_ARGUMENTS; i++)
    if (array->arguments[i])
      ts_pages_unmap(&array->arguments[i]->elastic);
  ts_pages_unmap(&array->tile_memory);
  ts_crew_dismiss(&array->crew);
  ts_code_store_free(&array->codes);
  ts_arena_free(&array->arena);
}

static void reset_tile(ts_array *array, ts_tile *tile) {
  for (int id = 0; id < tile->model->locks; id++)
    tile->locks[id] = (ts_lock){tile, id};
  for (int id = 0; id < tile->model->bds; id++)
    if (tile->bds[id])
      *tile->bds[id] = (ts_descriptor){0};
  tile->cascade_control = 0;
  ts_switch *ports = tile->stream_switch;
  if (ports) {
    memset(ports, 0, offsetof(ts_switch, pipes));
    memset(ports->arbiters, 0, sizeof ports->arbiters);
    ports->version++;
    array->routes_stale = true;
  }
}

static void reset(ts_array *array) {
  array->engine->settle(array);
  TS_EACH(each, &array->actors) {
    ts_actor *actor = *each;
    switch (actor->kind) {
    case TS_ACTOR_CHANNEL:
      ts_channel_reset(array, (ts_channel *)actor);
      ((ts_channel *)actor)->control = ((ts_channel *)actor)->pad_value = 0;
      break;
    case TS_ACTOR_CORE:
      ts_core_unit_reset(array, (ts_core_unit *)actor);
      ts_callees_free(&((ts_core_unit *)actor)->core); // a load writes kernels' static data anew
      break;
    case TS_ACTOR_ROUTER: ts_router_reset(array, (ts_router *)actor); break;
    case TS_ACTOR_CONTROL_PORT: ts_control_port_reset(array, (ts_control_port *)actor); break;
    case TS_ACTOR_TRACE: ts_trace_reset(array, actor); break;
    case TS_ACTOR_CONTROLLER: break;
    }
  }
  for (int i = 0; i < ts_tile_count(array->device); i++)
    if (array->tiles[i])
      reset_tile(array, array->tiles[i]);
  ts_update_routes(array);
  array->engine->resume(array);
  ts_emit(array, (ts_event){TS_EVENT_RESET, array->stepping});
}

void ts_array_configure(ts_array *array, const ts_config *config) {
  if (config->device->arch != array->device->arch) {
    ts_array_fault(array, "wrong-device", config->loc, "a configuration for %s cannot be loaded on %s",
                   config->device->name, array->device->name);
    return;
  }
  if (array->stepping)
    reset(array);
  array->config = config;
  ts_apply_writes(array, &config->writes);
}

void ts_array_listen(ts_array *array, ts_event_kind kind, uint32_t roles, ts_notice *notice, ts_observer *observer) {
  for (; roles; roles &= roles - 1) {
    ts_listener **end = &array->listeners[__builtin_ctz(roles)][kind];
    while (*end)
      end = &(*end)->next;
    *end = ts_memdup(&array->arena, &(ts_listener){notice, observer}, sizeof **end);
  }
}

void ts_array_observe(ts_array *array, ts_observer *observer) {
  for (int kind = 0; kind < TS_EVENT_KIND_COUNT; kind++)
    if (observer->kinds >> kind & 1)
      ts_array_listen(array, kind, TS_ALL_ROLES, observer->notice, observer);
}

#define MESSAGE()                                                                                                      \
  va_list arguments;                                                                                                   \
  va_start(arguments, format);                                                                                         \
  const char *message = ts_vformat(&array->arena, format, arguments);                                                  \
  va_end(arguments);                                                                                                   \
  bool first = !array->ended || !ts_failed(array->diags);                                                              \
  array->ended = true

bool ts_array_fault(ts_array *array, const char *kind, ts_loc loc, const char *format, ...) {
  MESSAGE();
  return first && ts_fail(array->diags, TS_FAULT, kind, loc, "%s", message);
}

bool ts_array_unmodelled(ts_array *array, ts_loc loc, const char *format, ...) {
  MESSAGE();
  return first && ts_unmodelled(array->diags, loc, "%s", message);
}

void ts_array_hazard(ts_array *array, const char *kind, ts_loc loc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  bool strict = array->options.strict;
  const char *message = ts_vformat(&array->arena, format, arguments);
  ts_diags_add(array->diags, (ts_diag){strict ? TS_ERROR : TS_WARNING, strict ? TS_FAULT : TS_OK, kind, loc, message});
  va_end(arguments);
}
