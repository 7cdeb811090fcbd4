#include "tests/compiler/ir/reading.h"

#include "support/file.h"

#include <criterion/criterion.h>

void forget(reading *done) {
  ts_arena_free(&done->arena);
  ts_diags_free(&done->diags);
  *done = (reading){0};
}

bool read_text(reading *into, const char *text) {
  forget(into);
  into->ir = TS_NEW(&into->arena, ts_ir);
  into->ir->arena = &into->arena;
  into->source = (ts_source){"design.mlir", ts_strdup(&into->arena, text), strlen(text)};
  ts_op *module = ts_parse(into->ir, &into->source, &into->diags);
  into->module = module && ts_verify(module, &into->diags) ? module : NULL;
  return into->module;
}

bool read_text_strictly(reading *into, const char *text) {
  if (read_text(into, text) && !ts_verify_strictly(into->module, &into->diags))
    into->module = NULL;
  return into->module;
}

const char *messages(reading *done) {
  ts_text text = {&done->arena};
  ts_diags_render(&done->diags, &text);
  return ts_text_string(&text);
}

const char *printed(reading *done) {
  if (!done->module)
    cr_assert_fail("%s", messages(done));
  ts_text text = {&done->arena};
  ts_print(done->module, &text);
  return text.items;
}

char *sample(ts_arena *arena, const char *name) {
  ts_diags diags = {0};
  const ts_source *file = ts_read_file(arena, ts_format(arena, TS_SOURCE_DIR "/tests/compiler/ir/%s", name), &diags);
  cr_assert_not_null(file, "%s is missing", name);
  return ts_strdup(arena, file->text);
}
