#include "tests/viz/shown.h"

#include <criterion/criterion.h>

void shown_open(shown *run, const char *design, ts_run_request request, bool often) {
  *run = (shown){.source = {"design.mlir", design, strlen(design)}, .replay = &run->showing.replay};
  request.text = &run->source;
  request.threads = 1;
  cr_assert(ts_showing_open(&run->showing, &request), "%s", run->showing.simulation.diags.list.items[0].message);
  if (often)
    run->replay->spacing = 1e-4;
  ts_showing_start(&run->showing, "design", &run->viewer);
  cr_assert(ts_viewer_wait_for(&run->viewer, TS_NEVER, &(ts_diags){0}));
  ts_showing_finish(&run->showing);
}

void shown_draw(shown *run) {
  enum { WIDTH = 1000, HEIGHT = 640 };
  ts_diags diags = {0};
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  cairo_t *cairo = cairo_create(surface);
  cr_assert(ts_viewer_draw(&run->viewer, cairo, (ts_point){WIDTH, HEIGHT}, 1, &diags), "%s",
            diags.list.items[0].message);
  cairo_destroy(cairo);
  cairo_surface_destroy(surface);
}

void shown_close(shown *run) {
  ts_viewer_close(&run->viewer);
  ts_showing_close(&run->showing);
}
