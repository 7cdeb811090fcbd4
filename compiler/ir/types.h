// Types. Each exists once in its ts_ir, so equal types are equal pointers.
#pragma once

#include "support/map.h"

typedef struct ts_ir ts_ir;
typedef struct ts_attr ts_attr;
typedef struct ts_type ts_type;

#define TS_DYNAMIC INT64_MIN // a size, stride or offset written `?`, or given by an operand

enum { TS_MAX_RANK = 16, TS_UNRANKED = -1 };

typedef enum {
  TS_TYPE_INDEX, // 32 bits, as on a core
  TS_TYPE_INT,
  TS_TYPE_FLOAT, // f16, f32, f64
  TS_TYPE_BFLOAT,
  TS_TYPE_BLOCK_FLOAT, // !aiex.bfp: one block, moved as bytes
  TS_TYPE_MEMREF,
  TS_TYPE_TENSOR,
  TS_TYPE_VECTOR,
  TS_TYPE_FUNCTION,
  TS_TYPE_OBJECTFIFO, // `element` is the memref of one object
  TS_TYPE_SUBVIEW,    // !aie.objectfifosubview, which no pass sees
  TS_TYPE_OPAQUE,     // of another dialect: only its text is known
} ts_type_kind;

typedef enum { TS_SIGNLESS, TS_SIGNED, TS_UNSIGNED } ts_signedness;

struct ts_type {
  ts_type_kind kind;
  const char *text; // as MLIR spells it; use it in messages
  int bits;         // of a scalar
  ts_signedness signedness;
  int rank; // 0 for a scalar
  const int64_t *shape;
  const ts_type *element;
  const int64_t *strides; // of a memref, in elements; NULL for the row-major layout
  int64_t offset;
  const ts_attr *memory_space;
  int input_count, result_count; // of a function
  const ts_type *const *inputs, *const *results;
};

const ts_type *ts_intern_type(ts_ir *ir, const ts_type *description); // copies it; sets `text` unless it is opaque
const ts_type *ts_index_type(ts_ir *ir);
const ts_type *ts_int_type(ts_ir *ir, int bits);
const ts_type *ts_float_type(ts_ir *ir, int bits);
const ts_type *ts_bfloat_type(ts_ir *ir);
const ts_type *ts_shaped_type(ts_ir *ir, ts_type_kind kind, const ts_type *element, int rank, const int64_t *shape);
const ts_type *ts_strided_type(ts_ir *ir, const ts_type *memref, const int64_t *strides, int64_t offset);
const ts_type *ts_with_element(ts_ir *ir, const ts_type *type, const ts_type *element); // a scalar is replaced
const ts_type *ts_function_type(ts_ir *ir, const ts_type *const *inputs, int input_count, const ts_type *const *results,
                                int result_count);

static inline bool ts_is_shaped(const ts_type *type) {
  return type->kind == TS_TYPE_MEMREF || type->kind == TS_TYPE_TENSOR || type->kind == TS_TYPE_VECTOR;
}
static inline bool ts_is_integer(const ts_type *type) {
  return type->kind == TS_TYPE_INT || type->kind == TS_TYPE_INDEX;
}
static inline bool ts_is_float(const ts_type *type) {
  return type->kind == TS_TYPE_FLOAT || type->kind == TS_TYPE_BFLOAT;
}

// The innermost element of a shaped type or objectfifo, or the type itself.
static inline const ts_type *ts_scalar_type(const ts_type *type) {
  while (type->element)
    type = type->element;
  return type;
}

int64_t ts_element_count(const ts_type *type); // 1 for a scalar; -1 unless the shape is static
int64_t ts_type_bytes(const ts_type *type);    // in memory, where i1 takes a byte; -1 unless the shape is static
// Fills `rank` strides of a ranked memref, whatever its layout. Some may be TS_DYNAMIC.
void ts_memref_strides(const ts_type *memref, int64_t *strides);

// Sizes come from the design, so arithmetic on them stops at a bound that a few more sums cannot overflow.
#define TS_HUGE (INT64_C(1) << 60)
static inline int64_t ts_saturate(__int128 value) { return (int64_t)TS_MAX(-TS_HUGE, TS_MIN(value, TS_HUGE)); }
static inline int64_t ts_saturating_mul(int64_t a, int64_t b) { return ts_saturate((__int128)a * b); }
static inline int64_t ts_saturating_add(int64_t a, int64_t b) { return ts_saturate((__int128)a + b); }
