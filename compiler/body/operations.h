// Which row of models/arithmetic.h an arith or math op is. Core bodies and runtime sequences both go by this.
#pragma once

#include "compiler/dialects/enums.h"
#include "compiler/ir/ir.h"
#include "models/arithmetic.h"

typedef struct ts_operation {
  uint8_t arithmetic, width, variant;
  bool swapped; // a is the op's second operand and b its first
} ts_operation;

// Registers hold an index in 64 bits, so that loop bounds mean what they say.
static inline unsigned ts_register_bits(const ts_type *type) {
  type = ts_scalar_type(type);
  return type->kind == TS_TYPE_INDEX ? 64 : type->bits;
}

static inline ts_operation ts_integer_operation(ts_arithmetic arithmetic, unsigned width) {
  return (ts_operation){arithmetic, width};
}

ts_float_format ts_format_of(const ts_type *type);
ts_operation ts_float_operation(ts_float_function function, ts_float_format format);
ts_operation ts_float_conversion(ts_float_format from, ts_float_format to);
ts_operation ts_combining_operation(ts_combiner kind, const ts_type *type);

// False for an op that is not one row, arith.select among them.
bool ts_operation_of(const ts_op *op, ts_operation *operation);

// Whether MLIR leaves it undefined for a zero divisor, and also for the most negative number over -1.
bool ts_divides(ts_operation operation);
bool ts_divides_signed(ts_operation operation);

ts_arithmetic ts_affine_arithmetic(ts_affine_kind kind); // of a node with two operands
