// Each reader of users' files, as a fuzzer's target. What a reader accepts is run for a short while.
#pragma once

#include "support/diag.h"

// In an input of `binary`, this parts an xclbin or a PDI from its instruction stream.
#define STREAM_FOLLOWS "\n--insts\n"

typedef struct reader {
  const char *name, *suffix;
  bool (*feed)(ts_arena *arena, const ts_source *file); // whether the file was accepted
} reader;

extern const reader READERS[];
const reader *reader_named(const char *name);
bool reader_feed(const reader *chosen, const uint8_t *data, size_t bytes);

// tests/fuzz/mutate.c: one change that is likely to leave a file well formed.
size_t mutate_text(uint8_t *text, size_t bytes, size_t room, uint64_t *seed); // gives the new size
void mutate_words(uint8_t *data, size_t bytes, uint64_t *seed);
