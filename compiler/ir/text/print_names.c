// A region's values are named before anything in it is printed, so that inner names never take an outer one.
#include "compiler/ir/text/printer.h"
#include "compiler/ir/text/scanner.h"

#include <inttypes.h>

static const char *claim(ts_printer *printer, const char *wanted) {
  if (!wanted || !*wanted || ts_is_digit(*wanted))
    return ts_format(printer->scratch, "%d", printer->next_number++);
  char *base = ts_strdup(printer->scratch, wanted), *name = base;
  for (char *at = base; *at; at++)
    *at = (char)(ts_starts_word(*at) || ts_is_digit(*at) ? *at : '_');
  while (ts_map_get_name(&printer->taken, name)) {
    void **suffix = ts_map_slot_name(printer->scratch, &printer->suffixes, base);
    *suffix = (void *)((uintptr_t)*suffix + 1);
    name = ts_format(printer->scratch, "%s_%" PRIuPTR, base, (uintptr_t)*suffix);
  }
  *ts_map_slot_name(printer->scratch, &printer->taken, name) = name;
  TS_PUSH(printer->scratch, &printer->in_scope, name);
  return name;
}

void ts_forget_names(ts_printer *printer, size_t keep) {
  while (printer->in_scope.count > keep)
    *ts_map_slot_name(printer->scratch, &printer->taken, printer->in_scope.items[--printer->in_scope.count]) = NULL;
}

static const char *wanted_name(ts_printer *printer, const ts_value *value) {
  const ts_op *op = value->op;
  if (value->name || !op)
    return value->name;
  if (op->kind == TS_OP_AIE_TILE)
    return ts_format(printer->scratch, "tile_%d_%d", (int)ts_get_int(op, "col", 0), (int)ts_get_int(op, "row", 0));
  return ts_symbol_name(op);
}

const char *ts_value_name(ts_printer *printer, const ts_value *value) {
  const char **name = &printer->value_names[value->id];
  return *name ? *name : (*name = claim(printer, wanted_name(printer, value)));
}

ts_literal *ts_literal_of(ts_printer *printer, const ts_op *op, const ts_slot *slot) {
  const ts_attr *attr = slot->form == TS_FORM_SSA ? ts_get_attr(op, slot->name) : NULL;
  if (!attr || attr->kind != TS_ATTR_INT)
    return NULL;
  int64_t widest = strcmp(slot->shape->name, "ssa64") ? UINT32_MAX : INT32_MAX;
  const ts_type *type = ts_int_type(op->ir, attr->integer < INT32_MIN || attr->integer > widest ? 64 : 32);
  ts_literal wanted = {op->block, type, ts_wrap_int(type, attr->integer)};
  ts_literal *literal = ts_map_get(&printer->literals, &wanted, offsetof(ts_literal, name));
  if (literal)
    return literal;
  literal = ts_memdup(printer->scratch, &wanted, sizeof wanted);
  literal->name = claim(printer, ts_format(printer->scratch, "c%" PRId64 "_%s", wanted.integer, type->text));
  return *ts_map_slot(printer->scratch, &printer->literals, literal, offsetof(ts_literal, name)) = literal;
}

void ts_name_values(ts_printer *printer, const ts_op *op) {
  const ts_signature *signature = ts_signature_of(op);
  for (int i = 0; i < signature->slot_count; i++)
    ts_literal_of(printer, op, &signature->slots[i]);
  for (int i = 0; i < op->result_count; i++)
    ts_value_name(printer, op->results[i]);
}

void ts_name_region(ts_printer *printer, const ts_region *region) {
  int number = 0;
  TS_EACH_BLOCK(block, region) {
    printer->block_numbers[block->id] = number++;
    for (int i = 0; i < block->argument_count; i++)
      ts_value_name(printer, block->arguments[i]);
    TS_EACH_OP(op, block)
      ts_name_values(printer, op);
  }
}
