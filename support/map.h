// Hash maps in an arena, from byte strings or integers to pointers. A zeroed one is empty; NULL means absent.
// One map takes one kind of key. Byte keys are not copied.
#pragma once

#include "support/arena.h"

#include <string.h>

typedef struct ts_map {
  struct ts_map_entry *entries;
  size_t count, capacity;
} ts_map;

uint64_t ts_hash(const void *data, size_t bytes);

void *ts_map_get(const ts_map *map, const void *key, size_t bytes);
void **ts_map_slot(ts_arena *arena, ts_map *map, const void *key, size_t bytes); // adds the key if it is new
void *ts_map_get_int(const ts_map *map, uint64_t key);
void **ts_map_slot_int(ts_arena *arena, ts_map *map, uint64_t key);

static inline void *ts_map_get_name(const ts_map *map, const char *name) { return ts_map_get(map, name, strlen(name)); }
static inline void **ts_map_slot_name(ts_arena *arena, ts_map *map, const char *name) {
  return ts_map_slot(arena, map, name, strlen(name));
}
