// A program, and all that has been worked out from it: its bundles as steps (lower.c), and its blocks (blocks.c).
//
// Cores whose program memories hold the same bytes share one, on any threads. It only grows. What has been published
// through an atomic pointer never changes, so readers take no lock.
//
// Not modelled: a program with more than TS_CONSTANTS different immediates (refused).
#pragma once

#include "sim/core/cpu/cpu.h"

#include <stdatomic.h>

enum { TS_MOST_LOWERED = UINT16_MAX + 1 }; // a flight has 16 bits for its index

typedef struct ts_code {
  const uint8_t *bytes;
  struct ts_code *older; // in its store

  pthread_mutex_t lowering;
  ts_arena arena;
  const ts_cpu_bundle *_Atomic *bundles; // by half the address
  ts_lowered *lowered;
  uint32_t *constants; // the first is zero
  uint32_t lowered_count, constant_count;
  ts_map constant_indices;

  pthread_mutex_t recording; // taken before `lowering`
  ts_arena block_arena;
  ts_map entries; // by ts_block_start
  size_t block_bytes;
  struct ts_successors *_Atomic from_rest; // the entries at which the pipeline is empty
} ts_code;

// Gives the core the code for what its program memory now holds.
void ts_cpu_load_code(ts_cpu *cpu);

// A uop can name only what is in its own core, so each core copies the constants as it comes to need them.
static inline void ts_cpu_need_constants(ts_cpu *cpu, uint32_t count) {
  for (; TS_UNLIKELY(cpu->constant_count < count); cpu->constant_count++)
    cpu->constants[cpu->constant_count] = cpu->code->constants[cpu->constant_count];
}

// lower.c: adds the bundle that `program` holds at `address` to the core's code.
const ts_cpu_bundle *ts_lower_bundle(ts_cpu *cpu, const uint8_t *program, uint32_t address);

// NULL outside program memory.
const ts_cpu_bundle *ts_cpu_fetch(ts_cpu *cpu, uint32_t address);
