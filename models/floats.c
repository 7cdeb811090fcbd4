#include "models/floats.h"

double ts_f16_value(uint64_t bits) {
  int exponent = bits >> 10 & 31;
  double fraction = bits & 1023;
  double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                     : exponent == 0 ? fraction * 0x1p-24
                                     : (fraction + 1024) * (1 << exponent) * 0x1p-25;
  return bits & 0x8000 ? -magnitude : magnitude;
}

static uint64_t round_to_f16(double value) {
  uint64_t sign = signbit(value) ? 0x8000 : 0;
  double magnitude = fabs(value);
  if (!(magnitude < 65520))
    return sign | (isnan(value) ? 0x7e00 : 0x7c00);
  int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
  // The leading bit of the significand carries into the exponent field.
  return sign | (((uint64_t)(exponent + 14) << 10) + (uint64_t)nearbyint(ldexp(magnitude, 10 - exponent)));
}

// Rounding to odd keeps what a second, coarser rounding needs to know.
static uint64_t round_to_odd_f32(double value) {
  float rounded = (float)value;
  uint64_t bits = ts_f32_bits(rounded);
  if (rounded == value || isnan(value))
    return bits;
  return (bits - (fabsf(rounded) > fabs(value))) | 1;
}

uint64_t ts_round_to_16_bits(double value, ts_float_format format) {
  return format == TS_F16 ? round_to_f16(value) : ts_f32_to_bf16(round_to_odd_f32(value));
}

uint64_t ts_float_from_integer(uint64_t value, bool is_signed, ts_float_format format) {
  bool negative = is_signed && (int64_t)value < 0;
  uint64_t magnitude = negative ? -value : value;
  if (format != TS_F64 && magnitude >> 53 && magnitude & 0x7ff)
    magnitude = (magnitude & ~UINT64_C(0x7ff)) | 0x800; // to odd, so that it fits a double
  return ts_float_round(negative ? -(double)magnitude : (double)magnitude, format);
}

uint64_t ts_float_to_integer(double value, bool is_signed, unsigned width) {
  uint64_t all = ~UINT64_C(0) >> (64 - width);
  double half = (double)(UINT64_C(1) << (width - 1));
  if (isnan(value))
    return 0;
  if (is_signed)
    return value >= half ? all >> 1 : value <= -half ? all / 2 + 1 : (uint64_t)(int64_t)value & all;
  return value >= 2 * half ? all : value <= 0 ? 0 : (uint64_t)value;
}

uint64_t ts_float_fma(uint64_t a, uint64_t b, uint64_t c, ts_float_format format) {
  double x = ts_float_value(a, format), y = ts_float_value(b, format), z = ts_float_value(c, format);
  if (format == TS_F64)
    return ts_f64_bits(fma(x, y, z));
  // The product is exact. The sum's own rounding error says how to round it to odd.
  double product = x * y, sum = product + z, part = sum - product;
  double error = (product - (sum - part)) + (z - part);
  if (isfinite(sum) && error != 0)
    sum = ts_as_f64((ts_f64_bits(sum) - ((error < 0) != (sum < 0))) | 1);
  return ts_float_round(sum, format);
}

// Counts -0 as less than +0.
static double larger(double x, double y) { return x > y || (x == y && signbit(y)) ? x : y; }

uint64_t ts_float_apply(ts_float_function function, uint64_t a, uint64_t b, ts_float_format format) {
  double x = ts_float_value(a, format), y = ts_float_value(b, format);
  switch (function) {
#define X(name, op, cost, value)                                                                                       \
  case TS_FLOAT_##name: return ts_float_round(value, format);
    TS_FLOAT_FUNCTIONS(X)
#undef X
  default: return 0;
  }
}
