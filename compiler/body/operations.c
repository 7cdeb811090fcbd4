#include "compiler/body/operations.h"

ts_float_format ts_format_of(const ts_type *type) {
  type = ts_scalar_type(type);
  return type->kind == TS_TYPE_BFLOAT ? TS_BF16 : type->bits == 16 ? TS_F16 : type->bits == 32 ? TS_F32 : TS_F64;
}

ts_operation ts_float_operation(ts_float_function function, ts_float_format format) {
  static const uint8_t quick[][TS_FLOAT_FUNCTION_COUNT] = {
      [TS_BF16] = {[TS_FLOAT_ADD] = TS_ADD_BF16,
                   [TS_FLOAT_SUB] = TS_SUB_BF16,
                   [TS_FLOAT_MUL] = TS_MUL_BF16,
                   [TS_FLOAT_DIV] = TS_DIV_BF16},
      [TS_F32] = {[TS_FLOAT_ADD] = TS_ADD_F32,
                  [TS_FLOAT_SUB] = TS_SUB_F32,
                  [TS_FLOAT_MUL] = TS_MUL_F32,
                  [TS_FLOAT_DIV] = TS_DIV_F32,
                  [TS_FLOAT_MAXIMUM] = TS_MAXIMUM_F32,
                  [TS_FLOAT_MINIMUM] = TS_MINIMUM_F32},
      [TS_F64] = {0},
  };
  return (ts_operation){quick[format][function] ? quick[format][function] : TS_FLOAT, format, function};
}

ts_operation ts_float_conversion(ts_float_format from, ts_float_format to) {
  ts_arithmetic row = from == TS_F32 && to == TS_BF16   ? TS_F32_TO_BF16
                      : from == TS_BF16 && to == TS_F32 ? TS_BF16_TO_F32
                                                        : TS_CONVERT_FLOAT;
  return (ts_operation){row, to, from};
}

ts_operation ts_combining_operation(ts_combiner kind, const ts_type *type) {
  static const uint8_t rows[] = {
      [TS_COMBINE_ADD] = TS_ADD,    [TS_COMBINE_MUL] = TS_MUL,    [TS_COMBINE_MINUI] = TS_MINU,
      [TS_COMBINE_MINSI] = TS_MINS, [TS_COMBINE_MAXUI] = TS_MAXU, [TS_COMBINE_MAXSI] = TS_MAXS,
      [TS_COMBINE_AND] = TS_AND,    [TS_COMBINE_OR] = TS_OR,      [TS_COMBINE_XOR] = TS_XOR,
      [TS_COMBINE_MINIMUMF] = 0,
  };
  static const uint8_t functions[] = {
      [TS_COMBINE_ADD] = TS_FLOAT_ADD,          [TS_COMBINE_MUL] = TS_FLOAT_MUL,
      [TS_COMBINE_MINNUMF] = TS_FLOAT_MINNUM,   [TS_COMBINE_MAXNUMF] = TS_FLOAT_MAXNUM,
      [TS_COMBINE_MAXIMUMF] = TS_FLOAT_MAXIMUM, [TS_COMBINE_MINIMUMF] = TS_FLOAT_MINIMUM,
  };
  if (ts_is_float(ts_scalar_type(type)))
    return ts_float_operation(functions[kind], ts_format_of(type));
  return ts_integer_operation(rows[kind], ts_register_bits(type));
}

static ts_operation integer_comparison(ts_cmpi predicate, unsigned width) {
  static const struct {
    uint8_t row;
    bool swapped;
  } forms[] = {
      [TS_CMPI_EQ] = {TS_EQ},         [TS_CMPI_NE] = {TS_NE},         [TS_CMPI_SLT] = {TS_LTS},
      [TS_CMPI_SLE] = {TS_LES},       [TS_CMPI_SGT] = {TS_LTS, true}, [TS_CMPI_SGE] = {TS_LES, true},
      [TS_CMPI_ULT] = {TS_LTU},       [TS_CMPI_ULE] = {TS_LEU},       [TS_CMPI_UGT] = {TS_LTU, true},
      [TS_CMPI_UGE] = {TS_LEU, true},
  };
  return (ts_operation){forms[predicate].row, width, 0, forms[predicate].swapped};
}

static ts_operation float_comparison(ts_cmpf predicate, ts_float_format format) {
  enum { L = TS_FLOAT_LESS, E = TS_FLOAT_EQUAL, G = TS_FLOAT_GREATER, U = TS_FLOAT_UNORDERED };
  static const uint8_t outcomes[] = {0,     E,     G,         G | E, L,         L | E,     L | G, L | E | G,
                                     U | E, U | G, U | G | E, U | L, U | L | E, U | L | G, U,     U | L | E | G};
  return (ts_operation){format == TS_F32 ? TS_COMPARE_F32 : TS_COMPARE_FLOAT, format, outcomes[predicate]};
}

static bool conversion_of(const ts_op *op, const ts_type *from, const ts_type *to, ts_operation *operation) {
  unsigned from_bits = ts_register_bits(from), to_bits = ts_register_bits(to);
  switch (op->kind) {
  case TS_OP_ARITH_EXTSI:
  case TS_OP_ARITH_TRUNCI:
  case TS_OP_ARITH_INDEX_CAST: *operation = (ts_operation){TS_EXTEND, to_bits, from_bits}; return true;
  case TS_OP_ARITH_EXTUI:
  case TS_OP_ARITH_BITCAST:
  case TS_OP_ARITH_INDEX_CASTUI:
    *operation = (ts_operation){to_bits < from_bits ? TS_EXTEND : TS_MOVE, to_bits, from_bits};
    return true;
  case TS_OP_ARITH_EXTF:
  case TS_OP_ARITH_TRUNCF:
    *operation = ts_float_conversion(ts_format_of(from), ts_format_of(to));
    return ts_get_int(op, "roundingmode", TS_ROUND_NEAREST_EVEN) == TS_ROUND_NEAREST_EVEN;
  case TS_OP_ARITH_SITOFP:
    *operation = (ts_operation){from_bits <= 32 && ts_format_of(to) == TS_F32 ? TS_I32_TO_F32 : TS_SIGNED_TO_FLOAT,
                                ts_format_of(to), from_bits};
    return true;
  case TS_OP_ARITH_UITOFP: *operation = (ts_operation){TS_UNSIGNED_TO_FLOAT, ts_format_of(to)}; return true;
  case TS_OP_ARITH_FPTOSI: *operation = (ts_operation){TS_FLOAT_TO_SIGNED, to_bits, ts_format_of(from)}; return true;
  case TS_OP_ARITH_FPTOUI: *operation = (ts_operation){TS_FLOAT_TO_UNSIGNED, to_bits, ts_format_of(from)}; return true;
  default: return false;
  }
}

bool ts_operation_of(const ts_op *op, ts_operation *operation) {
  static const uint8_t integer_rows[TS_OP_COUNT] = {
      [TS_OP_ARITH_ADDI] = TS_ADD,
      [TS_OP_ARITH_SUBI] = TS_SUB,
      [TS_OP_ARITH_MULI] = TS_MUL,
      [TS_OP_ARITH_DIVSI] = TS_DIVS,
      [TS_OP_ARITH_DIVUI] = TS_DIVU,
      [TS_OP_ARITH_CEILDIVSI] = TS_CEIL_DIVS,
      [TS_OP_ARITH_CEILDIVUI] = TS_CEIL_DIVU,
      [TS_OP_ARITH_FLOORDIVSI] = TS_FLOOR_DIVS,
      [TS_OP_ARITH_REMSI] = TS_REMS,
      [TS_OP_ARITH_REMUI] = TS_REMU,
      [TS_OP_ARITH_ANDI] = TS_AND,
      [TS_OP_ARITH_ORI] = TS_OR,
      [TS_OP_ARITH_XORI] = TS_XOR,
      [TS_OP_ARITH_SHLI] = TS_SHL,
      [TS_OP_ARITH_SHRSI] = TS_SHRS,
      [TS_OP_ARITH_SHRUI] = TS_SHRU,
      [TS_OP_ARITH_MINSI] = TS_MINS,
      [TS_OP_ARITH_MINUI] = TS_MINU,
      [TS_OP_ARITH_MAXSI] = TS_MAXS,
      [TS_OP_ARITH_MAXUI] = TS_MAXU,
      [TS_OP_MATH_ABSI] = TS_ABS,
      [TS_OP_MATH_CTLZ] = TS_LEADING_ZEROS,
      [TS_OP_MATH_CTTZ] = TS_TRAILING_ZEROS,
      [TS_OP_MATH_CTPOP] = TS_ONES,
      [TS_OP_MATH_IPOWI] = TS_POWER,
  };
  if (!ts_has_trait(op, TS_TRAIT_ELEMENTWISE))
    return false;
  const ts_type *type = ts_operand(op, 0)->type;
  if (integer_rows[op->kind]) {
    *operation = ts_integer_operation(integer_rows[op->kind], ts_register_bits(type));
    return true;
  }
  switch (op->kind) {
#define X(name, id, ...)                                                                                               \
  case TS_OP_##id: *operation = ts_float_operation(TS_FLOAT_##name, ts_format_of(type)); return true;
    TS_FLOAT_FUNCTIONS(X)
#undef X
  case TS_OP_MATH_FMA:
  case TS_OP_VECTOR_FMA: *operation = (ts_operation){TS_FMA, ts_format_of(type)}; return true;
  case TS_OP_ARITH_CMPI:
    *operation = integer_comparison(ts_get_int(op, "predicate", 0), ts_register_bits(type));
    return true;
  case TS_OP_ARITH_CMPF: *operation = float_comparison(ts_get_int(op, "predicate", 0), ts_format_of(type)); return true;
  default: return conversion_of(op, type, ts_result(op)->type, operation);
  }
}

bool ts_divides_signed(ts_operation operation) {
  return operation.arithmetic == TS_DIVS || operation.arithmetic == TS_CEIL_DIVS ||
         operation.arithmetic == TS_FLOOR_DIVS;
}

bool ts_divides(ts_operation operation) {
  return operation.arithmetic >= TS_DIVU && operation.arithmetic <= TS_FLOOR_REMS;
}

ts_arithmetic ts_affine_arithmetic(ts_affine_kind kind) {
  static const uint8_t rows[] = {[TS_AFFINE_ADD] = TS_ADD,
                                 [TS_AFFINE_MUL] = TS_MUL,
                                 [TS_AFFINE_MOD] = TS_FLOOR_REMS,
                                 [TS_AFFINE_FLOORDIV] = TS_FLOOR_DIVS,
                                 [TS_AFFINE_CEILDIV] = TS_CEIL_DIVS};
  return rows[kind];
}
