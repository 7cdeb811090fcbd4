// What a tiled stage computes: its loops, its operands, and whether it is a sum of products.
#include "compiler/tensor/classify.h"
#include "compiler/tensor/stage.h"

enum { LARGEST_RESIDENT = 4096, MOST_RESIDENT_BYTES = 12288 };

// Strips a factor of its widening, and returns a load in it; NULL unless it is plain arithmetic on whole matrices.
static const ts_expr *read_factor(ts_arena *arena, const ts_expr **factor) {
  const ts_expr *load = NULL;
  if ((*factor)->kind == TS_EXPR_OP && ((*factor)->op == TS_OP_ARITH_EXTSI || (*factor)->op == TS_OP_ARITH_EXTF) &&
      (*factor)->operands[0]->type->bits > 1)
    *factor = (*factor)->operands[0];
  ts_exprs parts = ts_list_exprs(arena, *factor, false);
  TS_EACH(part, &parts) {
    if ((*part)->loops &&
        ((*part)->loops != (*factor)->loops || (*part)->kind == TS_EXPR_INDEX || ts_is_division(*part)))
      return NULL;
    load = (*part)->kind == TS_EXPR_LOAD && (*part)->loops ? *part : load;
  }
  return load;
}

static bool is_op(const ts_expr *expr, ts_op_kind on_ints, ts_op_kind on_floats) {
  return expr->kind == TS_EXPR_OP && (expr->op == on_ints || expr->op == on_floats);
}

static ts_product find_product(const ts_stage *stage, ts_arena *arena) {
  const ts_expr *sum = stage->reduction->operands[1];
  if (!is_op(sum, TS_OP_ARITH_ADDI, TS_OP_ARITH_ADDF) || sum->type->bits == 1)
    return (ts_product){0};
  bool carried_first = sum->operands[0]->kind == TS_EXPR_CARRIED;
  const ts_expr *term = sum->operands[carried_first];
  if (sum->operands[!carried_first]->kind != TS_EXPR_CARRIED || !is_op(term, TS_OP_ARITH_MULI, TS_OP_ARITH_MULF))
    return (ts_product){0};
  ts_product product = {{term->operands[0], term->operands[1]}};
  const ts_expr *a = read_factor(arena, &product.factors[0]), *b = read_factor(arena, &product.factors[1]);
  if (!a || !b)
    return (ts_product){0};
  const ts_indexing *output = stage->layout.output.load->indexing;
  ts_contraction_dims dims = ts_contraction_of_maps((ts_indexing[]){*a->indexing, *b->indexing, *output});
  ts_convolution_dims first, second; // either factor may be the image
  ts_convolution_of_maps((ts_indexing[]){*a->indexing, *b->indexing, *output}, &first);
  ts_convolution_of_maps((ts_indexing[]){*b->indexing, *a->indexing, *output}, &second);
  product.m = (dims.m | first.output_image) & ~b->loops;
  product.n = (dims.n | second.output_image) & ~a->loops;
  product.k = dims.k | first.filter_loop | second.filter_loop;
  // Floats are summed in the program's order, so only the innermost loop will do.
  for (int loop = stage->rank; loop < stage->loop_count && ts_is_float(sum->type); loop++)
    product.k &= stage->extents[loop] > 1 ? ~0u << loop : ~0u;
  // A depthwise convolution is better done across its channels.
  return dims.batch && (!product.m || !product.n) ? (ts_product){0} : product;
}

static int64_t count_ops(ts_arena *arena, const ts_expr *root) {
  ts_exprs exprs = ts_list_exprs(arena, root, false);
  int64_t ops = 2;
  TS_EACH(expr, &exprs)
    ops += (*expr)->kind != TS_EXPR_OP ? 0 : ts_is_float((*expr)->type) ? 3 : 1;
  return ops;
}

bool ts_describe_stage(ts_stage *stage, ts_arena *arena, ts_diags *diags) {
  const ts_type *type = stage->tensor->type;
  const ts_expr *root = stage->tensor->expr, *reduction = stage->reduction = root->reduction;
  stage->rank = type->rank;
  stage->loop_count = reduction ? reduction->loop_count : type->rank;
  ts_indexing *identity = TS_NEW(arena, ts_indexing);
  for (int loop = 0; loop < stage->loop_count; loop++) {
    stage->extents[loop] = reduction ? reduction->extents[loop] : type->shape[loop];
    if (loop < type->rank)
      identity->at[identity->rank++] = ts_counter(loop);
  }
  ts_expr store = {TS_EXPR_LOAD, type->element, .indexing = identity, .loops = ts_loops_indexing(identity)};
  stage->layout.output.load = ts_memdup(arena, &store, sizeof store);

  ts_exprs exprs = ts_list_exprs(arena, root, true);
  int64_t resident_bytes = 0;
  TS_EACH(expr, &exprs) {
    const ts_tensor *read = (*expr)->tensor;
    if (!read)
      continue;
    if (stage->loads.count == TS_MOST_OPERANDS)
      return ts_limit(diags, stage->loc, "an op may read %d tensors", TS_MOST_OPERANDS);
    int64_t bytes = ts_type_bytes(read->type);
    stage->resident[stage->loads.count] = read->kind == TS_CONSTANT && !(*expr)->padding && bytes <= LARGEST_RESIDENT &&
                                          (resident_bytes += bytes) <= MOST_RESIDENT_BYTES;
    TS_PUSH(arena, &stage->loads, *expr);
  }
  stage->finish_ops = ts_sums_in_place(stage) ? 0 : count_ops(arena, root);
  if (reduction) {
    stage->start_ops = count_ops(arena, reduction->operands[0]);
    stage->term_ops = count_ops(arena, reduction->operands[1]);
    stage->product = find_product(stage, arena);
  }
  return true;
}
