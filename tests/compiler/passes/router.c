#include "compiler/passes/route/router.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static ts_arena arena;
static ts_diags diags;

static void clean_up(void) {
  ts_arena_free(&arena);
  ts_diags_free(&diags);
}
TestSuite(router, .fini = clean_up);

static ts_node dma(const ts_device *device, ts_port_side side, int column, int row, int channel) {
  ts_port port = {TS_BUNDLE_DMA, channel};
  return ts_node_at(device, (ts_coord){column, row}, side,
                    row ? port : (ts_port){TS_BUNDLE_SOUTH, ts_shim_mux_south(side, port)});
}

static ts_node random_dma(const ts_device *device, ts_port_side side, uint64_t *seed) {
  ts_coord at = {(int)(ts_random(seed) % (uint64_t)TS_MIN(device->columns, 8)),
                 (int)(ts_random(seed) % (uint64_t)device->rows)};
  return dma(device, side, at.column, at.row, (int)(ts_random(seed) % 2));
}

// Routes, checks, confirms that every setting is one that the switch can make, and counts the links between switches.
static int route(const ts_device *device, const ts_flows *flows, ts_fabric *routed) {
  ts_fabric empty = ts_fabric_new(&arena, device);
  *routed = ts_fabric_new(&arena, device);
  if (!ts_route_flows(routed, flows, &diags))
    return -1;
  cr_assert(ts_check_routes(&empty, routed, flows, &diags), "%s", diags.list.items[0].message);
  int links = 0;
  for (ts_node node = 0; node < ts_tile_count(device) * TS_NODES_PER_TILE; node++) {
    if (ts_node_index(node) >= TS_MAX_PORTS)
      continue;
    const ts_master_setting *master = ts_fabric_master(routed, node);
    links += master->mode != TS_PORT_OFF && ts_node_across(device, TS_MASTER, node) != TS_NO_NODE;
    if (master->mode == TS_PORT_CIRCUIT)
      cr_assert(ts_connection_is_legal(device, ts_tile_coord(device, ts_node_tile(node)),
                                       ts_node_port(device, TS_SLAVE, ts_node_of(ts_node_tile(node), master->slave)),
                                       ts_node_port(device, TS_MASTER, node)));
    const ts_slave_setting *slave = ts_fabric_slave(routed, node);
    uint32_t matched = 0;
    for (int slot = 0; slot < slave->rule_count; slot++) {
      uint32_t ids = ts_matching_ids(slave->rules[slot].id, slave->rules[slot].mask);
      cr_assert_not(ids & matched, "one rule shadows another");
      matched |= ids;
    }
  }
  return links;
}

static bool conflicts(const ts_flows *flows, ts_flow flow) {
  TS_EACH(other, flows)
    if ((other->source == flow.source && !other->ids != !flow.ids) ||
        (other->dest == flow.dest && !(other->ids && flow.ids)))
      return true;
  return false;
}

Test(router, random_circuits_and_packets_reach_exactly_their_destinations) {
  static const char *const names[] = {"npu1", "npu2", "xcve2802", "xcvc1902", "xcve3858"};
  uint64_t seed = 3;
  for (size_t trial = 0; trial < 40; trial++) {
    const ts_device *device = ts_device_named(names[trial % TS_COUNT(names)]);
    ts_flows flows = {0};
    for (int i = 0; i < 24; i++) {
      ts_flow flow = {random_dma(device, TS_SLAVE, &seed), random_dma(device, TS_MASTER, &seed)};
      flow.ids = ts_random(&seed) % 2 ? 1U << ts_random(&seed) % 6 : 0;
      if (i && ts_random(&seed) % 3 == 0)
        flow.source = TS_LAST(&flows)->source;
      if (!conflicts(&flows, flow))
        TS_PUSH(&arena, &flows, flow);
    }
    ts_fabric routed;
    cr_assert_geq(route(device, &flows, &routed), 0, "trial %zu: %s", trial, diags.list.items[0].message);
  }
}

Test(router, a_broadcast_down_a_column_takes_one_link_for_each_row) {
  const ts_device *npu = ts_device_named("npu1");
  ts_flows flows = {0};
  for (int row = 2; row < 6; row++)
    TS_PUSH(&arena, &flows, (ts_flow){dma(npu, TS_SLAVE, 1, 0, 0), dma(npu, TS_MASTER, 1, row, 0)});
  ts_fabric routed;
  cr_assert_eq(route(npu, &flows, &routed), 5);
}

Test(router, packets_with_one_id_and_one_destination_join) {
  const ts_device *npu = ts_device_named("npu1_1col");
  ts_flows flows = {0};
  for (int source = 0; source < 8; source++)
    TS_PUSH(&arena, &flows,
            (ts_flow){dma(npu, TS_SLAVE, 0, 2 + source / 2, source % 2), dma(npu, TS_MASTER, 0, 0, 0), 1});
  ts_fabric routed;
  cr_assert_eq(route(npu, &flows, &routed), 5);
}

Test(router, six_ways_at_one_switch_need_two_links_into_it) {
  const ts_device *npu = ts_device_named("npu1_1col");
  ts_flows flows = {0};
  for (int channel = 0; channel < 6; channel++)
    TS_PUSH(&arena, &flows, (ts_flow){dma(npu, TS_SLAVE, 0, 0, 0), dma(npu, TS_MASTER, 0, 1, channel), 1U << channel});
  ts_fabric routed;
  int links = route(npu, &flows, &routed);
  cr_assert_eq(links, 2, "%d links", links);
  unsigned arbiters = 0;
  for (int channel = 0; channel < 6; channel++)
    arbiters |= 1U << ts_fabric_master(&routed, dma(npu, TS_MASTER, 0, 1, channel))->arbiter;
  cr_assert_eq(__builtin_popcount(arbiters), 6, "no arbiter is shared while another is free");
}

Test(router, unrelated_packets_share_a_link_only_when_they_must) {
  const ts_device *npu = ts_device_named("npu1_1col");
  ts_flows flows = {0};
  ts_fabric routed;
  for (int i = 0; i < 5; i++) {
    TS_PUSH(&arena, &flows, (ts_flow){dma(npu, TS_SLAVE, 0, 2 + i / 2, i % 2), dma(npu, TS_MASTER, 0, 1, i), 1U << i});
    int links = route(npu, &flows, &routed);
    cr_assert_eq(links, ((int[]){1, 2, 4, 6, 8})[i], "%d links for %d flows", links, i + 1);
  }
}

Test(router, too_many_circuits_name_the_bottleneck) {
  const ts_device *npu = ts_device_named("npu1_1col");
  ts_flows flows = {0};
  for (int i = 0; i < 5; i++)
    TS_PUSH(&arena, &flows, (ts_flow){dma(npu, TS_SLAVE, 0, 2 + i / 2, i % 2), dma(npu, TS_MASTER, 0, 1, i)});
  ts_fabric routed;
  cr_assert_eq(route(npu, &flows, &routed), -1);
  cr_assert_not_null(strstr(diags.list.items[0].message, "tile (0, 2) to the South than its 4 links"));
}

Test(router, the_check_finds_a_lost_and_a_stray_stream) {
  const ts_device *npu = ts_device_named("npu1");
  ts_flows flows = {0};
  TS_PUSH(&arena, &flows, (ts_flow){dma(npu, TS_SLAVE, 0, 2, 0), dma(npu, TS_MASTER, 2, 2, 0)});
  ts_fabric routed, empty = ts_fabric_new(&arena, npu);
  route(npu, &flows, &routed);
  ts_node dest = flows.items[0].dest;
  ts_master_setting *masters = ts_fabric_switch(&routed, ts_node_tile(dest))->masters + ts_node_index(dest);
  masters[1] = masters[0];
  cr_assert_not(ts_check_routes(&empty, &routed, &flows, &diags));
  masters[0].mode = masters[1].mode = TS_PORT_OFF;
  cr_assert_not(ts_check_routes(&empty, &routed, &flows, &diags));
}
