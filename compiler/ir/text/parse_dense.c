// Dense constants: lists of numbers, hexadecimal strings, and resources at the end of the file.
#include "compiler/ir/text/parser.h"

#include <inttypes.h>

enum { RESOURCE_HEADER_BYTES = 4 }; // the blob's alignment

typedef struct {
  const uint8_t *data;
  int64_t count;
} raw_bytes;

static ts_number scan_element(ts_scanner *s) {
  ts_loc loc = ts_here(s);
  bool truth = ts_eat(s, "true");
  return truth || ts_eat(s, "false") ? (ts_number){loc, .magnitude = truth} : ts_scan_number(s);
}

static void store_element(ts_parser *p, const ts_type *type, uint8_t *to) {
  ts_attr value = ts_number_value(p, scan_element(&p->s), type);
  uint64_t bits = ts_attr_bits(&value);
  for (int64_t i = 0; i < ts_type_bytes(type); i++)
    to[i] = i < 8 ? (uint8_t)(bits >> 8 * i) : value.integer < 0 ? 0xff : 0;
}

// elements ::= element | "[" elements,* "]"
static void read_elements(ts_parser *p, const ts_type *type, int level, uint8_t **next) {
  ts_scanner *s = &p->s;
  ts_loc loc = ts_here(s);
  if (level == type->rank) {
    store_element(p, type->element, *next);
    *next += ts_type_bytes(type->element);
    return;
  }
  int64_t count = 0;
  ts_expect(s, "[");
  TS_EACH_ITEM(s, "]") {
    if (++count > type->shape[level])
      break;
    read_elements(p, type, level + 1, next);
  }
  if (count != type->shape[level])
    ts_scan_fail(s, loc, "this list has too %s entries: dimension %d of %s is %" PRId64,
                 count < type->shape[level] ? "few" : "many", level, type->text, type->shape[level]);
}

static raw_bytes decode_hex(ts_parser *p, ts_word text, ts_loc loc) {
  bool valid = text.length >= 2 && text.length % 2 == 0 && !strncmp(text.text, "0x", 2);
  uint8_t *bytes = (uint8_t *)text.text; // the scanner's copy, which is twice as long
  for (size_t i = 2; valid && i < text.length; i += 2) {
    int high = ts_hex_digit(text.text[i]), low = ts_hex_digit(text.text[i + 1]);
    valid = high >= 0 && low >= 0;
    bytes[i / 2 - 1] = (uint8_t)(high * 16 + low);
  }
  if (!valid)
    ts_scan_fail(&p->s, loc, "expected a string of hexadecimal bytes that starts with 0x");
  return (raw_bytes){bytes, (int64_t)text.length / 2 - 1};
}

static void set_raw_data(ts_parser *p, ts_attr *dense, raw_bytes raw, ts_loc loc) {
  int64_t count = ts_element_count(dense->type), width = ts_type_bytes(dense->type->element);
  if (dense->type->element->bits == 1 && raw.count == (count + 7) / 8 && raw.count != count) {
    uint8_t *unpacked = ts_alloc(p->ir->arena, count);
    for (int64_t i = 0; i < count; i++)
      unpacked[i] = raw.data[i / 8] >> i % 8 & 1;
    raw = (raw_bytes){unpacked, count};
  }
  if (raw.count != width && raw.count != count * width)
    ts_scan_fail(&p->s, loc, "this constant has %" PRId64 " bytes, but %s needs %" PRId64, raw.count, dense->type->text,
                 count * width);
  dense->count = (int)TS_MIN(raw.count / width, count);
  dense->data = ts_memdup(p->ir->arena, raw.data, raw.count);
}

static void read_literal(ts_parser *p, ts_attr *dense, size_t text_bytes) {
  ts_scanner *s = &p->s;
  ts_loc loc = ts_here(s);
  const ts_type *type = dense->type;
  int64_t count = ts_element_count(type);
  if (ts_peek(s) == '"') {
    set_raw_data(p, dense, decode_hex(p, ts_scan_string(s), loc), loc);
    return;
  }
  if (!count && ts_peek(s) == '>')
    return;
  bool is_list = ts_peek(s) == '[';
  uint8_t *next =
      ts_alloc(p->ir->arena, (is_list ? TS_MIN((size_t)count, text_bytes) : 1) * ts_type_bytes(type->element));
  dense->data = next;
  read_elements(p, type, is_list ? 0 : type->rank, &next);
  dense->count = (int)(is_list ? count : TS_MIN(count, 1));
}

// dense ::= ("dense" "<" (elements | string)? | "dense_resource" "<" name) ">" (":" type)?
// The type comes last and says how to read the elements, so they are first skipped.
const ts_attr *ts_parse_dense(ts_parser *p, const ts_type *type) {
  ts_scanner *s = &p->s;
  ts_loc loc = ts_here(s);
  bool is_resource = ts_eat(s, "dense_resource");
  ts_eat(s, "dense");
  ts_expect(s, "<");
  ts_cursor literal = s->cursor;
  while (ts_peek(s) && ts_peek(s) != '>')
    ts_skip(s, TS_MAX(strcspn(s->cursor.at, ">/\r\n"), 1));
  ts_expect(s, ">");
  if (ts_eat(s, ":"))
    type = ts_parse_type(p);
  if (!type)
    ts_scan_expected(s, "`:` and the constant's type");
  if (type->kind == TS_TYPE_MEMREF)
    type = ts_shaped_type(p->ir, TS_TYPE_TENSOR, type->element, type->rank, type->shape);
  if (!ts_is_shaped(type) || ts_element_count(type) < 0 || type->element->element)
    ts_scan_fail(s, loc, "a dense constant needs a static shape of scalars, not %s", type->text);

  ts_attr *dense = (ts_attr *)ts_new_attr(p->ir, (ts_attr){TS_ATTR_DENSE, .type = type});
  ts_cursor after = s->cursor;
  s->cursor = literal;
  if (is_resource) {
    const char *name = ts_scan_name(s, "a resource's name");
    TS_PUSH(p->scratch, &p->pending_resources, (ts_pending_resource){dense, name, loc});
  } else {
    read_literal(p, dense, after.at - literal.at);
  }
  ts_expect(s, ">");
  s->cursor = after;
  return dense;
}

// entries ::= (name ":" (string | word | "{" entries "}")),*
static void parse_metadata_entries(ts_parser *p, const char *closing) {
  ts_scanner *s = &p->s;
  ts_descend(p);
  TS_EACH_ITEM(s, closing) {
    const char *name = ts_scan_name(s, "a name");
    ts_expect(s, ":");
    ts_loc loc = ts_here(s);
    if (ts_eat(s, "{")) {
      parse_metadata_entries(p, "}");
    } else if (ts_sees(s, "\"0x")) {
      raw_bytes blob = decode_hex(p, ts_scan_string(s), loc);
      *ts_map_slot_name(p->scratch, &p->resources, name) = ts_memdup(p->scratch, &blob, sizeof blob);
    } else {
      ts_scan_name(s, "a value");
    }
  }
  p->depth--;
}

// metadata ::= "{-#" entries "#-}"
void ts_parse_file_metadata(ts_parser *p) {
  ts_expect(&p->s, "{-#");
  parse_metadata_entries(p, "#-}");
}

void ts_resolve_resources(ts_parser *p) {
  TS_EACH(use, &p->pending_resources) {
    const raw_bytes *blob = ts_map_get_name(&p->resources, use->name);
    if (!blob || blob->count < RESOURCE_HEADER_BYTES)
      ts_scan_fail(&p->s, use->loc, "the file does not hold the data of resource `%s`; export it with its constants",
                   use->name);
    ts_charge_expansion(p, blob->count, use->loc);
    set_raw_data(p, use->attr, (raw_bytes){blob->data + RESOURCE_HEADER_BYTES, blob->count - RESOURCE_HEADER_BYTES},
                 use->loc);
  }
}
