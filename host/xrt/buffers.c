// A missing sync gives stale data, since the two copies are separate, and a warning. For that, a buffer remembers what
// its host copy held when it was last synced. A large one remembers only some of its pages, evenly spread, so that a
// run does not pay for reading all of it.
#include "host/xrt/core.h"
#include "support/map.h"

#include <stdio.h>
#include <stdlib.h>

enum { END_BYTES = 4096, MOST_WATCHED_PAGES = 256 };

ts_xrt_bo *ts_xrt_bo_create(size_t bytes, void *host) {
  ts_xrt_bo *bo = malloc(sizeof *bo);
  if (!bo)
    return NULL;
  *bo = (ts_xrt_bo){bo,
                    .bytes = bytes,
                    .users = 1,
                    .host_pages = host ? (ts_pages){0} : ts_pages_map(bytes, true),
                    .device_pages = ts_pages_map(ts_align_up(bytes, TS_XRT_PAGE), true),
                    .synced = ts_pages_map(bytes, false)};
  bo->host = host ? host : bo->host_pages.data;
  bo->device = bo->device_pages.data;
  if (bytes && bo->host && bo->device && bo->synced.data)
    return bo;
  ts_xrt_fail("cannot make a buffer of %zu bytes", bytes);
  ts_xrt_bo_free(bo);
  return NULL;
}

void *ts_xrt_bo_map(ts_xrt_bo *bo, size_t bytes, size_t offset) {
  if (offset <= bo->bytes && bytes <= bo->bytes - offset)
    return bo->host + offset;
  ts_xrt_fail("%zu bytes at offset %zu do not lie in a buffer of %zu", bytes, offset, bo->bytes);
  return NULL;
}

ts_xrt_bo *ts_xrt_bo_part(ts_xrt_bo *parent, size_t bytes, size_t offset) {
  ts_xrt_bo *bo = ts_xrt_bo_map(parent, bytes, offset) ? malloc(sizeof *bo) : NULL;
  if (bo) {
    *bo = (ts_xrt_bo){parent->whole, parent->host + offset, parent->device + offset, bytes, 1};
    bo->whole->users++;
  }
  return bo;
}

void ts_xrt_bo_free(ts_xrt_bo *bo) {
  if (!bo || --bo->users)
    return;
  if (bo->whole != bo)
    ts_xrt_bo_free(bo->whole);
  if (bo->written && !bo->fetched)
    fprintf(stderr,
            "tilesim: warning: a run wrote a buffer of %zu bytes, and the program never synced it from the device\n",
            bo->bytes);
  ts_pages_unmap(&bo->host_pages);
  ts_pages_unmap(&bo->device_pages);
  ts_pages_unmap(&bo->synced);
  free(bo);
}

size_t ts_xrt_bo_size(const ts_xrt_bo *bo) { return bo->bytes; }

// The first watched page, or part of one, of the whole buffer from `*at` up to `end`. Returns its size, or 0.
static size_t next_watched(const ts_xrt_bo *whole, size_t *at, size_t end) {
  size_t stride = TS_XRT_PAGE * ts_ceil_div(whole->bytes, (size_t)TS_XRT_PAGE * MOST_WATCHED_PAGES);
  if (*at % stride >= TS_XRT_PAGE)
    *at += stride - *at % stride;
  return *at < end ? TS_MIN(end - *at, TS_XRT_PAGE - *at % stride) : 0;
}

bool ts_xrt_bo_sync(ts_xrt_bo *bo, bool to_device, size_t bytes, size_t offset) {
  if (!ts_xrt_bo_map(bo, bytes, offset))
    return false;
  memcpy((to_device ? bo->device : bo->host) + offset, (to_device ? bo->host : bo->device) + offset, bytes);
  ts_xrt_bo *whole = bo->whole;
  size_t start = bo->host + offset - whole->host;
  for (size_t at = start, size; (size = next_watched(whole, &at, start + bytes)); at += size)
    memcpy(whole->synced.data + at, whole->host + at, size);
  whole->fetched |= !to_device;
  return true;
}

uint64_t ts_xrt_sample(const ts_xrt_bo *bo) {
  size_t some = TS_MIN(bo->bytes, END_BYTES);
  return ts_hash(bo->device, some) + 3 * ts_hash(bo->device + bo->bytes - some, some);
}

void ts_xrt_check_sent(ts_xrt_bo *bo, size_t argument) {
  ts_xrt_bo *whole = bo->whole;
  size_t start = bo->host - whole->host;
  for (size_t at = start, size; !whole->warned && (size = next_watched(whole, &at, start + bo->bytes)); at += size)
    if ((whole->warned = memcmp(whole->host + at, whole->synced.data + at, size) != 0))
      fprintf(stderr,
              "tilesim: warning: the program wrote the buffer that is kernel argument %zu, and started a run without "
              "syncing that to the device\n",
              argument);
}
