// Where the bytecode's registers are, and how they get to memory and back for C and for the interpreter.
#include "sim/core/bytecode/native/translator.h"

bool ts_known_value(const ts_translator *t, uint32_t reg, uint64_t *value) {
  *value = t->bytecode->registers.items[reg];
  return t->bytecode->register_kinds[reg] == TS_REGISTER_CONSTANT;
}

ts_x86_operand ts_home_of(const ts_translator *t, uint32_t reg) {
  uint64_t value;
  if (ts_known_value(t, reg, &value) && (int64_t)value == (int32_t)value)
    return IMM(value);
  return t->lifetimes[reg] && t->lifetimes[reg]->host ? REG(t->lifetimes[reg]->host) : ts_slot_of(reg);
}

void ts_load_into(ts_translator *t, unsigned host, uint32_t reg) {
  ts_x86_move(&t->x86, REG(host), ts_home_of(t, reg));
}

void ts_set_result(ts_translator *t, uint32_t reg, unsigned host) {
  ts_x86_move(&t->x86, ts_home_of(t, reg), REG(host));
}

unsigned ts_register_of(ts_translator *t, uint32_t reg, unsigned spare) {
  ts_x86_operand home = ts_home_of(t, reg);
  if (ts_x86_is_integer_register(home))
    return home.reg;
  ts_load_into(t, spare, reg);
  return spare;
}

ts_x86_operand ts_integer_of(ts_translator *t, uint32_t reg, unsigned spare) {
  ts_x86_operand home = ts_home_of(t, reg);
  return ts_x86_is_float_register(home) ? REG(ts_register_of(t, reg, spare)) : home;
}

static void move_live(ts_translator *t, bool saves) {
  for (unsigned host = 0; host < TS_X86_REGISTERS; host++) {
    const ts_lifetime *life = t->holders[host];
    if (life && life->last >= t->pc)
      ts_x86_move(&t->x86, saves ? ts_slot_of(life->reg) : REG(host), saves ? REG(host) : ts_slot_of(life->reg));
  }
}

void ts_save_live(ts_translator *t) { move_live(t, true); }
void ts_restore_live(ts_translator *t) { move_live(t, false); }

void ts_call_c(ts_translator *t, uintptr_t function) {
  ts_x86_constant(&t->x86, RAX, function);
  ts_x86_op(&t->x86, X86_INDIRECT, X86_CALL, REG(RAX));
  ts_restore_live(t);
}

void ts_leave(ts_translator *t, uint32_t pc, bool at_limit) {
  ts_save_live(t);
  ts_x86_move(&t->x86, REG(RAX), IMM(2 * pc + at_limit));
  ts_x86_jump(&t->x86, ALWAYS, t->leave);
}

ts_x86_label ts_begin_cold(ts_translator *t) {
  ts_x86_label label = ts_x86_new_label(&t->x86);
  t->x86.cold = true;
  ts_x86_place(&t->x86, label);
  return label;
}

ts_x86_label ts_way_out(ts_translator *t) {
  ts_x86_label label = ts_begin_cold(t);
  ts_leave(t, t->pc, false);
  ts_end_cold(t);
  return label;
}
