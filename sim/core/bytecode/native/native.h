// A body's bytecode as x86-64 code, which the fast engine makes once the interpreter has gone round enough loops.
//
//   interpreter ── at a jump to an entry ──► native code ── at the limit on cycles, or before anything rare ──► back
//
// Rare things are requests, kernel calls, copies, faults and a buffer's first access since a request. The interpreter
// does them, so it alone defines them. Either way, live registers, memory, cycles and touches are the same.
//
// Not translated: bodies on other hosts, on one that refuses executable memory, or above TS_LONGEST_NATIVE_BODY.
#pragma once

#include "support/arena.h"
#include "support/pages.h"

enum { TS_LONGEST_NATIVE_BODY = 1 << 16 }; // instructions

typedef struct ts_native {
  ts_pages code;
  const void **entries; // by instruction, with NULL for most; or NULL if there is no code
} ts_native;

typedef struct ts_native_exit {
  uint64_t cycle;
  uint32_t pc; // of the instruction that is to run next
  bool at_limit;
} ts_native_exit;

struct ts_interp;
void ts_native_translate(struct ts_interp *interp, ts_arena *arena); // fills `interp->native`, if it can
ts_native_exit ts_native_run(const ts_native *native, uint64_t *registers, uint32_t pc, uint64_t cycle, uint64_t limit);
void ts_native_free(ts_native *native);
