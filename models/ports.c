// Stream switch ports and the connections between them. Source: mlir-aie's AIETargetModel.cpp.
#include "models/device.h"

#include <string.h>

static const char *const bundle_names[TS_BUNDLE_COUNT] = {
    "Core", "DMA", "FIFO", "South", "West", "North", "East", "PLIO", "NOC", "Trace", "TileControl", "Controller32"};

const char *ts_bundle_name(ts_bundle bundle) { return bundle_names[bundle]; }

int ts_port_count(const ts_device *device, ts_coord at, ts_port_side side, ts_bundle bundle) {
  if ((bundle == TS_BUNDLE_WEST && at.column == 0) || (bundle == TS_BUNDLE_EAST && at.column == device->columns - 1) ||
      (bundle == TS_BUNDLE_NORTH && at.row == device->rows - 1))
    return 0;
  return ts_tile_model_at(device, at)->ports[side][bundle].count;
}

int ts_port_index(const ts_tile_model *tile, ts_port_side side, ts_port port) {
  ts_port_range range = tile->ports[side][port.bundle];
  return port.channel >= 0 && port.channel < range.count ? range.first + port.channel : -1;
}

bool ts_port_at(const ts_tile_model *tile, ts_port_side side, int index, ts_port *port) {
  for (int bundle = 0; bundle < TS_BUNDLE_COUNT; bundle++) {
    ts_port_range range = tile->ports[side][bundle];
    if (index >= range.first && index < range.first + range.count) {
      *port = (ts_port){(ts_bundle)bundle, index - range.first};
      return true;
    }
  }
  return false;
}

bool ts_port_across(const ts_device *device, ts_coord at, ts_port port, ts_coord *neighbour, ts_port *facing) {
  static const ts_coord steps[] = {{0, -1}, {-1, 0}, {0, 1}, {1, 0}};
  if (port.bundle < TS_BUNDLE_SOUTH || port.bundle > TS_BUNDLE_EAST)
    return false;
  int compass = (int)port.bundle - TS_BUNDLE_SOUTH;
  *neighbour = (ts_coord){at.column + steps[compass].column, at.row + steps[compass].row};
  *facing = (ts_port){(ts_bundle)(TS_BUNDLE_SOUTH + (compass ^ 2)), port.channel};
  return ts_device_contains(device, *neighbour);
}

// A crossbar has one string for each slave bundle, with one letter for each master bundle:
// '*' any channel, '=' the slave's own channel, a digit for that channel alone, '.' none.
typedef const char *const crossbar[TS_BUNDLE_COUNT];

// clang-format off
//                                                          Core DMA FIFO S W N E PLIO NOC Trace Control Controller32
static crossbar aie1_switch = {
  [TS_BUNDLE_CORE]    = "*******...*.", [TS_BUNDLE_DMA]   = "*******...*.",
  [TS_BUNDLE_FIFO]    = "*******...*.", [TS_BUNDLE_SOUTH] = "*******...*.",
  [TS_BUNDLE_WEST]    = "*******...*.", [TS_BUNDLE_NORTH] = "*******...*.",
  [TS_BUNDLE_EAST]    = "*******...*.", [TS_BUNDLE_TRACE] = "...*........",
  [TS_BUNDLE_CONTROL] = "*******...*."};
static crossbar aie2_core_switch = {
  [TS_BUNDLE_CORE]    = ".******...*.", [TS_BUNDLE_DMA]   = "*=*****...*.",
  [TS_BUNDLE_FIFO]    = "**=****...*.", [TS_BUNDLE_SOUTH] = "***=***...*.",
  [TS_BUNDLE_WEST]    = "****=**...*.", [TS_BUNDLE_NORTH] = "*****=*...*.",
  [TS_BUNDLE_EAST]    = "******=...*.", [TS_BUNDLE_TRACE] = ".0**........",
  [TS_BUNDLE_CONTROL] = "*.*****....."};
static crossbar aie2_mem_switch = {
  [TS_BUNDLE_DMA]     = ".=.*.*....*.", [TS_BUNDLE_SOUTH] = ".*.=.=....*.",
  [TS_BUNDLE_NORTH]   = ".*.=.=....*.", [TS_BUNDLE_TRACE] = ".5.*........",
  [TS_BUNDLE_CONTROL] = ".5.*.*......"};
static crossbar aie2_shim_switch = {
  [TS_BUNDLE_FIFO]    = "..*****...*.", [TS_BUNDLE_SOUTH] = "..*****...*.",
  [TS_BUNDLE_WEST]    = "..**=**...*.", [TS_BUNDLE_NORTH] = "..***=*...*.",
  [TS_BUNDLE_EAST]    = "..****=...*.", [TS_BUNDLE_TRACE] = "..**0.0.....",
  [TS_BUNDLE_CONTROL] = "..*****....*"};
// clang-format on

bool ts_connection_is_legal(const ts_device *device, ts_coord at, ts_port slave, ts_port master) {
  static const char *const *const aie2_switches[TS_TILE_KIND_COUNT] = {aie2_core_switch, aie2_mem_switch,
                                                                       aie2_shim_switch, aie2_shim_switch};
  if (slave.channel < 0 || slave.channel >= ts_port_count(device, at, TS_SLAVE, slave.bundle) || master.channel < 0 ||
      master.channel >= ts_port_count(device, at, TS_MASTER, master.bundle))
    return false;
  const char *const *table = device->arch == TS_AIE1 ? aie1_switch : aie2_switches[ts_tile_kind_at(device, at)];
  if (!table[slave.bundle])
    return false;
  char rule = table[slave.bundle][master.bundle];
  return rule == '*' || (rule == '=' && slave.channel == master.channel) || rule - '0' == master.channel;
}

typedef struct {
  int count;
  uint8_t south[8];
} mux_ports;

static const mux_ports mux[2][TS_BUNDLE_COUNT] = {
    [TS_SLAVE] = {[TS_BUNDLE_DMA] = {2, {3, 7}},
                  [TS_BUNDLE_NOC] = {4, {2, 3, 6, 7}},
                  [TS_BUNDLE_PLIO] = {8, {0, 1, 2, 3, 4, 5, 6, 7}}},
    [TS_MASTER] = {[TS_BUNDLE_DMA] = {2, {2, 3}},
                   [TS_BUNDLE_NOC] = {4, {2, 3, 4, 5}},
                   [TS_BUNDLE_PLIO] = {6, {0, 1, 2, 3, 4, 5}}},
};

int ts_shim_mux_count(ts_port_side side, ts_bundle bundle) { return mux[side][bundle].count; }

int ts_shim_mux_south(ts_port_side side, ts_port port) {
  const mux_ports *ports = &mux[side][port.bundle];
  return port.channel >= 0 && port.channel < ports->count ? ports->south[port.channel] : -1;
}

int ts_shim_mux_channel(ts_port_side side, ts_bundle bundle, int south) {
  const mux_ports *ports = &mux[side][bundle];
  for (int channel = 0; channel < ports->count; channel++)
    if (ports->south[channel] == south)
      return channel;
  return -1;
}
