// From switch registers to pipes: follows each source through the circuit connections to everything that reads it.
// A connection that leads nowhere ends in a reader that never reads, so the stream fills up and stalls.
#include "sim/array/array.h"
#include "sim/array/trace/tracer.h"

typedef struct path {
  ts_array *array;
  ts_pipe *pipe;
  uint32_t cycles, beats;
} path;

#define THROUGH(trail, stage)                                                                                          \
  ((trail).cycles += (trail).array->timing->stage.cycles, (trail).beats += (trail).array->timing->stage.beats)

static void end_at(path trail, ts_mover *reader, uint32_t more_words) {
  uint32_t shift = trail.array->tick_shift;
  ts_pipe_attach(trail.array, trail.pipe, reader, trail.cycles << shift, (trail.beats << shift) + more_words);
}

static void dead_end(path trail, ts_tile *tile, ts_port_side side, int index) {
  ts_mover **slot = &ts_switch_at(trail.array, tile)->dead_ends[side][index];
  if (!*slot)
    ts_mover_init(trail.array, *slot = TS_NEW(&trail.array->arena, ts_mover), NULL, true);
  end_at(trail, *slot, 0);
}

static bool is_on(const ts_tile *tile, uint32_t port_register, bool packet) {
  return ts_field_get(tile->registers, TS_PORT_ENABLE, port_register) &&
         ts_field_get(tile->registers, TS_PORT_PACKET, port_register) == packet;
}

int ts_circuit_source(const ts_tile *tile, int master) {
  uint32_t setting = tile->stream_switch->masters[master];
  return is_on(tile, setting, false) ? (int)ts_field_get(tile->registers, TS_MASTER_SLAVE, setting) : -1;
}

// A shim's channels are behind its multiplexers.
int ts_dma_channel_at_port(const ts_tile *tile, ts_port_side side, ts_port port) {
  if (tile->kind != TS_TILE_SHIM)
    return port.bundle == TS_BUNDLE_DMA ? port.channel : -1;
  bool selected = port.bundle == TS_BUNDLE_SOUTH &&
                  ts_shim_mux_selected(side, port.channel, tile->stream_switch->muxes[side]) == TS_BUNDLE_DMA;
  return selected ? ts_shim_mux_channel(side, TS_BUNDLE_DMA, port.channel) : -1;
}

static void enter(path trail, ts_tile *tile, int slave);

static void leave(path trail, ts_tile *tile, int master) {
  ts_array *array = trail.array;
  ts_port port, facing;
  ts_coord next;
  ts_port_at(tile->model, TS_MASTER, master, &port);
  ts_mover **end = &tile->stream_switch->ends[master];
  tile->stream_switch->carried[TS_MASTER][master] = trail.pipe;
  if (ts_port_across(array->device, tile->at, port, &next, &facing)) {
    ts_tile *neighbour = ts_tile_at(array, next);
    int slave = ts_port_index(neighbour->model, TS_SLAVE, facing);
    THROUGH(trail, neighbour_port);
    if (slave >= 0)
      enter(trail, neighbour, slave);
    else
      dead_end(trail, tile, TS_MASTER, master);
    return;
  }
  THROUGH(trail, local_port);
  int channel = ts_dma_channel_at_port(tile, TS_MASTER, port);
  if (channel >= 0) {
    end_at(trail, *end = &ts_channel_at(array, tile, TS_S2MM, channel)->mover, array->timing->s2mm_fifo_words);
  } else if (port.bundle == TS_BUNDLE_CORE) {
    end_at(trail, *end = &ts_core_unit_with_ports(array, tile)->inputs[port.channel], 0);
  } else if (port.bundle == TS_BUNDLE_CONTROL) {
    end_at(trail, &ts_control_port_at(array, tile)->input, 0);
  } else if (port.bundle == TS_BUNDLE_FIFO) {
    THROUGH(trail, switch_fifo);
    enter(trail, tile, ts_port_index(tile->model, TS_SLAVE, port));
  } else {
    dead_end(trail, tile, TS_MASTER, master);
  }
}

// Each master port has one slave, so the connections from a source form a tree.
static void enter(path trail, ts_tile *tile, int slave) {
  ts_switch *ports = ts_switch_at(trail.array, tile);
  ports->carried[TS_SLAVE][slave] = trail.pipe;
  THROUGH(trail, slave_port);
  if (is_on(tile, ports->slaves[slave], true)) {
    end_at(trail, &ts_router_at(trail.array, tile, slave)->mover, 0);
    return;
  }
  bool connected = false;
  for (int master = 0; is_on(tile, ports->slaves[slave], false) && master < tile->model->port_count[TS_MASTER];
       master++)
    if (ts_circuit_source(tile, master) == slave) {
      leave(trail, tile, master);
      connected = true;
    }
  if (!connected)
    dead_end(trail, tile, TS_SLAVE, slave);
}

// The pipe of the part that feeds a slave port, or NULL.
static ts_pipe *source_at(ts_array *array, ts_tile *tile, int slave) {
  ts_port port;
  ts_port_at(tile->model, TS_SLAVE, slave, &port);
  int channel = ts_dma_channel_at_port(tile, TS_SLAVE, port);
  if (channel >= 0)
    return ts_channel_at(array, tile, TS_MM2S, channel)->pipe;
  if (port.bundle == TS_BUNDLE_CORE)
    return ts_core_unit_with_ports(array, tile)->pipes[port.channel];
  if (port.bundle == TS_BUNDLE_TRACE)
    return ts_trace_pipe(tile, port.channel);
  return port.bundle == TS_BUNDLE_CONTROL ? ts_control_port_at(array, tile)->pipe : NULL;
}

static void trace_tile(ts_array *array, ts_tile *tile) {
  ts_switch *ports = tile->stream_switch;
  for (int slave = 0; slave < tile->model->port_count[TS_SLAVE]; slave++) {
    ts_pipe *pipe =
        ts_field_get(tile->registers, TS_PORT_ENABLE, ports->slaves[slave]) ? source_at(array, tile, slave) : NULL;
    if (pipe)
      enter((path){array, pipe}, tile, slave);
  }
  for (int master = 0; master < tile->model->port_count[TS_MASTER]; master++)
    if (is_on(tile, ports->masters[master], true)) {
      if (!ports->pipes[master])
        ports->pipes[master] = ts_pipe_create(array, NULL);
      ports->pipes[master]->tile = tile;
      ports->pipes[master]->master = master;
      leave((path){array, ports->pipes[master]}, tile, master);
    }
}

static bool is_attached(const ts_mover *mover) {
  TS_EACH(reader, &mover->input->readers)
    if (*reader == mover)
      return true;
  return false;
}

// Words in flight survive on a connection that is traced again, and are lost with one that is not.
void ts_update_routes(ts_array *array) {
  if (!array->routes_stale)
    return;
  array->routes_stale = false;
  array->engine->settle(array);
  TS_EACH(mover, &array->movers)
    if ((*mover)->input)
      (*mover)->input->readers.count = 0;
  for (int i = 0; i < ts_tile_count(array->device); i++)
    if (array->tiles[i] && array->tiles[i]->stream_switch)
      trace_tile(array, array->tiles[i]);
  TS_EACH(each, &array->movers) {
    ts_mover *mover = *each;
    if (mover->input && !is_attached(mover))
      mover->input = NULL;
    if (mover->input && mover->actor && mover->actor->kind == TS_ACTOR_ROUTER)
      ts_router_listen(array, (ts_router *)mover->actor);
    if (mover->input && mover->actor && mover->actor->kind == TS_ACTOR_CONTROL_PORT)
      ts_control_port_listen(array, (ts_control_port *)mover->actor);
  }
  array->engine->resume(array);
}
