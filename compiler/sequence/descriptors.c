// The BDs that a sequence writes: that of an aiex.npu.dma_memcpy_nd, and those of a task.
#include "compiler/passes/descriptor.h"
#include "compiler/sequence/evaluator.h"

enum { WALKED = 3, STAND_IN_LENGTH = 4 }; // dimensions within one run of a BD; those outside count its iterations

// A BD, with its buffer and dimensions still as the design gives them.
typedef struct transfer {
  const ts_op *op;
  const ts_channel_ref *channel;
  ts_datum buffer;
  ts_bd_dim dims[TS_MAX_WRITTEN_DIMS];
  int rank;
  bool unknown; // its length or a dimension
  ts_bd_request request;
} transfer;

static bool TS_PRINTF(3) reject(ts_evaluator *e, const transfer *x, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = ts_vformat(e->scratch, format, arguments), *owner = x->channel->name;
  va_end(arguments);
  return owner ? ts_error(e->diags, x->op->loc, "in a BD of @%s, %s", owner, message)
               : ts_error(e->diags, x->op->loc, "%s", message);
}

static int64_t saturating_product(int64_t a, int64_t b) {
  int64_t product;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static int64_t elements_in(const ts_bd_dim *dims, int rank, bool padded) {
  int64_t count = 1;
  for (int d = 0; d < rank; d++)
    count = saturating_product(count, dims[d].size + (padded ? dims[d].pad_before + dims[d].pad_after : 0));
  return count;
}

static bool is_linear(const ts_bd_dim *dims, int rank) {
  for (int d = 0; d < rank; d++)
    if (dims[d].size > 1 && dims[d].stride != elements_in(dims + d + 1, rank - d - 1, false))
      return false;
  return true;
}

static transfer new_transfer(ts_evaluator *e, const ts_op *op, const ts_channel_ref *channel, ts_packet_info packet) {
  const ts_value *buffer = ts_operand(op, 0);
  packet = packet.present ? packet : channel->packet;
  transfer x = {op, channel, ts_datum_of(e, buffer), .rank = ts_list_count(op, "sizes")};
  x.request = (ts_bd_request){op->loc,
                              channel->name,
                              channel->tile,
                              8 * ts_type_bytes(buffer->type->element),
                              .has_packet = packet.present,
                              .has_axcache = ts_has_attr(op, "axcache"),
                              .packet_type = packet.present ? packet.type : 0,
                              .packet_id = packet.present ? packet.id : 0,
                              .axcache = ts_get_int(op, "axcache", 0),
                              .out_of_order_id = ts_get_int(op, "out_of_order_id", 0),
                              .burst_bytes = ts_get_int(op, "burst_length", 0)};
  for (int d = 0; d < x.rank; d++) {
    x.dims[d].size = ts_mixed_integer(e, ts_list_item(op, "sizes", d), 1, &x.unknown);
    x.dims[d].stride = ts_mixed_integer(e, ts_list_item(op, "strides", d), 0, &x.unknown);
  }
  return x;
}

static bool check_sizes(ts_evaluator *e, const transfer *x) {
  for (int d = 0; d < x->rank; d++) {
    if (x->dims[d].size < 1)
      return reject(e, x, "the size of dimension %d is %" PRId64 ", but it must be at least 1", x->rank - 1 - d,
                    x->dims[d].size);
    if (x->dims[d].stride < 0 && x->dims[d].size > 1)
      return reject(e, x, "the stride of dimension %d is %" PRId64 ", but a DMA only steps forwards", x->rank - 1 - d,
                    x->dims[d].stride);
  }
  return true;
}

// Moves the dimensions outside the innermost `walked` to the BD's iteration. Two merge if one continues the other.
static bool take_iteration(ts_evaluator *e, transfer *x, int walked) {
  ts_bd_request *request = &x->request;
  int outer = TS_MAX(x->rank - walked, 0);
  for (int d = outer - 1; d >= 0; d--) {
    if (x->dims[d].size == 1)
      continue;
    if (request->iteration_size <= 1)
      request->iteration_size = 1, request->iteration_stride = x->dims[d].stride;
    else if (!x->dims[d].stride && !d)
      continue; // the iteration wraps round by itself
    else if (x->dims[d].stride != saturating_product(request->iteration_size, request->iteration_stride))
      return reject(e, x, "a BD walks %d dimensions and iterates over one more; split the transfer into several tasks",
                    walked);
    request->iteration_size = saturating_product(request->iteration_size, x->dims[d].size);
  }
  memmove(x->dims, x->dims + outer, (x->rank - outer) * sizeof *x->dims);
  x->rank -= outer;
  return true;
}

// What a length parameter adds continues the outermost dimension that moves.
static bool lengthen(ts_evaluator *e, transfer *x) {
  int64_t count = 0, unit = ts_get_int(x->op, "length_unit", 0), bytes = x->request.element_bits / 8;
  if (!ts_parameter_value(e, x->op, TS_FOR_LENGTH, &count))
    return true;
  if (!unit || unit > INT32_MAX || unit * bytes % 16 || x->request.length % 16 * bytes % 16)
    return reject(
        e, x,
        "a length parameter needs a length_unit, and both that and the fixed length must be multiples of 16 bytes");
  if (count < 0)
    return reject(e, x, "the length parameter is %" PRId64 ", but it cannot be negative", count);
  int growing = 0;
  while (growing < x->rank - 1 && x->dims[growing].size == 1)
    growing++;
  int64_t added = count * unit, row = elements_in(x->dims + growing + 1, x->rank - growing - 1, false);
  if (is_linear(x->dims, x->rank))
    x->rank = 0;
  else if (growing == x->rank - 1 || unit % row)
    return reject(e, x, "a length_unit must be whole steps of the second or third dimension");
  else
    x->dims[growing].size += added / row;
  x->request.length += added;
  x->unknown |= !e->values && !x->request.length;
  return true;
}

static bool find_address(ts_evaluator *e, transfer *x) {
  const ts_op *memory = x->buffer.memory;
  ts_coord tile = x->channel->tile;
  int64_t address = memory ? ts_get_int(memory, "address", 0) : 0;
  if (ts_is(memory, TS_OP_MEMREF_GLOBAL))
    return reject(e, x, "the buffer must be an argument of the sequence, an aie.buffer or an aie.external_buffer");
  if (!ts_is(memory, TS_OP_AIE_BUFFER) && tile.row)
    return reject(e, x, "the buffer is in DDR, which only a shim tile's DMA reaches");
  if (ts_is(memory, TS_OP_AIE_BUFFER) &&
      (address = ts_dma_address(e->device, tile, x->channel->index, ts_coord_of(memory), address)) < 0) {
    reject(e, x, "channel %d of tile (%d, %d) cannot reach %s", x->channel->index, tile.column, tile.row,
           ts_describe(memory));
    return ts_note(e->diags, memory->loc, "it is in tile (%d, %d)", ts_coord_of(memory).column,
                   ts_coord_of(memory).row);
  }
  x->request.address = address + x->buffer.bits;
  return true;
}

// As upstream does, it writes the BD with no address and then supplies that.
static bool write_bd(ts_evaluator *e, transfer *x, int id) {
  ts_bd_request *request = &x->request;
  int64_t shift = 0;
  ts_parameter_value(e, x->op, TS_FOR_OFFSET, &shift);
  request->offset = (int64_t)((uint64_t)request->offset + shift);
  if (!lengthen(e, x) || !find_address(e, x))
    return false;
  if (x->unknown)
    x->rank = 0, request->length = STAND_IN_LENGTH, request->iteration_size = 0;
  request->dims = x->dims, request->rank = x->rank;
  ts_bd bd;
  if (!ts_encode_bd(e->device, request, &bd, e->diags))
    return false;
  const char *name = x->channel->name;
  ts_coord tile = request->tile;
  ts_bd placeless = bd;
  if (!ts_is(x->buffer.memory, TS_OP_AIE_EXTERNAL_BUFFER))
    placeless.address_low = placeless.address_high = 0;
  ts_put_bd(e, tile, id, &placeless, name);
  if (!x->buffer.memory)
    ts_put_patch(e, tile, id, x->buffer.argument, ts_bd_byte_address(&bd), name);
  else if (tile.row)
    ts_put_field(e, tile, ts_register_offset(ts_registers_at(e->device, tile), TS_REG_BD, id), TS_BD_ADDRESS_LOW,
                 bd.address_low, name);
  return true;
}

// The four sizes and strides of a dma_memcpy_nd go into the BD's fields as they stand, unless only the innermost moves.
static bool check_memcpy_fields(ts_evaluator *e, const transfer *x) {
  static const char *const pads[] = {"d0_zero_before", "d1_zero_before", "d2_zero_before",
                                     "d0_zero_after",  "d1_zero_after",  "d2_zero_after"};
  const ts_register_map *map = ts_registers_at(e->device, x->channel->tile);
  int64_t bits = x->request.element_bits, most_runs = ts_field_max(map, TS_BD_ITERATION_WRAP) + 1,
          most_wrap = ts_field_max(map, TS_BD_D0_WRAP);
  for (size_t i = 0; i < TS_COUNT(pads); i++)
    if (ts_get_int(x->op, pads[i], 0))
      return reject(e, x, "%s is set, but only a memory tile's DMA pads", pads[i]);
  const ts_type *type = ts_operand(x->op, 0)->type;
  if (bits > 32 && type->element->kind != TS_TYPE_BLOCK_FLOAT)
    return reject(e, x, "the elements have %" PRId64 " bits, but a dma_memcpy_nd takes at most 32; use a DMA task",
                  bits);
  if (ts_type_bytes(type) >= 0 && ts_type_bytes(type) < 4)
    return reject(e, x, "%s is smaller than the one word that a DMA moves at least", type->text);
  if (x->unknown)
    return true;
  if (x->dims[0].size > most_runs)
    return reject(e, x, "the outermost size is %" PRId64 ", but a BD iterates at most %" PRId64 " times",
                  x->dims[0].size, most_runs);
  for (int d = 0; d < WALKED; d++)
    if (x->dims[d].stride % 32 * bits % 32)
      return reject(e, x,
                    "the stride of dimension %d is %" PRId64 " elements of %" PRId64
                    " bits, but a DMA works in whole 32-bit words",
                    WALKED - d, x->dims[d].stride, bits);
  int64_t row_words = saturating_product(x->dims[WALKED].size, bits) / 32;
  if (x->dims[1].size * x->dims[2].size > 1 && row_words > most_wrap && is_linear(x->dims + 1, WALKED))
    return reject(e, x,
                  "the innermost size is %" PRId64 " words, but a BD's holds %" PRId64
                  "; these rows are consecutive, so give them as one of %" PRId64 " elements",
                  row_words, most_wrap, elements_in(x->dims + 1, WALKED, false));
  return true;
}

bool ts_lower_memcpy(ts_evaluator *e, const ts_op *op) {
  ts_channel_ref channel;
  int64_t id = ts_get_int(op, "id", 0);
  if (!ts_named_channel(e, op, "metadata", &channel) || !ts_check_bd_id(e, channel.tile, channel.index, id))
    return false;
  transfer x = new_transfer(e, op, &channel, ts_packet_from(ts_get_attr(op, "packet")));
  bool unknown_offset = x.unknown;
  uint64_t offset = 0;
  for (int d = 0; d < x.rank; d++)
    offset += (uint64_t)ts_mixed_integer(e, ts_list_item(op, "offsets", d), 0, &unknown_offset) * x.dims[d].stride;
  x.request.offset = unknown_offset ? 0 : (int64_t)offset;
  int64_t runs = x.dims[0].size;
  if (!check_sizes(e, &x) || !check_memcpy_fields(e, &x) || !take_iteration(e, &x, WALKED))
    return false;
  x.request.length = elements_in(x.dims, x.rank, false);
  if (!write_bd(e, &x, id))
    return false;
  // A receive issues a token whether it asks for one or not.
  ts_push_task(e, &channel, id, runs - 1,
               (ts_queued){NULL, ts_get_int(op, "issue_token", false) || channel.direction == TS_S2MM});
  return true;
}

static bool read_lock(ts_evaluator *e, transfer *x, const ts_op *use) {
  const ts_op *lock = ts_datum_of(e, ts_operand(use, 0)).memory; // an aie.bd_chain may take it as an argument
  if (!ts_is(lock, TS_OP_AIE_LOCK))
    return ts_error(e->diags, use->loc, "the value given for this lock is not an aie.lock");
  ts_lock_action action = ts_get_int(use, "action", 0);
  ts_bd_lock *slot = action == TS_ACTION_RELEASE ? &x->request.release : &x->request.acquire;
  ts_coord tile = x->channel->tile;
  if (slot->used)
    return ts_error(e->diags, use->loc, "a BD can acquire one lock and release one");
  if (action != TS_ACTION_RELEASE && !ts_get_int(use, "acq_en", true))
    return true;
  *slot =
      (ts_bd_lock){true, action == TS_ACTION_ACQUIRE_GE,
                   ts_dma_lock_id(e->device, tile, x->channel->index, ts_coord_of(lock), ts_get_int(lock, "lockID", 0)),
                   ts_named_integer(e, use, "value", 1)};
  return slot->id >= 0 || ts_error(e->diags, use->loc, "channel %d of tile (%d, %d) cannot reach lock %s",
                                   x->channel->index, tile.column, tile.row, ts_describe(lock));
}

static bool read_padding(ts_evaluator *e, transfer *x, const ts_pads *pads) {
  const ts_channel_ref *channel = x->channel;
  if (pads->count && (ts_tile_kind_at(e->device, channel->tile) != TS_TILE_MEM || channel->direction != TS_MM2S))
    return reject(e, x, "only the MM2S channels of a memory tile pad");
  if (pads->count > x->rank)
    return reject(e, x, "there is padding for %d dimension%s, but sizes for %d", pads->count, ts_plural(pads->count),
                  x->rank);
  for (int i = 0; i < pads->count; i++) {
    ts_bd_dim *dim = &x->dims[x->rank - pads->count + i];
    dim->pad_before = pads->items[i].before, dim->pad_after = pads->items[i].after;
  }
  if (!ts_has_attr(x->op, "pad_value"))
    return true;
  uint32_t offset = ts_channel_offset(ts_registers_at(e->device, channel->tile), TS_REG_PAD_VALUE, channel->direction,
                                      channel->index);
  uint32_t value = ts_get_int(x->op, "pad_value", 0);
  if (offset != TS_NO_REGISTER)
    ts_put_op(e, (ts_txn_op){TS_TXN_WRITE, ts_address(e->device, channel->tile, offset), value}, channel->name);
  return offset != TS_NO_REGISTER || !value ||
         reject(e, x, "only the MM2S channels of AIE2P memory tiles have a pad value");
}

static bool read_length(ts_evaluator *e, transfer *x, ts_mixed length) {
  int64_t given = ts_mixed_integer(e, length, 0, &x->unknown);
  // A memory tile can walk a fourth dimension within one run, if the length says so.
  int walked = ts_tile_model_at(e->device, x->channel->tile)->dimensions;
  if (x->rank != walked || !length.present || given != elements_in(x->dims, x->rank, true))
    walked = WALKED;
  if (x->unknown || !take_iteration(e, x, walked))
    return x->unknown;
  int64_t walk = elements_in(x->dims, x->rank, true);
  x->request.length = x->rank && !length.present ? walk : given;
  if (x->request.length < 0 && !length.present)
    return reject(e, x, "the buffer's size is not static, so the BD needs a length");
  if (!x->request.length && !ts_has_attr(x->op, "length_unit"))
    return reject(e, x, "the length is 0, but a DMA moves at least one word");
  return !x->rank || x->request.length == walk || x->request.length == elements_in(x->dims, x->rank, false) ||
         (!x->request.length && is_linear(x->dims, x->rank)) ||
         reject(e, x,
                "the length is %" PRId64 ", but the three innermost sizes make %" PRId64
                "; a fourth size counts runs of the BD and is no part of it",
                given, walk);
}

// Splits a size that is too large for its field into two, if the BD has a dimension to spare.
static void factor_large_size(ts_evaluator *e, transfer *x) {
  int64_t most = ts_field_max(ts_registers_at(e->device, x->channel->tile), TS_BD_D0_WRAP),
          per_word = TS_MAX(32 / x->request.element_bits, 1);
  if (x->unknown || x->rank != 2 + (x->dims[0].size == 1) ||
      elements_in(x->dims, x->rank, true) != elements_in(x->dims, x->rank, false))
    return;
  ts_bd_dim rows = x->dims[x->rank - 2], row = x->dims[x->rank - 1];
  if (row.size <= most * per_word || x->request.element_bits > 32)
    return;
  for (int64_t part = most * per_word; part > 0 && row.size / part <= most; part -= per_word)
    if (row.size % part == 0) {
      x->dims[0] = rows, x->dims[1] = (ts_bd_dim){row.size / part, saturating_product(part, row.stride)},
      x->dims[2] = (ts_bd_dim){part, row.stride};
      x->rank = 3;
      return;
    }
}

bool ts_write_task_bd(ts_evaluator *e, const ts_sequence_task *task, const ts_op *bd, int id, int next) {
  ts_bd_view view = ts_view_bd(bd);
  transfer x = new_transfer(e, bd, &task->channel, view.packet);
  e->op = bd;
  x.request.offset = ts_mixed_integer(e, view.offset, 0, NULL);
  x.request.has_next = next >= 0, x.request.next = next;
  x.request.iteration_size = view.iteration.size, x.request.iteration_stride = view.iteration.stride;
  x.request.iteration_current = view.iteration.current;
  TS_EACH_OP(op, bd->block) {
    if (op->kind == TS_OP_AIE_USE_LOCK && !read_lock(e, &x, op))
      return false;
  }
  if (!check_sizes(e, &x) || !read_padding(e, &x, &view.pads) || !read_length(e, &x, view.length))
    return false;
  if (!ts_has_attr(bd, "length_unit"))
    factor_large_size(e, &x);
  return write_bd(e, &x, id);
}
