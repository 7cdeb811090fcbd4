// The floating-point formats of MLIR bodies, as raw bits. Everything rounds to nearest, ties to even.
//
// A double has more than twice the precision of the narrower formats, so computing + - * / or sqrt in it and rounding
// once more gives the correctly rounded result.
#pragma once

#include "support/util.h"

#include <math.h>
#include <string.h>

typedef enum ts_float_format { TS_F16, TS_BF16, TS_F32, TS_F64 } ts_float_format;

static inline unsigned ts_format_bits(ts_float_format format) {
  return format == TS_F64 ? 64 : format == TS_F32 ? 32 : 16;
}

#define TS_SAME_BITS(from, to, value)                                                                                  \
  from source = value;                                                                                                 \
  to target;                                                                                                           \
  memcpy(&target, &source, sizeof target);                                                                             \
  return target

static inline float ts_as_f32(uint64_t bits) { TS_SAME_BITS(uint32_t, float, (uint32_t)bits); }
static inline uint64_t ts_f32_bits(float value) { TS_SAME_BITS(float, uint32_t, value); }
static inline double ts_as_f64(uint64_t bits) { TS_SAME_BITS(uint64_t, double, bits); }
static inline uint64_t ts_f64_bits(double value) { TS_SAME_BITS(double, uint64_t, value); }

static inline bool ts_f32_is_nan(uint64_t bits) { return (int32_t)(bits & 0x7fffffff) > 0x7f800000; }

static inline uint64_t ts_f32_to_bf16(uint64_t bits) {
  return ts_f32_is_nan(bits) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// A NaN wins, and -0 is less than +0: the order of the bits, once a negative number's are flipped.
static inline uint64_t ts_f32_extreme(uint64_t a, uint64_t b, bool largest) {
  uint64_t rank_a = a ^ (a >> 31 ? 0xffffffff : 0x80000000), rank_b = b ^ (b >> 31 ? 0xffffffff : 0x80000000);
  return ts_f32_is_nan(a) ? a : ts_f32_is_nan(b) ? b : (rank_a > rank_b) == largest ? a : b;
}

double ts_f16_value(uint64_t bits);
uint64_t ts_round_to_16_bits(double value, ts_float_format format);

static inline double ts_float_value(uint64_t bits, ts_float_format format) {
  return format == TS_F64   ? ts_as_f64(bits)
         : format == TS_F16 ? ts_f16_value(bits)
                            : ts_as_f32(format == TS_BF16 ? bits << 16 : bits);
}

static inline uint64_t ts_float_round(double value, ts_float_format format) {
  return format == TS_F32   ? ts_f32_bits((float)value)
         : format == TS_F64 ? ts_f64_bits(value)
                            : ts_round_to_16_bits(value, format);
}

uint64_t ts_float_from_integer(uint64_t value, bool is_signed, ts_float_format format);

// Truncates. MLIR leaves a value out of range undefined; here it saturates, and NaN gives 0.
uint64_t ts_float_to_integer(double value, bool is_signed, unsigned width);

uint64_t ts_float_fma(uint64_t a, uint64_t b, uint64_t c, ts_float_format format);

// A comparison is the set of outcomes for which it holds.
enum { TS_FLOAT_LESS = 1, TS_FLOAT_EQUAL = 2, TS_FLOAT_GREATER = 4, TS_FLOAT_UNORDERED = 8 };
static inline uint64_t ts_float_compare(double a, double b, unsigned outcomes) {
  unsigned outcome = a < b ? TS_FLOAT_LESS : a == b ? TS_FLOAT_EQUAL : a > b ? TS_FLOAT_GREATER : TS_FLOAT_UNORDERED;
  return (outcome & outcomes) != 0;
}

// Functions of `x` and perhaps `y`: name, MLIR op, class in the cost table, value.
#define TS_FLOAT_FUNCTIONS(X)                                                                                          \
  X(ADD, ARITH_ADDF, FLOAT_ADD, x + y)                                                                                 \
  X(SUB, ARITH_SUBF, FLOAT_ADD, x - y)                                                                                 \
  X(MUL, ARITH_MULF, FLOAT_MULTIPLY, (x) * (y))                                                                        \
  X(DIV, ARITH_DIVF, FLOAT_DIVIDE, x / y)                                                                              \
  X(REM, ARITH_REMF, FLOAT_DIVIDE, fmod(x, y))                                                                         \
  X(MAXIMUM, ARITH_MAXIMUMF, FLOAT_COMPARE, isnan(x) || isnan(y) ? NAN : larger(x, y))                                 \
  X(MINIMUM, ARITH_MINIMUMF, FLOAT_COMPARE, isnan(x) || isnan(y) ? NAN : -larger(-x, -y))                              \
  X(MAXNUM, ARITH_MAXNUMF, FLOAT_COMPARE, isnan(x) ? y : isnan(y) ? x : larger(x, y))                                  \
  X(MINNUM, ARITH_MINNUMF, FLOAT_COMPARE, isnan(x) ? y : isnan(y) ? x : -larger(-x, -y))                               \
  X(CEIL, MATH_CEIL, FLOAT_CONVERT, ceil(x))                                                                           \
  X(FLOOR, MATH_FLOOR, FLOAT_CONVERT, floor(x))                                                                        \
  X(ROUND, MATH_ROUND, FLOAT_CONVERT, round(x))                                                                        \
  X(ROUNDEVEN, MATH_ROUNDEVEN, FLOAT_CONVERT, nearbyint(x))                                                            \
  X(TRUNC, MATH_TRUNC, FLOAT_CONVERT, trunc(x))                                                                        \
  X(SQRT, MATH_SQRT, FLOAT_DIVIDE, sqrt(x))                                                                            \
  X(RSQRT, MATH_RSQRT, FLOAT_FUNCTION, 1 / sqrt(x))                                                                    \
  X(CBRT, MATH_CBRT, FLOAT_FUNCTION, cbrt(x))                                                                          \
  X(EXP, MATH_EXP, FLOAT_FUNCTION, exp(x))                                                                             \
  X(EXP2, MATH_EXP2, FLOAT_FUNCTION, exp2(x))                                                                          \
  X(EXPM1, MATH_EXPM1, FLOAT_FUNCTION, expm1(x))                                                                       \
  X(LOG, MATH_LOG, FLOAT_FUNCTION, log(x))                                                                             \
  X(LOG2, MATH_LOG2, FLOAT_FUNCTION, log2(x))                                                                          \
  X(LOG10, MATH_LOG10, FLOAT_FUNCTION, log10(x))                                                                       \
  X(LOG1P, MATH_LOG1P, FLOAT_FUNCTION, log1p(x))                                                                       \
  X(POW, MATH_POWF, FLOAT_FUNCTION, pow(x, y))                                                                         \
  X(SIN, MATH_SIN, FLOAT_FUNCTION, sin(x))                                                                             \
  X(COS, MATH_COS, FLOAT_FUNCTION, cos(x))                                                                             \
  X(TAN, MATH_TAN, FLOAT_FUNCTION, tan(x))                                                                             \
  X(ASIN, MATH_ASIN, FLOAT_FUNCTION, asin(x))                                                                          \
  X(ACOS, MATH_ACOS, FLOAT_FUNCTION, acos(x))                                                                          \
  X(ATAN, MATH_ATAN, FLOAT_FUNCTION, atan(x))                                                                          \
  X(ATAN2, MATH_ATAN2, FLOAT_FUNCTION, atan2(x, y))                                                                    \
  X(SINH, MATH_SINH, FLOAT_FUNCTION, sinh(x))                                                                          \
  X(COSH, MATH_COSH, FLOAT_FUNCTION, cosh(x))                                                                          \
  X(TANH, MATH_TANH, FLOAT_FUNCTION, tanh(x))                                                                          \
  X(ASINH, MATH_ASINH, FLOAT_FUNCTION, asinh(x))                                                                       \
  X(ACOSH, MATH_ACOSH, FLOAT_FUNCTION, acosh(x))                                                                       \
  X(ATANH, MATH_ATANH, FLOAT_FUNCTION, atanh(x))                                                                       \
  X(ERF, MATH_ERF, FLOAT_FUNCTION, erf(x))                                                                             \
  X(ERFC, MATH_ERFC, FLOAT_FUNCTION, erfc(x))

typedef enum ts_float_function {
#define X(name, ...) TS_FLOAT_##name,
  TS_FLOAT_FUNCTIONS(X)
#undef X
      TS_FLOAT_FUNCTION_COUNT
} ts_float_function;

uint64_t ts_float_apply(ts_float_function function, uint64_t a, uint64_t b, ts_float_format format);
