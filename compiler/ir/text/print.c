// Ops, by the syntax in their row of the op table.
#include "compiler/ir/text/custom.h"
#include "compiler/ir/text/printer.h"
#include "compiler/ir/text/scanner.h"

#include <stdlib.h>

static char last_char(const ts_printer *printer) {
  return (char)(printer->out->count ? printer->out->items[printer->out->count - 1] : '\n');
}

// Brackets hug what they hold, and an opening one hugs what it follows unless that is an operator.
static void space_before(ts_printer *printer, char next) {
  char last = last_char(printer);
  bool follows_arrow = last == '>' && printer->out->count > 1 && printer->out->items[printer->out->count - 2] == '-';
  bool hugs = strchr("([<", next) ? !strchr(",:=", last) && !follows_arrow : strchr(")]>,", next) != NULL;
  if (!hugs && !strchr(" \n([<", last))
    ts_put_char(printer->out, ' ');
}

void ts_print_token(ts_printer *printer, const char *token) {
  space_before(printer, *token);
  ts_put(printer->out, token);
}

void ts_print_int(ts_printer *printer, int64_t value) {
  space_before(printer, '0');
  ts_put_int(printer->out, value);
}

void ts_print_enum(ts_printer *printer, const ts_enum *enumeration, int64_t value) {
  int length = 0;
  const char *word = ts_enum_word(enumeration, value, &length);
  space_before(printer, 'a');
  if (!word)
    ts_put_int(printer->out, value);
  else if (memchr(word, '-', length))
    ts_put_string(printer->out, word, length);
  else
    ts_put_bytes(printer->out, word, length);
}

static void print_name(ts_printer *printer, const char *name) {
  ts_print_token(printer, "%");
  ts_put(printer->out, name);
}

void ts_print_value(ts_printer *printer, const ts_value *value) { print_name(printer, ts_value_name(printer, value)); }

void ts_print_values(ts_printer *printer, ts_operands operands) {
  for (int i = 0; i < operands.count; i++) {
    ts_put(printer->out, i ? "," : "");
    ts_print_value(printer, operands.uses[i].value);
  }
}

void ts_print_type(ts_printer *printer, const ts_type *type) {
  space_before(printer, 'a');
  ts_put(printer->out, type->text);
}

void ts_print_types_of(ts_printer *printer, ts_value *const *values, int count) {
  for (int i = 0; i < count; i++) {
    ts_put(printer->out, i ? "," : "");
    ts_print_type(printer, values[i]->type);
  }
}

static void print_operand_types(ts_printer *printer, ts_operands operands) {
  for (int i = 0; i < operands.count; i++) {
    ts_put(printer->out, i ? "," : "");
    ts_print_type(printer, operands.uses[i].value->type);
  }
}

void ts_print_bare_attr(ts_printer *printer, const ts_attr *attr, unsigned elisions) {
  space_before(printer, 'a');
  ts_print_attr_as(attr, elisions, printer->out);
}

// An operand in a list or in place of an integer shows its type unless it is the usual one.
static void print_typed_value(ts_printer *printer, const ts_op *op, const ts_value *value, int usual_bits) {
  ts_print_value(printer, value);
  bool is_aie = !strncmp(ts_op_name(op), "aie", 3);
  if (value->type == (is_aie ? ts_int_type(op->ir, usual_bits) : ts_index_type(op->ir)))
    return;
  ts_print_token(printer, ":");
  ts_print_type(printer, value->type);
}

static void print_list(ts_printer *printer, const ts_op *op, const ts_attr *list, ts_operands operands) {
  ts_print_token(printer, "[");
  for (int i = 0, next = 0; i < ts_count(list); i++) {
    ts_put(printer->out, i ? "," : "");
    if (ts_int_item(list, i) == TS_DYNAMIC && next < operands.count)
      print_typed_value(printer, op, operands.uses[next++].value, 64);
    else
      ts_print_int(printer, ts_int_item(list, i));
  }
  ts_print_token(printer, "]");
}

// `Enum::NAME` is bare, and any other event is a string.
static void put_event(ts_text *out, const char *event) {
  const char *colons = strstr(event, "::"), *name = colons ? colons + 2 : "";
  bool bare = colons && ts_starts_word(*event) && ts_starts_word(*name);
  for (const char *at = event; bare && *at; at++)
    bare = ts_continues_word(*at) || at == colons || at == colons + 1;
  if (bare)
    ts_put(out, event);
  else
    ts_put_string(out, event, strlen(event));
}

static void print_slot_attr(ts_printer *printer, const ts_slot *slot, const ts_attr *attr) {
  if (slot->form == TS_FORM_ENUM) {
    ts_print_enum(printer, slot->enumeration, attr->integer);
  } else if (attr->kind == TS_ATTR_INT && slot->form != TS_FORM_DEPTHS && slot->form != TS_FORM_BOOL) {
    ts_print_int(printer, attr->integer);
  } else if (slot->form == TS_FORM_NAME || slot->form == TS_FORM_DEVICE) {
    space_before(printer, 'a');
    ts_put(printer->out, slot->form == TS_FORM_NAME ? "@" : "");
    ts_put_name(printer->out, attr->text);
  } else if (slot->form == TS_FORM_EVENT) {
    ts_print_token(printer, "<");
    put_event(printer->out, attr->text);
    ts_print_token(printer, ">");
  } else if (slot->form == TS_FORM_TRACE_VALUE) {
    space_before(printer, 'a');
    put_event(printer->out, attr->text);
  } else {
    ts_print_bare_attr(printer, attr, TS_ELIDE_PREFIX | (slot->form == TS_FORM_DEPTHS ? 0 : TS_ELIDE_TYPE));
  }
}

void ts_print_slot(ts_printer *printer, const ts_op *op, const ts_slot *slot) {
  ts_operands operands = ts_get_operands(op, slot->name);
  const ts_attr *attr = slot->form ? ts_get_attr(op, slot->name) : NULL;
  const ts_literal *literal = ts_literal_of(printer, op, slot);
  if (slot->form == TS_FORM_LIST)
    print_list(printer, op, attr, operands);
  else if (literal)
    print_name(printer, literal->name);
  else if (attr)
    print_slot_attr(printer, slot, attr);
  else if (slot->form == TS_FORM_MIXED && operands.count)
    print_typed_value(printer, op, operands.uses->value, 32);
  else
    ts_print_values(printer, operands);
}

// In a dictionary an attribute has the type or prefix that upstream expects of it.
static void put_dict_value(ts_text *out, const ts_op *op, const ts_slot *slot, const ts_attr *attr) {
  int length = 0;
  const char *word =
      slot && slot->form == TS_FORM_ENUM ? ts_enum_word(slot->enumeration, attr->integer, &length) : NULL;
  const char *prefix = slot && slot->shape ? slot->shape->prefix : NULL;
  if (word && slot->enumeration->record) {
    ts_putf(out, "#%s<%.*s>", slot->enumeration->record, length, word);
  } else if (prefix) {
    ts_put(out, prefix);
    ts_print_attr_as(attr, TS_ELIDE_PREFIX, out);
    ts_put(out, strchr(prefix, '<') ? ">" : "");
  } else if (slot && attr->kind == TS_ATTR_INT && (slot->type || slot->form == TS_FORM_BOOL)) {
    const ts_type *type = slot->type ? slot->type : ts_int_type(op->ir, 1);
    ts_print_attr(&(ts_attr){TS_ATTR_INT, .type = type, .integer = attr->integer}, out);
  } else {
    ts_print_attr(attr, out);
  }
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const ts_named_attr *)a)->name, ((const ts_named_attr *)b)->name);
}

void ts_print_attr_dict(ts_printer *printer, const ts_op *op, const char *keyword) {
  ts_named_attr room[16];
  TS_VEC(ts_named_attr) left = {room, 0, TS_COUNT(room)};
  for (int i = 0; i < op->attr_count; i++) {
    const ts_slot *slot = ts_slot_of(op, op->attrs[i].name);
    if (!slot || !slot->shown || !slot->form)
      TS_PUSH(printer->scratch, &left, op->attrs[i]);
  }
  if (!left.count)
    return;
  qsort(left.items, left.count, sizeof *left.items, by_name);
  if (keyword)
    ts_print_token(printer, keyword);
  ts_print_token(printer, "{");
  TS_EACH(attr, &left) {
    ts_put(printer->out, attr == left.items ? "" : ", ");
    ts_put_name(printer->out, attr->name);
    if (attr->value->kind == TS_ATTR_UNIT)
      continue;
    ts_put(printer->out, " = ");
    put_dict_value(printer->out, op, ts_slot_of(op, attr->name), attr->value);
  }
  ts_put_char(printer->out, '}');
}

void ts_print_arguments(ts_printer *printer, const ts_block *block) {
  ts_print_token(printer, "(");
  for (int i = 0; block && i < block->argument_count; i++) {
    ts_put(printer->out, i ? "," : "");
    ts_print_value(printer, block->arguments[i]);
    ts_put_char(printer->out, ':');
    ts_print_type(printer, block->arguments[i]->type);
  }
  ts_print_token(printer, ")");
  printer->arguments_shown = true;
}

static void print_label(ts_printer *printer, const ts_block *block) {
  ts_print_token(printer, "^bb");
  ts_put_int(printer->out, printer->block_numbers[block->id]);
}

void ts_print_line_break(ts_printer *printer) { ts_putf(printer->out, "\n%*s", 2 * printer->indent, ""); }

static void print_op(ts_printer *printer, const ts_op *op, bool on_new_line);

void ts_print_region(ts_printer *printer, const ts_region *region) {
  size_t outer_names = printer->in_scope.count;
  int next_region = printer->next_region;
  bool arguments_shown = printer->arguments_shown;
  ts_name_region(printer, region);
  ts_print_token(printer, "{");
  TS_EACH_BLOCK(block, region) {
    if (block->prev || (block->argument_count && !arguments_shown) || (!block->first && block->next)) {
      ts_print_line_break(printer);
      print_label(printer, block);
      if (block->argument_count)
        ts_print_arguments(printer, block);
      ts_put_char(printer->out, ':');
    }
    printer->indent++;
    TS_EACH_OP(op, block)
      if (op->kind != ts_signature_of(region->op)->ends || op->operand_count || op->attr_count || op->next ||
          (region->index && !op->prev))
        print_op(printer, op, true);
    printer->indent--;
  }
  ts_print_line_break(printer);
  ts_put_char(printer->out, '}');
  ts_forget_names(printer, outer_names);
  printer->arguments_shown = false;
  printer->next_region = next_region;
}

static bool group_is_present(const ts_op *op, const ts_step *step) {
  while (!step->slot)
    step++;
  return (step->slot->form && ts_has_attr(op, step->slot->name)) || ts_get_operand(op, step->slot->name);
}

void ts_print_successor(ts_printer *printer, const ts_block *block, ts_operands operands) {
  print_label(printer, block);
  if (!operands.count)
    return;
  ts_print_token(printer, "(");
  ts_print_values(printer, operands);
  ts_print_token(printer, ":");
  print_operand_types(printer, operands);
  ts_print_token(printer, ")");
}

static void print_functional_type(ts_printer *printer, const ts_op *op, const ts_slot *slot) {
  bool bare = op->result_count == 1 && ts_result(op)->type->kind != TS_TYPE_FUNCTION;
  ts_print_token(printer, "(");
  print_operand_types(printer, ts_get_operands(op, slot->name));
  ts_put(printer->out, bare ? ") ->" : ") -> (");
  ts_print_types_of(printer, op->results, op->result_count);
  ts_put(printer->out, bare ? "" : ")");
}

static void print_steps(ts_printer *printer, const ts_op *op) {
  int next_successor = 0;
  printer->next_region = 0;
  printer->arguments_shown = false;
  for (const ts_step *step = ts_signature_of(op)->steps; step->kind != TS_STEP_END; step++) {
    const ts_literal *literal = step->kind == TS_STEP_TYPE ? ts_literal_of(printer, op, step->slot) : NULL;
    switch (step->kind) {
    case TS_STEP_OLD: step += step->length; break;
    case TS_STEP_OPTIONAL: step += group_is_present(op, step) ? 0 : step->length; break;
    case TS_STEP_SPACE: space_before(printer, 'a'); break;
    case TS_STEP_LITERAL: ts_print_token(printer, step->text); break;
    case TS_STEP_SLOT: ts_print_slot(printer, op, step->slot); break;
    case TS_STEP_SUCCESSOR:
      ts_print_successor(printer, op->successors[next_successor++],
                         step->slot ? ts_get_operands(op, step->slot->name) : (ts_operands){0});
      break;
    case TS_STEP_RESULT_TYPE: ts_print_types_of(printer, op->results, op->result_count); break;
    case TS_STEP_COMMON_TYPE: ts_print_type(printer, ts_operand(op, 0)->type); break;
    case TS_STEP_FUNCTIONAL: print_functional_type(printer, op, step->slot); break;
    case TS_STEP_ATTRS: ts_print_attr_dict(printer, op, NULL); break;
    case TS_STEP_KEYWORD_ATTRS: ts_print_attr_dict(printer, op, "attributes"); break;
    case TS_STEP_REGION: ts_print_region(printer, op->regions[printer->next_region++]); break;
    case TS_STEP_TYPE:
      if (literal)
        ts_print_type(printer, literal->type);
      else
        print_operand_types(printer, ts_get_operands(op, step->slot->name));
      break;
    case TS_STEP_REGIONS:
      for (int i = 0; i < op->region_count; i++) {
        ts_put(printer->out, i ? "," : "");
        ts_print_region(printer, op->regions[i]);
      }
      break;
    case TS_STEP_CUSTOM:
      if (step->custom->print)
        step->custom->print(printer, op);
      break;
    case TS_STEP_END: break;
    }
  }
}

static void print_op(ts_printer *printer, const ts_op *op, bool on_new_line) {
  const ts_signature *signature = ts_signature_of(op);
  if (on_new_line)
    ts_print_line_break(printer);
  for (int i = 0; i < signature->slot_count; i++) {
    ts_literal *literal = ts_literal_of(printer, op, &signature->slots[i]);
    if (!literal || literal->printed)
      continue;
    literal->printed = true;
    ts_putf(printer->out, "%%%s = arith.constant ", literal->name);
    ts_print_attr(&(ts_attr){TS_ATTR_INT, .type = literal->type, .integer = literal->integer}, printer->out);
    ts_print_line_break(printer);
  }
  for (int i = 0; i < op->result_count; i++) {
    ts_print_value(printer, op->results[i]);
    ts_put(printer->out, i == op->result_count - 1 ? " = " : ",");
  }
  if (ts_has_trait(op, TS_TRAIT_QUOTED))
    ts_put_string(printer->out, ts_op_name(op), strlen(ts_op_name(op)));
  else
    ts_put(printer->out, op->kind == TS_OP_BUILTIN_MODULE ? "module" : ts_op_name(op));
  size_t outer_names = printer->in_scope.count; // an op's syntax may name the arguments of its regions
  print_steps(printer, op);
  ts_forget_names(printer, outer_names);
}

void ts_print(const ts_op *op, ts_text *out) {
  ts_arena scratch = {0};
  ts_printer printer = {out, &scratch, .value_names = TS_NEW_ARRAY(&scratch, const char *, op->ir->value_count),
                        .block_numbers = TS_NEW_ARRAY(&scratch, int, op->ir->block_count)};
  ts_name_values(&printer, op);
  print_op(&printer, op, false);
  ts_put_char(out, '\n');
  ts_arena_free(&scratch);
}
