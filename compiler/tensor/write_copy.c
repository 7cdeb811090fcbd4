// A copy stage moves tensors between layouts that no DMA can convert, because rows start inside words.
//
// The destination is cut into chunks of whole words, which are dealt to the cores. Both layouts are in row-major order,
// so each chunk needs one run of each piece. A table tells the core where its chunks and runs start.
#include "compiler/tensor/writer.h"

enum { RUNS_BYTES = 14400, WIDEST_FILL = 64, TABLE_FIELDS = 2 };

// A piece's loops, merged where both layouts allow.
typedef struct nest {
  int rank;
  int64_t extents[TS_MOST_TENSOR_RANK], from[TS_MOST_TENSOR_RANK], to[TS_MOST_TENSOR_RANK];
  const ts_piece *piece;
  int64_t run; // elements that each chunk reads
} nest;

typedef struct copy {
  const ts_type *element;
  int64_t unit; // elements in a word, or 1
  nest *nests;
  int count, cores, columns;
  int64_t chunk, chunks;
  // For each chunk, its start and end in the destination, then the start of each run.
  TS_VEC(int32_t) table;
} copy;

static nest nest_of(const ts_piece *piece) {
  nest n = {.piece = piece};
  for (int d = 0; d < piece->type->rank; d++) {
    int64_t extent = piece->type->shape[d], from = piece->from.strides[d], to = piece->to.strides[d];
    if (extent == 1)
      continue;
    bool merges = n.rank && n.from[n.rank - 1] == extent * from && n.to[n.rank - 1] == extent * to;
    n.rank += !merges;
    n.extents[n.rank - 1] = merges ? n.extents[n.rank - 1] * extent : extent;
    n.from[n.rank - 1] = from, n.to[n.rank - 1] = to;
  }
  if (!n.rank)
    n.rank = 1, n.extents[0] = n.from[0] = n.to[0] = 1;
  return n;
}

// How many of the piece's elements lie before a position of the destination.
static int64_t count_before(const nest *n, int64_t position) {
  int64_t count = 0, left = TS_MAX(position - n->piece->to.offset, 0);
  bool beyond = false;
  for (int d = 0; d < n->rank; d++) {
    int64_t index = beyond ? 0 : TS_MIN(left / n->to[d], n->extents[d]);
    beyond |= index == n->extents[d];
    left -= index * n->to[d];
    count = count * n->extents[d] + index;
  }
  return count + (!beyond && left > 0);
}

static int64_t position_of(const nest *n, int64_t element, const int64_t *strides) {
  int64_t position = 0;
  for (int d = n->rank - 1; d >= 0; element /= n->extents[d--])
    position += element % n->extents[d] * strides[d];
  return position;
}

// Where the run for a chunk starts; -1 if it does not reach all that the chunk needs.
static int64_t run_start(const copy *c, const nest *n, int64_t start, int64_t end) {
  int64_t first = count_before(n, start), after = count_before(n, end);
  if (first == after)
    return 0;
  int64_t from = position_of(n, first, n->from) / c->unit * c->unit;
  return position_of(n, after - 1, n->from) < from + n->run ? TS_MIN(from, n->piece->from.buffer->end - n->run) : -1;
}

static bool add_chunk(ts_arena *arena, copy *c, int64_t start, int64_t end) {
  size_t before = c->table.count;
  TS_PUSH(arena, &c->table, (int32_t)start);
  TS_PUSH(arena, &c->table, (int32_t)end);
  for (const nest *n = c->nests; n < c->nests + c->count; n++) {
    TS_PUSH(arena, &c->table, (int32_t)run_start(c, n, start, end));
    if (*TS_LAST(&c->table) < 0) {
      c->table.count = before;
      return false;
    }
  }
  return true;
}

static copy plan_copy(ts_arena *arena, const ts_stage *stage) {
  copy c = {stage->pieces.items->type->element, .count = (int)stage->pieces.count};
  int64_t bytes = ts_type_bytes(c.element), total = 0;
  c.unit = TS_MAX(TS_WORD_BYTES / bytes, 1);
  c.nests = TS_NEW_ARRAY(arena, nest, c.count);
  for (int i = 0; i < c.count; i++) {
    nest *n = &c.nests[i];
    *n = nest_of(&stage->pieces.items[i]);
    n->run = TS_MIN(RUNS_BYTES / c.count / bytes, n->piece->from.buffer->end);
    total = TS_MAX(total, n->piece->to.offset + position_of(n, ts_element_count(n->piece->type) - 1, n->to) + 1);
  }
  total = (int64_t)ts_align_up(total, c.unit);
  c.chunk = TS_MIN(TS_COPY_BYTES / bytes, total);
  for (int64_t start = 0, size; start < total; start += size, c.chunks++)
    for (size = TS_MIN(c.chunk, total - start); !add_chunk(arena, &c, start, start + size);)
      size = size * 3 / 4 / c.unit * c.unit;
  c.cores = (int)TS_MIN(c.chunks, stage->device->columns * TS_COPIERS_A_COLUMN);
  c.columns = TS_MIN(c.cores, stage->device->columns);
  return c;
}

static int64_t input_bytes(const copy *c, int pieces) {
  int64_t elements = 0;
  for (int i = 0; i < pieces; i++)
    elements += c->nests[i].run;
  return elements * ts_type_bytes(c->element);
}

static const char *write_slice(ts_writer *w, const char *memref, const char *type, const ts_sum *offset,
                               const char *slice) {
  return ts_line_value(w, "memref.reinterpret_cast %s to offset: [%s], sizes: [%%count], strides: [1] : %s to %s",
                       memref, ts_write_sum(w, offset), type, slice);
}

// Each loop takes only the counts that touch the chunk. A row that is contiguous in both layouts is one copy.
static void write_piece(ts_writer *w, const copy *c, int index) {
  const nest *n = &c->nests[index];
  const char *run = ts_flat_memref(w, n->run, c->element), *out = ts_flat_memref(w, c->chunk, c->element);
  const char *view = ts_view_bytes(w, "%in", input_bytes(c, c->count), input_bytes(c, index), run);
  bool rows = n->from[n->rank - 1] == 1 && n->to[n->rank - 1] == 1;
  ts_sum from = {0}, to = {n->piece->to.offset};
  ts_add_term(&from, ts_format(w->arena, "%%field%d", TABLE_FIELDS + index), -1);
  ts_add_term(&to, "%field0", -1);
  for (int d = 0; d < n->rank; d++) {
    const char *base = ts_write_sum(w, &to), *counter = ts_format(w->arena, "%%i%d_%d", index, d);
    const char *first = ts_format(w->arena, "max affine_map<(d0) -> (0, (0 - d0) %s %" PRId64 ")>(%s)",
                                  d == n->rank - 1 ? "ceildiv" : "floordiv", n->to[d], base);
    const char *end =
        ts_format(w->arena, "min affine_map<(d0, d1) -> (%" PRId64 ", (d1 - d0) ceildiv %" PRId64 ")>(%s, %%size)",
                  n->extents[d], n->to[d], base);
    if (rows && d == n->rank - 1) {
      ts_line(w, "%s = affine.%s", counter, first);
      end = ts_line_value(w, "affine.%s", end);
      ts_line(w, "scf.if %s {", ts_line_value(w, "arith.cmpi slt, %s, %s : index", counter, end));
      ts_line(w, "%%count = arith.subi %s, %s : index", end, counter);
    } else {
      ts_line(w, "affine.for %s = %s to %s {", counter, first, end);
    }
    ts_add_term(&from, counter, n->from[d]);
    ts_add_term(&to, counter, n->to[d]);
  }
  if (rows) {
    const char *slice = ts_format(w->arena, "memref<?x%s, strided<[1], offset: ?>>", c->element->text);
    const char *source = write_slice(w, view, run, &from, slice);
    ts_line(w, "memref.copy %s, %s : %s to %s", source, write_slice(w, "%out", out, &to, slice), slice, slice);
  } else {
    const char *value = ts_line_value(w, "memref.load %s[%s] : %s", view, ts_write_sum(w, &from), run);
    ts_line(w, "memref.store %s, %%out[%s] : %s", value, ts_write_sum(w, &to), out);
  }
  for (int d = 0; d < n->rank; d++)
    ts_line(w, "}");
}

static void write_function(ts_writer *w, const copy *c, const char *in, const char *out) {
  int64_t fields = TABLE_FIELDS + c->count;
  const char *table = ts_format(w->arena, "memref<?x%" PRId64 "xi32>", fields);
  ts_line(w, "func.func private @copy(%%in: %s, %%out: %s, %%table: %s, %%chunk: index) {", in, out, table);
  for (int field = 0; field < fields; field++)
    ts_line(w, "%%field%d = arith.index_cast %s : i32 to index", field,
            ts_line_value(w, "affine.load %%table[%%chunk, %d] : %s", field, table));
  ts_line(w, "%%size = arith.subi %%field1, %%field0 : index");
  // The gaps between rows are sent too.
  int64_t lanes = (int64_t)ts_alignment_of(c->chunk, WIDEST_FILL);
  const char *word = ts_shaped_type(w->ir, TS_TYPE_VECTOR, c->element, 1, &lanes)->text;
  const char *zero = ts_line_value(w, "arith.constant dense<%s> : %s", ts_is_float(c->element) ? "0.0" : "0", word);
  ts_line(w, "vector.store %s, %%out[%s] : %s, %s }", zero, ts_open_for(w, c->chunk, lanes), out, word);
  for (int i = 0; i < c->count; i++)
    write_piece(w, c, i);
  ts_line(w, "func.return }");
}

void ts_write_copy_device(ts_writer *w, const ts_stage *stage) {
  copy c = plan_copy(w->arena, stage);
  int fields = TABLE_FIELDS + c.count;
  const char *in = ts_flat_memref(w, input_bytes(&c, c.count), ts_int_type(w->ir, 8));
  const char *out = ts_flat_memref(w, c.chunk, c.element);
  ts_write_tiles(w, stage->device, c.columns, (int)ts_ceil_div(c.cores, c.columns));
  write_function(w, &c, in, out);
  for (int core = 0; core < c.cores; core++) {
    int column = core % c.columns;
    const char *tile = ts_format(w->arena, "%%core%d_%d", column, core / c.columns);
    ts_line(w, "aie.objectfifo @in%d(%%shim%d, {%s}, 2 : i32) : !aie.objectfifo<%s>", core, column, tile, in);
    ts_line(w, "aie.objectfifo @out%d(%s, {%%shim%d}, 2 : i32) : !aie.objectfifo<%s>", core, tile, column, out);
    ts_text rows = {w->arena};
    int64_t chunks = 0;
    for (int64_t chunk = core; chunk < c.chunks; chunk += c.cores, chunks++)
      for (int field = 0; field < fields; field++)
        ts_putf(&rows, "%s%d%s",
                field    ? ", "
                : chunks ? ", ["
                         : "[",
                c.table.items[chunk * fields + field], field == fields - 1 ? "]" : "");
    const char *type = ts_format(w->arena, "memref<%" PRId64 "x%dxi32>", chunks, fields);
    ts_line(w, "%%chunks%d = aie.buffer(%s) : %s = dense<[%s]>", core, tile, type, rows.items);
    ts_open_core(w, tile);
    ts_line(w, "%%table = memref.cast %%chunks%d : %s to memref<?x%dxi32>", core, type, fields);
    const char *chunk = ts_open_for(w, chunks, 1);
    ts_line(w, "%%in = aie.objectfifo.acquire @in%d(Consume, 1) : %s", core, in);
    ts_line(w, "%%out = aie.objectfifo.acquire @out%d(Produce, 1) : %s", core, out);
    ts_line(w, "func.call @copy(%%in, %%out, %%table, %s) : (%s, %s, memref<?x%dxi32>, index) -> ()", chunk, in, out,
            fields);
    ts_line(w, "aie.objectfifo.release @in%d(Consume, 1)", core);
    ts_line(w, "aie.objectfifo.release @out%d(Produce, 1) }", core);
    ts_close_core(w);
  }
}

static ts_shim_bd run_of(const ts_ddr_buffer *buffer, int64_t offset, int64_t bytes) {
  return (ts_shim_bd){buffer, offset, {1, {bytes}, {1}, 1, 0, 1}};
}

// What a short chunk leaves of its object goes to the core's part of `spill`.
void ts_write_copy_tasks(ts_writer *w, const ts_stage *stage, const ts_ddr_buffer *spill) {
  copy c = plan_copy(w->arena, stage);
  int64_t bytes = ts_type_bytes(c.element);
  ts_shim_bd *bds = TS_NEW_ARRAY(w->arena, ts_shim_bd, c.count + 1);
  const char **last = TS_NEW_ARRAY(w->arena, const char *, c.cores);
  for (int64_t chunk = 0; chunk < c.chunks; chunk++) {
    const int32_t *row = &c.table.items[chunk * (TABLE_FIELDS + c.count)];
    int core = (int)(chunk % c.cores);
    for (int i = 0; i < c.count; i++)
      bds[i] = run_of(c.nests[i].piece->from.buffer, row[TABLE_FIELDS + i], c.nests[i].run * bytes);
    ts_write_task(w, ts_format(w->arena, "in%d", core), bds, c.count, false);
    int64_t size = row[1] - row[0];
    bds[0] = run_of(c.nests->piece->to.buffer, row[0], size * bytes);
    bds[1] = run_of(spill, (int64_t)core * TS_COPY_BYTES, (c.chunk - size) * bytes);
    last[core] =
        ts_write_task(w, ts_format(w->arena, "out%d", core), bds, 1 + (size < c.chunk), chunk + c.cores >= c.chunks);
  }
  for (int core = 0; core < c.cores; core++)
    ts_line(w, "aiex.dma_await_task(%s)", last[core]);
}
