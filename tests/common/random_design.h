// Seeded random dataflow designs that are sound, with their outputs worked out directly.
#pragma once

#include "support/text.h"

typedef TS_VEC(int32_t) word_list;

typedef struct random_design {
  const char *text;
  const char *device;
  word_list input, output; // for the keys "input" and "output"
} random_design;

random_design make_random_design(ts_arena *arena, uint64_t seed);
