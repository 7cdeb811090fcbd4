// Checks a device's traces, and routes them to a shim if a sequence asks for them with aie.trace.host_config.
#include "compiler/sequence/trace.h"

enum { PREFERRED_CHANNEL = 1, MOST_COLUMNS = 64 };

typedef struct survey {
  TS_VEC(ts_op *) traces, hosts, trace_sources;
  uint32_t packet_ids;
  uint8_t receiving[MOST_COLUMNS]; // a bit for each S2MM channel of that column's shim
} survey;

static void note_receiver(survey *s, const ts_op *on_tile, ts_port port) {
  ts_coord at = ts_coord_of(on_tile);
  if (at.row == 0 && port.bundle == TS_BUNDLE_DMA && port.channel < TS_MAX_CHANNELS)
    s->receiving[at.column] |= 1 << port.channel;
}

static void survey_device(ts_op *device, survey *s) {
  ts_arena *arena = device->ir->arena;
  for (ts_op *op = ts_walk(device, device); op;
       op = op->kind == TS_OP_AIE_CORE ? ts_walk_over(op, device) : ts_walk(op, device)) {
    if (op->kind == TS_OP_AIE_TRACE || op->kind == TS_OP_AIE_TRACE_CONFIG)
      TS_PUSH(arena, &s->traces, op);
    else if (op->kind == TS_OP_AIE_TRACE_HOST_CONFIG)
      TS_PUSH(arena, &s->hosts, op);
    else if (op->kind == TS_OP_AIE_PACKET_FLOW || op->kind == TS_OP_AIE_TRACE_PACKET)
      s->packet_ids |= 1u << ts_get_int(op, op->kind == TS_OP_AIE_PACKET_FLOW ? "ID" : "id", 0) % TS_PACKET_IDS;
    else if (op->kind == TS_OP_AIE_FLOW)
      note_receiver(s, ts_get_operand(op, "dest")->op, ts_get_port(op, "dest_"));
    else if (op->kind == TS_OP_AIE_PACKET_DEST)
      note_receiver(s, op, ts_get_port(op, ""));
    else if (op->kind == TS_OP_AIE_PACKET_SOURCE && ts_get_port(op, "").bundle == TS_BUNDLE_TRACE)
      TS_PUSH(arena, &s->trace_sources, op);
  }
}

// The column asked for, or the nearest one with a channel to spare.
static bool choose_shim(const ts_op *host, const survey *s, int *column, int *channel, ts_diags *diags) {
  const ts_device *device = ts_device_of(host);
  int64_t wanted = ts_get_int(host, "egress_shim_col", 0);
  if (wanted < 0 || wanted >= device->columns)
    return ts_error(diags, host->loc, "%s has no column %d to receive the trace", device->name, (int)wanted);
  for (int step = 0; step < 2 * device->columns; step++) {
    *column = (int)wanted + (step % 2 ? step / 2 + 1 : -step / 2);
    if (*column < 0 || *column >= device->columns || ts_tile_kind_at(device, (ts_coord){*column, 0}) != TS_TILE_SHIM)
      continue;
    *channel = s->receiving[*column] >> PREFERRED_CHANNEL & 1 ? !PREFERRED_CHANNEL : PREFERRED_CHANNEL;
    if (!(s->receiving[*column] >> *channel & 1))
      return true;
  }
  return ts_error(diags, host->loc, "no shim tile has an S2MM channel left to receive the trace");
}

static ts_value *shim_tile(ts_op *device, int column) {
  TS_EACH_OP(op, ts_body(device)) {
    if (op->kind == TS_OP_AIE_TILE && ts_coord_equal(ts_coord_of(op), (ts_coord){column, 0}))
      return ts_result(op);
  }
  ts_builder top = ts_before(ts_body(device)->first);
  return ts_result(ts_build_tile(&top, (ts_coord){column, 0}));
}

static bool give_packet_id(ts_op *trace, ts_trace_unit unit, survey *s, int64_t *id, ts_diags *diags) {
  ts_op *packet = ts_find_op(ts_body(trace), TS_OP_AIE_TRACE_PACKET);
  if (!packet) {
    ts_builder end = ts_at_end(ts_body(trace), trace->loc);
    packet = TS_BUILD(&end, TS_OP_AIE_TRACE_PACKET, NULL);
    ts_set_int(packet, "type", unit);
  }
  if (!ts_has_attr(packet, "id")) {
    if ((s->packet_ids | 1) == UINT32_MAX)
      return ts_error(diags, trace->loc, "all %d packet ids are taken, so this trace can have none", TS_PACKET_IDS);
    ts_set_int(packet, "id", __builtin_ctz(~(s->packet_ids | 1)));
  }
  *id = ts_get_int(packet, "id", 0);
  s->packet_ids |= 1u << *id;
  return true;
}

static void add_flow(ts_op *trace, int64_t id, ts_port source, ts_value *shim, int channel) {
  ts_builder after = ts_at_end(trace->block, trace->loc);
  ts_op *flow = TS_BUILD(&after, TS_OP_AIE_PACKET_FLOW, NULL);
  ts_set_int(flow, "ID", id);
  ts_set_bool(flow, "keep_pkt_header", true);
  ts_builder inside = ts_at_end(ts_body(flow), trace->loc);
  ts_set_port(TS_BUILD(&inside, TS_OP_AIE_PACKET_SOURCE, NULL, ts_operand(trace, 0)), "", source);
  ts_set_port(TS_BUILD(&inside, TS_OP_AIE_PACKET_DEST, NULL, shim), "", (ts_port){TS_BUNDLE_DMA, channel});
}

// The design's own flow from a trace port, as the destination that it names first.
static const ts_op *routed_to(const survey *s, ts_coord tile, ts_port port) {
  TS_EACH(source, &s->trace_sources) {
    if (ts_coord_equal(ts_coord_of(*source), tile) && ts_get_port(*source, "").channel == port.channel)
      return ts_find_op((*source)->block, TS_OP_AIE_PACKET_DEST);
  }
  return NULL;
}

bool ts_add_trace_flows(ts_op *device, ts_diags *diags) {
  survey s = {0};
  survey_device(device, &s);
  int column = -1, channel = 0;
  TS_EACH(trace, &s.traces) {
    ts_trace_setup setup;
    int64_t id = 0;
    if (!ts_read_trace(*trace, &setup, diags))
      return false;
    if (!s.hosts.count || (*trace)->kind != TS_OP_AIE_TRACE)
      continue;
    ts_port source = {TS_BUNDLE_TRACE, setup.unit == TS_UNIT_MEMORY};
    const ts_op *destination = routed_to(&s, setup.tile, source);
    if (destination && column < 0 && ts_coord_of(destination).row == 0)
      column = ts_coord_of(destination).column, channel = ts_get_port(destination, "").channel;
    if (destination)
      continue;
    if ((column < 0 && !choose_shim(s.hosts.items[0], &s, &column, &channel, diags)) ||
        !give_packet_id(*trace, setup.unit, &s, &id, diags))
      return false;
    add_flow(*trace, id, source, shim_tile(device, column), channel);
  }
  TS_EACH(host, &s.hosts) {
    if (column >= 0) {
      ts_set_int(*host, "shim_col", column);
      ts_set_int(*host, "shim_channel", channel);
    }
  }
  return true;
}
