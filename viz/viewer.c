#include "viz/viewer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void ts_viewer_show_runs(ts_viewer *viewer, int count) {
  ts_scene *scene = &viewer->scene;
  scene->run_count = count;
  scene->journey = scene->inspected < count ? scene->journey : NULL;
  scene->inspected = TS_MIN(scene->inspected, count - 1);
  scene->cycles = TS_MAX(viewer->replays[0]->cycles, viewer->replays[count - 1]->cycles);
  scene->from = 0;
  scene->to = scene->cycles;
  scene->cycle = TS_MIN(scene->cycle, scene->cycles);
}

void ts_viewer_add(ts_viewer *viewer, ts_replay *replay, ts_shown_run facts) {
  ts_scene *scene = &viewer->scene;
  viewer->findings[viewer->replay_count] = facts.findings;
  scene->runs[viewer->replay_count] = facts;
  viewer->replays[viewer->replay_count++] = replay;
  ts_viewer_show_runs(viewer, viewer->replay_count);
  scene->camera.zoom = 1;
  scene->unfinished = true;
}

static void choose_speed(ts_scene *scene) {
  const double FIRST_SECONDS = 30, LONGEST_FIRST_SECONDS = 1500, FASTEST_FIRST_SPEED = 2048;
  scene->speed = ts_clamp(exp2(round(log2((double)scene->cycles / FIRST_SECONDS))), 8, FASTEST_FIRST_SPEED);
  while (scene->speed * LONGEST_FIRST_SECONDS < (double)scene->cycles)
    scene->speed *= 2;
}

// A timeline that shows all of the run grows with it.
static void take_edition(ts_viewer *viewer, int index) {
  static const ts_diags none;
  ts_scene *scene = &viewer->scene;
  ts_shown_run *run = &scene->runs[index];
  const ts_replay *replay = viewer->replays[index];
  viewer->editions[index] = replay->edition;
  viewer->fetched[index].valid = false;
  run->now = run->last = replay->last;
  run->visible = run->whole = replay->history;
  run->unfinished = !replay->complete;
  run->findings = replay->complete ? viewer->findings[index] : &none;
  ts_assign_fifo_colours(run);
  uint64_t from = scene->from, to = scene->to, before = scene->cycles;
  ts_viewer_show_runs(viewer, scene->run_count);
  if ((from || to < before) && to <= scene->cycles)
    scene->from = from, scene->to = to;
  if (!scene->interactive)
    choose_speed(scene);
  else if (ts_has_stopped(run))
    scene->notice = "The run has stopped before its end. End goes there, and the inspector says why.";
}

bool ts_viewer_catch_up(ts_viewer *viewer, double seconds, ts_diags *diags) {
  viewer->scene.unfinished = false;
  for (int i = 0; i < viewer->replay_count; i++) {
    if (!ts_replay_survey(viewer->replays[i], seconds / viewer->replay_count, diags))
      return false;
    if (viewer->editions[i] != viewer->replays[i]->edition)
      take_edition(viewer, i);
    viewer->scene.unfinished |= !viewer->replays[i]->complete;
  }
  return true;
}

bool ts_viewer_wait_for(ts_viewer *viewer, uint64_t cycle, ts_diags *diags) {
  const double TURN_SECONDS = 0.004;
  for (int i = 0; i < viewer->replay_count; i++)
    while (!viewer->replays[i]->complete && viewer->replays[i]->cycles < cycle)
      if (!ts_viewer_catch_up(viewer, TURN_SECONDS, diags))
        return false;
  return true;
}

void ts_viewer_close(ts_viewer *viewer) {
  for (int run = 0; run < viewer->replay_count; run++) {
    cairo_surface_destroy(viewer->scene.runs[run].lanes.surface);
    ts_arena_free(&viewer->scene.runs[run].arena);
  }
  ts_arena_free(&viewer->frame);
}

void ts_viewer_choose(ts_viewer *viewer, ts_selection selection) {
  ts_scene *scene = &viewer->scene;
  scene->source_scroll = 0;
  if (!scene->journey)
    scene->inspector_scroll = 0;
  scene->selection = selection;
}

static void select_by(ts_viewer *viewer, ts_focus where, const char *fifo, bool core) {
  const ts_moment *last = viewer->replays[0]->last;
  ts_selection selection = {0};
  if (where.has_tile && ts_device_contains(last->device, where.tile))
    selection = ts_select_tile(ts_tile_state_at(last, where.tile)).selection;
  TS_EACH(symbol, &last->config->symbols)
    if (!selection.fifo && ts_same_name(symbol->fifo, fifo) && !where.has_tile)
      selection = (ts_selection){{true, {symbol->col, symbol->row}}, symbol->fifo};
  TS_EACH(actor, &last->actors)
    if (!core && actor->kind == TS_ACTOR_CHANNEL && ts_same_name(actor->fifo, fifo) &&
        (where.has_tile ? ts_coord_equal(actor->at, where.tile) : actor->direction == TS_MM2S))
      selection = ts_select_actor(actor).selection;
  ts_viewer_choose(viewer, selection);
}

bool ts_viewer_select(ts_viewer *viewer, const char *name) {
  char *comma, *end = NULL;
  long column = strtol(name, &comma, 10), row = comma > name && *comma == ',' ? strtol(comma + 1, &end, 10) : 0;
  bool is_tile = end && end > comma + 1 && !*end && column == (int)column && row == (int)row;
  select_by(viewer, (ts_focus){is_tile, {(int)column, (int)row}}, name + (*name == '@'), false);
  return viewer->scene.selection.focus.has_tile;
}

bool ts_viewer_follow(ts_viewer *viewer) {
  ts_scene *scene = &viewer->scene;
  ts_replay *replay = viewer->replays[scene->inspected];
  const ts_journey *journey = ts_replay_follow(replay, TS_MIN(scene->cycle, replay->cycles), scene->selection.fifo);
  scene->journey = journey && journey->stops.count ? journey : NULL;
  scene->inspector_scroll = 0;
  return scene->journey;
}

static void show_step(ts_viewer *viewer, size_t index) {
  const ts_lesson *lesson = viewer->lesson;
  const ts_lesson_step *step = &lesson->steps.items[viewer->step = index];
  viewer->scene.caption = (ts_caption){lesson->title, step->text, index + 1, lesson->steps.count, lesson->change};
  viewer->scene.journey = NULL;
  // A sequence is slow to start, which would leave little of the timeline for what the lesson is about.
  uint64_t action = index ? lesson->steps.items[1].cycle : 0;
  viewer->scene.to = viewer->scene.cycles;
  viewer->scene.from = action - TS_MIN(action, (viewer->scene.to - action) / 4 + 200);
  select_by(viewer, step->trigger.where, step->trigger.name, step->trigger.cores_only);
  if (step->follows) {
    viewer->scene.inspected = 0;
    viewer->scene.journey = ts_replay_follow(viewer->replays[0], 0, step->trigger.name);
  }
}

void ts_viewer_teach(ts_viewer *viewer, const ts_lesson *lesson, size_t step) {
  if (!viewer->lesson)
    ts_viewer_show_runs(viewer, 1);
  viewer->lesson = lesson;
  viewer->scene.playing = false;
  ts_viewer_seek(viewer, lesson->steps.items[step].cycle);
  show_step(viewer, step);
}

void ts_viewer_seek(ts_viewer *viewer, uint64_t cycle) {
  ts_scene *scene = &viewer->scene;
  scene->cycle = cycle = TS_MIN(cycle, scene->cycles);
  scene->summary = false;
  uint64_t span = scene->to - scene->from;
  if (cycle < scene->from || cycle > scene->to) {
    scene->from = TS_MIN(cycle - TS_MIN(cycle, span / 2), scene->cycles - span);
    scene->to = scene->from + span;
  }
  if (!viewer->lesson)
    return;
  const ts_lesson_step *steps = viewer->lesson->steps.items;
  size_t step = viewer->step;
  while (step && steps[step].cycle > cycle)
    step--;
  while (step + 1 < viewer->lesson->steps.count && steps[step].cycle < cycle && steps[step + 1].cycle <= cycle)
    step++;
  if (step != viewer->step)
    show_step(viewer, step);
}

void ts_viewer_pass_time(ts_viewer *viewer, double seconds) {
  const double MARK_PIXELS_A_SECOND = 60;
  ts_scene *scene = &viewer->scene;
  if (!scene->playing)
    return;
  viewer->part_cycle += seconds * (viewer->lesson_speed ? viewer->lesson_speed : scene->speed);
  uint64_t cycles = (uint64_t)viewer->part_cycle, goal = scene->backwards ? 0 : scene->cycles;
  viewer->part_cycle -= (double)cycles;
  scene->phase += seconds * (scene->backwards ? -MARK_PIXELS_A_SECOND : MARK_PIXELS_A_SECOND);
  for (size_t i = viewer->lesson && !scene->backwards ? viewer->lesson->steps.count : 0; i--;)
    goal = viewer->lesson->steps.items[i].cycle > scene->cycle ? viewer->lesson->steps.items[i].cycle : goal;
  ts_viewer_seek(viewer,
                 scene->backwards ? scene->cycle - TS_MIN(cycles, scene->cycle) : TS_MIN(scene->cycle + cycles, goal));
  scene->playing = scene->cycle != goal || (scene->unfinished && !scene->backwards);
}

static bool is_same_focus(ts_focus a, ts_focus b) {
  return a.has_tile == b.has_tile && ts_coord_equal(a.tile, b.tile) && a.actor == b.actor && a.deadlock == b.deadlock;
}

static bool fetch(ts_viewer *viewer, int index) {
  ts_scene *scene = &viewer->scene;
  ts_shown_run *run = &scene->runs[index];
  ts_replay *replay = viewer->replays[index];
  __typeof__(*viewer->fetched) *have = &viewer->fetched[index];
  uint64_t cycle = scene->summary ? replay->cycles : TS_MIN(scene->cycle, replay->cycles);
  ts_focus focus = scene->selection.focus;
  focus.actor = scene->summary ? 0 : focus.actor; // a summary has no present to wait in
  focus.deadlock = run->findings->status == TS_DEADLOCK && cycle == replay->cycles;
  if (!have->valid || have->cycle != cycle || !is_same_focus(have->focus, focus))
    run->now = ts_replay_look(replay, cycle, focus);
  if (!have->valid || have->from != scene->from || have->to != scene->to)
    run->visible = ts_replay_history(replay, TS_MIN(scene->from, replay->cycles), TS_MIN(scene->to, replay->cycles));
  *have = (__typeof__(*have)){run->now != NULL, cycle, scene->from, scene->to, focus};
  return run->now;
}

bool ts_viewer_draw(ts_viewer *viewer, cairo_t *cairo, ts_point size, double scale, ts_diags *diags) {
  ts_scene *scene = &viewer->scene;
  for (int run = 0; run < scene->run_count; run++)
    if (!fetch(viewer, run))
      return ts_limit(diags, TS_NOWHERE,
                      "cycle %" PRIu64 " could not be replayed: the system is short of memory or processes",
                      scene->cycle);
  ts_arena_free(&viewer->frame);
  ts_canvas canvas = {cairo, scene->dark ? &ts_dark_theme : &ts_light_theme, scale, &viewer->frame};
  cairo_save(cairo);
  ts_draw_frame(&canvas, scene, size);
  cairo_restore(cairo);
  viewer->hits = canvas.hits;
  return !cairo_status(cairo) ||
         ts_limit(diags, TS_NOWHERE, "cannot draw: %s", cairo_status_to_string(cairo_status(cairo)));
}

const char *ts_viewer_status(ts_viewer *viewer) {
  const ts_scene *scene = &viewer->scene;
  ts_text text = {&viewer->frame};
  ts_putf(&text, "%s, cycle %" PRIu64 " of %" PRIu64,
          scene->caption.title ? scene->caption.title : scene->runs[0].title, scene->cycle, scene->cycles);
  if (scene->unfinished)
    ts_put(&text, " so far");
  if (scene->selection.focus.has_tile)
    ts_putf(&text, ", tile (%d, %d)", scene->selection.focus.tile.column, scene->selection.focus.tile.row);
  if (scene->playing)
    ts_put(&text, ", playing");
  ts_put(&text, " - tilesim");
  return text.items;
}
