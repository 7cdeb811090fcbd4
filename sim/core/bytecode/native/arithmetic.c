// The common integer rows of models/arithmetic.h as host instructions. Any other row, and the hard cases of these, call
// its definition.
#include "sim/core/bytecode/native/writer.h"

static void call_definition(ts_native_writer *w, const ts_bc_instruction *in) {
#define X(name, ...) ts_compute_##name,
  static uint64_t (*const definitions[])(uint64_t, uint64_t, uint64_t, unsigned, unsigned) = {TS_ARITHMETIC(X)};
#undef X
  ts_save_live(w);
  ts_load_into(w, RAX, in->a);
  ts_load_into(w, RDX, in->c);
  ts_load_into(w, RSI, in->b);
  ts_x86_move(&w->x86, REG(RDI), REG(RAX));
  ts_x86_move(&w->x86, REG(RCX), IMM(in->width));
  ts_x86_move(&w->x86, REG(R8), IMM(in->variant));
  ts_call_c(w, (uintptr_t)definitions[in->opcode]);
  ts_set_result(w, in->d, RAX);
}

ts_x86_label ts_native_hard_case(ts_native_writer *w, const ts_bc_instruction *in, ts_x86_label done) {
  ts_x86_label label = ts_begin_cold(w);
  call_definition(w, in);
  ts_x86_jump(&w->x86, ALWAYS, done);
  ts_end_cold(w);
  return label;
}

static unsigned spare_bits(unsigned width) { return -width & 63; }
static uint32_t size_for(unsigned width) { return spare_bits(width) < 32 ? WIDE : 0; }

void ts_native_wrap(ts_native_writer *w, unsigned host, unsigned width) {
  if (width == 32) {
    ts_x86_op(&w->x86, X86_LOAD, host, REG(host));
  } else if (!size_for(width)) {
    ts_x86_alu_op(&w->x86, X86_AND, 0, REG(host), IMM(ts_wrap(-1, width)));
  } else {
    ts_x86_shift(&w->x86, X86_SHL, WIDE, host, spare_bits(width));
    ts_x86_shift(&w->x86, X86_SHR, WIDE, host, spare_bits(width));
  }
}

void ts_native_sign_extend(ts_native_writer *w, unsigned host, uint32_t reg, unsigned width) {
  uint64_t known;
  if (ts_known_value(w, reg, &known)) {
    ts_x86_constant(&w->x86, host, ts_signed(known, width));
  } else if (width == 8 || width == 16 || width == 32) {
    ts_x86_operand from = ts_integer_of(w, reg, host);
    ts_x86_op(&w->x86, width == 8 ? X86_MOVSX8 : width == 16 ? X86_MOVSX16 : X86_MOVSX32, host, from);
  } else {
    ts_load_into(w, host, reg);
    ts_x86_shift(&w->x86, X86_SHL, WIDE, host, spare_bits(width));
    ts_x86_shift(&w->x86, X86_SAR, WIDE, host, spare_bits(width));
  }
}

// For an instruction of that size, in which any constant of 32 bits is an immediate.
static ts_x86_operand sized(ts_native_writer *w, uint32_t reg, uint32_t size, unsigned spare) {
  uint64_t known;
  return !size && ts_known_value(w, reg, &known) ? IMM(known) : ts_integer_of(w, reg, spare);
}

// Where to build the result: in its own register, unless that holds an operand which is read after `a`.
static unsigned workplace(const ts_native_writer *w, const ts_bc_instruction *in) {
  ts_x86_operand d = ts_home_of(w, in->d), b = ts_home_of(w, in->b), c = ts_home_of(w, in->c);
  bool taken = (b.kind == TS_X86_REGISTER && b.reg == d.reg) || (c.kind == TS_X86_REGISTER && c.reg == d.reg);
  return ts_x86_is_integer_register(d) && !taken ? d.reg : RAX;
}

// After an instruction of the width's size, which has cleared the bits above that size.
static void finish(ts_native_writer *w, const ts_bc_instruction *in, unsigned host) {
  if (in->width != 32)
    ts_native_wrap(w, host, in->width);
  ts_set_result(w, in->d, host);
}

ts_x86_condition ts_native_compare(ts_native_writer *w, ts_arithmetic comparison, const ts_bc_instruction *in) {
  static const uint8_t conditions[] = {[TS_EQ] = IF_EQUAL,        [TS_NE] = IF_UNEQUAL, [TS_LTS] = IF_LESS,
                                       [TS_LES] = IF_NOT_GREATER, [TS_LTU] = IF_BELOW,  [TS_LEU] = IF_NOT_ABOVE};
  bool has_sign = (comparison == TS_LTS || comparison == TS_LES) && spare_bits(in->width);
  if (has_sign && in->width != 32) {
    ts_native_sign_extend(w, RCX, in->a, in->width);
    ts_native_sign_extend(w, RDX, in->b, in->width);
    ts_x86_alu_op(&w->x86, X86_CMP, WIDE, REG(RCX), REG(RDX));
  } else {
    uint32_t size = has_sign ? 0 : WIDE;
    unsigned a = ts_register_of(w, in->a, RCX);
    ts_x86_alu_op(&w->x86, X86_CMP, size, REG(a), sized(w, in->b, size, RDX));
  }
  return conditions[comparison];
}

// d = condition ? a : b. Moves keep the flags.
static void choose(ts_native_writer *w, const ts_bc_instruction *in, ts_x86_condition condition) {
  unsigned host = workplace(w, in), b = ts_register_of(w, in->b, RCX);
  ts_load_into(w, host, in->a);
  ts_x86_op(&w->x86, WIDE | X86_CMOV | (condition ^ 1), host, REG(b));
  ts_set_result(w, in->d, host);
}

static void combine(ts_native_writer *w, const ts_bc_instruction *in, ts_x86_alu operation) {
  bool wraps = operation == X86_ADD || operation == X86_SUB;
  uint32_t size = wraps ? size_for(in->width) : WIDE;
  ts_bc_instruction turned = *in;
  turned.a = in->b, turned.b = in->a;
  if (operation != X86_SUB && workplace(w, in) == RAX)
    in = &turned;
  unsigned host = workplace(w, in);
  ts_load_into(w, host, in->a);
  ts_x86_alu_op(&w->x86, operation, size, REG(host), sized(w, in->b, size, RCX));
  wraps ? finish(w, in, host) : ts_set_result(w, in->d, host);
}

static void multiply(ts_native_writer *w, const ts_bc_instruction *in) {
  uint32_t size = size_for(in->width);
  unsigned host = workplace(w, in);
  ts_x86_operand b = sized(w, in->b, size, RCX);
  if (b.kind == TS_X86_IMMEDIATE) {
    ts_x86_multiply(&w->x86, size, host, REG(ts_register_of(w, in->a, host)), b.value);
  } else {
    ts_load_into(w, host, in->a);
    ts_x86_op(&w->x86, size | X86_IMUL, host, b);
  }
  if (in->opcode == TS_MUL_ADD)
    ts_x86_alu_op(&w->x86, X86_ADD, size, REG(host), sized(w, in->c, size, RCX));
  finish(w, in, host);
}

static void shift(ts_native_writer *w, const ts_bc_instruction *in, unsigned operation, ts_x86_label done) {
  uint64_t amount;
  bool fixed = ts_known_value(w, in->b, &amount) && amount < in->width;
  uint32_t size = in->width == 32 && fixed && amount && operation != X86_SHR ? 0 : WIDE;
  unsigned host = workplace(w, in);
  if (!fixed) {
    ts_load_into(w, RCX, in->b);
    ts_x86_alu_op(&w->x86, X86_CMP, WIDE, REG(RCX), IMM(in->width));
    ts_x86_jump(&w->x86, IF_NOT_BELOW, ts_native_hard_case(w, in, done));
  }
  operation == X86_SAR &&size ? ts_native_sign_extend(w, host, in->a, in->width) : ts_load_into(w, host, in->a);
  fixed ? ts_x86_shift(&w->x86, operation, size, host, amount)
        : ts_x86_op(&w->x86, WIDE | X86_SHIFT_BY_CL, operation, REG(host));
  if (size && operation != X86_SHR)
    ts_native_wrap(w, host, in->width);
  ts_set_result(w, in->d, host);
}

// Leaves the quotient of RCX in RDX: the high half of its product with a reciprocal that is a little too large. That is
// exact for 32 bits of dividend and divisor, but for rounding a negative one down.
static void divide_by_constant(ts_native_writer *w, uint64_t divisor, bool has_sign) {
  ts_x86 *x = &w->x86;
  if (!has_sign) {
    ts_x86_constant(x, RAX, UINT64_MAX / divisor + 1);
    ts_x86_op(x, WIDE | X86_UNARY, X86_MUL_TO_RDX, REG(RCX));
    return;
  }
  ts_x86_multiply(x, WIDE, RDX, REG(RCX), 2);
  ts_x86_constant(x, RAX, (UINT64_C(1) << 63) / divisor + 1);
  ts_x86_op(x, WIDE | X86_UNARY, X86_IMUL_TO_RDX, REG(RDX));
  ts_x86_move(x, REG(RAX), REG(RCX));
  ts_x86_shift(x, X86_SAR, WIDE, RAX, 63);
  ts_x86_alu_op(x, X86_SUB, WIDE, REG(RDX), REG(RAX));
}

// The hard cases are a divisor that is not positive, a dividend of over 32 bits, and a negative one to be rounded down.
static void divide(ts_native_writer *w, const ts_bc_instruction *in, bool remainder, ts_x86_label done) {
  ts_x86 *x = &w->x86;
  ts_x86_label hard = ts_native_hard_case(w, in, done);
  bool truncates = in->opcode == TS_DIVS || in->opcode == TS_REMS;
  bool is_unsigned = in->opcode == TS_DIVU || in->opcode == TS_REMU;
  unsigned width = is_unsigned ? 64 : in->width, result = RDX;
  uint64_t divisor;
  ts_native_sign_extend(w, RCX, in->a, width);
  if (size_for(in->width) || !(truncates || is_unsigned)) {
    ts_x86_op(x, truncates ? X86_MOVSX32 : X86_LOAD, RAX, REG(RCX));
    ts_x86_alu_op(x, X86_CMP, WIDE, REG(RAX), REG(RCX));
    ts_x86_jump(x, IF_UNEQUAL, hard);
  }
  if (ts_known_value(w, in->b, &divisor) && ts_signed(divisor, width) > 1 && divisor <= INT32_MAX) {
    divide_by_constant(w, divisor, truncates);
    if (remainder) {
      ts_x86_multiply(x, WIDE, RDX, REG(RDX), -(int32_t)divisor);
      ts_x86_alu_op(x, X86_ADD, WIDE, REG(RDX), REG(RCX));
    }
  } else {
    ts_x86_move(x, REG(RAX), REG(RCX));
    ts_native_sign_extend(w, RCX, in->b, width);
    ts_x86_op(x, WIDE | X86_TEST, RCX, REG(RCX));
    ts_x86_jump(x, IF_NOT_GREATER, hard);
    ts_x86_bytes(x, X86_CQO, 2);
    ts_x86_op(x, WIDE | X86_UNARY, X86_IDIV, REG(RCX));
    result = remainder ? RDX : RAX;
  }
  ts_native_wrap(w, result, truncates ? width : 64);
  ts_set_result(w, in->d, result);
}

static void extend(ts_native_writer *w, const ts_bc_instruction *in) {
  unsigned host = workplace(w, in);
  ts_native_sign_extend(w, host, in->a, spare_bits(in->width) >= spare_bits(in->variant) ? 64 : in->variant);
  ts_native_wrap(w, host, in->width);
  ts_set_result(w, in->d, host);
}

static void absolute(ts_native_writer *w, const ts_bc_instruction *in) {
  ts_native_sign_extend(w, RCX, in->a, in->width);
  ts_x86_move(&w->x86, REG(RAX), REG(RCX));
  ts_x86_op(&w->x86, WIDE | X86_UNARY, X86_NEG, REG(RAX));
  ts_x86_op(&w->x86, WIDE | X86_CMOV | IF_NEGATIVE, RAX, REG(RCX));
  ts_set_result(w, in->d, RAX);
}

static void set_if(ts_native_writer *w, const ts_bc_instruction *in) {
  ts_x86_alu_op(&w->x86, X86_XOR, 0, REG(RAX), REG(RAX));
  ts_x86_op(&w->x86, X86_SET | ts_native_compare(w, in->opcode, in), 0, REG(RAX));
  ts_set_result(w, in->d, RAX);
}

static void select_by_c(ts_native_writer *w, const ts_bc_instruction *in) {
  unsigned condition = ts_register_of(w, in->c, RCX);
  ts_x86_op(&w->x86, WIDE | X86_TEST, condition, REG(condition));
  choose(w, in, IF_UNEQUAL);
}

void ts_native_arithmetic(ts_native_writer *w, const ts_bc_instruction *in) {
  ts_x86_label done = ts_x86_new_label(&w->x86);
  switch (in->opcode) {
#define X(name, ...) case TS_##name:
    TS_COMPARISONS(X) set_if(w, in);
    break;
#undef X
  case TS_MOVE: ts_x86_move(&w->x86, ts_home_of(w, in->d), ts_home_of(w, in->a)); break;
  case TS_SELECT: select_by_c(w, in); break;
  case TS_ADD: combine(w, in, X86_ADD); break;
  case TS_SUB: combine(w, in, X86_SUB); break;
  case TS_AND: combine(w, in, X86_AND); break;
  case TS_OR: combine(w, in, X86_OR); break;
  case TS_XOR: combine(w, in, X86_XOR); break;
  case TS_MUL:
  case TS_MUL_ADD: multiply(w, in); break;
  case TS_SHL: shift(w, in, X86_SHL, done); break;
  case TS_SHRU: shift(w, in, X86_SHR, done); break;
  case TS_SHRS: shift(w, in, X86_SAR, done); break;
  case TS_MINS: choose(w, in, ts_native_compare(w, TS_LTS, in)); break;
  case TS_MAXS: choose(w, in, ts_native_compare(w, TS_LES, in) ^ 1); break;
  case TS_MINU: choose(w, in, ts_native_compare(w, TS_LTU, in)); break;
  case TS_MAXU: choose(w, in, ts_native_compare(w, TS_LEU, in) ^ 1); break;
  case TS_ABS: absolute(w, in); break;
  case TS_EXTEND: extend(w, in); break;
  case TS_DIVU:
  case TS_DIVS:
  case TS_FLOOR_DIVS: divide(w, in, false, done); break;
  case TS_REMU:
  case TS_REMS:
  case TS_FLOOR_REMS: divide(w, in, true, done); break;
  default:
    if (!ts_native_float(w, in, done))
      call_definition(w, in);
  }
  ts_x86_place(&w->x86, done);
}
