// The common f32 and bf16 rows of models/arithmetic.h as host instructions. Where a NaN would need a rule of its own,
// it is a hard case.
#include "sim/core/bytecode/native/writer.h"

typedef enum method { NONE, BINARY, EXTREME, ROOT, COMPARE, CONVERT, FROM_INTEGER, TO_INTEGER } method;

typedef struct recipe {
  method method;
  uint32_t opcode;
  ts_float_format from, to; // TS_F64 where it is no float
} recipe;

// CMPSS's predicate for each set of outcomes, plus one.
enum { SWAPPED = 16, L = TS_FLOAT_LESS, E = TS_FLOAT_EQUAL, G = TS_FLOAT_GREATER, U = TS_FLOAT_UNORDERED };
// clang-format off
static const uint8_t predicates[16] = {
  [E] = 1, [L] = 2, [L | E] = 3, [U] = 4, [U | L | G] = 5, [U | G | E] = 6, [U | G] = 7, [L | E | G] = 8,
  [G] = SWAPPED + 2, [G | E] = SWAPPED + 3, [U | L | E] = SWAPPED + 6, [U | L] = SWAPPED + 7};
// clang-format on

static recipe function_recipe(ts_float_function function, ts_float_format format) {
  switch (function) {
  case TS_FLOAT_MAXIMUM:
  case TS_FLOAT_MAXNUM: return (recipe){EXTREME, X86_MAXSS, format, format};
  case TS_FLOAT_MINIMUM:
  case TS_FLOAT_MINNUM: return (recipe){EXTREME, X86_MINSS, format, format};
  case TS_FLOAT_SQRT: return (recipe){ROOT, X86_SQRTSS, format, format};
  default: return (recipe){NONE};
  }
}

static recipe recipe_of(const ts_bc_instruction *in) {
  bool known = in->width == TS_F32 || in->width == TS_BF16;
  switch (in->opcode) {
  case TS_ADD_F32: return (recipe){BINARY, X86_ADDSS, TS_F32, TS_F32};
  case TS_SUB_F32: return (recipe){BINARY, X86_SUBSS, TS_F32, TS_F32};
  case TS_MUL_F32: return (recipe){BINARY, X86_MULSS, TS_F32, TS_F32};
  case TS_DIV_F32: return (recipe){BINARY, X86_DIVSS, TS_F32, TS_F32};
  case TS_ADD_BF16: return (recipe){BINARY, X86_ADDSS, TS_BF16, TS_BF16};
  case TS_SUB_BF16: return (recipe){BINARY, X86_SUBSS, TS_BF16, TS_BF16};
  case TS_MUL_BF16: return (recipe){BINARY, X86_MULSS, TS_BF16, TS_BF16};
  case TS_DIV_BF16: return (recipe){BINARY, X86_DIVSS, TS_BF16, TS_BF16};
  case TS_MAXIMUM_F32: return function_recipe(TS_FLOAT_MAXIMUM, TS_F32);
  case TS_MINIMUM_F32: return function_recipe(TS_FLOAT_MINIMUM, TS_F32);
  case TS_FLOAT: return known ? function_recipe(in->variant, in->width) : (recipe){NONE};
  case TS_COMPARE_F32:
  case TS_COMPARE_FLOAT: return (recipe){known && predicates[in->variant] ? COMPARE : NONE, 0, in->width, TS_F64};
  case TS_BF16_TO_F32: return (recipe){CONVERT, 0, TS_BF16, TS_F32};
  case TS_F32_TO_BF16: return (recipe){CONVERT, 0, TS_F32, TS_BF16};
  case TS_I32_TO_F32:
  case TS_SIGNED_TO_FLOAT:
  case TS_UNSIGNED_TO_FLOAT: return (recipe){in->width == TS_F32 ? FROM_INTEGER : NONE, 0, TS_F64, TS_F32};
  case TS_FLOAT_TO_SIGNED:
  case TS_FLOAT_TO_UNSIGNED:
    return (recipe){(in->variant == TS_F32 || in->variant == TS_BF16) && in->width <= 32 ? TO_INTEGER : NONE, 0,
                    in->variant, TS_F64};
  default: return (recipe){NONE};
  }
}

unsigned ts_f32_operands(const ts_bc_instruction *in) {
  recipe how = recipe_of(in);
  return !how.method ? 0 : (how.from == TS_F32 ? TS_FLOAT_A | TS_FLOAT_B : 0) | (how.to == TS_F32 ? TS_FLOAT_D : 0);
}

// An operand as an f32, in a float register or in memory.
static ts_x86_operand f32_of(ts_native_writer *w, uint32_t reg, ts_float_format format, unsigned spare) {
  ts_x86_operand home = ts_home_of(w, reg);
  if (format == TS_F32 && !ts_x86_is_integer_register(home))
    return home.kind == TS_X86_IMMEDIATE ? ts_slot_of(reg) : home;
  ts_load_into(w, RAX, reg);
  ts_x86_shift(&w->x86, X86_SHL, 0, RAX, format == TS_BF16 ? 16 : 0);
  ts_x86_move(&w->x86, REG(spare), REG(RAX));
  return REG(spare);
}

static void load_f32(ts_native_writer *w, unsigned host, uint32_t reg, ts_float_format format) {
  ts_x86_move(&w->x86, REG(host), f32_of(w, reg, format, host));
}

// The result's own register, unless that holds b.
static unsigned workplace(const ts_native_writer *w, const ts_bc_instruction *in, ts_float_format format) {
  ts_x86_operand d = ts_home_of(w, in->d);
  return format == TS_F32 && ts_x86_is_float_register(d) && d.reg != ts_home_of(w, in->b).reg ? d.reg : XMM0;
}

static void leave_nans(ts_native_writer *w, const ts_bc_instruction *in, unsigned a, unsigned b, ts_x86_label done) {
  ts_x86_op(&w->x86, X86_UCOMISS, a, REG(b));
  ts_x86_jump(&w->x86, IF_UNORDERED, ts_native_hard_case(w, in, done));
}

static void round_to_bf16(ts_native_writer *w, const ts_bc_instruction *in, ts_x86_label done) {
  ts_x86 *x = &w->x86;
  leave_nans(w, in, XMM0, XMM0, done);
  ts_x86_move(x, REG(RAX), REG(XMM0));
  ts_x86_move(x, REG(RCX), REG(RAX));
  ts_x86_shift(x, X86_SHR, 0, RCX, 16);
  ts_x86_alu_op(x, X86_AND, 0, REG(RCX), IMM(1));
  ts_x86_op(x, X86_LEA, RAX, (ts_x86_operand){TS_X86_MEMORY, RAX, RCX, 1, 0x7fff});
  ts_x86_shift(x, X86_SHR, 0, RAX, 16);
  ts_set_result(w, in->d, RAX);
}

// Between zeros the host takes the second, so it is asked both ways round, and the signs are combined.
static void extreme(ts_native_writer *w, const ts_bc_instruction *in, recipe how, ts_x86_label done) {
  load_f32(w, XMM0, in->a, how.from);
  load_f32(w, XMM1, in->b, how.from);
  leave_nans(w, in, XMM0, XMM1, done);
  ts_x86_move(&w->x86, REG(XMM2), REG(XMM0));
  ts_x86_op(&w->x86, how.opcode, XMM0, REG(XMM1));
  ts_x86_op(&w->x86, how.opcode, XMM1, REG(XMM2));
  ts_x86_op(&w->x86, how.opcode == X86_MAXSS ? X86_ANDPS : X86_ORPS, XMM0, REG(XMM1));
}

static void compare(ts_native_writer *w, const ts_bc_instruction *in, ts_float_format format) {
  unsigned predicate = predicates[in->variant];
  load_f32(w, XMM0, predicate & SWAPPED ? in->b : in->a, format);
  ts_x86_op(&w->x86, X86_CMPSS, XMM0, f32_of(w, predicate & SWAPPED ? in->a : in->b, format, XMM1));
  ts_x86_bytes(&w->x86, predicate % SWAPPED - 1, 1);
  ts_x86_move(&w->x86, REG(RAX), REG(XMM0));
  ts_native_wrap(w, RAX, 1);
}

static void from_integer(ts_native_writer *w, const ts_bc_instruction *in, ts_x86_label done) {
  ts_native_sign_extend(w, RAX, in->a, in->opcode == TS_UNSIGNED_TO_FLOAT ? 64 : in->variant);
  if (in->opcode == TS_UNSIGNED_TO_FLOAT) {
    ts_x86_op(&w->x86, WIDE | X86_TEST, RAX, REG(RAX));
    ts_x86_jump(&w->x86, IF_NEGATIVE, ts_native_hard_case(w, in, done));
  }
  ts_x86_op(&w->x86, X86_XORPS, XMM0, REG(XMM0));
  ts_x86_op(&w->x86, X86_CVTSI2SS, XMM0, REG(RAX));
}

// What does not fit is a hard case.
static void to_integer(ts_native_writer *w, const ts_bc_instruction *in, ts_float_format format, ts_x86_label done) {
  int64_t lowest = in->opcode == TS_FLOAT_TO_SIGNED ? -(INT64_C(1) << (in->width - 1)) : 0;
  ts_x86_op(&w->x86, X86_CVTTSS2SI, RAX, f32_of(w, in->a, format, XMM0));
  ts_x86_move(&w->x86, REG(RCX), REG(RAX));
  ts_x86_alu_op(&w->x86, X86_SUB, WIDE, REG(RCX), IMM(lowest));
  ts_x86_shift(&w->x86, X86_SHR, WIDE, RCX, in->width);
  ts_x86_jump(&w->x86, IF_UNEQUAL, ts_native_hard_case(w, in, done));
  ts_native_wrap(w, RAX, in->width);
}

bool ts_native_float(ts_native_writer *w, const ts_bc_instruction *in, ts_x86_label done) {
  recipe how = recipe_of(in);
  unsigned result = how.to == TS_F64 ? RAX : XMM0;
  switch (how.method) {
  case NONE: return false;
  case BINARY:
    load_f32(w, result = workplace(w, in, how.to), in->a, how.from);
    ts_x86_op(&w->x86, how.opcode, result, f32_of(w, in->b, how.from, XMM1));
    break;
  case EXTREME: extreme(w, in, how, done); break;
  case ROOT:
    load_f32(w, XMM0, in->a, how.from);
    ts_x86_op(&w->x86, how.opcode, XMM0, REG(XMM0));
    leave_nans(w, in, XMM0, XMM0, done);
    break;
  case COMPARE: compare(w, in, how.from); break;
  case CONVERT: load_f32(w, XMM0, in->a, how.from); break;
  case FROM_INTEGER: from_integer(w, in, done); break;
  case TO_INTEGER: to_integer(w, in, how.from, done); break;
  }
  how.to == TS_BF16 ? round_to_bf16(w, in, done) : ts_set_result(w, in->d, result);
  return true;
}
