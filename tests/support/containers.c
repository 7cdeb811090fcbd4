#include "support/map.h"
#include "support/text.h"

#include <criterion/criterion.h>

Test(containers, map_finds_what_was_put_and_nothing_else) {
  ts_arena arena = {0};
  ts_map names = {0}, numbers = {0};
  for (uintptr_t i = 0; i < 5000; i += 2) {
    *ts_map_slot_name(&arena, &names, ts_format(&arena, "name_%zu", i)) = (void *)(i + 1);
    *ts_map_slot_int(&arena, &numbers, i << 32) = (void *)(i + 1);
  }
  for (uintptr_t i = 0; i < 5000; i++) {
    void *expected = i % 2 ? NULL : (void *)(i + 1);
    cr_assert_eq(ts_map_get_name(&names, ts_format(&arena, "name_%zu", i)), expected);
    cr_assert_eq(ts_map_get_int(&numbers, i << 32), expected);
  }
  ts_arena_free(&arena);
}

Test(containers, text_keeps_all_of_a_long_format) {
  ts_arena arena = {0};
  ts_text text = {&arena};
  ts_put(&text, "a");
  ts_putf(&text, "%1000d", 7);
  cr_assert_eq(strlen(ts_text_string(&text)), 1001);
  cr_assert_eq(text.items[1000], '7');
  ts_arena_free(&arena);
}
