#include "sim/array/job.h"
#include "sim/array/names.h"

#include <string.h>

static ts_loc request_loc(ts_array *array, ts_core_unit *unit, const ts_request *request) {
  return request->loc ? *request->loc : ts_actor_loc(array, &unit->actor);
}

uint64_t ts_core_unit_horizon(const ts_array *array, const ts_core_unit *unit) {
  return TS_MIN((array->now / TS_QUANTUM + 1) * TS_QUANTUM, unit->halt_at);
}

static bool is_posted_kind(ts_request_kind kind) { return kind == TS_REQUEST_RELEASE || kind == TS_REQUEST_EVENT; }

// A disabled core finishes what it has run ahead to, and then holds its next request.
static bool has_request(const ts_core_unit *unit) {
  const ts_core *core = &unit->core;
  return unit->state == TS_CORE_RUNNING && core->request.kind && !core->answered && unit->halt_at == TS_NEVER;
}

void ts_core_unit_schedule(ts_array *array, ts_core_unit *unit) {
  if (unit->next_posted < unit->core.posted_count)
    ts_wake(array, &unit->actor, unit->core.posted[unit->next_posted].cycle);
  else if (has_request(unit) || ts_core_unit_can_run(unit))
    ts_wake(array, &unit->actor, unit->core.cycle);
}

void ts_core_unit_run_out(ts_array *array, ts_core_unit *unit) {
  uint64_t horizon = ts_core_unit_horizon(array, unit);
  if (ts_core_unit_can_run(unit) && (unit->core.cycle < horizon || unit->core.call_deferred))
    ts_core_run(&unit->core, horizon);
}

void ts_core_units_catch_up(ts_array *array) {
  TS_EACH(actor, &array->actors) {
    ts_core_unit *unit = (ts_core_unit *)*actor;
    if ((*actor)->kind != TS_ACTOR_CORE || unit->state != TS_CORE_RUNNING || *actor == array->stepping)
      continue;
    ts_core *core = &unit->core;
    if (core->call_deferred)
      ts_core_unit_run_out(array, unit);
    for (const ts_posted *next; unit->next_posted < core->posted_count; unit->next_posted++)
      if ((next = &core->posted[unit->next_posted])->request.kind != TS_REQUEST_EVENT || next->cycle >= array->now)
        break;
    if (unit->actor.wake > array->now)
      ts_core_unit_schedule(array, unit);
  }
}

static void answer(ts_array *array, ts_core_unit *unit, uint64_t cycle) {
  unit->state = TS_CORE_RUNNING;
  unit->core.cycle = cycle;
  unit->core.answered = true;
  ts_set_activity(array, &unit->actor, TS_BUSY, NULL);
  array->engine->core_resumed(array, unit);
}

static void wake_with_answer(ts_array *array, ts_core_unit *unit, uint64_t cycle) {
  answer(array, unit, cycle);
  ts_core_unit_schedule(array, unit);
}

// Locks.

static void granted(ts_array *array, ts_actor *actor) {
  wake_with_answer(array, (ts_core_unit *)actor, array->now + ts_jittered(array, array->timing->core_wake));
}

ts_lock *ts_core_unit_lock(const ts_core_unit *unit, uint32_t id) {
  enum { LOCKS_PER_WINDOW = 16 };
  uint32_t window = id / LOCKS_PER_WINDOW;
  return window < TS_CORE_WINDOWS && unit->neighbours[window] ? &unit->neighbours[window]->locks[id % LOCKS_PER_WINDOW]
                                                              : NULL;
}

static ts_lock *find_lock(ts_array *array, ts_core_unit *unit, const ts_request *request) {
  ts_lock *lock = ts_core_unit_lock(unit, request->index);
  if (lock)
    return lock;
  ts_array_fault(array, "lock-out-of-range", request_loc(array, unit, request),
                 "%s uses lock id %u, and has no neighbour with such a lock", ts_actor_name(array, &unit->actor),
                 request->index);
  return NULL;
}

static void publish_touches(ts_array *array, ts_core_unit *unit, uint32_t count) {
  if (count > unit->next_touch)
    ts_emit(array, (ts_event){TS_EVENT_CORE_ACCESS, &unit->actor, unit->core.touches.items + unit->next_touch,
                              count - unit->next_touch});
  unit->next_touch = count;
}

static void apply_posted(ts_array *array, ts_core_unit *unit, const ts_request *request) {
  ts_lock *lock = request->kind == TS_REQUEST_RELEASE ? find_lock(array, unit, request) : NULL;
  array->last_activity = array->now;
  if (lock)
    ts_lock_release(array, lock, &unit->actor, request->value, request->loc);
  else if (request->kind == TS_REQUEST_EVENT)
    ts_emit(array, (ts_event){TS_EVENT_CORE_MARKER, &unit->actor, NULL, request->index});
}

// Streams. A word that moves at once wakes the core in the next cycle, having cost it no stall.

static void start_stream(ts_array *array, ts_core_unit *unit) {
  const ts_request *request = &unit->core.request;
  bool puts = request->kind == TS_REQUEST_PUT_STREAM;
  if (request->index >= unit->actor.tile->model->ports[TS_MASTER][TS_BUNDLE_CORE].count) {
    ts_array_fault(array, "no-such-port", request_loc(array, unit, request), "%s has no stream port %u",
                   ts_actor_name(array, &unit->actor), request->index);
    return;
  }
  ts_core_unit_with_ports(array, unit->actor.tile);
  ts_mover *mover = &(puts ? unit->outputs : unit->inputs)[request->index];
  unit->word = request->value;
  ts_walk_words(&unit->walk, &unit->word);
  ts_set_activity(array, &unit->actor, TS_STREAMING, mover);
  if (puts && request->tlast)
    ts_pipe_end_after(unit->pipes[request->index], 1);
  ts_job_start(array, mover, (ts_job){1, &unit->walk, &unit->pipes[request->index], puts, !puts}, array->now);
  if (request->non_blocking)
    ts_wake(array, &unit->actor, array->now + 1);
}

static void finish_stream(ts_array *array, ts_core_unit *unit) {
  ts_request *request = &unit->core.request;
  ts_mover *mover = unit->actor.culprit;
  if (request->non_blocking) {
    ts_job_cancel(array, mover);
    request->refused = !mover->moved;
  }
  if (!request->refused) {
    ts_job_finish(array, mover);
    array->last_activity = array->now;
  }
  request->value = (int32_t)unit->word;
  request->tlast = mover->met_tlast;
  answer(array, unit, array->now - 1);
}

// Cascade. AIE1's runs east along the first row of cores, west along the next, and so on up.

ts_tile *ts_cascade_neighbour(ts_array *array, const ts_tile *tile, bool downstream) {
  ts_coord at = tile->at;
  int sign = downstream ? 1 : -1;
  if (ts_field_max(tile->registers, TS_CASCADE_TO_EAST)) {
    bool sideways =
        ts_field_get(tile->registers, downstream ? TS_CASCADE_TO_EAST : TS_CASCADE_FROM_WEST, tile->cascade_control);
    at = sideways ? (ts_coord){at.column + sign, at.row} : (ts_coord){at.column, at.row - sign};
  } else {
    at.column += at.row % 2 ? sign : -sign;
    if (!ts_device_contains(array->device, at))
      at = (ts_coord){tile->at.column, at.row + sign};
  }
  ts_tile *neighbour = ts_tile_at(array, at);
  return neighbour && neighbour->kind == TS_TILE_CORE ? neighbour : NULL;
}

// The core at the other end, if both are set to face each other.
static ts_core_unit *cascade_partner(ts_array *array, ts_core_unit *unit, bool downstream) {
  const ts_tile *tile = unit->actor.tile;
  struct ts_cascade_end *known = &unit->cascade_ends[downstream];
  if (TS_LIKELY(known->partner && known->own_control == tile->cascade_control &&
                known->other_control == known->partner->actor.tile->cascade_control))
    return known->partner;
  const ts_tile *other = ts_cascade_neighbour(array, tile, downstream);
  if (!other || ts_cascade_neighbour(array, other, !downstream) != tile)
    return NULL;
  *known = (struct ts_cascade_end){other->core, tile->cascade_control, other->cascade_control};
  return other->core;
}

// Returns the cycle at which the core goes on, or TS_NEVER if it must wait.
static uint64_t try_cascade(ts_array *array, ts_core_unit *unit) {
  bool puts = unit->core.request.kind == TS_REQUEST_PUT_CASCADE;
  ts_core_unit *partner = cascade_partner(array, unit, puts), *sender = puts ? unit : partner;
  uint64_t held = sender ? sender->cascade_put - sender->cascade_taken : 0, resume = array->now;
  if (puts ? held == array->timing->cascade_depth : !held)
    return TS_NEVER;
  __typeof__(*sender->cascade) *slot =
      &sender->cascade[(puts ? sender->cascade_put++ : sender->cascade_taken++) % TS_LONGEST_CASCADE];
  memcpy(puts ? slot->bytes : unit->core.wide, puts ? unit->core.wide : slot->bytes, TS_CASCADE_BYTES);
  if (puts)
    slot->ready = array->now + array->timing->cascade_latency;
  else
    resume = TS_MAX(resume, slot->ready);
  ts_emit(array, (ts_event){puts ? TS_EVENT_CASCADE_PUT : TS_EVENT_CASCADE_GET, &unit->actor, sender});
  if (partner && partner->actor.activity == TS_WAIT_CASCADE && partner->actor.culprit == unit->actor.tile)
    ts_wake(array, &partner->actor, array->now + 1);
  return resume;
}

static void use_cascade(ts_array *array, ts_core_unit *unit) {
  uint64_t resume = try_cascade(array, unit);
  bool puts = unit->core.request.kind == TS_REQUEST_PUT_CASCADE;
  array->last_activity = array->now;
  if (resume == TS_NEVER)
    ts_set_activity(array, &unit->actor, TS_WAIT_CASCADE, ts_cascade_neighbour(array, unit->actor.tile, puts));
  else
    answer(array, unit, resume);
}

static void report_fault(ts_array *array, ts_core_unit *unit) {
  ts_diag fault = unit->core.fault;
  fault.loc = fault.loc.source ? fault.loc : ts_actor_loc(array, &unit->actor);
  fault.message = ts_format(&array->arena, "%s: %s", ts_actor_name(array, &unit->actor), fault.message);
  if (!array->ended)
    ts_diags_add(array->diags, fault);
  array->ended = true;
}

static void use_tile_register(ts_array *array, ts_core_unit *unit) {
  ts_request *request = &unit->core.request;
  uint32_t address = ts_address(array->device, unit->actor.tile->at, request->index);
  if (request->kind == TS_REQUEST_READ_TILE)
    request->value = (int32_t)ts_read_register(array, address);
  else
    ts_write_register(array, address, request->value);
  answer(array, unit, array->now);
}

static void serve(ts_array *array, ts_core_unit *unit) {
  const ts_request *request = &unit->core.request;
  publish_touches(array, unit, unit->core.touches.count);
  unit->core.touches.count = unit->next_touch = 0;
  unit->core.posted_count = unit->next_posted = 0; // only now, so that both engines fill the list alike
  unit->state = TS_CORE_BLOCKED;
  if (!request->non_blocking)
    array->last_activity = array->now;
  if (is_posted_kind(request->kind)) {
    apply_posted(array, unit, request);
    answer(array, unit, array->now + (request->kind == TS_REQUEST_RELEASE));
  } else if (request->kind == TS_REQUEST_ACQUIRE) {
    ts_lock *lock = find_lock(array, unit, request);
    if (lock && ts_lock_acquire(array, lock, &unit->waiter, request->value))
      answer(array, unit, array->now + array->timing->lock_stall);
  } else if (request->kind == TS_REQUEST_PUT_STREAM || request->kind == TS_REQUEST_GET_STREAM) {
    start_stream(array, unit);
  } else if (request->kind == TS_REQUEST_PUT_CASCADE || request->kind == TS_REQUEST_GET_CASCADE) {
    use_cascade(array, unit);
  } else if (request->kind == TS_REQUEST_READ_TILE || request->kind == TS_REQUEST_WRITE_TILE) {
    use_tile_register(array, unit);
  } else {
    if (request->kind == TS_REQUEST_FAULT)
      report_fault(array, unit);
    unit->state = TS_CORE_DONE;
    ts_set_activity(array, &unit->actor, TS_IDLE, NULL);
  }
}

static void step(ts_array *array, ts_actor *actor) {
  ts_core_unit *unit = (ts_core_unit *)actor;
  ts_core *core = &unit->core;
  if (actor->activity == TS_STREAMING)
    finish_stream(array, unit);
  else if (actor->activity == TS_WAIT_CASCADE)
    use_cascade(array, unit);
  while (!array->ended) {
    if (unit->next_posted < core->posted_count) {
      if (core->posted[unit->next_posted].cycle > array->now)
        break;
      publish_touches(array, unit, core->posted[unit->next_posted].touches);
      apply_posted(array, unit, &core->posted[unit->next_posted++].request);
    } else if (core->cycle <= array->now && has_request(unit)) {
      serve(array, unit);
    } else if (core->cycle <= array->now && ts_core_unit_can_run(unit)) {
      array->engine->core_due(array, unit);
    } else {
      break;
    }
  }
  ts_core_unit_schedule(array, unit);
}

void ts_core_unit_reset(ts_array *array, ts_core_unit *unit) {
  if (unit->state == TS_CORE_OFF)
    return;
  ts_core_unit_run_out(array, unit);
  if (unit->actor.activity == TS_STREAMING)
    ts_job_cancel(array, unit->actor.culprit);
  ts_lock_give_up(&unit->waiter);
  ts_core_reset(&unit->core);
  unit->state = TS_CORE_OFF;
  unit->next_posted = unit->next_touch = 0;
  unit->cascade_taken = unit->cascade_put;
  ts_set_activity(array, &unit->actor, TS_IDLE, NULL);
  ts_wake(array, &unit->actor, TS_NEVER);
  ts_emit(array, (ts_event){TS_EVENT_CORE_CONTROL, array->stepping, unit, 0});
}

static void start(ts_array *array, ts_core_unit *unit) {
  ts_core *core = &unit->core;
  core->config = array->config;
  core->program = NULL;
  TS_EACH(program, &array->config->programs)
    if (program->col == core->col && program->row == core->row)
      core->program = program;
  if (!core->program && !core->program_memory) {
    ts_array_fault(array, "no-program", ts_origin_loc(array->origin), "%s is enabled, but has no program",
                   ts_actor_name(array, &unit->actor));
    return;
  }
  unit->state = TS_CORE_RUNNING;
  core->cycle = array->now + ts_jittered(array, array->timing->core_start);
  unit->burst_start = unit->burst_end = core->cycle - core->skipped_cycles;
  ts_set_activity(array, &unit->actor, TS_BUSY, NULL);
  ts_emit(array, (ts_event){TS_EVENT_CORE_CONTROL, array->stepping, unit, 1});
}

void ts_core_unit_control(ts_array *array, ts_core_unit *unit, bool enable, bool reset) {
  if (reset) {
    ts_core_unit_reset(array, unit);
  } else if (!enable) {
    unit->halt_at = ts_core_unit_horizon(array, unit);
  } else {
    unit->halt_at = TS_NEVER;
    if (unit->state == TS_CORE_OFF)
      start(array, unit);
    ts_core_unit_schedule(array, unit);
  }
}

ts_core_unit *ts_core_unit_at(ts_array *array, ts_tile *tile) {
  if (tile->core)
    return tile->core;
  ts_core_unit *unit = tile->core = ts_alloc_aligned(&array->arena, sizeof *unit, _Alignof(ts_core_unit));
  ts_actor_init(array, &unit->actor, TS_ACTOR_CORE, tile, 0, step);
  unit->waiter = (ts_lock_waiter){.actor = &unit->actor, .granted = granted};
  unit->halt_at = TS_NEVER;
  unit->core = (ts_core){array->device,
                         tile->at.column,
                         tile->at.row,
                         array->engine->reference,
                         .window_base = tile->model->window_base,
                         .window_shift = __builtin_ctz(tile->model->memory_bytes),
                         .program_bytes = tile->model->program_bytes,
                         .codes = &array->codes,
                         .host_kernels = array->options.kernels,
                         .thorough = array->options.strict};
  for (int window = 0; window < TS_CORE_WINDOWS; window++) {
    ts_coord owner;
    if (ts_window_tile(array->device, tile->at, window, &owner))
      unit->core.windows[window] = (unit->neighbours[window] = ts_tile_at(array, owner))->memory;
  }
  return unit;
}

ts_core_unit *ts_core_unit_with_ports(ts_array *array, ts_tile *tile) {
  ts_core_unit *unit = ts_core_unit_at(array, tile);
  for (int port = 0; port < TS_CORE_PORTS && !unit->pipes[port]; port++) {
    ts_mover_init(array, &unit->inputs[port], &unit->actor, true);
    ts_mover_init(array, &unit->outputs[port], &unit->actor, false);
    unit->pipes[port] = ts_pipe_create(array, &unit->actor);
  }
  return unit;
}
