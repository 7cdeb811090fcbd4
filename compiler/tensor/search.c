// Chooses a stage's tiling: by simulated annealing on its estimated cycles, and then by rehearsing the best and their
// neighbours. The seed is fixed, so the choice is too.
#include "compiler/tensor/stage.h"

#include <math.h>
#include <stdlib.h>

enum {
  FEWEST_STARTS = 8,
  MOST_STARTS = 60,
  CYCLES_A_START = 50000,
  MOVES = 800,
  PARENTS = 8,
  CYCLES_A_MOVE = 8,
  POINTS_A_CYCLE = 50,
  MOVES_A_SCORE = 20,
  MOST_REHEARSED_MOVES = 1 << 20,
  MOST_GATHERS = 5,
  LARGEST_TILE = 16384
};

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
  ts_layout layout; // these two of the last tiling that was scored
  ts_costs costs;
  ts_arena *arena;
  ts_map rehearsed;
  double moves_left;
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
  switch (stage->rank ? below(s, 16) : -1) {
  case 0:
    spread(s, t, &t->column_loop, &t->columns, stage->device->columns);
    t->output_channels = 1 + (int)below(s, 2); // what is best depends on the columns
    break;
  case 1: spread(s, t, &t->row_loop, &t->rows, ts_core_rows(stage->device)); break;
  case 2: t->inner_loop = (int)below(s, stage->rank); break;
  case 3: t->output_depth = 3 - t->output_depth; break;
  case 4: t->output_channels = 3 - t->output_channels; break;
  case 5: t->output_lag = (int)below(s, t->columns); break;
  case 6: t->gathers[below(s, TS_STREAMS)] = (int)below(s, MOST_GATHERS); break;
  case 7:
  case 8: t->passages[below(s, TS_STREAMS)] = (ts_passage)below(s, TS_PASSAGES); break;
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
  if (excess > 0)
    return UNFIT + log1p(excess);
  s->costs = ts_costs_of(s->stage, &s->layout);
  return log(ts_estimate_cycles(&s->layout, &s->costs));
}

static ts_tiling neighbour_of(search *s, ts_tiling t, int64_t changes) {
  while (changes--)
    mutate(s, &t);
  keep_order(s, &t);
  t.output_channels = t.rows % 2 ? 1 : t.output_channels;
  return t;
}

// Small enough for any memory, with whole words along each operand's rows.
static ts_tiling smallest_tiling(const ts_stage *stage) {
  ts_tiling t = {.columns = 1,
                 .rows = 1,
                 .inner_loop = TS_MAX(stage->rank - 1, 0),
                 .output_depth = 2,
                 .output_channels = 1,
                 .passages = {TS_GATHERED, TS_GATHERED}};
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

typedef struct candidate {
  ts_tiling tiling;
  double score, cycles; // the latter in rehearsal
} candidate;

static candidate anneal(search *s, ts_tiling current) {
  candidate best = {.score = INFINITY};
  double current_score = INFINITY;
  for (int move = 0; move < MOVES; move++) {
    ts_tiling next = neighbour_of(s, current, move ? 1 + below(s, 3) : 0);
    if (move && !memcmp(&next, &current, sizeof next))
      continue;
    double next_score = score(s, &next), temperature = 0.3 * pow(0.02, (double)move / MOVES);
    if (next_score < current_score - temperature * log((double)(1 + below(s, 1024)) / 1024))
      current = next, current_score = next_score;
    if (next_score < best.score)
      best = (candidate){next, next_score};
  }
  return best;
}

static int compare_scores(const void *left, const void *right) {
  double a = ((const candidate *)left)->score, b = ((const candidate *)right)->score;
  return (a > b) - (a < b);
}

static int compare_cycles(const void *left, const void *right) {
  double a = ((const candidate *)left)->cycles, b = ((const candidate *)right)->cycles;
  return a == b ? compare_scores(left, right) : a > b ? 1 : -1;
}

// A longer stage is worth a longer search. Its terms count too, since simulating them takes the host's time.
static double length_of(const ts_stage *stage, double score) {
  return exp(score) + ts_points(stage->extents, stage->loop_count) / POINTS_A_CYCLE;
}

// Its cycles are infinite if its score is past `worst`, if it has been tried, or if the rehearsal would take too long.
static candidate rehearse(search *s, ts_tiling t, double worst) {
  candidate c = {t, score(s, &t), INFINITY};
  s->moves_left -= MOVES_A_SCORE;
  if (c.score > fmin(worst, UNFIT - 1))
    return c;
  double key[] = {c.score, TS_MIN(t.output_lag, t.columns - 1)}, moves = ts_rehearsal_moves(&s->layout, &s->costs);
  if (moves > s->moves_left || ts_map_get(&s->rehearsed, key, sizeof key))
    return c;
  *ts_map_slot(s->arena, &s->rehearsed, ts_memdup(s->arena, key, sizeof key), sizeof key) = s;
  s->moves_left -= moves;
  c.cycles = ts_rehearse(&s->layout, &s->costs);
  return c;
}

// Breeds from the fastest few, and mostly from the very fastest.
static ts_tiling refine(search *s, candidate *pool, int count) {
  const double WORSE = log(1.2);
  qsort(pool, count, sizeof *pool, compare_scores);
  double worst = pool->score + WORSE;
  s->moves_left = fmin(length_of(s->stage, pool->score) / CYCLES_A_MOVE, MOST_REHEARSED_MOVES);
  for (int i = 0; i < count; i++)
    pool[i] = rehearse(s, pool[i].tiling, worst);
  qsort(pool, count, sizeof *pool, compare_cycles);
  while (s->moves_left > 0 && isfinite(pool->cycles)) {
    ts_tiling parent = pool[below(s, 1 + below(s, PARENTS))].tiling;
    candidate child = rehearse(s, neighbour_of(s, parent, 1 + below(s, 3)), worst);
    if (child.cycles < pool[PARENTS - 1].cycles) {
      pool[PARENTS - 1] = child;
      qsort(pool, PARENTS, sizeof *pool, compare_cycles);
    }
  }
  return pool->tiling;
}

bool ts_plan_stage(ts_stage *stage, ts_arena *arena, ts_diags *diags) {
  if (!ts_describe_stage(stage, arena, diags))
    return false;
  search s = {stage, .layout = stage->layout, .arena = arena,
              .any_order = stage->reduction && commutes(stage->reduction->operands[1])};
  candidate pool[MOST_STARTS], best = {.score = INFINITY};
  int count = 0;
  // Every fourth start is from the best so far.
  for (; count < MOST_STARTS && (count < FEWEST_STARTS || count * CYCLES_A_START < length_of(stage, best.score));
       count++) {
    pool[count] = anneal(&s, count % 4 == 3 ? best.tiling : smallest_tiling(stage));
    best = pool[count].score < best.score ? pool[count] : best;
  }
  ts_tiling chosen = refine(&s, pool, count);
  return ts_lay_out(stage, &chosen, &stage->layout) == 0 ||
         ts_limit(diags, stage->loc, "no tiling of this op fits a core's memory and a shim's BDs");
}
