// docs/tuning.md: its commands run, and print what it shows.
#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>

// The lines of every block fenced as `kind`.
static char *blocks_of(ts_arena *arena, const char *page, const char *kind) {
  ts_text all = {arena};
  const char *fence = ts_format(arena, "```%s\n", kind);
  for (const char *at = page; (at = strstr(at, fence));) {
    at += strlen(fence);
    ts_put_bytes(&all, at, strstr(at, "```") - at);
  }
  return all.items;
}

Test(tuning, the_page_takes_a_slow_product_to_a_fast_one) {
  scratch place = scratch_create();
  const char *page = source_file(&place.arena, "docs/tuning.md");
  scratch_write_text(&place, "page.sh",
                     ts_format(&place.arena,
                               "set -e\ntilesim() { \"$TILESIM\" \"$@\"; }\ncp \"$SOURCE\"/examples/tuning/* .\n%s",
                               blocks_of(&place.arena, page, "sh")));
  cr_assert_eq(scratch_shell(&place, ". ./page.sh"), 0, "%s", place.err);
  cr_assert_str_empty(place.err);
  int lines = 0;
  for (char *rest = blocks_of(&place.arena, page, "text"), *line; (line = strtok_r(rest, "\n", &rest)); lines++)
    if (strcmp(line, "...") != 0)
      assert_says(place.out, line);
  cr_assert_gt(lines, 20);
  assert_says(place.out, "B is 2.");
  assert_says(scratch_read(&place, "sweep.svg")->text, "</svg>");
  scratch_remove(&place);
}
