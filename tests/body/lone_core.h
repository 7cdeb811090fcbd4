// One core with its memory and no array around it: every lock is free, and what the core sends comes back to it.
#pragma once

#include "compiler/compile.h"
#include "sim/core/core.h"

typedef struct lone_core {
  ts_arena arena;
  ts_diags diags;
  const ts_design *design;
  ts_core core;
  uint8_t *memory;
  TS_VEC(ts_posted) requests; // all that it has made, in order
  size_t words_read;

} lone_core;

// `declarations` go in an npu1 device beside `%tile`, and `body` in its core, where %c0 to %c16 are index constants.
// Both start on line 2 of the design if the other has no line break. False if the compiler rejects it.
bool lone_compile(lone_core *lone, const char *declarations, const char *body);
void *lone_buffer(lone_core *lone, const char *name);

// From the start, `slice` cycles at a time. False if it faults.
bool lone_run(lone_core *lone, bool reference, uint64_t slice);
bool lone_says(const lone_core *lone, const char *words); // in the fault or a diagnostic
void lone_free(lone_core *lone);

// Resets the core. Unless it is the reference, its loops are native code from their second trip.
void lone_start(lone_core *lone, bool reference);
