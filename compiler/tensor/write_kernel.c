// The function that does a core's work on one set of objects: it pads the boxes, starts the sums in a tile's first
// step, adds the terms, and finishes the tile in its last.
#include "compiler/dialects/enums.h"
#include "compiler/tensor/writer.h"

enum { MOST_PADDING_LANES = 256 };

// A box as a flat memref.
typedef struct memory {
  const ts_box *box;
  const char *name, *type;
  const ts_type *element;
} memory;

typedef struct kernel {
  ts_writer *w;
  const ts_stage *stage;
  const ts_tiling *tiling;
  memory inputs[TS_MOST_OPERANDS], output, sums;
  const char *origins[TS_MOST_LOOPS], *counters[TS_MOST_LOOPS]; // a NULL counter is 0
} kernel;

// The vectors that expressions are written on. One that varies with none of their loops stays a scalar.
typedef struct frame {
  int rank;
  ts_lanes along[2];
  const char *carried;
  ts_map values[2]; // by expression: as it was computed, and as a vector
} frame;

static frame frame_along(ts_lanes lanes) { return (frame){lanes.count > 1, {lanes}}; }

static bool varies(const frame *f, const ts_expr *expr) {
  for (int v = 0; v < f->rank; v++)
    if (f->along[v].loop != TS_NO_LOOP && expr->loops >> f->along[v].loop & 1)
      return true;
  return false;
}

static const char *type_in(const kernel *k, const frame *f, const ts_type *element, bool wide) {
  int64_t shape[] = {f->along[0].count, f->along[1].count};
  return (wide && f->rank ? ts_shaped_type(k->w->ir, TS_TYPE_VECTOR, element, f->rank, shape) : element)->text;
}

static const char *write_constant(ts_writer *w, const ts_type *type, uint64_t bits) {
  ts_attr attr = {ts_is_float(type) ? TS_ATTR_FLOAT : TS_ATTR_INT, .type = type, .integer = (int64_t)bits};
  if (ts_is_float(type))
    attr.real = ts_float_from_bits(type, bits);
  ts_text text = {w->arena};
  ts_print_attr(&attr, &text);
  return ts_line_value(w, "arith.constant %s", text.items);
}

static int64_t step_in(const memory *m, int loop) {
  return loop == TS_NO_LOOP ? 0 : ts_step_along(m->box->load->indexing, m->box->strides, loop);
}

// A stream that serves a column brings the tiles of all its rows.
static int64_t row_shift(const kernel *k, const ts_box *box, int loop) {
  const ts_layout *l = &k->stage->layout;
  bool shared = box != &l->output && box->stream != TS_RESIDENT && !l->streams[box->stream].by_row;
  return shared && loop == k->tiling->row_loop && k->tiling->rows > 1 ? k->tiling->tile[loop] : 0;
}

static const char *write_offset(const kernel *k, const memory *m) {
  ts_sum offset = {m->box->skew};
  for (int loop = 0; loop < k->stage->loop_count; loop++) {
    ts_add_term(&offset, k->counters[loop], step_in(m, loop));
    if (m->box->stream == TS_RESIDENT)
      ts_add_term(&offset, k->origins[loop], step_in(m, loop));
    ts_add_term(&offset, "%row", step_in(m, loop) * row_shift(k, m->box, loop));
  }
  return ts_write_sum(k->w, &offset);
}

// Loads a value, or stores `stored`.
static const char *write_access(const kernel *k, const frame *f, const memory *m, bool wide, const char *stored) {
  ts_writer *w = k->w;
  const char *offset = write_offset(k, m), *vector = type_in(k, f, m->element, wide);
  if (!wide || !f->rank || (f->rank == 1 && step_in(m, f->along[0].loop) == 1)) {
    const char *dialect = wide && f->rank ? "vector" : "memref";
    const char *types = wide && f->rank ? ts_format(w->arena, "%s, %s", m->type, vector) : m->type;
    if (stored)
      ts_line(w, "%s.store %s, %s[%s] : %s", dialect, stored, m->name, offset, types);
    return stored ? NULL : ts_line_value(w, "%s.load %s[%s] : %s", dialect, m->name, offset, types);
  }
  int64_t shape[2], steps[2];
  ts_text sizes = {w->arena}, strides = {w->arena};
  for (int v = 0; v < f->rank; v++) {
    ts_putf(&sizes, "%s%" PRId64, v ? ", " : "", shape[v] = f->along[v].count);
    ts_putf(&strides, "%s%" PRId64, v ? ", " : "", steps[v] = TS_MAX(step_in(m, f->along[v].loop), 1));
  }
  const ts_type *dense = ts_shaped_type(w->ir, TS_TYPE_MEMREF, m->element, f->rank, shape);
  const char *type = ts_strided_type(w->ir, dense, steps, TS_DYNAMIC)->text;
  const char *view =
      ts_line_value(w, "memref.reinterpret_cast %s to offset: [%s], sizes: [%s], strides: [%s] : %s to %s", m->name,
                    offset, sizes.items, strides.items, m->type, type);
  const char *corner = f->rank == 1 ? "%zero" : "%zero, %zero", *inside = f->rank == 1 ? "true" : "true, true";
  if (stored)
    ts_line(w, "vector.transfer_write %s, %s[%s] {in_bounds = [%s]} : %s, %s", stored, view, corner, inside, vector,
            type);
  return stored ? NULL
                : ts_line_value(w, "vector.transfer_read %s[%s], %s {in_bounds = [%s]} : %s, %s", view, corner,
                                write_constant(w, m->element, 0), inside, type, vector);
}

static const char *write_broadcast(const kernel *k, const frame *f, const char *scalar, const ts_type *type) {
  return ts_line_value(k->w, "vector.broadcast %s : %s to %s", scalar, type->text, type_in(k, f, type, true));
}

static const char *write_index(const kernel *k, const frame *f, const ts_linear *index, bool wide) {
  ts_writer *w = k->w;
  ts_sum first = {index->constant};
  for (int loop = 0; loop < k->stage->loop_count; loop++) {
    ts_add_term(&first, k->origins[loop], index->factors[loop]);
    ts_add_term(&first, k->counters[loop], index->factors[loop]);
  }
  const char *value = ts_write_sum(w, &first), *type = type_in(k, f, ts_index_type(w->ir), true);
  if (!wide)
    return value;
  ts_text lanes = {w->arena};
  for (int64_t lane = 0; lane < f->along[0].count; lane++)
    ts_putf(&lanes, "%s%" PRId64, lane ? ", " : "", lane * index->factors[f->along[0].loop]);
  const char *ramp = ts_line_value(w, "arith.constant dense<[%s]> : %s", lanes.items, type);
  return ts_line_value(w, "arith.addi %s, %s : %s", write_broadcast(k, f, value, ts_index_type(w->ir)), ramp, type);
}

static const char *write_expr(const kernel *k, frame *f, const ts_expr *expr, bool wide);

// Points outside the tensor compute on whatever their boxes hold, and must not divide by it.
static const char *guard_divisor(const kernel *k, const frame *f, const ts_expr *division, const char *divisor) {
  ts_writer *w = k->w;
  bool wide = varies(f, division);
  const ts_type *index = ts_index_type(w->ir);
  for (int loop = 0; loop < k->stage->rank; loop++) {
    if (!(division->loops >> loop & 1) || k->stage->extents[loop] % ts_span(k->tiling, loop, true, true) == 0)
      continue;
    ts_linear counter = ts_counter(loop);
    const char *count = write_index(k, f, &counter, wide), *end = write_constant(w, index, k->stage->extents[loop]);
    const char *one = write_constant(w, division->type, 1);
    if (wide)
      end = write_broadcast(k, f, end, index), one = write_broadcast(k, f, one, division->type);
    const char *inside = ts_line_value(w, "arith.cmpi slt, %s, %s : %s", count, end, type_in(k, f, index, wide));
    divisor = ts_line_value(w, "arith.select %s, %s, %s : %s, %s", inside, divisor, one,
                            type_in(k, f, ts_int_type(w->ir, 1), wide), type_in(k, f, division->type, wide));
  }
  return divisor;
}

// In MLIR's generic form, which is the same for every op.
static const char *write_op(const kernel *k, frame *f, const ts_expr *expr) {
  ts_writer *w = k->w;
  bool wide = varies(f, expr), divides = ts_is_division(expr);
  ts_text operands = {w->arena}, types = {w->arena};
  for (int i = 0; i < expr->count; i++) {
    const char *operand = write_expr(k, f, expr->operands[i], wide);
    ts_putf(&operands, "%s%s", i ? ", " : "", divides && i ? guard_divisor(k, f, expr, operand) : operand);
    ts_putf(&types, "%s%s", i ? ", " : "", type_in(k, f, expr->operands[i]->type, wide));
  }
  bool compares = expr->op == TS_OP_ARITH_CMPI || expr->op == TS_OP_ARITH_CMPF;
  w->loc = expr->loc;
  return ts_line_value(w, "\"%s\"(%s) %s : (%s) -> %s", ts_op_table[expr->op].name, operands.items,
                       compares ? ts_format(w->arena, "{predicate = %d}", expr->predicate) : "", types.items,
                       type_in(k, f, expr->type, wide));
}

static const memory *memory_of(const kernel *k, const ts_expr *load) {
  const memory *m = k->inputs;
  while (m->box->load != load)
    m++;
  return m;
}

static const char *write_expr(const kernel *k, frame *f, const ts_expr *expr, bool wide) {
  bool own = varies(f, expr), spread = wide && f->rank && !own;
  const char *name = ts_map_get_int(&f->values[spread], (uintptr_t)expr);
  if (name)
    return name;
  if (spread)
    name = write_broadcast(k, f, write_expr(k, f, expr, false), expr->type);
  else if (expr->kind == TS_EXPR_CONSTANT)
    name = write_constant(k->w, expr->type, expr->bits);
  else if (expr->kind == TS_EXPR_INDEX)
    name = write_index(k, f, expr->indexing->at, own);
  else if (expr->kind == TS_EXPR_CARRIED)
    name = f->carried;
  else if (expr->kind == TS_EXPR_OP)
    name = write_op(k, f, expr);
  else
    name = write_access(k, f, expr->kind == TS_EXPR_LOAD ? memory_of(k, expr) : &k->sums, own, NULL);
  *ts_map_slot_int(k->w->arena, &f->values[spread], (uintptr_t)expr) = (void *)name;
  return name;
}

// Opens a loop unless it has one trip. One of the reduction stops at the tensor's edge; `rest` is the text up to its
// `{`.
static bool open_loop(kernel *k, int loop, int64_t size, int64_t step, const char *results, const char *rest) {
  ts_writer *w = k->w;
  int64_t extent = k->stage->extents[loop];
  k->counters[loop] = size > step ? ts_format(w->arena, "%%i%d", loop) : NULL;
  const char *end = loop >= k->stage->rank && step == 1 && extent % k->tiling->tile[loop]
                        ? ts_format(w->arena, "min affine_map<(d0) -> (%" PRId64 ", %" PRId64 " - d0)>(%s)", size,
                                    extent, k->origins[loop])
                        : ts_format(w->arena, "%" PRId64, size);
  if (size > step)
    ts_line(w, "%saffine.for %s = 0 to %s step %" PRId64 " %s {", results, k->counters[loop], end, step, rest);
  return size > step;
}

// The loops before `end`, stepping by the vectors' lanes. Returns how many were opened.
static int open_loops(kernel *k, int end, const int64_t *tile, const ts_lanes *lanes, int count) {
  int opened = 0;
  for (int loop = 0; loop < end; loop++) {
    int64_t step = 1;
    for (int v = 0; v < count; v++)
      step = lanes[v].loop == loop ? lanes[v].count : step;
    opened += open_loop(k, loop, tile[loop], step, "", "");
  }
  return opened;
}

static void close_blocks(kernel *k, int count) {
  k->w->loc = k->stage->loc;
  while (count--)
    ts_line(k->w, "}");
  memset((void *)k->counters, 0, sizeof k->counters);
}

static void write_each(kernel *k, const ts_expr *expr, const memory *to) {
  ts_lanes lanes = ts_elementwise_lanes(k->stage, k->tiling->tile);
  frame f = frame_along(lanes);
  int opened = open_loops(k, k->stage->rank, k->tiling->tile, &lanes, 1);
  write_access(k, &f, to, true, write_expr(k, &f, expr, true));
  close_blocks(k, opened);
}

// The reduction's loops from `loop` in, which carry a vector of sums.
static const char *write_terms(kernel *k, frame *f, int loop) {
  ts_writer *w = k->w;
  if (loop == k->stage->loop_count)
    return write_expr(k, f, k->stage->reduction->operands[1], true);
  const char *type = type_in(k, f, k->sums.element, true), *carried = ts_format(w->arena, "%%carried%d", loop);
  if (!open_loop(k, loop, k->tiling->tile[loop], 1, ts_format(w->arena, "%%sum%d = ", loop),
                 ts_format(w->arena, "iter_args(%s = %s) -> (%s)", carried, f->carried, type)))
    return write_terms(k, f, loop + 1);
  f->carried = carried;
  ts_line(w, "affine.yield %s : %s }", write_terms(k, f, loop + 1), type);
  k->counters[loop] = NULL;
  return ts_format(w->arena, "%%sum%d", loop);
}

static void write_reduction(kernel *k) {
  ts_lanes lanes = ts_elementwise_lanes(k->stage, k->tiling->tile);
  frame f = frame_along(lanes);
  int opened = open_loops(k, k->stage->rank, k->tiling->tile, &lanes, 1);
  f.carried = write_access(k, &f, &k->sums, true, NULL);
  write_access(k, &f, &k->sums, true, write_terms(k, &f, k->stage->rank));
  close_blocks(k, opened);
}

// A matrix of two of the loops m, n and k, with the one that is nearer in memory last. `map` gets its subscripts.
static frame matrix_of(const memory *m, const ts_lanes *mnk, int first, int second, ts_text *map) {
  bool swap =
      mnk[first].count > 1 && (mnk[second].count == 1 || step_in(m, mnk[first].loop) < step_in(m, mnk[second].loop));
  int outer = swap ? second : first, inner = swap ? first : second;
  ts_putf(map, "%saffine_map<(d0, d1, d2) -> (d%d, d%d)>", map->count ? ", " : "", outer, inner);
  return (frame){2, {mnk[outer], mnk[inner]}};
}

static void write_contraction(kernel *k, const int64_t *tile, const ts_lanes *mnk) {
  ts_writer *w = k->w;
  int opened = open_loops(k, k->stage->loop_count, tile, mnk, 3);
  ts_text maps = {w->arena};
  const char *operands[2], *types[2];
  for (int side = 0; side < 2; side++) {
    const ts_expr *factor = k->stage->product.factors[side];
    const memory *m = k->inputs;
    while (m->box->load->loops != factor->loops)
      m++;
    frame f = side ? matrix_of(m, mnk, 2, 1, &maps) : matrix_of(m, mnk, 0, 2, &maps);
    operands[side] = write_expr(k, &f, factor, true);
    types[side] = type_in(k, &f, factor->type, true);
  }
  frame f = matrix_of(&k->sums, mnk, 0, 1, &maps);
  w->loc = k->stage->loc;
  const char *sums = write_access(k, &f, &k->sums, true, NULL);
  sums = ts_line_value(w,
                       "vector.contract {indexing_maps = [%s], iterator_types = [\"parallel\", \"parallel\", "
                       "\"reduction\"]} %s, %s, %s : %s, %s into %s",
                       maps.items, operands[0], operands[1], sums, types[0], types[1],
                       type_in(k, &f, k->sums.element, true));
  write_access(k, &f, &k->sums, true, sums);
  close_blocks(k, opened);
}

// Opens an scf.if that holds in the first or last trip of all these loops. Returns how many it opened.
static int open_if_at_end(kernel *k, ts_loop_set loops, bool last) {
  ts_sum distance = {0};
  for (int loop = k->stage->rank; loop < k->stage->loop_count; loop++) {
    int64_t trips = k->stage->layout.trips[loop];
    if (loops >> loop & 1 && trips > 1) {
      ts_add_term(&distance, k->origins[loop], 1);
      distance.constant -= last ? (trips - 1) * k->tiling->tile[loop] : 0;
    }
  }
  if (distance.count)
    ts_line(k->w, "scf.if %s {",
            ts_line_value(k->w, "arith.cmpi eq, %s, %%zero : index", ts_write_sum(k->w, &distance)));
  return distance.count > 0;
}

// The last step along k may be shorter, and has vectors of its own.
static void write_product(kernel *k) {
  int64_t tile[TS_MOST_LOOPS];
  ts_lanes mnk[3], shorter[3];
  memcpy(tile, k->tiling->tile, sizeof tile);
  ts_product_lanes(k->stage, tile, mnk);
  int loop = mnk[2].loop;
  int64_t rest = k->stage->extents[loop] % tile[loop];
  if (rest) {
    open_if_at_end(k, 1u << loop, true);
    memcpy(shorter, mnk, sizeof shorter);
    for (shorter[2].count = TS_MIN(rest, mnk[2].count); rest % shorter[2].count;)
      shorter[2].count--;
    tile[loop] = rest;
    write_contraction(k, tile, shorter);
    ts_line(k->w, "} else {");
  }
  write_contraction(k, k->tiling->tile, mnk);
  close_blocks(k, rest > 0);
}

// Fills the part of a box that is before or after its tensor along one dimension.
static void write_padding(kernel *k, const memory *m, int edge, bool after) {
  ts_writer *w = k->w;
  const ts_box *box = m->box;
  const ts_linear *at = &box->load->indexing->at[edge];
  int rank = box->load->indexing->rank;
  ts_sum bound = {(after ? box->load->tensor->type->shape[edge] : 0) - at->constant}, offset = {box->skew};
  for (int loop = 0; loop < k->stage->loop_count; loop++) {
    ts_add_term(&bound, k->origins[loop], -at->factors[loop]);
    ts_add_term(&bound, "%row", at->factors[loop] * row_shift(k, box, loop));
  }
  const char *limit = ts_write_sum(w, &bound);
  int64_t lanes = edge == rank - 1 ? 1 : TS_MIN(box->extents[rank - 1], MOST_PADDING_LANES);
  while (box->extents[rank - 1] % lanes)
    lanes--;
  const char *vector = ts_shaped_type(w->ir, TS_TYPE_VECTOR, m->element, 1, &lanes)->text;
  const char *value = ts_line_value(w, "vector.broadcast %s : %s to %s",
                                    write_constant(w, m->element, box->load->padding->bits), m->element->text, vector);
  ts_line(w,
          after ? "affine.for %%edge = max affine_map<(d0) -> (0, d0)>(%s) to %" PRId64 " {"
                : "affine.for %%edge = 0 to min affine_map<(d0) -> (d0, %2$" PRId64 ")>(%1$s) {",
          limit, box->extents[edge]);
  for (int d = 0; d < rank; d++)
    ts_add_term(&offset, d == edge ? "%edge" : ts_open_for(w, box->extents[d], d == rank - 1 ? lanes : 1),
                box->strides[d]);
  ts_line(w, "vector.store %s, %s[%s] : %s, %s", value, m->name, ts_write_sum(w, &offset), m->type, vector);
  close_blocks(k, rank);
}

static void pad_box(kernel *k, const memory *m) {
  const ts_expr *load = m->box->load;
  for (int d = 0; load->padding && load->tensor->kind != TS_CONSTANT && d < load->indexing->rank; d++) {
    const ts_linear *at = &load->indexing->at[d];
    int64_t last = at->constant;
    for (int loop = 0; loop < k->stage->loop_count; loop++)
      last += at->factors[loop] * (k->stage->extents[loop] - 1);
    if (at->constant < 0)
      write_padding(k, m, d, false);
    if (last >= load->tensor->type->shape[d])
      write_padding(k, m, d, true);
  }
}

static memory memory_for(ts_writer *w, const ts_box *box, const char *name, const ts_type *element) {
  return (memory){box, name, ts_flat_memref(w, box->bytes / ts_type_bytes(box->load->type), element), element};
}

static void open_function(kernel *k, const ts_step_buffers *buffers) {
  ts_writer *w = k->w;
  const ts_layout *l = &k->stage->layout;
  ts_text arguments = {w->arena};
  for (int i = 0; i < buffers->count; i++)
    ts_putf(&arguments, "%s: %s, ", buffers->names[i], buffers->types[i]);
  ts_put(&arguments, "%row: index");
  for (int loop = 0; loop < k->stage->loop_count; loop++)
    ts_putf(&arguments, ", %s: index", k->origins[loop] = ts_format(w->arena, "%%first%d", loop));
  for (size_t i = 0; i < k->stage->loads.count; i++)
    if (l->boxes[i].stream == TS_RESIDENT)
      ts_write_global(w, ts_format(w->arena, "table%zu", i), l->boxes[i].placement.buffer);
  ts_line(w, "func.func private @step(%s) {", arguments.items);
  ts_line(w, "%%zero = arith.constant 0 : index");
  for (size_t i = 0; i < k->stage->loads.count; i++) {
    const ts_box *box = &l->boxes[i];
    memory *m = &k->inputs[i];
    *m = memory_for(w, box, NULL, box->load->type);
    m->name = box->stream == TS_RESIDENT
                  ? ts_line_value(w, "memref.get_global @table%zu : %s", i, m->type)
                  : ts_view_bytes(w, box->stream ? "%b" : "%a", l->streams[box->stream].bytes, box->offset, m->type);
    pad_box(k, m);
  }
}

void ts_write_step(ts_writer *w, const ts_stage *stage, const ts_step_buffers *buffers) {
  const ts_box *output = &stage->layout.output;
  kernel k = {w, stage, &stage->layout.tiling, .output = memory_for(w, output, "%out", output->load->type)};
  open_function(&k, buffers);
  if (stage->reduction) {
    k.sums = ts_sums_in_place(stage) ? k.output : memory_for(w, output, "%sums", stage->reduction->type);
    int opened = open_if_at_end(&k, TS_EVERY_LOOP, false);
    write_each(&k, stage->reduction->operands[0], &k.sums);
    close_blocks(&k, opened);
    if (stage->product.k)
      write_product(&k);
    else
      write_reduction(&k);
  }
  if (!ts_sums_in_place(stage)) {
    int opened = open_if_at_end(&k, TS_EVERY_LOOP, true);
    write_each(&k, stage->tensor->expr, &k.output);
    close_blocks(&k, opened);
  }
  ts_line(w, "func.return }");
}
