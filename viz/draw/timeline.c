// A lane for each core and channel, cores first. Work is a tall bar and a wait a thin or pale one, so colour is not
// needed to tell them apart. Where lanes are too many for a pixel each, neighbours are averaged.
#include "viz/draw/scene.h"

#include <math.h>

static const double NAMES_WIDTH = 170, AXIS_HEIGHT = 20, NAMED_LANE = 13;

typedef struct lane_list {
  TS_VEC(const ts_actor_state *) actors;
  double height, scroll;
} lane_list;

static lane_list lanes_of(ts_arena *arena, const ts_shown_run *run) {
  static const ts_actor_kind order[] = {TS_ACTOR_CORE, TS_ACTOR_CHANNEL, TS_ACTOR_CONTROLLER};
  lane_list lanes = {0};
  for (size_t i = 0; i < TS_COUNT(order); i++)
    TS_EACH(actor, &run->last->actors)
      if (actor->kind == order[i] && ts_lane_of(run->whole, actor->key))
        TS_PUSH(arena, &lanes.actors, actor);
  return lanes;
}

static void add_shares(const ts_scene *scene, const ts_history *history, ts_actor_key key, int width,
                       float (*shares)[TS_MOOD_IDLE]) {
  const ts_lane *lane = ts_lane_of(history, key);
  double bin = (double)history->bin_cycles, step = (double)(scene->to - scene->from) / width / bin;
  double origin = ((double)scene->from - (double)history->from) / bin;
  for (int x = 0; lane && x < width; x++) {
    double low = origin + x * step, high = low + step;
    for (int at = (int)fmax(low, 0); at < high && at < TS_HISTORY_BINS; at++)
      for (int mood = 0; mood < TS_MOOD_IDLE; mood++)
        shares[x][mood] += (float)(lane->bins[at][mood] * (TS_MIN(high, at + 1) - TS_MAX(low, at)) / step / bin);
  }
}

static ts_colour blend(const ts_theme *theme, const float *shares, double lanes, double wait_strength) {
  ts_colour colour = 0;
  for (int shift = 0; shift < 24; shift += 8) {
    double paper = theme->panel >> shift & 255, level = paper;
    for (int mood = 0; mood < TS_MOOD_IDLE; mood++)
      level += (mood == TS_MOOD_WORKING ? 1 : wait_strength) * shares[mood] / lanes *
               ((theme->moods[mood] >> shift & 255) - paper);
    colour |= (ts_colour)ts_clamp(level + 0.5, 0, 255) << shift;
  }
  return colour;
}

static void paint_lanes(ts_canvas *canvas, const ts_scene *scene, const ts_shown_run *run, const lane_list *lanes) {
  cairo_surface_t *surface = run->lanes.surface;
  int width = cairo_image_surface_get_width(surface), height = cairo_image_surface_get_height(surface);
  uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(surface);
  for (int i = 0; i < width * height; i++)
    pixels[i] = canvas->theme->panel;
  float(*shares)[TS_MOOD_IDLE] = ts_alloc(canvas->arena, width * sizeof *shares);
  double each = lanes->height * canvas->scale, merged = 0;
  for (size_t i = 0; i < lanes->actors.count; i++) {
    int top = (int)floor((double)i * each - lanes->scroll * canvas->scale);
    int bottom = (int)floor((double)(i + 1) * each - lanes->scroll * canvas->scale), tall = bottom - top;
    if (bottom < 0 || top >= height)
      continue;
    add_shares(scene, run->visible, lanes->actors.items[i]->key, width, shares);
    merged++;
    if (!tall)
      continue;
    int gap = tall >= 8 ? tall / 8 : 0, rim = tall >= 5 ? (int)(0.36 * tall) : 0;
    for (int x = 0; x < width; x++) {
      ts_colour work = blend(canvas->theme, shares[x], merged, 0),
                all = blend(canvas->theme, shares[x], merged, rim ? 1 : 0.3);
      for (int y = TS_MAX(top + gap, 0); y < TS_MIN(bottom - TS_MAX(gap, tall >= 3), height); y++)
        pixels[y * width + x] = y >= top + rim && y < bottom - rim ? all : work;
    }
    memset(shares, 0, width * sizeof *shares);
    merged = 0;
  }
  cairo_surface_mark_dirty(surface);
}

static void draw_bars(ts_canvas *canvas, const ts_scene *scene, ts_shown_run *run, const lane_list *lanes,
                      ts_rect area) {
  int width = (int)(area.w * canvas->scale), height = (int)(area.h * canvas->scale);
  if (width < 1 || height < 1)
    return;
  double facts[] = {(double)scene->from,
                    (double)scene->to,
                    width,
                    height,
                    lanes->height,
                    lanes->scroll,
                    (double)run->visible->bin_cycles,
                    (double)run->visible->to,
                    canvas->theme->panel};
  uint64_t wanted = ts_hash(facts, sizeof facts);
  if (!run->lanes.surface || run->lanes.made_for != wanted) {
    cairo_surface_destroy(run->lanes.surface);
    run->lanes = (ts_lane_picture){cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height), wanted};
    cairo_surface_set_device_scale(run->lanes.surface, canvas->scale, canvas->scale);
    paint_lanes(canvas, scene, run, lanes);
  }
  cairo_set_source_surface(canvas->cairo, run->lanes.surface, round(area.x * canvas->scale) / canvas->scale,
                           round(area.y * canvas->scale) / canvas->scale);
  cairo_paint(canvas->cairo);
}

static void name_group(ts_canvas *canvas, const lane_list *lanes, ts_rect names, ts_actor_kind kind, const char *noun) {
  size_t count = 0, before = 0;
  TS_EACH(actor, &lanes->actors) {
    count += (*actor)->kind == kind;
    before += !count;
  }
  ts_rect span = {names.x, names.y + (double)before * lanes->height, names.w - 14, (double)count * lanes->height};
  if (span.h < 12)
    return;
  ts_fill(canvas, (ts_rect){span.x + span.w + 6, span.y + 1, 2, span.h - 2}, canvas->theme->line);
  ts_label(canvas, span, (ts_style){11, canvas->theme->faint, TS_PLAIN, TS_RIGHT},
           ts_format(canvas->arena, "%zu %s%s", count, noun, ts_plural(count)));
}

static void draw_lanes(ts_canvas *canvas, ts_scene *scene, ts_shown_run *run, ts_rect area) {
  const ts_theme *theme = canvas->theme;
  lane_list lanes = lanes_of(canvas->arena, run);
  double count = (double)TS_MAX(lanes.actors.count, 1);
  lanes.height = fmin(area.h / count, 22);
  if (scene->lane_scroll > 0 && lanes.height < NAMED_LANE) { // scrolling opens them out
    lanes.height = NAMED_LANE;
    lanes.scroll = fmin(fmax(scene->lane_scroll - 3 * NAMED_LANE, 0), count * NAMED_LANE - area.h);
  }
  scene->lane_scroll = ts_clamp(scene->lane_scroll, 0, fmax((count + 3) * NAMED_LANE - area.h, 0));
  ts_clip_to(canvas, area);
  ts_rect names = ts_cut_left(&area, NAMES_WIDTH);
  ts_add_hit(canvas, names, (ts_hit){TS_HIT_LANES});
  draw_bars(canvas, scene, run, &lanes, area);
  for (size_t i = 0; i < lanes.actors.count; i++) {
    const ts_actor_state *actor = lanes.actors.items[i];
    ts_rect name = {names.x, names.y + (double)i * lanes.height - lanes.scroll, names.w, lanes.height};
    bool selected = ts_is_actor_selected(scene, actor);
    ts_add_hit(canvas, name, ts_select_actor(actor));
    if (selected && lanes.height >= 9)
      ts_outline(canvas, (ts_rect){name.x + 4, name.y, name.w + area.w - 4, name.h}, 1, theme->accent);
    else if (selected)
      ts_arrowhead(canvas, (ts_point){area.x, ts_middle(name).y}, (ts_point){1, 0}, 8, theme->accent);
    ts_cut_left(&name, 10);
    ts_colour colour = actor->kind == TS_ACTOR_CHANNEL ? ts_fifo_colour(canvas, run, actor->fifo) : theme->ink;
    if (lanes.height >= 9)
      ts_label(canvas, name, (ts_style){fmin(lanes.height - 1, 11), colour}, ts_actor_title(canvas->arena, actor));
  }
  if (lanes.height < 9) {
    name_group(canvas, &lanes, names, TS_ACTOR_CORE, "core");
    name_group(canvas, &lanes, names, TS_ACTOR_CHANNEL, "DMA channel");
  }
}

static double place_of(const ts_scene *scene, ts_rect track, uint64_t cycle) {
  return track.x + track.w * ((double)cycle - (double)scene->from) / (double)(scene->to - scene->from);
}

static void draw_axis(ts_canvas *canvas, const ts_scene *scene, ts_rect axis) {
  uint64_t step = 1;
  for (int i = 0; (double)step * axis.w < 100 * (double)(scene->to - scene->from); i++)
    step = i % 3 == 1 ? step / 2 * 5 : step * 2;
  for (uint64_t cycle = ts_align_up(scene->from, step); cycle <= scene->to; cycle += step) {
    double x = place_of(scene, axis, cycle);
    ts_fill(canvas, (ts_rect){x, axis.y + 4, 1, axis.h - 4}, canvas->theme->line);
    const char *text = ts_grouped(canvas->arena, cycle);
    ts_style style = {10, canvas->theme->faint};
    if (x + 4 + ts_text_width(canvas, style, text) < axis.x + axis.w)
      ts_label(canvas, (ts_rect){x + 4, axis.y, 96, axis.h}, style, text);
  }
}

void ts_draw_timeline(ts_canvas *canvas, ts_scene *scene, ts_rect area) {
  ts_panel(canvas, area, "Timeline, in cycles");
  ts_rect whole = ts_inset(area, 8), lanes = whole, track = whole;
  ts_cut_left(&track, NAMES_WIDTH);
  ts_cut_top(&lanes, AXIS_HEIGHT + 2);
  double each = lanes.h / scene->run_count;
  for (canvas->run = 0; canvas->run < scene->run_count; canvas->run++) {
    ts_rect part = ts_cut_top(&lanes, each);
    ts_clip_to(canvas, whole);
    if (scene->run_count > 1) {
      ts_rect title = ts_cut_top(&part, 16);
      ts_fill(canvas, title, canvas->theme->well);
      ts_cut_left(&title, 10);
      ts_label(canvas, title, (ts_style){10, canvas->theme->ink, TS_BOLD}, scene->runs[canvas->run].title);
    }
    draw_lanes(canvas, scene, &scene->runs[canvas->run], part);
  }
  canvas->run = scene->inspected;
  ts_clip_to(canvas, ts_inset(track, -3));
  ts_add_hit(canvas, track, (ts_hit){TS_HIT_TIME});
  if (track.w < 1)
    return;
  draw_axis(canvas, scene, (ts_rect){track.x, track.y, track.w, AXIS_HEIGHT});
  for (size_t i = 0; scene->journey && i < scene->journey->stops.count; i++)
    ts_disc(canvas, (ts_point){place_of(scene, track, scene->journey->stops.items[i].cycle), track.y + AXIS_HEIGHT}, 3,
            canvas->theme->accent);
  if (scene->summary)
    return;
  double x = place_of(scene, track, scene->cycle);
  ts_fill(canvas, (ts_rect){x - 1, track.y, 2, track.h}, canvas->theme->ink);
  ts_arrowhead(canvas, (ts_point){x, track.y + 8}, (ts_point){0, 1}, 10, canvas->theme->ink);
}
