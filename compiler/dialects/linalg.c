#include "compiler/dialects/linalg.h"

#include <inttypes.h>

enum { MOST_WINDOWS = 3, LARGEST_FACTOR = 1 << 20 };

static const struct named_op {
  ts_terms terms;
  const char *loops, *operands[3];
} named_ops[] = {
#define NAMED(id, name, terms, loops, ...) {TS_TERMS_##terms, loops, {__VA_ARGS__}},
#include "compiler/dialects/linalg_named.def"
#undef NAMED
};

ts_loop_set ts_loops_in(const ts_linear *subscript) {
  ts_loop_set loops = 0;
  for (int loop = 0; loop < TS_MOST_LOOPS; loop++)
    loops |= (ts_loop_set)(subscript->factors[loop] != 0) << loop;
  return loops;
}

ts_loop_set ts_loops_indexing(const ts_indexing *indexing) {
  ts_loop_set loops = 0;
  for (int d = 0; d < indexing->rank; d++)
    loops |= ts_loops_in(&indexing->at[d]);
  return loops;
}

int ts_plain_loop(const ts_linear *subscript) {
  ts_loop_set loops = ts_loops_in(subscript);
  bool plain = __builtin_popcount(loops) == 1 && !subscript->constant && subscript->factors[__builtin_ctz(loops)] == 1;
  return plain ? __builtin_ctz(loops) : -1;
}

ts_indexing ts_spell_indexing(const char *loops, const char *subscripts, const int64_t *strides,
                              const int64_t *dilations) {
  ts_indexing indexing = {0};
  int window = 0;
  for (const char *at = subscripts; *at; at += strspn(at, " ")) {
    int32_t *factors = indexing.at[indexing.rank++].factors;
    bool slides = strcspn(at, " ") == 2;
    factors[strchr(loops, *at++) - loops] = slides && strides ? (int32_t)strides[window] : 1;
    if (slides)
      factors[strchr(loops, *at++) - loops] = dilations ? (int32_t)dilations[window] : 1;
    window += slides;
  }
  return indexing;
}

// Adds `scale` times the expression.
static bool add_affine(ts_linear *sum, const ts_affine *expression, int64_t scale) {
  int64_t total;
  switch (expression->kind) {
  case TS_AFFINE_CONSTANT:
    sum->constant = ts_saturating_add(sum->constant, ts_saturating_mul(scale, expression->value));
    return true;
  case TS_AFFINE_DIM:
    total = sum->factors[expression->value] + scale;
    sum->factors[expression->value] = (int32_t)total;
    return total >= 0 && total <= LARGEST_FACTOR;
  case TS_AFFINE_ADD: return add_affine(sum, expression->lhs, scale) && add_affine(sum, expression->rhs, scale);
  case TS_AFFINE_MUL:
    if (expression->rhs->kind == TS_AFFINE_CONSTANT)
      return add_affine(sum, expression->lhs, ts_saturating_mul(scale, expression->rhs->value));
    return expression->lhs->kind == TS_AFFINE_CONSTANT &&
           add_affine(sum, expression->rhs, ts_saturating_mul(scale, expression->lhs->value));
  default: return false;
  }
}

bool ts_read_indexing(const ts_affine_map *map, const char *owner, ts_loc loc, ts_indexing *indexing, ts_diags *diags) {
  if (map->dim_count > TS_MOST_LOOPS || map->count > TS_MOST_TENSOR_RANK)
    return ts_limit(diags, loc, "%s may have %d loops, and its operands %d dimensions", owner, TS_MOST_LOOPS,
                    TS_MOST_TENSOR_RANK);
  *indexing = (ts_indexing){map->count};
  for (int d = 0; d < map->count; d++)
    if (!add_affine(&indexing->at[d], map->results[d], 1))
      return ts_unmodelled(diags, loc, "an indexing map of %s that is no sum of loops with positive factors", owner);
  return true;
}

static bool read_maps(const ts_op *op, const ts_attr *maps, ts_structured *s, ts_diags *diags) {
  if (maps->count != op->operand_count)
    return ts_error(diags, op->loc, "%s has %d operands, but %d indexing maps", ts_op_name(op), op->operand_count,
                    maps->count);
  s->loop_count = maps->items[0]->map->dim_count;
  for (int i = 0; i < maps->count; i++) {
    const ts_affine_map *map = maps->items[i]->map;
    if (map->dim_count != s->loop_count)
      return ts_error(diags, op->loc, "the indexing maps of %s differ in their number of loops", ts_op_name(op));
    if (!ts_read_indexing(map, ts_op_name(op), op->loc, &s->indexings[i], diags))
      return false;
  }
  return true;
}

static bool read_iterators(const ts_op *op, ts_structured *s, ts_diags *diags) {
  const ts_attr *types = ts_get_attr(op, "iterator_types");
  if (types->count != s->loop_count)
    return ts_error(diags, op->loc, "`iterator_types` must list the %d loops of the indexing maps", s->loop_count);
  for (int loop = 0; loop < s->loop_count; loop++) {
    const char *word = types->items[loop]->text;
    if (!strcmp(word, "reduction"))
      s->reductions |= 1u << loop;
    else if (strcmp(word, "parallel") != 0)
      return ts_error(diags, op->loc, "an iterator type is \"parallel\" or \"reduction\"");
  }
  return true;
}

static bool read_steps(const ts_op *op, const char *name, int windows, int64_t *steps, ts_diags *diags) {
  const ts_attr *given = ts_get_attr(op, name);
  if (given && (given->type->element != ts_int_type(op->ir, 64) || ts_element_count(given->type) != windows))
    return ts_error(diags, op->loc, "`%s` of %s must be %d of i64", name, ts_op_name(op), windows);
  if (given)
    ts_dense_copy(given, steps);
  for (int i = 0; i < windows; i++)
    if (steps[i] < 1 || steps[i] > LARGEST_FACTOR)
      return ts_error(diags, op->loc, "`%s` must be from 1 to %d", name, LARGEST_FACTOR);
  return true;
}

static bool read_named(const ts_op *op, ts_structured *s, ts_diags *diags) {
  const struct named_op *named = &named_ops[op->kind - TS_OP_LINALG_FILL - 1];
  int inputs = named->terms == TS_TERMS_QUANTIZED ? 4 : 2, windows = 0;
  if (s->input_count != inputs || op->operand_count != inputs + 1)
    return ts_error(diags, op->loc, "%s takes %d inputs and one output", ts_op_name(op), inputs);
  s->terms = named->terms;
  s->loop_count = (int)strlen(named->loops);
  for (const char *at = named->operands[0]; at[0]; at++)
    windows += at[0] != ' ' && at[1] > ' ';
  int64_t strides[MOST_WINDOWS] = {1, 1, 1}, dilations[MOST_WINDOWS] = {1, 1, 1};
  if (!read_steps(op, "strides", windows, strides, diags) || !read_steps(op, "dilations", windows, dilations, diags))
    return false;
  const ts_attr *maps = ts_get_attr(op, "indexing_maps");
  for (int i = 0; i < 3 && !maps; i++)
    s->indexings[i < 2 ? i : inputs] = ts_spell_indexing(named->loops, named->operands[i], strides, dilations);
  if (maps && !read_maps(op, maps, s, diags))
    return false;
  s->reductions = ((1u << s->loop_count) - 1) & ~ts_loops_indexing(&s->indexings[inputs]);
  return true;
}

static bool read_fill(const ts_op *op, ts_structured *s, ts_diags *diags) {
  if (s->input_count != 1 || op->operand_count != 2)
    return ts_error(diags, op->loc, "linalg.fill takes one input and one output");
  s->terms = TS_TERMS_FILL;
  s->loop_count = s->indexings[1].rank = TS_MAX(0, TS_MIN(ts_operand(op, 1)->type->rank, TS_MOST_TENSOR_RANK));
  for (int loop = 0; loop < s->loop_count; loop++)
    s->indexings[1].at[loop] = ts_counter(loop);
  return true;
}

static bool find_extents(const ts_op *op, ts_structured *s, ts_diags *diags) {
  ts_loop_set found = 0;
  for (int i = 0; i < op->operand_count; i++) {
    const ts_type *type = ts_operand(op, i)->type;
    if (type->rank != s->indexings[i].rank)
      return ts_error(diags, op->loc, "operand %d of %s must have rank %d, but is %s", i, ts_op_name(op),
                      s->indexings[i].rank, type->text);
    for (int d = 0; d < type->rank; d++) {
      int loop = ts_plain_loop(&s->indexings[i].at[d]);
      if (loop < 0)
        continue;
      if (found >> loop & 1 && s->extents[loop] != type->shape[d])
        return ts_error(diags, op->loc, "dimension %d of %s must be %" PRId64 ", as in an earlier operand of %s", d,
                        type->text, s->extents[loop], ts_op_name(op));
      found |= 1u << loop;
      s->extents[loop] = type->shape[d];
    }
  }
  return found == (1u << s->loop_count) - 1 ||
         ts_error(diags, op->loc, "no operand of %s gives the size of loop %d", ts_op_name(op), __builtin_ctz(~found));
}

static bool check_reach(const ts_op *op, const ts_structured *s, ts_diags *diags) {
  for (int i = 0; i < op->operand_count; i++)
    for (int d = 0; d < s->indexings[i].rank; d++) {
      const ts_linear *at = &s->indexings[i].at[d];
      int64_t last = at->constant;
      for (int loop = 0; loop < s->loop_count; loop++)
        last = ts_saturating_add(last, ts_saturating_mul(at->factors[loop], s->extents[loop] - 1));
      if (at->constant < 0 || last >= ts_operand(op, i)->type->shape[d])
        return ts_error(diags, op->loc, "%s reaches index %" PRId64 " in dimension %d of %s", ts_op_name(op),
                        at->constant < 0 ? at->constant : last, d, ts_operand(op, i)->type->text);
    }
  return true;
}

bool ts_read_structured(ts_arena *arena, const ts_op *op, ts_structured *s, ts_diags *diags) {
  *s = (ts_structured){.input_count = ts_get_operands(op, "inputs").count,
                       .operand_count = op->operand_count,
                       .indexings = TS_NEW_ARRAY(arena, ts_indexing, op->operand_count)};
  if (s->input_count == op->operand_count)
    return ts_error(diags, op->loc, "%s needs an output", ts_op_name(op));
  bool read = op->kind == TS_OP_LINALG_GENERIC
                  ? read_maps(op, ts_get_attr(op, "indexing_maps"), s, diags) && read_iterators(op, s, diags)
              : op->kind == TS_OP_LINALG_FILL ? read_fill(op, s, diags)
                                              : read_named(op, s, diags);
  return read && find_extents(op, s, diags) && check_reach(op, s, diags);
}
