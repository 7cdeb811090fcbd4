// A core's place in the array: its control register, and the serving of its requests for locks, streams and cascade.
//
// A core may have run ahead of the array, but never past the next multiple of TS_QUANTUM or its next request. When it
// is reset or disabled, or the run ends, both engines take it exactly that far.
//
// Not modelled: debug halt, and access to a core's registers from outside (refused).
#pragma once

#include "sim/array/lock.h"
#include "sim/array/stream.h"
#include "sim/core/core.h"

enum { TS_QUANTUM = 1 << 15, TS_CORE_PORTS = 2, TS_LONGEST_CASCADE = 4 };

typedef enum ts_core_state {
  TS_CORE_OFF, // not enabled since its last reset
  TS_CORE_RUNNING,
  TS_CORE_BLOCKED,
  TS_CORE_DONE,
} ts_core_state;

typedef struct ts_core_unit {
  ts_actor actor;
  ts_core_state state;
  uint64_t halt_at; // TS_NEVER while it is enabled
  uint32_t next_posted, next_touch;
  ts_tile *neighbours[TS_CORE_WINDOWS]; // whose memory and locks are in each window
  ts_lock_waiter waiter;

  ts_mover inputs[TS_CORE_PORTS], outputs[TS_CORE_PORTS];
  ts_pipe *pipes[TS_CORE_PORTS];
  ts_walker walk;
  uint32_t word;

  // What it has put on the cascade and its neighbour has not taken.
  struct {
    uint8_t bytes[TS_CASCADE_BYTES];
    uint64_t ready;
  } cascade[TS_LONGEST_CASCADE];
  uint64_t cascade_put, cascade_taken;
  struct ts_cascade_end { // upstream and downstream, as last found
    struct ts_core_unit *partner;
    uint32_t own_control, other_control;
  } cascade_ends[2];

  // For the fast engine's threads. A burst is the work that it does between two requests.
  bool pending;
  uint64_t burst_start, burst_end, usual_burst;

  _Alignas(64) ts_core core; // threads write here
} ts_core_unit;

ts_core_unit *ts_core_unit_at(ts_array *array, ts_tile *tile);
ts_core_unit *ts_core_unit_with_ports(ts_array *array, ts_tile *tile); // few cores use streams
void ts_core_unit_control(ts_array *array, ts_core_unit *unit, bool enable, bool reset);
ts_lock *ts_core_unit_lock(const ts_core_unit *unit, uint32_t id); // as its program numbers them; or NULL
void ts_core_unit_reset(ts_array *array, ts_core_unit *unit);
// The tile that its cascade goes to or comes from, or NULL.
ts_tile *ts_cascade_neighbour(ts_array *array, const ts_tile *tile, bool downstream);

// Before events are first listened to in mid-run: drops those that host kernels left for later should have raised.
void ts_core_units_catch_up(ts_array *array);

// For engines.
static inline bool ts_core_unit_can_run(const ts_core_unit *unit) {
  return unit->state == TS_CORE_RUNNING && (unit->core.answered || !unit->core.request.kind) &&
         unit->core.cycle < unit->halt_at;
}
uint64_t ts_core_unit_horizon(const ts_array *array, const ts_core_unit *unit); // how far it may run ahead
void ts_core_unit_schedule(ts_array *array, ts_core_unit *unit);                // after it has run
void ts_core_unit_run_out(ts_array *array, ts_core_unit *unit);                 // to its horizon
