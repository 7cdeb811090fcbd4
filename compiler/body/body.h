// Compiles the body of an aie.core, and the functions that it calls, to bytecode (models/bytecode.h).
//
// Objectfifos must be lowered, buffers must have addresses and locks ids. What is cheap to run: a small memref.alloca
// that is only loaded and stored at constant indices lives in registers, and an scf.index_switch whose cases only yield
// is one table lookup. Together they make a rotating counter that picks a buffer or a lock.
//
// Not compiled: recursion, memory of dynamic size, and rounding other than to nearest even (all refused).
#pragma once

#include "compiler/ir/ir.h"
#include "models/image.h"

// Fills `bytecode` and `kernels` of a program whose tile and stack are set. Allocas take the low end of the stack,
// which shrinks. Globals go in the tile's memory, clear of the buffers among `config->symbols`; they get symbols of
// their own, and their contents are appended to `config->writes`. Results live in the IR's arena.
bool ts_body_compile(ts_op *core, ts_config *config, ts_program *program, ts_diags *diags);

// How the image describes a memref or scalar type.
ts_parameter ts_parameter_of(ts_arena *arena, const ts_type *type, const char *name);
