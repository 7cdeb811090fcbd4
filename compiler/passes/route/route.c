// The routing pass: replaces aie.flow and aie.packet_flow with switch settings, then checks them.
#include "compiler/passes/route/router.h"
#include "compiler/passes/route/switchboxes.h"

typedef struct {
  ts_pass *pass;
  ts_fabric before, after;
  ts_flows flows;  // from end to end
  ts_flows pieces; // the same, cut at their vias, without those that the design's own settings carry
} routing;

static bool find_node(routing *r, const ts_op *op, const ts_op *tile, ts_port_side side, ts_port port, ts_node *node) {
  ts_coord at = ts_coord_of(tile);
  if (at.row == 0 && ts_shim_mux_count(side, port.bundle)) {
    if (!ts_set_shim_mux(r->pass, &r->after, at, side, port, op->loc))
      return false;
    port = (ts_port){TS_BUNDLE_SOUTH, ts_shim_mux_south(side, port)};
  }
  // An end may face off the array's edge, though no stream can pass there.
  int index = ts_port_index(ts_tile_model_at(r->pass->device, at), side, port);
  *node = ts_node_of(ts_tile_index(r->pass->device, at), index);
  return index >= 0 || ts_error(r->pass->diags, op->loc, "%s has no %s %s : %d", ts_describe_tile(r->pass, at),
                                side == TS_SLAVE ? "source" : "destination", ts_bundle_name(port.bundle), port.channel);
}

static bool already_carried(const routing *r, const ts_flow *flow) {
  if (ts_fabric_master(&r->before, flow->dest)->mode == TS_PORT_OFF)
    return false;
  ts_node dest = flow->dest;
  for (int id = -1; id < TS_PACKET_IDS; id++) {
    if (id < 0 ? flow->ids : !(flow->ids >> id & 1))
      continue;
    ts_nodes reached = {0};
    ts_fabric_walk(&r->before, flow->source, id, &(ts_nodes){&dest, 1}, &reached);
    if (!ts_nodes_contain(&reached, dest))
      return false;
  }
  return true;
}

static void add_piece(routing *r, ts_flow flow, ts_node source, ts_node dest) {
  flow.header = dest == flow.dest ? flow.header : TS_HEADER_DEFAULT;
  flow.source = source;
  flow.dest = dest;
  if (!already_carried(r, &flow))
    TS_PUSH(r->pass->scratch, &r->pieces, flow);
}

static bool refuse_via(const routing *r, const ts_op *op, ts_via via, const char *why) {
  return ts_error(r->pass->diags, op->loc, "the via %s : %d -> %s : %d at %s %s", ts_bundle_name(via.ingress.bundle),
                  via.ingress.channel, ts_bundle_name(via.egress.bundle), via.egress.channel,
                  ts_describe_tile(r->pass, ts_coord_of(via.tile)), why);
}

static bool add_flow(routing *r, const ts_op *op, ts_flow flow) {
  const ts_device *device = r->pass->device;
  enum { MOST_FLOWS = 1 << 16 };
  if (r->flows.count == MOST_FLOWS)
    return ts_limit(r->pass->diags, op->loc, "the flows of a device may join %d pairs of ends", MOST_FLOWS);
  flow.loc = op->loc;
  flow.name = ts_fifo_name(op);
  TS_PUSH(r->pass->scratch, &r->flows, flow);
  ts_node from = flow.source;
  for (int i = 0; i < ts_via_count(op); i++) {
    ts_via via = ts_get_via(op, i);
    ts_node ingress, egress;
    if (!find_node(r, op, via.tile, TS_SLAVE, via.ingress, &ingress) ||
        !find_node(r, op, via.tile, TS_MASTER, via.egress, &egress))
      return false;
    if (!ts_connection_is_legal(device, ts_coord_of(via.tile), ts_node_port(device, TS_SLAVE, ingress),
                                ts_node_port(device, TS_MASTER, egress)))
      return refuse_via(r, op, via, "is not a connection that its switch can make");
    ts_node feeder = ts_node_across(device, TS_SLAVE, ingress);
    if (ingress != from && feeder == TS_NO_NODE)
      return refuse_via(r, op, via, "enters by a port that the flow cannot reach");
    if (ingress != from)
      add_piece(r, flow, from, feeder);
    add_piece(r, flow, ingress, egress);
    if (egress == flow.dest && i + 1 == ts_via_count(op))
      return true;
    from = ts_node_across(device, TS_MASTER, egress);
    if (from == TS_NO_NODE)
      return refuse_via(r, op, via, "leaves by a port that leads to no other switch");
  }
  add_piece(r, flow, from, flow.dest);
  return true;
}

static bool add_circuit(routing *r, const ts_op *op) {
  ts_flow flow = {0};
  return find_node(r, op, ts_get_operand(op, "source")->op, TS_SLAVE, ts_get_port(op, "source_"), &flow.source) &&
         find_node(r, op, ts_get_operand(op, "dest")->op, TS_MASTER, ts_get_port(op, "dest_"), &flow.dest) &&
         add_flow(r, op, flow);
}

static bool add_packet_flow(routing *r, const ts_op *op) {
  int64_t id = ts_get_int(op, "ID", 0);
  if (id >= TS_PACKET_IDS)
    return ts_error(r->pass->diags, op->loc, "packet ids go up to %d", TS_PACKET_IDS - 1);
  ts_flow flow = {.ids = ts_matching_ids((uint32_t)id, (uint32_t)ts_get_int(op, "mask", TS_PACKET_IDS - 1))};
  if (ts_has_attr(op, "keep_pkt_header"))
    flow.header = ts_get_int(op, "keep_pkt_header", 0) ? TS_HEADER_KEEP : TS_HEADER_DROP;
  ts_nodes ends[2] = {0};
  TS_EACH_OP(end, ts_body(op)) {
    ts_port_side side = end->kind == TS_OP_AIE_PACKET_SOURCE ? TS_SLAVE : TS_MASTER;
    ts_node node;
    if (!find_node(r, end, ts_tile_of(end), side, ts_get_port(end, ""), &node))
      return false;
    TS_PUSH(r->pass->scratch, &ends[side], node);
  }
  TS_EACH(source, &ends[TS_SLAVE])
    TS_EACH(dest, &ends[TS_MASTER]) {
      flow.source = *source, flow.dest = *dest;
      if (!add_flow(r, op, flow))
        return false;
    }
  return true;
}

// The flows are about to go, so their symbols are made here.
static void record_symbols(const routing *r) {
  const ts_flow *last = NULL;
  TS_EACH(flow, &r->flows) {
    ts_coord at = ts_tile_coord(r->pass->device, ts_node_tile(flow->source));
    if (!last || last->source != flow->source || last->ids != flow->ids)
      TS_PUSH(r->pass->ir->arena, &r->pass->config->symbols,
              (ts_symbol){TS_SYMBOL_FLOW, NULL, flow->name, flow->loc, at.column, at.row,
                          flow->ids ? __builtin_ctz(flow->ids) : -1});
    last = flow;
  }
}

bool ts_route(ts_pass *pass) {
  routing r = {pass};
  if (!ts_read_switchboxes(pass, &r.before))
    return false;
  r.after = ts_fabric_copy(&r.before);
  int strategy = ts_setting_choice(pass, "routes", "strategy",
                                   (const char *const[]){"shortest", "rows-first", "columns-first", NULL});
  if (ts_failed(pass->diags))
    return false;
  r.after.strategy = (ts_route_strategy)TS_MAX(strategy, 0);
  TS_EACH_OP(op, pass->body) {
    if (op->kind != TS_OP_AIE_FLOW && op->kind != TS_OP_AIE_PACKET_FLOW)
      continue;
    if (!(op->kind == TS_OP_AIE_FLOW ? add_circuit(&r, op) : add_packet_flow(&r, op)))
      return false;
    ts_erase(op);
  }
  if (r.flows.count == 0)
    return true;
  if (!ts_route_flows(&r.after, &r.pieces, pass->diags))
    return false;
  ts_write_switchboxes(pass, &r.before, &r.after);
  record_symbols(&r);
  ts_fabric written;
  return ts_read_switchboxes(pass, &written) && ts_check_routes(&r.before, &written, &r.flows, pass->diags);
}
