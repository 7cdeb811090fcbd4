// The types of arith and math ops.
#include "compiler/dialects/rules/rules.h"

typedef enum { INT, FLOAT, INT_OR_INDEX, NUMBER } number_class;
typedef enum { ANY_WIDTH, WIDER, NARROWER, SAME_WIDTH, ONE_IS_INDEX } width_rule;

static const struct {
  ts_op_kind kind;
  number_class from, to;
  width_rule width;
  const char *meaning;
} casts[] = {
    {TS_OP_ARITH_EXTSI, INT, INT, WIDER, "widens an integer"},
    {TS_OP_ARITH_EXTUI, INT, INT, WIDER, "widens an integer"},
    {TS_OP_ARITH_TRUNCI, INT, INT, NARROWER, "narrows an integer"},
    {TS_OP_ARITH_EXTF, FLOAT, FLOAT, WIDER, "widens a float"},
    {TS_OP_ARITH_TRUNCF, FLOAT, FLOAT, NARROWER, "narrows a float"},
    {TS_OP_ARITH_SITOFP, INT, FLOAT, ANY_WIDTH, "turns an integer into a float"},
    {TS_OP_ARITH_UITOFP, INT, FLOAT, ANY_WIDTH, "turns an integer into a float"},
    {TS_OP_ARITH_FPTOSI, FLOAT, INT, ANY_WIDTH, "turns a float into an integer"},
    {TS_OP_ARITH_FPTOUI, FLOAT, INT, ANY_WIDTH, "turns a float into an integer"},
    {TS_OP_ARITH_INDEX_CAST, INT_OR_INDEX, INT_OR_INDEX, ONE_IS_INDEX, "goes between an integer and an index"},
    {TS_OP_ARITH_INDEX_CASTUI, INT_OR_INDEX, INT_OR_INDEX, ONE_IS_INDEX, "goes between an integer and an index"},
    {TS_OP_ARITH_BITCAST, NUMBER, NUMBER, SAME_WIDTH, "keeps the width of an integer or float"},
};

static bool is_in(const ts_type *type, number_class wanted) {
  return type->kind == TS_TYPE_INT ? wanted != FLOAT
         : ts_is_float(type)       ? wanted == FLOAT || wanted == NUMBER
                                   : type->kind == TS_TYPE_INDEX && wanted == INT_OR_INDEX;
}

static bool same_shape(const ts_op *op, const ts_type *a, const ts_type *b) {
  return a->kind != TS_TYPE_MEMREF && ts_with_element(op->ir, a, ts_scalar_type(b)) == b;
}

static bool check_cast(ts_rules *r, const ts_op *op, size_t row) {
  const ts_type *source = ts_operand(op, 0)->type, *result = ts_result(op)->type;
  const ts_type *from = ts_scalar_type(source), *to = ts_scalar_type(result);
  bool widths[] = {true, to->bits > from->bits, to->bits < from->bits, to->bits == from->bits, to->kind != from->kind};
  if (is_in(from, casts[row].from) && is_in(to, casts[row].to) && widths[casts[row].width] &&
      same_shape(op, source, result))
    return true;
  return TS_REJECT(r, op, "%s %s and keeps the shape, so it cannot make %s from %s", ts_op_name(op), casts[row].meaning,
                   result->text, source->text);
}

static bool check_same_type(ts_rules *r, const ts_op *op, const ts_type *a, const ts_type *b) {
  return a == b || TS_REJECT(r, op, "%s works on one type, but has both %s and %s", ts_op_name(op), a->text, b->text);
}

static bool check_mask(ts_rules *r, const ts_op *op, const ts_type *mask, const ts_type *data) {
  const ts_type *bit = ts_int_type(op->ir, 1), *wanted = ts_with_element(op->ir, data, bit);
  return mask == wanted || (mask == bit && op->kind == TS_OP_ARITH_SELECT) ||
         TS_REJECT(r, op, "%s of %s needs %s here, not %s", ts_op_name(op), data->text, wanted->text, mask->text);
}

bool ts_check_arithmetic_op(ts_rules *r, const ts_op *op) {
  if (op->kind == TS_OP_ARITH_CONSTANT) {
    const ts_attr *value = ts_get_attr(op, "value");
    if (value->kind != TS_ATTR_INT && value->kind != TS_ATTR_FLOAT && value->kind != TS_ATTR_DENSE)
      return TS_REJECT(r, op, "a constant is an integer, a float or dense<...>");
    return check_same_type(r, op, value->type, ts_result(op)->type);
  }
  if (!ts_has_trait(op, TS_TRAIT_ELEMENTWISE))
    return true;
  for (size_t row = 0; op->operand_count == 1 && row < TS_COUNT(casts); row++)
    if (casts[row].kind == op->kind)
      return check_cast(r, op, row);
  const ts_type *first = ts_operand(op, 0)->type;
  if (op->kind == TS_OP_ARITH_SELECT)
    return check_same_type(r, op, ts_operand(op, 1)->type, ts_operand(op, 2)->type) &&
           check_same_type(r, op, ts_operand(op, 1)->type, ts_result(op)->type) &&
           check_mask(r, op, first, ts_result(op)->type);
  if (op->kind == TS_OP_MATH_FPOWI)
    return same_shape(op, first, ts_operand(op, 1)->type) || TS_REJECT(r, op, "the base and the power need one shape");
  for (int i = 1; i < op->operand_count; i++)
    if (!check_same_type(r, op, first, ts_operand(op, i)->type))
      return false;
  if (op->kind != TS_OP_ARITH_ADDUI_EXTENDED)
    return true;
  if (op->result_count != 2)
    return TS_REJECT(r, op, "%s has two results: the sum and the carry", ts_op_name(op));
  return check_same_type(r, op, first, ts_result(op)->type) && check_mask(r, op, op->results[1]->type, first);
}
