// The multiplier in plain C: the definition that the SIMD kernels are tested against.
#include "sim/core/cpu/operations/multiplier.h"

#include "models/floats.h"

#include <float.h>
#include <stdlib.h>

static int64_t element(const void *vector, int index, int bits, bool is_signed) {
  switch (bits) {
  case 4: return ((((const uint8_t *)vector)[index / 2] >> index % 2 * 4 & 15) ^ 8 * is_signed) - 8 * is_signed;
  case 8: return is_signed ? ((const int8_t *)vector)[index] : ((const uint8_t *)vector)[index];
  case 16: return is_signed ? ((const int16_t *)vector)[index] : ((const uint16_t *)vector)[index];
  default: return is_signed ? (int64_t)((const int32_t *)vector)[index] : (int64_t)((const uint32_t *)vector)[index];
  }
}

// Floating point (AM020 chapter 4). All terms are added at once: each is aligned to the largest exponent with 23
// fractional bits, and the sum is normalised. Both steps round to nearest even, which gives every result of a capture
// from npu1. Denormals are zero.
typedef struct float_sum {
  struct {
    int32_t significand, exponent; // significand * 2^(exponent - 127 - 23)
  } terms[18];
  int count;
  bool nan, positive_infinity, negative_infinity;
} float_sum;

static void add_term(float_sum *sum, bool negative, bool special, int32_t significand, int32_t exponent) {
  sum->positive_infinity |= special && !negative;
  sum->negative_infinity |= special && negative;
  sum->terms[sum->count].significand = negative ? -significand : significand;
  sum->terms[sum->count++].exponent = exponent;
}

static void add_float(float_sum *sum, uint32_t bits) {
  int32_t exponent = bits >> 23 & 255, fraction = bits & 0x7fffff;
  sum->nan |= exponent == 255 && fraction;
  if (exponent)
    add_term(sum, bits >> 31, exponent == 255 && !fraction, fraction | 1 << 23, exponent);
}

static void add_product(float_sum *sum, uint32_t a, uint32_t b) {
  int32_t a_exponent = a >> 7 & 255, b_exponent = b >> 7 & 255;
  uint32_t larger = TS_MAX(a & 0x7fff, b & 0x7fff);
  sum->nan |= larger > 0x7f80 || (larger == 0x7f80 && (!a_exponent || !b_exponent));
  if (a_exponent && b_exponent)
    add_term(sum, (a ^ b) >> 15, larger == 0x7f80, (int32_t)((128 | (a & 127)) * (128 | (b & 127)) << 9),
             a_exponent + b_exponent - 127);
}

static int64_t round_to_even(int64_t value, int shift) {
  shift = TS_MIN(shift, 40);
  return ROUND_SHIFT(uint64_t, value, shift, rounding_of(12, shift));
}

// A NaN is whatever the sum came to, with the exponent and the lowest bit set (measured on npu1).
static uint32_t finish_sum(const float_sum *sum) {
  int32_t top = INT32_MIN;
  int64_t total = 0;
  for (int i = 0; i < sum->count; i++)
    top = TS_MAX(top, sum->terms[i].exponent);
  for (int i = 0; i < sum->count; i++)
    total += round_to_even(sum->terms[i].significand, top - sum->terms[i].exponent);
  uint32_t bits = 0;
  if (total) {
    int excess = 40 - __builtin_clzll(llabs(total));
    int64_t significand = excess > 0 ? round_to_even(llabs(total), excess) : llabs(total) << -excess;
    int64_t magnitude = (int64_t)(top + excess - 1) * (1 << 23) + significand;
    bits = magnitude < 1 << 23 ? 0 : (uint32_t)(total < 0) << 31 | (uint32_t)TS_MIN(magnitude, TS_FLOAT_EXPONENT);
  }
  if (sum->nan || (sum->positive_infinity && sum->negative_infinity))
    return bits | TS_FLOAT_EXPONENT | 1;
  return sum->positive_infinity || sum->negative_infinity ? (uint32_t)sum->negative_infinity << 31 | TS_FLOAT_EXPONENT
                                                          : bits;
}

uint32_t ts_add_floats(uint32_t a, uint32_t b) {
  float_sum sum = {0};
  add_float(&sum, a);
  add_float(&sum, b);
  return finish_sum(&sum);
}

static float without_denormal(float value) { return fpclassify(value) == FP_SUBNORMAL ? 0 : value; }

uint32_t ts_add_scaled(uint32_t accumulator, int32_t sum, int32_t exponents) {
  double scaled = ldexp(sum, exponents - 266);
  float term = fabs(scaled) < FLT_MIN ? 0 : (float)scaled;
  float total = without_denormal(ts_as_f32(accumulator)) + term;
  return fabsf(total) < FLT_MIN ? 0 : ts_f32_bits(total);
}

void ts_plain_mac(const ts_mac_plan *plan, void *out, const void *a, const void *b, const void *first,
                  const void *second) {
  const ts_mac_shape *shape = &plan->shape;
  for (int lane = 0; lane < ts_mac_lanes(shape); lane++) {
    int a_at = ts_mac_index(shape, shape->a, lane, 0), b_at = ts_mac_index(shape, shape->b, lane, 0);
    if (shape->kind == TS_PRODUCT_BF16) {
      float_sum sum = {0};
      add_float(&sum, ((const uint32_t *)first)[lane]);
      add_float(&sum, second ? ((const uint32_t *)second)[lane] : 0);
      for (int term = 0; term < shape->terms; term++, a_at += shape->a.term, b_at += shape->b.term)
        add_product(&sum, ((const uint16_t *)a)[a_at], ((const uint16_t *)b)[b_at]);
      ((uint32_t *)out)[lane] = finish_sum(&sum);
      continue;
    }
    uint64_t sum = 0;
    for (int term = 0; term < shape->terms; term++, a_at += shape->a.term, b_at += shape->b.term)
      sum +=
          (uint64_t)element(a, a_at, shape->a_bits, plan->a_signed) * element(b, b_at, shape->b_bits, plan->b_signed);
    if (shape->amode == TS_ACC64)
      ((uint64_t *)out)[lane] = ((const uint64_t *)first)[lane] + sum;
    else
      ((uint32_t *)out)[lane] = ((const uint32_t *)first)[lane] + sum;
  }
}

// For term t, bits 2t and 2t + 1 negate the real part's products, real by real and imaginary by imaginary; the same
// bits of the next nibble negate the imaginary part's. Source: the OP_TERM_NEG constants of aiev2_defines.h.
void ts_complex_mac(const ts_mac_plan *plan, int64_t *out, const void *a, const void *b, uint32_t negated_terms) {
  const ts_mac_shape *shape = &plan->shape;
  for (int lane = 0; lane < 2 * ts_mac_lanes(shape); lane++)
    for (int product = 0; product < 2 * shape->terms; product++) {
      int imaginary = lane % 2, a_part = product % 2;
      int a_at = 2 * ts_mac_index(shape, shape->a, lane / 2, product / 2) + a_part;
      int b_at = 2 * ts_mac_index(shape, shape->b, lane / 2, product / 2) + (a_part ^ imaginary);
      uint64_t value =
          element(a, a_at, shape->a_bits, plan->a_signed) * element(b, b_at, shape->b_bits, plan->b_signed);
      ((uint64_t *)out)[lane] += negated_terms >> (4 * imaginary + product) & 1 ? -value : value;
    }
}

ts_mac_plan *ts_make_mac_plan(ts_cpu *cpu, uint32_t index) {
  const ts_mac_shape *shape = ts_mac_shape_of(cpu->isa->arch, index, index & 1);
  if (!shape)
    return NULL;
  int parts = shape->kind == TS_PRODUCT_COMPLEX ? 2 : 1, last = ts_mac_lanes(shape) - 1;
  ts_mac_plan *plan = TS_NEW(&cpu->core->arena, ts_mac_plan);
  *plan = (ts_mac_plan){
      .kernel = parts == 1 ? ts_plain_mac : NULL,
      .shape = *shape,
      .a_signed = index & TS_MAC_A_SIGNED,
      .b_signed = index & TS_MAC_B_SIGNED,
      .a_bytes = ts_ceil_div((ts_mac_index(shape, shape->a, last, shape->terms - 1) + 1) * parts * shape->a_bits, 8),
      .b_bytes = ts_ceil_div((ts_mac_index(shape, shape->b, last, shape->terms - 1) + 1) * parts * shape->b_bits, 8),
      .bytes = ts_mac_lanes(shape) * parts * (shape->amode == TS_ACC64 ? 8 : 4),
  };
  if (plan->kernel && cpu->simd->speed_up)
    cpu->simd->speed_up(&cpu->core->arena, plan);
  return cpu->plans[index] = plan;
}
