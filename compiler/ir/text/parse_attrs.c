// Attributes, and the aliases that stand for attributes and types.
#include "compiler/ir/text/parser.h"

// Aliases of aliases could make a few lines stand for gigabytes.
enum { EXPANSION_FACTOR = 100, FREE_EXPANSION = 1 << 24 };

typedef struct {
  const void *meaning;
  size_t bytes;
  int depth;
} alias;

void ts_charge_expansion(ts_parser *p, size_t bytes, ts_loc loc) {
  p->expanded += bytes;
  if (p->expanded > FREE_EXPANSION + EXPANSION_FACTOR * p->s.source->length)
    ts_scan_limit(&p->s, loc, "aliases and resources expand to more than %d times the file", EXPANSION_FACTOR);
}

const void *ts_use_alias(ts_parser *p, const ts_map *aliases, ts_word name, ts_loc loc) {
  const alias *found = ts_map_get(aliases, name.text, name.length);
  if (!found)
    ts_scan_fail(&p->s, loc, "%c%.*s is not defined before this use", name.text[-1], TS_WORD(name));
  ts_charge_expansion(p, found->bytes, loc);
  p->depth += found->depth - 1;
  ts_descend(p);
  p->depth -= found->depth;
  return found->meaning;
}

// alias-definition ::= #name "=" (attribute | location) | !name "=" type
void ts_parse_alias_definition(ts_parser *p) {
  ts_scanner *s = &p->s;
  ts_loc loc = ts_here(s);
  bool is_type = ts_peek(s) == '!';
  ts_word name = ts_scan_id(s, ts_peek(s));
  ts_expect(s, "=");
  if (!is_type && ts_sees(s, "loc")) {
    ts_written_loc written = ts_parse_loc(p);
    *ts_map_slot(p->scratch, &p->loc_aliases, name.text, name.length) = ts_memdup(p->scratch, &written, sizeof written);
    return;
  }
  const char *start = s->cursor.at;
  size_t expanded = p->expanded;
  p->deepest = 0;
  alias defined = {is_type ? (const void *)ts_parse_type(p) : ts_parse_attr(p, NULL)};
  defined.bytes = (size_t)(s->cursor.at - start) + p->expanded - expanded;
  defined.depth = p->deepest;
  void **slot = ts_map_slot(p->scratch, is_type ? &p->type_aliases : &p->attr_aliases, name.text, name.length);
  if (*slot)
    ts_scan_fail(s, loc, "%c%.*s is defined twice", name.text[-1], TS_WORD(name));
  *slot = ts_memdup(p->scratch, &defined, sizeof defined);
}

ts_attr ts_number_value(ts_parser *p, ts_number number, const ts_type *type) {
  ts_scanner *s = &p->s;
  if (ts_is_float(type)) {
    if (number.is_real)
      return (ts_attr){TS_ATTR_FLOAT, .type = type, .real = ts_float_from_bits(type, ts_float_bits(type, number.real))};
    if (!number.is_hex || number.negative)
      ts_scan_fail(s, number.loc, "a constant of type %s needs a decimal point, or its bits in hexadecimal",
                   type->text);
    if (type->bits < 64 && number.magnitude >> type->bits)
      ts_scan_fail(s, number.loc, "these are more bits than %s has", type->text);
    return (ts_attr){TS_ATTR_FLOAT, .type = type, .real = ts_float_from_bits(type, number.magnitude)};
  }
  if (number.is_real || !ts_is_integer(type))
    ts_scan_fail(s, number.loc, "%s cannot have type %s", number.is_real ? "a float" : "an integer", type->text);
  int bits = type->kind == TS_TYPE_INDEX ? 64 : TS_MIN(type->bits, 64);
  bool top_bit_is_sign = type->signedness == TS_SIGNED || type->bits > 64;
  uint64_t most = number.negative ? (type->signedness == TS_UNSIGNED ? 0 : UINT64_C(1) << (bits - 1))
                                  : UINT64_MAX >> (64 - bits) >> top_bit_is_sign;
  if (number.magnitude > most)
    ts_scan_fail(s, number.loc,
                 type->bits > 64 ? "tilesim reads only 64 bits of an %s" : "this integer does not fit %s", type->text);
  int64_t value = (int64_t)(number.negative ? -number.magnitude : number.magnitude);
  return (ts_attr){TS_ATTR_INT, .type = type, .integer = ts_wrap_int(type, value)};
}

// number-attribute ::= number (":" type)?
static const ts_attr *parse_number(ts_parser *p, const ts_type *type) {
  ts_number number = ts_scan_number(&p->s);
  if (!type)
    type = ts_eat(&p->s, ":") ? ts_parse_type(p) : number.is_real ? ts_float_type(p->ir, 64) : ts_int_type(p->ir, 64);
  return ts_new_attr(p->ir, ts_number_value(p, number, type));
}

const ts_attr *ts_list_attr(ts_parser *p, const ts_attr_list *items) {
  return ts_array_attr(p->ir, items->items, (int)items->count);
}

static ts_attr *parse_array_items(ts_parser *p, const ts_type *type, const char *closing) {
  const ts_attr *room[8];
  ts_attr_list items = {room, 0, TS_COUNT(room)};
  TS_EACH_ITEM(&p->s, closing) {
    ts_loc loc = ts_here(&p->s);
    if (items.count == TS_MOST_ITEMS)
      ts_scan_limit(&p->s, loc, "this list has more than %d entries", TS_MOST_ITEMS);
    TS_PUSH(p->scratch, &items, ts_parse_attr(p, type));
    if (*closing == '>' && ((*TS_LAST(&items))->type != type || (*TS_LAST(&items))->kind > TS_ATTR_FLOAT))
      ts_scan_fail(&p->s, loc, "this is not a constant of type %s", type->text);
  }
  return (ts_attr *)ts_list_attr(p, &items);
}

// typed-array ::= "array" "<" type (":" number,+)? ">"
static const ts_attr *parse_typed_array(ts_parser *p) {
  ts_expect(&p->s, "<");
  const ts_type *type = ts_parse_type(p);
  ts_eat(&p->s, ":");
  ts_attr *array = parse_array_items(p, type, ">");
  array->type = type;
  return array;
}

typedef struct {
  TS_VEC(const char *) names;
  ts_attr_list items;
} field_list;

static void add_field(ts_parser *p, field_list *fields, const char *name, const ts_attr *value, ts_loc loc) {
  if (fields->names.count == TS_MOST_ATTRIBUTES)
    ts_scan_limit(&p->s, loc, "there are more than %d entries here", TS_MOST_ATTRIBUTES);
  TS_EACH(earlier, &fields->names)
    if (ts_same_name(*earlier, name) && strcmp(name, TS_BARE_FIELD) != 0)
      ts_scan_fail(&p->s, loc, "`%s` is given twice", name);
  TS_PUSH(p->scratch, &fields->names, name);
  TS_PUSH(p->scratch, &fields->items, value);
}

// dictionary ::= "{" (name ("=" attribute)?),* "}"
static void parse_entries(ts_parser *p, field_list *fields) {
  ts_scanner *s = &p->s;
  ts_expect(s, "{");
  TS_EACH_ITEM(s, "}") {
    ts_loc loc = ts_here(s);
    const char *name = ts_scan_name(s, "an attribute's name");
    add_field(p, fields, name, ts_eat(s, "=") ? ts_parse_attr(p, NULL) : ts_unit_attr(), loc);
  }
}

// field ::= word "=" attribute | word (":" integer | "::" word)? | attribute
static void parse_field(ts_parser *p, field_list *fields) {
  ts_scanner *s = &p->s;
  ts_loc loc = ts_here(s);
  if (!ts_starts_word(ts_peek(s))) {
    add_field(p, fields, TS_BARE_FIELD, ts_parse_attr(p, NULL), loc);
    return;
  }
  const char *word = ts_scan_name(s, "");
  if (ts_eat(s, "=")) {
    bool is_word = ts_starts_word(ts_peek(s)) && !ts_sees(s, "true") && !ts_sees(s, "false") && !ts_sees_type(p);
    const ts_attr *value =
        is_word ? ts_new_attr(p->ir, (ts_attr){TS_ATTR_WORD, .text = ts_scan_name(s, "")}) : ts_parse_attr(p, NULL);
    add_field(p, fields, word, value, loc);
    return;
  }
  if (ts_eat(s, "::"))
    word = ts_format(p->ir->arena, "%s::%s", word, ts_scan_name(s, "a name"));
  add_field(p, fields, TS_BARE_FIELD, ts_new_attr(p->ir, (ts_attr){TS_ATTR_WORD, .text = word}), loc);
  if (ts_eat(s, ":"))
    add_field(p, fields, TS_COLON_FIELD, ts_int_attr(p->ir, ts_int_type(p->ir, 64), ts_scan_int(s)), loc);
}

// Reads a dictionary, or a record: "<" field,* ">". The entries go to `op` if there is one.
static const ts_attr *parse_fields(ts_parser *p, ts_attr_kind kind, const char *name, ts_op *op) {
  const char *name_room[8];
  const ts_attr *item_room[8];
  field_list fields = {{name_room, 0, TS_COUNT(name_room)}, {item_room, 0, TS_COUNT(item_room)}};
  if (kind == TS_ATTR_DICT) {
    parse_entries(p, &fields);
  } else {
    ts_expect(&p->s, "<");
    TS_EACH_ITEM(&p->s, ">")
      parse_field(p, &fields);
  }
  for (size_t i = 0; op && i < fields.names.count; i++) {
    if (ts_has_attr(op, fields.names.items[i]))
      ts_scan_fail(&p->s, op->loc, "`%s` is given twice", fields.names.items[i]);
    ts_set_attr(op, fields.names.items[i], fields.items.items[i]);
  }
  if (op)
    return NULL;
  ts_attr *attr =
      (ts_attr *)ts_record_attr(p->ir, name, fields.names.items, fields.items.items, (int)fields.names.count);
  attr->kind = kind;
  return attr;
}

void ts_parse_attr_dict(ts_parser *p, ts_op *op) {
  ts_scanner *s = &p->s;
  if (ts_peek(s) == '{' && !ts_sees(s, "{-#"))
    parse_fields(p, TS_ATTR_DICT, NULL, op);
}

// The dialects whose attributes are records. Those of any other are kept as text.
static bool has_records(ts_word name) {
  static const char *const dialects[] = {"aie", "aiex", "arith", "vector", "linalg", "tosa"};
  size_t length = strcspn(name.text, ".< \t\r\n");
  for (size_t i = 0; i < TS_COUNT(dialects); i++)
    if (length == strlen(dialects[i]) && !strncasecmp(name.text, dialects[i], length))
      return true;
  return false;
}

// tagged ::= #dialect "<" word (array | record | word) ">"
static const ts_attr *parse_tagged(ts_parser *p, ts_word dialect) {
  ts_scanner *s = &p->s;
  ts_expect(s, "<");
  const char *tag = ts_scan_name(s, "an attribute's name");
  const char *name = ts_format(p->ir->arena, "%.*s.%s", (int)dialect.length, dialect.text, tag);
  const ts_attr *attr;
  if (ts_eat(s, "[")) {
    ts_attr *array = parse_array_items(p, NULL, "]");
    array->text = tag;
    attr = array;
  } else if (ts_peek(s) == '<') {
    attr = parse_fields(p, TS_ATTR_RECORD, name, NULL);
  } else {
    const ts_attr *word = ts_new_attr(p->ir, (ts_attr){TS_ATTR_WORD, .text = ts_scan_name(s, "a value")});
    attr = ts_record_attr(p->ir, name, &(const char *){TS_BARE_FIELD}, &word, 1);
  }
  ts_expect(s, ">");
  return attr;
}

static const ts_attr *parse_dialect_attr(ts_parser *p) {
  ts_scanner *s = &p->s;
  ts_loc loc = ts_here(s);
  ts_word name = ts_scan_id(s, '#');
  bool has_dot = memchr(name.text, '.', name.length), has_body = name.text[name.length] == '<';
  if (!has_dot && !has_body)
    return ts_use_alias(p, &p->attr_aliases, name, loc);
  if (ts_peek(s) == '<' && has_records(name))
    return has_dot ? parse_fields(p, TS_ATTR_RECORD, ts_strndup(p->ir->arena, name.text, name.length), NULL)
                   : parse_tagged(p, name);
  const char *body = has_body ? ts_scan_balanced(s).text : "";
  return ts_new_attr(
      p->ir, (ts_attr){TS_ATTR_OPAQUE, .text = ts_format(p->ir->arena, "#%.*s%s", (int)name.length, name.text, body)});
}

static const ts_attr *parse_keyword_attr(ts_parser *p, const ts_type *type) {
  ts_scanner *s = &p->s;
  bool truth = ts_eat(s, "true");
  if (truth || ts_eat(s, "false"))
    return ts_int_attr(p->ir, ts_int_type(p->ir, 1), truth);
  if (ts_eat(s, "unit"))
    return ts_unit_attr();
  if (ts_eat(s, "array"))
    return parse_typed_array(p);
  if (ts_sees(s, "dense") || ts_sees(s, "dense_resource"))
    return ts_parse_dense(p, type);
  bool is_set = ts_eat(s, "affine_set");
  if (is_set || ts_eat(s, "affine_map"))
    return ts_parse_affine_map(p, is_set);
  if (ts_peek(s) >= 'A' && ts_peek(s) <= 'Z') // tosa writes its enums bare
    return ts_new_attr(p->ir, (ts_attr){TS_ATTR_WORD, .text = ts_scan_name(s, "")});
  if (!ts_sees_type(p))
    ts_scan_expected(s, "an attribute value");
  return ts_type_attr(p->ir, ts_parse_type(p));
}

static const ts_attr *parse_any_attr(ts_parser *p, const ts_type *type) {
  ts_scanner *s = &p->s;
  if (ts_sees_number(s))
    return parse_number(p, type);
  if (ts_eat(s, "["))
    return parse_array_items(p, type, "]");
  switch (ts_peek(s)) {
  case '"': {
    ts_word string = ts_scan_string(s);
    return ts_new_attr(p->ir, (ts_attr){TS_ATTR_STRING, (int)string.length, .text = string.text});
  }
  case '@': return ts_symbol_attr(p->ir, ts_scan_symbol(s));
  case '{': return parse_fields(p, TS_ATTR_DICT, NULL, NULL);
  case '<': return parse_fields(p, TS_ATTR_RECORD, NULL, NULL);
  case '#': return parse_dialect_attr(p);
  default: return parse_keyword_attr(p, type);
  }
}

const ts_attr *ts_parse_attr(ts_parser *p, const ts_type *type) {
  ts_descend(p);
  const ts_attr *attr = parse_any_attr(p, type);
  p->depth--;
  return attr;
}
