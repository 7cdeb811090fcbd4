// How much each part of a settled array has been used since `array->start`.
#pragma once

#include "sim/array/array.h"

// What the cores' times rest on, from the firmest.
typedef enum ts_time_basis { TS_TIME_EXACT, TS_TIME_DECLARED, TS_TIME_ESTIMATED } ts_time_basis;

typedef struct ts_use {
  const ts_actor *actor; // a core or a channel
  uint64_t busy;         // cycles of computing, or of moving words
} ts_use;

// Over all cores, since each was last reset.
typedef struct ts_kernel_total {
  const char *name;
  ts_time_basis basis;
  uint64_t calls, cycles;
} ts_kernel_total;

// A wire between two switches that a route uses.
typedef struct ts_link_use {
  ts_coord from;
  ts_port port;
  const ts_actor *sender; // the last one, or NULL
  uint64_t words;         // over all launches
} ts_link_use;

typedef struct ts_usage {
  TS_VEC(ts_kernel_total) kernels;
  TS_VEC(ts_link_use) links;
  uint64_t memory_bytes; // of tiles' buffers
  TS_VEC(ts_use) parts;  // busiest first
  uint64_t bundles;
  uint64_t ddr_bytes[2]; // by ts_direction: written and read
  uint64_t stream_bytes; // sent by all DMA channels
  ts_time_basis basis;
  const char *approximated;    // see ts_core
  bool has_cores, timing_only; // some kernel had a cost and no code
} ts_usage;

ts_usage ts_measure_usage(ts_array *array);
const char *ts_basis_name(ts_time_basis basis);
const char *ts_activity_name(ts_activity activity);
