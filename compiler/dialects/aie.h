// Typed views of the aie and aiex ops. They assume a verified module.
#pragma once

#include "compiler/dialects/enums.h"
#include "compiler/ir/ir.h"
#include "models/device.h"

// The device model of an aie.device, or of the one around `op`; NULL outside any.
const ts_device *ts_device_of(const ts_op *op);

// Tiles: aie.tile and aie.logical_tile.
static inline bool ts_is_tile(const ts_op *op) {
  return ts_is(op, TS_OP_AIE_TILE) || ts_is(op, TS_OP_AIE_LOGICAL_TILE);
}
// `op` if it is a tile, else its `tile` operand's op, else that of the nearest op around it with one; or NULL.
ts_op *ts_tile_of(const ts_op *op);
ts_coord ts_coord_of(const ts_op *op); // of ts_tile_of(op); a coordinate that is still open is -1
ts_tile_kind ts_tile_kind_of(const ts_op *op);
static inline bool ts_is_placed(ts_coord at) { return at.column >= 0 && at.row >= 0; }
ts_op *ts_build_tile(const ts_builder *builder, ts_coord at); // always a new op

// What to call an op in a message: `@symbol`, `%value`, `tile (0, 2)` or its op name. In the IR's arena.
const char *ts_describe(const ts_op *op);

// Ports. The prefix is "source_", "dest_" or "", as the op's attributes have it.
ts_port ts_get_port(const ts_op *op, const char *prefix);
void ts_set_port(ts_op *op, const char *prefix, ts_port port);

typedef struct {
  ts_op *tile;
  ts_port ingress, egress;
} ts_via;

static inline int ts_via_count(const ts_op *flow) { return ts_get_operands(flow, "vias").count; }
ts_via ts_get_via(const ts_op *flow, int index);

// Attributes. Each reader takes NULL for an absent attribute: ts_dims_from(ts_get_attr(op, "dimensionsToStream")).
enum { TS_MAX_WRITTEN_DIMS = 8 }; // more than any BD holds, since a task may have extra ones

typedef struct {
  int64_t size, stride;
} ts_dim;

typedef struct {
  int count;
  ts_dim items[TS_MAX_WRITTEN_DIMS]; // outermost first
} ts_dims;

typedef struct {
  int count;
  struct {
    int64_t before, after;
  } items[TS_MAX_WRITTEN_DIMS];
} ts_pads;

typedef struct {
  bool present;
  int type, id; // the id is -1 when it is left to the compiler
} ts_packet_info;

typedef struct {
  enum { TS_TRANSPORT_AUTO, TS_TRANSPORT_SHARED_MEM, TS_TRANSPORT_DMA } mode;
  ts_packet_info packet;
  bool out_of_order;
} ts_transport;

ts_dims ts_dims_from(const ts_attr *attr);
ts_pads ts_pads_from(const ts_attr *attr);
ts_packet_info ts_packet_from(const ts_attr *attr);
ts_transport ts_transport_from(const ts_attr *attr);
ts_port ts_end_port_from(const ts_attr *attr);               // DMA when absent; the channel is -1 when it is left open
const ts_attr *ts_dims_attr(ts_ir *ir, const ts_dims *dims); // each of these three is NULL for an empty one
const ts_attr *ts_pads_attr(ts_ir *ir, const ts_pads *pads);
const ts_attr *ts_packet_attr(ts_ir *ir, ts_packet_info packet);

// These saturate rather than overflow.
int64_t ts_dims_elements(const ts_dims *dims);   // the product of the sizes
int64_t ts_dims_last_index(const ts_dims *dims); // the furthest element reached
int64_t ts_padded_elements(const ts_dims *dims, const ts_pads *pads, int64_t unpadded);
bool ts_dims_are_contiguous(const ts_dims *dims);

// An aie.dma_bd, in elements of its buffer.
typedef struct {
  ts_value *buffer;
  int64_t element_bytes;
  ts_mixed offset; // `present` says whether it was written; otherwise it is 0
  ts_mixed length; // likewise; otherwise the whole buffer, or -1 if its shape is not static
  int dim_count;
  ts_mixed sizes[TS_MAX_WRITTEN_DIMS], strides[TS_MAX_WRITTEN_DIMS];
  ts_pads pads;
  ts_packet_info packet; // its own, or that of an aie.dma_bd_packet in its block
  struct {
    int64_t size, stride, current; // size 0 when absent
  } iteration;
} ts_bd_view;

ts_bd_view ts_view_bd(const ts_op *bd);
bool ts_constant_dims(const ts_op *op, ts_dims *dims); // its `sizes` and `strides`; false if one is a run-time value
void ts_set_dims(ts_op *op, const ts_dims *dims);
ts_op *ts_build_bd(const ts_builder *builder, ts_value *buffer, int64_t offset, int64_t length, const ts_dims *dims);
ts_op *ts_build_use_lock(const ts_builder *builder, ts_value *lock, ts_lock_action action, int64_t value);

// Object FIFOs. End 0 is the producer and end i + 1 is consumer i, so ts_operand(fifo, end) is that end's tile.
static inline int ts_fifo_consumer_count(const ts_op *fifo) { return fifo->operand_count - 1; }
int64_t ts_fifo_depth(const ts_op *fifo, int end);
const ts_type *ts_fifo_object_type(const ts_op *fifo, int end); // a memref
ts_dims ts_fifo_dims(const ts_op *fifo, int end);
ts_port ts_fifo_end_port(const ts_op *fifo, int end);
int ts_fifo_consumer_end(const ts_op *fifo, const ts_value *tile); // the first on that tile, or -1

// Links. `side` is "fifoIns" or "fifoOuts".
ts_op *ts_link_fifo(const ts_op *link, const char *side, int index);
bool ts_link_is_time(const ts_op *link);
bool ts_link_walks_stream(const ts_op *link);
ts_dims ts_link_output_dims(const ts_op *link); // the walk of its first output, over a whole object of its pool
ts_op *ts_link_pool_owner(const ts_op *link);   // the fifo whose object type sizes the shared buffers

// A walk across a stream of objects, as a link's output or a DMA endpoint of a contiguous pool describes it.
typedef struct {
  int64_t outputs;     // windows in one pass
  int64_t advance;     // objects from one window to the next
  int64_t span;        // objects under one window
  int64_t top, bottom; // objects of zeros before and after the stream
  int64_t objects;     // real objects in one pass
  ts_dims inner;       // the walk within a window
  int row_dim;         // the inner dimension that steps whole objects, or -1
} ts_stream_window;

// Returns NULL, or why the walk is not a window.
const char *ts_infer_stream_window(ts_arena *arena, const ts_dims *dims, const ts_pads *pads, int64_t object_elements,
                                   ts_stream_window *window);

// The segments that a core or DMA endpoint selects.
int ts_endpoint_segment_count(const ts_op *endpoint);
ts_op *ts_endpoint_segment(const ts_op *endpoint, int index);
