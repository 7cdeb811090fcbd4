#include "sim/array/walk.h"

#include <criterion/criterion.h>

enum { MEMORY_WORDS = 1 << 14, PAD = 0xABCD };

// The offset of a BD's word, straight from its fields; -1 for padding.
static int64_t offset_of(const ts_bd *bd, uint32_t word) {
  int64_t offset = 0;
  for (int d = 0; d < 3; d++) {
    uint32_t wrap = bd->field[TS_BD_D0_WRAP + d], before = bd->field[TS_BD_D0_PAD_BEFORE + d];
    uint32_t whole = before + wrap + bd->field[TS_BD_D0_PAD_AFTER + d], index = word % whole;
    if (index < before || index >= before + wrap)
      return -1;
    offset += (int64_t)(index - before) * (bd->field[TS_BD_D0_STEP + d] + 1);
    word /= whole;
  }
  return offset + (int64_t)word * (bd->d3_step + 1);
}

static ts_bd random_bd(uint64_t *seed, bool padded) {
  ts_bd bd = {.length = 1 + ts_random(seed) % 300};
  for (uint32_t d = 0, packed = 1; d < 4; d++) {
    bd.field[TS_BD_D0_STEP + d] = (ts_random(seed) % 2 && packed < 40 ? packed : 1 + ts_random(seed) % 40) - 1;
    if (d == 3)
      break;
    packed *= bd.field[TS_BD_D0_WRAP + d] = 1 + ts_random(seed) % 9;
    bd.field[TS_BD_D0_PAD_BEFORE + d] = padded ? ts_random(seed) % 3 : 0;
    bd.field[TS_BD_D0_PAD_AFTER + d] = padded ? ts_random(seed) % 3 : 0;
  }
  return bd;
}

Test(walk, visits_what_the_fields_say_in_pieces_of_any_size) {
  static uint32_t memory[MEMORY_WORDS], written[MEMORY_WORDS], expected[MEMORY_WORDS];
  for (uint32_t i = 0; i < MEMORY_WORDS; i++)
    memory[i] = i;
  for (uint64_t seed = 0, trial = 0; trial < 1000; trial++) {
    ts_bd bd = random_bd(&seed, trial % 3 == 0);
    ts_pattern pattern = ts_pattern_of(&bd, 4);
    ts_walker reader = {memory, pattern, .pad_value = PAD}, writer = {written, pattern};
    uint64_t extent = 0, limit = ts_random(&seed) % 200, below = bd.length;
    for (uint64_t done = 0, count; done < bd.length; done += count) {
      uint32_t scratch[TS_WALK_SCRATCH_WORDS];
      count = 1 + ts_random(&seed) % (bd.length - done);
      const uint32_t *words = ts_walk_read(&reader, scratch, &count);
      if (!pattern.padded)
        ts_walk_write(&writer, memory + done, count);
      for (uint64_t i = 0; i < count; i++) {
        int64_t offset = offset_of(&bd, done + i);
        if (words[i] != (offset < 0 ? PAD : offset))
          cr_assert_fail("trial %d, word %d", (int)trial, (int)(done + i));
        extent = TS_MAX(extent, (uint64_t)(offset + 1));
        below = offset >= (int64_t)limit ? TS_MIN(below, done + i) : below;
        if (!pattern.padded)
          expected[offset] = done + i;
      }
    }
    cr_assert(ts_pattern_extent(&pattern, bd.length) >= extent &&
                  ts_pattern_words_below(&pattern, bd.length, limit) == below &&
                  memcmp(written, expected, sizeof written) == 0,
              "trial %d", (int)trial);
  }
}
