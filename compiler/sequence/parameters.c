// Scratchpad parameters: values that the host sets before a run. A sequence is evaluated with them known, so it writes
// them out like any constant. A core reads one from a buffer of its own, after a lock says that it has arrived.
#include "compiler/body/body.h"
#include "compiler/sequence/evaluator.h"

void ts_declare_parameters(ts_arena *arena, const ts_op *module, ts_sequence *sequence) {
  for (const ts_op *op = ts_walk(module, module); op;) {
    if (op->kind == TS_OP_AIEX_SCRATCHPAD_PARAMETER)
      TS_PUSH(arena, &sequence->parameters, ts_parameter_of(arena, ts_get_type(op, "type"), ts_symbol_name(op)));
    op = op->kind == TS_OP_AIE_DEVICE ? ts_walk(op, module) : ts_walk_over(op, module);
  }
}

static int64_t value_named(ts_evaluator *e, const ts_op *user, const char *name) {
  for (size_t i = e->sequence->argument_count; i < e->sequence->parameters.count; i++)
    if (!strcmp(e->sequence->parameters.items[i].name, name))
      return e->values ? (int32_t)e->values[i] : 0;
  ts_error(e->diags, user->loc, "@%s is not an aiex.scratchpad_parameter", name);
  return 0;
}

bool ts_parameter_value(ts_evaluator *e, const ts_op *op, ts_parameter_use use, int64_t *value) {
  static const char *const attributes[][2] = {
      [TS_FOR_OFFSET] = {"offset_parameter", "offset_state_table_idx"},
      [TS_FOR_LENGTH] = {"length_parameter", "length_state_table_idx"},
      [TS_FOR_REPEAT] = {"repeat_parameter", "repeat_state_table_idx"},
  };
  const char *name = ts_get_text(op, attributes[use][0]);
  int64_t slot = ts_get_int(op, attributes[use][1], -1);
  for (const ts_op *declared = ts_body(e->module)->first; slot >= 0 && declared && !name; declared = declared->next)
    if (declared->kind == TS_OP_AIEX_SCRATCHPAD_PARAMETER && ts_get_int(declared, "state_table_idx", -1) == slot)
      name = ts_symbol_name(declared);
  if (slot >= 0 && !name)
    return ts_error(e->diags, op->loc, "no aiex.scratchpad_parameter has the state_table_idx %" PRId64, slot);
  if (name)
    *value = value_named(e, op, name);
  return name;
}

bool ts_send_parameters(ts_evaluator *e, const ts_op *device) {
  TS_EACH_OP(op, ts_body(device)) {
    if (op->kind == TS_OP_AIE_BUFFER && ts_has_attr(op, "holds_parameter")) {
      uint32_t address = ts_address(e->device, ts_coord_of(op), ts_get_int(op, "address", 0));
      ts_put_op(e, (ts_txn_op){TS_TXN_WRITE, address, value_named(e, op, ts_get_text(op, "holds_parameter"))}, NULL);
    }
  }
  TS_EACH_OP(op, ts_body(device)) {
    if (op->kind == TS_OP_AIE_LOCK && ts_has_attr(op, "announces_parameters"))
      ts_put_lock(e, op, 1);
  }
  return !ts_failed(e->diags);
}

typedef struct reader {
  ts_op *core;
  ts_map buffers; // by parameter name
  ts_value *lock;
} reader;

static void wait_for_parameters(reader *r, const ts_builder *at) {
  if (!r->lock) {
    ts_builder outside = ts_before(r->core);
    ts_op *lock = TS_BUILD(&outside, TS_OP_AIE_LOCK, NULL, ts_operand(r->core, 0));
    ts_set_string(lock, "sym_name", ts_unique_symbol(ts_parent(r->core), "parameters_sent"));
    ts_set_int(lock, "init", 0);
    ts_set_attr(lock, "announces_parameters", ts_unit_attr());
    r->lock = ts_result(lock);
  }
  ts_build_use_lock(at, r->lock, TS_ACTION_ACQUIRE_GE, 1);
}

static bool lower_read(reader *r, ts_op *read, ts_diags *diags) {
  ts_ir *ir = read->ir;
  const char *name = ts_get_text(read, "parameter");
  const ts_op *declaration = ts_resolve(read, "parameter");
  const ts_type *type = ts_result(read)->type;
  if (!ts_is(declaration, TS_OP_AIEX_SCRATCHPAD_PARAMETER) || ts_get_type(declaration, "type") != type || type->rank ||
      type->bits > 32)
    return ts_error(diags, read->loc, "@%s is not an aiex.scratchpad_parameter of type %s and at most 32 bits", name,
                    type->text);
  void **buffer = ts_map_slot_name(ir->arena, &r->buffers, name);
  if (!*buffer) {
    ts_builder outside = ts_before(r->core);
    int64_t elements = 4 / ts_type_bytes(type); // a whole word, for the controller to write
    ts_op *made = *buffer = TS_BUILD(&outside, TS_OP_AIE_BUFFER, ts_shaped_type(ir, TS_TYPE_MEMREF, type, 1, &elements),
                                     ts_operand(r->core, 0));
    ts_set_string(made, "sym_name", ts_unique_symbol(ts_parent(r->core), ts_format(ir->arena, "%s_copy", name)));
    ts_set_string(made, "holds_parameter", name);
  }
  ts_builder here = ts_before(read);
  ts_value *zero = ts_build_int(&here, ts_index_type(ir), 0);
  ts_replace_uses(ts_result(read), ts_result(TS_BUILD(&here, TS_OP_MEMREF_LOAD, type, ts_result(*buffer), zero)));
  ts_erase(read);
  return true;
}

bool ts_lower_parameter_reads(ts_op *device, ts_diags *diags) {
  TS_EACH_OP(core, ts_body(device)) {
    reader r = {core};
    for (ts_op *op = core->kind == TS_OP_AIE_CORE ? ts_walk(core, core) : NULL, *next; op; op = next) {
      next = ts_walk(op, core);
      if (op->kind == TS_OP_AIEX_READ_SCRATCHPAD_PARAMETER && !lower_read(&r, op, diags))
        return false;
      if (op->kind == TS_OP_AIEX_WAIT_SCRATCHPAD_PARAMETERS) {
        ts_builder here = ts_before(op);
        wait_for_parameters(&r, &here);
        ts_erase(op);
      }
    }
    if (r.buffers.count && !r.lock && ts_get_int(core, "emit_parameter_sync_preamble", true)) {
      ts_builder top = ts_before(ts_body(core)->first);
      wait_for_parameters(&r, &top);
    }
  }
  return true;
}
