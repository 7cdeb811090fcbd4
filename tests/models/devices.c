#include "models/device.h"
#include "support/file.h"

#include <criterion/criterion.h>

#include <string.h>

#define EACH_DEVICE(device)                                                                                            \
  for (const ts_device *device = ts_device_at(0); device != ts_device_at(0) + ts_device_count(); device++)

Test(devices, names_old_and_new) {
  cr_assert_eq(ts_device_count(), 16);
  EACH_DEVICE(device) { cr_assert_eq(ts_device_named(device->name), device); }
  cr_assert_eq(ts_device_named("ipu"), ts_device_named("npu1"));
  cr_assert_eq(ts_device_named("npu1_4col")->columns, 4);
  cr_assert_null(ts_device_named("npu3"));
}

Test(devices, every_wire_has_two_ends) {
  EACH_DEVICE(device) {
    for (int tile = 0; tile < ts_tile_count(device); tile++)
      for (ts_bundle bundle = TS_BUNDLE_SOUTH; bundle <= TS_BUNDLE_EAST; bundle++) {
        ts_coord at = ts_tile_coord(device, tile), neighbour;
        ts_port facing;
        int masters = ts_port_count(device, at, TS_MASTER, bundle);
        if (ts_port_across(device, at, (ts_port){bundle, 0}, &neighbour, &facing))
          cr_assert_eq(masters, ts_port_count(device, neighbour, TS_SLAVE, facing.bundle), "%s tile %d", device->name,
                       tile);
        else
          cr_assert(masters == 0 || (at.row == 0 && bundle == TS_BUNDLE_SOUTH));
      }
  }
}

Test(devices, port_indices_name_one_port_each) {
  EACH_DEVICE(device) {
    for (int row = 0; row < device->rows; row++)
      for (ts_port_side side = TS_SLAVE; side <= TS_MASTER; side++) {
        const ts_tile_model *tile = ts_tile_model_at(device, (ts_coord){TS_MIN(2, device->columns - 1), row});
        for (int index = 0; index < tile->port_count[side]; index++) {
          ts_port port;
          cr_assert(ts_port_at(tile, side, index, &port), "%s row %d has no port %d", device->name, row, index);
          cr_assert_eq(ts_port_index(tile, side, port), index);
        }
      }
  }
}

Test(devices, a_memory_tile_passes_streams_straight_through) {
  const ts_device *npu = ts_device_named("npu2");
  ts_coord mem = {0, 1};
  cr_assert(ts_connection_is_legal(npu, mem, (ts_port){TS_BUNDLE_SOUTH, 3}, (ts_port){TS_BUNDLE_NORTH, 3}));
  cr_assert_not(ts_connection_is_legal(npu, mem, (ts_port){TS_BUNDLE_SOUTH, 3}, (ts_port){TS_BUNDLE_NORTH, 2}));
  cr_assert(ts_connection_is_legal(npu, mem, (ts_port){TS_BUNDLE_TRACE, 0}, (ts_port){TS_BUNDLE_DMA, 5}));
  cr_assert_not(ts_connection_is_legal(npu, mem, (ts_port){TS_BUNDLE_TRACE, 0}, (ts_port){TS_BUNDLE_DMA, 4}));
  cr_assert_not(ts_connection_is_legal(npu, mem, (ts_port){TS_BUNDLE_DMA, 0}, (ts_port){TS_BUNDLE_EAST, 0}));
}

Test(devices, memory_windows) {
  const ts_device *npu = ts_device_named("npu1"), *aie1 = ts_device_named("xcvc1902");
  ts_coord core = {1, 2};
  cr_assert_eq(ts_window_address(npu, core, ts_window_of(npu, core, core)), 0x70000);
  cr_assert_eq(ts_window_address(npu, core, ts_window_of(npu, core, (ts_coord){0, 2})), 0x50000);
  cr_assert_eq(ts_window_of(npu, core, (ts_coord){2, 2}), -1);
  cr_assert_eq(ts_window_of(npu, core, (ts_coord){1, 1}), -1, "a core cannot see a memory tile");
  cr_assert_eq(ts_window_address(npu, (ts_coord){1, 1}, ts_window_of(npu, (ts_coord){1, 1}, (ts_coord){2, 1})),
               0x100000);
  cr_assert_eq(ts_window_address(aie1, core, ts_window_of(aie1, core, (ts_coord){2, 2})), 0x38000);
  cr_assert_eq(ts_window_of(aie1, (ts_coord){1, 3}, (ts_coord){2, 3}), -1, "odd rows look west");
}

static void put_devices(ts_text *out) {
  ts_put(out,
         "| Device | Product | Architecture | Columns | Core rows | Memory rows | Shims with a DMA | Runs sequences |\n"
         "|---|---|---|---|---|---|---|---|\n");
  EACH_DEVICE(device) {
    int shims = 0;
    for (int column = 0; column < device->columns; column++)
      shims += ts_tile_kind_at(device, (ts_coord){column, 0}) == TS_TILE_SHIM;
    ts_putf(out, "| `%s` | %s | %s | %d | %d | %d | %d | %s |\n", device->name, device->product, device->model->name,
            device->columns, device->rows - 1 - device->mem_rows, device->mem_rows, shims,
            device->runs_sequences ? "yes" : "no");
  }
}

static void put_tile(ts_text *out, const ts_arch_model *arch, ts_tile_kind kind) {
  const ts_tile_model *tile = &arch->tiles[kind];
  ts_putf(out, "| %s | %s | %u | %d | %d | %d | %d | %d |", arch->name, ts_tile_kind_name(kind),
          tile->memory_bytes / 1024, tile->banks, tile->locks, tile->bds, tile->channels, tile->dimensions);
  for (ts_bundle bundle = TS_BUNDLE_SOUTH; bundle <= TS_BUNDLE_EAST; bundle++)
    ts_putf(out, " %d/%d |", tile->ports[TS_SLAVE][bundle].count, tile->ports[TS_MASTER][bundle].count);
  ts_put(out, "\n");
}

static void put_tiles(ts_text *out) {
  ts_put(out, "| Architecture | Tile | KiB | Banks | Locks | BDs | Channels each way | BD dimensions | South | West | "
              "North | East |\n"
              "|---|---|---|---|---|---|---|---|---|---|---|---|\n");
  for (ts_arch arch = 0; arch < TS_ARCH_COUNT; arch++) {
    const ts_device *device = ts_device_at(0);
    while (device->arch != arch)
      device++;
    for (ts_tile_kind kind = TS_TILE_CORE; kind <= TS_TILE_SHIM; kind++)
      if (device->model->tiles[kind].bds)
        put_tile(out, device->model, kind);
  }
}

Test(devices, the_manual_has_the_current_tables) {
  ts_arena arena = {0};
  ts_diags diags = {0};
  const ts_source *page = ts_read_file(&arena, TS_SOURCE_DIR "/docs/devices.md", &diags);
  cr_assert_not_null(page);
  void (*const tables[])(ts_text *) = {put_devices, put_tiles};
  for (size_t i = 0; i < TS_COUNT(tables); i++) {
    ts_text table = {&arena};
    ts_put(&table, "\n\n");
    tables[i](&table);
    ts_put(&table, "\n");
    cr_expect_not_null(strstr(page->text, table.items), "docs/devices.md should hold:%s", table.items);
  }
  ts_arena_free(&arena);
}
