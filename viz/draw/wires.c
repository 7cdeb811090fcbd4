// Routes. Width is load, arrows are moving words, and bars across a route are words that cannot move.
#include "viz/draw/grid.h"

#include <math.h>

static ts_rect stretch(ts_point from, ts_point to, double width) {
  return (ts_rect){round(fmin(from.x, to.x) - width / 2), round(fmin(from.y, to.y) - width / 2),
                   round(fabs(to.x - from.x) + width), round(fabs(to.y - from.y) + width)};
}

void ts_draw_wire(ts_canvas *canvas, ts_point from, ts_point to, double width, ts_colour colour, ts_mood mood,
                  double phase) {
  ts_rect bar = stretch(from, to, width);
  ts_fill(canvas, bar, colour);
  double length = fabs(to.x - from.x) + fabs(to.y - from.y);
  if (length < 6 || (mood != TS_MOOD_WORKING && mood != TS_MOOD_BLOCKED))
    return;
  bool level = fabs(to.x - from.x) > fabs(to.y - from.y);
  ts_point way = {level ? copysign(1, to.x - from.x) : 0, level ? 0 : copysign(1, to.y - from.y)};
  from = level ? (ts_point){from.x, ts_middle(bar).y} : (ts_point){ts_middle(bar).x, from.y};
  double spacing = mood == TS_MOOD_WORKING ? 30 : 13, size = width + 4;
  double first = (mood == TS_MOOD_WORKING ? phase : 0) - (from.x * way.x + from.y * way.y);
  first -= spacing * floor(first / spacing);
  for (int mark = 0; first + mark * spacing < length; mark++) {
    ts_point at = {from.x + way.x * (first + mark * spacing), from.y + way.y * (first + mark * spacing)};
    if (mood == TS_MOOD_WORKING)
      ts_arrowhead(canvas, (ts_point){at.x + way.x * size / 2, at.y + way.y * size / 2}, way, size, colour);
    else
      ts_fill(canvas, level ? (ts_rect){at.x, bar.y - 2, 2, bar.h + 4} : (ts_rect){bar.x - 2, at.y, bar.w + 4, 2},
              canvas->theme->moods[TS_MOOD_BLOCKED]);
  }
}

// From port to port within a switch, at right angles. Returns the number of points.
static int path_of(const ts_grid *grid, const ts_hop *hop, ts_point *path) {
  ts_point from = ts_port_point(grid, hop->at, TS_SLAVE, hop->from),
           to = ts_port_point(grid, hop->at, TS_MASTER, hop->to);
  bool enters_upright = hop->from.bundle == TS_BUNDLE_NORTH || hop->from.bundle == TS_BUNDLE_SOUTH;
  bool leaves_upright = hop->to.bundle == TS_BUNDLE_NORTH || hop->to.bundle == TS_BUNDLE_SOUTH;
  ts_rect box = ts_switch_box_at(grid, hop->at);
  path[0] = from;
  if (enters_upright != leaves_upright) {
    path[1] = enters_upright ? (ts_point){from.x, to.y} : (ts_point){to.x, from.y};
    path[2] = to;
    return 3;
  }
  double turn = (hop->from.channel % 6 + 1 + (hop->from.bundle % 4 > 1) * 0.5) / 8;
  path[1] = enters_upright ? (ts_point){from.x, box.y + box.h * 0.25 * turn} : (ts_point){box.x + box.w * turn, from.y};
  path[2] = enters_upright ? (ts_point){to.x, path[1].y} : (ts_point){path[1].x, to.y};
  path[3] = to;
  if (enters_upright ? from.x != to.x : from.y != to.y)
    return 4;
  path[1] = to;
  return 2;
}

static void draw_route(ts_canvas *canvas, const ts_grid *grid, const ts_route *route, bool selected, bool dimmed) {
  const ts_theme *theme = canvas->theme;
  double thin = ts_clamp(grid->cell.x / 130, 1, 2), width = round(thin * (1 + 2 * sqrt((double)route->load)));
  double pitch = ts_switch_box_at(grid, grid->low).w / (__builtin_popcount(grid->upright_lanes) + 0.5);
  width = ts_clamp(width, 1, fmax(floor(pitch - 1), 2));
  ts_mood mood = grid->scene->summary || dimmed || grid->cell.x < 40 ? TS_MOOD_IDLE : route->mood;
  ts_colour colour = ts_route_colour(canvas, grid->run, route);
  bool resting = route->mood == TS_MOOD_IDLE && !grid->scene->summary && !selected;
  colour = ts_mix(colour, theme->panel, dimmed ? 0.75 : resting ? 0.45 : 0);
  for (int pass = !selected; pass < 2; pass++)
    TS_EACH(hop, &route->hops) {
      ts_point path[4];
      int count = path_of(grid, hop, path);
      for (int i = 1; i < count; i++)
        if (pass) {
          ts_draw_wire(canvas, path[i - 1], path[i], width, colour, mood, grid->scene->phase);
          ts_add_hit(canvas, stretch(path[i - 1], path[i], width + 3), ts_select_route(route));
        } else {
          ts_fill(canvas, stretch(path[i - 1], path[i], width + 6), ts_mix(theme->panel, colour, 0.25));
        }
      if (pass && hop->packet && grid->cell.x >= 40)
        ts_outline(canvas, stretch(path[1], path[1], width + 6), 1.5, colour);
      if (pass && hop->to.bundle <= TS_BUNDLE_DMA && grid->cell.x >= 60)
        ts_arrowhead(canvas, (ts_point){path[count - 1].x - 3, path[count - 1].y}, (ts_point){-1, 0}, width + 4,
                     colour);
    }
}

// The rows at a route's ends carry its name, so it needs a tag of its own only while it is singled out.
static void tag_route(ts_canvas *canvas, const ts_grid *grid, const ts_route *route) {
  ts_style style = {11, canvas->theme->panel, TS_BOLD, TS_CENTRE};
  const char *text =
      ts_format(canvas->arena, "%s  %.0f%% load", route->fifo ? route->fifo : "stream", 100 * route->load);
  ts_point path[4];
  int count = path_of(grid, &route->hops.items[0], path);
  ts_rect tag = {path[count - 1].x + 6, path[count - 1].y - 9, ts_text_width(canvas, style, text) + 12, 18};
  tag.x = fmin(tag.x, canvas->clip.x + canvas->clip.w - tag.w - 2);
  ts_fill_round(canvas, tag, 4, ts_route_colour(canvas, grid->run, route));
  ts_label(canvas, tag, style, text);
}

void ts_draw_routes(ts_canvas *canvas, const ts_grid *grid) {
  TS_VEC(const ts_route *) selected = {0};
  TS_EACH(route, &grid->run->now->routes)
    if (ts_is_route_selected(grid->scene, route))
      TS_PUSH(canvas->arena, &selected, route);
  TS_EACH(route, &grid->run->now->routes)
    if (!ts_is_route_selected(grid->scene, route))
      draw_route(canvas, grid, route, false, selected.count && grid->run->now->routes.count > 8);
  TS_EACH(route, &selected)
    draw_route(canvas, grid, *route, true, false);
  TS_EACH(route, &grid->run->now->routes) // on a shared wire, the packet that has it shows
    if (route->mood == TS_MOOD_WORKING && route->hops.items[0].packet)
      draw_route(canvas, grid, route, false, false);
  if (selected.count == 1 && !grid->scene->journey)
    tag_route(canvas, grid, selected.items[0]);
}
