#include "compiler/body/body.h"
#include "compiler/sequence/evaluator.h"
#include "compiler/sequence/trace.h"

static const ts_op *next_sequence(const ts_op *module, const ts_op *op) {
  for (op = op ? ts_walk_over(op, module) : ts_walk(module, module); op && op->kind != TS_OP_AIE_RUNTIME_SEQUENCE;)
    op = op->kind == TS_OP_AIE_DEVICE || op->kind == TS_OP_BUILTIN_MODULE ? ts_walk(op, module)
                                                                          : ts_walk_over(op, module);
  return op;
}

static bool evaluate(ts_evaluator *e, const ts_op *op) {
  const ts_block *body = ts_body(op);
  for (int i = 0; body && i < body->argument_count; i++) {
    const ts_type *type = body->arguments[i]->type;
    bool scalar = type->kind != TS_TYPE_MEMREF;
    uint64_t bits = scalar && e->values ? (uint64_t)e->values[i] : 0;
    if (type->kind == TS_TYPE_INT && type->bits < 64)
      bits = type->bits == 1 ? bits != 0 : bits & ((UINT64_C(1) << type->bits) - 1);
    e->data[body->arguments[i]->id] = (ts_datum){bits, scalar && !e->values, i};
  }
  ts_enter_device(e, ts_parent(op));
  return ts_run_sequence(e, op);
}

static ts_evaluator new_evaluator(ts_arena *arena, ts_arena *scratch, ts_op *module, const ts_image *image,
                                  ts_diags *diags) {
  ts_evaluator e = {arena,  scratch, diags,
                    module, image,   .data = TS_NEW_ARRAY(scratch, ts_datum, module->ir->value_count)};
  TS_EACH(config, &image->configs)
    *ts_map_slot_name(scratch, &e.configs, config->name) = config;
  return e;
}

// `scratchpad` holds the parameters that every sequence has.
static bool declare(const ts_evaluator *e, const ts_op *op, const ts_sequence *scratchpad, ts_sequence *sequence) {
  const ts_block *body = ts_body(op);
  *sequence = (ts_sequence){ts_symbol_name(op), op->loc, ts_config_of(e, ts_parent(op)) - e->image->configs.items};
  sequence->argument_count = body ? body->argument_count : 0;
  if (!ts_device_of(op)->model->semaphore_locks)
    return ts_error(e->diags, op->loc, "%s has no controller to run a sequence", ts_device_of(op)->name);
  if (sequence->argument_count > TS_MOST_ARGUMENTS)
    return ts_limit(e->diags, op->loc, "a sequence may have %d arguments", TS_MOST_ARGUMENTS);
  for (size_t i = 0; i < sequence->argument_count; i++) {
    const ts_type *type = body->arguments[i]->type;
    if (type->kind != TS_TYPE_MEMREF && !((ts_is_integer(type) || ts_is_float(type)) && type->bits <= 64))
      return ts_error(e->diags, op->loc, "a sequence takes memrefs and scalars, not %s", type->text);
    TS_PUSH(e->arena, &sequence->parameters, ts_parameter_of(e->arena, type, body->arguments[i]->name));
  }
  if (scratchpad->parameters.count > TS_MOST_ARGUMENTS)
    return ts_limit(e->diags, op->loc, "a design may have %d scratchpad parameters", TS_MOST_ARGUMENTS);
  TS_EACH(parameter, &scratchpad->parameters)
    TS_PUSH(e->arena, &sequence->parameters, *parameter);
  TS_EACH(parameter, &sequence->parameters)
    sequence->dynamic |= parameter->kind == TS_PARAMETER_SCALAR;
  return true;
}

bool ts_emit_sequences(ts_op *module, ts_image *image, ts_diags *diags) {
  ts_arena scratch = {0};
  ts_evaluator fresh = new_evaluator(image->arena, &scratch, module, image, diags);
  ts_sequence scratchpad = {0};
  ts_declare_parameters(image->arena, module, &scratchpad);
  for (const ts_op *op = NULL; !ts_failed(diags) && (op = next_sequence(module, op));) {
    ts_sequence sequence;
    ts_txn discarded = {0};
    ts_evaluator e = fresh;
    if (!declare(&e, op, &scratchpad, &sequence))
      break;
    e.sequence = &sequence, e.txn = &sequence.txn;
    if (sequence.dynamic)
      e.arena = &scratch, e.txn = &discarded;
    evaluate(&e, op);
    ts_check_waits(&e, op);
    fresh.steps = e.steps + e.txn->words.count; // the limit is one for all
    TS_PUSH(image->arena, &image->sequences, sequence);
  }
  ts_arena_free(&scratch);
  return !ts_failed(diags);
}

bool ts_evaluate_sequence(ts_op *module, const ts_image *image, size_t sequence, const int64_t *values, ts_arena *arena,
                          ts_txn *txn, ts_diags *diags) {
  const ts_op *op = NULL;
  for (size_t i = 0; i <= sequence; i++)
    op = next_sequence(module, op);
  ts_arena scratch = {0};
  *txn = (ts_txn){0};
  ts_evaluator e = new_evaluator(arena, &scratch, module, image, diags);
  e.sequence = &image->sequences.items[sequence], e.values = values, e.txn = txn;
  bool evaluated = evaluate(&e, op);
  ts_arena_free(&scratch);
  return evaluated;
}

bool ts_prepare_sequences(ts_op *device, ts_diags *diags) {
  return ts_lower_parameter_reads(device, diags) && ts_add_trace_flows(device, diags);
}
