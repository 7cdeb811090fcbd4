// What follows from a tiling: the order of the loops, the streams that carry the boxes, and what each task covers.
#include "compiler/tensor/box.h"

enum {
  MOST_SHIM_BDS = 12,  // for inputs
  CORE_RESERVE = 2048, // the stack, and gaps that align buffers
  ALIGNMENT = 64,      // of a resident constant
  STREAM_BDS = 12,     // of a memory tile: one to receive each object, and one each time that it is sent
  MOST_WINDOWS = 15,   // each takes a BD, of those that the other stream and the output leave
  IMPOSSIBLE = 1000
};

int64_t ts_span(const ts_tiling *t, int loop, bool of_rows, bool of_columns) {
  return t->tile[loop] * (of_rows && loop == t->row_loop ? t->rows : 1) *
         (of_columns && loop == t->column_loop ? t->columns : 1);
}

static void order_loops(const ts_stage *stage, ts_layout *l) {
  const ts_tiling *t = &l->tiling;
  for (int loop = 0; loop < stage->loop_count; loop++)
    l->trips[loop] = (int64_t)ts_ceil_div(stage->extents[loop], ts_span(t, loop, true, true));
  l->depth = 0;
  for (int place = 0; place < stage->loop_count; place++) {
    int loop = place == stage->rank - 1 ? t->inner_loop : place + (place >= t->inner_loop && place < stage->rank);
    if (l->trips[loop] > 1)
      l->order[l->depth++] = loop;
  }
}

static bool varies(const ts_expr *load, int loop, int parts) { return parts > 1 && load->loops >> loop & 1; }

static void choose_passage(const ts_layout *l, int s, ts_stream_plan *stream) {
  ts_passage wanted = l->tiling.passages[s];
  if (!stream->level || wanted == TS_DIRECT)
    return;
  for (int place = 0; place < stream->level && wanted == TS_REPLAYED; place++)
    stream->replay = stream->loops >> l->order[place] & 1 ? stream->replay : place;
  int64_t trips = l->trips[l->order[stream->level - 1]];
  if (stream->replay != TS_NO_LOOP) {
    stream->passage = TS_REPLAYED;
    for (int place = stream->replay + 1; place < stream->level; place++)
      stream->panel *= l->trips[l->order[place]];
    if (l->tiling.gathers[s] && l->streams[!s].ring == 1)
      stream->ring = (int)ts_divisor_of(l->trips[l->order[stream->replay + 1]], STREAM_BDS / 2);
    stream->panel /= stream->ring;
  } else if (wanted == TS_SLIDING && l->streams[!s].passage != TS_SLIDING) {
    stream->passage = TS_SLIDING;
    stream->panel = ts_divisor_of(trips, MOST_WINDOWS);
  } else {
    stream->passage = TS_GATHERED;
    stream->panel = (int64_t)ts_alignment_of(trips, 1u << l->tiling.gathers[s]);
  }
}

static void assign_streams(const ts_stage *stage, ts_layout *l) {
  const ts_tiling *t = &l->tiling;
  bool by_row[TS_MOST_OPERANDS];
  l->streams[0] = l->streams[1] = (ts_stream_plan){.replay = TS_NO_LOOP, .panel = 1, .ring = 1};
  for (size_t i = 0; i < stage->loads.count; i++) {
    const ts_expr *load = stage->loads.items[i];
    by_row[i] = !stage->resident[i] && varies(load, t->row_loop, t->rows) &&
                !varies(load, t->column_loop, t->columns) && t->rows <= stage->device->columns;
    l->streams[1].by_row |= by_row[i];
  }
  for (size_t i = 0; i < stage->loads.count; i++) {
    int stream = l->streams[1].by_row ? by_row[i] : l->streams[1].count < l->streams[0].count;
    l->boxes[i].load = stage->loads.items[i];
    l->boxes[i].stream = stage->resident[i] ? TS_RESIDENT : stream;
    l->boxes[i].copied = false;
    l->streams[stream].count += !stage->resident[i];
    l->streams[stream].loops |= stage->resident[i] ? 0 : stage->loads.items[i]->loops;
  }
  for (int s = 0; s < TS_STREAMS; s++) {
    ts_stream_plan *stream = &l->streams[s];
    stream->sources = !stream->count                                          ? 0
                      : stream->by_row                                        ? t->rows
                      : t->columns > 1 && stream->loops >> t->column_loop & 1 ? t->columns
                                                                              : 1;
    for (int place = 0; place < l->depth; place++)
      stream->level = stream->loops >> l->order[place] & 1 ? place + 1 : stream->level;
    choose_passage(l, s, stream);
  }
}

static ts_coverage coverage_of(const ts_stage *stage, const ts_layout *l, bool of_rows, bool whole) {
  ts_coverage spans;
  for (int loop = 0; loop < stage->loop_count; loop++) {
    spans.all[loop] = l->trips[loop] * ts_span(&l->tiling, loop, true, true);
    spans.box[loop] = whole ? spans.all[loop] : ts_span(&l->tiling, loop, of_rows, false);
  }
  return spans;
}

// The trips of a loop that one panel covers.
static int64_t panel_trips(const ts_layout *l, const ts_stream_plan *stream, int place) {
  if (stream->replay == TS_NO_LOOP)
    return place == stream->level - 1 ? stream->panel : 1;
  int64_t trips = place > stream->replay && place < stream->level ? l->trips[l->order[place]] : 1;
  return place == stream->replay + 1 ? trips / stream->ring : trips;
}

// A memory tile counts a sliding panel's slices with one lock. Each window is a run of them.
static bool cut_windows(const ts_stage *stage, ts_stream_plan *stream, int64_t panel_bytes, int64_t step,
                        ts_dma_walk *walk) {
  int64_t window = walk->sizes[0], slice = step;
  for (int64_t rest = window, next; rest; slice = rest, rest = next)
    next = slice % rest;
  if (walk->rank > 1 || step > window || slice / TS_WORD_BYTES > TS_MOST_WRAP ||
      panel_bytes != window + (stream->panel - 1) * step || panel_bytes / slice > stage->device->model->max_lock_value)
    return false;
  *walk = (ts_dma_walk){3, {slice, window / slice, stream->panel}, {1, slice, step}, 1, 0, 1};
  stream->slice = slice;
  return true;
}

// DDR is faster on long rows, so a panel is fetched whole if the memory tile's BDs can cut it.
static bool fetch_whole_panel(const ts_stage *stage, const ts_layout *l, ts_stream_plan *stream, ts_coverage spans,
                              ts_box *box) {
  ts_coverage within = spans;
  for (int place = 0; place < stream->level; place++) {
    int loop = l->order[place];
    if (panel_trips(l, stream, place) > 1 && spans.box[loop] * l->trips[loop] != spans.all[loop])
      return false;
    spans.box[loop] *= panel_trips(l, stream, place);
  }
  memcpy(within.all, spans.box, sizeof within.all);
  ts_box whole = *box, part = *box;
  bool slides = stream->passage == TS_SLIDING;
  if (stream->count > 1 || box->skew || !ts_fit_box(stage, &spans, &whole) || whole.walk.iterations > 1 ||
      (!slides && whole.bytes != box->bytes * stream->panel))
    return false;
  part.placement = (ts_placement){0};
  memcpy(part.placement.strides, whole.strides, sizeof whole.strides);
  bool cuts = ts_fit_box(stage, &within, &part) && part.bytes == box->bytes && !part.skew;
  for (int place = stream->level - 1; cuts && place >= 0; place--) {
    int loop = l->order[place];
    int64_t trips = panel_trips(l, stream, place);
    int64_t step =
        ts_step_along(box->load->indexing, whole.strides, loop) * within.box[loop] * ts_type_bytes(box->load->type);
    cuts = slides && trips > 1 ? cut_windows(stage, stream, whole.bytes, step, &part.walk)
                               : ts_extend_walk(&part.walk, trips, step, true);
  }
  if (!cuts || part.walk.iterations * part.walk.repeats > 1)
    return false;
  stream->cut = part.walk;
  stream->panel_bytes = whole.bytes;
  box->walk = whole.walk;
  memcpy(box->strides, part.strides, sizeof part.strides);
  return true;
}

static void add_to_stream(const ts_stage *stage, const ts_layout *l, ts_stream_plan *stream, const ts_coverage *spans,
                          ts_box *box) {
  bool whole = stream->panel > 1 && fetch_whole_panel(stage, l, stream, *spans, box);
  if (!whole && (stream->passage == TS_GATHERED || stream->passage == TS_SLIDING))
    stream->passage = TS_GATHERED, stream->panel = 1;
  box->offset = stream->bytes;
  stream->bytes = ts_saturating_add(stream->bytes, box->bytes);
  if (stream->passage != TS_SLIDING)
    stream->slice = stream->panel_bytes = ts_saturating_mul(stream->bytes, stream->panel);
}

static bool place_boxes(const ts_stage *stage, ts_layout *l) {
  l->core_bytes = CORE_RESERVE;
  for (ts_box *box = l->boxes; box < l->boxes + stage->loads.count; box++) {
    ts_stream_plan *stream = box->stream == TS_RESIDENT ? NULL : &l->streams[box->stream];
    ts_coverage spans = coverage_of(stage, l, stream && !stream->by_row, !stream);
    if (!ts_fit_input(stage, &spans, box) || box->walk.iterations > 1)
      return false;
    if (stream)
      add_to_stream(stage, l, stream, &spans, box);
    l->core_bytes =
        ts_saturating_add(l->core_bytes, stream ? ts_core_depth(stream) * box->bytes : box->bytes + ALIGNMENT);
  }
  ts_box *output = &l->output;
  ts_coverage spans = coverage_of(stage, l, false, false);
  output->copied = false;
  if (!ts_fit_output(stage, &spans, output))
    return false;
  int64_t bytes = ts_type_bytes(output->load->type);
  int64_t sums = stage->reduction && !ts_sums_in_place(stage) ? ts_type_bytes(stage->reduction->type) : 0;
  l->core_bytes += ts_saturating_mul(output->bytes / bytes, l->tiling.output_depth * bytes + sums);
  int loop = l->tiling.row_loop;
  return ts_extend_walk(&output->walk, ts_joined_rows(&l->tiling),
                        l->tiling.tile[loop] * output->placement.strides[loop] * bytes, true);
}

// A NULL stream is the output.
int64_t ts_task_trips(const ts_layout *l, const ts_stream_plan *stream, int place) {
  if (!stream)
    return l->order[place] < l->output.load->indexing->rank ? l->batch[place] : 1;
  if (place >= stream->level || place == stream->replay)
    return 1;
  return stream->replay != TS_NO_LOOP && place > stream->replay ? l->trips[l->order[place]] : l->batch[place];
}

// The boxes of a stream take turns, so if there are several, each run of a BD is one box.
static bool walk_batch(const ts_layout *l, const ts_box *box, ts_dma_walk *walk) {
  const ts_stream_plan *stream = box == &l->output ? NULL : &l->streams[box->stream];
  *walk = box->walk;
  for (int place = l->depth - 1; place >= 0; place--) {
    int loop = l->order[place];
    int64_t trips = ts_task_trips(l, stream, place),
            fetched = stream && stream->cut.rank ? panel_trips(l, stream, place) : 1;
    int64_t step = ts_step_along(box->load->indexing, box->placement.strides, loop) * fetched;
    if (trips % fetched ||
        !ts_extend_walk(walk, trips / fetched,
                        step * ts_span(&l->tiling, loop, true, true) * ts_type_bytes(box->load->type),
                        !stream || stream->count == 1))
      return false;
  }
  return true;
}

static bool walk_all(const ts_stage *stage, ts_layout *l, bool keep) {
  for (size_t i = 0; i <= stage->loads.count; i++) {
    ts_box *box = i < stage->loads.count ? &l->boxes[i] : &l->output;
    ts_dma_walk walk = box->walk;
    if (box->stream != TS_RESIDENT && !walk_batch(l, box, &walk))
      return false;
    box->walk = keep ? walk : box->walk;
  }
  return true;
}

// Takes as many of the inner loops into each task as every BD can express.
static bool choose_batch(const ts_stage *stage, ts_layout *l) {
  for (int place = 0; place < l->depth; place++)
    l->batch[place] = 1;
  for (int place = l->depth - 1; place >= 0; place--) {
    int64_t trips = l->trips[l->order[place]], *batch = &l->batch[place];
    for (*batch = trips; *batch > 1 && (trips % *batch || !walk_all(stage, l, false));)
      *batch = TS_MIN(*batch - 1, TS_MOST_ITERATIONS);
    if (*batch < trips)
      break;
  }
  return walk_all(stage, l, true);
}

// Chooses the depths in a memory tile, and returns how full that is. Past 1, even the least do not fit.
static double fill_memory_tile(const ts_stage *stage, ts_layout *l) {
  double room = stage->device->model->tiles[TS_TILE_MEM].memory_bytes - CORE_RESERVE;
  double joined = (double)l->output.bytes * l->tiling.rows, bytes = joined;
  for (ts_stream_plan *stream = l->streams; stream < l->streams + TS_STREAMS; stream++) {
    stream->panel_depth = stream->passage == TS_DIRECT ? 0 : stream->passage == TS_GATHERED ? 2 : stream->ring;
    bytes += stream->panel_depth * (double)stream->panel_bytes;
  }
  for (ts_stream_plan *stream = l->streams; stream < l->streams + TS_STREAMS; stream++)
    if (stream->passage == TS_REPLAYED && stream->replay && stream->ring == 1 &&
        2 * (1 + ts_sends(l, stream)) <= STREAM_BDS && bytes + (double)stream->panel_bytes <= room) {
      stream->panel_depth++;
      bytes += (double)stream->panel_bytes;
    }
  l->joined_depth = 1 + (bytes + joined <= room);
  bytes += (l->joined_depth - 1) * joined;
  // What is left evens out DDR's pauses.
  for (ts_stream_plan *stream = l->streams; stream < l->streams + TS_STREAMS; stream++)
    while (stream->passage == TS_GATHERED && stream->panel_depth < STREAM_BDS / 2 &&
           bytes + (double)stream->panel_bytes <= room) {
      stream->panel_depth++;
      bytes += (double)stream->panel_bytes;
    }
  return bytes / room;
}

// What all columns need comes first. Then each column gets its own in turn, so that it starts early.
int ts_list_shim_channels(const ts_layout *l, ts_shim_channel *channels) {
  const ts_tiling *t = &l->tiling;
  int count = 0;
  for (int column = -1; column < t->columns + t->output_lag; column++) {
    for (int s = 0; s < TS_STREAMS; s++)
      for (int source = 0; source < l->streams[s].sources; source++)
        if (column == (l->streams[s].by_row || l->streams[s].sources < t->columns ? -1 : source))
          channels[count++] = (ts_shim_channel){s, source};
    for (int row = 0; row < t->rows && column >= t->output_lag; row += ts_joined_rows(t))
      channels[count++] = (ts_shim_channel){TS_OUTPUT, column - t->output_lag, row};
  }
  return count;
}

double ts_lay_out(const ts_stage *stage, const ts_tiling *tiling, ts_layout *l) {
  l->tiling = *tiling;
  order_loops(stage, l);
  assign_streams(stage, l);
  for (ts_stream_plan *stream = l->streams; stream < l->streams + TS_STREAMS; stream++)
    if (ts_sends(l, stream) > stage->device->model->max_lock_value)
      return IMPOSSIBLE;
  if (l->streams[0].count + l->streams[1].count > MOST_SHIM_BDS || !place_boxes(stage, l))
    return IMPOSSIBLE;
  double load = (double)l->core_bytes / stage->device->model->tiles[TS_TILE_CORE].memory_bytes;
  double shared = fill_memory_tile(stage, l);
  load = TS_MAX(load, shared);
  return load > 1 ? TS_MIN(load - 1, IMPOSSIBLE) : choose_batch(stage, l) ? 0 : IMPOSSIBLE;
}
