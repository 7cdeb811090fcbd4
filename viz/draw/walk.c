// The order in which a BD visits its buffer. Memory is laid out in rows, as long as the BD's innermost stride.
#include "viz/draw/scene.h"

#include <math.h>

enum { MOST_RUNS = 1024, MOST_JOINED_RUNS = 24 };

static uint64_t row_length(const ts_pattern *pattern, uint64_t extent) {
  for (uint32_t i = 0; i < pattern->rank; i++)
    if (pattern->dimensions[i].step > 1)
      return pattern->dimensions[i].step;
  return extent;
}

void ts_draw_walk(ts_canvas *canvas, ts_rect *column, const ts_chain_state *chain, ts_colour colour) {
  const ts_theme *theme = canvas->theme;
  uint64_t extent = TS_MAX(ts_pattern_extent(&chain->pattern, chain->length), 1);
  uint64_t across = row_length(&chain->pattern, extent), rows = ts_ceil_div(extent, across);
  ts_point cell = {fmin(column->w / (double)across, 30), fmin(150 / (double)rows, 18)};
  ts_rect area = ts_cut_top(column, cell.y * (double)rows + 4);
  bool numbered = cell.x >= 16 && cell.y >= 11;
  ts_fill(canvas, (ts_rect){area.x, area.y, cell.x * (double)across, cell.y * (double)rows}, theme->well);
  ts_walker walk = {0};
  ts_walk_begin(&walk, NULL, &chain->pattern);
  TS_VEC(ts_point) path = {0};
  uint64_t word = 0;
  for (int runs = 0; word < chain->length && runs < MOST_RUNS; runs++) {
    uint64_t offset, most = (word < chain->done ? TS_MIN(chain->done, chain->length) : chain->length) - word;
    uint64_t count = ts_walk_skip(&walk, numbered ? 1 : most, &offset);
    double order = (double)word / (double)chain->length;
    ts_colour shade = ts_mix(theme->panel, colour, word < chain->done ? 0.45 + 0.4 * order : 0.1 + 0.15 * order);
    for (uint64_t left = offset == TS_PADDING ? 0 : count, piece; left; left -= piece, offset += piece) {
      uint64_t row = offset / across, whole_rows = offset % across ? 0 : left / across;
      piece = whole_rows ? whole_rows * across : TS_MIN(left, across - offset % across);
      ts_rect run = {area.x + cell.x * (double)(offset % across), area.y + cell.y * (double)row,
                     cell.x * (double)TS_MIN(piece, across) - (cell.x > 3),
                     cell.y * (double)TS_MAX(whole_rows, 1) - (cell.y > 3)};
      ts_fill(canvas, run, shade);
      if (numbered)
        ts_label(canvas, run, (ts_style){cell.x < 21 && word > 99 ? 8 : 9, theme->ink, TS_PLAIN, TS_CENTRE},
                 ts_grouped(canvas->arena, word));
      else if (path.count < MOST_JOINED_RUNS && chain->pattern.rank > 1)
        TS_PUSH(canvas->arena, &path, ts_middle(run));
    }
    word += count;
  }
  TS_EACH(point, &path)
    cairo_line_to(canvas->cairo, point->x, point->y);
  ts_use_colour(canvas, theme->ink);
  cairo_set_line_width(canvas->cairo, 0.7);
  cairo_stroke(canvas->cairo);
  ts_paragraph(canvas, column, (ts_style){10, theme->faint},
               ts_format(canvas->arena, "Memory in rows of %s words. %s Dark words have moved.%s",
                         ts_grouped(canvas->arena, across),
                         numbered     ? "Numbers give the order."
                         : path.count ? "The line joins the first runs."
                                      : "It is walked in order.",
                         word < chain->length ? " Only the start is drawn." : ""));
}
