// Affine maps and sets, and the subscripts of affine.load and affine.store.
#include "compiler/ir/text/parser.h"

enum { MOST_VARIABLES = 64 };

// A variable has a name in a map, and is a value in a subscript.
typedef struct {
  ts_word name;
  ts_value *value;
} variable;

typedef struct {
  ts_parser *p;
  bool of_values;
  variable variables[2][MOST_VARIABLES]; // dimensions, then symbols
  int counts[2];
  TS_VEC(const ts_affine *) results;
} affine_parser;

static const ts_affine *leaf(ts_ir *ir, ts_affine_kind kind, int64_t value) {
  return ts_memdup(ir->arena, &(ts_affine){kind, 1, value}, sizeof(ts_affine));
}

static bool varies(const ts_affine *expr) {
  return expr->kind == TS_AFFINE_DIM || (expr->lhs && (varies(expr->lhs) || varies(expr->rhs)));
}

static const ts_affine *combine(affine_parser *a, ts_affine_kind kind, const ts_affine *lhs, const ts_affine *rhs) {
  ts_scanner *s = &a->p->s;
  if (kind == TS_AFFINE_MUL && lhs->kind == TS_AFFINE_CONSTANT && rhs->kind != TS_AFFINE_CONSTANT)
    return combine(a, kind, rhs, lhs);
  if (kind != TS_AFFINE_ADD && varies(rhs) && (kind != TS_AFFINE_MUL || varies(lhs)))
    ts_scan_fail(s, s->cursor.last_end,
                 "this is not affine: a factor or divisor must be made of constants and symbols");
  ts_affine node = {kind, TS_MAX(lhs->depth, rhs->depth) + 1, 0, lhs, rhs};
  if (node.depth > TS_MAX_NESTING)
    ts_scan_limit(s, s->cursor.last_end, "this expression is more than %d deep", TS_MAX_NESTING);
  return ts_memdup(a->p->ir->arena, &node, sizeof node);
}

static const ts_affine *negated(affine_parser *a, const ts_affine *expr) {
  ts_ir *ir = a->p->ir;
  return expr->kind == TS_AFFINE_CONSTANT ? leaf(ir, TS_AFFINE_CONSTANT, -expr->value)
                                          : combine(a, TS_AFFINE_MUL, expr, leaf(ir, TS_AFFINE_CONSTANT, -1));
}

static int add_variable(affine_parser *a, bool is_symbol, variable added) {
  if (a->counts[is_symbol] == MOST_VARIABLES)
    ts_scan_fail(&a->p->s, ts_here(&a->p->s), "an affine map has at most %d dimensions in tilesim", MOST_VARIABLES);
  a->variables[is_symbol][a->counts[is_symbol]] = added;
  return a->counts[is_symbol]++;
}

static const ts_affine *parse_variable(affine_parser *a) {
  ts_scanner *s = &a->p->s;
  ts_loc loc = ts_here(s);
  bool marked = a->of_values && ts_eat(s, "symbol");
  if (marked)
    ts_expect(s, "(");
  variable seen = a->of_values ? (variable){{""}, ts_parse_value(a->p)} : (variable){ts_scan_word(s, "an expression")};
  if (marked)
    ts_expect(s, ")");
  for (int is_symbol = marked; is_symbol <= (marked || !a->of_values); is_symbol++)
    for (int i = 0; i < a->counts[is_symbol]; i++) {
      variable known = a->variables[is_symbol][i];
      if (known.value == seen.value && known.name.length == seen.name.length &&
          !memcmp(known.name.text, seen.name.text, seen.name.length))
        return leaf(a->p->ir, is_symbol ? TS_AFFINE_SYMBOL : TS_AFFINE_DIM, i);
    }
  if (!a->of_values)
    ts_scan_fail(s, loc, "`%.*s` is not a dimension or symbol of this map", TS_WORD(seen.name));
  return leaf(a->p->ir, marked ? TS_AFFINE_SYMBOL : TS_AFFINE_DIM, add_variable(a, marked, seen));
}

static const ts_affine *parse_sum(affine_parser *a);

// factor ::= "-" factor | "(" sum ")" | integer | variable
static const ts_affine *parse_factor(affine_parser *a) {
  ts_scanner *s = &a->p->s;
  const ts_affine *expr;
  ts_descend(a->p);
  if (ts_eat(s, "-")) {
    expr = negated(a, parse_factor(a));
  } else if (ts_eat(s, "(")) {
    expr = parse_sum(a);
    ts_expect(s, ")");
  } else {
    expr = ts_is_digit(ts_peek(s)) ? leaf(a->p->ir, TS_AFFINE_CONSTANT, ts_scan_int(s)) : parse_variable(a);
  }
  a->p->depth--;
  return expr;
}

// product ::= factor (("*" | "mod" | "floordiv" | "ceildiv") factor)*
static const ts_affine *parse_product(affine_parser *a) {
  const ts_affine *expr = parse_factor(a);
  for (ts_affine_kind kind = TS_AFFINE_MUL; kind <= TS_AFFINE_CEILDIV; kind++)
    if (ts_eat(&a->p->s, ts_affine_operator(kind))) {
      expr = combine(a, kind, expr, parse_factor(a));
      kind = TS_AFFINE_ADD;
    }
  return expr;
}

// sum ::= product (("+" | "-") product)*
static const ts_affine *parse_sum(affine_parser *a) {
  const ts_affine *expr = parse_product(a);
  for (bool minus; (minus = ts_eat(&a->p->s, "-")) || ts_eat(&a->p->s, "+");) {
    const ts_affine *term = parse_product(a);
    expr = combine(a, TS_AFFINE_ADD, expr, minus ? negated(a, term) : term);
  }
  return expr;
}

// constraint ::= sum (">=" | "<=" | "==") sum
static bool parse_constraint(affine_parser *a) {
  ts_scanner *s = &a->p->s;
  const ts_affine *lhs = parse_sum(a);
  bool is_equality = ts_eat(s, "=="), is_reversed = !is_equality && ts_eat(s, "<=");
  if (!is_equality && !is_reversed)
    ts_expect(s, ">=");
  const ts_affine *rhs = parse_sum(a), *larger = is_reversed ? rhs : lhs, *smaller = is_reversed ? lhs : rhs;
  bool is_zero = smaller->kind == TS_AFFINE_CONSTANT && !smaller->value;
  TS_PUSH(a->p->ir->arena, &a->results, is_zero ? larger : combine(a, TS_AFFINE_ADD, larger, negated(a, smaller)));
  return is_equality;
}

static const ts_attr *map_attr(ts_ir *ir, ts_attr_kind kind, ts_affine_map map) {
  return ts_new_attr(ir, (ts_attr){kind, .map = ts_memdup(ir->arena, &map, sizeof map)});
}

static const ts_attr *finish(const affine_parser *a, ts_attr_kind kind, const bool *is_equality) {
  return map_attr(a->p->ir, kind,
                  (ts_affine_map){a->counts[0], a->counts[1], (int)a->results.count, a->results.items, is_equality});
}

// map ::= "<" "(" name,* ")" ("[" name,* "]")? ("->" "(" sum,* | ":" "(" constraint,*) ")" ">"
const ts_attr *ts_parse_affine_map(ts_parser *p, bool is_set) {
  ts_scanner *s = &p->s;
  affine_parser a = {p};
  TS_VEC(bool) equalities = {0};
  ts_expect(s, "<");
  ts_expect(s, "(");
  TS_EACH_ITEM(s, ")")
    add_variable(&a, false, (variable){ts_scan_word(s, "a dimension")});
  if (ts_eat(s, "["))
    TS_EACH_ITEM(s, "]")
      add_variable(&a, true, (variable){ts_scan_word(s, "a symbol")});
  ts_expect(s, is_set ? ":" : "->");
  ts_expect(s, "(");
  TS_EACH_ITEM(s, ")") {
    if (is_set)
      TS_PUSH(p->ir->arena, &equalities, parse_constraint(&a));
    else
      TS_PUSH(p->ir->arena, &a.results, parse_sum(&a));
  }
  ts_expect(s, ">");
  return finish(&a, is_set ? TS_ATTR_SET : TS_ATTR_MAP, equalities.items);
}

const ts_attr *ts_parse_affine_indices(ts_parser *p, ts_value_list *operands) {
  affine_parser a = {p, .of_values = true};
  ts_expect(&p->s, "[");
  TS_EACH_ITEM(&p->s, "]")
    TS_PUSH(p->ir->arena, &a.results, parse_sum(&a));
  for (int is_symbol = 0; is_symbol < 2; is_symbol++)
    for (int i = 0; i < a.counts[is_symbol]; i++)
      TS_PUSH(p->scratch, operands, a.variables[is_symbol][i].value);
  return finish(&a, TS_ATTR_MAP, NULL);
}

const ts_attr *ts_single_result_map(ts_ir *ir, ts_affine_kind kind, int64_t value) {
  const ts_affine **results = TS_NEW(ir->arena, const ts_affine *);
  *results = leaf(ir, kind, value);
  return map_attr(ir, TS_ATTR_MAP, (ts_affine_map){kind == TS_AFFINE_DIM, kind == TS_AFFINE_SYMBOL, 1, results});
}
