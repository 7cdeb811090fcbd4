#include "host/performance/explain.h"

#include "host/performance/advice.h"
#include "host/report.h"
#include "sim/analysis/critical_path.h"
#include "sim/analysis/occupancy.h"
#include "sim/array/names.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SHOWN = 6 };

typedef struct breakdown {
  TS_VEC(ts_path_part) parts; // the largest first
  uint64_t cycles[TS_CAUSE_COUNT], dispatch;
  const ts_path_part *bottleneck; // the largest part of the largest cause, or NULL
} breakdown;

static int largest_first(const void *a, const void *b) {
  const ts_path_part *x = a, *y = b;
  if (x->cycles != y->cycles)
    return x->cycles < y->cycles ? 1 : -1;
  return x->actor != y->actor ? (int)x->actor->rank - (int)y->actor->rank : (int)x->cause - (int)y->cause;
}

static breakdown break_down(ts_simulation *simulation) {
  breakdown found = {0};
  found.dispatch =
      ts_cycles_of_ns(simulation->array->options.machine, 1000 * (ts_host_us(simulation) - ts_time_us(simulation)));
  TS_EACH(part, &ts_critical_path(simulation->path_finder)->parts) {
    TS_PUSH(&simulation->arena, &found.parts, *part);
    found.cycles[part->cause] += part->cycles;
  }
  if (found.parts.count)
    qsort(found.parts.items, found.parts.count, sizeof(ts_path_part), largest_first);
  TS_EACH(part, &found.parts)
    if (!found.bottleneck || found.cycles[part->cause] > found.cycles[found.bottleneck->cause])
      found.bottleneck = part;
  return found;
}

static double percent(const ts_simulation *simulation, uint64_t cycles) {
  return 100 * (double)cycles / (double)TS_MAX(simulation->cycles, 1);
}

// Links count words over all launches.
static double link_use(const ts_simulation *simulation, const ts_link_use *link) {
  const ts_array *array = simulation->array;
  uint64_t span = simulation->request->launches > 1 ? array->now : simulation->cycles;
  return TS_MIN(1, (double)(link->words >> array->tick_shift) / (double)TS_MAX(span, 1));
}

static const char *link_name(ts_arena *arena, const ts_link_use *link) {
  return ts_format(arena, "%s %d of tile (%d, %d)", ts_bundle_name(link->port.bundle), link->port.channel,
                   link->from.column, link->from.row);
}

static void write_path(ts_simulation *simulation, ts_text *out) {
  static const char *const VERDICTS[TS_CAUSE_COUNT] = {"the controller's ops and tokens", "waiting for DDR",
                                                       "moving words", "handing over locks", "computing"};
  breakdown found = break_down(simulation);
  ts_put(out, "\ncritical path\n");
  for (ts_cause cause = 0; cause < TS_CAUSE_COUNT; cause++)
    ts_putf(out, "  %-10s %12" PRIu64 " %4.0f%%\n", ts_cause_name(cause), found.cycles[cause],
            percent(simulation, found.cycles[cause]));
  if (found.dispatch)
    ts_putf(out, "  %-10s %12" PRIu64 "       on top, in the host\n", "dispatch", found.dispatch);
  if (found.bottleneck)
    ts_putf(out, "\nbottleneck: %s%s, most of all %s\n",
            found.dispatch > simulation->cycles ? "the host's dispatch; after it, " : "",
            VERDICTS[found.bottleneck->cause], ts_actor_name(simulation->array, found.bottleneck->actor));
  for (const ts_path_part *part = found.parts.items;
       part && part < found.parts.items + TS_MIN(found.parts.count, MOST_SHOWN); part++)
    ts_putf(out, "  %4.0f%% %-10s %s\n", percent(simulation, part->cycles), ts_cause_name(part->cause),
            ts_actor_name(simulation->array, part->actor));
}

static int longest_waits_first(const void *a, const void *b) {
  const ts_fifo_end *x = a, *y = b;
  uint64_t first = x->starved + x->blocked, second = y->starved + y->blocked;
  return first != second ? (first < second ? 1 : -1) : strcmp(x->fifo, y->fifo);
}

// The end of each fifo at which there is most waiting.
static void write_fifos(ts_simulation *simulation, ts_text *out) {
  ts_fifo_ends ends = ts_measure_occupancy(simulation->occupancy);
  ts_map shown = {0};
  if (!ends.count)
    return;
  qsort(ends.items, ends.count, sizeof(ts_fifo_end), longest_waits_first);
  ts_putf(out, "\n%-26s %5s %6s %8s %8s\n", "fifos that wait most", "depth", "filled", "starved", "blocked");
  TS_EACH(end, &ends) {
    if (shown.count == MOST_SHOWN || ts_map_get_name(&shown, end->fifo))
      continue;
    *ts_map_slot_name(out->arena, &shown, end->fifo) = end;
    ts_putf(out, "  %-24s %5d %6.2f %7.0f%% %7.0f%%\n",
            ts_format(out->arena, "@%s at (%d, %d)", end->fifo, end->tile.column, end->tile.row), end->depth, end->mean,
            percent(simulation, end->starved), percent(simulation, end->blocked));
  }
}

static void write_advice(const ts_simulation *simulation, ts_text *out) {
  const ts_advice *advice = simulation->advice;
  ts_putf(out, "\nadvice, from %zu simulated change%s%s\n", advice->tried, ts_plural(advice->tried),
          advice->suggestions.count ? "" : ": none gains 1%");
  TS_EACH(each, &advice->suggestions)
    ts_putf(out, "  %-5s %3.0f%% fewer cycles with %s\n        %s\n", each->is_bound ? "up to" : "",
            100 - percent(simulation, each->cycles), each->change, each->options);
}

void ts_write_explanation(ts_simulation *simulation, const ts_usage *usage, ts_text *out) {
  write_path(simulation, out);
  if (usage->kernels.count)
    ts_putf(out, "\n%-26s %9s %12s\n", "kernels", "calls", "cycles each");
  TS_EACH(kernel, &usage->kernels)
    ts_putf(out, "  %-24s %9" PRIu64 " %12" PRIu64 "  %s\n", kernel->name, kernel->calls,
            kernel->cycles / kernel->calls, ts_basis_name(kernel->basis));
  write_fifos(simulation, out);
  const ts_link_use *busiest = NULL;
  TS_EACH(link, &usage->links)
    busiest = !busiest || link->words > busiest->words ? link : busiest;
  if (busiest)
    ts_putf(out, "\nlinks: %zu in use; the busiest, %s, %.0f%% of the time\n", usage->links.count,
            link_name(out->arena, busiest), 100 * link_use(simulation, busiest));
  if (simulation->advice)
    write_advice(simulation, out);
}

static json_t *part_json(ts_simulation *simulation, const ts_path_part *part) {
  return json_pack("{so ss sI}", "part",
                   ts_json_text(&simulation->arena, ts_actor_name(simulation->array, part->actor)), "cause",
                   ts_cause_name(part->cause), "cycles", (json_int_t)part->cycles);
}

static json_t *path_json(ts_simulation *simulation) {
  breakdown found = break_down(simulation);
  json_t *split = json_pack("{sI}", "dispatch", (json_int_t)found.dispatch), *parts = json_array();
  for (ts_cause cause = 0; cause < TS_CAUSE_COUNT; cause++)
    json_object_set_new(split, ts_cause_name(cause), json_integer((json_int_t)found.cycles[cause]));
  TS_EACH(part, &ts_critical_path(simulation->path_finder)->parts)
    json_array_append_new(parts, part_json(simulation, part));
  return json_pack("{so so* so}", "cycles", split, "bottleneck",
                   found.bottleneck ? part_json(simulation, found.bottleneck) : NULL, "parts", parts);
}

static json_t *new_list(json_t *report, const char *key) {
  json_object_set_new(report, key, json_array());
  return json_object_get(report, key);
}

void ts_add_performance(ts_simulation *simulation, const ts_usage *usage, json_t *report) {
  ts_arena *arena = &simulation->arena;
  json_object_set_new(report, "memory_bytes", json_integer((json_int_t)usage->memory_bytes));
  json_t *list = new_list(report, "kernels");
  TS_EACH(kernel, &usage->kernels)
    json_array_append_new(list, json_pack("{so sI sI ss}", "name", ts_json_text(arena, kernel->name), "calls",
                                          (json_int_t)kernel->calls, "cycles", (json_int_t)kernel->cycles, "time",
                                          ts_basis_name(kernel->basis)));
  list = new_list(report, "links");
  TS_EACH(link, &usage->links)
    json_array_append_new(
        list, json_pack("{ss so sI sf}", "link", link_name(arena, link), "sender",
                        ts_json_text(arena, link->sender ? ts_actor_name(simulation->array, link->sender) : NULL),
                        "bytes", (json_int_t)link->words * 4, "use", link_use(simulation, link)));
  if (!simulation->path_finder)
    return;
  json_object_set_new(report, "critical_path", path_json(simulation));
  ts_fifo_ends ends = ts_measure_occupancy(simulation->occupancy);
  list = new_list(report, "fifos");
  TS_EACH(end, &ends)
    json_array_append_new(list, json_pack("{so s[ii] si sf si sI sI}", "name", ts_json_text(arena, end->fifo), "tile",
                                          end->tile.column, end->tile.row, "depth", end->depth, "mean_filled",
                                          end->mean, "most_filled", end->most, "starved_cycles",
                                          (json_int_t)end->starved, "blocked_cycles", (json_int_t)end->blocked));
  if (!simulation->advice)
    return;
  list = new_list(report, "advice");
  TS_EACH(each, &simulation->advice->suggestions)
    json_array_append_new(list, json_pack("{so so sb sI}", "change", ts_json_text(arena, each->change), "options",
                                          ts_json_text(arena, each->options), "is_bound", each->is_bound, "cycles",
                                          (json_int_t)each->cycles));
}
