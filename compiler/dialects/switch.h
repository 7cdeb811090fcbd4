// The cases of a cf.switch.
#pragma once

#include "compiler/ir/ir.h"

typedef struct {
  int64_t value; // as a constant of the flag's type holds it
  const ts_block *target;
  ts_operands passed;
} ts_switch_case;

static inline int ts_switch_case_count(const ts_op *op) { return op->successor_count - 1; }

// The op's attributes must have been checked against its successors and operands.
static inline const ts_switch_case *ts_switch_cases(ts_arena *arena, const ts_op *op) {
  ts_switch_case *cases = TS_NEW_ARRAY(arena, ts_switch_case, ts_switch_case_count(op));
  const ts_attr *values = ts_get_attr(op, "case_values"), *shares = ts_get_attr(op, "case_operand_segments");
  const ts_type *type = ts_operand(op, 0)->type;
  size_t width = ts_type_bytes(type);
  int next = 1 + ts_get_operands(op, "defaultOperands").count;
  for (int i = 0; i < ts_switch_case_count(op); next += cases[i++].passed.count) {
    int64_t bits = 0;
    memcpy(&bits, (const char *)values->data + (values->count > 1 ? i * width : 0), TS_MIN(width, sizeof bits));
    cases[i] = (ts_switch_case){
        ts_wrap_int(type, bits), op->successors[i + 1], {op->operands + next, (int)ts_int_item(shares, i)}};
  }
  return cases;
}
