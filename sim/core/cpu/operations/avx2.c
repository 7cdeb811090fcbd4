// The vector operations for hosts with AVX2. plain.c and simd_multiplier.h say what the primitives do.
#include "sim/core/cpu/operations/multiplier.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { WIDTH = 8 };
#define LANE_NUMBERS ((ints){0, 1, 2, 3, 4, 5, 6, 7})
typedef int32_t ints __attribute__((vector_size(32)));
typedef uint64_t longs __attribute__((vector_size(32)));
typedef float floats __attribute__((vector_size(32)));

INLINE __m256i load(const void *at) { return _mm256_loadu_si256(at); }

INLINE uint64_t flags_to_bits(const void *flags, int lane_bits) {
  uint64_t bytes = (uint32_t)_mm256_movemask_epi8(load(flags)) |
                   (uint64_t)(uint32_t)_mm256_movemask_epi8(load((const uint8_t *)flags + 32)) << 32;
  return lane_bits == 8 ? bytes : _pext_u64(bytes, lane_bits == 16 ? 0x5555555555555555 : 0x1111111111111111);
}

INLINE void bits_to_flags(uint64_t bits, void *flags, int lane_bits) {
  if (lane_bits > 8)
    bits = lane_bits == 16 ? _pdep_u64(bits, 0x5555555555555555) * 3 : _pdep_u64(bits, 0x1111111111111111) * 15;
  __m256i byte = _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
  __m256i bit = _mm256_set1_epi64x((int64_t)0x8040201008040201);
  for (int half = 0; half < 2; half++) {
    __m256i spread = _mm256_shuffle_epi8(_mm256_set1_epi32((int32_t)(bits >> 32 * half)), byte);
    _mm256_storeu_si256((__m256i *)flags + half, _mm256_cmpeq_epi8(spread & bit, bit));
  }
}

INLINE void route_bytes(uint8_t *out, const uint8_t *low, const uint8_t *high, const uint8_t *source) {
  __m256i routed[2] = {0};
  for (int piece = 0; piece < 8; piece++) {
    const uint8_t *bytes = (piece < 4 ? low : high) + piece % 4 * 16;
    __m256i both = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)bytes));
    for (int half = 0; half < 2; half++) { // a source outside this piece ends up with its top bit set
      __m256i within = load(source + 32 * half) ^ _mm256_set1_epi8((char)(16 * piece));
      routed[half] |= _mm256_shuffle_epi8(both, _mm256_adds_epu8(within, _mm256_set1_epi8(0x70)));
    }
  }
  memcpy(out, routed, sizeof routed);
}

// Each 16 bytes of a shuffle's result come from a few 16 bytes of its sources, and the plan lists only those.
#define PLANS_SHUFFLES
typedef struct shuffle_plan {
  size_t depth;
  uint8_t pieces[8][4];
  __m128i picks[8][4];
} shuffle_plan;

static const void *plan_shuffle(ts_arena *arena, const uint8_t *source) {
  shuffle_plan *plan = TS_NEW(arena, shuffle_plan);
  memset(plan->picks, INT8_MIN, sizeof plan->picks);
  for (size_t quarter = 0; quarter < 4; quarter++)
    for (size_t piece = 0, depth = 0; piece < 8; piece++) {
      bool used = false;
      for (size_t i = 0; i < 16; i++)
        if (source[16 * quarter + i] / 16 == piece) {
          ((uint8_t *)&plan->picks[depth][quarter])[i] = source[16 * quarter + i] % 16;
          plan->pieces[depth][quarter] = piece;
          used = true;
        }
      depth += used;
      plan->depth = TS_MAX(plan->depth, depth);
    }
  return plan;
}

INLINE void shuffle(uint8_t *out, const __m256i *low, const __m256i *high, const shuffle_plan *plan) {
  __m256i both[4] = {low[0], low[1], high[0], high[1]};
  __m128i quarters[4] = {0};
  for (size_t depth = 0; depth < plan->depth; depth++)
    for (size_t i = 0; i < 4; i++)
      quarters[i] |= _mm_shuffle_epi8(((const __m128i *)both)[plan->pieces[depth][i]], plan->picks[depth][i]);
  for (size_t i = 0; i < 2; i++)
    ((__m256i *)out)[i] = _mm256_set_m128i(quarters[2 * i + 1], quarters[2 * i]);
}

#define SHIFTS_BYTES
INLINE void shift_bytes(uint8_t *out, const uint8_t *low, const uint8_t *high, uint32_t offset) {
  __m256i all[6] = {load(low), load(low + 32), load(high), load(high + 32)};
  const __m128i *from = (const __m128i *)all + offset / 16;
  __m128i at = _mm_add_epi8(_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                            _mm_set1_epi8((char)(offset % 16)));
  __m128i in_this = _mm_add_epi8(at, _mm_set1_epi8(0x70)), in_next = _mm_sub_epi8(at, _mm_set1_epi8(16)), quarters[4];
  for (size_t i = 0; i < 4; i++)
    quarters[i] = _mm_shuffle_epi8(from[i], in_this) | _mm_shuffle_epi8(from[i + 1], in_next);
  for (size_t i = 0; i < 2; i++)
    ((__m256i *)out)[i] = _mm256_set_m128i(quarters[2 * i + 1], quarters[2 * i]);
}

INLINE ints widen(const void *at, int bits, bool is_signed) {
  if (bits == 8)
    return (ints)(is_signed ? _mm256_cvtepi8_epi32(_mm_loadl_epi64(at)) : _mm256_cvtepu8_epi32(_mm_loadl_epi64(at)));
  if (bits == 16)
    return (ints)(is_signed ? _mm256_cvtepi16_epi32(_mm_loadu_si128(at)) : _mm256_cvtepu16_epi32(_mm_loadu_si128(at)));
  return (ints)load(at);
}

INLINE ints widen_eight(const void *bytes) { return widen(bytes, 8, false); }

INLINE ints pick(const ints *window, ints lanes) {
  return (ints)_mm256_blendv_ps(_mm256_permutevar8x32_ps((__m256)window[0], (__m256i)lanes),
                                _mm256_permutevar8x32_ps((__m256)window[1], (__m256i)lanes), (__m256)lanes);
}

INLINE ints maximum(ints a, ints b) { return (ints)_mm256_max_epi32((__m256i)a, (__m256i)b); }
INLINE ints minimum(ints a, ints b) { return (ints)_mm256_min_epi32((__m256i)a, (__m256i)b); }
INLINE ints unsigned_maximum(ints a, ints b) { return (ints)_mm256_max_epu32((__m256i)a, (__m256i)b); }
INLINE ints unsigned_minimum(ints a, ints b) { return (ints)_mm256_min_epu32((__m256i)a, (__m256i)b); }
INLINE ints keep_where(ints value, ints tested, int32_t bits) { return value & ((tested & bits) != 0); }
INLINE bool any_set(ints a) { return !_mm256_testz_si256((__m256i)a, (__m256i)a); }
INLINE ints round_to_ints(floats a) { return (ints)_mm256_cvtps_epi32((__m256)a); }
INLINE longs multiply_wide(ints a, ints b) { return (longs)_mm256_mul_epi32((__m256i)a, (__m256i)b); }

#include "sim/core/cpu/operations/avx2_multiplier.h"
#include "sim/core/cpu/operations/vector.h"

INLINE ints scale(ints total, ints power) { return normalise(total, power + 127 + 23); }

const ts_operations ts_avx2_operations = {VECTOR_HANDLERS, count_stalls, speed_up};
#endif
