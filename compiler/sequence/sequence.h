// Runtime sequences. One is lowered by evaluating it: loops and conditions simply run, and each op that reaches the
// array appends to a TXN stream.
//
// Sequences are evaluated last, when every tile is placed and every buffer, lock, static BD and shim channel has its
// address or id. By then a name that stands for a channel is that of an aie.shim_dma_allocation.
#pragma once

#include "compiler/ir/ir.h"
#include "models/image.h"

enum { TS_MOST_SEQUENCE_STEPS = 1 << 24 }; // ops evaluated, and words emitted

// A pass to run before buffers are allocated and flows routed. It gives aie.trace ops their packet flows, and cores
// that read scratchpad parameters their buffers and locks.
bool ts_prepare_sequences(ts_op *device, ts_diags *diags);

// Adds a ts_sequence to the image for each aie.runtime_sequence of the module, and checks it. The image's i-th
// configuration must be that of the module's i-th aie.device, with its `id` and symbols set.
bool ts_emit_sequences(ts_op *module, ts_image *image, ts_diags *diags);

// What ts_sequence_build (compiler/compile.h) does for a dynamic one.
bool ts_evaluate_sequence(ts_op *module, const ts_image *image, size_t sequence, const int64_t *values, ts_arena *arena,
                          ts_txn *txn, ts_diags *diags);
