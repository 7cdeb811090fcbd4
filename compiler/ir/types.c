#include "compiler/ir/ir.h"
#include "compiler/ir/text/printer.h"

static void put_size(ts_text *out, int64_t size) {
  if (size == TS_DYNAMIC)
    ts_put_char(out, '?');
  else
    ts_put_int(out, size);
}

static void put_types(ts_text *out, const ts_type *const *types, int count) {
  for (int i = 0; i < count; i++) {
    ts_put(out, i ? ", " : "");
    ts_put(out, types[i]->text);
  }
}

static void spell_shaped(const ts_type *type, ts_text *out) {
  ts_put(out, type->kind == TS_TYPE_MEMREF ? "memref<" : type->kind == TS_TYPE_TENSOR ? "tensor<" : "vector<");
  ts_put(out, type->rank == TS_UNRANKED ? "*x" : "");
  for (int i = 0; i < type->rank; i++) {
    put_size(out, type->shape[i]);
    ts_put_char(out, 'x');
  }
  ts_put(out, type->element->text);
  if (type->strides) {
    ts_put(out, ", strided<[");
    for (int i = 0; i < type->rank; i++) {
      ts_put(out, i ? ", " : "");
      put_size(out, type->strides[i]);
    }
    ts_put(out, type->offset ? "], offset: " : "]");
    if (type->offset)
      put_size(out, type->offset);
    ts_put_char(out, '>');
  }
  if (type->memory_space) {
    ts_put(out, ", ");
    ts_print_attr_as(type->memory_space, TS_ELIDE_I64, out);
  }
  ts_put_char(out, '>');
}

static void spell(const ts_type *type, ts_text *out) {
  switch (type->kind) {
  case TS_TYPE_INDEX: ts_put(out, "index"); break;
  case TS_TYPE_BFLOAT: ts_put(out, "bf16"); break;
  case TS_TYPE_INT:
  case TS_TYPE_FLOAT:
    ts_put(out, type->signedness == TS_SIGNED ? "s" : type->signedness == TS_UNSIGNED ? "u" : "");
    ts_put_char(out, type->kind == TS_TYPE_INT ? 'i' : 'f');
    ts_put_int(out, type->bits);
    break;
  case TS_TYPE_MEMREF:
  case TS_TYPE_TENSOR:
  case TS_TYPE_VECTOR: spell_shaped(type, out); break;
  case TS_TYPE_FUNCTION: {
    bool bare = type->result_count == 1 && type->results[0]->kind != TS_TYPE_FUNCTION;
    ts_put_char(out, '(');
    put_types(out, type->inputs, type->input_count);
    ts_put(out, bare ? ") -> " : ") -> (");
    put_types(out, type->results, type->result_count);
    ts_put(out, bare ? "" : ")");
    break;
  }
  case TS_TYPE_OBJECTFIFO:
  case TS_TYPE_SUBVIEW:
    ts_put(out, type->kind == TS_TYPE_SUBVIEW ? "!aie.objectfifosubview<" : "!aie.objectfifo<");
    ts_put(out, type->element->text);
    ts_put_char(out, '>');
    break;
  case TS_TYPE_BLOCK_FLOAT:
  case TS_TYPE_OPAQUE: ts_put(out, type->text); break;
  }
}

const ts_type *ts_intern_type(ts_ir *ir, const ts_type *description) {
  char room[256] = "";
  ts_text text = {ir->arena, room, 0, sizeof room};
  spell(description, &text);
  ts_type *type = ts_map_get(&ir->types, text.items, text.count);
  if (type)
    return type;
  type = ts_memdup(ir->arena, description, sizeof *type);
  size_t list_bytes = TS_MAX(type->rank, 0) * sizeof(int64_t);
  type->text = ts_strndup(ir->arena, text.items, text.count);
  type->shape = ts_memdup(ir->arena, type->shape, list_bytes);
  type->strides = type->strides ? ts_memdup(ir->arena, type->strides, list_bytes) : NULL;
  type->inputs = (const ts_type **)ts_memdup(ir->arena, (const void *)type->inputs, type->input_count * sizeof type);
  type->results = (const ts_type **)ts_memdup(ir->arena, (const void *)type->results, type->result_count * sizeof type);
  return *ts_map_slot(ir->arena, &ir->types, type->text, text.count) = type;
}

const ts_type *ts_index_type(ts_ir *ir) {
  return ir->index ? ir->index : (ir->index = ts_intern_type(ir, &(ts_type){TS_TYPE_INDEX, .bits = 32}));
}

const ts_type *ts_int_type(ts_ir *ir, int bits) {
  bool is_cached = bits < (int)TS_COUNT(ir->ints);
  if (is_cached && ir->ints[bits])
    return ir->ints[bits];
  const ts_type *type = ts_intern_type(ir, &(ts_type){TS_TYPE_INT, .bits = bits});
  return is_cached ? (ir->ints[bits] = type) : type;
}

const ts_type *ts_float_type(ts_ir *ir, int bits) {
  return ts_intern_type(ir, &(ts_type){TS_TYPE_FLOAT, .bits = bits});
}
const ts_type *ts_bfloat_type(ts_ir *ir) { return ts_intern_type(ir, &(ts_type){TS_TYPE_BFLOAT, .bits = 16}); }

const ts_type *ts_shaped_type(ts_ir *ir, ts_type_kind kind, const ts_type *element, int rank, const int64_t *shape) {
  return ts_intern_type(ir, &(ts_type){kind, .rank = rank, .shape = shape, .element = element});
}

const ts_type *ts_strided_type(ts_ir *ir, const ts_type *memref, const int64_t *strides, int64_t offset) {
  ts_type type = *memref;
  type.strides = strides;
  type.offset = offset;
  return ts_intern_type(ir, &type);
}

const ts_type *ts_with_element(ts_ir *ir, const ts_type *type, const ts_type *element) {
  ts_type changed = *type;
  changed.element = element;
  return ts_is_shaped(type) ? ts_intern_type(ir, &changed) : element;
}

const ts_type *ts_function_type(ts_ir *ir, const ts_type *const *inputs, int input_count, const ts_type *const *results,
                                int result_count) {
  return ts_intern_type(ir, &(ts_type){TS_TYPE_FUNCTION, .input_count = input_count, .result_count = result_count,
                                       .inputs = inputs, .results = results});
}

int64_t ts_element_count(const ts_type *type) {
  if (type->kind == TS_TYPE_OBJECTFIFO)
    type = type->element;
  int64_t count = type->rank == TS_UNRANKED ? -1 : 1;
  for (int i = 0; i < type->rank; i++) {
    if (type->shape[i] == TS_DYNAMIC)
      return -1;
    count = ts_saturating_mul(count, type->shape[i]);
  }
  return count;
}

int64_t ts_type_bytes(const ts_type *type) {
  if (type->kind == TS_TYPE_OBJECTFIFO)
    type = type->element;
  int64_t count = ts_element_count(type);
  if (!type->element)
    return (type->bits + 7) / 8;
  return count < 0 ? -1 : ts_saturating_mul(count, ts_type_bytes(type->element));
}

void ts_memref_strides(const ts_type *memref, int64_t *strides) {
  int64_t row = 1;
  for (int i = memref->rank - 1; i >= 0; i--) {
    strides[i] = memref->strides ? memref->strides[i] : row;
    row = row == TS_DYNAMIC || memref->shape[i] == TS_DYNAMIC ? TS_DYNAMIC : ts_saturating_mul(row, memref->shape[i]);
  }
}
