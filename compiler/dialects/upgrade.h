// Brings what the parser read to canonical form, so that no pass sees an older spelling or a shorthand.
#pragma once

#include "compiler/ir/ir.h"

// The op behind a name that the table lacks: `module`, `return`, `AIE.useLock`, `aiex.ipu.sync`. Or TS_OP_COUNT.
ts_op_kind ts_op_formerly_named(const char *name, size_t length);

// What can be done from one op alone, as soon as it is read. Nothing is verified yet.
bool ts_upgrade_op(ts_op *op, ts_diags *diags);

// What needs the whole module.
bool ts_upgrade_module(ts_op *module, ts_diags *diags);
