// The pieces of tosa's and linalg's syntax that a row of the op table cannot describe.
#include "compiler/ir/text/custom.h"
#include "compiler/ir/text/parser.h"
#include "compiler/ir/text/printer.h"

static const struct { const char *keyword, *name; } groups[] = {{"ins", "inputs"}, {"outs", "outputs"}};

static void parse_types_of(ts_parser *p, ts_op *op, const char *name) {
  ts_loc loc = ts_here(&p->s);
  ts_type_list types = {0};
  if (ts_sees_type(p))
    ts_parse_types(p, &types);
  ts_expect_operand_types(p, op, name, types.items, (int)types.count, loc);
}

static void print_types_of(ts_printer *printer, ts_operands operands) {
  for (int i = 0; i < operands.count; i++) {
    ts_put(printer->out, i ? "," : "");
    ts_print_type(printer, operands.uses[i].value->type);
  }
}

// ins-outs ::= ("ins" "(" values ":" types ")")? ("outs" "(" values ":" types ")")? ("attrs" "=" dictionary)?
static void parse_ins_outs(ts_parser *p, ts_op *op) {
  for (size_t i = 0; i < TS_COUNT(groups); i++)
    if (ts_eat(&p->s, groups[i].keyword)) {
      ts_expect(&p->s, "(");
      ts_parse_slot(p, op, ts_slot_of(op, groups[i].name));
      ts_eat(&p->s, ":");
      parse_types_of(p, op, groups[i].name);
      ts_expect(&p->s, ")");
    }
  if (ts_eat(&p->s, "attrs")) {
    ts_expect(&p->s, "=");
    ts_parse_attr_dict(p, op);
  }
}

static void print_ins_outs(ts_printer *printer, const ts_op *op) {
  for (size_t i = 0; i < TS_COUNT(groups); i++) {
    ts_operands operands = ts_get_operands(op, groups[i].name);
    if (!operands.count)
      continue;
    ts_print_token(printer, groups[i].keyword);
    ts_print_token(printer, "(");
    ts_print_values(printer, operands);
    ts_print_token(printer, ":");
    print_types_of(printer, operands);
    ts_print_token(printer, ")");
  }
}

static void parse_indexing_maps(ts_parser *p, ts_op *op) {
  if (!ts_eat(&p->s, "indexing_maps"))
    return;
  ts_expect(&p->s, "=");
  ts_set_attr(op, "indexing_maps", ts_parse_attr(p, NULL));
}

static void print_indexing_maps(ts_printer *printer, const ts_op *op) {
  if (!ts_has_attr(op, "indexing_maps"))
    return;
  ts_print_token(printer, "indexing_maps =");
  ts_print_bare_attr(printer, ts_get_attr(op, "indexing_maps"), 0);
}

// cond-if ::= ("(" (%argument "=" value),* ")")? (":" type ("(" types ")")?)?
// Each branch names its arguments again in its label.
static void parse_cond_if(ts_parser *p, ts_op *op) {
  ts_scanner *s = &p->s;
  if (ts_eat(s, "("))
    TS_EACH_ITEM(s, ")") {
      ts_scan_id(s, '%');
      ts_expect(s, "=");
      ts_parse_operand(p, op, "inputs");
    }
  if (!ts_eat(s, ":"))
    return;
  parse_types_of(p, op, "condition");
  if (ts_eat(s, "(")) {
    parse_types_of(p, op, "inputs");
    ts_expect(s, ")");
  }
}

static void print_cond_if(ts_printer *printer, const ts_op *op) {
  ts_operands inputs = ts_get_operands(op, "inputs");
  for (int i = 0; i < inputs.count; i++) {
    ts_putf(printer->out, "%s%%input%d =", i ? ", " : " (", i);
    ts_print_value(printer, inputs.uses[i].value);
  }
  ts_put(printer->out, inputs.count ? ") :" : " :");
  ts_print_type(printer, ts_operand(op, 0)->type);
  ts_put(printer->out, inputs.count ? " (" : "");
  print_types_of(printer, inputs);
  ts_put(printer->out, inputs.count ? ")" : "");
}

const ts_custom_syntax ts_tensor_syntax[] = {
    {"ins_outs", parse_ins_outs, print_ins_outs, ""},
    {"indexing_maps", parse_indexing_maps, print_indexing_maps, "indexing_maps"},
    {"cond_if", parse_cond_if, print_cond_if, ""},
    {0},
};
