// What the parts of the translator share.
//
// RBX points at the bytecode's registers, and R14 holds the cycle less its limit. RAX, RCX, RDX and XMM0 to XMM2 are
// scratch, and the rest hold the busiest registers of the bytecode. An instruction's result may share a host register
// with an operand that it is the last to read, so it is written after the last chance to leave or to call C.
#pragma once

#include "sim/core/bytecode/interp.h"
#include "sim/core/bytecode/native/x86.h"

#define REGISTERS RBX
#define CYCLE R14

// A register of the bytecode is live on entry to the instructions after `first`, up to and including `last`.
typedef struct ts_lifetime {
  uint32_t reg;
  int32_t first, last;
  uint8_t host; // RAX: it stays in memory
  bool holds_float, in_memory;
  int32_t function; // the instruction before the first of the function that names it
  uint64_t weight;
} ts_lifetime;

typedef struct ts_native_writer {
  ts_x86 x86;
  ts_interp *interp;
  const ts_bytecode *bytecode;
  ts_lifetime **lifetimes;                      // by register, or NULL
  TS_VEC(ts_lifetime *) in_order;               // of `first`
  const ts_lifetime *holders[TS_X86_REGISTERS]; // the last to have begun in each
  uint32_t *loop_ends;                          // by instruction: the last that jumps back to it, or 0
  int32_t pc;                                   // of the instruction in hand, whose label has the same number
  ts_x86_label leave;                           // returns RAX to the interpreter
} ts_native_writer;

// allocate.c: fills `loop_ends`, `lifetimes` and `in_order`.
void ts_allocate_host_registers(ts_native_writer *w);

// operands.c
static inline ts_x86_operand ts_slot_of(uint32_t reg) { return MEM(REGISTERS, reg * sizeof(uint64_t)); }
bool ts_known_value(const ts_native_writer *w, uint32_t reg, uint64_t *value);
ts_x86_operand ts_home_of(const ts_native_writer *w, uint32_t reg);              // of any kind
ts_x86_operand ts_integer_of(ts_native_writer *w, uint32_t reg, unsigned spare); // of any kind but a float register
unsigned ts_register_of(ts_native_writer *w, uint32_t reg, unsigned spare);      // an integer register
void ts_load_into(ts_native_writer *w, unsigned host, uint32_t reg);
void ts_set_result(ts_native_writer *w, uint32_t reg, unsigned host);
void ts_save_live(ts_native_writer *w);
void ts_restore_live(ts_native_writer *w);
void ts_call_c(ts_native_writer *w, uintptr_t function);
void ts_leave(ts_native_writer *w, uint32_t pc, bool at_limit);
ts_x86_label ts_way_out(ts_native_writer *w); // to the interpreter, for the instruction in hand
void ts_leave_if_zero(ts_native_writer *w, uint32_t opcode, unsigned host); // which is a test of some size

// Brackets code that is reached only through the label returned.
ts_x86_label ts_begin_cold(ts_native_writer *w);
static inline void ts_end_cold(ts_native_writer *w) { w->x86.cold = false; }

// arithmetic.c
void ts_native_arithmetic(ts_native_writer *w, const ts_bc_instruction *in);
ts_x86_condition ts_native_compare(ts_native_writer *w, ts_arithmetic comparison, const ts_bc_instruction *in);
void ts_native_wrap(ts_native_writer *w, unsigned host, unsigned width);
void ts_native_sign_extend(ts_native_writer *w, unsigned host, uint32_t reg, unsigned width);
ts_x86_label ts_native_hard_case(ts_native_writer *w, const ts_bc_instruction *in, ts_x86_label done); // calls C

// floats.c
enum { TS_FLOAT_A = 1, TS_FLOAT_B = 2, TS_FLOAT_D = 4 };
unsigned ts_f32_operands(const ts_bc_instruction *in); // those that are best kept in float registers
bool ts_native_float(ts_native_writer *w, const ts_bc_instruction *in,
                     ts_x86_label done); // false: it has no such operation

// control.c: from SPEND to RETURN.
void ts_native_control(ts_native_writer *w, const ts_bc_instruction *in, const void **entries);

// vectors.c
void ts_native_lanes(ts_native_writer *w, const ts_bc_instruction *in);

// accesses.c: a load, a store or a WALK; of lanes, only if their stride is a constant that this accepts.
bool ts_native_knows_stride(const ts_native_writer *w, const ts_bc_instruction *in);
void ts_native_access(ts_native_writer *w, const ts_bc_instruction *in);
