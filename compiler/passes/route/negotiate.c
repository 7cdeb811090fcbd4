// Negotiated congestion, after McMurchie and Ebeling's PathFinder (1995).
#include "compiler/passes/route/nets.h"

enum {
  ROUNDS_WITHIN_GROUPS = 60, // before packets of different groups may share links
  MOST_ROUNDS = 200,
  MOST_TIDYING_ROUNDS = 4,
  FIRST_OVERLAP_COST = TS_LINK_COST / 2,
  MOST_OVERLAP_COST = 50 * TS_LINK_COST,
  HISTORY_STEP = TS_LINK_COST / 4,
  MOST_NOTES = 8,
};

static void claim(ts_router *router, ts_net *net) {
  TS_EACH(hop, &net->hops)
    if (hop->link != TS_NO_NODE)
      TS_PUSH(router->arena, &router->links[hop->link].users, net);
}

static void release(ts_router *router, const ts_net *net) {
  TS_EACH(hop, &net->hops) {
    if (hop->link == TS_NO_NODE)
      continue;
    ts_link *link = &router->links[hop->link];
    size_t at = 0;
    while (link->users.items[at] != net)
      at++;
    link->users.items[at] = link->users.items[--link->users.count];
  }
}

static bool collides_on(const ts_router *router, const ts_net *net, ts_node link) {
  if (link != TS_NO_NODE)
    TS_EACH(user, &router->links[link].users)
      if (*user != net && ts_nets_collide(router, net, *user))
        return true;
  return false;
}

static bool must_move(const ts_router *router, const ts_net *net, const ts_nodes *full) {
  TS_EACH(hop, &net->hops)
    if (collides_on(router, net, hop->link) || (net->ids && ts_nodes_contain(full, ts_node_tile(hop->slave))))
      return true;
  return net->hops.count == 0;
}

// Makes every contested link dearer, and returns the hop onto the dearest, or NULL if there is none.
static const ts_hop *charge_for_overlaps(ts_router *router) {
  const ts_hop *worst = NULL;
  TS_EACH(net, &router->nets)
    TS_EACH(hop, &(*net)->hops)
      if (collides_on(router, *net, hop->link)) {
        router->links[hop->link].history += HISTORY_STEP + (int32_t)(router->overlap_cost / 16);
        if (!worst || router->links[hop->link].history > router->links[worst->link].history)
          worst = hop;
      }
  return worst;
}

static bool refuse_unreachable(const ts_router *router, const ts_net *net) {
  return ts_error(router->diags, net->flow->loc,
                  "%s has no way to %s%s: the switches between cannot make the connection, or their ports are taken",
                  ts_net_name(router, net), ts_node_name(router->arena, router->device, TS_MASTER, net->dests.items[0]),
                  net->dests.count > 1 ? " and its other destinations" : "");
}

static bool refuse_congestion(const ts_router *router, const ts_hop *hop) {
  const ts_device *device = router->device;
  ts_coord at = ts_tile_coord(device, ts_node_tile(hop->master));
  ts_bundle bundle = ts_node_port(device, TS_MASTER, hop->master).bundle;
  int links = ts_port_count(device, at, TS_MASTER, bundle), notes = 0;
  const ts_net *last = *TS_LAST(&router->links[hop->link].users);
  ts_error(router->diags, last->flow->loc,
           "%s cannot be routed: more streams must leave tile (%d, %d) to the %s than its %d links can carry",
           ts_net_name(router, last), at.column, at.row, ts_bundle_name(bundle), links);
  for (int channel = 0; channel < links; channel++) {
    ts_node link = ts_node_across(device, TS_MASTER, ts_node_at(device, at, TS_MASTER, (ts_port){bundle, channel}));
    TS_EACH(user, &router->links[link].users)
      if (*user != last && notes++ < MOST_NOTES)
        ts_note(router->diags, (*user)->flow->loc, "%s competes for them", ts_net_name(router, *user));
  }
  return ts_note(router->diags, TS_NOWHERE, "packet flows can share a link; or move an end to another column");
}

static bool refuse_full_switch(const ts_router *router, int tile) {
  ts_coord at = ts_tile_coord(router->device, tile);
  int listed = 0;
  TS_EACH(net, &router->nets) {
    bool passes = false;
    TS_EACH(hop, &(*net)->hops)
      passes |= ts_node_tile(hop->slave) == tile;
    if (!passes || !(*net)->ids || listed++ > MOST_NOTES)
      continue;
    if (listed == 1)
      ts_error(router->diags, (*net)->flow->loc,
               "%s cannot be routed: the switch of tile (%d, %d) has %d rules for each input and %d arbiters with %d "
               "selections each, which cannot tell its packets apart",
               ts_net_name(router, *net), at.column, at.row, TS_SLOTS_PER_PORT, TS_ARBITERS, TS_MSELS_PER_ARBITER);
    else
      ts_note(router->diags, (*net)->flow->loc, "%s competes for them", ts_net_name(router, *net));
  }
  return ts_note(router->diags, TS_NOWHERE, "ids that go the same way take one rule if they differ only in low bits");
}

static bool negotiate(ts_router *router, int *rounds) {
  ts_nodes full = {0};
  const ts_hop *contested = NULL;
  router->overlap_cost = FIRST_OVERLAP_COST;
  for (*rounds = 1; *rounds <= MOST_ROUNDS; ++*rounds) {
    router->share_widely = *rounds > ROUNDS_WITHIN_GROUPS;
    TS_EACH(net, &router->nets) {
      if (!must_move(router, *net, &full))
        continue;
      release(router, *net);
      if (ts_search_net(router, *net, &(*net)->hops) < 0)
        return refuse_unreachable(router, *net);
      claim(router, *net);
    }
    full.count = 0;
    contested = charge_for_overlaps(router);
    router->overlap_cost = TS_MIN(router->overlap_cost * 5 / 4, MOST_OVERLAP_COST);
    if (contested)
      continue;
    full = ts_full_switches(router);
    if (full.count == 0)
      return true;
  }
  return contested ? refuse_congestion(router, contested) : refuse_full_switch(router, full.items[0]);
}

static size_t unclaimed_links(const ts_router *router, const ts_hops *hops) {
  size_t count = 0;
  TS_EACH(hop, hops)
    count += hop->link != TS_NO_NODE && router->links[hop->link].users.count == 0;
  return count;
}

static void replace_hops(ts_router *router, ts_net *net, ts_hops hops) {
  release(router, net);
  net->hops = hops;
  claim(router, net);
}

// Negotiation leaves detours around links that have since come free. Returns whether a net got shorter.
static bool tidy(ts_router *router) {
  bool shorter = false;
  ts_hops trial = {0};
  router->overlap_cost = -1;
  router->share_widely = false;
  TS_EACH(net, &router->nets) {
    ts_hops old = (*net)->hops;
    release(router, *net);
    bool better =
        ts_search_net(router, *net, &trial) >= 0 && unclaimed_links(router, &trial) < unclaimed_links(router, &old);
    claim(router, *net);
    if (!better)
      continue;
    replace_hops(router, *net, trial);
    trial = (ts_hops){0};
    if ((*net)->ids && ts_full_switches(router).count)
      replace_hops(router, *net, old);
    else
      shorter = true;
  }
  return shorter;
}

bool ts_route_flows(ts_fabric *fabric, const ts_flows *flows, ts_diags *diags) {
  if (flows->count == 0)
    return true;
  ts_router router = {fabric, fabric->arena, fabric->device, diags};
  router.links = TS_NEW_ARRAY(fabric->arena, ts_link, ts_tile_count(fabric->device) * TS_NODES_PER_TILE);
  int rounds = 0;
  if (!ts_gather_nets(&router, flows) || !negotiate(&router, &rounds))
    return false;
  bool may_improve = rounds > 1;
  TS_EACH(flow, flows)
    may_improve |= flow->ids != 0;
  for (int round = 0; may_improve && round < MOST_TIDYING_ROUNDS; round++)
    may_improve = tidy(&router);
  ts_set_switches(&router);
  TS_EACH(flow, flows)
    if (flow->header)
      ts_fabric_switch(fabric, ts_node_tile(flow->dest))->masters[ts_node_index(flow->dest)].header = flow->header;
  return true;
}
