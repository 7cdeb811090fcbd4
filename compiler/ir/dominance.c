// The algorithm of Lengauer and Tarjan with path compression. Chains of BDs can be long, so nothing here recurses.
#include "compiler/ir/dominance.h"

// Nodes are numbered from 1 in depth-first preorder, and 0 is none.
typedef struct {
  const ts_block *block;
  TS_VEC(int) predecessors;
  int visited_successors, parent, semidominator, dominator;
  int ancestor, best;              // in the forest of finished nodes; `best` has the least semidominator on the way up
  int first_waiting, next_waiting; // lists of the nodes that share a semidominator
  int next_free;                   // the next number within its interval
} node;

typedef TS_VEC(node) node_list;

static node_list number_blocks(ts_arena *scratch, const ts_block *entry, ts_dominance *by_block) {
  node_list nodes = {0};
  TS_PUSH(scratch, &nodes, (node){0});
  TS_PUSH(scratch, &nodes, ((node){.block = entry, .semidominator = 1, .best = 1}));
  by_block[entry->id].order = 1;
  for (int at = 1; at;) {
    node *from = &nodes.items[at];
    if (!from->block->last || from->visited_successors == from->block->last->successor_count) {
      at = from->parent;
      continue;
    }
    const ts_block *target = from->block->last->successors[from->visited_successors++];
    int *order = &by_block[target->id].order;
    bool is_new = !*order;
    if (is_new) {
      *order = (int)nodes.count;
      TS_PUSH(scratch, &nodes, ((node){.block = target, .parent = at, .semidominator = *order, .best = *order}));
    }
    TS_PUSH(scratch, &nodes.items[*order].predecessors, at);
    at = is_new ? *order : at;
  }
  return nodes;
}

static int best_above(node *nodes, int *path, int start) {
  int length = 0;
  for (int at = start; nodes[nodes[at].ancestor].ancestor; at = nodes[at].ancestor)
    path[length++] = at;
  while (length--) {
    node *own = &nodes[path[length]], *above = &nodes[own->ancestor];
    if (nodes[above->best].semidominator < nodes[own->best].semidominator)
      own->best = above->best;
    own->ancestor = above->ancestor;
  }
  return nodes[start].best;
}

static void find_immediate_dominators(ts_arena *scratch, node *nodes, int last) {
  int *path = TS_NEW_ARRAY(scratch, int, last);
  for (int i = last; i > 1; i--) {
    node *own = &nodes[i], *parent = &nodes[own->parent];
    TS_EACH(from, &own->predecessors) {
      int candidate = nodes[best_above(nodes, path, *from)].semidominator;
      own->semidominator = TS_MIN(own->semidominator, candidate);
    }
    own->next_waiting = nodes[own->semidominator].first_waiting;
    nodes[own->semidominator].first_waiting = i;
    own->ancestor = own->parent;
    for (int at = parent->first_waiting; at; at = nodes[at].next_waiting) {
      int best = best_above(nodes, path, at);
      nodes[at].dominator = nodes[best].semidominator < nodes[at].semidominator ? best : own->parent;
    }
    parent->first_waiting = 0;
  }
  for (int i = 2; i <= last; i++)
    if (nodes[i].dominator != nodes[i].semidominator)
      nodes[i].dominator = nodes[nodes[i].dominator].dominator;
}

void ts_find_dominators(ts_arena *scratch, const ts_region *region, ts_dominance *by_block) {
  node_list list = number_blocks(scratch, region->first, by_block);
  node *nodes = list.items;
  int last = (int)list.count - 1;
  find_immediate_dominators(scratch, nodes, last);
  for (int i = last; i > 0; i--) {
    int size = ++by_block[nodes[i].block->id].size;
    if (nodes[i].dominator)
      by_block[nodes[nodes[i].dominator].block->id].size += size;
  }
  nodes[0].next_free = 1;
  for (int i = 1; i <= last; i++) {
    ts_dominance *own = &by_block[nodes[i].block->id];
    own->enter = nodes[nodes[i].dominator].next_free;
    nodes[nodes[i].dominator].next_free += own->size;
    nodes[i].next_free = own->enter + 1;
  }
}
