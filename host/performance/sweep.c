#include "host/performance/sweep.h"

#include <inttypes.h>

typedef struct axis {
  const char *name;
  ts_strings values;
} axis;

typedef TS_VEC(axis) axes;

static void add_axis(ts_arena *arena, axes *all, const char *name, const char *list, ts_diags *diags) {
  if (!list || !strchr(list, ','))
    return;
  axis more = {name};
  for (char *rest = ts_strdup(arena, list), *value; (value = strsep(&rest, ","));) {
    if (!*value && !ts_failed(diags))
      ts_error(diags, TS_NOWHERE, "%s=%s: a value in the list is empty", name, list);
    TS_PUSH(arena, &more.values, value);
  }
  TS_PUSH(arena, all, more);
}

static axes axes_of(ts_arena *arena, const ts_run_request *request, ts_diags *diags) {
  axes all = {0};
  TS_EACH(setting, &request->settings)
    add_axis(arena, &all, setting->key, setting->value, diags);
  TS_EACH(cost, &request->costs)
    add_axis(arena, &all, ts_format(arena, "%s.cost", cost->key), cost->value, diags);
  add_axis(arena, &all, "machine", request->machine, diags);
  return all;
}

// Reads the design and builds its kernels, for all its variants to use.
static bool open_donor(ts_sweep *sweep, ts_run_request *request, ts_diags *diags) {
  ts_opened_design *donor = TS_NEW(&sweep->arena, ts_opened_design);
  ts_run_request plain = *request;
  plain.settings = plain.costs = (ts_pairs){0};
  TS_PUSH(&sweep->arena, &sweep->donors, donor);
  if (!ts_check_repeatable(request, "a sweep", diags) || !ts_design_open(donor, &plain, "verify", true, diags))
    return false;
  request->text = donor->source;
  request->open_kernels = donor->kernels;
  return true;
}

// The last axis varies fastest.
static ts_variant variant_at(ts_arena *arena, const ts_alternative *base, const axes *all, size_t index, size_t count) {
  ts_variant variant = {.request = ts_derive_request(&base->request)};
  ts_text label = {arena};
  ts_put(&label, base->label);
  variant.request.settings = (ts_pairs){0};
  TS_EACH(setting, &base->request.settings)
    if (!strchr(setting->value, ','))
      TS_PUSH(arena, &variant.request.settings, *setting);
  TS_EACH(each, all) {
    count /= each->values.count;
    ts_pair change = {each->name, each->values.items[index / count % each->values.count]};
    ts_change_request(arena, &variant.request, change);
    ts_putf(&label, "%s%s=%s", label.count ? " " : "", change.key, change.value);
  }
  variant.label = label.count ? label.items : base->request.design;
  return variant;
}

bool ts_plan_sweep(ts_sweep *sweep, const ts_alternative *alternatives, size_t count, size_t shard, size_t shards,
                   ts_diags *diags) {
  uint64_t chain[2] = {0};
  for (size_t i = 0; i < count; i++) {
    ts_alternative base = alternatives[i];
    axes all = axes_of(&sweep->arena, &base.request, diags);
    size_t combinations = 1;
    TS_EACH(each, &all)
      combinations = TS_MIN(combinations * each->values.count, TS_MOST_VARIANTS + 1);
    if (sweep->total + combinations > TS_MOST_VARIANTS)
      return ts_limit(diags, TS_NOWHERE, "a sweep may have %d variants, and this has more", TS_MOST_VARIANTS);
    if (ts_failed(diags) || !open_donor(sweep, &base.request, diags))
      return false;
    sweep->has_inputs |= base.request.inputs.count > 0;
    for (size_t index = 0; index < combinations; index++, sweep->total++) {
      ts_variant variant = variant_at(&sweep->arena, &base, &all, index, combinations);
      chain[1] = ts_hash(variant.label, strlen(variant.label));
      chain[0] = ts_hash(chain, sizeof chain);
      if (sweep->total % shards == shard) {
        TS_PUSH(&sweep->arena, &sweep->variants, variant);
        TS_PUSH(&sweep->arena, &sweep->places, sweep->total);
      }
    }
    chain[0] ^= ts_hash(base.request.text->text, base.request.text->length);
  }
  sweep->plan = ts_format(&sweep->arena, "%016" PRIx64, chain[0]);
  return true;
}

void ts_close_sweep(ts_sweep *sweep) {
  TS_EACH(donor, &sweep->donors)
    ts_design_close(*donor);
  ts_arena_free(&sweep->arena);
}
