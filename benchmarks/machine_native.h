// The limit for any translator: bundles of two loads and a multiply, as straight-line SIMD code on registers that are
// held in memory. Floats use the host's rounding, which costs less than a core's.
#pragma once

#include <stdint.h>

enum { NATIVE_BUNDLES = 8, NATIVE_MEMORY_BYTES = 1 << 14 };

typedef struct native_core {
  _Alignas(64) uint8_t vectors[8][64];
  int32_t accumulators[8][64];
  uint8_t columns[64]; // for each column of b, where its first four terms are
  uint32_t memory[(NATIVE_MEMORY_BYTES + 128) / 4];
  uint8_t exponents[8][8];
} native_core;

typedef enum native_kind { INT8_4X8X8, INT8_8X8X8, BF16_32, BFP16_8X8X8, NATIVE_KINDS } native_kind;
typedef void native_loop(native_core *core, long trips);
extern native_loop *const native_avx2_loops[NATIVE_KINDS], *const native_avx512_loops[NATIVE_KINDS];

// For a file that defines TARGET, `load` and a function for each kind.
#define NATIVE_LOOP(multiply, bytes)                                                                                   \
  TARGET static void multiply##_loop(native_core *core, long trips) {                                                  \
    for (uint32_t pointers[2] = {0, NATIVE_MEMORY_BYTES / 2}; trips--;) {                                              \
      __asm__ volatile("" ::: "memory");                                                                               \
      _Pragma("GCC unroll 8") for (int i = 0; i < NATIVE_BUNDLES; i++) {                                               \
        multiply(core, i, i % 4, 4 + i % 4);                                                                           \
        load(core, (i + 2) % 4, &pointers[0], bytes);                                                                  \
        load(core, 4 + (i + 2) % 4, &pointers[1], bytes);                                                              \
      }                                                                                                                \
    }                                                                                                                  \
  }
#define NATIVE_LOOPS(table)                                                                                            \
  NATIVE_LOOP(int8_4x8x8, 32)                                                                                          \
  NATIVE_LOOP(int8_8x8x8, 64)                                                                                          \
  NATIVE_LOOP(bf16_32, 64)                                                                                             \
  NATIVE_LOOP(bfp16_8x8x8, 72)                                                                                         \
  native_loop *const table[NATIVE_KINDS] = {int8_4x8x8_loop, int8_8x8x8_loop, bf16_32_loop, bfp16_8x8x8_loop};

// With the widest vectors that the host has, and the word `fill` throughout memory. 0 on a host without AVX2.
double native_seconds_per_bundle(native_kind kind, uint32_t fill);
