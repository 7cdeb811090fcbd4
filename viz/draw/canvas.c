#include "viz/draw/canvas.h"

#include <inttypes.h>
#include <math.h>

// The moods take Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
// clang-format off
const ts_theme ts_light_theme = {
  0xeef1f5, 0xffffff, 0xfafbfd, 0xedf0f4, 0xc9d0da, 0x1b2430, 0x66717f, 0x1d4ed8, 0xb3261e,
  {0x009e73, 0x56b4e9, 0xd55e00, 0xcc79a7, 0x9aa4b1},
  {0x3b4cc0, 0xb97a00, 0xa02c7d, 0x0b7c8a, 0x6b7a00, 0x7a4a2b, 0x7b52d6}};
const ts_theme ts_dark_theme = {
  0x0f131a, 0x181e27, 0x222a36, 0x12171e, 0x3a4555, 0xe8edf3, 0x97a3b3, 0x8ab4ff, 0xff8a80,
  {0x1fbf8f, 0x56b4e9, 0xf0782a, 0xdd8fba, 0x6b7686},
  {0x8f9dff, 0xf0b429, 0xf080cf, 0x4fd0de, 0xc3d350, 0xd6a27c, 0xbd9cff}};
// clang-format on

#ifdef __SANITIZE_ADDRESS__
// Fontconfig, and the D-Bus library that SDL loads, keep memory that LeakSanitizer cannot trace.
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
  return "leak:libfontconfig\nleak:libdbus\n";
}
__attribute__((visibility("default"))) const char *__lsan_default_options(void) { return "print_suppressions=0"; }
#endif

void ts_canvas_begin(ts_canvas *canvas, ts_point size) {
  for (int face = 0; face < TS_FACE_COUNT; face++)
    canvas->faces[face] =
        cairo_toy_font_face_create(face == TS_MONO ? "monospace" : "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                                   face == TS_BOLD ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
  cairo_font_options_t *options = cairo_font_options_create();
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
  cairo_set_font_options(canvas->cairo, options);
  cairo_font_options_destroy(options);
  cairo_scale(canvas->cairo, canvas->scale, canvas->scale);
  cairo_set_tolerance(canvas->cairo, 0.25);
  ts_clip_to(canvas, (ts_rect){0, 0, size.x, size.y});
  ts_fill(canvas, canvas->clip, canvas->theme->page);
}

void ts_canvas_end(ts_canvas *canvas) {
  for (int face = 0; face < TS_FACE_COUNT; face++)
    cairo_font_face_destroy(canvas->faces[face]);
}

static void add_box(ts_canvas *canvas, ts_rect area) {
  double scale = canvas->scale, w = fmax(round((area.x + area.w) * scale) - round(area.x * scale), 1),
         h = fmax(round((area.y + area.h) * scale) - round(area.y * scale), 1);
  cairo_rectangle(canvas->cairo, round(area.x * scale) / scale, round(area.y * scale) / scale, w / scale, h / scale);
}

void ts_clip_to(ts_canvas *canvas, ts_rect area) {
  canvas->clip = area;
  cairo_reset_clip(canvas->cairo);
  add_box(canvas, area);
  cairo_clip(canvas->cairo);
}

ts_rect ts_overlap(ts_rect a, ts_rect b) {
  double x = fmax(a.x, b.x), y = fmax(a.y, b.y);
  return (ts_rect){x, y, fmin(a.x + a.w, b.x + b.w) - x, fmin(a.y + a.h, b.y + b.h) - y};
}

static bool shows(const ts_canvas *canvas, ts_rect area) {
  ts_rect seen = ts_overlap(area, canvas->clip);
  return seen.w > 0 && seen.h > 0;
}

void ts_add_hit(ts_canvas *canvas, ts_rect area, ts_hit hit) {
  hit.area = ts_overlap(area, canvas->clip);
  hit.run = canvas->run;
  if (shows(canvas, area))
    TS_PUSH(canvas->arena, &canvas->hits, hit);
}

ts_rect ts_cut_top(ts_rect *from, double height) {
  from->y += height;
  from->h -= height;
  return (ts_rect){from->x, from->y - height, from->w, height};
}

ts_rect ts_cut_bottom(ts_rect *from, double height) {
  from->h -= height;
  return (ts_rect){from->x, from->y + from->h, from->w, height};
}

ts_rect ts_cut_left(ts_rect *from, double width) {
  from->x += width;
  from->w -= width;
  return (ts_rect){from->x - width, from->y, width, from->h};
}

ts_rect ts_cut_right(ts_rect *from, double width) {
  from->w -= width;
  return (ts_rect){from->x + from->w, from->y, width, from->h};
}

ts_colour ts_mix(ts_colour from, ts_colour to, double share) {
  ts_colour mixed = 0;
  for (int shift = 0; shift < 24; shift += 8)
    mixed |= (ts_colour)lround((from >> shift & 255) * (1 - share) + (to >> shift & 255) * share) << shift;
  return mixed;
}

void ts_use_colour(ts_canvas *canvas, ts_colour colour) {
  cairo_set_source_rgb(canvas->cairo, (colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0, (colour & 255) / 255.0);
}

static void fill_path(ts_canvas *canvas, ts_colour colour) {
  ts_use_colour(canvas, colour);
  cairo_fill(canvas->cairo);
}

void ts_fill(ts_canvas *canvas, ts_rect area, ts_colour colour) {
  if (!shows(canvas, area))
    return;
  add_box(canvas, area);
  fill_path(canvas, colour);
}

void ts_outline(ts_canvas *canvas, ts_rect area, double width, ts_colour colour) {
  ts_fill(canvas, ts_cut_top(&area, width), colour);
  ts_fill(canvas, ts_cut_bottom(&area, width), colour);
  ts_fill(canvas, ts_cut_left(&area, width), colour);
  ts_fill(canvas, ts_cut_right(&area, width), colour);
}

void ts_fill_round(ts_canvas *canvas, ts_rect area, double radius, ts_colour colour) {
  if (!shows(canvas, area))
    return;
  ts_rect inner = ts_inset(area, radius);
  cairo_arc(canvas->cairo, inner.x + inner.w, inner.y + inner.h, radius, 0, M_PI_2);
  cairo_arc(canvas->cairo, inner.x, inner.y + inner.h, radius, M_PI_2, M_PI);
  cairo_arc(canvas->cairo, inner.x, inner.y, radius, M_PI, 3 * M_PI_2);
  cairo_arc(canvas->cairo, inner.x + inner.w, inner.y, radius, 3 * M_PI_2, 2 * M_PI);
  fill_path(canvas, colour);
}

void ts_disc(ts_canvas *canvas, ts_point centre, double radius, ts_colour colour) {
  cairo_arc(canvas->cairo, centre.x, centre.y, radius, 0, 2 * M_PI);
  fill_path(canvas, colour);
}

void ts_arrowhead(ts_canvas *canvas, ts_point tip, ts_point direction, double size, ts_colour colour) {
  double length = hypot(direction.x, direction.y);
  if (length == 0 || !ts_contains(ts_inset(canvas->clip, -size), tip))
    return;
  double dx = direction.x / length * size, dy = direction.y / length * size;
  cairo_move_to(canvas->cairo, tip.x, tip.y);
  cairo_line_to(canvas->cairo, tip.x - dx - 0.55 * dy, tip.y - dy + 0.55 * dx);
  cairo_line_to(canvas->cairo, tip.x - dx + 0.55 * dy, tip.y - dy - 0.55 * dx);
  fill_path(canvas, colour);
}

void ts_arrow(ts_canvas *canvas, ts_point from, ts_point to, double bend, double width, ts_colour colour) {
  double length = hypot(to.x - from.x, to.y - from.y), head = 3 * width + 2;
  if (length < 1)
    return;
  ts_point via = {(from.x + to.x) / 2 + (to.y - from.y) / length * bend,
                  (from.y + to.y) / 2 - (to.x - from.x) / length * bend};
  ts_point last = {to.x - via.x, to.y - via.y};
  double back = 0.8 * head / hypot(last.x, last.y);
  cairo_move_to(canvas->cairo, from.x, from.y);
  cairo_curve_to(canvas->cairo, via.x, via.y, via.x, via.y, to.x - last.x * back, to.y - last.y * back);
  ts_use_colour(canvas, colour);
  cairo_set_line_width(canvas->cairo, width);
  cairo_stroke(canvas->cairo);
  ts_arrowhead(canvas, to, last, head, colour);
}

void ts_badge(ts_canvas *canvas, ts_point centre, size_t number, ts_colour colour) {
  ts_disc(canvas, centre, 9.5, canvas->theme->panel);
  ts_disc(canvas, centre, 8.5, colour);
  ts_label(canvas, (ts_rect){centre.x - 12, centre.y - 8, 24, 16},
           (ts_style){10, canvas->theme->panel, TS_BOLD, TS_CENTRE}, ts_format(canvas->arena, "%zu", number));
}

void ts_mood_mark(ts_canvas *canvas, ts_point centre, double size, ts_mood mood) {
  ts_colour colour = canvas->theme->moods[mood];
  ts_rect box = {round(centre.x - size / 2), round(centre.y - size / 2), round(size), round(size)};
  switch (mood) {
  case TS_MOOD_WORKING: ts_arrowhead(canvas, (ts_point){box.x + size, centre.y}, (ts_point){1, 0}, size, colour); break;
  case TS_MOOD_STARVED: ts_outline(canvas, box, fmax(round(size / 5), 1), colour); break;
  case TS_MOOD_BLOCKED: ts_fill(canvas, box, colour); break;
  case TS_MOOD_WAITING:
    ts_fill(canvas, ts_cut_left(&box, round(size / 3)), colour);
    ts_fill(canvas, ts_cut_right(&box, round(size / 3)), colour);
    break;
  case TS_MOOD_IDLE: ts_fill(canvas, (ts_rect){box.x, centre.y - 1, size, 2}, colour); break;
  }
}

const char *ts_mood_name(ts_mood mood) {
  static const char *const names[] = {"working", "needs data", "needs room", "waiting", "idle"};
  return names[mood];
}

// Names and source lines are the user's bytes, and cairo gives up for good on any that are not UTF-8.
static char *printable(ts_arena *arena, const char *text) {
  enum { LONGEST = 400 };
  unsigned char *copy = (unsigned char *)ts_strndup(arena, text, strnlen(text, LONGEST));
  for (unsigned char *at = copy; *at; at++) {
    int more = *at >= 0xc2 && *at < 0xe0 ? 1 : *at > 0xe0 && *at < 0xed ? 2 : 0, found = 0;
    while (found < more && (at[found + 1] & 0xc0) == 0x80)
      found++;
    if (more && found == more)
      at += more;
    else if (*at < ' ' || *at > '~')
      *at = *at < ' ' ? ' ' : '?';
  }
  return (char *)copy;
}

// The glyphs of the text and then of an ellipsis, whose place is thus the text's width.
static cairo_glyph_t *shape(ts_canvas *canvas, ts_style style, const char *text, int *count) {
  const char *line = ts_format(canvas->arena, "%s…", printable(canvas->arena, text));
  *count = (int)strlen(line);
  cairo_glyph_t *glyphs = TS_NEW_ARRAY(canvas->arena, cairo_glyph_t, *count);
  cairo_set_font_face(canvas->cairo, canvas->faces[style.face]);
  cairo_set_font_size(canvas->cairo, floor(style.size));
  cairo_scaled_font_text_to_glyphs(cairo_get_scaled_font(canvas->cairo), 0, 0, line, -1, &glyphs, count, NULL, NULL,
                                   NULL);
  return glyphs;
}

double ts_text_width(ts_canvas *canvas, ts_style style, const char *text) {
  int count;
  const cairo_glyph_t *glyphs = shape(canvas, style, text, &count);
  return count ? glyphs[count - 1].x : 0;
}

// Puts the ellipsis in place of what does not fit. A name keeps its end, which is what tells it from its fellows.
static int abridge(cairo_glyph_t *glyphs, int count, ts_style style, double room, bool is_name, double *width) {
  cairo_glyph_t ellipsis = glyphs[count];
  double dots = floor(style.size) * (style.face == TS_MONO ? 0.6 : 1);
  int head = 0, tail = count;
  while (is_name && tail && ellipsis.x - glyphs[tail - 1].x <= (room - dots) / 2)
    tail--;
  double tail_x = glyphs[tail].x, tail_width = ellipsis.x - tail_x;
  while (head + 1 < tail && glyphs[head + 1].x + dots + tail_width <= room)
    head++;
  double resume = glyphs[head].x + dots;
  glyphs[head++].index = ellipsis.index;
  for (; tail < count; tail++)
    glyphs[head++] = (cairo_glyph_t){glyphs[tail].index, resume + glyphs[tail].x - tail_x};
  *width = resume + tail_width;
  return head;
}

double ts_label(ts_canvas *canvas, ts_rect area, ts_style style, const char *text) {
  const double SMALLEST = 7;
  int count = 0;
  cairo_glyph_t *glyphs = style.size >= SMALLEST && shows(canvas, area) ? shape(canvas, style, text, &count) : NULL;
  if (count-- < 2)
    return 0;
  double width = glyphs[count].x;
  if (width > area.w + 0.5 && (count = abridge(glyphs, count, style, area.w, !strchr(text, ' '), &width)) < 3)
    return 0;
  double x = round((area.x + (area.w - width) * style.align / 2) * canvas->scale) / canvas->scale;
  double y = round((area.y + area.h / 2 + 0.35 * floor(style.size)) * canvas->scale) / canvas->scale;
  for (int i = 0; i < count; i++) {
    glyphs[i].x += x;
    glyphs[i].y = y;
  }
  ts_use_colour(canvas, style.colour);
  cairo_show_glyphs(canvas->cairo, glyphs, count);
  return width;
}

void ts_paragraph(ts_canvas *canvas, ts_rect *column, ts_style style, const char *text) {
  while (*text) {
    const char *rest = printable(canvas->arena, text);
    int count;
    const cairo_glyph_t *glyphs = shape(canvas, style, rest, &count);
    size_t at = 0, space = 0;
    for (int glyph = 1; rest[at] && glyph < count && (glyph == 1 || glyphs[glyph].x <= column->w); glyph++) {
      for (at++; (rest[at] & 0xc0) == 0x80;)
        at++;
      space = rest[at] == ' ' || !text[at] ? at : space;
    }
    at = space ? space : TS_MAX(at, 1);
    ts_label(canvas, ts_cut_top(column, round(1.4 * style.size)), style, ts_strndup(canvas->arena, text, at));
    text += at + strspn(text + at, " ");
  }
}

const char *ts_grouped(ts_arena *arena, uint64_t number) {
  return number < 1000 ? ts_format(arena, "%" PRIu64, number)
                       : ts_format(arena, "%s,%03d", ts_grouped(arena, number / 1000), (int)(number % 1000));
}

ts_rect ts_panel(ts_canvas *canvas, ts_rect area, const char *heading) {
  area = ts_inset(area, 4);
  ts_clip_to(canvas, area);
  ts_fill(canvas, area, canvas->theme->panel);
  ts_outline(canvas, area, 1, ts_mix(canvas->theme->line, canvas->theme->page, 0.5));
  ts_rect top = ts_cut_top(&area, 26);
  ts_cut_left(&top, 10);
  ts_label(canvas, (ts_rect){top.x, top.y + 2, top.w - 10, top.h}, (ts_style){12, canvas->theme->faint, TS_BOLD},
           heading);
  area = (ts_rect){area.x + 1, area.y, area.w - 2, area.h - 1};
  ts_clip_to(canvas, area);
  return area;
}
