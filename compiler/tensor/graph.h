// A tensor program as a graph. An element of a computed tensor is a scalar expression of loops: first one for each of
// the tensor's dimensions, then those of the one reduction that the expression may hold. To fuse an op into its
// consumer is to use its expression in place of a load.
#pragma once

#include "compiler/dialects/linalg.h"

typedef struct ts_tensor ts_tensor;
typedef struct ts_expr ts_expr;

typedef enum {
  TS_EXPR_CONSTANT, // `bits`
  TS_EXPR_LOAD,     // of `tensor` at `indexing`; `padding`, if there is one, stands for what is outside
  TS_EXPR_INDEX,    // the first subscript of `indexing`
  TS_EXPR_OP,       // the arith or math `op` of the operands
  TS_EXPR_REDUCE,   // starts as operand 0, and becomes operand 1 at each point of the reduction's loops
  TS_EXPR_CARRIED,  // the reduction so far
} ts_expr_kind;

#define TS_EVERY_LOOP (~(ts_loop_set)0) // what a reduction, and all that uses its value, varies with

struct ts_expr {
  ts_expr_kind kind;
  const ts_type *type;
  ts_op_kind op;
  int predicate, count;
  const ts_expr *operands[3];
  uint64_t bits;
  ts_tensor *tensor;
  const ts_indexing *indexing;
  const ts_expr *padding;
  int loop_count; // of a reduction: all loops, and their extents
  const int64_t *extents;

  ts_loc loc;
  ts_loop_set loops;        // those that it varies with
  const ts_expr *reduction; // the one inside it, or NULL
};

typedef TS_VEC(const ts_expr *) ts_exprs;

static inline bool ts_is_division(const ts_expr *expr) {
  return expr->kind == TS_EXPR_OP && expr->op >= TS_OP_ARITH_DIVSI && expr->op <= TS_OP_ARITH_REMUI;
}

// Where a tensor is in DDR. Offsets and strides count elements.
typedef struct ts_placement {
  struct ts_ddr_buffer *buffer;
  int64_t offset, strides[TS_MOST_TENSOR_RANK];
} ts_placement;

typedef enum { TS_ARGUMENT, TS_CONSTANT, TS_COMPUTED, TS_RESHAPED, TS_JOINED } ts_tensor_kind;

struct ts_tensor {
  ts_tensor_kind kind;
  const ts_type *type; // as cores hold it: see ts_held_type
  ts_loc loc;
  const ts_attr *dense; // of a constant
  const ts_expr *expr;  // of a computed one
  ts_tensor **parts;    // the one that is reshaped, or those that are joined along `axis`
  int part_count, axis;
  int readers; // more than 1 stands for several

  // What scheduling decides.
  bool needed, wanted_dense;
  struct ts_ddr_buffer *destination; // the result that it is to be written to
  ts_placement placement, aligned;   // the second is a copy that any tiling can read
};

typedef struct ts_graph {
  ts_ir *ir;
  ts_arena *arena;
  ts_diags *diags;
  const ts_op *function;
  ts_map values;                        // tensors by value id; a scalar is a tensor of rank 0
  TS_VEC(ts_tensor *) tensors, results; // each comes after what it reads, and the arguments first

  // The tensor being built.
  ts_loc loc;
  const ts_type *shape;
  const ts_expr *fused; // the reduction that it has taken in
} ts_graph;

// Integers have no sign, and an i48 is an i64.
const ts_type *ts_held_type(ts_ir *ir, const ts_type *type);

// Tensors.
ts_tensor *ts_tensor_of(const ts_graph *g, const ts_value *value);
static inline ts_tensor *ts_input(const ts_graph *g, const ts_op *op, int index) {
  return ts_tensor_of(g, ts_operand(op, index));
}
void ts_bind_tensor(ts_graph *g, const ts_value *value, ts_tensor *tensor);
ts_tensor *ts_add_tensor(ts_graph *g, ts_tensor tensor);
ts_tensor *ts_constant_tensor(ts_graph *g, const ts_type *type, const ts_attr *value);
ts_tensor *ts_reshaped(ts_graph *g, ts_tensor *source, const ts_type *type);
void ts_begin_tensor(ts_graph *g, const ts_type *type);
ts_tensor *ts_finish_tensor(ts_graph *g, const ts_expr *element);

// Expressions.
const ts_expr *ts_new_expr(ts_graph *g, ts_expr described);
const ts_expr *ts_bits(ts_graph *g, const ts_type *type, uint64_t bits);
const ts_expr *ts_real(ts_graph *g, const ts_type *type, double value);
const ts_expr *ts_index_expr(ts_graph *g, ts_linear index);
const ts_expr *ts_unary(ts_graph *g, ts_op_kind op, const ts_type *type, const ts_expr *a);
const ts_expr *ts_binary(ts_graph *g, ts_op_kind op, const ts_expr *a, const ts_expr *b);
const ts_expr *ts_either(ts_graph *g, ts_op_kind on_ints, ts_op_kind on_floats, const ts_expr *a, const ts_expr *b);
const ts_expr *ts_compare(ts_graph *g, int predicate, const ts_expr *a, const ts_expr *b);
const ts_expr *ts_select(ts_graph *g, const ts_expr *condition, const ts_expr *yes, const ts_expr *no);
const ts_expr *ts_convert(ts_graph *g, const ts_expr *a, const ts_type *to, bool is_unsigned);
const ts_expr *ts_carried(ts_graph *g, const ts_type *type);
const ts_expr *ts_reduce(ts_graph *g, const ts_expr *start, const ts_expr *next, int loop_count,
                         const int64_t *extents);
// `sum` + (a - a_zero) * (b - b_zero) in the type of `sum`. The zero points may be NULL.
const ts_expr *ts_add_product(ts_graph *g, const ts_expr *sum, const ts_expr *factors[2], const ts_expr *zeros[2],
                              bool is_unsigned);

// An element of a tensor: read from memory, or fused where that computes nothing twice.
const ts_expr *ts_read_at(ts_graph *g, ts_tensor *tensor, const ts_indexing *at, const ts_expr *padding);
const ts_expr *ts_fuse(ts_graph *g, ts_tensor *tensor, const ts_indexing *at);
const ts_expr *ts_broadcast(ts_graph *g, ts_tensor *tensor); // over the last dimensions of the tensor being built

// Each expression under `root` once, operands first. With `into_reductions` unset, a reduction is a leaf.
ts_exprs ts_list_exprs(ts_arena *arena, const ts_expr *root, bool into_reductions);

// read.c, tosa.c and linalg.c add a function's or an op's tensors.
bool ts_read_function(ts_graph *g);
bool ts_read_tosa(ts_graph *g, const ts_op *op);
bool ts_read_linalg(ts_graph *g, const ts_op *op);
const ts_expr *ts_apply_op(ts_graph *g, const ts_op *op, const ts_expr *const *operands); // NULL after an error
