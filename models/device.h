// The devices: their grid of tiles, what each kind of tile holds, what a core or DMA can reach,
// and the ports of each stream switch.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { TS_AIE1, TS_AIE2, TS_AIE2P, TS_AIE2PS, TS_ARCH_COUNT } ts_arch;

typedef enum {
  TS_TILE_CORE,
  TS_TILE_MEM,
  TS_TILE_SHIM,    // has a DMA to DDR
  TS_TILE_SHIM_PL, // only a switch and ports to programmable logic
  TS_TILE_KIND_COUNT
} ts_tile_kind;

typedef enum { TS_S2MM, TS_MM2S } ts_direction;

// In the dialect's order.
typedef enum {
  TS_BUNDLE_CORE,
  TS_BUNDLE_DMA,
  TS_BUNDLE_FIFO,
  TS_BUNDLE_SOUTH,
  TS_BUNDLE_WEST,
  TS_BUNDLE_NORTH,
  TS_BUNDLE_EAST,
  TS_BUNDLE_PLIO,
  TS_BUNDLE_NOC,
  TS_BUNDLE_TRACE,
  TS_BUNDLE_CONTROL,
  TS_BUNDLE_CONTROLLER32,
  TS_BUNDLE_COUNT
} ts_bundle;

// Words enter a switch at a slave port and leave it at a master port.
typedef enum { TS_SLAVE, TS_MASTER } ts_port_side;

// Upper bounds over all devices, for fixed-size arrays.
enum {
  TS_MAX_LOCKS = 64,
  TS_MAX_BDS = 48,
  TS_MAX_CHANNELS = 6, // in each direction
  TS_MAX_PORTS = 27,   // on each side of a switch
  TS_MAX_WINDOWS = 4,
  TS_MAX_DIMENSIONS = 4,
};

// The same on every device.
enum {
  TS_SLOTS_PER_PORT = 4,
  TS_ARBITERS = 6,
  TS_MSELS_PER_ARBITER = 4,
  TS_PACKET_IDS = 32,
  TS_DEFAULT_AXCACHE = 2,
};

typedef struct {
  int column, row;
} ts_coord;

typedef struct {
  ts_bundle bundle;
  int channel;
} ts_port;

typedef struct {
  uint8_t first, count;
} ts_port_range;

// What one kind of tile holds. A kind that an architecture lacks is all zeros.
typedef struct {
  uint32_t memory_bytes;
  uint32_t program_bytes;
  int banks;
  int locks;
  int bds;
  int channels;           // in each direction
  int neighbour_channels; // a memory tile's channels below this may use its neighbours' windows
  int queue_depth;        // tasks that wait behind the running one
  int dimensions;
  uint32_t window_base; // address of window 0; windows are memory_bytes apart
  int windows;
  int port_count[2];                       // by ts_port_side
  ts_port_range ports[2][TS_BUNDLE_COUNT]; // by ts_port_side
} ts_tile_model;

typedef struct {
  const char *name;
  int column_shift, row_shift;
  bool semaphore_locks; // otherwise binary
  int max_lock_value;
  int burst_encodings; // encoding n means 64 << n bytes
  int cascade_bits;
  int bus_bytes;        // width of a core's load and store
  int vector_alignment; // bytes, for the widest vector access
  bool has_pad_value;
  bool has_block_float; // v8bfp16ebs8 and v16bfp16ebs16
  ts_tile_model tiles[TS_TILE_KIND_COUNT];
} ts_arch_model;

typedef struct ts_device {
  const char *name;
  const char *product;
  ts_arch arch;
  const ts_arch_model *model;
  int columns, rows;
  int mem_rows;          // rows 1 to mem_rows hold memory tiles
  uint64_t shim_columns; // bit c is set when the shim of column c has a DMA
  bool runs_sequences;
} ts_device;

// Devices. Lookup also knows the older names (ipu, npu1_4col) and returns NULL for an unknown one.
const ts_device *ts_device_named(const char *name);
size_t ts_device_count(void);
const ts_device *ts_device_at(size_t index);

// Tiles.
static inline bool ts_coord_equal(ts_coord a, ts_coord b) { return a.column == b.column && a.row == b.row; }
static inline bool ts_device_contains(const ts_device *device, ts_coord at) {
  return at.column >= 0 && at.column < device->columns && at.row >= 0 && at.row < device->rows;
}
static inline int ts_tile_count(const ts_device *device) { return device->columns * device->rows; }
static inline int ts_tile_index(const ts_device *device, ts_coord at) { return (at.column * device->rows) + at.row; }
static inline ts_coord ts_tile_coord(const ts_device *device, int index) {
  return (ts_coord){index / device->rows, index % device->rows};
}
ts_tile_kind ts_tile_kind_at(const ts_device *device, ts_coord at);
const ts_tile_model *ts_tile_model_at(const ts_device *device, ts_coord at);
const char *ts_tile_kind_name(ts_tile_kind kind);
const char *ts_direction_name(ts_direction direction);

// A register's address holds its tile above the offset.
static inline uint32_t ts_address(const ts_device *device, ts_coord at, uint32_t offset) {
  return (uint32_t)at.column << device->model->column_shift | (uint32_t)at.row << device->model->row_shift | offset;
}
static inline ts_coord ts_address_tile(const ts_device *device, uint32_t address) {
  uint32_t in_column = address & ((1U << device->model->column_shift) - 1);
  return (ts_coord){(int)(address >> device->model->column_shift), (int)(in_column >> device->model->row_shift)};
}
static inline uint32_t ts_address_offset(const ts_device *device, uint32_t address) {
  return address & ((1U << device->model->row_shift) - 1);
}

// Windows. A core sees four memories (south, west, north, east; one of them its own) and a memory
// tile's DMA sees three (west, own, east). Window w holds the addresses from
// window_base + w * memory_bytes and the lock ids from w * locks. A core tile's DMA and a shim's
// have no windows: their addresses and lock ids are the tile's own.
bool ts_window_tile(const ts_device *device, ts_coord user, int window, ts_coord *owner);
int ts_window_of(const ts_device *device, ts_coord user, ts_coord owner); // -1: out of reach
uint32_t ts_window_address(const ts_device *device, ts_coord user, int window);

// DMA.
typedef struct {
  int first, count;
} ts_bd_range;
ts_bd_range ts_channel_bds(const ts_device *device, ts_coord at, int channel);
static inline int ts_burst_bytes(uint32_t encoding) { return 64 << encoding; }
// 0 bytes means the longest. Returns -1 for a length that the device lacks.
int ts_burst_encoding(const ts_device *device, int64_t bytes);
// The packet id that addresses a tile's control port and marks its task-complete tokens.
int ts_controller_id(const ts_device *device, ts_coord at);

// Stream switches.
const char *ts_bundle_name(ts_bundle bundle);
// Ports that lead somewhere: none face off the array's west, north and east edges.
int ts_port_count(const ts_device *device, ts_coord at, ts_port_side side, ts_bundle bundle);
// A port's place among the switch's registers, or -1, and the reverse.
int ts_port_index(const ts_tile_model *tile, ts_port_side side, ts_port port);
bool ts_port_at(const ts_tile_model *tile, ts_port_side side, int index, ts_port *port);
bool ts_connection_is_legal(const ts_device *device, ts_coord at, ts_port slave, ts_port master);
// The other end of a compass port's wire. False for other bundles and at the array's edge.
bool ts_port_across(const ts_device *device, ts_coord at, ts_port port, ts_coord *neighbour, ts_port *facing);

// Shim multiplexers. A shim's DMA, NOC and PLIO streams meet its switch at the South ports: those
// into the array at slaves, those out of it at masters.
int ts_shim_mux_count(ts_port_side side, ts_bundle bundle);
int ts_shim_mux_south(ts_port_side side, ts_port port);                  // South channel, or -1
int ts_shim_mux_channel(ts_port_side side, ts_bundle bundle, int south); // the reverse, or -1
