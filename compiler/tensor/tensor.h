// Maps a function on tensors onto the array:
//
//   read.c, tosa.c, linalg.c      ops to a graph, in which each tensor's element is an expression (graph.h)
//   schedule.c                    the graph to stages, and a place in DDR for each tensor (stage.h)
//   search.c, layout.c, cost.c    the tiling of a stage: its choice, what follows from it, and its time
//   write_*.c                     the stages as an aie design (writer.h)
#pragma once

#include "compiler/ir/ir.h"

// Whether a module has functions and no device.
bool ts_is_tensor_program(const ts_op *module);

// Returns a new module, or NULL. `device` may be NULL for the default.
ts_op *ts_map_tensor_program(const ts_op *module, const char *device, ts_diags *diags);
