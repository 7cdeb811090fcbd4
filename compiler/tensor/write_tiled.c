// A tiled stage's fifos, cores and tasks.
#include "compiler/tensor/writer.h"

static const char *fifo_name(ts_writer *w, int s, int source, const char *suffix) {
  return ts_format(w->arena, "%c%d%s", 'a' + s, source, suffix);
}

static const char *object_type(ts_writer *w, int64_t bytes) { return ts_flat_memref(w, bytes, ts_int_type(w->ir, 8)); }

static const char *tile_type(ts_writer *w, const ts_layout *l, int count, const ts_type *element) {
  return ts_flat_memref(w, count * l->output.bytes / ts_type_bytes(l->output.load->type), element);
}

static void write_input(ts_writer *w, const ts_layout *l, int s, int source) {
  const ts_stream_plan *stream = &l->streams[s];
  ts_text cores = {w->arena}, depths = {w->arena}, replay = {w->arena}, cut = {w->arena};
  for (int column = 0; column < l->tiling.columns; column++)
    for (int row = 0; row < l->tiling.rows; row++)
      if (ts_source_for(stream, column, row) == source) {
        ts_putf(&cores, "%s%%core%d_%d", cores.count ? ", " : "", column, row);
        ts_putf(&depths, ", %d", ts_core_depth(stream));
      }
  int shim = ts_shim_for(l, stream, source);
  const char *outer = fifo_name(w, s, source, "_ddr"), *inner = fifo_name(w, s, source, "");
  const char *object = object_type(w, stream->bytes), *slice = object_type(w, stream->slice);
  if (stream->passage == TS_DIRECT) {
    ts_line(w, "aie.objectfifo @%s(%%shim%d, {%s}, [1%s]) : !aie.objectfifo<%s>", inner, shim, cores.items,
            depths.items, object);
    return;
  }
  for (int d = stream->cut.rank - 1; d >= 0 && stream->cut.rank > 1; d--)
    ts_putf(&cut, "%s<size = %" PRId64 ", stride = %" PRId64 ">%s", cut.count ? ", " : " dimensionsToStream [",
            stream->cut.sizes[d], stream->cut.strides[d], d ? "" : "]");
  if (stream->replay != TS_NO_LOOP)
    ts_putf(&replay, "{repeat_count = %" PRId64 " : i32}", ts_sends(l, stream));
  ts_line(w, "aie.objectfifo @%s(%%shim%d, {%%memory%d}, %d : i32) : !aie.objectfifo<%s>", outer, shim, shim,
          stream->panel_depth, slice);
  bool splits = stream->panel > 1 && stream->passage != TS_SLIDING;
  ts_line(w, "aie.objectfifo @%s(%%memory%d%s, {%s}, [%d%s]) %s : !aie.objectfifo<%s>%s", inner, shim,
          ts_text_string(&cut), cores.items, stream->panel_depth, depths.items, ts_text_string(&replay),
          splits ? slice : object, splits ? ts_format(w->arena, " -> !aie.objectfifo<%s>", object) : "");
  ts_line(w, "aie.objectfifo.link [@%s] -> [@%s]([] [])", outer, inner);
}

// Joins the rows from `first` that share a channel of the shim.
static void write_output(ts_writer *w, const ts_layout *l, int column, int first) {
  const ts_type *element = l->output.load->type;
  int rows = ts_joined_rows(&l->tiling);
  ts_text parts = {w->arena}, offsets = {w->arena};
  for (int row = first; row < first + rows; row++) {
    ts_line(w, "aie.objectfifo @out%d_%d(%%core%d_%d, {%%memory%d}, [%d, %d]) : !aie.objectfifo<%s>", column, row,
            column, row, column, l->tiling.output_depth, l->joined_depth, tile_type(w, l, 1, element));
    ts_putf(&parts, "%s@out%d_%d", parts.count ? ", " : "", column, row);
    ts_putf(&offsets, "%s%" PRId64, offsets.count ? ", " : "",
            (row - first) * l->output.bytes / ts_type_bytes(element));
  }
  ts_line(w,
          "aie.objectfifo @out%d_%d_ddr(%%memory%d, {%%shim%d}, %d : i32) {cons_ports = [#aie.end_port<DMA : %d>]} : "
          "!aie.objectfifo<%s>",
          column, first, column, column, l->joined_depth, first / rows, tile_type(w, l, rows, element));
  ts_line(w, "aie.objectfifo.link [%s] -> [@out%d_%d_ddr]([%s] [])", parts.items, column, first,
          rows > 1 ? offsets.items : "");
}

static ts_step_buffers step_buffers(ts_writer *w, const ts_stage *stage) {
  const ts_layout *l = &stage->layout;
  ts_step_buffers b = {0};
  for (int s = 0; s < TS_STREAMS; s++)
    if (l->streams[s].count) {
      b.names[b.count] = s ? "%b" : "%a";
      b.types[b.count++] = object_type(w, l->streams[s].bytes);
    }
  b.names[b.count] = "%out";
  b.types[b.count++] = tile_type(w, l, 1, l->output.load->type);
  if (stage->reduction && !ts_sums_in_place(stage)) {
    b.names[b.count] = "%sums";
    b.types[b.count++] = tile_type(w, l, 1, stage->reduction->type);
  }
  return b;
}

// The first count of a loop that a core, or the box of a row or column, has in a trip.
static int64_t origin(const ts_tiling *t, int loop, int column, int row) {
  return (loop == t->column_loop ? column * ts_span(t, loop, true, false) : 0) +
         (loop == t->row_loop ? row * t->tile[loop] : 0);
}

// The acquires or releases that stand inside `level` of the ordered loops.
static void write_locks(ts_writer *w, const ts_stage *stage, int column, int row, int level, bool acquire) {
  const ts_layout *l = &stage->layout;
  int output_level = 0;
  while (output_level < l->depth && l->order[output_level] < stage->rank)
    output_level++;
  if (level == output_level && acquire)
    ts_line(w, "%%out = aie.objectfifo.acquire @out%d_%d(Produce, 1) : %s", column, row,
            tile_type(w, l, 1, l->output.load->type));
  else if (level == output_level)
    ts_line(w, "aie.objectfifo.release @out%d_%d(Produce, 1)", column, row);
  for (int s = 0; s < TS_STREAMS; s++) {
    const ts_stream_plan *stream = &l->streams[s];
    const char *fifo = fifo_name(w, s, ts_source_for(stream, column, row), "");
    const char *one = stream->ring > 1 ? ts_format(w->arena, "%s(1)", ts_ring_end(w, fifo, column, row))
                                       : ts_format(w->arena, "%s(Consume, 1)", fifo);
    if (stream->count && stream->level == level && acquire)
      ts_line(w, "%%%c = aie.objectfifo.acquire @%s : %s", 'a' + s, one, object_type(w, stream->bytes));
    else if (stream->count && stream->level == level)
      ts_line(w, "aie.objectfifo.release @%s", one);
  }
}

static void write_core(ts_writer *w, const ts_stage *stage, const ts_step_buffers *buffers, int column, int row) {
  const ts_layout *l = &stage->layout;
  ts_text arguments = {w->arena}, types = {w->arena};
  for (int i = 0; i < buffers->count; i++) {
    const char *name = buffers->names[i];
    if (!strcmp(name, "%sums")) {
      name = ts_format(w->arena, "%%sums%d_%d", column, row);
      ts_line(w, "%s = aie.buffer(%%core%d_%d) : %s", name, column, row, buffers->types[i]);
    }
    ts_putf(&arguments, "%s, ", name);
    ts_putf(&types, "%s, ", buffers->types[i]);
  }
  ts_open_core(w, ts_format(w->arena, "%%core%d_%d", column, row));
  const char *counters[TS_MOST_LOOPS] = {0};
  write_locks(w, stage, column, row, 0, true);
  for (int place = 0; place < l->depth; place++) {
    counters[l->order[place]] = ts_open_for(w, l->trips[l->order[place]], 1);
    write_locks(w, stage, column, row, place + 1, true);
  }
  ts_put(&arguments, ts_write_sum(w, &(ts_sum){row}));
  ts_put(&types, "index");
  for (int loop = 0; loop < stage->loop_count; loop++) {
    ts_sum first = {origin(&l->tiling, loop, column, row)};
    ts_add_term(&first, counters[loop], ts_span(&l->tiling, loop, true, true));
    ts_putf(&arguments, ", %s", ts_write_sum(w, &first));
    ts_put(&types, ", index");
  }
  ts_line(w, "func.call @step(%s) : (%s) -> ()", arguments.items, types.items);
  for (int level = l->depth; level >= 0; level--) {
    write_locks(w, stage, column, row, level, false);
    if (level)
      ts_line(w, "}");
  }
  ts_close_core(w);
}

void ts_write_tiled_device(ts_writer *w, const ts_stage *stage) {
  const ts_layout *l = &stage->layout;
  const ts_tiling *t = &l->tiling;
  ts_write_tiles(w, stage->device, t->columns, t->rows);
  for (int shim = t->columns; l->streams[1].by_row && shim < t->rows; shim++) {
    ts_line(w, "%%shim%d = aie.tile(%d, 0)", shim, shim);
    ts_line(w, "%%memory%d = aie.tile(%d, %d) {allocation_scheme = \"basic-sequential\"}", shim, shim,
            stage->device->mem_rows);
  }
  for (int s = 0; s < TS_STREAMS; s++)
    for (int source = 0; source < l->streams[s].sources; source++)
      if (l->streams[s].ring > 1)
        ts_write_ring(w, l, &l->streams[s], source, fifo_name(w, s, source, ""));
      else
        write_input(w, l, s, source);
  for (int column = 0; column < t->columns; column++)
    for (int row = 0; row < t->rows; row += ts_joined_rows(t))
      write_output(w, l, column, row);
  ts_step_buffers buffers = step_buffers(w, stage);
  ts_write_step(w, stage, &buffers);
  for (int column = 0; column < t->columns; column++)
    for (int row = 0; row < t->rows; row++)
      write_core(w, stage, &buffers, column, row);
}

static ts_shim_bd bd_for(const ts_stage *stage, const ts_box *box, const int64_t *trip, int column, int row) {
  const ts_tiling *t = &stage->layout.tiling;
  ts_shim_bd bd = {box->placement.buffer, box->first, box->walk};
  for (int loop = 0; loop < stage->loop_count; loop++)
    bd.offset += ts_step_along(box->load->indexing, box->placement.strides, loop) *
                 (trip[loop] * ts_span(t, loop, true, true) + origin(t, loop, column, row));
  return bd;
}

static void write_input_task(ts_writer *w, const ts_stage *stage, int s, int source, const int64_t *trip) {
  const ts_layout *l = &stage->layout;
  const ts_stream_plan *stream = &l->streams[s];
  for (int place = stream->replay == TS_NO_LOOP ? stream->level : stream->replay; place < l->depth; place++)
    if (trip[l->order[place]])
      return; // the cores or the memory tile still have these objects
  ts_shim_bd bds[TS_MOST_OPERANDS];
  int count = 0;
  for (const ts_box *box = l->boxes; box < l->boxes + stage->loads.count; box++)
    if (box->stream == s)
      bds[count++] = bd_for(stage, box, trip, stream->by_row ? 0 : source, stream->by_row ? source : 0);
  ts_write_task(w, fifo_name(w, s, source, stream->passage == TS_DIRECT ? "" : "_ddr"), bds, count, false);
}

// Moves on to the next batch, and returns the place of the outermost loop that moved; -1 after the last.
static int advance(const ts_layout *l, int64_t *trip) {
  int place = l->depth - 1;
  for (; place >= 0 && (trip[l->order[place]] += l->batch[place]) == l->trips[l->order[place]]; place--)
    trip[l->order[place]] = 0;
  return place;
}

// No task depends on one of a later batch, so the sequence may wait for any earlier one to free a BD or a queue slot.
void ts_write_tiled_tasks(ts_writer *w, const ts_stage *stage) {
  const ts_layout *l = &stage->layout;
  ts_shim_channel channels[TS_MOST_SHIM_CHANNELS];
  int count = ts_list_shim_channels(l, channels);
  int64_t trip[TS_MOST_LOOPS] = {0}, next[TS_MOST_LOOPS] = {0};
  for (int moved = 0; moved >= 0; memcpy(trip, next, sizeof trip)) {
    moved = advance(l, next);
    for (const ts_shim_channel *c = channels; c < channels + count; c++)
      if (c->stream != TS_OUTPUT) {
        write_input_task(w, stage, c->stream, c->source, trip);
      } else if (moved < 0 || l->order[moved] < stage->rank) {
        ts_shim_bd bd = bd_for(stage, &l->output, trip, c->source, c->row);
        ts_write_task(w, ts_format(w->arena, "out%d_%d_ddr", c->source, c->row), &bd, 1, moved < 0);
      }
  }
  // One wait takes the tokens of all columns.
  for (int channel = 0; channel < l->tiling.output_channels; channel++)
    ts_line(w,
            "aiex.npu.sync {column = 0 : i32, row = 0 : i32, direction = 0 : i32, channel = %d : i32, "
            "column_num = %d : i32, row_num = 1 : i32}",
            channel, l->tiling.columns);
}
