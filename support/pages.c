#include "support/pages.h"

#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

// The sanitizer knows nothing of mapped memory, so it is told where the model's ends.
enum { FENCE = 1 << 16 };
#else
enum { FENCE = 0 };
#define ASAN_POISON_MEMORY_REGION(at, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(at, bytes)
#endif

static ts_pages map(size_t bytes, bool dense) {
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

ts_pages ts_pages_map(size_t bytes, bool dense) {
  if (!FENCE)
    return map(bytes, dense);
  bytes = ts_align_up(bytes, sizeof(uint64_t));
  uint8_t *start = map(FENCE + bytes + FENCE, false).data;
  if (!start)
    return (ts_pages){0};
  ASAN_POISON_MEMORY_REGION(start, FENCE);
  ASAN_POISON_MEMORY_REGION(start + FENCE + bytes, FENCE);
  return (ts_pages){start + FENCE, bytes};
}

void ts_pages_unmap(ts_pages *pages) {
  if (pages->data) {
    ASAN_UNPOISON_MEMORY_REGION(pages->data - FENCE, FENCE);
    ASAN_UNPOISON_MEMORY_REGION(pages->data + pages->bytes, FENCE);
    munmap(pages->data - FENCE, FENCE + pages->bytes + FENCE);
  }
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
