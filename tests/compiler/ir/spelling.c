#include "support/spelling.h"
#include "tests/compiler/passes/designs.h"

#include <criterion/criterion.h>
#include <string.h>

static pass_bench bench;
static void tear_down(void) { bench_free(&bench); }
TestSuite(spelling, .fini = tear_down);

static const char *nearest(const char *word) {
  static const char *const names[] = {"id", "len", "repeat_counts", "repeat_count", "offset"};
  ts_guess guess = {word};
  for (size_t i = 0; i < TS_COUNT(names); i++)
    ts_offer(&guess, names[i]);
  return guess.nearest ? guess.nearest : "";
}

Test(spelling, a_longer_name_allows_more_slips) {
  static const char *const cases[][2] = {{"repeat_cuont", "repeat_count"},
                                         {"repeatCount", "repeat_count"},
                                         {"ofset", "offset"},
                                         {"ID", "id"},
                                         {"repeat", ""},
                                         {"onset", ""},
                                         {"lid", ""}};
  for (size_t i = 0; i < TS_COUNT(cases); i++)
    cr_expect_str_eq(nearest(cases[i][0]), cases[i][1], "%s", cases[i][0]);
}

static void start_with_attributes(const char *attributes) {
  bench_start(&bench, "npu1");
  bench_fifo(&bench, "f", "%t01, {%t02}, 2 : i32", 16, attributes);
}

Test(spelling, a_misspelt_attribute_is_refused) {
  start_with_attributes("repeat_cuont = 2 : i32");
  bench_expect_error(&bench, "no attribute `repeat_cuont`; did you mean `repeat_count`?", NULL);
}

Test(spelling, any_other_attribute_is_warned_of_unless_it_names_its_dialect) {
  start_with_attributes("colour = 2, other.repeat_cuont = 2");
  bench_compile(&bench, NULL);
  cr_assert_eq(bench.diags.list.count, 1);
  cr_assert(strstr(bench.diags.list.items->message, "no attribute `colour`"));
}
