// The vector adder, the comparator and the units that move lanes. The including file defines flags_to_bits,
// bits_to_flags and route_bytes. Where routing is slow, it may also define shuffles and shifts of its own.
#pragma once

#include "models/isa/multiplier.h"
#include "sim/core/cpu/operations/operations.h"

// Runs `body` for each lane of operands `first` and `second`. There `a` and `b` are the lanes, and `less` compares
// them with the signedness in `is_signed`. It sets `result` and `flag`, which go to the operands that are not -1.
#define EACH_LANE(bits, result_at, flags_at, first, second, is_signed, body)                                           \
  {                                                                                                                    \
    typedef uint##bits##_t lane;                                                                                       \
    const lane *as = (const lane *)BYTES(first), *bs = (const lane *)BYTES(second);                                    \
    const lane top = (lane)1 << ((bits)-1), bias = (is_signed) ? 0 : top;                                              \
    _Alignas(32) lane results[512 / (bits)], flags[512 / (bits)];                                                      \
    for (int i = 0; i < 512 / (bits); i++) {                                                                           \
      lane a = as[i], b = bs[i], result = 0;                                                                           \
      bool less = (int##bits##_t)(a ^ bias) < (int##bits##_t)(b ^ bias), negative = a & top & ~bias, flag = false;     \
      (void)less, (void)negative;                                                                                      \
      body;                                                                                                            \
      results[i] = result;                                                                                             \
      flags[i] = flag ? (lane)~0U : 0;                                                                                 \
    }                                                                                                                  \
    store_lanes(cpu, u, result_at, results, flags_at, flags, bits);                                                    \
  }

INLINE void store_lanes(ts_cpu *cpu, const ts_uop *u, int result_at, const void *results, int flags_at,
                        const void *flags, int bits) {
  if (result_at >= 0)
    memcpy(BYTES(result_at), results, 64);
  if (flags_at >= 0) {
    uint64_t packed = flags_to_bits(flags, bits);
    memcpy(BYTES(flags_at), &packed, bits == 8 ? 8 : 4);
  }
}

#define PLAIN(name, bits, value) OPERATION(name) EACH_LANE(bits, 0, -1, 1, 2, true, result = (value))
#define COMPARES(name, bits, second, is_signed, holds)                                                                 \
  OPERATION(name) EACH_LANE(bits, -1, 0, 1, second, is_signed, flag = (holds))
#define UNARY_AND_FLAG(name, bits, value, holds)                                                                       \
  OPERATION(name) EACH_LANE(bits, 0, 1, 2, 2, WORD(3), (result = (value), flag = (holds)))
#define BINARY_AND_FLAG(name, bits, is_signed, value, holds)                                                           \
  OPERATION(name) EACH_LANE(bits, 0, 1, 2, 3, is_signed, (result = (value), flag = (holds)))
#define CHOOSES(name, bits, if_clear, if_set)                                                                          \
  OPERATION(name) {                                                                                                    \
    _Alignas(32) uint##bits##_t chosen[512 / (bits)];                                                                  \
    bits_to_flags((bits) == 8 ? *(const uint64_t *)BYTES(3) : WORD(3), chosen, bits);                                  \
    EACH_LANE(bits, 0, -1, 1, 2, true, result = (~chosen[i] & (if_clear)) | (chosen[i] & (if_set)))                    \
  }

// clang-format off
#define LANE_OPERATIONS(bits)                                                                                          \
  PLAIN(vadd##bits, bits, a + b)                                                                                       \
  PLAIN(vsub##bits, bits, a - b)                                                                                       \
  CHOOSES(vsel##bits, bits, a, b)                                                                                      \
  CHOOSES(vaddsub##bits, bits, a + b, a - b)                                                                           \
  COMPARES(vlt##bits, bits, 2, WORD(3), less)                                                                          \
  COMPARES(vge##bits, bits, 2, WORD(3), !less)                                                                         \
  COMPARES(veqz##bits, bits, 1, true, !a)                                                                              \
  BINARY_AND_FLAG(vmin_ge##bits, bits, WORD(4), less ? a : b, !less)                                                   \
  BINARY_AND_FLAG(vmax_lt##bits, bits, WORD(4), less ? b : a, less)                                                    \
  BINARY_AND_FLAG(vsub_lt##bits, bits, WORD(4), a - b, less)                                                           \
  BINARY_AND_FLAG(vsub_ge##bits, bits, WORD(4), a - b, !less)                                                          \
  BINARY_AND_FLAG(vmaxdiff_lt##bits, bits, WORD(4), less ? 0 : a - b, less)                                            \
  UNARY_AND_FLAG(vabs_gtz##bits, bits, negative ? -a : a, !negative & (a != 0))                                        \
  UNARY_AND_FLAG(vneg_gtz##bits, bits, -a, !negative & (a != 0))                                                       \
  UNARY_AND_FLAG(vbneg_ltz##bits, bits, ~a, negative)

LANE_OPERATIONS(8) LANE_OPERATIONS(16) LANE_OPERATIONS(32)
PLAIN(vand, 32, a & b)
PLAIN(vor, 32, a | b)

// An integer in the same order as the bfloat16, with both zeros equal.
INLINE int16_t bf16_rank(uint16_t value) { return (int16_t)(value & 0x8000 ? 0x8000 - value : value); }
// clang-format on
INLINE bool bf16_ordered(uint16_t a, uint16_t b) { return ((a & 0x7fff) <= 0x7f80) & ((b & 0x7fff) <= 0x7f80); }
INLINE bool bf16_less(uint16_t a, uint16_t b) { return (int)bf16_ordered(a, b) & (bf16_rank(a) < bf16_rank(b)); }
INLINE bool bf16_not_less(uint16_t a, uint16_t b) { return (int)bf16_ordered(a, b) & (bf16_rank(a) >= bf16_rank(b)); }

// clang-format off
COMPARES(vlt_bf16, 16, 2, true, bf16_less(a, b))
COMPARES(vge_bf16, 16, 2, true, bf16_not_less(a, b))
BINARY_AND_FLAG(vmin_ge_bf16, 16, true, bf16_not_less(a, b) ? b : a, bf16_not_less(a, b))
BINARY_AND_FLAG(vmax_lt_bf16, 16, true, bf16_less(a, b) ? b : a, bf16_less(a, b))
// clang-format on

INLINE void broadcast(uint8_t *out, const uint8_t *element, size_t bytes) {
  uint64_t words[2] = {0};
  memcpy(words, element, bytes);
  if (bytes < 8)
    words[0] *= UINT64_MAX / ((UINT64_C(1) << 8 * bytes % 64) - 1);
  typedef uint64_t half __attribute__((vector_size(32), aligned(32)));
  ((half *)out)[0] = ((half *)out)[1] = (half){words[0], words[bytes / 16], words[0], words[bytes / 16]};
}

INLINE const uint8_t *element_of(const uint8_t *vector, uint32_t index, size_t bytes) {
  return vector + index * bytes % 64;
}

#ifndef SHIFTS_BYTES
// The 64 bytes from `offset` on, of two vectors laid end to end with zeros after them.
INLINE void shift_bytes(uint8_t *out, const uint8_t *low, const uint8_t *high, uint32_t offset) {
  _Alignas(32) uint8_t source[64];
  for (uint8_t i = 0; i < 64; i++)
    source[i] = i + offset;
  route_bytes(out, low, high, source);
}
#endif

#ifndef PLANS_SHUFFLES
static const void *plan_shuffle(ts_arena *arena, const uint8_t *source) {
  return memcpy(ts_alloc_aligned(arena, 64, 64), source, 64);
}
INLINE void shuffle(uint8_t *out, const void *low, const void *high, const void *plan) {
  route_bytes(out, low, high, plan);
}
#endif

#define EIGHT_FROM(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
static _Alignas(32) const uint8_t byte_numbers[64] = {EIGHT_FROM(0),  EIGHT_FROM(8),  EIGHT_FROM(16), EIGHT_FROM(24),
                                                      EIGHT_FROM(32), EIGHT_FROM(40), EIGHT_FROM(48), EIGHT_FROM(56)};

#define ELEMENT_OPERATIONS(bits)                                                                                       \
  OPERATION(vbcst##bits) { broadcast(BYTES(0), BYTES(1), (bits) / 8); }                                                \
  OPERATION(vextbcst##bits) { broadcast(BYTES(0), element_of(BYTES(1), WORD(2), (bits) / 8), (bits) / 8); }            \
  OPERATION(vextract##bits) {                                                                                          \
    uint##bits##_t element = *(const uint##bits##_t *)element_of(BYTES(1), WORD(2), (bits) / 8);                       \
    uint64_t value = WORD(3) ? (uint64_t)(int##bits##_t)element : element;                                             \
    value &= (bits) < 64 ? u->mask : UINT64_MAX;                                                                       \
    memcpy(BYTES(0), &value, (bits) < 64 ? 4 : 8);                                                                     \
  }                                                                                                                    \
  OPERATION(vinsert##bits) {                                                                                           \
    typedef uint##bits##_t half __attribute__((vector_size(32), may_alias));                                           \
    uint##bits##_t value = *(const uint##bits##_t *)BYTES(3), at = WORD(2) % (512 / (bits));                           \
    half lanes[2];                                                                                                     \
    for (int i = 0; i < 2; i++) {                                                                                      \
      half chosen = (half)((((const half *)byte_numbers)[i] & UINT8_MAX) == (uint##bits##_t)(at * (bits) / 8));        \
      lanes[i] = (((const half *)BYTES(1))[i] & ~chosen) | (value & chosen);                                           \
    }                                                                                                                  \
    memcpy(BYTES(0), lanes, 64);                                                                                       \
  }                                                                                                                    \
  OPERATION(vpush_lo##bits) {                                                                                          \
    _Alignas(32) uint8_t pushed[64];                                                                                   \
    broadcast(pushed, BYTES(2), (bits) / 8);                                                                           \
    shift_bytes(BYTES(0), pushed, BYTES(1), 64 - (bits) / 8);                                                          \
  }                                                                                                                    \
  OPERATION(vpush_hi##bits) {                                                                                          \
    _Alignas(32) uint8_t pushed[64];                                                                                   \
    broadcast(pushed, BYTES(2), (bits) / 8);                                                                           \
    shift_bytes(BYTES(0), BYTES(1), pushed, (bits) / 8);                                                               \
  }

// clang-format off
ELEMENT_OPERATIONS(8) ELEMENT_OPERATIONS(16) ELEMENT_OPERATIONS(32) ELEMENT_OPERATIONS(64)
OPERATION(vextbcst128) { broadcast(BYTES(0), element_of(BYTES(1), WORD(2), 16), 16); }
// clang-format on

OPERATION(vshift) {
  cpu->shifted = true;
  shift_bytes(BYTES(0), BYTES(1), BYTES(2), WORD(3) % 128);
}

// As vshift, but a step from 1 to 4 moves the first vector's part by 4 to 32 bytes instead. This is how aie_api
// keeps the unused tail of an unaligned stream.
OPERATION(vshift_align) {
  cpu->shifted = true;
  uint8_t offset = WORD(3) % 128, step = WORD(4) % 8, first_offset = step ? 2 << TS_MIN(step, 5) : offset;
  _Alignas(32) uint8_t source[64];
  for (uint8_t i = 0; i < 64; i++) {
    uint8_t in_first = i + first_offset, in_both = i + offset;
    source[i] = in_both >= 64 ? in_both : in_first < 64 ? in_first : 128;
  }
  route_bytes(BYTES(0), BYTES(1), BYTES(2), source);
}

static __attribute__((noinline, cold)) bool learn_shuffle(ts_cpu *cpu, const ts_uop *u, uint32_t mode) {
  uint8_t source[64];
  if (ts_shuffle_routing(cpu->isa->arch, mode, source))
    cpu->shuffles[mode] = plan_shuffle(&cpu->core->arena, source);
  else
    ts_cpu_trap(cpu, u, TS_TRAP_SHUFFLE, mode);
  return cpu->shuffles[mode];
}

OPERATION(vshuffle) {
  uint32_t mode = WORD(3) % TS_SHUFFLE_MODES;
  if (TS_LIKELY(cpu->shuffles[mode]) || learn_shuffle(cpu, u, mode))
    shuffle(BYTES(0), (const void *)BYTES(1), (const void *)BYTES(2), cpu->shuffles[mode]);
}
