// Between a fabric and the aie.switchbox and aie.shim_mux ops that spell it.
#pragma once

#include "compiler/passes/pass.h"
#include "compiler/passes/route/fabric.h"

bool ts_read_switchboxes(const ts_pass *pass, ts_fabric *fabric);
// Adds ops for what `after` has and `before`, which the ops already say, lacks.
void ts_write_switchboxes(ts_pass *pass, const ts_fabric *before, const ts_fabric *after);

// Points one South port of a shim at its DMA, the NoC or the programmable logic.
bool ts_set_shim_mux(const ts_pass *pass, ts_fabric *fabric, ts_coord at, ts_port_side side, ts_port port, ts_loc loc);
