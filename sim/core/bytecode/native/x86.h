// An assembler for the few x86-64 instructions that bodies need. All but VZEROUPPER are in its first version.
// Code goes to one of two sections, so that what seldom runs is out of the way. Source: Intel's manual, volume 2.
#pragma once

#include "support/vec.h"

// clang-format off
typedef enum ts_x86_register {
  RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
  XMM0, XMM1, XMM2, TS_X86_REGISTERS = XMM0 + 16, TS_X86_NO_BASE = TS_X86_REGISTERS + RBP
} ts_x86_register;
// clang-format on

typedef struct ts_x86_operand {
  enum { TS_X86_REGISTER, TS_X86_MEMORY, TS_X86_IMMEDIATE } kind;
  uint8_t reg, index, scale; // memory is at reg + index * scale + value
  int32_t value;
} ts_x86_operand;

#define REG(number) ((ts_x86_operand){TS_X86_REGISTER, number})
#define MEM(base, offset) ((ts_x86_operand){TS_X86_MEMORY, base, .value = (int32_t)(offset)})
#define IMM(number) ((ts_x86_operand){TS_X86_IMMEDIATE, .value = (int32_t)(number)})

// From the top: flags, a prefix, the escape 0f, and the opcode. Where the `reg` field is part of it, its values follow.
// clang-format off
enum {
  WIDE = 1 << 24, BYTE_OPERAND = 1 << 25,
  X86_LOAD = 0x8b, X86_STORE = 0x89, X86_STORE8 = BYTE_OPERAND | 0x88, X86_STORE16 = 0x660089, X86_LEA = 0x8d,
  X86_MOVZX8 = BYTE_OPERAND | 0x0fb6, X86_MOVZX16 = 0x0fb7,
  X86_MOVSX8 = WIDE | 0x0fbe, X86_MOVSX16 = WIDE | 0x0fbf, X86_MOVSX32 = WIDE | 0x63,
  X86_IMUL = 0x0faf, X86_IMUL_BY_IMMEDIATE = 0x69, X86_TEST = 0x85, X86_TEST8 = 0x84,
  X86_CMOV = 0x0f40, X86_SET = BYTE_OPERAND | 0x0f90,
  X86_MOVAPS = 0x0f28, X86_XORPS = 0x0f57, X86_ANDPS = 0x0f54, X86_ORPS = 0x0f56, X86_UCOMISS = 0x0f2e,
  X86_MOVD_TO_XMM = 0x660f6e, X86_MOVD_FROM_XMM = 0x660f7e,
  X86_ADDSS = 0xf30f58, X86_SUBSS = 0xf30f5c, X86_MULSS = 0xf30f59, X86_DIVSS = 0xf30f5e, X86_SQRTSS = 0xf30f51,
  X86_MINSS = 0xf30f5d, X86_MAXSS = 0xf30f5f, X86_CMPSS = 0xf30fc2,
  X86_CVTSI2SS = WIDE | 0xf30f2a, X86_CVTTSS2SI = WIDE | 0xf30f2c,
  X86_UNARY = 0xf7, X86_NEG = 3, X86_MUL_TO_RDX = 4, X86_IMUL_TO_RDX = 5, X86_IDIV = 7,
  X86_INDIRECT = 0xff, X86_CALL = 2, X86_JMP = 4, X86_PUSH = 6, X86_POP = 0x8f,
  X86_SHIFT_BY_CL = 0xd3, X86_SHL = 4, X86_SHR = 5, X86_SAR = 7,
  X86_CQO = 0x9948, X86_VZEROUPPER = 0x77f8c5, X86_RET = 0xc3, // whole instructions, first byte lowest
};

typedef enum ts_x86_alu { X86_ADD = 0, X86_OR = 1, X86_AND = 4, X86_SUB = 5, X86_XOR = 6, X86_CMP = 7 } ts_x86_alu;

// Flipping the lowest bit gives the opposite.
typedef enum ts_x86_condition {
  IF_BELOW = 2, IF_NOT_BELOW, IF_EQUAL, IF_UNEQUAL, IF_NOT_ABOVE, IF_ABOVE, IF_NEGATIVE, IF_NOT_NEGATIVE, IF_UNORDERED,
  IF_LESS = 12, IF_NOT_LESS, IF_NOT_GREATER, IF_GREATER, ALWAYS
} ts_x86_condition;
// clang-format on

typedef uint32_t ts_x86_label;

typedef struct ts_x86_position {
  bool cold;
  uint32_t offset;
} ts_x86_position;

typedef struct ts_x86 {
  ts_arena *arena;
  bool cold; // the section in hand
  TS_VEC(uint8_t) sections[2];
  TS_VEC(ts_x86_position) labels;
  TS_VEC(struct ts_x86_jump {
    ts_x86_position end;
    ts_x86_label target;
  })
  jumps;
} ts_x86;

void ts_x86_bytes(ts_x86 *x, uint64_t value, size_t count);
void ts_x86_op(ts_x86 *x, uint32_t opcode, unsigned reg, ts_x86_operand other); // which is no immediate

// `wide` is WIDE for 64 bits, or 0 for 32. At most one operand is in memory.
void ts_x86_alu_op(ts_x86 *x, ts_x86_alu operation, uint32_t wide, ts_x86_operand to, ts_x86_operand from);
void ts_x86_multiply(ts_x86 *x, uint32_t wide, unsigned to, ts_x86_operand from, int32_t factor);
void ts_x86_shift(ts_x86 *x, unsigned operation, uint32_t wide, unsigned reg, unsigned bits);

// These move 64 bits between operands of any kinds, and keep the flags. A move that x86 lacks goes through RAX.
void ts_x86_move(ts_x86 *x, ts_x86_operand to, ts_x86_operand from);
void ts_x86_constant(ts_x86 *x, unsigned reg, uint64_t value);

ts_x86_label ts_x86_new_label(ts_x86 *x);
void ts_x86_place(ts_x86 *x, ts_x86_label label);
void ts_x86_align(ts_x86 *x); // for the top of a loop
void ts_x86_jump(ts_x86 *x, ts_x86_condition condition, ts_x86_label target);

// The finished code has the usual section first.
size_t ts_x86_size(const ts_x86 *x);
size_t ts_x86_offset(const ts_x86 *x, ts_x86_label label);
void ts_x86_finish(const ts_x86 *x, uint8_t *code);

static inline bool ts_x86_is_integer_register(ts_x86_operand operand) {
  return operand.kind == TS_X86_REGISTER && operand.reg < XMM0;
}
static inline bool ts_x86_is_float_register(ts_x86_operand operand) {
  return operand.kind == TS_X86_REGISTER && operand.reg >= XMM0;
}
