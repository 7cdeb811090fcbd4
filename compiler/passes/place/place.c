// The placement pass: replaces each aie.logical_tile with an aie.tile.
#include "compiler/passes/dma_program.h"
#include "compiler/passes/fifo/pools.h"
#include "compiler/passes/place/placer.h"

enum { MOST_TILES = 1024 };

typedef struct {
  ts_pass *pass;
  ts_placement placement;
  ts_ops tiles, causes;       // by node, and by net
  ts_map node_by_op;          // the node's index plus one
  ts_map linked, turn_takers; // fifos in a link; ends of them that use another fifo's channel
} builder;

static int node_of(const builder *b, const ts_op *op) {
  return (int)(intptr_t)ts_map_get_int(&b->node_by_op, ts_tile_of(op)->id) - 1;
}

static ts_place_node *node_at(const builder *b, const ts_op *op) { return &b->placement.nodes.items[node_of(b, op)]; }

static void start_net(builder *b, ts_net_kind kind, ts_op *cause) {
  TS_PUSH(b->pass->scratch, &b->placement.nets, (ts_place_net){kind});
  TS_PUSH(b->pass->scratch, &b->causes, cause);
}

static void pin(builder *b, const ts_op *on_tile, ts_port port, ts_direction direction) {
  if (port.bundle == TS_BUNDLE_DMA && port.channel >= 0 && port.channel < TS_MAX_CHANNELS)
    node_at(b, on_tile)->pinned[direction] |= 1U << port.channel;
}

// A channel of -1 asks for any.
static void add_end(builder *b, const ts_op *on_tile, ts_port port, ts_direction direction) {
  pin(b, on_tile, port, direction);
  TS_PUSH(b->pass->scratch, &TS_LAST(&b->placement.nets)->ends,
          (ts_place_end){node_of(b, on_tile), port.bundle == TS_BUNDLE_DMA && port.channel < 0});
}

static const ts_port no_channel = {TS_BUNDLE_CORE, 0};

static void add_pair(builder *b, ts_net_kind kind, ts_op *cause, const ts_op *first, const ts_op *second) {
  if (ts_tile_of(first) == ts_tile_of(second))
    return;
  start_net(b, kind, cause);
  add_end(b, first, no_channel, TS_MM2S);
  add_end(b, second, no_channel, TS_S2MM);
}

static uint64_t end_key(const ts_op *fifo, bool consumer) { return (uint64_t)fifo->id * 2 + consumer; }

static void note_link(builder *b, ts_op *link) {
  static const char *const sides[] = {"fifoOuts", "fifoIns"};
  for (int inputs = 0; inputs < 2; inputs++)
    for (int i = 0; i < ts_count(ts_get_attr(link, sides[inputs])); i++) {
      const ts_op *fifo = ts_link_fifo(link, sides[inputs], i);
      *ts_map_slot_int(b->pass->scratch, &b->linked, fifo->id) = link;
      if (i > 0 && ts_link_is_time(link))
        *ts_map_slot_int(b->pass->scratch, &b->turn_takers, end_key(fifo, inputs)) = link;
    }
  const ts_op *owner = ts_link_pool_owner(link);
  node_at(b, ts_operand(ts_link_fifo(link, "fifoOuts", 0), 0)->op)->bytes +=
      ts_fifo_depth(owner, 0) * ts_type_bytes(ts_fifo_object_type(owner, 0));
}

static void add_fifo(builder *b, ts_op *fifo) {
  ts_net_kind kind = TS_NET_STREAM;
  if (!ts_fifo_needs_dma(fifo) && !ts_map_get_int(&b->linked, fifo->id))
    kind = ts_transport_from(ts_get_attr(fifo, "transport")).mode == TS_TRANSPORT_SHARED_MEM ? TS_NET_SHARED
                                                                                             : TS_NET_SHAREABLE;
  start_net(b, kind, fifo);
  for (int end = 0; end <= ts_fifo_consumer_count(fifo); end++) {
    bool own_channel = kind != TS_NET_SHARED && !ts_map_get_int(&b->turn_takers, end_key(fifo, end > 0)) &&
                       !(ts_get_int(fifo, "plio", false) && ts_tile_kind_of(ts_operand(fifo, end)->op) != TS_TILE_CORE);
    add_end(b, ts_operand(fifo, end)->op, own_channel ? ts_fifo_end_port(fifo, end) : no_channel,
            end ? TS_S2MM : TS_MM2S);
  }
}

// An endpoint's channel is counted once, by a net of its own, however many routes name it.
static void add_route(builder *b, ts_op *route) {
  static const char *const sides[] = {"destinations", "sources"};
  for (int direction = TS_MM2S; direction >= TS_S2MM; direction--)
    for (int i = 0; i < ts_count(ts_get_attr(route, sides[direction])); i++) {
      const ts_op *endpoint = ts_ref_item(route, sides[direction], i);
      ts_port port = {(ts_bundle)ts_get_int(endpoint, "bundle", TS_BUNDLE_DMA),
                      (int)ts_get_int(endpoint, "channelIndex", -1)};
      void **counted = ts_map_slot_int(b->pass->scratch, &b->turn_takers, end_key(endpoint, false));
      if (*counted || (ts_has_attr(endpoint, "turns") && ts_ref_item(endpoint, "turns", 0) != endpoint))
        continue;
      *counted = route;
      start_net(b, TS_NET_STREAM, route);
      if (direction == TS_S2MM)
        add_end(b, endpoint, no_channel, TS_MM2S);
      add_end(b, endpoint, port, (ts_direction)direction);
    }
  start_net(b, TS_NET_STREAM, route);
  for (int direction = TS_MM2S; direction >= TS_S2MM; direction--)
    for (int i = 0; i < ts_count(ts_get_attr(route, sides[direction])); i++)
      add_end(b, ts_ref_item(route, sides[direction], i), no_channel, (ts_direction)direction);
}

// A core or a DMA program must reach the buffers and locks that it uses.
static void add_uses(builder *b, ts_op *owned) {
  const ts_op *last = NULL;
  for (const ts_use *use = ts_result(owned)->uses; use; use = use->next) {
    const ts_op *user = use->op;
    while (user && user->kind != TS_OP_AIE_CORE && !ts_is_dma_program(user))
      user = ts_parent(user);
    if (user && user != last)
      add_pair(b, TS_NET_REACH, owned, user, owned);
    last = user;
  }
}

static void add_op(builder *b, ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIE_OBJECTFIFO: add_fifo(b, op); break;
  case TS_OP_AIE_ROUTE: add_route(b, op); break;
  case TS_OP_AIE_CASCADE_FLOW: add_pair(b, TS_NET_CASCADE, op, ts_operand(op, 0)->op, ts_operand(op, 1)->op); break;
  case TS_OP_AIE_OBJECTFIFO_CORE_ENDPOINT: add_pair(b, TS_NET_REACH, op, op, ts_resolve(op, "pool")); break;
  case TS_OP_AIE_OBJECTFIFO_ALLOCATE:
    for (int end = 0; end < 2; end++)
      add_pair(b, TS_NET_REACH, op, ts_operand(ts_resolve(op, "objFifo_name"), end)->op, ts_operand(op, 0)->op);
    break;
  case TS_OP_AIE_OBJECTFIFO_POOL:
    node_at(b, op)->bytes += ts_get_int(op, "depth", 0) * ts_type_bytes(ts_get_type(op, "elemType"));
    break;
  case TS_OP_AIE_BUFFER:
    node_at(b, op)->bytes += ts_type_bytes(ts_result(op)->type);
    add_uses(b, op);
    break;
  case TS_OP_AIE_LOCK: add_uses(b, op); break;
  case TS_OP_AIE_FLOW:
    start_net(b, TS_NET_STREAM, op);
    add_end(b, ts_get_operand(op, "source")->op, ts_get_port(op, "source_"), TS_MM2S);
    add_end(b, ts_get_operand(op, "dest")->op, ts_get_port(op, "dest_"), TS_S2MM);
    break;
  case TS_OP_AIE_PACKET_FLOW:
    start_net(b, TS_NET_STREAM, op);
    TS_EACH_OP(end, ts_body(op))
      add_end(b, end, ts_get_port(end, ""), end->kind == TS_OP_AIE_PACKET_SOURCE ? TS_MM2S : TS_S2MM);
    break;
  default: break;
  }
}

static bool explain(const builder *b, ts_place_failure failure) {
  const ts_pass *pass = b->pass;
  if (failure.kind == TS_NET_BROKEN) {
    const ts_place_net *net = &b->placement.nets.items[failure.index];
    const char *need = net->kind == TS_NET_CASCADE  ? "directly north or west of"
                       : net->kind == TS_NET_SHARED ? "where it shares a memory with"
                                                    : "where it reaches the memory of";
    return ts_error(pass->diags, b->causes.items[failure.index]->loc, "no placement was found that puts %s %s %s",
                    ts_describe(b->tiles.items[net->ends.items[0].node]), need,
                    ts_describe(b->tiles.items[net->ends.items[1].node]));
  }
  const ts_place_node *node = &b->placement.nodes.items[failure.index];
  int asked = 0, present = 0;
  TS_EACH(other, &b->placement.nodes)
    asked += other->kind == node->kind;
  for (int tile = 0; tile < ts_tile_count(pass->device); tile++)
    present += ts_tile_kind_at(pass->device, ts_tile_coord(pass->device, tile)) == node->kind;
  const ts_op *tile = b->tiles.items[failure.index];
  return ts_error(pass->diags, tile->loc, "%s finds no %s %s; the design has %d of them, and %s has %d",
                  ts_describe(tile), ts_tile_kind_name(node->kind),
                  failure.kind == TS_CHANNEL_CLASH ? "on which the channels that it names are free"
                                                   : "that is free and matches its coordinates",
                  asked, pass->device->name, present);
}

static void replace(ts_pass *pass, ts_op *logical, ts_coord at) {
  ts_op **tile = &pass->tiles[ts_tile_index(pass->device, at)];
  if (!*tile) {
    ts_builder before = ts_before(logical);
    *tile = ts_build_tile(&before, at);
    ts_result(*tile)->name = ts_result(logical)->name;
  }
  for (int i = 0; i < logical->attr_count; i++) {
    const ts_named_attr *attr = &logical->attrs[i];
    if (strcmp(attr->name, "tile_type") != 0 && !ts_has_attr(*tile, attr->name))
      ts_set_attr(*tile, attr->name, attr->value);
  }
  ts_replace_uses(ts_result(logical), ts_result(*tile));
  ts_erase(logical);
}

// A tile may be declared inside a core or a sequence; later passes look for them in the device alone.
static void hoist_tiles(ts_pass *pass) {
  for (ts_op *op = ts_walk(pass->device_op, pass->device_op), *next; op; op = next) {
    next = ts_walk(op, pass->device_op);
    if (ts_is_tile(op) && op->block != pass->body)
      ts_insert(&(ts_builder){pass->ir, pass->body, pass->body->first, op->loc}, op);
  }
  ts_index_tiles(pass);
}

bool ts_place_tiles(ts_pass *pass) {
  hoist_tiles(pass);
  if (!ts_find_op(pass->body, TS_OP_AIE_LOGICAL_TILE))
    return true;
  builder b = {pass, {pass->device}};
  TS_EACH_OP(op, pass->body)
    if (ts_is_tile(op)) {
      if (b.tiles.count == MOST_TILES)
        return ts_limit(pass->diags, op->loc, "a device with logical tiles may declare %d tiles", MOST_TILES);
      TS_PUSH(pass->scratch, &b.placement.nodes,
              (ts_place_node){ts_tile_kind_of(op), ts_coord_of(op), op->kind == TS_OP_AIE_LOGICAL_TILE});
      TS_PUSH(pass->scratch, &b.tiles, op);
      *ts_map_slot_int(pass->scratch, &b.node_by_op, op->id) = (void *)(intptr_t)b.tiles.count;
    }
  TS_EACH_OP(op, pass->body)
    if (op->kind == TS_OP_AIE_OBJECTFIFO_LINK)
      note_link(&b, op);
  TS_EACH_OP(op, pass->body)
    add_op(&b, op);
  // Where channels run short, the pass that hands them out names the streams that compete.
  ts_place_failure failure = ts_place(pass->scratch, &b.placement);
  if (failure.kind != TS_PLACED && failure.kind != TS_NO_CHANNELS)
    return explain(&b, failure);
  for (size_t i = 0; i < b.tiles.count; i++)
    if (b.tiles.items[i]->kind == TS_OP_AIE_LOGICAL_TILE)
      replace(pass, b.tiles.items[i], ts_tile_coord(pass->device, b.placement.nodes.items[i].site));
  return true;
}
