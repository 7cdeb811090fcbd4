// A stage is one configuration of the array. It reads tensors from DDR and writes one.
//
// A tiled stage evaluates an expression. Its loops are cut into tiles, and one loop's tiles are dealt to the columns
// and one's to the rows. A core has two input channels, so all operands travel in two streams:
//
//   stream 0   shim -> memory tile -> every core of that column
//   stream 1   the same, or -> every core of one row
//   output     the cores of a column -> joined in its memory tile -> shim
//
// An object of a stream holds a box of each of its operands. A box may reach outside its tensor, and what it brings
// from there is padded or ignored. DMAs move whole words in regular patterns, so where a tensor's layout does not suit
// the tiles, a copy stage changes it.
#pragma once

#include "compiler/tensor/graph.h"
#include "models/timing.h"

enum { TS_WORD_BYTES = 4, TS_STREAMS = 2, TS_MOST_OPERANDS = 24, TS_SHIM_DIMENSIONS = 3, TS_NO_LOOP = -1 };

typedef struct ts_ddr_buffer {
  const char *name;
  ts_loc loc;
  const ts_type *element;
  const ts_type *declared; // of an argument or result; NULL for a buffer that grows to hold what is reached
  int64_t first, end;      // the elements that DMAs may reach
  const void *contents;    // of a constant
} ts_ddr_buffer;

// What one BD of a shim does in one task. Sizes and strides are in bytes, innermost first.
typedef struct ts_dma_walk {
  int rank;
  int64_t sizes[TS_SHIM_DIMENSIONS], strides[TS_SHIM_DIMENSIONS];
  int64_t iterations, iteration_stride, repeats;
} ts_dma_walk;

// How a stream gets from its shim to the cores. A memory tile fetches several objects together, as a panel.
typedef enum {
  TS_DIRECT,   // past the memory tile
  TS_GATHERED, // it cuts each panel into objects
  TS_REPLAYED, // and sends a ring of one or more panels several times
  TS_SLIDING,  // the objects are windows on a panel, so what they share is fetched once, and each leaves when it is in
  TS_PASSAGES
} ts_passage;

typedef struct ts_tiling {
  int64_t tile[TS_MOST_LOOPS];
  int column_loop, row_loop, columns, rows;
  int inner_loop;                    // the dimension of the output whose tiles change fastest
  int output_depth, output_channels; // the latter of each shim
  int output_lag;                    // how many columns' inputs are started before the first column's output
  ts_passage passages[TS_STREAMS];   // each where it is possible
  int gathers[TS_STREAMS];           // the logarithm of the objects in a gathered panel; if not 0, allows a ring
} ts_tiling;

enum { TS_RESIDENT = -1 };

// A load, or the stage's output.
typedef struct ts_box {
  const ts_expr *load;
  int stream; // or TS_RESIDENT: a small constant that every core holds whole
  ts_placement placement;
  bool copied;                                                        // needs a copy stage
  int64_t extents[TS_MOST_TENSOR_RANK], strides[TS_MOST_TENSOR_RANK]; // as a core holds it, in elements
  int64_t skew;                                                       // elements in front of it, to reach a word
  int64_t offset, bytes;                                              // in the stream's object
  int64_t first, end;                                                 // in DDR: what all of its tiles reach
  ts_dma_walk walk;
} ts_box;

typedef struct ts_stream_plan {
  bool by_row;
  ts_passage passage;
  int count, sources; // of boxes, and of shims
  ts_loop_set loops;
  int level;                  // how many of the ordered loops go round each object
  int replay;                 // the place in the order of the loop that sends the same objects again, or TS_NO_LOOP
  int64_t bytes, panel;       // of an object, and the objects that a memory tile fetches together
  int ring, panel_depth;      // the panels that are replayed together, and those that the memory tile has room for
  int64_t panel_bytes, slice; // it comes in slices of that many bytes
  ts_dma_walk cut; // if it has a rank, the panel comes as one box, and the memory tile cuts that into objects
} ts_stream_plan;

// All that follows from a tiling.
typedef struct ts_layout {
  ts_tiling tiling;
  int64_t trips[TS_MOST_LOOPS];
  int order[TS_MOST_LOOPS], depth; // the loops with several trips, outermost first
  int64_t batch[TS_MOST_LOOPS];    // by place in the order: the trips that one set of tasks covers
  ts_stream_plan streams[TS_STREAMS];
  ts_box boxes[TS_MOST_OPERANDS], output;
  int joined_depth; // of the output, in the memory tile
  int64_t core_bytes;
} ts_layout;

// A shim's channel. That of a stream serves the column or row `source`; that of the output, the rows from `row`.
enum { TS_OUTPUT = TS_STREAMS, TS_MOST_COLUMNS = 8, TS_MOST_SHIM_CHANNELS = 4 * TS_MOST_COLUMNS };
typedef struct ts_shim_channel {
  int stream, source, row;
} ts_shim_channel;

// The loops that a vector.contract may take, if the reduction is a sum of products.
typedef struct ts_product {
  const ts_expr *factors[2];
  ts_loop_set m, n, k;
} ts_product;

// A part of a copy.
typedef struct ts_piece {
  const ts_type *type;
  ts_placement from, to;
} ts_piece;

typedef struct ts_stage {
  ts_loc loc;
  const ts_device *device;
  TS_VEC(ts_piece) pieces; // of a copy; the rest is of a tiled stage

  ts_tensor *tensor;
  const ts_expr *reduction;
  int rank, loop_count; // the loops from `rank` on are the reduction's
  int64_t extents[TS_MOST_LOOPS];
  ts_exprs loads;
  bool resident[TS_MOST_OPERANDS];
  ts_product product;
  int64_t start_ops, term_ops, finish_ops;
  ts_layout layout;
} ts_stage;

typedef struct ts_schedule {
  ts_graph *graph;
  const ts_device *device;
  TS_VEC(ts_ddr_buffer *) buffers; // arguments, results, then the rest
  TS_VEC(ts_stage *) stages;
} ts_schedule;

// schedule.c
bool ts_schedule_graph(ts_schedule *schedule);

// These fill in a tiled stage from its tensor: describe.c all but its layout, and search.c that too.
bool ts_describe_stage(ts_stage *stage, ts_arena *arena, ts_diags *diags);
bool ts_plan_stage(ts_stage *stage, ts_arena *arena, ts_diags *diags);

// layout.c and box.c
double ts_lay_out(const ts_stage *stage, const ts_tiling *tiling, ts_layout *layout);    // how far it is from fitting
ts_placement ts_row_major(int rank, const int64_t *extents, const ts_type *aligned_for); // NULL: dense
bool ts_is_dense(const ts_placement *placement, const ts_type *type);
int64_t ts_step_along(const ts_indexing *at, const int64_t *strides, int loop); // elements for each count of the loop
int64_t ts_span(const ts_tiling *tiling, int loop, bool of_rows, bool of_columns);
int64_t ts_task_trips(const ts_layout *layout, const ts_stream_plan *stream, int place);
int ts_list_shim_channels(const ts_layout *layout, ts_shim_channel *channels); // in the order that they are started
static inline int ts_source_for(const ts_stream_plan *stream, int column, int row) {
  return stream->by_row ? row : stream->sources > 1 ? column : 0;
}
// Rows are fed from shims spread across the array.
static inline int ts_shim_for(const ts_layout *l, const ts_stream_plan *stream, int source) {
  return stream->by_row ? source * TS_MAX(l->tiling.columns / l->tiling.rows, 1) : source;
}
static inline int64_t ts_sends(const ts_layout *layout, const ts_stream_plan *stream) { // of each panel
  return stream->replay == TS_NO_LOOP ? 1 : layout->trips[layout->order[stream->replay]];
}
static inline int ts_core_rows(const ts_device *device) { return device->rows - 1 - device->mem_rows; }
static inline int ts_joined_rows(const ts_tiling *t) { return t->rows / t->output_channels; }
// One object needs no second buffer.
static inline int ts_core_depth(const ts_stream_plan *stream) { return stream->level ? 2 : 1; }
static inline bool ts_sums_in_place(const ts_stage *stage) { return stage->reduction == stage->tensor->expr; }

// cost.c. The vectors that a core's loops work on, and what each part of a stage takes.
typedef struct ts_lanes {
  int loop; // or TS_NO_LOOP
  int64_t count;
} ts_lanes;
double ts_points(const int64_t *tile, int count); // the product of the first sizes
ts_lanes ts_elementwise_lanes(const ts_stage *stage, const int64_t *tile);
void ts_product_lanes(const ts_stage *stage, const int64_t *tile, ts_lanes mnk[3]);

// What one shim channel does in a stage. Times are in cycles.
typedef struct ts_traffic {
  double objects, fetched; // that the cores see, and that cross the shim
  double cycles, load;     // of each of the latter if DDR is idle, and the share of DDR's limit which that takes
  double hop;              // of an object between a memory tile and a core
  double tasks, task;      // and what the controller takes to start one
} ts_traffic;

typedef struct ts_costs {
  const ts_machine *machine;
  double steps, tiles;
  double step, tile; // a core's cycles for each
  double copies;     // of the stages that this tiling makes necessary
  ts_traffic traffic[TS_STREAMS + 1];
} ts_costs;
ts_costs ts_costs_of(const ts_stage *stage, const ts_layout *layout);
static inline double ts_cycles_in(const ts_machine *machine, double ns) { return ns * machine->clock_mhz / 1000; }

// estimate.c and rehearse.c. A stage's cycles: in closed form, and more closely from a rehearsal of its objects' moves.
double ts_estimate_cycles(const ts_layout *layout, const ts_costs *costs);
double ts_rehearsal_moves(const ts_layout *layout, const ts_costs *costs); // which its time on the host grows with
double ts_rehearse(const ts_layout *layout, const ts_costs *costs);
