// A compiled design that hangs is explained in the names of its lowered MLIR.
#include "compiler/compile.h"
#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>

// It is sent 48 words and waits for 64. It has no core, so its configuration is all of it.
static const char STARVED[] =
    "aie.device(npu1) {\n  %shim = aie.tile(0, 0)\n  %mem = aie.tile(0, 1)\n"
    "  aie.objectfifo @feed(%shim, {%mem}, 2 : i32) : !aie.objectfifo<memref<16xi32>>\n"
    "  aie.objectfifo @drain(%mem, {%shim}, 2 : i32) : !aie.objectfifo<memref<16xi32>>\n"
    "  aie.objectfifo.link [@feed] -> [@drain]([] [])\n"
    "  aie.runtime_sequence(%x : memref<64xi32>, %y : memref<64xi32>) {\n"
    "    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 48][0, 0, 0, 1]) {id = 0, metadata = @feed} : memref<64xi32>\n"
    "    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {id = 1, metadata = @drain} : memref<64xi32>\n"
    "    aiex.npu.dma_wait {symbol = @drain}\n  }\n}\n";

// The folder's name would be a pattern to glob(3).
#define RUN "run 'out[1]/design.cdo' --insts insts.bin "
#define BY_NAME "@drain (S2MM 0 of shim tile (0, 0)) waits for 64 words and has 48"
#define BY_NUMBER "note: S2MM 0 of shim tile (0, 0) waits for 64 words and has 48"

static scratch place;

static void write_cdo(const char *name, const ts_txn *writes) {
  enum { MASK_WRITE = 0x30102, HEADER_WORDS = 5 };
  ts_text commands = {&place.arena}, file = {&place.arena};
  ts_txn_op op;
  for (size_t at = 0; at < writes->words.count;) {
    at += ts_txn_decode(writes->words.items + at, writes->words.count - at, &op);
    for (uint32_t i = 0; i < TS_MAX(op.count, 1); i++) {
      uint32_t command[] = {MASK_WRITE, op.address + 4 * i, op.opcode == TS_TXN_MASK_WRITE ? op.mask : UINT32_MAX,
                            op.count ? op.data[i] : op.value};
      ts_put_bytes(&commands, command, sizeof command);
    }
  }
  uint32_t header[HEADER_WORDS] = {4, 0x4f4443, 0x200, commands.count / 4};
  ts_put_bytes(&file, header, sizeof header);
  ts_put_bytes(&file, commands.items, commands.count);
  scratch_write(&place, name, file.items, file.count);
}

static void set_up(void) {
  place = scratch_create();
  scratch_write_text(&place, "design.mlir", STARVED);
  cr_assert_eq(scratch_shell(&place, "mkdir 'out[1]' && \"$TILESIM\" compile design.mlir --emit insts -o insts.bin && "
                                     "\"$TILESIM\" compile design.mlir --emit physical -o lowered.mlir"),
               0, "%s", place.err);
  ts_diags diags = {0};
  const ts_design *design =
      ts_compile(&place.arena, scratch_read(&place, "design.mlir"), &(ts_compile_options){0}, &diags);
  cr_assert(design);
  write_cdo("out[1]/design.cdo", &design->image.configs.items->writes);
  ts_diags_free(&diags);
}

static void tear_down(void) { scratch_remove(&place); }

TestSuite(symbols, .init = set_up, .fini = tear_down);

static void add_project(const char *name, const char *lowered) {
  cr_assert_eq(scratch_shell(&place, ts_format(&place.arena,
                                               "cd 'out[1]' && mkdir -p %s && cp ../%s %s/input_with_addresses.mlir",
                                               name, lowered, name)),
               0);
}

static void assert_hang_says(const char *arguments, const char *words) {
  cr_assert_eq(scratch_tilesim(&place, arguments), TS_DEADLOCK, "%s", place.err);
  assert_says(place.err, words);
}

Test(symbols, come_from_the_file_that_is_named) {
  assert_hang_says(RUN, BY_NUMBER);
  assert_hang_says(RUN "--symbols lowered.mlir", BY_NAME);
  assert_says(place.err, "lowered.mlir:");
  assert_says(place.err, "@feed");
}

Test(symbols, come_from_the_only_project_folder_beside_the_binary) {
  add_project("aie.mlir.prj", "lowered.mlir");
  assert_hang_says(RUN, BY_NAME);
  assert_says(place.err, "aie.mlir.prj/input_with_addresses.mlir:");
  add_project("other.prj", "lowered.mlir");
  assert_hang_says(RUN, BY_NUMBER);
}

Test(symbols, that_do_not_fit_are_refused_if_named_and_left_out_if_found) {
  cr_assert_eq(scratch_shell(&place, "sed s/npu1/npu2/ lowered.mlir >npu2.mlir && head -n 5 lowered.mlir >cut.mlir"),
               0);
  cr_assert_eq(scratch_tilesim(&place, RUN "--symbols npu2.mlir"), TS_REJECTED);
  assert_says(place.err, "this is for npu2, and the binary is for npu1");
  cr_assert_eq(scratch_tilesim(&place, RUN "--symbols cut.mlir"), TS_REJECTED);
  assert_says(place.err, "cut.mlir:");
  add_project("aie.mlir.prj", "npu2.mlir");
  assert_hang_says(RUN, BY_NUMBER);
  add_project("aie.mlir.prj", "cut.mlir");
  assert_hang_says(RUN, BY_NUMBER);
}
