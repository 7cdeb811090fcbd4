// What the ops of an MLIR body are estimated to cost on a core, had Peano compiled them.
//
// The costs add up: there is no schedule. They are what an op adds to a loop body on average, once the compiler has
// filled issue slots and overlapped latencies. Address arithmetic and register moves are free.
//
// Not modelled: register spills, bank conflicts, and what a compiler would vectorise.
#pragma once

#include "models/device.h"

typedef enum ts_cost_class {
  TS_COST_FREE,
  TS_COST_ALU,
  TS_COST_MULTIPLY,
  TS_COST_DIVIDE,
  TS_COST_FLOAT_ADD,
  TS_COST_FLOAT_MULTIPLY,
  TS_COST_FLOAT_DIVIDE,
  TS_COST_FLOAT_COMPARE,
  TS_COST_FLOAT_CONVERT,
  TS_COST_FLOAT_FUNCTION,
  TS_COST_LOAD,
  TS_COST_STORE,
  TS_COST_SHUFFLE,
  TS_COST_BRANCH,
  TS_COST_LOOP_ENTRY,
  TS_COST_CALL, // with its return
  TS_COST_LOCK,
  TS_COST_STREAM, // a word of a stream or cascade, or an event
  TS_COST_CLASS_COUNT
} ts_cost_class;

typedef struct ts_body_costs {
  struct {
    uint16_t scalar, vector; // cycles; a vector op pays for each `vector_bits` of its result
  } of[TS_COST_CLASS_COUNT];
  uint32_t vector_bits;
  uint32_t byte_macs_per_cycle; // of a contraction; wider operands divide it by the product of their sizes
  uint32_t copy_bytes_per_cycle;
} ts_body_costs;

const ts_body_costs *ts_body_costs_of(ts_arch arch);
