// Flipped bits seldom get past a parser. These changes do, and so reach the passes and the array.
#include "tests/fuzz/readers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct span {
  size_t at, bytes;
} span;

static bool in_name(uint8_t c) { return isalnum(c) || c == '_' || c == '.'; }
static bool in_line(uint8_t c) { return c != '\n'; }
static bool in_number(uint8_t c) { return isdigit(c); }

static span around(const uint8_t *text, size_t bytes, size_t at, bool (*within)(uint8_t)) {
  size_t end = at;
  while (at && within(text[at - 1]))
    at--;
  while (end < bytes && within(text[end]))
    end++;
  return (span){at, end - at};
}

static span some(const uint8_t *text, size_t bytes, bool (*within)(uint8_t), uint64_t *seed) {
  size_t at = ts_random(seed) % bytes;
  while (at + 1 < bytes && !within(text[at]))
    at++;
  return around(text, bytes, at, within);
}

static uint8_t before(const uint8_t *text, span word) { return word.at ? text[word.at - 1] : 0; }

static size_t replace(uint8_t *text, size_t bytes, size_t room, span old, const void *with, size_t count) {
  uint8_t copy[512];
  if (count > sizeof copy || bytes - old.bytes + count > room)
    return bytes;
  memcpy(copy, with, count);
  memmove(text + old.at + count, text + old.at + old.bytes, bytes - old.at - old.bytes);
  memcpy(text + old.at, copy, count);
  return bytes - old.bytes + count;
}

// Near the size of a field, of any width.
static int64_t edge_value(uint64_t *seed) {
  uint64_t bits = ts_random(seed), power = UINT64_C(1) << (bits & 1 ? bits >> 8 & 63 : (bits >> 8) % 11);
  uint64_t value = power + (bits >> 16) % 3 - 1;
  return (int64_t)(bits >> 32 & 7 ? value : -value);
}

size_t mutate_text(uint8_t *text, size_t bytes, size_t room, uint64_t *seed) {
  if (!bytes)
    return 0;
  span line = some(text, bytes, in_line, seed), other = some(text, bytes, in_line, seed);
  switch (ts_random(seed) % 8) {
  case 0: return replace(text, bytes, room, line, "", 0);
  case 1: // with the line end before it
    return replace(text, bytes, room, (span){line.at + line.bytes}, text + other.at - !!other.at,
                   other.bytes + !!other.at);
  case 2:
  case 3:
  case 4: { // a value for a value, a symbol for a symbol, and so on
    span name = some(text, bytes, in_name, seed);
    for (int tries = 0; tries < 32 && (!tries || before(text, other) != before(text, name)); tries++)
      other = some(text, bytes, in_name, seed);
    return replace(text, bytes, room, name, text + other.at, other.bytes);
  }
  default: {
    span digits = some(text, bytes, in_number, seed);
    for (int tries = 0; tries < 8 && before(text, around(text, bytes, digits.at, in_name)) == '%'; tries++)
      digits = some(text, bytes, in_number, seed);
    char number[24];
    return replace(text, bytes, room, digits, number, snprintf(number, sizeof number, "%" PRId64, edge_value(seed)));
  }
  }
}

// Registers lie a few words apart, and hold fields of a few bits.
void mutate_words(uint8_t *data, size_t bytes, uint64_t *seed) {
  uint32_t word, other;
  size_t count = bytes / sizeof word;
  if (!count)
    return;
  uint8_t *at = data + ts_random(seed) % count * sizeof word;
  uint64_t bits = ts_random(seed);
  memcpy(&word, at, sizeof word);
  memcpy(&other, data + ts_random(seed) % count * sizeof word, sizeof word);
  switch (bits % 4) {
  case 0: word = other; break;
  case 1: word += ((bits >> 8 & 127) - 64) * sizeof word; break;
  case 2: word ^= (bits >> 16 & 63) << (bits >> 8 & 31); break;
  default: word = edge_value(seed); break;
  }
  memcpy(at, &word, sizeof word);
}
