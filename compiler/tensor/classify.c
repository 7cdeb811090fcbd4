#include "compiler/tensor/classify.h"

// The loops that are a whole subscript, and in no other.
static ts_loop_set plain_loops(const ts_indexing *map) {
  ts_loop_set plain = 0, seen = 0, repeated = 0;
  for (int d = 0; d < map->rank; d++) {
    ts_loop_set loops = ts_loops_in(&map->at[d]);
    plain |= ts_plain_loop(&map->at[d]) >= 0 ? loops : 0;
    repeated |= seen & loops;
    seen |= loops;
  }
  return plain & ~repeated;
}

ts_contraction_dims ts_contraction_of_maps(const ts_indexing maps[3]) {
  ts_loop_set a = plain_loops(&maps[0]), b = plain_loops(&maps[1]), c = plain_loops(&maps[2]);
  return (ts_contraction_dims){a & b & c, a & c & ~b, b & c & ~a, a & b & ~ts_loops_indexing(&maps[2])};
}

static void list_factors(ts_loop_set loops, const int64_t *factors, int64_t *list) {
  for (; loops; loops &= loops - 1)
    *list++ = factors[__builtin_ctz(loops)];
}

bool ts_convolution_of_maps(const ts_indexing maps[3], ts_convolution_dims *dims) {
  ts_loop_set sliding = 0;
  int64_t factors[TS_MOST_LOOPS] = {0};
  for (int d = 0; d < maps[0].rank; d++) {
    ts_loop_set loops = ts_loops_in(&maps[0].at[d]);
    if (__builtin_popcount(loops) != 2)
      continue;
    sliding |= loops;
    for (int loop = 0; loop < TS_MOST_LOOPS; loop++)
      factors[loop] += maps[0].at[d].factors[loop];
  }
  ts_loop_set input = plain_loops(&maps[0]), filter = plain_loops(&maps[1]), output = plain_loops(&maps[2]),
              reduced = filter & ~ts_loops_indexing(&maps[2]);
  *dims = (ts_convolution_dims){.batch = input & output & ~filter,
                                .output_image = sliding & output,
                                .output_channel = filter & output & ~input,
                                .filter_loop = sliding & reduced,
                                .input_channel = input & reduced,
                                .depth = input & filter & output};
  list_factors(dims->output_image, factors, dims->strides);
  list_factors(dims->filter_loop, factors, dims->dilations);
  return dims->filter_loop;
}

static const ts_value *before_casts(const ts_value *value) {
  while (value->op && value->op->operand_count == 1)
    value = ts_operand(value->op, 0);
  return value;
}

static bool adds_a_product(const ts_block *body) {
  const ts_op *sum = before_casts(ts_operand(body->last, 0))->op;
  if (!ts_is(sum, TS_OP_ARITH_ADDI) && !ts_is(sum, TS_OP_ARITH_ADDF))
    return false;
  bool output_first = before_casts(ts_operand(sum, 0)) == body->arguments[2];
  const ts_op *product = before_casts(ts_operand(sum, output_first))->op;
  if (before_casts(ts_operand(sum, !output_first)) != body->arguments[2] ||
      (!ts_is(product, TS_OP_ARITH_MULI) && !ts_is(product, TS_OP_ARITH_MULF)))
    return false;
  bool swapped = before_casts(ts_operand(product, 0)) == body->arguments[1];
  return before_casts(ts_operand(product, swapped)) == body->arguments[0] &&
         before_casts(ts_operand(product, !swapped)) == body->arguments[1];
}

bool ts_is_contraction(const ts_structured *s, const ts_block *body) {
  if (s->input_count != 2 || s->operand_count != 3 || !s->reductions)
    return false;
  for (int i = 0; i < 3; i++)
    if (__builtin_popcount(plain_loops(&s->indexings[i])) != s->indexings[i].rank)
      return false;
  return s->terms == TS_TERMS_PRODUCT || (s->terms == TS_TERMS_BODY && adds_a_product(body));
}

// Further inputs are zero points.
bool ts_is_convolution(const ts_structured *s) {
  ts_convolution_dims d;
  return s->input_count >= 2 && s->operand_count == s->input_count + 1 &&
         ts_convolution_of_maps((ts_indexing[]){s->indexings[0], s->indexings[1], s->indexings[s->input_count]}, &d) &&
         (d.batch | d.output_image | d.output_channel | d.filter_loop | d.input_channel | d.depth) ==
             (1u << s->loop_count) - 1;
}
