// AIE2P's block floats: runs of 8 or 16 signed bytes m that share an exponent e, and mean m * 2^(e - 133). A register
// has an exponent for every 8 bytes, so a run of 16 has its own twice. In memory, each run follows its exponent.
// Source: the measurements on npu2 in virtio-accel's amdxdna-bfp16ebs8-characterization.md.
//
// Such vectors are not aligned, and go through FIFOs. The model keeps a FIFO's pointer and byte count as hardware
// does, but not its contents: a pop reads, and a push writes, the bytes at the position that the two stand for.
#pragma once

#include "sim/core/cpu/operations/accumulate.h"
#include "sim/core/cpu/operations/memory.h"

// A load leaves the values in a temporary, and their exponents after them.
INLINE void load_runs(ts_cpu *cpu, const ts_uop *u, uint8_t *out, uint32_t address, size_t run) {
  uint8_t copy[72];
  size_t spare = 64 / run;
  const uint8_t *packed = load_unaligned(cpu, u, copy, address, 64 + spare);
  uint64_t exponents = 0;
  for (size_t i = 0; i < 64; i += 8)
    exponents |= (uint64_t)packed[i / run * (run + 1)] << i;
#ifdef __AVX512VBMI__
  uint8_t source[64];
#pragma GCC unroll 64
  for (size_t i = 0; i < 64; i++) {
    size_t at = i + 1 + i / run;
    source[i] = at < 64 ? at : at + 64 - spare;
  }
  route_bytes(out, packed, packed + spare, source);
#else
  typedef uint64_t word __attribute__((aligned(1), may_alias));
  typedef uint64_t half __attribute__((vector_size(32), aligned(1), may_alias));
#define AT(i) *(const word *)(packed + 8 * (i) + 1 + 8 * (i) / run)
  ((half *)out)[0] = (half){AT(0), AT(1), AT(2), AT(3)};
  ((half *)out)[1] = (half){AT(4), AT(5), AT(6), AT(7)};
#undef AT
#endif
  memcpy(out + 64, &exponents, sizeof exponents);
}
ACCESS(load_unaligned68, load_runs(cpu, u, data, address, 16))
ACCESS(load_unaligned72, load_runs(cpu, u, data, address, 8))

OPERATION(unpack_blocks) {
  memcpy(BYTES(0), BYTES(2), 64);
  memcpy(BYTES(1), BYTES(2) + 64, 8);
}

INLINE void pack_runs(uint8_t *restrict packed, const uint8_t *values, const uint8_t *exponents, size_t run) {
  for (size_t i = 0; i < 64 / run; i++) {
    packed[i * (run + 1)] = exponents[i * run / 8];
    memcpy(packed + i * (run + 1) + 1, values + i * run, run);
  }
}
OPERATION(pack_blocks) {
  WORD(3) == 8 ? pack_runs(BYTES(0), BYTES(1), BYTES(2), 8) : pack_runs(BYTES(0), BYTES(1), BYTES(2), 16);
}

// Rounds significands with 23 fractional bits, each with its own exponent, to share the largest exponent of their
// run; or the next one up, if a value would round to 128.
INLINE void share_exponents(ts_cpu *cpu, const ts_uop *u, const int32_t *significands, const int32_t *exponents,
                            uint32_t mode, size_t run) {
  enum { SHIFT = 17 };
  rounding by = rounding_of(mode, SHIFT);
  int32_t shared[64], values[64], too_large = 0;
  for (size_t first = 0; first < 64; first += run) {
    int32_t top = 0;
    for (size_t i = first; i < first + run; i++)
      top = TS_MAX(top, exponents[i]);
    for (size_t i = first; i < first + run; i++)
      shared[i] = top;
  }
  do {
    for (size_t i = 0; too_large && i < 64; i++)
      if (values[i] > INT8_MAX || values[i] == INT8_MIN)
        for (size_t other = i - i % run, raised = shared[i] + 1; other < i - i % run + run; other++)
          shared[other] = (int32_t)raised, values[other] = 0;
    too_large = 0;
    for (size_t i = 0; i < 64; i++) { // bits that the first shift drops survive as one sticky bit
      int32_t extra = TS_MIN(shared[i] - exponents[i], 31), aligned = significands[i] >> extra;
      int32_t sticky = aligned | ((int32_t)((uint32_t)aligned << extra) != significands[i]);
      values[i] = ROUND_SHIFT(uint32_t, sticky, SHIFT, by);
      too_large |= (values[i] > INT8_MAX) | (values[i] == INT8_MIN);
    }
  } while (too_large);
  uint8_t *restrict out = BYTES(0), *restrict out_exponents = BYTES(1);
  for (size_t i = 0; i < 64; i++)
    out[i] = (uint8_t)values[i];
  for (size_t i = 0; i < 8; i++)
    out_exponents[i] = TS_MIN(shared[8 * i], UINT8_MAX);
}

// Operands: values, exponents, accumulator, crRnd, the length of a run.
OPERATION(to_blocks) {
  const int32_t *in = (const int32_t *)BYTES(2);
  int32_t significands[64], exponents[64];
  for (size_t i = 0; i < 64; i++) {
    exponents[i] = in[i] >> 23 & 255;
    int32_t magnitude = exponents[i] ? (in[i] & 0x7fffff) | 1 << 23 : 0;
    significands[i] = in[i] < 0 ? -magnitude : magnitude;
  }
  WORD(4) == 8 ? share_exponents(cpu, u, significands, exponents, WORD(3), 8)
               : share_exponents(cpu, u, significands, exponents, WORD(3), 16);
}

// Runs of 8 to runs of 16. Operands: values, exponents, the old ones of each, crRnd.
OPERATION(merge_blocks) {
  int32_t significands[64], exponents[64];
  for (size_t i = 0; i < 64; i++) {
    significands[i] = (int8_t)BYTES(2)[i] * (1 << 17);
    exponents[i] = BYTES(3)[i / 8];
  }
  share_exponents(cpu, u, significands, exponents, WORD(4), 16);
}

OPERATION(shuffle_exponents) {
  uint8_t source[8], both[16], out[8];
  if (!ts_exponent_routing(WORD(3), source)) {
    ts_cpu_trap(cpu, u, TS_TRAP_SHUFFLE, WORD(3));
    return;
  }
  memcpy(both, BYTES(1), 8);
  memcpy(both + 8, BYTES(2), 8);
  for (int i = 0; i < 8; i++)
    out[i] = both[source[i]];
  memcpy(BYTES(0), out, 8);
}

// Operands: as vmul's, then the exponents of a and of b, and up to two accumulators. A run's products are summed as
// integers, which is exact. How hardware rounds that into the accumulator is not public.
OPERATION(vmac_blocks) {
  uint32_t options = WORD(3) ^ WORD(4);
  const ts_mac_plan *plan = find_plan(cpu, u, options);
  if (TS_UNLIKELY(!fits_operands(plan, u) || plan->shape.kind != TS_PRODUCT_BLOCKS ||
                  options >> TS_MAC_TERM_MASK_SHIFT)) {
    ts_cpu_trap(cpu, u, TS_TRAP_SHAPE, WORD(3));
    return;
  }
  _Alignas(64) uint8_t sums[WIDEST_ACCUMULATOR], adjusted[WIDEST_ACCUMULATOR], second[WIDEST_ACCUMULATOR];
  plan->kernel(plan, sums, BYTES(1), BYTES(2), cpu->zeros, NULL);
  const uint8_t *first = !u->at[7] || options & TS_MAC_ZERO_FIRST ? cpu->zeros : BYTES(7);
  if (TS_UNLIKELY(u->at[8] || options & TS_MAC_NEGATE_FIRST)) {
    prepare_accumulators(cpu, u, options, u->at[7] ? 7 : 0, u->at[8] ? 8 : 0, adjusted, second);
    add_floats(adjusted, adjusted, u->at[8] ? second : cpu->zeros, WIDEST_ACCUMULATOR);
    first = adjusted;
  }
  bool negates = options & TS_MAC_NEGATE_PRODUCT;
  plan->shape.columns == 8 ? add_scaled(BYTES(0), first, sums, BYTES(5), BYTES(6), 8, negates)
                           : add_scaled(BYTES(0), first, sums, BYTES(5), BYTES(6), 16, negates);
}
