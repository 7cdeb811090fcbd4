// Which blocks of a region lie on every path to which others.
#pragma once

#include "compiler/ir/ir.h"

// One for each block, by id. A block that the entry cannot reach has `enter` 0.
typedef struct {
  int order;       // in a depth-first preorder, from 1
  int enter, size; // its interval in a preorder of the dominator tree
} ts_dominance;

// Fills the entries of a region's blocks, whose successors must all be in that region.
void ts_find_dominators(ts_arena *scratch, const ts_region *region, ts_dominance *by_block);

static inline bool ts_dominates(const ts_dominance *by_block, const ts_block *a, const ts_block *b) {
  const ts_dominance *above = &by_block[a->id], *below = &by_block[b->id];
  return !below->enter || (below->enter >= above->enter && below->enter < above->enter + above->size);
}
