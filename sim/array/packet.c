#include "sim/array/job.h"
#include "sim/array/names.h"

uint32_t ts_packet_masters(const ts_tile *tile, int port, uint32_t id, uint32_t *arbiter) {
  const ts_register_map *map = tile->registers;
  const ts_switch *ports = tile->stream_switch;
  for (int i = 0; i < TS_SLOTS_PER_PORT; i++) {
    uint32_t slot = ports->slots[port][i];
    if (!ts_field_get(map, TS_SLOT_ENABLE, slot) ||
        ((id ^ ts_field_get(map, TS_SLOT_ID, slot)) & ts_field_get(map, TS_SLOT_MASK, slot)))
      continue;
    *arbiter = ts_field_get(map, TS_SLOT_ARBITER, slot);
    uint32_t wanted = ts_field_mask(map, TS_PORT_ENABLE) | ts_field_mask(map, TS_PORT_PACKET) |
                      ts_field_put(map, TS_MASTER_ARBITER, *arbiter) |
                      ts_field_put(map, TS_MASTER_MSELS, 1u << ts_field_get(map, TS_SLOT_MSEL, slot));
    uint32_t compared = wanted | ts_field_mask(map, TS_MASTER_ARBITER), masters = 0;
    for (int master = 0; master < tile->model->port_count[TS_MASTER]; master++)
      masters |= (uint32_t)((ports->masters[master] & compared) == wanted) << master;
    return *arbiter < TS_ARBITERS ? masters : 0;
  }
  return 0;
}

static void forward(ts_array *array, ts_router *router, ts_router_state state) {
  bool header = state == TS_ROUTER_HEADER;
  router->state = state;
  ts_set_activity(array, &router->actor, TS_STREAMING, &router->mover);
  ts_job job = {header ? 1 : TS_OPEN_ENDED, NULL, router->outputs, header ? router->keep_count : router->output_count,
                .until_tlast = true};
  ts_job_start(array, &router->mover, job, array->now);
}

static void grant(ts_array *array, ts_router *router) {
  router->arbiter->holder = router;
  router->arbiter->last_port = router->port;
  router->arbiter->waiting &= ~(1u << router->port);
  forward(array, router, router->keep_count < router->output_count ? TS_ROUTER_HEADER : TS_ROUTER_PAYLOAD);
}

static TS_NEVER_INLINE bool choose_outputs(ts_array *array, ts_router *router) {
  ts_tile *tile = router->actor.tile;
  ts_switch *ports = tile->stream_switch;
  uint32_t arbiter, masters = ts_packet_masters(tile, router->port, ts_packet_id(router->header), &arbiter);
  if (!masters) {
    const ts_actor *sender = ts_sender(&router->mover);
    return ts_array_fault(array, "unroutable-packet", ts_actor_loc(array, sender),
                          "a packet with id %u from %s has no route at %s: its header is 0x%08x",
                          ts_packet_id(router->header), ts_actor_name(array, sender),
                          ts_actor_name(array, &router->actor), router->header);
  }
  router->output_count = 0;
  for (uint32_t drop = 0; drop < 2; drop++) {
    router->keep_count = router->output_count;
    for (uint32_t left = masters; left; left &= left - 1)
      if (ts_field_get(tile->registers, TS_MASTER_DROP_HEADER, ports->masters[__builtin_ctz(left)]) == drop)
        router->outputs[router->output_count++] = ports->pipes[__builtin_ctz(left)];
  }
  router->arbiter = &ports->arbiters[arbiter];
  return true;
}

static void route(ts_array *array, ts_router *router) {
  router->header = ts_mover_peeked(&router->mover);
  uint64_t key = (uint64_t)router->actor.tile->stream_switch->version << 32 | ts_packet_id(router->header);
  if (key != router->routed_for && !choose_outputs(array, router))
    return;
  router->routed_for = key;
  if (!router->arbiter->holder) {
    grant(array, router);
    return;
  }
  router->state = TS_ROUTER_QUEUED;
  router->arbiter->waiting |= 1u << router->port;
  ts_set_activity(array, &router->actor, TS_WAIT_ARBITER, router->arbiter);
}

static void end_packet(ts_array *array, ts_router *router) {
  ts_arbiter *arbiter = router->arbiter;
  arbiter->holder = NULL;
  if (arbiter->waiting) {
    arbiter->last_port = (int)(ts_jittered(array, arbiter->last_port) % TS_MAX_PORTS);
    uint32_t later = arbiter->waiting & ~((2u << arbiter->last_port) - 1);
    grant(array, router->actor.tile->stream_switch->routers[__builtin_ctz(later ? later : arbiter->waiting)]);
  }
  router->state = TS_ROUTER_IDLE;
  ts_router_listen(array, router);
}

static void step(ts_array *array, ts_actor *actor) {
  ts_router *router = (ts_router *)actor;
  ts_job_finish(array, &router->mover);
  if (router->state == TS_ROUTER_PEEKING)
    route(array, router);
  else if (router->mover.met_tlast)
    end_packet(array, router);
  else
    forward(array, router, TS_ROUTER_PAYLOAD);
}

void ts_router_listen(ts_array *array, ts_router *router) {
  if (router->state != TS_ROUTER_IDLE)
    return;
  router->state = TS_ROUTER_PEEKING;
  ts_set_activity(array, &router->actor, TS_IDLE, NULL);
  ts_job_start(array, &router->mover, (ts_job){.peek = true}, array->now);
}

void ts_router_reset(ts_array *array, ts_router *router) {
  if (router->mover.active)
    ts_job_cancel(array, &router->mover);
  router->state = TS_ROUTER_IDLE;
  ts_set_activity(array, &router->actor, TS_IDLE, NULL);
  ts_wake(array, &router->actor, TS_NEVER);
}

ts_router *ts_router_at(ts_array *array, ts_tile *tile, int port) {
  ts_router **slot = &tile->stream_switch->routers[port];
  if (!*slot) {
    ts_router *router = *slot = TS_NEW(&array->arena, ts_router);
    ts_actor_init(array, &router->actor, TS_ACTOR_ROUTER, tile, port, step);
    ts_mover_init(array, &router->mover, &router->actor, true);
    router->port = port;
  }
  return *slot;
}
