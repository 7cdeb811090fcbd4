// The vector operations for any host. The primitives here define those of the other two files.
#include "sim/core/cpu/operations/multiplier.h"

// A flag is a lane of all ones or all zeros.
INLINE uint64_t flags_to_bits(const void *flags, int lane_bits) {
  uint64_t bits = 0;
  for (int i = 0; i < 512 / lane_bits; i++)
    bits |= (uint64_t)(((const uint8_t *)flags)[i * lane_bits / 8] & 1) << i;
  return bits;
}

INLINE void bits_to_flags(uint64_t bits, void *flags, int lane_bits) {
  for (int i = 0; i < 64; i++)
    ((uint8_t *)flags)[i] = bits >> (i * 8 / lane_bits) & 1 ? UINT8_MAX : 0;
}

// Picks bytes of two vectors laid end to end. A source of 128 or more gives zero.
INLINE void route_bytes(uint8_t *out, const uint8_t *low, const uint8_t *high, const uint8_t *source) {
  uint8_t routed[64];
  for (int i = 0; i < 64; i++)
    routed[i] = source[i] < 64 ? low[source[i]] : source[i] < 128 ? high[source[i] - 64] : 0;
  memcpy(out, routed, sizeof routed);
}

INLINE void add_floats(void *out, const void *a, const void *b, size_t bytes) {
  for (size_t i = 0; i < bytes / 4; i++)
    ((uint32_t *)out)[i] = ts_add_floats(((const uint32_t *)a)[i], ((const uint32_t *)b)[i]);
}

// Adds 64 integer sums to float accumulators, each scaled by the exponents of its row and its column.
INLINE void add_scaled(void *out, const void *first, const void *sums, const uint8_t *row_exponents,
                       const uint8_t *column_exponents, int columns, bool negates) {
  for (int i = 0; i < 64; i++)
    ((uint32_t *)out)[i] = ts_add_scaled(((const uint32_t *)first)[i], ((const int32_t *)sums)[i] * (negates ? -1 : 1),
                                         row_exponents[i / columns] + column_exponents[i % columns]);
}

#include "sim/core/cpu/operations/vector.h"

const ts_operations ts_plain_operations = {VECTOR_HANDLERS, count_stalls, NULL};
