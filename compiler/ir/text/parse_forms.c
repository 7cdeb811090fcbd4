// The two forms of an op: the syntax in its row of the op table, and MLIR's generic form.
#include "compiler/ir/text/custom.h"
#include "compiler/ir/text/parser.h"

void ts_parse_operand(ts_parser *p, ts_op *op, const char *name) { ts_add_operand(op, name, ts_parse_value(p)); }

void ts_parse_operands(ts_parser *p, ts_op *op, const char *name, const char *closing) {
  TS_EACH_ITEM(&p->s, closing)
    ts_parse_operand(p, op, name);
}

static void expect_types(ts_parser *p, ts_operands operands, const ts_type *const *types, int count, ts_loc loc) {
  if (operands.count != count)
    ts_scan_fail(&p->s, loc, "%d type%s listed for %d operand%s", count, count == 1 ? " is" : "s are", operands.count,
                 ts_plural(operands.count));
  for (int i = 0; i < count; i++)
    ts_expect_type(p, operands.uses[i].value, types[i], loc);
}

void ts_expect_operand_types(ts_parser *p, ts_op *op, const char *name, const ts_type *const *types, int count,
                             ts_loc loc) {
  expect_types(p, name ? ts_get_operands(op, name) : (ts_operands){op->operands, op->operand_count}, types, count, loc);
}

// The word of an enum, which may be in quotes.
static int peek_enum(const ts_scanner *s, const ts_enum *enumeration, size_t *length) {
  if (ts_peek(s) != '"')
    return ts_enum_value(enumeration, s->cursor.at, *length = ts_peek_word(s).length);
  *length = strcspn(s->cursor.at + 1, "\"\n") + 2;
  return s->cursor.at[*length - 1] == '"' ? ts_enum_value(enumeration, s->cursor.at + 1, *length - 2) : -1;
}

int ts_parse_enum(ts_parser *p, const ts_enum *enumeration) {
  size_t length;
  int value = peek_enum(&p->s, enumeration, &length);
  if (value < 0)
    ts_scan_expected(&p->s, ts_enum_choices(p->scratch, enumeration));
  ts_skip(&p->s, length);
  return value;
}

// event ::= string | word ("::" word)?
static const ts_attr *parse_event(ts_parser *p) {
  const char *name = ts_scan_name(&p->s, "an event");
  if (ts_eat(&p->s, "::"))
    name = ts_format(p->ir->arena, "%s::%s", name, ts_scan_name(&p->s, "an event"));
  return ts_string_attr(p->ir, name);
}

// `%v` or `%v : type`.
static ts_value *parse_typed_value(ts_parser *p) {
  ts_loc loc = ts_here(&p->s);
  ts_value *value = ts_parse_value(p);
  if (ts_eat(&p->s, ":"))
    ts_expect_type(p, value, ts_parse_type(p), loc);
  return value;
}

// list ::= "[" (integer | value (":" type)?),* "]"
void ts_parse_list(ts_parser *p, ts_op *op, const char *name, const char *closing) {
  ts_mixed items[TS_LONGEST_LIST];
  int count = 0;
  TS_EACH_ITEM(&p->s, closing) {
    if (count == TS_LONGEST_LIST)
      ts_scan_fail(&p->s, ts_here(&p->s), "`%s` has more than %d entries", name, TS_LONGEST_LIST);
    items[count++] =
        ts_peek(&p->s) == '%' ? (ts_mixed){true, parse_typed_value(p)} : ts_mixed_constant(ts_scan_int(&p->s));
  }
  ts_set_list(op, name, items, count);
}

static const ts_attr *parse_bare_int(ts_parser *p, const ts_slot *slot) {
  const ts_type *type = slot->type && slot->type->kind == TS_TYPE_INDEX ? slot->type : ts_int_type(p->ir, 64);
  return ts_int_attr(p->ir, type, ts_scan_int(&p->s));
}

static const ts_attr *parse_slot_attr(ts_parser *p, const ts_slot *slot) {
  ts_scanner *s = &p->s;
  if (slot->shape && slot->shape->list_depth) {
    const ts_attr *attr = ts_parse_attr(p, NULL);
    return attr->kind == TS_ATTR_SYMBOL ? ts_array_attr(p->ir, &attr, 1) : attr;
  }
  switch (slot->form) {
  case TS_FORM_INT:
  case TS_FORM_MIXED:
  case TS_FORM_SSA: return parse_bare_int(p, slot);
  case TS_FORM_ENUM: return ts_int_attr(p->ir, ts_int_type(p->ir, 32), ts_parse_enum(p, slot->enumeration));
  case TS_FORM_NAME: return ts_string_attr(p->ir, ts_scan_symbol(s));
  case TS_FORM_REF: return ts_symbol_attr(p->ir, ts_scan_symbol(s));
  case TS_FORM_DEVICE: return ts_string_attr(p->ir, ts_scan_name(s, "a device name"));
  case TS_FORM_TYPE: return ts_type_attr(p->ir, ts_parse_type(p));
  case TS_FORM_CHANNEL: return ts_peek(s) == '@' ? ts_symbol_attr(p->ir, ts_scan_symbol(s)) : parse_bare_int(p, slot);
  case TS_FORM_TRACE_VALUE: return ts_sees_number(s) ? parse_bare_int(p, slot) : parse_event(p);
  case TS_FORM_EVENT: {
    ts_expect(s, "<");
    const ts_attr *event = parse_event(p);
    ts_expect(s, ">");
    return event;
  }
  default: return ts_parse_attr(p, NULL);
  }
}

void ts_parse_slot(ts_parser *p, ts_op *op, const ts_slot *slot) {
  ts_scanner *s = &p->s;
  if (slot->form == TS_FORM_LIST) {
    ts_expect(s, "[");
    ts_parse_list(p, op, slot->name, "]");
  } else if (slot->many) {
    for (bool more = ts_peek(s) == '%'; more; more = ts_eat(s, ","))
      ts_parse_operand(p, op, slot->name);
  } else if (!slot->form || (ts_takes_operands(slot) && ts_peek(s) == '%')) {
    ts_add_operand(op, slot->name, slot->form == TS_FORM_MIXED ? parse_typed_value(p) : ts_parse_value(p));
  } else {
    ts_set_attr(op, slot->name, parse_slot_attr(p, slot));
  }
}

static bool sees_slot(const ts_scanner *s, const ts_slot *slot) {
  size_t length;
  if (slot->shape && slot->shape->list_depth)
    return ts_peek(s) == '[' || ts_peek(s) == '#';
  switch (slot->form) {
  case TS_FORM_NONE: return ts_peek(s) == '%';
  case TS_FORM_MIXED:
  case TS_FORM_SSA: return ts_peek(s) == '%' || ts_sees_number(s);
  case TS_FORM_ENUM: return peek_enum(s, slot->enumeration, &length) >= 0;
  case TS_FORM_NAME:
  case TS_FORM_REF: return ts_peek(s) == '@';
  case TS_FORM_STRING: return ts_peek(s) == '"';
  case TS_FORM_RECORD: return ts_peek(s) == '<' || ts_peek(s) == '#';
  default: return ts_sees_number(s);
  }
}

// Several groups may start with a comma, so what follows it decides.
static bool sees_group(ts_scanner *s, const ts_step *first) {
  if (first->kind == TS_STEP_SLOT)
    return sees_slot(s, first->slot);
  ts_cursor start = s->cursor;
  bool seen = *first->text == ',' ? ts_eat(s, ",") && sees_group(s, first + 1) : ts_sees(s, first->text);
  s->cursor = start;
  return seen;
}

static void parse_operand_types(ts_parser *p, ts_op *op, const ts_slot *slot) {
  ts_loc loc = ts_here(&p->s);
  const ts_type *room[4];
  ts_type_list types = {room, 0, TS_COUNT(room)};
  if (!slot->many)
    room[types.count++] = ts_parse_type(p);
  else if (ts_sees_type(p))
    ts_parse_types(p, &types);
  if (!slot->form || !ts_has_attr(op, slot->name))
    ts_expect_operand_types(p, op, slot->name, types.items, (int)types.count, loc);
}

static void parse_result_types(ts_parser *p, ts_op *op) {
  do
    ts_add_result(op, ts_parse_type(p));
  while (ts_signature_of(op)->result == TS_CLASS_MANY && ts_eat(&p->s, ","));
}

// Gives the operands of that name, or all of them, their types, and the op its results.
static void parse_functional_type(ts_parser *p, ts_op *op, const char *name) {
  ts_loc loc = ts_here(&p->s);
  const ts_type *type = ts_parse_type(p);
  if (type->kind != TS_TYPE_FUNCTION)
    ts_scan_fail(&p->s, loc, "expected `(operand types) -> result types`, but found %s", type->text);
  ts_expect_operand_types(p, op, name, type->inputs, type->input_count, loc);
  for (int i = 0; i < type->result_count; i++)
    ts_add_result(op, type->results[i]);
}

// successor ::= ^block ("(" value,* (":" type,*)? ")")?
int ts_parse_successor(ts_parser *p, ts_op *op, const ts_slot *operands) {
  ts_add_successor(op, ts_parse_block_use(p));
  if (!operands || !ts_eat(&p->s, "("))
    return 0;
  int first = op->operand_count;
  ts_parse_slot(p, op, operands);
  ts_operands passed = {op->operands ? op->operands + first : NULL, op->operand_count - first};
  if (ts_eat(&p->s, ":")) {
    ts_loc loc = ts_here(&p->s);
    ts_type_list types = {0};
    if (ts_sees_type(p))
      ts_parse_types(p, &types);
    expect_types(p, passed, types.items, (int)types.count, loc);
  }
  ts_expect(&p->s, ")");
  return passed.count;
}

static void parse_step(ts_parser *p, ts_op *op, const ts_step *step) {
  ts_scanner *s = &p->s;
  switch (step->kind) {
  case TS_STEP_LITERAL: ts_expect(s, step->text); break;
  case TS_STEP_SLOT: ts_parse_slot(p, op, step->slot); break;
  case TS_STEP_SUCCESSOR: ts_parse_successor(p, op, step->slot); break;
  case TS_STEP_TYPE: parse_operand_types(p, op, step->slot); break;
  case TS_STEP_RESULT_TYPE: parse_result_types(p, op); break;
  case TS_STEP_FUNCTIONAL: parse_functional_type(p, op, step->slot->name); break;
  case TS_STEP_ATTRS: ts_parse_attr_dict(p, op); break;
  case TS_STEP_REGION: ts_parse_region(p, ts_add_region(op)); break;
  case TS_STEP_CUSTOM: step->custom->parse(p, op); break;
  case TS_STEP_COMMON_TYPE: {
    ts_loc loc = ts_here(s);
    const ts_type *type = ts_parse_type(p);
    for (int i = 0; i < op->operand_count; i++)
      ts_expect_type(p, ts_operand(op, i), type, loc);
    break;
  }
  case TS_STEP_KEYWORD_ATTRS:
    if (ts_eat(s, "attributes"))
      ts_parse_attr_dict(p, op);
    break;
  case TS_STEP_REGIONS:
    for (bool more = ts_peek(s) == '{'; more; more = ts_eat(s, ","))
      ts_parse_region(p, ts_add_region(op));
    break;
  default: break;
  }
}

void ts_parse_custom_form(ts_parser *p, ts_op *op) {
  const ts_signature *signature = ts_signature_of(op);
  for (const ts_step *step = signature->steps; step->kind != TS_STEP_END; step++) {
    if (step->kind != TS_STEP_OPTIONAL && step->kind != TS_STEP_OLD)
      parse_step(p, op, step);
    else if (!sees_group(&p->s, step + 1))
      step += step->length;
  }
  const ts_type *implied = signature->result == TS_CLASS_FORWARDED ? ts_operand(op, 0)->type : ts_implied_result(op);
  while (implied && op->result_count < (signature->result == TS_CLASS_PAIR ? 2 : 1))
    ts_add_result(op, implied);
}

// How many operands a slot takes whatever the others do, or -1 if it takes what they leave.
static int fixed_share(const ts_op *op, const ts_slot *slot) {
  const ts_attr *attr = slot->form ? ts_get_attr(op, slot->name) : NULL;
  if (slot->form != TS_FORM_LIST)
    return attr ? 0 : slot->optional ? -1 : 1;
  int dynamic = 0;
  for (int i = 0; attr && attr->kind == TS_ATTR_ARRAY && i < attr->count; i++)
    dynamic += attr->items[i]->kind == TS_ATTR_INT && attr->items[i]->integer == TS_DYNAMIC;
  return dynamic;
}

// The generic form lists operands without names, and splits a mixed integer into `static_x` and the operands `x`.
static void name_operands(ts_parser *p, ts_op *op) {
  const ts_signature *signature = ts_signature_of(op);
  const ts_slot *end = signature->slots + signature->slot_count;
  const ts_attr *segments = ts_get_attr(op, "operandSegmentSizes");
  ts_set_attr(op, "operandSegmentSizes", NULL);
  int64_t spare = op->operand_count;
  for (const ts_slot *slot = signature->slots; slot < end; slot++) {
    const char *split_name = slot->form >= TS_FORM_MIXED ? ts_format(p->scratch, "static_%s", slot->name) : NULL;
    if (split_name && ts_has_attr(op, split_name)) {
      ts_set_attr(op, slot->name, ts_get_attr(op, split_name));
      ts_set_attr(op, split_name, NULL);
    }
    spare -= ts_takes_operands(slot) ? TS_MAX(fixed_share(op, slot), 0) : 0;
  }
  int next = 0, segment = 0;
  for (const ts_slot *slot = signature->slots; slot < end; slot++) {
    if (!ts_takes_operands(slot))
      continue;
    const ts_attr *given = segments && segments->kind == TS_ATTR_ARRAY ? ts_item(segments, segment++) : NULL;
    int64_t share = given && given->kind == TS_ATTR_INT ? given->integer : fixed_share(op, slot);
    if (share < 0)
      spare -= share = slot->many ? TS_MAX(spare, 0) : spare > 0;
    for (; share > 0 && next < op->operand_count; share--)
      op->operands[next++].name = slot->name;
  }
  if (next < op->operand_count)
    ts_scan_fail(&p->s, op->loc, "%s takes %d operand%s here, not %d", ts_op_name(op), next, ts_plural(next),
                 op->operand_count);
}

// generic ::= "(" value,* ")" ("[" ^block,* "]")? ("<" dictionary ">")? ("(" region,* ")")? dictionary? ":" type
void ts_parse_generic_form(ts_parser *p, ts_op *op) {
  ts_scanner *s = &p->s;
  ts_expect(s, "(");
  ts_parse_operands(p, op, "", ")");
  if (ts_eat(s, "["))
    TS_EACH_ITEM(s, "]")
      ts_add_successor(op, ts_parse_block_use(p));
  if (ts_eat(s, "<")) {
    ts_parse_attr_dict(p, op);
    ts_expect(s, ">");
  }
  if (ts_eat(s, "("))
    TS_EACH_ITEM(s, ")")
      ts_parse_region(p, ts_add_region(op));
  ts_parse_attr_dict(p, op);
  ts_expect(s, ":");
  parse_functional_type(p, op, NULL);
  name_operands(p, op);
}
