// Drawing with cairo, in logical pixels, for the window and for files alike. What can be clicked is noted as it is
// drawn.
#pragma once

#include "viz/replay/moment.h"

#include <cairo.h>

typedef struct ts_point {
  double x, y;
} ts_point;

typedef struct ts_rect {
  double x, y, w, h;
} ts_rect;

typedef uint32_t ts_colour; // 0xRRGGBB

enum { TS_FIFO_COLOURS = 7 };

typedef struct ts_theme {
  ts_colour page, panel, card, well, line, ink, faint, accent, alarm;
  ts_colour moods[TS_MOOD_IDLE + 1], fifos[TS_FIFO_COLOURS];
} ts_theme;

extern const ts_theme ts_light_theme, ts_dark_theme;

typedef struct ts_selection {
  ts_focus focus;
  const char *fifo; // or NULL
  ts_loc loc;
} ts_selection;

typedef enum ts_hit_kind {
  TS_HIT_SELECT,
  TS_HIT_KEY,
  TS_HIT_STOP, // selects, and goes to `cycle`
  // Whole panels, which scroll or drag.
  TS_HIT_ARRAY,
  TS_HIT_TIME,
  TS_HIT_LANES,
  TS_HIT_INSPECTOR,
  TS_HIT_SOURCE,
} ts_hit_kind;

typedef struct ts_hit {
  ts_hit_kind kind;
  ts_selection selection;
  int key;
  uint64_t cycle;
  ts_rect area;
  int run; // of those side by side
} ts_hit;

typedef TS_VEC(ts_hit) ts_hits;

typedef enum ts_face { TS_PLAIN, TS_BOLD, TS_MONO, TS_FACE_COUNT } ts_face;

typedef struct ts_canvas {
  cairo_t *cairo;
  const ts_theme *theme;
  double scale;    // device pixels to a logical one
  ts_arena *arena; // lasts until the next frame
  cairo_font_face_t *faces[TS_FACE_COUNT];
  ts_rect clip;
  ts_hits hits;
  int run;
} ts_canvas;

typedef struct ts_style {
  double size;
  ts_colour colour;
  ts_face face;
  enum { TS_LEFT, TS_CENTRE, TS_RIGHT } align;
} ts_style;

void ts_canvas_begin(ts_canvas *canvas, ts_point size); // fill in the first four members first
void ts_canvas_end(ts_canvas *canvas);
void ts_clip_to(ts_canvas *canvas, ts_rect area); // in place of the last clip
void ts_add_hit(ts_canvas *canvas, ts_rect area, ts_hit hit);

static inline ts_rect ts_inset(ts_rect r, double by) {
  return (ts_rect){r.x + by, r.y + by, r.w - 2 * by, r.h - 2 * by};
}
static inline ts_point ts_middle(ts_rect r) { return (ts_point){r.x + r.w / 2, r.y + r.h / 2}; }
static inline bool ts_contains(ts_rect r, ts_point p) {
  return p.x >= r.x && p.x < r.x + r.w && p.y >= r.y && p.y < r.y + r.h;
}
static inline double ts_clamp(double value, double low, double high) { return TS_MAX(TS_MIN(value, high), low); }
ts_rect ts_overlap(ts_rect a, ts_rect b); // its width or height is not positive if there is none
// Each takes a strip off `from`, and returns it.
ts_rect ts_cut_top(ts_rect *from, double height);
ts_rect ts_cut_bottom(ts_rect *from, double height);
ts_rect ts_cut_left(ts_rect *from, double width);
ts_rect ts_cut_right(ts_rect *from, double width);

ts_colour ts_mix(ts_colour from, ts_colour to, double share);
void ts_use_colour(ts_canvas *canvas, ts_colour colour);
void ts_fill(ts_canvas *canvas, ts_rect area, ts_colour colour); // on whole device pixels
void ts_outline(ts_canvas *canvas, ts_rect area, double width, ts_colour colour);
void ts_fill_round(ts_canvas *canvas, ts_rect area, double radius, ts_colour colour);
void ts_disc(ts_canvas *canvas, ts_point centre, double radius, ts_colour colour);
void ts_arrowhead(ts_canvas *canvas, ts_point tip, ts_point direction, double size, ts_colour colour);
void ts_arrow(ts_canvas *canvas, ts_point from, ts_point to, double bend, double width, ts_colour colour);
void ts_badge(ts_canvas *canvas, ts_point centre, size_t number, ts_colour colour);

// Each mood has a shape as well as a colour.
void ts_mood_mark(ts_canvas *canvas, ts_point centre, double size, ts_mood mood);
const char *ts_mood_name(ts_mood mood);

// One line, centred vertically and cut short to fit. Returns its width. Text too small to read is left out.
double ts_label(ts_canvas *canvas, ts_rect area, ts_style style, const char *text);
double ts_text_width(ts_canvas *canvas, ts_style style, const char *text);
// Wrapped lines, which are cut off the top of `column`.
void ts_paragraph(ts_canvas *canvas, ts_rect *column, ts_style style, const char *text);
const char *ts_grouped(ts_arena *arena, uint64_t number); // "12,345"
// Draws a panel and its heading, clips to its inside, and returns that.
ts_rect ts_panel(ts_canvas *canvas, ts_rect area, const char *heading);
