#include "models/isa/multiplier.h"

#include "support/util.h"

// clang-format off
#define MATRIX(m, k, n) m, k, n, {k, 0, 1}, {0, 1, n}
#define TRANSPOSED(m, k, n) m, k, n, {k, 0, 1}, {0, k, 1}
#define ELEMENTWISE(lanes, terms) 1, terms, lanes, {0, 1, lanes}, {0, 1, lanes}
#define CONVOLUTION(outputs, taps, channels) outputs, taps, channels, {channels, 1, channels}, {0, 1, channels}

// Architecture, amode, bmode, variant, kind, bits of a and b. Complex shapes count pairs of elements.
// Of two rows for one configuration, the second is for wide factors.
const ts_mac_shape ts_mac_shapes[] = {
  {TS_AIE2, 0, 0, 0, TS_PRODUCT_INTEGER,  8,  4, MATRIX(4, 16, 8)},
  {TS_AIE2, 0, 1, 0, TS_PRODUCT_INTEGER,  8,  8, MATRIX(4, 8, 8)},
  {TS_AIE2, 0, 1, 1, TS_PRODUCT_INTEGER,  8,  8, ELEMENTWISE(32, 2)},
  {TS_AIE2, 0, 1, 2, TS_PRODUCT_INTEGER,  8,  8, CONVOLUTION(4, 4, 8)},
  {TS_AIE2, 0, 1, 3, TS_PRODUCT_INTEGER,  8,  8, CONVOLUTION(8, 8, 4)},
  {TS_AIE2, 0, 1, 4, TS_PRODUCT_INTEGER,  8,  8, CONVOLUTION(32, 8, 1)},
  {TS_AIE2, 0, 2, 0, TS_PRODUCT_INTEGER, 16,  8, MATRIX(4, 4, 8)},
  {TS_AIE2, 0, 3, 0, TS_PRODUCT_INTEGER, 16, 16, MATRIX(4, 2, 8)},
  {TS_AIE2, 0, 3, 1, TS_PRODUCT_INTEGER, 16, 16, ELEMENTWISE(32, 1)},
  {TS_AIE2, 1, 0, 0, TS_PRODUCT_INTEGER, 32, 16, MATRIX(4, 2, 4)},
  {TS_AIE2, 1, 0, 1, TS_PRODUCT_COMPLEX, 32, 16, ELEMENTWISE(8, 1)},
  {TS_AIE2, 1, 2, 0, TS_PRODUCT_INTEGER, 16,  8, MATRIX(2, 8, 8)},
  {TS_AIE2, 1, 2, 1, TS_PRODUCT_INTEGER, 16,  8, MATRIX(4, 8, 4)},
  {TS_AIE2, 1, 3, 0, TS_PRODUCT_INTEGER, 16, 16, MATRIX(2, 4, 8)},
  {TS_AIE2, 1, 3, 1, TS_PRODUCT_INTEGER, 16, 16, MATRIX(4, 4, 4)},
  {TS_AIE2, 1, 3, 2, TS_PRODUCT_INTEGER, 16, 16, ELEMENTWISE(16, 2)},
  {TS_AIE2, 1, 3, 3, TS_PRODUCT_INTEGER, 16, 16, CONVOLUTION(16, 4, 1)},
  {TS_AIE2, 1, 3, 4, TS_PRODUCT_COMPLEX, 16, 16, ELEMENTWISE(8, 2)},
  {TS_AIE2, 2, 3, 0, TS_PRODUCT_BF16,    16, 16, MATRIX(4, 8, 4)},
  {TS_AIE2, 2, 3, 1, TS_PRODUCT_BF16,    16, 16, ELEMENTWISE(16, 2)},

  {TS_AIE2P, 0, 0, 0, TS_PRODUCT_INTEGER,  8,  4, MATRIX(4, 16, 16)},
  {TS_AIE2P, 0, 1, 0, TS_PRODUCT_INTEGER,  8,  8, MATRIX(8, 8, 8)},
  {TS_AIE2P, 0, 1, 1, TS_PRODUCT_INTEGER,  8,  8, ELEMENTWISE(64, 1)},
  {TS_AIE2P, 0, 1, 1, TS_PRODUCT_INTEGER,  8,  8, ELEMENTWISE(64, 2)},
  {TS_AIE2P, 0, 1, 2, TS_PRODUCT_INTEGER,  8,  8, CONVOLUTION(8, 8, 8)},
  {TS_AIE2P, 0, 1, 4, TS_PRODUCT_INTEGER,  8,  8, CONVOLUTION(64, 8, 1)},
  {TS_AIE2P, 0, 2, 0, TS_PRODUCT_INTEGER, 16,  8, MATRIX(8, 4, 8)},
  {TS_AIE2P, 0, 3, 0, TS_PRODUCT_INTEGER, 16, 16, MATRIX(8, 2, 8)},
  {TS_AIE2P, 0, 3, 1, TS_PRODUCT_INTEGER, 16, 16, ELEMENTWISE(32, 1)},
  {TS_AIE2P, 0, 3, 1, TS_PRODUCT_INTEGER, 16, 16, ELEMENTWISE(64, 1)},
  {TS_AIE2P, 1, 0, 0, TS_PRODUCT_INTEGER, 32, 16, MATRIX(4, 2, 8)},
  {TS_AIE2P, 1, 0, 1, TS_PRODUCT_COMPLEX, 32, 16, ELEMENTWISE(8, 1)},
  {TS_AIE2P, 1, 0, 1, TS_PRODUCT_COMPLEX, 32, 16, ELEMENTWISE(16, 1)},
  {TS_AIE2P, 1, 2, 0, TS_PRODUCT_INTEGER, 16,  8, MATRIX(4, 8, 8)},
  {TS_AIE2P, 1, 3, 0, TS_PRODUCT_INTEGER, 16, 16, MATRIX(4, 4, 8)},
  {TS_AIE2P, 1, 3, 1, TS_PRODUCT_INTEGER, 16, 16, CONVOLUTION(4, 4, 8)},
  {TS_AIE2P, 1, 3, 2, TS_PRODUCT_INTEGER, 16, 16, ELEMENTWISE(32, 1)},
  {TS_AIE2P, 1, 3, 2, TS_PRODUCT_INTEGER, 16, 16, ELEMENTWISE(32, 2)},
  {TS_AIE2P, 1, 3, 3, TS_PRODUCT_INTEGER, 16, 16, CONVOLUTION(32, 4, 1)},
  {TS_AIE2P, 1, 3, 4, TS_PRODUCT_COMPLEX, 16, 16, ELEMENTWISE(16, 1)},
  {TS_AIE2P, 1, 3, 4, TS_PRODUCT_COMPLEX, 16, 16, ELEMENTWISE(16, 2)},
  {TS_AIE2P, 2, 1, 0, TS_PRODUCT_BLOCKS,   8,  8, TRANSPOSED(8, 8, 8)},
  {TS_AIE2P, 2, 1, 6, TS_PRODUCT_BLOCKS,   8,  8, TRANSPOSED(4, 8, 16)},
  {TS_AIE2P, 2, 3, 1, TS_PRODUCT_BF16,    16, 16, ELEMENTWISE(32, 1)},
  {TS_AIE2P, 2, 3, 1, TS_PRODUCT_BF16,    16, 16, ELEMENTWISE(64, 1)},
};
// clang-format on
const size_t ts_mac_shape_count = TS_COUNT(ts_mac_shapes);

const ts_mac_shape *ts_mac_shape_of(ts_arch arch, uint32_t configuration, bool wide) {
  const ts_mac_shape *found = NULL;
  for (size_t i = 0; i < ts_mac_shape_count; i++)
    if (ts_mac_shapes[i].arch == arch && ts_mac_shape_word(&ts_mac_shapes[i]) == (configuration & TS_MAC_SHAPE_BITS))
      found = !found || wide ? &ts_mac_shapes[i] : found;
  return found;
}

typedef struct shuffle {
  uint8_t bytes, rows, columns;
  bool high, reverses;
} shuffle;

#define HALVES(bytes, rows, columns)                                                                                   \
  {bytes, rows, columns}, { bytes, rows, columns, true }
enum { AIE2_SHUFFLES = 48 };

// clang-format off
static const shuffle shuffles[] = {
  HALVES(1, 64, 2), HALVES(2, 32, 2), HALVES(4, 16, 2), HALVES(8, 8, 2), HALVES(16, 4, 2), HALVES(32, 2, 2),
  HALVES(16, 2, 4), HALVES(8, 2, 8), HALVES(4, 2, 16), HALVES(2, 2, 32), HALVES(1, 2, 64), HALVES(64, 1, 2),
  HALVES(2, 16, 4), HALVES(2, 4, 16), {2, 8, 4}, {2, 4, 8}, HALVES(4, 8, 4), HALVES(4, 4, 8),
  {4, 4, 4}, {1, 8, 8}, {1, 16, 4}, {1, 4, 16}, {2, 1, 2, .reverses = true}, {2, 4, 4},
  {2, 4, 2}, {2, 2, 4}, {2, 8, 2}, {2, 2, 8}, {2, 16, 2}, {2, 2, 16}, {1, 8, 4}, {1, 4, 8},
  {4, 8, 2}, {4, 2, 8}, {8, 4, 2}, {8, 2, 4}, HALVES(2, 8, 8), {4, 1, 16, .reverses = true}, {1, 1, 4, .reverses = true},
};
static const shuffle exponent_shuffles[] = {
  HALVES(8, 1, 2), HALVES(4, 2, 2), HALVES(2, 4, 2), HALVES(1, 8, 2), HALVES(2, 2, 4), HALVES(1, 2, 8),
};
// clang-format on

static void route(shuffle s, uint8_t *source, int bytes) {
  for (int i = 0; i < bytes; i++) {
    int element = (i + bytes * s.high) / s.bytes, within = element % (s.rows * s.columns);
    int from = s.reverses ? s.columns - 1 - within : within % s.rows * s.columns + within / s.rows;
    source[i] = (element - within + from) * s.bytes + i % s.bytes;
  }
}

bool ts_shuffle_routing(ts_arch arch, uint32_t mode, uint8_t source[64]) {
  bool exists = mode < (arch == TS_AIE2 ? AIE2_SHUFFLES : TS_COUNT(shuffles));
  if (exists)
    route(shuffles[mode], source, 64);
  return exists;
}

bool ts_exponent_routing(uint32_t mode, uint8_t source[8]) {
  uint32_t index = mode >> 8 & 15;
  if (index < TS_COUNT(exponent_shuffles))
    route(exponent_shuffles[index], source, 8);
  return index < TS_COUNT(exponent_shuffles);
}
