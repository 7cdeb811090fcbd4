// Lowered fifos are run, and what arrives is compared with a direct computation.
#include "compiler/dialects/aie.h"
#include "tests/compiler/passes/designs.h"

#include <criterion/criterion.h>

static pass_bench bench;
static void clean_up(void) { bench_free(&bench); }
TestSuite(fifos, .fini = clean_up);

#define EXPECT_OUTPUT(buffer, count, expected)                                                                         \
  for (int n = 0; n < (count); n++)                                                                                    \
  cr_assert_eq(bench_output(&bench, buffer)[n], (expected), "%s[%d] is %d", buffer, n, bench_output(&bench, buffer)[n])

enum { TRIPS = 6, STEPS = 4, DEPTH = 4 };

typedef struct {
  int acquire, read, release;
  bool on_even_trips;
} step;

static void add_reader(const char *tile, const step *steps) {
  bench_add(&bench, "%%log = aie.buffer(%s) {sym_name = \"log\"} : memref<%dx%dxi32>", tile, TRIPS, STEPS);
  bench_add(&bench,
            "aie.core(%s) {\n%%c0 = arith.constant 0 : index\n%%c1 = arith.constant 1 : index\n"
            "%%trips = arith.constant %d : index\nscf.for %%k = %%c0 to %%trips step %%c1 {\n"
            "%%odd = arith.andi %%k, %%c1 : index\n%%even = arith.cmpi eq, %%odd, %%c0 : index",
            tile, TRIPS);
  for (int s = 0; s < STEPS; s++) {
    ts_text types = {&bench.arena};
    for (int i = 0; i < steps[s].acquire; i++)
      ts_put(&types, i ? ", memref<1xi32>" : "memref<1xi32>");
    bench_add(&bench, "%s%%w%d:%d = aie.objectfifo.acquire @f(Consume, %d) : %s",
              steps[s].on_even_trips ? "scf.if %even {\n" : "", s, steps[s].acquire, steps[s].acquire, types.items);
    bench_add(&bench, "%%v%d = memref.load %%w%d#%d[%%c0] : memref<1xi32>\n%%s%d = arith.constant %d : index", s, s,
              steps[s].read, s, s);
    bench_add(&bench, "memref.store %%v%d, %%log[%%k, %%s%d] : memref<%dx%dxi32>", s, s, TRIPS, STEPS);
    if (steps[s].release)
      bench_add(&bench, "aie.objectfifo.release @f(Consume, %d)", steps[s].release);
    bench_add(&bench, "%s", steps[s].on_even_trips ? "}" : "");
  }
  bench_add(&bench, "}\naie.end\n}");
}

Test(fifos, any_pattern_of_acquires_sees_the_objects_in_order) {
  static const char *const devices[] = {"npu1", "xcvc1902", "xcve3858"}, *const readers[] = {"%t14", "%t35"};
  uint64_t seed = 11;
  for (size_t trial = 0; trial < 36; trial++) {
    step steps[STEPS];
    for (int s = 0; s < STEPS; s++) {
      int acquire = 1 + (int)(ts_random(&seed) % DEPTH);
      steps[s] = (step){acquire, (int)(ts_random(&seed) % (uint64_t)acquire),
                        (int)(ts_random(&seed) % (uint64_t)(acquire + 1)), ts_random(&seed) % 3 == 0};
    }
    const char *reader = readers[trial % 2];
    bench_start(&bench, devices[trial % 3]);
    bench_fifo(&bench, "f", ts_format(&bench.arena, "%%t13, {%s}, [2, %d]", reader, DEPTH), 1, "");
    bench_source(&bench, "%t13", "f", TRIPS * STEPS * DEPTH + DEPTH, 1, 1);
    add_reader(reader, steps);
    bench_run(&bench);
    const int32_t *log = bench_output(&bench, "log");
    for (int at = 0, front = 1; at < TRIPS * STEPS; at++) {
      const step *s = &steps[at % STEPS];
      bool runs = !s->on_even_trips || at / STEPS % 2 == 0;
      cr_assert_eq(log[at], runs ? front + s->read : 0, "trial %zu, entry %d", trial, at);
      front += runs ? s->release : 0;
    }
  }
}

Test(fifos, a_distribute_cuts_objects_and_a_join_pastes_them) {
  bench_start(&bench, "npu2");
  bench_fifo(&bench, "in", "%t02, {%t01}, 2", 8, "");
  bench_fifo(&bench, "head", "%t01, {%t11}, 2", 3, "");
  bench_fifo(&bench, "tail", "%t01, {%t11}, 2", 5, "");
  bench_fifo(&bench, "turned", "%t11, {%t23}, 2", 8, "");
  bench_add(&bench, "aie.objectfifo.link [@in] -> [@head, @tail] ([] [0, 3])");
  bench_add(&bench, "aie.objectfifo.link [@tail, @head] -> [@turned] ([0, 5] [])");
  bench_source(&bench, "%t02", "in", 5, 8, 0);
  bench_sink(&bench, "%t23", "turned", 5, 8);
  bench_run(&bench);
  EXPECT_OUTPUT("out_turned", 40, n / 8 * 8 + (n + 3) % 8);
}

Test(fifos, repeats_and_passes_bound_the_stream) {
  bench_start(&bench, "npu1");
  bench_fifo(&bench, "in", "%t02, {%t01}, 2", 4, "");
  bench_fifo(&bench, "again", "%t01, {%t04}, 2", 4, "repeat_count = 3 : i32, iter_count = 2 : i32");
  bench_add(&bench, "aie.objectfifo.link [@in] -> [@again] ([] [])");
  bench_source(&bench, "%t02", "in", 8, 4, 1);
  bench_sink(&bench, "%t04", "again", 14, 4);
  bench_run(&bench);
  EXPECT_OUTPUT("out_again", 56, n < 48 ? 1 + n / 12 * 4 + n % 4 : 0);
}

Test(fifos, a_window_slides_over_a_padded_stream_twice) {
  bench_start(&bench, "npu2");
  bench_fifo(&bench, "rows", "%t02, {%t01}, 2", 2, "");
  bench_fifo(
      &bench, "windows",
      "%t01 dimensionsToStream [<size = 5, stride = 2>, <size = 3, stride = 2>, <size = 2, stride = 1>], {%t04}, 2", 6,
      "padDimensions = #aie<bd_pad_layout_array[<const_pad_before = 1, const_pad_after = 1>, "
      "<const_pad_before = 0, const_pad_after = 0>, <const_pad_before = 0, const_pad_after = 0>]>");
  bench_add(&bench, "aie.objectfifo.link [@rows] -> [@windows] ([] [])");
  bench_source(&bench, "%t02", "rows", 10, 2, 1);
  bench_sink(&bench, "%t04", "windows", 10, 6);
  bench_run(&bench);
  const int32_t *out = bench_output(&bench, "out_windows");
  for (int n = 0; n < 60; n++) {
    int row = n / 6 % 5 + n % 6 / 2 - 1;
    cr_assert_eq(out[n], row < 0 || row > 4 ? 0 : 1 + (n / 30 * 5 + row) * 2 + n % 2, "element %d is %d", n, out[n]);
  }
}

Test(fifos, a_dispatch_deals_objects_in_turn) {
  bench_start(&bench, "npu1");
  bench_fifo(&bench, "in", "%t02, {%t01}, 3", 4, "");
  bench_fifo(&bench, "even", "%t01, {%t04}, 2", 4, "");
  bench_fifo(&bench, "odd", "%t01, {%t15}, 2", 4, "");
  bench_add(&bench, "aie.objectfifo.link [@in] -> [@even, @odd] ([] []) {mode = #aie.link_mode<time>}");
  bench_source(&bench, "%t02", "in", 10, 4, 0);
  bench_sink(&bench, "%t04", "even", 5, 4);
  bench_sink(&bench, "%t15", "odd", 5, 4);
  bench_run(&bench);
  EXPECT_OUTPUT("out_even", 20, n / 4 * 8 + n % 4);
  EXPECT_OUTPUT("out_odd", 20, n / 4 * 8 + 4 + n % 4);
}

static void add_pool(const char *name, const char *tile, int depth, int elements, const char *role, const char *turns) {
  bench_add(&bench,
            "aie.objectfifo.pool @%s(%s) {depth = %d : i32} : memref<%dxi32> {\n"
            "aie.objectfifo.segment @all {offset = 0 : i32, size = %d : i32}\n}",
            name, tile, depth, elements, elements);
  bench_add(&bench, "aie.objectfifo.dma_endpoint @%s_dma(%s) %s @%s {turns = [%s]}", name, tile, role, name, turns);
}

// @a sends one object for every two of @b, and one pool receives them all.
Test(fifos, endpoints_take_turns_on_a_channel) {
  bench_start(&bench, "npu1");
  static const char *const senders[] = {"a", "b"};
  for (int i = 0; i < 2; i++) {
    add_pool(senders[i], "%t02", 2 + i, 1, "drains", "@a_dma, @b_dma, @b_dma");
    bench_add(&bench, "aie.objectfifo.core_endpoint @%s_core(%%t02) fills @%s", senders[i], senders[i]);
  }
  add_pool("ra", "%t24", 1, 1, "fills", "@ra_dma, @rb_dma, @rb_dma");
  add_pool("rb", "%t24", 2, 1, "fills", "@ra_dma, @rb_dma, @rb_dma");
  bench_add(&bench, "aie.route from @a_dma to [@ra_dma]\naie.route from @b_dma to [@rb_dma]");
  const ts_op *device = bench_compile(&bench, "lower-dmas");
  int flows = 0;
  ts_text order = {&bench.arena};
  for (const ts_op *op = device; (op = ts_walk(op, device));) {
    flows += op->kind == TS_OP_AIE_FLOW;
    const char *name = op->kind == TS_OP_AIE_DMA_BD ? ts_symbol_name(ts_operand(op, 0)->op) : "r";
    if (name[0] != 'r')
      ts_putf(&order, "%c%s", name[0], strrchr(name, '_') + 1);
  }
  cr_assert_eq(flows, 1);
  cr_assert_str_eq(order.items, "a0b0b1a1b2b0a0b1b2a1b0b1a0b2b0a1b1b2");
}

Test(fifos, objects_that_overflow_a_memory_tile_go_next_door) {
  bench_start(&bench, "npu1");
  bench_add(&bench, "%%filler = aie.buffer(%%t11) : memref<%dxi32>", 128 * 1024 - 16);
  bench_fifo(&bench, "in", "%t12, {%t11}, 3", 16, "");
  bench_fifo(&bench, "on", "%t11, {%t14}, 2", 16, "");
  bench_add(&bench, "aie.objectfifo.link [@in] -> [@on] ([] [])");
  bench_source(&bench, "%t12", "in", 7, 16, 5);
  bench_sink(&bench, "%t14", "on", 7, 16);
  const ts_op *device = bench_compile(&bench, "allocate-pools");
  for (int i = 0; i < 3; i++)
    cr_assert_eq(ts_coord_of(ts_lookup_in(device, ts_format(&bench.arena, "in_cons_buff_%d", i))).column,
                 ((int[]){1, 0, 2})[i]);
  bench_run(&bench);
  EXPECT_OUTPUT("out_on", 7 * 16, 5 + n);
}

Test(fifos, a_fifo_joins_a_written_dma_program) {
  bench_start(&bench, "npu1");
  bench_add(&bench,
            "%%sent = aie.buffer(%%t02) : memref<4xi32> = dense<[7, 8, 9, 10]>\n"
            "%%got = aie.buffer(%%t24) {sym_name = \"got\"} : memref<4xi32>\naie.flow(%%t02, DMA : 0, %%t24, DMA : 0)\n"
            "aie.mem(%%t02) {\naie.dma_start(MM2S, 0, ^bd, ^end)\n^bd:\naie.dma_bd(%%sent : "
            "memref<4xi32>)\naie.next_bd ^end\n^end:\naie.end\n}\n"
            "aie.mem(%%t24) {\naie.dma(S2MM, 0) {loop = false} [{\naie.dma_bd(%%got : memref<4xi32>)\n}]\naie.end\n}");
  bench_fifo(&bench, "f", "%t02, {%t24}, 2", 4, "");
  bench_source(&bench, "%t02", "f", 3, 4, 100);
  bench_sink(&bench, "%t24", "f", 3, 4);
  bench_run(&bench);
  EXPECT_OUTPUT("got", 4, 7 + n);
  EXPECT_OUTPUT("out_f", 12, 100 + n);
}

Test(fifos, a_rearm_by_the_fifos_name_covers_its_channel_and_locks) {
  bench_start(&bench, "npu2");
  bench_fifo(&bench, "f", "%t00, {%t02}, 3", 4, "");
  bench_add(&bench, "aie.runtime_sequence() { aiex.dma_channel_reset_for(@f) }");
  const ts_op *binding = ts_find_op(ts_body(bench_compile(&bench, NULL)), TS_OP_AIE_OBJECTFIFO_REARM_BINDING);
  cr_assert_eq(ts_get_operands(binding, "channel_tiles").count, 1);
  const ts_attr *values = ts_get_attr(binding, "lock_inits");
  cr_assert(ts_count(values) == 2 && ts_int_item(values, 0) == 3 && ts_int_item(values, 1) == 0);
}

Test(fifos, a_task_on_a_route_endpoint_gets_its_channel) {
  bench_start(&bench, "npu2");
  bench_add(&bench, "%%data = aie.buffer(%%t01) : memref<4xi32> = dense<[4, 3, 2, 1]>\n"
                    "%%got = aie.buffer(%%t03) {sym_name = \"got\"} : memref<4xi32>\n"
                    "aie.flow(%%t01, DMA : 0, %%t02, DMA : 0)\n"
                    "aie.route_endpoint @from(%%t01) DMA\naie.route_endpoint @to(%%t03) DMA\n"
                    "aie.route from @from to [@to] {packet = #aie.packet_info<>}");
  bench_add(&bench,
            "aie.runtime_sequence() {\n"
            "%%r = aiex.dma_configure_task_for @to { aie.dma_bd(%%got : memref<4xi32>) aie.end } {issue_token = true}\n"
            "%%s = aiex.dma_configure_task_for @from { aie.dma_bd(%%data : memref<4xi32>) aie.end }\n"
            "aiex.dma_start_task(%%r)\naiex.dma_start_task(%%s)\naiex.dma_await_task(%%r)\n}");
  bench_run(&bench);
  EXPECT_OUTPUT("got", 4, 4 - n);
}

static int buffers_on(const ts_op *device, int row) {
  int count = 0;
  TS_EACH_OP(op, ts_body(device))
    count += op->kind == TS_OP_AIE_BUFFER && ts_coord_of(op).row == row;
  return count;
}

Test(fifos, one_depth_is_a_hint_and_a_setting_is_exact) {
  bench_start(&bench, "npu1");
  bench_fifo(&bench, "f", "%t02, {%t24}, 4", 4, "");
  bench_source(&bench, "%t02", "f", 3, 4, 0);
  cr_assert_eq(buffers_on(bench_compile(&bench, "route"), 2), 2);
  cr_assert_eq(buffers_on(bench_compile(&bench, "route"), 4), 4);
  bench.setting = (ts_pair){"f.depth", "5"};
  cr_assert_eq(buffers_on(bench_compile(&bench, "route"), 2), 5);
  bench.setting.value = "many";
  bench_expect_error(&bench, "f.depth=many", "whole number", NULL);
}

Test(fifos, every_pass_prints_a_design_that_computes_the_same) {
  for (size_t pass = 0; ts_pass_name(pass); pass++) {
    bench_start(&bench, "npu2");
    bench_fifo(&bench, "in", "%t02, {%t01}, 2", 4, "transport = #aie.transport<dma, packet = #aie.packet_info<>>");
    bench_fifo(&bench, "on", "%t01 dimensionsToStream [<size = 2, stride = 1>, <size = 2, stride = 2>], {%t14}, 2", 4,
               "");
    bench_add(&bench, "aie.objectfifo.link [@in] -> [@on] ([] [])");
    bench_source(&bench, "%t02", "in", 5, 4, 0);
    bench_sink(&bench, "%t14", "on", 5, 4);
    ts_text text = {&bench.arena};
    ts_print(ts_parent(bench_compile(&bench, ts_pass_name(pass))), &text);
    bench_run_text(
        &bench, ts_memdup(&bench.arena, &(ts_source){ts_pass_name(pass), text.items, text.count}, sizeof(ts_source)));
    EXPECT_OUTPUT("out_on", 20, n / 4 * 4 + n % 2 * 2 + n % 4 / 2);
  }
}

Test(fifos, refusals_name_the_cause) {
  bench_start(&bench, "npu1");
  bench_fifo(&bench, "far", "%t02, {%t24}, 2", 4, "transport = #aie.transport<shared_mem>");
  bench_expect_error(&bench, "@far", "share no memory", NULL);

  bench_start(&bench, "npu1");
  bench_fifo(&bench, "near", "%t02, {%t03}, 2", 4, "");
  bench_add(&bench, "aie.objectfifo.allocate @near(%%t04)");
  bench_expect_error(&bench, "@near", "producer, core tile (0, 2)", NULL);

  bench_start(&bench, "npu1");
  bench_fifo(&bench, "f", "%t02, {%t03}, 1", 1, "");
  add_reader("%t03", (step[STEPS]){{2, 0, 1}, {1}, {1}, {1}});
  bench_expect_error(&bench, "acquires 2 objects of @f", "at least 2", NULL);

  bench_start(&bench, "npu1");
  bench_fifo(&bench, "f", "%t02, {%t03}, 4", 1, "");
  add_reader("%t03", (step[STEPS]){{1, 0, 2}, {1, 0, 1}, {1, 0, 1}, {1, 0, 1}});
  bench_expect_error(&bench, "acquires 4 of @f, but releases 5", NULL);
}
