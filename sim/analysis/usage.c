#include "sim/analysis/usage.h"

#include "sim/array/names.h"
#include "sim/core/host_kernel.h"

#include <stdlib.h>

#define ACTIVITY_NAME(id, name) name,

const char *ts_activity_name(ts_activity activity) {
  static const char *const names[] = {TS_ACTIVITIES(ACTIVITY_NAME)};
  return names[activity];
}

static int busiest_first(const void *left, const void *right) {
  const ts_use *a = left, *b = right;
  return a->busy != b->busy ? (a->busy < b->busy ? 1 : -1) : (int)a->actor->rank - (int)b->actor->rank;
}

const char *ts_basis_name(ts_time_basis basis) {
  static const char *const names[] = {"exact", "declared", "estimated"};
  return names[basis];
}

static void add_kernel(ts_array *array, ts_usage *usage, ts_kernel_total more) {
  TS_EACH(total, &usage->kernels)
    if (strcmp(total->name, more.name) == 0) {
      total->calls += more.calls;
      total->cycles += more.cycles;
      return;
    }
  TS_PUSH(&array->arena, &usage->kernels, more);
}

// A body that calls kernels spends its time in them, so they decide its basis.
static void add_kernels(ts_array *array, const ts_core *core, ts_usage *usage) {
  if (core->program && core->program->bytecode && !core->program->kernels.count)
    usage->basis = TS_TIME_ESTIMATED;
  for (size_t i = 0; core->program && i < core->program->kernels.count; i++) {
    const ts_kernel *kernel = &core->program->kernels.items[i];
    ts_time_basis basis = TS_TIME_EXACT;
    if (!kernel->linked && core->host_kernels) {
      basis = ts_map_get_name(&core->host_kernels->costs, kernel->name) ? TS_TIME_DECLARED : TS_TIME_ESTIMATED;
      usage->timing_only |= !ts_map_get_name(&core->host_kernels->functions, kernel->name);
    }
    usage->basis = TS_MAX(usage->basis, basis);
    if (core->kernel_use && core->kernel_use[i].calls)
      add_kernel(array, usage,
                 (ts_kernel_total){kernel->name, basis, core->kernel_use[i].calls, core->kernel_use[i].cycles});
  }
}

static void add_links(ts_array *array, const ts_tile *tile, ts_usage *usage) {
  for (int master = 0; master < tile->model->port_count[TS_MASTER]; master++) {
    const ts_pipe *pipe = tile->stream_switch->carried[TS_MASTER][master];
    ts_port port, facing;
    ts_coord next;
    if (pipe && ts_port_at(tile->model, TS_MASTER, master, &port) &&
        ts_port_across(array->device, tile->at, port, &next, &facing))
      TS_PUSH(&array->arena, &usage->links,
              (ts_link_use){tile->at, port, pipe->source ? pipe->source : ts_sender(pipe->writer), pipe->put});
  }
}

ts_usage ts_measure_usage(ts_array *array) {
  ts_usage usage = {0};
  TS_EACH(each, &array->actors) {
    const ts_actor *actor = *each;
    if (actor->kind == TS_ACTOR_CORE && ((const ts_core_unit *)actor)->core.cycle) {
      const ts_core *core = &((const ts_core_unit *)actor)->core;
      usage.bundles += core->bundles;
      usage.has_cores = true;
      usage.approximated = usage.approximated ? usage.approximated : core->approximated;
      add_kernels(array, core, &usage);
      TS_PUSH(&array->arena, &usage.parts, (ts_use){actor, actor->spent[TS_BUSY]});
    } else if (actor->kind == TS_ACTOR_CHANNEL && ts_channel_words((const ts_channel *)actor)) {
      const ts_channel *channel = (const ts_channel *)actor;
      uint64_t words = ts_channel_words(channel) - channel->earlier_words;
      usage.stream_bytes += channel->direction == TS_MM2S ? 4 * words : 0;
      usage.ddr_bytes[channel->direction] += actor->tile->kind == TS_TILE_SHIM ? 4 * words : 0;
      TS_PUSH(&array->arena, &usage.parts,
              (ts_use){actor, TS_MIN(words >> array->tick_shift, actor->spent[TS_STREAMING])});
    }
  }
  for (int i = 0; i < ts_tile_count(array->device); i++)
    if (array->tiles[i] && array->tiles[i]->stream_switch)
      add_links(array, array->tiles[i], &usage);
  TS_EACH(symbol, &array->config->symbols)
    usage.memory_bytes += symbol->kind == TS_SYMBOL_BUFFER ? symbol->shape.bytes : 0;
  if (usage.parts.count)
    qsort(usage.parts.items, usage.parts.count, sizeof(ts_use), busiest_first);
  return usage;
}
