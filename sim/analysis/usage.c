#include "sim/analysis/usage.h"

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

// A body that calls kernels spends its time in them, so they decide.
static void note_basis(const ts_core *core, ts_usage *usage) {
  if (core->calls_routines || (core->program && core->program->bytecode && !core->program->kernels.count))
    usage->basis = TS_TIME_ESTIMATED;
  for (size_t i = 0; core->program && i < core->program->kernels.count; i++) {
    const ts_kernel *kernel = &core->program->kernels.items[i];
    if (kernel->linked || !core->host_kernels)
      continue;
    bool declared = ts_map_get_name(&core->host_kernels->costs, kernel->name);
    usage->basis = TS_MAX(usage->basis, declared ? TS_TIME_DECLARED : TS_TIME_ESTIMATED);
    usage->timing_only |= !ts_map_get_name(&core->host_kernels->functions, kernel->name);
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
      note_basis(core, &usage);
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
  if (usage.parts.count)
    qsort(usage.parts.items, usage.parts.count, sizeof(ts_use), busiest_first);
  return usage;
}
