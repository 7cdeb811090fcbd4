// Records what the stepper would do over many cycles, without doing it.
#pragma once

#include "sim/core/cpu/code.h"

// All that a block depends on. It may be only as long as its flights.
typedef struct ts_block_start {
  uint32_t ls, le;
  ts_pipeline pipeline;
} ts_block_start;

// A stretch of cycles whose bundles are known ahead. It ends at a request, or where control depends on data.
typedef struct ts_block {
  const ts_uop *uops;
  uint32_t cycles;
  uint32_t repeats;      // times that it goes round a hardware loop
  uint32_t last_address; // of its last bundle
  // The cycles with more than one memory access, and for each a mask that keeps the third port if that is in use.
  uint32_t contended;
  const uint32_t *contended_cycles, *third_port;
  bool ends_in_request;
  bool jumps;       // to `end->pc`, even from the end of a loop
  ts_pipeline *end; // only as long as its flights
  uint32_t constant_count;
  const char *approximated; // see ts_core
  struct ts_successors *_Atomic successors;
} ts_block;

static inline size_t ts_pipeline_bytes(const ts_pipeline *pipeline) {
  return offsetof(ts_pipeline, flights) + pipeline->count * sizeof(ts_flight);
}

static inline size_t ts_block_start_bytes(const ts_block_start *start) {
  return offsetof(ts_block_start, pipeline) + ts_pipeline_bytes(&start->pipeline);
}

// The block may go round the hardware loop up to `repeats` times. There must be a bundle to issue at the start, and
// the caller holds the code's `recording`.
ts_block *ts_record_block(ts_cpu *cpu, const ts_block_start *start, uint32_t repeats);
