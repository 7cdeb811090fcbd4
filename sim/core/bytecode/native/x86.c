#include "sim/core/bytecode/native/x86.h"

#include <string.h>

void ts_x86_bytes(ts_x86 *x, uint64_t value, size_t count) {
  for (size_t i = 0; i < count; i++)
    TS_PUSH(x->arena, &x->sections[x->cold], (uint8_t)(value >> 8 * i));
}

static bool fits_byte(int32_t value) { return value == (int8_t)value; }

static void put_operands(ts_x86 *x, unsigned reg, ts_x86_operand other) {
  enum { BYTE_OFFSET = 0x40, WORD_OFFSET = 0x80, NO_MEMORY = 0xc0, INDEXED = RSP, NO_INDEX = RSP };
  unsigned base = other.reg % 8, fields = reg % 8 << 3;
  if (other.kind == TS_X86_REGISTER) {
    ts_x86_bytes(x, NO_MEMORY | fields | base, 1);
    return;
  }
  bool indexed = other.scale || base == INDEXED, based = other.reg != TS_X86_NO_BASE;
  bool is_short = based && fits_byte(other.value);
  ts_x86_bytes(x, (is_short ? BYTE_OFFSET : based ? WORD_OFFSET : 0) | fields | (indexed ? INDEXED : base), 1);
  ts_x86_bytes(x, (other.scale ? __builtin_ctz(other.scale) << 3 | other.index % 8 : NO_INDEX) << 3 | base, indexed);
  ts_x86_bytes(x, other.value, is_short ? 1 : 4);
}

void ts_x86_op(ts_x86 *x, uint32_t opcode, unsigned reg, ts_x86_operand other) {
  uint8_t prefix = opcode >> 16, escape = opcode >> 8;
  unsigned rex = (opcode & WIDE ? 8 : 0) | (reg & 8) >> 1 | (other.index & 8) >> 2 | (other.reg & 8) >> 3;
  ts_x86_bytes(x, prefix, prefix != 0);
  ts_x86_bytes(x, 0x40 | rex, rex || opcode & BYTE_OPERAND);
  ts_x86_bytes(x, escape, escape != 0);
  ts_x86_bytes(x, opcode, 1);
  put_operands(x, reg, other);
}

void ts_x86_alu_op(ts_x86 *x, ts_x86_alu operation, uint32_t wide, ts_x86_operand to, ts_x86_operand from) {
  if (from.kind == TS_X86_IMMEDIATE) {
    ts_x86_op(x, wide | (fits_byte(from.value) ? 0x83 : 0x81), operation, to);
    ts_x86_bytes(x, from.value, fits_byte(from.value) ? 1 : 4);
  } else if (to.kind == TS_X86_REGISTER) {
    ts_x86_op(x, wide | operation << 3 | 3, to.reg, from);
  } else {
    ts_x86_op(x, wide | operation << 3 | 1, from.reg, to);
  }
}

void ts_x86_multiply(ts_x86 *x, uint32_t wide, unsigned to, ts_x86_operand from, int32_t factor) {
  if (from.kind == TS_X86_REGISTER && (factor == 2 || factor == 3 || factor == 5 || factor == 9)) {
    ts_x86_op(x, wide | X86_LEA, to, (ts_x86_operand){TS_X86_MEMORY, from.reg, from.reg, factor - 1});
  } else if (factor > 1 && !(factor & (factor - 1))) {
    ts_x86_move(x, REG(to), from);
    ts_x86_shift(x, X86_SHL, wide, to, __builtin_ctz(factor));
  } else {
    ts_x86_op(x, wide | X86_IMUL_BY_IMMEDIATE, to, from);
    ts_x86_bytes(x, factor, 4);
  }
}

void ts_x86_shift(ts_x86 *x, unsigned operation, uint32_t wide, unsigned reg, unsigned bits) {
  if (!bits)
    return;
  ts_x86_op(x, wide | 0xc1, operation, REG(reg));
  ts_x86_bytes(x, bits, 1);
}

void ts_x86_move(ts_x86 *x, ts_x86_operand to, ts_x86_operand from) {
  if (to.kind == TS_X86_REGISTER && from.kind == TS_X86_REGISTER && to.reg == from.reg)
    return;
  if (ts_x86_is_float_register(from)) {
    ts_x86_is_float_register(to) ? ts_x86_op(x, X86_MOVAPS, to.reg, from)
                                 : ts_x86_op(x, WIDE | X86_MOVD_FROM_XMM, from.reg, to);
  } else if (from.kind == TS_X86_IMMEDIATE && !ts_x86_is_float_register(to)) {
    ts_x86_op(x, WIDE | 0xc7, 0, to);
    ts_x86_bytes(x, from.value, 4);
  } else if (to.kind == TS_X86_REGISTER && from.kind != TS_X86_IMMEDIATE) {
    ts_x86_op(x, WIDE | (to.reg >= XMM0 ? X86_MOVD_TO_XMM : X86_LOAD), to.reg, from);
  } else if (from.kind == TS_X86_REGISTER) {
    ts_x86_op(x, WIDE | X86_STORE, from.reg, to);
  } else {
    ts_x86_move(x, REG(RAX), from);
    ts_x86_move(x, to, REG(RAX));
  }
}

void ts_x86_constant(ts_x86 *x, unsigned reg, uint64_t value) {
  ts_x86_bytes(x, (0xb8 + reg % 8) << 8 | (0x48 + reg / 8), 2);
  ts_x86_bytes(x, value, 8);
}

static ts_x86_position here(const ts_x86 *x) { return (ts_x86_position){x->cold, x->sections[x->cold].count}; }

ts_x86_label ts_x86_new_label(ts_x86 *x) {
  TS_PUSH(x->arena, &x->labels, (ts_x86_position){0});
  return x->labels.count - 1;
}

void ts_x86_place(ts_x86 *x, ts_x86_label label) { x->labels.items[label] = here(x); }

void ts_x86_align(ts_x86 *x) {
  static const uint64_t no_ops[] = {0, 0x90, 0x9066, 0x1f0f, 0x401f0f, 0x441f0f, 0x441f0f66, 0x801f0f, 0x841f0f};
  for (size_t left; (left = -here(x).offset % 32);)
    ts_x86_bytes(x, no_ops[TS_MIN(left, 8)], TS_MIN(left, 8));
}

void ts_x86_jump(ts_x86 *x, ts_x86_condition condition, ts_x86_label target) {
  condition == ALWAYS ? ts_x86_bytes(x, 0xe9, 5) : ts_x86_bytes(x, 0x800f | condition << 8, 6);
  TS_PUSH(x->arena, &x->jumps, (struct ts_x86_jump){here(x), target});
}

static size_t offset_of(const ts_x86 *x, ts_x86_position position) {
  return position.offset + (position.cold ? x->sections[0].count : 0);
}

size_t ts_x86_size(const ts_x86 *x) { return x->sections[0].count + x->sections[1].count; }
size_t ts_x86_offset(const ts_x86 *x, ts_x86_label label) { return offset_of(x, x->labels.items[label]); }

void ts_x86_finish(const ts_x86 *x, uint8_t *code) {
  memcpy(code, x->sections[0].items, x->sections[0].count);
  if (x->sections[1].count)
    memcpy(code + x->sections[0].count, x->sections[1].items, x->sections[1].count);
  TS_EACH(jump, &x->jumps) {
    size_t end = offset_of(x, jump->end);
    uint32_t distance = ts_x86_offset(x, jump->target) - end;
    memcpy(code + end - sizeof distance, &distance, sizeof distance);
  }
}
