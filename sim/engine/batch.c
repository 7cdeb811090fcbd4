// Cores run ahead of the array, and on threads where that pays.
//
// Cores wake in different cycles, so there is seldom more than one to run at any event. A core whose bursts of work
// are long is therefore run only a little way, which shows that it makes no request before then, and joins a pending
// set. When time catches up with a pending core, the whole set runs in parallel if it is large enough; if not, that
// core alone goes a little further while others gather. Each core still meets the array in its own step, in order of
// cycle and rank, so none of this shows in the results.
//
// Not done: events and DMA copies while cores run. They stay on one thread, between batches.
#include "sim/engine/fast.h"

#include <string.h>

enum {
  SHORTEST_SHARED_BURST = 400, // cycles; below this, handing work to a thread costs more than doing it
  SHORTEST_SLICE = 48,
  SLICES_PER_BURST = 32,
  CORES_PER_THREAD = 2,
  LONGEST_REST = 1024, // bursts
  BLOCK_OVERRUN = 4,   // a slice of machine code runs on to the end of a block, so it starts this much shorter
};

static uint64_t work_done(const ts_core *core) { return core->cycle - core->skipped_cycles; }

static void run_slice(ts_array *array, ts_core_unit *unit, uint64_t cycles) {
  ts_core *core = &unit->core;
  uint64_t horizon = ts_core_unit_horizon(array, unit);
  uint64_t limit = TS_MAX(core->cycle, array->now) + (core->program_memory ? cycles / BLOCK_OVERRUN : cycles);
  core->defer_calls = true;
  core->events_heard = unit->actor.listeners[TS_EVENT_CORE_MARKER];
  core->stretch_to = horizon;
  ts_core_run(core, TS_MIN(limit, horizon));
  core->defer_calls = false;
  core->stretch_to = 0;
  if (ts_core_unit_can_run(unit) && !unit->pending) {
    unit->pending = true;
    TS_PUSH(&array->arena, &ts_fast_state_of(array)->pending, unit);
  }
}

// Whether this burst may be shared at all.
static bool may_share(ts_array *array) {
  if (array->options.threads == 1)
    return false;
  ts_fast_state *state = ts_fast_state_of(array);
  bool resting = state->bursts_whole;
  state->bursts_whole -= resting;
  return !resting;
}

// Slices cost time, so when they gather no second core, bursts are run whole for a while that grows.
static void note_company(ts_fast_state *state, size_t cores) {
  if (cores > 1) {
    state->lonely_slices = state->rest = 0;
  } else if (++state->lonely_slices > SLICES_PER_BURST) {
    state->lonely_slices = 0;
    state->bursts_whole = state->rest = TS_MIN(2 * state->rest + 1, LONGEST_REST);
  }
}

void ts_batch_core_resumed(ts_array *array, ts_core_unit *unit) {
  // Long bursts are remembered through the short ones between a loop's lock requests.
  unit->usual_burst = TS_MAX(unit->burst_end - unit->burst_start, unit->usual_burst - unit->usual_burst / 16);
  unit->burst_start = work_done(&unit->core);
  ts_request_kind after = unit->core.request.kind;
  bool word_by_word =
      unit->usual_burst < SHORTEST_SHARED_BURST && after >= TS_REQUEST_PUT_STREAM && after <= TS_REQUEST_GET_CASCADE;
  if (!word_by_word && may_share(array) && ts_core_unit_can_run(unit))
    run_slice(array, unit, unit->usual_burst >= SHORTEST_SHARED_BURST ? SHORTEST_SLICE : SHORTEST_SHARED_BURST);
  else
    ts_core_unit_run_out(array, unit);
  unit->burst_end = work_done(&unit->core);
}

static void run_job(void *context, size_t index) {
  ts_array *array = context;
  ts_core_unit *unit = ts_fast_state_of(array)->pending.items[index];
  unit->core.in_company = true;
  ts_core_unit_run_out(array, unit);
  unit->core.in_company = unit->pending = false;
  unit->burst_end = work_done(&unit->core);
}

// A core that would leave threads idle is kept for the next batch, unless it is the one that is due.
static void run_pending(ts_array *array, ts_fast_state *state, const ts_core_unit *due) {
  ts_core_unit **units = state->pending.items;
  size_t count = state->pending.count, threads = array->options.threads;
  size_t taken = count < threads ? count : count - count % threads;
  for (size_t i = taken; i < count; i++)
    if (units[i] == due) {
      ts_core_unit *first = units[0];
      units[0] = units[i], units[i] = first;
    }
  ts_crew_run(&array->crew, threads, run_job, array, taken);
  for (size_t i = 0; i < taken; i++)
    if (state->pending.items[i]->core.call_deferred) // a call that must have no company
      run_slice(array, state->pending.items[i], SHORTEST_SLICE);
  units = state->pending.items;
  memmove(units, units + taken, (state->pending.count -= taken) * sizeof *units);
}

void ts_batch_core_due(ts_array *array, ts_core_unit *unit) {
  ts_fast_state *state = ts_fast_state_of(array);
  size_t kept = 0;
  TS_EACH(other, &state->pending)
    if (((*other)->pending = ts_core_unit_can_run(*other)))
      state->pending.items[kept++] = *other;
  state->pending.count = kept;
  note_company(state, kept);

  unit->usual_burst = TS_MAX(unit->usual_burst, unit->burst_end - unit->burst_start);
  bool overdue = unit->core.call_deferred || unit->burst_end - unit->burst_start > unit->usual_burst / 4;
  size_t enough = overdue ? 2 : (size_t)array->options.threads * (unit->core.program_memory ? 1 : CORES_PER_THREAD);
  if (!may_share(array))
    ts_core_unit_run_out(array, unit);
  else if (unit->usual_burst < SHORTEST_SHARED_BURST)
    run_slice(array, unit, SHORTEST_SHARED_BURST);
  else if (unit->pending && kept >= enough)
    run_pending(array, state, unit);
  else
    run_slice(array, unit, TS_MAX(SHORTEST_SLICE, TS_MIN(unit->usual_burst, TS_QUANTUM) / SLICES_PER_BURST));
  unit->burst_end = work_done(&unit->core);
}
