// The vector operations and their table, for plain.c, avx2.c and avx512.c to compile each in its own way.
#pragma once

#include "sim/core/cpu/operations/accumulate.h"
#include "sim/core/cpu/operations/block_floats.h"
#include "sim/core/cpu/operations/convert.h"
#include "sim/core/cpu/operations/lanes.h"
#include "sim/core/cpu/operations/memory.h"

#define ACCESS_HANDLERS(name) HANDLER(name) HANDLER(name##_post)
#define VECTOR_HANDLERS                                                                                                \
  {                                                                                                                    \
    TS_VECTOR_OPERATIONS(HANDLER)                                                                                      \
    TS_GATHER_OPERATIONS(HANDLER) TS_LOAD_OPERATIONS(ACCESS_HANDLERS) TS_STORE_OPERATIONS(ACCESS_HANDLERS)             \
  }
