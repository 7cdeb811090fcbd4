// The entry point, the places of values, and the choice of who translates an op.
#include "compiler/body/translate.h"

ts_parameter ts_parameter_of(ts_arena *arena, const ts_type *type, const char *name) {
  const ts_type *scalar = ts_scalar_type(type);
  bool memref = type->kind == TS_TYPE_MEMREF;
  ts_element element = {TS_ELEMENT_INT, !memref && scalar->kind == TS_TYPE_INDEX ? 8 : ts_type_bytes(scalar)};
  if (ts_is_float(scalar))
    element.kind = scalar->kind == TS_TYPE_BFLOAT ? TS_ELEMENT_BFLOAT : TS_ELEMENT_FLOAT;
  else if (scalar->bits == 1 || scalar->signedness == TS_UNSIGNED || scalar->kind == TS_TYPE_BLOCK_FLOAT)
    element.kind = TS_ELEMENT_UINT;
  int64_t bytes = memref ? ts_type_bytes(type) : element.bytes;
  ts_shape shape = {element, .bytes = TS_MAX(bytes, 0)};
  if (scalar->kind == TS_TYPE_BLOCK_FLOAT) {
    shape = (ts_shape){{TS_ELEMENT_UINT, 1}, 1, ts_memdup(arena, &bytes, sizeof bytes), shape.bytes};
  } else if (memref && bytes >= 0) {
    shape.rank = type->rank;
    shape.sizes = type->shape;
  }
  return (ts_parameter){memref ? TS_PARAMETER_MEMREF : TS_PARAMETER_SCALAR, name, shape};
}

bool ts_refuse(ts_translator *t, const ts_op *op) {
  return ts_unmodelled(t->diags, op->loc, "'%s' in a core's body", ts_op_name(op));
}

uint32_t ts_lanes_of(const ts_type *type) {
  return type->kind == TS_TYPE_VECTOR ? (uint64_t)ts_element_count(type)
         : type->kind == TS_TYPE_INT  ? ts_ceil_div(type->bits, 64)
                                      : 1;
}

bool ts_check_type(ts_translator *t, const ts_type *type) {
  const ts_type *element = type->kind == TS_TYPE_VECTOR ? type->element : type;
  bool number =
      ts_is_float(element) || (ts_is_integer(element) && element->bits > 0 && (element == type || element->bits <= 64));
  if (type->kind == TS_TYPE_MEMREF || (number && ts_element_count(type) > 0 && ts_element_count(type) <= TS_MOST_LANES))
    return true;
  if (number && ts_element_count(type) > 0)
    return ts_limit(t->diags, t->emitter.loc, "%s has more than the %d elements that a vector may have", type->text,
                    TS_MOST_LANES);
  return ts_unmodelled(t->diags, t->emitter.loc, "values of type %s in a core's body", type->text);
}

void ts_define(ts_translator *t, const ts_value *value, ts_place place) {
  *ts_map_slot_int(t->emitter.scratch, &t->places, value->id) = ts_memdup(t->emitter.scratch, &place, sizeof place);
}

// Buffers, locks and constants may be defined outside the core. All are constants, so it does not matter where their
// first use is.
static void define_outside(ts_translator *t, const ts_value *value) {
  const ts_op *op = value->op;
  if (ts_is(op, TS_OP_AIE_BUFFER) || ts_is(op, TS_OP_AIE_LOCK) || ts_is(op, TS_OP_ARITH_CONSTANT) ||
      ts_is(op, TS_OP_MEMREF_GET_GLOBAL)) {
    ts_translate_op(t, op);
  } else if (ts_is(op, TS_OP_AIE_EXTERNAL_BUFFER)) {
    ts_error(t->diags, t->emitter.loc, "a core cannot reach %s, which is in DDR; move it with a DMA", ts_describe(op));
  } else {
    ts_unmodelled(t->diags, t->emitter.loc, "a core's use of a value that '%s' defines outside it",
                  op ? ts_op_name(op) : "a block");
  }
}

ts_place ts_place_of(ts_translator *t, const ts_value *value) {
  const ts_place *place = ts_map_get_int(&t->places, value->id);
  if (!place && !ts_failed(t->diags)) {
    define_outside(t, value);
    place = ts_map_get_int(&t->places, value->id);
  }
  if (place)
    return *place;
  // A stand-in, so that the op can finish before the error ends the translation.
  if (value->type->kind == TS_TYPE_MEMREF)
    return (ts_place){.view = ts_view_of_type(t, value->type, NULL)};
  return (ts_place){ts_new_registers(&t->emitter, TS_MIN(ts_lanes_of(value->type), (uint32_t)TS_MOST_LANES))};
}

ts_reg ts_signed_reg(ts_translator *t, const ts_value *value) {
  return ts_emit(&t->emitter, (ts_operation){TS_EXTEND, 64, TS_MIN(ts_register_bits(value->type), 64)},
                 ts_reg_of(t, value), 0, 0);
}

ts_reg ts_mixed_reg(ts_translator *t, ts_mixed mixed) {
  return mixed.value ? ts_signed_reg(t, mixed.value) : ts_constant(&t->emitter, mixed.constant);
}

static bool translate(ts_translator *t, const ts_op *op) {
  if (ts_has_trait(op, TS_TRAIT_ELEMENTWISE))
    return ts_translate_elementwise(t, op);
  if (op->kind >= TS_OP_MEMREF_ALLOC && op->kind <= TS_OP_MEMREF_ASSUME_ALIGNMENT)
    return ts_translate_memref(t, op);
  switch (op->kind) {
  case TS_OP_ARITH_CONSTANT:
  case TS_OP_UB_POISON: return ts_translate_constant(t, op);
  case TS_OP_AIE_BUFFER:
  case TS_OP_AFFINE_LOAD:
  case TS_OP_AFFINE_STORE: return ts_translate_memref(t, op);
  case TS_OP_AFFINE_APPLY:
  case TS_OP_AFFINE_MIN:
  case TS_OP_AFFINE_MAX:
    return ts_define_result(t, op,
                            ts_affine_bound(t, ts_get_attr(op, "map")->map, ts_get_operands(op, "operands"),
                                            op->kind == TS_OP_AFFINE_MIN ? TS_MINS : TS_MAXS));
  case TS_OP_AFFINE_VECTOR_LOAD:
  case TS_OP_AFFINE_VECTOR_STORE:
  case TS_OP_VECTOR_LOAD:
  case TS_OP_VECTOR_STORE:
  case TS_OP_VECTOR_TRANSFER_READ:
  case TS_OP_VECTOR_TRANSFER_WRITE: return ts_translate_transfer(t, op);
  case TS_OP_CF_ASSERT:
    ts_emit_check(&t->emitter, ts_operand_reg(t, op, 0), 1, "assertion",
                  ts_format(t->emitter.arena, "an assertion failed: %s", ts_get_text(op, "msg")));
    return true;
  default: break;
  }
  if (op->region_count || op->kind == TS_OP_FUNC_CALL)
    return ts_translate_control(t, op);
  return !strncmp(ts_op_name(op), "vector.", 7) ? ts_translate_vector(t, op) : ts_translate_array_op(t, op);
}

bool ts_translate_op(ts_translator *t, const ts_op *op) {
  ts_loc outer = t->emitter.loc;
  t->emitter.loc = op->loc;
  for (int i = 0; i < op->result_count; i++)
    if (!ts_check_type(t, op->results[i]->type))
      return false;
  // An error about a buffer or a lock belongs at the op that uses it.
  if (op->kind == TS_OP_AIE_BUFFER || op->kind == TS_OP_AIE_LOCK)
    t->emitter.loc = outer;
  if (!translate(t, op) || ts_failed(t->diags))
    return false;
  t->emitter.loc = outer;
  return t->emitter.facts.count <= TS_MOST_REGISTERS ||
         ts_limit(t->diags, op->loc, "the core's body holds more than %d scalars and vector elements",
                  TS_MOST_REGISTERS);
}

bool ts_body_compile(ts_op *core, ts_config *config, ts_program *program, ts_diags *diags) {
  ts_arena scratch = {0};
  const ts_device *device = ts_device_of(core);
  ts_translator t = {{core->ir->arena, &scratch, ts_body_costs_of(device->arch), .loc = core->loc},
                     diags,
                     config,
                     program,
                     device,
                     ts_coord_of(core)};
  ts_emitter_start(&t.emitter);
  bool translated = ts_translate_core(&t, core);
  if (translated) {
    ts_emitter_finish(&t.emitter, &t.subroutines);
    program->bytecode = t.emitter.bytecode;
  }
  ts_arena_free(&scratch);
  return translated;
}
