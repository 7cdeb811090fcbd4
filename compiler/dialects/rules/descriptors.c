// aie.dma_bd: what a buffer descriptor can hold.
#include "compiler/dialects/rules/rules.h"
#include "models/registers.h"

// The controller adds a run-time length with an update that clears the low two bits of a count of words.
enum { WORD_BYTES = 4, LENGTH_UNIT_BYTES = 16, OLDER_DIMENSIONS = 3 };

bool ts_check_bd_lists(ts_rules *r, const ts_op *op) {
  int sizes = ts_list_count(op, "sizes"), strides = ts_list_count(op, "strides");
  if (sizes != strides)
    return TS_REJECT(r, op, "this BD has %d size%s but %d stride%s", sizes, ts_plural(sizes), strides,
                     ts_plural(strides));
  return sizes <= TS_MAX_WRITTEN_DIMS ||
         TS_REJECT(r, op, "this BD has %d dimensions, and tilesim reads at most %d", sizes, TS_MAX_WRITTEN_DIMS);
}

// `dims` is NULL if a size or stride is a run-time value, and `length` negative if the length is.
bool ts_check_runtime_length(ts_rules *r, const ts_op *op, const ts_type *buffer, const ts_dims *dims, int64_t length) {
  bool has_length = ts_has_attr(op, "length_parameter") || ts_has_attr(op, "length_state_table_idx");
  bool has_offset = ts_has_attr(op, "offset_parameter") || ts_has_attr(op, "offset_state_table_idx");
  int64_t bytes = ts_type_bytes(buffer->element), unit = ts_get_int(op, "length_unit", 0);
  if ((has_length || has_offset) && ts_scalar_type(buffer)->bits % 8)
    return TS_REJECT(r, op, "a parameter counts elements of whole bytes, not %s", buffer->element->text);
  if (!has_length)
    return true;
  if (r->device->arch != TS_AIE2 && r->device->arch != TS_AIE2P)
    return TS_REJECT(r, op, "only AIE2 and AIE2P have `length_parameter`");
  if (ts_tile_of(op) && ts_tile_kind_of(op) != TS_TILE_SHIM)
    return TS_REJECT(r, op, "only a shim's BD has a whole word for `length_parameter` to add to, not that of %s",
                     ts_tile_text(r, op));
  if (!dims || length < 0 || dims->count > TS_MAX_DIMENSIONS)
    return TS_REJECT(r, op, "`length_parameter` needs a constant length and at most %d constant dimensions",
                     TS_MAX_DIMENSIONS);
  if (!unit)
    return TS_REJECT(r, op, "`length_parameter` needs a `length_unit`: the elements that each count adds");
  int64_t unit_bytes = ts_saturating_mul(unit, bytes), length_bytes = ts_saturating_mul(length, bytes);
  if (unit_bytes / WORD_BYTES > UINT32_MAX)
    return TS_REJECT(r, op, "a `length_unit` of %jd elements is more than a BD's length holds", unit);
  if (unit_bytes % LENGTH_UNIT_BYTES || length_bytes % LENGTH_UNIT_BYTES)
    return TS_REJECT(r, op,
                     "with `length_parameter`, the length (%jd bytes) and `length_unit` (%jd bytes) must be "
                     "multiples of %d bytes",
                     length_bytes, unit_bytes, LENGTH_UNIT_BYTES);
  ts_dims inner = {3, {{1}, {1}, {1, 1}}};
  for (int i = 1; i <= TS_MIN(dims->count, inner.count); i++)
    inner.items[inner.count - i] = dims->items[dims->count - i];
  if (ts_dims_are_contiguous(&inner))
    return true;
  if (inner.items[0].size <= 1 && inner.items[1].size <= 1)
    return TS_REJECT(r, op, "a strided walk with `length_parameter` needs a second or third dimension to continue");
  int64_t step = ts_saturating_mul(inner.items[2].size, inner.items[0].size > 1 ? inner.items[1].size : 1);
  return (step > 0 && unit % step == 0) ||
         TS_REJECT(r, op, "`length_unit` is %jd, but the walk grows in steps of %jd elements", unit, step);
}

static bool check_bounds(ts_rules *r, const ts_op *op, const ts_bd_view *bd, const ts_dims *dims) {
  int64_t elements = ts_element_count(bd->buffer->type);
  // A sequence's argument does not bound the host's buffer.
  if (elements < 0 || !bd->buffer->op || !dims || bd->offset.value ||
      (bd->buffer->op->kind != TS_OP_AIE_BUFFER && bd->buffer->op->kind != TS_OP_AIE_EXTERNAL_BUFFER))
    return true;
  if (!bd->length.present && (ts_has_attr(op, "offset_parameter") || ts_has_attr(op, "offset_state_table_idx")))
    return TS_REJECT(r, op, "with `offset_parameter` a BD needs a `len`; the whole buffer would run past its end");
  int64_t last = ts_saturating_add(r->strict ? bd->offset.constant : 0, dims->count ? ts_dims_last_index(dims)
                                                                        : r->strict ? bd->length.constant - 1
                                                                                    : -1);
  if (last < elements)
    return true;
  TS_REJECT(r, op, "this BD reaches element %jd, but %s has only %jd%s", last, ts_describe(bd->buffer->op), elements,
            bd->length.present || dims->count ? "" : "; without `len` it moves the whole buffer");
  return false;
}

// Sizes and strides count words, so an element that is not a whole number of them must fill words together.
static bool check_granularity(ts_rules *r, const ts_op *op, const ts_dims *dims, int64_t bytes) {
  bool innermost = true;
  for (int i = dims->count - 1; i >= 0; i--) {
    if (dims->items[i].size <= 1)
      continue;
    int64_t count = innermost ? dims->items[i].size : dims->items[i].stride;
    if (count % WORD_BYTES * bytes % WORD_BYTES)
      return TS_REJECT(r, op, "the %s of dimension %d is %jd elements of %jd byte%s, which is not whole 32-bit words",
                       innermost ? "size" : "stride", i, count, bytes, ts_plural(bytes));
    innermost = false;
  }
  return true;
}

static bool check_walk(ts_rules *r, const ts_op *op, const ts_bd_view *bd, const ts_dims *dims) {
  ts_tile_kind kind = ts_tile_kind_of(op);
  const ts_register_map *registers = ts_registers_of(r->device->arch, kind);
  int most_dims = TS_MAX(ts_tile_model_of(r, op)->dimensions, OLDER_DIMENSIONS);
  int64_t elements = ts_element_count(bd->buffer->type), most_size = ts_field_max(registers, TS_BD_D0_WRAP);
  int64_t most_stride = (int64_t)ts_field_max(registers, TS_BD_D0_STEP) + 1;
  if (dims->count > most_dims)
    return TS_REJECT(r, op, "a BD of %s has %d dimensions, not %d", ts_tile_text(r, op), most_dims, dims->count);
  if (bd->buffer->type->rank == TS_UNRANKED)
    return TS_REJECT(r, op, "a BD with dimensions needs a ranked memref, not %s", bd->buffer->type->text);
  bool has_limits = r->strict && most_size, is_linear = kind == TS_TILE_SHIM && ts_dims_are_contiguous(dims);
  for (int i = 0; i < dims->count; i++) {
    ts_dim dim = dims->items[i];
    if (dim.size < 0 || dim.stride < 0 || (!dim.stride && dim.size != 1))
      return TS_REJECT(r, op, "dimension %d has size %jd and stride %jd; a DMA only steps forwards", i, dim.size,
                       dim.stride);
    if (elements >= 0 && dim.stride > elements)
      return TS_REJECT(r, op, "the stride of dimension %d is %jd, more than the buffer's %jd elements", i, dim.stride,
                       elements);
    // The innermost size and every stride are held in words, so narrow elements get further.
    int64_t size = i == dims->count - 1
                       ? ts_saturating_mul(dim.size, TS_MIN(bd->element_bytes, WORD_BYTES)) / WORD_BYTES
                       : dim.size;
    int64_t stride = ts_saturating_mul(dim.stride, TS_MIN(bd->element_bytes, WORD_BYTES)) / WORD_BYTES;
    if (has_limits && ((size > most_size && !is_linear) || stride > most_stride))
      return TS_REJECT(r, op,
                       "dimension %d has size %jd and stride %jd, but a BD of %s holds sizes up to %jd and "
                       "strides up to %jd words",
                       i, dim.size, dim.stride, ts_tile_text(r, op), most_size, most_stride);
  }
  if (bd->element_bytes != WORD_BYTES && dims->items[dims->count - 1].stride != 1)
    return TS_REJECT(r, op, "a DMA moves 32-bit words, so with elements of %s the innermost stride must be 1",
                     bd->buffer->type->element->text);
  return !r->strict || check_granularity(r, op, dims, bd->element_bytes);
}

static bool check_padding(ts_rules *r, const ts_op *op, const ts_bd_view *bd, const ts_dims *dims) {
  const ts_pads *pads = &bd->pads;
  if (ts_tile_kind_of(op) != TS_TILE_MEM)
    return TS_REJECT(r, op, "only a memory tile pads, not %s", ts_tile_text(r, op));
  if (pads->count != dims->count)
    return TS_REJECT(r, op, "padding is given for %d dimension%s, but the BD has %d", pads->count,
                     ts_plural(pads->count), dims->count);
  for (int i = 0; r->strict && pads->count == TS_MAX_DIMENSIONS && i < 2; i++)
    if (pads->items[i].before || pads->items[i].after)
      return TS_REJECT(r, op, "a walk of four dimensions pads only its two innermost");
  int64_t padded = ts_padded_elements(dims, pads, 0);
  if (bd->length.value)
    return TS_REJECT(r, op, "a BD that pads needs a constant `len`");
  if (bd->length.present && padded > bd->length.constant)
    return TS_REJECT(r, op, "with its padding the walk is %jd elements, but `len` is only %jd", padded,
                     bd->length.constant);
  int64_t before = pads->items[pads->count - 1].before, after = pads->items[pads->count - 1].after;
  if (before * bd->element_bytes % WORD_BYTES || after * bd->element_bytes % WORD_BYTES)
    return TS_REJECT(r, op, "the innermost padding (%jd before, %jd after) must be whole 32-bit words of %s", before,
                     after, bd->buffer->type->element->text);
  return true;
}

static bool check_iteration(ts_rules *r, const ts_op *op, const ts_bd_view *bd) {
  const ts_register_map *registers = ts_registers_of(r->device->arch, ts_tile_kind_of(op));
  int64_t most_size = (int64_t)ts_field_max(registers, TS_BD_ITERATION_WRAP) + 1;
  int64_t most_step = (int64_t)ts_field_max(registers, TS_BD_ITERATION_STEP) + 1;
  int64_t step_bytes = ts_saturating_mul(bd->iteration.stride, bd->element_bytes);
  if (most_size == 1)
    return TS_REJECT(r, op, "a BD of %s has no `iteration`", r->device->model->name);
  if (bd->iteration.size < 1 || bd->iteration.size > most_size)
    return TS_REJECT(r, op, "the size of `iteration` must be from 1 to %jd, not %jd", most_size, bd->iteration.size);
  if (bd->iteration.size > 1 && (step_bytes % WORD_BYTES || step_bytes < 1 || step_bytes / WORD_BYTES > most_step))
    return TS_REJECT(r, op, "the stride of `iteration` is %jd bytes; it must be 1 to %jd whole words", step_bytes,
                     most_step);
  return bd->iteration.current < bd->iteration.size ||
         TS_REJECT(r, op, "`iteration` starts at step %jd, but has only %jd", bd->iteration.current,
                   bd->iteration.size);
}

// The fields that mean the same in a DMA program and in a task.
static bool check_options(ts_rules *r, const ts_op *op, const ts_bd_view *bd) {
  const ts_register_map *registers = ts_registers_of(r->device->arch, ts_tile_kind_of(op));
  if (ts_has_attr(op, "bd_id") && ts_get_operand(op, "bd_id_val"))
    return TS_REJECT(r, op, "a BD has one id: give `bd_id` or `bd_id_val`");
  if ((ts_get_int(op, "burst_length", 0) || ts_has_attr(op, "axcache")) && ts_tile_kind_of(op) != TS_TILE_SHIM)
    return TS_REJECT(r, op, "`burst_length` and `axcache` shape accesses to DDR, which %s does not make",
                     ts_tile_text(r, op));
  int64_t id = ts_get_int(op, "out_of_order_id", 0), most = ts_field_max(registers, TS_BD_OUT_OF_ORDER_ID);
  if (ts_has_attr(op, "out_of_order_id")) {
    if (!most)
      return TS_REJECT(r, op, "%s has no out-of-order DMA", r->device->model->name);
    if (!bd->packet.present && !ts_has_attr(ts_parent(op), "packet"))
      return TS_REJECT(r, op, "`out_of_order_id` travels in the packet header, so this BD needs a `packet`");
    if (id < 0 || id > most)
      return TS_REJECT(r, op, "`out_of_order_id` must be from 0 to %jd, not %jd", most, id);
  }
  return !ts_has_attr(op, "iteration") || check_iteration(r, op, bd);
}

static bool check_memory(ts_rules *r, const ts_op *op, const ts_bd_view *bd) {
  const ts_op *buffer = bd->buffer->op;
  ts_tile_kind kind = ts_tile_kind_of(op);
  if (bd->buffer->type->rank != TS_UNRANKED && !ts_is(buffer, TS_OP_AIE_BUFFER) &&
      !ts_is(buffer, TS_OP_AIE_EXTERNAL_BUFFER))
    return TS_REJECT(r, op, "a BD of a DMA program moves an aie.buffer or an aie.external_buffer");
  if (r->strict && kind != TS_TILE_SHIM && !ts_is(buffer, TS_OP_AIE_BUFFER))
    return TS_REJECT(r, op, "only a shim's DMA reaches DDR; %s needs an aie.buffer", ts_tile_text(r, op));
  if (kind == TS_TILE_CORE && ts_is(buffer, TS_OP_AIE_BUFFER) && ts_tile_key(buffer) != ts_tile_key(op))
    return TS_REJECT(r, op, "a compute tile's DMA reaches only its own memory, but %s is in %s", ts_describe(buffer),
                     ts_tile_text(r, buffer));
  if (!bd->length.present && bd->length.constant < 0)
    return TS_REJECT(r, op, "%s has no static size, so the BD needs a `len`", bd->buffer->type->text);
  int64_t bytes = ts_saturating_mul(bd->length.constant, bd->element_bytes);
  if (bytes % WORD_BYTES)
    return TS_REJECT(r, op, "this BD moves %jd bytes, but a DMA moves whole 32-bit words", bytes);
  const ts_register_map *registers = ts_registers_of(r->device->arch, kind);
  int64_t most = (int64_t)ts_field_max(registers, TS_BD_LENGTH) + registers->length_bias;
  if (r->strict && bytes / WORD_BYTES > most)
    return TS_REJECT(r, op, "this BD moves %jd words, but one of %s moves at most %jd", bytes / WORD_BYTES,
                     ts_tile_text(r, op), most);
  int64_t start = ts_saturating_mul(bd->offset.constant, bd->element_bytes) +
                  (buffer ? ts_get_int(buffer, "address", 0) % WORD_BYTES : 0);
  if (kind != TS_TILE_SHIM && buffer && ts_has_attr(buffer, "address") && start % WORD_BYTES)
    return TS_REJECT(r, op, "this BD starts %jd byte%s into a 32-bit word", start % WORD_BYTES,
                     ts_plural(start % WORD_BYTES));
  return true;
}

static bool check_program_bd(ts_rules *r, const ts_op *op, const ts_bd_view *bd, const ts_dims *dims) {
  int bds = ts_tile_model_of(r, op)->bds;
  int64_t id = TS_MAX(ts_get_int(op, "bd_id", 0), ts_get_int(op, "next_bd_id", 0));
  if (id >= bds)
    return TS_REJECT(r, op, "there is no BD %jd: %s has BDs 0 to %d", id, ts_tile_text(r, op), bds - 1);
  if (!dims)
    return TS_REJECT(r, op, "a DMA program is set up before the run, so its sizes and strides must be constants");
  return check_memory(r, op, bd) && (!dims->count || check_walk(r, op, bd, dims)) && check_bounds(r, op, bd, dims) &&
         (!bd->pads.count || check_padding(r, op, bd, dims)) && check_options(r, op, bd);
}

bool ts_check_bd(ts_rules *r, const ts_op *op) {
  ts_op_kind parent = ts_parent(op)->kind;
  bool in_program = parent == TS_OP_AIE_MEM || parent == TS_OP_AIE_MEMTILE_DMA || parent == TS_OP_AIE_SHIM_DMA ||
                    parent == TS_OP_AIE_DMA;
  if (in_program && (ts_has_attr(op, "length_parameter") || ts_has_attr(op, "length_state_table_idx")))
    return TS_REJECT(r, op, "a sequence patches in `length_parameter`, so only the BD of a task can have one");
  ts_bd_view bd = ts_view_bd(op);
  ts_dims room, *dims = ts_constant_dims(op, &room) ? &room : NULL;
  if (!ts_check_runtime_length(r, op, bd.buffer->type, dims, bd.length.value ? -1 : bd.length.constant))
    return false;
  if (in_program)
    return check_program_bd(r, op, &bd, dims);
  // The rest of a task's BD may depend on the sequence's arguments, and is checked as the sequence is evaluated.
  return !r->strict || (check_bounds(r, op, &bd, dims) && (!ts_tile_of(op) || check_options(r, op, &bd)));
}
