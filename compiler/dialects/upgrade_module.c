// Older structures and shorthands that span several ops.
#include "compiler/dialects/aie.h"
#include "compiler/dialects/upgrade.h"
#include "compiler/ir/signature.h"
#include "models/registers.h"

#include <inttypes.h>

enum { MOST_ACQUIRED = 256 };

static bool is_of_dialect(const ts_op *op, const char *prefix) {
  return !strncmp(ts_op_name(op), prefix, strlen(prefix));
}

static bool holds_op_of(const ts_op *root, const char *prefix) {
  for (const ts_op *op = root; op; op = ts_walk(op, root))
    if (is_of_dialect(op, prefix))
      return true;
  return false;
}

// Before aie.device existed, a module described an xcvc1902.
static void add_missing_device(ts_op *module) {
  bool needed = false;
  TS_EACH_OP(op, ts_body(module))
    needed |= op->kind != TS_OP_AIE_DEVICE && op->kind != TS_OP_BUILTIN_MODULE &&
              op->kind != TS_OP_AIEX_SCRATCHPAD_PARAMETER && holds_op_of(op, "aie");
  if (!needed || ts_find_op(ts_body(module), TS_OP_AIE_DEVICE))
    return;
  ts_builder at_end = ts_at_end(ts_body(module), module->loc);
  ts_op *device = TS_BUILD(&at_end, TS_OP_AIE_DEVICE, NULL);
  ts_builder inside = ts_at_end(ts_body(device), module->loc);
  TS_EACH_OP(op, ts_body(module))
    if (op != device && op->kind != TS_OP_BUILTIN_MODULE && op->kind != TS_OP_AIEX_SCRATCHPAD_PARAMETER)
      ts_insert(&inside, op);
  ts_set_string(device, "device", "xcvc1902");
  ts_set_string(device, "sym_name", "main");
}

// Until mid-2024 a sequence was a function that held the controller's ops.
static void upgrade_function(ts_op *function) {
  ts_block *body = ts_body(function);
  if (!ts_is(ts_parent(function), TS_OP_AIE_DEVICE) || !body || body->next || !ts_is(body->last, TS_OP_FUNC_RETURN) ||
      body->last->operand_count || !holds_op_of(function, "aiex.npu."))
    return;
  ts_erase(body->last);
  function->kind = TS_OP_AIE_RUNTIME_SEQUENCE;
  ts_set_attr(function, "function_type", NULL);
  ts_set_attr(function, "sym_visibility", NULL);
}

// A shim allocation shared its name with a memref.global that held nothing.
static void drop_placeholder(ts_op *global, ts_op *allocation) {
  if (!ts_is(global, TS_OP_MEMREF_GLOBAL) || ts_has_attr(global, "initial_value") ||
      !ts_is(allocation, TS_OP_AIE_SHIM_DMA_ALLOCATION))
    return;
  ts_erase(global);
  ts_note_symbol(allocation);
}

// In files of that age `elf_file` named the compiler's output, and the body was still the program.
static void drop_output_names(ts_op *device) {
  TS_EACH_OP(core, ts_body(device))
    if (core->kind == TS_OP_AIE_CORE && !ts_is(ts_first_op(ts_body(core)), TS_OP_AIE_END))
      ts_set_attr(core, "elf_file", NULL);
}

// It named a column rather than a tile.
static bool upgrade_shim_allocation(ts_op *op, ts_map *shims, ts_diags *diags) {
  ts_op *device = ts_parent(op), *twin = ts_lookup_in(device, ts_symbol_name(op));
  if (op->operand_count || !ts_has_attr(op, "col"))
    return true;
  int64_t column = ts_get_int(op, "col", -1);
  if (column < 0 || column > INT32_MAX)
    return ts_error(diags, op->loc, "the last number here is a column, which cannot be %" PRId64, column);
  void **visited = ts_map_slot_int(op->ir->arena, shims, (uint64_t)device->id << 32 | UINT32_MAX);
  if (!*visited)
    drop_output_names(*visited = device);
  void **tile = ts_map_slot_int(op->ir->arena, shims, (uint64_t)device->id << 32 | (uint64_t)column);
  if (!*tile) {
    ts_builder builder = ts_before(op);
    *tile = ts_build_tile(&builder, (ts_coord){(int)column, 0});
  }
  ts_add_operand(op, "tile", ts_result(*tile));
  ts_set_attr(op, "col", NULL);
  drop_placeholder(twin, op);
  return true;
}

static void note_shim(const ts_op *tile, ts_map *shims) {
  if (ts_get_int(tile, "row", -1) == 0 && ts_get_int(tile, "col", -1) >= 0)
    *ts_map_slot_int(tile->ir->arena, shims,
                     (uint64_t)ts_parent(tile)->id << 32 | (uint32_t)ts_get_int(tile, "col", 0)) = (void *)tile;
}

// Until mid-2024 a link had no offsets: the smaller objects lay end to end.
static void add_link_offsets(ts_op *link, const char *side, const char *name) {
  const ts_attr *fifos = ts_get_attr(link, side);
  int count = fifos && fifos->kind == TS_ATTR_ARRAY && fifos->count > 1 && !ts_link_is_time(link) ? fifos->count : 0;
  const ts_attr **offsets = TS_NEW_ARRAY(link->ir->arena, const ts_attr *, count);
  int64_t offset = 0;
  for (int i = 0; i < count; i++) {
    offsets[i] = ts_int_attr(link->ir, ts_int_type(link->ir, 64), offset);
    const ts_op *fifo = ts_link_fifo(link, side, i);
    const ts_type *type = fifo ? ts_get_type(fifo, "elemType") : NULL;
    offset = ts_saturating_add(offset, type ? ts_element_count(type) : 0);
  }
  if (!ts_has_attr(link, name))
    ts_set_attr(link, name, ts_array_attr(link->ir, offsets, count));
}

// via_shared_mem chose the memory of the producer (0) or the consumer (1).
static bool upgrade_shared_memory_choice(ts_op *fifo, ts_diags *diags) {
  if (!ts_has_attr(fifo, "via_shared_mem"))
    return true;
  int64_t end = ts_get_int(fifo, "via_shared_mem", -1);
  if (end < 0 || end > 1 || fifo->operand_count != 2)
    return ts_error(diags, fifo->loc, "`via_shared_mem` is 0 or 1, on a fifo with one consumer");
  ts_builder builder = ts_after(fifo);
  ts_op *allocate = TS_BUILD(&builder, TS_OP_AIE_OBJECTFIFO_ALLOCATE, NULL, ts_operand(fifo, (int)end));
  ts_set_symbol(allocate, "objFifo_name", ts_symbol_name(fifo));
  ts_set_attr(fifo, "via_shared_mem", NULL);
  return true;
}

// An acquire gave one subview, and each object was then picked from it.
static bool upgrade_acquire(ts_op *acquire, ts_diags *diags) {
  if (acquire->result_count != 1 || ts_result(acquire)->type->kind != TS_TYPE_SUBVIEW)
    return true;
  ts_value *subview = ts_result(acquire);
  int64_t count = ts_get_int(acquire, "size", 0);
  if (count < 1 || count > MOST_ACQUIRED)
    return ts_error(diags, acquire->loc, "an acquire takes 1 to %d objects, not %" PRId64, MOST_ACQUIRED, count);
  ts_set_attr(acquire, "size", NULL);
  // A single depth was only a hint then.
  const ts_op *fifo = ts_resolve(acquire, "objFifo_name");
  if (fifo && count > ts_get_int(fifo, "elemNumber", count))
    ts_set_attr(acquire, "deepens", ts_unit_attr());
  acquire->result_count = 0;
  while (acquire->result_count < count)
    ts_add_result(acquire, subview->type->element)->name = subview->name;
  while (subview->uses) {
    ts_op *access = subview->uses->op;
    if (access->kind != TS_OP_AIE_OBJECTFIFO_SUBVIEW_ACCESS)
      return ts_unmodelled(diags, access->loc,
                           "a subview given to %s; pick its objects with "
                           "aie.objectfifo.subview.access and pass those",
                           ts_op_name(access));
    if (!ts_check_signature(access, diags))
      return false;
    int64_t index = ts_get_int(access, "index", 0);
    if (index >= count) {
      ts_error(diags, access->loc, "this picks object %" PRId64 ", but only %" PRId64 " %s acquired", index, count,
               count == 1 ? "is" : "are");
      return ts_note(diags, acquire->loc, "the acquire is here");
    }
    if (ts_result(access)->type != subview->type->element)
      return ts_error(diags, access->loc, "the objects here are %s, not %s", subview->type->element->text,
                      ts_result(access)->type->text);
    acquire->results[index]->name = ts_result(access)->name;
    ts_replace_uses(ts_result(access), acquire->results[index]);
    ts_erase(access);
  }
  return true;
}

static bool check_children(const ts_op *op, ts_op_kind kind, ts_diags *diags) {
  if (!ts_check_signature(op, diags))
    return false;
  TS_EACH_OP(child, ts_body(op)) {
    if (child->kind != kind)
      return ts_error(diags, child->loc, "%s holds only %s, not %s", ts_op_name(op), ts_op_table[kind].name,
                      ts_op_name(child));
    if (!ts_check_signature(child, diags))
      return false;
  }
  return true;
}

static bool expand_multicast(ts_op *op, ts_diags *diags) {
  if (!check_children(op, TS_OP_AIEX_MULTI_DEST, diags))
    return false;
  TS_EACH_OP(dest, ts_body(op)) {
    ts_builder builder = {op->ir, op->block, op, dest->loc};
    ts_op *flow = TS_BUILD(&builder, TS_OP_AIE_FLOW, NULL, ts_operand(op, 0), ts_operand(dest, 0));
    ts_set_port(flow, "source_", ts_get_port(op, ""));
    ts_set_port(flow, "dest_", ts_get_port(dest, ""));
  }
  ts_erase(op);
  return true;
}

static bool expand_broadcast(ts_op *op, ts_diags *diags) {
  if (!check_children(op, TS_OP_AIEX_BP_ID, diags))
    return false;
  TS_EACH_OP(flow, ts_body(op)) {
    if (!check_children(flow, TS_OP_AIEX_BP_DEST, diags))
      return false;
    flow->kind = TS_OP_AIE_PACKET_FLOW;
    TS_EACH_OP(dest, ts_body(flow))
      dest->kind = TS_OP_AIE_PACKET_DEST;
    ts_builder first = {op->ir, ts_body(flow), ts_body(flow)->first, op->loc}, outside = ts_before(op);
    ts_set_port(TS_BUILD(&first, TS_OP_AIE_PACKET_SOURCE, NULL, ts_operand(op, 0)), "", ts_get_port(op, ""));
    ts_insert(&outside, flow);
  }
  ts_erase(op);
  return true;
}

// The controller used to add the host buffer's address by itself.
static bool expand_shim_bd(ts_op *op, ts_diags *diags) {
  const ts_device *device = ts_device_of(op);
  if (!ts_check_signature(op, diags))
    return false;
  if (!device)
    return ts_error(diags, op->loc, "%s needs an aie.device with a known name around it", ts_op_name(op));
  const ts_register_map *registers = ts_registers_of(device->arch, TS_TILE_SHIM);
  uint32_t offset = ts_register_offset(registers, TS_REG_BD, (int)ts_get_int(op, "bd_id", 0)) +
                    4 * registers->fields[TS_BD_ADDRESS_LOW].word;
  ts_builder builder = ts_after(op);
  ts_op *patch = TS_BUILD(&builder, TS_OP_AIEX_NPU_ADDRESS_PATCH, NULL);
  ts_set_int(patch, "addr", ts_address(device, (ts_coord){(int)ts_get_int(op, "column", 0), 0}, offset));
  ts_set_attr(patch, "arg_idx", ts_get_attr(op, "ddr_id"));
  ts_set_attr(patch, "arg_plus", ts_get_attr(op, "buffer_offset"));
  op->kind = TS_OP_AIEX_NPU_WRITEBD;
  ts_set_attr(op, "ddr_id", NULL);
  ts_set_attr(op, "column_num", NULL);
  return true;
}

static ts_value *loop_bound(const ts_builder *builder, const ts_op *nest, const char *name, int index) {
  if (nest->kind == TS_OP_SCF_PARALLEL)
    return ts_get_operands(nest, name).uses[index].value;
  ts_mixed bound = ts_list_item(nest, name, index);
  return bound.value ? bound.value : ts_build_int(builder, ts_index_type(nest->ir), bound.constant);
}

// A core has one thread, so parallel loops run in order.
static bool expand_loop_nest(ts_op *nest, ts_diags *diags) {
  static const char *const bounds[] = {"lowerBound", "upperBound", "step"};
  if (!ts_check_signature(nest, diags))
    return false;
  ts_block *body = ts_body(nest);
  int depth = 0;
  for (const ts_op *outer = nest; outer; outer = ts_parent(outer))
    depth++;
  if (depth + body->argument_count > TS_MAX_NESTING)
    return ts_limit(diags, nest->loc, "these loops nest more than %d deep, which is tilesim's limit", TS_MAX_NESTING);
  for (size_t i = 0; i < TS_COUNT(bounds); i++)
    if ((nest->kind == TS_OP_SCF_PARALLEL ? ts_get_operands(nest, bounds[i]).count : ts_list_count(nest, bounds[i])) !=
        body->argument_count)
      return ts_error(diags, nest->loc, "%s needs one `%s` for each of its %d variables", ts_op_name(nest), bounds[i],
                      body->argument_count);
  ts_builder builder = ts_before(nest);
  for (int i = 0; i < body->argument_count; i++) {
    ts_value *operands[TS_COUNT(bounds)];
    for (size_t j = 0; j < TS_COUNT(bounds); j++)
      operands[j] = loop_bound(&builder, nest, bounds[j], i);
    ts_block *inner = ts_body(ts_build(&builder, TS_OP_SCF_FOR, NULL, operands, TS_COUNT(operands)));
    ts_add_argument(inner, ts_index_type(nest->ir))->name = body->arguments[i]->name;
    ts_replace_uses(body->arguments[i], inner->arguments[0]);
    builder = ts_at_end(inner, nest->loc);
    builder.before = TS_BUILD(&builder, TS_OP_SCF_YIELD, NULL);
  }
  TS_EACH_OP(op, body)
    ts_insert(&builder, op);
  ts_erase(nest);
  return true;
}

static bool upgrade(ts_op *op, ts_map *shims, ts_diags *diags) {
  switch (op->kind) {
  case TS_OP_FUNC_FUNC: upgrade_function(op); return true;
  case TS_OP_MEMREF_GLOBAL: drop_placeholder(op, ts_lookup_in(ts_parent(op), ts_symbol_name(op))); return true;
  case TS_OP_AIE_SHIM_DMA_ALLOCATION: return upgrade_shim_allocation(op, shims, diags);
  case TS_OP_AIE_OBJECTFIFO: return upgrade_shared_memory_choice(op, diags);
  case TS_OP_AIE_OBJECTFIFO_ACQUIRE: return upgrade_acquire(op, diags);
  case TS_OP_AIEX_MULTICAST: return expand_multicast(op, diags);
  case TS_OP_AIEX_BROADCAST_PACKET: return expand_broadcast(op, diags);
  case TS_OP_AIEX_NPU_WRITEBD_SHIMTILE: return expand_shim_bd(op, diags);
  case TS_OP_SCF_PARALLEL:
  case TS_OP_SCF_FORALL: return expand_loop_nest(op, diags);
  case TS_OP_AIE_OBJECTFIFO_LINK:
    if (!ts_has_attr(op, "src_offsets") && !ts_has_attr(op, "dst_offsets")) {
      add_link_offsets(op, "fifoIns", "src_offsets");
      add_link_offsets(op, "fifoOuts", "dst_offsets");
    }
    return true;
  case TS_OP_MEMREF_ASSUME_ALIGNMENT:
    if (op->result_count == 1 && op->operand_count == 1) {
      ts_replace_uses(ts_result(op), ts_operand(op, 0));
      op->result_count = 0;
    }
    return true;
  default: return true;
  }
}

bool ts_upgrade_module(ts_op *module, ts_diags *diags) {
  for (ts_op *op = module; op; op = op->kind == TS_OP_BUILTIN_MODULE ? ts_walk(op, module) : ts_walk_over(op, module))
    if (op->kind == TS_OP_BUILTIN_MODULE && ts_body(op))
      add_missing_device(op);
  // Upgrades move and erase ops, so they work from a list.
  ts_arena scratch = {0};
  TS_VEC(ts_op *) ops = {0};
  TS_RESERVE(&scratch, &ops, module->ir->op_count);
  ts_map shims = {0};
  for (ts_op *op = module; (op = ts_walk(op, module));) {
    TS_PUSH(&scratch, &ops, op);
    if (op->kind == TS_OP_AIE_TILE)
      note_shim(op, &shims);
  }
  bool ok = true;
  for (size_t i = 0; ok && i < ops.count; i++)
    ok = upgrade(ops.items[i], &shims, diags);
  ts_arena_free(&scratch);
  return ok;
}
