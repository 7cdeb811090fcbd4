// From what happens in the array to the hardware's numbered events.
#include "sim/array/array.h"
#include "sim/array/trace/tracer.h"

#include <stdio.h>

// The units spell one event in several ways. In a name, `#` is the member's number; a DMA's members are the two
// selected S2MM channels and then the two MM2S channels, and `*` is their direction.
static const struct {
  ts_trace_family family;
  const char *name;
} NAMES[] = {
    // clang-format off
    {TS_RAISE_ACTIVE, "ACTIVE"}, {TS_RAISE_DISABLED, "DISABLED"}, {TS_RAISE_LOCK_STALL, "LOCK_STALL"},
    {TS_RAISE_STREAM_STALL, "STREAM_STALL"}, {TS_RAISE_CASCADE_STALL, "CASCADE_STALL"}, {TS_RAISE_MARKER, "INSTR_EVENT_#"},
    {TS_RAISE_STREAM_GET, "INSTR_STREAM_GET"}, {TS_RAISE_STREAM_PUT, "INSTR_STREAM_PUT"},
    {TS_RAISE_CASCADE_GET, "INSTR_CASCADE_GET"}, {TS_RAISE_CASCADE_PUT, "INSTR_CASCADE_PUT"},
    {TS_RAISE_ACQUIRE_REQUEST, "INSTR_LOCK_ACQUIRE_REQ"}, {TS_RAISE_RELEASE_REQUEST, "INSTR_LOCK_RELEASE_REQ"},
    {TS_RAISE_START_TASK, "DMA_*_#_START_TASK"}, {TS_RAISE_START_TASK, "DMA_*_SEL#_START_TASK"},
    {TS_RAISE_FINISHED_BD, "DMA_*_#_FINISHED_BD"}, {TS_RAISE_FINISHED_BD, "DMA_*_SEL#_FINISHED_BD"},
    {TS_RAISE_FINISHED_TASK, "DMA_*_#_FINISHED_TASK"}, {TS_RAISE_FINISHED_TASK, "DMA_*_SEL#_FINISHED_TASK"},
    {TS_RAISE_STALLED_LOCK, "DMA_*_#_STALLED_LOCK"}, {TS_RAISE_STALLED_LOCK, "DMA_*_SEL#_STALLED_LOCK"},
    {TS_RAISE_STREAM_WAIT, "DMA_*_#_STREAM_STARVATION"}, {TS_RAISE_STREAM_WAIT, "DMA_*_SEL#_STREAM_STARVATION"},
    {TS_RAISE_STREAM_WAIT, "DMA_*_#_STREAM_BACKPRESSURE"}, {TS_RAISE_STREAM_WAIT, "DMA_*_SEL#_STREAM_BACKPRESSURE"},
    {TS_RAISE_ACQUIRED_EQUAL, "LOCK_#_ACQ_EQ"}, {TS_RAISE_ACQUIRED_EQUAL, "LOCK_SEL#_ACQ_EQ"},
    {TS_RAISE_ACQUIRED_AT_LEAST, "LOCK_#_ACQ_GE"}, {TS_RAISE_ACQUIRED_AT_LEAST, "LOCK_SEL#_ACQ_GE"},
    {TS_RAISE_RELEASED, "LOCK_#_REL"}, {TS_RAISE_RELEASED, "LOCK_SEL#_REL"},
    {TS_RAISE_PORT_IDLE, "PORT_IDLE_#"}, {TS_RAISE_PORT_RUNNING, "PORT_RUNNING_#"},
    {TS_RAISE_PORT_STALLED, "PORT_STALLED_#"}, {TS_RAISE_PORT_TLAST, "PORT_TLAST_#"},
    {TS_RAISE_COMBO, "COMBO_EVENT_#"}, {TS_RAISE_EDGE, "EDGE_DETECTION_EVENT_#"}, {TS_RAISE_USER, "USER_EVENT_#"},
    {TS_RAISE_BROADCAST, "BROADCAST_#"}, {TS_RAISE_BROADCAST, "BROADCAST_A_#"},
    // clang-format on
};

void ts_number_trace_events(ts_trace_module *module) {
  for (size_t i = 0; i < TS_COUNT(NAMES); i++) {
    bool of_dma = strchr(NAMES[i].name, '*');
    for (int member = 0; member < (of_dma ? 4 : strchr(NAMES[i].name, '#') ? TS_BROADCASTS : 1); member++) {
      char name[64], *end = name;
      for (const char *at = NAMES[i].name; *at; at++)
        end += *at == '*'   ? sprintf(end, "%s", ts_direction_name(member / 2))
               : *at == '#' ? sprintf(end, "%d", of_dma ? member % 2 : member)
                            : sprintf(end, "%c", *at);
      int number = ts_trace_event_named(module->unit, name);
      if (number > 0)
        module->numbers[NAMES[i].family][member] = (uint8_t)number;
    }
  }
}

void ts_raise_trace_event(ts_array *array, ts_trace_module *module, int number, uint64_t from, uint64_t to) {
  if (!number)
    return;
  if (from > module->raised[number].to)
    module->raised[number].from = from;
  module->raised[number].to = to;
  module->due = TS_MIN(module->due, array->now);
  ts_wake_tracer(array, array->now);
}

static void pulse(ts_array *array, ts_trace_module *module, ts_trace_family family, int member, uint64_t cycle) {
  if (module)
    ts_raise_trace_event(array, module, module->numbers[family][member], cycle, cycle + 1);
}

// A level that falls stays up until `end`.
static void set_level(ts_array *array, ts_trace_module *module, ts_trace_family family, int member, bool up,
                      uint64_t end) {
  int number = module->numbers[family][member];
  if (up != (module->raised[number].to == TS_NEVER))
    ts_raise_trace_event(array, module, number, array->now, up ? TS_NEVER : end);
}

// A core tile's memory, locks and DMA are in its second module.
static ts_trace_module *memory_module(const ts_tile *tile) { return tile->trace_modules[tile->kind == TS_TILE_CORE]; }

// The channel behind a member of the DMA's families.
static ts_channel *selected_channel(const ts_array *array, const ts_tile *tile, int member) {
  enum { SELECTION_BITS = 7 };
  int index = member % 2;
  if (tile->kind == TS_TILE_MEM)
    index = (int)(ts_inert_register(array, tile, TS_MEM_TILE_DMA_SELECTION) >> 8 * member & SELECTION_BITS);
  return index < tile->model->channels ? tile->channels[member / 2][index] : NULL;
}

static void notice_channel(ts_array *array, const ts_event *event) {
  const ts_actor *actor = event->actor;
  ts_trace_module *module = memory_module(actor->tile);
  for (int member = 0; module && member < 4; member++) {
    if ((const ts_actor *)selected_channel(array, actor->tile, member) != actor)
      continue;
    set_level(array, module, TS_RAISE_STALLED_LOCK, member, actor->activity == TS_WAIT_LOCK, array->now);
    if (event->kind == TS_EVENT_TASK_START || event->kind == TS_EVENT_TASK_END)
      pulse(array, module, event->kind == TS_EVENT_TASK_START ? TS_RAISE_START_TASK : TS_RAISE_FINISHED_TASK, member,
            array->now);
    else if (event->kind == TS_EVENT_BD_END)
      pulse(array, module, TS_RAISE_FINISHED_BD, member, array->now);
  }
}

static void set_core_levels(ts_array *array, ts_trace_module *module, const ts_core_unit *unit) {
  ts_activity activity = unit->actor.activity;
  uint64_t resumes = activity == TS_BUSY ? TS_MAX(unit->core.cycle, array->now) : array->now;
  set_level(array, module, TS_RAISE_LOCK_STALL, 0, activity == TS_WAIT_LOCK, resumes);
  set_level(array, module, TS_RAISE_CASCADE_STALL, 0, activity == TS_WAIT_CASCADE, resumes);
  set_level(array, module, TS_RAISE_ACTIVE, 0, activity != TS_IDLE, array->now);
  set_level(array, module, TS_RAISE_DISABLED, 0, activity == TS_IDLE, array->now);
}

static void notice_core(ts_array *array, ts_trace_module *module, const ts_event *event) {
  const ts_core_unit *unit = (const ts_core_unit *)event->actor;
  const ts_mover *mover = event->subject;
  bool waits = unit->actor.activity == TS_WAIT_LOCK;
  switch (event->kind) {
  case TS_EVENT_ACTIVITY:
    set_core_levels(array, module, unit);
    if (waits)
      pulse(array, module, TS_RAISE_ACQUIRE_REQUEST, 0, array->now);
    break;
  case TS_EVENT_ACQUIRE:
  case TS_EVENT_RELEASE:
    if (!waits) {
      pulse(array, module, event->kind == TS_EVENT_ACQUIRE ? TS_RAISE_ACQUIRE_REQUEST : TS_RAISE_RELEASE_REQUEST, 0,
            array->now);
      pulse(array, module, TS_RAISE_LOCK_STALL, 0, array->now);
    }
    break;
  case TS_EVENT_CORE_MARKER: pulse(array, module, TS_RAISE_MARKER, event->amount & 1, array->now); break;
  case TS_EVENT_JOB_START:
    pulse(array, module, mover->reads ? TS_RAISE_STREAM_GET : TS_RAISE_STREAM_PUT, 0, array->now);
    break;
  case TS_EVENT_CASCADE_GET: pulse(array, module, TS_RAISE_CASCADE_GET, 0, array->now); break;
  case TS_EVENT_CASCADE_PUT: pulse(array, module, TS_RAISE_CASCADE_PUT, 0, array->now); break;
  default: break;
  }
}

static void notice_lock(ts_array *array, const ts_event *event) {
  enum { SELECTIONS = 8, LOCK_SHIFT = 16, LOCK_BITS = 63 };
  const ts_lock *lock = event->subject;
  ts_trace_module *module = memory_module(lock->tile);
  ts_trace_family family = event->kind == TS_EVENT_RELEASE ? TS_RAISE_RELEASED
                           : event->amount                 ? TS_RAISE_ACQUIRED_AT_LEAST
                                                           : TS_RAISE_ACQUIRED_EQUAL;
  for (int member = 0; module && member < SELECTIONS; member++)
    if ((int)(ts_inert_register(array, lock->tile, ts_lock_selection_offset(module->unit) + 4 * member) >> LOCK_SHIFT &
              LOCK_BITS) == lock->id)
      pulse(array, module, family, member, array->now);
}

// Words may now move, or stop, anywhere along a route.
static void doubt_streams(ts_array *array) {
  TS_EACH(module, &array->tracer->modules)
    if ((*module)->watched) {
      (*module)->streams_due = array->now;
      ts_wake_tracer(array, array->now);
    }
}

void ts_notice_for_trace(ts_observer *observer, ts_array *array, const ts_event *event) {
  (void)observer;
  const ts_actor *actor = event->actor;
  if (event->kind == TS_EVENT_JOB_START || event->kind == TS_EVENT_JOB_END || event->kind == TS_EVENT_CONTROLLER_OP ||
      event->kind == TS_EVENT_CORE_CONTROL)
    doubt_streams(array);
  if (event->kind == TS_EVENT_ACQUIRE || event->kind == TS_EVENT_RELEASE)
    notice_lock(array, event);
  if (actor && actor->kind == TS_ACTOR_CHANNEL)
    notice_channel(array, event);
  else if (actor && actor->kind == TS_ACTOR_CORE && actor->tile->trace_modules[0])
    notice_core(array, actor->tile->trace_modules[0], event);
}

void ts_raise_present_levels(ts_array *array, ts_trace_module *module) {
  enum { ALWAYS = 1 };
  const ts_tile *tile = module->actor.tile;
  ts_raise_trace_event(array, module, ALWAYS, array->now, TS_NEVER);
  if (module->unit == TS_UNIT_CORE && tile->core)
    set_core_levels(array, module, tile->core);
  for (int member = 0; module->unit != TS_UNIT_CORE && member < 4; member++) {
    const ts_channel *channel = selected_channel(array, tile, member);
    set_level(array, module, TS_RAISE_STALLED_LOCK, member, channel && channel->actor.activity == TS_WAIT_LOCK,
              array->now);
  }
}

// Streams. What is sampled holds until the next sample.

void ts_hold_trace_event(ts_trace_module *module, ts_trace_family family, int member, bool up) {
  int number = module->numbers[family][member];
  module->raised[number].from = 0;
  module->raised[number].to = up && number ? TS_NEVER : 0;
}

static void hold(ts_trace_module *module, ts_trace_family family, int member, bool up) {
  if (up != (module->raised[module->numbers[family][member]].to == TS_NEVER))
    module->due = 0;
  ts_hold_trace_event(module, family, member, up);
}

static void look_again(const ts_array *array, ts_trace_module *module, uint64_t cycle) {
  module->streams_due = TS_MIN(module->streams_due, TS_MAX(cycle, array->now));
}

static ts_flow flow_of(const ts_array *array, ts_trace_module *module, const ts_pipe *pipe, const ts_mover *reader) {
  ts_flow flow = pipe ? array->engine->flow(array, pipe, reader) : (ts_flow){.next_change = TS_NEVER};
  look_again(array, module, flow.next_change);
  return flow;
}

// Whether its job is ready, and moved no word.
static bool is_held_up(const ts_array *array, ts_trace_module *module, const ts_mover *mover) {
  if (!mover || !mover->active)
    return false;
  ts_flow flow =
      flow_of(array, module, mover->reads ? mover->input : mover->job.outputs[0], mover->reads ? mover : NULL);
  uint64_t ready = mover->ready_tick >> array->tick_shift;
  if (ready >= array->now)
    look_again(array, module, ready);
  return ready < array->now && flow.after == flow.before;
}

static bool is_full(const ts_array *array, ts_trace_module *module, const ts_pipe *pipe) {
  uint64_t put = flow_of(array, module, pipe, NULL).after;
  bool full = false;
  TS_EACH(reader, &pipe->readers)
    full |= put - flow_of(array, module, pipe, *reader).after >= (*reader)->capacity;
  return full;
}

static bool carries_tlast(const ts_array *array, ts_trace_module *module, const ts_pipe *pipe, ts_flow flow) {
  for (uint64_t back = 1; back <= TS_MIN(pipe->end_count, pipe->mask + 1); back++) {
    uint64_t end = pipe->ends[(pipe->end_count - back) & pipe->mask];
    if (end <= flow.before)
      break;
    look_again(array, module, array->now + (end > flow.after ? (end - flow.after - 1) >> array->tick_shift : 0));
    if (end <= flow.after)
      return true;
  }
  return false;
}

// A port at the end of a route passes words as its reader takes them. Any other does as its writer puts them.
static void sample_port(ts_array *array, ts_trace_module *module, int slot) {
  enum { INDEX_BITS = 31, IS_MASTER = 32 };
  const ts_switch *ports = module->actor.tile->stream_switch;
  uint32_t selection = module->registers[TS_TRACE_PORTS0 + slot / 4] >> 8 * (slot % 4), index = selection & INDEX_BITS;
  ts_port_side side = selection & IS_MASTER ? TS_MASTER : TS_SLAVE;
  const ts_pipe *pipe = ports && index < TS_MAX_PORTS ? ports->carried[side][index] : NULL;
  ts_flow flow = flow_of(array, module, pipe, pipe && side == TS_MASTER ? ports->ends[index] : NULL);
  bool runs = flow.after > flow.before, stalls = pipe && !runs && is_full(array, module, pipe);
  hold(module, TS_RAISE_PORT_RUNNING, slot, runs);
  hold(module, TS_RAISE_PORT_STALLED, slot, stalls);
  hold(module, TS_RAISE_PORT_IDLE, slot, !runs && !stalls);
  hold(module, TS_RAISE_PORT_TLAST, slot, runs && carries_tlast(array, module, pipe, flow));
}

void ts_sample_trace_streams(ts_array *array, ts_trace_module *module) {
  const ts_tile *tile = module->actor.tile;
  module->streams_due = TS_NEVER;
  for (int slot = 0; slot < TS_TRACE_SLOTS; slot++)
    if (module->watched >> slot & 1)
      sample_port(array, module, slot);
  if (!(module->watched & TS_WATCHES_STALLS))
    return;
  if (module->unit == TS_UNIT_CORE && tile->core)
    hold(module, TS_RAISE_STREAM_STALL, 0,
         tile->core->actor.activity == TS_STREAMING && is_held_up(array, module, tile->core->actor.culprit));
  for (int member = 0; module->unit != TS_UNIT_CORE && member < 4; member++) {
    const ts_channel *channel = selected_channel(array, tile, member);
    hold(module, TS_RAISE_STREAM_WAIT, member, channel && is_held_up(array, module, &channel->mover));
  }
}
