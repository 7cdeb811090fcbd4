// Branches, loops and calls, and the cycles that they carry.
#include "sim/core/bytecode/native/writer.h"

static void spend(ts_native_writer *w, uint32_t cycles) {
  if (cycles)
    ts_x86_alu_op(&w->x86, X86_ADD, WIDE, REG(CYCLE), IMM(cycles));
}

// Spends the cycles too.
static void jump_before_limit(ts_native_writer *w, uint32_t cycles, ts_x86_label target) {
  ts_x86_alu_op(&w->x86, X86_ADD, WIDE, REG(CYCLE), IMM(cycles));
  ts_x86_jump(&w->x86, IF_NEGATIVE, target);
}

static void go_to(ts_native_writer *w, const ts_bc_instruction *in) {
  jump_before_limit(w, in->cycles, in->target);
  ts_leave(w, in->target, true);
}

static void open_loop(ts_native_writer *w, const ts_bc_instruction *in) {
  ts_x86_label no_trips = ts_begin_cold(w);
  go_to(w, in);
  ts_end_cold(w);
  ts_load_into(w, RCX, in->b);
  ts_x86_move(&w->x86, ts_home_of(w, in->d), ts_home_of(w, in->a));
  ts_set_result(w, in->c, RCX);
  ts_x86_op(&w->x86, WIDE | X86_TEST, RCX, REG(RCX));
  ts_x86_jump(&w->x86, IF_EQUAL, no_trips);
  spend(w, in->cycles);
}

static void close_loop(ts_native_writer *w, const ts_bc_instruction *in) {
  unsigned counter = ts_register_of(w, in->d, RAX);
  ts_x86_alu_op(&w->x86, X86_ADD, WIDE, REG(counter), ts_integer_of(w, in->b, RCX));
  ts_set_result(w, in->d, counter);
  ts_x86_alu_op(&w->x86, X86_SUB, WIDE, ts_home_of(w, in->c), IMM(1));
  ts_x86_label last_trip = ts_x86_new_label(&w->x86);
  ts_x86_jump(&w->x86, IF_EQUAL, last_trip);
  go_to(w, in);
  ts_x86_place(&w->x86, last_trip);
  spend(w, in->cycles);
}

// Each function has the host's registers to itself, so calls and returns go through entries. RAX holds the target.
static void enter_other_function(ts_native_writer *w, const ts_bc_instruction *in, const void **entries) {
  ts_x86 *x = &w->x86;
  ts_x86_label in_time = ts_x86_new_label(x);
  ts_save_live(w);
  jump_before_limit(w, in->cycles, in_time);
  ts_x86_op(x, X86_LEA, RAX, (ts_x86_operand){TS_X86_MEMORY, RAX, RAX, 1, 1});
  ts_x86_jump(x, ALWAYS, w->leave);
  ts_x86_place(x, in_time);
  ts_x86_constant(x, RCX, (uintptr_t)entries);
  ts_x86_op(x, X86_INDIRECT, X86_JMP, (ts_x86_operand){TS_X86_MEMORY, RCX, RAX, sizeof *entries});
}

static void branch(ts_native_writer *w, const ts_bc_instruction *in) {
  spend(w, in->cycles);
  if (in->opcode != TS_BC_BRANCH_EQ || in->a != in->b)
    ts_x86_jump(&w->x86, ts_native_compare(w, in->opcode - TS_BC_BRANCH_EQ, in), in->target);
  else if (in->target != (uint32_t)w->pc + 1)
    ts_x86_jump(&w->x86, ALWAYS, in->target);
}

void ts_native_control(ts_native_writer *w, const ts_bc_instruction *in, const void **entries) {
  switch (in->opcode) {
  case TS_BC_SPEND: spend(w, in->cycles); break;
  case TS_BC_JUMP: go_to(w, in); break;
  case TS_BC_FOR: open_loop(w, in); break;
  case TS_BC_LOOP: close_loop(w, in); break;
  case TS_BC_CALL:
    ts_x86_move(&w->x86, ts_slot_of(in->d), IMM(w->pc + 1));
    ts_x86_move(&w->x86, REG(RAX), IMM(in->target));
    enter_other_function(w, in, entries);
    break;
  case TS_BC_RETURN:
    ts_load_into(w, RAX, in->a);
    enter_other_function(w, in, entries);
    break;
  default: branch(w, in);
  }
}
