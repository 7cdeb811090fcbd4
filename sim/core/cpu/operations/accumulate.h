// The multiplier's operations: the options of the configuration word around a plan's kernel. The including file
// defines add_floats and add_scaled.
#pragma once

#include "sim/core/cpu/operations/multiplier.h"

enum { WIDEST_ACCUMULATOR = 256, WIDEST_FACTOR = 128 };

// Negates and shifts an integer accumulator, or flips the signs of a float one, as bits of the configuration ask.
INLINE void adjust_accumulator(void *out, const void *in, size_t bytes, uint32_t amode, bool negates, bool shifts) {
  int shift = shifts ? 16 : 0;
  if (amode == TS_ACC64)
    for (size_t i = 0; i < bytes / 8; i++)
      ((uint64_t *)out)[i] = ((((const uint64_t *)in)[i] << shift) ^ -(uint64_t)negates) + negates;
  else if (amode == TS_ACC32)
    for (size_t i = 0; i < bytes / 4; i++)
      ((uint32_t *)out)[i] = ((((const uint32_t *)in)[i] << shift) ^ -(uint32_t)negates) + negates;
  else
    for (size_t i = 0; i < bytes / 4; i++)
      ((uint32_t *)out)[i] = ((const uint32_t *)in)[i] ^ (uint32_t)negates << 31;
}

// Leaves in `first`, and for floats also in `second`, what is to be added. An operand of 0 is absent.
INLINE void prepare_accumulators(ts_cpu *cpu, const ts_uop *u, uint32_t options, int first_at, int second_at,
                                 uint8_t *first, uint8_t *second) {
  uint32_t amode = (options & TS_MAC_AMODE_BITS) / 2, bytes = u->bytes;
  adjust_accumulator(first, first_at && !(options & TS_MAC_ZERO_FIRST) ? BYTES(first_at) : cpu->zeros, bytes, amode,
                     options & TS_MAC_NEGATE_FIRST, options & TS_MAC_SHIFT_FIRST);
  if (!second_at)
    return;
  adjust_accumulator(second, BYTES(second_at), bytes, amode, options & TS_MAC_NEGATE_SECOND, false);
  for (size_t i = 0; amode == TS_ACC64 && i < bytes / 8; i++)
    ((uint64_t *)first)[i] += ((uint64_t *)second)[i];
  for (size_t i = 0; amode == TS_ACC32 && i < bytes / 4; i++)
    ((uint32_t *)first)[i] += ((uint32_t *)second)[i];
}

INLINE uint32_t plan_index(const ts_uop *u, uint32_t options) {
  return (options & TS_MAC_PLAN_BITS) | (u->source_bytes | u->third_bytes) >> 7;
}

INLINE ts_mac_plan *find_plan(ts_cpu *cpu, const ts_uop *u, uint32_t options) {
  uint32_t index = plan_index(u, options);
  return TS_LIKELY(cpu->plans[index]) ? cpu->plans[index] : ts_make_mac_plan(cpu, index);
}

INLINE bool fits_operands(const ts_mac_plan *plan, const ts_uop *u) {
  return plan && plan->bytes <= u->bytes && plan->a_bytes <= u->source_bytes && plan->b_bytes <= u->third_bytes;
}

// Lanes of the accumulator that a narrow shape does not reach pass through.
INLINE void pass_spare_lanes(ts_cpu *cpu, const ts_uop *u, const uint8_t *first, size_t used) {
  for (size_t at = used; first != BYTES(0) && at < u->bytes; at += 64)
    memcpy(BYTES(0) + at, first + at, 64);
}

// Operands: result, a, b, configuration, the options that the instruction turns over, then the accumulators.
static __attribute__((noinline)) void multiply_with_options(ts_cpu *cpu, const ts_uop *u, int accumulators) {
  uint32_t options = WORD(3) ^ WORD(4), negated_terms = options >> TS_MAC_TERM_MASK_SHIFT;
  const ts_mac_plan *plan = find_plan(cpu, u, options);
  if (!fits_operands(plan, u) || plan->shape.kind == TS_PRODUCT_BLOCKS ||
      (negated_terms && plan->shape.kind != TS_PRODUCT_COMPLEX)) {
    ts_cpu_trap(cpu, u, TS_TRAP_SHAPE, WORD(3));
    return;
  }
  // Rounding is symmetric, so a product is subtracted by negating everything else and then the sum.
  bool subtracts = options & TS_MAC_NEGATE_PRODUCT, is_float = plan->shape.amode == TS_ACCFLOAT;
  _Alignas(64) uint8_t first[WIDEST_ACCUMULATOR], second[WIDEST_ACCUMULATOR];
  prepare_accumulators(cpu, u, options ^ (subtracts ? TS_MAC_NEGATE_FIRST | TS_MAC_NEGATE_SECOND : 0),
                       accumulators > 0 ? 5 : 0, accumulators > 1 ? 6 : 0, first, second);
  if (plan->shape.kind == TS_PRODUCT_COMPLEX)
    ts_complex_mac(plan, (int64_t *)first, BYTES(1), BYTES(2), negated_terms);
  else
    plan->kernel(plan, first, BYTES(1), BYTES(2), first, is_float && accumulators > 1 ? second : NULL);
  adjust_accumulator(BYTES(0), first, u->bytes, plan->shape.amode, subtracts, false);
  uint32_t *lanes = &WORD(0);
  for (size_t i = 0, count = is_float && subtracts ? u->bytes / 4 : 0; i < count; i++)
    lanes[i] = lanes[i] == (uint32_t)TS_FLOAT_SIGN ? 0 : lanes[i];
}

INLINE uint64_t operand_sizes(const ts_uop *u) {
  uint64_t sizes;
  memcpy(&sizes, &u->log, sizeof sizes); // `log` is the same for all that access no memory
  return sizes;
}

static __attribute__((noinline)) void multiply_in_general(ts_cpu *cpu, const ts_uop *u, int accumulators) {
  uint32_t options = WORD(3) ^ WORD(4);
  ts_mac_plan *plan = find_plan(cpu, u, options);
  if (options & ~(TS_MAC_PLAN_BITS | TS_MAC_ZERO_FIRST) || !fits_operands(plan, u) ||
      plan->shape.kind == TS_PRODUCT_COMPLEX || plan->shape.kind == TS_PRODUCT_BLOCKS) {
    multiply_with_options(cpu, u, accumulators);
    return;
  }
  const uint8_t *first = !accumulators || options & TS_MAC_ZERO_FIRST ? cpu->zeros : BYTES(5);
  pass_spare_lanes(cpu, u, first, plan->bytes);
  plan->kernel(plan, BYTES(0), BYTES(1), BYTES(2), first, NULL);
  plan->checked_sizes = operand_sizes(u);
}

// The usual case: a plain multiply like the last one of its shape, with no lanes to pass through.
INLINE void multiply(ts_cpu *cpu, const ts_uop *u, int accumulators) {
  uint32_t options = WORD(3) ^ WORD(4);
  const ts_mac_plan *plan = cpu->plans[plan_index(u, options)];
  if (TS_LIKELY(!(options & ~TS_MAC_PLAN_BITS) && plan && plan->checked_sizes == operand_sizes(u) &&
                ((accumulators && u->at[0] == u->at[5]) || plan->bytes == u->bytes)))
    plan->kernel(plan, BYTES(0), BYTES(1), BYTES(2), accumulators ? BYTES(5) : cpu->zeros, NULL);
  else
    multiply_in_general(cpu, u, accumulators);
}

OPERATION(vmul) { multiply(cpu, u, 0); }
OPERATION(vmac) { multiply(cpu, u, 1); }
OPERATION(vaddmac) { multiply_with_options(cpu, u, 2); }

// Operands: result, configuration, the options that the instruction turns over, and one or two accumulators.
OPERATION(vaccumulate) {
  uint32_t options = WORD(1) ^ WORD(2), amode = (options & TS_MAC_AMODE_BITS) / 2;
  _Alignas(64) uint8_t first[WIDEST_ACCUMULATOR], second[WIDEST_ACCUMULATOR];
  prepare_accumulators(cpu, u, options, 3, u->at[4] ? 4 : 0, first, second);
  if (amode > TS_ACCFLOAT)
    ts_cpu_trap(cpu, u, TS_TRAP_SHAPE, WORD(1));
  else if (amode == TS_ACCFLOAT)
    add_floats(BYTES(0), first, u->at[4] ? second : cpu->zeros, u->bytes);
  else
    memcpy(BYTES(0), first, u->bytes);
}
