// Vector loads and stores. One that runs along a single stride is one instruction; any other has an address, and
// perhaps a mask bit, for each lane.
#include "compiler/body/translate.h"

enum { SHORTEST_ROW = 8 };

typedef struct transfer {
  const ts_op *op;
  const ts_value *memref;
  const ts_type *vector;
  bool stores;
  ts_reg data, indices[TS_MAX_RANK];
  int along[TS_MAX_RANK];    // the memref's dimension for each of the vector's, or -1 where it is broadcast
  bool bounded[TS_MAX_RANK]; // lanes past the end of that dimension are left out
  const ts_value *mask;
  uint32_t lanes;
} transfer;

static bool always_fits(ts_translator *t, const transfer *x, int v) {
  int64_t below = ts_facts(&t->emitter, x->indices[x->along[v]])->below;
  return below && below - 1 + x->vector->shape[v] <= x->memref->type->shape[x->along[v]];
}

static void describe(ts_translator *t, transfer *x) {
  const ts_attr *map = ts_get_attr(x->op, "permutation_map"), *in_bounds = ts_get_attr(x->op, "in_bounds");
  bool pads = x->op->kind == TS_OP_VECTOR_TRANSFER_READ || x->op->kind == TS_OP_VECTOR_TRANSFER_WRITE;
  ts_index_regs(t, x->op, x->indices);
  for (int v = 0; v < x->vector->rank; v++) {
    const ts_affine *result = map ? map->map->results[v] : NULL;
    x->along[v] = !result                         ? x->memref->type->rank - x->vector->rank + v
                  : result->kind == TS_AFFINE_DIM ? result->value
                                                  : -1;
    x->bounded[v] =
        pads && x->along[v] >= 0 && !(v < ts_count(in_bounds) && ts_int_item(in_bounds, v)) && !always_fits(t, x, v);
  }
}

static ts_reg byte_stride(ts_translator *t, const transfer *x, int v) {
  ts_emitter *emitter = &t->emitter;
  if (x->along[v] < 0)
    return 0;
  return ts_emit_index(emitter, TS_MUL, ts_place_of(t, x->memref).view->strides[x->along[v]],
                       ts_constant(emitter, ts_element_bytes(x->memref->type)));
}

// The stride in bytes that reaches every lane in order, if there is one.
static bool single_stride(ts_translator *t, const transfer *x, ts_reg *stride) {
  int64_t run = 1;
  *stride = 0;
  for (int v = x->vector->rank - 1; v >= 0; run *= x->vector->shape[v--]) {
    if (run == 1)
      *stride = byte_stride(t, x, v);
    else if (x->vector->shape[v] > 1 &&
             byte_stride(t, x, v) != ts_emit_index(&t->emitter, TS_MUL, *stride, ts_constant(&t->emitter, run)))
      return false;
  }
  return true;
}

static void emit_strided(ts_translator *t, const transfer *x, ts_location at, ts_reg stride) {
  ts_bc_instruction in = {x->stores ? TS_BC_STORE_LANES : TS_BC_LOAD_LANES,
                          .width = ts_element_bytes(x->memref->type),
                          .d = x->data,
                          .a = at.buffer,
                          .b = at.offset,
                          .c = at.index,
                          .immediate = at.scale,
                          .stride = stride,
                          .lanes = x->lanes};
  ts_emit_instruction(&t->emitter, in, 0);
}

static ts_reg with_scalar(ts_emitter *emitter, ts_arithmetic arithmetic, ts_reg row, ts_reg scalar, ts_reg third,
                          uint32_t lanes) {
  return ts_emit_lanes(emitter, ts_integer_operation(arithmetic, 64), row, ts_emit_splat(emitter, scalar, lanes), third,
                       lanes);
}

// The op's own mask has the vector's dimensions in the memref's order, without those that are broadcast.
static ts_reg mask_lanes(ts_translator *t, const transfer *x) {
  ts_reg mask = ts_reg_of(t, x->mask), *sources = TS_NEW_ARRAY(t->emitter.scratch, ts_reg, x->lanes);
  int64_t position[TS_MAX_RANK] = {0}, count = ts_lanes_of(x->mask->type);
  for (uint32_t i = 0; i < x->lanes; i++, ts_next_position(position, x->vector->shape, x->vector->rank)) {
    int64_t flat = 0;
    for (int d = 0; d < x->memref->type->rank; d++)
      for (int v = 0; v < x->vector->rank; v++)
        flat = x->along[v] == d ? flat * x->vector->shape[v] + position[v] : flat;
    sources[i] = mask + flat % count;
  }
  return ts_emit_permute(&t->emitter, sources, x->lanes);
}

// How many lanes along a dimension are inside the memref.
static ts_reg room(ts_translator *t, const transfer *x, int v) {
  return ts_emit_index(&t->emitter, TS_SUB, ts_place_of(t, x->memref).view->sizes[x->along[v]],
                       x->indices[x->along[v]]);
}

static void emit_scattered(ts_translator *t, const transfer *x, ts_location at) {
  ts_emitter *emitter = &t->emitter;
  ts_reg first = ts_emit_index(emitter, TS_ADD, at.offset,
                               ts_emit_index(emitter, TS_MUL, at.index, ts_constant(emitter, at.scale)));
  ts_reg offsets = ts_emit_splat(emitter, first, x->lanes), active = x->mask ? mask_lanes(t, x) : 0;
  bool masked = x->mask;
  for (int v = 0; v < x->vector->rank; v++) {
    ts_reg position = ts_positions_along(emitter, x->vector, v);
    offsets = with_scalar(emitter, TS_MUL_ADD, position, byte_stride(t, x, v), offsets, x->lanes);
    if (x->bounded[v]) {
      ts_reg inside = with_scalar(emitter, TS_LTS, position, room(t, x, v), 0, x->lanes);
      active = masked ? ts_emit_lanes(emitter, ts_integer_operation(TS_AND, 64), active, inside, 0, x->lanes) : inside;
      masked = true;
    }
  }
  if (masked && !active) // register 0 would mean that there is no mask
    ts_make_constant(emitter, active = ts_new_registers(emitter, 1), 0);
  bool pads = masked && !x->stores;
  ts_bc_instruction in = {x->stores ? TS_BC_SCATTER : TS_BC_GATHER,
                          .width = ts_element_bytes(x->memref->type),
                          .d = pads ? ts_new_registers(emitter, x->lanes) : x->data,
                          .a = at.buffer,
                          .b = offsets,
                          .c = active,
                          .lanes = x->lanes};
  ts_emit_instruction(emitter, in, 0);
  if (pads) {
    ts_reg padding = ts_emit_splat(emitter, ts_reg_of(t, ts_get_operand(x->op, "padding")), x->lanes);
    ts_emit_move(emitter, x->data,
                 ts_emit_lanes(emitter, ts_integer_operation(TS_SELECT, 64), in.d, padding, active, x->lanes),
                 x->lanes);
  }
}

// A matrix with long rows is an instruction for each.
static bool emit_rows(ts_translator *t, const transfer *x, ts_location at) {
  if (x->mask || x->vector->rank != 2 || x->bounded[0] || x->bounded[1] || x->vector->shape[1] < SHORTEST_ROW)
    return false;
  transfer row = *x;
  row.lanes = x->vector->shape[1];
  for (int64_t i = 0; i < x->vector->shape[0]; i++, row.data += row.lanes) {
    emit_strided(t, &row, at, byte_stride(t, x, 1));
    at.offset = ts_emit_index(&t->emitter, TS_ADD, at.offset, byte_stride(t, x, 0));
  }
  return true;
}

static void emit_transfer(ts_translator *t, const transfer *x) {
  ts_emitter *emitter = &t->emitter;
  ts_location at = ts_locate(t, x->memref, x->indices);
  ts_reg stride, whole = ts_constant(emitter, 1);
  if (x->mask || !single_stride(t, x, &stride)) {
    if (!emit_rows(t, x, at))
      emit_scattered(t, x, at);
    return;
  }
  for (int v = 0; v < x->vector->rank; v++)
    if (x->bounded[v]) {
      ts_reg inside = ts_emit_index(emitter, TS_LES, ts_constant(emitter, x->vector->shape[v]), room(t, x, v));
      whole = whole == ts_constant(emitter, 1) ? inside : ts_emit_index(emitter, TS_AND, whole, inside);
    }
  if (whole == ts_constant(emitter, 1)) {
    emit_strided(t, x, at, stride);
    return;
  }
  ts_label partial = ts_new_label(emitter), end = ts_new_label(emitter);
  ts_emit_branch(emitter, whole, false, partial);
  emit_strided(t, x, at, stride);
  ts_emit_jump(emitter, end, 0);
  ts_place_label(emitter, partial);
  emit_scattered(t, x, at);
  ts_place_label(emitter, end);
}

// Loads, a store and a multiply issue in one bundle. So a contraction takes on the loads that only it uses, and the
// store of its result is free for as long as it ran.
static uint32_t cycles_beside_contraction(ts_translator *t, const ts_op *op, bool stores) {
  const ts_value *vector = stores ? ts_operand(op, 0) : ts_result(op);
  const ts_op *other = !vector->uses || vector->uses->next ? NULL : stores ? vector->op : vector->uses->op;
  return !ts_is(other, TS_OP_VECTOR_CONTRACT) || other->block != op->block ? 0
         : stores                                                          ? ts_place_of(t, vector).overlap
                                                                           : UINT32_MAX;
}

bool ts_translate_transfer(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  bool stores = !op->result_count;
  transfer x = {op, ts_operand(op, stores), (stores ? ts_operand(op, 0) : ts_result(op))->type, stores,
                .mask = ts_get_operand(op, "mask")};
  const ts_type *memref = x.memref->type;
  unsigned bytes = ts_element_bytes(memref);
  if (memref->element != x.vector->element || bytes & (bytes - 1) ||
      (x.vector->rank > memref->rank && !ts_has_attr(op, "permutation_map")))
    return ts_unmodelled(t->diags, op->loc, "moving %s to or from %s", x.vector->text, memref->text);
  x.lanes = ts_lanes_of(x.vector);
  x.data = stores ? ts_operand_reg(t, op, 0) : ts_new_registers(emitter, x.lanes);
  describe(t, &x);
  // The core moves each contiguous row as a vector, and anything else an element at a time.
  int last = x.vector->rank - 1;
  uint32_t row = last >= 0 && byte_stride(t, &x, last) == ts_constant(emitter, bytes) ? x.vector->shape[last] : 1;
  uint32_t cycles = x.lanes / row * ts_cost(emitter, stores ? TS_COST_STORE : TS_COST_LOAD, row, 8 * bytes);
  uint32_t hidden = TS_MIN(cycles, cycles_beside_contraction(t, op, stores));
  ts_spend(emitter, cycles - hidden);
  emitter->free = true;
  emit_transfer(t, &x);
  emitter->free = false;
  if (!stores)
    ts_define(t, ts_result(op), (ts_place){ts_from_memory(t, x.vector, x.data, x.lanes), .overlap = hidden});
  return true;
}
