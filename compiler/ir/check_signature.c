// One op against its row of the op table.
#include "compiler/dialects/aie.h"
#include "compiler/ir/signature.h"
#include "support/spelling.h"

#include <inttypes.h>

static bool is_of_class(const ts_value *value, ts_value_class value_class) {
  const ts_type *type = value->type,
                *element = type->kind == TS_TYPE_MEMREF || !ts_is_shaped(type) ? type : type->element;
  switch (value_class) {
  case TS_CLASS_TILE: return ts_is_tile(value->op);
  case TS_CLASS_LOCK: return value->op ? value->op->kind == TS_OP_AIE_LOCK : type->kind == TS_TYPE_INDEX;
  case TS_CLASS_AMSEL: return ts_is(value->op, TS_OP_AIE_AMSEL);
  case TS_CLASS_INDEX: return type->kind == TS_TYPE_INDEX;
  case TS_CLASS_I1: return type->kind == TS_TYPE_INT && type->bits == 1;
  case TS_CLASS_I32: return type->kind == TS_TYPE_INT && type->bits == 32;
  case TS_CLASS_INT: return ts_is_integer(type);
  case TS_CLASS_INTS: return ts_is_integer(element);
  case TS_CLASS_FLOATS: return ts_is_float(element);
  case TS_CLASS_MEMREF: return type->kind == TS_TYPE_MEMREF;
  case TS_CLASS_VECTOR: return type->kind == TS_TYPE_VECTOR;
  default: return true;
  }
}

static const char *describe_value(const ts_op *user, const ts_value *value) {
  ts_arena *arena = user->ir->arena;
  const char *what = value->op && value->type->kind == TS_TYPE_INDEX ? ts_op_name(value->op) : value->type->text;
  return value->name ? ts_format(arena, "%%%s (%s)", value->name, what) : what;
}

typedef struct {
  const ts_op *op;
  const char *name; // of the op's attribute
  ts_diags *diags;
} attr_check;

static bool reject(const attr_check *check, const ts_slot *slot, const char *wanted, const ts_attr *attr) {
  ts_text found = {check->op->ir->arena};
  if (attr->kind == TS_ATTR_INT && attr->type->bits > 1)
    ts_putf(&found, "%" PRId64, attr->integer);
  else
    ts_print_attr(attr, &found);
  bool is_field = strcmp(slot->name, check->name) != 0 && *slot->name != '_';
  return ts_error(check->diags, check->op->loc, "%s%s%s`%s` of %s must be %s, not %.60s", is_field ? "`" : "",
                  is_field ? slot->name : "", is_field ? "` in " : "", check->name, ts_op_name(check->op), wanted,
                  found.items);
}

static bool check_range(const attr_check *check, const ts_slot *slot, const ts_attr *attr) {
  ts_arena *arena = check->op->ir->arena;
  // An unsigned field takes the same bits from a signless constant.
  bool same_bits = slot->type && slot->type->signedness == TS_UNSIGNED && slot->type->bits == attr->type->bits;
  int64_t value = same_bits ? ts_wrap_int(slot->type, attr->integer) : attr->integer;
  if (value >= slot->min && value <= slot->max)
    return true;
  if (value < slot->min && slot->max >= INT32_MAX)
    return reject(check, slot, ts_format(arena, "at least %" PRId64, slot->min), attr);
  return reject(check, slot, ts_format(arena, "from %" PRId64 " to %" PRId64, slot->min, slot->max), attr);
}

static bool check_attr(const attr_check *check, const ts_slot *slot, const ts_attr *attr, int list_depth);

static bool check_record(const attr_check *check, const ts_slot *slot, const ts_attr *record) {
  for (int i = 0; i < record->count; i++) {
    const ts_slot *field = ts_find_slot(slot->fields, slot->field_count, record->names[i]);
    ts_guess guess = {record->names[i]};
    for (int other = 0; !field && *guess.word != '_' && other < slot->field_count; other++)
      ts_offer(&guess, slot->fields[other].name);
    if (guess.nearest)
      return ts_error(check->diags, check->op->loc, "`%s` of %s has no field `%s`; did you mean `%s`?", check->name,
                      ts_op_name(check->op), guess.word, guess.nearest);
    if (!field || ts_record_field(record, record->names[i]) != record->items[i])
      return reject(check, slot, slot->shape->what, record);
    if (!check_attr(check, field, record->items[i], 0))
      return false;
  }
  for (int i = 0; i < slot->field_count; i++)
    if (!slot->fields[i].optional && !ts_record_field(record, slot->fields[i].name))
      return reject(check, slot, slot->shape->what, record);
  return true;
}

static bool check_enum(const attr_check *check, const ts_slot *slot, const ts_attr *attr) {
  int length;
  bool in_record = strcmp(slot->name, TS_BARE_FIELD) == 0;
  if (in_record ? attr->kind == TS_ATTR_WORD && ts_enum_value(slot->enumeration, attr->text, strlen(attr->text)) >= 0
                : attr->kind == TS_ATTR_INT && ts_enum_word(slot->enumeration, attr->integer, &length))
    return true;
  return reject(check, slot, ts_enum_choices(check->op->ir->arena, slot->enumeration), attr);
}

static bool check_device(const attr_check *check, const ts_attr *attr) {
  if (ts_device_named(attr->text))
    return true;
  ts_text names = {check->op->ir->arena};
  for (size_t i = 0; i < ts_device_count(); i++)
    ts_putf(&names, "%s%s", i ? ", " : "", ts_device_at(i)->name);
  return ts_error(check->diags, check->op->loc, "there is no device `%s`; there are %s", attr->text, names.items);
}

static bool is_count(const ts_attr *attr) {
  return attr->kind == TS_ATTR_INT && attr->integer >= 0 && attr->integer <= INT32_MAX;
}

static bool are_depths(const ts_attr *attr) {
  for (int i = 0; attr->kind == TS_ATTR_ARRAY && i < attr->count; i++)
    if (!is_count(attr->items[i]))
      return false;
  return attr->kind == TS_ATTR_ARRAY || is_count(attr);
}

static bool has_form(const ts_attr *attr, ts_attr_form form) {
  switch (form) {
  case TS_FORM_ANY: return true;
  case TS_FORM_BOOL: return attr->kind == TS_ATTR_INT && (attr->integer == 0 || attr->integer == 1);
  case TS_FORM_UNIT: return attr->kind == TS_ATTR_UNIT;
  case TS_FORM_STRING:
  case TS_FORM_NAME:
  case TS_FORM_DEVICE:
  case TS_FORM_EVENT: return attr->kind == TS_ATTR_STRING;
  case TS_FORM_REF: return attr->kind == TS_ATTR_SYMBOL;
  case TS_FORM_TRACE_VALUE: return attr->kind == TS_ATTR_INT || attr->kind == TS_ATTR_STRING;
  case TS_FORM_CHANNEL: return is_count(attr) || attr->kind == TS_ATTR_SYMBOL;
  case TS_FORM_DEPTHS: return are_depths(attr);
  case TS_FORM_TYPE: return attr->kind == TS_ATTR_TYPE;
  case TS_FORM_DENSE: return attr->kind == TS_ATTR_DENSE;
  case TS_FORM_RECORD: return attr->kind == TS_ATTR_RECORD;
  case TS_FORM_MAP: return attr->kind == TS_ATTR_MAP;
  case TS_FORM_SET: return attr->kind == TS_ATTR_SET;
  default: return attr->kind == TS_ATTR_INT;
  }
}

static bool check_attr(const attr_check *check, const ts_slot *slot, const ts_attr *attr, int list_depth) {
  if (slot->form == TS_FORM_ENUM)
    return check_enum(check, slot, attr);
  if (list_depth ? attr->kind != TS_ATTR_ARRAY : !has_form(attr, slot->form))
    return reject(check, slot, slot->shape->what, attr);
  bool is_walk = list_depth == 1 && slot->form == TS_FORM_RECORD && slot->shape->prefix;
  if (is_walk && attr->count > TS_MAX_WRITTEN_DIMS)
    return ts_error(check->diags, check->op->loc, "`%s` has %d dimensions, and tilesim reads at most %d", check->name,
                    attr->count, TS_MAX_WRITTEN_DIMS);
  for (int i = 0; list_depth && i < attr->count; i++)
    if (!check_attr(check, slot, attr->items[i], list_depth - 1))
      return false;
  if (list_depth)
    return true;
  return slot->form == TS_FORM_INT      ? check_range(check, slot, attr)
         : slot->form == TS_FORM_RECORD ? check_record(check, slot, attr)
         : slot->form == TS_FORM_DEVICE ? check_device(check, attr)
                                        : true;
}

static bool check_operands(const ts_op *op, const ts_slot *slot, const ts_attr *attr, ts_diags *diags) {
  ts_operands operands = ts_get_operands(op, slot->name);
  for (int i = 0; i < operands.count; i++)
    if (!is_of_class(operands.uses[i].value, slot->value_class))
      return ts_error(diags, op->loc, "`%s` of %s must be %s, not %s", slot->name, ts_op_name(op),
                      ts_class_description(slot->value_class), describe_value(op, operands.uses[i].value));
  int dynamic = 0;
  for (int i = 0; slot->form == TS_FORM_LIST && i < ts_count(attr); i++)
    dynamic += ts_int_item(attr, i) == TS_DYNAMIC;
  if (slot->form == TS_FORM_LIST && dynamic != operands.count)
    return ts_error(diags, op->loc, "`%s` of %s leaves %d entries to operands, but has %d", slot->name, ts_op_name(op),
                    dynamic, operands.count);
  if (!slot->many && operands.count + (attr != NULL) > 1)
    return ts_error(diags, op->loc, "`%s` of %s is given twice", slot->name, ts_op_name(op));
  return true;
}

static bool check_slot(const ts_op *op, const ts_slot *slot, ts_diags *diags) {
  const ts_attr *attr = slot->form ? ts_get_attr(op, slot->name) : NULL;
  if (attr && !check_attr(&(attr_check){op, slot->name, diags}, slot, attr, slot->shape->list_depth))
    return false;
  if (ts_takes_operands(slot) && !check_operands(op, slot, attr, diags))
    return false;
  if (slot->optional || attr || (ts_takes_operands(slot) && ts_get_operand(op, slot->name)))
    return true;
  return ts_error(diags, op->loc, "%s needs `%s`", ts_op_name(op), slot->name);
}

static bool check_count(const ts_op *op, const char *what, int count, int wanted, ts_diags *diags) {
  return count == wanted ||
         ts_error(diags, op->loc, "%s has %d %s%s, not %d", ts_op_name(op), wanted, what, ts_plural(wanted), count);
}

static bool check_results(const ts_op *op, ts_value_class result, ts_diags *diags) {
  int wanted = result == TS_CLASS_NONE || result == TS_CLASS_FORWARDED ? 0 : result == TS_CLASS_PAIR ? 2 : 1;
  if (result != TS_CLASS_MANY && !check_count(op, "result", op->result_count, wanted, diags))
    return false;
  const ts_type *implied = op->result_count ? ts_implied_result(op) : NULL;
  for (int i = 0; i < op->result_count; i++)
    if (implied ? op->results[i]->type != implied : !is_of_class(op->results[i], result))
      return ts_error(diags, op->loc, "the result of %s must be %s, not %s", ts_op_name(op),
                      implied ? implied->text : ts_class_description(result), op->results[i]->type->text);
  return true;
}

bool ts_check_signature(const ts_op *op, ts_diags *diags) {
  const ts_signature *signature = ts_signature_of(op);
  // Most optional slots are absent, so the search starts from what the op has.
  uint64_t present = 0;
  for (int i = 0; i < op->attr_count + op->operand_count; i++) {
    bool is_attr = i < op->attr_count;
    const char *name = is_attr ? op->attrs[i].name : op->operands[i - op->attr_count].name;
    const ts_slot *slot = ts_find_slot(signature->slots, signature->slot_count, name);
    if (!is_attr && (!slot || !ts_takes_operands(slot)))
      return ts_bug(diags, op->loc, "%s was given an operand `%s`", ts_op_name(op), name);
    present |= slot ? UINT64_C(1) << (slot - signature->slots) : 0;
  }
  for (int i = 0; i < signature->slot_count; i++)
    if ((present >> i & 1 || !signature->slots[i].optional) && !check_slot(op, &signature->slots[i], diags))
      return false;
  return check_results(op, signature->result, diags) &&
         (signature->successor_count == TS_ANY_SUCCESSORS ||
          check_count(op, "successor", op->successor_count, signature->successor_count, diags)) &&
         (signature->region_count == TS_ANY_REGIONS ||
          check_count(op, "region", op->region_count, signature->region_count, diags));
}
