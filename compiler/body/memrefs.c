// Views of memory, and the loads, stores and copies that go through them.
#include "compiler/body/translate.h"

enum { MOST_TERMS = 2 * TS_MAX_RANK };

unsigned ts_element_bytes(const ts_type *type) { return ts_type_bytes(type->element); }

static ts_reg field_of(ts_emitter *emitter, int64_t fixed, const ts_view *known, size_t field) {
  return fixed != TS_DYNAMIC ? ts_constant(emitter, fixed)
         : known             ? known->fields[field]
                             : ts_new_registers(emitter, 1);
}

ts_view *ts_view_of_type(ts_translator *t, const ts_type *type, const ts_view *known) {
  ts_emitter *emitter = &t->emitter;
  ts_view *view = TS_NEW(emitter->scratch, ts_view);
  int64_t strides[TS_MAX_RANK];
  view->buffer = field_of(emitter, TS_DYNAMIC, known, 0);
  view->offset = field_of(emitter, TS_DYNAMIC, known, 1);
  view->start = field_of(emitter, type->rank == TS_UNRANKED ? TS_DYNAMIC : type->strides ? type->offset : 0, known, 2);
  // An unranked memref keeps all that it might be cast back to.
  int rank = type->rank == TS_UNRANKED ? TS_MAX_RANK : type->rank;
  if (type->rank != TS_UNRANKED)
    ts_memref_strides(type, strides);
  for (int d = 0; d < rank; d++) {
    view->sizes[d] = field_of(emitter, type->rank == TS_UNRANKED ? TS_DYNAMIC : type->shape[d], known, 3 + d);
    view->strides[d] =
        field_of(emitter, type->rank == TS_UNRANKED ? TS_DYNAMIC : strides[d], known, 3 + TS_MAX_RANK + d);
  }
  return view;
}

static const ts_view *operand_view(ts_translator *t, const ts_op *op, int index) {
  return ts_place_of(t, ts_operand(op, index)).view;
}

static bool define_view(ts_translator *t, const ts_op *op, const ts_view *view) {
  ts_define(t, ts_result(op), (ts_place){.view = ts_view_of_type(t, ts_result(op)->type, view)});
  return true;
}

static ts_reg times(ts_emitter *emitter, ts_reg reg, int64_t factor) {
  return ts_emit_index(emitter, TS_MUL, reg, ts_constant(emitter, factor));
}

// An address as a sum, so that what does not change in a loop is added up outside it.
typedef struct sum {
  struct term {
    ts_reg reg;
    uint64_t scale;
  } terms[MOST_TERMS];
  int count, splits;
  uint64_t constant;
} sum;

static unsigned rank_in_sum(const ts_emitter *emitter, ts_reg reg) {
  return ts_facts(emitter, reg)->constant ? 0 : 1 + ts_facts(emitter, reg)->depth;
}

static void add_term(ts_emitter *emitter, sum *address, ts_reg reg, uint64_t scale) {
  ts_register_facts facts = *ts_facts(emitter, reg);
  ts_arithmetic made_by = facts.computed && facts.operation.width == 64 && address->splits < TS_MAX_RANK - 1
                              ? facts.operation.arithmetic
                              : TS_MOVE;
  uint64_t known;
  if (ts_is_constant(emitter, reg, &known)) {
    address->constant += known * scale;
  } else if (made_by == TS_MUL && ts_is_constant(emitter, facts.b, &known)) {
    address->splits++;
    add_term(emitter, address, facts.a, scale * known);
  } else if ((made_by == TS_ADD || made_by == TS_SUB) &&
             rank_in_sum(emitter, facts.a) != rank_in_sum(emitter, facts.b)) {
    address->splits++;
    add_term(emitter, address, facts.a, scale);
    add_term(emitter, address, facts.b, made_by == TS_SUB ? -scale : scale);
  } else {
    int at = address->count++;
    for (; at && rank_in_sum(emitter, address->terms[at - 1].reg) > rank_in_sum(emitter, reg); at--)
      address->terms[at] = address->terms[at - 1];
    address->terms[at] = (struct term){reg, scale};
  }
}

static ts_location locate(ts_emitter *emitter, const ts_view *view, const ts_type *type, const ts_reg *indices) {
  sum address = {0};
  add_term(emitter, &address, view->offset, 1);
  for (int d = 0; d < type->rank; d++) {
    uint64_t stride;
    if (ts_is_constant(emitter, view->strides[d], &stride))
      add_term(emitter, &address, indices[d], stride * ts_element_bytes(type));
    else
      add_term(emitter, &address, ts_emit_index(emitter, TS_MUL, indices[d], view->strides[d]), ts_element_bytes(type));
  }
  ts_location location = {view->buffer, ts_constant(emitter, address.constant)};
  for (int i = 0; i < address.count; i++) {
    struct term term = address.terms[i];
    if (i + 1 == address.count && (int64_t)term.scale == (int32_t)term.scale)
      location.index = term.reg, location.scale = (int32_t)term.scale;
    else
      location.offset = ts_emit_index(emitter, TS_ADD, location.offset, times(emitter, term.reg, term.scale));
  }
  return location;
}

ts_location ts_locate(ts_translator *t, const ts_value *memref, const ts_reg *indices) {
  return locate(&t->emitter, ts_place_of(t, memref).view, memref->type, indices);
}

void ts_index_regs(ts_translator *t, const ts_op *op, ts_reg *indices) {
  ts_operands operands = ts_get_operands(op, "indices");
  const ts_attr *map = ts_get_attr(op, "map");
  for (int d = 0; d < (map ? map->map->count : operands.count); d++)
    indices[d] = map ? ts_affine_reg(t, map->map, d, operands) : ts_reg_of(t, operands.uses[d].value);
}

ts_reg ts_from_memory(ts_translator *t, const ts_type *type, ts_reg loaded, uint32_t lanes) {
  const ts_type *scalar = ts_scalar_type(type);
  unsigned bits = ts_register_bits(scalar), stored = 8 * ts_type_bytes(scalar);
  return bits == stored || bits > 64
             ? loaded
             : ts_emit_lanes(&t->emitter, (ts_operation){TS_EXTEND, bits, stored}, loaded, 0, 0, lanes);
}

static bool is_register_size(int64_t bytes) { return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8; }

// Moves `lanes` registers of `bytes` bytes each.
static void emit_access(ts_emitter *emitter, ts_location at, bool stores, ts_reg data, unsigned bytes, uint32_t lanes) {
  ts_bc_instruction in = {(stores ? TS_BC_STORE8 : TS_BC_LOAD8) + __builtin_ctz(bytes),
                          .width = bytes,
                          .d = data,
                          .a = at.buffer,
                          .b = at.offset,
                          .c = at.index,
                          .immediate = at.scale};
  if (lanes > 1) {
    in.opcode = stores ? TS_BC_STORE_LANES : TS_BC_LOAD_LANES;
    in.stride = ts_constant(emitter, bytes), in.lanes = lanes;
  }
  ts_emit_instruction(emitter, in, ts_cost(emitter, stores ? TS_COST_STORE : TS_COST_LOAD, lanes, 8 * bytes));
}

static bool translate_access(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  bool stores = !op->result_count;
  const ts_value *memref = ts_get_operand(op, "memref");
  const ts_type *element = memref->type->element;
  uint32_t lanes = ts_lanes_of(element);
  int64_t bytes = ts_type_bytes(element) / lanes;
  if (!is_register_size(bytes) || ts_type_bytes(element) % lanes)
    return ts_unmodelled(t->diags, op->loc, "%s in memory", element->text);
  ts_reg indices[TS_MAX_RANK], data = stores ? ts_operand_reg(t, op, 0) : ts_new_registers(emitter, lanes);
  ts_index_regs(t, op, indices);
  ts_place place = ts_place_of(t, memref);
  if (place.view) {
    emit_access(emitter, locate(emitter, place.view, memref->type, indices), stores, data, bytes, lanes);
    return stores || ts_define_result(t, op, ts_from_memory(t, element, data, lanes));
  }
  int64_t position[TS_MAX_RANK];
  for (int d = 0; d < memref->type->rank; d++)
    ts_is_constant(emitter, indices[d], (uint64_t *)&position[d]);
  ts_reg home = place.reg + ts_flat_position(position, memref->type);
  ts_emit_move(emitter, stores ? home : data, stores ? data : home, 1);
  return stores || ts_define_result(t, op, data);
}

static ts_reg offset_of(ts_emitter *emitter, ts_location at) {
  return ts_emit_index(emitter, TS_ADD, at.offset, times(emitter, at.index, at.scale));
}

static bool steps_by(const ts_emitter *emitter, const ts_view *view, int d, ts_reg run) {
  uint64_t size;
  return view->strides[d] == run || (ts_is_constant(emitter, view->sizes[d], &size) && size == 1);
}

// Loops over the outer dimensions, and copies as many inner ones at once as are contiguous on both sides.
static bool translate_copy(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_type *type =
      ts_operand(op, 0)->type->rank == TS_UNRANKED ? ts_operand(op, 1)->type : ts_operand(op, 0)->type;
  if (type->rank == TS_UNRANKED)
    return ts_unmodelled(t->diags, op->loc, "copies between unranked memrefs");
  const ts_view *from = operand_view(t, op, 0), *to = operand_view(t, op, 1);
  ts_reg one = ts_constant(emitter, 1), run = one, indices[TS_MAX_RANK] = {0};
  int outer = type->rank;
  for (; outer && steps_by(emitter, from, outer - 1, run) && steps_by(emitter, to, outer - 1, run); outer--)
    run = ts_emit_index(emitter, TS_MUL, run, from->sizes[outer - 1]);
  ts_loop loops[TS_MAX_RANK];
  for (int d = 0; d < outer; d++)
    indices[d] = (loops[d] = ts_open_loop(emitter, 0, one, ts_emit_index(emitter, TS_MAXS, from->sizes[d], 0))).counter;
  ts_location source = locate(emitter, from, type, indices), target = locate(emitter, to, type, indices);
  unsigned bytes = ts_element_bytes(type);
  if (run == one && is_register_size(bytes)) {
    ts_reg data = ts_new_registers(emitter, 1);
    emit_access(emitter, source, false, data, bytes, 1);
    emit_access(emitter, target, true, data, bytes, 1);
  } else {
    ts_bc_instruction copy = {TS_BC_COPY,
                              .d = target.buffer,
                              .a = source.buffer,
                              .b = offset_of(emitter, source),
                              .c = offset_of(emitter, target),
                              .stride = times(emitter, run, bytes)};
    ts_emit_instruction(emitter, copy, ts_cost(emitter, TS_COST_CALL, 1, 0));
  }
  while (outer--)
    ts_close_loop(emitter, loops[outer]);
  return true;
}

static ts_reg list_reg(ts_translator *t, const ts_op *op, const char *list, int index) {
  return ts_mixed_reg(t, ts_list_item(op, list, index));
}

static void move_start(ts_emitter *emitter, ts_view *view, const ts_type *type, ts_reg elements) {
  view->start = ts_emit_index(emitter, TS_ADD, view->start, elements);
  view->offset = ts_emit_index(emitter, TS_ADD, view->offset, times(emitter, elements, ts_element_bytes(type)));
}

static bool translate_subview(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_type *from = ts_operand(op, 0)->type, *to = ts_result(op)->type;
  const ts_view *source = operand_view(t, op, 0);
  ts_view view = *source;
  int kept = 0;
  for (int d = 0; d < from->rank; d++) {
    move_start(emitter, &view, from, ts_emit_index(emitter, TS_MUL, list_reg(t, op, "offsets", d), source->strides[d]));
    ts_mixed size = ts_list_item(op, "sizes", d);
    bool may_drop = !size.value && size.constant == 1 && from->rank - d > to->rank - kept;
    if (may_drop && (kept == to->rank || to->shape[kept] != 1))
      continue;
    view.sizes[kept] = ts_mixed_reg(t, size);
    view.strides[kept++] = ts_emit_index(emitter, TS_MUL, list_reg(t, op, "strides", d), source->strides[d]);
  }
  return define_view(t, op, &view);
}

static bool translate_reinterpret_cast(ts_translator *t, const ts_op *op) {
  const ts_type *type = ts_result(op)->type;
  ts_view view = *operand_view(t, op, 0);
  move_start(&t->emitter, &view, type, ts_emit_index(&t->emitter, TS_SUB, list_reg(t, op, "offsets", 0), view.start));
  for (int d = 0; d < type->rank; d++)
    view.sizes[d] = list_reg(t, op, "sizes", d), view.strides[d] = list_reg(t, op, "strides", d);
  return define_view(t, op, &view);
}

// Row-major strides for the dimensions from `first` to `last`.
static void pack(ts_emitter *emitter, ts_view *view, int first, int last, ts_reg stride) {
  for (int d = last; d >= first; d--) {
    view->strides[d] = stride;
    stride = ts_emit_index(emitter, TS_MUL, stride, view->sizes[d]);
  }
}

static bool translate_byte_view(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_type *type = ts_result(op)->type;
  ts_view view = *operand_view(t, op, 0);
  view.offset = ts_emit_index(emitter, TS_ADD, view.offset, ts_operand_reg(t, op, 1));
  for (int d = 0, next = 2; d < type->rank; d++)
    view.sizes[d] = type->shape[d] == TS_DYNAMIC ? ts_operand_reg(t, op, next++) : ts_constant(emitter, type->shape[d]);
  pack(emitter, &view, 0, type->rank - 1, ts_constant(emitter, 1));
  return define_view(t, op, &view);
}

static bool translate_collapse(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_attr *groups = ts_get_attr(op, "reassociation");
  const ts_view *source = operand_view(t, op, 0);
  ts_view view = *source;
  for (int g = 0; g < ts_count(groups); g++) {
    view.sizes[g] = ts_constant(emitter, 1);
    for (int i = 0; i < ts_count(groups->items[g]); i++) {
      int64_t d = ts_int_item(groups->items[g], i);
      view.sizes[g] = ts_emit_index(emitter, TS_MUL, view.sizes[g], source->sizes[d]);
      if (!i || ts_operand(op, 0)->type->shape[d] != 1)
        view.strides[g] = source->strides[d];
    }
  }
  return define_view(t, op, &view);
}

static bool translate_expand(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_attr *groups = ts_get_attr(op, "reassociation");
  const ts_type *type = ts_result(op)->type;
  const ts_view *source = operand_view(t, op, 0);
  ts_view view = *source;
  for (int g = 0, first = 0; g < ts_count(groups); first += ts_count(groups->items[g++])) {
    int last = first + ts_count(groups->items[g]) - 1;
    int64_t fixed = 1;
    for (int d = first; d <= last; d++)
      fixed *= type->shape[d] == TS_DYNAMIC ? 1 : type->shape[d];
    for (int d = first; d <= last; d++)
      view.sizes[d] = type->shape[d] != TS_DYNAMIC ? ts_constant(emitter, type->shape[d])
                      : ts_list_count(op, "output_shape")
                          ? list_reg(t, op, "output_shape", d)
                          : ts_emit_index(emitter, TS_DIVU, source->sizes[g], ts_constant(emitter, fixed));
    pack(emitter, &view, first, last, source->strides[g]);
  }
  return define_view(t, op, &view);
}

static bool translate_dim(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  int rank = ts_operand(op, 0)->type->rank == TS_UNRANKED ? TS_MAX_RANK : ts_operand(op, 0)->type->rank;
  ts_reg index = ts_operand_reg(t, op, 1);
  ts_emit_check(emitter, ts_emit_index(emitter, TS_LTU, index, ts_constant(emitter, rank)), 1, "out-of-bounds",
                "the memref has no such dimension");
  return ts_define_result(t, op, ts_emit_pick(emitter, index, operand_view(t, op, 0)->sizes, TS_MAX(rank, 1)));
}

bool ts_translate_memref(ts_translator *t, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIE_BUFFER:
  case TS_OP_MEMREF_ALLOC:
  case TS_OP_MEMREF_ALLOCA: ts_define(t, ts_result(op), ts_storage_of(t, op)); return true;
  case TS_OP_MEMREF_GET_GLOBAL: ts_define(t, ts_result(op), ts_storage_of(t, ts_resolve(op, "name"))); return true;
  case TS_OP_MEMREF_DEALLOC:
  case TS_OP_MEMREF_ASSUME_ALIGNMENT: return true;
  case TS_OP_AFFINE_LOAD:
  case TS_OP_AFFINE_STORE:
  case TS_OP_MEMREF_LOAD:
  case TS_OP_MEMREF_STORE: return translate_access(t, op);
  case TS_OP_MEMREF_COPY: return translate_copy(t, op);
  case TS_OP_MEMREF_CAST:
  case TS_OP_MEMREF_MEMORY_SPACE_CAST: return define_view(t, op, operand_view(t, op, 0));
  case TS_OP_MEMREF_SUBVIEW: return translate_subview(t, op);
  case TS_OP_MEMREF_REINTERPRET_CAST: return translate_reinterpret_cast(t, op);
  case TS_OP_MEMREF_VIEW: return translate_byte_view(t, op);
  case TS_OP_MEMREF_COLLAPSE_SHAPE: return translate_collapse(t, op);
  case TS_OP_MEMREF_EXPAND_SHAPE: return translate_expand(t, op);
  case TS_OP_MEMREF_DIM: return translate_dim(t, op);
  default: return ts_refuse(t, op);
  }
}
