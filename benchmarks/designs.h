// Designs at any size, as MLIR text.
#pragma once

#include "support/text.h"

// Sends %in through memory tile (0, 1) to %out, `repeats` times over.
const char *design_pass_through(ts_arena *arena, const char *device, int object_words, int64_t words, int repeats);

// c = a * b for square int8 matrices, in 64 x 64 tiles on `columns` x 4 cores, with the kernels of examples/matmul.
const char *design_matmul(ts_arena *arena, const char *device, int columns, int size);

// A chain of `cores` cores on xcvc1902's grid of 400, each adding 1 to what the last sent it by DMA.
const char *design_chain(ts_arena *arena, int cores);
