// Multiplier kernels that suit AVX2 better than those of simd_multiplier.h, for avx2.c to include.
#pragma once

#include "sim/core/cpu/operations/simd_multiplier.h"

// Sixteen elements as halfwords. Those of 16 bits must be signed.
INLINE __m256i halfwords(const void *elements, int group, int bits, bool is_signed) {
  if (bits == 16)
    return load((const __m256i *)elements + group);
  return _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)elements + group)) &
         _mm256_set1_epi16(is_signed ? -1 : UINT8_MAX);
}

// For each two terms of b, their halfwords side by side, column by column. Four columns fill the lower half.
INLINE void pair_terms(__m256i *pairs, const ts_mac_plan *plan, const void *b, int bits, int terms, int columns) {
  if (plan->shape.kind == TS_PRODUCT_BLOCKS && bits == 8 && terms == 8 && columns == 8) { // b is transposed
    __m128i interleave = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
    __m128 words[4];
    for (int k = 0; k < 4; k++)
      words[k] = (__m128)_mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)b + k), interleave);
    _MM_TRANSPOSE4_PS(words[0], words[1], words[2], words[3]);
    for (int k = 0; k < 4; k++)
      pairs[k] = halfwords(words, k, 8, plan->b_signed);
    return;
  }
  for (int group = 0; group < terms * columns / 16; group++) {
    __m256i rows = halfwords(b, group, bits, plan->b_signed);
    __m128i low = _mm256_castsi256_si128(rows), high = _mm256_extracti128_si256(rows, 1);
    if (columns == 8) {
      pairs[group] = _mm256_set_m128i(_mm_unpackhi_epi16(low, high), _mm_unpacklo_epi16(low, high));
    } else {
      pairs[2 * group] = _mm256_castsi128_si256(_mm_unpacklo_epi16(low, _mm_srli_si128(low, 8)));
      pairs[2 * group + 1] = _mm256_castsi128_si256(_mm_unpacklo_epi16(high, _mm_srli_si128(high, 8)));
    }
  }
}

// Two products of halfwords can come to 2^31, so for 64-bit results each pair is widened as one less than its sum.
INLINE void matrix_mac(const ts_mac_plan *plan, __m256i *out, const void *a, const void *b, const __m256i *first,
                       int a_bits, int b_bits, bool wide, int rows, int terms, int columns) {
  __m256i pairs[4], widened[4];
  pair_terms(pairs, plan, b, b_bits, terms, columns);
  for (int group = 0; a_bits == 8 && group < rows * terms / 16; group++)
    widened[group] = halfwords(a, group, 8, plan->a_signed);
  const void *factors = a_bits == 8 ? widened : a;
  __asm__("" : "+r"(factors) : "m"(widened)); // a broadcast from memory is free, and one from a register is not
  typedef int32_t __attribute__((may_alias)) pair;
#pragma GCC unroll 8
  for (int row = 0; row < rows; row++) {
    const pair *x = (const pair *)factors + row * terms / 2;
    for (int half = 0; wide && half < columns / 4; half++) {
      __m256i sum = _mm256_add_epi64(*first++, _mm256_set1_epi64x(terms / 2));
      for (int k = 0; k < terms / 2; k++) {
        __m128i y = half ? _mm256_extracti128_si256(pairs[k], 1) : _mm256_castsi256_si128(pairs[k]);
        __m128i less_one = _mm_add_epi32(_mm_madd_epi16(_mm_set1_epi32(x[k]), y), _mm_set1_epi32(-1));
        sum = _mm256_add_epi64(sum, _mm256_cvtepi32_epi64(less_one));
      }
      *out++ = sum;
    }
    if (!wide) {
      __m256i sum = *first++;
      for (int k = 0; k < terms / 2; k++)
        sum = _mm256_add_epi32(sum, _mm256_madd_epi16(_mm256_set1_epi32(x[k]), pairs[k]));
      *out++ = sum;
    }
  }
}

// X(bits of a, bits of b, whether results have 64 bits, rows, terms, columns)
// clang-format off
#define MATRIX_KERNELS(X) \
  X(8, 8, 0, 4, 8, 8) X(8, 8, 0, 8, 8, 8) X(16, 8, 0, 4, 4, 8) X(16, 8, 0, 8, 4, 8) X(16, 16, 0, 4, 2, 8) \
  X(16, 16, 0, 8, 2, 8) X(16, 8, 1, 2, 8, 8) X(16, 8, 1, 4, 8, 4) X(16, 8, 1, 4, 8, 8) X(16, 16, 1, 2, 4, 8) \
  X(16, 16, 1, 4, 4, 4) X(16, 16, 1, 4, 4, 8)
// clang-format on
#define MATRIX_NAME(a, b, wide, m, k, n) matrix_##a##_##b##_##wide##_##m##_##k##_##n
#define MATRIX_KERNEL(...)                                                                                             \
  static void MATRIX_NAME(__VA_ARGS__)(const ts_mac_plan *plan, void *out, const void *a, const void *b,               \
                                       const void *first, const void *second) {                                        \
    (void)second;                                                                                                      \
    matrix_mac(plan, out, a, b, first, __VA_ARGS__);                                                                   \
  }
MATRIX_KERNELS(MATRIX_KERNEL)

static ts_mac_kernel *matrix_kernel(const ts_mac_plan *plan) {
  const ts_mac_shape *s = &plan->shape;
  if (s->kind == TS_PRODUCT_BF16 || s->a.column || (s->a_bits == 16 && !plan->a_signed) ||
      (s->b_bits == 16 && !plan->b_signed))
    return NULL;
#define MATCH_KERNEL(a, b, wide, m, k, n)                                                                              \
  if (s->a_bits == (a) && s->b_bits == (b) && (s->amode == TS_ACC64) == (wide) && s->rows == (m) && s->terms == (k) && \
      s->columns == (n))                                                                                               \
    return MATRIX_NAME(a, b, wide, m, k, n);
  MATRIX_KERNELS(MATCH_KERNEL)
  return NULL;
}

// In elementwise products and convolutions, neighbouring results take neighbouring elements of a. Those of b are
// neighbours too, and repeat with each row.
INLINE void sliding_mac(const ts_mac_plan *plan, ints *out, const uint8_t *a, const uint8_t *b, const ints *first,
                        int bits, bool wide) {
  const ts_mac_shape *shape = &plan->shape;
  int size = bits / 8, columns = shape->columns, terms = shape->terms, step = shape->a.term * size;
  int32_t a_keep = plan->a_signed ? -1 : (1 << bits) - 1, b_keep = plan->b_signed ? -1 : (1 << bits) - 1;
  __m128i repeat = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) &
                   _mm_set1_epi8((char)(TS_MIN(columns * size, 16) - 1));
  for (int lane = 0, lanes = ts_mac_lanes(shape); lane < lanes; lane += WIDTH) {
    const uint8_t *x_at = a + lane * size, *y_at = b + (lane & (columns - 1)) * size;
    ints sum = *first++, upper = wide ? *first++ : sum;
    for (int term = 0; term < terms; term++, x_at += step, y_at += step) {
      __m128i repeated = _mm_shuffle_epi8(
          bits == 8 ? _mm_loadl_epi64((const void *)y_at) : _mm_loadu_si128((const void *)y_at), repeat);
      ints x = widen(x_at, bits, true) & a_keep, y = widen(&repeated, bits, true) & b_keep;
      uints product = bits == 8 ? (uints)_mm256_madd_epi16((__m256i)(x & UINT16_MAX), (__m256i)y) : (uints)x * (uints)y;
      if (wide) { // a product fits 32 bits, with a sign unless neither factor has one
        __m256i keep = _mm256_set1_epi64x(plan->a_signed || plan->b_signed ? -1 : (int64_t)UINT32_MAX);
        sum = (ints)((longs)sum + (longs)(_mm256_cvtepi32_epi64(_mm256_castsi256_si128((__m256i)product)) & keep));
        upper =
            (ints)((longs)upper + (longs)(_mm256_cvtepi32_epi64(_mm256_extracti128_si256((__m256i)product, 1)) & keep));
      } else {
        sum = (ints)((uints)sum + product);
      }
    }
    *out++ = sum;
    if (wide)
      *out++ = upper;
  }
}

static void any_sliding_mac(const ts_mac_plan *plan, void *out, const void *a, const void *b, const void *first,
                            const void *second) {
  (void)second;
  if (plan->shape.a_bits == 8)
    sliding_mac(plan, out, a, b, first, 8, false);
  else if (plan->shape.amode == TS_ACC32)
    sliding_mac(plan, out, a, b, first, 16, false);
  else
    sliding_mac(plan, out, a, b, first, 16, true);
}

static void speed_up(ts_arena *arena, ts_mac_plan *plan) {
  if (matrix_kernel(plan))
    plan->kernel = matrix_kernel(plan);
  else if (plan->shape.kind == TS_PRODUCT_INTEGER && plan->shape.a.column)
    plan->kernel = any_sliding_mac;
  else
    speed_up_any_shape(arena, plan);
}
