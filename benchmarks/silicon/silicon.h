// Published measurements on real devices, each rebuilt as a design and simulated.
#pragma once

#include "host/simulation.h"

// A design: one of the functions in designs.c, and its sizes.
typedef struct rig {
  void (*write)(ts_text *out, const struct rig *sizes);
  const char *device;
  int words;         // of a transfer
  int count;         // of tasks, objects or ops
  int reads, writes; // shim channels at work
  int columns;       // that they are spread over
  int row, pitch;    // bytes, of a strided transfer
  bool flipped;      // see the function
} rig;

// The `nth` event of a kind, counted from 0, by the core of a tile, by a channel of it, or by the controller.
typedef enum { BY_S2MM, BY_MM2S, BY_CORE, BY_CONTROLLER } doer;
typedef struct mark {
  ts_event_kind kind;
  doer by;
  int column, row, nth;
  int shift; // cycles from the event to the moment that was measured
} mark;

typedef enum { CYCLES, GB_PER_S, HOST_US, IRON_US } quantity;
typedef enum { HIGH, MEDIUM, LOW } confidence;

typedef struct point {
  const char *name, *machine;
  const char *source; // of the measurement; docs/timing.md has the full list
  confidence confidence;
  const char *series; // points that differ in one size, in its order; or NULL
  double measured;
  quantity quantity;
  rig rig;
  mark from, to; // for CYCLES
  int spans;     // equal ones between the marks, if more than one
} point;

extern const point silicon_points[];
extern const size_t silicon_point_count;

// Every second point of a series, unless it is the last, was left out when the machines were fitted.
bool is_held_out(const point *at);
double simulate_point(const point *at); // NAN if the design fails, which is printed

typedef struct accuracy {
  size_t count;
  double median, ninth_decile, worst; // of the errors' sizes, in percent
} accuracy;

// Over the points of high and medium confidence. `simulated` has a value for every point.
accuracy accuracy_of(const double *simulated, bool held_out_only);

void rig_tile_to_tile(ts_text *out, const rig *sizes);
void rig_versal_flood(ts_text *out, const rig *sizes);
void rig_core_objects(ts_text *out, const rig *sizes);
void rig_relay(ts_text *out, const rig *sizes);
void rig_sender(ts_text *out, const rig *sizes);
void rig_core_stream(ts_text *out, const rig *sizes);
void rig_shim_tasks(ts_text *out, const rig *sizes);
void rig_controller_ops(ts_text *out, const rig *sizes);
void rig_flood(ts_text *out, const rig *sizes);
void rig_pass_through(ts_text *out, const rig *sizes);
void rig_scale(ts_text *out, const rig *sizes);
void rig_calls(ts_text *out, const rig *sizes);
