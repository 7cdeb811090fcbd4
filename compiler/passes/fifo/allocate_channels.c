// Gives each endpoint a channel and each packet route an id, then turns routes into flows and route endpoints into
// the channels that DMA programs and sequences name. Channels go to endpoints in the order written, lowest first.
#include "compiler/passes/dma_program.h"
#include "compiler/passes/fifo/pools.h"
#include "compiler/passes/route/fabric.h"

enum { MOST_PORTS = 8 };
typedef enum { DMA_PORTS, CORE_PORTS, PLIO_PORTS, PORT_KINDS } port_kind;

typedef struct {
  const ts_op *holders[PORT_KINDS][2][MOST_PORTS]; // by direction and channel
  size_t bds[2];                                   // of even and of odd channels
} tile_use;

typedef struct {
  ts_op *op;
  ts_bundle bundle;
  ts_direction direction;
  ts_ops routes;
  size_t bds;
  int64_t object_bytes; // of one BD; 0 without a pool
  bool reaches_out;     // to a neighbour's buffer or lock
} endpoint;

typedef struct {
  ts_pass *pass;
  tile_use *tiles;
  TS_VEC(endpoint *) endpoints;
  ts_map by_op;
  uint32_t packet_ids; // those in use
} allocator;

static endpoint *endpoint_of(const allocator *a, const ts_op *op) {
  return op ? ts_map_get_int(&a->by_op, op->id) : NULL;
}
static int channel_of(const endpoint *end) { return (int)ts_get_int(end->op, "channelIndex", -1); }

static const ts_op **holders_of(const allocator *a, const ts_op *on_tile, ts_bundle bundle, ts_direction direction) {
  port_kind kind = bundle == TS_BUNDLE_DMA ? DMA_PORTS : bundle == TS_BUNDLE_CORE ? CORE_PORTS : PLIO_PORTS;
  return a->tiles[ts_tile_number(a->pass, on_tile)].holders[kind][direction];
}

static void hold(const allocator *a, const ts_op *holder, const ts_op *on_tile, ts_port port, ts_direction direction) {
  bool counted = port.bundle == TS_BUNDLE_DMA || port.bundle == TS_BUNDLE_CORE || port.bundle == TS_BUNDLE_PLIO;
  if (counted && port.channel >= 0 && port.channel < MOST_PORTS)
    holders_of(a, on_tile, port.bundle, direction)[port.channel] = holder;
}

// What the design has taken by hand.
static void note_taken(allocator *a, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIE_FLOW:
    hold(a, op, ts_get_operand(op, "source")->op, ts_get_port(op, "source_"), TS_MM2S);
    hold(a, op, ts_get_operand(op, "dest")->op, ts_get_port(op, "dest_"), TS_S2MM);
    break;
  case TS_OP_AIE_PACKET_SOURCE: hold(a, op, op, ts_get_port(op, ""), TS_MM2S); break;
  case TS_OP_AIE_PACKET_DEST: hold(a, op, op, ts_get_port(op, ""), TS_S2MM); break;
  case TS_OP_AIE_CONNECT:
    hold(a, op, op, ts_get_port(op, "source_"), TS_MM2S);
    hold(a, op, op, ts_get_port(op, "dest_"), TS_S2MM);
    break;
  case TS_OP_AIE_PACKET_RULES: hold(a, op, op, ts_get_port(op, "source_"), TS_MM2S); break;
  case TS_OP_AIE_MASTERSET: hold(a, op, op, ts_get_port(op, "dest_"), TS_S2MM); break;
  case TS_OP_AIE_SHIM_DMA_ALLOCATION:
    hold(a, op, op, (ts_port){TS_BUNDLE_DMA, (int)ts_get_int(op, "channel_index", 0)},
         (ts_direction)ts_get_int(op, "channel_dir", 0));
    break;
  case TS_OP_AIE_PACKET_FLOW:
    a->packet_ids |=
        ts_matching_ids((uint32_t)ts_get_int(op, "ID", 0), (uint32_t)ts_get_int(op, "mask", TS_PACKET_IDS - 1));
    break;
  case TS_OP_AIE_TRACE_PACKET: a->packet_ids |= ts_has_attr(op, "id") ? 1U << ts_get_int(op, "id", 0) : 0; break;
  case TS_OP_AIE_ROUTE: {
    ts_packet_info packet = ts_packet_from(ts_get_attr(op, "packet"));
    a->packet_ids |= packet.present && packet.id >= 0 ? 1U << packet.id : 0;
    break;
  }
  default: break;
  }
}

static void note_programs(const allocator *a) {
  const ts_dma_program *programs = ts_dma_programs_by_tile(a->pass);
  for (int tile = 0; tile < ts_tile_count(a->pass->device); tile++)
    TS_EACH(task, &programs[tile].tasks) {
      if (task->channel < 0) {
        endpoint_of(a, ts_resolve(task->op, "channel"))->bds += (size_t)task->bd_count;
        continue;
      }
      hold(a, task->op, task->op, (ts_port){TS_BUNDLE_DMA, task->channel}, task->direction);
      a->tiles[tile].bds[task->channel % 2] += (size_t)task->bd_count;
    }
}

static bool is_packet_route(const ts_op *route) { return ts_has_attr(route, "packet"); }

static bool note_route(const allocator *a, ts_op *route, const char *side, ts_direction direction) {
  for (int i = 0; i < ts_count(ts_get_attr(route, side)); i++) {
    endpoint *end = endpoint_of(a, ts_ref_item(route, side, i));
    if (end->op->kind == TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT) {
      if (ts_drains(end->op) != (direction == TS_MM2S))
        return ts_error(a->pass->diags, route->loc, "%s %s its pool, so it cannot be a %s", ts_describe(end->op),
                        ts_drains(end->op) ? "drains" : "fills", direction == TS_MM2S ? "source" : "destination");
      if (end->routes.count && !(ts_has_attr(end->op, "dispatch") && is_packet_route(route)))
        return ts_error(a->pass->diags, route->loc, "%s is already an end of another route", ts_describe(end->op));
    }
    end->direction = direction;
    TS_PUSH(a->pass->scratch, &end->routes, route);
  }
  return true;
}

static bool away_from(const ts_op *op, ts_coord at) { return op && at.row && !ts_coord_equal(ts_coord_of(op), at); }

static bool measure(const allocator *a, endpoint *end) {
  bool has_pool = end->op->kind == TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT;
  if (end->routes.count == 0 && !(has_pool && channel_of(end) >= 0)) // then a flow may serve it
    return ts_error(a->pass->diags, end->op->loc, "no aie.route names %s", ts_describe(end->op));
  if (!has_pool)
    return true;
  end->direction = ts_drains(end->op) ? TS_MM2S : TS_S2MM;
  ts_chain chain;
  if (!ts_plan_chain(a->pass, end->op, &chain))
    return false;
  end->bds = chain.steps.count;
  ts_coord at = ts_coord_of(end->op);
  TS_EACH(step, &chain.steps) {
    end->reaches_out |= away_from(step->buffer->op, at) || away_from(step->guard.acquire, at);
    end->object_bytes = step->length * ts_type_bytes(step->buffer->type->element);
  }
  return true;
}

static bool gather(allocator *a) {
  ts_pass *pass = a->pass;
  TS_EACH_OP(op, pass->body) {
    if (op->kind != TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT && op->kind != TS_OP_AIE_ROUTE_ENDPOINT)
      continue;
    endpoint *end = TS_NEW(pass->scratch, endpoint);
    *end = (endpoint){op, (ts_bundle)ts_get_int(op, "bundle", TS_BUNDLE_DMA)};
    *ts_map_slot_int(pass->scratch, &a->by_op, op->id) = end;
    TS_PUSH(pass->scratch, &a->endpoints, end);
  }
  if (a->endpoints.count == 0)
    return true;
  a->tiles = TS_NEW_ARRAY(pass->scratch, tile_use, ts_tile_count(pass->device));
  for (ts_op *op = pass->device_op; (op = ts_walk(op, pass->device_op));) {
    note_taken(a, op);
    if (op->kind == TS_OP_AIE_ROUTE &&
        !(note_route(a, op, "sources", TS_MM2S) && note_route(a, op, "destinations", TS_S2MM)))
      return false;
  }
  note_programs(a);
  TS_EACH(end, &a->endpoints)
    if (!measure(a, *end))
      return false;
  return true;
}

// Channels.

static int port_count(const allocator *a, const endpoint *end) {
  ts_coord at = ts_coord_of(end->op);
  ts_port_side side = end->direction == TS_MM2S ? TS_SLAVE : TS_MASTER;
  if (end->bundle == TS_BUNDLE_DMA)
    return ts_tile_model_at(a->pass->device, at)->channels;
  return at.row == 0 ? ts_shim_mux_count(side, end->bundle) : ts_port_count(a->pass->device, at, side, end->bundle);
}

static const char *port_words(const allocator *a, const endpoint *end) {
  return ts_format(a->pass->scratch, "%s %s", end->direction == TS_MM2S ? "output" : "input",
                   end->bundle == TS_BUNDLE_DMA    ? "DMA channel"
                   : end->bundle == TS_BUNDLE_CORE ? "stream port"
                                                   : "PLIO port");
}

static bool refuse_channel(const allocator *a, const endpoint *end, int usable) {
  const ts_pass *pass = a->pass;
  const char *tile = ts_describe_tile(pass, ts_coord_of(end->op));
  if (usable == 0)
    return ts_error(pass->diags, end->op->loc, "%s ends on %s, which has no %s", ts_owner_name(end->op), tile,
                    port_words(a, end));
  ts_error(pass->diags, end->op->loc, "%s needs an %s on %s, but the %d that it can use %s taken",
           ts_owner_name(end->op), port_words(a, end), tile, usable, usable == 1 ? "is" : "are");
  const ts_op **holders = holders_of(a, end->op, end->bundle, end->direction);
  for (int channel = 0; channel < usable; channel++)
    ts_note(pass->diags, holders[channel]->loc, "%s has channel %d", ts_owner_name(holders[channel]), channel);
  static const char *const advice[TS_TILE_KIND_COUNT] = {
      [TS_TILE_CORE] = "join two of them in a memory tile, or pass one through a neighbour's shared memory",
      [TS_TILE_MEM] = "move one link to the memory tile of another column",
      [TS_TILE_SHIM] = "move one end to the shim of another column, or join two of them in a memory tile",
      [TS_TILE_SHIM_PL] = "move one end to the shim of another column"};
  return ts_note(pass->diags, TS_NOWHERE, "%s", advice[ts_tile_kind_of(end->op)]);
}

static void take_channel(const allocator *a, endpoint *end, int channel) {
  holders_of(a, end->op, end->bundle, end->direction)[channel] = end->op;
  a->tiles[ts_tile_number(a->pass, end->op)].bds[channel % 2] += end->bds;
  ts_set_int(end->op, "channelIndex", channel);
  for (int i = 0; i < ts_count(ts_get_attr(end->op, "turns")); i++)
    ts_set_int(ts_ref_item(end->op, "turns", i), "channelIndex", channel);
}

static bool follows_another(const endpoint *end) {
  return ts_has_attr(end->op, "turns") && ts_ref_item(end->op, "turns", 0) != end->op;
}

// Flows may share the channel: the router judges those. So may packet streams that the design drives itself.
static bool take_given_channel(const allocator *a, endpoint *end) {
  int channel = channel_of(end);
  if (channel >= port_count(a, end))
    return ts_error(a->pass->diags, end->op->loc, "%s asks for %s %d, but %s has %d", ts_owner_name(end->op),
                    port_words(a, end), channel, ts_describe_tile(a->pass, ts_coord_of(end->op)), port_count(a, end));
  const ts_op *holder = holders_of(a, end->op, end->bundle, end->direction)[channel];
  const endpoint *rival = endpoint_of(a, holder);
  bool has_chain = end->op->kind == TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT;
  bool clash = rival ? has_chain || rival->op->kind != TS_OP_AIE_ROUTE_ENDPOINT ||
                           !is_packet_route(end->routes.items[0]) || !is_packet_route(rival->routes.items[0])
                     : has_chain && (ts_is(holder, TS_OP_AIE_DMA_START) || ts_is(holder, TS_OP_AIE_DMA));
  if (clash) {
    ts_error(a->pass->diags, end->op->loc, "%s asks for %s %d of %s, which is taken", ts_owner_name(end->op),
             port_words(a, end), channel, ts_describe_tile(a->pass, ts_coord_of(end->op)));
    return ts_note(a->pass->diags, holder->loc, "%s has it", ts_owner_name(holder));
  }
  take_channel(a, end, channel);
  return true;
}

// A shim's DMA channels and PLIO ports meet the switch at the same few ports.
static bool switch_port_taken(const allocator *a, const endpoint *end, int channel) {
  ts_port_side side = end->direction == TS_MM2S ? TS_SLAVE : TS_MASTER;
  ts_bundle other = end->bundle == TS_BUNDLE_DMA ? TS_BUNDLE_PLIO : TS_BUNDLE_DMA;
  int rival = ts_shim_mux_channel(side, other, ts_shim_mux_south(side, (ts_port){end->bundle, channel}));
  if (ts_coord_of(end->op).row != 0 || rival < 0)
    return false;
  const ts_op **holders = holders_of(a, end->op, end->bundle, end->direction);
  if (!holders[channel])
    holders[channel] = holders_of(a, end->op, other, end->direction)[rival];
  return holders[channel];
}

static bool choose_channel(const allocator *a, endpoint *end) {
  ts_coord at = ts_coord_of(end->op);
  const ts_op **holders = holders_of(a, end->op, end->bundle, end->direction);
  const size_t *bds = a->tiles[ts_tile_number(a->pass, end->op)].bds;
  bool in_memory_tile = ts_tile_kind_at(a->pass->device, at) == TS_TILE_MEM;
  int usable = in_memory_tile && end->reaches_out ? ts_tile_model_at(a->pass->device, at)->neighbour_channels
                                                  : port_count(a, end);
  int lowest = -1;
  for (int channel = 0; channel < usable; channel++) {
    if (switch_port_taken(a, end, channel) || holders[channel])
      continue;
    lowest = lowest < 0 ? channel : lowest;
    if (!in_memory_tile || bds[channel % 2] + end->bds <= (size_t)ts_channel_bds(a->pass->device, at, channel).count) {
      lowest = channel;
      break;
    }
  }
  if (lowest < 0)
    return refuse_channel(a, end, usable);
  take_channel(a, end, lowest);
  return true;
}

// Given channels come first, then those that only the lower ones can serve.
static bool assign_channels(const allocator *a) {
  TS_EACH(end, &a->endpoints)
    if (!follows_another(*end) && channel_of(*end) >= 0 && !take_given_channel(a, *end))
      return false;
  for (int anywhere = 0; anywhere <= 1; anywhere++)
    TS_EACH(end, &a->endpoints)
      if (!follows_another(*end) && channel_of(*end) < 0 && (anywhere || (*end)->reaches_out) &&
          !choose_channel(a, *end))
        return false;
  return true;
}

// Flows.

static ts_port port_of(const endpoint *end) { return (ts_port){end->bundle, channel_of(end)}; }

static void add_circuits(allocator *a, const ts_builder *builder, const ts_op *route) {
  const endpoint *source = endpoint_of(a, ts_ref_item(route, "sources", 0));
  for (int i = 0; i < ts_count(ts_get_attr(route, "destinations")); i++) {
    const endpoint *dest = endpoint_of(a, ts_ref_item(route, "destinations", i));
    if (follows_another(source) && follows_another(dest)) // the first turn's flow carries them all
      continue;
    ts_op *flow = TS_BUILD(builder, TS_OP_AIE_FLOW, NULL, ts_operand(source->op, 0), ts_operand(dest->op, 0));
    ts_set_port(flow, "source_", port_of(source));
    ts_set_port(flow, "dest_", port_of(dest));
    ts_set_attr(flow, "fifoName", ts_get_attr(route, "fifoName"));
  }
}

static void add_packet_ends(const allocator *a, ts_op *flow, const ts_op *route, const char *side, ts_op_kind kind) {
  ts_builder builder = ts_at_end(ts_body(flow), route->loc);
  for (int i = 0; i < ts_count(ts_get_attr(route, side)); i++) {
    const endpoint *end = endpoint_of(a, ts_ref_item(route, side, i));
    ts_set_port(TS_BUILD(&builder, kind, NULL, ts_operand(end->op, 0)), "", port_of(end));
  }
}

// Sources take turns by whole packets, so a smaller one would leave two of them in one object.
static bool check_merge(const allocator *a, const ts_op *route) {
  const endpoint *dest = endpoint_of(a, ts_ref_item(route, "destinations", 0));
  int sources = ts_count(ts_get_attr(route, "sources"));
  for (int i = 0; sources > 1 && dest->object_bytes && i < sources; i++) {
    const endpoint *source = endpoint_of(a, ts_ref_item(route, "sources", i));
    if (source->object_bytes && source->object_bytes != dest->object_bytes && !ts_has_attr(route, "keep_pkt_header"))
      return ts_error(a->pass->diags, route->loc,
                      "the ends of a merge move objects of one size, but %s sends %" PRId64
                      " bytes and %s takes %" PRId64,
                      ts_describe(source->op), source->object_bytes, ts_describe(dest->op), dest->object_bytes);
  }
  return true;
}

static bool add_packet_flow(allocator *a, const ts_builder *builder, ts_op *route) {
  ts_packet_info packet = ts_packet_from(ts_get_attr(route, "packet"));
  if (packet.id < 0 && a->packet_ids == UINT32_MAX)
    return ts_error(a->pass->diags, route->loc,
                    "all %d packet ids are taken; give this one an id that a distant flow has", TS_PACKET_IDS);
  if (packet.id < 0)
    packet.id = __builtin_ctz(~a->packet_ids);
  a->packet_ids |= 1U << packet.id;
  ts_set_attr(route, "packet", ts_packet_attr(a->pass->ir, packet));
  ts_op *flow = TS_BUILD(builder, TS_OP_AIE_PACKET_FLOW, NULL);
  ts_set_int(flow, "ID", packet.id);
  ts_set_attr(flow, "keep_pkt_header", ts_get_attr(route, "keep_pkt_header"));
  ts_set_attr(flow, "fifoName", ts_get_attr(route, "fifoName"));
  add_packet_ends(a, flow, route, "sources", TS_OP_AIE_PACKET_SOURCE);
  add_packet_ends(a, flow, route, "destinations", TS_OP_AIE_PACKET_DEST);
  return true;
}

static bool set_headers(const allocator *a, const endpoint *end) {
  int turns = ts_count(ts_get_attr(end->op, "dispatch"));
  if (end->direction == TS_MM2S && !turns && end->routes.count == 1 && is_packet_route(end->routes.items[0]))
    ts_set_attr(end->op, "packet", ts_get_attr(end->routes.items[0], "packet"));
  const ts_attr **headers = TS_NEW_ARRAY(a->pass->scratch, const ts_attr *, turns);
  for (int turn = 0; turn < turns; turn++) {
    const ts_op *dest = ts_ref_item(end->op, "dispatch", turn);
    TS_EACH(route, &end->routes)
      if (ts_ref_item(*route, "destinations", 0) == dest)
        headers[turn] = ts_get_attr(*route, "packet");
    if (!headers[turn])
      return ts_error(a->pass->diags, end->op->loc, "%s dispatches to @%s, but no packet route leads there",
                      ts_describe(end->op), ts_item(ts_get_attr(end->op, "dispatch"), turn)->text);
  }
  if (turns)
    ts_set_attr(end->op, "dispatchPackets", ts_array_attr(a->pass->ir, headers, turns));
  return true;
}

// Names.

static void name_shim_channel(const endpoint *end, const char *name) {
  ts_builder builder = ts_after(end->op);
  ts_op *allocation = TS_BUILD(&builder, TS_OP_AIE_SHIM_DMA_ALLOCATION, NULL, ts_operand(end->op, 0));
  ts_set_string(allocation, "sym_name", name);
  ts_set_int(allocation, "channel_dir", end->direction);
  ts_set_int(allocation, "channel_index", channel_of(end));
  ts_set_attr(allocation, "packet", ts_get_attr(end->op, "packet"));
  ts_set_attr(allocation, "fifoName", ts_get_attr(end->op, "fifoName"));
  if (end->bundle == TS_BUNDLE_PLIO)
    ts_set_bool(allocation, "plio", true);
}

// The endpoint hands its name to an aie.shim_dma_allocation.
static void replace_shim_endpoint(const allocator *a, const endpoint *end) {
  const char *name = ts_symbol_name(end->op), *fifo = ts_fifo_name(end->op);
  ts_set_string(end->op, "sym_name",
                ts_unique_symbol(a->pass->device_op, ts_format(a->pass->ir->arena, "%s_dma", name)));
  name_shim_channel(end, name);
  if (fifo && !ts_lookup_in(a->pass->device_op, fifo))
    name_shim_channel(end, fifo);
}

static void give_task_its_channel(ts_op *task, const endpoint *end) {
  task->kind =
      task->kind == TS_OP_AIEX_DMA_CONFIGURE_TASK_FOR ? TS_OP_AIEX_DMA_CONFIGURE_TASK : TS_OP_AIEX_DMA_START_BD_CHAIN;
  ts_set_attr(task, "alloc", NULL);
  ts_add_operand(task, "tile", ts_operand(end->op, 0));
  ts_set_int(task, "direction", end->direction);
  ts_set_int(task, "channel", channel_of(end));
  ts_set_attr(task, "packet", ts_get_attr(end->op, "packet"));
}

static bool resolve_uses(const allocator *a) {
  const ts_op *module = ts_parent(a->pass->device_op);
  for (ts_op *op = (ts_op *)module; (op = ts_walk(op, module));) {
    bool starts = op->kind == TS_OP_AIE_DMA_START && ts_get_attr(op, "channel")->kind == TS_ATTR_SYMBOL;
    bool is_task = op->kind == TS_OP_AIEX_DMA_CONFIGURE_TASK_FOR || op->kind == TS_OP_AIEX_DMA_START_BD_CHAIN_FOR;
    const endpoint *end = starts || is_task ? endpoint_of(a, ts_resolve(op, starts ? "channel" : "alloc")) : NULL;
    if (!end)
      continue;
    if (starts && ts_get_int(op, "channel_dir", 0) != end->direction)
      return ts_error(a->pass->diags, op->loc, "the route of %s makes it an %s channel", ts_describe(end->op),
                      ts_direction_name(end->direction));
    if (starts)
      ts_set_int(op, "channel", channel_of(end));
    else if (ts_coord_of(end->op).row != 0)
      give_task_its_channel(op, end);
  }
  return true;
}

bool ts_allocate_channels(ts_pass *pass) {
  allocator a = {pass};
  if (!gather(&a) || !assign_channels(&a))
    return false;
  if (a.endpoints.count == 0)
    return true;
  TS_EACH_OP(op, pass->body) {
    if (op->kind != TS_OP_AIE_ROUTE)
      continue;
    ts_builder builder = ts_before(op);
    if (!is_packet_route(op))
      add_circuits(&a, &builder, op);
    else if (!check_merge(&a, op) || !add_packet_flow(&a, &builder, op))
      return false;
  }
  TS_EACH(end, &a.endpoints)
    if ((*end)->routes.count && !set_headers(&a, *end))
      return false;
  if (!resolve_uses(&a))
    return false;
  TS_EACH(end, &a.endpoints) {
    if ((*end)->routes.count && ts_coord_of((*end)->op).row == 0 && !ts_has_attr((*end)->op, "turns"))
      replace_shim_endpoint(&a, *end);
    if ((*end)->op->kind == TS_OP_AIE_ROUTE_ENDPOINT)
      ts_erase((*end)->op);
  }
  TS_EACH_OP(op, pass->body)
    if (op->kind == TS_OP_AIE_ROUTE)
      ts_erase(op);
  return true;
}
