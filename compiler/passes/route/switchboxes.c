#include "compiler/passes/route/switchboxes.h"

bool ts_set_shim_mux(const ts_pass *pass, ts_fabric *fabric, ts_coord at, ts_port_side side, ts_port port, ts_loc loc) {
  int south = ts_shim_mux_south(side, port);
  if (south < 0)
    return ts_error(pass->diags, loc, "%s has no %s %s : %d", ts_describe_tile(pass, at),
                    side == TS_SLAVE ? "source" : "destination", ts_bundle_name(port.bundle), port.channel);
  ts_bundle *selected = &ts_fabric_switch(fabric, ts_tile_index(pass->device, at))->mux[side][south];
  if (*selected && *selected != port.bundle)
    return ts_error(pass->diags, loc, "%s : %d of %s shares its switch port with a %s stream that is also in use",
                    ts_bundle_name(port.bundle), port.channel, ts_describe_tile(pass, at), ts_bundle_name(*selected));
  *selected = port.bundle;
  return true;
}

static bool read_mux_connect(const ts_pass *pass, ts_fabric *fabric, const ts_op *connect) {
  ts_port source = ts_get_port(connect, "source_"), dest = ts_get_port(connect, "dest_");
  ts_port_side side = dest.bundle == TS_BUNDLE_NORTH ? TS_SLAVE : TS_MASTER;
  ts_port outer = side == TS_SLAVE ? source : dest, inner = side == TS_SLAVE ? dest : source;
  // Only the switch's port is written to hardware; the channel on the other side follows from it.
  outer.channel = inner.bundle == TS_BUNDLE_NORTH ? ts_shim_mux_channel(side, outer.bundle, inner.channel) : -1;
  if (outer.channel < 0)
    return ts_error(pass->diags, connect->loc, "a shim multiplexer cannot connect %s : %d to %s : %d",
                    ts_bundle_name(source.bundle), source.channel, ts_bundle_name(dest.bundle), dest.channel);
  return ts_set_shim_mux(pass, fabric, ts_coord_of(connect), side, outer, connect->loc);
}

// The index of the port that `op` names, or -1 after an error.
static int port_index(const ts_pass *pass, const ts_op *op, ts_port_side side) {
  ts_port port = ts_get_port(op, side == TS_SLAVE ? "source_" : "dest_");
  ts_coord at = ts_coord_of(op);
  int index = ts_port_index(ts_tile_model_at(pass->device, at), side, port);
  if (index < 0)
    ts_error(pass->diags, op->loc, "the switch of %s has no %s %s : %d", ts_describe_tile(pass, at),
             side == TS_SLAVE ? "input" : "output", ts_bundle_name(port.bundle), port.channel);
  return index;
}

static bool set_master(const ts_pass *pass, ts_switch *box, const ts_op *op, ts_master_setting setting) {
  int index = port_index(pass, op, TS_MASTER);
  if (index < 0)
    return false;
  ts_master_setting *master = &box->masters[index];
  if (master->mode != TS_PORT_OFF) {
    ts_error(pass->diags, op->loc, "this output of the switch is set twice");
    return ts_note(pass->diags, master->loc, "its first setting is here");
  }
  *master = setting;
  master->loc = op->loc;
  return true;
}

static bool read_connect(const ts_pass *pass, ts_switch *box, const ts_op *connect) {
  int slave = port_index(pass, connect, TS_SLAVE);
  if (slave < 0)
    return false;
  box->slaves[slave].mode = TS_PORT_CIRCUIT;
  return set_master(pass, box, connect, (ts_master_setting){TS_PORT_CIRCUIT, (uint8_t)slave});
}

static bool read_masterset(const ts_pass *pass, ts_switch *box, const ts_op *masterset) {
  ts_master_setting setting = {TS_PORT_PACKETS};
  for (int i = 0; i < masterset->operand_count; i++) {
    setting.arbiter = (uint8_t)ts_get_int(ts_operand(masterset, i)->op, "arbiterID", 0);
    setting.msels |= 1U << ts_get_int(ts_operand(masterset, i)->op, "msel", 0);
  }
  if (ts_has_attr(masterset, "keep_pkt_header"))
    setting.header = ts_get_int(masterset, "keep_pkt_header", 0) ? TS_HEADER_KEEP : TS_HEADER_DROP;
  return set_master(pass, box, masterset, setting);
}

static bool read_rules(const ts_pass *pass, ts_switch *box, const ts_op *rules) {
  int index = port_index(pass, rules, TS_SLAVE);
  if (index < 0)
    return false;
  ts_slave_setting *slave = &box->slaves[index];
  slave->mode = TS_PORT_PACKETS;
  TS_EACH_OP(rule, ts_body(rules)) {
    if (rule->kind != TS_OP_AIE_RULE)
      continue;
    if (slave->rule_count == TS_SLOTS_PER_PORT)
      return ts_error(pass->diags, rule->loc, "an input of a switch holds %d packet rules", TS_SLOTS_PER_PORT);
    const ts_op *amsel = ts_operand(rule, 0)->op;
    slave->rules[slave->rule_count++] =
        (ts_rule){ts_get_int(rule, "value", 0) & (TS_PACKET_IDS - 1), ts_get_int(rule, "mask", 0) & (TS_PACKET_IDS - 1),
                  (uint8_t)ts_get_int(amsel, "arbiterID", 0), (uint8_t)ts_get_int(amsel, "msel", 0)};
  }
  return true;
}

bool ts_read_switchboxes(const ts_pass *pass, ts_fabric *fabric) {
  *fabric = ts_fabric_new(pass->scratch, pass->device);
  TS_EACH_OP(holder, pass->body) {
    if (holder->kind != TS_OP_AIE_SWITCHBOX && holder->kind != TS_OP_AIE_SHIM_MUX)
      continue;
    ts_switch *box = ts_fabric_switch(fabric, ts_tile_number(pass, holder));
    TS_EACH_OP(op, ts_body(holder)) {
      bool read = true;
      if (op->kind == TS_OP_AIE_CONNECT)
        read = holder->kind == TS_OP_AIE_SHIM_MUX ? read_mux_connect(pass, fabric, op) : read_connect(pass, box, op);
      else if (op->kind == TS_OP_AIE_MASTERSET)
        read = read_masterset(pass, box, op);
      else if (op->kind == TS_OP_AIE_PACKET_RULES)
        read = read_rules(pass, box, op);
      if (!read)
        return false;
    }
  }
  return true;
}

typedef struct {
  ts_pass *pass;
  ts_coord at;
  ts_op *holders[2]; // its aie.switchbox and its aie.shim_mux
  ts_value *amsels[TS_ARBITERS][TS_MSELS_PER_ARBITER];
} writer;

static ts_block *body_of(writer *w, ts_op_kind kind) {
  ts_op **holder = &w->holders[kind == TS_OP_AIE_SHIM_MUX];
  if (!*holder) {
    ts_value *tile = ts_tile_value(w->pass, w->at);
    ts_builder builder = ts_at_end(w->pass->body, tile->op->loc);
    *holder = TS_BUILD(&builder, kind, NULL, tile);
  }
  if (!ts_body(*holder))
    ts_add_block((*holder)->regions[0]);
  return ts_body(*holder);
}

static ts_port port_of(const writer *w, ts_port_side side, int index) {
  return ts_node_port(w->pass->device, side, ts_node_of(ts_tile_index(w->pass->device, w->at), index));
}

static void write_connect(writer *w, ts_op_kind holder, ts_port source, ts_port dest, ts_loc loc) {
  ts_builder builder = ts_at_end(body_of(w, holder), loc);
  ts_op *connect = TS_BUILD(&builder, TS_OP_AIE_CONNECT, NULL);
  ts_set_port(connect, "source_", source);
  ts_set_port(connect, "dest_", dest);
}

static ts_value *amsel_of(writer *w, int arbiter, int msel) {
  if (!w->amsels[arbiter][msel]) {
    ts_block *body = body_of(w, TS_OP_AIE_SWITCHBOX);
    ts_op *amsel =
        TS_BUILD(&((ts_builder){w->pass->ir, body, body->first, body->region->op->loc}), TS_OP_AIE_AMSEL, NULL);
    ts_set_int(amsel, "arbiterID", arbiter);
    ts_set_int(amsel, "msel", msel);
    w->amsels[arbiter][msel] = ts_result(amsel);
  }
  return w->amsels[arbiter][msel];
}

// The op of `kind` for a port, made if the design has none.
static ts_op *op_for_port(writer *w, ts_op_kind kind, ts_port_side side, int index) {
  ts_block *body = body_of(w, TS_OP_AIE_SWITCHBOX);
  const char *prefix = side == TS_SLAVE ? "source_" : "dest_";
  ts_port port = port_of(w, side, index);
  TS_EACH_OP(op, body)
    if (op->kind == kind && ts_get_port(op, prefix).bundle == port.bundle &&
        ts_get_port(op, prefix).channel == port.channel)
      return op;
  ts_builder builder = ts_at_end(body, body->region->op->loc);
  ts_op *op = TS_BUILD(&builder, kind, NULL);
  ts_set_port(op, prefix, port);
  return op;
}

static void write_master(writer *w, int index, const ts_master_setting *was, const ts_master_setting *now) {
  if (now->mode == TS_PORT_CIRCUIT && was->mode == TS_PORT_OFF)
    write_connect(w, TS_OP_AIE_SWITCHBOX, port_of(w, TS_SLAVE, now->slave), port_of(w, TS_MASTER, index), now->loc);
  if (now->mode != TS_PORT_PACKETS || now->msels == was->msels)
    return;
  ts_op *masterset = op_for_port(w, TS_OP_AIE_MASTERSET, TS_MASTER, index);
  masterset->loc = now->loc;
  for (unsigned msels = now->msels & ~was->msels; msels; msels &= msels - 1)
    ts_add_operand(masterset, "amsels", amsel_of(w, now->arbiter, __builtin_ctz(msels)));
  if (now->header)
    ts_set_bool(masterset, "keep_pkt_header", now->header == TS_HEADER_KEEP);
}

static void write_rules(writer *w, int index, const ts_slave_setting *was, const ts_slave_setting *now) {
  for (int slot = was->rule_count; slot < now->rule_count; slot++) {
    ts_op *rules = op_for_port(w, TS_OP_AIE_PACKET_RULES, TS_SLAVE, index);
    ts_builder builder = ts_at_end(ts_body(rules), rules->loc);
    const ts_rule *rule = &now->rules[slot];
    ts_op *op = TS_BUILD(&builder, TS_OP_AIE_RULE, NULL, amsel_of(w, rule->arbiter, rule->msel));
    ts_set_int(op, "mask", rule->mask);
    ts_set_int(op, "value", rule->id);
  }
}

static void write_mux(writer *w, ts_port_side side, int south, ts_bundle bundle) {
  ts_port outer = {bundle, ts_shim_mux_channel(side, bundle, south)}, inner = {TS_BUNDLE_NORTH, south};
  bool switched =
      ts_tile_kind_at(w->pass->device, w->at) == TS_TILE_SHIM && ts_shim_mux_channel(side, TS_BUNDLE_NOC, south) >= 0;
  if (switched || bundle != TS_BUNDLE_PLIO)
    write_connect(w, TS_OP_AIE_SHIM_MUX, side == TS_SLAVE ? outer : inner, side == TS_SLAVE ? inner : outer,
                  ts_tile_value(w->pass, w->at)->op->loc);
}

void ts_write_switchboxes(ts_pass *pass, const ts_fabric *before, const ts_fabric *after) {
  static const ts_switch unset;
  ts_op *(*holders)[2] = ts_alloc(pass->scratch, (size_t)ts_tile_count(pass->device) * sizeof *holders);
  TS_EACH_OP(op, pass->body)
    if (op->kind == TS_OP_AIE_SWITCHBOX || op->kind == TS_OP_AIE_SHIM_MUX)
      holders[ts_tile_number(pass, op)][op->kind == TS_OP_AIE_SHIM_MUX] = op;
  for (int tile = 0; tile < ts_tile_count(pass->device); tile++) {
    const ts_switch *was = before->switches[tile] ? before->switches[tile] : &unset, *now = after->switches[tile];
    if (!now)
      continue;
    writer w = {pass, ts_tile_coord(pass->device, tile), {holders[tile][0], holders[tile][1]}};
    for (int port = 0; port < TS_MAX_PORTS; port++)
      write_master(&w, port, &was->masters[port], &now->masters[port]);
    for (int port = 0; port < TS_MAX_PORTS; port++)
      write_rules(&w, port, &was->slaves[port], &now->slaves[port]);
    for (int side = TS_SLAVE; side <= TS_MASTER; side++)
      for (int south = 0; south < TS_SOUTH_PORTS; south++)
        if (now->mux[side][south] != was->mux[side][south])
          write_mux(&w, (ts_port_side)side, south, now->mux[side][south]);
  }
}
