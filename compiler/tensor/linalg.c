// linalg ops as expressions.
#include "compiler/dialects/enums.h"
#include "compiler/tensor/graph.h"

enum { MOST_BODY_OPS = 512 };

// The loops of an op, renumbered for one result: its dimensions first, then the reductions.
typedef struct nest {
  const ts_op *op;
  const ts_structured *s;
  int output, count, place[TS_MOST_LOOPS];
  int64_t extents[TS_MOST_LOOPS];
  bool reduces;
  ts_map values; // of the body, by id
} nest;

static bool renumber(ts_graph *g, nest *n) {
  const ts_indexing *result = &n->s->indexings[n->output];
  ts_loop_set placed = 0;
  n->count = result->rank;
  for (int d = 0; d < result->rank; d++) {
    int loop = ts_plain_loop(&result->at[d]);
    n->extents[d] = g->shape->shape[d];
    if (!ts_loops_in(&result->at[d]) && n->extents[d] == 1)
      continue;
    if (loop < 0 || placed >> loop & 1)
      return ts_unmodelled(g->diags, g->loc, "an output of %s whose map is no choice of loops", ts_op_name(n->op));
    placed |= 1u << loop;
    n->place[loop] = d;
  }
  for (int loop = 0; loop < n->s->loop_count; loop++) {
    if (placed >> loop & 1)
      continue;
    if (n->count == TS_MOST_LOOPS)
      return ts_limit(g->diags, g->loc, "%s may have %d loops", ts_op_name(n->op), TS_MOST_LOOPS);
    n->extents[n->place[loop] = n->count++] = n->s->extents[loop];
  }
  n->reduces = n->count > result->rank;
  return true;
}

static const ts_expr *element_of(ts_graph *g, const nest *n, int operand, bool at_every_point) {
  const ts_indexing *written = &n->s->indexings[operand];
  ts_indexing at = {written->rank};
  for (int d = 0; d < at.rank; d++) {
    at.at[d].constant = written->at[d].constant;
    for (int loop = 0; loop < n->s->loop_count; loop++)
      at.at[d].factors[n->place[loop]] = written->at[d].factors[loop];
  }
  ts_tensor *tensor = ts_input(g, n->op, operand);
  return at_every_point ? ts_read_at(g, tensor, &at, NULL) : ts_fuse(g, tensor, &at);
}

static const ts_expr *value_in_body(ts_graph *g, nest *n, const ts_value *value, const ts_expr *old) {
  const ts_expr *known = ts_map_get_int(&n->values, value->id);
  const ts_op *op = value->op;
  const ts_block *body = ts_body(n->op);
  if (known)
    return known;
  if (value->block == body && value->index >= n->s->input_count && value->index != n->output && n->reduces) {
    ts_unmodelled(g->diags, n->op->loc, "a linalg.generic in which one reduction depends on another");
  } else if (value->block == body) {
    known = value->index == n->output ? old : element_of(g, n, value->index, n->reduces);
  } else if (!op || op->block != body) {
    known = ts_read_at(g, ts_tensor_of(g, value), &(ts_indexing){0}, NULL);
  } else if (op->kind == TS_OP_LINALG_INDEX) {
    known = ts_index_expr(g, ts_counter(n->place[ts_get_int(op, "dim", 0)]));
  } else if (op->kind == TS_OP_ARITH_CONSTANT) {
    const ts_attr *attr = ts_get_attr(op, "value");
    known = ts_bits(g, value->type, attr->kind == TS_ATTR_INT ? (uint64_t)attr->integer : ts_attr_bits(attr));
  } else {
    const ts_expr *operands[3] = {0};
    for (int i = 0; ts_has_trait(op, TS_TRAIT_ELEMENTWISE) && i < op->operand_count; i++)
      if (!(operands[i] = value_in_body(g, n, ts_operand(op, i), old)))
        return NULL;
    g->loc = op->loc;
    known = ts_apply_op(g, op, operands);
    g->loc = n->op->loc;
  }
  *ts_map_slot_int(g->arena, &n->values, value->id) = (void *)known;
  return known;
}

static bool check_body(ts_graph *g, const ts_op *generic) {
  int count = 0;
  TS_EACH_OP(op, ts_body(generic)) {
    if (op->next && (!ts_has_trait(op, TS_TRAIT_PURE) || !op->result_count || ts_is_shaped(ts_result(op)->type)))
      return ts_unmodelled(g->diags, op->loc, "`%s` in the body of a linalg.generic", ts_op_name(op));
    if (++count > MOST_BODY_OPS)
      return ts_limit(g->diags, op->loc, "the body of a linalg.generic may have %d ops", MOST_BODY_OPS);
  }
  return true;
}

// What the output's element becomes at one point of the loops, where it was `old`.
static const ts_expr *updated(ts_graph *g, nest *n, const ts_expr *old) {
  if (n->s->terms == TS_TERMS_BODY)
    return value_in_body(g, n, ts_operand(ts_body(n->op)->last, n->output - n->s->input_count), old);
  bool is_unsigned = ts_get_int(n->op, "cast", TS_CAST_SIGNED) == TS_CAST_UNSIGNED;
  const ts_expr *first = element_of(g, n, 0, true), *term = ts_convert(g, first, old->type, is_unsigned);
  switch (n->s->terms) {
  case TS_TERMS_FILL: return term;
  case TS_TERMS_SUM: return ts_either(g, TS_OP_ARITH_ADDI, TS_OP_ARITH_ADDF, old, term);
  case TS_TERMS_MAX: return ts_either(g, TS_OP_ARITH_MAXSI, TS_OP_ARITH_MAXIMUMF, old, term);
  case TS_TERMS_MIN: return ts_either(g, TS_OP_ARITH_MINSI, TS_OP_ARITH_MINIMUMF, old, term);
  default: break;
  }
  const ts_expr *factors[] = {first, element_of(g, n, 1, true)}, *zeros[2] = {0};
  for (int i = 0; i < 2 && n->s->terms == TS_TERMS_QUANTIZED; i++)
    zeros[i] = element_of(g, n, 2 + i, true);
  return ts_add_product(g, old, factors, zeros, is_unsigned);
}

bool ts_read_linalg(ts_graph *g, const ts_op *op) {
  ts_structured s;
  if (!ts_read_structured(g->arena, op, &s, g->diags) || (s.terms == TS_TERMS_BODY && !check_body(g, op)))
    return false;
  for (int i = 0; i < op->result_count; i++) {
    nest n = {op, &s, s.input_count + i};
    ts_begin_tensor(g, op->results[i]->type);
    if (!renumber(g, &n))
      return false;
    const ts_expr *old = ts_carried(g, g->shape->element);
    if (n.reduces)
      g->fused = old; // keeps any other reduction out
    bool reads_output = s.terms != TS_TERMS_BODY || n.reduces || ts_body(op)->arguments[n.output]->uses;
    const ts_expr *start = reads_output ? element_of(g, &n, n.output, false) : old;
    const ts_expr *next = updated(g, &n, n.reduces ? old : start);
    if (!next)
      return false;
    ts_bind_tensor(g, op->results[i],
                   ts_finish_tensor(g, n.reduces ? ts_reduce(g, start, next, n.count, n.extents) : next));
  }
  return true;
}
