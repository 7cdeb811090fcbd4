// The pieces of the standard dialects' syntax that a row of the op table cannot describe.
#include "compiler/dialects/switch.h"
#include "compiler/ir/text/custom.h"
#include "compiler/ir/text/parser.h"
#include "compiler/ir/text/printer.h"

// Functions, constants and globals.

static void parse_arguments(ts_parser *p, ts_op *op) {
  (void)op;
  if (ts_peek(&p->s) == '(')
    ts_parse_arguments(p);
}

static void print_arguments(ts_printer *printer, const ts_op *op) { ts_print_arguments(printer, ts_body(op)); }

static bool sees_named_arguments(ts_scanner *s) {
  ts_cursor start = s->cursor;
  bool named = ts_eat(s, "(") && ts_peek(s) == '%';
  s->cursor = start;
  return named;
}

// function ::= visibility? @name (arguments | "(" type,* ")") ("->" result-types)? ("attributes" dictionary)? region?
static void parse_function(ts_parser *p, ts_op *op) {
  ts_scanner *s = &p->s;
  ts_type_list inputs = {0}, results = {0};
  if (ts_sees(s, "private") || ts_sees(s, "public") || ts_sees(s, "nested"))
    ts_set_string(op, "sym_visibility", ts_scan_name(s, ""));
  ts_set_string(op, "sym_name", ts_scan_symbol(s));
  if (ts_peek(s) != '(')
    ts_scan_expected(s, "`(`");
  if (sees_named_arguments(s))
    ts_parse_arguments(p);
  else
    ts_parse_result_types(p, &inputs);
  TS_EACH(argument, &p->arguments)
    TS_PUSH(p->scratch, &inputs, argument->type);
  if (ts_eat(s, "->"))
    ts_parse_result_types(p, &results);
  const ts_type *type = ts_function_type(p->ir, inputs.items, (int)inputs.count, results.items, (int)results.count);
  ts_set_attr(op, "function_type", ts_type_attr(p->ir, type));
  if (ts_eat(s, "attributes"))
    ts_parse_attr_dict(p, op);
  ts_region *body = ts_add_region(op);
  if (ts_peek(s) == '{' && !ts_sees(s, "{-#"))
    ts_parse_region(p, body);
  p->arguments.count = 0;
}

static void print_type_list(ts_printer *printer, const ts_type *const *types, int count) {
  ts_print_token(printer, "(");
  for (int i = 0; i < count; i++) {
    ts_put(printer->out, i ? "," : "");
    ts_print_type(printer, types[i]);
  }
  ts_print_token(printer, ")");
}

static void print_function(ts_printer *printer, const ts_op *op) {
  const ts_type *type = ts_get_type(op, "function_type");
  if (ts_has_attr(op, "sym_visibility"))
    ts_print_token(printer, ts_get_text(op, "sym_visibility"));
  ts_print_slot(printer, op, ts_slot_of(op, "sym_name"));
  if (ts_body(op))
    ts_print_arguments(printer, ts_body(op));
  else
    print_type_list(printer, type->inputs, type->input_count);
  if (type->result_count) {
    ts_print_token(printer, "->");
    print_type_list(printer, type->results, type->result_count);
  }
  ts_print_attr_dict(printer, op, "attributes");
  if (ts_body(op))
    ts_print_region(printer, op->regions[0]);
}

static void parse_constant(ts_parser *p, ts_op *op) {
  ts_loc loc = ts_here(&p->s);
  const ts_attr *value = ts_parse_attr(p, NULL);
  if (value->kind != TS_ATTR_INT && value->kind != TS_ATTR_FLOAT && value->kind != TS_ATTR_DENSE)
    ts_scan_fail(&p->s, loc, "a constant is an integer, a float or dense<...>");
  ts_set_attr(op, "value", value);
  ts_add_result(op, value->type);
}

static void print_constant(ts_printer *printer, const ts_op *op) {
  ts_print_bare_attr(printer, ts_get_attr(op, "value"), 0);
}

static void parse_constant_keyword(ts_parser *p, ts_op *op) {
  ts_set_attr(op, "constant", ts_eat(&p->s, "constant") ? ts_unit_attr() : NULL);
}

static void print_constant_keyword(ts_printer *printer, const ts_op *op) {
  ts_put(printer->out, ts_has_attr(op, "constant") ? " constant" : "");
}

static const ts_type *memory_type(const ts_op *op) {
  return op->result_count ? ts_result(op)->type : ts_get_type(op, "type");
}

// initial-value ::= ("=" (dense | "uninitialized"))?
static void parse_initial_value(ts_parser *p, ts_op *op) {
  if (ts_eat(&p->s, "="))
    ts_set_attr(op, "initial_value",
                ts_eat(&p->s, "uninitialized") ? ts_unit_attr() : ts_parse_attr(p, memory_type(op)));
}

static void print_initial_value(ts_printer *printer, const ts_op *op) {
  const ts_attr *value = ts_get_attr(op, "initial_value");
  if (!value)
    return;
  const ts_type *memory = memory_type(op);
  ts_print_token(printer, "=");
  if (value->kind == TS_ATTR_UNIT)
    ts_print_token(printer, "uninitialized");
  else
    ts_print_bare_attr(printer, value,
                       value->type ==
                               ts_shaped_type(op->ir, TS_TYPE_TENSOR, memory->element, memory->rank, memory->shape)
                           ? TS_ELIDE_TYPE
                           : 0);
}

// Arithmetic.

static const struct {
  const char *keyword, *attr, *record;
} flag_kinds[] = {{"overflow", "overflowFlags", "arith.overflow"}, {"fastmath", "fastmath", "arith.fastmath"}};

// flags ::= "exact"? (("overflow" | "fastmath") "<" word,* ">")?
static void parse_flags(ts_parser *p, ts_op *op) {
  if (ts_eat(&p->s, "exact"))
    ts_set_attr(op, "isExact", ts_unit_attr());
  for (size_t i = 0; i < TS_COUNT(flag_kinds); i++)
    if (ts_eat(&p->s, flag_kinds[i].keyword)) {
      if (ts_peek(&p->s) != '<')
        ts_scan_expected(&p->s, "`<`");
      ts_attr flags = *ts_parse_attr(p, NULL);
      flags.text = flag_kinds[i].record;
      ts_set_attr(op, flag_kinds[i].attr, ts_new_attr(p->ir, flags));
    }
}

static void print_flags(ts_printer *printer, const ts_op *op) {
  ts_put(printer->out, ts_has_attr(op, "isExact") && ts_slot_of(op, "isExact") ? " exact" : "");
  for (size_t i = 0; i < TS_COUNT(flag_kinds); i++) {
    const ts_attr *flags = ts_slot_of(op, flag_kinds[i].attr) ? ts_get_attr(op, flag_kinds[i].attr) : NULL;
    if (!flags || flags->kind != TS_ATTR_RECORD ||
        (flags->count == 1 && flags->items[0]->kind == TS_ATTR_WORD && !strcmp(flags->items[0]->text, "none")))
      continue;
    ts_print_token(printer, flag_kinds[i].keyword);
    ts_print_attr_as(flags, TS_ELIDE_PREFIX, printer->out);
  }
}

// select-types ::= (condition-type ",")? type
static void parse_select_types(ts_parser *p, ts_op *op) {
  ts_loc loc = ts_here(&p->s);
  const ts_type *first = ts_parse_type(p), *second = ts_eat(&p->s, ",") ? ts_parse_type(p) : NULL;
  const ts_type *type = second ? second : first, *types[] = {second ? first : ts_int_type(p->ir, 1), type, type};
  ts_expect_operand_types(p, op, NULL, types, TS_COUNT(types), loc);
  ts_add_result(op, type);
}

static void print_select_types(ts_printer *printer, const ts_op *op) {
  ts_value *values[] = {ts_operand(op, 0), ts_result(op)};
  bool shaped = ts_is_shaped(values[0]->type);
  ts_print_types_of(printer, values + !shaped, 1 + shaped);
}

// Structured control flow.

// arrow-results ::= ("->" result-types)?
static void parse_arrow_results(ts_parser *p, ts_op *op) {
  ts_type_list types = {0};
  if (ts_eat(&p->s, "->"))
    ts_parse_result_types(p, &types);
  TS_EACH(type, &types)
    ts_add_result(op, *type);
}

static void print_arrow_results(ts_printer *printer, const ts_op *op) {
  if (!op->result_count)
    return;
  ts_print_token(printer, "-> (");
  ts_print_types_of(printer, op->results, op->result_count);
  ts_put(printer->out, ") ");
}

static void parse_bare_results(ts_parser *p, ts_op *op) {
  if (!ts_eat(&p->s, "->"))
    return;
  do
    ts_add_result(op, ts_parse_type(p));
  while (ts_eat(&p->s, ","));
}

static void print_bare_results(ts_printer *printer, const ts_op *op) {
  if (op->result_count)
    ts_print_token(printer, "->");
  ts_print_types_of(printer, op->results, op->result_count);
}

// assignments ::= "(" (%argument "=" value),* ")"
static void parse_assignments(ts_parser *p, ts_op *op) {
  ts_expect(&p->s, "(");
  TS_EACH_ITEM(&p->s, ")") {
    ts_parse_argument_name(p, NULL);
    ts_expect(&p->s, "=");
    ts_parse_operand(p, op, "inits");
  }
}

static void type_assignments(ts_parser *p, ts_op *op, const ts_type *const *types, int count, ts_loc loc) {
  ts_expect_operand_types(p, op, "inits", types, count, loc);
  for (int i = 0; i < count; i++)
    p->arguments.items[p->arguments.count - count + i].type = types[i];
}

static void print_assignments(ts_printer *printer, const ts_op *op) {
  ts_operands inits = ts_get_operands(op, "inits");
  const ts_block *body = ts_body(op);
  ts_print_token(printer, "(");
  for (int i = 0; i < inits.count; i++) {
    ts_put(printer->out, i ? "," : "");
    ts_print_value(printer, body->arguments[body->argument_count - inits.count + i]);
    ts_print_token(printer, "=");
    ts_print_value(printer, inits.uses[i].value);
  }
  ts_print_token(printer, ")");
  printer->arguments_shown = true;
}

// iter-args ::= ("iter_args" assignments "->" result-types)?
static void parse_iter_args(ts_parser *p, ts_op *op) {
  if (!ts_eat(&p->s, "iter_args"))
    return;
  parse_assignments(p, op);
  ts_loc loc = ts_here(&p->s);
  ts_type_list types = {0};
  ts_expect(&p->s, "->");
  ts_parse_result_types(p, &types);
  type_assignments(p, op, types.items, (int)types.count, loc);
  TS_EACH(type, &types)
    ts_add_result(op, *type);
}

static void print_iter_args(ts_printer *printer, const ts_op *op) {
  printer->arguments_shown = true;
  if (!op->result_count)
    return;
  ts_print_token(printer, "iter_args");
  print_assignments(printer, op);
  print_arrow_results(printer, op);
}

static const char *const bound_keywords[] = {"=", "to", "step"};
static const char *const bound_names[] = {"lowerBound", "upperBound", "step"};

// scf-for ::= "unsigned"? %variable "=" value "to" value "step" value iter-args (":" type)?
static void parse_scf_for(ts_parser *p, ts_op *op) {
  ts_scanner *s = &p->s;
  if (ts_eat(s, "unsigned"))
    ts_set_attr(op, "unsignedCmp", ts_unit_attr());
  ts_parse_argument_name(p, NULL);
  for (int i = 0; i < 3; i++) {
    ts_expect(s, bound_keywords[i]);
    ts_parse_operand(p, op, bound_names[i]);
  }
  parse_iter_args(p, op);
  const ts_type *type = p->arguments.items[0].type = ts_eat(s, ":") ? ts_parse_type(p) : ts_index_type(p->ir);
  for (int i = 0; i < 3; i++)
    ts_expect_type(p, ts_operand(op, i), type, op->loc);
}

static void print_scf_for(ts_printer *printer, const ts_op *op) {
  const ts_value *variable = ts_body(op)->arguments[0];
  ts_put(printer->out, ts_has_attr(op, "unsignedCmp") ? " unsigned" : "");
  ts_print_value(printer, variable);
  for (int i = 0; i < 3; i++) {
    ts_print_token(printer, bound_keywords[i]);
    ts_print_value(printer, ts_operand(op, i));
  }
  print_iter_args(printer, op);
  if (variable->type->kind == TS_TYPE_INDEX)
    return;
  ts_print_token(printer, ":");
  ts_print_type(printer, variable->type);
}

static void parse_else(ts_parser *p, ts_op *op) {
  ts_region *region = ts_add_region(op);
  if (ts_eat(&p->s, "else"))
    ts_parse_region(p, region);
}

static void print_else(ts_printer *printer, const ts_op *op) {
  if (!op->regions[1]->first)
    return;
  ts_print_token(printer, "else");
  ts_print_region(printer, op->regions[1]);
}

// scf-while ::= assignments? ":" function-type
static void parse_scf_while(ts_parser *p, ts_op *op) {
  if (ts_peek(&p->s) == '(')
    parse_assignments(p, op);
  ts_expect(&p->s, ":");
  ts_loc loc = ts_here(&p->s);
  const ts_type *type = ts_parse_type(p);
  if (type->kind != TS_TYPE_FUNCTION)
    ts_scan_fail(&p->s, loc, "expected `(argument types) -> result types`, but found %s", type->text);
  type_assignments(p, op, type->inputs, type->input_count, loc);
  for (int i = 0; i < type->result_count; i++)
    ts_add_result(op, type->results[i]);
}

static void print_scf_while(ts_printer *printer, const ts_op *op) {
  ts_put_char(printer->out, ' ');
  print_assignments(printer, op);
  ts_print_token(printer, ": (");
  ts_print_types_of(printer, ts_body(op)->arguments, ts_body(op)->argument_count);
  ts_put(printer->out, ") -> (");
  ts_print_types_of(printer, op->results, op->result_count);
  ts_put_char(printer->out, ')');
}

// switch-regions ::= ("case" integer region)* "default" region
static void parse_switch_regions(ts_parser *p, ts_op *op) {
  TS_VEC(int64_t) cases = {0};
  ts_region *otherwise = ts_add_region(op);
  while (ts_eat(&p->s, "case")) {
    TS_PUSH(p->scratch, &cases, ts_scan_int(&p->s));
    ts_parse_region(p, ts_add_region(op));
    if (!op->regions[cases.count]->first)
      ts_add_block(op->regions[cases.count]);
  }
  ts_expect(&p->s, "default");
  ts_parse_region(p, otherwise);
  ts_set_attr(op, "cases", ts_ints_attr(p->ir, 64, cases.items, (int)cases.count));
}

static void print_switch_regions(ts_printer *printer, const ts_op *op) {
  for (int i = 1; i <= op->region_count; i++) {
    ts_print_line_break(printer);
    ts_print_token(printer, i < op->region_count ? "case" : "default");
    if (i < op->region_count)
      ts_print_int(printer, ts_int_item(ts_get_attr(op, "cases"), i - 1));
    ts_print_region(printer, op->regions[i % op->region_count]);
  }
}

// switch-cases ::= "[" "default" ":" successor ("," integer ":" successor)* "]"
static void parse_switch_cases(ts_parser *p, ts_op *op) {
  ts_scanner *s = &p->s;
  const ts_type *type = ts_operand(op, 0)->type;
  if (!ts_is_integer(type) || type->bits > 64)
    ts_scan_fail(s, op->loc, "tilesim reads a cf.switch on an integer of up to 64 bits, not on %s", type->text);
  ts_expect(s, "[");
  ts_expect(s, "default");
  ts_expect(s, ":");
  ts_parse_successor(p, op, ts_slot_of(op, "defaultOperands"));
  ts_text values = {p->scratch};
  TS_VEC(int64_t) shares = {0};
  while (ts_eat(s, ",")) {
    int64_t value = ts_number_value(p, ts_scan_number(s), type).integer;
    ts_put_bytes(&values, &value, ts_type_bytes(type));
    ts_expect(s, ":");
    int64_t share = ts_parse_successor(p, op, ts_slot_of(op, "caseOperands"));
    TS_PUSH(p->scratch, &shares, share);
  }
  ts_expect(s, "]");
  int64_t count = (int64_t)shares.count;
  if (count)
    ts_set_attr(op, "case_values",
                ts_dense_attr(p->ir, ts_shaped_type(p->ir, TS_TYPE_VECTOR, type, 1, &count), values.items));
  ts_set_attr(op, "case_operand_segments", ts_ints_attr(p->ir, 32, shares.items, (int)count));
}

static void print_switch_cases(ts_printer *printer, const ts_op *op) {
  const ts_switch_case *cases = ts_switch_cases(printer->scratch, op);
  ts_print_token(printer, "[default:");
  ts_print_successor(printer, op->successors[0], ts_get_operands(op, "defaultOperands"));
  for (int i = 0; i < ts_switch_case_count(op); i++) {
    ts_print_token(printer, ",");
    ts_print_int(printer, cases[i].value);
    ts_put_char(printer->out, ':');
    ts_print_successor(printer, cases[i].target, cases[i].passed);
  }
  ts_print_token(printer, "]");
}

// loop-nest ::= "(" %variable,* ")" ("=" list "to" list "step" list | "in" list)
static void parse_loop_nest(ts_parser *p, ts_op *op) {
  ts_scanner *s = &p->s;
  ts_expect(s, "(");
  TS_EACH_ITEM(s, ")")
    ts_parse_argument_name(p, ts_index_type(p->ir));
  bool normalised = ts_eat(s, "in");
  for (int i = 0; i < 3; i++) {
    if (normalised && i != 1) {
      ts_mixed *same = TS_NEW_ARRAY(p->scratch, ts_mixed, p->arguments.count);
      for (size_t j = 0; j < p->arguments.count; j++)
        same[j] = ts_mixed_constant(i != 0);
      ts_set_list(op, bound_names[i], same, (int)p->arguments.count);
      continue;
    }
    if (!normalised)
      ts_expect(s, bound_keywords[i]);
    ts_expect(s, "(");
    if (op->kind == TS_OP_SCF_PARALLEL)
      ts_parse_operands(p, op, bound_names[i], ")");
    else
      ts_parse_list(p, op, bound_names[i], ")");
  }
}

// Affine ops.

// map-operands ::= "(" value,* ")" ("[" value,* "]")?
static void parse_operands_of_map(ts_parser *p, ts_op *op, const char *name) {
  ts_expect(&p->s, "(");
  ts_parse_operands(p, op, name, ")");
  if (ts_eat(&p->s, "["))
    ts_parse_operands(p, op, name, "]");
}

static void print_operands_of_map(ts_printer *printer, const ts_affine_map *map, ts_operands operands) {
  ts_print_token(printer, "(");
  ts_print_values(printer, (ts_operands){operands.uses, map->dim_count});
  ts_print_token(printer, map->symbol_count ? ")[" : ")");
  if (!map->symbol_count)
    return;
  ts_print_values(printer, (ts_operands){operands.uses + map->dim_count, map->symbol_count});
  ts_print_token(printer, "]");
}

static void parse_map_operands(ts_parser *p, ts_op *op) { parse_operands_of_map(p, op, "operands"); }

static void print_map_operands(ts_printer *printer, const ts_op *op) {
  const ts_attr *map = ts_get_attr(op, op->kind == TS_OP_AFFINE_IF ? "condition" : "map");
  print_operands_of_map(printer, map->map, ts_get_operands(op, "operands"));
}

static const struct {
  const char *keyword, *combiner, *map, *operands;
} affine_bounds[] = {{"=", "max", "lowerBoundMap", "lowerBoundOperands"},
                     {"to", "min", "upperBoundMap", "upperBoundOperands"}};

// affine-for ::= %variable "=" bound "to" bound ("step" integer)? iter-args
// bound ::= integer | value | ("max" | "min")? map map-operands
static void parse_affine_for(ts_parser *p, ts_op *op) {
  ts_scanner *s = &p->s;
  ts_parse_argument_name(p, ts_index_type(p->ir));
  for (size_t i = 0; i < TS_COUNT(affine_bounds); i++) {
    ts_expect(s, affine_bounds[i].keyword);
    ts_eat(s, affine_bounds[i].combiner);
    const ts_attr *map;
    if (ts_peek(s) == '%') {
      map = ts_single_result_map(p->ir, TS_AFFINE_SYMBOL, 0);
      ts_parse_operand(p, op, affine_bounds[i].operands);
    } else if (ts_sees_number(s)) {
      map = ts_single_result_map(p->ir, TS_AFFINE_CONSTANT, ts_scan_int(s));
    } else {
      map = ts_parse_attr(p, NULL);
      parse_operands_of_map(p, op, affine_bounds[i].operands);
    }
    ts_set_attr(op, affine_bounds[i].map, map);
  }
  ts_set_attr(op, "step", ts_int_attr(p->ir, ts_index_type(p->ir), ts_eat(s, "step") ? ts_scan_int(s) : 1));
  parse_iter_args(p, op);
}

static void print_affine_for(ts_printer *printer, const ts_op *op) {
  ts_print_value(printer, ts_body(op)->arguments[0]);
  for (size_t i = 0; i < TS_COUNT(affine_bounds); i++) {
    const ts_attr *attr = ts_get_attr(op, affine_bounds[i].map);
    ts_operands operands = ts_get_operands(op, affine_bounds[i].operands);
    const ts_affine *only = attr->map->count == 1 ? attr->map->results[0] : NULL;
    ts_print_token(printer, affine_bounds[i].keyword);
    if (only && only->kind == TS_AFFINE_CONSTANT && !operands.count) {
      ts_print_int(printer, only->value);
    } else if (only && only->kind == TS_AFFINE_SYMBOL && operands.count == 1) {
      ts_print_values(printer, operands);
    } else {
      if (!only)
        ts_print_token(printer, affine_bounds[i].combiner);
      ts_print_bare_attr(printer, attr, 0);
      print_operands_of_map(printer, attr->map, operands);
    }
  }
  if (ts_get_int(op, "step", 1) != 1) {
    ts_print_token(printer, "step");
    ts_print_int(printer, ts_get_int(op, "step", 1));
  }
  print_iter_args(printer, op);
}

static void parse_affine_indices(ts_parser *p, ts_op *op) {
  ts_value_list operands = {0};
  ts_set_attr(op, "map", ts_parse_affine_indices(p, &operands));
  TS_EACH(operand, &operands)
    ts_add_operand(op, "indices", *operand);
}

static void print_affine_indices(ts_printer *printer, const ts_op *op) {
  const ts_affine_map *map = ts_get_attr(op, "map")->map;
  ts_operands operands = ts_get_operands(op, "indices");
  const char **names = TS_NEW_ARRAY(printer->scratch, const char *, operands.count);
  for (int i = 0; i < operands.count; i++)
    names[i] = ts_format(printer->scratch, i < map->dim_count ? "%%%s" : "symbol(%%%s)",
                         ts_value_name(printer, operands.uses[i].value));
  ts_print_token(printer, "[");
  ts_print_affine_results(map, names, printer->out);
  ts_print_token(printer, "]");
}

const ts_custom_syntax ts_standard_syntax[] = {
    {"arguments", parse_arguments, print_arguments, ""},
    {"function", parse_function, print_function, "sym_name sym_visibility function_type"},
    {"constant", parse_constant, print_constant, "value"},
    {"constant_keyword", parse_constant_keyword, print_constant_keyword, "constant"},
    {"initial_value", parse_initial_value, print_initial_value, "initial_value"},
    {"flags", parse_flags, print_flags, "overflowFlags fastmath isExact"},
    {"select_types", parse_select_types, print_select_types, ""},
    {"bare_results", parse_bare_results, print_bare_results, ""},
    {"arrow_results", parse_arrow_results, print_arrow_results, ""},
    {"scf_for", parse_scf_for, print_scf_for, "unsignedCmp"},
    {"else", parse_else, print_else, ""},
    {"scf_while", parse_scf_while, print_scf_while, ""},
    {"switch_regions", parse_switch_regions, print_switch_regions, "cases"},
    {"switch_cases", parse_switch_cases, print_switch_cases, "case_values case_operand_segments"},
    {"loop_nest", parse_loop_nest, NULL, ""},
    {"map_operands", parse_map_operands, print_map_operands, ""},
    {"affine_for", parse_affine_for, print_affine_for, "lowerBoundMap upperBoundMap step"},
    {"affine_indices", parse_affine_indices, print_affine_indices, "map"},
    {0},
};
