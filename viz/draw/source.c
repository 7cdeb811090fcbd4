// The design's text, at the line of what is selected. A line that a core or the sequence is at carries its mark.
#include "viz/draw/scene.h"

#include <math.h>

static const double LINE_HEIGHT = 15;

static ts_loc selected_loc(const ts_scene *scene, const ts_shown_run *run) {
  const ts_selection *selection = &scene->selection;
  const ts_actor_state *actor = ts_actor_state_of(run->now, selection->focus.actor);
  if (selection->loc.source)
    return selection->loc;
  if (actor && actor->loc.source)
    return actor->loc;
  TS_EACH(symbol, &run->now->config->symbols)
    if (selection->fifo ? ts_same_name(symbol->fifo, selection->fifo)
                        : ts_is_tile_selected(scene, (ts_coord){symbol->col, symbol->row}))
      return symbol->loc;
  TS_EACH(finding, &run->findings->list)
    if (finding->loc.source)
      return finding->loc;
  return TS_NOWHERE;
}

static uint32_t first_line_of_interest(const ts_shown_run *run) {
  uint32_t first = UINT32_MAX;
  TS_EACH(symbol, &run->now->config->symbols)
    first = symbol->loc.source == run->source ? TS_MIN(first, symbol->loc.line) : first;
  return first == UINT32_MAX ? 1 : first;
}

static ts_hit owner_of_line(const ts_shown_run *run, ts_loc line) {
  ts_hit hit = {TS_HIT_SELECT};
  TS_EACH(symbol, &run->now->config->symbols)
    if (symbol->loc.source == line.source && symbol->loc.line == line.line && symbol->kind != TS_SYMBOL_EXTERNAL) {
      hit = ts_select_tile(ts_tile_state_at(run->now, (ts_coord){symbol->col, symbol->row}));
      hit.selection.fifo = symbol->fifo;
      break;
    }
  TS_EACH(actor, &run->now->actors)
    if (actor->loc.source == line.source && actor->loc.line == line.line) {
      hit = ts_select_actor(actor);
      break;
    }
  hit.selection.loc = line;
  return hit;
}

static void draw_line(ts_canvas *canvas, const ts_scene *scene, const ts_shown_run *run, ts_rect place, ts_loc loc,
                      const char *text) {
  const ts_theme *theme = canvas->theme;
  if (scene->interactive)
    ts_add_hit(canvas, place, owner_of_line(run, loc));
  ts_label(canvas, ts_cut_left(&place, 36), (ts_style){10, theme->faint, TS_MONO, TS_RIGHT},
           ts_format(canvas->arena, "%u", loc.line));
  ts_point margin = ts_middle(ts_cut_left(&place, 16));
  TS_EACH(actor, &run->now->actors)
    if (actor->kind != TS_ACTOR_CHANNEL && actor->mood != TS_MOOD_IDLE && actor->loc.source == loc.source &&
        actor->loc.line == loc.line && !scene->summary) {
      ts_mood_mark(canvas, margin, 8, actor->mood);
      break;
    }
  size_t indent = strspn(text, " \t");
  ts_cut_left(&place, fmin(3.0 * (double)indent, 48));
  ts_label(canvas, place, (ts_style){10, strncmp(text + indent, "//", 2) == 0 ? theme->faint : theme->ink, TS_MONO},
           text + indent);
}

void ts_draw_source(ts_canvas *canvas, ts_scene *scene, ts_rect area) {
  const ts_shown_run *run = &scene->runs[scene->inspected];
  const ts_source *source = run->source;
  area = ts_panel(canvas, area, "Source");
  ts_add_hit(canvas, area, (ts_hit){TS_HIT_SOURCE});
  ts_loc marked = selected_loc(scene, run);
  marked.line = marked.source == source ? marked.line : 0;
  double rows = floor(area.h / LINE_HEIGHT), lines = 1;
  for (const char *at = source->text; (at = strchr(at, '\n')); at++)
    lines++;
  double anchor = marked.line ? marked.line - floor(rows / 2) : first_line_of_interest(run) - 1.0;
  double first = ts_clamp(anchor + scene->source_scroll, 1, fmax(lines - rows, 1));
  scene->source_scroll = ts_clamp(scene->source_scroll, fmin(first - anchor, 0), fmax(first - anchor, 0));
  const char *at = source->text;
  for (uint32_t line = 1; at && area.h >= LINE_HEIGHT; line++) {
    if (line >= first) {
      ts_rect place = ts_cut_top(&area, LINE_HEIGHT);
      if (line == marked.line)
        ts_fill(canvas, place, ts_mix(canvas->theme->panel, canvas->theme->accent, 0.16));
      draw_line(canvas, scene, run, place, (ts_loc){source, line}, ts_strndup(canvas->arena, at, strcspn(at, "\r\n")));
    }
    at = strchr(at, '\n');
    at += at != NULL;
  }
}
