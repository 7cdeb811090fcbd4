#include "compiler/passes/route/fabric.h"

ts_fabric ts_fabric_new(ts_arena *arena, const ts_device *device) {
  return (ts_fabric){arena, device, TS_NEW_ARRAY(arena, ts_switch *, ts_tile_count(device))};
}

ts_fabric ts_fabric_copy(const ts_fabric *fabric) {
  ts_fabric copy = ts_fabric_new(fabric->arena, fabric->device);
  for (int tile = 0; tile < ts_tile_count(fabric->device); tile++)
    if (fabric->switches[tile])
      copy.switches[tile] = ts_memdup(fabric->arena, fabric->switches[tile], sizeof(ts_switch));
  return copy;
}

ts_switch *ts_fabric_switch(ts_fabric *fabric, int tile) {
  if (!fabric->switches[tile])
    fabric->switches[tile] = TS_NEW(fabric->arena, ts_switch);
  return fabric->switches[tile];
}

const ts_slave_setting *ts_fabric_slave(const ts_fabric *fabric, ts_node slave) {
  static const ts_slave_setting off;
  const ts_switch *box = fabric->switches[ts_node_tile(slave)];
  return box ? &box->slaves[ts_node_index(slave)] : &off;
}

const ts_master_setting *ts_fabric_master(const ts_fabric *fabric, ts_node master) {
  static const ts_master_setting off;
  const ts_switch *box = fabric->switches[ts_node_tile(master)];
  return box ? &box->masters[ts_node_index(master)] : &off;
}

ts_node ts_node_at(const ts_device *device, ts_coord at, ts_port_side side, ts_port port) {
  if (port.channel < 0 || port.channel >= ts_port_count(device, at, side, port.bundle))
    return TS_NO_NODE;
  return ts_node_of(ts_tile_index(device, at), ts_port_index(ts_tile_model_at(device, at), side, port));
}

ts_port ts_node_port(const ts_device *device, ts_port_side side, ts_node node) {
  ts_port port = {TS_BUNDLE_CONTROL, -1};
  ts_port_at(ts_tile_model_at(device, ts_tile_coord(device, ts_node_tile(node))), side, ts_node_index(node), &port);
  return port;
}

ts_node ts_node_across(const ts_device *device, ts_port_side side, ts_node node) {
  ts_coord neighbour;
  ts_port facing;
  if (!ts_port_across(device, ts_tile_coord(device, ts_node_tile(node)), ts_node_port(device, side, node), &neighbour,
                      &facing))
    return TS_NO_NODE;
  return ts_node_at(device, neighbour, side == TS_MASTER ? TS_SLAVE : TS_MASTER, facing);
}

const char *ts_node_name(ts_arena *arena, const ts_device *device, ts_port_side side, ts_node node) {
  ts_coord at = ts_tile_coord(device, ts_node_tile(node));
  ts_port port = ts_node_port(device, side, node);
  int dma = at.row == 0 && port.bundle == TS_BUNDLE_SOUTH ? ts_shim_mux_channel(side, TS_BUNDLE_DMA, port.channel) : -1;
  return ts_format(arena, "%s : %d%s of tile (%d, %d)", ts_bundle_name(port.bundle), port.channel,
                   dma < 0 ? "" : ts_format(arena, " (DMA : %d)", dma), at.column, at.row);
}

uint32_t ts_matching_ids(uint32_t id, uint32_t mask) {
  // The ids that have bit 0, 1, ... set.
  static const uint32_t with_bit[] = {0xAAAAAAAA, 0xCCCCCCCC, 0xF0F0F0F0, 0xFF00FF00, 0xFFFF0000};
  uint32_t ids = UINT32_MAX;
  for (size_t bit = 0; bit < TS_COUNT(with_bit); bit++)
    if (mask >> bit & 1)
      ids &= id >> bit & 1 ? with_bit[bit] : ~with_bit[bit];
  return ids;
}

bool ts_nodes_contain(const ts_nodes *nodes, ts_node node) {
  TS_EACH(item, nodes)
    if (*item == node)
      return true;
  return false;
}

static bool forwards(const ts_slave_setting *slave, int slave_index, const ts_master_setting *master, int id) {
  if (slave->mode != master->mode || slave->mode == TS_PORT_OFF)
    return false;
  if (slave->mode == TS_PORT_CIRCUIT)
    return master->slave == slave_index;
  for (int slot = 0; id >= 0 && slot < slave->rule_count; slot++) {
    const ts_rule *rule = &slave->rules[slot];
    if (((id ^ rule->id) & rule->mask) == 0)
      return master->arbiter == rule->arbiter && (master->msels >> rule->msel & 1);
  }
  return false;
}

void ts_fabric_walk(const ts_fabric *fabric, ts_node source, int id, const ts_nodes *stops, ts_nodes *reached) {
  ts_nodes slaves = {0};
  TS_PUSH(fabric->arena, &slaves, source);
  for (size_t i = 0; i < slaves.count; i++) {
    ts_node slave = slaves.items[i];
    for (int index = 0; index < TS_MAX_PORTS; index++) {
      ts_node master = ts_node_of(ts_node_tile(slave), index);
      if (!forwards(ts_fabric_slave(fabric, slave), ts_node_index(slave), ts_fabric_master(fabric, master), id))
        continue;
      ts_node next = ts_node_across(fabric->device, TS_MASTER, master);
      if (next == TS_NO_NODE || ts_nodes_contain(stops, master) || ts_fabric_slave(fabric, next)->mode == TS_PORT_OFF ||
          ts_nodes_contain(&slaves, next))
        TS_PUSH(fabric->arena, reached, master);
      else
        TS_PUSH(fabric->arena, &slaves, next);
    }
  }
}
