#include "host/performance/variant.h"

#include "host/report.h"
#include "sim/analysis/usage.h"
#include "support/signal_stack.h"

#include <inttypes.h>
#include <omp.h>
#include <stdatomic.h>

typedef struct batch {
  ts_arena *arena;
  bool (*go_on)(void *);
  void *context;
  atomic_bool stopped;
  ts_variant *variants;
  size_t count;
  uint64_t threads_each;
} batch;

typedef struct variant_run {
  ts_simulation simulation;
  batch *batch;
} variant_run;

static bool may_go_on(batch *all) {
  if (all->go_on && !omp_get_thread_num() && !all->go_on(all->context))
    all->stopped = true;
  return !all->stopped;
}

static bool progress(ts_simulation *simulation) { return may_go_on(((variant_run *)simulation)->batch); }

static uint64_t digest_of(ts_simulation *simulation) {
  uint64_t chain[2] = {0};
  TS_EACH(each, &simulation->bindings)
    if ((*each)->kind != TS_PARAMETER_SCALAR) {
      uint64_t bytes = ts_binding_contents(simulation, *each).bytes;
      chain[1] = bytes ? ts_hash((*each)->data, bytes) : 0;
      chain[0] = ts_hash(chain, sizeof chain);
    }
  return chain[0];
}

static const char *first_message(const ts_diags *diags) {
  TS_EACH(diag, &diags->list)
    if (diag->severity == (ts_failed(diags) ? TS_ERROR : TS_WARNING))
      return diag->message;
  return NULL;
}

static void run_variant(batch *all, ts_variant *variant, uint64_t threads) {
  ts_arena *arena = all->arena;
  ts_run_request request = variant->request;
  variant_run run = {.batch = all};
  ts_simulation *simulation = &run.simulation;
  const char *digest = NULL;
  request.threads = threads;
  if (ts_simulation_open(simulation, &request)) {
    simulation->is_experiment = true;
    simulation->progress = progress;
    bool finished = ts_simulation_run(simulation);
    ts_usage usage = ts_measure_usage(simulation->array);
    variant->cycles = simulation->cycles;
    variant->time_us = ts_time_us(simulation);
    variant->host_us = ts_host_us(simulation);
    variant->core_time = ts_basis_name(usage.basis);
    variant->memory_bytes = usage.memory_bytes;
    variant->links = usage.links.count;
    if (finished && !usage.timing_only && simulation->bindings.count)
      digest = ts_format(&simulation->arena, "%016" PRIx64, digest_of(simulation));
    request.outputs.count = 0; // they are compared, not saved
    ts_simulation_finish(simulation);
  }
  variant->status = simulation->diags.status;
  const char *message = first_message(&simulation->diags);
#pragma omp critical
  {
    variant->message = message ? ts_strdup(arena, message) : NULL;
    variant->digest = digest ? ts_strdup(arena, digest) : NULL;
  }
  ts_simulation_close(simulation);
}

static void take_share(void *context) {
  batch *all = context;
#pragma omp for schedule(dynamic)
  for (size_t i = 0; i < all->count; i++)
    if (may_go_on(all))
      run_variant(all, &all->variants[i], all->threads_each);
    else
      all->variants[i].status = TS_LIMIT;
}

void ts_run_variants(ts_arena *arena, ts_variant *variants, size_t count, uint64_t threads, bool (*go_on)(void *),
                     void *context) {
  batch all = {arena, go_on, context, .variants = variants, .count = count, .threads_each = count > 1 ? 1 : threads};
  int workers = threads ? (int)threads : omp_get_max_threads();
#pragma omp parallel num_threads(workers) if (count > 1)
  ts_with_signal_stack(take_share, &all);
}
