// Maps a function on tensors onto the array:
//
//   read.c, tosa.c, linalg.c      ops to a graph, in which each tensor's element is an expression (graph.h)
//   schedule.c                    the graph to stages, and a place in DDR for each tensor (stage.h)
//   describe.c, search.c          a stage's loops and operands, and the choice of its tiling
//   layout.c, box.c, cost.c       what follows from a tiling, and what each part of that takes
//   estimate.c, rehearse.c        the time of the whole: quickly, and closely
//   write_*.c                     the stages as an aie design (writer.h)
#pragma once

#include "compiler/ir/ir.h"

// Whether a module has functions and no device.
bool ts_is_tensor_program(const ts_op *module);

// Returns a new module, or NULL. `device` may be NULL for the default.
ts_op *ts_map_tensor_program(const ts_op *module, const char *device, ts_diags *diags);
