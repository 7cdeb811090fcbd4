// Where things lie in the array view. A cell holds a tile's card, its switch to the right, and below them the wires
// that run east and west:
//
//   ┌─ card ─────┐ │││
//   │ rows, ports├─┘││   Only the lanes that some route uses are given room.
//   └────────────┘  ││
//   ════════════════╪╪
#pragma once

#include "viz/draw/scene.h"

typedef struct ts_grid {
  const ts_scene *scene;
  const ts_shown_run *run;
  ts_coord low, high; // the corners of what is used
  ts_point origin, cell;
  uint32_t upright_lanes, level_lanes; // a bit each
  ts_point card;
} ts_grid;

ts_grid ts_grid_of(const ts_scene *scene, const ts_shown_run *run, ts_rect area);
ts_rect ts_cell_at(const ts_grid *grid, ts_coord at);
ts_rect ts_card_at(const ts_grid *grid, ts_coord at);
ts_rect ts_header_of(const ts_grid *grid, const ts_tile_state *tile);
ts_rect ts_row_of(const ts_grid *grid, const ts_tile_state *tile, size_t row);
ts_rect ts_switch_box_at(const ts_grid *grid, ts_coord at);
ts_rect ts_ddr_bar(const ts_grid *grid);
ts_point ts_port_point(const ts_grid *grid, ts_coord at, ts_port_side side, ts_port port);
ts_point ts_actor_point(const ts_grid *grid, const ts_actor_state *actor);
bool ts_is_tile_used(const ts_tile_state *tile);

void ts_draw_routes(ts_canvas *canvas, const ts_grid *grid); // wires.c
// One straight stretch of a stream, as the legend also draws it.
void ts_draw_wire(ts_canvas *canvas, ts_point from, ts_point to, double width, ts_colour colour, ts_mood mood,
                  double phase);
