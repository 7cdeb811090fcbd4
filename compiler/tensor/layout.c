// What follows from a tiling: the boxes that cores hold, the streams that carry them, and the walks of the shims' BDs.
#include "compiler/tensor/stage.h"

enum {
  MOST_WRAP = 1023,
  MOST_STRIDE_BYTES = TS_WORD_BYTES << 20,
  MOST_ITERATIONS = 64,
  MOST_RUNS = 256,     // of one task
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

int64_t ts_step_along(const ts_indexing *at, const int64_t *strides, int loop) {
  int64_t step = 0;
  for (int d = 0; d < at->rank; d++)
    step += at->at[d].factors[loop] * strides[d];
  return step;
}

ts_placement ts_row_major(int rank, const int64_t *extents, const ts_type *aligned_for) {
  ts_placement placement = {0};
  int64_t stride = 1, unit = aligned_for ? TS_MAX(TS_WORD_BYTES / ts_type_bytes(aligned_for), 1) : 1;
  for (int d = rank - 1; d >= 0; d--) {
    placement.strides[d] = stride;
    stride = (int64_t)ts_align_up(ts_saturating_mul(stride, extents[d]), unit);
  }
  return placement;
}

bool ts_is_dense(const ts_placement *placement, const ts_type *type) {
  ts_placement dense = ts_row_major(type->rank, type->shape, NULL);
  for (int d = 0; d < type->rank; d++)
    if (type->shape[d] > 1 && placement->strides[d] != dense.strides[d])
      return false;
  return true;
}

// The largest divisor of `count` up to `most`.
static int64_t divisor_of(int64_t count, int64_t most) {
  int64_t divisor = TS_MIN(count, most);
  while (count % divisor)
    divisor--;
  return divisor;
}

// A dimension with another outside it must fit its wrap field, or be split in two that do.
static bool add_dimension(ts_dma_walk *walk, int64_t size, int64_t stride) {
  int last = walk->rank - 1;
  int64_t unit = last ? 1 : TS_WORD_BYTES, count = walk->sizes[last] / unit;
  if (walk->rank + (count > MOST_WRAP) >= TS_SHIM_DIMENSIONS)
    return false;
  if (count > MOST_WRAP) {
    int64_t part = divisor_of(count, MOST_WRAP);
    if (count / part > MOST_WRAP || walk->strides[last] * part * unit > MOST_STRIDE_BYTES)
      return false;
    walk->sizes[last] = part * unit;
    walk->sizes[walk->rank] = count / part;
    walk->strides[walk->rank++] = walk->strides[last] * part * unit;
  }
  walk->sizes[walk->rank] = size;
  walk->strides[walk->rank++] = stride;
  return true;
}

// Puts a loop around the walk: within one run of the BD if `within` allows, and otherwise as more runs.
static bool extend(ts_dma_walk *walk, int64_t size, int64_t stride, bool within) {
  if (size == 1)
    return true;
  if (!stride)
    return (walk->repeats *= size) * walk->iterations <= MOST_RUNS;
  if (walk->repeats > 1 || stride % TS_WORD_BYTES)
    return false;
  int last = walk->rank - 1;
  if (within && walk->iterations == 1 && stride == walk->sizes[last] * walk->strides[last]) {
    walk->sizes[last] *= size;
    return true;
  }
  if (stride > MOST_STRIDE_BYTES)
    return false;
  if (within && walk->iterations == 1 && add_dimension(walk, size, stride))
    return true;
  if (walk->iterations == 1)
    walk->iteration_stride = stride;
  return stride == walk->iterations * walk->iteration_stride && (walk->iterations *= size) <= MOST_ITERATIONS;
}

static int64_t reach(const ts_stage *stage, const ts_linear *at, const int64_t *spans) {
  int64_t extent = 1;
  for (int loop = 0; loop < stage->loop_count; loop++)
    extent += at->factors[loop] * (spans[loop] - 1);
  return extent;
}

// How many counts of each loop a box covers, and how many all boxes do.
typedef struct coverage {
  int64_t box[TS_MOST_LOOPS], all[TS_MOST_LOOPS];
} coverage;

// Fits a box to its placement in DDR. Leading dimensions that are contiguous there make one run, rounded to words.
static bool fit(const ts_stage *stage, const coverage *spans, ts_box *box) {
  const ts_indexing *at = box->load->indexing;
  const int64_t *strides = box->placement.strides;
  int64_t bytes = ts_type_bytes(box->load->type), start = box->placement.offset, run = 1, last = 0;
  for (int d = 0; d < at->rank; d++) {
    box->extents[d] = reach(stage, &at->at[d], spans->box);
    start += at->at[d].constant * strides[d];
  }
  for (int loop = 0; loop < stage->loop_count; loop++) {
    int64_t step = ts_step_along(at, strides, loop);
    if (spans->all[loop] > spans->box[loop] && step * spans->box[loop] * bytes % TS_WORD_BYTES)
      return false;
    last += step * (spans->all[loop] - spans->box[loop]);
  }
  int d = at->rank - 1;
  for (; d >= 0 && (box->extents[d] == 1 || strides[d] == run); d--) {
    box->strides[d] = run;
    run *= box->extents[d];
  }
  box->skew = (start * bytes & (TS_WORD_BYTES - 1)) / bytes;
  box->bytes = (int64_t)ts_align_up((box->skew + run) * bytes, TS_WORD_BYTES);
  box->first = start - box->skew;
  box->end = box->first + last + box->bytes / bytes;
  box->walk = (ts_dma_walk){1, {box->bytes}, {1}, 1, 0, 1};
  for (; d >= 0; d--) {
    box->strides[d] = box->bytes / bytes;
    box->bytes = ts_saturating_mul(box->bytes, box->extents[d]);
    box->end += (box->extents[d] - 1) * strides[d];
    if (!extend(&box->walk, box->extents[d], strides[d] * bytes, true))
      return false;
  }
  const ts_ddr_buffer *buffer = box->placement.buffer;
  return !buffer || !buffer->declared || (box->first >= buffer->first && box->end <= buffer->end);
}

// A constant is laid out to hold just what the boxes reach, padding included.
static bool fit_constant(const ts_stage *stage, const coverage *spans, ts_box *box) {
  const ts_indexing *at = box->load->indexing;
  int64_t extents[TS_MOST_TENSOR_RANK];
  for (int d = 0; d < at->rank; d++)
    extents[d] = reach(stage, &at->at[d], spans->all);
  for (int aligned = 0; aligned < 2; aligned++) {
    box->placement = ts_row_major(at->rank, extents, aligned ? box->load->type : NULL);
    for (int d = 0; d < at->rank; d++)
      box->placement.offset -= at->at[d].constant * box->placement.strides[d];
    if (fit(stage, spans, box))
      return true;
  }
  return false;
}

static bool fit_input(const ts_stage *stage, const coverage *spans, ts_box *box) {
  const ts_tensor *tensor = box->load->tensor;
  if (tensor->kind == TS_CONSTANT)
    return fit_constant(stage, spans, box);
  box->placement = tensor->placement;
  if (fit(stage, spans, box))
    return true;
  box->copied = !tensor->aligned.buffer;
  box->placement =
      box->copied ? ts_row_major(tensor->type->rank, tensor->type->shape, box->load->type) : tensor->aligned;
  return fit(stage, spans, box);
}

// Tiles that reach outside the output need room of their own there.
static bool fit_output(const ts_stage *stage, const coverage *spans, ts_box *box) {
  const ts_tensor *tensor = stage->tensor;
  box->placement = ts_row_major(stage->rank, spans->all, NULL);
  bool dense = ts_is_dense(&box->placement, tensor->type);
  box->placement.buffer = dense ? tensor->destination : NULL;
  if (dense && fit(stage, spans, box))
    return true;
  box->placement = ts_row_major(stage->rank, spans->all, box->load->type);
  box->copied = tensor->destination || (tensor->wanted_dense && !ts_is_dense(&box->placement, tensor->type));
  return fit(stage, spans, box);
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
      stream->ring = (int)divisor_of(l->trips[l->order[stream->replay + 1]], STREAM_BDS / 2);
    stream->panel /= stream->ring;
  } else if (wanted == TS_SLIDING && l->streams[!s].passage != TS_SLIDING) {
    stream->passage = TS_SLIDING;
    stream->panel = divisor_of(trips, MOST_WINDOWS);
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

static coverage coverage_of(const ts_stage *stage, const ts_layout *l, bool of_rows, bool whole) {
  coverage spans;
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
  if (walk->rank > 1 || step > window || slice / TS_WORD_BYTES > MOST_WRAP ||
      panel_bytes != window + (stream->panel - 1) * step || panel_bytes / slice > stage->device->model->max_lock_value)
    return false;
  *walk = (ts_dma_walk){3, {slice, window / slice, stream->panel}, {1, slice, step}, 1, 0, 1};
  stream->slice = slice;
  return true;
}

// DDR is faster on long rows, so a panel is fetched whole if the memory tile's BDs can cut it.
static bool fetch_whole_panel(const ts_stage *stage, const ts_layout *l, ts_stream_plan *stream, coverage spans,
                              ts_box *box) {
  coverage within = spans;
  for (int place = 0; place < stream->level; place++) {
    int loop = l->order[place];
    if (panel_trips(l, stream, place) > 1 && spans.box[loop] * l->trips[loop] != spans.all[loop])
      return false;
    spans.box[loop] *= panel_trips(l, stream, place);
  }
  memcpy(within.all, spans.box, sizeof within.all);
  ts_box whole = *box, part = *box;
  bool slides = stream->passage == TS_SLIDING;
  if (stream->count > 1 || box->skew || !fit(stage, &spans, &whole) || whole.walk.iterations > 1 ||
      (!slides && whole.bytes != box->bytes * stream->panel))
    return false;
  part.placement = (ts_placement){0};
  memcpy(part.placement.strides, whole.strides, sizeof whole.strides);
  bool cuts = fit(stage, &within, &part) && part.bytes == box->bytes && !part.skew;
  for (int place = stream->level - 1; cuts && place >= 0; place--) {
    int loop = l->order[place];
    int64_t trips = panel_trips(l, stream, place);
    int64_t step =
        ts_step_along(box->load->indexing, whole.strides, loop) * within.box[loop] * ts_type_bytes(box->load->type);
    cuts = slides && trips > 1 ? cut_windows(stage, stream, whole.bytes, step, &part.walk)
                               : extend(&part.walk, trips, step, true);
  }
  if (!cuts || part.walk.iterations * part.walk.repeats > 1)
    return false;
  stream->cut = part.walk;
  stream->panel_bytes = whole.bytes;
  box->walk = whole.walk;
  memcpy(box->strides, part.strides, sizeof part.strides);
  return true;
}

static void add_to_stream(const ts_stage *stage, const ts_layout *l, ts_stream_plan *stream, const coverage *spans,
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
    coverage spans = coverage_of(stage, l, stream && !stream->by_row, !stream);
    if (!fit_input(stage, &spans, box) || box->walk.iterations > 1)
      return false;
    if (stream)
      add_to_stream(stage, l, stream, &spans, box);
    l->core_bytes =
        ts_saturating_add(l->core_bytes, stream ? ts_core_depth(stream) * box->bytes : box->bytes + ALIGNMENT);
  }
  ts_box *output = &l->output;
  coverage spans = coverage_of(stage, l, false, false);
  output->copied = false;
  if (!fit_output(stage, &spans, output))
    return false;
  int64_t bytes = ts_type_bytes(output->load->type);
  int64_t sums = stage->reduction && !ts_sums_in_place(stage) ? ts_type_bytes(stage->reduction->type) : 0;
  l->core_bytes += ts_saturating_mul(output->bytes / bytes, l->tiling.output_depth * bytes + sums);
  int loop = l->tiling.row_loop;
  return extend(&output->walk, ts_joined_rows(&l->tiling),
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
        !extend(walk, trips / fetched, step * ts_span(&l->tiling, loop, true, true) * ts_type_bytes(box->load->type),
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
      *batch = TS_MIN(*batch - 1, MOST_ITERATIONS);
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
