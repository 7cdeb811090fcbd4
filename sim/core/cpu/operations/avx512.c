// The vector operations for hosts with AVX-512 VBMI and VNNI. plain.c and simd_multiplier.h say what the primitives do.
#include "sim/core/cpu/operations/multiplier.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { WIDTH = 16 };
#define LANE_NUMBERS ((ints){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
typedef int32_t ints __attribute__((vector_size(64)));
typedef uint64_t longs __attribute__((vector_size(64)));
typedef float floats __attribute__((vector_size(64)));

// Registers are often written by halves, and a load that spans two recent stores has to wait for both to finish.
INLINE __m512i load(const void *at) {
  return _mm512_inserti64x4(_mm512_castsi256_si512(_mm256_loadu_si256(at)), _mm256_loadu_si256((const __m256i *)at + 1),
                            1);
}

INLINE uint64_t flags_to_bits(const void *flags, int lane_bits) {
  __m512i lanes = load(flags);
  return lane_bits == 8 ? _mm512_movepi8_mask(lanes)
                        : (lane_bits == 16 ? _mm512_movepi16_mask(lanes) : _mm512_movepi32_mask(lanes));
}

INLINE void bits_to_flags(uint64_t bits, void *flags, int lane_bits) {
  _mm512_storeu_si512(flags, lane_bits == 8 ? _mm512_movm_epi8(bits)
                                            : (lane_bits == 16 ? _mm512_movm_epi16(bits) : _mm512_movm_epi32(bits)));
}

INLINE void route_bytes(uint8_t *out, const uint8_t *low, const uint8_t *high, const uint8_t *source) {
  __m512i from = load(source);
  _mm512_storeu_si512(out, _mm512_maskz_permutex2var_epi8(~_mm512_movepi8_mask(from), load(low), from, load(high)));
}

INLINE ints widen(const void *at, int bits, bool is_signed) {
  if (bits == 8)
    return (ints)(is_signed ? _mm512_cvtepi8_epi32(_mm_loadu_si128(at)) : _mm512_cvtepu8_epi32(_mm_loadu_si128(at)));
  if (bits == 16)
    return (ints)(is_signed ? _mm512_cvtepi16_epi32(_mm256_loadu_si256(at))
                            : _mm512_cvtepu16_epi32(_mm256_loadu_si256(at)));
  return (ints)load(at);
}

INLINE ints widen_eight(const void *bytes) { return (ints)_mm512_cvtepu8_epi32(_mm_loadl_epi64(bytes)); }

INLINE ints pick(const ints *window, ints lanes) {
  return (ints)_mm512_permutex2var_epi32((__m512i)window[0], (__m512i)lanes, (__m512i)window[1]);
}

INLINE ints maximum(ints a, ints b) { return (ints)_mm512_max_epi32((__m512i)a, (__m512i)b); }
INLINE ints minimum(ints a, ints b) { return (ints)_mm512_min_epi32((__m512i)a, (__m512i)b); }
INLINE ints unsigned_maximum(ints a, ints b) { return (ints)_mm512_max_epu32((__m512i)a, (__m512i)b); }
INLINE ints unsigned_minimum(ints a, ints b) { return (ints)_mm512_min_epu32((__m512i)a, (__m512i)b); }
INLINE ints keep_where(ints value, ints tested, int32_t bits) {
  return (ints)_mm512_maskz_mov_epi32(_mm512_test_epi32_mask((__m512i)tested, _mm512_set1_epi32(bits)), (__m512i)value);
}
INLINE bool any_set(ints a) { return _mm512_test_epi32_mask((__m512i)a, (__m512i)a); }
INLINE ints round_to_ints(floats a) { return (ints)_mm512_cvtps_epi32((__m512)a); }
INLINE longs multiply_wide(ints a, ints b) { return (longs)_mm512_mul_epi32((__m512i)a, (__m512i)b); }

#include "sim/core/cpu/operations/simd_multiplier.h"
#include "sim/core/cpu/operations/vector.h"

INLINE ints scale(ints total, ints power) {
  return without_denormals(
      (ints)_mm512_scalef_ps(__builtin_convertvector(total, floats), __builtin_convertvector(power, floats)));
}

// The dot-product instructions take four bytes, or two halfwords, of each factor for each 32-bit lane. For each 16
// results and each such group of terms, the plan has the sources of a's bytes and of b's.
typedef struct dot_routing {
  __m512i a, b;
} dot_routing;

// The instruction multiplies unsigned by signed. If the signs are alike, a has its top bits flipped, which adds 128 to
// it or takes 128 away, and the product of that with b is taken out again. Every 16 results must use the same b.
INLINE void byte_dot(const ts_mac_plan *plan, __m512i *out, const void *a, const void *b, const __m512i *first,
                     int vectors, int groups, bool b_signed) {
  const dot_routing *route = plan->routing;
  __m512i flip = _mm512_set1_epi8(plan->a_signed == b_signed ? INT8_MIN : 0), as = load(a) ^ flip, bs = load(b);
  __m512i y[2], excess = _mm512_setzero_si512();
  for (int group = 0; group < groups; group++) {
    y[group] = _mm512_permutexvar_epi8(route[group].b, bs);
    excess = b_signed ? _mm512_dpbusd_epi32(excess, flip, y[group]) : _mm512_dpbusd_epi32(excess, y[group], flip);
  }
#pragma GCC unroll 4
  for (int i = 0; i < vectors; i++, route += groups) {
    __m512i sum = first[i];
    for (int group = 0; group < groups; group++) {
      __m512i x = _mm512_permutexvar_epi8(route[group].a, as);
      sum = b_signed ? _mm512_dpbusd_epi32(sum, x, y[group]) : _mm512_dpbusd_epi32(sum, y[group], x);
    }
    out[i] = _mm512_sub_epi32(sum, excess);
  }
}

// Signed halfwords. Two products can come to 2^31, so a 64-bit lane is given one less than their sum, and then one.
INLINE void halfword_dot(const ts_mac_plan *plan, __m512i *out, const void *a, const void *b, const __m512i *first,
                         int vectors, int groups, bool wide) {
  const dot_routing *route = plan->routing;
  __m512i as = load(a), bs = load(b);
  for (int i = 0; i < vectors; i++) {
    __m512i sum = _mm512_set1_epi64(groups), high = sum;
    if (!wide)
      sum = first[i];
    for (int group = 0; group < groups; group++, route++) {
      __m512i x = _mm512_permutexvar_epi8(route->a, as), y = _mm512_permutexvar_epi8(route->b, bs);
      __m512i pairs = _mm512_dpwssd_epi32((__m512i)(wide ? ~(ints){0} : (ints)sum), x, y);
      if (wide)
        sum += _mm512_cvtepi32_epi64(_mm512_castsi512_si256(pairs));
      else
        sum = pairs;
      high += _mm512_cvtepi32_epi64(_mm512_extracti64x4_epi64(pairs, 1));
    }
    if (wide) {
      out[2 * i] = (__m512i)((longs)first[2 * i] + (longs)sum);
      out[2 * i + 1] = (__m512i)((longs)first[2 * i + 1] + (longs)high);
    } else {
      out[i] = sum;
    }
  }
}

// X(bits of both factors, whether results have 64 bits, lanes, terms)
#define DOT_KERNELS(X)                                                                                                 \
  X(8, 0, 32, 4)                                                                                                       \
  X(8, 0, 32, 8) X(8, 0, 64, 8) X(16, 0, 32, 2) X(16, 0, 64, 2) X(16, 1, 16, 2) X(16, 1, 16, 4) X(16, 1, 32, 4)

#define DOT_KERNEL(bits, amode, lanes, terms)                                                                          \
  static void dot_##bits##_##amode##_##lanes##_##terms(const ts_mac_plan *plan, void *out, const void *a,              \
                                                       const void *b, const void *first, const void *second) {         \
    (void)second;                                                                                                      \
    if ((bits) == 16)                                                                                                  \
      halfword_dot(plan, out, a, b, first, (lanes) / 16, (terms) / 2, amode);                                          \
    else if (plan->b_signed)                                                                                           \
      byte_dot(plan, out, a, b, first, (lanes) / 16, (terms) / 4, true);                                               \
    else                                                                                                               \
      byte_dot(plan, out, a, b, first, (lanes) / 16, (terms) / 4, false);                                              \
  }
DOT_KERNELS(DOT_KERNEL)

static ts_mac_kernel *dot_kernel(const ts_mac_plan *plan) {
  const ts_mac_shape *shape = &plan->shape;
  if (shape->kind == TS_PRODUCT_BF16 || shape->a_bits != shape->b_bits || plan->a_bytes > 64 || plan->b_bytes > 64 ||
      (shape->a_bits == 16 ? !(plan->a_signed && plan->b_signed) : WIDTH % shape->columns))
    return NULL;
#define MATCH_KERNEL(bits, mode, lanes, term_count)                                                                    \
  if (shape->a_bits == (bits) && (shape->amode == TS_ACC64) == (mode) && ts_mac_lanes(shape) == (lanes) &&             \
      shape->terms == (term_count))                                                                                    \
    return dot_##bits##_##mode##_##lanes##_##term_count;
  DOT_KERNELS(MATCH_KERNEL)
  return NULL;
}

static void speed_up(ts_arena *arena, ts_mac_plan *plan) {
  const ts_mac_shape *shape = &plan->shape;
  ts_mac_kernel *kernel = dot_kernel(plan);
  if (!kernel) {
    speed_up_any_shape(arena, plan);
    return;
  }
  int size = shape->a_bits / 8, groups = shape->terms * size / 4, count = ts_mac_lanes(shape) / WIDTH * groups;
  dot_routing *routing = ts_alloc_aligned(arena, count * sizeof *routing, _Alignof(dot_routing));
  for (int i = 0; i < count; i++)
    for (int byte = 0; byte < 64; byte++) {
      int lane = i / groups * WIDTH + byte / 4, term = (i % groups * 4 + byte % 4) / size;
      ((uint8_t *)&routing[i].a)[byte] = ts_mac_index(shape, shape->a, lane, term) * size + byte % size;
      ((uint8_t *)&routing[i].b)[byte] = ts_mac_index(shape, shape->b, lane, term) * size + byte % size;
    }
  plan->kernel = kernel;
  plan->routing = routing;
}

const ts_operations ts_avx512_operations = {VECTOR_HANDLERS, count_stalls, speed_up};
#endif
