// What the loops of a linalg op are for, judged by its indexing maps as MLIR judges them.
#pragma once

#include "compiler/dialects/linalg.h"

typedef struct ts_contraction_dims {
  ts_loop_set batch; // in both inputs and the output
  ts_loop_set m, n;  // in the output, and in only the first or only the second input
  ts_loop_set k;     // summed over, in both inputs
} ts_contraction_dims;

typedef struct ts_convolution_dims {
  ts_loop_set batch, output_image, output_channel, filter_loop, input_channel, depth;
  int64_t strides[TS_MOST_LOOPS];   // one for each loop of `output_image`, in order
  int64_t dilations[TS_MOST_LOOPS]; // one for each of `filter_loop`
} ts_convolution_dims;

// From the maps of two inputs and an output. Loops that the output lacks are reductions. A convolution needs a window,
// so the second is false without one.
ts_contraction_dims ts_contraction_of_maps(const ts_indexing maps[3]);
bool ts_convolution_of_maps(const ts_indexing maps[3], ts_convolution_dims *dims);

// A contraction's subscripts are plain loops, and its body adds a product to the output. A convolution has a window,
// and every loop has one of the roles above.
bool ts_is_contraction(const ts_structured *structured, const ts_block *body); // that of a linalg.generic, or NULL
bool ts_is_convolution(const ts_structured *structured);
