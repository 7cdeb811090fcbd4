// The tables of docs/ops.md come from the op table. With TILESIM_UPDATE_DOCS set, this test rewrites them.
#include "compiler/ir/signature.h"
#include "support/file.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static const char heading[] = "## aie\n";

static void put_slots(ts_text *out, const ts_signature *signature, bool operands) {
  const char *separator = "";
  for (const ts_slot *slot = signature->slots; slot < signature->slots + signature->slot_count; slot++)
    if (ts_takes_operands(slot) == operands) {
      ts_putf(out, "%s`%s%s`", separator, slot->name, slot->many ? "*" : slot->optional ? "?" : "");
      separator = " ";
    }
}

static void put_dialect(ts_text *out, ts_ir *ir, int first, int end, int name_length) {
  ts_text plain = {out->arena}, rewritten = {out->arena}, rows = {out->arena};
  for (int kind = first; kind < end; kind++) {
    const ts_op_info *row = &ts_op_table[kind];
    const ts_signature *signature = ts_decode_signature(ir, kind);
    if (signature->becomes != TS_OP_COUNT) {
      ts_putf(&rewritten, "| `%s` | `%s` |\n", row->name, ts_op_table[signature->becomes].name);
    } else if (!*row->summary) {
      ts_putf(&plain, "%s`%s`", !plain.count ? "" : kind % 8 ? ", " : ",\n", row->name + name_length + 1);
    } else {
      ts_putf(&rows, "| `%s` | %s | ", row->name, row->summary);
      put_slots(&rows, signature, true);
      ts_put(&rows, " | ");
      put_slots(&rows, signature, false);
      ts_put(&rows, " |\n");
    }
  }
  ts_putf(out, "%s## %.*s\n", first ? "\n" : "", name_length, ts_op_table[first].name);
  if (plain.count)
    ts_putf(out, "\nOn scalars, and on vectors element by element:\n%s.\n", plain.items);
  if (rows.count)
    ts_putf(out, "\n| Op | Meaning | Operands | Attributes |\n|---|---|---|---|\n%s", rows.items);
  if (rewritten.count)
    ts_putf(out, "\n| Op | Is read as |\n|---|---|\n%s", rewritten.items);
}

Test(ops, the_manual_has_the_current_tables) {
  ts_arena arena = {0};
  ts_diags diags = {0};
  ts_ir ir = {.arena = &arena};
  const char *path = TS_SOURCE_DIR "/docs/ops.md";
  const ts_source *page = ts_read_file(&arena, path, &diags);
  const char *tables = page ? strstr(page->text, heading) : NULL;
  cr_assert_not_null(tables);
  ts_text wanted = {&arena};
  ts_put_bytes(&wanted, page->text, tables - page->text);
  for (int first = 0, end = 0; first < TS_OP_COUNT; first = end) {
    size_t length = strcspn(ts_op_table[first].name, ".");
    while (end < TS_OP_COUNT && !strncmp(ts_op_table[end].name, ts_op_table[first].name, length + 1))
      end++;
    put_dialect(&wanted, &ir, first, end, (int)length);
  }
  if (getenv("TILESIM_UPDATE_DOCS")) {
    ts_outputs outputs = {&arena};
    cr_assert(ts_stage_file(&outputs, path, &(ts_bytes){wanted.items, wanted.count}, 1, &diags) &&
              ts_commit_files(&outputs, &diags));
  } else {
    cr_assert(!strcmp(page->text, wanted.items), "docs/ops.md is out of date; run TILESIM_UPDATE_DOCS=1 ./dev test");
  }
  ts_arena_free(&arena);
}
