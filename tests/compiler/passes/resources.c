// Addresses, ids, channels and positions, and the errors when they run out.
#include "compiler/dialects/aie.h"
#include "tests/compiler/passes/designs.h"

#include <criterion/criterion.h>

static pass_bench bench;
static void clean_up(void) { bench_free(&bench); }
TestSuite(resources, .fini = clean_up);

static int64_t address_of(const ts_op *device, const char *name) {
  return ts_get_int(ts_lookup_in(device, name), "address", -1);
}

static void add_buffer(const char *name, int bytes, const char *attributes) {
  bench_add(&bench, "aie.buffer(%%t02) {sym_name = \"%s\"%s} : memref<%dxi8>", name, attributes, bytes);
}

Test(resources, buffers_are_aligned_and_never_overlap) {
  uint64_t seed = 5;
  for (int trial = 0; trial < 30; trial++) {
    bench_start(&bench, "npu2");
    bench_add(&bench, "aie.core(%%t02) { aie.end }");
    add_buffer("fixed", 100, ", address = 20000 : i32");
    add_buffer("banked", 300, ", mem_bank = 2 : i32");
    for (int i = 0; i < 12; i++)
      add_buffer(ts_format(&bench.arena, "b%d", i), 1 + (int)(ts_random(&seed) % 4000), "");
    const ts_op *device = bench_compile(&bench, "assign-addresses");
    char *owned = ts_alloc(&bench.arena, 65536);
    memset(owned, 1, 1024);
    TS_EACH_OP(op, ts_body(device)) {
      int64_t address = ts_get_int(op, "address", 0),
              bytes = op->kind == TS_OP_AIE_BUFFER ? ts_type_bytes(ts_result(op)->type) : 0;
      cr_assert(address + bytes <= 65536 && address % (bytes >= 64 && address != 20000 ? 64 : 32) == 0);
      cr_assert_null(memchr(owned + address, 1, (size_t)bytes));
      memset(owned + address, 1, (size_t)bytes);
    }
    cr_assert_eq(address_of(device, "fixed"), 20000);
    cr_assert_eq(address_of(device, "banked") / 16384, 2);
  }
}

Test(resources, buffers_take_a_bank_each_unless_a_sequence_uses_raw_addresses) {
  bench_start(&bench, "npu1");
  bench_add(&bench, "aie.core(%%t02) { aie.end }");
  add_buffer("first", 32, "");
  add_buffer("second", 32, "");
  cr_assert_eq(address_of(bench_compile(&bench, "route"), "second"), 0x4000);
  bench_add(&bench, "aie.runtime_sequence() { aiex.npu.write32 {column = 0 : i32, row = 2 : i32, address = 1056 : "
                    "ui32, value = 1 : ui32} }");
  cr_assert_eq(address_of(bench_compile(&bench, "route"), "second"), 0x420);
}

Test(resources, memory_can_be_filled_to_the_last_byte) {
  bench_start(&bench, "npu1");
  bench_add(&bench, "aie.core(%%t02) { aie.end }");
  add_buffer("small", 1024, "");
  add_buffer("large", 62 * 1024, "");
  cr_assert_eq(address_of(bench_compile(&bench, NULL), "small"), 63 * 1024);
  add_buffer("extra", 1, "");
  bench_expect_error(&bench, "needs 65537", "@large takes 63488 bytes", "stack takes 1024", NULL);
}

Test(resources, contents_that_end_inside_a_word_leave_their_neighbours_alone) {
  bench_start(&bench, "npu1");
  bench_add(&bench,
            "aie.buffer(%%t01) {sym_name = \"b\", address = 3 : i32} : memref<6xi8> = dense<[1, 2, 3, 4, 5, 6]>\n"
            "aie.buffer(%%t01) {sym_name = \"a\", address = 0 : i32} : memref<3xi8> = dense<[7, 8, 9]>\n"
            "aie.buffer(%%t01) {sym_name = \"c\", address = 9 : i32} : memref<1xi8> = dense<10>");
  bench_run(&bench);
  cr_assert_arr_eq(bench_output(&bench, "b"), "\1\2\3\4\5\6", 6);
  cr_assert_arr_eq(bench_output(&bench, "a"), "\7\10\11", 3);
}

Test(resources, each_shortage_lists_the_competitors) {
  bench_start(&bench, "npu1");
  bench_fifo(&bench, "rows", "%t00, {%t02}, [2, 5]", 4096, "");
  bench_expect_error(&bench, "@rows takes 81920 bytes", "held 4 objects here rather than 5", NULL);

  bench_start(&bench, "npu1");
  bench_fifo(&bench, "a", "%t00, {%t02}, 2", 4, "");
  bench_fifo(&bench, "b", "%t00, {%t02}, 2", 4, "");
  bench_fifo(&bench, "c", "%t10, {%t02}, 2", 4, "");
  bench_expect_error(&bench, "@c needs an input DMA channel", "@a has channel 0", "@b has channel 1", NULL);

  bench_start(&bench, "npu1");
  bench_fifo(&bench, "a", "%t00, {%t02}, 10", 4, "");
  bench_fifo(&bench, "b", "%t02, {%t00}, 7", 4, "");
  bench_expect_error(&bench, "needs 17", "@a (S2MM 0) takes 10 BDs", "@b (MM2S 0) takes 7 BDs", NULL);

  bench_start(&bench, "xcvc1902");
  bench_fifo(&bench, "a", "%t22, {%t23}, 10", 4, "");
  bench_fifo(&bench, "b", "%t22, {%t23}, 7", 4, "");
  bench_expect_error(&bench, "needs 17", "@a takes 10 locks", NULL);

  bench_start(&bench, "npu1");
  add_buffer("low", 64, ", address = 0 : i32");
  add_buffer("high", 64, ", address = 32 : i32");
  bench_expect_error(&bench, "@high", "overlaps @low", NULL);
}

Test(resources, a_long_chain_takes_a_channel_whose_half_of_the_bds_has_room) {
  bench_start(&bench, "npu1");
  bench_fifo(&bench, "in", "%t00, {%t01}, 20", 4, "");
  bench_fifo(&bench, "on", "%t01, {%t02}, 2", 4, "");
  bench_add(&bench, "aie.objectfifo.link [@in] -> [@on] ([] [])");
  const ts_op *device = bench_compile(&bench, NULL), *program = ts_find_op(ts_body(device), TS_OP_AIE_MEMTILE_DMA);
  int high = 0;
  for (const ts_op *op = program; (op = ts_walk(op, program));)
    high += ts_get_int(op, "bd_id", 0) >= 24;
  cr_assert_eq(high, 20);
}

static int count_ops(const ts_op *device, ts_op_kind kind) {
  int count = 0;
  for (const ts_op *op = device; (op = ts_walk(op, device));)
    count += op->kind == kind;
  return count;
}

static void add_logical_tiles(const char *prefix, const char *type, int count) {
  for (int i = 0; i < count; i++)
    bench_add(&bench, "%%%s%d = aie.logical_tile<%s>(?, ?)", prefix, i, type);
}

// Cascade lowering refuses any pair that is not adjacent the right way round.
Test(resources, placement_packs_four_cascades_into_sixteen_cores) {
  bench_start(&bench, "npu1");
  add_logical_tiles("core", "CoreTile", 16);
  for (int i = 0; i < 12; i++)
    bench_add(&bench, "aie.cascade_flow(%%core%d, %%core%d)", i, i + 4);
  cr_assert_eq(count_ops(bench_compile(&bench, NULL), TS_OP_AIE_CONFIGURE_CASCADE), 16);
  add_logical_tiles("spare", "CoreTile", 1);
  bench_expect_error(&bench, "the design has 17", NULL);
}

Test(resources, placement_makes_a_pipeline_share_memory) {
  bench_start(&bench, "npu2");
  add_logical_tiles("core", "CoreTile", 10);
  for (int i = 0; i < 9; i++)
    bench_fifo(&bench, ts_format(&bench.arena, "f%d", i), ts_format(&bench.arena, "%%core%d, {%%core%d}, 2", i, i + 1),
               4, "");
  cr_assert_eq(count_ops(bench_compile(&bench, NULL), TS_OP_AIE_CONNECT), 0);
}

Test(resources, placement_spreads_shim_ends_over_the_channels) {
  bench_start(&bench, "npu1_2col");
  add_logical_tiles("shim", "ShimNOCTile", 4);
  for (int i = 0; i < 4; i++)
    bench_fifo(&bench, ts_format(&bench.arena, "f%d", i), ts_format(&bench.arena, "%%shim%d, {%%t0%d}, 2", i, 2 + i), 4,
               "");
  cr_assert_eq(count_ops(bench_compile(&bench, NULL), TS_OP_AIE_SHIM_MUX), 2);

  bench_start(&bench, "npu1_1col");
  add_logical_tiles("shim", "ShimNOCTile", 2);
  bench_add(&bench, "aie.flow(%%shim0, DMA : 0, %%t02, DMA : 0)\naie.flow(%%shim1, DMA : 0, %%t03, DMA : 0)");
  bench_expect_error(&bench, "channels that it names", NULL);
}

static bool has_connect(const ts_op *device, ts_coord at, ts_port source, ts_port dest) {
  for (const ts_op *op = device; (op = ts_walk(op, device));) {
    if (op->kind != TS_OP_AIE_CONNECT || !ts_coord_equal(ts_coord_of(op), at))
      continue;
    ts_port from = ts_get_port(op, "source_"), to = ts_get_port(op, "dest_");
    if (from.bundle == source.bundle && from.channel == source.channel && to.bundle == dest.bundle &&
        to.channel == dest.channel)
      return true;
  }
  return false;
}

Test(resources, routes_keep_vias_and_written_switches) {
  bench_start(&bench, "npu1");
  bench_add(&bench, "aie.flow(%%t02, DMA : 0, %%t04, DMA : 0) via (%%t13 : South : 4 -> North : 2)\n"
                    "aie.switchbox(%%t22) { aie.connect<DMA : 0, North : 0> }\naie.switchbox(%%t23) { "
                    "aie.connect<South : 0, DMA : 0> }\n"
                    "aie.flow(%%t22, DMA : 0, %%t23, DMA : 0)\naie.flow(%%t22, DMA : 1, %%t23, DMA : 1)");
  const ts_op *device = bench_compile(&bench, NULL);
  cr_assert(has_connect(device, (ts_coord){1, 3}, (ts_port){TS_BUNDLE_SOUTH, 4}, (ts_port){TS_BUNDLE_NORTH, 2}));
  cr_assert(has_connect(device, (ts_coord){2, 2}, (ts_port){TS_BUNDLE_DMA, 1}, (ts_port){TS_BUNDLE_NORTH, 1}));
  cr_assert_eq(count_ops(device, TS_OP_AIE_CONNECT), 5 + 2 + 2);
}

Test(resources, a_packet_flow_joins_a_written_master_port) {
  bench_start(&bench, "npu1");
  bench_add(&bench, "aie.switchbox(%%t03) {\n%%a = aie.amsel<3> (0)\naie.masterset(DMA : 0, %%a)\n"
                    "aie.packet_rules(North : 0) { aie.rule(31, 1, %%a) }\n}\n"
                    "aie.packet_flow(2) { aie.packet_source<%%t02, DMA : 0> aie.packet_dest<%%t03, DMA : 0> }");
  const ts_op *box = ts_find_op(ts_body(bench_compile(&bench, NULL)), TS_OP_AIE_SWITCHBOX);
  const ts_op *masterset = ts_find_op(ts_body(box), TS_OP_AIE_MASTERSET);
  cr_assert_eq(masterset->operand_count, 2);
  cr_assert_eq(ts_get_int(ts_operand(masterset, 1)->op, "arbiterID", -1), 3);
}
