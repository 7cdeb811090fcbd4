// Older names and attributes of single ops.
#include "compiler/dialects/aie.h"
#include "compiler/dialects/upgrade.h"
#include "compiler/ir/signature.h"

#include <ctype.h>

static const struct {
  const char *old_prefix, *prefix;
} renamed[] = {
    {"", ""},
    {"", "builtin."},
    {"", "func."},
    {"aiex.ipu.", "aiex.npu."},
    {"aiex.runtime_sequence", "aie.runtime_sequence"},
    {"aiex.npu.shimtile_push_queue", "aiex.npu.push_queue"},
    {"aie.multi", "aiex.multi"},
    {"aie.broadcast_packet", "aiex.broadcast_packet"},
    {"aie.bp_", "aiex.bp_"},
    {"arith.maxf", "arith.maximumf"},
    {"arith.minf", "arith.minimumf"},
};

// Files from 2023 write `AIE.useLock` for `aie.use_lock`.
static bool same_letters(const char *a, const char *b) {
  for (;; a++, b++) {
    a += *a == '_';
    b += *b == '_';
    if (tolower((unsigned char)*a) != tolower((unsigned char)*b) || !*a)
      return !*a && !*b;
  }
}

ts_op_kind ts_op_formerly_named(const char *name, size_t length) {
  bool is_2023 = length > 3 && !strncmp(name, "AIE", 3);
  char current[128];
  for (size_t i = 0; i < TS_COUNT(renamed); i++) {
    size_t old_length = strlen(renamed[i].old_prefix), new_length = strlen(renamed[i].prefix);
    if (length < old_length || length + new_length >= sizeof current ||
        strncasecmp(name, renamed[i].old_prefix, old_length) != 0)
      continue;
    *(char *)mempcpy(mempcpy(current, renamed[i].prefix, new_length), name + old_length, length - old_length) = '\0';
    for (int kind = 0; kind < TS_OP_COUNT; kind++)
      if (is_2023 ? same_letters(current, ts_op_table[kind].name) : !strcmp(current, ts_op_table[kind].name))
        return (ts_op_kind)kind;
  }
  return TS_OP_COUNT;
}

static const ts_attr *take(ts_op *op, const char *name) {
  const ts_attr *attr = ts_get_attr(op, name);
  ts_set_attr(op, name, NULL);
  return attr;
}

static int64_t take_int(ts_op *op, const char *name, int64_t absent) {
  int64_t value = ts_get_int(op, name, absent);
  take(op, name);
  return value;
}

static void rename_attr(ts_op *op, const char *old_name, const char *name) {
  if (ts_has_attr(op, old_name) && !ts_has_attr(op, name))
    ts_set_attr(op, name, take(op, old_name));
}

static void drop_if_empty(ts_op *op, const char *name) {
  const ts_attr *list = ts_get_attr(op, name);
  if (list && list->kind == TS_ATTR_ARRAY && !list->count)
    take(op, name);
}

static void upgrade_device(ts_op *op) {
  // The generic form numbers the devices.
  static const ts_enum numbered = {.words = "_ xcvc1902 xcve2302 xcve2802 npu1 npu1_1col npu1_2col npu1_3col npu2 "
                                            "npu2_1col npu2_2col npu2_3col npu2_4col npu2_5col npu2_6col npu2_7col "
                                            "xcve3858"};
  int length = 0;
  const char *word = ts_enum_word(&numbered, ts_get_int(op, "device", 0), &length);
  const char *name = word ? ts_strndup(op->ir->arena, word, length) : ts_get_text(op, "device");
  const ts_device *device = name ? ts_device_named(name) : NULL;
  if (device)
    ts_set_string(op, "device", device->name);
  if (!ts_has_attr(op, "sym_name"))
    ts_set_string(op, "sym_name", "main");
}

static bool upgrade_bd(ts_op *op, ts_diags *diags) {
  const ts_attr *walk = take(op, "dimensions");
  drop_if_empty(op, "pad_dimensions");
  drop_if_empty(op, "sizes");
  drop_if_empty(op, "strides");
  if (!walk)
    return true;
  bool valid = walk->kind == TS_ATTR_ARRAY && !ts_has_attr(op, "sizes");
  for (int i = 0; valid && i < walk->count; i++)
    valid = ts_record_int(walk->items[i], "size", -1) >= 0 && ts_record_int(walk->items[i], "stride", -1) >= 0;
  if (!valid)
    return ts_error(diags, op->loc, "a BD's dimensions are one list of <size = ..., stride = ...>, none negative");
  if (walk->count > TS_MAX_WRITTEN_DIMS)
    return ts_error(diags, op->loc, "this BD has %d dimensions, and tilesim reads at most %d", walk->count,
                    TS_MAX_WRITTEN_DIMS);
  ts_dims dims = ts_dims_from(walk);
  ts_set_dims(op, &dims);
  return true;
}

static const ts_attr *word_record(ts_ir *ir, const char *name, const char *word, const char *field,
                                  const ts_attr *value) {
  const char *names[] = {TS_BARE_FIELD, field};
  const ts_attr *items[] = {ts_new_attr(ir, (ts_attr){TS_ATTR_WORD, .text = word}), value};
  return ts_record_attr(ir, name, names, items, value ? 2 : 1);
}

static const ts_attr *end_port(ts_ir *ir, const char *bundle, int64_t channel) {
  return word_record(ir, "aie.end_port", bundle, TS_COLON_FIELD,
                     channel < 0 ? NULL : ts_int_attr(ir, ts_int_type(ir, 64), channel));
}

// `{packet, packet_id = 3}`.
static const ts_attr *take_old_packet(ts_op *op) {
  const ts_attr *flag = ts_get_attr(op, "packet");
  if (!ts_has_attr(op, "packet_id") && !(flag && flag->kind == TS_ATTR_UNIT))
    return NULL;
  take(op, "packet");
  int64_t id = take_int(op, "packet_id", -1);
  return ts_packet_attr(op->ir, (ts_packet_info){true, 0, (int)TS_MAX(-1, TS_MIN(id, INT32_MAX))});
}

static bool set_replacement(ts_op *op, const char *name, const ts_attr *value, const char *old_name, ts_diags *diags) {
  if (ts_has_attr(op, name))
    return ts_error(diags, op->loc, "`%s` is the older spelling of `%s`; give only one of them", old_name, name);
  ts_set_attr(op, name, value);
  return true;
}

// aie_stream: 0 is the producer's end, 1 the consumer's, 2 both.
static bool upgrade_stream_ends(ts_op *op, ts_diags *diags) {
  if (!ts_has_attr(op, "aie_stream") && !ts_has_attr(op, "aie_stream_port"))
    return true;
  int64_t ends = take_int(op, "aie_stream", -1), port = take_int(op, "aie_stream_port", -1);
  if (ends < 0 || ends > 2 || port < 0)
    return ts_error(diags, op->loc, "`aie_stream` (0, 1 or 2) and `aie_stream_port` (0 or 1) must be given together");
  const ts_attr *core = end_port(op->ir, "Core", port);
  int consumers = TS_MAX(op->operand_count - 1, 0);
  const ts_attr **ports = TS_NEW_ARRAY(op->ir->arena, const ts_attr *, consumers);
  for (int i = 0; i < consumers; i++)
    ports[i] = core;
  return (ends == 1 || set_replacement(op, "prod_port", core, "aie_stream", diags)) &&
         (ends == 0 || set_replacement(op, "cons_ports", ts_array_attr(op->ir, ports, consumers), "aie_stream", diags));
}

static bool upgrade_fixed_channels(ts_op *op, ts_diags *diags) {
  ts_ir *ir = op->ir;
  if (ts_has_attr(op, "prod_dma_channel") &&
      !set_replacement(op, "prod_port", end_port(ir, "DMA", take_int(op, "prod_dma_channel", -1)), "prod_dma_channel",
                       diags))
    return false;
  const ts_attr *channels = take(op, "cons_dma_channels");
  if (!channels)
    return true;
  if (channels->kind != TS_ATTR_ARRAY || !channels->type || !ts_is_integer(channels->type))
    return ts_error(diags, op->loc, "`cons_dma_channels` must be an array<i32: ...>");
  const ts_attr **ports = TS_NEW_ARRAY(ir->arena, const ts_attr *, channels->count);
  for (int i = 0; i < channels->count; i++)
    ports[i] = end_port(ir, "DMA", ts_int_item(channels, i));
  return set_replacement(op, "cons_ports", ts_array_attr(ir, ports, channels->count), "cons_dma_channels", diags);
}

static bool upgrade_fifo(ts_op *op, ts_diags *diags) {
  rename_attr(op, "memtile_repeat", "repeat_count");
  drop_if_empty(op, "padDimensions");
  const ts_attr *packet = take_old_packet(op);
  bool forces_dma = take_int(op, "via_DMA", 0);
  if ((packet || forces_dma) &&
      !set_replacement(op, "transport",
                       word_record(op->ir, "aie.transport", forces_dma ? "dma" : "auto", "packet", packet),
                       forces_dma ? "via_DMA" : "packet", diags))
    return false;
  return upgrade_stream_ends(op, diags) && upgrade_fixed_channels(op, diags);
}

static void upgrade_route(ts_op *op) {
  const ts_attr *source = take(op, "source"), *packet = take_old_packet(op);
  if (source)
    ts_set_attr(op, "sources", ts_array_attr(op->ir, &source, 1));
  if (packet)
    ts_set_attr(op, "packet", packet);
}

// Until mid-2024 the innermost stride was always 1 and not written.
static void upgrade_transfer(ts_op *op) {
  const ts_attr *strides = ts_get_attr(op, "strides");
  if (!strides || strides->kind != TS_ATTR_ARRAY || strides->count != 3 || strides->type != ts_int_type(op->ir, 64))
    return;
  int64_t all[] = {ts_int_item(strides, 0), ts_int_item(strides, 1), ts_int_item(strides, 2), 1};
  ts_set_attr(op, "strides", ts_ints_attr(op->ir, 64, all, TS_COUNT(all)));
}

// The generic form has #vector.iterator_type<parallel> for "parallel".
static void upgrade_iterators(ts_op *op) {
  const ts_attr *iterators = ts_get_attr(op, "iterator_types");
  if (!iterators || iterators->kind != TS_ATTR_ARRAY)
    return;
  const ts_attr **items = TS_NEW_ARRAY(op->ir->arena, const ts_attr *, iterators->count);
  for (int i = 0; i < iterators->count; i++) {
    const ts_attr *word = ts_record_field(iterators->items[i], TS_BARE_FIELD);
    items[i] = word && word->kind == TS_ATTR_WORD ? ts_string_attr(op->ir, word->text) : iterators->items[i];
  }
  ts_set_attr(op, "iterator_types", ts_array_attr(op->ir, items, iterators->count));
}

// Files from 2023 say wrap for size, and stepsize for stride.
static void upgrade_raw_bd(ts_op *op) {
  static const char *const dimensions[] = {"d0", "d1", "d2", "iteration"};
  ts_arena *arena = op->ir->arena;
  for (size_t i = 0; i < TS_COUNT(dimensions); i++) {
    rename_attr(op, ts_format(arena, "%s_wrap", dimensions[i]), ts_format(arena, "%s_size", dimensions[i]));
    rename_attr(op, ts_format(arena, "%s_stepsize", dimensions[i]), ts_format(arena, "%s_stride", dimensions[i]));
  }
}

static bool move_task_bd_id(ts_op *task, ts_diags *diags) {
  ts_value *id = ts_get_operand(task, "bd_id_val");
  ts_op *bd = id ? ts_find_op(ts_body(task), TS_OP_AIE_DMA_BD) : NULL;
  if (bd)
    ts_add_operand(bd, "bd_id_val", id);
  ts_remove_operands(task, "bd_id_val");
  return bd || !id || ts_error(diags, task->loc, "this task has a `bd_id`, but no aie.dma_bd to give it to");
}

bool ts_upgrade_op(ts_op *op, ts_diags *diags) {
  if (ts_signature_of(op)->becomes != TS_OP_COUNT)
    op->kind = ts_signature_of(op)->becomes;
  switch (op->kind) {
  case TS_OP_AIE_DEVICE: upgrade_device(op); break;
  case TS_OP_AIE_CORE: rename_attr(op, "stackSize", "stack_size"); break;
  case TS_OP_AIE_DMA_BD: return upgrade_bd(op, diags);
  case TS_OP_AIE_OBJECTFIFO: return upgrade_fifo(op, diags);
  case TS_OP_AIE_ROUTE: upgrade_route(op); break;
  case TS_OP_AIE_DMA_START: rename_attr(op, "channel_index", "channel"); break;
  case TS_OP_AIEX_NPU_DMA_MEMCPY_ND: upgrade_transfer(op); break;
  case TS_OP_AIEX_NPU_WRITEBD_SHIMTILE: upgrade_raw_bd(op); break;
  case TS_OP_AIEX_DMA_CONFIGURE_TASK: return move_task_bd_id(op, diags);
  case TS_OP_VECTOR_CONTRACT: upgrade_iterators(op); break;
  case TS_OP_AIE_RUNTIME_SEQUENCE:
    if (!ts_has_attr(op, "sym_name"))
      ts_set_string(op, "sym_name", "sequence");
    break;
  case TS_OP_AIE_USE_LOCK:
    if (!ts_get_mixed(op, "value").present && !ts_has_attr(op, "value"))
      ts_set_int(op, "value", 1);
    break;
  case TS_OP_AIEX_NPU_RTP_WRITE:
    if (ts_get_text(op, "buffer_sym_name"))
      ts_set_symbol(op, "buffer", take(op, "buffer_sym_name")->text);
    take(op, "col");
    take(op, "row");
    break;
  default: break;
  }
  return true;
}
