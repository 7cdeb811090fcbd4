#include "compiler/ir/text/scanner.h"

#include <stdlib.h>

void ts_scan_abandon(ts_scanner *s) { longjmp(s->failed, 1); }

static _Noreturn void fail(ts_scanner *s, ts_loc loc) {
  if (s->reading && s->reading->loc.line != loc.line)
    ts_note(s->diags, s->reading->loc, "in this %s", ts_op_name(s->reading));
  ts_scan_abandon(s);
}

void ts_scan_fail(ts_scanner *s, ts_loc loc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ts_error(s->diags, loc, "%s", ts_vformat(s->arena, format, arguments));
  va_end(arguments);
  fail(s, loc);
}

void ts_scan_limit(ts_scanner *s, ts_loc loc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ts_limit(s->diags, loc, "%s, which is tilesim's limit", ts_vformat(s->arena, format, arguments));
  va_end(arguments);
  fail(s, loc);
}

static const char *describe_next(ts_scanner *s) {
  const char *at = s->cursor.at;
  unsigned char first = *at;
  if (ts_at_end_of_file(s))
    return "the end of the file";
  if (first < ' ' || first >= 0x7f)
    return ts_format(s->arena, "byte 0x%02X%s", first,
                     first > 0x7f ? " (only comments and strings may be non-ASCII)" : "");
  int length = 1;
  if (ts_continues_word(*at) || strchr("%@^#!", *at))
    while (length < 40 && ts_continues_word(at[length]))
      length++;
  return ts_format(s->arena, "`%.*s`", length, at);
}

void ts_scan_expected(ts_scanner *s, const char *what) {
  // Something missing from the end of a line is reported there, not at the start of the next.
  bool wrapped = s->reading && s->cursor.last_end.line < s->cursor.line;
  ts_scan_fail(s, wrapped ? s->cursor.last_end : ts_here(s), "expected %s%s%s, but found %s", what,
               s->reading ? " in " : "", s->reading ? ts_op_name(s->reading) : "", describe_next(s));
}

static void skip_space(ts_scanner *s) {
  const char *at = s->cursor.at;
  for (;; at++) {
    if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
      s->cursor.line++;
      s->cursor.line_start = at + 1;
    } else if (*at == '/' && at[1] == '/') {
      at += strcspn(at, "\r\n") - 1;
    } else if (*at == '\xC2' && at[1] == '\xA0') { // the no-break space of text copied from a web page
      at++;
    } else if (*at != ' ' && *at != '\t' && *at != '\r' && *at != '\f') {
      break;
    }
  }
  s->cursor.at = at;
}

void ts_skip(ts_scanner *s, size_t bytes) {
  s->cursor.at += bytes;
  s->cursor.last_end = ts_here(s);
  skip_space(s);
}

void ts_scan_start(ts_scanner *s) {
  const char *text = s->source->text;
  if (!strncmp(text, "\xFF\xFE", 2) || !strncmp(text, "\xFE\xFF", 2))
    ts_scan_fail(s, (ts_loc){s->source}, "this file is UTF-16; save it as UTF-8");
  if (!strncmp(text, "ML\xEFR", 4))
    ts_scan_fail(s, (ts_loc){s->source}, "this file is MLIR bytecode; tilesim reads the text form");
  text += strncmp(text, "\xEF\xBB\xBF", 3) ? 0 : 3;
  s->cursor = (ts_cursor){text, text, 1};
  ts_skip(s, 0);
}

// The token's length if it is next, else 0.
static size_t match(const ts_scanner *s, const char *token) {
  const char *at = s->cursor.at;
  size_t length = 0;
  for (; token[length]; length++)
    if (at[length] != token[length])
      return 0;
  return ts_starts_word(*token) && ts_continues_word(at[length]) ? 0 : length;
}

bool ts_sees(const ts_scanner *s, const char *token) { return match(s, token); }

bool ts_eat(ts_scanner *s, const char *token) {
  size_t length = match(s, token);
  if (length)
    ts_skip(s, length);
  return length;
}

void ts_expect(ts_scanner *s, const char *token) {
  if (!ts_eat(s, token))
    ts_scan_expected(s, ts_format(s->arena, "`%s`", token));
}

bool ts_next_item(ts_scanner *s, const char *closing, bool *first) {
  if (ts_eat(s, closing))
    return false;
  if (!*first && !ts_eat(s, ","))
    ts_scan_expected(s, ts_format(s->arena, "`,` or `%s`", closing));
  *first = false;
  return true;
}

ts_word ts_peek_word(const ts_scanner *s) {
  ts_word word = {s->cursor.at, 0};
  if (ts_starts_word(*word.text))
    while (ts_continues_word(word.text[word.length]))
      word.length++;
  return word;
}

ts_word ts_scan_word(ts_scanner *s, const char *what) {
  ts_word word = ts_peek_word(s);
  if (!word.length)
    ts_scan_expected(s, what);
  ts_skip(s, word.length);
  return word;
}

// id ::= sigil (digit+ | (letter | [$._-]) (letter | digit | [$._-])*)
ts_word ts_scan_id(ts_scanner *s, char sigil) {
  ts_word id = {s->cursor.at + 1, 0};
  bool numbered = ts_peek(s) == sigil && ts_is_digit(*id.text);
  for (const char *at = id.text; ts_peek(s) == sigil; at++, id.length++)
    if (numbered ? !ts_is_digit(*at) : !ts_continues_word(*at) && (*at != '-' || at[1] == '>'))
      break;
  if (!id.length)
    ts_scan_expected(s, sigil == '%' ? "a %value" : sigil == '^' ? "a ^block" : "a name");
  ts_skip(s, id.length + 1);
  return id;
}

int ts_hex_digit(char c) {
  return ts_is_digit(c) ? c - '0' : (unsigned)((c | 32) - 'a') < 6 ? (c | 32) - 'a' + 10 : -1;
}

// The closing quote of the string that opens at `at`.
static const char *string_end(ts_scanner *s, const char *at) {
  for (at++;; at += 2) {
    at += strcspn(at, "\"\\\r\n");
    if (*at == '"')
      return at;
    if (*at != '\\' || !at[1] || at[1] == '\n')
      ts_scan_fail(s, ts_here(s), "this string has no closing quote on its line");
  }
}

ts_word ts_scan_string(ts_scanner *s) {
  if (ts_peek(s) != '"')
    ts_scan_expected(s, "a string");
  const char *start = s->cursor.at, *end = string_end(s, start);
  char *text = ts_alloc_aligned(s->arena, end - start, 1), *out = text;
  for (const char *at = start + 1; at < end; at++) {
    if (*at != '\\') {
      *out++ = *at;
    } else if (strchr("\"\\nt", *++at)) {
      *out++ = (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
    } else if (ts_hex_digit(at[0]) >= 0 && ts_hex_digit(at[1]) >= 0) {
      *out++ = (char)(ts_hex_digit(at[0]) << 4 | ts_hex_digit(at[1]));
      at++;
    } else {
      ts_scan_fail(s, ts_here(s), "this string has an unknown escape; write a backslash as `\\\\`");
    }
  }
  ts_skip(s, end + 1 - start);
  return (ts_word){text, out - text};
}

const char *ts_scan_name(ts_scanner *s, const char *what) {
  if (ts_peek(s) == '"')
    return ts_scan_string(s).text;
  ts_word word = ts_scan_word(s, what);
  return ts_strndup(s->arena, word.text, word.length);
}

const char *ts_scan_symbol(ts_scanner *s) {
  if (ts_peek(s) != '@')
    ts_scan_expected(s, "a @symbol");
  s->cursor.at++;
  return ts_scan_name(s, "a name after `@`");
}

ts_word ts_scan_balanced(ts_scanner *s) {
  ts_loc start = ts_here(s);
  ts_text text = {s->arena};
  int depth = 0;
  do {
    const char *at = s->cursor.at;
    if (!*at)
      ts_scan_fail(s, start, "this bracket is never closed");
    size_t length = *at == '"' ? string_end(s, at) + 1 - at : ts_sees(s, "->") || ts_sees(s, ">=") ? 2 : 1;
    length = depth == 1 && *at == '>' ? 1 : length;
    depth += length > 1 ? 0 : strchr("<([{", *at) ? 1 : strchr(">)]}", *at) ? -1 : 0;
    ts_put_bytes(&text, at, length);
    ts_skip(s, length);
    if (depth && s->cursor.at != at + length)
      ts_put_char(&text, ' ');
  } while (depth);
  return (ts_word){text.items, text.count};
}

// number ::= "-"? (digit+ | "0x" hex+ | digit+ "." digit* ([eE] [-+]? digit+)?)
ts_number ts_scan_number(ts_scanner *s) {
  ts_number number = {ts_here(s)};
  number.negative = ts_eat(s, "-");
  const char *start = s->cursor.at, *at = start;
  if (!ts_is_digit(*at))
    ts_scan_expected(s, "a number");
  number.is_hex = at[0] == '0' && at[1] == 'x' && ts_hex_digit(at[2]) >= 0;
  bool overflows = false;
  for (at += number.is_hex ? 2 : 0; number.is_hex ? ts_hex_digit(*at) >= 0 : ts_is_digit(*at); at++)
    overflows |= __builtin_mul_overflow(number.magnitude, number.is_hex ? 16 : 10, &number.magnitude) ||
                 __builtin_add_overflow(number.magnitude, ts_hex_digit(*at), &number.magnitude);
  if ((number.is_real = !number.is_hex && *at == '.')) {
    char *end;
    number.real = strtod(start, &end) * (number.negative ? -1 : 1);
    at = end;
  } else if (overflows || (number.negative && number.magnitude > (uint64_t)INT64_MAX + 1)) {
    ts_scan_fail(s, number.loc, "this integer needs more than 64 bits");
  }
  ts_skip(s, at - start);
  return number;
}

int64_t ts_scan_int(ts_scanner *s) {
  if (!ts_sees_number(s))
    ts_scan_expected(s, "an integer");
  ts_number number = ts_scan_number(s);
  if (number.is_real || number.magnitude > INT64_MAX)
    ts_scan_fail(s, number.loc, number.is_real ? "expected an integer, not a float" : "this integer is too large");
  return number.negative ? -(int64_t)number.magnitude : (int64_t)number.magnitude;
}
