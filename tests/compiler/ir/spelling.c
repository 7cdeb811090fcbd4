#include "support/spelling.h"
#include "compiler/ir/ir.h"
#include "tests/compiler/passes/designs.h"

#include <criterion/criterion.h>
#include <string.h>

static pass_bench bench;
static void tear_down(void) { bench_free(&bench); }
TestSuite(spelling, .fini = tear_down);

static const char *nearest(const char *word) {
  static const char *const names[] = {"id", "len", "repeat_counts", "repeat_count", "offset"};
  ts_guess guess = {word};
  for (size_t i = 0; i < TS_COUNT(names); i++)
    ts_offer(&guess, names[i]);
  return guess.nearest ? guess.nearest : "";
}

Test(spelling, a_longer_name_allows_more_slips) {
  static const char *const cases[][2] = {{"repeat_cuont", "repeat_count"},
                                         {"repeatCount", "repeat_count"},
                                         {"ofset", "offset"},
                                         {"ID", "id"},
                                         {"repeat", ""},
                                         {"onset", ""},
                                         {"lid", ""}};
  for (size_t i = 0; i < TS_COUNT(cases); i++)
    cr_expect_str_eq(nearest(cases[i][0]), cases[i][1], "%s", cases[i][0]);
}

static void start_with_attributes(const char *attributes) {
  bench_start(&bench, "npu1");
  bench_fifo(&bench, "f", "%t01, {%t02}, 2 : i32", 16, attributes);
}

Test(spelling, a_misspelt_attribute_is_refused) {
  start_with_attributes("repeat_cuont = 2 : i32");
  bench_expect_error(&bench, "no attribute `repeat_cuont`; did you mean `repeat_count`?", NULL);
}

Test(spelling, so_is_a_misspelt_older_name) {
  start_with_attributes("via_dma = true");
  bench_expect_error(&bench, "did you mean `via_DMA`?", NULL);
}

Test(spelling, so_is_a_misspelt_field) {
  start_with_attributes("transport = #aie.transport<dma, pakcet = #aie.packet_info<pkt_id = 1>>");
  bench_expect_error(&bench, "no field `pakcet`; did you mean `packet`?", NULL);
}

Test(spelling, any_other_attribute_is_warned_of_unless_it_names_its_dialect) {
  start_with_attributes("colour = 2, other.repeat_cuont = 2");
  bench_compile(&bench, NULL);
  cr_assert_eq(bench.diags.list.count, 1);
  cr_assert(strstr(bench.diags.list.items->message, "no attribute `colour`"));
}

Test(spelling, the_older_name_of_an_attribute_keeps_its_meaning) {
  bench_start(&bench, "npu1");
  bench_add(&bench,
            "aie.core(%%t02) { aie.end } {stackSize = 2048 : i32}\naie.runtime_sequence(%%x : memref<64xi32>) {\n"
            "aiex.npu.writebd_shimtile {column = 0 : i32, bd_id = 0 : i32, buffer_offset = 0 : i32, "
            "ddr_id = 0 : i32, buffer_length = 8 : i32, d0_wrap = 4 : i32, d1_stepsize = 7 : i32} }");
  const ts_block *body = ts_body(bench_compile(&bench, "map-tensors"));
  const ts_op *bd = ts_find_op(ts_body(ts_find_op(body, TS_OP_AIE_RUNTIME_SEQUENCE)), TS_OP_AIEX_NPU_WRITEBD);
  cr_assert(ts_get_int(bd, "d0_size", 0) == 4 && ts_get_int(bd, "d1_stride", 0) == 7 && !bench.diags.list.count);
  cr_assert_eq(ts_get_int(ts_find_op(body, TS_OP_AIE_CORE), "stack_size", 0), 2048);
}
