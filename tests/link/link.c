#include "models/floats.h"
#include "models/isa/assembler.h"
#include "models/isa/routines.h"
#include "tests/common/elf_writer.h"
#include "tests/common/trial.h"
#include "tests/fuzz/seeded.h"
#include "tests/machine/bare_core.h"

#include <criterion/criterion.h>

static bare_core bare;
static void open_core(void) { bare_open(&bare, TS_AIE2, ts_host_simd(), false); }
static void close_core(void) { bare_close(&bare); }
TestSuite(link, .init = open_core, .fini = close_core);

static ts_text object_of(ts_arch arch, const char *text) {
  ts_source source = {"test.s", text, strlen(text)};
  ts_elf elf;
  cr_assert(ts_assemble(&bare.arena, ts_isa_of(arch), &source, &elf, &bare.diags), "%s", bare_message(&bare));
  return write_elf(&bare.arena, &elf);
}

static bool add(ts_text file) { return bare_add(&bare, "test.o", file.items, file.count); }
static void link_and_call(const uint64_t *arguments) {
  cr_assert(bare_link(&bare) && bare_call(&bare, arguments, UINT32_MAX), "%s", bare_message(&bare));
}

#define JUMP_TO(name) ".globl f\nf: j #" name "\n" NOP5

Test(link, objects_reach_each_others_code_and_data) {
  for (ts_arch arch = TS_AIE2; arch <= TS_AIE2P; arch++) {
    close_core();
    bare_open(&bare, arch, ts_host_simd(), false);
    cr_assert(add(object_of(arch, JUMP_TO("g") ".data\n.globl value\n.word 5\nvalue: .word 1, 77")));
    cr_assert(
        add(object_of(arch, ".globl g\nnop\ng: movxm p0, #value+4\nlda r0, [p0, #0]\nmovxm p1, #buffer\n" RETURN)));
    link_and_call(NULL);
    cr_expect(bare.registers->r[0] == 77 && bare.registers->p[1] == MEMORY_AT);
  }
}

Test(link, an_archive_gives_only_the_members_that_are_needed) {
  ts_text members[] = {object_of(TS_AIE2, ".globl unused\nunused: j #missing\n" NOP5),
                       object_of(TS_AIE2, ".globl g\ng: mova r0, #3\n" RETURN)};
  cr_assert(bare_add_text(&bare, JUMP_TO("g")) && add(write_archive(&bare.arena, members, 2)), "%s",
            bare_message(&bare));
  link_and_call(NULL);
  cr_expect_eq(bare.registers->r[0], 3);
}

Test(link, what_links_of_a_damaged_file_can_be_run) {
  ts_text members[] = {object_of(TS_AIE2, ".globl scale\nscale: j #g\n" NOP5),
                       object_of(TS_AIE2, ".globl g\ng: movxm p0, #value\n" RETURN ".data\nvalue: .word g")};
  ts_text archive = write_archive(&bare.arena, members, 2);
  assert_survives_damage("kernel", archive.items, archive.count);
}

Test(link, an_undefined_symbol_is_named) {
  cr_assert(bare_add_text(&bare, JUMP_TO("nowhere")) && !bare_link(&bare));
  assert_says(bare_message(&bare), "'nowhere'");
}

Test(link, code_that_does_not_fit_is_named) {
  ts_text text = {&bare.arena};
  ts_put(&text, ".globl huge\nhuge:\n");
  for (int i = 0; i < CODE_BYTES / 6 + 1; i++)
    ts_put(&text, "movxm r0, #0\n");
  cr_assert(bare_add_text(&bare, JUMP_TO("huge")) && bare_add_text(&bare, text.items) && !bare_link(&bare));
  assert_says(bare_message(&bare), "'huge'");
  assert_says(bare_message(&bare), "program memory");
}

Test(link, data_that_does_not_fit_is_named) {
  cr_assert_not(bare_execute(&bare, "movxm p0, #table\n.data\n.globl table\ntable: .zero 65536\n.text"));
  assert_says(bare_message(&bare), "'table'");
}

Test(link, an_object_for_the_other_core_is_refused) {
  cr_assert_not(add(object_of(TS_AIE2P, JUMP_TO("f"))) && bare_link(&bare));
  assert_says(bare_message(&bare), "aie2p");
}

Test(link, a_damaged_object_links_or_is_refused_with_a_message) {
  ts_text good = object_of(TS_AIE2, JUMP_TO("g") "g: movxm p0, #value\n" RETURN ".data\nvalue: .word value");
  uint64_t seed = 1;
  int refused = 0;
  for (int attempt = 0; attempt < 1500; attempt++) {
    uint8_t *file = ts_memdup(&bare.arena, good.items, good.count);
    file[ts_random(&seed) % good.count] = ts_random(&seed);
    bare.objects.count = 0;
    ts_diags_free(&bare.diags);
    bare.diags = (ts_diags){0};
    bool linked = bare_add(&bare, "test.o", file, good.count) && bare_link(&bare);
    cr_assert_eq(linked, !ts_failed(&bare.diags));
    refused += !linked;
  }
  cr_expect_gt(refused, 100);
}

static void declare(ts_parameter *parameter, char kind) {
  *parameter = (ts_parameter){kind == 'p' ? TS_PARAMETER_MEMREF : TS_PARAMETER_SCALAR,
                              .shape.element = {TS_ELEMENT_INT, kind == 'l' ? 8 : 4}};
}

static void declare_kernel(const char *signature) {
  declare(&bare.kernel.result, *signature);
  for (bare.kernel.parameters.count = 0; *++signature;) {
    TS_PUSH(&bare.arena, &bare.kernel.parameters, (ts_parameter){0});
    declare(TS_LAST(&bare.kernel.parameters), *signature);
  }
}

Test(link, arguments_go_in_registers_and_then_below_the_stack_pointer) {
  declare_kernel("wpwlwwwwwp");
  cr_assert(bare_add_text(&bare, ".globl f\nf: lda r0, [sp, #-4]\n" RETURN));
  link_and_call((uint64_t[]){0x70010, 11, 0x200000003, 14, 15, 16, 17, -18, 0x70020});
  const ts_register_file *r = bare.registers;
  cr_expect(r->p[0] == 0x70010 && r->p[1] == 0x70020 && r->r[1] == 11 && r->r[2] == 3 && r->r[3] == 2 && r->r[7] == 17);
  cr_expect_eq(bare.result, (uint64_t)-18);
}

static uint64_t call_routine(const char *name, const uint64_t *arguments) {
  declare_kernel(ts_routines[(ts_routine_address(name) - TS_FIRST_ROUTINE_ADDRESS) / TS_ROUTINE_SPACING].signature);
  bare.objects.count = 0;
  cr_assert(bare_add_text(&bare, ts_format(&bare.arena, JUMP_TO("%s"), name)));
  link_and_call(arguments);
  return bare.result;
}

Test(link, the_host_supplies_the_library) {
  uint64_t floats[] = {ts_f32_bits(1.1F), ts_f32_bits(-3.7F)};
  cr_expect_eq((uint32_t)call_routine("__mulsf3", floats), ts_f32_bits(1.1F * -3.7F));
  cr_expect_eq((uint32_t)call_routine("float32_div", floats), ts_f32_bits(1.1F / -3.7F));
  cr_expect_eq(call_routine("__gtsf2", floats), 1);
  cr_expect_eq(call_routine("__fixsfsi", floats + 1), (uint64_t)-3);
  cr_expect_eq(call_routine("__modsi3", (uint64_t[]){-17, 5}), (uint64_t)-2);
  cr_expect_eq(call_routine("__udivdi3", (uint64_t[]){UINT64_MAX, 3}), UINT64_MAX / 3);
  call_routine("memset", (uint64_t[]){MEMORY_AT, 7, 3});
  call_routine("memcpy", (uint64_t[]){MEMORY_AT + 4, MEMORY_AT, 2});
  cr_expect(!memcmp(bare.memory, "\7\7\7\0\7\7\0", 7) && bare.core.calls_routines);
  cr_assert_not(bare_call(&bare, (uint64_t[]){MEMORY_AT, MEMORY_AT + 4, MEMORY_BYTES}, UINT32_MAX));
  assert_says(bare_message(&bare), "outside memory");
}
