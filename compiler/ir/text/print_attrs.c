#include "compiler/ir/text/printer.h"
#include "compiler/ir/text/scanner.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_DENSE_LIST = 256 }; // larger constants are printed in hexadecimal

void ts_put_int(ts_text *out, int64_t value) {
  char digits[20], *at = digits + sizeof digits;
  uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
  do
    *--at = (char)('0' + magnitude % 10);
  while (magnitude /= 10);
  if (value < 0)
    *--at = '-';
  ts_put_bytes(out, at, digits + sizeof digits - at);
}

static void put_hex_byte(ts_text *out, uint8_t byte) {
  static const char digits[] = "0123456789ABCDEF";
  ts_put_bytes(out, (char[]){digits[byte >> 4], digits[byte & 15]}, 2);
}

void ts_put_string(ts_text *out, const char *text, size_t length) {
  ts_put_char(out, '"');
  for (size_t i = 0; i < length; i++) {
    uint8_t c = text[i];
    if (c >= ' ' && c != '"' && c != '\\' && c != 0x7f) {
      ts_put_char(out, (char)c);
      continue;
    }
    ts_put_char(out, '\\');
    put_hex_byte(out, c);
  }
  ts_put_char(out, '"');
}

void ts_put_name(ts_text *out, const char *name) {
  bool bare = ts_starts_word(*name);
  for (const char *at = name; *at; at++)
    bare &= ts_continues_word(*at);
  if (bare)
    ts_put(out, name);
  else
    ts_put_string(out, name, strlen(name));
}

// The fewest digits, from MLIR's usual seven, that read back as the same bits.
static void put_float(ts_text *out, const ts_type *type, uint64_t bits) {
  double value = ts_float_from_bits(type, bits);
  char text[32];
  if (!isfinite(value)) {
    ts_putf(out, "0x%" PRIX64, bits);
    return;
  }
  int precision = 6;
  do
    (void)snprintf(text, sizeof text, "%.*e", precision++, value);
  while (precision <= 16 && ts_float_bits(type, strtod(text, NULL)) != bits);
  ts_put(out, text);
}

static void put_scalar(ts_text *out, const ts_type *type, uint64_t bits) {
  if (ts_is_float(type))
    put_float(out, type, bits);
  else if (type->bits == 1 && !type->signedness)
    ts_put(out, bits ? "true" : "false");
  else if (type->signedness == TS_UNSIGNED && type->bits >= 64)
    ts_putf(out, "%" PRIu64, bits);
  else
    ts_put_int(out, ts_wrap_int(type, (int64_t)bits));
}

static void put_elements(ts_text *out, const ts_type *type, int level, const uint8_t **next) {
  if (level == type->rank) {
    uint64_t bits = 0;
    memcpy(&bits, *next, ts_type_bytes(type->element));
    *next += ts_type_bytes(type->element);
    put_scalar(out, type->element, type->element->kind == TS_TYPE_INDEX ? (uint64_t)(int32_t)bits : bits);
    return;
  }
  ts_put_char(out, '[');
  for (int64_t i = 0; i < type->shape[level]; i++) {
    ts_put(out, i ? ", " : "");
    put_elements(out, type, level + 1, next);
  }
  ts_put_char(out, ']');
}

static void put_dense(ts_text *out, const ts_attr *dense) {
  const uint8_t *data = dense->data;
  const ts_type *element = dense->type->element;
  ts_put(out, "dense<");
  if (dense->count && (element->bits > 64 || (dense->count > LONGEST_DENSE_LIST && element->bits % 8 == 0))) {
    ts_put(out, "\"0x");
    for (int64_t i = 0; i < dense->count * ts_type_bytes(element); i++)
      put_hex_byte(out, data[i]);
    ts_put_char(out, '"');
  } else if (dense->count) {
    put_elements(out, dense->type, dense->count == 1 ? dense->type->rank : 0, &data);
  }
  ts_put_char(out, '>');
}

// `binding` is 0 anywhere in a sum, 1 on the right of one or the left of a product, and 2 on the right of a product.
static void put_affine(ts_text *out, const ts_affine_map *map, const ts_affine *expr, const char *const *names,
                       int binding) {
  if (expr->kind == TS_AFFINE_CONSTANT) {
    ts_put_int(out, expr->value);
  } else if (!expr->lhs && names) {
    ts_put(out, names[expr->value + (expr->kind == TS_AFFINE_SYMBOL ? map->dim_count : 0)]);
  } else if (!expr->lhs) {
    ts_put_char(out, expr->kind == TS_AFFINE_DIM ? 'd' : 's');
    ts_put_int(out, expr->value);
  } else {
    int own = expr->kind != TS_AFFINE_ADD;
    ts_put(out, own < binding ? "(" : "");
    put_affine(out, map, expr->lhs, names, own);
    ts_putf(out, " %s ", ts_affine_operator(expr->kind));
    put_affine(out, map, expr->rhs, names, own + 1);
    ts_put(out, own < binding ? ")" : "");
  }
}

void ts_print_affine_results(const ts_affine_map *map, const char *const *names, ts_text *out) {
  for (int i = 0; i < map->count; i++) {
    ts_put(out, i ? ", " : "");
    put_affine(out, map, map->results[i], names, 0);
    ts_put(out, !map->is_equality ? "" : map->is_equality[i] ? " == 0" : " >= 0");
  }
}

static void put_map(ts_text *out, const ts_affine_map *map, bool is_set) {
  ts_put(out, is_set ? "affine_set<(" : "affine_map<(");
  for (int i = 0; i < map->dim_count; i++)
    ts_putf(out, "%sd%d", i ? ", " : "", i);
  ts_put_char(out, ')');
  for (int i = 0; i < map->symbol_count; i++)
    ts_putf(out, "%ss%d%s", i ? ", " : "[", i, i == map->symbol_count - 1 ? "]" : "");
  ts_put(out, is_set ? " : (" : " -> (");
  ts_print_affine_results(map, NULL, out);
  ts_put(out, ")>");
}

static void put_array(ts_text *out, const ts_attr *array, unsigned elisions) {
  bool plain = elisions & TS_ELIDE_PREFIX, typed = array->type && !plain, tagged = array->text && !plain;
  if (typed)
    ts_putf(out, "array<%s%s", array->type->text, array->count ? ": " : "");
  else if (tagged)
    ts_putf(out, "#aie<%s[", array->text);
  else
    ts_put_char(out, '[');
  for (int i = 0; i < array->count; i++) {
    ts_put(out, i ? ", " : "");
    ts_print_attr_as(array->items[i],
                     elisions | TS_ELIDE_I64 | (array->type ? TS_ELIDE_TYPE : 0) | (tagged ? TS_ELIDE_PREFIX : 0), out);
  }
  ts_put(out, typed ? ">" : tagged ? "]>" : "]");
}

static void put_fields(ts_text *out, const ts_attr *attr, unsigned elisions) {
  bool is_dict = attr->kind == TS_ATTR_DICT;
  if (attr->text && !(elisions & TS_ELIDE_PREFIX))
    ts_putf(out, "#%s", attr->text);
  ts_put_char(out, is_dict ? '{' : '<');
  for (int i = 0; i < attr->count; i++) {
    bool after_colon = !is_dict && !strcmp(attr->names[i], TS_COLON_FIELD);
    bool named = is_dict || (!after_colon && strcmp(attr->names[i], TS_BARE_FIELD) != 0);
    ts_put(out, after_colon ? " : " : i ? ", " : "");
    if (named)
      ts_put_name(out, attr->names[i]);
    if (is_dict && attr->items[i]->kind == TS_ATTR_UNIT)
      continue;
    ts_put(out, named ? " = " : "");
    ts_print_attr_as(attr->items[i], is_dict ? 0 : TS_ELIDE_I64, out);
  }
  ts_put_char(out, is_dict ? '}' : '>');
}

void ts_print_attr_as(const ts_attr *attr, unsigned elisions, ts_text *out) {
  bool typed = false;
  switch (attr->kind) {
  case TS_ATTR_UNIT: ts_put(out, "unit"); break;
  case TS_ATTR_INT:
    put_scalar(out, attr->type, attr->integer);
    typed = strcmp(attr->type->text, "i1") != 0 && !(elisions & TS_ELIDE_I64 && !strcmp(attr->type->text, "i64"));
    break;
  case TS_ATTR_FLOAT:
    put_float(out, attr->type, ts_attr_bits(attr));
    typed = true;
    break;
  case TS_ATTR_DENSE:
    put_dense(out, attr);
    typed = true;
    break;
  case TS_ATTR_STRING: ts_put_string(out, attr->text, attr->count); break;
  case TS_ATTR_SYMBOL:
    ts_put_char(out, '@');
    ts_put_name(out, attr->text);
    break;
  case TS_ATTR_WORD:
  case TS_ATTR_OPAQUE: ts_put(out, attr->text); break;
  case TS_ATTR_TYPE: ts_put(out, attr->type->text); break;
  case TS_ATTR_ARRAY: put_array(out, attr, elisions); break;
  case TS_ATTR_DICT:
  case TS_ATTR_RECORD: put_fields(out, attr, elisions); break;
  case TS_ATTR_MAP:
  case TS_ATTR_SET: put_map(out, attr->map, attr->kind == TS_ATTR_SET); break;
  }
  if (typed && !(elisions & TS_ELIDE_TYPE)) {
    ts_put(out, " : ");
    ts_put(out, attr->type->text);
  }
}

void ts_print_attr(const ts_attr *attr, ts_text *out) { ts_print_attr_as(attr, 0, out); }
