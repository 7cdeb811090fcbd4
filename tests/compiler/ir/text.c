// Reading and printing.
#include "compiler/compile.h"
#include "compiler/ir/signature.h"
#include "tests/compiler/ir/reading.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static ts_arena arena;
static reading first, second;

static void release(void) {
  forget(&first);
  forget(&second);
  ts_arena_free(&arena);
}

TestSuite(text, .fini = release);

static const char *reprinted(reading *into, const char *text) {
  read_text(into, text);
  return printed(into);
}

static const char *replaced(const char *text, const char *from, const char *to) {
  ts_text out = {&arena};
  for (const char *found; (found = strstr(text, from)); text = found + strlen(from))
    ts_putf(&out, "%.*s%s", (int)(found - text), text, to);
  ts_put(&out, text);
  return out.items;
}

static void expect_same_text(const char *got, const char *wanted) {
  size_t at = 0;
  while (got[at] && got[at] == wanted[at])
    at++;
  size_t from = at > 100 ? at - 100 : 0;
  cr_expect(got[at] == wanted[at], "got\n%.250s\ninstead of\n%.250s", got + from, wanted + from);
}

// The rows without a summary are families of plain arithmetic.
static const char *arithmetic_sample(void) {
  ts_text text = {&arena};
  ts_put(&text, "func.func @f(%ints : i32, %floats : f32) {\n");
  for (const ts_op_info *row = ts_op_table; row < ts_op_table + TS_OP_COUNT; row++) {
    const char *name = strstr(row->signature, ":floats") ? "floats" : "ints";
    if (*row->summary || row->traits & TS_TRAIT_REWRITTEN || !strncmp(row->signature, "%in:", 4))
      continue;
    ts_putf(&text, "%%r%d = %s %%%s", (int)(row - ts_op_table), row->name, name);
    if (strstr(row->signature, "%rhs"))
      ts_putf(&text, ", %%%s", name);
    ts_putf(&text, " : %c32\n", *name);
  }
  ts_put(&text, "return\n}\n");
  return text.items;
}

Test(text, the_samples_hold_every_op_and_print_stably) {
  const char *samples[] = {sample(&arena, "aie.mlir"), sample(&arena, "standard.mlir"), sample(&arena, "tensors.mlir"),
                           arithmetic_sample()};
  bool seen[TS_OP_COUNT] = {0};
  for (size_t i = 0; i < TS_COUNT(samples); i++) {
    const char *once = reprinted(&first, samples[i]);
    expect_same_text(reprinted(&second, once), once);
    for (const ts_op *op = first.module; op; op = ts_walk(op, first.module))
      seen[op->kind] = true;
  }
  for (int kind = 0; kind < TS_OP_COUNT; kind++) {
    cr_expect(seen[kind] == !(ts_op_table[kind].traits & TS_TRAIT_REWRITTEN), "%s", ts_op_table[kind].name);
    cr_expect_leq(ts_decode_signature(first.ir, kind)->slot_count, 64);
  }
}

Test(text, the_newest_syntax_prints_as_it_was_written) {
  const char *text = strchr(sample(&arena, "aie.mlir"), '\n') + 1;
  expect_same_text(reprinted(&first, text), text);
}

static const char *through_mlir_opt(const char *text) {
  char path[] = "/tmp/tilesim-test-XXXXXX", buffer[4096];
  int file = mkstemp(path);
  cr_assert_eq(write(file, text, strlen(text)), (ssize_t)strlen(text));
  close(file);
  FILE *pipe = popen(ts_format(&arena, "mlir-opt-22 --mlir-print-op-generic %s", path), "r");
  ts_text output = {&arena};
  for (size_t count; (count = fread(buffer, 1, sizeof buffer, pipe));)
    ts_put_bytes(&output, buffer, count);
  unlink(path);
  cr_assert_eq(pclose(pipe), 0, "mlir-opt-22 is missing, or rejects:\n%s", text);
  return output.items;
}

// MLIR itself is the oracle: what tilesim prints means to it what the input meant, from custom and generic input alike.
Test(text, mlir_reads_what_is_printed_as_the_same_program) {
  // tilesim forwards this op's operand, so here nothing may use its result.
  const char *standard = replaced(sample(&arena, "standard.mlir"), "load %aligned", "load %m");
  const char *tensors = sample(&arena, "tensors.mlir");
  tensors = ts_format(&arena, "%.*s return }", (int)(strstr(tensors, "// MLIR 22 has dropped") - tensors), tensors);
  const char *samples[] = {standard, tensors, arithmetic_sample()};
  for (size_t i = 0; i < TS_COUNT(samples); i++) {
    const char *generic = through_mlir_opt(samples[i]);
    expect_same_text(through_mlir_opt(reprinted(&first, samples[i])), generic);
    expect_same_text(through_mlir_opt(reprinted(&first, generic)), generic);
  }
}

Test(text, older_spellings_and_shorthands_read_as_the_newest) {
  const char *setting = "", *older = NULL;
  for (char *rest = sample(&arena, "spellings.txt"); rest;) {
    const char *line = strsep(&rest, "\n"), *hole = strstr(setting, "...");
    if (*line == '=' || *line == ' ') {
      setting = *line == '=' ? line + 3 : ts_format(&arena, "%s\n%s", setting, line);
    } else if (*line && *line != '/') {
      const char *text = ts_format(&arena, "%.*s%s%s", (int)(hole - setting), setting, line + (*line == '~'), hole + 3);
      if (*line == '~')
        expect_same_text(reprinted(&first, older), reprinted(&second, text));
      older = text;
    }
  }
  cr_assert_not_null(older);
}

Test(text, a_file_reads_the_same_however_it_was_saved) {
  const char *clean = sample(&arena, "aie.mlir"), *wanted = reprinted(&first, clean);
  const char *variants[] = {
      replaced(clean, "\n", "\r\n"),
      replaced(clean, "\n", "\r"),
      replaced(clean, "  ", "\t"),
      replaced(clean, "  ", "\xC2\xA0"),
      replaced(clean, "\n", " // größer → 大 \"\n"),
      ts_format(&arena, "\xEF\xBB\xBF%s// no newline", clean),
  };
  for (size_t i = 0; i < TS_COUNT(variants); i++)
    expect_same_text(reprinted(&second, variants[i]), wanted);
  cr_assert_not(read_text(&second, "\xEF\xBB\xBF// one\r\n\r\n\t%t = aie.tile(99, 0)\r\n"));
  assert_says(messages(&second), "design.mlir:3:7: error");
  cr_assert_not(read_text(&second, "\xFF\xFEm"));
  assert_says(messages(&second), "save it as UTF-8");
}

Test(text, messages_cite_the_place_that_a_location_names) {
  const char *located[] = {
      "loc(\"gen.py\":12:5)",
      "loc(\"name\"(\"gen.py\":12:5 to 13:1))",
      "loc(callsite(\"gen.py\":12:5 at \"main.py\":1:1))",
      "loc(fused<\"why\">[unknown, \"gen.py\":12:5])",
      "loc(#later)\n#inner = loc(\"gen.py\":12:5)\n#later = loc(\"name\"(#inner))",
  };
  for (size_t i = 0; i < TS_COUNT(located); i++) {
    cr_assert_not(read_text(&first, ts_format(&arena, "%%t = aie.tile(99, 0) %s", located[i])));
    assert_says(messages(&first), "gen.py:12:5: error");
  }
  cr_assert_not(read_text(&first, "%t = aie.tile(99, 0) loc(\"-\":12:5)"));
  assert_says(messages(&first), "design.mlir:1:6: error");
}

Test(text, what_is_missing_from_a_line_is_reported_on_that_line) {
  cr_assert_not(read_text(&first, "%t = aie.tile(1, 1\n\n%u = aie.tile(1, 2)"));
  assert_says(messages(&first), "design.mlir:1:19: error: expected `)`");
}

static const char *nested(const char *before, const char *open, const char *middle, const char *close, int depth) {
  ts_text text = {&arena};
  ts_put(&text, before);
  for (int i = 0; i < 2 * depth + 1; i++)
    ts_put(&text, i < depth ? open : i == depth ? middle : close);
  return text.items;
}

Test(text, limits_are_refused_by_name) {
  cr_assert(read_text(&first, nested("", "module {", "", "}", TS_MAX_NESTING)));
  ts_text doubling = {&arena};
  ts_put(&doubling, "#a0 = [1, 1]\n");
  for (int i = 0; i < 60; i++)
    ts_putf(&doubling, "#a%d = [#a%d, #a%d]\n", i + 1, i, i);
  const char *too_much[] = {
      nested("", "module {", "", "}", TS_MAX_NESTING + 1),
      nested("#a = ", "[", "", "]", 100000),
      nested("!t = ", "(", "", ") -> ()", 100000),
      nested("#m = affine_map<(d) -> (", "(", "d", ")", 100000),
      nested("#m = affine_map<(d) -> (", "d + ", "d", "", 100000),
      nested("#l = loc(", "fused[", "unknown", "]", 100000),
      nested("{-# ", "a: {", "", "}", 100000),
      doubling.items,
  };
  for (size_t i = 0; i < TS_COUNT(too_much); i++) {
    cr_assert_not(read_text(&first, too_much[i]));
    assert_says(messages(&first), "tilesim's limit");
  }
}

static const char *listed(const char *before, const char *item, int count, const char *after) {
  ts_text text = {&arena};
  ts_put(&text, before);
  for (int i = 0; i < count; i++)
    ts_putf(&text, "%s%s%d", i ? ", " : "", item, i);
  ts_put(&text, after);
  return text.items;
}

Test(text, lists_past_a_limit_are_refused) {
  cr_assert(read_text(&first, listed("#a = {", "key", 256, "}")));
  cr_assert_not(read_text(&first, listed("#a = {", "key", 257, "}")));
  assert_says(messages(&first), "tilesim's limit");
  cr_assert_not(read_text(&first, listed("#m = affine_map<(", "d", 1000, ") -> ()>")));
  assert_says(messages(&first), "an affine map has at most");
  cr_assert_not(read_text(&first, listed("aie.dma_bd(%b : memref<4xi32> sizes = [", "", 1000, "])")));
  assert_says(messages(&first), "`sizes` has more than");
}

Test(text, a_large_constant_keeps_its_values_through_printing) {
  const char *text = reprinted(&first, listed("memref.global @g : memref<5000xi16> = dense<[", "-", 5000, "]>"));
  assert_says(text, "\"0x0000FFFFFEFF");
  expect_same_text(reprinted(&second, text), text);
}

Test(text, bytecode_is_named_as_such) {
  cr_assert_not(read_text(&first, "ML\xEFR\x0D"));
  assert_says(messages(&first), "MLIR bytecode");
}

Test(text, a_nested_module_is_printed_but_not_left_out_of_a_compilation) {
  cr_assert(read_text(&first, "aie.device(npu1) {} module { aie.device(npu1) {} }"));
  cr_assert_null(ts_compile(&arena, &first.source, &(ts_compile_options){0}, &first.diags));
  assert_says(messages(&first), "design.mlir:1:21: error: a module inside another");
}

static const char *mutated(const char *text, uint64_t *seed) {
  static const char *const pieces[] = {
      "0",     "-1", "2147483647", "9223372036854775807", "?",    "[]", "{}", "i1", "index", "\"", "@main",
      "%tile", "%i", "^bb1",       "memref<?xi8>",        "unit", ",",  ""};
  size_t length = strlen(text), at = ts_random(seed) % length, span = strcspn(text + at, " ,()<>[]\n");
  const char *piece = pieces[ts_random(seed) % TS_COUNT(pieces)];
  if (ts_random(seed) % 2) {
    const char *other = text + ts_random(seed) % length;
    piece = ts_strndup(&arena, other, strcspn(other, ts_random(seed) % 2 ? "\n" : " ,()<>[]\n"));
  }
  return ts_format(&arena, "%.*s%s%s", (int)at, text, piece, text + at + span);
}

Test(text, damaged_input_is_rejected_with_a_place_or_prints_stably) {
  const char *samples[] = {sample(&arena, "aie.mlir"), sample(&arena, "standard.mlir")};
  uint64_t seed = 1;
  int accepted = 0;
  for (int round = 0; round < 1500; round++) {
    if (read_text(&first, mutated(samples[round % 2], &seed))) {
      expect_same_text(reprinted(&second, printed(&first)), printed(&first));
      ts_verify_strictly(first.module, &first.diags);
      accepted++;
    } else if (!first.diags.list.count || !first.diags.list.items->loc.line) {
      cr_assert_fail("round %d: %s", round, messages(&first));
    }
  }
  cr_assert(accepted > 50 && accepted < 1400, "%d", accepted);
}
