// All that one frame shows, and the views that draw it. Every view marks the same selection.
#pragma once

#include "viz/draw/canvas.h"

// Keys are their characters, or one of these.
enum {
  TS_KEY_ESCAPE = 27,
  TS_KEY_LEFT = 256,
  TS_KEY_RIGHT,
  TS_KEY_UP,
  TS_KEY_DOWN,
  TS_KEY_HOME,
  TS_KEY_END,
};

// The timeline's bars, which are kept from frame to frame.
typedef struct ts_lane_picture {
  cairo_surface_t *surface;
  uint64_t made_for; // a hash of what they depend on
} ts_lane_picture;

typedef struct ts_shown_run {
  const char *title;
  const ts_source *source; // or NULL
  const ts_diags *findings;
  double clock_mhz;
  const ts_moment *now, *last;
  const ts_history *whole, *visible;
  bool unfinished; // `last` and `whole` are of the part that has been computed
  ts_arena arena;  // of the colours
  ts_map colours;  // from a fifo's name to its place in the palette, plus one
  ts_lane_picture lanes;
} ts_shown_run;

static inline bool ts_has_stopped(const ts_shown_run *run) { // before its end
  return ts_failed(run->findings) && run->findings->status != TS_MISMATCH;
}

typedef struct ts_camera {
  double zoom;    // 1 fits all that is used
  ts_point shift; // in pixels
} ts_camera;

typedef struct ts_caption {
  const char *title, *text;
  size_t number, count;
  const char *change; // what the reader may try
} ts_caption;

typedef struct ts_scene {
  ts_shown_run runs[2];
  int run_count, inspected;
  uint64_t cycle, cycles;
  bool unfinished;   // some run is still being computed, so `cycles` may grow
  uint64_t from, to; // the timeline's span
  bool playing, backwards;
  double speed; // cycles a second
  double phase; // how far the marks on moving streams have travelled, in pixels
  bool summary; // shares of the whole run in place of the present
  bool interactive, help, dark;
  enum { TS_LAYOUT_FITTING, TS_LAYOUT_ARRAY, TS_LAYOUT_BOTH, TS_LAYOUT_DATAFLOW } layout;
  ts_selection selection;
  ts_camera camera;
  double lane_scroll, inspector_scroll, source_scroll;
  const ts_journey *journey; // or NULL
  ts_caption caption;        // without a title, there is none
  const char *notice;        // or NULL
} ts_scene;

void ts_draw_frame(ts_canvas *canvas, ts_scene *scene, ts_point size);

// The views. Those that take the scene unqualified keep their scrolling within bounds.
void ts_draw_array(ts_canvas *canvas, const ts_scene *scene, const ts_shown_run *run, ts_rect area);
double ts_array_width_wanted(const ts_shown_run *run, double height);
void ts_draw_dataflow(ts_canvas *canvas, const ts_scene *scene, const ts_shown_run *run, ts_rect area);
void ts_draw_timeline(ts_canvas *canvas, ts_scene *scene, ts_rect area);
void ts_draw_inspector(ts_canvas *canvas, ts_scene *scene, ts_rect area);
void ts_draw_source(ts_canvas *canvas, ts_scene *scene, ts_rect area);
void ts_draw_walk(ts_canvas *canvas, ts_rect *column, const ts_chain_state *chain, ts_colour colour);

// scene.c: what the views share.
void ts_assign_fifo_colours(ts_shown_run *run);
const char *ts_run_length(ts_arena *arena, const ts_shown_run *run); // "Takes 1,200 cycles"
ts_colour ts_fifo_colour(const ts_canvas *canvas, const ts_shown_run *run, const char *fifo);
ts_colour ts_route_colour(const ts_canvas *canvas, const ts_shown_run *run, const ts_route *route);
void ts_draw_slot(ts_canvas *canvas, ts_rect area, const ts_buffer_slot *slot, ts_colour colour);
const char *ts_actor_title(ts_arena *arena, const ts_actor_state *actor);
double ts_share_in(const ts_shown_run *run, ts_actor_key actor, ts_mood mood); // of the whole run
ts_mood ts_shown_mood(const ts_scene *scene, const ts_shown_run *run, const ts_actor_state *actor);
const char *ts_row_fifo(const ts_row *row); // or NULL

ts_hit ts_select_actor(const ts_actor_state *actor);
ts_hit ts_select_tile(const ts_tile_state *tile);
ts_hit ts_select_row(const ts_tile_state *tile, const ts_row *row);
ts_hit ts_select_route(const ts_route *route);
bool ts_is_actor_selected(const ts_scene *scene, const ts_actor_state *actor);
bool ts_is_route_selected(const ts_scene *scene, const ts_route *route);
static inline bool ts_is_tile_selected(const ts_scene *scene, ts_coord at) {
  return scene->selection.focus.has_tile && ts_coord_equal(scene->selection.focus.tile, at);
}
