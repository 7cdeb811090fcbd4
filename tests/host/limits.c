// Each limit of docs/running.md that a small file can pass, with little memory.
#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>

#ifdef TS_SANITIZED
#define CAPPED "" // a sanitizer reserves terabytes
#else
#define CAPPED "ulimit -v 600000; "
#endif

static scratch place;
static void set_up(void) { place = scratch_create(); }
static void tear_down(void) { scratch_remove(&place); }
TestSuite(limits, .init = set_up, .fini = tear_down);

static void expect_limit(const char *arguments, const char *words) {
  int status = scratch_shell(&place, ts_format(&place.arena, CAPPED "\"$TILESIM\" %s", arguments));
  cr_expect(status == TS_LIMIT && strstr(place.err, words), "%s: %d, %.300s", words, status, place.err);
}

#define FIFO_TYPE ", 2 : i32) : !aie.objectfifo<memref<4xi32>>"
#define FOREVER                                                                                                        \
  "aie.runtime_sequence() { %0 = arith.constant 0 : index %1 = arith.constant 1 : index\n"                             \
  "%n = arith.constant 1000000000000000 : index scf.for %i = %0 to %n step %1 {"

Test(limits, a_design_past_one_is_refused_by_name) {
  static const struct {
    const char *before, *item; // which may hold its number, as %d
    int count;
    const char *after, *words;
  } cases[] = {
      {"", "scf.execute_region {", 100000, "", "nested more than 200 deep"},
      {"aie.buffer(%t) : memref<", "1024x", 5, "i8>", "2^40 elements"},
      {"aie.buffer(%t) {list = [", "0,", 1 << 20, "0]} : memref<1xi8>", "1048576 entries"},
      {"", "aie.buffer(%%t) : memref<1xi8>\n", 4097, "", "4096 buffers"},
      {"", "aie.external_buffer : memref<1xi8>\n", 4097, "", "4096 external buffers"},
      {"", "aie.external_buffer : memref<1000000000xi8>\n", 5, "", "3.75 GiB"},
      {"", "aie.logical_tile<MemTile>(?, ?)\n", 1024, "", "1024 tiles"},
      {"aie.objectfifo @f(%t, {", "%%u,", 512, "%u}" FIFO_TYPE, "512 consumers"},
      {"aie.objectfifo.link [", "@f%d,", 512, "@f] -> [@g] ([] [])", "512 fifos"},
      {"aie.packet_flow(1) {", "aie.packet_source<%%t, DMA : 0> aie.packet_dest<%%u, DMA : 0>\n", 5000, "}",
       "65536 pairs"},
      {"aie.runtime_sequence(", "%%a%d : memref<1xi32>,", 255, "%z : memref<1xi32>) {}", "255 arguments"},
      {FOREVER "scf.index_switch %i", " case %d { scf.yield }", 5000, "default { scf.yield } } }", "16777216 ops"},
      {"memref.global @g : memref<1000000000xi32> = dense<1>\naie.runtime_sequence() {", "", 0,
       "%g = memref.get_global @g : memref<1000000000xi32>\n"
       "aiex.npu.blockwrite(%g) {address = 0 : ui32} : memref<1000000000xi32> }",
       "16777216 words"},
  };
  for (size_t i = 0; i < TS_COUNT(cases); i++) {
    ts_text text = {&place.arena};
    ts_putf(&text, "aie.device(npu2) { %%t = aie.tile(0, 2) %%u = aie.tile(1, 4)\n%s", cases[i].before);
    for (int number = 0; number < cases[i].count; number++)
      ts_putf(&text, cases[i].item, number);
    ts_putf(&text, "%s }", cases[i].after);
    scratch_write_text(&place, "d.mlir", text.items);
    expect_limit("run d.mlir", cases[i].words);
  }
}

Test(limits, assembly_cannot_ask_for_endless_padding) {
  cr_assert_eq(scratch_shell(&place, "yes 'nop\n.p2align 12' | head -100000 >k.s"), 0);
  expect_limit("disasm k.s --device npu1", "262144 bytes");
}

Test(limits, a_large_file_is_refused_unread) {
  cr_assert_eq(scratch_shell(&place, "truncate -s 1025M d.mlir && truncate -s 33G x.bin"), 0);
  expect_limit("run d.mlir", "1024 MiB");
  expect_limit("run \"$SOURCE/examples/add_one/design.mlir\" --in x=x.bin", "32 GiB");
}

Test(limits, a_lack_of_memory_is_said_to_be_one, .disabled = sizeof CAPPED == 1) {
  expect_limit("run /dev/zero", "memory");
  scratch_write_text(&place, "d.mlir", "aie.device(npu2) { aie.runtime_sequence(%x : memref<1000000000xi32>) {} }");
  expect_limit("run d.mlir", "no memory for the 4000000000 bytes of argument 0");
  scratch_write_text(&place, "d.mlir", "aie.device(npu2) { aie.external_buffer : memref<800000000xi32> = dense<1> }");
  expect_limit("compile d.mlir", "out of memory");
}
