// Each reader of users' files, as a fuzzer's target. What a reader accepts is run for a short while.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct reader {
  const char *name;
  bool (*feed)(const char *path); // whether the file was accepted
} reader;

extern const reader READERS[];
const reader *reader_named(const char *name);
bool reader_feed(const reader *chosen, const uint8_t *data, size_t bytes);
