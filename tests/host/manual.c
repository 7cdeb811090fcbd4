// Every command that the README and the manual show is run.
#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>
#include <glob.h>

// The lines of every block fenced as `kind`.
static char *blocks_of(ts_arena *arena, const char *page, const char *kind) {
  ts_text all = {arena};
  const char *fence = ts_format(arena, "```%s\n", kind);
  for (const char *at = page; (at = strstr(at, "\n```")); at = strstr(at + 1, "\n```") + 1)
    if (strncmp(at + 1, fence, strlen(fence)) == 0)
      ts_put_bytes(&all, at + strlen(fence), strstr(at + 1, "\n```") - at - strlen(fence));
  return ts_strdup(arena, ts_text_string(&all));
}

// The pages' blocks, in order, in the folder that manual.sh lays out.
static void run_page(scratch *place, const char *page) {
  scratch_write_text(place, "page.sh", blocks_of(&place->arena, source_file(&place->arena, page), "sh"));
  cr_expect_eq(scratch_shell(place, "sh \"$SOURCE/tests/host/manual.sh\" page.sh"), 0, "%s: %s", page, place->err);
  cr_expect(!strstr(place->err, "warning"), "%s: %s", page, place->err);
}

// The pages load the library into ordinary programs, which a sanitized one cannot be.
#ifndef TS_SANITIZED
Test(manual, every_command_runs) {
  glob_t pages;
  cr_assert(!glob(TS_SOURCE_DIR "/docs/*.md", 0, NULL, &pages) &&
            !glob(TS_SOURCE_DIR "/README.md", GLOB_APPEND, NULL, &pages));
  int ran = 0;
  for (size_t i = 0; i < pages.gl_pathc; i++) {
    scratch place = scratch_create();
    const char *page = pages.gl_pathv[i] + strlen(TS_SOURCE_DIR "/"), *text = source_file(&place.arena, page);
    cr_expect(!strstr(blocks_of(&place.arena, text, ""), "\ntilesim "), "%s has a command outside an sh block", page);
    if (*blocks_of(&place.arena, text, "sh") && strcmp(page, "docs/tuning.md") != 0 && ++ran)
      run_page(&place, page);
    scratch_remove(&place);
  }
  cr_assert_geq(ran, 10);
  globfree(&pages);
}
#endif

Test(manual, tuning_takes_a_slow_product_to_a_fast_one) {
  scratch place = scratch_create();
  cr_assert_eq(scratch_shell(&place, "cp \"$SOURCE\"/examples/tuning/* ."), 0);
  run_page(&place, "docs/tuning.md");
  int lines = 0;
  char *rest = blocks_of(&place.arena, source_file(&place.arena, "docs/tuning.md"), "text");
  for (char *line; (line = strtok_r(rest, "\n", &rest)); lines++)
    if (strcmp(line, "...") != 0)
      assert_says(place.out, line);
  cr_assert_gt(lines, 20);
  assert_says(place.out, "B is 2.");
  assert_says(scratch_read(&place, "sweep.svg")->text, "</svg>");
  scratch_remove(&place);
}
