// The shapes of vector ops.
#include "compiler/dialects/rules/rules.h"

static const ts_type *type_of(const ts_op *op, const char *name) { return ts_get_operand(op, name)->type; }

// A vector, or a scalar if it has no dimensions.
static const ts_type *vector_of(const ts_op *op, const ts_type *like, int rank, const int64_t *shape) {
  return rank ? ts_shaped_type(op->ir, TS_TYPE_VECTOR, ts_scalar_type(like), rank, shape) : ts_scalar_type(like);
}

static bool expect(ts_rules *r, const ts_op *op, const char *what, const ts_type *type, const ts_type *wanted) {
  return type == wanted || (!type->rank && type->element == wanted) ||
         TS_REJECT(r, op, "the %s of %s must be %s, not %s", what, ts_op_name(op), wanted->text, type->text);
}

static bool reject_shapes(ts_rules *r, const ts_op *op, const char *why) {
  return TS_REJECT(r, op, "%s cannot make %s from %s: %s", ts_op_name(op), ts_result(op)->type->text,
                   ts_operand(op, 0)->type->text, why);
}

static bool check_memory_access(ts_rules *r, const ts_op *op) {
  const ts_type *memref = type_of(op, "base"), *vector = op->result_count ? ts_result(op)->type : type_of(op, "value");
  const ts_attr *map = ts_get_attr(op, "permutation_map"), *in_bounds = ts_get_attr(op, "in_bounds");
  bool is_transfer = op->kind == TS_OP_VECTOR_TRANSFER_READ || op->kind == TS_OP_VECTOR_TRANSFER_WRITE;
  if (!ts_check_subscripts(r, op, memref, ts_get_operands(op, "indices").count))
    return false;
  if (memref->element != vector &&
      (memref->element != vector->element || (vector->rank > TS_MAX(memref->rank, 1) && !map)))
    return TS_REJECT(r, op, "%s does not hold a %s", memref->text, vector->text);
  if (!is_transfer)
    return true;
  if (ts_get_operand(op, "padding") && !expect(r, op, "padding", type_of(op, "padding"), memref->element))
    return false;
  if (in_bounds && in_bounds->count != vector->rank)
    return TS_REJECT(r, op, "`in_bounds` needs one entry for each of the vector's %d dimensions", vector->rank);
  bool fits =
      !map || (map->map->dim_count == memref->rank && !map->map->symbol_count && map->map->count == vector->rank);
  uint32_t seen = 0;
  for (int i = 0; map && fits && i < map->map->count; i++) {
    const ts_affine *axis = map->map->results[i];
    fits = axis->kind == TS_AFFINE_DIM ? !(seen >> axis->value & 1)
                                       : axis->kind == TS_AFFINE_CONSTANT && !axis->value && op->result_count;
    seen |= fits && axis->kind == TS_AFFINE_DIM ? 1U << axis->value : 0;
  }
  const ts_value *mask = ts_get_operand(op, "mask");
  if (mask && !map && !expect(r, op, "mask", mask->type, ts_with_element(op->ir, vector, ts_int_type(op->ir, 1))))
    return false;
  return fits ||
         TS_REJECT(r, op,
                   "`permutation_map` must give each dimension of the vector its own of the memref's, or 0 in a read");
}

static bool check_broadcast(ts_rules *r, const ts_op *op) {
  const ts_type *source = ts_operand(op, 0)->type, *result = ts_result(op)->type;
  bool fits =
      (source->kind == TS_TYPE_VECTOR ? source->element : source) == result->element && source->rank <= result->rank;
  for (int i = 1; fits && i <= source->rank; i++)
    fits = source->shape[source->rank - i] == 1 || source->shape[source->rank - i] == result->shape[result->rank - i];
  return fits || reject_shapes(r, op, "the source must match the result's last dimensions, or be 1 there");
}

static bool check_bitcast(ts_rules *r, const ts_op *op) {
  const ts_type *source = ts_operand(op, 0)->type, *result = ts_result(op)->type;
  bool fits = source->rank == result->rank &&
              ts_element_count(source) * source->element->bits == ts_element_count(result) * result->element->bits;
  for (int i = 0; fits && i + 1 < source->rank; i++)
    fits = source->shape[i] == result->shape[i];
  return fits || reject_shapes(r, op, "only the last dimension may change, and it must keep its bits");
}

static bool check_position(ts_rules *r, const ts_op *op, const ts_type *whole, const ts_type *part) {
  const ts_attr *position = ts_get_attr(op, "position");
  for (int i = 0; i < position->count; i++) {
    int64_t index = ts_int_item(position, i);
    if (i >= whole->rank || (index != TS_DYNAMIC && (index < 0 || index >= whole->shape[i])))
      return TS_REJECT(r, op, "subscript %d is outside %s", i, whole->text);
  }
  return expect(r, op, "part", part,
                vector_of(op, whole, whole->rank - position->count, whole->shape + position->count));
}

static bool has_unit_strides(const ts_op *op, int count) {
  const ts_attr *strides = ts_get_attr(op, "strides");
  for (int i = 0; i < strides->count; i++)
    if (ts_int_item(strides, i) != 1)
      return false;
  return strides->count == count;
}

static bool lies_within(int64_t offset, int64_t size, int64_t whole) {
  return offset >= 0 && size >= 1 && size <= whole - offset;
}

static bool check_extract_slice(ts_rules *r, const ts_op *op) {
  const ts_type *source = ts_operand(op, 0)->type;
  const ts_attr *offsets = ts_get_attr(op, "offsets"), *sizes = ts_get_attr(op, "sizes");
  int64_t shape[TS_MAX_RANK];
  bool fits = offsets->count == sizes->count && sizes->count <= source->rank && has_unit_strides(op, sizes->count);
  for (int i = 0; fits && i < source->rank; i++) {
    shape[i] = i < sizes->count ? ts_int_item(sizes, i) : source->shape[i];
    fits = lies_within(i < sizes->count ? ts_int_item(offsets, i) : 0, shape[i], source->shape[i]);
  }
  return fits ? expect(r, op, "result", ts_result(op)->type, vector_of(op, source, source->rank, shape))
              : reject_shapes(r, op, "the slice must lie within the source, with strides of 1");
}

static bool check_insert_slice(ts_rules *r, const ts_op *op) {
  const ts_type *part = ts_operand(op, 0)->type, *whole = ts_result(op)->type;
  const ts_attr *offsets = ts_get_attr(op, "offsets");
  int skipped = whole->rank - part->rank;
  bool fits = skipped >= 0 && part->element == whole->element && offsets->count == whole->rank &&
              has_unit_strides(op, part->rank);
  for (int i = 0; fits && i < whole->rank; i++)
    fits = lies_within(ts_int_item(offsets, i), i < skipped ? 1 : part->shape[i - skipped], whole->shape[i]);
  return fits || reject_shapes(r, op, "the slice must lie within the destination, with strides of 1");
}

// The set of dimensions that a list names, or -1 if it repeats one or names one that is not there.
static int32_t dimension_set(const ts_attr *list, int rank) {
  int32_t set = 0;
  for (int i = 0; i < list->count; i++) {
    int64_t dimension = ts_int_item(list, i);
    if (dimension < 0 || dimension >= rank || set >> dimension & 1)
      return -1;
    set |= 1 << dimension;
  }
  return set;
}

static bool check_transpose(ts_rules *r, const ts_op *op) {
  const ts_type *source = ts_operand(op, 0)->type;
  const ts_attr *order = ts_get_attr(op, "permutation");
  int64_t shape[TS_MAX_RANK];
  if (dimension_set(order, source->rank) != (1 << source->rank) - 1)
    return reject_shapes(r, op, "the permutation must name each dimension once");
  for (int i = 0; i < source->rank; i++)
    shape[i] = source->shape[ts_int_item(order, i)];
  return expect(r, op, "result", ts_result(op)->type, vector_of(op, source, source->rank, shape));
}

static bool check_shuffle(ts_rules *r, const ts_op *op) {
  const ts_type *first = ts_operand(op, 0)->type, *second = ts_operand(op, 1)->type;
  const ts_attr *mask = ts_get_attr(op, "mask");
  bool fits = mask->count && first->rank == second->rank && first->element == second->element;
  for (int i = 1; fits && i < first->rank; i++)
    fits = first->shape[i] == second->shape[i];
  int64_t rows = fits && first->rank ? first->shape[0] + second->shape[0] : 2;
  for (int i = 0; i < mask->count; i++)
    fits &= ts_int_item(mask, i) >= -1 && ts_int_item(mask, i) < rows;
  return fits ||
         reject_shapes(r, op, "both vectors need the same kind of row, and the mask must pick among those rows");
}

static bool check_combiner(ts_rules *r, const ts_op *op, const ts_type *element) {
  ts_combiner kind = ts_get_int(op, "kind", TS_COMBINE_ADD);
  bool for_floats = kind == TS_COMBINE_MINNUMF || kind == TS_COMBINE_MAXNUMF || kind >= TS_COMBINE_MAXIMUMF;
  return kind <= TS_COMBINE_MUL || for_floats == ts_is_float(element) ||
         TS_REJECT(r, op, "this combining kind is for %s, not %s", for_floats ? "floats" : "integers", element->text);
}

static bool check_reduction(ts_rules *r, const ts_op *op) {
  const ts_type *source = ts_operand(op, 0)->type, *result = ts_result(op)->type;
  int32_t reduced =
      op->kind == TS_OP_VECTOR_REDUCTION ? 1 : dimension_set(ts_get_attr(op, "reduction_dims"), source->rank);
  int64_t shape[TS_MAX_RANK];
  int rank = 0;
  if (reduced < 0)
    return reject_shapes(r, op, "it must name dimensions of the source, each once");
  for (int i = 0; i < source->rank; i++)
    if (!(reduced >> i & 1))
      shape[rank++] = source->shape[i];
  if (rank && op->kind == TS_OP_VECTOR_REDUCTION)
    return reject_shapes(r, op, "it reduces one dimension; use vector.multi_reduction");
  return expect(r, op, "result", result, vector_of(op, source, rank, shape)) &&
         (op->operand_count == 1 || expect(r, op, "accumulator", type_of(op, "acc"), result)) &&
         check_combiner(r, op, source->element);
}

static bool check_contract(ts_rules *r, const ts_op *op) {
  const ts_attr *maps = ts_get_attr(op, "indexing_maps"), *iterators = ts_get_attr(op, "iterator_types");
  int64_t sizes[TS_MAX_RANK] = {0};
  uint32_t kept = 0;
  bool fits = maps->count == 3 && iterators->count <= TS_MAX_RANK;
  for (int operand = 0; fits && operand < 3; operand++) {
    const ts_type *type = ts_operand(op, operand)->type;
    const ts_affine_map *map = maps->items[operand]->map;
    fits = map->dim_count == iterators->count && map->count == type->rank && type->kind != TS_TYPE_MEMREF;
    for (int i = 0; fits && i < map->count; i++) {
      int64_t loop = map->results[i]->value;
      if (!(fits = map->results[i]->kind == TS_AFFINE_DIM && (!sizes[loop] || sizes[loop] == type->shape[i])))
        break;
      sizes[loop] = type->shape[i];
      kept |= operand == 2 ? 1U << loop : 0;
    }
  }
  for (int loop = 0; fits && loop < iterators->count; loop++)
    fits = sizes[loop] && !strcmp(iterators->items[loop]->text, kept >> loop & 1 ? "parallel" : "reduction");
  if (!fits)
    return TS_REJECT(r, op,
                     "the three `indexing_maps` must give each loop one size, and the accumulator the parallel ones");
  return expect(r, op, "accumulator", type_of(op, "acc"), ts_result(op)->type) &&
         check_combiner(r, op, ts_scalar_type(ts_result(op)->type));
}

static bool check_from_elements(ts_rules *r, const ts_op *op) {
  const ts_type *result = ts_result(op)->type;
  for (int i = 0; i < op->operand_count; i++)
    if (!expect(r, op, "elements", ts_operand(op, i)->type, result->element))
      return false;
  return op->operand_count == ts_element_count(result) ||
         TS_REJECT(r, op, "%s needs %jd elements, not %d", result->text, ts_element_count(result), op->operand_count);
}

static bool check_mask(ts_rules *r, const ts_op *op, int bounds) {
  const ts_type *result = ts_result(op)->type;
  return (result->element == ts_int_type(op->ir, 1) && bounds == TS_MAX(result->rank, 1)) ||
         TS_REJECT(r, op, "a mask is a vector of i1, with one bound for each dimension");
}

bool ts_check_vector_op(ts_rules *r, const ts_op *op) {
  const ts_type *result = op->result_count ? ts_result(op)->type : NULL;
  switch (op->kind) {
  case TS_OP_VECTOR_TRANSFER_READ:
  case TS_OP_VECTOR_TRANSFER_WRITE:
  case TS_OP_VECTOR_LOAD:
  case TS_OP_VECTOR_STORE: return check_memory_access(r, op);
  case TS_OP_VECTOR_BROADCAST: return check_broadcast(r, op);
  case TS_OP_VECTOR_BITCAST: return check_bitcast(r, op);
  case TS_OP_VECTOR_SHAPE_CAST:
    return (result->element == type_of(op, "source")->element &&
            ts_element_count(result) == ts_element_count(type_of(op, "source"))) ||
           reject_shapes(r, op, "the elements must stay the same");
  case TS_OP_VECTOR_EXTRACT: return check_position(r, op, type_of(op, "source"), result);
  case TS_OP_VECTOR_INSERT: return check_position(r, op, result, type_of(op, "value"));
  case TS_OP_VECTOR_EXTRACT_STRIDED_SLICE: return check_extract_slice(r, op);
  case TS_OP_VECTOR_INSERT_STRIDED_SLICE: return check_insert_slice(r, op);
  case TS_OP_VECTOR_TRANSPOSE: return check_transpose(r, op);
  case TS_OP_VECTOR_SHUFFLE: return check_shuffle(r, op);
  case TS_OP_VECTOR_REDUCTION:
  case TS_OP_VECTOR_MULTI_REDUCTION: return check_reduction(r, op);
  case TS_OP_VECTOR_CONTRACT: return check_contract(r, op);
  case TS_OP_VECTOR_FROM_ELEMENTS: return check_from_elements(r, op);
  case TS_OP_VECTOR_CREATE_MASK: return check_mask(r, op, op->operand_count);
  case TS_OP_VECTOR_CONSTANT_MASK: return check_mask(r, op, ts_list_count(op, "mask_dim_sizes"));
  case TS_OP_VECTOR_STEP:
    return (result->rank == 1 && result->element->kind == TS_TYPE_INDEX) ||
           TS_REJECT(r, op, "vector.step gives one dimension of index, not %s", result->text);
  default: return true;
  }
}
