// The iterative algorithm of Cooper, Harvey and Kennedy, on postorder numbers.
#include "compiler/ir/dominance.h"

typedef TS_VEC(const ts_block *) block_list;

static int successor_count(const ts_block *block) { return block->last ? block->last->successor_count : 0; }

// Chains of BDs can be long, so this keeps its own stack. Entry 0 of the result is unused.
static block_list postorder(ts_arena *scratch, const ts_block *entry, ts_dominance *by_block) {
  block_list order = {0}, stack = {0};
  TS_PUSH(scratch, &order, NULL);
  TS_PUSH(scratch, &stack, entry);
  by_block[entry->id].order = -1;
  while (stack.count) {
    const ts_block *block = *TS_LAST(&stack), *next = NULL;
    for (int i = 0; i < successor_count(block); i++)
      next = by_block[block->last->successors[i]->id].order ? next : block->last->successors[i];
    if (next) {
      by_block[next->id].order = -1;
      TS_PUSH(scratch, &stack, next);
    } else {
      by_block[block->id].order = (int)order.count;
      TS_PUSH(scratch, &order, stack.items[--stack.count]);
    }
  }
  return order;
}

static int common_dominator(const int *parents, int a, int b) {
  while (a != b) {
    if (a < b)
      a = parents[a];
    else
      b = parents[b];
  }
  return a;
}

void ts_find_dominators(ts_arena *scratch, const ts_region *region, ts_dominance *by_block) {
  block_list order = postorder(scratch, region->first, by_block);
  int entry = (int)order.count - 1, *parents = TS_NEW_ARRAY(scratch, int, order.count);
  parents[entry] = entry;
  for (bool changed = true; changed;) {
    changed = false;
    for (int from = entry; from > 0; from--)
      for (int i = 0; i < successor_count(order.items[from]); i++) {
        int *parent = &parents[by_block[order.items[from]->last->successors[i]->id].order];
        int common = *parent ? common_dominator(parents, *parent, from) : from;
        changed |= common != *parent;
        *parent = common;
      }
  }
  for (int i = 1; i <= entry; i++) {
    int size = ++by_block[order.items[i]->id].size;
    by_block[order.items[parents[i]]->id].size += i < entry ? size : 0;
  }
  int *next_free = TS_NEW_ARRAY(scratch, int, order.count);
  next_free[entry] = 1;
  for (int i = entry; i > 0; i--) {
    ts_dominance *own = &by_block[order.items[i]->id];
    own->enter = next_free[parents[i]];
    next_free[parents[i]] += own->size;
    next_free[i] = own->enter + 1;
  }
}
