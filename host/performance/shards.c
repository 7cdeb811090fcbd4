// A sweep's report, which is also how its shards are put together.
#include "host/performance/sweep.h"
#include "support/json.h"

const char *ts_sweep_json(ts_sweep *sweep) {
  ts_arena *arena = &sweep->arena;
  json_t *list = json_array();
  for (size_t i = 0; i < sweep->variants.count; i++) {
    const ts_variant *v = &sweep->variants.items[i];
    json_array_append_new(list,
                          json_pack("{sI so si sI sf sf sI sI ss? ss? so}", "index", (json_int_t)sweep->places.items[i],
                                    "variant", ts_json_text(arena, v->label), "status", (int)v->status, "cycles",
                                    (json_int_t)v->cycles, "time_us", v->time_us, "host_us", v->host_us, "memory_bytes",
                                    (json_int_t)v->memory_bytes, "links", (json_int_t)v->links, "core_time",
                                    v->core_time, "digest", v->digest, "message", ts_json_text(arena, v->message)));
  }
  json_t *root = json_pack("{ss sI sb so}", "plan", sweep->plan, "total", (json_int_t)sweep->total, "has_inputs",
                           sweep->has_inputs, "variants", list);
  const char *text = ts_format(arena, "%s\n", ts_json_dump(arena, root, JSON_INDENT(1)));
  json_decref(root);
  return text;
}

static const char *text_at(ts_arena *arena, const json_t *entry, const char *key) {
  const char *text = json_string_value(json_object_get(entry, key));
  return text ? ts_strdup(arena, text) : NULL;
}

static bool not_a_shard(const char *path, ts_diags *diags) {
  return ts_error(diags, TS_NOWHERE, "'%s' is not a report of `tilesim sweep`", path);
}

static bool read_variant(ts_sweep *sweep, const char *path, json_t *entry, ts_diags *diags) {
  ts_arena *arena = &sweep->arena;
  ts_variant v = {text_at(arena, entry, "variant"), .message = text_at(arena, entry, "message"),
                  .core_time = text_at(arena, entry, "core_time"), .digest = text_at(arena, entry, "digest")};
  json_int_t index, status, cycles, memory, links;
  if (json_unpack(entry, "{sI sI sI sF sF sI sI}", "index", &index, "status", &status, "cycles", &cycles, "time_us",
                  &v.time_us, "host_us", &v.host_us, "memory_bytes", &memory, "links", &links) ||
      !v.label || (size_t)index >= sweep->total || status < TS_OK || status > TS_LIMIT)
    return not_a_shard(path, diags);
  if (sweep->variants.items[index].label)
    return ts_error(diags, TS_NOWHERE, "'%s' repeats the variant '%s', which an earlier file has", path, v.label);
  v.status = (ts_status)status, v.cycles = cycles, v.memory_bytes = memory, v.links = links;
  sweep->variants.items[index] = v;
  return true;
}

static bool read_shard(ts_sweep *sweep, const char *path, json_t *root, ts_diags *diags) {
  const char *plan;
  json_int_t total;
  int has_inputs;
  json_t *list;
  if (json_unpack(root, "{ss sI sb so}", "plan", &plan, "total", &total, "has_inputs", &has_inputs, "variants",
                  &list) ||
      total < 1 || total > TS_MOST_VARIANTS)
    return not_a_shard(path, diags);
  if (!sweep->plan) {
    sweep->plan = ts_strdup(&sweep->arena, plan);
    sweep->has_inputs = has_inputs;
    for (; sweep->total < (size_t)total; sweep->total++) {
      TS_PUSH(&sweep->arena, &sweep->variants, (ts_variant){0});
      TS_PUSH(&sweep->arena, &sweep->places, sweep->total);
    }
  }
  if (strcmp(plan, sweep->plan) != 0)
    return ts_error(diags, TS_NOWHERE, "'%s' is a shard of another sweep: its designs or its variants differ", path);
  for (size_t i = 0; i < json_array_size(list); i++)
    if (!read_variant(sweep, path, json_array_get(list, i), diags))
      return false;
  return true;
}

bool ts_merge_shards(ts_sweep *sweep, const ts_strings *paths, ts_diags *diags) {
  TS_EACH(path, paths) {
    json_t *root = ts_read_json(&sweep->arena, *path, diags);
    bool ok = root && read_shard(sweep, *path, root, diags);
    json_decref(root);
    if (!ok)
      return false;
  }
  size_t missing = 0;
  TS_EACH(variant, &sweep->variants)
    missing += !variant->label;
  return !missing || ts_error(diags, TS_NOWHERE, "a shard is missing: these files lack %zu of the %zu variants",
                              missing, sweep->total);
}
