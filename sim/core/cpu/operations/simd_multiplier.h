// Multiplier kernels for any shape and any width of host vector. The factors are first widened to 32-bit lanes; a plan
// then says, for each vector of results and each term, which lanes to pick. The including file defines the
// vector types and the primitives.
#pragma once

#include "sim/core/cpu/operations/multiplier.h"

enum { MOST_ELEMENTS = 256, TABLE_VECTORS = MOST_ELEMENTS / WIDTH + 1 };

typedef uint32_t uints __attribute__((vector_size(sizeof(ints))));

// The lanes come from vector `window` of a table and the one after it.
typedef struct picker {
  ints a_lanes, b_lanes;
  int32_t a_window, b_window;
} picker;

INLINE void widen_table(ints *table, const uint8_t *elements, size_t bytes, int bits, bool is_signed) {
  _Alignas(64) uint8_t nibbles[MOST_ELEMENTS];
  if (bits == 4) {
    for (size_t i = 0; i < 2 * bytes; i++)
      nibbles[i] = ((elements[i / 2] >> i % 2 * 4 & 15) ^ 8 * is_signed) - 8 * is_signed;
    elements = nibbles, bytes *= 2, bits = 8;
  }
  for (size_t at = 0; at < bytes; at += WIDTH * bits / 8)
    *table++ = widen(elements + at, bits, is_signed);
  *table = (ints){0};
}

static void integer_mac(const ts_mac_plan *plan, void *out, const void *a, const void *b, const void *first,
                        const void *second) {
  (void)second;
  ints as[TABLE_VECTORS], bs[TABLE_VECTORS];
  widen_table(as, a, plan->a_bytes, plan->shape.a_bits, plan->a_signed);
  widen_table(bs, b, plan->b_bytes, plan->shape.b_bits, plan->b_signed);
  const picker *p = plan->routing;
  bool wide = plan->shape.amode == TS_ACC64;
  for (size_t i = 0; i < plan->bytes / sizeof(ints); i++) {
    ints sum = ((const ints *)first)[i];
    for (int term = 0; term < plan->shape.terms; term++, p++) {
      ints x = pick(as + p->a_window, p->a_lanes), y = pick(bs + p->b_window, p->b_lanes);
      sum = wide ? (ints)((longs)sum + multiply_wide(x, y)) : (ints)((uints)sum + (uints)x * (uints)y);
    }
    ((ints *)out)[i] = sum;
  }
}

// A float as a number from 1 to 2 with its sign, and an exponent that is far below any other for a zero.
enum { ONE = 127 << 23, FRACTION_AND_SIGN = (int32_t)0x807fffff, NO_EXPONENT = -1000, VANISHES = -40 };
INLINE ints exponent_of(ints bits) { return (bits >> 23 & 255) + (((bits & TS_FLOAT_EXPONENT) == 0) & NO_EXPONENT); }
INLINE ints significand_of(ints bits) { return ((bits & FRACTION_AND_SIGN) | ONE) & ((bits & TS_FLOAT_EXPONENT) != 0); }
INLINE ints is_special(ints bits) { return (bits & TS_FLOAT_EXPONENT) == TS_FLOAT_EXPONENT; }

INLINE ints align_term(floats significand, ints exponent, ints top) {
  ints scale = (maximum(exponent - top, (ints){0} + VANISHES) + 127 + 23) << 23;
  return round_to_ints(significand * (floats)scale);
}

INLINE ints normalise(ints total, ints top) {
  ints rounded = (ints) __builtin_convertvector(total, floats);
  ints exponent = (rounded >> 23 & 255) + top - 127 - 23, kept = (exponent > 0) & (total != 0);
  ints fraction = rounded & (TS_FLOAT_SIGN | ((exponent < 255) & 0x7fffff));
  return (fraction | (ints)((uints)minimum(exponent, (ints){0} + 255) << 23)) & kept;
}

INLINE ints without_denormals(ints bits) { return keep_where(bits, bits, TS_FLOAT_EXPONENT); }

// A sum of two terms can use the host's floats, away from the ends of their range. `top` is 2^exponent of the larger,
// as a float. Moving a term twice that far towards zero, and back, rounds it as alignment does.
INLINE floats align_to_power(ints term, ints top) {
  floats offset = (floats)(((uints)top + (1 << 23)) | (uints)(term & TS_FLOAT_SIGN));
  return ((floats)term - offset) + offset;
}
INLINE ints add_pair(ints x, ints y, ints top) { return (ints)(align_to_power(x, top) + align_to_power(y, top)); }

// The range of the tops so far. Zero is not extreme, so one is taken off to make it the highest number.
typedef struct extent {
  ints lowest, highest;
} extent;
INLINE extent extend(extent so_far, ints top) {
  return (extent){unsigned_minimum(so_far.lowest, (ints)((uints)top - 1)), unsigned_maximum(so_far.highest, top)};
}
INLINE bool is_extreme(extent tops) {
  return any_set(((uints)tops.lowest < (127 - 90) << 23) | ((uints)tops.highest > (127 + 124) << 23));
}

static void add_floats(void *out, const void *a, const void *b, size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof(ints); i++) {
    ints x = without_denormals(((const ints *)a)[i]), y = without_denormals(((const ints *)b)[i]);
    ints top = maximum(x & TS_FLOAT_EXPONENT, y & TS_FLOAT_EXPONENT), sum = add_pair(x, y, top);
    if (TS_UNLIKELY(is_extreme(extend((extent){~(ints){0}}, top))))
      for (int lane = 0; lane < WIDTH; lane++)
        sum[lane] = (int32_t)ts_add_floats(x[lane], y[lane]);
    ((ints *)out)[i] = sum;
  }
}

// `total` * 2^`power` as a float, without denormals. `total` has at most 23 bits.
INLINE ints scale(ints total, ints power);

// With one row in a vector, and exponents far from the ends of a float's range, scaling is one multiplication. A
// denormal accumulator is then lost in the rounding, or comes through alone.
INLINE bool add_scaled_rows(ints *out, const ints *first, const ints *sums, const uint8_t *row_exponents,
                            const uint8_t *column_exponents, bool negates) {
  enum { LOWEST = 133 - 48, HIGHEST = 133 + 48 };
  ints rows = widen_eight(row_exponents), columns = widen_eight(column_exponents);
  if (any_set((minimum(rows, columns) < LOWEST) | (maximum(rows, columns) > HIGHEST)))
    return false;
  uints powers = (uints)(columns + 127 - 266) * (1 << 23) + (negates ? 1U << 31 : 0);
#pragma GCC unroll 8
  for (int row = 0; row < 8; row++) {
    floats term = __builtin_convertvector(sums[row], floats) * (floats)(powers + ((uint32_t)row_exponents[row] << 23));
    out[row] = without_denormals((ints)((floats)first[row] + term));
  }
  return true;
}

INLINE void add_scaled(void *out, const void *first, const void *sums, const uint8_t *row_exponents,
                       const uint8_t *column_exponents, int columns, bool negates) {
  if (WIDTH == 8 && columns == 8 && add_scaled_rows(out, first, sums, row_exponents, column_exponents, negates))
    return;
  ints rows[2] = {widen_eight(row_exponents) - 266};
  ints of_columns[2] = {widen_eight(column_exponents), widen_eight(column_exponents + columns - 8)};
#pragma GCC unroll 8
  for (int i = 0; i < 64 / WIDTH; i++) {
    ints lanes = LANE_NUMBERS + i * WIDTH;
    ints column = (lanes & 7) | (((lanes & (columns - 8)) != 0) & (WIDTH | INT32_MIN));
    ints term = scale(((const ints *)sums)[i], pick(rows, lanes / columns) + pick(of_columns, column));
    floats so_far = (floats)without_denormals(((const ints *)first)[i]);
    ((ints *)out)[i] = without_denormals((ints)(so_far + (floats)(term ^ (negates ? TS_FLOAT_SIGN : 0))));
  }
}

// An entry holds the significand in its high half and the exponent in its low half. Marks lanes that held an infinity
// or a NaN.
INLINE ints split_bf16(ints *table, const uint8_t *elements, size_t bytes) {
  ints special = {0};
  for (size_t at = 0; at < bytes; at += 2 * WIDTH) {
    ints bits = (ints)((uints)widen(elements + at, 16, false) << 16);
    special |= is_special(bits);
    *table++ = significand_of(bits) | (exponent_of(bits) - NO_EXPONENT);
  }
  *table = (ints){0};
  return special;
}

INLINE void bf16_mac(const ts_mac_plan *plan, void *out, const void *a, const void *b, const void *first,
                     const void *second, int terms) {
  ints as[TABLE_VECTORS], bs[TABLE_VECTORS];
  ints special = split_bf16(as, a, plan->a_bytes) | split_bf16(bs, b, plan->b_bytes);
  size_t vectors = plan->bytes / sizeof(ints);
  for (size_t i = 0; i < vectors; i++)
    special |= is_special(((const ints *)first)[i]) | (second ? is_special(((const ints *)second)[i]) : special);
  if (TS_UNLIKELY(any_set(special))) {
    ts_plain_mac(plan, out, a, b, first, second);
    return;
  }
  const picker *p = plan->routing;
  for (size_t i = 0; i < vectors; i++) {
    ints x = ((const ints *)first)[i], y = second ? ((const ints *)second)[i] : (ints){0};
    ints top = second ? maximum(exponent_of(x), exponent_of(y)) : exponent_of(x), exponents[8];
    floats products[8];
    for (int term = 0; term < terms; term++, p++) {
      ints left = pick(as + p->a_window, p->a_lanes), right = pick(bs + p->b_window, p->b_lanes);
      products[term] = (floats)(left & ~0xffff) * (floats)(right & ~0xffff);
      exponents[term] = (ints)(((uints)left + (uints)right) & 0xffff) + (2 * NO_EXPONENT - 127);
      top = maximum(top, exponents[term]);
    }
    ints total = align_term((floats)significand_of(x), exponent_of(x), top);
    if (second)
      total += align_term((floats)significand_of(y), exponent_of(y), top);
    for (int term = 0; term < terms; term++)
      total += align_term(products[term], exponents[term], top);
    ((ints *)out)[i] = normalise(total, top);
  }
}

#define BF16_KERNEL(terms)                                                                                             \
  static __attribute__((noinline)) void bf16_mac##terms(const ts_mac_plan *plan, void *out, const void *a,             \
                                                        const void *b, const void *first, const void *second) {        \
    bf16_mac(plan, out, a, b, first, second, terms);                                                                   \
  }
BF16_KERNEL(1)
BF16_KERNEL(2)
BF16_KERNEL(8)

// Lane by lane, one product each.
INLINE void bf16_lanes(const ts_mac_plan *plan, void *out, const void *a, const void *b, const void *first,
                       const void *second, size_t lanes) {
  ints sums[64 / WIDTH];
  extent tops = {~(ints){0}};
#pragma GCC unroll 8
  for (size_t i = 0; i < lanes / WIDTH; i++) {
    ints left = (ints)((uints)widen((const uint16_t *)a + i * WIDTH, 16, false) << 16);
    ints right = (ints)((uints)widen((const uint16_t *)b + i * WIDTH, 16, false) << 16);
    ints power = (ints)((floats)(left & TS_FLOAT_EXPONENT) * (floats)(right & TS_FLOAT_EXPONENT));
    ints x = ((const ints *)first)[i], top = unsigned_maximum(power, x & TS_FLOAT_EXPONENT);
    tops = extend(tops, top);
    sums[i] = add_pair(without_denormals(x), keep_where((ints)((floats)left * (floats)right), power, -1), top);
  }
  if (TS_UNLIKELY(second || is_extreme(tops))) {
    bf16_mac1(plan, out, a, b, first, second);
    return;
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < lanes / WIDTH; i++)
    ((ints *)out)[i] = sums[i];
}

static void bf16_lanewise(const ts_mac_plan *plan, void *out, const void *a, const void *b, const void *first,
                          const void *second) {
  plan->shape.columns == 32 ? bf16_lanes(plan, out, a, b, first, second, 32)
                            : bf16_lanes(plan, out, a, b, first, second, 64);
}

// Returns false if the elements are too far apart for one window.
static bool plan_lanes(const ts_mac_shape *shape, ts_mac_strides strides, int vector, int term, ints *lanes,
                       int32_t *window) {
  int spread = shape->amode == TS_ACC64 ? 2 : 1, first = vector * WIDTH / spread;
  *window = ts_mac_index(shape, strides, first, term) / WIDTH;
  for (int i = 0; i < WIDTH; i++) {
    int lane = ts_mac_index(shape, strides, first + i / spread, term) - *window * WIDTH;
    if (lane < 0 || lane >= 2 * WIDTH)
      return false;
    (*lanes)[i] = lane | (lane >= WIDTH ? INT32_MIN : 0);
  }
  return true;
}

static void speed_up_any_shape(ts_arena *arena, ts_mac_plan *plan) {
  const ts_mac_shape *shape = &plan->shape;
  int terms = shape->terms, vectors = plan->bytes / (int)sizeof(ints);
  ts_mac_kernel *bf16 = terms == 1 ? bf16_lanewise : terms == 2 ? bf16_mac2 : terms == 8 ? bf16_mac8 : NULL;
  ts_mac_kernel *kernel = shape->kind == TS_PRODUCT_BF16 ? bf16 : integer_mac;
  bool possible = kernel && (shape->a_bits < 32 || plan->a_signed);
  picker *pickers = ts_alloc_aligned(arena, sizeof *pickers * vectors * terms, _Alignof(picker));
  for (int i = 0; possible && i < vectors * terms; i++)
    possible = plan_lanes(shape, shape->a, i / terms, i % terms, &pickers[i].a_lanes, &pickers[i].a_window) &&
               plan_lanes(shape, shape->b, i / terms, i % terms, &pickers[i].b_lanes, &pickers[i].b_window);
  if (possible) {
    plan->kernel = kernel;
    plan->routing = pickers;
  }
}
