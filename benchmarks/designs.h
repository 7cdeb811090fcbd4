// Designs at any size, as MLIR text.
#pragma once

#include "support/text.h"

// benchmarks/designs.c: c = a * b for square int8 matrices, in 64 x 64 tiles on `columns` x 4 cores, with the kernels
// of examples/matmul.
const char *design_matmul(ts_arena *arena, const char *device, int columns, int size);

// benchmarks/relays.c: designs that do little but move words.

// Sends argument 0 through memory tile (0, 1) to argument 1.
typedef struct relay {
  const char *device;
  int object_words;
  int64_t words;
  int transfers;           // of all the words, one after the other; 0 is as 1
  int cores;               // which take equal parts of each object on its way, and add 1 to the first word of theirs
  const char *host_walk;   // sizes and strides by which argument 0 is read, or NULL
  const char *layout;      // by which the memory tile sends each object back, or NULL
  const char *padding;     // of that layout, or NULL
  int padded_object_words; // with that
  bool traced;             // the first core's trace unit watches its locks and ports
} relay;

const char *design_relay(ts_arena *arena, relay shape);

// A chain of `cores` cores on xcvc1902's grid of 400, along which `objects` objects of 16 words go by DMA.
const char *design_chain(ts_arena *arena, int cores, int objects);
