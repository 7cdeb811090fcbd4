// The order in which a BD visits memory. Dimension 0 is the innermost; the outermost never wraps.
#pragma once

#include "models/registers.h"
#include "support/util.h"

#include <string.h>

typedef struct ts_walk_dimension {
  uint32_t size, step;     // words; the outermost size is UINT32_MAX
  uint32_t before, padded; // zeros ahead of the data, and the size with all of them
} ts_walk_dimension;

// Contiguous dimensions are merged, and without padding dimension 0 has step 1.
typedef struct ts_pattern {
  ts_walk_dimension dimensions[TS_MAX_DIMENSIONS + 1];
  uint32_t rank;
  bool padded;
} ts_pattern;

typedef struct ts_walker {
  uint32_t *base;
  ts_pattern pattern;
  uint32_t index[TS_MAX_DIMENSIONS + 1];
  uint32_t pad_value;
  uint32_t header;
  bool header_pending; // a packet header goes out before the data
} ts_walker;

ts_pattern ts_pattern_of(const ts_bd *bd, int dimensions);
// One more than the highest word offset that the first `words` words may touch.
uint64_t ts_pattern_extent(const ts_pattern *pattern, uint64_t words);
// How many of the first `words` words come before one at or past the offset `limit`.
uint64_t ts_pattern_words_below(const ts_pattern *pattern, uint64_t words, uint64_t limit);

static inline void ts_walk_begin(ts_walker *walk, uint32_t *base, const ts_pattern *pattern) {
  walk->base = base;
  walk->pattern = *pattern;
  memset(walk->index, 0, sizeof walk->index);
}

// A walk over consecutive words.
static inline void ts_walk_words(ts_walker *walk, uint32_t *base) {
  walk->base = base;
  walk->pattern.dimensions[0] = (ts_walk_dimension){UINT32_MAX, 1, 0, UINT32_MAX};
  walk->pattern.rank = 1;
  walk->pattern.padded = walk->header_pending = false;
  walk->index[0] = 0;
}

// Passes over words that are consecutive or all padding, `most` at the most. Gives their count and the first's offset.
#define TS_PADDING UINT64_MAX
uint64_t ts_walk_skip(ts_walker *walk, uint64_t most, uint64_t *offset);

// Takes up to `*count` words, at least one, and sets `*count`. They are either in place or gathered into `scratch`.
enum { TS_WALK_SCRATCH_WORDS = 1024 };
const uint32_t *ts_walk_read(ts_walker *walk, uint32_t *scratch, uint64_t *count);
void ts_walk_scatter(ts_walker *walk, const uint32_t *words, uint64_t count);

static inline bool ts_walk_is_linear(const ts_walker *walk) { return walk->pattern.rank == 1 && !walk->pattern.padded; }

// The next words of a linear walk.
static inline uint32_t *ts_walk_on(ts_walker *walk, uint64_t count) {
  walk->index[0] += count;
  return walk->base + walk->index[0] - count;
}

// The host's own prefetcher is slow to start, and stops at the end of a page.
static inline void ts_walk_prefetch(const ts_walker *walk, uint64_t count) {
  enum { LINE_WORDS = 16 };
  for (uint64_t i = 0; ts_walk_is_linear(walk) && i < count; i += LINE_WORDS)
    __builtin_prefetch(walk->base + walk->index[0] + i);
}

static inline void ts_copy_words(uint32_t *to, const uint32_t *from, uint64_t count) {
  if (count == 1)
    *to = *from;
  else
    memmove(to, from, 4 * count);
}

static inline void ts_walk_write(ts_walker *walk, const uint32_t *words, uint64_t count) {
  if (ts_walk_is_linear(walk))
    ts_copy_words(ts_walk_on(walk, count), words, count);
  else
    ts_walk_scatter(walk, words, count);
}
