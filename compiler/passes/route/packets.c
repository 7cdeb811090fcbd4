// From routed nets to switch settings. A circuit is one setting. A packet takes a rule at the slave, which names an
// arbiter and one of its four selections; every master that listens to that pair gets a copy. A master listens to one
// arbiter, and an arbiter serves one packet at a time, so masters share one only when they must.
#include "compiler/passes/route/nets.h"

enum { CROWDING_STEP = TS_LINK_COST / 4 };

// What one net does at one slave, and later what all nets with the same masters do there.
typedef struct {
  int slave;
  uint32_t masters, ids;
  const ts_net *net;
  int arbiter, msel;
} turn;
typedef TS_VEC(turn) turns;

static void add_hop(ts_arena *arena, turns *list, const ts_net *net, const ts_hop *hop) {
  for (size_t i = list->count; i-- > 0 && list->items[i].net == net;)
    if (list->items[i].slave == ts_node_index(hop->slave)) {
      list->items[i].masters |= 1U << ts_node_index(hop->master);
      return;
    }
  TS_PUSH(arena, list, (turn){ts_node_index(hop->slave), 1U << ts_node_index(hop->master), net->ids, net, -1});
}

static void merge_alike(turns *list) {
  size_t kept = 0;
  TS_EACH(item, list) {
    size_t at = 0;
    while (at < kept && (list->items[at].slave != item->slave || list->items[at].masters != item->masters))
      at++;
    if (at < kept)
      list->items[at].ids |= item->ids;
    else
      list->items[kept++] = *item;
  }
  list->count = kept;
}

// All masters that must share an arbiter with `masters`, because some packet goes to several of them.
static uint32_t tied_masters(const turns *list, uint32_t masters) {
  for (uint32_t before = 0; before != masters;) {
    before = masters;
    TS_EACH(item, list)
      masters |= item->masters & masters ? item->masters : 0;
  }
  return masters;
}

static const turn *first_to(const turns *list, uint32_t masters) {
  const turn *item = list->items;
  while (item->masters != masters)
    item++;
  return item;
}

static void find_taken_msels(const ts_switch *box, unsigned taken[TS_ARBITERS]) {
  for (int port = 0; port < TS_MAX_PORTS; port++) {
    if (box->masters[port].mode == TS_PORT_PACKETS)
      taken[box->masters[port].arbiter] |= box->masters[port].msels;
    for (int slot = 0; slot < box->slaves[port].rule_count; slot++)
      taken[box->slaves[port].rules[slot].arbiter] |= 1U << box->slaves[port].rules[slot].msel;
  }
}

// The arbiter that the design has given one of `masters`, or else the least used; -1 if the design's disagree.
static int choose_arbiter(const ts_switch *box, uint32_t masters, const unsigned taken[TS_ARBITERS]) {
  int chosen = -1;
  for (; masters; masters &= masters - 1) {
    const ts_master_setting *master = &box->masters[__builtin_ctz(masters)];
    if (master->mode == TS_PORT_OFF)
      continue;
    if (chosen >= 0 && chosen != master->arbiter)
      return -1;
    chosen = master->arbiter;
  }
  if (chosen >= 0)
    return chosen;
  for (int arbiter = chosen = 0; arbiter < TS_ARBITERS; arbiter++)
    if (__builtin_popcount(taken[arbiter]) < __builtin_popcount(taken[chosen]))
      chosen = arbiter;
  return chosen;
}

static bool assign_arbiter(ts_switch *box, turns *list, uint32_t tied, unsigned taken[TS_ARBITERS]) {
  int arbiter = choose_arbiter(box, tied, taken);
  if (arbiter < 0)
    return false;
  TS_EACH(item, list) {
    if (!(item->masters & tied))
      continue;
    const turn *first = first_to(list, item->masters);
    item->arbiter = arbiter;
    item->msel = first == item ? __builtin_ctz(~taken[arbiter]) : first->msel;
    if (item->msel >= TS_MSELS_PER_ARBITER)
      return false;
    taken[arbiter] |= 1U << item->msel;
    for (uint32_t masters = item->masters; masters; masters &= masters - 1) {
      ts_master_setting *master = &box->masters[__builtin_ctz(masters)];
      if (master->mode == TS_PORT_OFF)
        *master = (ts_master_setting){TS_PORT_PACKETS, .arbiter = (uint8_t)arbiter, .loc = item->net->flow->loc};
      master->msels |= 1U << item->msel;
    }
  }
  return true;
}

// Returns the masters that could not be served, or 0.
static uint32_t assign_arbiters(ts_switch *box, turns *list) {
  unsigned taken[TS_ARBITERS] = {0};
  find_taken_msels(box, taken);
  // Masters that are tied together may need several selections, so they choose first.
  for (int lone = 0; lone <= 1; lone++)
    TS_EACH(item, list) {
      uint32_t tied = item->arbiter < 0 ? tied_masters(list, item->masters) : 0;
      if (tied && (lone || __builtin_popcount(tied) > 1) && !assign_arbiter(box, list, tied, taken))
        return tied;
    }
  return 0;
}

// The narrowest of the rules that match the most of `wanted`, its lowest among them, and none of `foreign`.
static ts_rule best_rule(uint32_t wanted, uint32_t foreign) {
  uint32_t id = (uint32_t)__builtin_ctz(wanted), best = TS_PACKET_IDS - 1;
  int best_score = 0;
  for (uint32_t mask = 0; mask < TS_PACKET_IDS; mask++) {
    uint32_t ids = ts_matching_ids(id, mask);
    int score = __builtin_popcount(ids & wanted) * TS_PACKET_IDS + __builtin_popcount(mask);
    if (!(ids & foreign) && score > best_score) {
      best = mask;
      best_score = score;
    }
  }
  return (ts_rule){(uint8_t)(id & best), (uint8_t)best};
}

// No two rules of a slave match the same id, so their order never matters.
static bool add_rules(ts_slave_setting *slave, const turns *list, const turn *item) {
  uint32_t foreign = 0;
  TS_EACH(other, list)
    foreign |= other != item && other->slave == item->slave ? other->ids : 0;
  for (int slot = 0; slot < slave->rule_count; slot++)
    foreign |= ts_matching_ids(slave->rules[slot].id, slave->rules[slot].mask);
  slave->mode = TS_PORT_PACKETS;
  for (uint32_t wanted = item->ids; wanted;) {
    if ((wanted & foreign) || slave->rule_count == TS_SLOTS_PER_PORT)
      return false;
    ts_rule rule = best_rule(wanted, foreign);
    rule.arbiter = (uint8_t)item->arbiter;
    rule.msel = (uint8_t)item->msel;
    slave->rules[slave->rule_count++] = rule;
    foreign |= ts_matching_ids(rule.id, rule.mask);
    wanted &= ~foreign;
  }
  return true;
}

// Fewer nets should enter by the turn's slave, or they should leave by fewer masters.
static void relieve(ts_router *router, int tile, const turn *item) {
  ts_link *in = &router->links[ts_node_of(tile, item->slave)];
  in->crowding += CROWDING_STEP;
  if (in->users.count > 1)
    return;
  in->history += CROWDING_STEP;
  for (uint32_t masters = item->masters; masters; masters &= masters - 1) {
    ts_node out = ts_node_across(router->device, TS_MASTER, ts_node_of(tile, __builtin_ctz(masters)));
    if (out != TS_NO_NODE)
      router->links[out].history += CROWDING_STEP;
  }
}

static bool set_packet_switch(ts_router *router, ts_switch *box, int tile, turns *list) {
  merge_alike(list);
  uint32_t unserved = assign_arbiters(box, list);
  bool fits = !unserved;
  TS_EACH(item, list)
    if (unserved ? (item->masters & unserved) != 0 : !add_rules(&box->slaves[item->slave], list, item)) {
      relieve(router, tile, item);
      fits = false;
    }
  return fits;
}

static turns *turns_by_tile(ts_arena *arena, const ts_router *router) {
  turns *turns_at = TS_NEW_ARRAY(arena, turns, ts_tile_count(router->device));
  TS_EACH(net, &router->nets)
    for (size_t i = 0; (*net)->ids && i < (*net)->hops.count; i++)
      add_hop(arena, &turns_at[ts_node_tile((*net)->hops.items[i].slave)], *net, &(*net)->hops.items[i]);
  return turns_at;
}

ts_nodes ts_full_switches(ts_router *router) {
  ts_arena scratch = {0};
  ts_nodes full = {0};
  turns *turns_at = turns_by_tile(&scratch, router);
  for (int tile = 0; tile < ts_tile_count(router->device); tile++) {
    if (turns_at[tile].count == 0)
      continue;
    ts_switch trial = *ts_fabric_switch(router->fabric, tile);
    if (!set_packet_switch(router, &trial, tile, &turns_at[tile]))
      TS_PUSH(router->arena, &full, tile);
  }
  ts_arena_free(&scratch);
  return full;
}

void ts_set_switches(ts_router *router) {
  turns *turns_at = turns_by_tile(router->arena, router);
  for (int tile = 0; tile < ts_tile_count(router->device); tile++)
    if (turns_at[tile].count)
      set_packet_switch(router, ts_fabric_switch(router->fabric, tile), tile, &turns_at[tile]);
  TS_EACH(net, &router->nets)
    for (size_t i = 0; !(*net)->ids && i < (*net)->hops.count; i++) {
      const ts_hop *hop = &(*net)->hops.items[i];
      ts_switch *box = ts_fabric_switch(router->fabric, ts_node_tile(hop->slave));
      box->slaves[ts_node_index(hop->slave)].mode = TS_PORT_CIRCUIT;
      box->masters[ts_node_index(hop->master)] =
          (ts_master_setting){TS_PORT_CIRCUIT, (uint8_t)ts_node_index(hop->slave), .loc = (*net)->flow->loc};
    }
}
