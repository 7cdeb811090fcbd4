// Random programs from every modelled form must leave the same state on the stepper with plain C, and on the fast path
// with each kind of SIMD, however the run is sliced.
#include "models/isa/assembler.h"
#include "models/isa/multiplier.h"
#include "tests/machine/bare_core.h"

#include <criterion/criterion.h>

// Registers that no random instruction writes, so that most programs run to their end.
enum { INTEGER_SHAPE, FLOAT_SHAPE, BLOCK_SHAPE, SHUFFLE_MODE, TRIPS, OTHER_SHUFFLE_MODE = 29 };

typedef struct writer {
  const ts_isa *isa;
  uint64_t seed;
  ts_text text;
  int labels;
} writer;

static uint32_t below(writer *w, uint32_t limit) { return ts_random(&w->seed) % limit; }

static bool is_reserved(ts_family family, int number) {
  if (family == TS_FAMILY_l)
    return 2 * number <= TRIPS || number == OTHER_SHUFFLE_MODE / 2;
  if (family == TS_FAMILY_r)
    return number <= TRIPS || number == OTHER_SHUFFLE_MODE;
  return family == TS_FAMILY_jump || family == TS_FAMILY_lr || family == TS_FAMILY_ls || family == TS_FAMILY_le ||
         family == TS_FAMILY_lc;
}

static bool is_harmless(const ts_isa *isa, const ts_instruction *instruction) {
  const ts_form *form = instruction->form;
  const ts_part *parts = isa->tables->parts + form->first_part;
  for (const ts_part *part = parts; part < parts + form->part_count; part++) {
    if (part->operation == TS_DO_done || part->operation == TS_DO_read_tile || part->operation == TS_DO_write_tile)
      return false;
    for (int i = 0; i < part->argument_count; i++) {
      const ts_argument *argument = &isa->tables->arguments[part->first_argument + i];
      ts_isa_operand named = argument->kind == TS_ARGUMENT_REGISTER
                                 ? (ts_isa_operand){argument->family, argument->value}
                                 : instruction->operands[argument->operand];
      bool direct = argument->kind == TS_ARGUMENT_OPERAND || argument->kind == TS_ARGUMENT_REGISTER;
      if (direct &&
          (argument->role == TS_READS ? ts_families[named.family].float_flags : is_reserved(named.family, named.value)))
        return false;
    }
  }
  return form->fidelity != TS_UNMODELLED;
}

static void choose_configuration(ts_instruction *instruction) {
  const ts_form *form = instruction->form;
  ts_isa_operand *last = &instruction->operands[TS_MAX(form->operand_count, 1) - 1];
  if (!strncmp(form->text, "vshuffle", strlen("vshuffle")))
    last->value = SHUFFLE_MODE;
  else if (form->slot == TS_SLOT_vec && form->operand_count && last->family == TS_FAMILY_r)
    last->value = form->fidelity == TS_APPROXIMATE ? BLOCK_SHAPE
                  : strstr(form->text, ".f")       ? FLOAT_SHAPE
                                                   : INTEGER_SHAPE;
}

static ts_instruction random_instruction(writer *w, ts_slot slot) {
  const uint16_t *first = w->isa->tables->first_form + slot;
  for (;;) {
    const ts_form *form = &w->isa->tables->forms[first[0] + below(w, first[1] - first[0])];
    ts_instruction instruction = {0};
    if (!ts_decode_form(w->isa, form, form->bits | (ts_random(&w->seed) & ~form->mask), &instruction))
      continue;
    choose_configuration(&instruction);
    bool waits = strstr(form->text, "scd") || strstr(form->text, " ms") || strstr(form->text, "mcd");
    if (is_harmless(w->isa, &instruction) && (!waits || !below(w, 8))) // these end a block, so keep them rare
      return instruction;
  }
}

static void put_bundles(writer *w, uint32_t count) {
  while (count--) {
    ts_decoded_bundle bundle = {&w->isa->tables->formats[below(w, w->isa->tables->format_count)]};
    for (ts_slot slot = 0; slot < TS_SLOT_COUNT; slot++)
      if (bundle.format->slot_at[slot])
        bundle.instructions[bundle.count++] = random_instruction(w, slot);
    ts_print_bundle(w->isa, &bundle, &w->text);
    ts_put(&w->text, "\n");
  }
}

static void put_section(writer *w) {
  int label = w->labels++;
  uint32_t kind = below(w, 3);
  if (kind == 0) {
    ts_putf(&w->text, "movxm ls, #first%d\nmovxm le, #last%d\nmovxm lc, #%u\n", label, label, 1 + below(w, 40));
    put_bundles(w, below(w, 3));
    ts_putf(&w->text, "first%d:\n", label);
    put_bundles(w, below(w, 9));
    ts_putf(&w->text, "last%d:\n", label);
  } else if (kind == 1) {
    ts_putf(&w->text, "%s r%u, #past%d\n", below(w, 2) ? "jz" : "jnz", 5 + below(w, 20), label);
    put_bundles(w, TS_DELAY_SLOTS + below(w, 4));
    ts_putf(&w->text, "past%d:\n", label);
  }
  put_bundles(w, 1 + below(w, 6));
}

static const char *random_program(ts_arena *arena, ts_arch arch, uint64_t seed) {
  writer w = {ts_isa_of(arch), seed, {arena}};
  ts_put(&w.text, ".globl f\nf:\n");
  for (int i = 0; i < 4; i++)
    put_section(&w);
  ts_putf(&w.text, "add r%d, r%d, #-1\njnz r%d, #f\n", TRIPS, TRIPS, TRIPS);
  put_bundles(&w, TS_DELAY_SLOTS);
  ts_put(&w.text, RETURN);
  return w.text.items;
}

static void randomise(bare_core *bare, uint64_t seed) {
  ts_register_file *r = bare->registers;
  fill_randomly(bare->memory, MEMORY_BYTES, &seed);
  fill_randomly(r->masks, sizeof *r - offsetof(ts_register_file, masks), &seed);
  for (size_t i = 0; i < TS_COUNT(r->r); i++)
    r->r[i] = ts_random(&seed) >> (32 + ts_random(&seed) % 32);
  for (size_t i = 0; i < TS_COUNT(r->p); i++) {
    r->p[i] = ts_random(&seed) & TS_ADDRESS_MASK;
    r->m[i] = r->dj[i] = ts_random(&seed) % 256;
    r->dn[i] = ts_random(&seed) % 4;
  }
  r->r[INTEGER_SHAPE] = 0x8 | (ts_random(&seed) & (TS_MAC_A_SIGNED | TS_MAC_B_SIGNED | TS_MAC_ZERO_FIRST));
  r->r[FLOAT_SHAPE] = 0x3c;
  r->r[BLOCK_SHAPE] = 0x30c;
  r->r[SHUFFLE_MODE] = ts_random(&seed) % 48;
  r->r[OTHER_SHUFFLE_MODE] = ts_random(&seed) % 48;
  r->r[TRIPS] = 7;
}

static bool run(bare_core *bare, const char *program, uint64_t seed, uint64_t slice, bool has_holes) {
  cr_assert(bare_add_text(bare, program) && bare_link(bare), "%s", bare_message(bare));
  randomise(bare, seed);
  for (size_t page = has_holes; page < TS_COUNT(bare->core.cpu->pages); page++)
    bare->core.cpu->pages[page] = bare->memory;
  return bare_call(bare, NULL, slice);
}

static void expect_same(const bare_core *a, const bare_core *b, bool finished, uint64_t seed) {
  cr_assert_str_eq(bare_message(a), bare_message(b), "seed %lu", seed);
  cr_assert(a->core.cycle == b->core.cycle && a->core.bundles == b->core.bundles, "seed %lu", seed);
  cr_assert_eq(a->requests.count, b->requests.count, "seed %lu", seed);
  for (size_t i = 0; i < a->requests.count; i++) {
    const ts_posted *x = &a->requests.items[i], *y = &b->requests.items[i];
    cr_assert(x->cycle == y->cycle && x->request.kind == y->request.kind && x->request.value == y->request.value,
              "seed %lu", seed);
  }
  for (size_t i = 0; finished && i < sizeof *a->registers; i++)
    if (((uint8_t *)a->registers)[i] != ((uint8_t *)b->registers)[i])
      cr_assert_fail("seed %lu: byte %zu of the registers differs", seed, i);
  cr_assert(!finished || !memcmp(a->memory, b->memory, MEMORY_BYTES), "seed %lu", seed);
}

static void compare_paths(ts_arch arch) {
  enum { PROGRAMS = 150 };
  int finished_count = 0;
  for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
    bare_core stepper, fast;
    bare_open(&stepper, arch, TS_SIMD_NONE, true);
    const char *program = random_program(&stepper.arena, arch, seed);
    bool has_holes = seed % 8 == 0, finished = run(&stepper, program, seed, 1, has_holes);
    finished_count += finished;
    for (ts_simd simd = TS_SIMD_NONE; simd <= ts_host_simd(); simd++) {
      bare_open(&fast, arch, simd, false);
      fast.core.stretch_to = seed % 3 ? 0 : UINT64_MAX;
      cr_assert_eq(run(&fast, program, seed, (seed + simd) % 2 ? UINT32_MAX : 1 + seed * 7 % 300, has_holes), finished);
      cr_assert(!finished || fast.core.cpu->code->entries.count, "the fast path did not run");
      expect_same(&stepper, &fast, finished, seed);
      bare_close(&fast);
    }
    bare_close(&stepper);
  }
  cr_expect(finished_count > PROGRAMS * 3 / 4 && finished_count < PROGRAMS, "%d finished", finished_count);
}

Test(random_programs, agree_on_aie2) { compare_paths(TS_AIE2); }
Test(random_programs, agree_on_aie2p) { compare_paths(TS_AIE2P); }
