// Memory: allocations, globals, accesses and views.
#include "compiler/dialects/rules/rules.h"

static bool agree(int64_t a, int64_t b) { return a == b || a == TS_DYNAMIC || b == TS_DYNAMIC; }
static int64_t known(ts_mixed mixed) { return mixed.value ? TS_DYNAMIC : mixed.constant; }
static int64_t times(int64_t a, int64_t b) {
  return !a || !b ? 0 : a == TS_DYNAMIC || b == TS_DYNAMIC ? TS_DYNAMIC : ts_saturating_mul(a, b);
}

bool ts_check_global(ts_rules *r, const ts_op *op) {
  const ts_type *type = ts_get_type(op, "type");
  const ts_attr *contents = ts_get_attr(op, "initial_value");
  if (type->kind != TS_TYPE_MEMREF || ts_element_count(type) < 0)
    return TS_REJECT(r, op, "a global is a memref with a static shape, not %s", type->text);
  if (!contents || contents->kind == TS_ATTR_UNIT)
    return true;
  return contents->kind == TS_ATTR_DENSE
             ? ts_check_contents(r, op, contents, type)
             : TS_REJECT(r, op, "a global's initial value is dense<...> or `uninitialized`");
}

static bool check_get_global(ts_rules *r, const ts_op *op) {
  const ts_op *global = ts_require_symbol(r, op, ts_get_text(op, "name"), TS_OP_MEMREF_GLOBAL);
  return global && (ts_get_type(global, "type") == ts_result(op)->type ||
                    TS_REJECT(r, op, "%s is %s, not %s", ts_describe(global), ts_get_type(global, "type")->text,
                              ts_result(op)->type->text));
}

static bool check_dynamic_sizes(ts_rules *r, const ts_op *op, const char *name) {
  const ts_type *type = ts_result(op)->type;
  int dynamic = 0, given = ts_get_operands(op, name).count;
  for (int i = 0; i < type->rank; i++)
    dynamic += type->shape[i] == TS_DYNAMIC;
  return (type->rank != TS_UNRANKED && dynamic == given) ||
         TS_REJECT(r, op, "%s needs a rank, and a size for each `?`; it is given %d", type->text, given);
}

bool ts_check_subscripts(ts_rules *r, const ts_op *op, const ts_type *memref, int count) {
  return count == memref->rank ||
         TS_REJECT(r, op, "%s cannot be indexed with %d subscript%s", memref->text, count, ts_plural(count));
}

static bool check_access(ts_rules *r, const ts_op *op, bool of_vector) {
  const ts_type *memref = ts_get_operand(op, "memref")->type,
                *data = (op->result_count ? ts_result(op) : ts_operand(op, 0))->type;
  const ts_attr *map = op->kind == TS_OP_MEMREF_LOAD || op->kind == TS_OP_MEMREF_STORE ? NULL : ts_get_attr(op, "map");
  if ((of_vector ? data->element : data) != memref->element)
    return TS_REJECT(r, op, "%s holds %s, not %s", memref->text, memref->element->text,
                     (of_vector ? data->element : data)->text);
  return ts_check_subscripts(r, op, memref, map ? map->map->count : ts_get_operands(op, "indices").count);
}

static bool shapes_agree(const ts_type *a, const ts_type *b) {
  bool ranked = a->rank != TS_UNRANKED && b->rank != TS_UNRANKED, same = !ranked || a->rank == b->rank;
  for (int i = 0; ranked && same && i < a->rank; i++)
    same = agree(a->shape[i], b->shape[i]);
  return same && a->element == b->element;
}

static bool layouts_agree(const ts_type *a, const ts_type *b) {
  int64_t first[TS_MAX_RANK], second[TS_MAX_RANK];
  if (a->rank == TS_UNRANKED || b->rank == TS_UNRANKED)
    return true;
  ts_memref_strides(a, first);
  ts_memref_strides(b, second);
  bool same = agree(a->offset, b->offset);
  for (int i = 0; i < a->rank; i++)
    same &= a->shape[i] == 1 || agree(first[i], second[i]);
  return same;
}

static bool reject_view(ts_rules *r, const ts_op *op, const char *why) {
  return TS_REJECT(r, op, "%s cannot make %s from %s: %s", ts_op_name(op), ts_result(op)->type->text,
                   ts_operand(op, 0)->type->text, why);
}

static bool check_lists(ts_rules *r, const ts_op *op, int offsets, int rank) {
  if (ts_operand(op, 0)->type->element != ts_result(op)->type->element)
    return reject_view(r, op, "the element type changes");
  if (rank == TS_UNRANKED || ts_result(op)->type->rank == TS_UNRANKED)
    return reject_view(r, op, "it needs a rank");
  if (ts_list_count(op, "offsets") != offsets || ts_list_count(op, "sizes") != rank ||
      ts_list_count(op, "strides") != rank)
    return reject_view(
        r, op,
        ts_format(r->scratch, "it needs %d offset%s, and %d sizes and strides", offsets, ts_plural(offsets), rank));
  return true;
}

static bool check_reinterpret(ts_rules *r, const ts_op *op) {
  const ts_type *type = ts_result(op)->type;
  int64_t strides[TS_MAX_RANK];
  if (!check_lists(r, op, 1, type->rank))
    return false;
  ts_memref_strides(type, strides);
  bool same = agree(type->offset, ts_int_item(ts_get_attr(op, "offsets"), 0));
  for (int i = 0; i < type->rank; i++)
    same &= agree(type->shape[i], ts_int_item(ts_get_attr(op, "sizes"), i)) &&
            agree(strides[i], ts_int_item(ts_get_attr(op, "strides"), i));
  return same || reject_view(r, op, "the offset, sizes and strides differ from the result's");
}

// The result may leave out dimensions of size 1.
static bool check_subview(ts_rules *r, const ts_op *op) {
  const ts_type *source = ts_operand(op, 0)->type, *result = ts_result(op)->type;
  if (!check_lists(r, op, source->rank, source->rank))
    return false;
  int64_t source_strides[TS_MAX_RANK], result_strides[TS_MAX_RANK], shape[TS_MAX_RANK], strides[TS_MAX_RANK];
  int64_t offset = source->offset;
  ts_memref_strides(source, source_strides);
  ts_memref_strides(result, result_strides);
  int matched = 0;
  bool fits = true;
  for (int i = 0; i < source->rank; i++) {
    int64_t start = ts_int_item(ts_get_attr(op, "offsets"), i), step = ts_int_item(ts_get_attr(op, "strides"), i);
    int64_t skipped = times(start, source_strides[i]);
    shape[i] = ts_int_item(ts_get_attr(op, "sizes"), i);
    strides[i] = times(step, source_strides[i]);
    offset = offset == TS_DYNAMIC || skipped == TS_DYNAMIC ? TS_DYNAMIC : ts_saturating_add(offset, skipped);
    if ((start < 0 && start != TS_DYNAMIC) || (shape[i] < 0 && shape[i] != TS_DYNAMIC))
      return reject_view(r, op, "an offset or size is negative");
    int64_t reach = shape[i] == TS_DYNAMIC ? TS_DYNAMIC : times(shape[i] - 1, step);
    if (r->strict && start != TS_DYNAMIC && reach != TS_DYNAMIC && source->shape[i] != TS_DYNAMIC &&
        ts_saturating_add(start, reach) >= source->shape[i])
      return reject_view(r, op, ts_format(r->scratch, "it runs past the end of dimension %d", i));
    bool is_kept = matched < result->rank && result->shape[matched] == shape[i] &&
                   (shape[i] == 1 || agree(result_strides[matched], strides[i]));
    matched += is_kept;
    fits &= is_kept || shape[i] == 1;
  }
  if (fits && matched == result->rank && agree(result->offset, offset))
    return true;
  ts_type expected = *source;
  expected.shape = shape;
  return reject_view(
      r, op, ts_format(r->scratch, "the view is %s", ts_strided_type(op->ir, &expected, strides, offset)->text));
}

// Each group of the longer shape's dimensions is one dimension of the shorter.
static bool check_reshape(ts_rules *r, const ts_op *op, const ts_type *longer, const ts_type *shorter) {
  const ts_attr *groups = ts_get_attr(op, "reassociation");
  bool fits = longer->element == shorter->element && longer->rank != TS_UNRANKED && groups->count == shorter->rank;
  int next = 0;
  for (int i = 0; fits && i < groups->count; i++) {
    int64_t size = 1;
    for (int j = 0; fits && j < groups->items[i]->count; j++)
      if ((fits = next < longer->rank && ts_int_item(groups->items[i], j) == next))
        size = times(size, longer->shape[next++]);
    fits &= groups->items[i]->count && size == shorter->shape[i];
  }
  if (!fits || (groups->count ? next != longer->rank : ts_element_count(longer) != 1))
    return reject_view(r, op, "the groups must list every dimension in order, and multiply to the merged sizes");
  int given = ts_list_count(op, "output_shape");
  for (int i = 0; i < given; i++)
    if (given != longer->rank || !agree(known(ts_list_item(op, "output_shape", i)), longer->shape[i]))
      return reject_view(r, op, "`output_shape` differs from the result's");
  return true;
}

static bool check_byte_view(ts_rules *r, const ts_op *op) {
  const ts_type *source = ts_operand(op, 0)->type;
  if (source->rank != 1 || source->element != ts_int_type(op->ir, 8) || source->strides || ts_result(op)->type->strides)
    return reject_view(r, op, "it takes one plain dimension of i8, and gives a plain layout");
  return check_dynamic_sizes(r, op, "sizes");
}

bool ts_check_memref_op(ts_rules *r, const ts_op *op) {
  const ts_type *source = op->operand_count ? ts_operand(op, 0)->type : NULL;
  switch (op->kind) {
  case TS_OP_MEMREF_ALLOC:
  case TS_OP_MEMREF_ALLOCA: return check_dynamic_sizes(r, op, "dynamicSizes");
  case TS_OP_MEMREF_GET_GLOBAL: return check_get_global(r, op);
  case TS_OP_MEMREF_LOAD:
  case TS_OP_MEMREF_STORE:
  case TS_OP_AFFINE_LOAD:
  case TS_OP_AFFINE_STORE: return check_access(r, op, false);
  case TS_OP_AFFINE_VECTOR_LOAD:
  case TS_OP_AFFINE_VECTOR_STORE: return check_access(r, op, true);
  case TS_OP_MEMREF_COPY:
    return shapes_agree(source, ts_operand(op, 1)->type) ||
           TS_REJECT(r, op, "a copy needs one shape and element type, not %s and %s", source->text,
                     ts_operand(op, 1)->type->text);
  case TS_OP_MEMREF_CAST:
  case TS_OP_MEMREF_MEMORY_SPACE_CAST:
    return (shapes_agree(source, ts_result(op)->type) && layouts_agree(source, ts_result(op)->type)) ||
           reject_view(r, op, "what both types know of the elements, sizes and layout must be the same");
  case TS_OP_MEMREF_SUBVIEW: return check_subview(r, op);
  case TS_OP_MEMREF_REINTERPRET_CAST: return check_reinterpret(r, op);
  case TS_OP_MEMREF_VIEW: return check_byte_view(r, op);
  case TS_OP_MEMREF_COLLAPSE_SHAPE: return check_reshape(r, op, source, ts_result(op)->type);
  case TS_OP_MEMREF_EXPAND_SHAPE: return check_reshape(r, op, ts_result(op)->type, source);
  case TS_OP_MEMREF_DIM: {
    int64_t index;
    return !ts_constant_int(ts_operand(op, 1), &index) || source->rank == TS_UNRANKED ||
           (index >= 0 && index < source->rank) || TS_REJECT(r, op, "%s has no dimension %jd", source->text, index);
  }
  default: return true;
  }
}
