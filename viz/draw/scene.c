#include "viz/draw/scene.h"

#include <ctype.h>

static const char *family_of(ts_arena *arena, const char *name) {
  ts_text family = {arena};
  for (; *name; name++)
    if (!isdigit((unsigned char)*name) && *name != '_')
      ts_put_char(&family, *name);
  return ts_text_string(&family);
}

// Where there are more fifos than colours, those whose names differ only in their digits share one.
void ts_assign_fifo_colours(ts_shown_run *run) {
  ts_arena *arena = &run->arena;
  ts_arena_free(arena);
  run->colours = (ts_map){0};
  TS_VEC(const char *) all = {0}, distinct = {0};
  TS_EACH(config, &run->last->image->configs)
    TS_EACH(symbol, &config->symbols)
      TS_PUSH(arena, &all, symbol->fifo);
  TS_EACH(actor, &run->last->actors)
    TS_PUSH(arena, &all, actor->kind == TS_ACTOR_CHANNEL ? actor->fifo : NULL);
  TS_EACH(name, &all)
    if (*name && !ts_map_get_name(&run->colours, *name)) {
      *ts_map_slot_name(arena, &run->colours, *name) = run;
      TS_PUSH(arena, &distinct, *name);
    }
  ts_map families = {0};
  TS_EACH(name, &distinct) {
    void **place =
        ts_map_slot_name(arena, &families, distinct.count > TS_FIFO_COLOURS ? family_of(arena, *name) : *name);
    *place = *place ? *place : (void *)families.count;
    *ts_map_slot_name(arena, &run->colours, *name) = *place;
  }
}

const char *ts_run_length(ts_arena *arena, const ts_shown_run *run) {
  const char *verb = run->unfinished ? "Still running after" : ts_has_stopped(run) ? "Stops after" : "Takes";
  return ts_format(arena, "%s %s cycles", verb, ts_grouped(arena, run->last->cycle));
}

ts_colour ts_fifo_colour(const ts_canvas *canvas, const ts_shown_run *run, const char *fifo) {
  uintptr_t place = fifo ? (uintptr_t)ts_map_get_name(&run->colours, fifo) : 0;
  return place ? canvas->theme->fifos[(place - 1) % TS_FIFO_COLOURS] : canvas->theme->faint;
}

ts_colour ts_route_colour(const ts_canvas *canvas, const ts_shown_run *run, const ts_route *route) {
  return route->fifo ? ts_fifo_colour(canvas, run, route->fifo)
                     : canvas->theme->fifos[(route - run->now->routes.items) % TS_FIFO_COLOURS];
}

void ts_draw_slot(ts_canvas *canvas, ts_rect area, const ts_buffer_slot *slot, ts_colour colour) {
  const ts_theme *theme = canvas->theme;
  bool by_core = slot->owner && slot->owner->kind == TS_ACTOR_CORE;
  ts_colour owner = by_core ? theme->moods[TS_MOOD_WORKING] : colour;
  ts_rect inside = ts_inset(area, area.h < 5 || area.w < 5 ? 0 : slot->owner && area.h > 10 ? 2 : 1);
  ts_fill(canvas, area, slot->owner ? owner : theme->line);
  ts_fill(canvas, inside, theme->panel);
  ts_fill(canvas, (ts_rect){inside.x, inside.y, inside.w * slot->fill, inside.h}, ts_mix(theme->panel, owner, 0.5));
  if (slot->owner && area.w >= 10)
    ts_label(canvas, area, (ts_style){TS_MIN(area.h - 3, 11), theme->ink, TS_BOLD, TS_CENTRE},
             area.w < 78     ? by_core ? "C" : "D"
             : by_core       ? slot->written ? "core writes" : "core reads"
             : slot->written ? slot->owner->mood == TS_MOOD_STARVED ? "DMA waits" : "DMA fills"
                             : "DMA sends");
}

const char *ts_actor_title(ts_arena *arena, const ts_actor_state *actor) {
  if (actor->kind == TS_ACTOR_CONTROLLER)
    return "sequence";
  if (actor->kind != TS_ACTOR_CHANNEL)
    return ts_format(arena, "%s (%d, %d)", actor->kind == TS_ACTOR_CORE ? "core" : "switch", actor->at.column,
                     actor->at.row);
  return ts_format(arena, "(%d, %d) %s %d %s", actor->at.column, actor->at.row, ts_direction_name(actor->direction),
                   actor->index, actor->fifo ? actor->fifo : "");
}

double ts_share_in(const ts_shown_run *run, ts_actor_key actor, ts_mood mood) {
  const ts_lane *lane = ts_lane_of(run->whole, actor);
  return lane ? lane->total[mood] / (double)run->whole->to : 0;
}

ts_mood ts_shown_mood(const ts_scene *scene, const ts_shown_run *run, const ts_actor_state *actor) {
  if (!scene->summary)
    return actor->mood;
  ts_mood usual = TS_MOOD_WORKING;
  for (ts_mood mood = TS_MOOD_STARVED; mood < TS_MOOD_IDLE; mood++)
    usual = ts_share_in(run, actor->key, mood) > ts_share_in(run, actor->key, usual) ? mood : usual;
  return ts_share_in(run, actor->key, usual) > 0 ? usual : TS_MOOD_IDLE;
}

const char *ts_row_fifo(const ts_row *row) {
  if (row->slots.count && row->slots.items[0].buffer->fifo)
    return row->slots.items[0].buffer->fifo;
  return row->channels.count ? row->channels.items[0]->fifo : NULL;
}

ts_hit ts_select_actor(const ts_actor_state *actor) {
  return (ts_hit){TS_HIT_SELECT,
                  {{actor->kind != TS_ACTOR_CONTROLLER, actor->at, actor->key},
                   actor->kind == TS_ACTOR_CHANNEL ? actor->fifo : NULL}};
}

ts_hit ts_select_tile(const ts_tile_state *tile) {
  return tile->core ? ts_select_actor(tile->core) : (ts_hit){TS_HIT_SELECT, {{true, tile->at}}};
}

ts_hit ts_select_row(const ts_tile_state *tile, const ts_row *row) {
  ts_hit hit = row->channels.count ? ts_select_actor(row->channels.items[0]) : ts_select_tile(tile);
  hit.selection.fifo = ts_row_fifo(row);
  hit.selection.loc = row->slots.count ? row->slots.items[0].buffer->loc : TS_NOWHERE;
  return hit;
}

ts_hit ts_select_route(const ts_route *route) { return ts_select_actor(route->source); }

bool ts_is_actor_selected(const ts_scene *scene, const ts_actor_state *actor) {
  const ts_selection *selection = &scene->selection;
  if (actor->kind == TS_ACTOR_CHANNEL && ts_same_name(actor->fifo, selection->fifo))
    return true;
  return selection->focus.actor ? selection->focus.actor == actor->key : ts_is_tile_selected(scene, actor->at);
}

bool ts_is_route_selected(const ts_scene *scene, const ts_route *route) {
  bool selected = route->source->kind == TS_ACTOR_CHANNEL && ts_is_actor_selected(scene, route->source);
  TS_EACH(sink, &route->sinks)
    selected |= (*sink)->kind == TS_ACTOR_CHANNEL && ts_is_actor_selected(scene, *sink);
  return selected;
}
