// What the parts of a tiled stage take, from the tables that the simulator runs on.
#include "compiler/tensor/box.h"
#include "models/body_costs.h"

#include <math.h>

enum { MOST_LANES = 256, FEWEST_LANES = 8, MOST_M = 32, MOST_N = 64, MOST_K = 128 };
enum { CYCLES_A_STEP = 80, HAND_OVER_CYCLES = 16, BD_WORDS = 8 };

// Vectors cover a tile exactly. One with no good divisor is taken whole.
static ts_lanes lanes_along(const int64_t *tile, int loop, int64_t most) {
  if (loop == TS_NO_LOOP)
    return (ts_lanes){loop, 1};
  int64_t count = ts_divisor_of(tile[loop], most);
  return (ts_lanes){loop, count < most / 4 && tile[loop] <= 4 * most ? tile[loop] : count};
}

static int longest(const int64_t *tile, ts_loop_set loops) {
  int best = TS_NO_LOOP;
  for (; loops; loops &= loops - 1)
    best = best == TS_NO_LOOP || tile[__builtin_ctz(loops)] >= tile[best] ? __builtin_ctz(loops) : best;
  return best;
}

ts_lanes ts_elementwise_lanes(const ts_stage *stage, const int64_t *tile) {
  bool innermost = stage->rank && tile[stage->rank - 1] >= FEWEST_LANES;
  return lanes_along(tile, innermost ? stage->rank - 1 : longest(tile, (1u << stage->rank) - 1), MOST_LANES);
}

void ts_product_lanes(const ts_stage *stage, const int64_t *tile, ts_lanes mnk[3]) {
  mnk[0] = lanes_along(tile, longest(tile, stage->product.m), MOST_M);
  mnk[1] = lanes_along(tile, longest(tile, stage->product.n), MOST_N);
  mnk[2] = lanes_along(tile, longest(tile, stage->product.k), MOST_K);
}

double ts_points(const int64_t *tile, int count) {
  double product = 1;
  for (int loop = 0; loop < count; loop++)
    product *= (double)tile[loop];
  return product;
}

// A vector moves a row at a time where its lanes are neighbours, and otherwise an element at a time.
static double move_cycles(const ts_body_costs *costs, const ts_box *box, ts_lanes a, ts_lanes b, double bytes) {
  const ts_indexing *at = box->load->indexing;
  if (b.count == 1 || ts_step_along(at, box->strides, b.loop) != 1) {
    ts_lanes first = a;
    a = b, b = first;
  }
  double rows = (double)a.count, row = (double)b.count;
  int64_t step = b.count > 1 ? ts_step_along(at, box->strides, b.loop) : 0;
  return rows * (step > 1 ? row * costs->of[TS_COST_LOAD].scalar : ceil(row * bytes * 8 / costs->vector_bits));
}

static double elementwise_cycles(const ts_stage *stage, const ts_layout *l, int64_t ops, bool summed) {
  const ts_body_costs *costs = ts_body_costs_of(stage->device->arch);
  ts_lanes lanes = ts_elementwise_lanes(stage, l->tiling.tile), one = {TS_NO_LOOP, 1};
  double cycles = (double)ops * ceil((double)lanes.count * 32 / costs->vector_bits) + costs->of[TS_COST_BRANCH].scalar;
  for (size_t i = 0; i <= stage->loads.count; i++) {
    const ts_box *box = i < stage->loads.count ? &l->boxes[i] : &l->output;
    if (summed == (box->load->loops >> stage->rank != 0))
      cycles += move_cycles(costs, box, one, lanes, (double)ts_type_bytes(box->load->type));
  }
  return cycles * ts_points(l->tiling.tile, summed ? stage->loop_count : stage->rank) / (double)lanes.count;
}

static double product_cycles(const ts_stage *stage, const ts_layout *l) {
  const ts_body_costs *costs = ts_body_costs_of(stage->device->arch);
  ts_lanes mnk[3];
  ts_product_lanes(stage, l->tiling.tile, mnk);
  double block = (double)(mnk[0].count * mnk[1].count * mnk[2].count), work = block, loads = 0, converts = 0;
  for (int side = 0; side < 2; side++) {
    const ts_expr *factor = stage->product.factors[side];
    double bytes = (double)ts_type_bytes(factor->type);
    work *= bytes;
    if (factor->kind != TS_EXPR_LOAD)
      converts += 2 * bytes * 8 * (double)(mnk[side].count * mnk[2].count) / costs->vector_bits;
    for (const ts_box *box = l->boxes; box < l->boxes + stage->loads.count; box++)
      if (box->load->loops == factor->loops)
        loads += move_cycles(costs, box, mnk[side], mnk[2], (double)ts_type_bytes(box->load->type));
  }
  double sums = move_cycles(costs, &l->output, mnk[0], mnk[1], (double)ts_type_bytes(stage->reduction->type));
  double cycles = fmax(work / costs->byte_macs_per_cycle, fmax(loads + sums, sums * costs->of[TS_COST_STORE].vector));
  return (cycles + converts + costs->of[TS_COST_LOOP_ENTRY].scalar) * ts_points(l->tiling.tile, stage->loop_count) /
         block;
}

// How much longer DDR takes over a box than over contiguous bytes. Rows whose pitch is a large power of two fall on few
// DRAM channels, unless the boxes of other shims lie beside them.
static double row_penalty(const ts_machine *m, ts_direction direction, const ts_layout *l, const ts_box *box) {
  int64_t row = box->walk.sizes[0], pitch = box->walk.rank > 1 ? box->walk.strides[1] : 0;
  if (pitch <= row)
    return 1;
  bool by_row = direction == TS_MM2S && l->streams[box->stream].by_row;
  int64_t step =
      ts_step_along(box->load->indexing, box->placement.strides, by_row ? l->tiling.row_loop : l->tiling.column_loop);
  int64_t beside = step == 1 ? (by_row ? l->tiling.rows : l->tiling.columns) : 1;
  uint64_t repeat = TS_MAX(ts_alignment_of(pitch, TS_DDR_PAGE_BYTES), TS_DDR_INTERLEAVE_BYTES);
  double channels =
      (double)TS_DDR_PAGE_BYTES / (double)repeat * (double)ts_ceil_div(row * beside, TS_DDR_INTERLEAVE_BYTES);
  ts_ddr_row cost = ts_ddr_row_cost(m, direction, row, pitch, 0);
  double ns = fmax(cost.ns, cost.bytes / (channels * m->ddr.dram_channel_gbs));
  return fmax(1, ns * m->ddr.direction_gbs[direction] / (double)row);
}

static double copy_cycles(const ts_machine *m, const ts_type *type) {
  return ts_cycles_in(m, m->controller.load_pdi_ns) + (double)ts_type_bytes(type) / 8;
}

static void add_traffic(const ts_stage *stage, const ts_layout *l, int s, ts_costs *c) {
  const ts_machine *m = c->machine;
  const ts_stream_plan *stream = s == TS_OUTPUT ? NULL : &l->streams[s];
  ts_direction direction = stream ? TS_MM2S : TS_S2MM;
  ts_traffic *t = &c->traffic[s];
  double rate = TS_WORD_BYTES * ts_timing_of(stage->device->arch)->words_per_cycle;
  double gbs = fmin(m->ddr.channel_gbs, rate * m->clock_mhz / 1000), bytes = 0, served = 0;
  t->objects = t->tasks = 1;
  for (int place = 0; place < l->depth && (stream ? place < stream->level : l->order[place] < stage->rank); place++) {
    double trips = (double)l->trips[l->order[place]];
    t->objects *= trips;
    t->tasks *= stream && place == stream->replay ? 1 : trips / (double)ts_task_trips(l, stream, place);
  }
  t->task = ts_cycles_in(m, m->controller.write_ns);
  for (size_t i = 0; i <= stage->loads.count; i++) {
    const ts_box *box = i < stage->loads.count ? &l->boxes[i] : &l->output;
    if (s != (box == &l->output ? TS_OUTPUT : box->stream))
      continue;
    bytes += (double)box->bytes;
    served += (double)box->bytes * row_penalty(m, direction, l, box);
    t->task +=
        ts_cycles_in(m, m->controller.write_ns + BD_WORDS * m->controller.block_word_ns + m->controller.patch_ns);
    c->copies += box->copied ? copy_cycles(m, (stream ? box->load->tensor : stage->tensor)->type) : 0;
  }
  t->fetched = stream ? t->objects / (double)ts_sends(l, stream) : t->objects;
  t->cycles = ts_cycles_in(
      m, (stream ? (double)stream->panel_bytes / (double)stream->panel : bytes * ts_joined_rows(&l->tiling)) / gbs);
  t->load = gbs / m->ddr.direction_gbs[direction] * served / bytes;
  t->hop = bytes / rate + HAND_OVER_CYCLES;
}

ts_costs ts_costs_of(const ts_stage *stage, const ts_layout *l) {
  ts_costs c = {ts_default_machine(stage->device), ts_points(l->trips, stage->loop_count),
                ts_points(l->trips, stage->rank)};
  c.step = CYCLES_A_STEP + (!stage->reduction  ? 0
                            : stage->product.k ? product_cycles(stage, l)
                                               : elementwise_cycles(stage, l, stage->term_ops, true));
  c.tile = elementwise_cycles(stage, l, stage->start_ops + stage->finish_ops, false);
  for (int s = 0; s <= TS_OUTPUT; s++)
    if (s == TS_OUTPUT || l->streams[s].count)
      add_traffic(stage, l, s, &c);
  return c;
}
