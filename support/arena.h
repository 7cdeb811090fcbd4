// Memory that is freed all at once. A zeroed arena is empty and ready; allocations are zeroed and never fail: without
// memory, the process aborts with ENOMEM in errno.
// One that starts with `next` and `end` around zeroed memory of the caller's uses that first.
#pragma once

#include "support/util.h"

#include <stdarg.h>

typedef struct ts_arena {
  struct ts_chunk *chunks;
  char *next, *end;
  size_t total;
} ts_arena;

void *ts_alloc(ts_arena *arena, size_t bytes); // aligned to 16
void *ts_alloc_aligned(ts_arena *arena, size_t bytes, size_t alignment);
// A block for input, whose size is not ours to choose: not zeroed, and NULL if there is no memory. `block` is NULL,
// or the last that this gave, with nothing allocated since.
char *ts_resize_block(ts_arena *arena, char *block, size_t bytes);
void ts_arena_free(ts_arena *arena); // leaves it empty and ready

#define TS_NEW(arena, type) ((type *)ts_alloc(arena, sizeof(type)))
#define TS_NEW_ARRAY(arena, type, count) ((type *)ts_alloc(arena, sizeof(type) * (size_t)(count)))

void *ts_memdup(ts_arena *arena, const void *data, size_t bytes);
char *ts_strndup(ts_arena *arena, const char *text, size_t length);
char *ts_strdup(ts_arena *arena, const char *text);
char *ts_format(ts_arena *arena, const char *format, ...) TS_PRINTF(2);
char *ts_vformat(ts_arena *arena, const char *format, va_list arguments);
