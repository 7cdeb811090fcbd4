// libFuzzer's entries; `./dev fuzz` sets READER.
#include "tests/fuzz/readers.h"

#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
  reader_feed(reader_named(getenv("READER")), data, bytes);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t room, unsigned first) {
  uint64_t seed = first;
  bool is_text = !memchr(data, 0, bytes);
  if (is_text && ts_random(&seed) % 8)
    return mutate_text(data, bytes, room, &seed);
  // Offsets in a binary hold only while nothing shifts, so it is mostly changed a few bytes at a time.
  enum { WINDOW = 8 };
  if (is_text || bytes < WINDOW || ts_random(&seed) % 4 == 0)
    return LLVMFuzzerMutate(data, bytes, room);
  if (ts_random(&seed) % 2)
    mutate_words(data, bytes, &seed);
  else
    LLVMFuzzerMutate(data + ts_random(&seed) % (bytes - WINDOW + 1), WINDOW, WINDOW);
  return bytes;
}
