// From the ops inside an aie.trace or aie.trace.config to register values.
#include "compiler/sequence/trace.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct reader {
  ts_trace_setup *setup;
  const ts_op *op;
  ts_diags *diags;
  int events;
} reader;

int ts_broadcast_event(ts_trace_unit unit, int channel) {
  return ts_trace_event_named(unit, unit == TS_UNIT_SHIM ? "BROADCAST_A_0" : "BROADCAST_0") + channel;
}

static bool set_field(const reader *r, const char *name, int64_t value) {
  const ts_trace_field *field = ts_trace_field_named(name);
  if (ts_failed(r->diags))
    return false;
  if (!field)
    return ts_error(r->diags, r->op->loc, "no trace register has a field '%s'", name);
  if (value < 0 || value >> field->width)
    return ts_error(r->diags, r->op->loc, "%" PRId64 " does not fit the %d bits of %s", value, field->width, name);
  r->setup->values[field->in] |= (uint32_t)value << field->lsb;
  r->setup->written[field->in] = true;
  return true;
}

static bool set_slot(const reader *r, const char *before, int64_t slot, const char *after, int64_t value) {
  char name[64];
  snprintf(name, sizeof name, "%s%d%s", before, (int)slot, after);
  return set_field(r, name, value);
}

static int event_of(const reader *r, const char *attribute) {
  const char *name = ts_get_text(r->op, attribute), *qualifier = strstr(name, "::");
  int number = ts_trace_event_named(r->setup->unit, qualifier ? qualifier + 2 : name);
  if (number < 0 && !ts_failed(r->diags))
    ts_error(r->diags, r->op->loc, "a %s has no trace event '%s'", ts_trace_unit_name(r->setup->unit), name);
  return number;
}

static int port_index(const reader *r, ts_port port, ts_port_side side) {
  int index = ts_port_index(ts_tile_model_at(ts_device_of(r->op), r->setup->tile), side, port);
  // A shim's DMA has no port of its own: it is behind one of the South ports.
  if (index < 0 && r->setup->unit == TS_UNIT_SHIM && port.bundle != TS_BUNDLE_SOUTH &&
      ts_shim_mux_south(side, port) >= 0)
    return port_index(r, (ts_port){TS_BUNDLE_SOUTH, ts_shim_mux_south(side, port)}, side);
  if (index < 0)
    ts_error(r->diags, r->op->loc, "the switch of tile (%d, %d) has no port %s : %d", r->setup->tile.column,
             r->setup->tile.row, ts_bundle_name(port.bundle), port.channel);
  return index;
}

static bool read_trigger(const reader *r, const char *field, int *broadcast) {
  *broadcast = ts_get_int(r->op, "broadcast", -1);
  return set_field(r, field,
                   *broadcast >= 0               ? ts_broadcast_event(r->setup->unit, *broadcast)
                   : ts_has_attr(r->op, "event") ? event_of(r, "event")
                                                 : 0);
}

static bool read_combo(const reader *r, int64_t slot) {
  // Slot 2 combines the other two, so its events select nothing.
  int first = event_of(r, "eventA"), second = event_of(r, "eventB");
  return set_slot(r, "combo", slot, "", ts_get_int(r->op, "logic", 0)) &&
         (slot == 2 ||
          (set_field(r, slot ? "eventC" : "eventA", first) && set_field(r, slot ? "eventD" : "eventB", second)));
}

// A value is a number, an event, or a port such as "NORTH:1".
static bool read_register(const reader *r) {
  const char *name = ts_get_text(r->op, "reg_name"), *field = ts_get_text(r->op, "field");
  const ts_attr *value = ts_get_attr(r->op, "value");
  int which = ts_trace_register_named(name);
  if (which < 0)
    return ts_error(r->diags, r->op->loc, "'%s' is not a trace register", name);
  if (value->kind != TS_ATTR_INT && strchr(value->text, ':') && !strstr(value->text, "::"))
    return ts_unmodelled(r->diags, r->op->loc,
                         "a port named in an aie.trace.reg; give its number, or use aie.trace.port");
  int64_t number = value->kind == TS_ATTR_INT ? value->integer : event_of(r, "value");
  if (field)
    return set_field(r, field, number);
  r->setup->values[which] |= number & ts_get_int(r->op, "mask", -1);
  r->setup->written[which] = true;
  return !ts_failed(r->diags);
}

static bool read_op(reader *r) {
  const ts_op *op = r->op;
  int64_t slot = ts_get_int(op, "slot", 0), trigger = ts_get_int(op, "trigger", 0);
  switch (op->kind) {
  case TS_OP_AIE_TRACE_MODE: return r->setup->unit != TS_UNIT_CORE || set_field(r, "Mode", ts_get_int(op, "mode", 0));
  case TS_OP_AIE_TRACE_PACKET:
    return set_field(r, "ID", ts_get_int(op, "id", 0)) && set_field(r, "Packet_Type", r->setup->unit);
  case TS_OP_AIE_TRACE_START: return read_trigger(r, "Trace_Start_Event", &r->setup->start_broadcast);
  case TS_OP_AIE_TRACE_STOP: return read_trigger(r, "Trace_Stop_Event", &r->setup->stop_broadcast);
  case TS_OP_AIE_TRACE_EVENT: return set_slot(r, "Trace_Event", r->events++, "", event_of(r, "event"));
  case TS_OP_AIE_TRACE_COMBO_EVENT: return read_combo(r, slot);
  case TS_OP_AIE_TRACE_EDGE_EVENT:
    return set_slot(r, "Edge_Detection_Event_", slot, "", event_of(r, "event")) &&
           set_slot(r, "Edge_Detection_", slot, "_Trigger_Rising", trigger & 1) &&
           set_slot(r, "Edge_Detection_", slot, "_Trigger_Falling", trigger >> 1);
  case TS_OP_AIE_TRACE_PORT: {
    ts_port_side side = ts_get_int(op, "direction", 0) == TS_S2MM ? TS_MASTER : TS_SLAVE;
    return set_slot(r, "Port_", slot, "_ID",
                    port_index(r, (ts_port){ts_get_int(op, "port", 0), ts_get_int(op, "channel", 0)}, side)) &&
           set_slot(r, "Port_", slot, "_Master_Slave", side == TS_MASTER);
  }
  case TS_OP_AIE_TRACE_REG: return read_register(r);
  default: return ts_error(r->diags, op->loc, "'%s' cannot be part of a trace", ts_op_name(op));
  }
}

bool ts_read_trace(const ts_op *trace, ts_trace_setup *setup, ts_diags *diags) {
  const ts_device *device = ts_device_of(trace);
  if (device->arch != TS_AIE2 && device->arch != TS_AIE2P)
    return ts_unmodelled(diags, trace->loc, "the trace units of %s", device->name);
  const ts_op *packet = ts_find_op(ts_body(trace), TS_OP_AIE_TRACE_PACKET);
  bool of_memory = (packet ? ts_get_int(packet, "type", 0) : ts_get_int(trace, "packet_type", 0)) == TS_TRACE_MEM;
  ts_tile_kind kind = ts_tile_kind_of(trace);
  ts_trace_unit unit = kind == TS_TILE_CORE  ? (of_memory ? TS_UNIT_MEMORY : TS_UNIT_CORE)
                       : kind == TS_TILE_MEM ? TS_UNIT_MEM_TILE
                                             : TS_UNIT_SHIM;
  *setup = (ts_trace_setup){ts_coord_of(trace), unit, .start_broadcast = -1, .stop_broadcast = -1};
  reader r = {setup, NULL, diags};
  TS_EACH_OP(op, ts_body(trace)) {
    r.op = op;
    if (!read_op(&r))
      return false;
  }
  return true;
}
