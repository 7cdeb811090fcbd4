// The vector dialect, apart from memory. Shapes are static, so most ops are a permutation known at compile time.
#include "compiler/body/translate.h"

#define EACH_POSITION(lane, position, type)                                                                            \
  for (int64_t lane = 0, position[TS_MAX_RANK] = {0}, lane##_count = ts_lanes_of(type); lane < lane##_count;           \
       lane++, ts_next_position(position, (type)->shape, (type)->rank))

static ts_reg *new_sources(ts_translator *t, const ts_op *op) {
  return TS_NEW_ARRAY(t->emitter.scratch, ts_reg, ts_lanes_of(ts_result(op)->type));
}

static bool define_permuted(ts_translator *t, const ts_op *op, const ts_reg *sources) {
  return ts_define_result(t, op, ts_emit_permute(&t->emitter, sources, ts_lanes_of(ts_result(op)->type)));
}

static int64_t item_or(const ts_attr *array, int index, int64_t absent) {
  return index < ts_count(array) ? ts_int_item(array, index) : absent;
}

// Broadcasts, transposes and slices: each lane of the result is one of the source.
static bool translate_rearrangement(ts_translator *t, const ts_op *op) {
  const ts_type *from = ts_operand(op, 0)->type, *to = ts_result(op)->type;
  const ts_attr *permutation = ts_get_attr(op, "permutation"), *offsets = ts_get_attr(op, "offsets"),
                *strides = ts_get_attr(op, "strides");
  ts_reg source = ts_operand_reg(t, op, 0), *sources = new_sources(t, op);
  EACH_POSITION(lane, position, to) {
    int64_t origin[TS_MAX_RANK];
    for (int d = 0; d < from->rank; d++) {
      if (op->kind == TS_OP_VECTOR_BROADCAST)
        origin[d] = from->shape[d] == 1 ? 0 : position[to->rank - from->rank + d];
      else if (op->kind == TS_OP_VECTOR_TRANSPOSE)
        origin[ts_int_item(permutation, d)] = position[d];
      else
        origin[d] = item_or(offsets, d, 0) + position[d] * item_or(strides, d, 1);
    }
    sources[lane] = source + ts_flat_position(origin, from);
  }
  return define_permuted(t, op, sources);
}

static bool translate_insert_slice(ts_translator *t, const ts_op *op) {
  const ts_type *part = ts_operand(op, 0)->type, *whole = ts_result(op)->type;
  const ts_attr *offsets = ts_get_attr(op, "offsets"), *strides = ts_get_attr(op, "strides");
  ts_reg value = ts_operand_reg(t, op, 0), rest = ts_operand_reg(t, op, 1), *sources = new_sources(t, op);
  for (uint32_t lane = 0; lane < ts_lanes_of(whole); lane++)
    sources[lane] = rest + lane;
  EACH_POSITION(lane, position, part) {
    int64_t target[TS_MAX_RANK];
    for (int d = 0, inner = part->rank - whole->rank; d < whole->rank; d++, inner++)
      target[d] = item_or(offsets, d, 0) + (inner < 0 ? 0 : position[inner] * item_or(strides, inner, 1));
    sources[ts_flat_position(target, whole)] = value + lane;
  }
  return define_permuted(t, op, sources);
}

static bool translate_shuffle(ts_translator *t, const ts_op *op) {
  const ts_attr *mask = ts_get_attr(op, "mask");
  ts_reg first = ts_operand_reg(t, op, 0), second = ts_operand_reg(t, op, 1), *sources = new_sources(t, op);
  int64_t lanes = ts_lanes_of(ts_result(op)->type), row = lanes / ts_count(mask),
          in_first = ts_lanes_of(ts_operand(op, 0)->type);
  for (int64_t lane = 0; lane < lanes; lane++) {
    int64_t origin = ts_int_item(mask, lane / row) * row + lane % row;
    sources[lane] = origin < 0 ? 0 : origin < in_first ? first + origin : second + origin - in_first;
  }
  return define_permuted(t, op, sources);
}

// Which element or row `position` names, counting through the whole vector.
static ts_reg row_at_position(ts_translator *t, const ts_op *op, const ts_type *vector) {
  ts_emitter *emitter = &t->emitter;
  ts_reg row = 0;
  for (int d = 0; d < ts_list_count(op, "position"); d++) {
    ts_reg index = ts_mixed_reg(t, ts_list_item(op, "position", d)), size = ts_constant(emitter, vector->shape[d]);
    ts_emit_check(emitter, ts_emit_index(emitter, TS_LTU, index, size), 1, "out-of-bounds",
                  "the position is outside the vector");
    row = ts_emit_index(emitter, TS_ADD, ts_emit_index(emitter, TS_MUL, row, size), index);
  }
  return row;
}

static bool translate_extract(ts_translator *t, const ts_op *op) {
  const ts_type *vector = ts_operand(op, 0)->type;
  uint32_t lanes = ts_lanes_of(ts_result(op)->type), rows = ts_lanes_of(vector) / lanes;
  ts_reg source = ts_operand_reg(t, op, 0), row = row_at_position(t, op, vector), *sources = new_sources(t, op);
  uint64_t known;
  if (ts_is_constant(&t->emitter, row, &known))
    return ts_define_result(t, op, source + known % rows * lanes);
  ts_reg *choices = TS_NEW_ARRAY(t->emitter.scratch, ts_reg, rows);
  for (uint32_t lane = 0; lane < lanes; lane++) {
    for (uint32_t i = 0; i < rows; i++)
      choices[i] = source + i * lanes + lane;
    sources[lane] = ts_emit_pick(&t->emitter, row, choices, rows);
  }
  return define_permuted(t, op, sources);
}

static bool translate_insert(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_type *vector = ts_result(op)->type;
  uint32_t lanes = ts_lanes_of(vector), part = ts_lanes_of(ts_operand(op, 0)->type);
  ts_reg value = ts_operand_reg(t, op, 0), rest = ts_operand_reg(t, op, 1), row = row_at_position(t, op, vector),
         *sources = new_sources(t, op);
  uint64_t known;
  bool fixed = ts_is_constant(emitter, row, &known);
  for (uint32_t lane = 0; lane < lanes; lane++)
    sources[lane] = fixed && lane / part != known ? rest + lane : value + lane % part;
  if (fixed)
    return define_permuted(t, op, sources);
  ts_reg rows = ts_new_registers(emitter, lanes);
  for (uint32_t lane = 0; lane < lanes; lane++)
    ts_make_constant(emitter, rows + lane, lane / part);
  ts_reg chosen =
      ts_emit_lanes(emitter, ts_integer_operation(TS_EQ, 32), rows, ts_emit_splat(emitter, row, lanes), 0, lanes);
  return ts_define_result(t, op,
                          ts_emit_lanes(emitter, ts_integer_operation(TS_SELECT, ts_register_bits(vector)),
                                        ts_emit_permute(emitter, sources, lanes), rest, chosen, lanes));
}

ts_reg ts_positions_along(ts_emitter *emitter, const ts_type *vector, int d) {
  ts_reg row = ts_new_registers(emitter, ts_lanes_of(vector));
  EACH_POSITION(lane, position, vector) ts_make_constant(emitter, row + lane, position[d]);
  return row;
}

static bool translate_mask(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_type *type = ts_result(op)->type;
  const ts_attr *sizes = ts_get_attr(op, "mask_dim_sizes");
  uint32_t lanes = ts_lanes_of(type);
  ts_reg mask = 0;
  for (int d = 0; d < TS_MAX(type->rank, 1); d++) {
    ts_reg bound = sizes ? ts_constant(emitter, ts_int_item(sizes, d)) : ts_operand_reg(t, op, d);
    ts_reg below = ts_emit_lanes(emitter, ts_integer_operation(TS_LTS, 64), ts_positions_along(emitter, type, d),
                                 ts_emit_splat(emitter, bound, lanes), 0, lanes);
    mask = d ? ts_emit_lanes(emitter, ts_integer_operation(TS_AND, 8), mask, below, 0, lanes) : below;
  }
  return ts_define_result(t, op, mask);
}

// Combines in order, as MLIR does without fast-math flags.
static ts_reg reduce_row(ts_emitter *emitter, ts_operation combine, ts_reg start, ts_reg row, uint32_t lanes) {
  if (!lanes)
    return start;
  ts_reg partial = ts_new_registers(emitter, lanes + 1);
  ts_bc_instruction scan = {TS_BC_LANES, combine.arithmetic,   combine.width, combine.variant, partial + 1, start,
                            row,         .immediate = TS_SCAN, .lanes = lanes};
  // The core halves the vector until one element is left.
  ts_emit_instruction(emitter, scan, ts_operation_cost(emitter, combine, lanes + 1) + 2 * (32 - __builtin_clz(lanes)));
  return partial + lanes;
}

static bool translate_reduction(ts_translator *t, const ts_op *op) {
  ts_operation combine = ts_combining_operation(ts_get_int(op, "kind", 0), ts_result(op)->type);
  ts_reg row = ts_operand_reg(t, op, 0);
  uint32_t lanes = ts_lanes_of(ts_operand(op, 0)->type);
  if (op->operand_count > 1)
    return ts_define_result(t, op, reduce_row(&t->emitter, combine, ts_operand_reg(t, op, 1), row, lanes));
  return ts_define_result(t, op, reduce_row(&t->emitter, combine, row, row + 1, lanes - 1));
}

// A nest of loops whose every point combines one term into one lane of the result. A term is a lane of the one operand,
// or the product of a lane of each.
typedef struct contraction {
  int rank, operand_count;
  int64_t shape[TS_MAX_RANK];
  int64_t strides[3][TS_MAX_RANK]; // in lanes: of the operands, and last of the result
  ts_reg operands[2], accumulator;
} contraction;

// A plain product of two matrices is one instruction.
static bool emit_matmul(ts_translator *t, const ts_op *op, const contraction *c) {
  ts_emitter *emitter = &t->emitter;
  const ts_type *type = ts_result(op)->type;
  ts_operation add = ts_combining_operation(ts_get_int(op, "kind", TS_COMBINE_ADD), type);
  if (c->operand_count != 2 || c->rank != 3 || type->rank != 2 || ts_lanes_of(type) == 1 ||
      (add.arithmetic != TS_ADD && add.arithmetic != TS_ADD_F32))
    return false;
  const ts_affine *const *loops = ts_get_attr(op, "indexing_maps")->items[2]->map->results;
  int m = (int)loops[0]->value, n = (int)loops[1]->value, k = 3 - m - n, a = c->strides[0][n] != 0, b = !a;
  if (m == n || c->strides[a][n] || c->strides[b][m])
    return false;
  ts_reg *rows = TS_NEW_ARRAY(emitter->scratch, ts_reg, c->shape[k] * c->shape[n]);
  for (int64_t i = 0; i < c->shape[k] * c->shape[n]; i++)
    rows[i] = c->operands[b] + i / c->shape[n] * c->strides[b][k] + i % c->shape[n] * c->strides[b][n];
  ts_bc_instruction in = {TS_BC_MATMUL,
                          add.arithmetic,
                          add.width,
                          .a = c->operands[a],
                          .b = ts_emit_permute(emitter, rows, c->shape[k] * c->shape[n]),
                          .c = c->accumulator};
  in.d = ts_new_registers(emitter, in.lanes = ts_lanes_of(type));
  in.immediate = (int32_t)emitter->bytecode->tables.count;
  int64_t shape[] = {c->shape[m], c->shape[n], c->shape[k], c->strides[a][m], c->strides[a][k]};
  for (size_t i = 0; i < TS_COUNT(shape); i++)
    TS_PUSH(emitter->arena, &emitter->bytecode->tables, (uint32_t)shape[i]);
  ts_emit_instruction(emitter, in, 0);
  return ts_define_result(t, op, in.d);
}

static bool emit_contraction(ts_translator *t, const ts_op *op, const contraction *c) {
  ts_emitter *emitter = &t->emitter;
  const ts_type *type = ts_result(op)->type;
  uint64_t lanes = ts_lanes_of(type), points = 1;
  for (int d = 0; d < c->rank && points <= 16 * TS_MOST_LANES; d++)
    points *= c->shape[d];
  if (points > 16 * TS_MOST_LANES)
    return ts_limit(t->diags, op->loc, "'%s' combines more than %d terms", ts_op_name(op), 16 * TS_MOST_LANES);
  // Row k holds the k-th term of every lane of the result.
  uint32_t *filled = TS_NEW_ARRAY(emitter->scratch, uint32_t, lanes);
  ts_reg *sources = TS_NEW_ARRAY(emitter->scratch, ts_reg, 2 * points);
  int64_t position[TS_MAX_RANK] = {0};
  do {
    int64_t at[3] = {0};
    for (int d = 0; d < c->rank; d++)
      for (int i = 0; i < 3; i++)
        at[i] += position[d] * c->strides[i][d];
    uint64_t slot = filled[at[2]]++ * lanes + at[2];
    sources[slot] = c->operands[0] + at[0], sources[points + slot] = c->operands[1] + at[1];
  } while (ts_next_position(position, c->shape, c->rank));
  ts_reg terms = ts_emit_permute(emitter, sources, points), result = c->accumulator;
  if (c->operand_count == 2)
    terms = ts_emit_lanes(emitter, ts_combining_operation(TS_COMBINE_MUL, type), terms,
                          ts_emit_permute(emitter, sources + points, points), 0, points);
  ts_operation combine = ts_combining_operation(ts_get_int(op, "kind", TS_COMBINE_ADD), type);
  if (lanes == 1)
    return ts_define_result(t, op, reduce_row(emitter, combine, result, terms, points));
  for (uint64_t first = 0; first < points; first += lanes)
    result = ts_emit_lanes(emitter, combine, result, terms + first, 0, lanes);
  return ts_define_result(t, op, result);
}

static bool translate_multi_reduction(ts_translator *t, const ts_op *op) {
  const ts_type *source = ts_operand(op, 0)->type;
  const ts_attr *reduced = ts_get_attr(op, "reduction_dims");
  contraction c = {source->rank, 1, .operands = {ts_operand_reg(t, op, 0)}, .accumulator = ts_operand_reg(t, op, 1)};
  int64_t source_stride = 1, result_stride = 1;
  for (int d = source->rank - 1; d >= 0; source_stride *= source->shape[d--]) {
    bool kept = true;
    for (int i = 0; i < ts_count(reduced); i++)
      kept &= ts_int_item(reduced, i) != d;
    c.shape[d] = source->shape[d];
    c.strides[0][d] = source_stride;
    c.strides[2][d] = kept ? result_stride : 0;
    result_stride *= kept ? source->shape[d] : 1;
  }
  return emit_contraction(t, op, &c);
}

static ts_reg widened(ts_translator *t, const ts_value *operand, const ts_type *to) {
  const ts_type *from = operand->type;
  if (ts_scalar_type(from) == ts_scalar_type(to))
    return ts_reg_of(t, operand);
  ts_operation widen = ts_is_float(ts_scalar_type(to))
                           ? ts_float_conversion(ts_format_of(from), ts_format_of(to))
                           : (ts_operation){TS_EXTEND, ts_register_bits(to), ts_register_bits(from)};
  return ts_emit_lanes(&t->emitter, widen, ts_reg_of(t, operand), 0, 0, ts_lanes_of(from));
}

static bool translate_contract(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_attr *maps = ts_get_attr(op, "indexing_maps");
  contraction c = {maps->items[0]->map->dim_count, 2, .accumulator = ts_operand_reg(t, op, 2)};
  for (int i = 0; i < 3; i++) {
    const ts_affine_map *map = maps->items[i]->map;
    const ts_type *type = ts_operand(op, i)->type;
    int64_t stride = 1;
    for (int r = map->count - 1; r >= 0; stride *= type->shape[r--]) {
      c.shape[map->results[r]->value] = type->shape[r];
      c.strides[i][map->results[r]->value] = stride;
    }
  }
  uint64_t work = ts_element_bytes(ts_operand(op, 0)->type) * ts_element_bytes(ts_operand(op, 1)->type);
  for (int d = 0; d < c.rank; d++)
    work *= c.shape[d];
  uint32_t loads = 0;
  for (int i = 0; i < 3; i++)
    loads += ts_is(ts_operand(op, i)->op, TS_OP_VECTOR_CONTRACT) ? 0 : ts_place_of(t, ts_operand(op, i)).overlap;
  uint32_t cycles = TS_MAX(ts_ceil_div(work, emitter->costs->byte_macs_per_cycle), loads);
  ts_spend(emitter, cycles);
  emitter->free = true;
  for (int i = 0; i < 2; i++)
    c.operands[i] = widened(t, ts_operand(op, i), ts_result(op)->type);
  bool emitted = emit_matmul(t, op, &c) || emit_contraction(t, op, &c);
  emitter->free = false;
  if (emitted)
    ts_define(t, ts_result(op), (ts_place){ts_reg_of(t, ts_result(op)), .overlap = cycles});
  return emitted;
}

static bool translate_from_elements(ts_translator *t, const ts_op *op) {
  ts_reg *sources = new_sources(t, op);
  for (int i = 0; i < op->operand_count; i++)
    sources[i] = ts_operand_reg(t, op, i);
  return define_permuted(t, op, sources);
}

bool ts_translate_vector(ts_translator *t, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_VECTOR_BROADCAST:
  case TS_OP_VECTOR_TRANSPOSE:
  case TS_OP_VECTOR_EXTRACT_STRIDED_SLICE: return translate_rearrangement(t, op);
  case TS_OP_VECTOR_INSERT_STRIDED_SLICE: return translate_insert_slice(t, op);
  case TS_OP_VECTOR_SHUFFLE: return translate_shuffle(t, op);
  case TS_OP_VECTOR_SHAPE_CAST: return ts_define_result(t, op, ts_operand_reg(t, op, 0));
  case TS_OP_VECTOR_BITCAST: {
    const ts_type *from = ts_operand(op, 0)->type, *to = ts_result(op)->type;
    return ts_define_result(
        t, op,
        ts_emit_repack(&t->emitter, ts_operand_reg(t, op, 0), from->element->bits, to->element->bits, ts_lanes_of(to)));
  }
  case TS_OP_VECTOR_EXTRACT: return translate_extract(t, op);
  case TS_OP_VECTOR_INSERT: return translate_insert(t, op);
  case TS_OP_VECTOR_FROM_ELEMENTS: return translate_from_elements(t, op);
  case TS_OP_VECTOR_STEP: return ts_define_result(t, op, ts_positions_along(&t->emitter, ts_result(op)->type, 0));
  case TS_OP_VECTOR_CREATE_MASK:
  case TS_OP_VECTOR_CONSTANT_MASK: return translate_mask(t, op);
  case TS_OP_VECTOR_REDUCTION: return translate_reduction(t, op);
  case TS_OP_VECTOR_MULTI_REDUCTION: return translate_multi_reduction(t, op);
  case TS_OP_VECTOR_CONTRACT: return translate_contract(t, op);
  default: return ts_refuse(t, op);
  }
}
