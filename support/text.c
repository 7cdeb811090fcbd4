#include "support/text.h"

#include <stdio.h>
#include <string.h>

void ts_put_bytes(ts_text *text, const void *bytes, size_t count) {
  TS_RESERVE(text->arena, text, text->count + count + 1);
  if (count)
    memcpy(text->items + text->count, bytes, count);
  text->count += count;
  text->items[text->count] = '\0';
}

void ts_put(ts_text *text, const char *string) { ts_put_bytes(text, string, strlen(string)); }

void ts_put_char(ts_text *text, char character) { ts_put_bytes(text, &character, 1); }

void ts_put_printable(ts_text *text, const char *bytes, size_t count) {
  ts_put_bytes(text, bytes, count);
  for (char *at = text->items + text->count - count; at < text->items + text->count; at++)
    if (((unsigned char)*at < ' ' && *at != '\n') || *at == 0x7f)
      *at = ' ';
}

const char *ts_printable(ts_arena *arena, const char *string) {
  ts_text text = {arena};
  ts_put_printable(&text, string, strlen(string));
  return text.items;
}

void ts_putf(ts_text *text, const char *format, ...) {
  for (size_t length = 64;;) {
    TS_RESERVE(text->arena, text, text->count + length + 1);
    va_list arguments;
    va_start(arguments, format);
    length = (size_t)vsnprintf(text->items + text->count, text->capacity - text->count, format, arguments);
    va_end(arguments);
    if (text->count + length < text->capacity) {
      text->count += length;
      return;
    }
  }
}
