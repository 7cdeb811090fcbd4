// Growable arrays in an arena. A zeroed one is empty. Growth moves the items, so keep indices across a push.
#pragma once

#include "support/arena.h"

#define TS_VEC(type)                                                                                                   \
  struct {                                                                                                             \
    type *items;                                                                                                       \
    size_t count, capacity;                                                                                            \
  }

void *ts_vec_grow(ts_arena *arena, void *items, size_t count, size_t *capacity, size_t wanted, size_t item_bytes);

#define TS_RESERVE(arena, vec, wanted)                                                                                 \
  ((wanted) > (vec)->capacity ? (void)((vec)->items = ts_vec_grow(arena, (vec)->items, (vec)->count, &(vec)->capacity, \
                                                                  wanted, sizeof *(vec)->items))                       \
                              : (void)0)

// TS_PUSH(arena, &vec, value). The value is computed first, so it may read or grow the vector.
#define TS_PUSH(arena, vec, ...)                                                                                       \
  do {                                                                                                                 \
    __typeof__(*(vec)->items) ts_pushed = (__VA_ARGS__);                                                               \
    TS_RESERVE(arena, vec, (vec)->count + 1);                                                                          \
    (vec)->items[(vec)->count++] = ts_pushed;                                                                          \
  } while (0)

#define TS_LAST(vec) (&(vec)->items[(vec)->count - 1])

// TS_EACH(pointer, &vec) { ... }
#define TS_EACH(item, vec)                                                                                             \
  for (__typeof__(*(vec)->items) *item = (vec)->items; item && item != (vec)->items + (vec)->count; item++)
