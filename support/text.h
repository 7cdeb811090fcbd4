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
// Control characters but the line end become spaces, so that names from a design cannot steer the terminal.
void ts_put_printable(ts_text *text, const char *bytes, size_t count);
const char *ts_printable(ts_arena *arena, const char *string);
void ts_putf(ts_text *text, const char *format, ...) TS_PRINTF(2);

static inline const char *ts_text_string(const ts_text *text) { return text->items ? text->items : ""; }
