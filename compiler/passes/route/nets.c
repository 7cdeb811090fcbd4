// From flows to nets.
#include "compiler/passes/route/nets.h"
#include "support/map.h"

#include <stdlib.h>

typedef TS_VEC(const ts_flow *) flow_list;

const char *ts_net_name(const ts_router *router, const ts_net *net) {
  if (net->flow->name)
    return ts_format(router->arena, "@%s", net->flow->name);
  const char *source = ts_node_name(router->arena, router->device, TS_SLAVE, net->sources.items[0]);
  return net->ids ? ts_format(router->arena, "packet flow %d from %s", __builtin_ctz(net->ids), source)
                  : ts_format(router->arena, "the flow from %s", source);
}

static bool refuse_port(const ts_router *router, const ts_flow *flow, ts_port_side side, const char *why,
                        ts_loc other) {
  ts_error(router->diags, flow->loc, "%s %s",
           ts_node_name(router->arena, router->device, side, side == TS_SLAVE ? flow->source : flow->dest), why);
  return other.source && ts_note(router->diags, other, "its other use is here");
}

// A port carries one circuit or any number of packets.
static bool check_ends(const ts_router *router, const ts_flow *flow, const ts_flow *same_source,
                       const ts_flow *same_dest) {
  ts_port_mode mode = flow->ids ? TS_PORT_PACKETS : TS_PORT_CIRCUIT;
  ts_port_mode slave = ts_fabric_slave(router->fabric, flow->source)->mode;
  const ts_master_setting *master = ts_fabric_master(router->fabric, flow->dest);
  if (!same_source->ids != !flow->ids)
    return refuse_port(router, flow, TS_SLAVE, "cannot start both a circuit and a packet flow", same_source->loc);
  if (slave != TS_PORT_OFF && slave != mode)
    return refuse_port(router, flow, TS_SLAVE, "cannot start both a circuit and a packet flow", TS_NOWHERE);
  if (master->mode != TS_PORT_OFF && (master->mode != mode || !flow->ids))
    return refuse_port(router, flow, TS_MASTER, "is already driven by the design's own switch settings", master->loc);
  if (!same_dest->ids != !flow->ids || (!flow->ids && same_dest->source != flow->source))
    return refuse_port(router, flow, TS_MASTER, "is the end of two flows, but only packet flows can merge",
                       same_dest->loc);
  if (flow->header && same_dest->header && flow->header != same_dest->header)
    return refuse_port(router, flow, TS_MASTER, "cannot keep the headers of one flow and drop those of another",
                       same_dest->loc);
  return true;
}

static int by_node(const void *a, const void *b) { return *(const ts_node *)a - *(const ts_node *)b; }

// Makes the net of those flows of one source that carry `ids`. Sources that send the same ids to the same
// destinations make one net, so that their paths can join.
static void add_net(ts_router *router, const flow_list *flows, uint32_t ids, ts_map *by_ends) {
  ts_net *net = TS_NEW(router->arena, ts_net);
  *net = (ts_net){.ids = ids, .group = net};
  TS_EACH(flow, flows)
    if ((!ids || ((*flow)->ids & ids)) && !ts_nodes_contain(&net->dests, (*flow)->dest)) {
      TS_PUSH(router->arena, &net->dests, (*flow)->dest);
      net->flow = net->flow ? net->flow : *flow;
    }
  qsort(net->dests.items, net->dests.count, sizeof(ts_node), by_node);
  ts_node *key = TS_NEW_ARRAY(router->arena, ts_node, net->dests.count + 1);
  key[0] = (ts_node)ids;
  memcpy(key + 1, net->dests.items, net->dests.count * sizeof *key);
  void **twin = ts_map_slot(router->arena, by_ends, key, (net->dests.count + 1) * sizeof *key);
  if (!*twin) {
    *twin = net;
    TS_PUSH(router->arena, &router->nets, net);
  }
  TS_PUSH(router->arena, &((ts_net *)*twin)->sources, flows->items[0]->source);
}

static void add_nets_of_source(ts_router *router, const flow_list *flows, ts_map *by_ends) {
  uint32_t left = 0;
  ts_map ids_to = {0};
  TS_EACH(flow, flows) {
    void **ids = ts_map_slot_int(router->arena, &ids_to, (uint64_t)(*flow)->dest);
    *ids = (void *)((uintptr_t)*ids | (*flow)->ids);
    left |= (*flow)->ids;
  }
  if (!left)
    add_net(router, flows, 0, by_ends);
  while (left) {
    uint32_t lowest = left & -left, alike = left;
    TS_EACH(flow, flows) {
      uint32_t ids = (uintptr_t)ts_map_get_int(&ids_to, (uint64_t)(*flow)->dest);
      alike &= ids & lowest ? ids : ~ids;
    }
    add_net(router, flows, alike, by_ends);
    left &= ~alike;
  }
}

static ts_net *leader(ts_net *net) {
  while (net->group != net)
    net = net->group = net->group->group;
  return net;
}

static void join_at(ts_router *router, ts_net *net, const ts_nodes *ends, ts_map *first_at) {
  TS_EACH(end, ends) {
    void **first = ts_map_slot_int(router->arena, first_at, (uint64_t)*end);
    *first = *first ? *first : net;
    leader(net)->group = leader(*first);
  }
}

static void close_link(ts_router *router, ts_node slave) {
  if (slave != TS_NO_NODE)
    router->links[slave].closed = true;
}

static void close_set_links(ts_router *router) {
  for (int tile = 0; tile < ts_tile_count(router->device); tile++)
    for (int index = 0; router->fabric->switches[tile] && index < TS_MAX_PORTS; index++) {
      ts_node node = ts_node_of(tile, index);
      if (ts_fabric_slave(router->fabric, node)->mode != TS_PORT_OFF)
        close_link(router, node);
      if (ts_fabric_master(router->fabric, node)->mode != TS_PORT_OFF)
        close_link(router, ts_node_across(router->device, TS_MASTER, node));
    }
}

bool ts_gather_nets(ts_router *router, const ts_flows *flows) {
  ts_arena *arena = router->arena;
  ts_map by_source = {0}, by_dest = {0}, by_ends = {0};
  TS_VEC(flow_list *) sources = {0};
  TS_EACH(flow, flows) {
    flow_list **list = (flow_list **)ts_map_slot_int(arena, &by_source, (uint64_t)flow->source);
    if (!*list) {
      *list = TS_NEW(arena, flow_list);
      TS_PUSH(arena, &sources, *list);
    }
    TS_PUSH(arena, *list, flow);
    ts_flow **same_dest = (ts_flow **)ts_map_slot_int(arena, &by_dest, (uint64_t)flow->dest);
    if (!check_ends(router, flow, (*list)->items[0], *same_dest ? *same_dest : flow))
      return false;
    if (!*same_dest || flow->header)
      *same_dest = flow;
    close_link(router, flow->source);
    close_link(router, ts_node_across(router->device, TS_MASTER, flow->dest));
  }
  close_set_links(router);
  TS_EACH(list, &sources)
    add_nets_of_source(router, *list, &by_ends);

  ts_map first_from = {0}, first_to = {0};
  TS_EACH(net, &router->nets) {
    join_at(router, *net, &(*net)->sources, &first_from);
    join_at(router, *net, &(*net)->dests, &first_to);
  }
  TS_EACH(net, &router->nets)
    (*net)->group = leader(*net);
  return true;
}
