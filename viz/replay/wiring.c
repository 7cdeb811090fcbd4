// Reads the routes out of the switches. A packet route is followed with the ids that its source sends.
#include "viz/replay/observe.h"

typedef struct tracer {
  const ts_observation *seen;
  ts_moment *moment;
  ts_route route;
} tracer;

static ts_port port_of(const ts_tile *tile, ts_port_side side, int index) {
  ts_port port;
  ts_port_at(tile->model, side, index, &port);
  int channel = ts_dma_channel_at_port(tile, side, port);
  return channel < 0 ? port : (ts_port){TS_BUNDLE_DMA, channel};
}

static const ts_actor_state *actor_at_port(const ts_moment *moment, const ts_tile *tile, ts_direction direction,
                                           ts_port port) {
  const void *actor = port.bundle == TS_BUNDLE_DMA       ? (void *)tile->channels[direction][port.channel]
                      : port.bundle == TS_BUNDLE_CORE    ? (void *)tile->core
                      : port.bundle == TS_BUNDLE_CONTROL ? (void *)tile->control_port
                                                         : NULL;
  return ts_actor_state_of(moment, ts_key_of(actor));
}

static bool add_hop(tracer *trace, ts_hop hop) {
  TS_EACH(known, &trace->route.hops)
    if (hop.packet && memcmp(known, &hop, offsetof(ts_hop, packet)) == 0)
      return false;
  TS_PUSH(trace->seen->out, &trace->route.hops, hop);
  trace->moment->tiles[ts_tile_index(trace->moment->device, hop.at)].routed = true;
  return true;
}

static void enter(tracer *trace, const ts_tile *tile, int slave, uint32_t ids) {
  const ts_switch *ports = tile ? tile->stream_switch : NULL;
  if (!ports || slave < 0 || !ts_field_get(tile->registers, TS_PORT_ENABLE, ports->slaves[slave]))
    return;
  bool packet = ts_field_get(tile->registers, TS_PORT_PACKET, ports->slaves[slave]);
  uint32_t ids_to[TS_MAX_PORTS] = {0};
  for (uint32_t id = 0, arbiter; packet && id < TS_PACKET_IDS; id++)
    for (uint32_t masters = ids >> id & 1 ? ts_packet_masters(tile, slave, id, &arbiter) : 0; masters;
         masters &= masters - 1)
      ids_to[__builtin_ctz(masters)] |= 1u << id;
  for (int master = 0; master < tile->model->port_count[TS_MASTER]; master++) {
    if (!packet && ports->masters[master] && ts_circuit_source(tile, master) == slave)
      ids_to[master] = ids;
    if (!ids_to[master])
      continue;
    ts_port to = port_of(tile, TS_MASTER, master), facing;
    ts_coord next;
    if (!add_hop(trace, (ts_hop){tile->at, port_of(tile, TS_SLAVE, slave), to, packet}))
      continue;
    const ts_actor_state *sink = actor_at_port(trace->moment, tile, TS_S2MM, to);
    if (sink) {
      TS_PUSH(trace->seen->out, &trace->route.sinks, sink);
    } else if (ts_port_across(trace->moment->device, tile->at, to, &next, &facing)) {
      const ts_tile *neighbour = ts_tile_at(trace->seen->array, next);
      enter(trace, neighbour, ts_port_index(neighbour->model, TS_SLAVE, facing), ids_to[master]);
    } else if (to.bundle == TS_BUNDLE_FIFO) {
      enter(trace, tile, ts_port_index(tile->model, TS_SLAVE, to), ids_to[master]);
    }
  }
}

static void trace_source(const ts_observation *seen, ts_moment *moment, const ts_tile *tile, int slave) {
  ts_port port = port_of(tile, TS_SLAVE, slave);
  const ts_actor_state *source = actor_at_port(moment, tile, TS_MM2S, port);
  if (!source)
    return;
  const ts_channel *channel = port.bundle == TS_BUNDLE_DMA ? tile->channels[TS_MM2S][port.channel] : NULL;
  const ts_pipe *pipe = channel                         ? channel->pipe
                        : port.bundle == TS_BUNDLE_CORE ? tile->core->pipes[port.channel]
                                                        : tile->control_port->pipe;
  tracer trace = {seen, moment, {source, channel ? source->fifo : NULL, .mood = TS_MOOD_IDLE}};
  enter(&trace, tile, slave, channel && channel->walk.header ? 1u << ts_packet_id(channel->walk.header) : UINT32_MAX);
  if (!pipe || !trace.route.hops.count)
    return;
  TS_EACH(reader, &pipe->readers)
    if ((*reader)->taken < pipe->put)
      trace.route.mood = (*reader)->active && trace.route.mood != TS_MOOD_BLOCKED ? TS_MOOD_WORKING : TS_MOOD_BLOCKED;
  if (pipe->writer && pipe->writer->active && ts_stream_mood(seen->array, pipe->writer) != TS_MOOD_STARVED)
    trace.route.mood = ts_stream_mood(seen->array, pipe->writer);
  uint64_t cycles = seen->array->now - TS_MIN(seen->start, seen->array->now);
  trace.route.words = pipe->put;
  trace.route.load = TS_MIN((float)pipe->put / (float)((cycles + 1) << seen->array->tick_shift), 1);
  TS_PUSH(seen->out, &moment->routes, trace.route);
}

void ts_capture_routes(const ts_observation *seen, ts_moment *moment) {
  for (int i = 0; i < ts_tile_count(moment->device); i++) {
    const ts_tile *tile = seen->array->tiles[i];
    for (int slave = 0; tile && tile->stream_switch && slave < tile->model->port_count[TS_SLAVE]; slave++)
      if (tile->stream_switch->slaves[slave])
        trace_source(seen, moment, tile, slave);
  }
}
