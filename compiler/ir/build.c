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

void ts_map_value(ts_ir *ir, ts_mapping *mapping, const ts_value *from, ts_value *to) {
  *ts_map_slot_int(ir->arena, &mapping->values, from->id) = to;
}

ts_value *ts_mapped_value(const ts_mapping *mapping, ts_value *from) {
  ts_value *to = ts_map_get_int(&mapping->values, from->id);
  return to ? to : from;
}

static void adopt(ts_ir *ir, ts_mapping *mapping, const ts_value *from, ts_value *copy) {
  copy->name = from->name;
  ts_map_value(ir, mapping, from, copy);
}

static void copy_region(ts_region *to, const ts_region *from, ts_mapping *mapping);

// The copy still uses the original's operands, because their copies may come later in the text.
static ts_op *copy_op(const ts_builder *builder, const ts_op *op, ts_mapping *mapping) {
  ts_op *copy = ts_new_op(op->ir, op->kind, op->loc);
  for (int i = 0; i < op->operand_count; i++)
    ts_add_operand(copy, op->operands[i].name, ts_operand(op, i));
  for (int i = 0; i < op->attr_count; i++)
    ts_set_attr(copy, op->attrs[i].name, op->attrs[i].value);
  for (int i = 0; i < op->result_count; i++)
    adopt(op->ir, mapping, op->results[i], ts_add_result(copy, op->results[i]->type));
  for (int i = 0; i < op->successor_count; i++) {
    ts_block *target = ts_map_get_int(&mapping->blocks, op->successors[i]->id);
    ts_add_successor(copy, target ? target : op->successors[i]);
  }
  for (int i = 0; i < op->region_count; i++)
    copy_region(ts_add_region(copy), op->regions[i], mapping);
  ts_insert(builder, copy);
  return copy;
}

static void copy_region(ts_region *to, const ts_region *from, ts_mapping *mapping) {
  ts_ir *ir = to->op->ir;
  TS_EACH_BLOCK(block, from) {
    ts_block *copy = *ts_map_slot_int(ir->arena, &mapping->blocks, block->id) = ts_add_block(to);
    copy->name = block->name;
    for (int i = 0; i < block->argument_count; i++)
      adopt(ir, mapping, block->arguments[i], ts_add_argument(copy, block->arguments[i]->type));
  }
  TS_EACH_BLOCK(block, from) {
    ts_builder builder = ts_at_end(ts_map_get_int(&mapping->blocks, block->id), TS_NOWHERE);
    TS_EACH_OP(op, block)
      copy_op(&builder, op, mapping);
  }
}

static void map_operands(ts_op *root, const ts_mapping *mapping) {
  for (ts_op *op = root; op; op = ts_walk(op, root))
    for (int i = 0; i < op->operand_count; i++)
      ts_set_use(&op->operands[i], ts_mapped_value(mapping, ts_operand(op, i)));
}

ts_op *ts_clone(const ts_builder *builder, const ts_op *op, ts_mapping *mapping) {
  ts_op *copy = copy_op(builder, op, mapping);
  map_operands(copy, mapping);
  return copy;
}
