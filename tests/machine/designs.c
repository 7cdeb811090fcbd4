// Machine code in whole designs.
#include "models/isa/assembler.h"
#include "tests/common/elf_writer.h"
#include "tests/common/program.h"
#include "tests/common/trial.h"
#include "tests/machine/bare_core.h"

#include <criterion/criterion.h>
#include <math.h>

#define EXAMPLE TS_SOURCE_DIR "/examples/machine_code/"

static ts_arena arena;
static ts_diags diags;
static scratch place;

static void create(void) { place = scratch_create(); }
static void clean(void) {
  scratch_remove(&place);
  ts_arena_free(&arena);
}
TestSuite(machine_designs, .init = create, .fini = clean);

static ts_elf assembled(const char *text) {
  ts_source source = {"test.s", text, strlen(text)};
  ts_elf elf;
  cr_assert(ts_assemble(&arena, ts_isa_of(TS_AIE2), &source, &elf, &diags), "%s", diags.list.items->message);
  return elf;
}

Test(machine_designs, the_example_scales_alike_on_both_engines) {
  uint64_t cycles[2];
  for (int engine = 0; engine < 2; engine++) {
    trial run;
    ts_run_request request = {.engine = engine, .strict = true};
    TS_PUSH(&arena, &request.kernels, &(EXAMPLE "kernel.s")[0]);
    trial_open(&run, ts_read_file(&arena, EXAMPLE "design.mlir", &diags)->text, request);
    int16_t *x = (int16_t *)trial_words(&run, "x"), *y = (int16_t *)trial_words(&run, "y");
    fill_randomly(x, 4096 * sizeof *x, &(uint64_t){1});
    cr_assert_eq(trial_run(&run), TS_OK, "%s", trial_messages(&run));
    for (int i = 0; i < 4096; i++)
      cr_assert_eq(y[i], fmin(fmax(nearbyint(1.5 * x[i]), INT16_MIN), INT16_MAX), "element %d", i);
    cycles[engine] = run.simulation.cycles;
    trial_close(&run);
  }
  cr_expect_eq(cycles[0], cycles[1]);
}

// The core sets its first lock through the tile's registers, takes 2 from it, and reads what is left.
Test(machine_designs, an_elf_file_runs_and_reaches_its_tiles_registers) {
  ts_elf elf =
      assembled("movxm p0, #0x9f000\nmovxm p1, #0x70800\nmova r0, #7; mov r1, #-2\nst.tm r0, [p0]\n" NOP5
                "acq #48, r1\n" NOP5 "lda.tm r2, [p0]\n" NOP5 "nop\nst r2, [p1, #0]\n" NOP5 "done\n" NOP5 NOP5);
  elf.header.e_type = ET_EXEC;
  ts_text file = write_elf(&arena, &elf);
  scratch_write(&place, "core.elf", file.items, file.count);
  const char *design =
      ts_format(&arena,
                "aie.device(npu1) { %%tile = aie.tile(0, 2)\n"
                "%%out = aie.buffer(%%tile) {sym_name = \"out\", address = 2048 : i32} : memref<1xi32>\n"
                "aie.core(%%tile) { aie.end } {elf_file = \"%s/core.elf\"} }",
                place.folder);
  for (int engine = 0; engine < 2; engine++) {
    trial run;
    cr_assert_eq(trial_of(&run, design, (ts_run_request){.engine = engine}), TS_OK, "%s", trial_messages(&run));
    ts_binding *out = ts_binding_named(&run.simulation, "out");
    ts_binding_contents(&run.simulation, out);
    cr_expect_eq(*(int32_t *)out->data, 5);
    trial_close(&run);
  }
}

Test(machine_designs, disasm_lists_an_object_with_its_symbols) {
  ts_elf elf = assembled(".globl f\nf: jl #memcpy\nmova r0, #1; mov r1, r2\n");
  ts_text file = write_elf(&arena, &elf);
  scratch_write(&place, "f.o", file.items, file.count);
  cr_assert_eq(scratch_tilesim(&place, "disasm f.o"), 0, "%s", place.err);
  assert_says(place.out, "f:\n");
  assert_says(place.out, "// memcpy\n");
  assert_says(place.out, "mova r0, #1; mov r1, r2\n");
}
