// Scalars, views of buffers and control flow, and the choice of who lowers every other op.
#include "compiler/body/operations.h"
#include "compiler/sequence/evaluator.h"

static ts_datum constant_datum(const ts_op *op) {
  const ts_attr *value = ts_get_attr(op, "value");
  unsigned bits = TS_MIN(ts_register_bits(ts_result(op)->type), 64);
  return (ts_datum){value->kind == TS_ATTR_INT     ? ts_wrap(value->integer, bits)
                    : value->kind == TS_ATTR_FLOAT ? ts_attr_bits(value)
                                                   : 0};
}

ts_datum ts_datum_of(ts_evaluator *e, const ts_value *value) {
  const ts_op *op = value->op;
  switch (op ? op->kind : TS_OP_COUNT) {
  case TS_OP_ARITH_CONSTANT: return constant_datum(op);
  case TS_OP_AIE_LOCK:
  case TS_OP_AIE_BUFFER:
  case TS_OP_AIE_EXTERNAL_BUFFER: return (ts_datum){.memory = op};
  case TS_OP_MEMREF_GET_GLOBAL: return (ts_datum){.memory = ts_resolve(op, "name")};
  default: break;
  }
  if (op && ts_is(ts_parent(op), TS_OP_AIE_DEVICE) && ts_has_trait(op, TS_TRAIT_PURE) && op->operand_count)
    ts_unmodelled(e->diags, op->loc, "a sequence's use of a value that '%s' computes outside it", ts_op_name(op));
  return e->data[value->id];
}

static int64_t signed_value(ts_evaluator *e, const ts_value *value, int64_t stand_in, bool *unknown) {
  ts_datum datum = ts_datum_of(e, value);
  if (datum.unknown && unknown)
    *unknown = true;
  e->approximate |= datum.unknown;
  return datum.unknown ? stand_in : ts_signed(datum.bits, TS_MIN(ts_register_bits(value->type), 64));
}

int64_t ts_mixed_integer(ts_evaluator *e, ts_mixed mixed, int64_t stand_in, bool *unknown) {
  return mixed.value ? signed_value(e, mixed.value, stand_in, unknown) : mixed.constant;
}

int64_t ts_named_integer(ts_evaluator *e, const ts_op *op, const char *name, int64_t stand_in) {
  const ts_value *operand = ts_get_operand(op, name);
  return operand ? signed_value(e, operand, stand_in, NULL) : ts_get_int(op, name, stand_in);
}

static bool define(ts_evaluator *e, const ts_op *op, ts_datum datum) {
  e->data[ts_result(op)->id] = datum;
  return true;
}

static bool refuse(ts_evaluator *e, const ts_op *op) {
  return ts_unmodelled(e->diags, op->loc, "'%s' in a runtime sequence", ts_op_name(op));
}

static bool evaluate_arithmetic(ts_evaluator *e, const ts_op *op) {
  ts_datum in[3] = {0};
  for (int i = 0; i < op->operand_count; i++)
    in[i] = ts_datum_of(e, ts_operand(op, i));
  if (op->kind == TS_OP_ARITH_SELECT)
    return define(e, op, in[0].unknown ? (ts_datum){0, true, in[1].argument, in[1].memory} : in[in[0].bits ? 1 : 2]);
  ts_operation operation;
  if (ts_result(op)->type->rank || ts_register_bits(ts_result(op)->type) > 64 || !ts_operation_of(op, &operation))
    return refuse(e, op);
  if (in[0].unknown || in[1].unknown || in[2].unknown)
    return define(e, op, (ts_datum){.unknown = true});
  uint64_t a = in[operation.swapped].bits, b = in[!operation.swapped].bits;
  if (ts_divides(operation) && !b && !e->approximate)
    return ts_error(e->diags, op->loc, "the sequence divides by zero");
  return define(e, op,
                (ts_datum){ts_compute(operation.arithmetic, a, b, in[2].bits, operation.width, operation.variant)});
}

static bool is_contiguous(const ts_type *type) {
  int64_t run = 1;
  for (int d = type->rank - 1; type->strides && d >= 0; run *= type->shape[d--]) {
    if (type->shape[d] == TS_DYNAMIC || type->strides[d] == TS_DYNAMIC)
      return d == 0 && (type->strides[d] == run || type->strides[d] == TS_DYNAMIC);
    if (type->shape[d] > 1 && type->strides[d] != run)
      return false;
  }
  return true;
}

static bool evaluate_view(ts_evaluator *e, const ts_op *op) {
  const ts_type *source = ts_operand(op, 0)->type;
  ts_datum view = ts_datum_of(e, ts_operand(op, 0));
  uint64_t element = ts_type_bytes(source->element);
  if (!is_contiguous(ts_result(op)->type))
    return ts_error(e->diags, op->loc,
                    "a DMA takes a view as consecutive elements, and %s has gaps; put the strides in the BD",
                    ts_result(op)->type->text);
  if (op->kind == TS_OP_MEMREF_SUBVIEW) {
    int64_t strides[TS_MAX_RANK];
    ts_memref_strides(source, strides);
    for (int d = 0; d < source->rank; d++) {
      uint64_t offset = ts_mixed_integer(e, ts_list_item(op, "offsets", d), 0, NULL);
      if (offset && strides[d] == TS_DYNAMIC)
        return ts_unmodelled(e->diags, op->loc, "a sequence's subview of %s, whose strides are not static",
                             source->text);
      view.bits += offset * strides[d] * element;
    }
  } else if (op->kind == TS_OP_MEMREF_VIEW) {
    view.bits += signed_value(e, ts_operand(op, 1), 0, NULL);
  } else if (op->kind == TS_OP_MEMREF_REINTERPRET_CAST) {
    // Designs cast a subview to offset 0 only to change its type, and upstream keeps the subview's offset.
    uint64_t offset = ts_mixed_integer(e, ts_list_item(op, "offsets", 0), 0, NULL);
    view.bits = offset ? offset * element : view.bits;
  }
  return define(e, op, view);
}

static void assign(ts_evaluator *e, ts_value *const *targets, const ts_use *sources, int count) {
  ts_datum few[8], *copies = count <= (int)TS_COUNT(few) ? few : TS_NEW_ARRAY(e->scratch, ts_datum, count);
  e->steps += count;
  for (int i = 0; i < count; i++)
    copies[i] = ts_datum_of(e, sources[i].value);
  for (int i = 0; i < count; i++)
    e->data[targets[i]->id] = copies[i];
}

// Memrefs keep their buffer, so that what uses them can still be checked.
static void forget(ts_evaluator *e, ts_value *const *values, int count) {
  for (int i = 0; i < count; i++) {
    ts_datum *datum = &e->data[values[i]->id];
    *datum = (ts_datum){0, true, datum->argument, datum->memory};
  }
}

static bool run_yielding(ts_evaluator *e, const ts_block *block, ts_value *const *targets) {
  if (!block)
    return true;
  if (!ts_run_block(e, block))
    return false;
  assign(e, targets, block->last->operands, block->last->operand_count);
  return true;
}

static bool evaluate_for(ts_evaluator *e, const ts_op *op) {
  const ts_block *body = ts_body(op);
  bool unknown = false;
  int64_t first = signed_value(e, ts_operand(op, 0), 0, &unknown),
          bound = signed_value(e, ts_operand(op, 1), 0, &unknown);
  int64_t step = signed_value(e, ts_operand(op, 2), 1, &unknown);
  unsigned bits = TS_MIN(ts_register_bits(body->arguments[0]->type), 64);
  bool runs = ts_has_attr(op, "unsignedCmp") ? ts_wrap(first, bits) < ts_wrap(bound, bits) : first < bound;
  if (!unknown && runs && step <= 0)
    return ts_error(e->diags, op->loc, "the loop's step is %" PRId64 ", but it must be positive", step);
  uint64_t trips = unknown ? 1 : runs ? (ts_wrap((uint64_t)bound - first, bits) - 1) / step + 1 : 0;
  assign(e, body->arguments + 1, op->operands + 3, op->result_count);
  if (unknown)
    forget(e, body->arguments + 1, op->result_count);
  for (uint64_t trip = 0; trip < trips; trip++) {
    e->data[body->arguments[0]->id] = (ts_datum){ts_wrap(first + trip * step, bits), unknown};
    if (!run_yielding(e, body, body->arguments + 1))
      return false;
  }
  if (unknown)
    forget(e, body->arguments + 1, op->result_count);
  for (int i = 0; i < op->result_count; i++)
    e->data[op->results[i]->id] = e->data[body->arguments[i + 1]->id];
  return true;
}

static bool evaluate_choice(ts_evaluator *e, const ts_op *op) {
  bool unknown = false;
  int64_t selector = signed_value(e, ts_operand(op, 0), 0, &unknown);
  const ts_attr *cases = ts_get_attr(op, "cases");
  int chosen = op->kind == TS_OP_SCF_IF && !selector;
  e->steps += ts_count(cases);
  for (int i = 0; i < ts_count(cases); i++)
    chosen = ts_int_item(cases, i) == selector ? i + 1 : chosen;
  for (int i = 0; i < op->region_count; i++)
    if ((unknown || i == chosen) && !run_yielding(e, op->regions[i]->first, op->results))
      return false;
  if (unknown)
    forget(e, op->results, op->result_count);
  return true;
}

static bool evaluate_while(ts_evaluator *e, const ts_op *op) {
  const ts_block *test = op->regions[0]->first, *work = op->regions[1]->first;
  assign(e, test->arguments, op->operands, op->operand_count);
  for (bool unknown = false; !unknown;) {
    if (!ts_run_block(e, test))
      return false;
    assign(e, op->results, test->last->operands + 1, op->result_count);
    if (!signed_value(e, ts_operand(test->last, 0), 1, &unknown))
      return true;
    assign(e, work->arguments, test->last->operands + 1, op->result_count);
    if (!run_yielding(e, work, test->arguments))
      return false;
  }
  forget(e, op->results, op->result_count);
  return true;
}

static bool evaluate_assert(ts_evaluator *e, const ts_op *op) {
  return signed_value(e, ts_operand(op, 0), 1, NULL) || e->approximate ||
         ts_error(e->diags, op->loc, "an assertion failed: %s", ts_get_text(op, "msg"));
}

static bool evaluate_op(ts_evaluator *e, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_ARITH_CONSTANT:
  case TS_OP_MEMREF_GET_GLOBAL:
  case TS_OP_MEMREF_ASSUME_ALIGNMENT:
  case TS_OP_AIE_TRACE_HOST_CONFIG:
  case TS_OP_AIE_TILE:
  case TS_OP_AIE_BUFFER:
  case TS_OP_AIE_LOCK: return true;
  case TS_OP_UB_POISON: return define(e, op, (ts_datum){0});
  case TS_OP_MEMREF_CAST:
  case TS_OP_MEMREF_SUBVIEW:
  case TS_OP_MEMREF_VIEW:
  case TS_OP_MEMREF_REINTERPRET_CAST:
  case TS_OP_MEMREF_COLLAPSE_SHAPE:
  case TS_OP_MEMREF_EXPAND_SHAPE: return evaluate_view(e, op);
  case TS_OP_SCF_FOR: return evaluate_for(e, op);
  case TS_OP_SCF_IF:
  case TS_OP_SCF_INDEX_SWITCH: return evaluate_choice(e, op);
  case TS_OP_SCF_WHILE: return evaluate_while(e, op);
  case TS_OP_CF_ASSERT: return evaluate_assert(e, op);
  case TS_OP_AIEX_NPU_DMA_MEMCPY_ND: return ts_lower_memcpy(e, op);
  case TS_OP_AIEX_NPU_DMA_WAIT:
  case TS_OP_AIEX_NPU_SYNC:
  case TS_OP_AIEX_NPU_PUSH_QUEUE: return ts_lower_channel_op(e, op);
  case TS_OP_AIEX_DMA_CONFIGURE_TASK:
  case TS_OP_AIEX_DMA_CONFIGURE_TASK_FOR:
  case TS_OP_AIEX_DMA_START_BD_CHAIN:
  case TS_OP_AIEX_DMA_START_BD_CHAIN_FOR:
  case TS_OP_AIEX_DMA_START_TASK:
  case TS_OP_AIEX_DMA_AWAIT_TASK:
  case TS_OP_AIEX_DMA_FREE_TASK: return ts_lower_task_op(e, op);
  case TS_OP_AIEX_DMA_BD_POOL_POP:
  case TS_OP_AIEX_DMA_BD_POOL_PUSH: return ts_lower_pool_op(e, op);
  case TS_OP_AIEX_NPU_WRITE32:
  case TS_OP_AIEX_NPU_MASKWRITE32:
  case TS_OP_AIEX_NPU_MASKPOLL:
  case TS_OP_AIEX_NPU_BLOCKWRITE:
  case TS_OP_AIEX_NPU_BLOCKWRITE_VALUES:
  case TS_OP_AIEX_NPU_RTP_WRITE:
  case TS_OP_AIEX_NPU_ADDRESS_PATCH:
  case TS_OP_AIEX_NPU_PREEMPT:
  case TS_OP_AIEX_CONTROL_PACKET:
  case TS_OP_AIEX_SET_LOCK: return ts_lower_write(e, op);
  case TS_OP_AIE_TRACE_START_CONFIG: return ts_configure_trace(e, op);
  case TS_OP_AIEX_NPU_WRITEBD: return ts_lower_raw_bd(e, op);
  case TS_OP_AIEX_CORE_RESET:
  case TS_OP_AIEX_DMA_CHANNEL_RESET:
  case TS_OP_AIEX_DMA_CHANNEL_RESET_FOR:
  case TS_OP_AIEX_CONFIGURE:
  case TS_OP_AIEX_RUN:
  case TS_OP_AIEX_NPU_LOAD_PDI:
  case TS_OP_AIEX_NPU_WRITE_CONFIG:
  case TS_OP_AIEX_NPU_WRITE_TEARDOWN: return ts_lower_reconfiguration(e, op);
  case TS_OP_AIEX_SYNC_SCRATCHPAD_PARAMETERS_FROM_HOST: return ts_send_parameters(e, e->device_op);
  default: return ts_has_trait(op, TS_TRAIT_ELEMENTWISE) ? evaluate_arithmetic(e, op) : refuse(e, op);
  }
}

bool ts_run_op(ts_evaluator *e, const ts_op *op) {
  if (++e->steps > TS_MOST_SEQUENCE_STEPS || e->txn->words.count > TS_MOST_SEQUENCE_STEPS)
    return ts_limit(e->diags, op->loc, "the sequences of a design may evaluate %d ops and emit as many words",
                    TS_MOST_SEQUENCE_STEPS);
  e->op = op;
  return ts_has_trait(op, TS_TRAIT_TERMINATOR) || (evaluate_op(e, op) && !ts_failed(e->diags));
}

bool ts_run_block(ts_evaluator *e, const ts_block *block) {
  TS_EACH_OP(op, block) {
    if (!ts_run_op(e, op))
      return false;
  }
  return true;
}

bool ts_bind_arguments(ts_evaluator *e, const ts_op *caller, const ts_op *callee) {
  ts_operands given = ts_get_operands(caller, "args");
  const ts_block *body = ts_body(callee);
  int wanted = body ? body->argument_count : 0;
  if (given.count != wanted)
    return ts_error(e->diags, caller->loc, "%s takes %d argument%s, not %d", ts_describe(callee), wanted,
                    ts_plural(wanted), given.count);
  for (int i = 0; i < wanted; i++)
    if (given.uses[i].value->type != body->arguments[i]->type)
      return ts_error(e->diags, caller->loc, "argument %d of %s is %s, not %s", i, ts_describe(callee),
                      body->arguments[i]->type->text, given.uses[i].value->type->text);
  if (wanted)
    assign(e, body->arguments, given.uses, wanted);
  return true;
}

// Writes that no op of a sequence asks for at a place of its own. Each follows an op, or the sequence for its start.
typedef struct additions {
  const ts_op *parameters_after, *tracing_after, *trace_host;
} additions;

// Parameters are sent once the last configuration is in place, and tracing starts once the last unit is set up.
static additions find_additions(const ts_evaluator *e, const ts_op *sequence) {
  bool sends = e->sequence->parameters.count > e->sequence->argument_count &&
               ts_get_int(sequence, "emit_parameter_sync_preamble", true);
  additions found = {sequence, sequence};
  TS_EACH_OP(op, ts_body(sequence)) {
    sends &= op->kind != TS_OP_AIEX_SYNC_SCRATCHPAD_PARAMETERS_FROM_HOST;
    if (op->kind == TS_OP_AIEX_NPU_LOAD_PDI)
      found.parameters_after = op;
    else if (op->kind == TS_OP_AIE_TRACE_START_CONFIG)
      found.tracing_after = op;
    else if (op->kind == TS_OP_AIE_TRACE_HOST_CONFIG)
      found.trace_host = op;
  }
  return (additions){sends ? found.parameters_after : NULL, found.trace_host ? found.tracing_after : NULL,
                     found.trace_host};
}

static bool add_after(ts_evaluator *e, const additions *added, const ts_op *op) {
  return (op != added->parameters_after || ts_send_parameters(e, e->device_op)) &&
         (op != added->tracing_after || ts_start_tracing(e, added->trace_host));
}

bool ts_run_sequence(ts_evaluator *e, const ts_op *sequence) {
  additions added = find_additions(e, sequence);
  TS_PUSH(e->scratch, &e->running, sequence);
  e->op = sequence;
  ts_note_named_bds(e, sequence);
  if (!add_after(e, &added, sequence))
    return false;
  TS_EACH_OP(op, ts_body(sequence)) {
    if (!ts_run_op(e, op) || !add_after(e, &added, op))
      return false;
  }
  if (added.trace_host)
    ts_stop_tracing(e, added.trace_host);
  e->running.count--;
  return true;
}
