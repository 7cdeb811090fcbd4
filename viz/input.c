#include "viz/viewer.h"

#include <math.h>

static void go_to(ts_viewer *viewer, uint64_t cycle) {
  viewer->scene.playing = false;
  viewer->scene.phase += cycle > viewer->scene.cycle ? 3 : -3;
  ts_viewer_seek(viewer, cycle);
}

static void play(ts_viewer *viewer, bool backwards) {
  ts_scene *scene = &viewer->scene;
  if (!scene->playing && !backwards && scene->cycle == scene->cycles && !scene->unfinished)
    ts_viewer_seek(viewer, 0);
  scene->playing = !scene->playing || (backwards && !scene->backwards);
  scene->backwards = backwards;
  viewer->lesson_speed = 0;
}

static uint64_t nearest_stop(const ts_journey *journey, uint64_t cycle, bool forwards) {
  uint64_t found = TS_NEVER;
  TS_EACH(stop, &journey->stops)
    if (forwards ? stop->cycle > cycle && found == TS_NEVER : stop->cycle < cycle)
      found = stop->cycle;
  return found;
}

static void step_by_event(ts_viewer *viewer, bool forwards) {
  ts_scene *scene = &viewer->scene;
  ts_replay *replay = viewer->replays[scene->inspected];
  ts_event_filter filter = {1u << TS_EVENT_ACTIVITY | 1u << TS_EVENT_ACQUIRE | 1u << TS_EVENT_RELEASE |
                                1u << TS_EVENT_BD_START | 1u << TS_EVENT_BD_END | 1u << TS_EVENT_CONTROLLER_OP,
                            scene->selection.focus};
  uint64_t now = TS_MIN(scene->cycle, replay->cycles);
  uint64_t cycle = scene->journey ? nearest_stop(scene->journey, now, forwards)
                   : forwards     ? ts_replay_next(replay, TS_MAX(now, 1), &filter)
                                  : ts_replay_previous(replay, now, &filter);
  if (cycle == TS_NEVER)
    scene->notice = forwards ? "There is no later event." : "There is no earlier event.";
  else
    go_to(viewer, cycle);
}

static void jump_to_culprit(ts_viewer *viewer) {
  const ts_moment *now = viewer->scene.runs[viewer->scene.inspected].now;
  if (now->waits.count > 1)
    ts_viewer_choose(viewer, ts_select_actor(now->waits.items[1].actor).selection);
  else
    viewer->scene.notice = "Select something that waits for another, and j goes to that one.";
}

static void follow(ts_viewer *viewer) {
  if (ts_viewer_follow(viewer))
    go_to(viewer, viewer->scene.journey->stops.items[0].cycle);
  else
    viewer->scene.notice = "No DMA sends such an object after this cycle. Go back, or select another fifo.";
}

// The way to the next step is played, in a few seconds whatever its length.
static void next_step(ts_viewer *viewer) {
  const double SECONDS = 2.5, SLOWEST = 12;
  ts_scene *scene = &viewer->scene;
  if (viewer->step + 1 == viewer->lesson->steps.count) {
    scene->notice = "That was the last step. Press c to try the change.";
    return;
  }
  uint64_t goal = viewer->lesson->steps.items[viewer->step + 1].cycle;
  if (scene->playing || goal <= scene->cycle) {
    ts_viewer_teach(viewer, viewer->lesson, viewer->step + 1);
    return;
  }
  play(viewer, false);
  viewer->lesson_speed = fmax((double)(goal - scene->cycle) / SECONDS, SLOWEST);
}

static void zoom_array(ts_scene *scene, double factor, ts_point from_middle) {
  const double CLOSEST = 40;
  ts_camera *camera = &scene->camera;
  factor = ts_clamp(camera->zoom * factor, 1, CLOSEST) / camera->zoom;
  camera->zoom *= factor;
  camera->shift = (ts_point){from_middle.x + (camera->shift.x - from_middle.x) * factor,
                             from_middle.y + (camera->shift.y - from_middle.y) * factor};
  if (camera->zoom < 1.01)
    *camera = (ts_camera){1};
}

static void zoom_time(ts_scene *scene, double factor, double share) {
  const double SHORTEST_SPAN = 20;
  double span = (double)(scene->to - scene->from), pivot = (double)scene->from + share * span;
  span = round(fmin(fmax(span / factor, SHORTEST_SPAN), (double)scene->cycles));
  scene->from = (uint64_t)ts_clamp(round(pivot - share * span), 0, (double)scene->cycles - span);
  scene->to = scene->from + (uint64_t)span;
}

void ts_viewer_key(ts_viewer *viewer, int key) {
  const double FASTEST = 1 << 30;
  ts_scene *scene = &viewer->scene;
  scene->notice = NULL;
  switch (key) {
  case ' ':
  case 'b': play(viewer, key == 'b'); break;
  case TS_KEY_UP: scene->speed = fmin(2 * scene->speed, FASTEST); break;
  case TS_KEY_DOWN: scene->speed = fmax(scene->speed / 2, 1); break;
  case TS_KEY_LEFT: go_to(viewer, scene->cycle - (scene->cycle > 0)); break;
  case TS_KEY_RIGHT: go_to(viewer, scene->cycle + 1); break;
  case TS_KEY_HOME: go_to(viewer, 0); break;
  case TS_KEY_END: go_to(viewer, scene->cycles); break;
  case ',':
  case '.': step_by_event(viewer, key == '.'); break;
  case 'j': jump_to_culprit(viewer); break;
  case 'f': follow(viewer); break;
  case TS_KEY_ESCAPE:
    if (!scene->help) {
      scene->journey = NULL;
      ts_viewer_choose(viewer, (ts_selection){0});
    }
    scene->help = false;
    break;
  case '+':
  case '=':
  case '-': zoom_array(scene, key == '-' ? 1 / M_SQRT2 : M_SQRT2, (ts_point){0}); break;
  case '0':
    scene->camera = (ts_camera){1};
    scene->lane_scroll = 0;
    ts_viewer_show_runs(viewer, scene->run_count);
    break;
  case 'g':
    scene->layout = scene->layout == TS_LAYOUT_BOTH       ? TS_LAYOUT_DATAFLOW
                    : scene->layout == TS_LAYOUT_DATAFLOW ? TS_LAYOUT_ARRAY
                                                          : TS_LAYOUT_BOTH;
    break;
  case 's':
    scene->summary = !scene->summary;
    scene->playing = false;
    break;
  case 't': scene->dark = !scene->dark; break;
  case 'h':
  case '?': scene->help = !scene->help; break;
  case 'c':
    ts_viewer_show_runs(viewer, scene->run_count == 1 ? viewer->replay_count : 1);
    scene->journey = NULL;
    scene->inspected = scene->run_count - 1;
    scene->notice = viewer->replay_count == 1 ? "There is no variant to show; --versus names one." : NULL;
    break;
  case 'n':
    if (viewer->lesson)
      next_step(viewer);
    break;
  case 'p':
    if (viewer->lesson)
      ts_viewer_teach(viewer, viewer->lesson, viewer->step - (viewer->step > 0));
    break;
  case 'q': viewer->quit = true; break;
  default: break;
  }
}

// The last drawn of the panels, or of the things in them, that lies under the pointer.
static ts_hit hit_under(const ts_viewer *viewer, bool panel) {
  for (size_t i = viewer->hits.count; i--;) {
    const ts_hit *hit = &viewer->hits.items[i];
    if (ts_contains(hit->area, viewer->pointer) && (hit->kind == TS_HIT_KEY || (hit->kind >= TS_HIT_ARRAY) == panel))
      return *hit;
  }
  return (ts_hit){TS_HIT_SELECT, .run = viewer->scene.inspected};
}

static void scrub(ts_viewer *viewer) {
  const ts_scene *scene = &viewer->scene;
  double share = ts_clamp((viewer->pointer.x - viewer->held.area.x) / viewer->held.area.w, 0, 1);
  go_to(viewer, scene->from + (uint64_t)round(share * (double)(scene->to - scene->from)));
}

void ts_viewer_press(ts_viewer *viewer, ts_point at) {
  viewer->pressed_at = viewer->pointer = at;
  viewer->pressed = true;
  viewer->dragged = false;
  viewer->scene.notice = NULL;
  viewer->held = hit_under(viewer, true);
  if (viewer->held.kind == TS_HIT_TIME)
    scrub(viewer);
}

void ts_viewer_move(ts_viewer *viewer, ts_point to) {
  const double SLACK = 4;
  ts_point from = viewer->pointer;
  viewer->pointer = to;
  if (!viewer->pressed)
    return;
  viewer->dragged |= hypot(to.x - viewer->pressed_at.x, to.y - viewer->pressed_at.y) > SLACK;
  if (viewer->held.kind == TS_HIT_TIME) {
    scrub(viewer);
  } else if (viewer->held.kind == TS_HIT_ARRAY && viewer->dragged) {
    viewer->scene.camera.shift.x += to.x - from.x;
    viewer->scene.camera.shift.y += to.y - from.y;
  }
}

void ts_viewer_release(ts_viewer *viewer) {
  ts_scene *scene = &viewer->scene;
  bool clicked = viewer->pressed && !viewer->dragged && viewer->held.kind != TS_HIT_TIME;
  viewer->pressed = false;
  ts_hit hit = hit_under(viewer, false);
  if (!clicked || (hit.area.w == 0 && viewer->held.kind != TS_HIT_ARRAY))
    return;
  if (hit.kind == TS_HIT_KEY) {
    ts_viewer_key(viewer, hit.key);
    return;
  }
  if (hit.kind == TS_HIT_STOP)
    go_to(viewer, hit.cycle);
  scene->journey = hit.run == scene->inspected ? scene->journey : NULL;
  scene->inspected = TS_MIN(hit.run, scene->run_count - 1);
  ts_viewer_choose(viewer, hit.selection);
}

void ts_viewer_wheel(ts_viewer *viewer, double notches) {
  const double ZOOM = 1.25, PIXELS = 39, LINES = 3;
  ts_scene *scene = &viewer->scene;
  ts_hit panel = hit_under(viewer, true);
  ts_point at = viewer->pointer, middle = ts_middle(panel.area);
  switch (panel.kind) {
  case TS_HIT_ARRAY: zoom_array(scene, pow(ZOOM, notches), (ts_point){at.x - middle.x, at.y - middle.y}); break;
  case TS_HIT_TIME: zoom_time(scene, pow(ZOOM, notches), (at.x - panel.area.x) / panel.area.w); break;
  case TS_HIT_LANES: scene->lane_scroll = fmax(scene->lane_scroll - PIXELS * notches, 0); break;
  case TS_HIT_INSPECTOR: scene->inspector_scroll = fmax(scene->inspector_scroll - PIXELS * notches, 0); break;
  case TS_HIT_SOURCE: scene->source_scroll -= round(LINES * notches); break;
  default: break;
  }
}
