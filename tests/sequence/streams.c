// Sequences against streams worked out from the register manual (AM025).
#include "compiler/compile.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <string.h>

static ts_arena arena;
static ts_diags diags;

static void release(void) {
  ts_arena_free(&arena);
  ts_diags_free(&diags);
}

TestSuite(sequence, .fini = release);

// The body starts on line 3, and can use %x, %y, @in, @out, %shim, %mem, %core, %table, %store and %lock.
static const ts_design *compile(const char *outside, const char *inside, const char *scalars, const char *body) {
  const char *text =
      ts_format(&arena,
                "%s aie.device(npu2) { %%shim = aie.tile(0, 0) %%mem = aie.tile(0, 1) %%core = aie.tile(0, 2) "
                "aie.shim_dma_allocation @in(%%shim, MM2S, 0) aie.shim_dma_allocation @out(%%shim, S2MM, 1) "
                "%%table = aie.buffer(%%core) {sym_name = \"table\", address = 4096 : i32} : memref<8xi32> "
                "%%store = aie.buffer(%%mem) {address = 256 : i32} : memref<64xi32> %%lock = aie.lock(%%mem, 3) %s\n"
                "aie.runtime_sequence(%%x: memref<65536xi32>, %%y: memref<4096xi16>%s) {\n%s } }",
                outside, inside, scalars, body);
  ts_source source = {"test.mlir", text, strlen(text)};
  ts_diags_free(&diags);
  diags = (ts_diags){0};
  return ts_compile(&arena, ts_memdup(&arena, &source, sizeof source), &(ts_compile_options){0}, &diags);
}

// One line for each op, in hexadecimal.
static const char *listing(const ts_txn *txn) {
  ts_text text = {&arena};
  ts_txn_op op;
  for (size_t word = 0; word < txn->words.count; ts_put(&text, "\n")) {
    word += ts_txn_decode(txn->words.items + word, txn->words.count - word, &op);
    switch (op.opcode) {
    case TS_TXN_WRITE: ts_putf(&text, "write %x %x", op.address, op.value); break;
    case TS_TXN_MASK_WRITE: ts_putf(&text, "mask %x %x %x", op.address, op.value, op.mask); break;
    case TS_TXN_MASK_POLL: ts_putf(&text, "poll %x %x %x", op.address, op.value, op.mask); break;
    case TS_TXN_PATCH_ADDRESS: ts_putf(&text, "patch %x %x %" PRIx64, op.address, op.argument, op.offset); break;
    case TS_TXN_WAIT_TOKEN:
      ts_putf(&text, "wait %d %s %d", op.token.row, op.token.mm2s ? "mm2s" : "s2mm", op.token.channel);
      break;
    case TS_TXN_LOAD_PDI: ts_putf(&text, "load %x", op.value); break;
    default:
      ts_putf(&text, "block %x", op.address);
      for (uint32_t i = 0; i < op.count; i++)
        ts_putf(&text, " %x", op.data[i]);
    }
  }
  return ts_text_string(&text);
}

static const char *last_stream(const ts_design *design, const int64_t *values) {
  cr_assert(design, "%s", diags.list.items->message);
  const ts_sequence *sequence = TS_LAST(&design->image.sequences);
  cr_assert_eq(sequence->dynamic, values != NULL);
  ts_txn txn = sequence->txn;
  if (values && !ts_sequence_build(design, design->image.sequences.count - 1, values, &arena, &txn, &diags))
    return diags.list.items->message;
  return listing(&txn);
}

static const char *stream(const char *body) { return last_stream(compile("", "", "", body), NULL); }

static int occurrences(const char *text, const char *part) {
  int count = 0;
  for (; (text = strstr(text, part)); text++)
    count++;
  return count;
}

#define EXPECT_PART(text, part) cr_expect(strstr(text, part), "no\n%s\nin\n%s", part, text)
#define X " : memref<65536xi32>"
#define SEND(attributes) "aiex.dma_configure_task_for @in { aie.dma_bd(%x" X ", 0, 4) aie.end } " attributes "\n"
#define EACH(count)                                                                                                    \
  "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index %n = arith.constant " #count                          \
  " : index scf.for %i = %c0 to %n step %c1 "

Test(sequence, a_strided_receive_is_a_bd_a_patch_and_a_push_with_a_token) {
  const char *text =
      stream("aiex.npu.dma_memcpy_nd(%y[0, 0, 1, 2][3, 2, 4, 8][1024, 256, 32, 1]) {id = 5 : i64, metadata = @out}"
             " : memref<4096xi16> aiex.npu.dma_wait {symbol = @out}");
  // 32 words; wraps of 4 and 4; steps of 16 and 128 words, and 3 iterations of 512, each stored less one.
  cr_expect_str_eq(text, "block 1d0a0 20 0 0 400000 c040000f 200007f 2001ff 2000000\n"
                         "patch 1d0a4 1 44\nmask 1d208 f00 1f00\nwrite 1d20c 80020005\nwait 0 s2mm 1\n");
}

Test(sequence, a_chain_on_a_memory_tile_takes_its_channels_ids_and_windows) {
  const char *text = stream("%t = aiex.dma_configure_task(%mem, MM2S, 1) {\n"
                            "aie.use_lock(%lock, AcquireGreaterEqual, 2) aie.dma_bd(%store : memref<64xi32>, 0, 16) "
                            "aie.use_lock(%lock, Release, 1) aie.next_bd ^b\n"
                            "^b: aie.dma_bd(%store : memref<64xi32>, 16, 8) aie.end } {repeat_count = 300 : i32}\n"
                            "aiex.dma_start_task(%t)");
  cr_expect_str_eq(text, "block 1a0300 10 1980000 0 0 0 0 0 8143fe43\nmask 1a0304 20040 7ffff\n"
                         "block 1a0320 8 0 0 0 0 0 0 80000000\nmask 1a0324 20050 7ffff\n"
                         "write 1a063c ff0018\nwrite 1a063c 2c0018\n");
}

Test(sequence, register_writes_find_their_addresses) {
  const char *text =
      stream("aiex.npu.rtp_write(@table, 2, -1)\n"
             "aiex.npu.maskwrite32 {buffer = @table, address = 7 : ui32, value = 1 : ui32, mask = 3 : ui32}\n"
             "aiex.npu.write32 {column = 1 : i32, row = 2 : i32, address = 0x200400 : ui32, value = 9 : ui32}\n"
             "aiex.set_lock(%lock, 6) aiex.core_reset(%core) aiex.dma_channel_reset(%core, MM2S, 1)");
  cr_expect_str_eq(text, "write 201008 ffffffff\nmask 20101c 1 3\nwrite 2200400 9\nwrite 1c0030 6\n"
                         "mask 232000 2 2\nmask 232000 0 2\nmask 21de18 2 2\nmask 21de18 0 2\n");
}

Test(sequence, a_push_waits_for_a_slot_only_if_the_queue_may_be_full) {
  const char *poll = "poll 1d228 0 400000\n";
  cr_expect_eq(occurrences(stream("%t = " SEND("") EACH(7) "{ aiex.dma_start_task(%t) }"), poll), 3);
  cr_expect_eq(occurrences(stream(EACH(40) "{ %t = " SEND(
                               "{issue_token = true}") "aiex.dma_start_task(%t) aiex.dma_await_task(%t) }"),
                           "poll"),
               0);
}

Test(sequence, bd_ids_return_when_their_tasks_are_known_to_be_done) {
  // The first wait names the second task, but takes the first one's token.
  const char *text = stream("%a = " SEND("{issue_token = true}") "%b = " SEND(
      "{issue_token = true}") "aiex.dma_start_task(%a) aiex.dma_start_task(%b) aiex.dma_await_task(%b)\n%c "
                              "= " SEND("") "aiex.dma_await_task(%a)\n%d = " SEND("") "%e = " SEND(""));
  cr_expect(occurrences(text, "block 1d000") == 2 && occurrences(text, "block 1d020") == 2 &&
            occurrences(text, "block 1d040") == 1);
  cr_expect_lt(strstr(text, "block 1d040"), strstr(strstr(text, "wait") + 1, "wait"));
  // Tasks that are never freed go round all 16, and the polls for slots prove the oldest done.
  text = stream(EACH(40) "{ %t = " SEND("") "aiex.dma_start_task(%t) }");
  cr_expect(occurrences(text, "block 1d1e0") >= 1 && occurrences(text, "poll") == 36);
}

Test(sequence, scalars_and_parameters_steer_the_stream_at_launch) {
  const ts_design *design = compile("aiex.scratchpad_parameter @extra : i32", "", ", %count: i32, %skip: i1",
                                    "%zero = arith.constant 0 : i32 %one = arith.constant 1 : i32\n"
                                    "scf.if %skip { } else { scf.for %i = %zero to %count step %one : i32 {\n"
                                    "%offset = arith.divsi %count, %count : i32 %at = arith.addi %offset, %i : i32\n"
                                    "%t = aiex.dma_configure_task_for @in { aie.dma_bd(%x" X " offset = %at len = 8)"
                                    " {length_parameter = @extra, length_unit = 4 : i32} aie.end }\n"
                                    "aiex.dma_start_task(%t) aiex.dma_free_task(%t) } }");
  const char *text = last_stream(design, (int64_t[]){0, 0, 3, 0, 2});
  cr_expect_eq(occurrences(text, "block 1d000 10 "), 3);
  EXPECT_PART(text, "patch 1d004 0 c\n");
  cr_expect_str_eq(last_stream(design, (int64_t[]){0, 0, 3, 1, 2}), "");
  EXPECT_PART(last_stream(design, (int64_t[]){0, 0, 3, 0, -5}), "cannot be negative");
}

Test(sequence, a_core_gets_its_parameters_and_then_a_lock) {
  const ts_design *design =
      compile("aiex.scratchpad_parameter @gain : i32",
              "aie.core(%core) { %g = aiex.read_scratchpad_parameter @gain : i32 aie.end }", "", "");
  const char *text = last_stream(design, (int64_t[]){0, 0, 77});
  cr_expect(occurrences(text, "\n") == 2 && strstr(text, " 4d\nwrite 21f000 1\n"), "%s", text);
}

Test(sequence, another_device_runs_on_views_of_the_callers_buffers) {
  const ts_design *design =
      compile("aie.device(npu2) @other { %s = aie.tile(3, 0) aie.shim_dma_allocation @in(%s, MM2S, 1) "
              "aie.runtime_sequence @feed(%a: memref<8xi16>) { "
              "aiex.npu.dma_memcpy_nd(%a[0, 0, 0, 2][1, 1, 1, 4][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : "
              "memref<8xi16> } }",
              "", "",
              "aiex.configure @other { %v = memref.subview %y[32] [8] [1] : memref<4096xi16> to memref<8xi16, "
              "strided<[1], offset: 32>>\n"
              "%w = memref.reinterpret_cast %v to offset: [0], sizes: [8], strides: [1] : memref<8xi16, strided<[1], "
              "offset: 32>> to memref<8xi16>\n"
              "aiex.run @feed(%w) : (memref<8xi16>) }");
  cr_expect_str_eq(last_stream(design, NULL),
                   "load 1\nblock 601d000 2 0 0 0 c0000000 2000000 0 2000000\npatch 601d004 1 44\nwrite 601d21c 0\n");
}

Test(sequence, a_row_too_long_for_its_field_takes_a_spare_dimension) {
  const char *text = stream("%t = aiex.dma_configure_task_for @in { aie.dma_bd(%x" X
                            ", 0, 4096, [<size = 2, stride = 4096>, <size = 2048, stride = 1>]) aie.end }");
  EXPECT_PART(text, "block 1d000 1000 0 0 20000000 c04001ff 2000fff 0 2000000\n"); // 2 by 4 by 512
}

Test(sequence, a_trace_gets_its_registers_a_route_and_a_buffer) {
  const ts_design *design = compile(
      "",
      "aie.trace @t(%core) { aie.trace.mode \"Event-PC\" aie.trace.event<\"LOCK_STALL\"> "
      "aie.trace.event<\"PORT_RUNNING_1\"> "
      "aie.trace.port<1> port=DMA channel=0 direction=S2MM aie.trace.start broadcast=15 aie.trace.stop broadcast=14 }",
      "", "aie.trace.host_config {buffer_size = 4096 : i32} aie.trace.start_config @t");
  const char *text = last_stream(design, NULL);
  EXPECT_PART(text, "write 2340d0 797a0001\nwrite 2340d4 1\nwrite 23ff00 2100\nwrite 2340e0 4f1a\nblock 1d1e0 400 ");
  EXPECT_PART(text, "patch 1d1e4 2 0\n");
  EXPECT_PART(text, "write 234000 7a00\nwrite 3404c 7f\nwrite 34008 7f\nwrite 34048 7e\nwrite 34008 7e\n");
  ts_text physical = {&arena};
  ts_design_print(design, &physical);
  EXPECT_PART(physical.items, "aie.packet_rules(Trace : 0)");
}

#define COPY(sizes, strides)                                                                                           \
  "aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][" sizes "][" strides "]) {id = 0 : i64, metadata = @in}" X
#define TASK(tile, bd) "%t = aiex.dma_configure_task(" tile ", MM2S, 0) { " bd " aie.end }"

Test(sequence, mistakes_are_reported_at_their_line) {
  static const struct {
    const char *body, *says;
  } cases[] = {
      {COPY("65, 1, 1, 4", "4, 0, 0, 1"), "iterates at most 64"},
      {COPY("1, 1, 2, 4", "0, 0, 2097152, 1"), "the stride of dimension 1"},
      {COPY("1, 1, 2, 1024", "0, 0, 1024, 1"), "one of 2048 elements"},
      {COPY("1, 1, 0, 4", "0, 0, 4, 1"), "at least 1"},
      {"aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 1][1, 1, 1, 4][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : "
       "memref<4096xi16>",
       "a multiple of 4"},
      {"aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 4][0, 0, 0, 1]) {id = 16 : i64, metadata = @in}" X, "no BD 16"},
      {"aiex.npu.dma_wait {symbol = @table}", "@table"},
      {"aiex.npu.rtp_write(@table, 8, 0)", "word 8 is outside @table"},
      {"aiex.npu.writebd {column = 0 : i32, bd_id = 0 : i32, buffer_length = 4 : i32, d0_zero_before = 1 : i32}",
       "no such field"},
      {"aiex.npu.push_queue(0, 1, S2MM : 1) {issue_token = false, repeat_count = 0 : i32, bd_id = 3 : i32}",
       "BDs 24 to 47"},
      {TASK("%core", "aie.dma_bd(%x" X ", 0, 4)"), "in DDR"},

      {TASK("%shim", "aie.dma_bd(%x" X ", 0, 4, [<size = 2, stride = 8>, <size = 4, stride = 1>])"), "sizes make 8"},
      {TASK("%shim", "aie.dma_bd(%x" X ", 0, 4)") "aiex.dma_await_task(%t)", "no token"},
      {TASK("%shim", "aie.dma_bd(%x" X ", 0, 4)") "aiex.dma_free_task(%t) aiex.dma_free_task(%t)", "freed already"},
      {TASK("%shim", "aie.dma_bd(%x" X ", 0, 4)") "aiex.dma_free_task(%t) %u = " SEND("aiex.dma_start_task(%t)"),
       "given to another task"},
      {EACH(17) "{ %t = " SEND("") "}", "no BD left"},
      {EACH(1000000000) "{ }", "may evaluate"},
      {"aiex.configure @main { aiex.run @sequence(%x, %y) : (memref<65536xi32>, memref<4096xi16>) }", "run itself"},
  };
  for (size_t i = 0; i < TS_COUNT(cases); i++) {
    cr_assert_null(compile("", "", "", cases[i].body), "%s", cases[i].says);
    EXPECT_PART(diags.list.items->message, cases[i].says);
    cr_expect_eq(diags.list.items->loc.line, 3, "%s", cases[i].says);
  }
}
