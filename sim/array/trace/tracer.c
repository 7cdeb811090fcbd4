#include "sim/array/trace/tracer.h"

#include "sim/array/job.h"
#include "sim/array/names.h"

enum {
  BROADCAST_UP = 2, // cycles per tile, S: mlir-aie's benchmarks 09 to 11
  BROADCAST_ACROSS = 4,
};

static uint32_t field(const ts_trace_module *module, const char *name) {
  const ts_trace_field *found = ts_trace_field_named(name);
  return module->registers[found->in] >> found->lsb & ((1u << found->width) - 1);
}

static int byte_of(const ts_trace_module *module, int first_register, int index) {
  return (int)(module->registers[first_register + index / 4] >> 8 * (index % 4) & 0xff);
}

// The module is due again when the answer changes.
static bool is_raised(ts_trace_module *module, int number, uint64_t cycle) {
  uint64_t from = module->raised[number].from, to = module->raised[number].to;
  if (cycle < to)
    module->due = TS_MIN(module->due, cycle < from ? from : to);
  return from <= cycle && cycle < to;
}

void ts_wake_tracer(ts_array *array, uint64_t cycle) {
  if (cycle != TS_NEVER && cycle + 1 < array->tracer->actor.wake)
    ts_wake(array, &array->tracer->actor, cycle + 1);
}

// Packets.

static void send_next(ts_array *array, ts_trace_module *module) {
  if (module->mover.active || !module->encoder || !ts_trace_take_payload(module->encoder, module->packet + 1))
    return;
  module->packet[0] = ts_packet_header(module->actor.tile->at, field(module, "ID"), field(module, "Packet_Type"), 0);
  ts_walk_words(&module->walk, module->packet);
  ts_pipe_end_after(module->pipe, TS_TRACE_PACKET_WORDS);
  ts_job_start(array, &module->mover, (ts_job){TS_TRACE_PACKET_WORDS, &module->walk, &module->pipe, 1}, array->now);
}

static void packet_sent(ts_array *array, ts_actor *actor) {
  ts_trace_module *module = (ts_trace_module *)actor;
  ts_job_finish(array, &module->mover);
  send_next(array, module);
}

// Sampling.

// Combinations 0 and 1 each take two events, and 2 takes those two.
static void derive_events(ts_trace_module *module, uint64_t cycle) {
  enum { NOT_SECOND = 1, OR = 2, RISING = 2, FALLING = 4 };
  bool inputs[6];
  for (int i = 0; i < 4; i++)
    inputs[i] = is_raised(module, byte_of(module, TS_TRACE_COMBO_INPUTS, i), cycle);
  for (int i = 0; i < 3; i++) {
    int logic = byte_of(module, TS_TRACE_COMBO_CONTROL, i);
    bool first = inputs[2 * i], second = inputs[2 * i + 1] != (logic & NOT_SECOND),
         up = logic & OR ? first || second : first && second;
    if (i < 2)
      inputs[4 + i] = up;
    ts_hold_trace_event(module, TS_RAISE_COMBO, i, up);
  }
  for (int i = 0; i < 2; i++) {
    bool input = is_raised(module, byte_of(module, TS_TRACE_EDGE_CONTROL, 2 * i), cycle);
    int triggers = byte_of(module, TS_TRACE_EDGE_CONTROL, 2 * i + 1);
    if (input != module->edge_inputs[i])
      module->due = cycle + 1;
    ts_hold_trace_event(module, TS_RAISE_EDGE, i,
                        input != module->edge_inputs[i] && (triggers & (input ? RISING : FALLING)));
    module->edge_inputs[i] = input;
  }
}

static void broadcast(ts_array *array, const ts_trace_module *from, int channel, uint64_t cycle) {
  TS_EACH(each, &array->tracer->modules) {
    ts_coord source = from->actor.tile->at, to = (*each)->actor.tile->at;
    uint64_t arrival = cycle + 1 + BROADCAST_UP * __builtin_abs(to.row - source.row) +
                       BROADCAST_ACROSS * __builtin_abs(to.column - source.column);
    ts_raise_trace_event(array, *each, (*each)->numbers[TS_RAISE_BROADCAST][channel], arrival, arrival + 1);
  }
}

static void sample(ts_array *array, ts_trace_module *module, uint64_t cycle) {
  enum { START_EVENT = 2, STOP_EVENT = 3, RESET_EVENT = 1 }; // bytes of their registers
  module->due = TS_NEVER;
  derive_events(module, cycle);
  for (int channel = 0; channel < TS_BROADCASTS; channel++) {
    int number = byte_of(module, TS_TRACE_BROADCAST + channel, 0);
    bool up = number && is_raised(module, number, cycle);
    if (up && !module->forwarded[channel])
      broadcast(array, module, channel, cycle);
    module->forwarded[channel] = up;
  }
  if (module->timer_held)
    module->timer_zero = cycle - 1;
  if ((module->timer_held = is_raised(module, byte_of(module, TS_TRACE_TIMER, RESET_EVENT), cycle)))
    module->timer_zero = cycle;
  bool was_tracing = module->tracing;
  if (!module->tracing && module->encoder &&
      is_raised(module, byte_of(module, TS_TRACE_CONTROL0, START_EVENT), cycle)) {
    module->tracing = true;
    module->sampled_to = cycle + 1;
    module->slots = 0;
    ts_trace_begin(module->encoder, cycle - module->timer_zero);
  } else if (module->tracing) {
    ts_trace_record(module->encoder, module->slots, cycle - module->sampled_to); // while the tracer slept
    module->sampled_to = cycle + 1;
    module->slots = 0;
    for (int slot = 0; slot < TS_TRACE_SLOTS; slot++)
      module->slots |= is_raised(module, byte_of(module, TS_TRACE_EVENTS0, slot), cycle) << slot;
    ts_trace_record(module->encoder, module->slots, 1);
    if (!(module->tracing = !is_raised(module, byte_of(module, TS_TRACE_CONTROL0, STOP_EVENT), cycle)))
      ts_trace_end(module->encoder);
  }
  if (module->tracing != was_tracing)
    module->due = cycle + 1;
}

// The tracer steps first in a cycle, and looks at the cycle before. To look more often would change nothing.
static void step(ts_array *array, ts_actor *actor) {
  uint64_t cycle = array->now - 1;
  (void)actor;
  TS_EACH(each, &array->tracer->modules) {
    ts_trace_module *module = *each;
    if (module->streams_due <= cycle)
      ts_sample_trace_streams(array, module);
    if (module->due <= cycle)
      sample(array, module, cycle);
    ts_wake_tracer(array, TS_MIN(module->due, module->streams_due));
  }
  TS_EACH(module, &array->tracer->modules)
    send_next(array, *module);
}

// Registers.

uint32_t ts_inert_register(const ts_array *array, const ts_tile *tile, uint32_t offset) {
  const uint32_t *value = ts_map_get_int(&tile->inert, ts_address(array->device, tile->at, offset));
  return value ? *value : 0;
}

static uint32_t offset_of(ts_trace_unit unit, int index) {
  return ts_trace_register_offset(unit, TS_MIN(index, TS_TRACE_BROADCAST)) + 4 * TS_MAX(index - TS_TRACE_BROADCAST, 0);
}

static ts_trace_unit unit_of(const ts_tile *tile, int port) {
  return tile->kind == TS_TILE_CORE  ? (port ? TS_UNIT_MEMORY : TS_UNIT_CORE)
         : tile->kind == TS_TILE_MEM ? TS_UNIT_MEM_TILE
                                     : TS_UNIT_SHIM;
}

// The family of an event, or -1 if nothing raises it.
static int family_of(const ts_trace_module *module, int number) {
  for (int family = 0; number && family < TS_TRACE_FAMILY_COUNT; family++)
    if (memchr(module->numbers[family], number, sizeof module->numbers[family]))
      return family;
  return -1;
}

// Streams are looked at only for the events that are used.
static void watch(ts_trace_module *module, int number) {
  int family = family_of(module, number);
  if (family == TS_RAISE_STREAM_STALL || family == TS_RAISE_STREAM_WAIT)
    module->watched |= TS_WATCHES_STALLS;
  for (int slot = 0; family >= TS_RAISE_PORT_IDLE && family <= TS_RAISE_PORT_TLAST && slot < TS_TRACE_SLOTS; slot++)
    module->watched |= (module->numbers[family][slot] == number) << slot;
}

static void read_registers(ts_array *array, ts_trace_module *module) {
  for (int i = 0; i < (int)TS_COUNT(module->registers); i++)
    module->registers[i] = ts_inert_register(array, module->actor.tile, offset_of(module->unit, i));
  if (field(module, "Trace_Start_Event") && !module->encoder)
    module->encoder = TS_NEW(&array->arena, ts_trace_encoder);
  module->watched = 0;
  for (int slot = 0; slot < TS_TRACE_SLOTS; slot++)
    watch(module, byte_of(module, TS_TRACE_EVENTS0, slot));
  for (int i = 0; i < 4; i++) {
    watch(module, byte_of(module, TS_TRACE_COMBO_INPUTS, i));
    watch(module, byte_of(module, TS_TRACE_EDGE_CONTROL, i & 2));
    watch(module, byte_of(module, TS_TRACE_CONTROL0, i | 2));
  }
  for (int channel = 0; channel < TS_BROADCASTS; channel++)
    watch(module, byte_of(module, TS_TRACE_BROADCAST + channel, 0));
  module->streams_due = array->now;
  ts_raise_present_levels(array, module);
}

static ts_trace_module *module_at(ts_array *array, ts_tile *tile, int port) {
  if (tile->trace_modules[port])
    return tile->trace_modules[port];
  ts_trace_module *module = tile->trace_modules[port] = TS_NEW(&array->arena, ts_trace_module);
  ts_actor_init(array, &module->actor, TS_ACTOR_TRACE, tile, port, packet_sent);
  ts_mover_init(array, &module->mover, &module->actor, false);
  module->unit = unit_of(tile, port);
  module->pipe = ts_pipe_create(array, &module->actor);
  ts_number_trace_events(module);
  TS_PUSH(&array->arena, &array->tracer->modules, module);
  array->routes_stale = true;
  return module;
}

// Broadcasts may have been set up before any unit was.
static void create_tracer(ts_array *array) {
  ts_tracer *tracer = array->tracer = TS_NEW(&array->arena, ts_tracer);
  ts_actor_init(array, &tracer->actor, TS_ACTOR_TRACE, NULL, 0, step);
  tracer->observer = (ts_observer){ts_notice_for_trace, ~(1u << TS_EVENT_CORE_ACCESS)};
  ts_core_units_catch_up(array);
  ts_array_observe(array, &tracer->observer);
  for (int i = 0; i < ts_tile_count(array->device); i++)
    for (int port = 0; array->tiles[i] && port < 1 + (array->tiles[i]->kind == TS_TILE_CORE); port++)
      for (int channel = 0; channel < TS_BROADCASTS; channel++)
        if (ts_inert_register(array, array->tiles[i],
                              offset_of(unit_of(array->tiles[i], port), TS_TRACE_BROADCAST + channel)))
          read_registers(array, module_at(array, array->tiles[i], port));
}

void ts_trace_register_written(ts_array *array, ts_tile *tile, uint32_t offset, uint32_t value) {
  for (int port = 0; port < 1 + (tile->kind == TS_TILE_CORE); port++) {
    ts_trace_unit unit = unit_of(tile, port);
    if (!array->tracer && value && offset == offset_of(unit, TS_TRACE_CONTROL0)) {
      if (array->device->arch != TS_AIE2 && array->device->arch != TS_AIE2P) {
        ts_array_unmodelled(array, ts_origin_loc(array->origin), "the trace units of %s", array->device->name);
        return;
      }
      create_tracer(array);
    }
    for (int i = 0; array->tracer && i < TS_TRACE_BROADCAST + TS_BROADCASTS; i++) {
      if (offset != offset_of(unit, i))
        continue;
      ts_trace_module *module = module_at(array, tile, port);
      read_registers(array, module);
      if (i == TS_TRACE_GENERATE)
        ts_raise_trace_event(array, module, (int)(value % TS_TRACE_EVENTS), array->now, array->now + 1);
    }
  }
}

ts_pipe *ts_trace_pipe(const ts_tile *tile, int port) {
  return port < 2 && tile->trace_modules[port] ? tile->trace_modules[port]->pipe : NULL;
}

bool ts_drops_trace(ts_array *array, const ts_channel *channel) {
  const ts_actor *sender = channel->direction == TS_S2MM ? ts_sender(&channel->mover) : NULL;
  bool drops = sender && sender->kind == TS_ACTOR_TRACE && channel->actor.tile->kind == TS_TILE_SHIM;
  if (drops)
    array->tracer->dropper = channel;
  return drops;
}

void ts_trace_reset(ts_array *array, ts_actor *actor) {
  ts_trace_module *module = (ts_trace_module *)actor;
  if (!actor->tile)
    return;
  if (module->mover.active)
    ts_job_cancel(array, &module->mover);
  ts_wake(array, actor, TS_NEVER);
  module->tracing = false;
  if (module->encoder)
    module->encoder->bytes = module->encoder->sent_words = 0;
}

void ts_describe_trace_gaps(ts_array *array, ts_text *out) {
  ts_text silent = {out->arena};
  if (!array->tracer)
    return;
  if (array->tracer->dropper)
    ts_putf(out, "trace    packets were dropped: %s points outside every host buffer\n",
            ts_actor_name(array, &array->tracer->dropper->actor));
  TS_EACH(each, &array->tracer->modules) {
    const ts_trace_module *module = *each;
    if (!module->encoder)
      continue;
    const char *unit = ts_actor_name(array, &module->actor);
    if (module->encoder->overflowed)
      ts_putf(out, "trace    %s lost frames: its packets could not leave, or its buffer in DDR is full\n", unit);
    if (module->unit == TS_UNIT_CORE && field(module, "Mode"))
      ts_putf(out, "trace    %s asks for a program-counter mode, which is not modelled; it holds event times\n", unit);
    for (int slot = 0; slot < TS_TRACE_SLOTS; slot++) {
      int number = byte_of(module, TS_TRACE_EVENTS0, slot);
      const char *name = ts_format(out->arena, " %s ", ts_trace_event_name(out->arena, module->unit, number));
      if (number > 1 && family_of(module, number) < 0 && !strstr(ts_text_string(&silent), name))
        ts_put(&silent, name + (silent.count > 0));
    }
  }
  if (silent.count)
    ts_putf(out, "trace    not modelled, so never raised:%.*s\n", (int)silent.count - 1, silent.items);
}
