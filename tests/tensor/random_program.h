// Seeded random tensor programs.
#pragma once

#include "compiler/dialects/linalg.h"

typedef struct random_tensor {
  const char *name, *element; // the latter as MLIR spells it
  int rank;
  int64_t shape[TS_MOST_TENSOR_RANK];
} random_tensor;

typedef struct random_program {
  const char *text; // a function called `name`
  TS_VEC(random_tensor) arguments, results;
} random_program;

// About half start with a named linalg op; `named` picks one by its row of linalg_named.def instead, if it is not -1.
random_program make_random_program(ts_arena *arena, uint64_t seed, const char *name, int named, int longest);
int count_named_ops(void);

const char *tensor_text(ts_arena *arena, const char *kind, const random_tensor *tensor); // "tensor<2x3xi8>"
size_t tensor_bytes(const random_tensor *tensor);
void *random_elements(ts_arena *arena, uint64_t *seed, const random_tensor *tensor);
const char *dense_text(ts_arena *arena, const void *elements, const random_tensor *tensor);
