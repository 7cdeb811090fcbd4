// Copies, loads and stores.
#pragma once

#include "sim/core/cpu/operations/operations.h"

#define COPY(bytes)                                                                                                    \
  OPERATION(copy##bytes) {                                                                                             \
    uint8_t value[bytes];                                                                                              \
    memcpy(value, BYTES(1), bytes);                                                                                    \
    memcpy(BYTES(0), value, bytes);                                                                                    \
  }
COPY(4)
COPY(8)
COPY(16)
COPY(32)
COPY(64)
COPY(128)
COPY(256)

OPERATION(clear) { memset(BYTES(0), 0, u->bytes); }

// Between registers of 16 or 32 bytes.
OPERATION(resize) {
  if (TS_LIKELY(u->bytes == 32 && u->source_bytes == 32)) {
    copy32_meaning(cpu, u);
    return;
  }
  copy16_meaning(cpu, u);
  memset(BYTES(0) + 16, 0, u->bytes - 16);
}

INLINE uint8_t *page_of(const ts_cpu *cpu, uint32_t address) {
  return cpu->pages[(address & TS_ADDRESS_MASK) >> TS_PAGE_SHIFT];
}

// A pipelined loop loads a little past its last element and drops the values, so just outside memory reads as zero.
enum { LOOK_AHEAD_BYTES = 1024 };

static __attribute__((noinline, cold)) uint8_t *outside_memory(ts_cpu *cpu, const ts_uop *u, uint32_t address,
                                                               bool stores) {
  bool near = page_of(cpu, address - LOOK_AHEAD_BYTES) || page_of(cpu, address + LOOK_AHEAD_BYTES);
  if (stores || !near)
    ts_cpu_trap(cpu, u, stores ? TS_TRAP_STORE : TS_TRAP_LOAD, address);
  return stores ? cpu->discarded : cpu->zeros;
}

INLINE void mark(ts_cpu *cpu, uint32_t address, uint32_t bytes, bool stores) {
  uint32_t word = address / 4 % (TS_MARKED_PAGES * TS_MARKS_PER_PAGE);
  memset(&cpu->marks[stores][word], 1, (bytes + 3) / 4);
  cpu->marked_pages[stores][word / TS_MARKS_PER_PAGE] = 1;
}

// Every access to data memory comes through here. Hardware drops the low bits of a misaligned address.
INLINE uint8_t *reach_memory(ts_cpu *cpu, const ts_uop *u, uint32_t address, uint32_t bytes, bool stores) {
  uint8_t *page = page_of(cpu, address);
  address &= TS_ADDRESS_MASK & -bytes;
  cpu->accesses[u->log] = address | bytes << TS_ACCESS_SIZE_SHIFT;
  return TS_LIKELY(page) ? page + (uint16_t)address : outside_memory(cpu, u, address, stores);
}

INLINE uint8_t *access_memory(ts_cpu *cpu, const ts_uop *u, uint32_t address, uint32_t bytes, bool stores) {
  if (TS_UNLIKELY(cpu->watching)) {
    if (bytes >= 16 && address % bytes)
      cpu->misaligned = TS_MAX(cpu->misaligned, (uint64_t)(address & TS_ADDRESS_MASK) << 32 | bytes);
    mark(cpu, address & -bytes, bytes, stores);
  }
  return reach_memory(cpu, u, address, bytes, stores);
}

// A FIFO's bytes start anywhere and take one pair of banks. NULL if they are not all in one memory.
INLINE uint8_t *access_unaligned(ts_cpu *cpu, const ts_uop *u, uint32_t address, uint32_t bytes, bool stores) {
  bool whole = page_of(cpu, address) && (uint16_t)address + bytes <= 1 << TS_PAGE_SHIFT;
  if (TS_UNLIKELY(cpu->watching) && whole && bytes) {
    mark(cpu, address, bytes, stores);
    mark(cpu, address + bytes - 1, 1, stores);
  }
  return TS_LIKELY(whole) ? reach_memory(cpu, u, address, 64, stores) + address % 64 : NULL;
}

static __attribute__((noinline, cold)) void access_bytewise(ts_cpu *cpu, const ts_uop *u, uint8_t *data,
                                                            uint32_t address, uint32_t bytes, bool stores) {
  for (uint32_t i = 0; i < bytes; i++) {
    uint8_t *memory = access_memory(cpu, u, address + i, 1, stores);
    *(stores ? memory : data + i) = stores ? data[i] : *memory;
  }
}

INLINE const uint8_t *load_unaligned(ts_cpu *cpu, const ts_uop *u, uint8_t *copy, uint32_t address, uint32_t bytes) {
  const uint8_t *memory = access_unaligned(cpu, u, address, bytes, false);
  if (!memory)
    access_bytewise(cpu, u, copy, address, bytes, false);
  return memory ? memory : copy;
}

INLINE void store_unaligned(ts_cpu *cpu, const ts_uop *u, uint8_t *data, uint32_t address, uint32_t bytes) {
  uint8_t *memory = access_unaligned(cpu, u, address, bytes, true);
  memory ? (void)memcpy(memory, data, bytes) : access_bytewise(cpu, u, data, address, bytes, true);
}

// Compiled twice, so that the copy for unwatched addresses inside memory calls nothing and needs no stack frame.
#define ACCESS_AT(name, where, transfer)                                                                               \
  INLINE void name##_meaning(ts_cpu *cpu, const ts_uop *u) {                                                           \
    uint32_t address = where;                                                                                          \
    uint8_t *data = BYTES(0);                                                                                          \
    transfer;                                                                                                          \
    u[1].run(cpu, u + 1);                                                                                              \
  }                                                                                                                    \
  static __attribute__((noinline)) void run_##name##_in_general(ts_cpu *cpu, const ts_uop *u) {                        \
    name##_meaning(cpu, u);                                                                                            \
  }                                                                                                                    \
  static void run_##name(ts_cpu *cpu, const ts_uop *u) {                                                               \
    page_of(cpu, where) && !cpu->watching ? name##_meaning(cpu, u) : run_##name##_in_general(cpu, u);                  \
  }

// The operands are the data, a pointer and an offset. The twin adds the offset afterwards, into a fourth operand.
#define ACCESS(name, transfer)                                                                                         \
  ACCESS_AT(name, WORD(1) + WORD(2), transfer)                                                                         \
  ACCESS_AT(name##_post, WORD(1), uint32_t next = (address + WORD(2)) & TS_ADDRESS_MASK; transfer; WORD(3) = next)
#define MEMORY(bytes, stores) access_memory(cpu, u, address, bytes, stores)
#define SCALAR_LOAD(name, type) ACCESS(name, *(uint32_t *)data = *(type *)MEMORY(sizeof(type), false) & u->mask)
#define LOAD(bytes) ACCESS(load##bytes, memcpy(data, MEMORY(bytes, false), bytes))
#define STORE(bytes) ACCESS(store##bytes, memcpy(MEMORY(bytes, true), data, bytes))
#define STORE_UNALIGNED(bytes) ACCESS(store_unaligned##bytes, store_unaligned(cpu, u, data, address, bytes))

SCALAR_LOAD(load_s8, int8_t)
SCALAR_LOAD(load_u8, uint8_t)
SCALAR_LOAD(load_s16, int16_t)
SCALAR_LOAD(load_u16, uint16_t)
SCALAR_LOAD(load4, uint32_t)
LOAD(16)
LOAD(32)
LOAD(64)
ACCESS(load16_widened, (memcpy(data, MEMORY(16, false), 16), memset(data + 16, 0, 16)))
ACCESS(load_unaligned64, memmove(data, load_unaligned(cpu, u, data, address, 64), 64))
STORE(1)
STORE(2)
STORE(4)
STORE(16)
STORE(32)
STORE(64)
STORE_UNALIGNED(64)
STORE_UNALIGNED(68)
STORE_UNALIGNED(72)

// Four look-ups in a table whose every bank-wide row is stored twice, so that even and odd lanes use different
// banks. An address counts the doubled size, and each lane receives 64 bits that start with its entry.
OPERATION(gather) {
  const uint32_t *addresses = &WORD(1) + 4 * WORD(2);
  uint32_t row = 1U << cpu->bank_shift;
  uint64_t entries[4];
  for (uint32_t lane = 0; lane < 4; lane++) {
    uint32_t within = addresses[lane] / 2 & (row - WORD(3));
    const uint8_t *memory = access_memory(cpu, u, (addresses[lane] & -(2 * row)) + lane % 2 * row + within, 8, false);
    entries[lane] = *(const uint64_t *)memory >> within % 8 * 8;
  }
  memcpy(BYTES(0), entries, sizeof entries);
}

static uint32_t count_stalls(const ts_cpu *cpu, const uint32_t *third_port, uint32_t cycles) {
  const uint32_t *log = cpu->accesses;
  uint32_t stalls = 0, shift = cpu->bank_shift;
  for (size_t i = 0; i < cycles; i++)
    stalls += ts_bank_stalls(log[i], log[TS_LONGEST_BLOCK + i], log[2 * TS_LONGEST_BLOCK + i] & third_port[i], shift);
  return stalls;
}
