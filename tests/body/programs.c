// Runs the bodies of programs.txt.
#include "support/file.h"
#include "tests/body/lone_core.h"

#include <criterion/criterion.h>
#include <string.h>

static const char buffers[] = "%in = aie.buffer(%tile) : memref<64xi32> %out = aie.buffer(%tile) : memref<32xi32>\n";
static const char names[] =
    "%zero = arith.constant 0 : i32 %one = arith.constant 1 : i32\n"
    "%m = memref.expand_shape %in [[0, 1]] output_shape [8, 8] : memref<64xi32> into memref<8x8xi32>\n"
    "%in0 = memref.load %in[%c0] : memref<64xi32> %in0i = arith.index_cast %in0 : i32 to index\n"
    "%three = affine.apply affine_map<(d) -> (d + 53)>(%in0i)\n";

static void check(ts_arena *arena, const char *title, const char *text, char *expected) {
  const char *divider = strstr(text, "---\n");
  lone_core lone;
  cr_assert(lone_compile(&lone, ts_format(arena, "%s%.*s", buffers, divider ? (int)(divider - text) : 0, text),
                         ts_format(arena, "%s%s", names, divider ? divider + 4 : text)),
            "%s: %s", title, lone.diags.list.items->message);
  int32_t *in = lone_buffer(&lone, "in"), *out = lone_buffer(&lone, "out"), wanted[32];
  for (int i = 0; i < 32; i++)
    wanted[i] = (int32_t)strtol(expected, &expected, 10);
  uint64_t cycles = 0;
  for (int reference = 0; reference < 2; reference++) {
    for (int i = 0; i < 64; i++)
      in[i] = 7 * i * i % 101 - 50;
    memset(out, 0, sizeof wanted);
    cr_assert(lone_run(&lone, reference, reference ? 1 : UINT32_MAX), "%s: %s", title, lone.core.fault_text);
    for (int i = 0; i < 32; i++)
      cr_expect_eq(out[i], wanted[i], "%s: element %d is %d, not %d", title, i, out[i], wanted[i]);
    cr_expect(!reference || lone.core.cycle == cycles, "%s: the engines' cycles differ", title);
    cycles = lone.core.cycle;
  }
  lone_free(&lone);
}

Test(body_programs, compute_what_mlir_computes) {
  ts_arena arena = {0};
  ts_diags diags = {0};
  const ts_source *file = ts_read_file(&arena, TS_SOURCE_DIR "/tests/body/programs.txt", &diags);
  cr_assert(file);
  int count = 0;
  for (char *title = ts_strdup(&arena, file->text); (title = strstr(title, "=== ")); count++) {
    char *text = strchr(title, '\n'), *expected = strstr(text, ">>> ");
    *text = *expected = '\0';
    check(&arena, title + 4, text + 1, expected + 4);
    title = expected + 4;
  }
  cr_assert_geq(count, 19);
  ts_arena_free(&arena);
}
