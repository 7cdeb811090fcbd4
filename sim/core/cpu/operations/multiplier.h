// The vector multiplier. A plan is made on first use of a shape and its signs, and holds the best kernel for them.
#pragma once

#include "models/isa/multiplier.h"
#include "sim/core/cpu/operations/operations.h"

typedef struct ts_mac_plan ts_mac_plan;

// out = first + second + a * b. Only floats have a second accumulator, which may be NULL. `out` may be an accumulator.
typedef void ts_mac_kernel(const ts_mac_plan *plan, void *out, const void *a, const void *b, const void *first,
                           const void *second);

struct ts_mac_plan {
  ts_mac_kernel *kernel; // NULL for a complex shape
  const void *routing;   // the kernel's own
  ts_mac_shape shape;
  bool a_signed, b_signed;
  uint16_t a_bytes, b_bytes, bytes; // that it reads, and of the result
  uint64_t checked_sizes;           // of operands that it is known to fit
};

ts_mac_kernel ts_plain_mac;

// As ts_plain_mac would with no products.
uint32_t ts_add_floats(uint32_t a, uint32_t b);

enum {
  TS_MAC_PLAN_BITS = TS_MAC_SHAPE_BITS | TS_MAC_A_SIGNED | TS_MAC_B_SIGNED,
  TS_FLOAT_SIGN = INT32_MIN,
  TS_FLOAT_EXPONENT = 0x7f800000,
};

// The lowest bit of a plan's index says that a factor is 128 bytes. NULL if the shape is not modelled.
ts_mac_plan *ts_make_mac_plan(ts_cpu *cpu, uint32_t index);

// `accumulator` + `sum` * 2^(`exponents` - 266), without denormals.
uint32_t ts_add_scaled(uint32_t accumulator, int32_t sum, int32_t exponents);

// Adds to `out`, since the terms to negate are not part of a plan.
void ts_complex_mac(const ts_mac_plan *plan, int64_t *out, const void *a, const void *b, uint32_t negated_terms);
