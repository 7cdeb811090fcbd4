// The tree of one net: an A* search for each destination, from all that the net has reached so far.
#include "compiler/passes/route/nets.h"

#include <stdlib.h>

// A link that packets already use is cheaper than a new one, but not worth a long detour. One of another group is a
// last resort, since either could hold up the other. The pull towards destinations still to come only breaks ties.
enum { SHARED_COST = 600, STRANGER_COST = 4 * TS_LINK_COST, PULL_COST = 1, MOST_PULL = 8 };

typedef struct {
  int64_t estimate, cost;
  ts_node slave;
} candidate;

typedef struct {
  uint32_t visit; // the search that last reached it
  uint32_t tree;  // the tree that holds its link
  uint32_t exits; // one bit for each master that it may drive
  bool exits_known, across_known;
  ts_node across;  // where the master of this number leads
  ts_node from;    // the slave before it
  ts_node through; // the master between them
  int64_t cost;
} node_state;

typedef struct ts_search {
  node_state *nodes;
  uint32_t visit, tree;
  TS_VEC(candidate) heap;
  ts_hops other_tree;
  ts_nodes pending, trunk;
} ts_search;

// One search.
typedef struct {
  ts_router *router;
  const ts_net *net;
  ts_hops *hops;
  const ts_node *targets; // masters; any one will do
  size_t target_count;
} quest;

// Among equals the one furthest along comes first, which keeps a search on an open array narrow.
static bool precedes(const candidate *a, const candidate *b) {
  if (a->estimate != b->estimate)
    return a->estimate < b->estimate;
  return a->cost != b->cost ? a->cost > b->cost : a->slave < b->slave;
}

static void heap_push(ts_router *router, candidate item) {
  ts_search *search = router->search;
  TS_PUSH(router->arena, &search->heap, item);
  size_t at = search->heap.count - 1;
  for (; at > 0 && precedes(&item, &search->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
    search->heap.items[at] = search->heap.items[(at - 1) / 2];
  search->heap.items[at] = item;
}

static candidate heap_pop(ts_search *search) {
  candidate *items = search->heap.items, first = items[0], last = items[--search->heap.count];
  size_t at = 0;
  for (size_t child; (child = 2 * at + 1) < search->heap.count; at = child) {
    child += child + 1 < search->heap.count && precedes(&items[child + 1], &items[child]);
    if (!precedes(&items[child], &last))
      break;
    items[at] = items[child];
  }
  items[at] = last;
  return first;
}

static int distance(const ts_device *device, ts_node a, ts_node b) {
  ts_coord from = ts_tile_coord(device, ts_node_tile(a)), to = ts_tile_coord(device, ts_node_tile(b));
  return abs(from.column - to.column) + abs(from.row - to.row);
}

static int nearest(const ts_device *device, ts_node from, const ts_node *nodes, size_t count, int most) {
  for (size_t i = 0; i < count; i++)
    most = TS_MIN(most, distance(device, from, nodes[i]));
  return most;
}

static uint32_t exits_of(const ts_router *router, ts_node slave) {
  node_state *state = &router->search->nodes[slave];
  if (!state->exits_known) {
    ts_coord at = ts_tile_coord(router->device, ts_node_tile(slave));
    const ts_tile_model *tile = ts_tile_model_at(router->device, at);
    ts_port in = ts_node_port(router->device, TS_SLAVE, slave);
    for (int bundle = 0; bundle < TS_BUNDLE_COUNT; bundle++)
      for (int channel = 0; channel < tile->ports[TS_MASTER][bundle].count; channel++)
        if (ts_connection_is_legal(router->device, at, in, (ts_port){(ts_bundle)bundle, channel}))
          state->exits |= 1U << (tile->ports[TS_MASTER][bundle].first + channel);
    state->exits_known = true;
  }
  return state->exits;
}

static ts_node across(const ts_router *router, ts_node master) {
  node_state *state = &router->search->nodes[master];
  if (!state->across_known)
    state->across = ts_node_across(router->device, TS_MASTER, master);
  state->across_known = true;
  return state->across;
}

// -1: the net may not use it.
static int64_t link_cost(const ts_router *router, const ts_net *net, ts_node slave) {
  const ts_link *link = &router->links[slave];
  if (link->closed || router->search->nodes[slave].tree == router->search->tree)
    return -1;
  int64_t collisions = 0, strangers = 0, sharers = (int64_t)link->users.count;
  TS_EACH(user, &link->users) {
    collisions += ts_nets_collide(router, net, *user);
    strangers += (*user)->group != net->group;
  }
  int64_t cost = (sharers && !strangers && !collisions ? SHARED_COST : TS_LINK_COST) + sharers * link->crowding;
  if (router->overlap_cost < 0)
    return collisions ? -1 : TS_MIN(cost, SHARED_COST + sharers + (sharers ? 0 : TS_LINK_COST - SHARED_COST));
  cost += strangers && !collisions ? STRANGER_COST : 0;
  return cost + link->history + collisions * router->overlap_cost;
}

static void reach(const quest *q, ts_node slave, ts_node from, ts_node through, int64_t cost, int links_left) {
  ts_search *search = q->router->search;
  node_state *state = &search->nodes[slave];
  if (state->visit == search->visit && state->cost <= cost)
    return;
  state->visit = search->visit;
  state->from = from;
  state->through = through;
  state->cost = cost;
  heap_push(q->router,
            (candidate){cost + (int64_t)links_left * (q->net->ids ? SHARED_COST : TS_LINK_COST), cost, slave});
}

static int links_left(const quest *q, ts_node slave) {
  return nearest(q->router->device, slave, q->targets, q->target_count, INT32_MAX);
}

// A step the preferred way costs a little more for each tile that the route has already gone the other way.
static int lateness(const quest *q, ts_node from, ts_node to) {
  const ts_device *device = q->router->device;
  ts_route_strategy strategy = q->router->fabric->strategy;
  if (!strategy)
    return 0;
  ts_coord source = ts_tile_coord(device, ts_node_tile(q->net->flow->source)),
           at = ts_tile_coord(device, ts_node_tile(from));
  bool along_row = at.row == ts_tile_coord(device, ts_node_tile(to)).row;
  if (along_row != (strategy == TS_ROUTE_ROWS_FIRST))
    return 0;
  return 2 * PULL_COST * (along_row ? abs(at.row - source.row) : abs(at.column - source.column));
}

static void expand(const quest *q, candidate at) {
  const ts_router *router = q->router;
  const ts_nodes *pending = &router->search->pending;
  int tile = -1, left = 0, pull = 0; // of the neighbour last seen: a bundle's ports are adjacent
  for (uint32_t exits = exits_of(router, at.slave); exits; exits &= exits - 1) {
    ts_node master = ts_node_of(ts_node_tile(at.slave), __builtin_ctz(exits)), next = across(router, master);
    int64_t cost = next == TS_NO_NODE ? -1 : link_cost(router, q->net, next);
    if (cost < 0)
      continue;
    if (tile != ts_node_tile(next)) {
      tile = ts_node_tile(next);
      left = links_left(q, next);
      pull = pending->count ? PULL_COST * nearest(router->device, next, pending->items, pending->count, MOST_PULL) : 0;
    }
    reach(q, next, at.slave, master, at.cost + cost + pull + lateness(q, at.slave, next), left);
  }
}

// Adds the path that ends with `slave` driving `master`, and returns the cost of its links.
static int64_t take_path(const quest *q, ts_node slave, ts_node master) {
  ts_search *search = q->router->search;
  int64_t cost = 0;
  TS_PUSH(q->router->arena, q->hops, (ts_hop){slave, master, TS_NO_NODE});
  for (node_state *state; (state = &search->nodes[slave])->from != TS_NO_NODE; slave = state->from) {
    TS_PUSH(q->router->arena, q->hops, (ts_hop){state->from, state->through, slave});
    cost += link_cost(q->router, q->net, slave);
    state->tree = search->tree;
  }
  return cost;
}

// Searches from `source` and from the hops that it has so far, which start at `first_hop`.
static int64_t connect(const quest *q, ts_node source, size_t first_hop) {
  ts_search *search = q->router->search;
  search->visit++;
  search->heap.count = 0;
  reach(q, source, TS_NO_NODE, TS_NO_NODE, 0, links_left(q, source));
  for (size_t i = first_hop; i < q->hops->count; i++)
    reach(q, q->hops->items[i].slave, TS_NO_NODE, TS_NO_NODE, 0, links_left(q, q->hops->items[i].slave));
  while (search->heap.count) {
    candidate at = heap_pop(search);
    if (at.cost > search->nodes[at.slave].cost)
      continue;
    for (size_t i = 0; i < q->target_count; i++)
      if (ts_node_tile(q->targets[i]) == ts_node_tile(at.slave) &&
          (exits_of(q->router, at.slave) >> ts_node_index(q->targets[i]) & 1))
        return take_path(q, at.slave, q->targets[i]);
    expand(q, at);
  }
  return -1;
}

static int64_t connect_all(ts_router *router, const ts_net *net, ts_hops *hops, ts_node source, bool far_first) {
  ts_nodes *pending = &router->search->pending;
  TS_EACH(dest, &net->dests)
    TS_PUSH(router->arena, pending, *dest);
  size_t first_hop = hops->count;
  int64_t total = 0;
  while (pending->count && total >= 0) {
    ts_node *next = pending->items;
    TS_EACH(dest, pending) {
      int further = distance(router->device, source, *dest) - distance(router->device, source, *next);
      next = (far_first ? further > 0 : further < 0) ? dest : next;
    }
    ts_node target = *next;
    *next = pending->items[--pending->count];
    int64_t cost = connect(&(quest){router, net, hops, &target, 1}, source, first_hop);
    total = cost < 0 ? -1 : total + cost;
  }
  pending->count = 0;
  return total;
}

// Follows a source's hops until they branch.
static void extend_trunk(ts_router *router, ts_hops *hops, size_t first_hop, ts_node slave) {
  while (slave != TS_NO_NODE) {
    const ts_hop *only = NULL;
    for (size_t i = first_hop; i < hops->count; i++)
      if (hops->items[i].slave == slave) {
        if (only)
          return;
        only = &hops->items[i];
      }
    if (!only)
      return;
    TS_PUSH(router->arena, &router->search->trunk, only->master);
    slave = only->link;
  }
}

static int64_t build_tree(ts_router *router, const ts_net *net, ts_hops *hops, bool far_first) {
  ts_nodes *trunk = &router->search->trunk;
  router->search->tree++;
  hops->count = trunk->count = 0;
  int64_t total = 0;
  TS_EACH(source, &net->sources) {
    size_t first_hop = hops->count;
    int64_t cost =
        trunk->count ? connect(&(quest){router, net, hops, trunk->items, trunk->count}, *source, first_hop) : -1;
    if (cost < 0)
      cost = connect_all(router, net, hops, *source, far_first);
    if (cost < 0)
      return -1;
    total += cost;
    if (source != TS_LAST(&net->sources))
      extend_trunk(router, hops, first_hop, *source);
  }
  return total;
}

int64_t ts_search_net(ts_router *router, const ts_net *net, ts_hops *hops) {
  if (!router->search) {
    router->search = TS_NEW(router->arena, ts_search);
    router->search->nodes = TS_NEW_ARRAY(router->arena, node_state, ts_tile_count(router->device) * TS_NODES_PER_TILE);
  }
  int64_t cost = build_tree(router, net, hops, false);
  if (net->dests.count == 1)
    return cost;
  // Neither order of destinations always gives the smaller tree.
  ts_hops *other = &router->search->other_tree;
  int64_t other_cost = build_tree(router, net, other, true);
  if (other_cost < 0 || (cost >= 0 && cost <= other_cost))
    return cost;
  ts_hops spare = *hops;
  *hops = *other;
  *other = spare;
  return other_cost;
}
