#include "host/report.h"

#include "host/performance/explain.h"
#include "sim/analysis/usage.h"
#include "sim/array/names.h"
#include "sim/array/trace/tracer.h"
#include "support/json.h"

#include <inttypes.h>

double ts_time_us(const ts_simulation *simulation) {
  return (double)simulation->cycles / simulation->array->options.machine->clock_mhz;
}

double ts_host_us(const ts_simulation *simulation) {
  const ts_machine *machine = simulation->array->options.machine;
  return ts_time_us(simulation) + (simulation->sequence ? machine->dispatch_us[simulation->request->host] : 0);
}

const char *ts_size_text(ts_arena *arena, uint64_t bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  size_t unit = 0;
  double amount = (double)bytes;
  for (; amount >= 1024 && unit + 1 < TS_COUNT(units); unit++)
    amount /= 1024;
  return ts_format(arena, "%.4g %s", amount, units[unit]);
}

void ts_write_summary(ts_simulation *simulation, ts_text *out) {
  enum { BUSIEST_SHOWN = 3 };
  ts_array *array = simulation->array;
  const ts_machine *machine = array->options.machine;
  ts_usage usage = ts_measure_usage(array);
  ts_putf(out, "cycles   %" PRIu64 " on %s", simulation->cycles, simulation->config->device->name);
  if (usage.has_cores)
    ts_putf(out, ", with %s core time", ts_basis_name(usage.basis));
  ts_putf(out, "\ntime     %.2f us at %.0f MHz (%s)", ts_time_us(simulation), machine->clock_mhz, machine->name);
  if (simulation->sequence)
    ts_putf(out, "; %.0f us as the host would time it", ts_host_us(simulation));
  ts_putf(out, "\nmoved    %s from DDR, %s to DDR, %s over all streams\n",
          ts_size_text(out->arena, usage.ddr_bytes[TS_MM2S]), ts_size_text(out->arena, usage.ddr_bytes[TS_S2MM]),
          ts_size_text(out->arena, usage.stream_bytes));
  for (size_t i = 0; i < TS_MIN(usage.parts.count, BUSIEST_SHOWN) && simulation->cycles; i++)
    ts_putf(out, "%-7s %4.0f%% %s\n", i ? "" : "busiest",
            100.0 * (double)usage.parts.items[i].busy / (double)simulation->cycles,
            ts_actor_name(array, usage.parts.items[i].actor));
  if (usage.approximated)
    ts_putf(out, "approximate: hardware may give other low bits for instructions such as %.*s\n",
            (int)strcspn(usage.approximated, " "), usage.approximated);
  ts_describe_trace_gaps(array, out);
  TS_EACH(kernel, &usage.kernels)
    if (kernel->basis == TS_TIME_ESTIMATED)
      ts_putf(out,
              "guessed  %" PRIu64 " cycles for '%s', from the sizes of its arguments; --cost gives a better figure\n",
              kernel->cycles / kernel->calls, kernel->name);
  if (usage.timing_only)
    ts_put(out, "timing only: kernels with a --cost and no code computed nothing\n");
  if (simulation->expectations.count && !ts_failed(&simulation->diags))
    ts_putf(out, "checked  %zu output%s as expected\n", simulation->expectations.count,
            simulation->expectations.count == 1 ? " is" : "s are");
  if (simulation->path_finder)
    ts_write_explanation(simulation, &usage, out);
}

static json_t *findings_json(ts_simulation *simulation) {
  json_t *findings = json_array(), *notes = NULL;
  TS_EACH(diag, &simulation->diags.list) {
    json_t *entry = json_pack("{so so si}", "message", ts_json_text(&simulation->arena, diag->message), "file",
                              ts_json_text(&simulation->arena, diag->loc.source ? diag->loc.source->name : NULL),
                              "line", (int)diag->loc.line);
    if (diag->severity != TS_NOTE)
      json_object_update_new(entry, json_pack("{ss ss so}", "kind", diag->kind, "severity",
                                              diag->severity == TS_ERROR ? "error" : "warning", "notes",
                                              notes = json_array()));
    json_array_append_new(diag->severity == TS_NOTE ? notes : findings, entry);
  }
  return findings;
}

static json_t *use_json(ts_array *array, ts_use use) {
  const ts_actor *actor = use.actor;
  json_t *cycles = json_object();
  for (ts_activity activity = 0; activity < TS_ACTIVITY_COUNT; activity++)
    if (actor->spent[activity])
      json_object_set_new(cycles, ts_activity_name(activity), json_integer((json_int_t)actor->spent[activity]));
  json_t *entry = json_pack("{s[ii] sI so}", "tile", actor->tile->at.column, actor->tile->at.row, "busy_cycles",
                            (json_int_t)use.busy, "cycles_in", cycles);
  if (actor->kind == TS_ACTOR_CHANNEL) {
    const ts_channel *channel = (const ts_channel *)actor;
    json_object_update_new(entry, json_pack("{so ss si sI sI}", "name",
                                            ts_json_text(&array->arena, ts_channel_label(array, channel)), "direction",
                                            ts_direction_name(channel->direction), "channel", channel->index, "bytes",
                                            4 * (json_int_t)(ts_channel_words(channel) - channel->earlier_words), "bds",
                                            (json_int_t)channel->bds));
  }
  return entry;
}

void ts_write_report(ts_simulation *simulation, ts_text *out) {
  ts_array *array = simulation->array;
  ts_usage usage = ts_measure_usage(array);
  json_t *cores = json_array(), *channels = json_array();
  TS_EACH(use, &usage.parts)
    json_array_append_new(use->actor->kind == TS_ACTOR_CORE ? cores : channels, use_json(array, *use));
  // clang-format off
  json_t *report = json_pack("{si ss so sf ss sI sf sf sI ss sb sb s{sI sI sI} so so so s{sf sf sf}}",
      "status", (int)simulation->diags.status,
      "device", simulation->config->device->name,
      "machine", ts_json_text(out->arena, array->options.machine->name),
      "clock_mhz", array->options.machine->clock_mhz,
      "engine", array->engine->reference ? "reference" : "fast",
      "cycles", (json_int_t)simulation->cycles,
      "time_us", ts_time_us(simulation),
      "host_us", ts_host_us(simulation),
      "bundles", (json_int_t)usage.bundles,
      "core_time", ts_basis_name(usage.basis),
      "timing_only", usage.timing_only,
      "approximate", usage.approximated != NULL,
      "bytes", "from_ddr", (json_int_t)usage.ddr_bytes[TS_MM2S], "to_ddr", (json_int_t)usage.ddr_bytes[TS_S2MM],
               "streams", (json_int_t)usage.stream_bytes,
      "findings", findings_json(simulation),
      "cores", cores,
      "channels", channels,
      "wall", "compile_s", simulation->wall.compile_s, "io_s", simulation->wall.io_s,
              "simulate_s", simulation->wall.simulate_s);
  // clang-format on
  ts_add_performance(simulation, &usage, report);
  const char *text = ts_json_dump(out->arena, report, JSON_INDENT(1));
  if (text)
    ts_putf(out, "%s\n", text);
  else
    ts_bug(&simulation->diags, TS_NOWHERE, "the report cannot be written as JSON");
  json_decref(report);
}

bool ts_stage_report(ts_simulation *simulation, ts_outputs *files, const char *path, ts_diags *diags) {
  ts_text text = {files->arena};
  ts_write_report(simulation, &text);
  return ts_stage_file(files, path, &(ts_bytes){text.items, text.count}, 1, diags);
}
