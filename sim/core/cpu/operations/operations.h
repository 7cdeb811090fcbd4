// The meaning of each operation, written once for the stepper and the fast path. Operands come in the order that the
// instruction tables give them. A result may be the same register as an input, so inputs are read first.
#pragma once

#include "sim/core/cpu/cpu.h"

#define BYTES(operand) ((uint8_t *)ts_cpu_word(cpu, u->at[operand]))
#define WORD(operand) (*(uint32_t *)BYTES(operand))
#define SIGNED(operand) ((int32_t)WORD(operand))
#define INLINE static inline __attribute__((always_inline))

// The call to the next uop is a jump, so that the host predicts each pair of operations separately.
#define OPERATION(name)                                                                                                \
  INLINE void name##_meaning(ts_cpu *cpu, const ts_uop *u);                                                            \
  static void run_##name(ts_cpu *cpu, const ts_uop *u) {                                                               \
    name##_meaning(cpu, u);                                                                                            \
    u[1].run(cpu, u + 1);                                                                                              \
  }                                                                                                                    \
  INLINE void name##_meaning(ts_cpu *cpu, const ts_uop *u)

#define HANDLER(name) [TS_DO_##name] = run_##name,

// The operations as compiled for one kind of host.
typedef struct ts_operations {
  ts_handler *handlers[TS_DO_COUNT];
  uint32_t (*count_stalls)(const ts_cpu *cpu, const uint32_t *third_port, uint32_t cycles);
  void (*speed_up)(ts_arena *arena, struct ts_mac_plan *plan); // may replace the plan's kernel; or NULL
} ts_operations;

extern ts_handler *const ts_scalar_handlers[TS_DO_COUNT];
extern const ts_operations ts_plain_operations, ts_avx2_operations, ts_avx512_operations;

// A shift register holds -4 to 59 for integers, and -32 to 31 for floats.
INLINE int integer_shift(uint32_t bits) { return (int)((bits + 4) & 63) - 4; }
INLINE int float_shift(uint32_t bits) { return (int)((bits + 32) & 63) - 32; }

// What to add to the bits that a shift drops, before their carry is taken: always, for a negative value, and for an
// odd quotient. The last two may wrap. Modes are those of crRnd, from llvm-aie's aie2p_defines.h.
typedef struct rounding {
  uint64_t always, if_negative, if_odd;
} rounding;

INLINE rounding rounding_of(uint32_t mode, int shift) {
  uint64_t all = (UINT64_C(1) << shift) - 1, half = (all + 1) / 2, below = all / 2, tie = half - below;
  switch (mode) {
  case 1: return (rounding){all};            // up
  case 2: return (rounding){0, all};         // towards zero
  case 3: return (rounding){all, -all};      // away from zero
  case 8: return (rounding){below};          // to nearest, with ties down
  case 9: return (rounding){half};           // up
  case 10: return (rounding){below, tie};    // towards zero
  case 11: return (rounding){half, -tie};    // away from zero
  case 12: return (rounding){below, 0, tie}; // to even
  case 13: return (rounding){half, 0, -tie}; // to odd
  default: return (rounding){0};             // down
  }
}

// `value` / 2^shift, rounded. Its type is int32_t or int64_t, and `type` is the unsigned one of that width.
#define ROUND_SHIFT(type, value, shift, by)                                                                            \
  (((value) >> (shift)) + (__typeof__(value))((((type)(value) & (((type)1 << (shift)) - 1)) + (type)(by).always +      \
                                               ((value) < 0 ? (type)(by).if_negative : 0) +                            \
                                               (((value) >> (shift)) & 1 ? (type)(by).if_odd : 0)) >>                  \
                                              (shift)))
