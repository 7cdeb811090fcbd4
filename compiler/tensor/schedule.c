// Turns each tensor that a result needs into a stage, and gives it a place in DDR.
#include "compiler/tensor/stage.h"

enum { MARGIN_UNIT = 64 };

static ts_ddr_buffer *add_buffer(ts_schedule *s, const char *stem, const ts_type *element, ts_loc loc) {
  ts_arena *arena = s->graph->arena;
  ts_ddr_buffer buffer = {ts_format(arena, "%s%zu", stem, s->buffers.count), loc, element};
  TS_PUSH(arena, &s->buffers, ts_memdup(arena, &buffer, sizeof buffer));
  return *TS_LAST(&s->buffers);
}

static void reach(ts_ddr_buffer *buffer, int64_t first, int64_t end) {
  int64_t bytes = ts_type_bytes(buffer->element);
  if (first < buffer->first)
    buffer->first = -(int64_t)ts_align_up(-first, MARGIN_UNIT);
  buffer->end = TS_MAX(buffer->end, (int64_t)ts_align_up(end * bytes, TS_WORD_BYTES) / bytes);
}

static ts_ddr_buffer *declare(ts_schedule *s, const char *stem, const ts_type *type) {
  ts_ddr_buffer *buffer = add_buffer(s, stem, type->element, s->graph->function->loc);
  buffer->declared = type;
  reach(buffer, 0, ts_element_count(type));
  return buffer;
}

// In `buffer`, or else in a new one.
static ts_placement place(ts_schedule *s, const ts_tensor *tensor, ts_ddr_buffer *buffer, bool aligned) {
  const ts_type *type = tensor->type;
  ts_placement placement = ts_row_major(type->rank, type->shape, aligned ? type->element : NULL);
  placement.buffer = buffer ? buffer : add_buffer(s, "scratch", type->element, tensor->loc);
  reach(placement.buffer, 0, type->rank ? type->shape[0] * placement.strides[0] : 1);
  return placement;
}

static ts_stage *add_stage(ts_schedule *s, ts_stage stage) {
  stage.device = s->device;
  TS_PUSH(s->graph->arena, &s->stages, ts_memdup(s->graph->arena, &stage, sizeof stage));
  return *TS_LAST(&s->stages);
}

// Constants are placed only when a copy reads them, since a tiled stage lays out its own.
static ts_placement placement_of(ts_schedule *s, ts_tensor *tensor) {
  if (!tensor->placement.buffer) {
    tensor->placement = place(s, tensor, add_buffer(s, "constant", tensor->type->element, tensor->loc), false);
    ts_ddr_buffer *buffer = tensor->placement.buffer;
    buffer->contents = memcpy(ts_alloc(s->graph->arena, buffer->end * ts_type_bytes(buffer->element)),
                              tensor->dense->data, ts_type_bytes(tensor->type));
  }
  return tensor->placement;
}

static ts_placement copy(ts_schedule *s, ts_tensor *tensor, ts_placement to, ts_loc loc) {
  ts_piece piece = {tensor->type, placement_of(s, tensor), to};
  ts_stage *stage = add_stage(s, (ts_stage){loc});
  TS_PUSH(s->graph->arena, &stage->pieces, piece);
  return to;
}

static void join(ts_schedule *s, ts_tensor *tensor) {
  ts_placement to = tensor->placement = place(s, tensor, tensor->destination, !tensor->wanted_dense);
  ts_stage *stage = add_stage(s, (ts_stage){tensor->loc});
  for (ts_tensor **part = tensor->parts; part < tensor->parts + tensor->part_count; part++) {
    TS_PUSH(s->graph->arena, &stage->pieces, (ts_piece){(*part)->type, placement_of(s, *part), to});
    to.offset += (*part)->type->shape[tensor->axis] * to.strides[tensor->axis];
  }
}

static void reshape(ts_schedule *s, ts_tensor *tensor) {
  ts_tensor *source = tensor->parts[0];
  ts_placement dense = source->placement;
  if (!ts_is_dense(&dense, source->type))
    dense = copy(s, source, place(s, source, tensor->destination, false), tensor->loc);
  tensor->placement = place(s, tensor, dense.buffer, false);
}

// Dimensions from `d` on, where boxes reach `extents` elements from the subscripts' constants.
static void pack(const ts_box *box, const int64_t *extents, int d, const char *from, char *to) {
  const ts_type *type = box->load->tensor->type;
  int64_t bytes = ts_type_bytes(type->element);
  if (d == type->rank) {
    if (from || box->load->padding)
      memcpy(to, from ? (const void *)from : &box->load->padding->bits, bytes);
    return;
  }
  int64_t stride = ts_row_major(type->rank, type->shape, NULL).strides[d], first = box->load->indexing->at[d].constant;
  for (int64_t i = first; i < first + extents[d]; i++)
    pack(box, extents, d + 1, from && i >= 0 && i < type->shape[d] ? from + i * stride * bytes : NULL,
         to + (i - first) * box->placement.strides[d] * bytes);
}

static void place_constant(ts_schedule *s, const ts_stage *stage, ts_box *box) {
  const ts_tensor *tensor = box->load->tensor;
  const ts_layout *l = &stage->layout;
  int64_t extents[TS_MOST_TENSOR_RANK];
  for (int d = 0; d < tensor->type->rank; d++) {
    extents[d] = 1;
    for (int loop = 0; loop < stage->loop_count; loop++)
      extents[d] +=
          box->load->indexing->at[d].factors[loop] * (l->trips[loop] * ts_span(&l->tiling, loop, true, true) - 1);
  }
  ts_ddr_buffer *buffer = add_buffer(s, "constant", box->load->type, tensor->loc);
  s->buffers.count -= box->stream == TS_RESIDENT; // the stage declares it, in the cores' memory
  reach(box->placement.buffer = buffer, 0, box->end);
  char *contents = ts_alloc(s->graph->arena, buffer->end * ts_type_bytes(buffer->element));
  pack(box, extents, 0, tensor->dense->data, contents);
  buffer->contents = contents;
}

static bool compute(ts_schedule *s, ts_tensor *tensor) {
  ts_stage stage = {tensor->expr->reduction ? tensor->expr->reduction->loc : tensor->loc, s->device, .tensor = tensor};
  if (!ts_plan_stage(&stage, s->graph->arena, s->graph->diags))
    return false;
  for (ts_box *box = stage.layout.boxes; box < stage.layout.boxes + stage.loads.count; box++) {
    ts_tensor *read = box->load->tensor;
    if (read->kind == TS_CONSTANT) {
      place_constant(s, &stage, box);
      continue;
    }
    if (box->copied && !read->aligned.buffer)
      read->aligned = copy(s, read, place(s, read, NULL, true), box->load->loc);
    box->placement = box->copied ? read->aligned : box->placement;
    reach(box->placement.buffer, box->first, box->end);
  }
  ts_box *output = &stage.layout.output;
  if (!output->placement.buffer)
    output->placement.buffer = add_buffer(s, "scratch", tensor->type->element, tensor->loc);
  reach(output->placement.buffer, 0, output->end);
  tensor->placement = output->placement;
  add_stage(s, stage);
  return true;
}

// From the results backwards. A result's buffer is offered to the tensor that makes its elements.
static void mark_needed(const ts_graph *g) {
  for (size_t i = g->tensors.count; i--;) {
    const ts_tensor *tensor = g->tensors.items[i];
    if (!tensor->needed)
      continue;
    ts_exprs exprs = tensor->expr ? ts_list_exprs(g->arena, tensor->expr, true) : (ts_exprs){0};
    TS_EACH(expr, &exprs)
      if ((*expr)->tensor)
        (*expr)->tensor->needed = true;
    for (int p = 0; p < tensor->part_count; p++)
      tensor->parts[p]->needed = true;
    if (tensor->kind == TS_RESHAPED) {
      tensor->parts[0]->wanted_dense = true;
      if (!tensor->parts[0]->destination)
        tensor->parts[0]->destination = tensor->destination;
    }
  }
}

bool ts_schedule_graph(ts_schedule *s) {
  ts_graph *g = s->graph;
  TS_EACH(tensor, &g->tensors)
    if ((*tensor)->kind == TS_ARGUMENT)
      (*tensor)->placement = place(s, *tensor, declare(s, "arg", (*tensor)->type), false);
  size_t arguments = s->buffers.count;
  TS_EACH(result, &g->results) {
    (*result)->needed = (*result)->wanted_dense = true;
    (*result)->destination = declare(s, "result", (*result)->type);
  }
  mark_needed(g);
  TS_EACH(each, &g->tensors) {
    ts_tensor *tensor = *each;
    if (tensor->needed && tensor->kind == TS_JOINED)
      join(s, tensor);
    else if (tensor->needed && tensor->kind == TS_RESHAPED)
      reshape(s, tensor);
    else if (tensor->needed && tensor->kind == TS_COMPUTED && !compute(s, tensor))
      return false;
  }
  for (size_t i = 0; i < g->results.count; i++) {
    ts_tensor *result = g->results.items[i];
    ts_ddr_buffer *buffer = s->buffers.items[arguments + i];
    if (result->placement.buffer != buffer)
      copy(s, result, place(s, result, buffer, false), result->loc);
  }
  return true;
}
