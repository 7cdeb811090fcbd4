// A string under construction: `ts_text text = {arena};`.
#pragma once

#include "support/vec.h"

typedef struct ts_text {
  ts_arena *arena;
  char *items; // ends with a NUL once anything is put
  size_t count, capacity;
} ts_text;

void ts_put_bytes(ts_text *text, const void *bytes, size_t count);
void ts_put(ts_text *text, const char *string);
void ts_put_char(ts_text *text, char character);
void ts_putf(ts_text *text, const char *format, ...) TS_PRINTF(2);

static inline const char *ts_text_string(const ts_text *text) { return text->items ? text->items : ""; }
