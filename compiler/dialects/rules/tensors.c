// What all ops on tensors share, and the rules of the tensor and linalg dialects.
#include "compiler/dialects/linalg.h"
#include "compiler/dialects/rules/rules.h"

static bool check_static(ts_rules *r, const ts_op *op, const ts_type *type) {
  if (type->kind == TS_TYPE_MEMREF)
    return ts_unmodelled(r->diags, op->loc, "%s on a memref; it maps programs on tensors", ts_op_name(op));
  return type->kind != TS_TYPE_TENSOR || ts_element_count(type) >= 0 ||
         ts_unmodelled(r->diags, op->loc, "dynamic shapes, and %s has %s", ts_op_name(op), type->text);
}

static bool check_body(ts_rules *r, const ts_op *op, const ts_structured *s) {
  const ts_block *body = ts_body(op);
  if (!body || body->next || body->argument_count != op->operand_count || !ts_is(body->last, TS_OP_LINALG_YIELD))
    return TS_REJECT(r, op,
                     "the body must be one block that takes an element of each operand and ends in linalg.yield");
  for (int i = 0; i < op->operand_count; i++)
    if (body->arguments[i]->type != ts_scalar_type(ts_operand(op, i)->type))
      return TS_REJECT(r, op, "argument %d of the body must be %s", i, ts_scalar_type(ts_operand(op, i)->type)->text);
  TS_EACH_OP(inner, body)
    if (inner->kind == TS_OP_LINALG_INDEX && ts_get_int(inner, "dim", 0) >= s->loop_count)
      return TS_REJECT(r, inner, "there are only %d loops", s->loop_count);
  return ts_check_value_types(r, body->last, ts_get_operands(body->last, "operands"), body->arguments + s->input_count,
                              op->operand_count - s->input_count, "linalg.generic");
}

static bool check_structured(ts_rules *r, const ts_op *op) {
  ts_structured s;
  if (!ts_read_structured(r->scratch, op, &s, r->diags))
    return false;
  ts_operands outputs = ts_get_operands(op, "outputs");
  bool matched = outputs.count == op->result_count;
  for (int i = 0; matched && i < outputs.count; i++)
    matched = outputs.uses[i].value->type == op->results[i]->type && op->results[i]->type->kind == TS_TYPE_TENSOR;
  if (!matched)
    return TS_REJECT(r, op, "%s needs one tensor result for each of its outputs, of the same type", ts_op_name(op));
  return s.terms != TS_TERMS_BODY || check_body(r, op, &s);
}

// Each dimension of `merged` is the product of its group in `split`.
static bool check_reassociation(ts_rules *r, const ts_op *op, const ts_type *split, const ts_type *merged) {
  const ts_attr *groups = ts_get_attr(op, "reassociation");
  bool valid = split->kind == TS_TYPE_TENSOR && merged->kind == TS_TYPE_TENSOR && split->element == merged->element &&
               groups->count == merged->rank && ts_element_count(split) == ts_element_count(merged);
  int next = 0;
  for (int d = 0; valid && d < groups->count; d++) {
    int64_t size = 1;
    for (int i = 0; valid && i < groups->items[d]->count; i++, next++)
      if ((valid = ts_int_item(groups->items[d], i) == next && next < split->rank))
        size = ts_saturating_mul(size, split->shape[next]);
    valid &= size == merged->shape[d];
  }
  return (valid && (next == split->rank || !merged->rank)) ||
         TS_REJECT(r, op, "these groups of dimensions do not merge %s into %s", split->text, merged->text);
}

bool ts_check_tensor_op(ts_rules *r, const ts_op *op) {
  if (op->kind < TS_OP_TOSA_CONST)
    return true;
  for (int i = 0; i < op->operand_count + op->result_count; i++)
    if (!check_static(r, op, (i < op->operand_count ? ts_operand(op, i) : op->results[i - op->operand_count])->type))
      return false;
  switch (op->kind) {
  case TS_OP_TENSOR_EMPTY:
    return (ts_result(op)->type->kind == TS_TYPE_TENSOR && !op->operand_count) ||
           TS_REJECT(r, op, "tensor.empty makes a tensor, and takes a size only for each `?`");
  case TS_OP_TENSOR_COLLAPSE_SHAPE: return check_reassociation(r, op, ts_operand(op, 0)->type, ts_result(op)->type);
  case TS_OP_TENSOR_EXPAND_SHAPE: return check_reassociation(r, op, ts_result(op)->type, ts_operand(op, 0)->type);
  default:
    return ts_is_structured(op) ? check_structured(r, op) : op->kind >= TS_OP_TOSA_YIELD || ts_check_tosa_op(r, op);
  }
}
