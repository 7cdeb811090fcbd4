// The native loops in AVX-512.
#include "benchmarks/machine_native.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vnni")))
#define INLINE TARGET static inline __attribute__((always_inline))

INLINE void load(native_core *core, int vector, uint32_t *pointer, size_t bytes) {
  const uint8_t *from = (const uint8_t *)core->memory + *pointer % NATIVE_MEMORY_BYTES;
  *pointer += bytes;
  if (bytes == 32) {
    _mm256_store_si256((void *)core->vectors[vector], _mm256_load_si256((const void *)from));
  } else if (bytes == 64) {
    _mm512_store_si512(core->vectors[vector], _mm512_load_si512(from));
  } else { // an exponent before each 8 values
    __m512i low = _mm512_loadu_si512(from), high = _mm512_loadu_si512(from + 64);
    __m512i values =
        _mm512_set1_epi64(0x0807060504030201) + _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7) * 0x0909090909090909;
    _mm512_store_si512(core->vectors[vector], _mm512_permutex2var_epi8(low, values, high));
    _mm_storel_epi64((void *)core->exponents[vector],
                     _mm512_castsi512_si128(_mm512_permutexvar_epi8(_mm512_set1_epi64(0x3f362d241b120900), low)));
  }
}

// Adds two rows of products to each sum. The instruction takes a as unsigned, so 128 is added to it and taken out.
INLINE void add_products(native_core *core, __m512i a, __m512i b, __m512i *sums, int count) {
  __m512i columns = _mm512_load_si512(core->columns), offset = _mm512_set1_epi8(INT8_MIN);
  __m512i early = _mm512_permutexvar_epi8(columns, b),
          late = _mm512_permutexvar_epi8(columns | _mm512_set1_epi8(32), b);
  __m512i excess = _mm512_dpbusd_epi32(_mm512_dpbusd_epi32(_mm512_setzero_si512(), offset, early), offset, late);
#pragma GCC unroll 4
  for (int i = 0; i < count; i++) {
    __m512i rows = _mm512_mask_set1_epi32(_mm512_set1_epi32(4 * i), 0xff00, 4 * i + 2);
    __m512i sum = _mm512_dpbusd_epi32(sums[i], _mm512_permutexvar_epi32(rows, a ^ offset), early);
    sum = _mm512_dpbusd_epi32(sum, _mm512_permutexvar_epi32(rows | _mm512_set1_epi32(1), a ^ offset), late);
    sums[i] = _mm512_sub_epi32(sum, excess);
  }
}

INLINE __m256i half(native_core *core, int vector, int which) {
  return _mm256_load_si256((const __m256i *)core->vectors[vector] + which);
}
INLINE __m512i whole(native_core *core, int vector) { return _mm512_load_si512(core->vectors[vector]); }

INLINE void int8_4x8x8(native_core *core, int i, int a, int b) {
  add_products(core, _mm512_castsi256_si512(half(core, a, 0)),
               _mm512_inserti64x4(_mm512_castsi256_si512(half(core, b, 0)), half(core, b, 1), 1),
               (__m512i *)core->accumulators[i], 2);
}

INLINE void int8_8x8x8(native_core *core, int i, int a, int b) {
  add_products(core, whole(core, a), whole(core, b), (__m512i *)core->accumulators[i % 4], 4);
}

INLINE void bf16_32(native_core *core, int i, int a, int b) {
  __m512 *sums = (__m512 *)core->accumulators[i % 4];
#pragma GCC unroll 2
  for (int which = 0; which < 2; which++)
    sums[which] =
        _mm512_fmadd_ps((__m512)_mm512_slli_epi32(_mm512_cvtepu16_epi32(half(core, a, which)), 16),
                        (__m512)_mm512_slli_epi32(_mm512_cvtepu16_epi32(half(core, b, which)), 16), sums[which]);
}

INLINE void bfp16_8x8x8(native_core *core, int i, int a, int b) {
  __m512i products[4] = {0};
  add_products(core, whole(core, a), whole(core, b), products, 4);
  __m512 of_a = _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadl_epi64((void *)core->exponents[a])));
  __m512 of_b = _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_set1_epi64x(*(int64_t *)core->exponents[b]))) - 266;
  __m512 *sums = (__m512 *)core->accumulators[i % 4];
#pragma GCC unroll 4
  for (int pair = 0; pair < 4; pair++) {
    __m512i rows = _mm512_mask_set1_epi32(_mm512_set1_epi32(2 * pair), 0xff00, 2 * pair + 1);
    sums[pair] += _mm512_scalef_ps(_mm512_cvtepi32_ps(products[pair]), _mm512_permutexvar_ps(rows, of_a) + of_b);
  }
}

NATIVE_LOOPS(native_avx512_loops)
#endif
