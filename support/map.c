#include "support/map.h"

// An integer key is held in `bytes`, with no `key`.
struct ts_map_entry {
  uint64_t hash, bytes;
  const void *key;
  void *value;
};

uint64_t ts_hash(const void *data, size_t bytes) {
  uint64_t hash = bytes, word;
  const uint8_t *at = data;
  for (; bytes >= 8; at += 8, bytes -= 8) {
    memcpy(&word, at, 8);
    word ^= hash;
    hash = ts_random(&word);
  }
  for (word = 0; bytes; bytes--)
    word = word << 8 | *at++;
  word ^= hash;
  return ts_random(&word);
}

// The top bit of a hash marks its entry as used.
static struct ts_map_entry keyed(const void *key, uint64_t bytes) {
  uint64_t state = bytes;
  return (struct ts_map_entry){(key ? ts_hash(key, bytes) : ts_random(&state)) | 1ull << 63, bytes, key};
}

static struct ts_map_entry *probe(const ts_map *map, const struct ts_map_entry *wanted) {
  for (size_t i = wanted->hash;; i++) {
    struct ts_map_entry *entry = &map->entries[i & (map->capacity - 1)];
    if (!entry->hash || (entry->hash == wanted->hash && entry->bytes == wanted->bytes &&
                         (!wanted->key || memcmp(entry->key, wanted->key, wanted->bytes) == 0)))
      return entry;
  }
}

static void *get(const ts_map *map, struct ts_map_entry wanted) {
  return map->count ? probe(map, &wanted)->value : NULL;
}

static void **slot(ts_arena *arena, ts_map *map, struct ts_map_entry wanted) {
  if (4 * (map->count + 1) > 3 * map->capacity) {
    ts_map old = *map;
    map->capacity = TS_MAX(2 * old.capacity, 8);
    map->entries = TS_NEW_ARRAY(arena, struct ts_map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
      if (old.entries[i].hash)
        *probe(map, &old.entries[i]) = old.entries[i];
  }
  struct ts_map_entry *entry = probe(map, &wanted);
  if (!entry->hash) {
    *entry = wanted;
    map->count++;
  }
  return &entry->value;
}

void *ts_map_get(const ts_map *map, const void *key, size_t bytes) { return get(map, keyed(key, bytes)); }
void *ts_map_get_int(const ts_map *map, uint64_t key) { return get(map, keyed(NULL, key)); }
void **ts_map_slot(ts_arena *arena, ts_map *map, const void *key, size_t bytes) {
  return slot(arena, map, keyed(key, bytes));
}
void **ts_map_slot_int(ts_arena *arena, ts_map *map, uint64_t key) { return slot(arena, map, keyed(NULL, key)); }
