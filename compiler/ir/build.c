// Making and copying ops, and their integers that may be constants or operands.
#include "compiler/ir/signature.h"

bool ts_constant_int(const ts_value *value, int64_t *constant) {
  const ts_attr *attr = ts_is(value->op, TS_OP_ARITH_CONSTANT) ? ts_get_attr(value->op, "value") : NULL;
  if (!attr || attr->kind != TS_ATTR_INT)
    return false;
  *constant = attr->integer;
  return true;
}

ts_mixed ts_mixed_value(ts_value *value) {
  int64_t constant;
  return ts_constant_int(value, &constant) ? ts_mixed_constant(constant) : (ts_mixed){true, value};
}

ts_mixed ts_get_mixed(const ts_op *op, const char *name) {
  const ts_attr *attr = ts_get_attr(op, name);
  if (attr && attr->kind == TS_ATTR_INT)
    return ts_mixed_constant(attr->integer);
  ts_value *value = ts_get_operand(op, name);
  return value ? ts_mixed_value(value) : (ts_mixed){0};
}

void ts_set_mixed(ts_op *op, const char *name, ts_mixed mixed) {
  ts_remove_operands(op, name);
  ts_set_attr(op, name, NULL);
  if (mixed.value)
    ts_add_operand(op, name, mixed.value);
  else if (mixed.present)
    ts_set_int(op, name, mixed.constant);
}

int ts_list_count(const ts_op *op, const char *name) { return ts_count(ts_get_attr(op, name)); }

ts_mixed ts_list_item(const ts_op *op, const char *name, int index) {
  const ts_attr *list = ts_get_attr(op, name);
  if (ts_int_item(list, index) != TS_DYNAMIC)
    return ts_mixed_constant(ts_int_item(list, index));
  int earlier = 0;
  for (int i = 0; i < index; i++)
    earlier += ts_int_item(list, i) == TS_DYNAMIC;
  return ts_mixed_value(ts_get_operands(op, name).uses[earlier].value);
}

void ts_set_list(ts_op *op, const char *name, const ts_mixed *items, int count) {
  ts_remove_operands(op, name);
  int64_t *constants = TS_NEW_ARRAY(op->ir->arena, int64_t, count);
  for (int i = 0; i < count; i++) {
    constants[i] = items[i].value ? TS_DYNAMIC : items[i].constant;
    if (items[i].value)
      ts_add_operand(op, name, items[i].value);
  }
  const ts_slot *slot = ts_slot_of(op, name);
  ts_set_attr(op, name, !count && slot && slot->optional ? NULL : ts_ints_attr(op->ir, 64, constants, count));
}

static bool is_required_operand(const ts_slot *slot) { return !slot->form && !slot->optional; }

ts_op *ts_build(const ts_builder *builder, ts_op_kind kind, const ts_type *result_type, ts_value *const *operands,
                int operand_count) {
  ts_op *op = ts_new_op(builder->ir, kind, builder->loc);
  const ts_signature *signature = ts_signature_of(op);
  int spare = operand_count, next = 0;
  for (int i = 0; i < signature->slot_count; i++)
    spare -= is_required_operand(&signature->slots[i]);
  for (const ts_slot *slot = signature->slots; slot < signature->slots + signature->slot_count; slot++) {
    if (is_required_operand(slot) && next < operand_count)
      ts_add_operand(op, slot->name, operands[next++]);
    for (; slot->many && !slot->form && spare > 0; spare--)
      ts_add_operand(op, slot->name, operands[next++]);
  }
  if (result_type || (result_type = ts_implied_result(op)))
    for (int i = 0; i < (signature->result == TS_CLASS_PAIR ? 2 : 1); i++)
      ts_add_result(op, result_type);
  for (int i = 0; i < signature->region_count; i++)
    ts_add_region(op);
  if (op->region_count)
    ts_add_block(op->regions[0]);
  ts_insert(builder, op);
  return op;
}

ts_value *ts_build_int(const ts_builder *builder, const ts_type *type, int64_t value) {
  ts_op *op = TS_BUILD(builder, TS_OP_ARITH_CONSTANT, type);
  ts_set_attr(op, "value", ts_int_attr(builder->ir, type, value));
  return ts_result(op);
}
