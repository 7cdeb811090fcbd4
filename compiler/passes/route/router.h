// The router: from pairs of ports to switch settings. It knows nothing of the IR.
//
// Flows become nets (nets.c): a circuit's source with all its destinations, or packet ids that go to the same
// destinations. Each net is routed as a tree (search.c). Nets may overlap at first; overlapped links then grow dearer
// until every net has a way of its own (negotiate.c). Packet rules and arbiters are chosen last (packets.c), and a
// switch that runs out of them makes its links dearer too.
#pragma once

#include "compiler/passes/route/fabric.h"

typedef struct ts_flow {
  ts_node source, dest;
  uint32_t ids; // one bit for each packet id; 0 for a circuit
  ts_header_choice header;
  ts_loc loc;
  const char *name; // of its fifo, or NULL
} ts_flow;
typedef TS_VEC(ts_flow) ts_flows;

// Adds settings for `flows` to those that `fabric` already has.
bool ts_route_flows(ts_fabric *fabric, const ts_flows *flows, ts_diags *diags);

// Walks `after` and confirms that each source reaches the destinations of its flows, and besides them only what it
// reached in `before`.
bool ts_check_routes(const ts_fabric *before, const ts_fabric *after, const ts_flows *flows, ts_diags *diags);
