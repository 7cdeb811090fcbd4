// The pieces of the aie dialect's syntax that a row of the op table cannot describe.
#include "compiler/dialects/aie.h"
#include "compiler/ir/text/custom.h"
#include "compiler/ir/text/parser.h"
#include "compiler/ir/text/printer.h"

#include <inttypes.h>

static void parse_named_slot(ts_parser *p, ts_op *op, const char *name) { ts_parse_slot(p, op, ts_slot_of(op, name)); }

// coordinates ::= "(" (integer | "?") "," (integer | "?") ")"
static void parse_coordinates(ts_parser *p, ts_op *op) {
  ts_expect(&p->s, "(");
  if (!ts_eat(&p->s, "?"))
    parse_named_slot(p, op, "col");
  ts_expect(&p->s, ",");
  if (!ts_eat(&p->s, "?"))
    parse_named_slot(p, op, "row");
  ts_expect(&p->s, ")");
}

static void print_coordinates(ts_printer *printer, const ts_op *op) {
  for (int i = 0; i < 2; i++) {
    const ts_attr *coordinate = ts_get_attr(op, i ? "row" : "col");
    ts_print_token(printer, i ? "," : "(");
    if (coordinate)
      ts_print_int(printer, coordinate->integer);
    else
      ts_print_token(printer, "?");
  }
  ts_print_token(printer, ")");
}

// Older BDs: ("," offset ("," len)?)? (">" "," integer)? ("," dimensions ("," padding)?)? ("," "pad_value" "="
// integer)?
static void parse_positional_bd(ts_parser *p, ts_op *op) {
  static const char *const numbers[] = {"offset", "len"}, *const lists[] = {"dimensions", "pad_dimensions"};
  ts_scanner *s = &p->s;
  for (size_t number = 0, list = 0; ts_peek(s) == ',' || ts_peek(s) == '>';) {
    bool closes_2023_form = ts_eat(s, ">");
    ts_expect(s, ",");
    if (closes_2023_form) {
      if (!ts_eat(s, "A") && (ts_sees(s, "B") || ts_scan_int(s)))
        ts_scan_fail(s, op->loc, "tilesim does not model the B buffer of a double-buffered BD");
    } else if (ts_eat(s, "pad_value")) {
      ts_expect(s, "=");
      parse_named_slot(p, op, "pad_value");
    } else if (ts_peek(s) == '[' && list < TS_COUNT(lists)) {
      ts_set_attr(op, lists[list++], ts_parse_attr(p, NULL));
    } else if (number < TS_COUNT(numbers) && !list) {
      parse_named_slot(p, op, numbers[number++]);
    } else {
      ts_scan_expected(s, "`[<size = ..., stride = ...>]`");
    }
  }
}

static const char *const via_arrays[] = {"via_ingress_bundles", "via_ingress_channels", "via_egress_bundles",
                                         "via_egress_channels"};
static const char *const via_separators[] = {":", ":", "->", ":"};

static const ts_enum *bundles(void) { return ts_enum_named("bundle", strlen("bundle")); }

// vias ::= ("via" "(" (value ":" bundle ":" channel "->" bundle ":" channel),* ")")?
static void parse_vias(ts_parser *p, ts_op *op) {
  ts_scanner *s = &p->s;
  TS_VEC(int64_t) arrays[TS_COUNT(via_arrays)] = {0};
  if (!ts_eat(s, "via"))
    return;
  ts_expect(s, "(");
  TS_EACH_ITEM(s, ")") {
    ts_parse_operand(p, op, "vias");
    for (size_t i = 0; i < TS_COUNT(arrays); i++) {
      ts_expect(s, via_separators[i]);
      int64_t number = i % 2 ? ts_scan_int(s) : ts_parse_enum(p, bundles());
      TS_PUSH(p->scratch, &arrays[i], TS_MAX(-1, TS_MIN(number, INT32_MAX)));
    }
  }
  for (size_t i = 0; i < TS_COUNT(arrays) && arrays[i].count; i++)
    ts_set_attr(op, via_arrays[i], ts_ints_attr(p->ir, 32, arrays[i].items, (int)arrays[i].count));
}

static void print_vias(ts_printer *printer, const ts_op *op) {
  ts_operands vias = ts_get_operands(op, "vias");
  for (int via = 0; via < vias.count; via++) {
    ts_print_token(printer, via ? "," : "via (");
    ts_print_value(printer, vias.uses[via].value);
    for (size_t i = 0; i < TS_COUNT(via_arrays); i++) {
      int64_t number = ts_int_item(ts_get_attr(op, via_arrays[i]), via);
      ts_print_token(printer, via_separators[i]);
      if (i % 2)
        ts_print_int(printer, number);
      else
        ts_print_enum(printer, bundles(), number);
    }
  }
  ts_put(printer->out, vias.count ? ")" : "");
}

// fifo-ends ::= value ("dimensionsToStream" dims)? "," "{" (value ("dimensionsFromStream" dims)?),* "}"
static void parse_fifo_ends(ts_parser *p, ts_op *op) {
  ts_scanner *s = &p->s;
  ts_parse_operand(p, op, "producerTile");
  if (ts_eat(s, "dimensionsToStream") || ts_eat(s, "toStream"))
    parse_named_slot(p, op, "dimensionsToStream");
  ts_expect(s, ",");
  ts_expect(s, "{");
  ts_attr_list walks = {0};
  bool any = false;
  TS_EACH_ITEM(s, "}") {
    ts_parse_operand(p, op, "consumerTiles");
    bool has_walk = ts_eat(s, "dimensionsFromStream") || ts_eat(s, "fromStream");
    TS_PUSH(p->scratch, &walks, has_walk ? ts_parse_attr(p, NULL) : ts_array_attr(p->ir, NULL, 0));
    any |= has_walk;
  }
  if (any)
    ts_set_attr(op, "dimensionsFromStreamPerConsumer", ts_list_attr(p, &walks));
}

static void print_fifo_ends(ts_printer *printer, const ts_op *op) {
  for (int end = 0; end < op->operand_count; end++) {
    const ts_attr *walk = end ? ts_item(ts_get_attr(op, "dimensionsFromStreamPerConsumer"), end - 1)
                              : ts_get_attr(op, "dimensionsToStream");
    ts_putf(printer->out, "%s%%%s", end == 1 ? ", {" : end ? ", " : "", ts_value_name(printer, ts_operand(op, end)));
    if (!ts_count(walk))
      continue;
    ts_print_token(printer, end ? "dimensionsFromStream" : "dimensionsToStream");
    ts_print_bare_attr(printer, walk, TS_ELIDE_PREFIX);
  }
  ts_put_char(printer->out, '}');
}

// fifo-contents ::= ("=" "[" dense,* "]")?
static void parse_fifo_contents(ts_parser *p, ts_op *op) {
  const ts_type *type = ts_get_type(op, "elemType");
  if (ts_eat(&p->s, "="))
    ts_set_attr(op, "initValues", ts_parse_attr(p, type ? type->element : NULL));
}

static void print_fifo_contents(ts_printer *printer, const ts_op *op) {
  if (!ts_has_attr(op, "initValues"))
    return;
  ts_print_token(printer, "=");
  ts_print_bare_attr(printer, ts_get_attr(op, "initValues"), 0);
}

// acquired ::= count ")" ":" (type,+ | subview-type)
static void parse_acquired(ts_parser *p, ts_op *op) {
  ts_scanner *s = &p->s;
  ts_loc loc = ts_here(s);
  int64_t count = ts_scan_int(s);
  ts_expect(s, ")");
  ts_expect(s, ":");
  do
    ts_add_result(op, ts_parse_type(p));
  while (ts_eat(s, ","));
  if (op->result_count == 1 && ts_result(op)->type->kind == TS_TYPE_SUBVIEW)
    ts_set_int(op, "size", count);
  else if (count != op->result_count)
    ts_scan_fail(s, loc, "this acquires %" PRId64 " objects but lists the types of %d; write one type for each", count,
                 op->result_count);
}

static void print_acquired(ts_printer *printer, const ts_op *op) {
  ts_print_int(printer, op->result_count);
  ts_put(printer->out, ") :");
  ts_print_types_of(printer, op->results, op->result_count);
}

// Older transfers start with a column and a row, as integers or values. The allocation always decided the tile.
static void parse_unused_tile(ts_parser *p, ts_op *op) {
  (void)op;
  ts_scanner *s = &p->s;
  for (int i = 0; i < 2; i++) {
    ts_cursor start = s->cursor;
    if (ts_peek(s) == '%')
      ts_scan_id(s, '%');
    else if (ts_sees_number(s))
      ts_scan_int(s);
    if (!ts_eat(s, ","))
      s->cursor = start;
  }
}

// In 2023 a transfer listed the types of all its operands, in parentheses.
static void parse_transfer_type(ts_parser *p, ts_op *op) {
  ts_loc loc = ts_here(&p->s);
  if (ts_peek(&p->s) == '(')
    ts_scan_balanced(&p->s);
  else
    ts_expect_type(p, ts_operand(op, 0), ts_parse_type(p), loc);
}

static void print_transfer_type(ts_printer *printer, const ts_op *op) {
  ts_print_type(printer, ts_operand(op, 0)->type);
}

const ts_custom_syntax ts_aie_syntax[] = {
    {"coordinates", parse_coordinates, print_coordinates, "col row"},
    {"positional_bd", parse_positional_bd, NULL, ""},
    {"unused_tile", parse_unused_tile, NULL, ""},
    {"transfer_type", parse_transfer_type, print_transfer_type, ""},
    {"vias", parse_vias, print_vias, "via_ingress_bundles via_ingress_channels via_egress_bundles via_egress_channels"},
    {"fifo_ends", parse_fifo_ends, print_fifo_ends, "dimensionsToStream dimensionsFromStreamPerConsumer"},
    {"fifo_contents", parse_fifo_contents, print_fifo_contents, "initValues"},
    {"acquired", parse_acquired, print_acquired, ""},
    {0},
};
