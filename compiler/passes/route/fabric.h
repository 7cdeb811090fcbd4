// The settings of every stream switch and shim multiplexer, apart from the ops that spell them.
#pragma once

#include "models/device.h"
#include "support/diag.h"

// A port of one switch, as a number: its tile's index, then its own. Masters and slaves are numbered apart.
typedef int32_t ts_node;
enum { TS_NODES_PER_TILE = 32, TS_NO_NODE = -1, TS_SOUTH_PORTS = 8 };
typedef TS_VEC(ts_node) ts_nodes;

static inline int ts_node_tile(ts_node node) { return node / TS_NODES_PER_TILE; }
static inline int ts_node_index(ts_node node) { return node % TS_NODES_PER_TILE; }
static inline ts_node ts_node_of(int tile, int index) { return tile * TS_NODES_PER_TILE + index; }

typedef enum ts_port_mode { TS_PORT_OFF, TS_PORT_CIRCUIT, TS_PORT_PACKETS } ts_port_mode;
typedef enum ts_header_choice { TS_HEADER_DEFAULT, TS_HEADER_DROP, TS_HEADER_KEEP } ts_header_choice;

typedef struct ts_rule {
  uint8_t id, mask, arbiter, msel;
} ts_rule;

typedef struct ts_slave_setting {
  ts_port_mode mode;
  int rule_count;
  ts_rule rules[TS_SLOTS_PER_PORT];
} ts_slave_setting;

typedef struct ts_master_setting {
  ts_port_mode mode;
  uint8_t slave;          // of a circuit
  uint8_t arbiter, msels; // of packets; one bit for each msel
  ts_header_choice header;
  ts_loc loc; // of the flow or op that set it
} ts_master_setting;

typedef struct ts_switch {
  ts_slave_setting slaves[TS_MAX_PORTS];
  ts_master_setting masters[TS_MAX_PORTS];
  ts_bundle mux[2][TS_SOUTH_PORTS]; // by side and South channel: DMA, NOC or PLIO; zero when not set
} ts_switch;

// Which of equally short ways a route takes.
typedef enum ts_route_strategy { TS_ROUTE_ANY, TS_ROUTE_ROWS_FIRST, TS_ROUTE_COLUMNS_FIRST } ts_route_strategy;

typedef struct ts_fabric {
  ts_arena *arena;
  const ts_device *device;
  ts_switch **switches; // by tile index; NULL while nothing is set
  ts_route_strategy strategy;
} ts_fabric;

ts_fabric ts_fabric_new(ts_arena *arena, const ts_device *device);
ts_fabric ts_fabric_copy(const ts_fabric *fabric);
ts_switch *ts_fabric_switch(ts_fabric *fabric, int tile); // creates it
const ts_slave_setting *ts_fabric_slave(const ts_fabric *fabric, ts_node slave);
const ts_master_setting *ts_fabric_master(const ts_fabric *fabric, ts_node master);

ts_node ts_node_at(const ts_device *device, ts_coord at, ts_port_side side, ts_port port); // TS_NO_NODE: no such port
ts_port ts_node_port(const ts_device *device, ts_port_side side, ts_node node);
// The port at the other end of the wire from `node`, which is on `side`; TS_NO_NODE if it leads to no switch.
ts_node ts_node_across(const ts_device *device, ts_port_side side, ts_node node);
const char *ts_node_name(ts_arena *arena, const ts_device *device, ts_port_side side, ts_node node);

// One bit for each packet id that matches.
uint32_t ts_matching_ids(uint32_t id, uint32_t mask);

// Follows the settings from `source` and adds the masters where the stream ends, or that are among `stops`, to
// `reached`. `id` is that of a packet, or -1 to follow circuits alone.
void ts_fabric_walk(const ts_fabric *fabric, ts_node source, int id, const ts_nodes *stops, ts_nodes *reached);
bool ts_nodes_contain(const ts_nodes *nodes, ts_node node);
