// Attributes: constant values that ops carry. They never change once made, so ops may share them.
#pragma once

#include "compiler/ir/types.h"

typedef enum {
  TS_ATTR_UNIT,
  TS_ATTR_INT,    // `integer`, `type`: sign-extended unless the type is unsigned or i1. Booleans and enums too
  TS_ATTR_FLOAT,  // `real`, `type`: already rounded to the type
  TS_ATTR_STRING, // `text`, of `count` bytes
  TS_ATTR_SYMBOL, // @`text`
  TS_ATTR_WORD,   // a bare identifier inside a record
  TS_ATTR_TYPE,   // `type`
  TS_ATTR_ARRAY,  // `items`. With a `type` it is array<type: ...>; with a `text` it is #aie<text[...]>
  TS_ATTR_DICT,   // `items` and their `names`
  TS_ATTR_RECORD, // #`text`<`items`>, with their `names`; the text may be NULL
  TS_ATTR_DENSE,  // `data`, of tensor or vector `type`: `count` little-endian elements, where 1 stands for all
  TS_ATTR_MAP,    // `map`
  TS_ATTR_SET,    // `map`, each result being a constraint
  TS_ATTR_OPAQUE, // of another dialect: only its `text` is known
} ts_attr_kind;

typedef enum {
  TS_AFFINE_CONSTANT,
  TS_AFFINE_DIM,
  TS_AFFINE_SYMBOL,
  TS_AFFINE_ADD,
  TS_AFFINE_MUL,
  TS_AFFINE_MOD, // never negative
  TS_AFFINE_FLOORDIV,
  TS_AFFINE_CEILDIV,
} ts_affine_kind;

static inline const char *ts_affine_operator(ts_affine_kind kind) {
  static const char *const operators[] = {"+", "*", "mod", "floordiv", "ceildiv"};
  return operators[kind - TS_AFFINE_ADD];
}

typedef struct ts_affine {
  ts_affine_kind kind;
  int depth;
  int64_t value; // the constant, or the position among the dimensions or among the symbols
  const struct ts_affine *lhs, *rhs;
} ts_affine;

typedef struct {
  int dim_count, symbol_count, count;
  const ts_affine *const *results;
  const bool *is_equality; // in a set: result == 0 rather than result >= 0
} ts_affine_map;

struct ts_attr {
  ts_attr_kind kind;
  int count;
  const ts_type *type;
  const char *text;
  union {
    int64_t integer;
    double real;
    const void *data;
    const ts_affine_map *map;
    const ts_attr *const *items;
  };
  const char *const *names;
};

// Strings given to these are kept, not copied. Arrays are copied.
const ts_attr *ts_new_attr(ts_ir *ir, ts_attr description);
const ts_attr *ts_unit_attr(void);
const ts_attr *ts_int_attr(ts_ir *ir, const ts_type *type, int64_t value);
const ts_attr *ts_string_attr(ts_ir *ir, const char *text);
const ts_attr *ts_symbol_attr(ts_ir *ir, const char *name);
const ts_attr *ts_type_attr(ts_ir *ir, const ts_type *type);
const ts_attr *ts_array_attr(ts_ir *ir, const ts_attr *const *items, int count);
const ts_attr *ts_ints_attr(ts_ir *ir, int bits, const int64_t *values, int count); // array<iBITS: ...>
const ts_attr *ts_record_attr(ts_ir *ir, const char *name, const char *const *names, const ts_attr *const *items,
                              int count);
const ts_attr *ts_dense_attr(ts_ir *ir, const ts_type *shaped, const void *elements); // copies every element

// Arrays, dictionaries and records. NULL counts as an empty one.
static inline int ts_count(const ts_attr *array) { return array ? array->count : 0; }
static inline const ts_attr *ts_item(const ts_attr *array, int index) {
  return index < ts_count(array) ? array->items[index] : NULL;
}
static inline int64_t ts_int_item(const ts_attr *array, int index) { return array->items[index]->integer; }
const ts_attr *ts_record_field(const ts_attr *record, const char *name);
int64_t ts_record_int(const ts_attr *record, const char *name, int64_t absent);

bool ts_attr_equal(const ts_attr *a, const ts_attr *b);

// Writes all ts_type_bytes(dense->type) bytes of a dense constant.
void ts_dense_copy(const ts_attr *dense, void *to);
// The bits of a scalar constant as memory holds them, and the reverse for floats.
int64_t ts_wrap_int(const ts_type *type, int64_t value); // as an attribute of that type holds it
uint64_t ts_attr_bits(const ts_attr *scalar);
uint64_t ts_float_bits(const ts_type *type, double value); // rounds to nearest, ties to even
double ts_float_from_bits(const ts_type *type, uint64_t bits);
