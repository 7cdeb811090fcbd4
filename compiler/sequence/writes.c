// Ops that spell out registers: words, blocks, whole BDs, address patches, lock values and control packets.
#include "compiler/sequence/evaluator.h"

void ts_put_op(ts_evaluator *e, ts_txn_op op, const char *name) {
  ts_txn_append(e->arena, e->txn, op, (ts_txn_origin){e->op->loc, name});
}

void ts_put_field(ts_evaluator *e, ts_coord tile, uint32_t offset, ts_field_id field, uint32_t value,
                  const char *name) {
  const ts_register_map *map = ts_registers_at(e->device, tile);
  uint32_t address = ts_address(e->device, tile, offset + 4 * map->fields[field].word);
  ts_put_op(e, (ts_txn_op){TS_TXN_MASK_WRITE, address, ts_field_put(map, field, value), ts_field_mask(map, field)},
            name);
}

void ts_put_bd(ts_evaluator *e, ts_coord tile, int id, const ts_bd *bd, const char *name) {
  const ts_register_map *map = ts_registers_at(e->device, tile);
  uint32_t words[TS_MAX_BD_WORDS];
  ts_bd_pack(map, bd, words);
  ts_put_op(e,
            (ts_txn_op){TS_TXN_BLOCK_WRITE, ts_address(e->device, tile, ts_register_offset(map, TS_REG_BD, id)),
                        .data = words, .count = map->bd_words},
            name);
}

void ts_put_patch(ts_evaluator *e, ts_coord tile, int id, int argument, uint64_t offset, const char *name) {
  const ts_register_map *map = ts_registers_at(e->device, tile);
  uint32_t word = ts_register_offset(map, TS_REG_BD, id) + 4 * map->fields[TS_BD_ADDRESS_LOW].word;
  ts_put_op(
      e, (ts_txn_op){TS_TXN_PATCH_ADDRESS, ts_address(e->device, tile, word), .argument = argument, .offset = offset},
      name);
}

bool ts_put_lock(ts_evaluator *e, const ts_op *lock, int64_t value) {
  if (value < 0 || value > e->device->model->max_lock_value)
    return ts_error(e->diags, e->op->loc, "lock %s cannot be set to %" PRId64 ": a lock counts from 0 to %d",
                    ts_describe(lock), value, e->device->model->max_lock_value);
  ts_coord tile = ts_coord_of(lock);
  uint32_t offset =
      ts_register_offset(ts_registers_at(e->device, tile), TS_REG_LOCK_VALUE, ts_get_int(lock, "lockID", 0));
  ts_put_op(e, (ts_txn_op){TS_TXN_WRITE, ts_address(e->device, tile, offset), value}, NULL);
  return true;
}

static bool address_in_buffer(ts_evaluator *e, const ts_op *op, uint32_t word, uint32_t count, uint32_t *address) {
  const ts_op *buffer = ts_resolve(op, "buffer");
  if (!ts_is(buffer, TS_OP_AIE_BUFFER))
    return ts_error(e->diags, op->loc, "@%s is not an aie.buffer of this device", ts_get_text(op, "buffer"));
  uint64_t words = ts_ceil_div(ts_type_bytes(ts_result(buffer)->type), 4), start = ts_get_int(buffer, "address", 0);
  if ((uint64_t)word + count > words)
    return ts_error(e->diags, op->loc, "word %" PRIu64 " is outside %s, which has %" PRIu64, (uint64_t)word + count - 1,
                    ts_describe(buffer), words);
  if (start % 4)
    return ts_error(e->diags, op->loc, "%s starts at byte %" PRIu64 ", but the controller writes whole words",
                    ts_describe(buffer), start);
  *address = ts_address(e->device, ts_coord_of(buffer), start + 4 * word);
  return true;
}

// Where `count` words go, given the op's `address` and whichever of buffer, column and row it has.
static bool absolute_address(ts_evaluator *e, const ts_op *op, uint32_t given, uint32_t count, uint32_t *address) {
  if (ts_has_attr(op, "buffer"))
    return address_in_buffer(e, op, given, count, address);
  *address = given;
  if (ts_has_attr(op, "column") && ts_has_attr(op, "row")) {
    ts_coord tile = {ts_get_int(op, "column", 0), ts_get_int(op, "row", 0)};
    if (!ts_check_tile(e, tile))
      return false;
    *address = ts_address(e->device, tile, ts_address_offset(e->device, given));
  }
  return true;
}

// A push by a raw write takes a slot, and perhaps makes a token, like any other.
static void notice_push(ts_evaluator *e, uint32_t address, uint32_t value) {
  ts_coord tile = ts_address_tile(e->device, address);
  if (!ts_device_contains(e->device, tile))
    return;
  const ts_register_map *map = ts_registers_at(e->device, tile);
  ts_register target = ts_register_at(map, ts_address_offset(e->device, address));
  if (target.kind == TS_REG_TASK_QUEUE) {
    ts_queue_model *queue = ts_queue_of(e, &(ts_channel_ref){tile, target.direction, target.index});
    TS_PUSH(e->scratch, &queue->pushes, (ts_queued){NULL, ts_field_get(map, TS_QUEUE_TOKEN, value)});
  }
}

static bool lower_word(ts_evaluator *e, const ts_op *op, ts_txn_opcode opcode, const char *address_name) {
  ts_txn_op word = {opcode, .value = ts_named_integer(e, op, "value", 0), .mask = ts_named_integer(e, op, "mask", 0)};
  if (!absolute_address(e, op, ts_named_integer(e, op, address_name, 0), 1, &word.address))
    return false;
  ts_put_op(e, word, NULL);
  if (opcode == TS_TXN_WRITE)
    notice_push(e, word.address, word.value);
  return true;
}

static bool lower_block(ts_evaluator *e, const ts_op *op) {
  ts_datum data = ts_datum_of(e, ts_operand(op, 0));
  const ts_type *type = ts_operand(op, 0)->type;
  const ts_attr *contents = ts_is(data.memory, TS_OP_MEMREF_GLOBAL) ? ts_get_attr(data.memory, "initial_value") : NULL;
  if (!contents || contents->kind != TS_ATTR_DENSE)
    return ts_error(e->diags, op->loc, "a block write's data must be a memref.global with an initial value");
  int64_t bytes = ts_type_bytes(type), available = ts_type_bytes(contents->type);
  if (ts_type_bytes(type->element) != 4 || bytes < 0 || bytes > available ||
      data.bits > (uint64_t)(available - bytes) || data.bits % 4)
    return ts_error(e->diags, op->loc, "a block write takes a static number of 32-bit elements of its global, not %s",
                    type->text);
  if (available / 4 > TS_MOST_SEQUENCE_STEPS)
    return ts_limit(e->diags, op->loc, "a sequence may emit %d words", TS_MOST_SEQUENCE_STEPS);
  uint32_t *words = ts_alloc(e->scratch, available);
  ts_dense_copy(contents, words);
  e->steps += available / 4 - bytes / 4;
  ts_txn_op block = {TS_TXN_BLOCK_WRITE, .data = words + data.bits / 4, .count = bytes / 4};
  if (!absolute_address(e, op, ts_get_int(op, "address", 0), block.count, &block.address))
    return false;
  ts_put_op(e, block, NULL);
  return true;
}

static bool lower_computed_block(ts_evaluator *e, const ts_op *op) {
  uint32_t *words = TS_NEW_ARRAY(e->scratch, uint32_t, op->operand_count);
  for (int i = 0; i < op->operand_count; i++)
    words[i] = ts_datum_of(e, ts_operand(op, i)).bits;
  ts_put_op(e, (ts_txn_op){TS_TXN_BLOCK_WRITE, words[0], .data = words + 1, .count = op->operand_count - 1}, NULL);
  return true;
}

static bool lower_patch(ts_evaluator *e, const ts_op *op) {
  const ts_value *buffer = ts_get_operand(op, "buffer"), *plus = ts_get_operand(op, "arg_plus");
  const ts_block *arguments = ts_body(*TS_LAST(&e->running));
  ts_datum target = {.argument = ts_get_int(op, "arg_idx", -1)};
  if (!buffer == (target.argument < 0))
    return ts_error(e->diags, op->loc,
                    "an address patch names its buffer by `arg_idx` or by `buffer`, and by only one");
  if (!buffer && target.argument < arguments->argument_count)
    buffer = arguments->arguments[target.argument];
  if (buffer && buffer->type->kind == TS_TYPE_MEMREF)
    target = ts_datum_of(e, buffer);
  if (target.memory)
    return ts_error(e->diags, op->loc, "only an argument of the sequence has an address to patch in, and %s is none",
                    ts_describe(target.memory));
  if (target.argument >= TS_MOST_ARGUMENTS)
    return ts_limit(e->diags, op->loc, "a sequence may have %d arguments", TS_MOST_ARGUMENTS);
  uint64_t offset = plus ? ts_datum_of(e, plus).bits : (uint64_t)ts_get_int(op, "arg_plus", 0);
  uint32_t address = ts_named_integer(e, op, ts_get_operand(op, "addr_val") ? "addr_val" : "addr", 0);
  ts_put_op(e, (ts_txn_op){TS_TXN_PATCH_ADDRESS, address, .argument = target.argument, .offset = target.bits + offset},
            NULL);
  return true;
}

// Upstream's driver sends these through a shim DMA and a route of their own. Here the controller makes the write.
static bool lower_control_packet(ts_evaluator *e, const ts_op *op) {
  enum { READ = 1 };
  const ts_attr *data = ts_get_attr(op, "data");
  if (ts_get_int(op, "opcode", 0) == READ)
    return ts_unmodelled(
        e->diags, op->loc,
        "an aiex.control_packet that reads; send the packet through a flow to the tile's control port");
  if (!ts_count(data))
    return ts_error(e->diags, op->loc, "a control packet that writes needs `data`");
  uint32_t *words = TS_NEW_ARRAY(e->scratch, uint32_t, data->count);
  for (int i = 0; i < data->count; i++)
    words[i] = ts_int_item(data, i);
  ts_put_op(e, (ts_txn_op){TS_TXN_BLOCK_WRITE, ts_get_int(op, "address", 0), .data = words, .count = data->count},
            NULL);
  return true;
}

bool ts_lower_write(ts_evaluator *e, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIEX_NPU_WRITE32: return lower_word(e, op, TS_TXN_WRITE, "address");
  case TS_OP_AIEX_NPU_MASKWRITE32: return lower_word(e, op, TS_TXN_MASK_WRITE, "address");
  case TS_OP_AIEX_NPU_MASKPOLL: return lower_word(e, op, TS_TXN_MASK_POLL, "address");
  case TS_OP_AIEX_NPU_RTP_WRITE: return lower_word(e, op, TS_TXN_WRITE, "index");
  case TS_OP_AIEX_NPU_BLOCKWRITE: return lower_block(e, op);
  case TS_OP_AIEX_NPU_BLOCKWRITE_VALUES: return lower_computed_block(e, op);
  case TS_OP_AIEX_NPU_ADDRESS_PATCH: return lower_patch(e, op);
  case TS_OP_AIEX_CONTROL_PACKET: return lower_control_packet(e, op);
  case TS_OP_AIEX_SET_LOCK: return ts_put_lock(e, ts_operand(op, 0)->op, ts_named_integer(e, op, "value", 0));
  default: ts_put_op(e, (ts_txn_op){TS_TXN_PREEMPT, .value = ts_get_int(op, "level", 0)}, NULL); return true;
  }
}

static const struct {
  const char *attribute;
  ts_field_id field;
} raw_fields[] = {
    {"buffer_length", TS_BD_LENGTH},
    {"enable_packet", TS_BD_PACKET_ENABLE},
    {"out_of_order_id", TS_BD_OUT_OF_ORDER_ID},
    {"packet_id", TS_BD_PACKET_ID},
    {"packet_type", TS_BD_PACKET_TYPE},
    {"d0_size", TS_BD_D0_WRAP},
    {"d0_stride", TS_BD_D0_STEP},
    {"d1_size", TS_BD_D1_WRAP},
    {"d1_stride", TS_BD_D1_STEP},
    {"d2_size", TS_BD_D2_WRAP},
    {"d2_stride", TS_BD_D2_STEP},
    {"iteration_current", TS_BD_ITERATION_CURRENT},
    {"iteration_size", TS_BD_ITERATION_WRAP},
    {"iteration_stride", TS_BD_ITERATION_STEP},
    {"next_bd", TS_BD_NEXT},
    {"use_next_bd", TS_BD_USE_NEXT},
    {"valid_bd", TS_BD_VALID},
    {"lock_rel_val", TS_BD_RELEASE_VALUE},
    {"lock_rel_id", TS_BD_RELEASE_ID},
    {"lock_acq_enable", TS_BD_ACQUIRE_ENABLE},
    {"lock_acq_val", TS_BD_ACQUIRE_VALUE},
    {"lock_acq_id", TS_BD_ACQUIRE_ID},
    {"d0_zero_before", TS_BD_D0_PAD_BEFORE},
    {"d1_zero_before", TS_BD_D1_PAD_BEFORE},
    {"d2_zero_before", TS_BD_D2_PAD_BEFORE},
    {"d0_zero_after", TS_BD_D0_PAD_AFTER},
    {"d1_zero_after", TS_BD_D1_PAD_AFTER},
    {"d2_zero_after", TS_BD_D2_PAD_AFTER},
};

static bool read_raw_fields(ts_evaluator *e, const ts_op *op, ts_coord tile, ts_bd *bd) {
  const ts_register_map *map = ts_registers_at(e->device, tile);
  const char *kind = ts_tile_kind_name(ts_tile_kind_at(e->device, tile));
  for (size_t i = 0; i < TS_COUNT(raw_fields); i++) {
    ts_field_id field = raw_fields[i].field;
    int64_t value = ts_get_int(op, raw_fields[i].attribute, 0), most = ts_field_max(map, field);
    bool is_signed = field == TS_BD_RELEASE_VALUE || field == TS_BD_ACQUIRE_VALUE || most == UINT32_MAX;
    int64_t least = is_signed ? -(most + 1) / 2 : 0;
    if (!most && field == TS_BD_D2_WRAP && tile.row)
      continue; // a core tile's outermost dimension ends with the length, so upstream ignores its size
    if (value && !most)
      return ts_error(e->diags, op->loc, "%s is %" PRId64 ", but a %s's BD has no such field", raw_fields[i].attribute,
                      value, kind);
    if (value < least || value > most)
      return ts_error(e->diags, op->loc, "%s is %" PRId64 ", but a %s's BD holds %" PRId64 " to %" PRId64,
                      raw_fields[i].attribute, value, kind, least, most);
    bd->field[field] = value & most;
  }
  uint32_t offset = ts_get_int(op, "buffer_offset", 0);
  bd->address_low = offset / 4;
  return (offset % 4 == 0 && offset / 4 <= ts_field_max(map, TS_BD_ADDRESS_LOW)) ||
         ts_error(e->diags, op->loc, "buffer_offset is %u, but a %s's BD holds multiples of 4 up to %" PRIu64, offset,
                  kind, 4 * (uint64_t)ts_field_max(map, TS_BD_ADDRESS_LOW));
}

bool ts_lower_raw_bd(ts_evaluator *e, const ts_op *op) {
  ts_coord tile = {ts_get_int(op, "column", 0), ts_get_int(op, "row", 0)};
  int64_t id = ts_get_int(op, "bd_id", 0), burst_bytes = ts_get_int(op, "burst_length", 0);
  ts_bd bd = {0};
  if (!ts_check_tile(e, tile) || !ts_check_bd_id(e, tile, -1, id) || !read_raw_fields(e, op, tile, &bd))
    return false;
  if (tile.row ? burst_bytes : ts_burst_encoding(e->device, burst_bytes) < 0)
    return ts_error(e->diags, op->loc,
                    "the burst length is %" PRId64 " bytes, but only a shim's BD has one: a power of two from 64 to %d",
                    burst_bytes, ts_burst_bytes(ts_burst_encoding(e->device, 0)));
  if (!tile.row) {
    bd.burst = ts_burst_encoding(e->device, burst_bytes);
    bd.axcache = ts_get_int(op, "axcache", TS_DEFAULT_AXCACHE);
  }
  ts_put_bd(e, tile, id, &bd, NULL);
  return true;
}
