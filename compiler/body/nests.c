// Short inner loops spend most of their time starting up, on the core and on the host. Two rewrites remove them, as an
// optimising compiler would: merging a nest that walks memory in order, and unrolling into a long outer loop.
#include "compiler/body/translate.h"

enum { MOST_UNROLLED_TRIPS = 16, MOST_UNROLLED_OPS = 128, FEWEST_OUTER_TRIPS = 24 };

static bool is_loop(const ts_op *op) { return op->kind == TS_OP_SCF_FOR || op->kind == TS_OP_AFFINE_FOR; }

static bool constant_bound(const ts_op *loop, const char *name, int64_t *bound) {
  const ts_affine_map *map = ts_get_attr(loop, name)->map;
  *bound = map->results[0]->value;
  return map->count == 1 && map->results[0]->kind == TS_AFFINE_CONSTANT;
}

bool ts_fixed_range(const ts_op *loop, ts_range *range) {
  int64_t bound;
  range->step = ts_get_int(loop, "step", 1);
  bool fixed =
      loop->kind == TS_OP_AFFINE_FOR
          ? constant_bound(loop, "lowerBoundMap", &range->first) && constant_bound(loop, "upperBoundMap", &bound)
          : ts_constant_int(ts_operand(loop, 0), &range->first) && ts_constant_int(ts_operand(loop, 1), &bound) &&
                ts_constant_int(ts_operand(loop, 2), &range->step);
  if (!fixed || range->first < 0 || bound <= range->first || bound > INT32_MAX || range->step <= 0 ||
      range->step > INT32_MAX)
    return false;
  range->trips = ts_ceil_div(bound - range->first, range->step);
  return true;
}

// The ops in a loop's body once the loops in it are unrolled; more than the limit if they cannot be.
static int64_t unrolled_size(const ts_op *loop) {
  int64_t size = 0;
  for (const ts_op *op = ts_body(loop)->first; op && size <= MOST_UNROLLED_OPS; op = op->next) {
    ts_range range;
    bool accesses = op->kind == TS_OP_MEMREF_LOAD || op->kind == TS_OP_MEMREF_STORE || op->kind == TS_OP_AFFINE_LOAD ||
                    op->kind == TS_OP_AFFINE_STORE;
    if (is_loop(op) && ts_fixed_range(op, &range) && range.trips <= MOST_UNROLLED_TRIPS)
      size += range.trips * TS_MAX(unrolled_size(op), 1);
    else if (accesses ||
             (ts_has_trait(op, TS_TRAIT_PURE) && op->result_count && ts_result(op)->type->kind != TS_TYPE_VECTOR))
      size += op->kind != TS_OP_ARITH_CONSTANT;
    else if (op->next)
      return MOST_UNROLLED_OPS + 1;
  }
  return TS_MIN(size, MOST_UNROLLED_OPS + 1);
}

bool ts_unrolls_inner_loops(const ts_op *loop) {
  ts_range range;
  return ts_fixed_range(loop, &range) && range.trips >= FEWEST_OUTER_TRIPS && unrolled_size(loop) <= MOST_UNROLLED_OPS;
}

static bool counts_from_zero(const ts_op *op, ts_range *range) {
  return ts_is(op, TS_OP_SCF_FOR) && !op->result_count && ts_fixed_range(op, range) && range->first == 0 &&
         range->step == 1;
}

// Whether `counter` is only ever an index, as one of the neighbours [row, column] of a memref with rows of that length.
static bool only_indexes_rows(const ts_value *counter, const ts_value *row, const ts_value *column, int64_t length) {
  for (const ts_use *use = counter->uses; use; use = use->next) {
    if (use->op->kind != TS_OP_MEMREF_LOAD && use->op->kind != TS_OP_MEMREF_STORE)
      return false;
    ts_operands indices = ts_get_operands(use->op, "indices");
    const ts_type *type = ts_get_operand(use->op, "memref")->type;
    ptrdiff_t d = use - indices.uses - (counter == column);
    if (d < 0 || d + 1 >= indices.count || indices.uses[d].value != row || indices.uses[d + 1].value != column ||
        type->strides || type->shape[d + 1] != length)
      return false;
  }
  return true;
}

const ts_op *ts_mergeable_inner_loop(const ts_op *loop, ts_range *inner_range) {
  const ts_op *inner = ts_body(loop)->first;
  while (inner->kind == TS_OP_ARITH_CONSTANT)
    inner = inner->next;
  ts_range outer_range;
  if (!counts_from_zero(loop, &outer_range) || !counts_from_zero(inner, inner_range) ||
      inner->next != ts_body(loop)->last)
    return NULL;
  const ts_value *row = ts_body(loop)->arguments[0], *column = ts_body(inner)->arguments[0];
  bool merges = column->uses && only_indexes_rows(row, row, column, inner_range->trips) &&
                only_indexes_rows(column, row, column, inner_range->trips);
  return merges ? inner : NULL;
}
