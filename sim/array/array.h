// The tile array. It knows only what register writes have told it; parts come into being when first addressed.
// All of its state but memory contents lives in `arena`, at addresses that never change.
//
// Not modelled: clock gating, isolation, ECC, interrupts and performance counters, whose registers only hold a value.
#pragma once

#include "models/image.h"
#include "models/timing.h"
#include "sim/array/controller.h"
#include "sim/array/core_unit.h"
#include "sim/array/dma.h"
#include "sim/array/event.h"
#include "sim/array/packet.h"
#include "support/crew.h"
#include "support/map.h"
#include "support/pages.h"

// The words that a pipe had been given, or a reader had taken, as the last cycle began and as it ended.
typedef struct ts_flow {
  uint64_t before, after;
  uint64_t next_change; // no earlier cycle can differ from that one, or lead up to a change, unless a job starts
} ts_flow;

// How time advances. The array calls these; sim/engine has the two implementations.
typedef struct ts_engine {
  bool reference;
  void (*advance)(ts_array *array, uint64_t until);      // until that cycle begins, or the run ends or comes to rest
  void (*rescheduled)(ts_array *array, ts_actor *actor); // its `wake` has changed
  void (*job_started)(ts_array *array, ts_mover *mover);
  void (*settle)(ts_array *array); // moves the words that were due before this cycle, and forgets plans for the rest
  void (*resume)(ts_array *array); // after `settle`
  ts_flow (*flow)(const ts_array *array, const ts_pipe *pipe,
                  const ts_mover *reader);                   // for the tracer; `reader` may be NULL
  void (*core_due)(ts_array *array, ts_core_unit *unit);     // it must run past this cycle, or to a request
  void (*core_resumed)(ts_array *array, ts_core_unit *unit); // it may run ahead
} ts_engine;

typedef struct ts_switch {
  uint32_t masters[TS_MAX_PORTS], slaves[TS_MAX_PORTS], slots[TS_MAX_PORTS][TS_SLOTS_PER_PORT];
  uint32_t muxes[2];                 // by ts_port_side
  ts_pipe *carried[2][TS_MAX_PORTS]; // by ts_port_side: what passes each port
  ts_mover *ends[TS_MAX_PORTS];      // the channel or core behind each master port
  ts_pipe *pipes[TS_MAX_PORTS];      // from each master port in packet mode
  ts_router *routers[TS_MAX_PORTS];
  ts_mover *dead_ends[2][TS_MAX_PORTS]; // by ts_port_side
  ts_arbiter arbiters[TS_ARBITERS];
  uint32_t version; // rises with each change of its registers
} ts_switch;

struct ts_tile {
  ts_coord at;
  ts_tile_kind kind;
  const ts_tile_model *model;
  const ts_register_map *registers;
  uint8_t *memory, *program_memory;
  ts_lock *locks;
  ts_descriptor *bds[TS_MAX_BDS];
  ts_channel *channels[2][TS_MAX_CHANNELS];
  ts_switch *stream_switch;
  ts_core_unit *core;
  ts_control_port *control_port;
  struct ts_trace_module *trace_modules[2]; // by Trace port
  uint32_t cascade_control;
  ts_map inert; // values of registers that change nothing
};

// A host buffer. One that no argument declares is elastic: it is as long as what has been addressed in it.
typedef struct ts_host_buffer {
  const char *name;
  uint64_t address, bytes;
  uint8_t *data;
  uint64_t spare; // memory that follows it, where an overrun is only a hazard
  ts_pages elastic;
  bool overrun_reported;
} ts_host_buffer;

typedef struct ts_array_options {
  const ts_engine *engine;
  const ts_machine *machine;
  struct ts_host_kernels *kernels;
  int threads;
  bool strict;     // hazards are faults
  uint64_t jitter; // the state of the random delays, or 0 for none
} ts_array_options;

struct ts_array {
  uint64_t now;
  const ts_engine *engine;
  const ts_device *device;
  const ts_timing *timing;
  uint32_t tick_shift; // ticks are cycles shifted left by this
  ts_actor *stepping;  // NULL outside the run
  bool semaphores;     // or AIE1's binary locks
  bool ended, at_rest, routes_stale;
  bool words_under_way;          // reference engine: in the last cycle
  uint64_t start, last_activity; // the span that is reported begins at `start`

  ts_array_options options;
  const ts_image *image;
  const ts_config *config;
  const ts_txn_origin *origin; // of the register write in hand
  ts_diags *diags;

  ts_tile **tiles;
  TS_VEC(ts_actor *) actors; // by rank
  TS_VEC(ts_mover *) movers;
  ts_controller controller;
  ts_pages tile_memory;
  ts_code_store codes;
  ts_crew crew; // runs cores for the fast engine
  ts_host_buffer *arguments[TS_MOST_ARGUMENTS];
  TS_VEC(ts_host_buffer *) externals;
  ts_ddr ddr;
  uint64_t decodings;       // of BDs
  struct ts_tracer *tracer; // NULL until a design arms a trace unit

  ts_listener *listeners[TS_ROLE_COUNT][TS_EVENT_KIND_COUNT];
  void *engine_state;
  ts_arena arena;
};

// Builds an empty array that suits one of the image's configurations. Failures here and later go to `diags`.
ts_array *ts_array_create(const ts_image *image, size_t config, const ts_array_options *options, ts_diags *diags);
void ts_array_destroy(ts_array *array);
void ts_array_configure(ts_array *array, const ts_config *config); // resets all but memory first
void ts_array_observe(ts_array *array, ts_observer *observer);
// For frequent events, a function of their own. `roles` has a bit for each ts_role.
void ts_array_listen(ts_array *array, ts_event_kind kind, uint32_t roles, ts_notice *notice, ts_observer *observer);

// From `start` to the last cycle in which anything was simulated, both included.
static inline uint64_t ts_cycles_run(const ts_array *array) {
  return array->now + array->ended - TS_MIN(array->start, array->now);
}

ts_tile *ts_tile_at(ts_array *array, ts_coord at); // NULL outside the device
ts_switch *ts_switch_at(ts_array *array, ts_tile *tile);

// sim/array/host_memory.c
void ts_bind_host_buffer(ts_array *array, ts_host_buffer given);
// The buffer that `address` lies in or after, or NULL. An elastic one grows to hold `wanted` bytes from there.
ts_host_buffer *ts_host_buffer_at(ts_array *array, uint64_t address, uint64_t wanted);

// sim/array/registers.c
void ts_write_register(ts_array *array, uint32_t address, uint32_t value);
void ts_write_registers(ts_array *array, uint32_t address, const uint32_t *values, uint32_t count);
uint32_t ts_read_register(ts_array *array, uint32_t address);

// sim/array/routes.c: rebuilds the pipes if a switch has been written.
void ts_update_routes(ts_array *array);
int ts_circuit_source(const ts_tile *tile, int master);                           // a slave port, or -1
int ts_dma_channel_at_port(const ts_tile *tile, ts_port_side side, ts_port port); // or -1

// For actors.
void ts_actor_init(ts_array *array, ts_actor *actor, ts_actor_kind kind, ts_tile *tile, int index,
                   void (*step)(ts_array *, ts_actor *));
// These end the run, and return false.
bool ts_array_fault(ts_array *array, const char *kind, ts_loc loc, const char *format, ...) TS_PRINTF(4);
bool ts_array_unmodelled(ts_array *array, ts_loc loc, const char *format, ...) TS_PRINTF(3);

// Something that hardware would run through: a warning, or under `strict` a fault.
void ts_array_hazard(ts_array *array, const char *kind, ts_loc loc, const char *format, ...) TS_PRINTF(4);

// A latency. With jitter it is up to about twice as long, and now and then very much longer.
static inline uint64_t ts_jittered(ts_array *array, uint64_t cycles) {
  enum { LONG_STALL = 4096, LONG_STALL_ODDS = 16 };
  if (TS_LIKELY(!array->options.jitter))
    return cycles;
  uint64_t random = ts_random(&array->options.jitter);
  return cycles + random / LONG_STALL_ODDS % (random % LONG_STALL_ODDS ? cycles + 4 : LONG_STALL);
}

// Never in the present cycle, so the order of steps within one is the order of rank.
static inline void ts_wake(ts_array *array, ts_actor *actor, uint64_t cycle) {
  actor->wake = TS_MAX(cycle, array->now + 1);
  array->engine->rescheduled(array, actor);
}

// ts_emit(array, (ts_event){...}). A macro, so that the event is built in place, and only if someone listens.
#define ts_emit(array, ...)                                                                                            \
  do {                                                                                                                 \
    const ts_actor *ts_of = (__VA_ARGS__).actor;                                                                       \
    const ts_listener *ts_next = (ts_of ? ts_of->listeners : (array)->listeners[TS_ROLE_OTHER])[(__VA_ARGS__).kind];   \
    if (ts_next) {                                                                                                     \
      const ts_event ts_emitted = __VA_ARGS__;                                                                         \
      do                                                                                                               \
        ts_next->notice(ts_next->observer, array, &ts_emitted);                                                        \
      while ((ts_next = ts_next->next));                                                                               \
    }                                                                                                                  \
  } while (0)

static inline void ts_account(const ts_array *array, ts_actor *actor) {
  if (array->now > array->start)
    actor->spent[actor->activity] += array->now - TS_MAX(actor->since, array->start);
  actor->since = array->now;
}

static inline void ts_set_activity(ts_array *array, ts_actor *actor, ts_activity activity, void *culprit) {
  if (actor->activity == activity && actor->culprit == culprit)
    return;
  ts_account(array, actor);
  actor->activity = activity;
  actor->culprit = culprit;
  ts_emit(array, (ts_event){TS_EVENT_ACTIVITY, actor});
}

// For engines: one step of an actor that is due.
static inline void ts_take_step(ts_array *array, ts_actor *actor) {
  actor->wake = TS_NEVER;
  array->stepping = actor;
  if (actor->kind != TS_ACTOR_CORE &&
      actor->kind != TS_ACTOR_TRACE) // a core says for itself whether it did anything; a trace only watches
    array->last_activity = array->now;
  actor->step(array, actor);
  if (TS_UNLIKELY(array->controller.actor.activity == TS_WAIT_POLL) && array->last_activity == array->now &&
      actor->kind != TS_ACTOR_CONTROLLER)
    ts_controller_notify(array, 1);
}
