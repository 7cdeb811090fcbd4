#include "compiler/ir/ir.h"

#include <math.h>

const ts_attr *ts_new_attr(ts_ir *ir, ts_attr description) {
  ts_attr *attr = TS_NEW(ir->arena, ts_attr);
  *attr = description;
  return attr;
}

const ts_attr *ts_unit_attr(void) {
  static const ts_attr unit = {TS_ATTR_UNIT};
  return &unit;
}

int64_t ts_wrap_int(const ts_type *type, int64_t value) {
  int unused = type->kind == TS_TYPE_INT && type->bits < 64 ? 64 - type->bits : 0;
  uint64_t top = (uint64_t)value << unused;
  return type->signedness == TS_UNSIGNED || type->bits == 1 ? (int64_t)(top >> unused) : (int64_t)top >> unused;
}

const ts_attr *ts_int_attr(ts_ir *ir, const ts_type *type, int64_t value) {
  return ts_new_attr(ir, (ts_attr){TS_ATTR_INT, .type = type, .integer = ts_wrap_int(type, value)});
}

const ts_attr *ts_string_attr(ts_ir *ir, const char *text) {
  return ts_new_attr(ir, (ts_attr){TS_ATTR_STRING, (int)strlen(text), .text = text});
}

const ts_attr *ts_symbol_attr(ts_ir *ir, const char *name) {
  return ts_new_attr(ir, (ts_attr){TS_ATTR_SYMBOL, .text = name});
}

const ts_attr *ts_type_attr(ts_ir *ir, const ts_type *type) {
  return ts_new_attr(ir, (ts_attr){TS_ATTR_TYPE, .type = type});
}

static const ts_attr *const *copy_items(ts_ir *ir, const ts_attr *const *items, int count) {
  return (const ts_attr **)ts_memdup(ir->arena, (const void *)items, count * sizeof *items);
}

const ts_attr *ts_array_attr(ts_ir *ir, const ts_attr *const *items, int count) {
  return ts_new_attr(ir, (ts_attr){TS_ATTR_ARRAY, count, .items = copy_items(ir, items, count)});
}

const ts_attr *ts_ints_attr(ts_ir *ir, int bits, const int64_t *values, int count) {
  const ts_type *type = ts_int_type(ir, bits);
  const ts_attr **items = TS_NEW_ARRAY(ir->arena, const ts_attr *, count);
  for (int i = 0; i < count; i++)
    items[i] = ts_int_attr(ir, type, values[i]);
  return ts_new_attr(ir, (ts_attr){TS_ATTR_ARRAY, count, type, .items = items});
}

const ts_attr *ts_record_attr(ts_ir *ir, const char *name, const char *const *names, const ts_attr *const *items,
                              int count) {
  names = (const char **)ts_memdup(ir->arena, (const void *)names, count * sizeof *names);
  return ts_new_attr(
      ir, (ts_attr){TS_ATTR_RECORD, count, .text = name, .items = copy_items(ir, items, count), .names = names});
}

const ts_attr *ts_dense_attr(ts_ir *ir, const ts_type *shaped, const void *elements) {
  const void *data = ts_memdup(ir->arena, elements, ts_type_bytes(shaped));
  return ts_new_attr(ir, (ts_attr){TS_ATTR_DENSE, (int)ts_element_count(shaped), shaped, .data = data});
}

const ts_attr *ts_record_field(const ts_attr *record, const char *name) {
  for (int i = 0; record && record->names && i < record->count; i++)
    if (!strcmp(record->names[i], name))
      return record->items[i];
  return NULL;
}

int64_t ts_record_int(const ts_attr *record, const char *name, int64_t absent) {
  const ts_attr *field = ts_record_field(record, name);
  return field && field->kind == TS_ATTR_INT ? field->integer : absent;
}

bool ts_attr_equal(const ts_attr *a, const ts_attr *b) {
  if (a == b || !a || !b || a->kind != b->kind)
    return a == b;
  ts_arena scratch = {0};
  ts_text first = {&scratch}, second = {&scratch};
  ts_print_attr(a, &first);
  ts_print_attr(b, &second);
  bool equal = !strcmp(first.items, second.items);
  ts_arena_free(&scratch);
  return equal;
}

void ts_dense_copy(const ts_attr *dense, void *to) {
  size_t total = ts_type_bytes(dense->type), done = dense->count * ts_type_bytes(dense->type->element);
  if (total)
    memcpy(to, dense->data, done);
  for (; done < total; done *= 2)
    memcpy((char *)to + done, to, TS_MIN(done, total - done));
}

uint64_t ts_attr_bits(const ts_attr *scalar) {
  if (scalar->kind == TS_ATTR_FLOAT)
    return ts_float_bits(scalar->type, scalar->real);
  return (uint64_t)scalar->integer & (UINT64_MAX >> (64 - TS_MIN(scalar->type->bits, 64)));
}

enum { DOUBLE_FRACTION = 52 };

static int fraction_bits(const ts_type *type) { return type->kind == TS_TYPE_BFLOAT ? 7 : type->bits == 16 ? 10 : 23; }

uint64_t ts_float_bits(const ts_type *type, double value) {
  uint64_t wide;
  memcpy(&wide, &value, sizeof wide);
  if (type->bits == 64)
    return wide;
  int fraction = fraction_bits(type), bias = (1 << (type->bits - fraction - 2)) - 1;
  uint64_t sign = wide >> 63 << (type->bits - 1), infinity = (uint64_t)(2 * bias + 1) << fraction;
  if (!isfinite(value)) {
    uint64_t payload = wide << 12 >> (64 - fraction);
    return sign | infinity | (isnan(value) && !payload ? UINT64_C(1) << (fraction - 1) : payload);
  }
  // The leading one carries into the exponent field, which also serves subnormals and rounding up to the next binade.
  int exponent = value == 0 ? 1 - bias : TS_MAX(ilogb(value), 1 - bias);
  uint64_t bits =
      ((uint64_t)(exponent + bias - 1) << fraction) + (uint64_t)rint(ldexp(fabs(value), fraction - exponent));
  return sign | TS_MIN(bits, infinity);
}

double ts_float_from_bits(const ts_type *type, uint64_t bits) {
  double value;
  if (type->bits != 64) {
    int fraction = fraction_bits(type), bias = (1 << (type->bits - fraction - 2)) - 1;
    int field = (int)(bits >> fraction) & (2 * bias + 1);
    uint64_t sign = bits >> (type->bits - 1) & 1, digits = bits & ((UINT64_C(1) << fraction) - 1);
    if (field != 2 * bias + 1) {
      value = ldexp((double)(digits | (uint64_t)(field != 0) << fraction), TS_MAX(field, 1) - bias - fraction);
      return sign ? -value : value;
    }
    bits = sign << 63 | UINT64_C(0x7ff) << DOUBLE_FRACTION | digits << (DOUBLE_FRACTION - fraction);
  }
  memcpy(&value, &bits, sizeof value);
  return value;
}
