// The registers of an AIE2 or AIE2P core. Sources: AM020 chapter 4, AM025 (Core_CR, Core_SR) and llvm-aie's
// register descriptions.
#pragma once

#include "support/util.h"

enum { TS_ADDRESS_MASK = 0xfffff };
#define TS_NO_JUMP UINT32_MAX

// clang-format off
// X(name, mask of the bits that exist)
#define TS_SINGLE_REGISTERS(X)                                                                                         \
  X(sp, TS_ADDRESS_MASK) X(lr, TS_ADDRESS_MASK) X(dp, TS_ADDRESS_MASK) X(ls, TS_ADDRESS_MASK) X(le, TS_ADDRESS_MASK)   \
  X(lc, ~0U) X(core_id, ~0U) X(crsat, 3) X(crrnd, 15) X(crscden, 1) X(crmcden, 1) X(crvaddsign, 1) X(crpacksign, 1)    \
  X(crunpacksign, 1) X(crsrssign, 1) X(crupssign, 1) X(crsrsmode, 1) X(crupsmode, 1) X(crpacksize, 1)                  \
  X(crunpacksize, 1) X(crfpmask, 31) X(crf2fmask, 31) X(crf2imask, 31) X(crf2bmask, 31) X(crfpnlfmask, 255)            \
  X(crfpcnvfl2fxmask, 255) X(crfpcnvfx2flmask, 255) X(srcarry, 1) X(srsrs_of, 1) X(srups_of, 1) X(srcompr_uf, 1)       \
  X(srsparse_of, 1) X(srfifo_of, 1) X(srfifo_uf, 1)

// Exception flags, which no operation of the model raises. A program that reads one is refused.
#define TS_FLOAT_FLAG_REGISTERS(X)                                                                                     \
  X(srfpflags, 31) X(srf2fflags, 31) X(srf2iflags, 31) X(srf2bflags, 31) X(srfpnlf, 255) X(srfpcnvfl2fx, 255)          \
  X(srfpcnvfx2fl, 255)

// X(name, count, mask)
#define TS_SCALAR_FILES(X)                                                                                             \
  X(r, 32, ~0U) X(p, 8, TS_ADDRESS_MASK) X(m, 8, TS_ADDRESS_MASK) X(dn, 8, TS_ADDRESS_MASK) X(dj, 8, TS_ADDRESS_MASK)  \
  X(dc, 8, TS_ADDRESS_MASK) X(s, 4, 63) X(srss, 1, 3) X(srms, 1, 1) X(vaddsign, 2, 1) X(packsign, 2, 1)                \
  X(unpacksign, 2, 1) X(srssign, 2, 1) X(upssign, 2, 1)

// Views of the wider storage. X(name, count, member, offset, stride, bytes); count 0 is a name without a number.
// A register made of several (d, ex, qx) has the place of its main piece, and an instruction names the others.
#define TS_REGISTER_VIEWS(X)                                                                                           \
  X(l, 16, r, 0, 8, 8) X(d, 8, m, 0, 4, 4) X(q, 4, masks, 0, 16, 16) X(ql, 4, masks, 0, 16, 8)                         \
  X(qh, 4, masks, 8, 16, 8) X(e, 12, exponents, 0, 8, 8) X(el, 12, exponents, 0, 8, 4) X(eh, 12, exponents, 4, 8, 4)   \
  X(epair, 6, exponents, 0, 16, 16) X(wl, 12, vectors, 0, 64, 32) X(wh, 12, vectors, 32, 64, 32)                       \
  X(x, 12, vectors, 0, 64, 64) X(y, 6, vectors, 0, 128, 128) X(ex, 12, vectors, 0, 64, 64)                             \
  X(ey, 6, vectors, 0, 128, 128) X(qwl, 4, vectors, 0, 64, 32) X(qwh, 4, vectors, 32, 64, 32)                          \
  X(qx, 4, vectors, 0, 64, 64) X(qy, 2, vectors, 0, 128, 128) X(qex, 4, vectors, 0, 64, 64)                            \
  X(qey, 2, vectors, 0, 128, 128) X(amll, 9, accumulators, 0, 128, 32) X(amlh, 9, accumulators, 32, 128, 32)           \
  X(amhl, 9, accumulators, 64, 128, 32) X(amhh, 9, accumulators, 96, 128, 32) X(bml, 9, accumulators, 0, 128, 64)      \
  X(bmh, 9, accumulators, 64, 128, 64) X(cm, 9, accumulators, 0, 128, 128) X(bmll, 5, accumulators, 0, 256, 64)        \
  X(bmlh, 5, accumulators, 64, 256, 64) X(bmhl, 5, accumulators, 128, 256, 64) X(bmhh, 5, accumulators, 192, 256, 64)  \
  X(cml, 5, accumulators, 0, 256, 128) X(cmh, 5, accumulators, 128, 256, 128) X(dm, 5, accumulators, 0, 256, 256)      \
  X(lf, 2, fifos, 0, 128, 128) X(lfl, 2, fifos, 0, 128, 64) X(lfh, 2, fifos, 64, 128, 64)                              \
  X(sf, 0, fifos, 256, 0, 128) X(sfl, 0, fifos, 256, 0, 64) X(sfh, 0, fifos, 320, 0, 64) X(lfe, 0, fifos, 384, 0, 64)
// clang-format on

typedef struct ts_register_file {
#define TS_FILE_MEMBER(name, count, mask) uint32_t name[count];
#define TS_SINGLE_MEMBER(name, mask) uint32_t name;
  TS_SCALAR_FILES(TS_FILE_MEMBER)
  TS_SINGLE_REGISTERS(TS_SINGLE_MEMBER)
  TS_FLOAT_FLAG_REGISTERS(TS_SINGLE_MEMBER)
  uint32_t jump; // not in hardware: where the next bundle is fetched from once delay slots are over, or TS_NO_JUMP
  _Alignas(16) uint8_t masks[4 * 16];
  uint8_t exponents[12 * 8];
  _Alignas(64) uint8_t vectors[12 * 64];
  uint8_t accumulators[5 * 256];
  uint8_t fifos[7 * 64];
} ts_register_file;

typedef enum ts_family {
#define TS_FAMILY_ENUMERATOR(name, ...) TS_FAMILY_##name,
  // clang-format off
  TS_SCALAR_FILES(TS_FAMILY_ENUMERATOR)
  TS_SINGLE_REGISTERS(TS_FAMILY_ENUMERATOR)
  TS_FLOAT_FLAG_REGISTERS(TS_FAMILY_ENUMERATOR)
  TS_REGISTER_VIEWS(TS_FAMILY_ENUMERATOR)
  TS_FAMILY_jump,
  TS_FAMILY_COUNT
  // clang-format on
} ts_family;

// Registers that share a name and differ by a number.
typedef struct ts_family_model {
  char name[18];
  uint8_t count; // 0: a single register, written without a number
  bool float_flags;
  uint16_t offset, stride, bytes; // in ts_register_file
  uint32_t mask;
} ts_family_model;

extern const ts_family_model ts_families[TS_FAMILY_COUNT];
