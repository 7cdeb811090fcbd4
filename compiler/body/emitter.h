// Builds bytecode. It folds constants, reuses a value that was just computed, and moves arithmetic out of the counted
// loops that it does not depend on. It knows nothing of the IR.
#pragma once

#include "compiler/body/operations.h"
#include "models/body_costs.h"
#include "models/bytecode.h"

typedef uint32_t ts_reg;
typedef uint32_t ts_label;

enum {
  TS_MOST_REGISTERS = 1 << 22,
  TS_BC_LABEL = TS_BC_OPCODE_COUNT, // in drafts only, where `target` is a label
};

typedef struct ts_draft {
  ts_bc_instruction in;
  ts_loc loc;
  uint32_t cycles; // its own
} ts_draft;

typedef TS_VEC(ts_draft) ts_drafts;

typedef struct ts_register_facts {
  uint16_t depth; // of the counted loops around its definition
  bool constant;
  bool computed; // by `operation` from `a` and `b`
  bool narrowed; // from `a`, which is known to fit
  bool kept;     // something other than a scalar operand reads it
  bool variable; // it stands for an element of memory
  ts_operation operation;
  ts_reg a, b;
  uint32_t below; // a loop counter is less than this; 0 if unknown
  uint32_t mark;  // scratch for one walk at a time
} ts_register_facts;

// The code of a function or of a counted loop that is still open. A segment is a stretch that no label interrupts.
typedef struct ts_nest {
  ts_drafts drafts;
  uint32_t segment;
} ts_nest;

typedef struct ts_recent {
  ts_operation operation;
  ts_reg a, b, c, result;
  uint32_t segment;
} ts_recent;

typedef struct ts_emitter {
  ts_arena *arena, *scratch; // for the bytecode, and for the rest
  const ts_body_costs *costs;
  ts_bytecode *bytecode;
  TS_VEC(ts_register_facts) facts;
  TS_VEC(ts_nest) nests;
  ts_map constants;
  ts_recent recent[128];
  uint32_t labels, segments;
  ts_loc loc;
  bool free; // what is emitted takes no time on the core
} ts_emitter;

void ts_emitter_start(ts_emitter *emitter);
void ts_emitter_finish(ts_emitter *emitter, const ts_drafts *functions); // finish.c

// Registers.
ts_reg ts_new_registers(ts_emitter *emitter, uint32_t count);
ts_reg ts_constant(ts_emitter *emitter, uint64_t value);
void ts_make_constant(ts_emitter *emitter, ts_reg reg, uint64_t value);
bool ts_is_constant(const ts_emitter *emitter, ts_reg reg, uint64_t *value);
static inline ts_register_facts *ts_facts(const ts_emitter *emitter, ts_reg reg) { return &emitter->facts.items[reg]; }
uint32_t ts_add_table(ts_emitter *emitter, const ts_reg *registers, uint32_t count);

// Values. With more than one lane, operands and results are rows of registers.
ts_reg ts_emit(ts_emitter *emitter, ts_operation operation, ts_reg a, ts_reg b, ts_reg c);
ts_reg ts_emit_lanes(ts_emitter *emitter, ts_operation operation, ts_reg a, ts_reg b, ts_reg c, uint32_t lanes);
ts_reg ts_emit_index(ts_emitter *emitter, ts_arithmetic arithmetic, ts_reg a, ts_reg b); // in 64 bits, for free
ts_reg ts_emit_splat(ts_emitter *emitter, ts_reg scalar, uint32_t lanes);
ts_reg ts_emit_permute(ts_emitter *emitter, const ts_reg *sources, uint32_t lanes);
ts_reg ts_emit_pick(ts_emitter *emitter, ts_reg index, const ts_reg *choices, uint32_t count); // the last for the rest
ts_reg ts_emit_repack(ts_emitter *emitter, ts_reg from, unsigned from_bits, unsigned to_bits, uint32_t to_lanes);

// Effects, which stay where they are emitted.
void ts_emit_instruction(ts_emitter *emitter, ts_bc_instruction in, uint32_t cycles);
void ts_emit_move(ts_emitter *emitter, ts_reg to, ts_reg from, uint32_t lanes);
void ts_emit_check(ts_emitter *emitter, ts_reg holds, uint32_t lanes, const char *kind, const char *message);
void ts_spend(ts_emitter *emitter, uint32_t cycles);
uint32_t ts_cost(const ts_emitter *emitter, ts_cost_class cost, uint32_t lanes, unsigned lane_bits);
uint32_t ts_operation_cost(const ts_emitter *emitter, ts_operation operation, uint32_t lanes);

// Control.
static inline ts_label ts_new_label(ts_emitter *emitter) { return emitter->labels++; }
void ts_place_label(ts_emitter *emitter, ts_label label);
void ts_emit_jump(ts_emitter *emitter, ts_label target, uint32_t cycles);
void ts_emit_branch(ts_emitter *emitter, ts_reg condition, bool when, ts_label target);

// A counted loop. A register that it carries from trip to trip is made before it opens, and needs its `depth` raised
// while it is open.
typedef struct ts_loop {
  ts_reg counter, first, step, trips;
} ts_loop;
void ts_open_nest(ts_emitter *emitter);
ts_loop ts_open_loop(ts_emitter *emitter, ts_reg first, ts_reg step, ts_reg trips);
void ts_close_loop(ts_emitter *emitter, ts_loop loop);

// walks.c. Emits a WALK for each access that the loop is sure to make along a line, before the loop itself is placed.
void ts_emit_walks(ts_emitter *emitter, ts_drafts *body, ts_loop loop);
