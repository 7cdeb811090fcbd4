// Flows, routes between named endpoints, and hand-written switches.
#include "compiler/dialects/rules/rules.h"

static const char *port_text(const ts_rules *r, ts_port port) {
  return ts_format(r->scratch, "%s : %d", ts_bundle_name(port.bundle), port.channel);
}

static ts_claim_key port_key(ts_claim_kind kind, uint64_t place, ts_port port) {
  return (ts_claim_key){kind, place, (uint64_t)port.bundle << 32 | (uint32_t)port.channel};
}

static bool reject_missing_port(ts_rules *r, const ts_op *op, const ts_op *tile, ts_port port, ts_port_side side,
                                int count) {
  return TS_REJECT(r, op, "there is no %s %s: %s has %d such port%s", side == TS_SLAVE ? "source" : "destination",
                   port_text(r, port), ts_tile_text(r, tile), count, ts_plural(count));
}

// Flows.

static bool check_flow_end(ts_rules *r, const ts_op *op, const ts_op *tile, ts_port port, ts_port_side side) {
  if (!r->strict || tile->kind != TS_OP_AIE_TILE || (port.bundle != TS_BUNDLE_CORE && port.bundle != TS_BUNDLE_DMA))
    return true;
  const ts_tile_model *model = ts_tile_model_of(r, tile);
  int count = ts_is_shim_kind(ts_tile_kind_of(tile)) ? ts_shim_mux_count(side, port.bundle)
                                                     : model->ports[side][port.bundle].count;
  return port.channel < count || reject_missing_port(r, op, tile, port, side, count);
}

static bool check_vias(ts_rules *r, const ts_op *op) {
  static const char *const arrays[] = {"via_ingress_bundles", "via_ingress_channels", "via_egress_bundles",
                                       "via_egress_channels"};
  int count = ts_via_count(op);
  for (size_t i = 0; i < TS_COUNT(arrays); i++) {
    const ts_attr *array = ts_get_attr(op, arrays[i]);
    if (ts_count(array) != count)
      return TS_REJECT(r, op, "`%s` has %d entries for %d via%s", arrays[i], ts_count(array), count, ts_plural(count));
    for (int via = 0; via < count; via++)
      if (ts_int_item(array, via) < 0 || ts_int_item(array, via) >= (i % 2 ? INT32_MAX : TS_BUNDLE_COUNT))
        return TS_REJECT(r, op, "via %d names no port: its %s %s is out of range", via, i < 2 ? "ingress" : "egress",
                         i % 2 ? "channel" : "bundle");
  }
  return true;
}

static bool check_packet_flow(ts_rules *r, const ts_op *op) {
  int sources = 0, dests = 0;
  TS_EACH_OP(end, ts_body(op)) {
    if (end->kind != TS_OP_AIE_PACKET_SOURCE && end->kind != TS_OP_AIE_PACKET_DEST)
      return TS_REJECT(r, end, "a packet flow holds only aie.packet_source and aie.packet_dest, not %s",
                       ts_op_name(end));
    ++*(end->kind == TS_OP_AIE_PACKET_SOURCE ? &sources : &dests);
  }
  if (!sources || !dests)
    return TS_REJECT(r, op, "this packet flow has no aie.packet_%s", sources ? "dest" : "source");
  if (ts_via_count(op) && sources + dests > 2)
    return TS_REJECT(r, op, "`via` fixes one path, so the flow must have one source and one destination");
  int64_t id = ts_get_int(op, "ID", 0), mask = ts_get_int(op, "mask", -1);
  if ((id & mask) != id)
    return TS_REJECT(r, op, "id 0x%jX has bits outside its mask 0x%jX, so no packet could match", id, mask);
  return check_vias(r, op);
}

static bool check_circuit(ts_rules *r, const ts_op *flow) {
  const ts_op *source = ts_operand(flow, 0)->op, *dest = ts_operand(flow, 1)->op;
  ts_port from = ts_get_port(flow, "source_"), to = ts_get_port(flow, "dest_");
  ts_claim(r, port_key(TS_CLAIM_CIRCUIT_SOURCE, ts_tile_key(source), from), flow);
  const ts_op *other = ts_claim(r, port_key(TS_CLAIM_CIRCUIT_DEST, ts_tile_key(dest), to), flow);
  if (!other)
    return true;
  ts_port other_from = ts_get_port(other, "source_");
  bool same = ts_tile_key(ts_operand(other, 0)->op) == ts_tile_key(source) && !memcmp(&from, &other_from, sizeof from);
  TS_REJECT(r, flow,
            same ? "the flow to %s of %s is declared twice" : "two circuits end at %s of %s; only packet flows merge",
            port_text(r, to), ts_tile_text(r, dest));
  return TS_SEE(r, other, "the other flow is here");
}

// The ends of a packet flow are a set, so their hashes are added.
static bool check_packet_ends(ts_rules *r, const ts_op *flow) {
  uint64_t ends = 0;
  TS_EACH_OP(end, ts_body(flow)) {
    bool is_source = end->kind == TS_OP_AIE_PACKET_SOURCE;
    ts_claim_key key =
        port_key(is_source ? TS_CLAIM_CIRCUIT_SOURCE : TS_CLAIM_CIRCUIT_DEST, ts_tile_key(end), ts_get_port(end, ""));
    const ts_op *circuit = ts_claimant(r, key);
    if (circuit)
      return TS_REJECT(r, flow, "%s of %s carries a circuit, so it cannot carry packets too",
                       port_text(r, ts_get_port(end, "")), ts_tile_text(r, end)) ||
             TS_SEE(r, circuit, "the circuit is here");
    ends += ts_hash((uint64_t[]){key.kind, key.where, key.what}, 3 * sizeof(uint64_t));
  }
  uint64_t ids = (uint64_t)ts_get_int(flow, "ID", 0) << 8 | (uint64_t)ts_get_int(flow, "mask", TS_PACKET_IDS - 1);
  const ts_op *other = ts_claim(r, (ts_claim_key){TS_CLAIM_PACKET_FLOW, ids, ends}, flow);
  return !other || TS_REJECT(r, flow, "this packet flow is declared twice, with the same id and the same ends") ||
         TS_SEE(r, other, "the other is here");
}

static void claim_fixed_outputs(ts_rules *r, const ts_op *op) {
  if (op->kind == TS_OP_AIE_FLOW)
    ts_claim(r, port_key(TS_CLAIM_EGRESS, ts_tile_key(ts_operand(op, 1)->op), ts_get_port(op, "dest_")), op);
  if (op->kind != TS_OP_AIE_SWITCHBOX && op->kind != TS_OP_AIE_PACKET_FLOW)
    return;
  TS_EACH_OP(inner, ts_body(op))
    if (inner->kind == TS_OP_AIE_CONNECT || inner->kind == TS_OP_AIE_MASTERSET || inner->kind == TS_OP_AIE_PACKET_DEST)
      ts_claim(r,
               port_key(TS_CLAIM_EGRESS, ts_tile_key(inner),
                        ts_get_port(inner, inner->kind == TS_OP_AIE_PACKET_DEST ? "" : "dest_")),
               inner);
}

static bool check_via_outputs(ts_rules *r, const ts_op *flow) {
  for (int i = 0, count = ts_via_count(flow); i < count; i++) {
    ts_via via = ts_get_via(flow, i);
    ts_port dest = ts_get_port(flow, "dest_");
    const ts_op *other = ts_claim(r, port_key(TS_CLAIM_EGRESS, ts_tile_key(via.tile), via.egress), flow);
    bool is_own_end = i == count - 1 && ts_tile_key(via.tile) == ts_tile_key(ts_operand(flow, 1)->op) &&
                      !memcmp(&dest, &via.egress, sizeof dest);
    if (other && (other != flow || !is_own_end))
      return TS_REJECT(r, flow, "via %d leaves %s at %s, which is already in use", i, ts_tile_text(r, via.tile),
                       port_text(r, via.egress)) ||
             (other != flow && TS_SEE(r, other, "by this %s", ts_op_name(other)));
  }
  return true;
}

bool ts_check_flows_together(ts_rules *r) {
  bool any_via = false;
  TS_EACH_OP(op, ts_body(r->device_op))
    if (op->kind == TS_OP_AIE_FLOW) {
      any_via |= op->operand_count > 2;
      if (r->strict && !check_circuit(r, op))
        return false;
    }
  TS_EACH_OP(op, ts_body(r->device_op)) {
    if (r->strict && op->kind == TS_OP_AIE_PACKET_FLOW && !check_packet_ends(r, op))
      return false;
    if (any_via)
      claim_fixed_outputs(r, op);
  }
  TS_EACH_OP(op, any_via ? ts_body(r->device_op) : NULL)
    if (op->kind == TS_OP_AIE_FLOW && !check_via_outputs(r, op))
      return false;
  return true;
}

// Routes.

static bool check_route_endpoint(ts_rules *r, const ts_op *op) {
  ts_bundle bundle = ts_get_int(op, "bundle", 0);
  if (bundle != TS_BUNDLE_DMA && bundle != TS_BUNDLE_PLIO && bundle != TS_BUNDLE_CORE)
    return TS_REJECT(r, op, "a route endpoint is a DMA, PLIO or Core port, not %s", ts_bundle_name(bundle));
  return bundle != TS_BUNDLE_PLIO || ts_is_shim_kind(ts_tile_kind_of(op)) ||
         TS_REJECT(r, op, "only a shim tile has PLIO ports, not %s", ts_tile_text(r, op));
}

static bool reject_sharing(ts_rules *r, const ts_op *endpoint, const ts_op *first, const ts_op *second,
                           const char *why) {
  TS_REJECT(r, endpoint, "%s %s", ts_describe(endpoint), why);
  TS_SEE(r, first, "one route is here");
  return TS_SEE(r, second, "another is here");
}

// Several routes may share an aie.route_endpoint if they all send or all receive, and headers tell them apart.
static bool check_sharing(ts_rules *r, const ts_op *route, const ts_op *endpoint, bool sends) {
  const ts_op *opposite =
      ts_claimant(r, (ts_claim_key){sends ? TS_CLAIM_ROUTE_DEST : TS_CLAIM_ROUTE_SOURCE, endpoint->id});
  if (opposite)
    return reject_sharing(r, endpoint, opposite, route,
                          "is both a source and a destination, but a channel runs one way");
  const ts_op *first =
      ts_claim(r, (ts_claim_key){sends ? TS_CLAIM_ROUTE_SOURCE : TS_CLAIM_ROUTE_DEST, endpoint->id}, route);
  ts_packet_info own = ts_packet_from(ts_get_attr(route, "packet"));
  const ts_op *same_id = sends ? ts_claim(r, (ts_claim_key){TS_CLAIM_ROUTE_ID, endpoint->id, own.id}, route) : NULL;
  if (!first)
    return true;
  ts_packet_info other = ts_packet_from(ts_get_attr(first, "packet"));
  if (!own.present || !other.present)
    return reject_sharing(r, endpoint, first, route,
                          "is in several routes, so each needs a `packet`: a circuit owns its channel");
  if (sends && (own.id < 0 || other.id < 0 || same_id))
    return reject_sharing(r, endpoint, same_id ? same_id : first, route,
                          "sends several packet routes, so each needs a `pkt_id` of its own for the BDs to name");
  if (!sends && ts_get_int(first, "keep_pkt_header", 0) != ts_get_int(route, "keep_pkt_header", 0))
    return reject_sharing(r, endpoint, first, route, "receives several routes, which must agree on `keep_pkt_header`");
  return true;
}

static bool check_route(ts_rules *r, const ts_op *op) {
  bool has_packet = ts_has_attr(op, "packet");
  if (!has_packet && ts_has_attr(op, "keep_pkt_header"))
    return TS_REJECT(r, op, "`keep_pkt_header` needs a `packet`; a circuit has no headers");
  for (int sends = 1; sends >= 0; sends--) {
    const ts_attr *names = ts_get_attr(op, sends ? "sources" : "destinations");
    if (!names->count)
      return TS_REJECT(r, op, "a route needs at least one %s", sends ? "source" : "destination");
    for (int i = 0; i < names->count; i++) {
      const ts_op *end = ts_lookup(op, names->items[i]->text);
      if (!ts_is(end, TS_OP_AIE_ROUTE_ENDPOINT) && !ts_is(end, TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT))
        return TS_REJECT(r, op, "@%s is not an aie.route_endpoint or aie.objectfifo.dma_endpoint",
                         names->items[i]->text);
      if (ts_claim(r, (ts_claim_key){TS_CLAIM_ROUTE_END, op->id, end->id}, op))
        return TS_REJECT(r, op, "this route names %s twice", ts_describe(end)) ||
               TS_SEE(r, end, "the endpoint is here");
      if (end->kind == TS_OP_AIE_ROUTE_ENDPOINT && !check_sharing(r, op, end, sends))
        return false;
    }
  }
  return has_packet || ts_list_count(op, "sources") == 1 ||
         TS_REJECT(r, op, "a circuit cannot merge several sources; add `packet = #aie.packet_info<>`");
}

// Switches.

static bool check_switch_port(ts_rules *r, const ts_op *op, ts_port port, ts_port_side side) {
  int count = ts_port_count(r->device, ts_coord_of(op), side, port.bundle);
  return port.channel < count || reject_missing_port(r, op, op, port, side, count);
}

static bool claim_output(ts_rules *r, const ts_op *op) {
  ts_port port = ts_get_port(op, "dest_");
  const ts_op *other = ts_claim(r, port_key(TS_CLAIM_SWITCH_OUTPUT, ts_parent(op)->id, port), op);
  return !other || TS_REJECT(r, op, "%s is driven twice", port_text(r, port)) ||
         TS_SEE(r, other, "this %s drives it too", ts_op_name(other));
}

// Circuits may share an input, which is a broadcast; packet rules need it to themselves.
static bool claim_input(ts_rules *r, const ts_op *op) {
  ts_port port = ts_get_port(op, "source_");
  const ts_op *other = ts_claim(r, port_key(TS_CLAIM_SWITCH_INPUT, ts_parent(op)->id, port), op);
  if (!other || (other->kind == TS_OP_AIE_CONNECT && (op->kind == TS_OP_AIE_CONNECT)))
    return true;
  if (op->kind == TS_OP_AIE_CONNECT && !r->strict)
    return true;
  bool own = op->kind == TS_OP_AIE_PACKET_RULES;
  return TS_REJECT(r, own ? op : other, "%s cannot have these packet rules: it is already in use",
                   port_text(r, port)) ||
         TS_SEE(r, own ? other : op, "by this %s", ts_op_name(own ? other : op));
}

static bool check_connection(ts_rules *r, const ts_op *op, ts_port from, ts_port to) {
  return ts_connection_is_legal(r->device, ts_coord_of(op), from, to) ||
         TS_REJECT(r, op, "the switch of %s cannot connect %s to %s", ts_tile_text(r, op), port_text(r, from),
                   port_text(r, to));
}

static bool check_amsel(ts_rules *r, const ts_op *amsel) {
  ts_port outputs[TS_MAX_PORTS];
  int count = 0;
  for (const ts_use *use = ts_result(amsel)->uses; use && count < TS_MAX_PORTS; use = use->next)
    if (use->op->kind == TS_OP_AIE_MASTERSET)
      outputs[count++] = ts_get_port(use->op, "dest_");
  for (const ts_use *use = ts_result(amsel)->uses; use; use = use->next)
    for (int i = 0; use->op->kind == TS_OP_AIE_RULE && i < count; i++)
      if (!check_connection(r, amsel, ts_get_port(ts_parent(use->op), "source_"), outputs[i]))
        return TS_SEE(r, use->op, "this rule asks for it");
  return true;
}

static bool check_masterset(ts_rules *r, const ts_op *op) {
  for (int i = 1; i < op->operand_count; i++)
    if (ts_get_int(ts_operand(op, i)->op, "arbiterID", 0) != ts_get_int(ts_operand(op, 0)->op, "arbiterID", 0))
      return TS_REJECT(r, op, "an output port listens to one arbiter, but these aie.amsel name several");
  return claim_output(r, op);
}

static bool check_packet_rules(ts_rules *r, const ts_op *op) {
  int count = 0;
  TS_EACH_OP(rule, ts_body(op)) {
    if (rule->kind != TS_OP_AIE_RULE)
      return TS_REJECT(r, rule, "aie.packet_rules holds only aie.rule, not %s", ts_op_name(rule));
    if (++count > TS_SLOTS_PER_PORT && r->strict)
      return TS_REJECT(r, op, "a port has %d packet rules, and these are more", TS_SLOTS_PER_PORT);
  }
  return claim_input(r, op);
}

static bool check_switch_setting(ts_rules *r, const ts_op *op, bool is_mux) {
  bool placed = ts_tile_of(op)->kind == TS_OP_AIE_TILE;
  ts_port from = ts_get_port(op, "source_"), to = ts_get_port(op, "dest_");
  switch (op->kind) {
  case TS_OP_AIE_CONNECT:
    return claim_output(r, op) &&
           (is_mux || (claim_input(r, op) &&
                       (!placed || (check_switch_port(r, op, from, TS_SLAVE) &&
                                    check_switch_port(r, op, to, TS_MASTER) && check_connection(r, op, from, to)))));
  case TS_OP_AIE_MASTERSET: return check_masterset(r, op) && (!placed || check_switch_port(r, op, to, TS_MASTER));
  case TS_OP_AIE_PACKET_RULES:
    return check_packet_rules(r, op) && (!placed || !r->strict || check_switch_port(r, op, from, TS_SLAVE));
  case TS_OP_AIE_AMSEL: return !placed || check_amsel(r, op);
  default: return TS_REJECT(r, op, "%s holds only switch settings, not %s", ts_op_name(ts_parent(op)), ts_op_name(op));
  }
}

static bool check_switch(ts_rules *r, const ts_op *op) {
  bool is_mux = op->kind == TS_OP_AIE_SHIM_MUX;
  if (is_mux && !ts_is_shim_kind(ts_tile_kind_of(op)))
    return ts_require_tile_kind(r, op, TS_TILE_SHIM);
  const ts_op *other = is_mux ? NULL : ts_claim(r, (ts_claim_key){TS_CLAIM_SWITCHBOX, ts_tile_of(op)->id}, op);
  if (other) {
    TS_REJECT(r, ts_tile_of(op), "%s has two aie.switchbox ops; put their settings in one", ts_tile_text(r, op));
    TS_SEE(r, other, "one is here");
    return TS_SEE(r, op, "the other is here");
  }
  TS_EACH_OP(setting, ts_body(op))
    if (!check_switch_setting(r, setting, is_mux))
      return false;
  return true;
}

bool ts_check_routing_op(ts_rules *r, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIE_FLOW:
    return check_flow_end(r, op, ts_operand(op, 0)->op, ts_get_port(op, "source_"), TS_SLAVE) &&
           check_flow_end(r, op, ts_operand(op, 1)->op, ts_get_port(op, "dest_"), TS_MASTER) && check_vias(r, op);
  case TS_OP_AIE_PACKET_FLOW: return check_packet_flow(r, op);
  case TS_OP_AIE_PACKET_SOURCE: return check_flow_end(r, op, ts_tile_of(op), ts_get_port(op, ""), TS_SLAVE);
  case TS_OP_AIE_PACKET_DEST: return check_flow_end(r, op, ts_tile_of(op), ts_get_port(op, ""), TS_MASTER);
  case TS_OP_AIE_ROUTE_ENDPOINT: return check_route_endpoint(r, op);
  case TS_OP_AIE_ROUTE: return check_route(r, op);
  case TS_OP_AIE_SWITCHBOX:
  case TS_OP_AIE_SHIM_MUX: return check_switch(r, op);
  default: return true;
  }
}
