#include "models/body_costs.h"

// Every figure is an estimate. The facts behind them (AM009, AM020 ch. 4): one bundle issues per cycle, with one scalar
// op, two loads, a store and a vector op; a load takes 7 cycles and a multiply 2; a branch has 5 delay slots; hardware
// loops cost nothing per iteration; division takes a step per bit; and no scalar unit adds or multiplies floats, so
// these are library calls. Measured on npu1: lock requests in compiled code are at least 5 cycles apart, one of them a
// stall that the array counts, and a call from a loop costs about 8.
#define COMMON_COSTS                                                                                                   \
  [TS_COST_ALU] = {1, 1}, [TS_COST_MULTIPLY] = {1, 1}, [TS_COST_DIVIDE] = {40, 160}, [TS_COST_FLOAT_ADD] = {60, 2},    \
  [TS_COST_FLOAT_MULTIPLY] = {70, 4}, [TS_COST_FLOAT_DIVIDE] = {150, 40}, [TS_COST_FLOAT_COMPARE] = {20, 2},           \
  [TS_COST_FLOAT_CONVERT] = {10, 2}, [TS_COST_FLOAT_FUNCTION] = {600, 30}, [TS_COST_LOAD] = {2, 1},                    \
  [TS_COST_STORE] = {1, 2}, [TS_COST_SHUFFLE] = {1, 1}, [TS_COST_BRANCH] = {4, 4}, [TS_COST_LOOP_ENTRY] = {4, 4},      \
  [TS_COST_CALL] = {8, 8}, [TS_COST_LOCK] = {4, 4}, [TS_COST_STREAM] = {1, 1}

static const ts_body_costs costs[TS_ARCH_COUNT] = {
    [TS_AIE1] = {{COMMON_COSTS}, .vector_bits = 256, .byte_macs_per_cycle = 128, .copy_bytes_per_cycle = 16},
    [TS_AIE2] = {{COMMON_COSTS}, .vector_bits = 512, .byte_macs_per_cycle = 256, .copy_bytes_per_cycle = 16},
    [TS_AIE2P] = {{COMMON_COSTS}, .vector_bits = 512, .byte_macs_per_cycle = 512, .copy_bytes_per_cycle = 32},
    [TS_AIE2PS] = {{COMMON_COSTS}, .vector_bits = 512, .byte_macs_per_cycle = 512, .copy_bytes_per_cycle = 32},
};

const ts_body_costs *ts_body_costs_of(ts_arch arch) { return &costs[arch]; }
