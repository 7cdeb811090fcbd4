#include "sim/analysis/footprint.h"

#include "support/vec.h"

#include <stdlib.h>

static uint64_t gcd(uint64_t a, uint64_t b) { return b ? gcd(b, a % b) : a; }

// Seen as rows of `pitch` bytes, the width of the columns that it touches.
static uint64_t width_within(const ts_footprint *print, uint64_t pitch) {
  if (!print->words || print->pattern->padded)
    return print->high - print->low;
  uint64_t last = print->words - 1, width = 4;
  for (const ts_walk_dimension *d = print->pattern->dimensions; d < print->pattern->dimensions + print->pattern->rank;
       d++) {
    if (4 * (uint64_t)d->step % pitch)
      width += 4 * TS_MIN(last, d->size - 1) * d->step;
    last /= d->size;
  }
  return width;
}

static bool apart_in_rows_of(const ts_footprint *a, const ts_footprint *b, uint64_t pitch) {
  uint64_t ahead = (b->low % pitch + pitch - a->low % pitch) % pitch;
  return width_within(a, pitch) <= ahead && width_within(b, pitch) <= pitch - ahead;
}

bool ts_footprints_interleave(const ts_footprint *a, const ts_footprint *b) {
  for (uint32_t i = 1; a->words && b->words && i < a->pattern->rank; i++)
    for (uint32_t j = 1; j < b->pattern->rank; j++)
      if (apart_in_rows_of(a, b, 4 * gcd(a->pattern->dimensions[i].step, b->pattern->dimensions[j].step)))
        return true;
  return false;
}

typedef struct row {
  uint64_t low, high;
  int side;
} row;

typedef TS_VEC(row) rows;

static void add_rows(ts_arena *arena, rows *all, const ts_footprint *print, uint64_t skipped, int side,
                     int64_t *credit) {
  enum { COST_OF_A_ROW = 32 };
  if (print->dense && !skipped) {
    TS_PUSH(arena, all, (row){print->low, print->high, side});
  } else if (!print->words) {
    TS_PUSH(arena, all, (row){print->low, print->low + 1, side});
    TS_PUSH(arena, all, (row){print->high - 1, print->high, side});
  } else {
    ts_walker walk = {.pattern = *print->pattern};
    for (uint64_t done = 0, count, offset; done < print->words && (*credit -= COST_OF_A_ROW) > 0; done += count) {
      count = ts_walk_skip(&walk, (done < skipped ? skipped : print->words) - done, &offset);
      if (done >= skipped && offset != TS_PADDING)
        TS_PUSH(arena, all, (row){print->low + 4 * offset, print->low + 4 * (offset + count), side});
    }
  }
}

static int lowest_first(const void *a, const void *b) {
  return (((const row *)a)->low > ((const row *)b)->low) - (((const row *)a)->low < ((const row *)b)->low);
}

bool ts_footprints_meet(const ts_footprint *a, uint64_t skipped, const ts_footprint *b, uint64_t *shared,
                        int64_t *credit) {
  ts_arena arena = {0};
  rows all = {0};
  add_rows(&arena, &all, b, 0, 1, credit);
  add_rows(&arena, &all, a, skipped, 0, credit);
  if (all.count)
    qsort(all.items, all.count, sizeof(row), lowest_first);
  uint64_t ends[2] = {0, 0};
  bool meet = false;
  for (size_t i = 0; i < all.count && !meet; i++) {
    meet = (*shared = all.items[i].low) < ends[!all.items[i].side];
    ends[all.items[i].side] = TS_MAX(ends[all.items[i].side], all.items[i].high);
  }
  ts_arena_free(&arena);
  return meet;
}
