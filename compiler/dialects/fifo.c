// Typed views of object FIFOs, links and endpoints.
#include "compiler/dialects/aie.h"

#include <inttypes.h>

int64_t ts_fifo_depth(const ts_op *fifo, int end) {
  const ts_attr *depths = ts_get_attr(fifo, "elemNumber");
  return depths->kind == TS_ATTR_INT ? depths->integer : ts_int_item(depths, end);
}

const ts_type *ts_fifo_object_type(const ts_op *fifo, int end) {
  const ts_type *own = end ? ts_get_type(fifo, "consumerElemType") : NULL;
  return (own ? own : ts_get_type(fifo, "elemType"))->element;
}

ts_dims ts_fifo_dims(const ts_op *fifo, int end) {
  return ts_dims_from(end ? ts_item(ts_get_attr(fifo, "dimensionsFromStreamPerConsumer"), end - 1)
                          : ts_get_attr(fifo, "dimensionsToStream"));
}

ts_port ts_fifo_end_port(const ts_op *fifo, int end) {
  return ts_end_port_from(end ? ts_item(ts_get_attr(fifo, "cons_ports"), end - 1) : ts_get_attr(fifo, "prod_port"));
}

int ts_fifo_consumer_end(const ts_op *fifo, const ts_value *tile) {
  for (int end = 1; end < fifo->operand_count; end++)
    if (ts_operand(fifo, end) == tile)
      return end;
  return -1;
}

ts_op *ts_link_fifo(const ts_op *link, const char *side, int index) {
  return ts_lookup(link, ts_item(ts_get_attr(link, side), index)->text);
}

bool ts_link_is_time(const ts_op *link) { return ts_get_int(link, "mode", 0) != 0; }

static int64_t object_elements(const ts_op *fifo) { return ts_element_count(ts_fifo_object_type(fifo, 0)); }

bool ts_link_walks_stream(const ts_op *link) {
  if (ts_list_count(link, "fifoIns") != 1 || ts_list_count(link, "fifoOuts") != 1)
    return false;
  const ts_op *in = ts_link_fifo(link, "fifoIns", 0), *out = ts_link_fifo(link, "fifoOuts", 0);
  ts_dims dims = ts_fifo_dims(out, 0);
  return dims.count >= 2 && dims.items[0].size >= 2 && ts_dims_last_index(&dims) >= object_elements(in) &&
         ts_dims_elements(&dims) == ts_saturating_mul(dims.items[0].size, object_elements(out));
}

ts_op *ts_link_pool_owner(const ts_op *link) {
  ts_op *in = ts_link_fifo(link, "fifoIns", 0), *out = ts_link_fifo(link, "fifoOuts", 0);
  if (ts_list_count(link, "fifoIns") > 1)
    return out;
  if (ts_list_count(link, "fifoOuts") > 1 || ts_link_walks_stream(link))
    return in;
  // Padding is added as objects leave, so the pool holds what arrives.
  bool grows = object_elements(out) > object_elements(in) && !ts_list_count(out, "padDimensions");
  return grows || ts_has_attr(out, "initValues") ? out : in;
}

// A BD's fourth dimension has no size: it goes on until the object is sent. Designs rely on that where it is dense.
ts_dims ts_link_output_dims(const ts_op *link) {
  const ts_op *out = ts_link_fifo(link, "fifoOuts", 0);
  ts_dims dims = ts_fifo_dims(out, 0);
  int64_t covered = ts_dims_elements(&dims), object = object_elements(ts_link_pool_owner(link));
  if (dims.count == TS_MAX_DIMENSIONS && ts_list_count(link, "fifoOuts") == 1 && !ts_list_count(out, "padDimensions") &&
      covered > 0 && object % covered == 0 && ts_saturating_mul(dims.items[0].size, dims.items[0].stride) == covered &&
      ts_dims_last_index(&dims) < covered && ts_list_count(link, "fifoIns") == 1)
    dims.items[0].size *= object / covered;
  return dims;
}

const char *ts_infer_stream_window(ts_arena *arena, const ts_dims *dims, const ts_pads *pads, int64_t object,
                                   ts_stream_window *window) {
  if (dims->count < 2 || object < 1)
    return "it needs an outer dimension that counts windows, and at least one inner dimension";
  if (dims->items[0].stride % object)
    return ts_format(arena, "its outer stride of %" PRId64 " is not a whole number of %" PRId64 "-element objects",
                     dims->items[0].stride, object);
  *window = (ts_stream_window){dims->items[0].size, dims->items[0].stride / object, .span = 1, .row_dim = -1};
  ts_dims in_object = {0};
  for (int i = 1; i < dims->count; i++) {
    ts_dim dim = window->inner.items[window->inner.count++] = dims->items[i];
    if (dim.size <= 1 || dim.stride < object) {
      in_object.items[in_object.count++] = dim;
      continue;
    }
    if (window->row_dim >= 0 || dim.stride != object)
      return ts_format(arena, "only one inner dimension may cross objects, with a stride of exactly %" PRId64, object);
    window->row_dim = i - 1;
    window->span = dim.size;
  }
  if (ts_dims_last_index(&in_object) >= object)
    return ts_format(arena, "it reads %" PRId64 " elements into an object of %" PRId64,
                     ts_dims_last_index(&in_object) + 1, object);
  for (int i = 1; i < pads->count; i++)
    if (pads->items[i].before || pads->items[i].after)
      return "only its outer dimension can be padded, with whole objects before and after the stream";
  window->top = pads->count ? pads->items[0].before : 0;
  window->bottom = pads->count ? pads->items[0].after : 0;
  window->objects =
      ts_saturating_mul(window->outputs - 1, window->advance) + window->span - window->top - window->bottom;
  if (window->objects < window->span || window->top >= window->span || window->bottom >= window->span)
    return ts_format(arena, "with %" PRId64 " objects of padding before and %" PRId64 " after, a window holds no data",
                     window->top, window->bottom);
  return NULL;
}

int ts_endpoint_segment_count(const ts_op *endpoint) { return TS_MAX(ts_list_count(endpoint, "segments"), 1); }

ts_op *ts_endpoint_segment(const ts_op *endpoint, int index) {
  const ts_op *pool = ts_resolve(endpoint, "pool");
  const ts_attr *name = ts_item(ts_get_attr(endpoint, "segments"), index);
  return name ? ts_lookup_in(pool, name->text) : ts_body(pool)->first;
}
