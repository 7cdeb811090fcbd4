#include "host/simulation.h"

#include "host/deepen.h"
#include "host/machine.h"
#include "host/performance/advice.h"
#include "host/report.h"
#include "sim/analysis/critical_path.h"
#include "sim/analysis/deadlock.h"
#include "sim/analysis/leftovers.h"
#include "sim/analysis/live_bds.h"
#include "sim/analysis/occupancy.h"
#include "sim/analysis/spin.h"
#include "sim/analysis/unreleased.h"
#include "sim/engine/engine.h"
#include "sim/trace/timeline.h"
#include "support/clock.h"

#include <inttypes.h>
#include <omp.h>

static bool build_array(ts_simulation *simulation) {
  const ts_run_request *request = simulation->request;
  ts_opened_design *design = &simulation->design;
  size_t config;
  ts_array_options options = {request->engine == TS_ENGINE_REFERENCE ? &ts_reference_engine : &ts_fast_engine,
                              .kernels = design->kernels,
                              .threads = request->threads ? (int)request->threads : omp_get_max_threads(),
                              .strict = request->strict, .jitter = request->jitter};
  if (!ts_choose_sequence(design, request->sequence, &simulation->sequence, &config, &simulation->diags))
    return false;
  simulation->config = &design->image.configs.items[config];
  if (!(options.machine =
            ts_choose_machine(&simulation->arena, request, simulation->config->device, &simulation->diags)))
    return false;
  if (!ts_host_kernels_check(design->kernels, simulation->config, &simulation->diags) ||
      !(simulation->array = ts_array_create(&design->image, config, &options, &simulation->diags)))
    return false;
  if (request->unchecked && request->strict)
    return ts_error(&simulation->diags, TS_NOWHERE, "--strict needs the checks that --unchecked turns off");
  if (!request->unchecked) {
    simulation->races = ts_races_watch(simulation->array);
    ts_watch_live_bds(simulation->array);
  }
  if (request->launches > 1)
    ts_watch_leftovers(simulation->array);
  if (request->explain) {
    simulation->path_finder = ts_watch_critical_path(simulation->array);
    simulation->occupancy = ts_watch_occupancy(simulation->array);
  }
  if (request->trace &&
      !(simulation->timeline = ts_timeline_open(simulation->array, request->trace, &simulation->diags)))
    return false;
  ts_array_configure(simulation->array, simulation->config);
  return !ts_failed(&simulation->diags);
}

static bool set_lock(ts_simulation *simulation, ts_pair setting) {
  int highest = simulation->array->device->model->max_lock_value;
  int64_t value;
  if (!ts_parse_integer(setting.value, 0, highest, &value))
    return ts_error(&simulation->diags, TS_NOWHERE, "--lock %s=%s: this device's locks hold 0 to %d", setting.key,
                    setting.value, highest);
  TS_EACH(symbol, &simulation->config->symbols)
    if (symbol->kind == TS_SYMBOL_LOCK && symbol->name && strcmp(symbol->name, setting.key) == 0) {
      ts_tile *tile = ts_tile_at(simulation->array, (ts_coord){symbol->col, symbol->row});
      ts_lock_set(simulation->array, &tile->locks[symbol->index], (int)value);
      return true;
    }
  return ts_error(&simulation->diags, TS_NOWHERE, "--lock %s: the design has no lock of that name", setting.key);
}

static bool build_sequence(ts_simulation *simulation) {
  const ts_sequence *sequence = simulation->sequence;
  if (!sequence->dynamic) {
    simulation->txn = sequence->txn;
    return true;
  }
  int64_t values[2 * TS_MOST_ARGUMENTS];
  size_t bytes = sequence->parameters.count * sizeof *values;
  if (bytes > sizeof values)
    return ts_limit(&simulation->diags, sequence->loc, "a sequence may have %zu arguments and parameters",
                    TS_COUNT(values));
  for (size_t i = 0; i < sequence->parameters.count; i++)
    values[i] = simulation->bindings.items[i]->value;
  ts_txn *txn = ts_map_get(&simulation->streams, values, bytes);
  if (!txn) {
    txn = TS_NEW(&simulation->arena, ts_txn);
    if (!ts_sequence_build(simulation->design.compiled, sequence - simulation->design.image.sequences.items, values,
                           &simulation->arena, txn, &simulation->diags))
      return false;
    *ts_map_slot(&simulation->arena, &simulation->streams, ts_memdup(&simulation->arena, values, bytes), bytes) = txn;
  }
  simulation->txn = *txn;
  return true;
}

// A sequence may load other configurations, whose kernels are then needed too.
static bool check_loaded_kernels(ts_simulation *simulation) {
  const ts_txn *txn = &simulation->txn;
  ts_txn_op op;
  for (size_t at = 0, length;
       at < txn->words.count && (length = ts_txn_decode(txn->words.items + at, txn->words.count - at, &op));
       at += length)
    TS_EACH(config, &simulation->design.image.configs)
      if (op.opcode == TS_TXN_LOAD_PDI && config->id == op.value &&
          !ts_host_kernels_check(simulation->design.kernels, config, &simulation->diags))
        return false;
  return true;
}

// A program may set them before it launches.
static bool scalars_to_come(const ts_simulation *simulation) {
  TS_EACH(binding, &simulation->bindings)
    if (simulation->sequence->dynamic && (*binding)->kind == TS_PARAMETER_SCALAR && !(*binding)->given)
      return true;
  return false;
}

bool ts_simulation_open(ts_simulation *simulation, const ts_run_request *request) {
  *simulation = (ts_simulation){request};
  double start = ts_seconds();
  if ((request->report && !ts_check_writable(&simulation->arena, request->report, &simulation->diags)) ||
      (request->explain && !ts_check_repeatable(request, "--explain", &simulation->diags)) ||
      !ts_design_open(&simulation->design, request, NULL, true, &simulation->diags) || !build_array(simulation))
    return false;
  double built = ts_seconds();
  if (!ts_bind_data(simulation))
    return false;
  simulation->wall.io_s = ts_seconds() - built;
  TS_EACH(lock, &request->locks)
    if (!set_lock(simulation, *lock))
      return false;
  bool ok = !simulation->sequence || scalars_to_come(simulation) ||
            (build_sequence(simulation) && check_loaded_kernels(simulation));
  simulation->wall.compile_s = ts_seconds() - start - simulation->wall.io_s;
  return ok;
}

// Returns why the run was cut short, or NULL.
static const char *advance(ts_simulation *simulation, uint64_t until) {
  const double STRIDE_SECONDS = 0.05;
  ts_array *array = simulation->array;
  uint64_t most = simulation->request->max_cycles ? simulation->request->max_cycles : TS_DEFAULT_MAX_CYCLES;
  uint64_t end = array->start + most, stride = TS_QUANTUM;
  ts_spin_watch spin = {0};
  for (double before = ts_seconds(); ts_advance(array, TS_MIN(array->now + stride, TS_MIN(end, until)));) {
    if (array->now >= end)
      return ts_format(&simulation->arena, "the run has not ended after %" PRIu64 " cycles (--max-cycles)", most);
    simulation->cycles = ts_cycles_run(array);
    if (simulation->progress && !simulation->progress(simulation))
      return ts_format(&simulation->arena, "interrupted after %" PRIu64 " cycles", simulation->cycles);
    if (array->now >= until || ts_rest_if_spinning(array, &spin, TS_MIN(end, until)))
      break;
    double after = ts_seconds();
    stride = after - before < STRIDE_SECONDS ? 2 * stride : TS_MAX(stride / 2, TS_QUANTUM);
    before = after;
  }
  return NULL;
}

bool ts_simulation_proceed(ts_simulation *simulation, uint64_t cycles) {
  ts_array *array = simulation->array;
  if (!simulation->under_way && simulation->sequence) {
    if (!build_sequence(simulation))
      return false;
    ts_controller_launch(array, &simulation->txn);
  }
  simulation->ran = true;
  uint64_t from = TS_MAX(array->now, array->start);
  const char *cut_short = advance(simulation, from + TS_MIN(cycles, TS_HIGHEST_MAX_CYCLES));
  simulation->under_way = !cut_short && !array->ended && !array->at_rest;
  ts_settle(array);
  simulation->cycles = ts_cycles_run(array);
  if (cut_short) {
    ts_limit(&simulation->diags, TS_NOWHERE, "%s", cut_short);
    ts_explain_activity(array);
  } else if (array->at_rest) {
    simulation->full = ts_explain_rest(array);
  } else if (simulation->races && simulation->sequence && array->ended && array->controller.actor.activity == TS_IDLE) {
    ts_races_finish(simulation->races);
    if (!simulation->ended_once)
      ts_check_releases(array);
    simulation->ended_once = true;
  }
  return simulation->under_way;
}

// The kernel takes as long to clear a large output's pages as the run takes to fill them.
static void prefault_outputs(ts_simulation *simulation, ts_prefault *job) {
  enum { LARGE = 8 << 20 };
  TS_VEC(ts_pages) blocks = {0};
  TS_EACH(binding, &simulation->bindings)
    if ((*binding)->wanted && !(*binding)->given && (*binding)->pages.bytes >= LARGE &&
        simulation->array->options.threads > 1)
      TS_PUSH(&simulation->arena, &blocks, (*binding)->pages);
  ts_prefault_start(job, blocks.items, blocks.count);
}

bool ts_simulation_run(ts_simulation *simulation) {
  uint64_t launches = simulation->sequence ? TS_MAX(simulation->request->launches, 1) : 1, done = 0;
  ts_prefault prefault;
  double start = ts_seconds();
  prefault_outputs(simulation, &prefault);
  for (; done < launches && !ts_failed(&simulation->diags); done++)
    ts_simulation_proceed(simulation, TS_NEVER);
  ts_prefault_stop(&prefault);
  simulation->wall.simulate_s = ts_seconds() - start;
  if (launches > 1 && ts_failed(&simulation->diags))
    ts_note(&simulation->diags, TS_NOWHERE, "that was in launch %" PRIu64 " of %" PRIu64, done, launches);
  if (!simulation->is_experiment)
    ts_suggest_depth(simulation, &simulation->full);
  return !ts_failed(&simulation->diags);
}

bool ts_simulation_finish(ts_simulation *simulation) {
  const ts_run_request *request = simulation->request;
  if (request->explain && simulation->ran && !simulation->under_way && !ts_failed(&simulation->diags))
    ts_advise(simulation);
  double start = ts_seconds();
  ts_diags writing = {0};
  ts_outputs files = {&simulation->arena};
  if (!ts_failed(&simulation->diags))
    TS_EACH(expectation, &simulation->expectations)
      ts_check_expectation(simulation, expectation);
  TS_EACH(output, &request->outputs) {
    if (ts_failed(&simulation->diags) || ts_failed(&writing))
      break;
    ts_binding *binding = ts_binding_named(simulation, output->key);
    ts_shape shape = ts_binding_contents(simulation, binding);
    ts_stage_array(&files, output->value, binding->data, shape, &writing);
  }
  simulation->wall.io_s += ts_seconds() - start;
  if (request->report && simulation->ran && !ts_failed(&writing))
    ts_stage_report(simulation, &files, request->report, &writing);
  if (simulation->timeline && simulation->ran && !ts_failed(&writing))
    ts_stage_timeline(simulation->timeline, &files, &writing);
  ts_commit_files(&files, &writing);
  TS_EACH(diag, &writing.list)
    ts_diags_add(&simulation->diags, *diag);
  ts_diags_free(&writing);
  return !ts_failed(&simulation->diags);
}

void ts_simulation_close(ts_simulation *simulation) {
  ts_timeline_close(simulation->timeline);
  ts_array_destroy(simulation->array);
  TS_EACH(binding, &simulation->bindings)
    ts_pages_unmap(&(*binding)->pages);
  TS_EACH(expectation, &simulation->expectations)
    ts_pages_unmap(&expectation->values.pages);
  ts_design_close(&simulation->design);
  ts_diags_free(&simulation->diags);
  ts_arena_free(&simulation->arena);
}
