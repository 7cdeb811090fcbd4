// Library routines that kernel objects leave undefined. The linker gives each an address past program memory, and a
// core that arrives there has the host do the work.
#pragma once

#include "support/util.h"

// X(name, Chess's name or "", signature, cycles). A signature is the result and then the arguments: v nothing,
// w 32 bits, l 64 bits, p a pointer. Cycles are estimates; docs/machine-code.md says of what.
// clang-format off
#define TS_ROUTINES(X)                                                                                                 \
  X(__addsf3, "float32_add", "www", 168) X(__subsf3, "float32_sub", "www", 175) X(__mulsf3, "float32_mul", "www", 111) \
  X(__divsf3, "float32_div", "www", 308) X(__negsf2, "", "ww", 7)                                                      \
  X(__eqsf2, "", "www", 46) X(__nesf2, "", "www", 46) X(__ltsf2, "", "www", 46) X(__lesf2, "", "www", 46)              \
  X(__gtsf2, "", "www", 46) X(__gesf2, "", "www", 46) X(__unordsf2, "", "www", 10)                                     \
  X(float32_eq, "", "www", 40) X(float32_lt, "", "www", 40) X(float32_le, "", "www", 40)                               \
  X(__fixsfsi, "float32_to_int32_round_to_zero", "ww", 36) X(__fixunssfsi, "", "ww", 40) X(__fixsfdi, "", "lw", 60)    \
  X(__fixunssfdi, "", "lw", 60) X(__floatsisf, "int32_to_float32", "ww", 31) X(__floatunsisf, "", "ww", 45)            \
  X(__floatdisf, "", "wl", 80) X(__floatundisf, "", "wl", 80) X(__truncsfbf2, "", "ww", 40)                            \
  X(__adddf3, "float64_add", "lll", 260) X(__subdf3, "float64_sub", "lll", 270)                                        \
  X(__muldf3, "float64_mul", "lll", 400) X(__divdf3, "float64_div", "lll", 1000)                                       \
  X(__eqdf2, "", "wll", 60) X(__nedf2, "", "wll", 60) X(__ltdf2, "", "wll", 60) X(__ledf2, "", "wll", 60)              \
  X(__gtdf2, "", "wll", 60) X(__gedf2, "", "wll", 60) X(__unorddf2, "", "wll", 20)                                     \
  X(__fixdfsi, "float64_to_int32_round_to_zero", "wl", 60) X(__fixunsdfsi, "", "wl", 60) X(__fixdfdi, "", "ll", 80)    \
  X(__fixunsdfdi, "", "ll", 80) X(__floatsidf, "int32_to_float64", "lw", 45) X(__floatunsidf, "", "lw", 45)            \
  X(__floatdidf, "", "ll", 100) X(__floatundidf, "", "ll", 100) X(__extendsfdf2, "float32_to_float64", "lw", 50)       \
  X(__truncdfsf2, "float64_to_float32", "wl", 80)                                                                      \
  X(__divsi3, "", "www", 50) X(__udivsi3, "", "www", 40) X(__modsi3, "", "www", 50) X(__umodsi3, "", "www", 40)        \
  X(__muldi3, "", "lll", 26) X(__divdi3, "", "lll", 600) X(__udivdi3, "", "lll", 600) X(__moddi3, "", "lll", 600)      \
  X(__umoddi3, "", "lll", 600) X(__ashldi3, "", "llw", 20) X(__lshrdi3, "", "llw", 20) X(__ashrdi3, "", "llw", 20)     \
  X(memcpy, "", "pppw", 20) X(memmove, "", "pppw", 20) X(memset, "", "ppww", 20)

typedef enum ts_routine_id {
#define TS_ROUTINE_ENUMERATOR(name, ...) TS_ROUTINE_##name##_id,
  TS_ROUTINES(TS_ROUTINE_ENUMERATOR)
  TS_ROUTINE_COUNT
} ts_routine_id;
// clang-format on

typedef struct ts_routine {
  char name[16], alias[32], signature[6];
  uint16_t cycles;
} ts_routine;

extern const ts_routine ts_routines[TS_ROUTINE_COUNT];

enum {
  TS_RETURN_ADDRESS = 0x2fff0, // where a call from an MLIR body returns to
  TS_FIRST_ROUTINE_ADDRESS = 0x30000,
  TS_ROUTINE_SPACING = 16,
  TS_ROUTINE_CYCLES_PER_BYTE = 8, // of llvm-aie's memcpy
};

uint32_t ts_routine_address(const char *name); // or 0
