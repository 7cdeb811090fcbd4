// The lexical level of MLIR's text. The cursor always rests on the start of a token, and the parser says which kind it
// wants, because the same characters are different tokens in different places (`4x8xi32`, `Event-Time`).
// An error records a diagnostic and jumps back to ts_parse; all memory is in arenas, so nothing leaks.
#pragma once

#include "compiler/ir/ir.h"

#include <setjmp.h>

typedef struct {
  const char *at, *line_start;
  uint32_t line;
  ts_loc last_end; // just after the token before
} ts_cursor;

typedef struct {
  const char *text;
  size_t length;
} ts_word;

#define TS_WORD(word) (int)TS_MIN((word).length, 80), (word).text // for "%.*s"

typedef struct {
  const ts_source *source;
  ts_arena *arena;
  ts_diags *diags;
  ts_cursor cursor;
  const ts_op *reading; // named in messages
  jmp_buf failed;
} ts_scanner;

void ts_scan_start(ts_scanner *s);
_Noreturn void ts_scan_abandon(ts_scanner *s); // after recording a diagnostic
_Noreturn void ts_scan_fail(ts_scanner *s, ts_loc loc, const char *format, ...) TS_PRINTF(3);
_Noreturn void ts_scan_limit(ts_scanner *s, ts_loc loc, const char *format, ...) TS_PRINTF(3);
_Noreturn void ts_scan_expected(ts_scanner *s, const char *what);

static inline char ts_peek(const ts_scanner *s) { return *s->cursor.at; }
static inline ts_loc ts_here(const ts_scanner *s) {
  return (ts_loc){s->source, s->cursor.line, (uint32_t)(s->cursor.at - s->cursor.line_start) + 1};
}
static inline bool ts_at_end_of_file(const ts_scanner *s) {
  return s->cursor.at == s->source->text + s->source->length;
}
static inline bool ts_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool ts_starts_word(char c) { return (unsigned)((c | 32) - 'a') < 26 || c == '_'; }
static inline bool ts_continues_word(char c) { return ts_starts_word(c) || ts_is_digit(c) || c == '.' || c == '$'; }
static inline bool ts_word_is(ts_word word, const char *text) {
  return !strncmp(word.text, text, word.length) && !text[word.length];
}
static inline bool ts_sees_number(const ts_scanner *s) {
  return ts_is_digit(ts_peek(s)) || (ts_peek(s) == '-' && s->cursor.at[1] != '>');
}
int ts_hex_digit(char c); // -1 if it is none

void ts_skip(ts_scanner *s, size_t bytes); // then skips white space and comments

// A token is punctuation or a whole keyword.
bool ts_sees(const ts_scanner *s, const char *token);
bool ts_eat(ts_scanner *s, const char *token);
void ts_expect(ts_scanner *s, const char *token);
// for (bool first = true; ts_next_item(s, ")", &first);) reads the commas and the closing token of a list.
bool ts_next_item(ts_scanner *s, const char *closing, bool *first);
#define TS_EACH_ITEM(s, closing) for (bool ts_first_item = true; ts_next_item(s, closing, &ts_first_item);)

ts_word ts_peek_word(const ts_scanner *s); // empty unless a bare identifier is next
ts_word ts_scan_word(ts_scanner *s, const char *what);
ts_word ts_scan_id(ts_scanner *s, char sigil); // %name, ^name, #name or !name, without the sigil
ts_word ts_scan_string(ts_scanner *s);         // unescaped, in the arena, with a NUL after it
const char *ts_scan_symbol(ts_scanner *s);
const char *ts_scan_name(ts_scanner *s, const char *what); // a bare identifier or a string, in the arena
ts_word ts_scan_balanced(ts_scanner *s);                   // a bracket and what it holds, as written

typedef struct {
  ts_loc loc;
  bool negative, is_real, is_hex;
  uint64_t magnitude;
  double real;
} ts_number;

ts_number ts_scan_number(ts_scanner *s);
int64_t ts_scan_int(ts_scanner *s);
