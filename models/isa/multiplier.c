#include "models/isa/multiplier.h"

#include "support/util.h"

// clang-format off
#define MATRIX(m, k, n) m, k, n, {k, 0, 1}, {0, 1, n}
#define ELEMENTWISE(lanes, terms) 1, terms, lanes, {0, 1, lanes}, {0, 1, lanes}
#define CONVOLUTION(outputs, taps, channels) outputs, taps, channels, {channels, 1, channels}, {0, 1, channels}

// Architecture, amode, bmode, variant, kind, bits of a and b. Complex shapes count pairs of elements.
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
};
// clang-format on
const size_t ts_mac_shape_count = TS_COUNT(ts_mac_shapes);

const ts_mac_shape *ts_mac_shape_of(ts_arch arch, uint32_t configuration) {
  for (size_t i = 0; i < ts_mac_shape_count; i++)
    if (ts_mac_shapes[i].arch == arch && ts_mac_shape_word(&ts_mac_shapes[i]) == (configuration & TS_MAC_SHAPE_BITS))
      return &ts_mac_shapes[i];
  return NULL;
}

typedef struct shuffle {
  uint8_t bytes, rows, columns;
  bool high, swaps_neighbours;
} shuffle;

#define HALVES(bytes, rows, columns)                                                                                   \
  {bytes, rows, columns}, { bytes, rows, columns, true }
enum { AIE2_SHUFFLES = 48 };

// clang-format off
static const shuffle shuffles[] = {
  HALVES(1, 64, 2), HALVES(2, 32, 2), HALVES(4, 16, 2), HALVES(8, 8, 2), HALVES(16, 4, 2), HALVES(32, 2, 2),
  HALVES(16, 2, 4), HALVES(8, 2, 8), HALVES(4, 2, 16), HALVES(2, 2, 32), HALVES(1, 2, 64), HALVES(64, 1, 2),
  HALVES(2, 16, 4), HALVES(2, 4, 16), {2, 8, 4}, {2, 4, 8}, HALVES(4, 8, 4), HALVES(4, 4, 8),
  {4, 4, 4}, {1, 8, 8}, {1, 16, 4}, {1, 4, 16}, {2, 1, 2, .swaps_neighbours = true}, {2, 4, 4},
  {2, 4, 2}, {2, 2, 4}, {2, 8, 2}, {2, 2, 8}, {2, 16, 2}, {2, 2, 16}, {1, 8, 4}, {1, 4, 8},
};
// clang-format on

bool ts_shuffle_routing(ts_arch arch, uint32_t mode, uint8_t source[64]) {
  if (mode >= (arch == TS_AIE2 ? AIE2_SHUFFLES : TS_COUNT(shuffles)))
    return false;
  shuffle s = shuffles[mode];
  for (int i = 0; i < 64; i++) {
    int element = (i + 64 * s.high) / s.bytes, within = element % (s.rows * s.columns);
    int from = element - within + within % s.rows * s.columns + within / s.rows;
    source[i] = (from ^ s.swaps_neighbours) * s.bytes + i % s.bytes;
  }
  return true;
}
