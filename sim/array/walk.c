#include "sim/array/walk.h"

static const uint32_t UNBOUNDED = UINT32_MAX;

ts_pattern ts_pattern_of(const ts_bd *bd, int dimensions) {
  ts_pattern pattern = {0};
  for (int field = TS_BD_D0_PAD_BEFORE; field <= TS_BD_D2_PAD_AFTER; field++)
    pattern.padded |= bd->field[field] != 0;
  if (!pattern.padded)
    pattern.dimensions[pattern.rank++] = (ts_walk_dimension){1, 1, 0, 1};
  for (int d = 0;; d++) {
    bool outermost = d + 1 >= dimensions || !bd->field[TS_BD_D0_WRAP + d];
    ts_walk_dimension next = {outermost ? UNBOUNDED : bd->field[TS_BD_D0_WRAP + d], bd->field[TS_BD_D0_STEP + d] + 1};
    next.before = d < TS_MAX_DIMENSIONS - 1 ? bd->field[TS_BD_D0_PAD_BEFORE + d] : 0;
    next.padded = outermost ? UNBOUNDED : next.before + next.size + bd->field[TS_BD_D0_PAD_AFTER + d];
    ts_walk_dimension *last = pattern.padded ? NULL : &pattern.dimensions[pattern.rank - 1];
    if (last && (uint64_t)last->size * last->step == next.step)
      last->size = last->padded = outermost ? UNBOUNDED : last->size * next.size;
    else if (!last || next.size != 1)
      pattern.dimensions[pattern.rank++] = next;
    if (outermost)
      break;
  }
  // Dimensions that the length never leaves need no walking.
  uint64_t covered = 1;
  for (uint32_t d = 0; d < pattern.rank && !pattern.padded; d++)
    if ((covered *= pattern.dimensions[d].size) >= bd->length) {
      pattern.dimensions[d].size = pattern.dimensions[d].padded = UNBOUNDED;
      pattern.rank = d + 1;
    }
  return pattern;
}

uint64_t ts_pattern_extent(const ts_pattern *pattern, uint64_t words) {
  if (!words)
    return 0;
  uint64_t last = words - 1, extent = 1;
  for (const ts_walk_dimension *d = pattern->dimensions; d < pattern->dimensions + pattern->rank; d++) {
    extent += TS_MIN(last, d->size - 1) * d->step;
    last /= d->padded;
  }
  return extent;
}

// The offset of the walk's position, or false where that is padding.
static bool locate(const ts_walker *walk, uint64_t *offset) {
  *offset = 0;
  for (uint32_t d = 0; d < walk->pattern.rank; d++) {
    const ts_walk_dimension *dimension = &walk->pattern.dimensions[d];
    if (walk->index[d] < dimension->before || walk->index[d] - dimension->before >= dimension->size)
      return false;
    *offset += (uint64_t)(walk->index[d] - dimension->before) * dimension->step;
  }
  return true;
}

// Steps `count` places along dimension `d`, at most to its end.
static inline void advance(ts_walker *walk, uint32_t d, uint64_t count) {
  walk->index[d] += count;
  for (; d + 1 < walk->pattern.rank && walk->index[d] == walk->pattern.dimensions[d].padded; d++) {
    walk->index[d] = 0;
    walk->index[d + 1]++;
  }
}

// The words ahead that are all padding or all consecutive.
static uint64_t stretch(const ts_walker *walk) {
  const ts_walk_dimension *row = walk->pattern.dimensions;
  uint32_t at = walk->index[0];
  if (at < row->before)
    return row->before - at;
  if (at - row->before >= row->size)
    return row->padded - at;
  return row->step == 1 ? row->size - (at - row->before) : 1;
}

uint64_t ts_walk_skip(ts_walker *walk, uint64_t most, uint64_t *offset) {
  uint64_t count = TS_MIN(stretch(walk), most);
  if (!locate(walk, offset))
    *offset = TS_PADDING;
  advance(walk, 0, count);
  return count;
}

uint64_t ts_pattern_words_below(const ts_pattern *pattern, uint64_t words, uint64_t limit) {
  ts_walker walk = {.pattern = *pattern};
  for (uint64_t done = 0, offset, count; done < words; done += count) {
    count = ts_walk_skip(&walk, words - done, &offset);
    if (offset != TS_PADDING && offset + count > limit)
      return done + (limit > offset ? limit - offset : 0);
  }
  return words;
}

// Rows of a constant size become single loads and stores.
#define COPY_ROWS(words)                                                                                               \
  for (uint64_t i = 0; i < rows; i++, to += to_step, from += from_step)                                                \
    memmove(to, from, 4 * (size_t)(words));                                                                            \
  break

static inline void copy_rows(uint32_t *to, size_t to_step, const uint32_t *from, size_t from_step, uint32_t row_words,
                             uint64_t rows) {
  switch (row_words) {
  case 1: COPY_ROWS(1);
  case 2: COPY_ROWS(2);
  case 4: COPY_ROWS(4);
  default: COPY_ROWS(row_words);
  }
}

// Copies between consecutive `words` and an unpadded walk, whole rows at a time where it can.
static inline __attribute__((always_inline)) void transfer(ts_walker *walk, uint32_t *words, uint64_t count,
                                                           bool write) {
  const ts_walk_dimension *dimensions = walk->pattern.dimensions;
  uint32_t row = dimensions[0].size;
  while (count) {
    uint32_t *memory = walk->base + walk->index[0];
    for (uint32_t d = 1; d < walk->pattern.rank; d++)
      memory += (size_t)walk->index[d] * dimensions[d].step;
    uint64_t moved;
    if (walk->index[0] || count < row) {
      moved = TS_MIN(count, row - walk->index[0]);
      if (moved == 1)
        *(write ? memory : words) = *(write ? words : memory);
      else
        memmove(write ? memory : words, write ? words : memory, 4 * moved);
      advance(walk, 0, moved);
    } else {
      uint64_t rows = dimensions[1].size - walk->index[1];
      rows = rows * row <= count ? rows : count / row;
      if (write)
        copy_rows(memory, dimensions[1].step, words, row, row, rows);
      else
        copy_rows(words, row, memory, dimensions[1].step, row, rows);
      advance(walk, 1, rows);
      moved = rows * row;
    }
    words += moved;
    count -= moved;
  }
}

static void read_padded(ts_walker *walk, uint32_t *words, uint64_t count) {
  for (uint64_t done = 0, offset, moved; done < count; done += moved) {
    moved = ts_walk_skip(walk, count - done, &offset);
    if (offset != TS_PADDING)
      memcpy(words + done, walk->base + offset, 4 * moved);
    else
      for (uint64_t i = 0; i < moved; i++)
        words[done + i] = walk->pad_value;
  }
}

const uint32_t *ts_walk_read(ts_walker *walk, uint32_t *scratch, uint64_t *count) {
  if (walk->header_pending) {
    walk->header_pending = false;
    *count = 1;
    return &walk->header;
  }
  if (ts_walk_is_linear(walk))
    return ts_walk_on(walk, *count);
  *count = TS_MIN(*count, TS_WALK_SCRATCH_WORDS);
  if (walk->pattern.padded)
    read_padded(walk, scratch, *count);
  else
    transfer(walk, scratch, *count, false);
  return scratch;
}

void ts_walk_scatter(ts_walker *walk, const uint32_t *words, uint64_t count) {
  transfer(walk, (uint32_t *)words, count, true);
}
