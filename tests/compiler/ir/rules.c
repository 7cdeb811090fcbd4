// Every error of the parser and the verifier, from the cases in *.cases.
//
// A line `== TEXT` starts a setting, and indented lines continue it. `...` in the setting is where a case goes. Each
// other line is a case: `CODE => MESSAGE`. `>>` marks where the error must point, and `ok` expects none.
#include "tests/compiler/ir/reading.h"

#include <criterion/criterion.h>

static void check_case(ts_arena *arena, const char *setting, const char *code, const char *wanted) {
  const char *hole = strstr(setting, "...");
  cr_assert_not_null(hole, "%s", setting);
  char *text = ts_format(arena, "%.*s%s%s", (int)(hole - setting), setting, code, hole + 3), *mark = text;
  while ((mark = strstr(mark, ">>")) && mark != text && !strchr(" \n", mark[-1]))
    mark++;
  uint32_t line = 1, column = 1;
  for (const char *at = text; mark && at < mark; at++) {
    line += *at == '\n';
    column = *at == '\n' ? 1 : column + 1;
  }
  if (mark)
    memmove(mark, mark + 2, strlen(mark + 1));

  reading result = {0};
  bool accepted = read_text_strictly(&result, text);
  if (!strcmp(wanted, "ok")) {
    cr_expect(accepted, "%s\n%s", code, messages(&result));
  } else if (accepted) {
    cr_expect_fail("accepted: %s", code);
  } else {
    const ts_diag *error = result.diags.list.items;
    cr_expect(strstr(error->message, wanted), "%s\nshould say '%s', not:\n%s", code, wanted, error->message);
    cr_expect(mark && error->loc.line == line && error->loc.column == column, "%s\nshould point at %u:%u, not:\n%s",
              code, line, column, messages(&result));
  }
  forget(&result);
}

static void check_cases(const char *name) {
  ts_arena arena = {0};
  const char *setting = NULL;
  int count = 0;
  for (char *rest = sample(&arena, name); rest;) {
    char *line = strsep(&rest, "\n"), *arrow = strstr(line, " => ");
    if (*line == '=' || *line == ' ') {
      setting = *line == '=' ? line + 3 : ts_format(&arena, "%s\n%s", setting, line);
    } else if (*line && strncmp(line, "//", 2) != 0) {
      cr_assert_not_null(arrow, "%s", line);
      *arrow = '\0';
      check_case(&arena, setting, line, arrow + 4);
      count++;
    }
  }
  cr_assert_gt(count, 0);
  ts_arena_free(&arena);
}

Test(rules, of_the_text_and_the_structure) { check_cases("syntax.cases"); }
Test(rules, of_tiles_and_dma) { check_cases("tiles.cases"); }
Test(rules, of_routes_and_traces) { check_cases("routes.cases"); }
Test(rules, of_fifos) { check_cases("fifos.cases"); }
Test(rules, of_the_standard_dialects) { check_cases("standard.cases"); }
Test(rules, of_tensors) { check_cases("tensors.cases"); }

Test(rules, that_are_newer_than_a_file_do_not_stop_it_from_being_printed) {
  const char *twice = "%t = aie.tile(1, 1) aie.core(%t) { aie.end } aie.core(%t) { aie.end }";
  reading result = {0};
  cr_assert(read_text(&result, twice));
  cr_assert_not(read_text_strictly(&result, twice));
  forget(&result);
}
