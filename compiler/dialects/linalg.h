// A linalg op as a nest of loops, and what its indexing maps say about those loops.
#pragma once

#include "compiler/ir/ir.h"

enum { TS_MOST_LOOPS = 12, TS_MOST_TENSOR_RANK = 8 };

typedef uint32_t ts_loop_set; // bit i stands for loop i

// `constant` plus the sum of each loop's counter times its factor.
typedef struct ts_linear {
  int64_t constant;
  int32_t factors[TS_MOST_LOOPS];
} ts_linear;

// One subscript for each dimension of an operand.
typedef struct ts_indexing {
  int rank;
  ts_linear at[TS_MOST_TENSOR_RANK];
} ts_indexing;

static inline ts_linear ts_counter(int loop) {
  ts_linear counter = {0};
  counter.factors[loop] = 1;
  return counter;
}
ts_loop_set ts_loops_in(const ts_linear *subscript);
ts_loop_set ts_loops_indexing(const ts_indexing *indexing);
int ts_plain_loop(const ts_linear *subscript); // the loop whose counter it is, or -1

// `owner` names what has the map, for messages.
bool ts_read_indexing(const ts_affine_map *map, const char *owner, ts_loc loc, ts_indexing *indexing, ts_diags *diags);

// Reads subscripts as linalg_named.def writes them. NULL strides or dilations are all 1.
ts_indexing ts_spell_indexing(const char *loops, const char *subscripts, const int64_t *strides,
                              const int64_t *dilations);

typedef enum {
  TS_TERMS_BODY, // as the op's region says
  TS_TERMS_FILL,
  TS_TERMS_PRODUCT,
  TS_TERMS_QUANTIZED, // a product, after two more inputs are subtracted as zero points
  TS_TERMS_SUM,       // of the first input; the second only gives the window's size
  TS_TERMS_MAX,
  TS_TERMS_MIN,
} ts_terms;

typedef struct ts_structured {
  ts_terms terms;
  int loop_count, input_count, operand_count;
  ts_loop_set reductions;
  int64_t extents[TS_MOST_LOOPS];
  ts_indexing *indexings; // one for each operand, inputs first
} ts_structured;

static inline bool ts_is_structured(const ts_op *op) { return op->kind >= TS_OP_LINALG_GENERIC; }

// Fails if the maps do not suit the operands, or are not sums of counters with positive factors.
bool ts_read_structured(ts_arena *arena, const ts_op *op, ts_structured *structured, ts_diags *diags);
