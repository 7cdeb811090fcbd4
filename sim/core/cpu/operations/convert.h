// Conversions between vectors and accumulators, and between widths.
#pragma once

#include "models/floats.h"
#include "sim/core/cpu/operations/operations.h"

enum { SATURATES = 1, SATURATES_SYMMETRICALLY = 3 }; // crSat

typedef struct range {
  int64_t lowest, highest;
} range;

INLINE range range_of(int bits, bool is_signed, uint32_t saturation) {
  int64_t highest = (int64_t)(UINT64_MAX >> (64 - bits + is_signed));
  return (range){is_signed ? -highest - (saturation != SATURATES_SYMMETRICALLY) : 0, highest};
}

// A shift that the lanes' own width cannot do. Anything too big for 64 bits is too big for the result.
static __attribute__((noinline, cold)) int64_t shift_far(int64_t value, int shift, uint32_t mode, bool saturates) {
  if (shift >= 0)
    return ROUND_SHIFT(uint64_t, value, shift, rounding_of(mode, shift));
  int64_t shifted = (int64_t)((uint64_t)value << -shift);
  return !saturates || shifted >> -shift == value ? shifted : value < 0 ? INT64_MIN : INT64_MAX;
}

// Shift, round and saturate. Operands: result, accumulator, shift, sign, crSat, 64-bit lanes, overflow flag, crRnd.
#define NARROW(from, to)                                                                                               \
  INLINE void narrow##from##_##to(ts_cpu *cpu, const ts_uop *u, size_t lanes) {                                        \
    uint##to##_t *restrict out = (uint##to##_t *)BYTES(0);                                                             \
    const int##from##_t *restrict in = (const int##from##_t *)BYTES(1);                                                \
    int shift = integer_shift(WORD(2));                                                                                \
    bool saturates = WORD(4) & SATURATES;                                                                              \
    range fit = range_of(to, WORD(3), WORD(4));                                                                        \
    int##from##_t lowest = fit.lowest, highest = fit.highest, changed = 0, keep = saturates ? 0 : -1;                  \
    if (TS_LIKELY(shift >= 0 && shift < (from))) {                                                                     \
      rounding by = rounding_of(WORD(7), shift);                                                                       \
      for (size_t i = 0; i < lanes; i++) {                                                                             \
        int##from##_t value = ROUND_SHIFT(uint##from##_t, in[i], shift, by);                                           \
        int##from##_t limited = TS_MIN(TS_MAX(value, lowest), highest);                                                \
        changed |= value ^ limited;                                                                                    \
        out[i] = (value & keep) | (limited & ~keep);                                                                   \
      }                                                                                                                \
    } else {                                                                                                           \
      for (size_t i = 0; i < lanes; i++) {                                                                             \
        int64_t value = shift_far(in[i], shift, WORD(7), saturates), limited = TS_MIN(TS_MAX(value, lowest), highest); \
        changed |= value != limited;                                                                                   \
        out[i] = saturates ? limited : value;                                                                          \
      }                                                                                                                \
    }                                                                                                                  \
    WORD(6) |= changed != 0;                                                                                           \
  }

// Shift up. Operands as above, without crRnd.
#define WIDEN(from, to)                                                                                                \
  INLINE void widen##from##_##to(ts_cpu *cpu, const ts_uop *u, size_t lanes) {                                         \
    uint##to##_t *restrict out = (uint##to##_t *)BYTES(0);                                                             \
    const int##from##_t *restrict in = (const int##from##_t *)BYTES(1);                                                \
    int shift = integer_shift(WORD(2));                                                                                \
    int##to##_t keep = WORD(3) ? -1 : (int##to##_t)UINT##from##_MAX;                                                   \
    if (TS_LIKELY(shift >= 0 && shift < (to) - (from))) { /* cannot overflow */                                        \
      for (size_t i = 0; i < lanes; i++)                                                                               \
        out[i] = (uint##to##_t)(in[i] & keep) << shift;                                                                \
      return;                                                                                                          \
    }                                                                                                                  \
    range fit = range_of(to, true, WORD(4));                                                                           \
    for (size_t i = 0; i < lanes; i++) {                                                                               \
      __int128 value = shift < 0 ? (in[i] & keep) >> -shift : (in[i] & keep) * ((__int128)1 << shift);                 \
      __int128 limited = TS_MIN(TS_MAX(value, fit.lowest), fit.highest);                                               \
      WORD(6) |= value != limited;                                                                                     \
      out[i] = WORD(4) & SATURATES ? limited : value;                                                                  \
    }                                                                                                                  \
  }

// The vector is 32 or 64 bytes; a fixed number of lanes lets the compiler unroll.
#define CONVERSION(name, vector_bytes, narrow_kernel, narrow_bits, wide_kernel)                                        \
  OPERATION(name) {                                                                                                    \
    if (WORD(5))                                                                                                       \
      (vector_bytes) == 32 ? wide_kernel(cpu, u, 128 / (narrow_bits)) : wide_kernel(cpu, u, 256 / (narrow_bits));      \
    else                                                                                                               \
      (vector_bytes) == 32 ? narrow_kernel(cpu, u, 256 / (narrow_bits)) : narrow_kernel(cpu, u, 512 / (narrow_bits));  \
  }

NARROW(32, 8)
NARROW(32, 16)
NARROW(64, 16)
NARROW(64, 32)
WIDEN(8, 32)
WIDEN(16, 32)
WIDEN(16, 64)
WIDEN(32, 64)
CONVERSION(srs2, u->bytes, narrow32_16, 16, narrow64_32)
CONVERSION(srs4, u->bytes, narrow32_8, 8, narrow64_16)
CONVERSION(ups2, u->source_bytes, widen16_32, 16, widen32_64)
CONVERSION(ups4, u->source_bytes, widen8_32, 8, widen16_64)

INLINE int32_t limit_lane(int32_t value, range fit, bool saturates) {
  return saturates ? TS_MIN(TS_MAX(value, (int32_t)fit.lowest), (int32_t)fit.highest) : value;
}

// Halves each lane's width. Operands: result, source, sign, crSat, whether the result's lanes are bytes.
INLINE void pack_lanes(ts_cpu *cpu, const ts_uop *u, size_t bytes) {
  uint8_t out[64];
  bool is_signed = WORD(2), saturates = WORD(3) & SATURATES;
  if (WORD(4)) {
    const int16_t *in = (const int16_t *)BYTES(1);
    range fit = range_of(8, is_signed, WORD(3));
    for (size_t i = 0; i < bytes; i++)
      out[i] = limit_lane(in[i] & (is_signed ? -1 : UINT16_MAX), fit, saturates);
  } else {
    const int8_t *in = (const int8_t *)BYTES(1);
    range fit = range_of(4, is_signed, WORD(3));
    int32_t keep = is_signed ? -1 : UINT8_MAX;
    for (size_t i = 0; i < bytes; i++)
      out[i] =
          (limit_lane(in[2 * i] & keep, fit, saturates) & 15) + limit_lane(in[2 * i + 1] & keep, fit, saturates) * 16;
  }
  memcpy(BYTES(0), out, bytes);
}
OPERATION(pack) { u->bytes == 32 ? pack_lanes(cpu, u, 32) : pack_lanes(cpu, u, 64); }

// Operands: result, source, sign, whether the source's lanes are bytes.
INLINE void unpack_lanes(ts_cpu *cpu, const ts_uop *u, size_t bytes) {
  uint16_t out[64];
  const uint8_t *in = BYTES(1);
  uint8_t top = !WORD(2) ? 0 : WORD(3) ? 0x80 : 8;
  if (WORD(3))
    for (size_t i = 0; i < bytes; i++)
      out[i] = (in[i] ^ top) - top;
  else
    for (size_t i = 0; i < bytes; i++)
      out[i] = (uint8_t)(((in[i] & 15) ^ top) - top) | (uint8_t)(((in[i] >> 4) ^ top) - top) << 8;
  memcpy(BYTES(0), out, 2 * bytes);
}
OPERATION(unpack) { u->source_bytes == 32 ? unpack_lanes(cpu, u, 32) : unpack_lanes(cpu, u, 64); }

// Denormals are rounded like any value. A NaN keeps the top of its payload, and stays a NaN (measured on npu1).
INLINE void round_to_bf16(uint16_t *restrict out, const uint32_t *restrict in, uint32_t mode, size_t lanes) {
  rounding by = rounding_of(mode, 16);
  for (size_t i = 0; i < lanes; i++) {
    int32_t magnitude = (int32_t)(in[i] & 0x7fffffff), value = (int32_t)in[i] < 0 ? -magnitude : magnitude;
    int32_t rounded = ROUND_SHIFT(uint32_t, value, 16, by), nan = TS_MAX(magnitude >> 16, 0x7f81);
    out[i] = (in[i] >> 16 & 0x8000) | (magnitude > 0x7f800000 ? nan : rounded < 0 ? -rounded : rounded);
  }
}
OPERATION(to_bf16) {
  for (size_t done = 0; done < u->bytes; done += 32)
    round_to_bf16((uint16_t *)(BYTES(0) + done), (const uint32_t *)(BYTES(1) + 2 * done), WORD(2), 16);
}

OPERATION(from_bf16) {
  for (size_t done = 0; done < u->source_bytes; done += 32) {
    uint32_t *restrict out = (uint32_t *)(BYTES(0) + 2 * done);
    const uint16_t *restrict in = (const uint16_t *)(BYTES(1) + done);
    for (int i = 0; i < 16; i++)
      out[i] = (uint32_t)in[i] << 16;
  }
}

// Operands: result, source, shift, which 32 bytes of the source. A negative denormal gives -1 (measured on npu1).
OPERATION(vfloor) {
  const uint16_t *in = (const uint16_t *)BYTES(1) + 16 * WORD(3);
  int shift = float_shift(WORD(2));
  int32_t out[16];
  for (int i = 0; i < 16; i++) {
    int32_t exponent = in[i] >> 7 & 255, significand = (in[i] & 127) | (exponent ? 128 : 0);
    int32_t value = (in[i] & 0x8000 ? -significand : significand) * (1 << 23), right = 157 - exponent - shift;
    out[i] = right >= 0 ? value >> TS_MIN(right, 31) : value < 0 ? INT32_MIN : INT32_MAX;
  }
  memcpy(BYTES(0), out, sizeof out);
}

// Hardware's are coarser than these, in a way that is not public.
INLINE void apply_function(ts_cpu *cpu, const ts_uop *u, float (*function)(float)) {
  uint16_t out[16];
  for (int i = 0; i < 16; i++) {
    uint32_t bits = ts_f32_bits(function(((const float *)BYTES(1))[i]));
    out[i] = bits & 0x7f800000 ? ts_f32_to_bf16(bits) : 0;
  }
  memcpy(BYTES(0), out, sizeof out);
}
OPERATION(vexp2) { apply_function(cpu, u, exp2f); }
OPERATION(vtanh) { apply_function(cpu, u, tanhf); }
