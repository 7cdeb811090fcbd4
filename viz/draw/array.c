// The array: tiles with their buffers, the routes between them, and over those the waits and the object being followed.
// Text drops out as the cells shrink, until a tile is a colour and a mark.
#include "viz/draw/grid.h"

#include <math.h>

static const char *status_of(ts_canvas *canvas, const ts_grid *grid, const ts_tile_state *tile, double room) {
  const ts_actor_state *core = tile->core;
  if (!core)
    return tile->kind == TS_TILE_MEM    ? room > 60 ? "memory" : "mem"
           : tile->kind == TS_TILE_CORE ? room > 100 ? "DMA only" : ""
                                        : "shim";
  if (grid->scene->summary)
    return ts_format(canvas->arena, room > 100 ? "%.0f%% working" : "%.0f%%",
                     100 * ts_share_in(grid->run, core->key, TS_MOOD_WORKING));
  if (core->fifo && room > 140)
    return ts_format(canvas->arena, "%s: %s", core->mood == TS_MOOD_WAITING ? "waits for" : ts_mood_name(core->mood),
                     core->fifo);
  return room > 76 ? ts_mood_name(core->mood) : core->fifo ? core->fifo : "";
}

static void draw_header(ts_canvas *canvas, const ts_grid *grid, const ts_tile_state *tile) {
  const ts_theme *theme = canvas->theme;
  ts_rect header = ts_header_of(grid, tile);
  ts_mood mood = tile->core ? ts_shown_mood(grid->scene, grid->run, tile->core) : TS_MOOD_IDLE;
  ts_fill(canvas, ts_inset(header, 1), ts_mix(theme->card, theme->moods[mood], mood == TS_MOOD_IDLE ? 0.22 : 0.3));
  double size = ts_clamp(fmin(0.62 * header.h, header.w / 11), 9, 15),
         mark = fmin(size - 1, fmin(header.w, header.h) - 5);
  if (header.w < 44 || header.h < 11) {
    if (tile->core)
      ts_mood_mark(canvas, ts_middle(header), fmax(mark, 3), mood);
    return;
  }
  ts_cut_left(&header, size / 2);
  ts_cut_right(&header, size / 2);
  if (tile->core)
    ts_mood_mark(canvas, (ts_point){ts_cut_left(&header, mark + 4).x + mark / 2, ts_middle(header).y}, mark, mood);
  const char *place = ts_format(canvas->arena, header.w > 110 ? "(%d, %d)" : "%d,%d", tile->at.column, tile->at.row);
  ts_cut_right(&header, ts_label(canvas, header, (ts_style){size, theme->faint, TS_PLAIN, TS_RIGHT}, place) + 3);
  ts_label(canvas, header, (ts_style){size, theme->ink, TS_BOLD}, status_of(canvas, grid, tile, header.w * 12 / size));
}

// A channel with no buffer of its own, as on a shim, shows how far it is through its BD.
static void draw_progress(ts_canvas *canvas, const ts_grid *grid, ts_rect area, const ts_actor_state *channel,
                          ts_colour colour) {
  ts_mood mood = ts_shown_mood(grid->scene, grid->run, channel);
  if (area.h >= 7 && area.w > 20)
    ts_mood_mark(canvas, ts_middle(ts_cut_right(&area, fmin(area.h, 10) + 4)), fmin(area.h - 1, 9), mood);
  area = (ts_rect){area.x, area.y + 0.3 * area.h, area.w, 0.4 * area.h};
  ts_fill(canvas, area, ts_mix(canvas->theme->line, canvas->theme->card, 0.4));
  area.w *= grid->scene->summary ? ts_share_in(grid->run, channel->key, TS_MOOD_WORKING) : channel->progress;
  ts_fill(canvas, area, colour);
}

static void draw_row(ts_canvas *canvas, const ts_grid *grid, const ts_tile_state *tile, size_t index) {
  const ts_row *row = &tile->rows.items[index];
  ts_rect strip = ts_row_of(grid, tile, index);
  ts_colour colour = ts_fifo_colour(canvas, grid->run, ts_row_fifo(row));
  if (strip.w >= 40)
    ts_add_hit(canvas, strip, ts_select_row(tile, row));
  ts_rect ports = {strip.x + strip.w / 2, strip.y, strip.w / 2, strip.h};
  for (size_t i = 0; i < row->channels.count && strip.w >= 40; i++)
    ts_add_hit(canvas, ts_cut_top(&ports, strip.h / (double)row->channels.count),
               ts_select_actor(row->channels.items[i]));
  if (ts_same_name(ts_row_fifo(row), grid->scene->selection.fifo))
    ts_fill(canvas, strip, ts_mix(canvas->theme->card, colour, 0.2));
  ts_style style = {fmin(fmin(0.8 * strip.h, strip.w / 8), strip.h > 30 && strip.w > 220 ? 15 : 12), colour,
                    strip.w > 150 ? TS_BOLD : TS_PLAIN};
  if (style.size >= 7)
    ts_label(canvas, ts_cut_left(&strip, (strip.w > 200 ? 0.4 : 0.5) * strip.w), style, row->label);
  double height = fmin(strip.h - (strip.h > 12 ? 3 : 1), 26);
  strip = (ts_rect){strip.x, round(strip.y + (strip.h - height) / 2), strip.w - (strip.w > 20 ? 3 : 0), round(height)};
  double each = strip.w / (double)TS_MAX(row->slots.count, 1), gap = each > 14 ? 2 : each > 4;
  TS_EACH(slot, &row->slots) {
    ts_rect place = ts_cut_left(&strip, each);
    ts_cut_left(&place, gap);
    ts_draw_slot(canvas, place, grid->scene->summary ? &(ts_buffer_slot){.fill = 1} : slot, colour);
  }
  if (!row->slots.count)
    draw_progress(canvas, grid, strip, row->channels.items[0], colour);
}

static void draw_tile(ts_canvas *canvas, const ts_grid *grid, const ts_tile_state *tile) {
  const ts_theme *theme = canvas->theme;
  ts_rect card = ts_card_at(grid, tile->at), seen = ts_overlap(ts_cell_at(grid, tile->at), canvas->clip);
  if (seen.w <= 0 || seen.h <= 0)
    return;
  if (tile->routed)
    ts_fill(canvas, ts_switch_box_at(grid, tile->at), theme->well);
  ts_add_hit(canvas, ts_cell_at(grid, tile->at), ts_select_tile(tile));
  if (ts_is_tile_selected(grid->scene, tile->at))
    ts_fill(canvas, ts_inset(card, -2.5), theme->accent);
  bool used = ts_is_tile_used(tile);
  ts_fill(canvas, card, used ? theme->line : theme->well);
  ts_fill(canvas, ts_inset(card, 1), used ? theme->card : theme->panel);
  if (!used) {
    const char *name = ts_format(canvas->arena, "unused %s", ts_tile_kind_name(tile->kind));
    if (card.w > 130)
      ts_label(canvas, card, (ts_style){11, theme->line, TS_PLAIN, TS_CENTRE}, name);
    return;
  }
  draw_header(canvas, grid, tile);
  for (size_t row = 0; row < tile->rows.count; row++)
    draw_row(canvas, grid, tile, row);
}

static void draw_ddr(ts_canvas *canvas, const ts_grid *grid) {
  const ts_theme *theme = canvas->theme;
  const ts_moment *now = grid->run->now;
  ts_rect bar = ts_ddr_bar(grid);
  uint64_t bytes[2] = {0};
  TS_EACH(actor, &now->actors) {
    if (actor->kind != TS_ACTOR_CHANNEL || actor->at.row)
      continue;
    bytes[actor->direction] += 4 * actor->words;
    if (actor->row < 0)
      continue;
    ts_rect card = ts_card_at(grid, actor->at);
    double x = card.x + card.w * (0.2 + 0.4 * (actor->direction == TS_S2MM) + 0.2 * actor->index);
    ts_point ends[] = {{x, card.y + card.h}, {x, bar.y}};
    ts_colour colour = ts_fifo_colour(canvas, grid->run, actor->fifo);
    bool moving = actor->mood == TS_MOOD_WORKING || grid->scene->summary;
    ts_arrow(canvas, ends[actor->direction], ends[!actor->direction], 0, 1.5,
             ts_mix(colour, theme->panel, moving ? 0 : 0.5));
  }
  ts_fill(canvas, bar, ts_mix(theme->card, theme->moods[TS_MOOD_IDLE], 0.22));
  ts_add_hit(canvas, bar, ts_select_actor(TS_LAST(&now->actors)));
  bar = ts_overlap(ts_inset(bar, 6), (ts_rect){canvas->clip.x + 6, bar.y, canvas->clip.w - 12, bar.h});
  ts_cut_left(&bar, ts_label(canvas, bar, (ts_style){12, theme->ink, TS_BOLD}, "DDR") + 10);
  ts_label(canvas, bar, (ts_style){11, theme->faint},
           ts_format(canvas->arena, "%s B read, %s B written", ts_grouped(canvas->arena, bytes[TS_MM2S]),
                     ts_grouped(canvas->arena, bytes[TS_S2MM])));
}

// A core that uses a neighbour's memory needs no route.
static void draw_sharing(ts_canvas *canvas, const ts_grid *grid, const ts_tile_state *tile) {
  for (size_t i = 0; i < tile->rows.count && grid->cell.x >= 60; i++) {
    const ts_row *row = &tile->rows.items[i];
    if (row->slots.count && grid->run->last->config == grid->run->now->config) // only time tells who uses it
      row = &ts_tile_state_at(grid->run->last, tile->at)->rows.items[i];
    ts_rect strip = ts_row_of(grid, tile, i);
    for (int writes = 0; writes < 2; writes++) {
      const ts_tile_state *user = writes ? row->writer : row->reader;
      if (!user || ts_coord_equal(user->at, tile->at))
        continue;
      ts_rect header = ts_header_of(grid, user);
      int east = user->at.column - tile->at.column;
      ts_point ends[] = {{east > 0 ? strip.x + strip.w : strip.x - 2, ts_middle(strip).y},
                         {east < 0 ? header.x + header.w : header.x, ts_middle(header).y}};
      double bend = east ? 0 : (ends[writes].y > ends[!writes].y ? 0.07 : -0.07) * grid->cell.x;
      ts_arrow(canvas, ends[writes], ends[!writes], bend, 1.2, ts_fifo_colour(canvas, grid->run, ts_row_fifo(row)));
    }
  }
}

static void draw_cascade(ts_canvas *canvas, const ts_grid *grid, const ts_tile_state *tile) {
  const ts_tile_state *next = ts_tile_state_at(grid->run->last, tile->at)->cascade_to;
  if (!next || grid->cell.x < 40)
    return;
  ts_rect from = ts_header_of(grid, tile), to = ts_header_of(grid, next);
  int east = next->at.column - tile->at.column;
  ts_arrow(canvas, (ts_point){east > 0 ? from.x + from.w : from.x, ts_middle(from).y},
           (ts_point){east < 0 ? to.x + to.w : to.x, ts_middle(to).y},
           east ? 0 : (to.y > from.y ? -0.1 : 0.1) * grid->cell.x, 2.5, canvas->theme->ink);
}

// Numbered points, each with an arrow to the next. The last leads back to `again`, if that is one of them. Where the
// cells are no larger than the numbers, only the two ends get theirs.
static void draw_trail(ts_canvas *canvas, const ts_point *points, size_t count, size_t again, ts_colour colour,
                       bool cramped) {
  cairo_set_dash(canvas->cairo, (double[]){7, 3}, cramped ? 0 : 2, 0);
  for (size_t i = 0; i < count && (i + 1 < count || again < count); i++) {
    ts_point from = points[i], to = points[i + 1 < count ? i + 1 : again];
    double length = hypot(to.x - from.x, to.y - from.y), gap = cramped ? 0 : 10 / fmax(length, 20);
    to = (ts_point){to.x + (from.x - to.x) * gap, to.y + (from.y - to.y) * gap};
    ts_arrow(canvas, from, to, cramped ? 0 : fmin(0.25 * length, 36), 1 + !cramped + (i >= again), colour);
  }
  cairo_set_dash(canvas->cairo, NULL, 0, 0);
  for (size_t i = 0; i < count; i++)
    if (!cramped || !i || i + 1 == count)
      ts_badge(canvas, points[i], i + 1, colour);
}

static bool is_cramped(const ts_grid *grid) { return grid->cell.x < 40; }

static ts_point trail_point(const ts_grid *grid, const ts_actor_state *actor, const ts_point *earlier, size_t count) {
  const double APART = 18;
  ts_point point = ts_actor_point(grid, actor);
  if (is_cramped(grid))
    return point;
  if (actor->kind == TS_ACTOR_CORE)
    point = (ts_point){point.x + grid->card.x / 2, ts_card_at(grid, actor->at).y + 2};
  for (size_t i = 0; i < count; i++)
    if (hypot(point.x - earlier[i].x, point.y - earlier[i].y) < APART)
      point.x = earlier[i].x + APART + 1;
  return point;
}

static void draw_trails(ts_canvas *canvas, const ts_grid *grid) {
  const ts_moment *now = grid->run->now;
  const ts_journey *journey = grid->run == &grid->scene->runs[grid->scene->inspected] ? grid->scene->journey : NULL;
  TS_VEC(ts_point) points = {0};
  for (size_t i = 0; journey && i < journey->stops.count && journey->stops.items[i].cycle <= now->cycle; i++) {
    const ts_actor_state *actor = ts_actor_state_of(now, journey->stops.items[i].actor);
    if (actor)
      TS_PUSH(canvas->arena, &points, trail_point(grid, actor, points.items, points.count));
  }
  for (size_t i = 0; !journey && now->waits.count > 1 && i < now->waits.count; i++)
    TS_PUSH(canvas->arena, &points, trail_point(grid, now->waits.items[i].actor, points.items, points.count));
  bool stuck = !journey && grid->run->findings->status == TS_DEADLOCK && now->cycle == grid->run->last->cycle;
  draw_trail(canvas, points.items, points.count, journey ? points.count : now->cycle_start,
             stuck ? canvas->theme->alarm : canvas->theme->accent, is_cramped(grid));
}

// For cells that are too small to say where they are.
static void number_columns(ts_canvas *canvas, const ts_grid *grid) {
  enum { EVERY = 5 };
  for (int column = grid->low.column; column <= grid->high.column && grid->card.x < 44; column++) {
    ts_rect card = ts_card_at(grid, (ts_coord){column, grid->high.row});
    if (column % EVERY == 0)
      ts_label(canvas, (ts_rect){card.x, card.y - 16, 90, 14}, (ts_style){10, canvas->theme->faint},
               ts_format(canvas->arena, "%d,%d", column, grid->high.row));
  }
}

void ts_draw_array(ts_canvas *canvas, const ts_scene *scene, const ts_shown_run *run, ts_rect area) {
  ts_add_hit(canvas, area, (ts_hit){TS_HIT_ARRAY});
  ts_grid grid = ts_grid_of(scene, run, area);
  for (int column = grid.low.column; column <= grid.high.column; column++)
    for (int row = grid.low.row; row <= grid.high.row; row++)
      draw_tile(canvas, &grid, ts_tile_state_at(run->now, (ts_coord){column, row}));
  number_columns(canvas, &grid);
  if (!grid.low.row)
    draw_ddr(canvas, &grid);
  for (int i = 0; i < ts_tile_count(run->now->device); i++) {
    draw_sharing(canvas, &grid, &run->now->tiles[i]);
    draw_cascade(canvas, &grid, &run->now->tiles[i]);
  }
  ts_draw_routes(canvas, &grid);
  draw_trails(canvas, &grid);
}
