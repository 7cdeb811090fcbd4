#include "support/pages.h"

#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

ts_pages ts_pages_map(size_t bytes, bool dense) {
  dense &= bytes >= HUGE_PAGE / 4;
  bytes = dense ? ts_align_up(bytes, HUGE_PAGE) : TS_MAX(bytes, 1);
  size_t slack = dense ? HUGE_PAGE : 0;
  uint8_t *start =
      mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    return (ts_pages){0};
  if (!dense)
    return (ts_pages){start, bytes};
  uint8_t *data = (uint8_t *)ts_align_up((uintptr_t)start, HUGE_PAGE);
  munmap(start, data - start);
  munmap(data + bytes, start + slack - data);
  madvise(data, bytes, MADV_HUGEPAGE);
  return (ts_pages){data, bytes};
}

void ts_pages_unmap(ts_pages *pages) {
  if (pages->data)
    munmap(pages->data, pages->bytes);
  *pages = (ts_pages){0};
}

static void *prefault(void *argument) {
  ts_prefault *job = argument;
  for (size_t offset = 0, left = 1; left && job->running; offset += HUGE_PAGE) {
    left = 0;
    for (const ts_pages *block = job->blocks; block < job->blocks + job->count; block++)
      if (offset < block->bytes)
        left += !madvise(block->data + offset, TS_MIN(block->bytes - offset, HUGE_PAGE), MADV_POPULATE_WRITE);
  }
  return NULL;
}

void ts_prefault_start(ts_prefault *job, const ts_pages *blocks, size_t count) {
  *job = (ts_prefault){blocks, count, .running = count > 0};
  if (count && pthread_create(&job->thread, NULL, prefault, job))
    job->running = false;
}

void ts_prefault_stop(ts_prefault *job) {
  if (atomic_exchange(&job->running, false))
    pthread_join(job->thread, NULL);
}
