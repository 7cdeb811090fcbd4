// The aie.trace ops. A trace becomes the values of its unit's registers, which aie.trace.start_config writes.
// aie.trace.host_config adds a packet flow from each unit to a shim, and a BD there that receives them all.
#pragma once

#include "compiler/dialects/aie.h"
#include "models/trace_unit.h"

typedef struct ts_trace_setup {
  ts_coord tile;
  ts_trace_unit unit;
  uint32_t values[TS_TRACE_REGISTER_COUNT];
  bool written[TS_TRACE_REGISTER_COUNT];
  int start_broadcast, stop_broadcast; // or -1
} ts_trace_setup;

// trace_setup.c
bool ts_read_trace(const ts_op *trace, ts_trace_setup *setup, ts_diags *diags); // an aie.trace or aie.trace.config
int ts_broadcast_event(ts_trace_unit unit, int channel);

// trace_flows.c. Sets `shim_col` and `shim_channel` on each aie.trace.host_config.
bool ts_add_trace_flows(ts_op *device, ts_diags *diags);
