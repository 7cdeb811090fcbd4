#include "compiler/ir/text/parser.h"

#include <stdlib.h>

enum { WIDEST_INTEGER = 4096 };
#define MOST_ELEMENTS (INT64_C(1) << 40)

// Bits in one block: 8 or 16 mantissas of a byte each, and a shared exponent.
static const struct {
  const char *name;
  int bits;
} block_floats[] = {{"v8bfp16ebs8", 72}, {"v16bfp16ebs16", 136}};

// integer-type ::= ("i" | "si" | "ui") digit+
static int integer_bits(ts_word word) {
  size_t start = word.length && (*word.text == 's' || *word.text == 'u') ? 2 : 1;
  if (word.length <= start || word.length > start + 8 || word.text[start - 1] != 'i')
    return -1;
  int bits = 0;
  for (size_t i = start; i < word.length; i++) {
    if (!ts_is_digit(word.text[i]))
      return -1;
    bits = bits * 10 + word.text[i] - '0';
  }
  return bits;
}

bool ts_sees_type(const ts_parser *p) {
  static const char *const words[] = {"memref", "index", "f32", "bf16", "f16", "f64", "vector", "tensor", "none"};
  ts_word word = ts_peek_word(&p->s);
  for (size_t i = 0; word.length && i < TS_COUNT(words); i++)
    if (ts_word_is(word, words[i]))
      return true;
  return integer_bits(word) >= 0 || ts_peek(&p->s) == '!' || ts_peek(&p->s) == '(';
}

static int64_t parse_size(ts_scanner *s) { return ts_eat(s, "?") ? TS_DYNAMIC : ts_scan_int(s); }

// shape ::= "*" "x" | ((digit+ | "?") "x")*
static void parse_shape(ts_scanner *s, ts_type *type, int64_t *shape) {
  if (ts_eat(s, "*"))
    type->rank = TS_UNRANKED;
  while (type->rank == TS_UNRANKED || ts_is_digit(ts_peek(s)) || ts_peek(s) == '?') {
    if (type->rank == TS_MAX_RANK)
      ts_scan_limit(s, ts_here(s), "this shape has more than %d dimensions", TS_MAX_RANK);
    if (type->rank != TS_UNRANKED) {
      char *end = (char *)s->cursor.at + 1;
      shape[type->rank++] = ts_peek(s) == '?' ? TS_DYNAMIC : strtoll(s->cursor.at, &end, 10);
      ts_skip(s, end - s->cursor.at);
    }
    if (ts_peek(s) != 'x')
      ts_scan_expected(s, "`x` after a dimension");
    ts_skip(s, 1);
    if (type->rank == TS_UNRANKED)
      break;
  }
}

// strided ::= "strided" "<" "[" size,* "]" ("," "offset" ":" size)? ">"
static void parse_strides(ts_scanner *s, ts_type *type, int64_t *strides) {
  ts_loc loc = ts_here(s);
  int count = 0;
  ts_expect(s, "<");
  ts_expect(s, "[");
  TS_EACH_ITEM(s, "]")
    strides[count++ % TS_MAX_RANK] = parse_size(s);
  if (count != type->rank)
    ts_scan_fail(s, loc, "this layout has %d strides for a memref of rank %d", count, type->rank);
  if (ts_eat(s, ",")) {
    ts_expect(s, "offset");
    ts_expect(s, ":");
    type->offset = parse_size(s);
  }
  ts_expect(s, ">");
  type->strides = strides;
}

// Adds `scale` times a sum of dimensions and constants to a layout. False if the expression is anything else.
static bool add_to_layout(const ts_affine *expr, int64_t scale, int64_t *strides, int64_t *offset) {
  int64_t *sum = expr->kind == TS_AFFINE_DIM ? &strides[expr->value] : offset;
  switch (expr->kind) {
  case TS_AFFINE_ADD:
    return add_to_layout(expr->lhs, scale, strides, offset) && add_to_layout(expr->rhs, scale, strides, offset);
  case TS_AFFINE_MUL:
    return expr->rhs->kind == TS_AFFINE_CONSTANT &&
           add_to_layout(expr->lhs, ts_saturating_mul(scale, expr->rhs->value), strides, offset);
  case TS_AFFINE_DIM:
  case TS_AFFINE_CONSTANT:
    *sum = ts_saturating_add(*sum, ts_saturating_mul(scale, expr->kind == TS_AFFINE_DIM ? 1 : expr->value));
    return true;
  default: return false;
  }
}

static void set_map_layout(ts_parser *p, ts_type *type, int64_t *strides, const ts_affine_map *map, ts_loc loc) {
  bool identity = map->count == type->rank;
  for (int i = 0; identity && i < map->count; i++)
    identity = map->results[i]->kind == TS_AFFINE_DIM && map->results[i]->value == i;
  if (identity)
    return;
  memset(strides, 0, TS_MAX_RANK * sizeof *strides);
  type->strides = strides;
  if (map->count == 1 && map->dim_count == type->rank && add_to_layout(map->results[0], 1, strides, &type->offset))
    return;
  ts_unmodelled(p->s.diags, loc, "a memref layout that is not strides and an offset");
  ts_scan_abandon(&p->s);
}

// shaped ::= "<" shape type ("," layout)? ("," memory-space)? ">"
static const ts_type *parse_shaped(ts_parser *p, ts_type_kind kind, ts_loc loc) {
  ts_scanner *s = &p->s;
  int64_t shape[TS_MAX_RANK], strides[TS_MAX_RANK];
  ts_type type = {kind, .shape = shape};
  ts_expect(s, "<");
  parse_shape(s, &type, shape);
  type.element = ts_parse_type(p);
  if (type.element->kind > TS_TYPE_BLOCK_FLOAT && (type.element->kind != TS_TYPE_VECTOR || kind == TS_TYPE_VECTOR))
    ts_scan_fail(s, loc, "%s cannot be an element type", type.element->text);
  while (kind == TS_TYPE_MEMREF && ts_eat(s, ",")) {
    ts_loc layout = ts_here(s);
    const ts_attr *attr = ts_eat(s, "strided") ? NULL : ts_parse_attr(p, NULL);
    if (!attr)
      parse_strides(s, &type, strides);
    else if (attr->kind == TS_ATTR_MAP)
      set_map_layout(p, &type, strides, attr->map, layout);
    else
      type.memory_space = attr->kind == TS_ATTR_INT && !attr->integer ? NULL : attr;
  }
  ts_expect(s, ">");
  if (kind == TS_TYPE_VECTOR && ts_element_count(&type) < 1)
    ts_scan_fail(s, loc, "a vector's sizes must be positive constants");
  int64_t known = TS_MAX(ts_element_count(type.element), 1);
  for (int i = 0; i < type.rank; i++)
    known = ts_saturating_mul(known, TS_MAX(shape[i], 1));
  if (known > MOST_ELEMENTS)
    ts_scan_limit(s, loc, "this type has more than 2^40 elements");
  return ts_intern_type(p->ir, &type);
}

static const ts_type *parse_block_float(ts_parser *p) {
  ts_loc loc = ts_here(&p->s);
  const char *name = ts_scan_string(&p->s).text;
  for (size_t i = 0; i < TS_COUNT(block_floats); i++)
    if (!strcmp(name, block_floats[i].name))
      return ts_intern_type(p->ir, &(ts_type){TS_TYPE_BLOCK_FLOAT, ts_format(p->scratch, "!aiex.bfp<\"%s\">", name),
                                              block_floats[i].bits});
  ts_scan_fail(&p->s, loc, "there is no block float type \"%s\"; there are \"%s\" and \"%s\"", name,
               block_floats[0].name, block_floats[1].name);
}

static bool is_named(ts_word word, const char *name) {
  return word.length == strlen(name) && !strncasecmp(word.text, name, word.length);
}

static const ts_type *parse_dialect_type(ts_parser *p, ts_loc loc) {
  ts_scanner *s = &p->s;
  ts_word name = ts_scan_id(s, '!');
  if (!memchr(name.text, '.', name.length) && ts_peek(s) != '<')
    return ts_use_alias(p, &p->type_aliases, name, loc);
  bool is_subview = is_named(name, "aie.objectfifosubview"), is_block_float = is_named(name, "aiex.bfp");
  if (!is_subview && !is_block_float && !is_named(name, "aie.objectfifo")) {
    const char *body = ts_peek(s) == '<' ? ts_scan_balanced(s).text : "";
    return ts_intern_type(
        p->ir, &(ts_type){TS_TYPE_OPAQUE, ts_format(p->scratch, "!%.*s%s", (int)name.length, name.text, body)});
  }
  ts_expect(s, "<");
  const ts_type *inner = is_block_float ? parse_block_float(p) : ts_parse_type(p);
  ts_expect(s, ">");
  if (is_block_float)
    return inner;
  if (inner->kind != TS_TYPE_MEMREF || inner->rank == TS_UNRANKED)
    ts_scan_fail(s, loc, "the objects of a fifo are ranked memrefs, not %s", inner->text);
  return ts_intern_type(p->ir, &(ts_type){is_subview ? TS_TYPE_SUBVIEW : TS_TYPE_OBJECTFIFO, .element = inner});
}

void ts_parse_types(ts_parser *p, ts_type_list *types) {
  do
    TS_PUSH(p->scratch, types, ts_parse_type(p));
  while (ts_eat(&p->s, ","));
}

void ts_parse_result_types(ts_parser *p, ts_type_list *types) {
  if (!ts_eat(&p->s, "("))
    TS_PUSH(p->scratch, types, ts_parse_type(p));
  else
    TS_EACH_ITEM(&p->s, ")") {
      TS_PUSH(p->scratch, types, ts_parse_type(p));
      if (ts_peek(&p->s) == '{') // a function's result may carry attributes, which change nothing here
        ts_parse_attr(p, NULL);
    }
}

// function-type ::= "(" type,* ")" "->" result-types
static const ts_type *parse_function_type(ts_parser *p) {
  const ts_type *input_room[8], *result_room[2];
  ts_type_list inputs = {input_room, 0, TS_COUNT(input_room)}, results = {result_room, 0, TS_COUNT(result_room)};
  ts_parse_result_types(p, &inputs);
  ts_expect(&p->s, "->");
  ts_parse_result_types(p, &results);
  return ts_function_type(p->ir, inputs.items, (int)inputs.count, results.items, (int)results.count);
}

static const ts_type *parse_any_type(ts_parser *p) {
  ts_scanner *s = &p->s;
  ts_loc loc = ts_here(s);
  if (ts_peek(s) == '!')
    return parse_dialect_type(p, loc);
  if (ts_peek(s) == '(')
    return parse_function_type(p);
  ts_word word = ts_peek_word(s);
  int bits = integer_bits(word);
  if (bits < 0 && !ts_sees_type(p))
    ts_scan_expected(s, "a type");
  ts_skip(s, word.length);
  if (!bits || bits > WIDEST_INTEGER)
    ts_scan_fail(s, loc, "an integer has 1 to %d bits in tilesim", WIDEST_INTEGER);
  if (bits > 0)
    return *word.text == 'i'
               ? ts_int_type(p->ir, bits)
               : ts_intern_type(p->ir, &(ts_type){TS_TYPE_INT, .bits = bits,
                                                  .signedness = *word.text == 's' ? TS_SIGNED : TS_UNSIGNED});
  switch (*word.text) {
  case 'm': return parse_shaped(p, TS_TYPE_MEMREF, loc);
  case 'v': return parse_shaped(p, TS_TYPE_VECTOR, loc);
  case 't': return parse_shaped(p, TS_TYPE_TENSOR, loc);
  case 'i': return ts_index_type(p->ir);
  case 'b': return ts_bfloat_type(p->ir);
  case 'f': return ts_float_type(p->ir, (int)strtol(word.text + 1, NULL, 10));
  default: return ts_intern_type(p->ir, &(ts_type){TS_TYPE_OPAQUE, "none"});
  }
}

const ts_type *ts_parse_type(ts_parser *p) {
  ts_descend(p);
  const ts_type *type = parse_any_type(p);
  p->depth--;
  return type;
}
