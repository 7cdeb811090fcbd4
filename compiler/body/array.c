// What a body asks of the array: locks, streams, the cascade, events and kernels.
#include "compiler/body/translate.h"

enum { MOST_KERNEL_ARGUMENTS = 32 };

ts_reg ts_lock_reg(ts_translator *t, const ts_op *lock) {
  ts_coord owner = ts_coord_of(lock);
  int window = ts_window_of(t->device, t->tile, owner);
  if (window < 0)
    ts_error(t->diags, t->emitter.loc, "the core of tile (%d, %d) cannot reach lock %s in tile (%d, %d)",
             t->tile.column, t->tile.row, ts_describe(lock), owner.column, owner.row);
  return ts_constant(&t->emitter, window * ts_tile_model_at(t->device, t->tile)->locks + ts_get_int(lock, "lockID", 0));
}

// The op's own cycles follow its request.
static void emit_request(ts_translator *t, ts_bc_instruction in, ts_cost_class cost) {
  ts_emit_instruction(&t->emitter, in, 0);
  ts_spend(&t->emitter, ts_cost(&t->emitter, cost, 1, 0));
}

static bool translate_use_lock(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  ts_lock_action action = ts_get_int(op, "action", 0);
  ts_mixed value = ts_get_mixed(op, "value");
  bool semaphore = t->device->model->semaphore_locks;
  if (action != TS_ACTION_RELEASE && ts_get_int(op, "blocking", TS_BLOCKING) == TS_NON_BLOCKING)
    ts_warning(t->diags, "blocking-acquire", op->loc, "a core's acquire always waits; NonBlocking has no effect");
  ts_reg amount = value.present ? ts_mixed_reg(t, value) : ts_constant(emitter, semaphore ? 1 : -1);
  if (action == TS_ACTION_ACQUIRE_GE)
    amount = ts_emit_index(emitter, TS_SUB, 0, amount);
  ts_bc_instruction in = {action == TS_ACTION_RELEASE ? TS_BC_RELEASE : TS_BC_ACQUIRE, .b = amount,
                          .c = ts_operand_reg(t, op, 0)};
  // "At least none" always holds, but as a request it would mean "exactly none".
  bool may_be_none = action == TS_ACTION_ACQUIRE_GE && (value.value || value.constant == 0);
  ts_label skip = ts_new_label(emitter);
  if (may_be_none)
    ts_emit_instruction(emitter, (ts_bc_instruction){TS_BC_BRANCH_EQ, .a = amount, .target = skip}, 1);
  emit_request(t, in, TS_COST_LOCK);
  if (may_be_none)
    ts_place_label(emitter, skip);
  return true;
}

static unsigned lane_bits(const ts_type *type) { return TS_MIN(ts_scalar_type(type)->bits, 64); }
static uint64_t total_bits(const ts_type *type) {
  return (uint64_t)ts_element_count(type) * ts_scalar_type(type)->bits;
}

static bool translate_stream(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  bool puts = op->kind == TS_OP_AIE_PUT_STREAM;
  const ts_type *type = puts ? ts_operand(op, 1)->type : ts_result(op)->type;
  if (type->kind == TS_TYPE_MEMREF || total_bits(type) % 32 || total_bits(type) > 512)
    return ts_error(t->diags, op->loc, "a core's stream moves 32-bit words, and %s is not made of them", type->text);
  uint32_t count = total_bits(type) / 32;
  ts_reg port = ts_operand_reg(t, op, 0);
  ts_reg words = puts ? ts_emit_repack(emitter, ts_operand_reg(t, op, 1), lane_bits(type), 32, count)
                      : ts_new_registers(emitter, count);
  for (uint32_t i = 0; i < count; i++)
    emit_request(t,
                 puts ? (ts_bc_instruction){TS_BC_PUT_STREAM, .b = words + i, .c = port}
                      : (ts_bc_instruction){TS_BC_GET_STREAM, .d = words + i, .c = port},
                 TS_COST_STREAM);
  return puts || ts_define_result(t, op, ts_emit_repack(emitter, words, 32, lane_bits(type), ts_lanes_of(type)));
}

static bool translate_cascade(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  bool puts = op->kind == TS_OP_AIE_PUT_CASCADE;
  const ts_type *type = puts ? ts_operand(op, 0)->type : ts_result(op)->type;
  unsigned bits = t->device->model->cascade_bits, count = bits / 64;
  if (type->kind == TS_TYPE_MEMREF || total_bits(type) != bits)
    return ts_error(t->diags, op->loc, "the cascade of %s moves %u bits at a time, which %s is not", t->device->name,
                    bits, type->text);
  if (puts) {
    ts_reg words = ts_emit_repack(emitter, ts_operand_reg(t, op, 0), lane_bits(type), 64, count);
    emit_request(t, (ts_bc_instruction){TS_BC_PUT_CASCADE, .width = count, .a = words}, TS_COST_STREAM);
    return true;
  }
  ts_reg words = ts_new_registers(emitter, count);
  emit_request(t, (ts_bc_instruction){TS_BC_GET_CASCADE, .width = count, .d = words}, TS_COST_STREAM);
  return ts_define_result(t, op, ts_emit_repack(emitter, words, 64, lane_bits(type), ts_lanes_of(type)));
}

bool ts_translate_array_op(ts_translator *t, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIE_LOCK: return ts_define_result(t, op, ts_lock_reg(t, op));
  case TS_OP_AIE_USE_LOCK: return translate_use_lock(t, op);
  case TS_OP_AIE_GET_STREAM:
  case TS_OP_AIE_PUT_STREAM: return translate_stream(t, op);
  case TS_OP_AIE_GET_CASCADE:
  case TS_OP_AIE_PUT_CASCADE: return translate_cascade(t, op);
  case TS_OP_AIE_EVENT:
    emit_request(t, (ts_bc_instruction){TS_BC_EVENT, .c = ts_constant(&t->emitter, ts_get_int(op, "val", 0))},
                 TS_COST_STREAM);
    return true;
  case TS_OP_AIE_DEBUG: return true;
  default: return ts_refuse(t, op);
  }
}

static bool passes_to_kernel(const ts_type *type) {
  return type->kind == TS_TYPE_MEMREF || (type->kind != TS_TYPE_VECTOR && ts_lanes_of(type) == 1);
}

static bool declare_kernel(ts_translator *t, const ts_op *call, const ts_op *declaration) {
  ts_arena *arena = t->emitter.arena;
  const ts_type *type = ts_get_type(declaration, "function_type");
  ts_kernel kernel = {ts_symbol_name(declaration), ts_get_text(declaration, "link_with"), declaration->loc};
  if (type->input_count > MOST_KERNEL_ARGUMENTS)
    return ts_limit(t->diags, call->loc, "@%s has more than the %d arguments that a kernel may have", kernel.name,
                    MOST_KERNEL_ARGUMENTS);
  if (type->result_count > 1 ||
      (type->result_count && (type->results[0]->kind == TS_TYPE_MEMREF || !passes_to_kernel(type->results[0]))))
    return ts_unmodelled(t->diags, call->loc, "a kernel that returns anything but one scalar, as @%s does",
                         kernel.name);
  for (int i = 0; i < type->input_count; i++) {
    if (!passes_to_kernel(type->inputs[i]))
      return ts_unmodelled(t->diags, call->loc, "passing %s to a kernel; pass a memref", type->inputs[i]->text);
    TS_PUSH(arena, &kernel.parameters, ts_parameter_of(arena, type->inputs[i], NULL));
  }
  if (type->result_count)
    kernel.result = ts_parameter_of(arena, type->results[0], NULL);
  TS_PUSH(arena, &t->program->kernels, kernel);
  *ts_map_slot_int(t->emitter.scratch, &t->kernels, declaration->id) = (void *)t->program->kernels.count;
  return true;
}

static ts_reg kernel_argument(ts_translator *t, const ts_value *value) {
  ts_emitter *emitter = &t->emitter;
  ts_place place = ts_place_of(t, value);
  if (place.view)
    return ts_emit_index(emitter, TS_ADD, ts_emit_index(emitter, TS_SHRU, place.view->buffer, ts_constant(emitter, 32)),
                         place.view->offset);
  const ts_type *type = value->type;
  return ts_is_integer(type) && type->bits > 1 && type->signedness != TS_UNSIGNED ? ts_signed_reg(t, value) : place.reg;
}

bool ts_translate_kernel_call(ts_translator *t, const ts_op *call, const ts_op *declaration) {
  ts_emitter *emitter = &t->emitter;
  if (!ts_map_get_int(&t->kernels, declaration->id) && !declare_kernel(t, call, declaration))
    return false;
  ts_reg arguments[MOST_KERNEL_ARGUMENTS];
  for (int i = 0; i < call->operand_count; i++)
    arguments[i] = kernel_argument(t, ts_operand(call, i));
  ts_bc_instruction in = {TS_BC_KERNEL, .d = ts_new_registers(emitter, 1),
                          .b = ts_add_table(emitter, arguments, call->operand_count), .c = call->operand_count,
                          .immediate = (int32_t)(uintptr_t)ts_map_get_int(&t->kernels, declaration->id) - 1};
  ts_emit_instruction(emitter, in, ts_cost(emitter, TS_COST_CALL, 1, 0));
  if (!call->result_count)
    return true;
  const ts_type *type = ts_result(call)->type;
  return ts_define_result(
      t, call,
      ts_emit(emitter, (ts_operation){TS_EXTEND, ts_register_bits(type), type->kind == TS_TYPE_INDEX ? type->bits : 64},
              in.d, 0, 0));
}
