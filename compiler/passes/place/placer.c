// Each tile in turn takes its best position, and tiles then move or swap while that helps. If a rule is still broken,
// simulated annealing from a fixed seed looks further.
#include "compiler/passes/place/placer.h"

#include <math.h>
#include <stdlib.h>

enum {
  HOP_COST = 10,
  COMPANY_COST = 6,    // for each other logical tile on the same memory tile or shim: they share its bandwidth
  SPILL_COST = 200,    // for each eighth of a memory tile that must go to a neighbour
  BROKEN_COST = 10000, // for each broken rule
  MOST_SWEEPS = 4,
  MOST_CANDIDATES = 16, // the positions tried for a tile are those nearest to the tiles that it talks to
  ANNEALING_STEPS_PER_TILE = 4000,
  NOWHERE = -1,
};

typedef struct {
  ts_coord at;
  const ts_tile_model *model;
  int64_t cost;
  int tenants, last_tenant; // logical ones
  bool has_fixed_tile;
  int unpinned[2], pinned[2][TS_MAX_CHANNELS];
  int64_t bytes;
} site;

typedef TS_VEC(int) indices;

typedef struct {
  ts_placement *problem;
  const ts_device *device;
  site *sites;
  indices *nets_of, *sites_of; // by node
  indices movable;
  int64_t cost;
} placer;

static ts_coord coord_of(const placer *p, ts_place_end end) {
  return p->sites[p->problem->nodes.items[end.node].site].at;
}

static int missing_channels(const placer *p, int at) {
  const site *s = &p->sites[at];
  int missing = 0, channels = s->model->channels;
  for (int direction = 0; direction < 2; direction++) {
    int needed = s->unpinned[direction];
    for (int channel = 0; channel < TS_MAX_CHANNELS; channel++) {
      needed += s->pinned[direction][channel] > 0;
      missing += TS_MAX(s->pinned[direction][channel] - 1, 0);
    }
    missing += TS_MAX(needed - channels, 0);
  }
  return missing;
}

static void recount_site(placer *p, int at) {
  site *s = &p->sites[at];
  int64_t company = (int64_t)s->tenants * (s->tenants - 1) / 2, capacity = s->model->memory_bytes;
  int64_t cost = (int64_t)missing_channels(p, at) * BROKEN_COST;
  cost += company * (s->model->program_bytes ? 4 * BROKEN_COST : COMPANY_COST);
  if (capacity && s->bytes > capacity)
    cost += SPILL_COST * (1 + (s->bytes - capacity) * 8 / capacity);
  p->cost += cost - s->cost;
  s->cost = cost;
}

static bool share_memory(const placer *p, ts_coord a, ts_coord b) {
  bool near = abs(a.column - b.column) + abs(a.row - b.row) <= 1;
  return near && (ts_window_of(p->device, a, b) >= 0 || ts_window_of(p->device, b, a) >= 0);
}

// Of a net whose ends are all placed.
static bool is_broken(const placer *p, const ts_place_net *net) {
  ts_coord a = coord_of(p, net->ends.items[0]), b = coord_of(p, *TS_LAST(&net->ends));
  switch (net->kind) {
  case TS_NET_SHARED: return !share_memory(p, a, b);
  case TS_NET_REACH: return ts_window_of(p->device, a, b) < 0 && !ts_coord_equal(a, b);
  case TS_NET_CASCADE:
    return !ts_coord_equal(b, (ts_coord){a.column + 1, a.row}) && !ts_coord_equal(b, (ts_coord){a.column, a.row - 1});
  default: return false;
  }
}

static void count_channel(placer *p, int at, int direction, int sign) {
  p->sites[at].unpinned[direction] += sign;
  recount_site(p, at);
}

// Adds (1) or takes back (-1) what a net costs with its ends where they are now.
static void count_net(placer *p, const ts_place_net *net, int sign) {
  ts_coord low = {INT32_MAX, INT32_MAX}, high = {0, 0};
  size_t placed = 0;
  TS_EACH(end, &net->ends) {
    if (p->problem->nodes.items[end->node].site == NOWHERE)
      continue;
    ts_coord at = coord_of(p, *end);
    low = (ts_coord){TS_MIN(low.column, at.column), TS_MIN(low.row, at.row)};
    high = (ts_coord){TS_MAX(high.column, at.column), TS_MAX(high.row, at.row)};
    placed++;
  }
  bool whole = placed == net->ends.count;
  if (placed == 0 || (whole && net->kind == TS_NET_SHAREABLE &&
                      share_memory(p, coord_of(p, net->ends.items[0]), coord_of(p, net->ends.items[1]))))
    return;
  int64_t span = high.column - low.column + high.row - low.row;
  p->cost += sign * (whole && is_broken(p, net) ? BROKEN_COST + span * BROKEN_COST / 16 : span * HOP_COST);
  if (whole && span == 0 && net->kind == TS_NET_STREAM && net->ends.items[0].node != TS_LAST(&net->ends)->node)
    p->cost += sign * SPILL_COST; // a tile can send to itself only between channels of one number
  if (!whole && net->kind == TS_NET_SHAREABLE)
    return;
  TS_EACH(end, &net->ends)
    if (end->needs_channel && p->problem->nodes.items[end->node].site != NOWHERE)
      count_channel(p, p->problem->nodes.items[end->node].site, end == net->ends.items ? TS_MM2S : TS_S2MM, sign);
}

static void count_node(placer *p, int index, int sign) {
  const ts_place_node *node = &p->problem->nodes.items[index];
  if (node->site == NOWHERE)
    return;
  site *s = &p->sites[node->site];

  s->tenants += node->logical ? sign : 0;
  s->last_tenant = sign > 0 ? index : s->last_tenant;
  s->bytes += sign * node->bytes;
  for (int direction = 0; direction < 2; direction++)
    for (int channel = 0; channel < TS_MAX_CHANNELS; channel++)
      s->pinned[direction][channel] += sign * (int)(node->pinned[direction] >> channel & 1);
  recount_site(p, node->site);
}

static void move(placer *p, int index, int to) {
  TS_EACH(net, &p->nets_of[index])
    count_net(p, &p->problem->nets.items[*net], -1);
  count_node(p, index, -1);
  p->problem->nodes.items[index].site = to;
  count_node(p, index, 1);
  TS_EACH(net, &p->nets_of[index])
    count_net(p, &p->problem->nets.items[*net], 1);
}

static bool may_sit(const placer *p, const ts_place_node *node, int at) {
  ts_coord coord = p->sites[at].at;
  bool exact = node->wanted.column >= 0 && node->wanted.row >= 0;
  return ts_tile_kind_at(p->device, coord) == node->kind &&
         (node->wanted.column < 0 || node->wanted.column == coord.column) &&
         (node->wanted.row < 0 || node->wanted.row == coord.row) &&
         (exact || node->kind != TS_TILE_CORE || !p->sites[at].has_fixed_tile);
}

// Moves a tile, and a core that is in its way to where it was; keeps that if it costs less than `allowed` more.
static bool try_move(placer *p, int index, int to, int64_t allowed) {
  const ts_place_node *nodes = p->problem->nodes.items;
  int from = nodes[index].site, other = p->sites[to].last_tenant;
  bool swaps = nodes[index].kind == TS_TILE_CORE && nodes[other].site == to && nodes[other].logical &&
               may_sit(p, &nodes[other], from);
  int64_t limit = p->cost + allowed;
  if (from == to)
    return false;
  move(p, index, to);
  if (swaps)
    move(p, other, from);
  if (p->cost < limit)
    return true;
  if (swaps)
    move(p, other, to);
  move(p, index, from);
  return false;
}

typedef struct {
  int items[MOST_CANDIDATES + 1];
  size_t count;
} candidates;

static candidates nearest_sites(const placer *p, int index, bool vacant) {
  const ts_place_node *nodes = p->problem->nodes.items;
  int64_t columns = 0, rows = 0, peers = 0, distances[MOST_CANDIDATES + 1];
  TS_EACH(net, &p->nets_of[index])
    TS_EACH(end, &p->problem->nets.items[*net].ends)
      if (end->node != index && nodes[end->node].site != NOWHERE) {
        columns += coord_of(p, *end).column;
        rows += coord_of(p, *end).row;
        peers++;
      }
  candidates best = {0};
  TS_EACH(at, &p->sites_of[index]) {
    ts_coord coord = p->sites[*at].at;
    int64_t distance = llabs(coord.column * peers - columns) + llabs(coord.row * peers - rows);
    if (vacant) // a site with tenants comes after every empty one
      distance += p->sites[*at].tenants * (int64_t)INT32_MAX * (nodes[index].kind == TS_TILE_CORE || peers == 0);
    size_t place = best.count;
    for (; place > 0 && distances[place - 1] > distance; place--) {
      distances[place] = distances[place - 1];
      best.items[place] = best.items[place - 1];
    }
    distances[place] = distance;
    best.items[place] = *at;
    best.count = TS_MIN(best.count + 1, MOST_CANDIDATES);
  }
  return best;
}

static void place_first_time(placer *p, int index) {
  candidates sites = nearest_sites(p, index, true);
  int best = NOWHERE;
  int64_t least = INT64_MAX;
  TS_EACH(at, &sites) {
    int tenant = p->sites[*at].last_tenant;
    move(p, index, *at);
    if (p->cost < least) {
      least = p->cost;
      best = *at;
    }
    p->sites[*at].last_tenant = tenant;
  }
  move(p, index, NOWHERE);
  move(p, index, best);
}

static void descend(placer *p) {
  bool better = true;
  for (int sweep = 0; better && sweep < MOST_SWEEPS; sweep++) {
    better = false;
    TS_EACH(index, &p->movable) {
      candidates sites = nearest_sites(p, *index, false);
      TS_EACH(at, &sites)
        better |= try_move(p, *index, *at, 0);
    }
  }
}

static void anneal(placer *p) {
  uint64_t seed = 0;
  size_t steps = ANNEALING_STEPS_PER_TILE * p->movable.count;
  for (size_t step = 0; step < steps; step++) {
    double temperature = BROKEN_COST * pow((double)HOP_COST / BROKEN_COST, (double)step / (double)steps);
    double luck = (double)(ts_random(&seed) >> 11 | 1) * 0x1p-53;
    int index = p->movable.items[ts_random(&seed) % p->movable.count];
    const indices *sites = &p->sites_of[index];
    try_move(p, index, sites->items[ts_random(&seed) % sites->count], (int64_t)(-temperature * log(luck)));
  }
}

static bool has_clash(const site *s) {
  for (int channel = 0; channel < TS_MAX_CHANNELS; channel++)
    if (s->pinned[TS_S2MM][channel] > 1 || s->pinned[TS_MM2S][channel] > 1)
      return true;
  return false;
}

static ts_place_failure first_failure(const placer *p) {
  const ts_placement *problem = p->problem;
  for (int i = (int)problem->nodes.count; i-- > 0;) {
    const ts_place_node *node = &problem->nodes.items[i];
    if (node->logical && node->kind == TS_TILE_CORE && p->sites[node->site].tenants > 1)
      return (ts_place_failure){TS_NO_SITE, i};
  }
  for (int i = 0; i < (int)problem->nets.count; i++)
    if (is_broken(p, &problem->nets.items[i]))
      return (ts_place_failure){TS_NET_BROKEN, i};
  for (int i = (int)problem->nodes.count; i-- > 0;)
    if (problem->nodes.items[i].logical && has_clash(&p->sites[problem->nodes.items[i].site]))
      return (ts_place_failure){TS_CHANNEL_CLASH, i};
  for (int i = (int)problem->nodes.count; i-- > 0;)
    if (problem->nodes.items[i].logical && missing_channels(p, problem->nodes.items[i].site))
      return (ts_place_failure){TS_NO_CHANNELS, i};
  return (ts_place_failure){TS_PLACED};
}

static void index_nets(ts_arena *scratch, placer *p) {
  for (int net = 0; net < (int)p->problem->nets.count; net++)
    TS_EACH(end, &p->problem->nets.items[net].ends) {
      indices *nets = &p->nets_of[end->node];
      if (nets->count == 0 || *TS_LAST(nets) != net)
        TS_PUSH(scratch, nets, net);
    }
}

ts_place_failure ts_place(ts_arena *scratch, ts_placement *placement) {
  int count = (int)placement->nodes.count, tiles = ts_tile_count(placement->device), free_cores = 0;
  ts_place_node *nodes = placement->nodes.items;
  placer p = {placement, placement->device, TS_NEW_ARRAY(scratch, site, tiles), TS_NEW_ARRAY(scratch, indices, count),
              TS_NEW_ARRAY(scratch, indices, count)};
  index_nets(scratch, &p);
  for (int i = 0; i < count; i++) {
    nodes[i].site = NOWHERE;
    if (!nodes[i].logical)
      p.sites[ts_tile_index(p.device, nodes[i].wanted)].has_fixed_tile = true;
  }
  for (int at = 0; at < tiles; at++) {
    p.sites[at].at = ts_tile_coord(p.device, at);
    p.sites[at].model = ts_tile_model_at(p.device, p.sites[at].at);
    free_cores += ts_tile_kind_at(p.device, p.sites[at].at) == TS_TILE_CORE;
  }
  for (int i = 0; i < count; i++) {
    for (int at = 0; at < tiles; at++)
      if (may_sit(&p, &nodes[i], at))
        TS_PUSH(scratch, &p.sites_of[i], at);
    if (p.sites_of[i].count == 0 || (nodes[i].logical && nodes[i].kind == TS_TILE_CORE && --free_cores < 0))
      return (ts_place_failure){TS_NO_SITE, i};
    if (p.sites_of[i].count == 1)
      move(&p, i, p.sites_of[i].items[0]);
    else
      TS_PUSH(scratch, &p.movable, i);
  }
  TS_EACH(index, &p.movable)
    place_first_time(&p, *index);
  descend(&p);
  if (first_failure(&p).kind != TS_PLACED) {
    anneal(&p);
    descend(&p);
  }
  return first_failure(&p);
}
