// A missing sync gives stale data, since the two copies are separate. Where a buffer is never synced at all, there is
// a warning too; that is judged from its two ends, so that a run does not pay for reading all of it.
#include "host/xrt/core.h"
#include "support/map.h"

#include <stdio.h>
#include <stdlib.h>

enum { SAMPLE_BYTES = 4096 };

ts_xrt_bo *ts_xrt_bo_create(size_t bytes, void *host) {
  ts_xrt_bo *bo = malloc(sizeof *bo);
  if (!bo)
    return NULL;
  *bo = (ts_xrt_bo){bo, .bytes = bytes, .users = 1, .host_pages = host ? (ts_pages){0} : ts_pages_map(bytes, true),
                    .device_pages = ts_pages_map(ts_align_up(bytes, TS_XRT_PAGE), true)};
  bo->host = host ? host : bo->host_pages.data;
  bo->device = bo->device_pages.data;
  if (bytes && bo->host && bo->device)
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
  free(bo);
}

size_t ts_xrt_bo_size(const ts_xrt_bo *bo) { return bo->bytes; }

bool ts_xrt_bo_sync(ts_xrt_bo *bo, bool to_device, size_t bytes, size_t offset) {
  if (!ts_xrt_bo_map(bo, bytes, offset))
    return false;
  memcpy((to_device ? bo->device : bo->host) + offset, (to_device ? bo->host : bo->device) + offset, bytes);
  *(to_device ? &bo->whole->sent : &bo->whole->fetched) = true;
  return true;
}

static uint64_t hash_ends(const uint8_t *data, size_t bytes) {
  size_t some = TS_MIN(bytes, SAMPLE_BYTES);
  return ts_hash(data, some) + 3 * ts_hash(data + bytes - some, some);
}

uint64_t ts_xrt_sample(const ts_xrt_bo *bo) { return hash_ends(bo->device, bo->bytes); }

void ts_xrt_check_sent(ts_xrt_bo *bo, size_t argument) {
  ts_xrt_bo *whole = bo->whole;
  if (whole->sent || whole->fetched || whole->written || whole->warned ||
      hash_ends(bo->host, bo->bytes) == ts_xrt_sample(bo))
    return;
  whole->warned = true;
  fprintf(
      stderr,
      "tilesim: warning: the program wrote the buffer that is kernel argument %zu, and never synced it to the device\n",
      argument);
}
