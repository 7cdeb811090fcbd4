// Writes stages as the text of a design. Each line remembers the place in the program that caused it.
#pragma once

#include "compiler/tensor/stage.h"

#include <inttypes.h>

typedef struct ts_writer {
  ts_ir *ir;
  ts_arena *arena;
  ts_text text;
  TS_VEC(ts_loc) locs; // by line
  ts_loc loc;
  int values;
  ts_map contents; // buffers with contents, by line
} ts_writer;

// write_design.c
void ts_line(ts_writer *w, const char *format, ...) TS_PRINTF(2);
const char *ts_line_value(ts_writer *w, const char *format, ...) TS_PRINTF(2); // `%N = ...`; returns `%N`
const char *ts_open_for(ts_writer *w, int64_t count, int64_t step);            // returns the counter
void ts_open_core(ts_writer *w, const char *tile);                             // its body runs once for each launch
void ts_close_core(ts_writer *w);
const char *ts_flat_memref(ts_writer *w, int64_t count, const ts_type *element);
const char *ts_view_bytes(ts_writer *w, const char *object, int64_t bytes, int64_t offset, const char *type);
void ts_write_tiles(ts_writer *w, const ts_device *device, int columns, int rows);
void ts_write_global(ts_writer *w, const char *name, const ts_ddr_buffer *constant);

// A sum of values times factors, as an affine.apply.
typedef struct ts_sum {
  int64_t constant;
  int count;
  const char *values[2 * TS_MOST_LOOPS + 1];
  int64_t factors[2 * TS_MOST_LOOPS + 1];
} ts_sum;
void ts_add_term(ts_sum *sum, const char *value, int64_t factor); // a NULL value is 0
const char *ts_write_sum(ts_writer *w, const ts_sum *sum);

// A task is a chain of BDs on a fifo's shim channel.
typedef struct ts_shim_bd {
  const ts_ddr_buffer *buffer;
  int64_t offset; // in elements
  ts_dma_walk walk;
} ts_shim_bd;
const char *ts_bd_shape(ts_writer *w, const ts_dma_walk *walk, int64_t bytes); // for elements of that size
const char *ts_write_task(ts_writer *w, const char *fifo, const ts_shim_bd *bds, int count, bool token);

// What is in a stage's device, and its part of the sequence.
void ts_write_tiled_device(ts_writer *w, const ts_stage *stage); // write_tiled.c
void ts_write_tiled_tasks(ts_writer *w, const ts_stage *stage);
void ts_write_copy_device(ts_writer *w, const ts_stage *stage); // write_copy.c
void ts_write_copy_tasks(ts_writer *w, const ts_stage *stage, const ts_ddr_buffer *spill);
enum { TS_COPY_BYTES = 12288, TS_COPIERS_A_COLUMN = 2 }; // `spill` has that many bytes for each core that copies

// write_ring.c: what stands for the fifos of a stream with a ring, and the name under which a core takes its objects.
void ts_write_ring(ts_writer *w, const ts_layout *l, const ts_stream_plan *stream, int source, const char *fifo);
const char *ts_ring_end(ts_writer *w, const char *fifo, int column, int row);

// write_kernel.c: @step, which does a core's work on one set of objects. Its arguments are the buffers, the core's row,
// and the first count of each loop.
typedef struct ts_step_buffers {
  int count;
  const char *names[TS_STREAMS + 2], *types[TS_STREAMS + 2];
} ts_step_buffers;
void ts_write_step(ts_writer *w, const ts_stage *stage, const ts_step_buffers *buffers);
