#include "compiler/tensor/graph.h"

// Fusion stops where a core's DMA channels or its program would fill up.
enum { MOST_FUSED_STREAMS = 3, MOST_FUSED_LOADS = 6, MOST_FUSED_OPS = 160 };

const ts_type *ts_held_type(ts_ir *ir, const ts_type *type) {
  const ts_type *element = ts_scalar_type(type);
  return element->kind == TS_TYPE_INT
             ? ts_with_element(ir, type, ts_int_type(ir, element->bits == 48 ? 64 : element->bits))
             : type;
}

ts_tensor *ts_tensor_of(const ts_graph *g, const ts_value *value) { return ts_map_get_int(&g->values, value->id); }

void ts_bind_tensor(ts_graph *g, const ts_value *value, ts_tensor *tensor) {
  *ts_map_slot_int(g->arena, &g->values, value->id) = tensor;
  for (const ts_use *use = value->uses; use; use = use->next)
    tensor->readers += use == value->uses || use->op != value->uses->op;
}

static const ts_type *tensor_type(ts_ir *ir, const ts_type *type) {
  return ts_shaped_type(ir, TS_TYPE_TENSOR, ts_held_type(ir, ts_scalar_type(type)), type->rank, type->shape);
}

ts_tensor *ts_add_tensor(ts_graph *g, ts_tensor tensor) {
  tensor.type = tensor_type(g->ir, tensor.type);
  tensor.loc = g->loc;
  TS_PUSH(g->arena, &g->tensors, ts_memdup(g->arena, &tensor, sizeof tensor));
  return *TS_LAST(&g->tensors);
}

void ts_begin_tensor(ts_graph *g, const ts_type *type) {
  g->shape = tensor_type(g->ir, type);
  g->fused = NULL;
}

ts_tensor *ts_finish_tensor(ts_graph *g, const ts_expr *element) {
  return ts_add_tensor(g, (ts_tensor){TS_COMPUTED, g->shape, .expr = element});
}

ts_tensor *ts_constant_tensor(ts_graph *g, const ts_type *type, const ts_attr *value) {
  ts_begin_tensor(g, type);
  if (value->kind != TS_ATTR_DENSE)
    return ts_finish_tensor(
        g, ts_bits(g, g->shape->element, value->kind == TS_ATTR_INT ? (uint64_t)value->integer : ts_attr_bits(value)));
  size_t written = ts_type_bytes(value->type->element), held = ts_type_bytes(g->shape->element);
  if (value->type->element->bits == 48) {
    int64_t *wide = TS_NEW_ARRAY(g->arena, int64_t, value->count);
    for (int i = 0; i < value->count; i++) {
      memcpy(&wide[i], (const char *)value->data + i * written, written);
      wide[i] = ts_wrap_int(value->type->element, wide[i]);
    }
    value = ts_new_attr(g->ir, (ts_attr){TS_ATTR_DENSE, value->count, g->shape, .data = wide});
  }
  if (value->count > 1)
    return ts_add_tensor(g, (ts_tensor){TS_CONSTANT, type, .dense = value});
  uint64_t bits = 0;
  memcpy(&bits, value->data, held);
  return ts_finish_tensor(g, ts_bits(g, g->shape->element, bits));
}

static bool is_uniform(const ts_tensor *tensor) { return tensor->expr && tensor->expr->kind == TS_EXPR_CONSTANT; }

ts_tensor *ts_reshaped(ts_graph *g, ts_tensor *source, const ts_type *type) {
  if (source->kind == TS_CONSTANT || is_uniform(source))
    return ts_add_tensor(g, (ts_tensor){source->kind, type, .dense = source->dense, .expr = source->expr});
  ts_tensor **parts = (ts_tensor **)ts_memdup(g->arena, (const void *)&source, sizeof *parts);
  return ts_add_tensor(g, (ts_tensor){TS_RESHAPED, type, .parts = parts, .part_count = 1});
}

const ts_expr *ts_new_expr(ts_graph *g, ts_expr described) {
  ts_expr *expr = ts_memdup(g->arena, &described, sizeof described);
  expr->loc = g->loc;
  if (expr->indexing)
    expr->loops = ts_loops_indexing(expr->indexing);
  for (int i = 0; i < expr->count; i++) {
    expr->loops |= expr->operands[i]->loops;
    expr->reduction = expr->reduction ? expr->reduction : expr->operands[i]->reduction;
  }
  if (expr->kind == TS_EXPR_REDUCE)
    expr->reduction = expr;
  return expr;
}

const ts_expr *ts_bits(ts_graph *g, const ts_type *type, uint64_t bits) {
  return ts_new_expr(g, (ts_expr){TS_EXPR_CONSTANT, type,
                                  .bits = ts_is_float(type) ? bits : (uint64_t)ts_wrap_int(type, (int64_t)bits)});
}

const ts_expr *ts_real(ts_graph *g, const ts_type *type, double value) {
  return ts_bits(g, type, ts_float_bits(type, value));
}

const ts_expr *ts_index_expr(ts_graph *g, ts_linear index) {
  ts_indexing at = {1, {index}};
  return ts_new_expr(g,
                     (ts_expr){TS_EXPR_INDEX, ts_index_type(g->ir), .indexing = ts_memdup(g->arena, &at, sizeof at)});
}

const ts_expr *ts_unary(ts_graph *g, ts_op_kind op, const ts_type *type, const ts_expr *a) {
  return ts_new_expr(g, (ts_expr){TS_EXPR_OP, type, op, .count = 1, {a}});
}

const ts_expr *ts_binary(ts_graph *g, ts_op_kind op, const ts_expr *a, const ts_expr *b) {
  if ((op == TS_OP_ARITH_ADDI || op == TS_OP_ARITH_SUBI) && b->kind == TS_EXPR_CONSTANT && !b->bits)
    return a;
  return ts_new_expr(g, (ts_expr){TS_EXPR_OP, a->type, op, .count = 2, {a, b}});
}

const ts_expr *ts_either(ts_graph *g, ts_op_kind on_ints, ts_op_kind on_floats, const ts_expr *a, const ts_expr *b) {
  return ts_binary(g, ts_is_float(a->type) ? on_floats : on_ints, a, b);
}

const ts_expr *ts_compare(ts_graph *g, int predicate, const ts_expr *a, const ts_expr *b) {
  ts_op_kind op = ts_is_float(a->type) ? TS_OP_ARITH_CMPF : TS_OP_ARITH_CMPI;
  return ts_new_expr(g, (ts_expr){TS_EXPR_OP, ts_int_type(g->ir, 1), op, predicate, 2, {a, b}});
}

const ts_expr *ts_select(ts_graph *g, const ts_expr *condition, const ts_expr *yes, const ts_expr *no) {
  return ts_new_expr(g, (ts_expr){TS_EXPR_OP, yes->type, TS_OP_ARITH_SELECT, .count = 3, {condition, yes, no}});
}

const ts_expr *ts_convert(ts_graph *g, const ts_expr *a, const ts_type *to, bool is_unsigned) {
  const ts_type *from = a->type;
  if (from == to)
    return a;
  if (a->kind == TS_EXPR_CONSTANT && ts_is_integer(from) && ts_is_integer(to) && from->bits > 1)
    return ts_bits(g, to, is_unsigned ? a->bits & (UINT64_MAX >> (64 - from->bits)) : a->bits);
  if (ts_is_float(from) && ts_is_float(to) && from->bits == to->bits)
    return ts_convert(g, ts_convert(g, a, ts_float_type(g->ir, 32), false), to, false);
  ts_op_kind op;
  if (from->kind == TS_TYPE_INDEX)
    op = TS_OP_ARITH_INDEX_CAST;
  else if (ts_is_float(from) != ts_is_float(to))
    op = (ts_is_float(to) ? TS_OP_ARITH_SITOFP : TS_OP_ARITH_FPTOSI) + is_unsigned;
  else if (ts_is_float(to))
    op = to->bits > from->bits ? TS_OP_ARITH_EXTF : TS_OP_ARITH_TRUNCF;
  else
    op = to->bits > from->bits ? TS_OP_ARITH_EXTSI + is_unsigned : TS_OP_ARITH_TRUNCI;
  return ts_unary(g, op, to, a);
}

const ts_expr *ts_carried(ts_graph *g, const ts_type *type) {
  return ts_new_expr(g, (ts_expr){TS_EXPR_CARRIED, type, .loops = TS_EVERY_LOOP});
}

const ts_expr *ts_reduce(ts_graph *g, const ts_expr *start, const ts_expr *next, int loop_count,
                         const int64_t *extents) {
  return ts_new_expr(g, (ts_expr){TS_EXPR_REDUCE,
                                  start->type,
                                  .count = 2,
                                  {start, next},
                                  .loop_count = loop_count,
                                  .extents = ts_memdup(g->arena, extents, loop_count * sizeof *extents),
                                  .loops = TS_EVERY_LOOP});
}

const ts_expr *ts_add_product(ts_graph *g, const ts_expr *sum, const ts_expr *factors[2], const ts_expr *zeros[2],
                              bool is_unsigned) {
  const ts_expr *wide[2];
  for (int i = 0; i < 2; i++) {
    const ts_expr *factor = factors[i], *zero = zeros ? zeros[i] : NULL;
    if (zero && (zero->kind != TS_EXPR_CONSTANT || zero->bits)) {
      // The multiplier is faster on narrow operands, and the difference of two bytes fits 16 bits.
      bool narrow = factor->type->bits == 8 && zero->type == factor->type && sum->type->bits > 16;
      const ts_type *type = narrow && ts_is_integer(sum->type) ? ts_int_type(g->ir, 16) : sum->type;
      factor = ts_either(g, TS_OP_ARITH_SUBI, TS_OP_ARITH_SUBF, ts_convert(g, factor, type, false),
                         ts_convert(g, zero, type, false));
    }
    wide[i] = ts_convert(g, factor, sum->type, is_unsigned);
  }
  return ts_either(g, sum->type->bits == 1 ? TS_OP_ARITH_ORI : TS_OP_ARITH_ADDI, TS_OP_ARITH_ADDF, sum,
                   ts_either(g, TS_OP_ARITH_MULI, TS_OP_ARITH_MULF, wide[0], wide[1]));
}

// Subscripts of `inner`, whose loops are the dimensions that `outer` indexes.
static ts_indexing compose(const ts_indexing *inner, const ts_indexing *outer) {
  ts_indexing composed = {inner->rank};
  for (int d = 0; d < inner->rank; d++) {
    int through = ts_plain_loop(&inner->at[d]);
    composed.at[d] = through < 0 ? inner->at[d] : outer->at[through];
  }
  return composed;
}

// Whether it only rearranges or repeats the elements of another tensor.
static bool is_view(const ts_tensor *tensor) {
  const ts_expr *load = tensor->expr;
  bool view = load && load->kind == TS_EXPR_LOAD;
  for (int d = 0; view && d < load->indexing->rank; d++)
    view = ts_plain_loop(&load->indexing->at[d]) >= 0 || !ts_loops_in(&load->indexing->at[d]);
  return view;
}

const ts_expr *ts_read_at(ts_graph *g, ts_tensor *tensor, const ts_indexing *at, const ts_expr *padding) {
  if (!padding && is_uniform(tensor))
    return tensor->expr;
  ts_indexing *own = ts_memdup(g->arena, at, sizeof *at);
  if (!padding && is_view(tensor)) {
    *own = compose(tensor->expr->indexing, at);
    tensor = tensor->expr->tensor;
  }
  for (int d = 0; !padding && d < own->rank; d++)
    if (tensor->type->shape[d] == 1)
      own->at[d] = (ts_linear){0};
  return ts_new_expr(g, (ts_expr){TS_EXPR_LOAD, tensor->type->element, .tensor = tensor, own, padding});
}

static bool is_small(const ts_expr *root) {
  ts_arena scratch = {0};
  ts_exprs exprs = ts_list_exprs(&scratch, root, true);
  int loads = 0, streams = 0;
  TS_EACH(expr, &exprs) {
    loads += (*expr)->kind == TS_EXPR_LOAD;
    streams += (*expr)->kind == TS_EXPR_LOAD && (*expr)->tensor->kind != TS_CONSTANT;
  }
  ts_arena_free(&scratch);
  return exprs.count <= MOST_FUSED_OPS && loads <= MOST_FUSED_LOADS && streams <= MOST_FUSED_STREAMS;
}

const ts_expr *ts_fuse(ts_graph *g, ts_tensor *tensor, const ts_indexing *at) {
  const ts_expr *expr = tensor->expr;
  bool fuses = expr && tensor->readers == 1 && at->rank == g->shape->rank &&
               (!expr->reduction || !g->fused || g->fused == expr->reduction);
  for (int d = 0; fuses && d < at->rank; d++)
    fuses = tensor->type->shape[d] == g->shape->shape[d] && (g->shape->shape[d] == 1 || ts_plain_loop(&at->at[d]) == d);
  if (!fuses || !is_small(expr))
    return ts_read_at(g, tensor, at, NULL);
  g->fused = expr->reduction ? expr->reduction : g->fused;
  return expr;
}

const ts_expr *ts_broadcast(ts_graph *g, ts_tensor *tensor) {
  ts_indexing at = {tensor->type->rank};
  for (int d = 0; d < at.rank; d++)
    if (tensor->type->shape[d] > 1)
      at.at[d] = ts_counter(g->shape->rank - at.rank + d);
  return ts_fuse(g, tensor, &at);
}

static void visit(ts_arena *arena, const ts_expr *expr, bool into_reductions, ts_map *seen, ts_exprs *list) {
  void **mark = ts_map_slot_int(arena, seen, (uintptr_t)expr);
  if (*mark)
    return;
  *mark = (void *)expr;
  for (int i = 0; i < expr->count && (into_reductions || expr->kind != TS_EXPR_REDUCE); i++)
    visit(arena, expr->operands[i], into_reductions, seen, list);
  TS_PUSH(arena, list, expr);
}

ts_exprs ts_list_exprs(ts_arena *arena, const ts_expr *root, bool into_reductions) {
  ts_exprs list = {0};
  visit(arena, root, into_reductions, &(ts_map){0}, &list);
  return list;
}
