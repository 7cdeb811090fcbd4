// Confirms a routing from its switch settings alone, with none of the router's reasoning.
#include "compiler/passes/route/router.h"
#include "support/map.h"

static bool check_stream(const ts_fabric *before, const ts_fabric *after, const ts_flows *flows, int id,
                         ts_diags *diags) {
  ts_arena *arena = after->arena;
  const ts_flow *first = flows->items;
  ts_nodes wanted = {0}, reached = {0}, reached_before = {0};
  TS_EACH(flow, flows)
    if (id < 0 || (flow->ids >> id & 1))
      TS_PUSH(arena, &wanted, flow->dest);
  ts_fabric_walk(after, first->source, id, &wanted, &reached);
  ts_fabric_walk(before, first->source, id, &wanted, &reached_before);
  TS_EACH(dest, &wanted)
    if (!ts_nodes_contain(&reached, *dest))
      return ts_bug(diags, first->loc, "the routed flow does not reach %s",
                    ts_node_name(arena, after->device, TS_MASTER, *dest));
  TS_EACH(end, &reached)
    if (!ts_nodes_contain(&wanted, *end) && !ts_nodes_contain(&reached_before, *end))
      return ts_bug(diags, first->loc, "the routed flow also reaches %s",
                    ts_node_name(arena, after->device, TS_MASTER, *end));
  return true;
}

bool ts_check_routes(const ts_fabric *before, const ts_fabric *after, const ts_flows *flows, ts_diags *diags) {
  ts_map by_source = {0};
  TS_VEC(ts_flows *) sources = {0};
  TS_EACH(flow, flows) {
    ts_flows **list = (ts_flows **)ts_map_slot_int(after->arena, &by_source, (uint64_t)flow->source);
    if (!*list) {
      *list = TS_NEW(after->arena, ts_flows);
      TS_PUSH(after->arena, &sources, *list);
    }
    TS_PUSH(after->arena, *list, *flow);
  }
  TS_EACH(list, &sources) {
    uint32_t ids = 0;
    TS_EACH(flow, *list)
      ids |= flow->ids;
    if (!ids && !check_stream(before, after, *list, -1, diags))
      return false;
    for (; ids; ids &= ids - 1)
      if (!check_stream(before, after, *list, __builtin_ctz(ids), diags))
        return false;
  }
  return true;
}
