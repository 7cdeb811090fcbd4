#include "tests/common/trial.h"
#include "tests/machine/bare_core.h"

#include <criterion/criterion.h>

static bare_core bare;
static void open_core(void) { bare_open(&bare, TS_AIE2, TS_SIMD_NONE, true); }
static void close_core(void) { bare_close(&bare); }
TestSuite(assembler, .init = open_core, .fini = close_core);

Test(assembler, mistakes_are_named_with_their_line) {
  static const char *const cases[][2] = {
      {"frobnicate r0", "frobnicate"},
      {"add r0, r0, #1000", "add"},
      {"add r0, r0, r1; sub r2, r2, r3", "bundle"},
      {"f: nop", "defined twice"},
      {".word 1", "data belongs in .data"},
      {".macro", "unknown directive"},
      {".p2align 40", "power of two"},
  };
  for (size_t i = 0; i < TS_COUNT(cases); i++) {
    close_core();
    open_core();
    cr_assert_not(bare_execute(&bare, cases[i][0]), "%s", cases[i][0]);
    assert_says(bare_message(&bare), cases[i][1]);
    cr_expect_eq(bare.diags.list.items[0].loc.line, 3);
  }
}

Test(assembler, a_file_from_another_editor_gives_the_same_code) {
  static const char saved[] =
      "\xef\xbb\xbf\t.globl\tf \r\n\r\nf:\tmova\tr0 , #7 ;\tmov r1,#-2 // caf\xc3\xa9\r\n ret lr";
  cr_assert(bare_add_text(&bare, saved) && bare_add_text(&bare, ".globl f\nf: mova r0, #7; mov r1, #-2\nret lr\n"),
            "%s", bare_message(&bare));
  const ts_elf_section *a = &bare.objects.items[0].sections.items[1], *b = &bare.objects.items[1].sections.items[1];
  cr_expect(a->bytes && a->bytes == b->bytes && !memcmp(a->data, b->data, a->bytes));
}

Test(assembler, alignment_lengthens_bundles_before_it_adds_any) {
  cr_assert(bare_execute(&bare, "movxm r0, #aligned\nmova r1, #1\n.p2align 4\naligned:"));
  cr_expect(bare.registers->r[0] == 16 && bare.core.bundles == 2 + 1 + TS_DELAY_SLOTS);
}

Test(assembler, data_holds_values_and_addresses) {
  cr_assert(bare_execute(&bare, ".data\n.byte 1, -1\n.p2align 2\ntable: .word table+4, 0x12345678\n.short 9\n.text\n"
                                "movxm p0, #table\nlda p1, [p0, #0]\nlda.s8 r1, [p0, #-3]\n" NOP5 "lda r0, [p1, #0]"),
            "%s", bare_message(&bare));
  cr_expect(bare.registers->r[0] == 0x12345678 && bare.registers->r[1] == UINT32_MAX);
}
