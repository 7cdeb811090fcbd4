#include "benchmarks/silicon/silicon.h"
#include "host/report.h"
#include "sim/analysis/usage.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool continues_series(const point *at) {
  return at > silicon_points && at < silicon_points + silicon_point_count && at->series && at[-1].series &&
         strcmp(at->series, at[-1].series) == 0;
}

bool is_held_out(const point *at) {
  size_t place = 0;
  while (continues_series(at - place))
    place++;
  return place % 2 && continues_series(at + 1);
}

typedef struct stopwatch {
  ts_observer observer;
  mark mark;
  double cycle;
} stopwatch;

// A job starts with its first word, and a core goes on with its next bundle.
static void press(ts_observer *observer, ts_array *array, const ts_event *event) {
  stopwatch *watch = (stopwatch *)observer;
  const ts_actor *actor = event->actor;
  if (!actor || (actor->tile && !ts_coord_equal(actor->tile->at, (ts_coord){watch->mark.column, watch->mark.row})))
    return;
  const ts_channel *channel = actor->kind == TS_ACTOR_CHANNEL ? (const ts_channel *)actor : NULL;
  doer by = channel ? (doer)channel->direction : actor->kind == TS_ACTOR_CORE ? BY_CORE : BY_CONTROLLER;
  if (by != watch->mark.by || watch->mark.nth--)
    return;
  uint64_t cycle = array->now;
  if (event->kind == TS_EVENT_JOB_START && channel)
    cycle = channel->mover.ready_tick >> array->tick_shift;
  else if (event->kind == TS_EVENT_ACTIVITY && by == BY_CORE)
    cycle = ((const ts_core_unit *)actor)->core.cycle;
  watch->cycle = (double)cycle + watch->mark.shift;
}

static ts_source design_of(ts_arena *arena, const rig *sizes) {
  ts_text body = {arena}, text = {arena};
  const ts_device *device = ts_device_named(sizes->device);
  sizes->write(&body, sizes);
  ts_putf(&text, "aie.device(%s) {\n", device->name);
  for (int i = 0; i < ts_tile_count(device); i++) {
    ts_coord at = ts_tile_coord(device, i);
    ts_putf(&text, "%%t%d_%d = aie.tile(%d, %d)\n", at.column, at.row, at.column, at.row);
  }
  ts_putf(&text, "%s}\n", body.items);
  return (ts_source){"rig.mlir", text.items, text.count};
}

static double read_off(const point *at, ts_simulation *run, const stopwatch watches[2]) {
  if (at->quantity == CYCLES)
    return (watches[1].cycle - watches[0].cycle) / TS_MAX(at->spans, 1);
  if (at->quantity != GB_PER_S)
    return ts_host_us(run);
  ts_usage usage = ts_measure_usage(run->array); // the measured runs were long enough for dispatch not to count
  return (double)(usage.ddr_bytes[TS_S2MM] + usage.ddr_bytes[TS_MM2S]) / ts_time_us(run) / 1000;
}

double simulate_point(const point *at) {
  ts_arena arena = {0};
  ts_source design = design_of(&arena, &at->rig);
  ts_run_request request = {.text = &design,
                            .machine = at->machine,
                            .threads = 1,
                            .host = at->quantity == IRON_US ? TS_HOST_IRON : TS_HOST_REUSED};
  if (at->from.kind == TS_EVENT_CORE_MARKER)
    TS_PUSH(&arena, &request.kernels, TS_SOURCE_DIR "/benchmarks/silicon/kernels.s");
  if (at->rig.write == rig_calls)
    TS_PUSH(&arena, &request.costs, (ts_pair){"kernel", ts_format(&arena, "%d", at->rig.words)});
  stopwatch watches[2] = {{{press, 1u << at->from.kind}, at->from, NAN}, {{press, 1u << at->to.kind}, at->to, NAN}};
  ts_simulation run;
  bool ok = ts_simulation_open(&run, &request);
  for (int i = 0; ok && i < 2 && at->quantity == CYCLES; i++)
    ts_array_observe(run.array, &watches[i].observer);
  double value = ok && ts_simulation_run(&run) ? read_off(at, &run, watches) : NAN;
  if (ts_failed(&run.diags)) {
    ts_text messages = {&arena};
    ts_diags_render(&run.diags, &messages);
    fputs(messages.items, stderr);
  }
  ts_simulation_close(&run);
  ts_arena_free(&arena);
  return value;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

accuracy accuracy_of(const double *simulated, bool held_out_only) {
  double errors[silicon_point_count];
  size_t count = 0;
  for (size_t i = 0; i < silicon_point_count; i++)
    if (silicon_points[i].confidence != LOW && (!held_out_only || is_held_out(&silicon_points[i])))
      errors[count++] = isnan(simulated[i]) ? INFINITY : 100 * fabs(simulated[i] / silicon_points[i].measured - 1);
  qsort(errors, count, sizeof *errors, ascending);
  return (accuracy){count, errors[count / 2], errors[ts_ceil_div(9 * count, 10) - 1], errors[count - 1]};
}
