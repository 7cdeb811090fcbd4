// Large zeroed blocks, straight from the kernel. Pages cost nothing until they are touched.
#pragma once

#include "support/util.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct ts_pages {
  uint8_t *data;
  size_t bytes;
} ts_pages;

// `dense` says that most of it will be used, so that huge pages pay. `data` is NULL on failure.
ts_pages ts_pages_map(size_t bytes, bool dense);
void ts_pages_unmap(ts_pages *pages);

// Has another thread ask for the pages of some blocks, ahead of the thread that will fill them. Contents do not change.
typedef struct ts_prefault {
  const ts_pages *blocks;
  size_t count;
  pthread_t thread;
  atomic_bool running;
} ts_prefault;

void ts_prefault_start(ts_prefault *job, const ts_pages *blocks, size_t count);
void ts_prefault_stop(ts_prefault *job);
