// Sources: mlir-aie's AIETargetModel.h and AIETargetModel.cpp; aie-rt's register maps for the
// number of ports and the queue depth.
#include "models/device.h"

#include <string.h>

enum { KIB = 1024 };

// clang-format off
// One side of a switch: {first index, count} of each bundle.
#define PORTS(core, dma, control, fifo, south, west, north, east, trace, controller)              \
  {[TS_BUNDLE_CORE] = core, [TS_BUNDLE_DMA] = dma, [TS_BUNDLE_CONTROL] = control,                 \
   [TS_BUNDLE_FIFO] = fifo, [TS_BUNDLE_SOUTH] = south, [TS_BUNDLE_WEST] = west,                   \
   [TS_BUNDLE_NORTH] = north, [TS_BUNDLE_EAST] = east, [TS_BUNDLE_TRACE] = trace,                 \
   [TS_BUNDLE_CONTROLLER32] = controller}
#define P(first, count) {first, count}
#define NONE {0, 0}

//        core     DMA      control  FIFO     south    west      north     east      trace
#define AIE1_CORE_SWITCH .port_count = {27, 25}, .ports = {                                       \
    PORTS(P(0, 2), P(2, 2), P(4, 1), P(5, 2), P(7, 6), P(13, 4), P(17, 4), P(21, 4), P(25, 2), NONE), \
    PORTS(P(0, 2), P(2, 2), P(4, 1), P(5, 2), P(7, 4), P(11, 4), P(15, 6), P(21, 4), NONE,     NONE)}
#define AIE1_SHIM_SWITCH(n) .port_count = {24, 23}, .ports = {                                    \
    PORTS(NONE,    NONE,    P(0, n), P(1, 2), P(3, 8), P(11, 4), P(15, 4), P(19, 4), P(23, 1), NONE), \
    PORTS(NONE,    NONE,    P(0, n), P(1, 2), P(3, 6), P(9, 4),  P(13, 6), P(19, 4), NONE,     NONE)}
#define AIE2_CORE_SWITCH .port_count = {25, 23}, .ports = {                                       \
    PORTS(P(0, 1), P(1, 2), P(3, 1), P(4, 1), P(5, 6), P(11, 4), P(15, 4), P(19, 4), P(23, 2), NONE), \
    PORTS(P(0, 1), P(1, 2), P(3, 1), P(4, 1), P(5, 4), P(9, 4),  P(13, 6), P(19, 4), NONE,     NONE)}
#define AIE2_MEM_SWITCH .port_count = {18, 17}, .ports = {                                        \
    PORTS(NONE,    P(0, 6), P(6, 1), NONE,    P(7, 6), NONE,     P(13, 4), NONE,     P(17, 1), NONE), \
    PORTS(NONE,    P(0, 6), P(6, 1), NONE,    P(7, 4), NONE,     P(11, 6), NONE,     NONE,     NONE)}
#define AIE2_SHIM_SWITCH(n, uc) .port_count = {23 + (uc), 22 + (uc)}, .ports = {                  \
    PORTS(NONE,    NONE,    P(0, n), P(1, 1), P(2, 8), P(10, 4), P(14, 4), P(18, 4), P(22, 1), P(23, uc)), \
    PORTS(NONE,    NONE,    P(0, n), P(1, 1), P(2, 6), P(8, 4),  P(12, 6), P(18, 4), NONE,     P(22, uc))}

#define SMALL_DMA .locks = 16, .bds = 16, .channels = 2, .queue_depth = 4

#define AIE2_FAMILY(controller_ports)                                                             \
  .column_shift = 25, .row_shift = 20, .semaphore_locks = true, .max_lock_value = 63,             \
  .cascade_bits = 512, .bus_bytes = 32,                                                           \
  .tiles = {                                                                                      \
    [TS_TILE_CORE] = {.memory_bytes = 64 * KIB, .program_bytes = 16 * KIB, .banks = 4, SMALL_DMA, \
                      .dimensions = 3, .window_base = 0x40000, .windows = 4, AIE2_CORE_SWITCH},   \
    [TS_TILE_MEM] = {.memory_bytes = 512 * KIB, .banks = 8, .locks = 64, .bds = 48,               \
                     .channels = 6, .neighbour_channels = 4, .queue_depth = 4, .dimensions = 4,   \
                     .windows = 3, AIE2_MEM_SWITCH},                                              \
    [TS_TILE_SHIM] = {SMALL_DMA, .dimensions = 3, AIE2_SHIM_SWITCH(1, controller_ports)},         \
    [TS_TILE_SHIM_PL] = {AIE2_SHIM_SWITCH(0, 0)}}

static const ts_arch_model aie1 = {
  .name = "AIE1", .column_shift = 23, .row_shift = 18, .max_lock_value = 1, .burst_encodings = 3,
  .cascade_bits = 384, .bus_bytes = 16, .vector_alignment = 16,
  .tiles = {
    [TS_TILE_CORE] = {.memory_bytes = 32 * KIB, .program_bytes = 16 * KIB, .banks = 4, SMALL_DMA,
                      .dimensions = 1, .window_base = 0x20000, .windows = 4, AIE1_CORE_SWITCH},
    [TS_TILE_SHIM] = {SMALL_DMA, .dimensions = 1, AIE1_SHIM_SWITCH(1)},
    [TS_TILE_SHIM_PL] = {AIE1_SHIM_SWITCH(0)}}};
static const ts_arch_model aie2 = {
  .name = "AIE2", .burst_encodings = 3, .vector_alignment = 32, AIE2_FAMILY(0)};
static const ts_arch_model aie2p = {
  .name = "AIE2P", .burst_encodings = 4, .vector_alignment = 64, .has_pad_value = true,
  .has_block_float = true, AIE2_FAMILY(0)};
static const ts_arch_model aie2ps = {
  .name = "AIE2PS", .burst_encodings = 4, .vector_alignment = 64, AIE2_FAMILY(1)};

#define PAIR(column) (UINT64_C(3) << (column))
#define EVERY UINT64_MAX
#define NPU1(name, columns) {name, "Ryzen AI Phoenix, Hawk Point", TS_AIE2, &aie2, columns, 6, 1, EVERY, true}
#define NPU2(name, columns) {name, "Ryzen AI Strix, Krackan", TS_AIE2P, &aie2p, columns, 6, 1, EVERY, true}

static const ts_device devices[] = {
  NPU1("npu1", 4), NPU1("npu1_1col", 1), NPU1("npu1_2col", 2), NPU1("npu1_3col", 3),
  NPU2("npu2", 8), NPU2("npu2_1col", 1), NPU2("npu2_2col", 2), NPU2("npu2_3col", 3),
  NPU2("npu2_4col", 4), NPU2("npu2_5col", 5), NPU2("npu2_6col", 6), NPU2("npu2_7col", 7),
  {"xcvc1902", "Versal AI Core", TS_AIE1, &aie1, 50, 9, 0,
   PAIR(2) | PAIR(6) | PAIR(10) | PAIR(18) | PAIR(26) | PAIR(34) | PAIR(42) | PAIR(46), false},
  {"xcve2302", "Versal AI Edge", TS_AIE2, &aie2, 17, 4, 1, PAIR(2) | PAIR(6) | PAIR(10), false},
  {"xcve2802", "Versal AI Edge", TS_AIE2, &aie2, 38, 11, 2,
   PAIR(2) | PAIR(6) | PAIR(14) | PAIR(22) | PAIR(30) | PAIR(34), false},
  {"xcve3858", "Versal AI Edge Gen 2", TS_AIE2PS, &aie2ps, 36, 7, 2, EVERY, true},
};
// clang-format on

static const struct {
  const char *old_name, *name;
} renamed[] = {{"ipu", "npu1"}, {"npu", "npu1"}, {"npu1_4col", "npu1"}, {"npu2_8col", "npu2"}};

size_t ts_device_count(void) { return sizeof devices / sizeof *devices; }

const ts_device *ts_device_at(size_t index) { return &devices[index]; }

const ts_device *ts_device_named(const char *name) {
  for (size_t i = 0; i < sizeof renamed / sizeof *renamed; i++)
    if (strcmp(name, renamed[i].old_name) == 0)
      name = renamed[i].name;
  for (size_t i = 0; i < ts_device_count(); i++)
    if (strcmp(name, devices[i].name) == 0)
      return &devices[i];
  return NULL;
}

ts_tile_kind ts_tile_kind_at(const ts_device *device, ts_coord at) {
  if (at.row == 0)
    return device->shim_columns >> (at.column & 63) & 1 ? TS_TILE_SHIM : TS_TILE_SHIM_PL;
  return at.row <= device->mem_rows ? TS_TILE_MEM : TS_TILE_CORE;
}

const ts_tile_model *ts_tile_model_at(const ts_device *device, ts_coord at) {
  return &device->model->tiles[ts_tile_kind_at(device, at)];
}

const char *ts_tile_kind_name(ts_tile_kind kind) {
  static const char *const names[] = {"core tile", "memory tile", "shim tile", "PL shim tile"};
  return names[kind];
}

const char *ts_direction_name(ts_direction direction) { return direction == TS_S2MM ? "S2MM" : "MM2S"; }

bool ts_window_tile(const ts_device *device, ts_coord user, int window, ts_coord *owner) {
  static const ts_coord mem_steps[] = {{-1, 0}, {0, 0}, {1, 0}};
  static const ts_coord own_is_east[] = {{0, -1}, {-1, 0}, {0, 1}, {0, 0}};
  static const ts_coord own_is_west[] = {{0, -1}, {0, 0}, {0, 1}, {1, 0}};
  if (window < 0 || window >= ts_tile_model_at(device, user)->windows)
    return false;
  ts_tile_kind kind = ts_tile_kind_at(device, user);
  const ts_coord *steps = own_is_east;
  if (kind == TS_TILE_MEM)
    steps = mem_steps;
  else if (device->arch == TS_AIE1 && user.row % 2 == 0) // AIE1's rows are mirrored in turn
    steps = own_is_west;
  *owner = (ts_coord){user.column + steps[window].column, user.row + steps[window].row};
  return ts_device_contains(device, *owner) && ts_tile_kind_at(device, *owner) == kind;
}

int ts_window_of(const ts_device *device, ts_coord user, ts_coord owner) {
  for (int window = 0; window < TS_MAX_WINDOWS; window++) {
    ts_coord seen;
    if (ts_window_tile(device, user, window, &seen) && ts_coord_equal(seen, owner))
      return window;
  }
  return -1;
}

uint32_t ts_window_address(const ts_device *device, ts_coord user, int window) {
  const ts_tile_model *tile = ts_tile_model_at(device, user);
  return tile->window_base + ((uint32_t)window * tile->memory_bytes);
}

ts_bd_range ts_channel_bds(const ts_device *device, ts_coord at, int channel) {
  int bds = ts_tile_model_at(device, at)->bds;
  if (ts_tile_kind_at(device, at) != TS_TILE_MEM)
    return (ts_bd_range){0, bds};
  return (ts_bd_range){channel % 2 * (bds / 2), bds / 2};
}

int ts_burst_encoding(const ts_device *device, int64_t bytes) {
  int encodings = device->model->burst_encodings;
  if (bytes == 0)
    return encodings - 1;
  for (int encoding = 0; encoding < encodings; encoding++)
    if (ts_burst_bytes((uint32_t)encoding) == bytes)
      return encoding;
  return -1;
}

int ts_controller_id(const ts_device *device, ts_coord at) {
  // Chosen upstream so that masked packet rules can tell them apart; taller arrays count rows.
  static const uint8_t by_row[] = {15, 26, 27, 29, 30, 31};
  return device->rows <= (int)sizeof by_row ? by_row[at.row] : at.row;
}
