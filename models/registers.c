// Reading and writing registers through the tables of register_maps.c.
#include "models/registers.h"

#include <string.h>

#define FIELD_NAME(id, name) #name,

const char *ts_field_name(ts_field_id id) {
  static const char *const names[] = {TS_BD_FIELDS(FIELD_NAME) TS_AIE1_BD_FIELDS(FIELD_NAME)
                                          TS_REGISTER_FIELDS(FIELD_NAME)};
  return names[id];
}

void ts_bd_pack(const ts_register_map *map, const ts_bd *bd, uint32_t *words) {
  memset(words, 0, (size_t)map->bd_words * sizeof *words);
  for (int id = 0; id < TS_BD_FIELD_COUNT; id++)
    words[map->fields[id].word] |= ts_field_put(map, (ts_field_id)id, bd->field[id]);
}

void ts_bd_unpack(const ts_register_map *map, const uint32_t *words, ts_bd *bd) {
  for (int id = 0; id < TS_BD_FIELD_COUNT; id++)
    bd->field[id] = ts_field_get(map, (ts_field_id)id, words[map->fields[id].word]);
}

uint32_t ts_channel_offset(const ts_register_map *map, ts_register_class kind, ts_direction direction, int channel) {
  for (size_t i = 0; i < map->block_count; i++) {
    const ts_register_block *block = &map->blocks[i];
    if (block->kind == kind && block->direction == direction && (uint32_t)channel < block->count)
      return block->base + ((uint32_t)channel * block->stride);
  }
  return TS_NO_REGISTER;
}

uint32_t ts_register_offset(const ts_register_map *map, ts_register_class kind, int index) {
  return ts_channel_offset(map, kind, TS_S2MM, index); // what blocks without a direction hold
}

ts_register ts_register_at(const ts_register_map *map, uint32_t offset) {
  for (size_t i = 0; i < map->block_count; i++) {
    const ts_register_block *block = &map->blocks[i];
    uint32_t distance = offset - block->base;
    if (distance < block->count * block->stride && distance % block->stride < block->bytes)
      return (ts_register){block->kind, block->direction, (int)(distance / block->stride), distance % block->stride / 4,
                           block->name};
  }
  return (ts_register){.kind = TS_REG_UNKNOWN, .name = "unknown register"};
}

// Bits of the word number within a lock's request space. Source: aie-rt's lock drivers.
enum { AIE1_ACQUIRE = 0x10, AIE1_HAS_VALUE = 0x8, AIE1_VALUE = 0x4, AIE2_ACQUIRE = 0x80 };

ts_lock_request ts_lock_request_at(ts_arch arch, uint32_t word) {
  if (arch == TS_AIE1)
    return (ts_lock_request){(word & AIE1_ACQUIRE) != 0, (word & AIE1_HAS_VALUE) != 0, (word & AIE1_VALUE) != 0};
  return (ts_lock_request){(word & AIE2_ACQUIRE) != 0, true, ts_lock_amount(word)};
}

uint32_t ts_lock_request_word(ts_arch arch, ts_lock_request request) {
  if (arch == TS_AIE1)
    return (request.acquire ? AIE1_ACQUIRE : 0U) | (request.has_value ? AIE1_HAS_VALUE : 0U) |
           (request.value ? AIE1_VALUE : 0U);
  return (request.acquire ? AIE2_ACQUIRE : 0U) | ((uint32_t)request.value & (AIE2_ACQUIRE - 1));
}

// The switched South ports are those that the NoC can use, in the order of its channels.
static int selector_lsb(ts_port_side side, int south) {
  int position = ts_shim_mux_channel(side, TS_BUNDLE_NOC, south);
  return position < 0 ? -1 : (side == TS_SLAVE ? 8 : 4) + (2 * position);
}

static const ts_bundle selections[] = {TS_BUNDLE_PLIO, TS_BUNDLE_DMA, TS_BUNDLE_NOC, TS_BUNDLE_NOC};

ts_bundle ts_shim_mux_selected(ts_port_side side, int south, uint32_t word) {
  int lsb = selector_lsb(side, south);
  return lsb < 0 ? TS_BUNDLE_PLIO : selections[word >> lsb & 3];
}

uint32_t ts_shim_mux_select(ts_port_side side, int south, ts_bundle bundle) {
  int lsb = selector_lsb(side, south);
  for (uint32_t value = 0; lsb >= 0 && value < 3; value++)
    if (selections[value] == bundle)
      return value << lsb;
  return 0;
}
