// TOSA ops as expressions. The integer arithmetic follows the pseudocode of the TOSA specification, version 1.0.
#include "compiler/dialects/enums.h"
#include "compiler/tensor/graph.h"

#include <math.h>

enum { MOST_JOINED = 4 }; // parts of one copy, each of which takes a BD

static const ts_expr *operand(ts_graph *g, const ts_op *op, int index) {
  return ts_broadcast(g, ts_input(g, op, index));
}

static const ts_expr *scalar(ts_graph *g, const ts_op *op, int index) {
  ts_tensor *tensor = ts_input(g, op, index);
  return ts_read_at(g, tensor, &(ts_indexing){tensor->type->rank}, NULL);
}

static const ts_expr *like(ts_graph *g, const ts_expr *other, int64_t value) { return ts_bits(g, other->type, value); }

static const ts_expr *widen(ts_graph *g, const ts_expr *value, int bits) {
  return ts_convert(g, value, ts_int_type(g->ir, bits), false);
}

static bool ignores_nan(const ts_op *op) { return ts_get_int(op, "nan_mode", TS_NAN_PROPAGATE) == TS_NAN_IGNORE; }

static const ts_expr *extreme(ts_graph *g, const ts_op *op, bool largest, const ts_expr *a, const ts_expr *b) {
  bool is_unsigned = ts_result(op)->type->element->signedness == TS_UNSIGNED;
  return largest ? ts_either(g, is_unsigned ? TS_OP_ARITH_MAXUI : TS_OP_ARITH_MAXSI,
                             ignores_nan(op) ? TS_OP_ARITH_MAXNUMF : TS_OP_ARITH_MAXIMUMF, a, b)
                 : ts_either(g, is_unsigned ? TS_OP_ARITH_MINUI : TS_OP_ARITH_MINSI,
                             ignores_nan(op) ? TS_OP_ARITH_MINNUMF : TS_OP_ARITH_MINIMUMF, a, b);
}

static const ts_expr *clamp(ts_graph *g, const ts_op *op) {
  const ts_expr *value = operand(g, op, 0);
  value = extreme(g, op, true, value, ts_bits(g, value->type, ts_attr_bits(ts_get_attr(op, "min_val"))));
  return extreme(g, op, false, value, ts_bits(g, value->type, ts_attr_bits(ts_get_attr(op, "max_val"))));
}

// (value * multiplier + half) >> shift in 64 bits. Double rounding adds a further 2^30, away from zero.
static const ts_expr *scale(ts_graph *g, const ts_expr *value, const ts_expr *multiplier, const ts_expr *shift,
                            bool rounds_twice) {
  shift = widen(g, shift, 64);
  const ts_expr *one = like(g, shift, 1);
  const ts_expr *half = ts_binary(g, TS_OP_ARITH_SHRUI, ts_binary(g, TS_OP_ARITH_SHLI, one, shift), one);
  if (rounds_twice) {
    const ts_expr *more =
        ts_select(g, ts_compare(g, TS_CMPI_SGT, shift, like(g, shift, 31)), like(g, shift, 1 << 30), like(g, shift, 0));
    half = ts_select(g, ts_compare(g, TS_CMPI_SGE, value, like(g, value, 0)),
                     ts_binary(g, TS_OP_ARITH_ADDI, half, more), ts_binary(g, TS_OP_ARITH_SUBI, half, more));
  }
  const ts_expr *product = ts_binary(g, TS_OP_ARITH_MULI, widen(g, value, 64), widen(g, multiplier, 64));
  return widen(g, ts_binary(g, TS_OP_ARITH_SHRSI, ts_binary(g, TS_OP_ARITH_ADDI, product, half), shift), 32);
}

// Adds the output's zero point to an i32, and saturates it to the result's type.
static const ts_expr *quantize(ts_graph *g, const ts_expr *value, const ts_expr *zero, bool is_unsigned) {
  const ts_type *type = g->shape->element;
  value = ts_binary(g, TS_OP_ARITH_ADDI, value, ts_convert(g, zero, value->type, is_unsigned));
  if (type->bits >= 32)
    return ts_convert(g, value, type, false);
  int64_t least = is_unsigned ? 0 : -(INT64_C(1) << (type->bits - 1)), most = least + (INT64_C(1) << type->bits) - 1;
  value = ts_binary(g, TS_OP_ARITH_MAXSI, value, like(g, value, least));
  return ts_convert(g, ts_binary(g, TS_OP_ARITH_MINSI, value, like(g, value, most)), type, false);
}

static const ts_expr *rescale(ts_graph *g, const ts_op *op) {
  const ts_expr *value = operand(g, op, 0);
  bool is_unsigned = ts_get_int(op, "input_unsigned", 0) || ts_operand(op, 0)->type->element->signedness == TS_UNSIGNED,
       per_channel = ts_get_int(op, "per_channel", 0);
  const ts_type *wide = ts_int_type(g->ir, value->type->bits > 32 - is_unsigned ? 64 : 32);
  value = ts_binary(g, TS_OP_ARITH_SUBI, ts_convert(g, value, wide, is_unsigned),
                    ts_convert(g, scalar(g, op, 3), wide, is_unsigned));
  const ts_expr *multiplier = per_channel ? operand(g, op, 1) : scalar(g, op, 1);
  const ts_expr *shift = per_channel ? operand(g, op, 2) : scalar(g, op, 2);
  value = scale(g, value, multiplier, shift, ts_get_int(op, "rounding_mode", TS_SINGLE_ROUND) == TS_DOUBLE_ROUND);
  return quantize(g, value, scalar(g, op, 4),
                  ts_get_int(op, "output_unsigned", 0) || ts_result(op)->type->element->signedness == TS_UNSIGNED);
}

static const ts_expr *multiply(ts_graph *g, const ts_op *op, const ts_expr *a, const ts_expr *b) {
  const ts_type *type = g->shape->element;
  const ts_expr *shift = scalar(g, op, 2);
  bool unshifted = shift->kind == TS_EXPR_CONSTANT && !shift->bits, may_shift = a->type == ts_int_type(g->ir, 32);
  if (!unshifted && may_shift)
    return ts_convert(g, scale(g, a, b, shift, false), type, false);
  if (!unshifted && shift->kind == TS_EXPR_CONSTANT) {
    ts_error(g->diags, op->loc, "tosa.mul may shift only a product of i32, and this is of %s", a->type->text);
    return NULL;
  }
  return ts_either(g, TS_OP_ARITH_MULI, TS_OP_ARITH_MULF, ts_convert(g, a, type, false), ts_convert(g, b, type, false));
}

static const ts_expr *binary(ts_graph *g, const ts_op *op) {
  const ts_expr *a = operand(g, op, 0), *b = operand(g, op, 1);
  bool real = ts_is_float(a->type);
  switch (op->kind) {
  case TS_OP_TOSA_ADD: return ts_either(g, TS_OP_ARITH_ADDI, TS_OP_ARITH_ADDF, a, b);
  case TS_OP_TOSA_SUB: return ts_either(g, TS_OP_ARITH_SUBI, TS_OP_ARITH_SUBF, a, b);
  case TS_OP_TOSA_MUL: return multiply(g, op, a, b);
  case TS_OP_TOSA_EQUAL: return ts_compare(g, real ? TS_CMPF_OEQ : TS_CMPI_EQ, a, b);
  case TS_OP_TOSA_GREATER: return ts_compare(g, real ? TS_CMPF_OGT : TS_CMPI_SGT, a, b);
  case TS_OP_TOSA_GREATER_EQUAL: return ts_compare(g, real ? TS_CMPF_OGE : TS_CMPI_SGE, a, b);
  case TS_OP_TOSA_SELECT: return ts_select(g, a, b, operand(g, op, 2));
  default: return extreme(g, op, op->kind == TS_OP_TOSA_MAXIMUM, a, b);
  }
}

static const ts_expr *unary(ts_graph *g, const ts_op *op) {
  static const ts_op_kind functions[] = {TS_OP_MATH_ABSF, TS_OP_MATH_SIN,  TS_OP_MATH_COS,  TS_OP_MATH_EXP,
                                         TS_OP_MATH_LOG,  TS_OP_MATH_TANH, TS_OP_MATH_RSQRT};
  const ts_expr *a = operand(g, op, 0);
  if (op->kind == TS_OP_TOSA_RECIPROCAL)
    return ts_binary(g, TS_OP_ARITH_DIVF, ts_real(g, a->type, 1), a);
  return ts_unary(g, ts_is_float(a->type) ? functions[op->kind - TS_OP_TOSA_ABS] : TS_OP_MATH_ABSI, a->type, a);
}

static const ts_expr *matmul(ts_graph *g, const ts_op *op) {
  const int64_t *shape = g->shape->shape;
  const ts_type *result = g->shape->element;
  const ts_type *type = result->kind == TS_TYPE_BFLOAT ? ts_float_type(g->ir, 32) : result;
  ts_indexing a = ts_spell_indexing("bmnk", "b m k", NULL, NULL), b = ts_spell_indexing("bmnk", "b k n", NULL, NULL);
  const ts_expr *factors[] = {ts_read_at(g, ts_input(g, op, 0), &a, NULL), ts_read_at(g, ts_input(g, op, 1), &b, NULL)};
  const ts_expr *zeros[] = {scalar(g, op, 2), scalar(g, op, 3)};
  int64_t extents[] = {shape[0], shape[1], shape[2], ts_operand(op, 0)->type->shape[2]};
  const ts_expr *next = ts_add_product(g, ts_carried(g, type), factors, zeros, false);
  return ts_convert(g, ts_reduce(g, ts_bits(g, type, 0), next, TS_COUNT(extents), extents), result, false);
}

// The subscripts of an NHWC input, for loops that name the window `pq`.
static ts_indexing window_of(const ts_op *op, const char *loops) {
  const ts_attr *dilation = ts_get_attr(op, "dilation");
  int64_t strides[2], dilations[2];
  for (int d = 0; d < 2; d++) {
    strides[d] = ts_int_item(ts_get_attr(op, "stride"), d);
    dilations[d] = dilation ? ts_int_item(dilation, d) : 1;
  }
  ts_indexing at = ts_spell_indexing(loops, "n hp wq c", strides, dilations);
  for (int d = 0; d < 2; d++)
    at.at[1 + d].constant = -ts_int_item(ts_get_attr(op, "pad"), 2 * d);
  return at;
}

static const ts_expr *load_window(ts_graph *g, const ts_op *op, const char *loops, const ts_expr *padding) {
  bool padded = false;
  for (int i = 0; i < 4; i++)
    padded |= ts_int_item(ts_get_attr(op, "pad"), i) > 0;
  if (padded && padding->kind != TS_EXPR_CONSTANT)
    ts_unmodelled(g->diags, op->loc, "a padded %s whose input zero point is no constant", ts_op_name(op));
  ts_indexing at = window_of(op, loops);
  return ts_read_at(g, ts_input(g, op, 0), &at, padded ? padding : NULL);
}

// Channel c * M + m of a depthwise convolution is no sum of loops, so its result has both dimensions until reshaped.
static ts_tensor *convolve(ts_graph *g, const ts_op *op) {
  const ts_type *result = g->shape, *type = ts_held_type(g->ir, ts_get_type(op, "acc_type"));
  const int64_t *w = ts_operand(op, 1)->type->shape, *r = result->shape;
  bool depthwise = op->kind == TS_OP_TOSA_DEPTHWISE_CONV2D, split = depthwise && w[3] > 1;
  const char *loops = !depthwise ? "nhwfpqc" : split ? "nhwcmpq" : "nhwcpqm";
  const int64_t *extents = !depthwise ? (int64_t[]){r[0], r[1], r[2], w[0], w[1], w[2], w[3]}
                           : split    ? (int64_t[]){r[0], r[1], r[2], w[2], w[3], w[0], w[1]}
                                      : (int64_t[]){r[0], r[1], r[2], w[2], w[0], w[1], 1};
  ts_begin_tensor(g, ts_shaped_type(g->ir, TS_TYPE_TENSOR, result->element, 4 + split, extents));
  ts_indexing weights = ts_spell_indexing(loops, depthwise ? "p q c m" : "f p q c", NULL, NULL);
  ts_indexing channel = {1, {ts_counter(3 + split)}};
  if (split)
    channel.at[0].factors[3] = (int32_t)w[3];
  const ts_expr *zeros[] = {scalar(g, op, 3), scalar(g, op, 4)};
  const ts_expr *factors[] = {load_window(g, op, loops, zeros[0]), ts_read_at(g, ts_input(g, op, 1), &weights, NULL)};
  const ts_expr *bias = ts_convert(g, ts_read_at(g, ts_input(g, op, 2), &channel, NULL), type, false);
  const ts_expr *next = ts_add_product(g, ts_carried(g, type), factors, zeros, false);
  // Floats round in the specification's order, with the bias last.
  const ts_expr *sum = ts_reduce(g, ts_is_float(type) ? ts_bits(g, type, 0) : bias, next, 7, extents);
  sum = ts_is_float(type) ? ts_binary(g, TS_OP_ARITH_ADDF, sum, bias) : sum;
  ts_tensor *tensor = ts_finish_tensor(g, ts_convert(g, sum, result->element, false));
  return split ? ts_reshaped(g, tensor, result) : tensor;
}

static const ts_expr *over_windows(ts_graph *g, const ts_op *op, const ts_expr *start, const ts_expr *next) {
  const int64_t *r = g->shape->shape;
  const ts_attr *kernel = ts_get_attr(op, "kernel");
  return ts_reduce(g, start, next, 6,
                   (int64_t[]){r[0], r[1], r[2], r[3], ts_int_item(kernel, 0), ts_int_item(kernel, 1)});
}

static const ts_expr *max_pool(ts_graph *g, const ts_op *op) {
  const ts_type *type = g->shape->element;
  bool is_signed = ts_result(op)->type->element->signedness != TS_UNSIGNED;
  const ts_expr *least = ts_is_float(type) ? ts_real(g, type, ignores_nan(op) ? NAN : -INFINITY)
                                           : ts_bits(g, type, (uint64_t)is_signed << (type->bits - 1));
  return over_windows(g, op, least, extreme(g, op, true, ts_carried(g, type), load_window(g, op, "nhwcpq", least)));
}

// How many positions of a window, along the height or the width, are not padding.
static const ts_expr *covered(ts_graph *g, const ts_op *op, int d) {
  const ts_type *word = ts_int_type(g->ir, 32);
  const ts_attr *pad = ts_get_attr(op, "pad");
  const ts_expr *size = ts_bits(g, word, ts_int_item(ts_get_attr(op, "kernel"), d));
  if (!ts_int_item(pad, 2 * d) && !ts_int_item(pad, 2 * d + 1))
    return size;
  ts_linear start = window_of(op, "nhwcpq").at[1 + d];
  start.factors[4 + d] = 0;
  const ts_expr *first = widen(g, ts_index_expr(g, start), 32);
  const ts_expr *end = ts_binary(g, TS_OP_ARITH_MINSI, ts_binary(g, TS_OP_ARITH_ADDI, first, size),
                                 like(g, size, ts_operand(op, 0)->type->shape[1 + d]));
  return ts_binary(g, TS_OP_ARITH_SUBI, end, ts_binary(g, TS_OP_ARITH_MAXSI, first, like(g, size, 0)));
}

static const ts_expr *average_pool(ts_graph *g, const ts_op *op) {
  const ts_type *type = ts_held_type(g->ir, ts_get_type(op, "acc_type"));
  const ts_expr *zero = ts_is_float(type) ? ts_bits(g, g->shape->element, 0) : scalar(g, op, 1);
  const ts_expr *term = ts_convert(g, load_window(g, op, "nhwcpq", zero), type, false);
  if (!ts_is_float(type))
    term = ts_binary(g, TS_OP_ARITH_SUBI, term, ts_convert(g, zero, type, false));
  const ts_expr *sum = over_windows(g, op, ts_bits(g, type, 0),
                                    ts_either(g, TS_OP_ARITH_ADDI, TS_OP_ARITH_ADDF, ts_carried(g, type), term));
  const ts_expr *count = ts_binary(g, TS_OP_ARITH_MULI, covered(g, op, 0), covered(g, op, 1));
  if (ts_is_float(type))
    return ts_convert(g, ts_binary(g, TS_OP_ARITH_DIVF, sum, ts_convert(g, count, type, false)), g->shape->element,
                      false);
  // Multiplies by a reciprocal of 30 + k bits, where 2^k is the first power of two to reach the count.
  const ts_expr *zeros =
      ts_unary(g, TS_OP_MATH_CTLZ, count->type, ts_binary(g, TS_OP_ARITH_SUBI, count, like(g, count, 1)));
  const ts_expr *k = widen(g, ts_binary(g, TS_OP_ARITH_SUBI, like(g, count, 32), zeros), 64);
  const ts_expr *numerator = ts_binary(g, TS_OP_ARITH_SHLI, like(g, k, (1 << 30) + 1), k);
  const ts_expr *multiplier = ts_binary(g, TS_OP_ARITH_DIVUI, numerator, widen(g, count, 64));
  const ts_expr *shift = ts_binary(g, TS_OP_ARITH_ADDI, k, like(g, k, 30));
  return quantize(g, scale(g, sum, multiplier, shift, false), scalar(g, op, 2), false);
}

static const ts_expr *transpose(ts_graph *g, const ts_op *op) {
  ts_indexing at = {g->shape->rank};
  for (int d = 0; d < at.rank; d++)
    at.at[ts_int_item(ts_get_attr(op, "perms"), d)] = ts_counter(d);
  return ts_read_at(g, ts_input(g, op, 0), &at, NULL);
}

static ts_tensor *join(ts_graph *g, const ts_op *op, int first, int count) {
  if (count == 1)
    return ts_input(g, op, first);
  ts_tensor joined = {TS_JOINED, .parts = TS_NEW_ARRAY(g->arena, ts_tensor *, MOST_JOINED),
                      .axis = (int)ts_get_int(op, "axis", 0)};
  int64_t shape[TS_MOST_TENSOR_RANK];
  memcpy(shape, g->shape->shape, g->shape->rank * sizeof *shape);
  shape[joined.axis] = 0;
  for (int at = 0, share = (int)ts_ceil_div(count, MOST_JOINED); at < count; at += share) {
    ts_tensor *part = joined.parts[joined.part_count++] = join(g, op, first + at, TS_MIN(share, count - at));
    shape[joined.axis] += part->type->shape[joined.axis];
  }
  joined.type = ts_shaped_type(g->ir, TS_TYPE_TENSOR, g->shape->element, g->shape->rank, shape);
  return ts_add_tensor(g, joined);
}

static const ts_expr *element_of(ts_graph *g, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_TOSA_CLAMP: return clamp(g, op);
  case TS_OP_TOSA_RESCALE: return rescale(g, op);
  case TS_OP_TOSA_MATMUL: return matmul(g, op);
  case TS_OP_TOSA_MAX_POOL2D: return max_pool(g, op);
  case TS_OP_TOSA_AVG_POOL2D: return average_pool(g, op);
  case TS_OP_TOSA_TRANSPOSE: return transpose(g, op);
  default: return op->operand_count == 1 ? unary(g, op) : binary(g, op);
  }
}

bool ts_read_tosa(ts_graph *g, const ts_op *op) {
  ts_begin_tensor(g, ts_result(op)->type);
  ts_tensor *result = op->kind == TS_OP_TOSA_CONCAT ? join(g, op, 0, op->operand_count)
                      : op->kind == TS_OP_TOSA_CONV2D || op->kind == TS_OP_TOSA_DEPTHWISE_CONV2D
                          ? convolve(g, op)
                          : ts_finish_tensor(g, element_of(g, op));
  ts_bind_tensor(g, ts_result(op), result);
  return !ts_failed(g->diags);
}
