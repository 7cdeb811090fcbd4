// What the parts of the router share.
#pragma once

#include "compiler/passes/route/router.h"

typedef struct ts_hop {
  ts_node slave, master;
  ts_node link; // the slave that the master leads to, if this hop claims that wire; else TS_NO_NODE
} ts_hop;
typedef TS_VEC(ts_hop) ts_hops;

typedef struct ts_net {
  ts_nodes sources, dests;
  uint32_t ids; // 0 for a circuit
  const ts_flow *flow;
  struct ts_net *group; // packet nets that meet at an end have the same one, and may share links
  ts_hops hops;
} ts_net;

// A wire between two switches, known by the slave that it enters.
typedef struct ts_link {
  TS_VEC(ts_net *) users;
  bool closed;      // the design has set it, or a flow starts or ends on it
  int32_t history;  // added to its cost
  int32_t crowding; // added for each net that it is shared with
} ts_link;

enum { TS_LINK_COST = 1000 };

typedef struct ts_router {
  ts_fabric *fabric; // the design's own settings
  ts_arena *arena;
  const ts_device *device;
  ts_diags *diags;
  TS_VEC(ts_net *) nets;
  ts_link *links;       // by node
  int64_t overlap_cost; // of each net that a link cannot be shared with; -1 forbids overlaps and ignores history
  bool share_widely;    // packets of different groups may share links
  struct ts_search *search;
} ts_router;

bool ts_gather_nets(ts_router *router, const ts_flows *flows);
const char *ts_net_name(const ts_router *router, const ts_net *net);
static inline bool ts_nets_collide(const ts_router *router, const ts_net *a, const ts_net *b) {
  return !a->ids || !b->ids || (a->ids & b->ids) || (a->group != b->group && !router->share_widely);
}

// Finds the cheapest tree it can for a net that claims no links. Returns its cost, or -1 if there is none.
int64_t ts_search_net(ts_router *router, const ts_net *net, ts_hops *hops);

// The tiles whose rules or arbiters do not suffice for the nets as they lie. Raises the costs that should relieve them.
ts_nodes ts_full_switches(ts_router *router);
// Adds the nets' settings to the fabric. No switch may be full.
void ts_set_switches(ts_router *router);
