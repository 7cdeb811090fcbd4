#include "models/registers.h"
#include "support/util.h"

#include <criterion/criterion.h>

static const ts_register_map *map_number(int number) {
  return ts_registers_of((ts_arch)(number / TS_TILE_KIND_COUNT), (ts_tile_kind)(number % TS_TILE_KIND_COUNT));
}
enum { MAP_COUNT = TS_ARCH_COUNT * TS_TILE_KIND_COUNT };

Test(registers, bd_fields_survive_packing) {
  uint64_t seed = 1;
  for (int trial = 0; trial < 50 * MAP_COUNT; trial++) {
    const ts_register_map *map = map_number(trial % MAP_COUNT);
    ts_bd bd, again;
    for (int id = 0; id < TS_BD_FIELD_COUNT; id++)
      bd.field[id] = (uint32_t)ts_random(&seed) & ts_field_max(map, (ts_field_id)id);
    if (trial % MAP_COUNT < TS_TILE_KIND_COUNT) // AIE1 has one lock id
      bd.release_id = bd.acquire_id;
    uint32_t words[TS_MAX_BD_WORDS] = {0};
    ts_bd_pack(map, &bd, words);
    ts_bd_unpack(map, words, &again);
    for (int id = 0; id < TS_BD_FIELD_COUNT; id++)
      cr_assert_eq(again.field[id], bd.field[id], "%s overlaps another field", ts_field_name((ts_field_id)id));
  }
}

Test(registers, every_register_is_found_at_its_own_offset) {
  for (int number = 0; number < MAP_COUNT; number++) {
    const ts_register_map *map = map_number(number);
    for (size_t i = 0; i < map->block_count; i++) {
      const ts_register_block *block = &map->blocks[i];
      for (uint32_t index = 0; index < block->count; index++) {
        ts_register found = ts_register_at(map, block->base + index * block->stride + block->bytes - 4);
        cr_assert_eq(found.kind, block->kind, "%s is hidden by %s", block->name, found.name);
        if (block->kind != TS_REG_INERT)
          cr_assert(found.index == (int)index && found.word == block->bytes / 4 - 1 &&
                    found.direction == block->direction);
      }
    }
  }
}

// The values are those of aie-rt's register maps.
Test(registers, known_offsets) {
  const ts_register_map *core = ts_registers_of(TS_AIE2, TS_TILE_CORE), *mem = ts_registers_of(TS_AIE2P, TS_TILE_MEM);
  const ts_register_map *shim = ts_registers_of(TS_AIE2, TS_TILE_SHIM);
  cr_assert_eq(ts_channel_offset(shim, TS_REG_TASK_QUEUE, TS_MM2S, 0), 0x1D214);
  cr_assert_eq(ts_channel_offset(mem, TS_REG_PAD_VALUE, TS_MM2S, 1), 0xA06E4);
  cr_assert_eq(ts_register_offset(mem, TS_REG_LOCK_VALUE, 63), 0xC03F0);
  cr_assert_eq(ts_register_offset(core, TS_REG_BD, 16), TS_NO_REGISTER);
  cr_assert_eq(ts_register_at(core, 0x340D0).kind, TS_REG_INERT, "trace control");
  cr_assert_eq(ts_register_at(core, 0x50000).kind, TS_REG_UNKNOWN);
  cr_assert_eq(ts_shim_mux_select(TS_SLAVE, 7, TS_BUNDLE_DMA), 1 << 14);
  cr_assert_eq(ts_shim_mux_selected(TS_MASTER, 2, 1 << 4), TS_BUNDLE_DMA);
  cr_assert_eq(4 * ts_lock_request_word(TS_AIE1, (ts_lock_request){true, true, 1}), 0x70);
  cr_assert_eq(ts_lock_request_at(TS_AIE2, (0x200 + 4 * 0x7E) / 4).value, -2);
}
