// Sources: aie-rt's xaiegbl_params.h (AIE1), xaiemlgbl_params.h (AIE2) and xaie2pgbl_params.h
// (AIE2P); XRT's aie2ps_registers.h for the offsets that moved in AIE2PS.
#include "models/registers.h"

// clang-format off
#define BD(id, word, lsb, width) [TS_BD_##id] = {word, lsb, width}
#define FIELD(id, lsb, width) [TS_##id] = {0, lsb, width}

#define SWITCH_FIELDS                                                                              \
  FIELD(PORT_ENABLE, 31, 1), FIELD(PORT_PACKET, 30, 1), FIELD(MASTER_DROP_HEADER, 7, 1),           \
  FIELD(MASTER_SLAVE, 0, 7), FIELD(MASTER_ARBITER, 0, 3), FIELD(MASTER_MSELS, 3, 4),               \
  FIELD(SLOT_ID, 24, 5), FIELD(SLOT_MASK, 16, 5), FIELD(SLOT_ENABLE, 8, 1),                        \
  FIELD(SLOT_MSEL, 4, 2), FIELD(SLOT_ARBITER, 0, 3)

// The status register repeats the control register's two bits.
#define CORE_FIELDS FIELD(CORE_ENABLE, 0, 1), FIELD(CORE_RESET, 1, 1), FIELD(CORE_STATUS_DONE, 20, 1)

#define AIE2_CHANNEL_FIELDS(bd_bits)                                                               \
  FIELD(CONTROL_OUT_OF_ORDER, 3, 1), FIELD(CONTROL_CONTROLLER_ID, 8, 8),                           \
  FIELD(CONTROL_FINISH_ON_TLAST, 16, 2),                                                           \
  FIELD(QUEUE_BD, 0, bd_bits), FIELD(QUEUE_REPEAT, 16, 8), FIELD(QUEUE_TOKEN, 31, 1),              \
  FIELD(STATUS_STATE, 0, 2), FIELD(STATUS_STALLED_ACQUIRE, 2, 1),                                  \
  FIELD(STATUS_STALLED_RELEASE, 3, 1), FIELD(STATUS_STALLED_STREAM, 4, 1),                         \
  FIELD(STATUS_STALLED_TOKEN, 5, 1), FIELD(STATUS_OVERFLOW, 18, 1), FIELD(STATUS_RUNNING, 19, 1),  \
  FIELD(STATUS_QUEUE_SIZE, 20, 3), FIELD(STATUS_BD, 24, bd_bits), FIELD(LOCK_VALUE, 0, 6)

#define AIE2_PACKET_WORD(w)                                                                        \
  BD(PACKET_ENABLE, w, 30, 1), BD(OUT_OF_ORDER_ID, w, 24, 6), BD(PACKET_ID, w, 19, 5),             \
  BD(PACKET_TYPE, w, 16, 3)

#define AIE2_LOCK_WORD(w)                                                                          \
  BD(TLAST_SUPPRESS, w, 31, 1), BD(NEXT, w, 27, 4), BD(USE_NEXT, w, 26, 1), BD(VALID, w, 25, 1),   \
  BD(RELEASE_VALUE, w, 18, 7), BD(RELEASE_ID, w, 13, 4), BD(ACQUIRE_ENABLE, w, 12, 1),             \
  BD(ACQUIRE_VALUE, w, 5, 7), BD(ACQUIRE_ID, w, 0, 4)

#define AIE2_CORE_FIELDS .bd_words = 6, .fields = {                                                \
  BD(ADDRESS_LOW, 0, 14, 14), BD(LENGTH, 0, 0, 14),                                                \
  BD(COMPRESSION, 1, 31, 1), AIE2_PACKET_WORD(1),                                                  \
  BD(D1_STEP, 2, 13, 13), BD(D0_STEP, 2, 0, 13),                                                   \
  BD(D1_WRAP, 3, 21, 8), BD(D0_WRAP, 3, 13, 8), BD(D2_STEP, 3, 0, 13),                             \
  BD(ITERATION_CURRENT, 4, 19, 6), BD(ITERATION_WRAP, 4, 13, 6), BD(ITERATION_STEP, 4, 0, 13),     \
  AIE2_LOCK_WORD(5),                                                                               \
  FIELD(CONTROL_RESET, 1, 1), FIELD(CONTROL_COMPRESSION, 4, 1), AIE2_CHANNEL_FIELDS(4),            \
  SWITCH_FIELDS, CORE_FIELDS, FIELD(CASCADE_FROM_WEST, 0, 1), FIELD(CASCADE_TO_EAST, 1, 1)}

#define AIE2_MEM_FIELDS .bd_words = 8, .fields = {                                                 \
  BD(PACKET_ENABLE, 0, 31, 1), BD(PACKET_TYPE, 0, 28, 3), BD(PACKET_ID, 0, 23, 5),                 \
  BD(OUT_OF_ORDER_ID, 0, 17, 6), BD(LENGTH, 0, 0, 17),                                             \
  BD(D0_PAD_BEFORE, 1, 26, 6), BD(NEXT, 1, 20, 6), BD(USE_NEXT, 1, 19, 1),                         \
  BD(ADDRESS_LOW, 1, 0, 19),                                                                       \
  BD(TLAST_SUPPRESS, 2, 31, 1), BD(D0_WRAP, 2, 17, 10), BD(D0_STEP, 2, 0, 17),                     \
  BD(D1_PAD_BEFORE, 3, 27, 5), BD(D1_WRAP, 3, 17, 10), BD(D1_STEP, 3, 0, 17),                      \
  BD(COMPRESSION, 4, 31, 1), BD(D2_PAD_BEFORE, 4, 27, 4), BD(D2_WRAP, 4, 17, 10),                  \
  BD(D2_STEP, 4, 0, 17),                                                                           \
  BD(D2_PAD_AFTER, 5, 28, 4), BD(D1_PAD_AFTER, 5, 23, 5), BD(D0_PAD_AFTER, 5, 17, 6),              \
  BD(D3_STEP, 5, 0, 17),                                                                           \
  BD(ITERATION_CURRENT, 6, 23, 6), BD(ITERATION_WRAP, 6, 17, 6), BD(ITERATION_STEP, 6, 0, 17),     \
  BD(VALID, 7, 31, 1), BD(RELEASE_VALUE, 7, 24, 7), BD(RELEASE_ID, 7, 16, 8),                      \
  BD(ACQUIRE_ENABLE, 7, 15, 1), BD(ACQUIRE_VALUE, 7, 8, 7), BD(ACQUIRE_ID, 7, 0, 8),               \
  FIELD(CONTROL_RESET, 1, 1), FIELD(CONTROL_COMPRESSION, 4, 1), AIE2_CHANNEL_FIELDS(6),            \
  SWITCH_FIELDS}

#define AIE2_SHIM_FIELDS .bd_words = 8, .fields = {                                                \
  BD(LENGTH, 0, 0, 32), BD(ADDRESS_LOW, 1, 2, 30), BD(ADDRESS_HIGH, 2, 0, 16), AIE2_PACKET_WORD(2),\
  BD(SECURE, 3, 30, 1), BD(D0_WRAP, 3, 20, 10), BD(D0_STEP, 3, 0, 20),                             \
  BD(BURST, 4, 30, 2), BD(D1_WRAP, 4, 20, 10), BD(D1_STEP, 4, 0, 20),                              \
  BD(SMID, 5, 28, 4), BD(AXCACHE, 5, 24, 4), BD(AXQOS, 5, 20, 4), BD(D2_STEP, 5, 0, 20),           \
  BD(ITERATION_CURRENT, 6, 26, 6), BD(ITERATION_WRAP, 6, 20, 6), BD(ITERATION_STEP, 6, 0, 20),     \
  AIE2_LOCK_WORD(7),                                                                               \
  FIELD(CONTROL_PAUSE_MEMORY, 1, 1), FIELD(CONTROL_PAUSE_STREAM, 2, 1), AIE2_CHANNEL_FIELDS(4),    \
  SWITCH_FIELDS}

#define AIE1_LOCK_BITS(prefix, w, lsb)                                                             \
  BD(prefix##RELEASE_ENABLE, w, (lsb) + 5, 1), BD(prefix##RELEASE_VALUE, w, (lsb) + 4, 1),         \
  BD(prefix##RELEASE_USE_VALUE, w, (lsb) + 3, 1), BD(prefix##ACQUIRE_ENABLE, w, (lsb) + 2, 1),     \
  BD(prefix##ACQUIRE_VALUE, w, (lsb) + 1, 1), BD(prefix##ACQUIRE_USE_VALUE, w, lsb, 1)

#define AIE1_CORE_FIELDS .bd_words = 7, .length_bias = 1, .fields = {                              \
  BD(ACQUIRE_ID, 0, 22, 4), BD(RELEASE_ID, 0, 22, 4), AIE1_LOCK_BITS(, 0, 16),                     \
  BD(ADDRESS_LOW, 0, 0, 13),                                                                       \
  BD(B_LOCK_ID, 1, 22, 4), AIE1_LOCK_BITS(B_, 1, 16), BD(B_ADDRESS, 1, 0, 13),                     \
  BD(X_PATTERN, 2, 0, 32), BD(Y_PATTERN, 3, 0, 32), BD(PACKET_TYPE, 4, 12, 3),                     \
  BD(PACKET_ID, 4, 0, 5),                                                                          \
  BD(VALID, 6, 31, 1), BD(AB_MODE, 6, 30, 1), BD(FIFO_MODE, 6, 28, 2), BD(PACKET_ENABLE, 6, 27, 1),\
  BD(INTERLEAVE, 6, 26, 1), BD(INTERLEAVE_COUNT, 6, 18, 8), BD(USE_NEXT, 6, 17, 1),                \
  BD(NEXT, 6, 13, 4), BD(LENGTH, 6, 0, 13),                                                        \
  FIELD(CONTROL_ENABLE, 0, 1), FIELD(CONTROL_RESET, 1, 1), FIELD(QUEUE_BD, 0, 4),                  \
  SWITCH_FIELDS, CORE_FIELDS}

#define AIE1_SHIM_FIELDS .bd_words = 5, .fields = {                                                \
  BD(ADDRESS_LOW, 0, 2, 30), BD(LENGTH, 1, 0, 32),                                                 \
  BD(ADDRESS_HIGH, 2, 16, 16), BD(USE_NEXT, 2, 15, 1), BD(NEXT, 2, 11, 4),                         \
  BD(ACQUIRE_ID, 2, 7, 4), BD(RELEASE_ID, 2, 7, 4), AIE1_LOCK_BITS(, 2, 1), BD(VALID, 2, 0, 1),    \
  BD(SMID, 3, 28, 4), BD(BURST, 3, 9, 2), BD(AXQOS, 3, 5, 4), BD(SECURE, 3, 4, 1),                 \
  BD(AXCACHE, 3, 0, 4),                                                                            \
  BD(PACKET_ENABLE, 4, 31, 1), BD(PACKET_TYPE, 4, 12, 3), BD(PACKET_ID, 4, 0, 5),                  \
  FIELD(CONTROL_ENABLE, 0, 1), FIELD(CONTROL_PAUSE_MEMORY, 1, 1),                                  \
  FIELD(CONTROL_PAUSE_STREAM, 2, 1), FIELD(QUEUE_BD, 0, 4), SWITCH_FIELDS}

// Blocks are searched in order, so the busiest come first.
#define GROUPS(kind, base, count, stride, bytes, name) {TS_REG_##kind, TS_S2MM, base, count, stride, bytes, name}
#define SPAN(kind, first, end, name) GROUPS(kind, first, 1, (end) - (first), (end) - (first), name)
#define ONE(kind, base, name) GROUPS(kind, base, 1, 4, 4, name)
#define INERT(first, end, name) SPAN(INERT, first, end, name)
#define BOTH_WAYS(kind, s2mm, mm2s, count, stride, name)                                           \
  {TS_REG_##kind, TS_S2MM, s2mm, count, stride, 4, "S2MM " name},                                  \
  {TS_REG_##kind, TS_MM2S, mm2s, count, stride, 4, "MM2S " name}
#define CHANNELS(s2mm, mm2s, count)                                                                \
  BOTH_WAYS(TASK_QUEUE, (s2mm) + 4, (mm2s) + 4, count, 8, "task queue"),                           \
  BOTH_WAYS(CHANNEL_CONTROL, s2mm, mm2s, count, 8, "control")
#define STATUS(s2mm, mm2s, count) BOTH_WAYS(CHANNEL_STATUS, s2mm, mm2s, count, 4, "status")
#define WRITE_COUNTS(base, channels) GROUPS(WRITE_COUNT, base, 2 * (channels), 4, 4, "S2MM write count")
#define SWITCH(base, masters, slaves)                                                              \
  GROUPS(MASTER_PORT, base, masters, 4, 4, "master port"),                                         \
  GROUPS(SLAVE_PORT, (base) + 0x100, slaves, 4, 4, "slave port"),                                  \
  GROUPS(SLAVE_SLOT, (base) + 0x200, slaves, 16, 16, "packet rule"),                               \
  SPAN(DETERMINISTIC_MERGE, (base) + 0x800, (base) + 0x81C, "deterministic merge"),                \
  INERT((base) + 0xF00, (base) + 0xF40, "switch events and status")
#define SEMAPHORES(base, count, requests)                                                          \
  GROUPS(LOCK_VALUE, base, count, 0x10, 4, "lock value"),                                          \
  GROUPS(LOCK_REQUEST, requests, count, 0x400, 0x400, "lock request"),                             \
  INERT((base) + 0x10 * (count), (base) + 0x10 * (count) + 0x30, "lock events")
#define BINARY_LOCKS(base)                                                                         \
  GROUPS(LOCK_REQUEST, base, 16, 0x80, 0x80, "lock request"),                                      \
  INERT((base) + 0xF00, (base) + 0xF24, "lock states and events")
// Every module has these at the same distances.
#define PROFILING(counters, events)                                                                \
  INERT(counters, (counters) + 0x90, "performance counters"),                                      \
  INERT(events, (events) + 0x540, "events, trace and timer")
#define CORE_TILE(memory_bytes, control)                                                           \
  SPAN(DATA_MEMORY, 0, memory_bytes, "data memory"),                                               \
  SPAN(PROGRAM_MEMORY, 0x20000, 0x24000, "program memory"),                                        \
  ONE(CORE_CONTROL, control, "core control"), ONE(CORE_STATUS, (control) + 4, "core status"),      \
  INERT((control) + 8, (control) + 0x124, "core debug, errors and ECC"),                           \
  PROFILING(0x11000, 0x14000), INERT(0x12000, 0x12128, "memory ECC"),                              \
  INERT(0x16000, 0x16014, "memory control"), INERT(0x36030, 0x36054, "tile control")
#define PL_MODULE                                                                                  \
  PROFILING(0x31000, 0x34000), INERT(0x33000, 0x33010, "PL interface"),                            \
  INERT(0x35000, 0x35054, "interrupts"), INERT(0x36000, 0x36050, "tile control")
#define MUXES(base) ONE(SHIM_MUX, base, "multiplexer"), ONE(SHIM_DEMUX, (base) + 4, "demultiplexer")
#define NOC_MODULE                                                                                 \
  MUXES(0x1F000), INERT(0x15000, 0x15014, "interrupts"), INERT(0x16000, 0x16004, "spare"),         \
  INERT(0x1E008, 0x1E024, "NoC interface")
#define AIE2_CORE_DMA                                                                              \
  GROUPS(BD, 0x1D000, 16, 0x20, 24, "BD"), CHANNELS(0x1DE00, 0x1DE10, 2),                          \
  STATUS(0x1DF00, 0x1DF10, 2), WRITE_COUNTS(0x1DF18, 2), SEMAPHORES(0x1F000, 16, 0x40000),         \
  SWITCH(0x3F000, 23, 25), GROUPS(INERT, 0x1D018, 16, 0x20, 8, "space between BDs")
#define AIE2_MEM_TILE                                                                              \
  GROUPS(BD, 0xA0000, 48, 0x20, 32, "BD"), CHANNELS(0xA0600, 0xA0630, 6),                          \
  STATUS(0xA0660, 0xA0680, 6), WRITE_COUNTS(0xA06B0, 6), SEMAPHORES(0xC0000, 64, 0xD0000),         \
  SWITCH(0xB0000, 17, 18), SPAN(DATA_MEMORY, 0, 0x80000, "data memory"),                           \
  INERT(0xA06A0, 0xA06A4, "DMA events"), PROFILING(0x91000, 0x94000),                              \
  INERT(0x92000, 0x92124, "memory ECC"), INERT(0x96000, 0x9604C, "tile control"), CLOCKS
#define CLOCKS INERT(0xFFF00, 0xFFF44, "clock, reset and isolation")

static const ts_register_block aie1_core_blocks[] = {
  GROUPS(BD, 0x1D000, 16, 0x20, 28, "BD"), CHANNELS(0x1DE00, 0x1DE10, 2),
  STATUS(0x1DF00, 0x1DF10, 1), BINARY_LOCKS(0x1E000), SWITCH(0x3F000, 25, 27),
  CORE_TILE(0x8000, 0x32000), SPAN(CORE_REGISTER, 0x30000, 0x31000, "core register"),
  PROFILING(0x31000, 0x34000)};
static const ts_register_block aie1_shim_blocks[] = {
  GROUPS(BD, 0x1D000, 16, 0x14, 20, "BD"), CHANNELS(0x1D140, 0x1D150, 2),
  STATUS(0x1D160, 0x1D164, 1), BINARY_LOCKS(0x14000), SWITCH(0x3F000, 23, 24), NOC_MODULE, PL_MODULE};
static const ts_register_block aie1_pl_blocks[] = {SWITCH(0x3F000, 23, 24), PL_MODULE};

static const ts_register_block aie2_core_blocks[] = {
  AIE2_CORE_DMA, CORE_TILE(0x10000, 0x32000), ONE(CASCADE, 0x36060, "cascade control"),
  SPAN(CORE_REGISTER, 0x30000, 0x31500, "core register"), PROFILING(0x31500, 0x34000),
  INERT(0x36070, 0x36074, "memory control"), INERT(0x60000, 0x60024, "clock, reset and isolation")};
static const ts_register_block aie2_mem_blocks[] = {AIE2_MEM_TILE};
static const ts_register_block aie2p_mem_blocks[] = {
  AIE2_MEM_TILE, {TS_REG_PAD_VALUE, TS_MM2S, 0xA06E0, 6, 4, 4, "MM2S pad value"}};
static const ts_register_block aie2_shim_blocks[] = {
  GROUPS(BD, 0x1D000, 16, 0x20, 32, "BD"), CHANNELS(0x1D200, 0x1D210, 2),
  STATUS(0x1D220, 0x1D228, 2), WRITE_COUNTS(0x1D230, 2), SEMAPHORES(0x14000, 16, 0x40000),
  SWITCH(0x3F000, 22, 23), NOC_MODULE, PL_MODULE, CLOCKS};
static const ts_register_block aie2_pl_blocks[] = {SWITCH(0x3F000, 22, 23), PL_MODULE, CLOCKS};

static const ts_register_block aie2ps_core_blocks[] = {
  AIE2_CORE_DMA, CORE_TILE(0x10000, 0x38000), ONE(CASCADE, 0x36060, "cascade control"),
  SPAN(CORE_REGISTER, 0x30000, 0x34000, "core register"), PROFILING(0x37500, 0x34000),
  INERT(0x60000, 0x60024, "clock, reset and isolation")};
static const ts_register_block aie2ps_shim_blocks[] = {
  GROUPS(BD, 0x9000, 16, 0x30, 32, "BD"), CHANNELS(0x9300, 0x9310, 2), STATUS(0x9320, 0x9328, 2),
  WRITE_COUNTS(0x9330, 2), SEMAPHORES(0, 16, 0xC000), SWITCH(0x3F000, 23, 24), MUXES(0x2104),
  GROUPS(INERT, 0x9020, 16, 0x30, 4, "BD address bits above 47"), INERT(0x1000, 0x1014, "interrupts"),
  PL_MODULE};

#define BLOCKS(list) .blocks = (list), .block_count = sizeof(list) / sizeof *(list)
#define SWITCH_ONLY .fields = {SWITCH_FIELDS}

static const ts_register_map maps[TS_ARCH_COUNT][TS_TILE_KIND_COUNT] = {
  [TS_AIE1] = {[TS_TILE_CORE] = {AIE1_CORE_FIELDS, BLOCKS(aie1_core_blocks)},
               [TS_TILE_SHIM] = {AIE1_SHIM_FIELDS, BLOCKS(aie1_shim_blocks)},
               [TS_TILE_SHIM_PL] = {SWITCH_ONLY, BLOCKS(aie1_pl_blocks)}},
  [TS_AIE2] = {[TS_TILE_CORE] = {AIE2_CORE_FIELDS, BLOCKS(aie2_core_blocks)},
               [TS_TILE_MEM] = {AIE2_MEM_FIELDS, BLOCKS(aie2_mem_blocks)},
               [TS_TILE_SHIM] = {AIE2_SHIM_FIELDS, BLOCKS(aie2_shim_blocks)},
               [TS_TILE_SHIM_PL] = {SWITCH_ONLY, BLOCKS(aie2_pl_blocks)}},
  [TS_AIE2P] = {[TS_TILE_CORE] = {AIE2_CORE_FIELDS, BLOCKS(aie2_core_blocks)},
                [TS_TILE_MEM] = {AIE2_MEM_FIELDS, BLOCKS(aie2p_mem_blocks)},
                [TS_TILE_SHIM] = {AIE2_SHIM_FIELDS, BLOCKS(aie2_shim_blocks)}},
  [TS_AIE2PS] = {[TS_TILE_CORE] = {AIE2_CORE_FIELDS, BLOCKS(aie2ps_core_blocks)},
                 [TS_TILE_MEM] = {AIE2_MEM_FIELDS, BLOCKS(aie2_mem_blocks)},
                 [TS_TILE_SHIM] = {AIE2_SHIM_FIELDS, BLOCKS(aie2ps_shim_blocks)}},
};
// clang-format on

const ts_register_map *ts_registers_of(ts_arch arch, ts_tile_kind kind) { return &maps[arch][kind]; }
