// Where each tile's registers are and what their bits mean. One table for each architecture and
// kind of tile serves range checks, packing, unpacking and labels.
#pragma once

#include "models/device.h"

// The fields of a buffer descriptor, as the hardware holds them. Addresses, lengths and steps
// count 32-bit words. A step or an iteration wrap is stored minus one. A dimension's wrap is its
// size, and 0 means that it never wraps. Semaphore lock values are 7-bit two's complement: a
// negative acquire waits for at least that many units and takes them, another waits for equality,
// and a release of 0 does nothing.
#define TS_BD_FIELDS(X)                                                                                                \
  X(ADDRESS_LOW, address_low)                                                                                          \
  X(ADDRESS_HIGH, address_high)                                                                                        \
  X(LENGTH, length)                                                                                                    \
  X(PACKET_ENABLE, packet_enable)                                                                                      \
  X(PACKET_TYPE, packet_type)                                                                                          \
  X(PACKET_ID, packet_id)                                                                                              \
  X(OUT_OF_ORDER_ID, out_of_order_id)                                                                                  \
  X(D0_STEP, d0_step)                                                                                                  \
  X(D1_STEP, d1_step)                                                                                                  \
  X(D2_STEP, d2_step)                                                                                                  \
  X(D3_STEP, d3_step)                                                                                                  \
  X(D0_WRAP, d0_wrap)                                                                                                  \
  X(D1_WRAP, d1_wrap)                                                                                                  \
  X(D2_WRAP, d2_wrap)                                                                                                  \
  X(D0_PAD_BEFORE, d0_pad_before)                                                                                      \
  X(D1_PAD_BEFORE, d1_pad_before)                                                                                      \
  X(D2_PAD_BEFORE, d2_pad_before)                                                                                      \
  X(D0_PAD_AFTER, d0_pad_after)                                                                                        \
  X(D1_PAD_AFTER, d1_pad_after)                                                                                        \
  X(D2_PAD_AFTER, d2_pad_after)                                                                                        \
  X(ITERATION_STEP, iteration_step)                                                                                    \
  X(ITERATION_WRAP, iteration_wrap)                                                                                    \
  X(ITERATION_CURRENT, iteration_current)                                                                              \
  X(BURST, burst)                                                                                                      \
  X(AXCACHE, axcache)                                                                                                  \
  X(AXQOS, axqos)                                                                                                      \
  X(SMID, smid)                                                                                                        \
  X(SECURE, secure)                                                                                                    \
  X(COMPRESSION, compression)                                                                                          \
  X(TLAST_SUPPRESS, tlast_suppress)                                                                                    \
  X(NEXT, next)                                                                                                        \
  X(USE_NEXT, use_next)                                                                                                \
  X(VALID, valid)                                                                                                      \
  X(ACQUIRE_ENABLE, acquire_enable)                                                                                    \
  X(ACQUIRE_ID, acquire_id)                                                                                            \
  X(ACQUIRE_VALUE, acquire_value)                                                                                      \
  X(RELEASE_ID, release_id)                                                                                            \
  X(RELEASE_VALUE, release_value)

// AIE1 alone. Its acquire_id and release_id are the same bits. In A/B mode a BD alternates between
// two buffers, each with its own lock.
#define TS_AIE1_BD_FIELDS(X)                                                                                           \
  X(RELEASE_ENABLE, release_enable)                                                                                    \
  X(ACQUIRE_USE_VALUE, acquire_use_value)                                                                              \
  X(RELEASE_USE_VALUE, release_use_value)                                                                              \
  X(AB_MODE, ab_mode)                                                                                                  \
  X(B_ADDRESS, b_address)                                                                                              \
  X(B_LOCK_ID, b_lock_id)                                                                                              \
  X(B_ACQUIRE_ENABLE, b_acquire_enable)                                                                                \
  X(B_ACQUIRE_VALUE, b_acquire_value)                                                                                  \
  X(B_ACQUIRE_USE_VALUE, b_acquire_use_value)                                                                          \
  X(B_RELEASE_ENABLE, b_release_enable)                                                                                \
  X(B_RELEASE_VALUE, b_release_value)                                                                                  \
  X(B_RELEASE_USE_VALUE, b_release_use_value)                                                                          \
  X(X_PATTERN, x_pattern)                                                                                              \
  X(Y_PATTERN, y_pattern)                                                                                              \
  X(FIFO_MODE, fifo_mode)                                                                                              \
  X(INTERLEAVE, interleave)                                                                                            \
  X(INTERLEAVE_COUNT, interleave_count)

// The patterns with which an AIE1 core tile's BD walks memory in order.
#define TS_AIE1_LINEAR_X 0x00FF0001U
#define TS_AIE1_LINEAR_Y 0xFFFF0100U

// Fields of the other registers; the prefix names the register.
#define TS_REGISTER_FIELDS(X)                                                                                          \
  X(CONTROL_ENABLE, enable)                                                                                            \
  X(CONTROL_RESET, reset)                                                                                              \
  X(CONTROL_PAUSE_MEMORY, pause_memory)                                                                                \
  X(CONTROL_PAUSE_STREAM, pause_stream)                                                                                \
  X(CONTROL_OUT_OF_ORDER, out_of_order)                                                                                \
  X(CONTROL_COMPRESSION, compression)                                                                                  \
  X(CONTROL_CONTROLLER_ID, controller_id)                                                                              \
  X(CONTROL_FINISH_ON_TLAST, finish_on_tlast)                                                                          \
  X(QUEUE_BD, start_bd)                                                                                                \
  X(QUEUE_REPEAT, repeat_count)                                                                                        \
  X(QUEUE_TOKEN, issue_token)                                                                                          \
  X(STATUS_STATE, state)                                                                                               \
  X(STATUS_STALLED_ACQUIRE, stalled_on_acquire)                                                                        \
  X(STATUS_STALLED_RELEASE, stalled_on_release)                                                                        \
  X(STATUS_STALLED_STREAM, stalled_on_stream)                                                                          \
  X(STATUS_STALLED_TOKEN, stalled_on_token)                                                                            \
  X(STATUS_OVERFLOW, queue_overflow)                                                                                   \
  X(STATUS_RUNNING, running)                                                                                           \
  X(STATUS_QUEUE_SIZE, queue_size)                                                                                     \
  X(STATUS_BD, current_bd)                                                                                             \
  X(LOCK_VALUE, value)                                                                                                 \
  X(PORT_ENABLE, enable)                                                                                               \
  X(PORT_PACKET, packet)                                                                                               \
  X(MASTER_DROP_HEADER, drop_header)                                                                                   \
  X(MASTER_SLAVE, slave)                                                                                               \
  X(MASTER_ARBITER, arbiter)                                                                                           \
  X(MASTER_MSELS, msels)                                                                                               \
  X(SLOT_ID, id)                                                                                                       \
  X(SLOT_MASK, mask)                                                                                                   \
  X(SLOT_ENABLE, enable)                                                                                               \
  X(SLOT_MSEL, msel)                                                                                                   \
  X(SLOT_ARBITER, arbiter)                                                                                             \
  X(CORE_ENABLE, enable)                                                                                               \
  X(CORE_RESET, reset)                                                                                                 \
  X(CORE_STATUS_DONE, done)                                                                                            \
  X(CASCADE_FROM_WEST, from_west)                                                                                      \
  X(CASCADE_TO_EAST, to_east)

#define TS_BD_ENUMERATOR(id, name) TS_BD_##id,
#define TS_FIELD_ENUMERATOR(id, name) TS_##id,
#define TS_BD_MEMBER(id, name) uint32_t name;

// clang-format off
typedef enum {
  TS_BD_FIELDS(TS_BD_ENUMERATOR)
  TS_AIE1_BD_FIELDS(TS_BD_ENUMERATOR)
  TS_REGISTER_FIELDS(TS_FIELD_ENUMERATOR)
  TS_FIELD_COUNT,
  TS_BD_FIELD_COUNT = TS_CONTROL_ENABLE
} ts_field_id;

typedef union {
  struct {
    TS_BD_FIELDS(TS_BD_MEMBER)
    TS_AIE1_BD_FIELDS(TS_BD_MEMBER)
  };
  uint32_t field[TS_BD_FIELD_COUNT]; // by ts_field_id; dimension d's step is TS_BD_D0_STEP + d
} ts_bd;
// clang-format on

// A field that a tile lacks has width 0: it reads as 0 and holds nothing else.
typedef struct {
  uint8_t word, lsb, width;
} ts_bit_field;

typedef enum {
  TS_REG_UNKNOWN,
  TS_REG_INERT, // known, and without effect on data movement: trace, events, timers, clocks, ECC
  TS_REG_DATA_MEMORY,
  TS_REG_PROGRAM_MEMORY,
  TS_REG_BD,              // index: BD
  TS_REG_CHANNEL_CONTROL, // index: channel, here and in the next four
  TS_REG_TASK_QUEUE,
  TS_REG_CHANNEL_STATUS,
  TS_REG_WRITE_COUNT, // of an S2MM channel; the finish-on-TLAST counts follow the channels' own
  TS_REG_PAD_VALUE,
  TS_REG_LOCK_VALUE,   // index: lock
  TS_REG_LOCK_REQUEST, // index: lock; see ts_lock_request
  TS_REG_MASTER_PORT,  // index: port
  TS_REG_SLAVE_PORT,
  TS_REG_SLAVE_SLOT, // index: port; word: slot
  TS_REG_DETERMINISTIC_MERGE,
  TS_REG_SHIM_MUX,   // streams into the array
  TS_REG_SHIM_DEMUX, // streams out of it
  TS_REG_CORE_CONTROL,
  TS_REG_CORE_STATUS,
  TS_REG_CORE_REGISTER, // the program counter and register files
  TS_REG_CASCADE,
  TS_REG_CLASS_COUNT
} ts_register_class;

// `count` groups of `bytes` bytes, `stride` apart.
typedef struct {
  ts_register_class kind;
  ts_direction direction;
  uint32_t base, count, stride, bytes;
  const char *name;
} ts_register_block;

enum { TS_MAX_BD_WORDS = 9 };

typedef struct {
  ts_bit_field fields[TS_FIELD_COUNT];
  int bd_words;
  uint32_t length_bias; // a BD moves length + length_bias words
  const ts_register_block *blocks;
  size_t block_count;
} ts_register_map;

const ts_register_map *ts_registers_of(ts_arch arch, ts_tile_kind kind);
static inline const ts_register_map *ts_registers_at(const ts_device *device, ts_coord at) {
  return ts_registers_of(device->arch, ts_tile_kind_at(device, at));
}

// Fields.
const char *ts_field_name(ts_field_id id);
static inline uint32_t ts_field_max(const ts_register_map *map, ts_field_id id) {
  return (uint32_t)((UINT64_C(1) << map->fields[id].width) - 1);
}
static inline uint32_t ts_field_get(const ts_register_map *map, ts_field_id id, uint32_t word) {
  return word >> map->fields[id].lsb & ts_field_max(map, id);
}
// The value at its place in the register, cut to the field's width.
static inline uint32_t ts_field_put(const ts_register_map *map, ts_field_id id, uint32_t value) {
  return (value & ts_field_max(map, id)) << map->fields[id].lsb;
}
static inline uint32_t ts_field_mask(const ts_register_map *map, ts_field_id id) {
  return ts_field_put(map, id, UINT32_MAX);
}

// Buffer descriptors. `words` holds map->bd_words words.
void ts_bd_pack(const ts_register_map *map, const ts_bd *bd, uint32_t *words);
void ts_bd_unpack(const ts_register_map *map, const uint32_t *words, ts_bd *bd);
static inline uint64_t ts_bd_byte_address(const ts_bd *bd) {
  return (uint64_t)bd->address_high << 32 | (uint64_t)bd->address_low << 2;
}
static inline int ts_lock_amount(uint32_t field) { return (int)((field & 0x7F) ^ 0x40) - 0x40; }

// Offsets within a tile. TS_NO_REGISTER: the tile has no such register.
#define TS_NO_REGISTER UINT32_MAX
uint32_t ts_register_offset(const ts_register_map *map, ts_register_class kind, int index);
uint32_t ts_channel_offset(const ts_register_map *map, ts_register_class kind, ts_direction direction, int channel);

// The reverse: what an offset addresses.
typedef struct {
  ts_register_class kind;
  ts_direction direction; // of a channel's register
  int index;
  uint32_t word; // within the BD, slot group, lock request space or memory
  const char *name;
} ts_register;
ts_register ts_register_at(const ts_register_map *map, uint32_t offset);

// An access to a lock's request space acquires or releases it. AIE1 has no value register, so a
// release with a value is how its locks get their first one.
typedef struct {
  bool acquire, has_value;
  int value;
} ts_lock_request;
ts_lock_request ts_lock_request_at(ts_arch arch, uint32_t word);
uint32_t ts_lock_request_word(ts_arch arch, ts_lock_request request);

// Each South port that a shim's multiplexer (TS_SLAVE) or demultiplexer (TS_MASTER) switches has
// two bits in its register. The other South ports always lead to programmable logic.
ts_bundle ts_shim_mux_selected(ts_port_side side, int south, uint32_t word);
uint32_t ts_shim_mux_select(ts_port_side side, int south, ts_bundle bundle);
