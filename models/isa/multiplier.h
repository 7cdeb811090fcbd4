// The vector multiplier's configuration word, and the shapes that it selects.
// Sources: llvm-aie's aiev2_vmult.h and aie2p_vmult.h; for the complex and convolution variants, the like-named ones
// of aie2ps_enums.h.
#pragma once

#include "models/device.h"

enum {
  TS_MAC_ZERO_FIRST = 1 << 0, // the first accumulator
  TS_MAC_SHAPE_BITS = 0xfe,   // amode, bmode and variant
  TS_MAC_AMODE_BITS = 0x6,
  TS_MAC_B_SIGNED = 1 << 8,
  TS_MAC_A_SIGNED = 1 << 9,
  TS_MAC_SHIFT_FIRST = 1 << 10, // left by 16
  TS_MAC_NEGATE_PRODUCT = 1 << 11,
  TS_MAC_NEGATE_FIRST = 1 << 12,
  TS_MAC_NEGATE_SECOND = 1 << 13,
  TS_MAC_TERM_MASK_SHIFT = 16, // a bit for each term to negate
};

typedef enum ts_accumulator_kind { TS_ACC32, TS_ACC64, TS_ACCFLOAT } ts_accumulator_kind; // amode

typedef enum ts_product_kind {
  TS_PRODUCT_INTEGER,
  TS_PRODUCT_COMPLEX,
  TS_PRODUCT_BF16,
  TS_PRODUCT_BLOCKS
} ts_product_kind;

// How far the index of an element moves with the row and column of a result, and with the term of its sum.
typedef struct ts_mac_strides {
  uint8_t row, column, term;
} ts_mac_strides;

// Result (row, column) is the sum over the terms of a[...] * b[...].
typedef struct ts_mac_shape {
  uint8_t arch, amode, bmode, variant, kind, a_bits, b_bits;
  uint8_t rows, terms, columns;
  ts_mac_strides a, b;
} ts_mac_shape;

extern const ts_mac_shape ts_mac_shapes[];
extern const size_t ts_mac_shape_count;

static inline uint32_t ts_mac_shape_word(const ts_mac_shape *shape) {
  return shape->amode << 1 | shape->bmode << 3 | shape->variant << 5;
}
static inline int ts_mac_lanes(const ts_mac_shape *shape) { return shape->rows * shape->columns; }
static inline int ts_mac_index(const ts_mac_shape *shape, ts_mac_strides strides, int lane, int term) {
  return lane / shape->columns * strides.row + lane % shape->columns * strides.column + term * strides.term;
}

// Or NULL. `wide` says that a factor is 128 bytes, which doubles the lanes of some shapes.
const ts_mac_shape *ts_mac_shape_of(ts_arch arch, uint32_t configuration, bool wide);

// Shuffle modes transpose each run of `rows` x `columns` elements in two vectors laid end to end, and keep one half.
// Source: llvm-aie's aiev2_enums.h and aie2p_enums.h. Fills in the source of each byte, or returns false.
bool ts_shuffle_routing(ts_arch arch, uint32_t mode, uint8_t source[64]);
// The same for the exponents of two vectors of block floats, by the mode's second byte.
bool ts_exponent_routing(uint32_t mode, uint8_t source[8]);
