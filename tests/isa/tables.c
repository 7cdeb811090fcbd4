#include "models/isa/assembler.h"
#include "support/file.h"
#include "tests/machine/bare_core.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

#define EACH_ISA(isa)                                                                                                  \
  for (const ts_isa *(isa) = ts_isa_of(TS_AIE2); isa; (isa) = (isa)->arch == TS_AIE2 ? ts_isa_of(TS_AIE2P) : NULL)
#define EACH_FORM(form, isa)                                                                                           \
  for (const ts_form *(form) = (isa)->tables->forms;                                                                   \
       (form) < (isa)->tables->forms + (isa)->tables->first_form[TS_SLOT_COUNT]; (form)++)

static ts_decoded_bundle sample(const ts_isa *isa, const ts_form *form, uint64_t *seed) {
  ts_decoded_bundle bundle = {.count = 1};
  for (int tries = 0; !ts_decode_form(isa, form, form->bits | (ts_random(seed) & ~form->mask), bundle.instructions);
       tries++)
    cr_assert_lt(tries, 1000, "%s has no valid operands", form->text);
  bundle.format = ts_format_for(isa, &bundle, 0);
  cr_assert_not_null(bundle.format, "%s", form->text);
  return bundle;
}

static const char *text_of(ts_arena *arena, const ts_isa *isa, const ts_decoded_bundle *bundle) {
  ts_text text = {arena};
  ts_print_bundle(isa, bundle, &text);
  return text.items;
}

static const char *text_through_bytes(ts_arena *arena, const ts_isa *isa, const ts_decoded_bundle *bundle) {
  uint8_t code[TS_LONGEST_BUNDLE];
  ts_decoded_bundle decoded;
  cr_assert(ts_encode_bundle(isa, bundle, code) && ts_decode_bundle(isa, code, sizeof code, &decoded));
  return text_of(arena, isa, &decoded);
}

// If two forms shared an encoding, the later one would come back as the earlier.
Test(tables, every_form_survives_bytes_and_text) {
  ts_arena arena = {0};
  uint64_t seed = 1;
  EACH_ISA(isa) EACH_FORM(form, isa) for (int trial = 0; form->operand_count && trial < 6; trial++) {
    ts_decoded_bundle bundle = sample(isa, form, &seed), parsed;
    const char *text = text_of(&arena, isa, &bundle);
    cr_assert(strstr(text_through_bytes(&arena, isa, &bundle), text), "%s", text);
    cr_assert_null(ts_parse_bundle(&arena, isa, text, &parsed, &(ts_reference){0}), "%s", text);
    cr_assert(strstr(text_through_bytes(&arena, isa, &parsed), text), "%s", text);
  }
  ts_arena_free(&arena);
}

Test(tables, every_instruction_fits_the_pipeline) {
  uint64_t seed = 2;
  EACH_ISA(isa) {
    bare_core bare;
    bare_open(&bare, isa->arch, TS_SIMD_NONE, true);
    ts_cpu *cpu = bare.core.cpu;
    ts_cpu_load_code(cpu);
    uint32_t address = 0, longest[TS_SLOT_COUNT] = {0}, flights = 0;
    EACH_FORM(form, isa) {
      ts_decoded_bundle bundle = sample(isa, form, &seed);
      cr_assert(ts_encode_bundle(isa, &bundle, bare.code + address));
      const ts_cpu_bundle *fetched = ts_lower_bundle(cpu, bare.code, address);
      address += fetched->bytes;
      cr_assert(fetched->is_instruction && (fetched->refusal || form->fidelity != TS_UNMODELLED));
      if (!fetched->count)
        continue;
      const ts_lowered *lowered = &cpu->lowered[fetched->first];
      cr_assert(lowered->frame_bytes <= TS_FRAME_BYTES && lowered->step_count <= TS_MOST_STEPS, "%s", form->text);
      for (const ts_step *step = lowered->steps; step < lowered->steps + lowered->step_count; step++) {
        cr_assert(cpu->handlers[step->operation] || ts_operation_requests(step->operation), "%s", form->text);
        longest[form->slot] = TS_MAX(longest[form->slot], step->cycle);
      }
    }
    for (int slot = 0; slot < TS_SLOT_COUNT; slot++)
      flights += longest[slot];
    cr_expect_lt(flights, TS_MOST_FLIGHTS);
    bare_close(&bare);
  }
}

Test(tables, any_bytes_decode_or_are_refused) {
  ts_arena arena = {0};
  uint64_t seed = 3;
  int decoded = 0;
  EACH_ISA(isa) for (int trial = 0; trial < 5000; trial++) {
    uint8_t code[TS_LONGEST_BUNDLE];
    fill_randomly(code, sizeof code, &seed);
    ts_decoded_bundle bundle;
    if (!ts_decode_bundle(isa, code, sizeof code, &bundle))
      continue;
    decoded++;
    cr_assert_str_eq(text_through_bytes(&arena, isa, &bundle), text_of(&arena, isa, &bundle));
    cr_assert_not(ts_decode_bundle(isa, code, bundle.format->bytes - 1, &bundle));
  }
  cr_expect(decoded > 100 && decoded < 10000);
  ts_arena_free(&arena);
}

// As AMD's compiler lists them.
Test(tables, known_bytes_have_known_texts) {
  static const struct {
    ts_arch arch;
    char bytes[TS_LONGEST_BUNDLE];
    const char *text;
  } known[] = {
      {TS_AIE2, "\x15\x01\x00\x70\x00\x00", "jl #0xe0"},
      {TS_AIE2, "\x19\x12\x12\x10", "acq r0, r1"},
      {TS_AIE2, "\x0b\x5c\x90\xc7\x66\xa9\x8e\x2c\x2e\x00",
       "vldb wh8, [p0, #32]; vshuffle x9, x5, x2, r29; vmul cm7, x4, x1, r24"},
      {TS_AIE2P, "\x18\x00\x28\x10", "ret lr"},
      {TS_AIE2P, "\x62\x01\xf7\x03\xe6\x12\xb3\x05", "vmov x11, bmhh4; vmul.f dm3, x11, x8, r0"},
  };
  ts_arena arena = {0};
  for (size_t i = 0; i < TS_COUNT(known); i++) {
    const ts_isa *isa = ts_isa_of(known[i].arch);
    ts_decoded_bundle bundle;
    cr_assert(ts_decode_bundle(isa, (const uint8_t *)known[i].bytes, TS_LONGEST_BUNDLE, &bundle));
    cr_expect_str_eq(text_of(&arena, isa, &bundle), known[i].text);
  }
  ts_arena_free(&arena);
}

static size_t stem_length(const ts_form *form) { return strcspn(form->text, ". "); }

static int compare_names(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static void put_counts(ts_text *out, const ts_isa *isa, const char *stem) {
  static const char *const words[] = {"", " approximate", " refused"};
  const char *separator = " ";
  for (size_t fidelity = 0; fidelity < TS_COUNT(words); fidelity++) {
    int count = 0;
    EACH_FORM(form, isa)
    count += form->fidelity == fidelity &&
             (!stem || (stem_length(form) == strlen(stem) && !strncmp(form->text, stem, strlen(stem))));
    if (count) {
      ts_putf(out, "%s%d%s", separator, count, words[fidelity]);
      separator = ", ";
    }
  }
  ts_put(out, " |");
}

Test(tables, the_manual_has_the_current_coverage) {
  ts_arena arena = {0};
  TS_VEC(const char *) stems = {0};
  EACH_ISA(isa) EACH_FORM(form, isa) TS_PUSH(&arena, &stems, ts_strndup(&arena, form->text, stem_length(form)));
  cr_assert(stems.count);
  qsort(stems.items, stems.count, sizeof *stems.items, compare_names);
  ts_text table = {&arena};
  ts_put(&table, "| Instruction | AIE2 | AIE2P |\n| --- | --- | --- |\n| All |");
  EACH_ISA(isa) put_counts(&table, isa, NULL);
  for (size_t i = 0; i < stems.count; i++) {
    if (i && !strcmp(stems.items[i], stems.items[i - 1]))
      continue;
    ts_putf(&table, "\n| `%s` |", stems.items[i]);
    EACH_ISA(isa) put_counts(&table, isa, stems.items[i]);
  }
  ts_diags diags = {0};
  const ts_source *page = ts_read_file(&arena, TS_SOURCE_DIR "/docs/instructions.md", &diags);
  if (!page || !strstr(page->text, table.items)) {
    puts(table.items);
    cr_assert_fail("docs/instructions.md should hold the table above");
  }
  ts_arena_free(&arena);
}
