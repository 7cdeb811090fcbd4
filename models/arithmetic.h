// The arithmetic of MLIR bodies and runtime sequences, defined once for the interpreter, its lanes, the constant folder
// and the sequence evaluator.
//
// A value is 64 bits: an integer of `width` bits is zero-extended, and a float is its bit pattern. Every operation is
// total. Where MLIR gives poison it gives some fixed value; a caller that must fault on division checks first.
#pragma once

#include "models/floats.h"

static inline uint64_t ts_wrap(uint64_t value, unsigned width) { return value & ~UINT64_C(0) >> (-width & 63); }
static inline int64_t ts_signed(uint64_t value, unsigned width) {
  return (int64_t)(value << (-width & 63)) >> (-width & 63);
}

static inline uint64_t ts_quotient(int64_t a, int64_t b) {
  return b == 0 ? 0 : b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
}
static inline int64_t ts_remainder(int64_t a, int64_t b) { return b == 0 || b == -1 ? 0 : a % b; }
static inline uint64_t ts_floor_quotient(int64_t a, int64_t b) {
  return ts_quotient(a, b) - (ts_remainder(a, b) && (a < 0) != (b < 0));
}
static inline uint64_t ts_ceil_quotient(int64_t a, int64_t b) {
  return ts_quotient(a, b) + (ts_remainder(a, b) && (a < 0) == (b < 0));
}

static inline uint64_t ts_power(int64_t base, int64_t exponent) {
  if (exponent < 0)
    return base == 1 || base == -1 ? (exponent & 1 ? base : 1) : 0;
  uint64_t result = 1;
  for (uint64_t square = base; exponent; exponent >>= 1, square *= square)
    result *= exponent & 1 ? square : 1;
  return result;
}

// Of two NaNs the first wins, whichever way round the host's compiler takes them.
#define TS_F32_RESULT(a, operator, b) ts_f32_bits(ts_as_f32(a) operator ts_as_f32((b) & -(uint64_t)!ts_f32_is_nan(a)))

// Name, operand count, class in the cost table, and value from `a`, `b`, `c`, `width` and `variant`. `sa` and `sb` are
// `a` and `b` read as signed. For float results `width` is a ts_float_format.
#define TS_COMPARISONS(X)                                                                                              \
  X(EQ, 2, ALU, a == b)                                                                                                \
  X(NE, 2, ALU, a != b)                                                                                                \
  X(LTS, 2, ALU, sa < sb)                                                                                              \
  X(LES, 2, ALU, sa <= sb)                                                                                             \
  X(LTU, 2, ALU, a < b)                                                                                                \
  X(LEU, 2, ALU, a <= b)

// Those that the host has vector instructions for.
#define TS_QUICK_ARITHMETIC(X)                                                                                         \
  TS_COMPARISONS(X)                                                                                                    \
  X(MOVE, 1, FREE, a)                                                                                                  \
  X(SELECT, 3, ALU, c ? a : b)                                                                                         \
  X(ADD, 2, ALU, ts_wrap(a + b, width))                                                                                \
  X(SUB, 2, ALU, ts_wrap(a - b, width))                                                                                \
  X(MUL, 2, MULTIPLY, ts_wrap((a) * (b), width))                                                                       \
  X(MUL_ADD, 3, MULTIPLY, ts_wrap((a) * (b) + c, width))                                                               \
  X(AND, 2, ALU, (a) & (b))                                                                                            \
  X(OR, 2, ALU, a | b)                                                                                                 \
  X(XOR, 2, ALU, a ^ b)                                                                                                \
  X(SHL, 2, ALU, b < width ? ts_wrap(a << (b & 63), width) : 0)                                                        \
  X(SHRU, 2, ALU, b < width ? a >> (b & 63) : 0)                                                                       \
  X(SHRS, 2, ALU, ts_wrap(sa >> TS_MIN(b, 63), width))                                                                 \
  X(MINS, 2, ALU, sa < sb ? a : b)                                                                                     \
  X(MAXS, 2, ALU, sa > sb ? a : b)                                                                                     \
  X(MINU, 2, ALU, TS_MIN(a, b))                                                                                        \
  X(MAXU, 2, ALU, TS_MAX(a, b))                                                                                        \
  X(ABS, 1, ALU, ts_wrap(sa < 0 ? -a : a, width))                                                                      \
  X(EXTEND, 1, FREE, ts_wrap(ts_signed(a, variant), width)) /* from `variant` bits, with the sign */                   \
  X(ADD_F32, 2, FLOAT_ADD, TS_F32_RESULT(a, +, b))                                                                     \
  X(SUB_F32, 2, FLOAT_ADD, TS_F32_RESULT(a, -, b))                                                                     \
  X(MUL_F32, 2, FLOAT_MULTIPLY, TS_F32_RESULT(a, *, b))                                                                \
  X(DIV_F32, 2, FLOAT_DIVIDE, TS_F32_RESULT(a, /, b))                                                                  \
  X(COMPARE_F32, 2, FLOAT_COMPARE, ts_float_compare(ts_as_f32(a), ts_as_f32(b), variant))                              \
  X(ADD_BF16, 2, FLOAT_ADD, ts_f32_to_bf16(TS_F32_RESULT(a << 16, +, b << 16)))                                        \
  X(SUB_BF16, 2, FLOAT_ADD, ts_f32_to_bf16(TS_F32_RESULT(a << 16, -, b << 16)))                                        \
  X(MUL_BF16, 2, FLOAT_MULTIPLY, ts_f32_to_bf16(TS_F32_RESULT(a << 16, *, b << 16)))                                   \
  X(DIV_BF16, 2, FLOAT_DIVIDE, ts_f32_to_bf16(TS_F32_RESULT(a << 16, /, b << 16)))                                     \
  X(MAXIMUM_F32, 2, FLOAT_COMPARE, ts_f32_extreme(a, b, true))                                                         \
  X(MINIMUM_F32, 2, FLOAT_COMPARE, ts_f32_extreme(a, b, false))                                                        \
  X(I32_TO_F32, 1, FLOAT_CONVERT, ts_f32_bits((float)(int32_t)ts_signed(a, variant))) /* or narrower */                \
  X(BF16_TO_F32, 1, ALU, a << 16)                                                                                      \
  X(F32_TO_BF16, 1, ALU, ts_f32_to_bf16(a))

#define TS_SLOW_ARITHMETIC(X)                                                                                          \
  X(DIVU, 2, DIVIDE, b ? a / b : 0)                                                                                    \
  X(REMU, 2, DIVIDE, b ? a % b : 0)                                                                                    \
  X(CEIL_DIVU, 2, DIVIDE, b ? a / b + (a % b != 0) : 0)                                                                \
  X(DIVS, 2, DIVIDE, ts_wrap(ts_quotient(sa, sb), width))                                                              \
  X(REMS, 2, DIVIDE, ts_wrap(ts_remainder(sa, sb), width))                                                             \
  X(CEIL_DIVS, 2, DIVIDE, ts_wrap(ts_ceil_quotient(sa, sb), width))                                                    \
  X(FLOOR_DIVS, 2, DIVIDE, ts_wrap(ts_floor_quotient(sa, sb), width))                                                  \
  X(FLOOR_REMS, 2, DIVIDE, ts_wrap(a - ts_floor_quotient(sa, sb) * b, width))                                          \
  X(MUL_HIGHU, 2, MULTIPLY, (uint64_t)((unsigned __int128)a * b >> width))                                             \
  X(MUL_HIGHS, 2, MULTIPLY, ts_wrap((uint64_t)((__int128)sa * sb >> width), width))                                    \
  X(POWER, 2, DIVIDE, ts_wrap(ts_power(sa, sb), width))                                                                \
  X(LEADING_ZEROS, 1, ALU, a ? __builtin_clzll(a) - (64 - width) : width)                                              \
  X(TRAILING_ZEROS, 1, MULTIPLY, a ? (unsigned)__builtin_ctzll(a) : width)                                             \
  X(ONES, 1, MULTIPLY, __builtin_popcountll(a))                                                                        \
  X(FLOAT, 2, FLOAT_FUNCTION, ts_float_apply(variant, a, b, width))                                                    \
  X(FMA, 3, FLOAT_MULTIPLY, ts_float_fma(a, b, c, width))                                                              \
  X(COMPARE_FLOAT, 2, FLOAT_COMPARE, ts_float_compare(ts_float_value(a, width), ts_float_value(b, width), variant))    \
  X(CONVERT_FLOAT, 1, FLOAT_CONVERT, ts_float_round(ts_float_value(a, variant), width))                                \
  X(SIGNED_TO_FLOAT, 1, FLOAT_CONVERT, ts_float_from_integer(ts_signed(a, variant), true, width))                      \
  X(UNSIGNED_TO_FLOAT, 1, FLOAT_CONVERT, ts_float_from_integer(a, false, width))                                       \
  X(FLOAT_TO_SIGNED, 1, FLOAT_CONVERT, ts_float_to_integer(ts_float_value(a, variant), true, width))                   \
  X(FLOAT_TO_UNSIGNED, 1, FLOAT_CONVERT, ts_float_to_integer(ts_float_value(a, variant), false, width))

#define TS_ARITHMETIC(X) TS_QUICK_ARITHMETIC(X) TS_SLOW_ARITHMETIC(X)

typedef enum ts_arithmetic {
#define X(name, ...) TS_##name,
  TS_ARITHMETIC(X)
#undef X
      TS_ARITHMETIC_COUNT
} ts_arithmetic;

#define X(name, operands, cost, value)                                                                                 \
  static inline uint64_t ts_compute_##name(uint64_t a, uint64_t b, uint64_t c, unsigned width, unsigned variant) {     \
    int64_t sa = ts_signed(a, width), sb = ts_signed(b, width);                                                        \
    (void)sa, (void)sb, (void)c, (void)variant;                                                                        \
    return value;                                                                                                      \
  }
TS_ARITHMETIC(X)
#undef X

uint64_t ts_compute(ts_arithmetic operation, uint64_t a, uint64_t b, uint64_t c, unsigned width, unsigned variant);
unsigned ts_operand_count(ts_arithmetic operation);
