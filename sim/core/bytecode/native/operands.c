// Where the bytecode's registers are, and how they get to memory and back for C and for the interpreter.
#include "sim/core/bytecode/native/writer.h"

bool ts_known_value(const ts_native_writer *w, uint32_t reg, uint64_t *value) {
  *value = w->bytecode->registers.items[reg];
  return w->bytecode->register_kinds[reg] == TS_REGISTER_CONSTANT;
}

ts_x86_operand ts_home_of(const ts_native_writer *w, uint32_t reg) {
  uint64_t value;
  if (ts_known_value(w, reg, &value) && (int64_t)value == (int32_t)value)
    return IMM(value);
  return w->lifetimes[reg] && w->lifetimes[reg]->host ? REG(w->lifetimes[reg]->host) : ts_slot_of(reg);
}

void ts_load_into(ts_native_writer *w, unsigned host, uint32_t reg) {
  ts_x86_move(&w->x86, REG(host), ts_home_of(w, reg));
}

void ts_set_result(ts_native_writer *w, uint32_t reg, unsigned host) {
  ts_x86_move(&w->x86, ts_home_of(w, reg), REG(host));
}

unsigned ts_register_of(ts_native_writer *w, uint32_t reg, unsigned spare) {
  ts_x86_operand home = ts_home_of(w, reg);
  if (ts_x86_is_integer_register(home))
    return home.reg;
  ts_load_into(w, spare, reg);
  return spare;
}

ts_x86_operand ts_integer_of(ts_native_writer *w, uint32_t reg, unsigned spare) {
  ts_x86_operand home = ts_home_of(w, reg);
  return ts_x86_is_float_register(home) ? REG(ts_register_of(w, reg, spare)) : home;
}

static void move_live(ts_native_writer *w, bool saves) {
  for (unsigned host = 0; host < TS_X86_REGISTERS; host++) {
    const ts_lifetime *life = w->holders[host];
    if (life && life->last >= w->pc)
      ts_x86_move(&w->x86, saves ? ts_slot_of(life->reg) : REG(host), saves ? REG(host) : ts_slot_of(life->reg));
  }
}

void ts_save_live(ts_native_writer *w) { move_live(w, true); }
void ts_restore_live(ts_native_writer *w) { move_live(w, false); }

void ts_call_c(ts_native_writer *w, uintptr_t function) {
  ts_x86_constant(&w->x86, RAX, function);
  ts_x86_op(&w->x86, X86_INDIRECT, X86_CALL, REG(RAX));
  ts_restore_live(w);
}

void ts_leave(ts_native_writer *w, uint32_t pc, bool at_limit) {
  ts_save_live(w);
  ts_x86_move(&w->x86, REG(RAX), IMM(2 * pc + at_limit));
  ts_x86_jump(&w->x86, ALWAYS, w->leave);
}

ts_x86_label ts_begin_cold(ts_native_writer *w) {
  ts_x86_label label = ts_x86_new_label(&w->x86);
  w->x86.cold = true;
  ts_x86_place(&w->x86, label);
  return label;
}

ts_x86_label ts_way_out(ts_native_writer *w) {
  ts_x86_label label = ts_begin_cold(w);
  ts_leave(w, w->pc, false);
  ts_end_cold(w);
  return label;
}

void ts_leave_if_zero(ts_native_writer *w, uint32_t opcode, unsigned host) {
  ts_x86_op(&w->x86, opcode, host, REG(host));
  ts_x86_jump(&w->x86, IF_EQUAL, ts_way_out(w));
}
