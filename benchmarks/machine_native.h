// The limit for any translator: bundles of two loads and a multiply, as straight-line AVX-512 code on registers that
// are held in memory. Floats use the host's rounding, which costs less than a core's.
#pragma once

#include <stdint.h>

typedef struct native_core native_core;
typedef void native_loop(native_core *core, long trips);

native_loop native_int8_4x8x8, native_int8_8x8x8, native_bf16_32, native_bfp16_8x8x8;

// Memory holds the word `fill` throughout. Only for a host with TS_SIMD_AVX512.
double native_seconds_per_bundle(native_loop *loop, uint32_t fill);
