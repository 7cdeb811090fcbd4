#include "support/vec.h"

#include <string.h>

void *ts_vec_grow(ts_arena *arena, void *items, size_t count, size_t *capacity, size_t wanted, size_t item_bytes) {
  *capacity = TS_MAX(TS_MAX(wanted, *capacity * 2), 4);
  void *grown = ts_alloc(arena, *capacity * item_bytes);
  return count ? memcpy(grown, items, count * item_bytes) : grown;
}
