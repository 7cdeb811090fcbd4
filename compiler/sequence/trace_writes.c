// What a sequence writes to start and stop its traces.
#include "compiler/sequence/evaluator.h"
#include "compiler/sequence/trace.h"

static void put_register(ts_evaluator *e, ts_coord tile, uint32_t offset, uint32_t value) {
  ts_put_op(e, (ts_txn_op){TS_TXN_WRITE, ts_address(e->device, tile, offset), value}, NULL);
}

bool ts_configure_trace(ts_evaluator *e, const ts_op *op) {
  const ts_op *trace = ts_resolve(op, "trace_config");
  ts_trace_setup setup;
  if (!ts_is(trace, TS_OP_AIE_TRACE) && !ts_is(trace, TS_OP_AIE_TRACE_CONFIG))
    return ts_error(e->diags, op->loc, "@%s is not an aie.trace", ts_get_text(op, "trace_config"));
  if (!ts_read_trace(trace, &setup, e->diags))
    return false;
  for (int i = 0; i < TS_TRACE_REGISTER_COUNT; i++)
    if (setup.written[i])
      put_register(e, setup.tile, ts_trace_register_offset(setup.unit, i), setup.values[i]);
  return true;
}

// The shim raises a user event and broadcasts it to every unit that starts, or stops, on a broadcast.
static void broadcast(ts_evaluator *e, ts_coord shim, bool start) {
  int channel = -1, event = ts_trace_event_named(TS_UNIT_SHIM, start ? "USER_EVENT_1" : "USER_EVENT_0");
  TS_EACH_OP(trace, ts_body(e->device_op)) {
    ts_trace_setup setup;
    if (trace->kind != TS_OP_AIE_TRACE || !ts_read_trace(trace, &setup, e->diags))
      continue;
    int own = start ? setup.start_broadcast : setup.stop_broadcast;
    channel = channel < 0 ? own : channel;
    if (start && own >= 0)
      put_register(e, setup.tile, ts_trace_register_offset(setup.unit, TS_TRACE_TIMER),
                   ts_broadcast_event(setup.unit, own) << ts_trace_field_named("Reset_Event")->lsb);
  }
  if (channel >= 0) {
    put_register(e, shim, ts_trace_register_offset(TS_UNIT_SHIM, TS_TRACE_BROADCAST) + 4 * channel, event);
    put_register(e, shim, ts_trace_register_offset(TS_UNIT_SHIM, TS_TRACE_GENERATE), event);
  }
}

static ts_coord shim_of(const ts_op *host) { return (ts_coord){ts_get_int(host, "shim_col", -1), 0}; }

bool ts_start_tracing(ts_evaluator *e, const ts_op *host) {
  ts_channel_ref channel = {shim_of(host), TS_S2MM, ts_get_int(host, "shim_channel", 0), "trace"};
  if (!ts_has_attr(host, "shim_col"))
    return true;
  e->op = host;
  if (!ts_check_channel(e, &channel))
    return false;
  // Its buffer is an argument after the declared ones, or the space past the end of the last.
  const ts_block *body = ts_body(*TS_LAST(&e->running));
  int64_t argument = ts_get_int(host, "arg_idx", (int64_t)e->sequence->argument_count);
  uint64_t offset = ts_get_int(host, "buffer_offset", 0);
  if (argument < 0 || ts_get_int(host, "reuse_output_buffer", false)) {
    const ts_value *last = body->argument_count ? body->arguments[body->argument_count - 1] : NULL;
    if (!last || last->type->kind != TS_TYPE_MEMREF || ts_type_bytes(last->type) < 0)
      return ts_error(e->diags, host->loc,
                      "a trace can follow the last argument only if that is a memref of static size");
    argument = ts_datum_of(e, last).argument;
    offset = ts_datum_of(e, last).bits + ts_type_bytes(last->type);
  }
  if (argument >= TS_MOST_ARGUMENTS)
    return ts_limit(e->diags, host->loc, "a sequence may have %d arguments", TS_MOST_ARGUMENTS);
  int id = ts_tile_model_at(e->device, channel.tile)->bds - 1;
  ts_state_of(e, channel.tile)->fixed |= UINT64_C(1) << id;
  ts_bd bd = {.length = ts_get_int(host, "buffer_size", 0) / 4, .valid = 1, .axcache = TS_DEFAULT_AXCACHE};
  ts_put_bd(e, channel.tile, id, &bd, channel.name);
  ts_put_patch(e, channel.tile, id, argument, offset, channel.name);
  ts_push_task(e, &channel, id, 0, (ts_queued){NULL, true});
  broadcast(e, channel.tile, true);
  return true;
}

void ts_stop_tracing(ts_evaluator *e, const ts_op *host) {
  e->op = host;
  if (ts_has_attr(host, "shim_col"))
    broadcast(e, shim_of(host), false);
}
