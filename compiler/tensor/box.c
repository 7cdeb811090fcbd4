#include "compiler/tensor/box.h"

enum { MOST_STRIDE_BYTES = TS_WORD_BYTES << 20, MOST_RUNS = 256 }; // the latter of one task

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

int64_t ts_divisor_of(int64_t count, int64_t most) {
  int64_t divisor = TS_MIN(count, most);
  while (count % divisor)
    divisor--;
  return divisor;
}

// A dimension with another outside it must fit its wrap field, or be split in two that do.
static bool add_dimension(ts_dma_walk *walk, int64_t size, int64_t stride) {
  int last = walk->rank - 1;
  int64_t unit = last ? 1 : TS_WORD_BYTES, count = walk->sizes[last] / unit;
  if (walk->rank + (count > TS_MOST_WRAP) >= TS_SHIM_DIMENSIONS)
    return false;
  if (count > TS_MOST_WRAP) {
    int64_t part = ts_divisor_of(count, TS_MOST_WRAP);
    if (count / part > TS_MOST_WRAP || walk->strides[last] * part * unit > MOST_STRIDE_BYTES)
      return false;
    walk->sizes[last] = part * unit;
    walk->sizes[walk->rank] = count / part;
    walk->strides[walk->rank++] = walk->strides[last] * part * unit;
  }
  walk->sizes[walk->rank] = size;
  walk->strides[walk->rank++] = stride;
  return true;
}

bool ts_extend_walk(ts_dma_walk *walk, int64_t size, int64_t stride, bool within) {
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
  return stride == walk->iterations * walk->iteration_stride && (walk->iterations *= size) <= TS_MOST_ITERATIONS;
}

static int64_t reach(const ts_stage *stage, const ts_linear *at, const int64_t *spans) {
  int64_t extent = 1;
  for (int loop = 0; loop < stage->loop_count; loop++)
    extent += at->factors[loop] * (spans[loop] - 1);
  return extent;
}

// Fits a box to its placement in DDR. Leading dimensions that are contiguous there make one run, rounded to words.
bool ts_fit_box(const ts_stage *stage, const ts_coverage *spans, ts_box *box) {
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
    if (!ts_extend_walk(&box->walk, box->extents[d], strides[d] * bytes, true))
      return false;
  }
  const ts_ddr_buffer *buffer = box->placement.buffer;
  return !buffer || !buffer->declared || (box->first >= buffer->first && box->end <= buffer->end);
}

// A constant is laid out to hold just what the boxes reach, padding included.
static bool fit_constant(const ts_stage *stage, const ts_coverage *spans, ts_box *box) {
  const ts_indexing *at = box->load->indexing;
  int64_t extents[TS_MOST_TENSOR_RANK];
  for (int d = 0; d < at->rank; d++)
    extents[d] = reach(stage, &at->at[d], spans->all);
  for (int aligned = 0; aligned < 2; aligned++) {
    box->placement = ts_row_major(at->rank, extents, aligned ? box->load->type : NULL);
    for (int d = 0; d < at->rank; d++)
      box->placement.offset -= at->at[d].constant * box->placement.strides[d];
    if (ts_fit_box(stage, spans, box))
      return true;
  }
  return false;
}

bool ts_fit_input(const ts_stage *stage, const ts_coverage *spans, ts_box *box) {
  const ts_tensor *tensor = box->load->tensor;
  if (tensor->kind == TS_CONSTANT)
    return fit_constant(stage, spans, box);
  box->placement = tensor->placement;
  if (ts_fit_box(stage, spans, box))
    return true;
  box->copied = !tensor->aligned.buffer;
  box->placement =
      box->copied ? ts_row_major(tensor->type->rank, tensor->type->shape, box->load->type) : tensor->aligned;
  return ts_fit_box(stage, spans, box);
}

// Tiles that reach outside the output need room of their own there.
bool ts_fit_output(const ts_stage *stage, const ts_coverage *spans, ts_box *box) {
  const ts_tensor *tensor = stage->tensor;
  box->placement = ts_row_major(stage->rank, spans->all, NULL);
  bool dense = ts_is_dense(&box->placement, tensor->type);
  box->placement.buffer = dense ? tensor->destination : NULL;
  if (dense && ts_fit_box(stage, spans, box))
    return true;
  box->placement = ts_row_major(stage->rank, spans->all, box->load->type);
  box->copied = tensor->destination || (tensor->wanted_dense && !ts_is_dense(&box->placement, tensor->type));
  return ts_fit_box(stage, spans, box);
}
