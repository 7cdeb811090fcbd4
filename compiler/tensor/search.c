// Chooses a stage's tiling, by simulated annealing on its estimated cycles. The seed is fixed, so the choice is too.
#include "compiler/tensor/classify.h"
#include "compiler/tensor/stage.h"

#include <math.h>

enum {
  FEWEST_STARTS = 12,
  MOST_STARTS = 60,
  CYCLES_A_START = 20000,
  MOVES = 800,
  MOST_GATHERS = 5,
  LARGEST_RESIDENT = 4096,
  MOST_RESIDENT_BYTES = 12288,
  LARGEST_TILE = 16384
};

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

static bool describe(ts_stage *stage, ts_arena *arena, ts_diags *diags) {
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

// Whether the terms may come in any order: each is combined with what is carried by a commutative, associative op.
static bool commutes(const ts_expr *next) {
  static const ts_op_kind ops[] = {TS_OP_ARITH_ADDI,  TS_OP_ARITH_MULI,     TS_OP_ARITH_ANDI,    TS_OP_ARITH_ORI,
                                   TS_OP_ARITH_XORI,  TS_OP_ARITH_MINSI,    TS_OP_ARITH_MINUI,   TS_OP_ARITH_MAXSI,
                                   TS_OP_ARITH_MAXUI, TS_OP_ARITH_MINIMUMF, TS_OP_ARITH_MAXIMUMF};
  for (size_t i = 0; next->kind == TS_EXPR_OP && i < TS_COUNT(ops); i++)
    for (int side = 0; side < 2 && next->op == ops[i]; side++)
      if (next->operands[side]->kind == TS_EXPR_CARRIED && next->operands[!side]->loops != TS_EVERY_LOOP)
        return true;
  return false;
}

typedef struct search {
  const ts_stage *stage;
  uint64_t seed;
  ts_layout layout;
  bool any_order; // of the reduction's terms gives the same result
} search;

static int64_t below(search *s, int64_t bound) { return (int64_t)(ts_random(&s->seed) % (uint64_t)bound); }

static int64_t share_of(const search *s, const ts_tiling *t, int loop) {
  return (int64_t)ts_ceil_div(s->stage->extents[loop], ts_span(t, loop, true, true) / t->tile[loop]);
}

// A size near a random one that covers the core's share evenly, or in whole vectors.
static void resize(search *s, ts_tiling *t, int loop) {
  static const double factors[] = {0.25, 0.5, 0.5, 0.7, 1, 1.4, 2, 2, 4, 1e9};
  static const int units[] = {1, 1, 1, 2, 4, 4, 16, 64};
  int64_t share = share_of(s, t, loop), most = TS_MIN(share, LARGEST_TILE);
  int64_t size =
      (int64_t)fmax(1, fmin((double)most, (double)t->tile[loop] * factors[below(s, TS_COUNT(factors))] + 0.5));
  int64_t unit = units[below(s, TS_COUNT(units))];
  if (below(s, 2)) {
    for (int64_t step = below(s, 2) ? 1 : -1; size < most && share % size;)
      size += step;
  } else {
    size = (int64_t)ts_align_up(ts_ceil_div(share, ts_ceil_div(share, size)), unit);
  }
  t->tile[loop] = TS_MIN(size, share == s->stage->extents[loop] ? share : size);
}

static void spread(search *s, ts_tiling *t, int *loop, int *parts, int most) {
  int old = *loop;
  t->tile[old] = TS_MIN(t->tile[old] * *parts, s->stage->extents[old]);
  *loop = below(s, 3) ? (int)below(s, s->stage->rank) : old;
  *parts = (int)TS_MIN(most, s->stage->extents[*loop]);
  *parts = below(s, 2) ? *parts : 1 + (int)below(s, *parts);
  for (int i = 0; i < 2; i++, old = *loop)
    t->tile[old] = TS_MIN(t->tile[old], share_of(s, t, old));
}

static void mutate(search *s, ts_tiling *t) {
  const ts_stage *stage = s->stage;
  switch (stage->rank ? below(s, 14) : -1) {
  case 0: spread(s, t, &t->column_loop, &t->columns, stage->device->columns); break;
  case 1: spread(s, t, &t->row_loop, &t->rows, ts_core_rows(stage->device)); break;
  case 2: t->inner_loop = (int)below(s, stage->rank); break;
  case 3: t->output_depth = 3 - t->output_depth; break;
  case 5: t->output_channels = 3 - t->output_channels; break;
  case 6: t->gathers[below(s, TS_STREAMS)] = (int)below(s, MOST_GATHERS); break;
  case 4: t->replays ^= 1u << below(s, TS_STREAMS); break;
  default:
    if (stage->loop_count)
      resize(s, t, (int)below(s, stage->loop_count));
  }
}

// The terms of a reduction stay in order if each loop outside one that is cut goes a count at a time.
static void keep_order(const search *s, ts_tiling *t) {
  bool cut = false;
  for (int loop = s->stage->loop_count - 1; loop >= s->stage->rank && !s->any_order; loop--) {
    t->tile[loop] = cut ? 1 : t->tile[loop];
    cut |= t->tile[loop] < s->stage->extents[loop];
  }
}

// The logarithm of the cycles. Tilings that do not fit come after all that do, the nearest first.
enum { UNFIT = 1000 };
static double score(search *s, const ts_tiling *t) {
  double excess = ts_lay_out(s->stage, t, &s->layout);
  return excess > 0 ? UNFIT + log1p(excess) : log(ts_stage_cycles(s->stage, &s->layout));
}

// Small enough for any memory, with whole words along each operand's rows.
static ts_tiling smallest_tiling(const ts_stage *stage) {
  ts_tiling t = {
      .columns = 1, .rows = 1, .inner_loop = TS_MAX(stage->rank - 1, 0), .output_depth = 2, .output_channels = 1};
  ts_loop_set along_rows = 0;
  for (size_t i = 0; i <= stage->loads.count; i++) {
    const ts_expr *load = i < stage->loads.count ? stage->loads.items[i] : stage->layout.output.load;
    int d = load->indexing->rank - 1;
    along_rows |= d >= 0 && ts_type_bytes(load->type) < TS_WORD_BYTES ? ts_loops_in(&load->indexing->at[d]) : 0;
  }
  for (int loop = 0; loop < TS_MOST_LOOPS; loop++)
    t.tile[loop] = along_rows >> loop & 1 ? TS_MIN(TS_WORD_BYTES, stage->extents[loop]) : 1;
  return t;
}

bool ts_plan_stage(ts_stage *stage, ts_arena *arena, ts_diags *diags) {
  if (!describe(stage, arena, diags))
    return false;
  search s = {stage, .layout = stage->layout, .any_order = stage->reduction && commutes(stage->reduction->operands[1])};
  ts_tiling best = {0};
  double best_score = INFINITY;
  // A longer stage is worth a longer search. Every fourth start is from the best so far.
  for (int start = 0; start < MOST_STARTS && (start < FEWEST_STARTS || start * CYCLES_A_START < exp(best_score));
       start++) {
    ts_tiling current = start % 4 == 3 ? best : smallest_tiling(stage);
    double current_score = INFINITY;
    for (int move = 0; move < MOVES; move++) {
      ts_tiling next = current;
      for (int64_t changes = move ? 1 + below(&s, 3) : 0; changes > 0; changes--)
        mutate(&s, &next);
      keep_order(&s, &next);
      next.output_channels = next.rows % 2 ? 1 : next.output_channels;
      double next_score = score(&s, &next), temperature = 0.3 * pow(0.02, (double)move / MOVES);
      if (next_score < current_score - temperature * log((double)(1 + below(&s, 1024)) / 1024))
        current = next, current_score = next_score;
      if (next_score < best_score)
        best = next, best_score = next_score;
    }
  }
  return ts_lay_out(stage, &best, &stage->layout) == 0 ||
         ts_limit(diags, stage->loc, "no tiling of this op fits a core's memory and a shim's BDs");
}
