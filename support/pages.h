// Large zeroed blocks, straight from the kernel. Pages cost nothing until they are touched.
#pragma once

#include "support/util.h"

typedef struct ts_pages {
  uint8_t *data;
  size_t bytes;
} ts_pages;

// `dense` says that most of it will be used, so that huge pages pay. `data` is NULL on failure.
ts_pages ts_pages_map(size_t bytes, bool dense);
void ts_pages_unmap(ts_pages *pages);
