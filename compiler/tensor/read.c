// A function's ops, one by one, to tensors of the graph.
#include "compiler/tensor/graph.h"

#include <inttypes.h>

static const int64_t LARGEST_TENSOR_BYTES = INT64_C(1) << 28;

static bool check_type(ts_graph *g, const char *owner, const ts_type *type) {
  if (type->kind == TS_TYPE_OPAQUE && !strncmp(type->text, "!tosa.shape", strlen("!tosa.shape")))
    return true;
  if (ts_is_shaped(type) && type->kind != TS_TYPE_TENSOR)
    return ts_unmodelled(g->diags, g->loc, "%s in a tensor program, as %s has", type->text, owner);
  if (ts_element_count(type) < 0)
    return ts_unmodelled(g->diags, g->loc, "dynamic shapes, and %s has %s", owner, type->text);
  const ts_type *element = ts_held_type(g->ir, ts_scalar_type(type));
  int bits = element->bits;
  bool storable = element->kind == TS_TYPE_INT && (bits == 1 || bits == 8 || bits == 16 || bits == 32 || bits == 64);
  if (!storable && !ts_is_float(element))
    return ts_unmodelled(g->diags, g->loc, "elements of %s, as %s has", element->text, owner);
  if (!ts_element_count(type))
    return ts_unmodelled(g->diags, g->loc, "tensors without elements, and %s has %s", owner, type->text);
  return (type->rank <= TS_MOST_TENSOR_RANK && ts_type_bytes(type) <= LARGEST_TENSOR_BYTES) ||
         ts_limit(g->diags, g->loc, "%s has %s, but a tensor may have %d dimensions and %" PRId64 " bytes", owner,
                  type->text, TS_MOST_TENSOR_RANK, LARGEST_TENSOR_BYTES);
}

const ts_expr *ts_apply_op(ts_graph *g, const ts_op *op, const ts_expr *const *operands) {
  if (!ts_has_trait(op, TS_TRAIT_ELEMENTWISE) || op->result_count != 1 || ts_has_attr(op, "roundingmode") ||
      ts_result(op)->type->kind == TS_TYPE_VECTOR || ts_scalar_type(ts_result(op)->type)->bits > 64) {
    ts_unmodelled(g->diags, op->loc, "`%s` in a tensor program; docs/tensors.md lists the ops", ts_op_name(op));
    return NULL;
  }
  ts_expr expr = {TS_EXPR_OP, ts_scalar_type(ts_result(op)->type), op->kind, (int)ts_get_int(op, "predicate", 0),
                  op->operand_count};
  for (int i = 0; i < op->operand_count; i++)
    if ((expr.operands[i] = operands[i])->type != ts_scalar_type(ts_operand(op, i)->type)) {
      ts_unmodelled(g->diags, op->loc, "`%s` on %s in a tensor program", ts_op_name(op), ts_operand(op, i)->type->text);
      return NULL;
    }
  return ts_new_expr(g, expr);
}

static bool read_elementwise(ts_graph *g, const ts_op *op) {
  const ts_expr *operands[3] = {0};
  if (ts_has_trait(op, TS_TRAIT_ELEMENTWISE)) {
    ts_begin_tensor(g, ts_result(op)->type);
    for (int i = 0; i < op->operand_count; i++)
      operands[i] = ts_broadcast(g, ts_input(g, op, i));
  }
  const ts_expr *element = ts_apply_op(g, op, operands);
  if (element)
    ts_bind_tensor(g, ts_result(op), ts_finish_tensor(g, element));
  return element;
}

static bool read_block(ts_graph *g, const ts_block *block);

// The condition is known only on the array, so both branches run and each element is chosen.
static bool read_conditional(ts_graph *g, const ts_op *op) {
  for (int i = 0; i < 2 && op->result_count; i++) {
    const ts_block *branch = op->regions[i]->first;
    for (int a = 0; a < branch->argument_count; a++)
      ts_bind_tensor(g, branch->arguments[a], ts_input(g, op, 1 + a));
    if (!read_block(g, branch))
      return false;
  }
  g->loc = op->loc;
  for (int i = 0; i < op->result_count; i++) {
    ts_begin_tensor(g, op->results[i]->type);
    ts_tensor *condition = ts_input(g, op, 0);
    const ts_expr *yes = ts_broadcast(g, ts_input(g, op->regions[0]->first->last, i));
    const ts_expr *no = ts_broadcast(g, ts_input(g, op->regions[1]->first->last, i));
    const ts_expr *holds = ts_read_at(g, condition, &(ts_indexing){condition->type->rank}, NULL);
    ts_bind_tensor(g, op->results[i], ts_finish_tensor(g, ts_select(g, holds, yes, no)));
  }
  return true;
}

static bool read_op(ts_graph *g, const ts_op *op) {
  g->loc = op->loc;
  for (int i = 0; i < op->result_count; i++)
    if ((op->kind != TS_OP_ARITH_CONSTANT || ts_result(op)->type->kind != TS_TYPE_INDEX) &&
        !check_type(g, ts_op_name(op), op->results[i]->type))
      return false;
  const ts_type *type = op->result_count ? ts_result(op)->type : NULL;
  ts_tensor *result;
  switch (op->kind) {
  case TS_OP_FUNC_RETURN:
    for (int i = 0; i < op->operand_count; i++)
      TS_PUSH(g->arena, &g->results, ts_input(g, op, i));
    return true;
  case TS_OP_TOSA_YIELD:
  case TS_OP_TOSA_CONST_SHAPE: return true;
  case TS_OP_TOSA_COND_IF: return read_conditional(g, op);
  case TS_OP_ARITH_CONSTANT: result = ts_constant_tensor(g, type, ts_get_attr(op, "value")); break;
  case TS_OP_TOSA_CONST: result = ts_constant_tensor(g, type, ts_get_attr(op, "values")); break;
  case TS_OP_TENSOR_EMPTY: result = ts_constant_tensor(g, type, ts_int_attr(g->ir, ts_int_type(g->ir, 64), 0)); break;
  case TS_OP_TOSA_RESHAPE:
  case TS_OP_TENSOR_COLLAPSE_SHAPE:
  case TS_OP_TENSOR_EXPAND_SHAPE: result = ts_reshaped(g, ts_input(g, op, 0), type); break;
  default:
    return ts_is_structured(op)                                         ? ts_read_linalg(g, op)
           : op->kind > TS_OP_TOSA_CONST && op->kind < TS_OP_TOSA_YIELD ? ts_read_tosa(g, op)
                                                                        : read_elementwise(g, op);
  }
  ts_bind_tensor(g, ts_result(op), result);
  return true;
}

static bool read_block(ts_graph *g, const ts_block *block) {
  TS_EACH_OP(op, block)
    if (!read_op(g, op))
      return false;
  return true;
}

bool ts_read_function(ts_graph *g) {
  const ts_block *body = ts_body(g->function);
  const ts_type *type = ts_get_type(g->function, "function_type");
  g->loc = g->function->loc;
  if (!type->result_count)
    return ts_error(g->diags, g->loc, "the design has no aie.device, and @%s returns no tensor to compute",
                    ts_symbol_name(g->function));
  for (int i = 0; i < type->input_count + type->result_count; i++) {
    const ts_type *each = i < type->input_count ? type->inputs[i] : type->results[i - type->input_count];
    if (each->kind == TS_TYPE_OPAQUE)
      return ts_unmodelled(g->diags, g->loc, "arguments and results of %s", each->text);
    if (!check_type(g, "the function", each))
      return false;
  }
  for (int i = 0; i < body->argument_count; i++)
    ts_bind_tensor(g, body->arguments[i], ts_add_tensor(g, (ts_tensor){TS_ARGUMENT, body->arguments[i]->type}));
  return read_block(g, body);
}
