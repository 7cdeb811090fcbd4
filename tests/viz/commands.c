// `tilesim view` and `tilesim learn`, as a user runs them.
#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <cairo.h>
#include <criterion/criterion.h>

#define VIEW "view \"$SOURCE/examples/add_one/design.mlir\" "

static uint32_t corner_of(scratch *place, const char *name, int width, int height) {
  cairo_surface_t *png = cairo_image_surface_create_from_png(ts_format(&place->arena, "%s/%s", place->folder, name));
  cr_assert_eq(cairo_image_surface_get_width(png), width);
  cr_assert_eq(cairo_image_surface_get_height(png), height);
  uint32_t pixel = *(const uint32_t *)cairo_image_surface_get_data(png);
  cairo_surface_destroy(png);
  return pixel & 0xffffff;
}

Test(view, saves_each_format) {
  scratch place = scratch_create();
  cr_assert_eq(scratch_tilesim(&place, VIEW "--save a.png --size 800x500 --scale 2"), 0, "%s", place.err);
  cr_assert_eq(scratch_tilesim(&place, VIEW "--save b.png --theme dark --select in --follow --versus in.depth=1"), 0,
               "%s", place.err);
  cr_assert_gt(corner_of(&place, "a.png", 1600, 1000), corner_of(&place, "b.png", 1440, 900));
  cr_assert_eq(scratch_tilesim(&place, VIEW "--save a.svg --at 5000 --select 0,2"), 0, "%s", place.err);
  assert_says(scratch_read(&place, "a.svg")->text, "</svg>");
  cr_assert_eq(scratch_tilesim(&place, VIEW "--save a.gif --size 640x400"), 0, "%s", place.err);
  const ts_source *gif = scratch_read(&place, "a.gif");
  int frames = 0;
  for (size_t at = 0; at + 9 < gif->length; at++) // a frame's control block, and then its image
    frames += memcmp(gif->text + at, "\x21\xf9\x04", 3) == 0 && gif->text[at + 8] == ',';
  cr_assert(memcmp(gif->text, "GIF89a", 6) == 0 && frames > 30);
  scratch_remove(&place);
}

Test(view, takes_a_tensor_program_of_several_stages_and_launches) {
  scratch place = scratch_create();
  scratch_write_text(&place, "twice.mlir",
                     "!t = tensor<8x8xi32>\nfunc.func @main(%a : !t) -> !t {\n"
                     "%b = linalg.matmul ins(%a, %a : !t, !t) outs(%a : !t) -> !t\n"
                     "%c = linalg.matmul ins(%b, %b : !t, !t) outs(%a : !t) -> !t\nreturn %c : !t }");
  cr_assert_eq(scratch_tilesim(&place, "view twice.mlir --launches 2 --save a.gif --size 640x400"), 0, "%s", place.err);
  cr_assert(!*place.err && scratch_read(&place, "a.gif"), "%s", place.err);
  scratch_remove(&place);
}

Test(view, says_what_is_wrong_and_leaves_the_picture_alone) {
  static const char *const cases[][2] = {
      {VIEW "--save a.jpg", "must end in .png, .svg or .gif"},
      {VIEW "--save a.png --at 99999999", "--at takes a cycle from 0 to"},
      {VIEW "--save a.png --select 9,9", "no such fifo or tile"},
      {VIEW "--save a.png --size 10", "--size takes WIDTHxHEIGHT"},
      {VIEW "--save a.png --until 5", "goes with --save FILE.gif"},
      {VIEW "--save a.png --versus nothing.depth=1", "no such setting"},
      {"view missing.mlir --save a.png", "missing.mlir"},
      {"learn nothing", "there is no lesson 'nothing'"},
      {"learn locks --step 99 --save a.png", "this lesson has"},
      {"learn bad.json --save a.png", "step 1: 'soon' is not one of"},
  };
  scratch place = scratch_create();
  scratch_write_text(&place, "a.png", "before");
  scratch_write_text(
      &place, "bad.json",
      "\xef\xbb\xbf{\"title\": \"\", \"summary\": \"\", \"design\": \"\", \"change\": {\"say\": \"\"},\r\n"
      "\"steps\": [{\"when\": \"soon\", \"say\": \"\"}]}");
  for (size_t i = 0; i < TS_COUNT(cases); i++) {
    cr_assert_eq(scratch_tilesim(&place, cases[i][0]), TS_REJECTED, "%s", cases[i][0]);
    assert_says(place.err, cases[i][1]);
  }
  cr_assert_str_eq(scratch_read(&place, "a.png")->text, "before");
  cr_assert_eq(scratch_shell(&place, "SDL_VIDEODRIVER=x11 DISPLAY= \"$TILESIM\" " VIEW), TS_REJECTED);
  assert_says(place.err, "add --save FILE.png");
  scratch_remove(&place);
}

Test(view, a_deadlock_is_drawn_and_keeps_its_exit_status) {
  scratch place = scratch_create();
  cr_assert_eq(scratch_tilesim(&place, "view \"$SOURCE/lessons/deadlock.mlir\" --cost work=9 --save a.png"),
               TS_DEADLOCK);
  assert_says(place.err, "a cycle of waits");
  corner_of(&place, "a.png", 1440, 900);
  cr_assert_eq(scratch_tilesim(&place, "learn deadlock --step 4 --change --save a.png"), 0, "%s", place.err);
  cr_assert_eq(scratch_tilesim(&place, "learn"), 0);
  assert_says(place.out, "double-buffering");
  scratch_remove(&place);
}

Test(view, host_kernels_can_call_back) {
  scratch place = scratch_create();
  scratch_write_text(&place, "use.c",
                     "void tilesim_put_cascade(const void *word);\n"
                     "void use(int *box) { if (*box == 2) tilesim_put_cascade(box); }\n");
  cr_assert_eq(scratch_tilesim(&place, "view \"$SOURCE/lessons/locks.mlir\" --kernel use.c --save a.png"), 0, "%s",
               place.err);
  scratch_remove(&place);
}

Test(view, the_window_answers_keys_and_clicks, .timeout = 120) {
  scratch place = scratch_create();
  cr_assert_eq(scratch_shell(&place, "sh \"$SOURCE/tests/viz/window.sh\""), 0, "%s%s", place.out, place.err);
  scratch_remove(&place);
}
