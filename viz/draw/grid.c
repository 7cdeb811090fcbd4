#include "viz/draw/grid.h"

#include <math.h>

enum { LANES_EACH_WAY = 8 };
static const double WIDEST_CELL = 340, TALLEST_CELL = 190, DDR_HEIGHT = 34;

bool ts_is_tile_used(const ts_tile_state *tile) { return tile->core || tile->rows.count; }

static bool is_upright(ts_port port) { return port.bundle == TS_BUNDLE_NORTH || port.bundle == TS_BUNDLE_SOUTH; }
static bool is_level(ts_port port) { return port.bundle == TS_BUNDLE_EAST || port.bundle == TS_BUNDLE_WEST; }

// Words that go north or east take the first lanes.
static int lane_of(ts_port_side side, ts_port port) {
  bool onward = (port.bundle == TS_BUNDLE_NORTH || port.bundle == TS_BUNDLE_EAST) == (side == TS_MASTER);
  return port.channel % LANES_EACH_WAY + (onward ? 0 : LANES_EACH_WAY);
}

static void note_port(ts_grid *grid, ts_port_side side, ts_port port) {
  grid->upright_lanes |= (uint32_t)is_upright(port) << lane_of(side, port);
  grid->level_lanes |= (uint32_t)is_level(port) << lane_of(side, port);
}

static void cover(ts_grid *grid, const ts_moment *moment) {
  for (const ts_tile_state *tile = moment->tiles; tile < moment->tiles + ts_tile_count(moment->device); tile++)
    if (ts_is_tile_used(tile) || tile->routed) {
      grid->low = (ts_coord){TS_MIN(grid->low.column, tile->at.column), TS_MIN(grid->low.row, tile->at.row)};
      grid->high = (ts_coord){TS_MAX(grid->high.column, tile->at.column), TS_MAX(grid->high.row, tile->at.row)};
    }
  TS_EACH(route, &moment->routes)
    TS_EACH(hop, &route->hops) {
      note_port(grid, TS_SLAVE, hop->from);
      note_port(grid, TS_MASTER, hop->to);
    }
}

static ts_grid bounds_of(const ts_shown_run *run) {
  ts_grid grid = {NULL, run, {INT32_MAX, INT32_MAX}};
  cover(&grid, run->now);
  cover(&grid, run->last);
  grid.low = (ts_coord){TS_MIN(grid.low.column, grid.high.column), TS_MIN(grid.low.row, grid.high.row)};
  return grid;
}

double ts_array_width_wanted(const ts_shown_run *run, double height) {
  ts_grid grid = bounds_of(run);
  double cell = fmin(height / (grid.high.row - grid.low.row + 1), TALLEST_CELL);
  return (grid.high.column - grid.low.column + 1) *
             ts_clamp(2 * cell, 140 + 12.0 * __builtin_popcount(grid.upright_lanes), WIDEST_CELL) +
         40;
}

ts_grid ts_grid_of(const ts_scene *scene, const ts_shown_run *run, ts_rect area) {
  ts_grid grid = bounds_of(run);
  grid.scene = scene;
  area = ts_inset(area, 8);
  ts_cut_bottom(&area, grid.low.row ? 0 : DDR_HEIGHT);
  int columns = grid.high.column - grid.low.column + 1, rows = grid.high.row - grid.low.row + 1;
  ts_point fit = {fmin(area.w / columns, WIDEST_CELL), fmin(area.h / rows, TALLEST_CELL)};
  fit = (ts_point){fmax(fmin(fit.x, 3.6 * fit.y), 1), fmax(fmin(fit.y, 2.6 * fit.x), 1)};
  // Zooming in, a cell that was stretched to fit regains its proper shape.
  double zoom = scene->camera.zoom;
  grid.cell = (ts_point){fit.x * zoom, fmin(fit.y * zoom, fmax(fit.y, 0.7 * fit.x * zoom))};
  ts_point middle = ts_middle(area);
  grid.origin = (ts_point){middle.x - grid.cell.x * columns / 2 + scene->camera.shift.x,
                           middle.y - grid.cell.y * rows / 2 + scene->camera.shift.y * grid.cell.y / (fit.y * zoom)};
  int upright = __builtin_popcount(grid.upright_lanes), level = __builtin_popcount(grid.level_lanes);
  grid.card = (ts_point){grid.cell.x * (run->last->routes.count ? 0.82 - 0.02 * upright : 0.88),
                         grid.cell.y * (level ? 0.87 - 0.017 * level : 0.88)};
  return grid;
}

ts_rect ts_cell_at(const ts_grid *grid, ts_coord at) {
  return (ts_rect){grid->origin.x + (at.column - grid->low.column) * grid->cell.x,
                   grid->origin.y + (grid->high.row - at.row) * grid->cell.y, grid->cell.x, grid->cell.y};
}

ts_rect ts_card_at(const ts_grid *grid, ts_coord at) {
  ts_rect cell = ts_cell_at(grid, at);
  return (ts_rect){round(cell.x), round(cell.y + 0.03 * cell.h), round(grid->card.x), round(grid->card.y)};
}

ts_rect ts_header_of(const ts_grid *grid, const ts_tile_state *tile) {
  ts_rect card = ts_card_at(grid, tile->at);
  return ts_cut_top(&card, round(fmin(ts_clamp(0.24 * card.h, 13, 30), 0.5 * card.h)));
}

ts_rect ts_row_of(const ts_grid *grid, const ts_tile_state *tile, size_t row) {
  ts_rect body = ts_card_at(grid, tile->at);
  ts_cut_top(&body, ts_header_of(grid, tile).h);
  body = ts_inset(body, ts_clamp(fmin(body.h, body.w) / 22, 1, 6));
  double height = fmin(body.h / (double)TS_MAX(tile->rows.count, 1), 42);
  return (ts_rect){body.x, body.y + (double)row * height, body.w, height};
}

ts_rect ts_switch_box_at(const ts_grid *grid, ts_coord at) {
  ts_rect cell = ts_cell_at(grid, at);
  double left = grid->card.x + 0.035 * cell.w;
  return (ts_rect){cell.x + left, cell.y + 0.03 * cell.h, 0.97 * cell.w - left, 0.95 * cell.h};
}

ts_rect ts_ddr_bar(const ts_grid *grid) {
  ts_rect corner = ts_cell_at(grid, grid->low);
  return (ts_rect){corner.x, corner.y + corner.h + 8, corner.w * (grid->high.column - grid->low.column + 0.97),
                   DDR_HEIGHT - 8};
}

static double lane_share(uint32_t lanes, int lane) {
  return (__builtin_popcount(lanes & ((1u << lane) - 1)) + 0.75) / (__builtin_popcount(lanes) + 0.5);
}

ts_point ts_port_point(const ts_grid *grid, ts_coord at, ts_port_side side, ts_port port) {
  ts_rect cell = ts_cell_at(grid, at), box = ts_switch_box_at(grid, at), card = ts_card_at(grid, at);
  if (is_upright(port))
    return (ts_point){box.x + box.w * lane_share(grid->upright_lanes, lane_of(side, port)),
                      port.bundle == TS_BUNDLE_NORTH ? cell.y : cell.y + cell.h};
  if (is_level(port)) {
    double top = cell.y + 0.04 * cell.h + grid->card.y;
    return (ts_point){port.bundle == TS_BUNDLE_WEST ? cell.x : cell.x + cell.w,
                      top + (cell.y + cell.h - top) * lane_share(grid->level_lanes, lane_of(side, port))};
  }
  const ts_tile_state *tile = ts_tile_state_at(grid->run->now, at);
  TS_EACH(channel, &tile->channels)
    if (port.bundle == TS_BUNDLE_DMA && (*channel)->index == port.channel &&
        ((*channel)->direction == TS_MM2S) == (side == TS_SLAVE))
      return ts_actor_point(grid, *channel);
  ts_rect header = ts_header_of(grid, tile);
  return (ts_point){card.x + card.w, header.y + header.h * (side == TS_SLAVE ? 0.3 : 0.7)};
}

ts_point ts_actor_point(const ts_grid *grid, const ts_actor_state *actor) {
  if (actor->kind == TS_ACTOR_CONTROLLER)
    return (ts_point){ts_middle(ts_ddr_bar(grid)).x, ts_ddr_bar(grid).y};
  const ts_tile_state *tile = ts_tile_state_at(grid->run->now, actor->at);
  if (actor->kind == TS_ACTOR_CORE)
    return ts_middle(ts_header_of(grid, tile));
  if (actor->kind != TS_ACTOR_CHANNEL || actor->row < 0)
    return ts_middle(ts_switch_box_at(grid, actor->at));
  const ts_row *row = &tile->rows.items[actor->row];
  ts_rect strip = ts_row_of(grid, tile, actor->row), card = ts_card_at(grid, actor->at);
  size_t place = 0;
  while (row->channels.items[place] != actor)
    place++;
  return (ts_point){card.x + card.w, strip.y + strip.h * ((double)place + 0.5) / (double)row->channels.count};
}
