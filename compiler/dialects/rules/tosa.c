// The tosa dialect. Shapes are static here.
#include "compiler/dialects/rules/rules.h"

#include <inttypes.h>

enum { LARGEST_STEP = 1 << 20 };

static const ts_type *input(const ts_op *op, int index) { return ts_operand(op, index)->type; }
static const ts_type *output(const ts_op *op) { return ts_result(op)->type; }

// `ranks` has a character for each operand: a digit for its rank, `*` for any, `.` for one element, `s` for a shape.
static bool check_operands(ts_rules *r, const ts_op *op, const char *ranks) {
  if (op->operand_count != (int)strlen(ranks))
    return TS_REJECT(r, op, "%s takes %zu operand%s", ts_op_name(op), strlen(ranks), ts_plural(strlen(ranks)));
  for (int i = 0; i < op->operand_count; i++) {
    const ts_type *type = input(op, i);
    if (ranks[i] == 's' ? !ts_is(ts_operand(op, i)->op, TS_OP_TOSA_CONST_SHAPE) : type->kind != TS_TYPE_TENSOR)
      return TS_REJECT(r, op, "operand %d of %s must be a %s", i, ts_op_name(op),
                       ranks[i] == 's' ? "tosa.const_shape" : "tensor");
    if (ranks[i] == '.' && (type->rank > 1 || ts_element_count(type) != 1))
      return TS_REJECT(r, op, "operand %d of %s must hold one element, but is %s", i, ts_op_name(op), type->text);
    if (ranks[i] >= '0' && ranks[i] <= '9' && type->rank != ranks[i] - '0')
      return TS_REJECT(r, op, "operand %d of %s must have rank %c, but is %s", i, ts_op_name(op), ranks[i], type->text);
  }
  return true;
}

static bool check_element(ts_rules *r, const ts_op *op, const ts_type *type, const ts_type *wanted) {
  const ts_type *element = ts_scalar_type(type);
  return (element->kind == wanted->kind && element->bits == wanted->bits) ||
         TS_REJECT(r, op, "%s needs elements of %s here, not %s", ts_op_name(op), wanted->text, type->text);
}

static bool check_result(ts_rules *r, const ts_op *op, const ts_type *element, int rank, const int64_t *shape) {
  const ts_type *wanted = ts_shaped_type(op->ir, TS_TYPE_TENSOR, element, rank, shape);
  return output(op) == wanted ||
         TS_REJECT(r, op, "%s gives %s here, not %s", ts_op_name(op), wanted->text, output(op)->text);
}

// A sum or a product has its operands' kind of number, and at least their width.
static bool check_widens(ts_rules *r, const ts_op *op, const ts_type *from, const ts_type *to) {
  return from == to || (!ts_is_shaped(to) && ts_is_float(from) == ts_is_float(to) && from->bits < to->bits) ||
         TS_REJECT(r, op, "%s cannot make %s from %s", ts_op_name(op), to->text, from->text);
}

// Of the first `count` operands. Those from `first_value` on have one element type.
static bool check_broadcast(ts_rules *r, const ts_op *op, int first_value, int count, const ts_type *element) {
  int64_t shape[TS_MAX_RANK];
  int rank = 0;
  for (int i = 0; i < count; i++) {
    const ts_type *type = input(op, i);
    bool fits = !rank || !type->rank || type->rank == rank;
    for (int d = 0; fits && d < type->rank; d++) {
      fits = !rank || type->shape[d] == 1 || shape[d] == 1 || shape[d] == type->shape[d];
      shape[d] = !rank || shape[d] == 1 ? type->shape[d] : shape[d];
    }
    if (!fits)
      return TS_REJECT(r, op, "%s cannot broadcast %s with %s", ts_op_name(op), type->text, input(op, i - 1)->text);
    if (i > first_value && !check_element(r, op, type, input(op, first_value)->element))
      return false;
    rank = TS_MAX(rank, type->rank);
  }
  return check_result(r, op, element, rank, shape);
}

static bool check_clamp(ts_rules *r, const ts_op *op) {
  const ts_attr *low = ts_get_attr(op, "min_val"), *high = ts_get_attr(op, "max_val");
  const ts_type *element = input(op, 0)->element;
  ts_attr_kind kind = ts_is_float(element) ? TS_ATTR_FLOAT : TS_ATTR_INT;
  if (low->kind != kind || high->kind != kind || low->type != element || high->type != element)
    return TS_REJECT(r, op, "min_val and max_val must be of the input's element type, %s", element->text);
  return (kind == TS_ATTR_FLOAT ? low->real <= high->real : low->integer <= high->integer) ||
         TS_REJECT(r, op, "min_val must be at most max_val, and neither may be NaN");
}

static bool check_rescale(ts_rules *r, const ts_op *op) {
  const ts_type *from = input(op, 0), *to = output(op)->element;
  bool per_channel = ts_get_int(op, "per_channel", 0), wide = ts_get_int(op, "scale32", 0);
  if (from->element->kind != TS_TYPE_INT || to->kind != TS_TYPE_INT || from->element->bits > 48 || to->bits > 32)
    return TS_REJECT(r, op, "tosa.rescale goes from integers of up to 48 bits to those of up to 32");
  if (per_channel && !from->rank)
    return TS_REJECT(r, op, "a tensor of rank 0 has no channels");
  if (!wide && ts_get_int(op, "rounding_mode", TS_SINGLE_ROUND) == TS_DOUBLE_ROUND)
    return TS_REJECT(r, op, "DOUBLE_ROUND needs scale32");
  int64_t channels = per_channel ? from->shape[from->rank - 1] : 1;
  for (int i = 1; i <= 2; i++)
    if (input(op, i)->rank > 1 || ts_element_count(input(op, i)) != channels)
      return TS_REJECT(r, op, "the %s must have %" PRId64 " element%s, but is %s", i == 1 ? "multiplier" : "shift",
                       channels, ts_plural(channels), input(op, i)->text);
  return check_element(r, op, input(op, 1), ts_int_type(op->ir, wide ? 32 : 16)) &&
         check_element(r, op, input(op, 2), ts_int_type(op->ir, 8)) &&
         check_element(r, op, input(op, 3), from->element) && check_element(r, op, input(op, 4), to) &&
         check_result(r, op, to, from->rank, from->shape);
}

// The first two operands are multiplied, and the last two are their zero points.
static bool check_factors(ts_rules *r, const ts_op *op, const ts_type *sum) {
  for (int i = 0; i < 2; i++)
    if (!check_element(r, op, input(op, op->operand_count - 2 + i), input(op, i)->element) ||
        !check_widens(r, op, input(op, i)->element, sum))
      return false;
  return true;
}

static bool check_matmul(ts_rules *r, const ts_op *op) {
  const ts_type *a = input(op, 0), *b = input(op, 1);
  if (a->shape[0] != b->shape[0] || a->shape[2] != b->shape[1])
    return TS_REJECT(r, op, "tosa.matmul cannot multiply %s by %s", a->text, b->text);
  return check_element(r, op, b, a->element) && check_factors(r, op, output(op)->element) &&
         check_result(r, op, output(op)->element, 3, (int64_t[]){a->shape[0], a->shape[1], b->shape[2]});
}

static bool check_steps(ts_rules *r, const ts_op *op, const char *name, int count, int least) {
  const ts_attr *values = ts_get_attr(op, name);
  bool valid = !values || values->count == count;
  for (int i = 0; valid && i < ts_count(values); i++)
    valid = ts_int_item(values, i) >= least && ts_int_item(values, i) <= LARGEST_STEP;
  return valid || TS_REJECT(r, op, "`%s` must be %d integers from %d to %d", name, count, least, LARGEST_STEP);
}

static bool check_windows(ts_rules *r, const ts_op *op, const int64_t *window, int64_t channels) {
  if (!check_steps(r, op, "pad", 4, 0) || !check_steps(r, op, "stride", 2, 1) || !check_steps(r, op, "dilation", 2, 1))
    return false;
  const ts_attr *pad = ts_get_attr(op, "pad"), *dilation = ts_get_attr(op, "dilation");
  int64_t shape[] = {input(op, 0)->shape[0], 0, 0, channels};
  for (int d = 0; d < 2; d++) {
    int64_t before = ts_int_item(pad, 2 * d), after = ts_int_item(pad, 2 * d + 1),
            stride = ts_int_item(ts_get_attr(op, "stride"), d),
            room = input(op, 0)->shape[1 + d] + before + after - 1 -
                   ts_saturating_mul(window[d] - 1, dilation ? ts_int_item(dilation, d) : 1);
    if (!dilation && TS_MAX(before, after) >= window[d])
      return TS_REJECT(r, op, "the padding must be less than the kernel");
    if (room < 0 || room % stride)
      return TS_REJECT(r, op, "windows %" PRId64 " apart do not exactly cover the padded input's %s", stride,
                       d ? "width" : "height");
    shape[1 + d] = room / stride + 1;
  }
  return check_result(r, op, output(op)->element, 4, shape);
}

static bool check_convolution(ts_rules *r, const ts_op *op) {
  bool depthwise = op->kind == TS_OP_TOSA_DEPTHWISE_CONV2D;
  const int64_t *weights = input(op, 1)->shape;
  int64_t channels = depthwise ? ts_saturating_mul(weights[2], weights[3]) : weights[0],
          biases = input(op, 2)->shape[0];
  if (weights[3 - depthwise] != input(op, 0)->shape[3])
    return TS_REJECT(r, op, "the weights %s do not suit the channels of %s", input(op, 1)->text, input(op, 0)->text);
  if (biases != 1 && biases != channels)
    return TS_REJECT(r, op, "the bias must have 1 or %" PRId64 " elements", channels);
  return check_factors(r, op, ts_get_type(op, "acc_type")) &&
         check_widens(r, op, output(op)->element, ts_get_type(op, "acc_type")) &&
         check_element(r, op, input(op, 2), output(op)->element) &&
         check_windows(r, op, weights + !depthwise, channels);
}

static bool check_pool(ts_rules *r, const ts_op *op) {
  const ts_attr *kernel = ts_get_attr(op, "kernel");
  const ts_type *element = input(op, 0)->element;
  for (int i = 1; i < op->operand_count; i++)
    if (!check_element(r, op, input(op, i), element) || !check_widens(r, op, element, ts_get_type(op, "acc_type")))
      return false;
  return check_steps(r, op, "kernel", 2, 1) && check_element(r, op, output(op), element) &&
         check_windows(r, op, (int64_t[]){ts_int_item(kernel, 0), ts_int_item(kernel, 1)}, input(op, 0)->shape[3]);
}

static bool check_concat(ts_rules *r, const ts_op *op) {
  const ts_type *whole = output(op);
  int64_t axis = ts_get_int(op, "axis", 0), shape[TS_MAX_RANK];
  if (axis >= whole->rank || !op->operand_count)
    return TS_REJECT(r, op, "tosa.concat needs an operand, and an axis below its rank of %d", whole->rank);
  memcpy(shape, whole->shape, whole->rank * sizeof *shape);
  shape[axis] = 0;
  for (int i = 0; i < op->operand_count; i++) {
    const ts_type *part = input(op, i);
    bool fits = part->kind == TS_TYPE_TENSOR && part->rank == whole->rank && part->element == whole->element;
    for (int d = 0; fits && d < whole->rank; d++)
      fits = d == axis || part->shape[d] == shape[d];
    if (!fits)
      return TS_REJECT(r, op, "%s is no part of %s along axis %" PRId64, part->text, whole->text, axis);
    shape[axis] = ts_saturating_add(shape[axis], part->shape[axis]);
  }
  return check_result(r, op, whole->element, whole->rank, shape);
}

static bool check_reshape(ts_rules *r, const ts_op *op) {
  const ts_attr *sizes = ts_get_attr(ts_operand(op, 1)->op, "values");
  const ts_type *to = output(op);
  bool valid = ts_element_count(input(op, 0)) == ts_element_count(to) && ts_element_count(sizes->type) == to->rank;
  int32_t shape[TS_MAX_RANK];
  if (valid)
    ts_dense_copy(sizes, shape);
  for (int d = 0; valid && d < to->rank; d++)
    valid = shape[d] == to->shape[d] || shape[d] == -1;
  return (valid || TS_REJECT(r, op, "this shape does not make %s from %s", to->text, input(op, 0)->text)) &&
         check_element(r, op, to, input(op, 0)->element);
}

static bool check_transpose(ts_rules *r, const ts_op *op) {
  const ts_attr *order = ts_get_attr(op, "perms");
  const ts_type *from = input(op, 0);
  int64_t shape[TS_MAX_RANK];
  uint32_t seen = 0;
  for (int d = 0; d < order->count && d < from->rank; d++)
    if (ts_int_item(order, d) >= 0 && ts_int_item(order, d) < from->rank) {
      seen |= 1u << ts_int_item(order, d);
      shape[d] = from->shape[ts_int_item(order, d)];
    }
  if (order->count != from->rank || seen != (1u << from->rank) - 1)
    return TS_REJECT(r, op, "`perms` must name each of the %d dimensions once", from->rank);
  return check_result(r, op, from->element, from->rank, shape);
}

static bool check_conditional(ts_rules *r, const ts_op *op) {
  if (input(op, 0)->element != ts_int_type(op->ir, 1) || ts_element_count(input(op, 0)) != 1)
    return TS_REJECT(r, op, "the condition must be a tensor of one i1, not %s", input(op, 0)->text);
  for (int i = 0; i < 2; i++) {
    const ts_block *branch = op->regions[i]->first;
    if (!branch && i && !op->result_count)
      break;
    if (!branch || branch->next || !ts_is(branch->last, TS_OP_TOSA_YIELD))
      return TS_REJECT(r, op, "each branch must be one block that ends in tosa.yield");
    if (!ts_check_value_types(r, op, ts_get_operands(op, "inputs"), branch->arguments, branch->argument_count,
                              "a branch") ||
        !ts_check_value_types(r, branch->last, ts_get_operands(branch->last, "operands"), op->results, op->result_count,
                              "tosa.cond_if"))
      return false;
  }
  return true;
}

bool ts_check_tosa_op(ts_rules *r, const ts_op *op) {
  if (op->kind == TS_OP_TOSA_COND_IF)
    return check_conditional(r, op);
  if (op->kind == TS_OP_TOSA_CONST_SHAPE)
    return check_operands(r, op, "") && check_element(r, op, ts_get_attr(op, "values")->type, ts_index_type(op->ir));
  if (output(op)->kind != TS_TYPE_TENSOR)
    return TS_REJECT(r, op, "%s gives a tensor, not %s", ts_op_name(op), output(op)->text);
  const ts_type *bit = ts_int_type(op->ir, 1), *element = op->operand_count ? ts_scalar_type(input(op, 0)) : bit;
  switch (op->kind) {
  case TS_OP_TOSA_CONST: {
    const ts_type *type = ts_get_attr(op, "values")->type;
    return check_operands(r, op, "") && check_result(r, op, type->element, type->rank, type->shape);
  }
  case TS_OP_TOSA_ADD:
  case TS_OP_TOSA_SUB:
  case TS_OP_TOSA_MAXIMUM:
  case TS_OP_TOSA_MINIMUM: return check_operands(r, op, "**") && check_broadcast(r, op, 0, 2, element);
  case TS_OP_TOSA_EQUAL:
  case TS_OP_TOSA_GREATER:
  case TS_OP_TOSA_GREATER_EQUAL: return check_operands(r, op, "**") && check_broadcast(r, op, 0, 2, bit);
  case TS_OP_TOSA_MUL:
    return check_operands(r, op, "**.") && check_element(r, op, input(op, 2), ts_int_type(op->ir, 8)) &&
           check_widens(r, op, element, output(op)->element) && check_broadcast(r, op, 0, 2, output(op)->element);
  case TS_OP_TOSA_SELECT:
    return check_operands(r, op, "***") && check_element(r, op, input(op, 0), bit) &&
           check_broadcast(r, op, 1, 3, input(op, 1)->element);
  case TS_OP_TOSA_RESCALE: return check_operands(r, op, "***..") && check_rescale(r, op);
  case TS_OP_TOSA_MATMUL: return check_operands(r, op, "33..") && check_matmul(r, op);
  case TS_OP_TOSA_CONV2D:
  case TS_OP_TOSA_DEPTHWISE_CONV2D: return check_operands(r, op, "441..") && check_convolution(r, op);
  case TS_OP_TOSA_MAX_POOL2D: return check_operands(r, op, "4") && check_pool(r, op);
  case TS_OP_TOSA_AVG_POOL2D: return check_operands(r, op, "4..") && check_pool(r, op);
  case TS_OP_TOSA_CONCAT: return check_concat(r, op);
  case TS_OP_TOSA_RESHAPE: return check_operands(r, op, "*s") && check_reshape(r, op);
  case TS_OP_TOSA_TRANSPOSE: return check_operands(r, op, "*") && check_transpose(r, op);
  default:
    return check_operands(r, op, "*") && check_broadcast(r, op, 0, 1, element) &&
           (op->kind == TS_OP_TOSA_CLAMP
                ? check_clamp(r, op)
                : op->kind == TS_OP_TOSA_ABS || ts_is_float(element) ||
                      TS_REJECT(r, op, "%s works on floats, not %s", ts_op_name(op), element->text));
  }
}
