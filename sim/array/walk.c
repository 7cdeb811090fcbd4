#include "sim/array/walk.h"

#include <wchar.h>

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

// From the outside in: the first index from which the dimensions within can still reach the limit.
uint64_t ts_pattern_words_below(const ts_pattern *pattern, uint64_t words, uint64_t limit) {
  uint64_t first = 0;
  for (uint32_t d = pattern->rank; d--;) {
    const ts_walk_dimension *dimension = &pattern->dimensions[d];
    uint64_t reach = 0, words_within = 1;
    for (const ts_walk_dimension *inner = pattern->dimensions; inner < dimension; inner++) {
      reach += (uint64_t)(inner->size - 1) * inner->step;
      words_within *= inner->padded;
    }
    uint64_t index = limit > reach ? ts_ceil_div(limit - reach, dimension->step) : 0;
    if (index >= dimension->size)
      return words;
    first += (dimension->before + index) * words_within;
    limit -= TS_MIN(limit, index * dimension->step);
  }
  return TS_MIN(first, words);
}

// One side of a copy of rows, in planes.
typedef struct side {
  uint32_t *words;
  size_t row_step, plane_step;
} side;

// Rows of a constant size become single loads and stores, and so do a few of them.
static TS_ALWAYS_INLINE void copy_planes_of(side to, side from, size_t row_words, size_t rows, size_t planes) {
  for (; planes--; to.words += to.plane_step, from.words += from.plane_step) {
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++)
      memmove(to.words + row * to.row_step, from.words + row * from.row_step, 4 * row_words);
  }
}

static TS_ALWAYS_INLINE void copy_rows_of(side to, side from, size_t row_words, size_t rows, size_t planes) {
  switch (rows) {
  case 2: copy_planes_of(to, from, row_words, 2, planes); break;
  case 4: copy_planes_of(to, from, row_words, 4, planes); break;
  default: copy_planes_of(to, from, row_words, rows, planes);
  }
}

static TS_ALWAYS_INLINE void copy_rows(uint32_t *memory, const ts_walk_dimension *dimensions, uint32_t *words,
                                       size_t row_words, size_t rows, size_t planes, bool write) {
  side strided = {memory, dimensions[1].step, dimensions[2].step}, packed = {words, row_words, rows * row_words};
  copy_rows_of(write ? strided : packed, write ? packed : strided, row_words, rows, planes);
}

// Copies between consecutive `words` and an unpadded walk, whole planes or rows at a time where it can.
static TS_ALWAYS_INLINE void transfer(ts_walker *walk, uint32_t *words, uint64_t count, bool write) {
  const ts_walk_dimension *dimensions = walk->pattern.dimensions;
  uint32_t row = dimensions[0].size;
  for (uint64_t moved; count; words += moved, count -= moved) {
    uint32_t *memory = walk->base + walk->index[0];
    for (uint32_t d = 1; d < walk->pattern.rank; d++)
      memory += (size_t)walk->index[d] * dimensions[d].step;
    if (walk->index[0] || count < row) {
      moved = TS_MIN(count, row - walk->index[0]);
      ts_copy_words(write ? memory : words, write ? words : memory, moved);
      advance(walk, 0, moved);
      continue;
    }
    uint64_t rows = dimensions[1].size - walk->index[1], planes = 1;
    if (rows * row > count) {
      advance(walk, 1, rows = count / row);
    } else if (walk->index[1] || walk->pattern.rank < 3) {
      advance(walk, 1, rows);
    } else {
      planes = dimensions[2].size - walk->index[2];
      advance(walk, 2, planes = planes <= count && planes * rows * row <= count ? planes : count / (rows * row));
    }
    switch (row) {
    case 1: copy_rows(memory, dimensions, words, 1, rows, planes, write); break;
    case 2: copy_rows(memory, dimensions, words, 2, rows, planes, write); break;
    case 4: copy_rows(memory, dimensions, words, 4, rows, planes, write); break;
    case 8: copy_rows(memory, dimensions, words, 8, rows, planes, write); break;
    default: copy_rows(memory, dimensions, words, row, rows, planes, write);
    }
    moved = planes * rows * row;
  }
}

// Padding first, all at once; then the data of each row.
static void read_padded(ts_walker *walk, uint32_t *words, uint64_t count) {
  const ts_walk_dimension *row = walk->pattern.dimensions;
  wmemset((wchar_t *)words, (wchar_t)walk->pad_value, count);
  for (uint64_t moved, offset; count; words += moved, count -= moved) {
    uint32_t at = walk->index[0], first = TS_MAX(at, row->before);
    moved = TS_MIN(count, row->padded - at);
    uint64_t end = TS_MIN(at + moved, (uint64_t)row->before + row->size);
    walk->index[0] = first;
    if (first < end && locate(walk, &offset)) {
      if (row->step == 1)
        ts_copy_words(words + (first - at), walk->base + offset, end - first);
      else
        for (uint64_t i = first; i < end; i++, offset += row->step)
          words[i - at] = walk->base[offset];
    }
    walk->index[0] = at;
    advance(walk, 0, moved);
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
