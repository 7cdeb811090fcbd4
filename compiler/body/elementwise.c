// Constants, the arith and math dialects on scalars and vectors alike, and affine expressions.
#include "compiler/body/translate.h"

static uint64_t dense_bits(const ts_attr *dense, uint32_t index) {
  const ts_type *element = dense->type->element;
  size_t bytes = ts_type_bytes(element);
  uint64_t bits = 0;
  memcpy(&bits, (const char *)dense->data + (dense->count == 1 ? 0 : index * bytes), bytes);
  return element->kind == TS_TYPE_INDEX ? (uint64_t)ts_signed(bits, 8 * bytes) : ts_wrap(bits, element->bits);
}

bool ts_translate_constant(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_type *type = ts_result(op)->type;
  const ts_attr *value = op->kind == TS_OP_UB_POISON ? NULL : ts_get_attr(op, "value");
  if (type->kind == TS_TYPE_MEMREF) {
    ts_define(t, ts_result(op), (ts_place){.view = ts_view_of_type(t, type, &(ts_view){.buffer = 0})});
    return !value || ts_refuse(t, op);
  }
  uint32_t lanes = ts_lanes_of(type), bits = ts_register_bits(type);
  if (!value)
    return ts_define_result(t, op, ts_emit_splat(emitter, 0, lanes));
  if (value->kind != TS_ATTR_DENSE && lanes == 1)
    return ts_define_result(
        t, op, ts_constant(emitter, value->kind == TS_ATTR_INT ? ts_wrap(value->integer, bits) : ts_attr_bits(value)));
  ts_reg row = ts_new_registers(emitter, lanes);
  for (uint32_t i = 0; i < lanes; i++)
    ts_make_constant(emitter, row + i,
                     value->kind == TS_ATTR_DENSE
                         ? dense_bits(value, i)
                         : ts_wrap(i ? value->integer >> 63 : value->integer, TS_MIN(bits - 64 * i, 64)));
  return ts_define_result(t, op, row);
}

static ts_reg with_constant(ts_emitter *emitter, ts_arithmetic arithmetic, unsigned width, ts_reg a, uint64_t b,
                            uint32_t lanes) {
  return ts_emit_lanes(emitter, ts_integer_operation(arithmetic, width), a,
                       ts_emit_splat(emitter, ts_constant(emitter, b), lanes), 0, lanes);
}

static void check_division(ts_emitter *emitter, ts_operation operation, ts_reg a, ts_reg b) {
  unsigned width = operation.width;
  ts_emit_check(emitter, ts_emit_index(emitter, TS_NE, b, 0), 1, "division-by-zero", "the core divides by zero");
  uint64_t divisor, minus_one = ts_wrap(-1, width);
  if (!ts_divides_signed(operation) || (ts_is_constant(emitter, b, &divisor) && divisor != minus_one))
    return;
  ts_reg fits = ts_emit_index(emitter, TS_OR, ts_emit_index(emitter, TS_NE, a, ts_constant(emitter, minus_one / 2 + 1)),
                              ts_emit_index(emitter, TS_NE, b, ts_constant(emitter, minus_one)));
  ts_emit_check(emitter, fits, 1, "division-overflow",
                "the core divides the most negative integer by -1, which overflows");
}

ts_reg ts_emit_checked(ts_emitter *emitter, ts_operation operation, ts_reg a, ts_reg b, ts_reg c, uint32_t lanes) {
  for (uint32_t i = 0; ts_divides(operation) && i < lanes; i++)
    check_division(emitter, operation, a + i, b + i);
  return ts_emit_lanes(emitter, operation, a, b, c, lanes);
}

static bool translate_select(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_type *type = ts_result(op)->type;
  ts_operation select =
      ts_integer_operation(TS_SELECT, type->kind == TS_TYPE_MEMREF ? 64 : TS_MIN(ts_register_bits(type), 64));
  ts_reg condition = ts_operand_reg(t, op, 0);
  ts_place yes = ts_place_of(t, ts_operand(op, 1)), no = ts_place_of(t, ts_operand(op, 2));
  if (type->kind == TS_TYPE_MEMREF) {
    ts_view chosen = *yes.view;
    for (size_t i = 0; i < TS_COUNT(chosen.fields); i++)
      chosen.fields[i] = ts_emit(emitter, select, yes.view->fields[i], no.view->fields[i], condition);
    ts_define(t, ts_result(op), (ts_place){.view = ts_view_of_type(t, type, &chosen)});
    return true;
  }
  uint32_t lanes = ts_lanes_of(type);
  if (ts_operand(op, 0)->type->kind != TS_TYPE_VECTOR)
    condition = ts_emit_splat(emitter, condition, lanes);
  return ts_define_result(t, op, ts_emit_lanes(emitter, select, yes.reg, no.reg, condition, lanes));
}

// Integers wider than 64 bits exist to feed cascades and streams, so they only change width.
static bool translate_wide(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  if (op->kind != TS_OP_ARITH_EXTSI && op->kind != TS_OP_ARITH_EXTUI && op->kind != TS_OP_ARITH_TRUNCI)
    return ts_unmodelled(t->diags, op->loc, "'%s' on integers wider than 64 bits", ts_op_name(op));
  const ts_type *from = ts_operand(op, 0)->type, *to = ts_result(op)->type;
  uint32_t had = ts_lanes_of(from), lanes = ts_lanes_of(to);
  ts_reg source = ts_operand_reg(t, op, 0), top = source + had - 1, fill = 0;
  if (op->kind == TS_OP_ARITH_EXTSI) {
    top = ts_emit(emitter, (ts_operation){TS_EXTEND, 64, from->bits - 64 * (had - 1)}, top, 0, 0);
    fill = ts_emit_index(emitter, TS_SHRS, top, ts_constant(emitter, 63));
  }
  ts_reg *limbs = TS_NEW_ARRAY(emitter->scratch, ts_reg, lanes);
  for (uint32_t i = 0; i < lanes; i++)
    limbs[i] = i + 1 < had ? source + i : i + 1 == had ? top : fill;
  limbs[lanes - 1] =
      ts_emit(emitter, (ts_operation){TS_EXTEND, to->bits - 64 * (lanes - 1), 64}, limbs[lanes - 1], 0, 0);
  return ts_define_result(t, op, ts_emit_permute(emitter, limbs, lanes));
}

// The ops that work on a float's sign and exponent.
static bool translate_float_bits(ts_translator *t, const ts_op *op, ts_reg a, ts_reg b, uint32_t lanes) {
  ts_emitter *emitter = &t->emitter;
  const ts_type *type = ts_operand(op, 0)->type;
  unsigned bits = ts_register_bits(type);
  uint64_t sign = UINT64_C(1) << (bits - 1), infinity = ts_float_round(INFINITY, ts_format_of(type));
  if (op->kind == TS_OP_ARITH_NEGF)
    return ts_define_result(t, op, with_constant(emitter, TS_XOR, bits, a, sign, lanes));
  ts_reg result = with_constant(emitter, TS_AND, bits, a, sign - 1, lanes);
  if (op->kind == TS_OP_MATH_COPYSIGN)
    result = ts_emit_lanes(emitter, ts_integer_operation(TS_OR, bits), result,
                           with_constant(emitter, TS_AND, bits, b, sign, lanes), 0, lanes);
  else if (op->kind == TS_OP_MATH_ISNAN)
    result =
        with_constant(emitter, TS_XOR, bits, with_constant(emitter, TS_LEU, bits, result, infinity, lanes), 1, lanes);
  else if (op->kind != TS_OP_MATH_ABSF)
    result = with_constant(emitter, op->kind == TS_OP_MATH_ISINF ? TS_EQ : TS_LTU, bits, result, infinity, lanes);
  return ts_define_result(t, op, result);
}

static bool translate_extended(ts_translator *t, const ts_op *op, ts_reg a, ts_reg b, uint32_t lanes) {
  unsigned bits = ts_register_bits(ts_result(op)->type);
  bool adds = op->kind == TS_OP_ARITH_ADDUI_EXTENDED;
  ts_arithmetic upper = adds ? TS_LTU : op->kind == TS_OP_ARITH_MULSI_EXTENDED ? TS_MUL_HIGHS : TS_MUL_HIGHU;
  ts_reg low = ts_emit_lanes(&t->emitter, ts_integer_operation(adds ? TS_ADD : TS_MUL, bits), a, b, 0, lanes);
  ts_define(t, op->results[1],
            (ts_place){ts_emit_lanes(&t->emitter, ts_integer_operation(upper, bits), adds ? low : a, b, 0, lanes)});
  return ts_define_result(t, op, low);
}

static bool translate_integer_power(ts_translator *t, const ts_op *op, ts_reg a, ts_reg b, uint32_t lanes) {
  ts_emitter *emitter = &t->emitter;
  ts_float_format format = ts_format_of(ts_result(op)->type);
  a = ts_emit_lanes(emitter, (ts_operation){TS_CONVERT_FLOAT, TS_F64, format}, a, 0, 0, lanes);
  b = ts_emit_lanes(emitter, (ts_operation){TS_SIGNED_TO_FLOAT, TS_F64, ts_register_bits(ts_operand(op, 1)->type)}, b,
                    0, 0, lanes);
  ts_reg power = ts_emit_lanes(emitter, ts_float_operation(TS_FLOAT_POW, TS_F64), a, b, 0, lanes);
  return ts_define_result(t, op,
                          ts_emit_lanes(emitter, (ts_operation){TS_CONVERT_FLOAT, format, TS_F64}, power, 0, 0, lanes));
}

bool ts_translate_elementwise(ts_translator *t, const ts_op *op) {
  if (op->kind == TS_OP_ARITH_SELECT)
    return translate_select(t, op);
  if (ts_register_bits(ts_result(op)->type) > 64 || ts_register_bits(ts_operand(op, op->operand_count - 1)->type) > 64)
    return translate_wide(t, op);
  uint32_t lanes = ts_lanes_of(ts_result(op)->type);
  ts_reg r[3] = {0};
  for (int i = 0; i < op->operand_count; i++)
    r[i] = ts_operand_reg(t, op, i);
  ts_operation operation;
  if (ts_operation_of(op, &operation)) {
    bool swapped = operation.swapped;
    operation.swapped = false;
    // A float function of one operand still reads a row as its second.
    ts_reg second = operation.arithmetic == TS_FLOAT && op->operand_count == 1 && lanes > 1 ? r[0] : r[!swapped];
    return ts_define_result(t, op, ts_emit_checked(&t->emitter, operation, r[swapped], second, r[2], lanes));
  }
  switch (op->kind) {
  case TS_OP_ARITH_NEGF:
  case TS_OP_MATH_ABSF:
  case TS_OP_MATH_COPYSIGN:
  case TS_OP_MATH_ISNAN:
  case TS_OP_MATH_ISINF:
  case TS_OP_MATH_ISFINITE: return translate_float_bits(t, op, r[0], r[1], lanes);
  case TS_OP_ARITH_ADDUI_EXTENDED:
  case TS_OP_ARITH_MULSI_EXTENDED:
  case TS_OP_ARITH_MULUI_EXTENDED: return translate_extended(t, op, r[0], r[1], lanes);
  case TS_OP_MATH_FPOWI: return translate_integer_power(t, op, r[0], r[1], lanes);
  case TS_OP_ARITH_TRUNCF: return ts_unmodelled(t->diags, op->loc, "rounding modes other than to_nearest_even");
  default: return ts_refuse(t, op);
  }
}

static ts_reg affine_reg(ts_translator *t, const ts_affine *expression, ts_operands operands, int dim_count) {
  ts_emitter *emitter = &t->emitter;
  switch (expression->kind) {
  case TS_AFFINE_CONSTANT: return ts_constant(emitter, expression->value);
  case TS_AFFINE_DIM: return ts_reg_of(t, operands.uses[expression->value].value);
  case TS_AFFINE_SYMBOL: return ts_reg_of(t, operands.uses[dim_count + expression->value].value);
  default: break;
  }
  ts_reg a = affine_reg(t, expression->lhs, operands, dim_count),
         b = affine_reg(t, expression->rhs, operands, dim_count);
  ts_arithmetic arithmetic = ts_affine_arithmetic(expression->kind);
  uint64_t divisor;
  if (arithmetic == TS_ADD || arithmetic == TS_MUL)
    return ts_emit_index(emitter, arithmetic, a, b);
  if (arithmetic == TS_CEIL_DIVS || !ts_is_constant(emitter, b, &divisor) || (int64_t)divisor <= 0 ||
      divisor & (divisor - 1))
    return ts_emit_checked(emitter, ts_integer_operation(arithmetic, 64), a, b, 0, 1);
  if (arithmetic == TS_FLOOR_REMS)
    return ts_emit(emitter, ts_integer_operation(TS_AND, 64), a, ts_constant(emitter, divisor - 1), 0);
  return ts_emit(emitter, ts_integer_operation(TS_SHRS, 64), a, ts_constant(emitter, __builtin_ctzll(divisor)), 0);
}

ts_reg ts_affine_reg(ts_translator *t, const ts_affine_map *map, int result, ts_operands operands) {
  return affine_reg(t, map->results[result], operands, map->dim_count);
}

ts_reg ts_affine_bound(ts_translator *t, const ts_affine_map *map, ts_operands operands, ts_arithmetic choose) {
  ts_reg bound = ts_affine_reg(t, map, 0, operands);
  for (int i = 1; i < map->count; i++)
    bound = ts_emit(&t->emitter, ts_integer_operation(choose, 64), bound, ts_affine_reg(t, map, i, operands), 0);
  return bound;
}
