#include "support/arena.h"

#include "support/pages.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// An arena that has grown large goes on in huge pages, which save most of its page faults and TLB misses.
enum { FIRST_CHUNK = 4 << 10, LARGEST_CHUNK = 2 << 20 };

struct ts_chunk {
  _Alignas(max_align_t) struct ts_chunk *next;
  bool mapped;
};

static char *add_chunk(ts_arena *arena, size_t bytes, bool mapped) {
  struct ts_chunk *chunk = mapped ? (void *)ts_pages_map(LARGEST_CHUNK, true).data : calloc(1, sizeof *chunk + bytes);
  if (!chunk) {
    fputs("tilesim: error: out of memory\n", stderr);
    errno = ENOMEM;
    abort();
  }
  *chunk = (struct ts_chunk){arena->chunks, mapped};
  arena->chunks = chunk;
  arena->total += bytes;
  return (char *)(chunk + 1);
}

static char *aligned(char *at, size_t alignment) { return (char *)(((uintptr_t)at + alignment - 1) & -alignment); }

void *ts_alloc_aligned(ts_arena *arena, size_t bytes, size_t alignment) {
#ifdef __SANITIZE_ADDRESS__
  if (!arena->end) // so that it sees where each ends
    return aligned(add_chunk(arena, bytes + (alignment > _Alignof(struct ts_chunk) ? alignment : 0), false), alignment);
#endif
  char *at = aligned(arena->next, alignment);
  if (TS_UNLIKELY(at >= arena->end || bytes > (size_t)(arena->end - at))) {
    size_t chunk = TS_MIN(TS_MAX(arena->total, (size_t)FIRST_CHUNK), LARGEST_CHUNK - sizeof(struct ts_chunk));
    if (bytes + alignment > chunk / 2)
      return aligned(add_chunk(arena, bytes + alignment, false), alignment);
    arena->next = add_chunk(arena, chunk, arena->total >= LARGEST_CHUNK);
    arena->end = arena->next + chunk;
    at = aligned(arena->next, alignment);
  }
  arena->next = at + bytes;
  return at;
}

void *ts_alloc(ts_arena *arena, size_t bytes) { return ts_alloc_aligned(arena, bytes, 16); }

char *ts_resize_block(ts_arena *arena, char *block, size_t bytes) {
  struct ts_chunk *next = block ? arena->chunks->next : arena->chunks;
  struct ts_chunk *chunk = realloc(block ? arena->chunks : NULL, sizeof *chunk + bytes);
  if (!chunk)
    return NULL;
  *chunk = (struct ts_chunk){next};
  arena->chunks = chunk;
  return (char *)(chunk + 1);
}

void ts_arena_free(ts_arena *arena) {
  struct ts_chunk *chunk = arena->chunks;
  *arena = (ts_arena){0}; // first, because an arena may live in one of its own chunks
  for (struct ts_chunk *next; chunk; chunk = next) {
    next = chunk->next;
    if (chunk->mapped)
      ts_pages_unmap(&(ts_pages){(uint8_t *)chunk, LARGEST_CHUNK});
    else
      free(chunk);
  }
}

void *ts_memdup(ts_arena *arena, const void *data, size_t bytes) {
  void *copy = ts_alloc(arena, bytes);
  return bytes ? memcpy(copy, data, bytes) : copy;
}

char *ts_strndup(ts_arena *arena, const char *text, size_t length) {
  char *copy = ts_alloc_aligned(arena, length + 1, 1);
  return length ? memcpy(copy, text, length) : copy;
}

char *ts_strdup(ts_arena *arena, const char *text) { return ts_strndup(arena, text, strlen(text)); }

char *ts_vformat(ts_arena *arena, const char *format, va_list arguments) {
  char small[128];
  va_list again;
  va_copy(again, arguments);
  size_t length = (size_t)vsnprintf(small, sizeof small, format, arguments);
  char *text = ts_alloc_aligned(arena, length + 1, 1);
  if (length < sizeof small)
    memcpy(text, small, length);
  else
    vsnprintf(text, length + 1, format, again);
  va_end(again);
  return text;
}

char *ts_format(ts_arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = ts_vformat(arena, format, arguments);
  va_end(arguments);
  return text;
}
