// Cores run ahead of the array, and on threads where that pays.
//
// Cores wake in different cycles, so there is seldom more than one to run at any event. A core whose bursts of work
// are long is therefore run only a little way, which shows that it makes no request before then, and joins a pending
// set. When time catches up with a pending core, the whole set runs in parallel if it is large enough; if not, that
// core alone goes a little further while others gather. Each core still meets the array in its own step, in order of
// cycle and rank, so none of this shows in the results.
#include "sim/engine/fast.h"
#include "support/clock.h"

#include <omp.h>

enum {
  SHORTEST_SHARED_BURST = 400, // cycles; below this, handing work to a thread costs more than doing it
  SHORTEST_SLICE = 48,
  SLICES_PER_BURST = 32,
  CORES_PER_THREAD = 2,
  BLOCK_OVERRUN = 4, // a slice of machine code runs on to the end of a block, so it starts this much shorter
};

static uint64_t work_done(const ts_core *core) { return core->cycle - core->skipped_cycles; }

static void run_slice(ts_array *array, ts_core_unit *unit, uint64_t cycles) {
  ts_core *core = &unit->core;
  uint64_t horizon = ts_core_unit_horizon(array, unit);
  uint64_t limit = TS_MAX(core->cycle, array->now) + (core->program_memory ? cycles / BLOCK_OVERRUN : cycles);
  core->defer_calls = true;
  core->stretch_to = horizon;
  ts_core_run(core, TS_MIN(limit, horizon));
  core->defer_calls = false;
  core->stretch_to = 0;
  if (ts_core_unit_can_run(unit) && !unit->pending) {
    unit->pending = true;
    TS_PUSH(&array->arena, &ts_fast_state_of(array)->pending, unit);
  }
}

static bool is_worth_sharing(const ts_array *array, const ts_core_unit *unit) {
  return array->options.threads > 1 && unit->usual_burst >= SHORTEST_SHARED_BURST;
}

void ts_batch_core_resumed(ts_array *array, ts_core_unit *unit) {
  // Long bursts are remembered through the short ones between a loop's lock requests.
  unit->usual_burst = TS_MAX(unit->burst_end - unit->burst_start, unit->usual_burst - unit->usual_burst / 16);
  unit->burst_start = work_done(&unit->core);
  if (is_worth_sharing(array, unit) && ts_core_unit_can_run(unit))
    run_slice(array, unit, SHORTEST_SLICE);
  else
    ts_core_unit_run_out(array, unit);
  unit->burst_end = work_done(&unit->core);
}

// On a busy host the other threads are often not running, and waiting for them costs far more than they give. Batches
// stay the same, but run on this thread for a while that grows as long as that lasts.
static void judge_threads(ts_fast_state *state, double own_work, double elapsed) {
  const double LONG_WAIT_SECONDS = 1e-3;
  enum { FIRST_PAUSE = 16, LONGEST_PAUSE = 1 << 14 };
  if (elapsed - own_work > LONG_WAIT_SECONDS + 2 * own_work)
    state->batches_alone = state->pause = TS_MIN(2 * state->pause + FIRST_PAUSE, LONGEST_PAUSE);
  else
    state->pause -= ts_ceil_div(state->pause, FIRST_PAUSE);
}

static void run_pending(ts_array *array, ts_fast_state *state) {
  ts_core_unit **units = state->pending.items;
  size_t count = state->pending.count;
  bool shared = !state->batches_alone;
  state->batches_alone -= !shared;
  double start = ts_seconds(), own_work = 0;
#pragma omp parallel for schedule(dynamic) num_threads(array->options.threads) if (shared)
  for (size_t i = 0; i < count; i++) {
    double before = ts_seconds();
    ts_core_unit_run_out(array, units[i]);
    if (!omp_get_thread_num())
      own_work += ts_seconds() - before;
    units[i]->burst_end = work_done(&units[i]->core);
    units[i]->pending = false;
  }
  state->pending.count = 0;
  if (shared)
    judge_threads(state, own_work, ts_seconds() - start);
}

void ts_batch_core_due(ts_array *array, ts_core_unit *unit) {
  ts_fast_state *state = ts_fast_state_of(array);
  size_t kept = 0;
  TS_EACH(other, &state->pending)
    if (((*other)->pending = ts_core_unit_can_run(*other)))
      state->pending.items[kept++] = *other;
  state->pending.count = kept;

  unit->usual_burst = TS_MAX(unit->usual_burst, unit->burst_end - unit->burst_start);
  bool overdue = unit->core.call_deferred || unit->burst_end - unit->burst_start > unit->usual_burst / 4;
  size_t enough = overdue ? 2 : (size_t)array->options.threads * (unit->core.program_memory ? 1 : CORES_PER_THREAD);
  if (!is_worth_sharing(array, unit))
    ts_core_unit_run_out(array, unit);
  else if (unit->pending && kept >= enough)
    run_pending(array, state);
  else
    run_slice(array, unit, TS_MAX(SHORTEST_SLICE, TS_MIN(unit->usual_burst, TS_QUANTUM) / SLICES_PER_BURST));
  unit->burst_end = work_done(&unit->core);
}
