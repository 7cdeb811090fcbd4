// The native loops in AVX2.
#include "benchmarks/machine_native.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

#define TARGET __attribute__((target("avx2,fma")))
#define INLINE TARGET static inline __attribute__((always_inline))

INLINE void load(native_core *core, int vector, uint32_t *pointer, size_t bytes) {
  const uint8_t *from = (const uint8_t *)core->memory + *pointer % NATIVE_MEMORY_BYTES;
  *pointer += bytes;
  if (bytes <= 64) {
    for (size_t i = 0; i < bytes / 32; i++)
      ((__m256i *)core->vectors[vector])[i] = ((const __m256i *)from)[i];
    return;
  }
#pragma GCC unroll 8
  for (size_t run = 0; run < 8; run++) { // an exponent before each 8 values
    core->exponents[vector][run] = from[9 * run];
    memcpy(core->vectors[vector] + 8 * run, from + 9 * run + 1, 8);
  }
}

// Two rows of b are interleaved as halfwords, and meet a pair from a row of a.
INLINE void add_products(const uint8_t *a, const uint8_t *b, __m256i *sums, int rows) {
  __m128i interleave = _mm_setr_epi8(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15);
  __m256i pairs[4];
#pragma GCC unroll 4
  for (int k = 0; k < 4; k++)
    pairs[k] = _mm256_cvtepi8_epi16(_mm_shuffle_epi8(((const __m128i *)b)[k], interleave));
#pragma GCC unroll 8
  for (int row = 0; row < rows; row++) {
    __m256i x = _mm256_cvtepi8_epi16(_mm_broadcastq_epi64(_mm_loadl_epi64((const void *)(a + 8 * row))));
    __m256i early = _mm256_add_epi32(_mm256_madd_epi16(_mm256_shuffle_epi32(x, 0x00), pairs[0]),
                                     _mm256_madd_epi16(_mm256_shuffle_epi32(x, 0x55), pairs[1]));
    __m256i late = _mm256_add_epi32(_mm256_madd_epi16(_mm256_shuffle_epi32(x, 0xaa), pairs[2]),
                                    _mm256_madd_epi16(_mm256_shuffle_epi32(x, 0xff), pairs[3]));
    sums[row] = _mm256_add_epi32(sums[row], _mm256_add_epi32(early, late));
  }
}

INLINE void int8_4x8x8(native_core *core, int i, int a, int b) {
  add_products(core->vectors[a], core->vectors[b], (__m256i *)core->accumulators[i], 4);
}

INLINE void int8_8x8x8(native_core *core, int i, int a, int b) {
  add_products(core->vectors[a], core->vectors[b], (__m256i *)core->accumulators[i % 4], 8);
}

INLINE __m256 from_bf16(const uint8_t *vector, int quarter) {
  return (__m256)_mm256_slli_epi32(_mm256_cvtepu16_epi32(((const __m128i *)vector)[quarter]), 16);
}

INLINE void bf16_32(native_core *core, int i, int a, int b) {
  __m256 *sums = (__m256 *)core->accumulators[i % 4];
#pragma GCC unroll 4
  for (int k = 0; k < 4; k++)
    sums[k] = _mm256_fmadd_ps(from_bf16(core->vectors[a], k), from_bf16(core->vectors[b], k), sums[k]);
}

INLINE void bfp16_8x8x8(native_core *core, int i, int a, int b) {
  __m256i products[8] = {0}, of_b = _mm256_cvtepu8_epi32(_mm_loadl_epi64((void *)core->exponents[b]));
  add_products(core->vectors[a], core->vectors[b], products, 8);
  __m256 *sums = (__m256 *)core->accumulators[i % 4];
#pragma GCC unroll 8
  for (int row = 0; row < 8; row++) {
    __m256i power = _mm256_slli_epi32(_mm256_add_epi32(of_b, _mm256_set1_epi32(core->exponents[a][row] - 139)), 23);
    sums[row] = _mm256_fmadd_ps(_mm256_cvtepi32_ps(products[row]), (__m256)power, sums[row]);
  }
}

NATIVE_LOOPS(native_avx2_loops)
#endif
