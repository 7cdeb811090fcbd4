// The viewer without a window, and the lessons.
#include "tests/common/program.h"
#include "tests/common/trial.h"
#include "tests/viz/shown.h"

#include <criterion/criterion.h>
#include <glob.h>

static ts_lesson open_lesson(shown *run, ts_arena *arena, const char *path, bool changed) {
  ts_lesson lesson;
  ts_diags diags = {0};
  cr_assert(ts_read_lesson(arena, path, &lesson, &diags), "%s", diags.list.items[0].message);
  const ts_source *design = ts_read_file(arena, lesson.design, &diags);
  design = changed ? ts_changed_design(arena, &lesson, design, &diags) : design;
  cr_assert(design, "%s", diags.list.items[0].message);
  ts_run_request request = {0};
  TS_EACH(cost, &lesson.costs[changed])
    TS_PUSH(arena, &request.costs, (ts_pair){cost->from, cost->to});
  shown_open(run, design->text, request, false);
  cr_assert(changed || ts_place_steps(&lesson, run->replay, &diags), "%s", diags.list.items[0].message);
  return lesson;
}

Test(lessons, each_plays_through_and_its_change_does_what_it_says) {
  static const struct {
    const char *name;
    double least, most; // the changed run's cycles over the first's
    ts_status status;

  } lessons[] = {{"locks", 0.5, 1},
                 {"double-buffering", 0.5, 0.9},
                 {"bd-chains", 1.05, 2},
                 {"strides", 0.95, 1.05},
                 {"routing", 0.95, 1.05},
                 {"packets", 0.95, 1.05},
                 {"broadcast-join", 0.4, 0.9},
                 {"deadlock", 1, 9, TS_DEADLOCK},
                 {"matmul", 1.02, 3}};
  glob_t found;
  cr_assert(!glob(TS_SOURCE_DIR "/lessons/*.json", 0, NULL, &found));
  cr_assert_eq(found.gl_pathc, TS_COUNT(lessons));
  globfree(&found);
  for (size_t i = 0; i < TS_COUNT(lessons); i++) {
    ts_arena arena = {0};
    const char *path = ts_format(&arena, TS_SOURCE_DIR "/lessons/%s.json", lessons[i].name);
    shown run, changed;
    ts_lesson lesson = open_lesson(&run, &arena, path, false);
    open_lesson(&changed, &arena, path, true);
    cr_assert_eq(run.showing.simulation.diags.status, lessons[i].status, "%s", path);
    cr_assert(lessons[i].status || !run.showing.simulation.diags.list.count, "%s warns", path);
    cr_assert_eq(changed.showing.simulation.diags.status, TS_OK, "%s", path);

    double ratio = (double)changed.replay->cycles / (double)run.replay->cycles;
    cr_expect(ratio >= lessons[i].least && ratio <= lessons[i].most, "%s: %g", path, ratio);
    ts_viewer_teach(&run.viewer, &lesson, 0);
    for (size_t step = 1; step < lesson.steps.count; step++) {
      ts_viewer_key(&run.viewer, 'n');
      while (run.viewer.scene.playing)
        ts_viewer_pass_time(&run.viewer, 1);
      cr_assert_eq(run.viewer.scene.caption.text, lesson.steps.items[step].text, "%s, step %zu", path, step + 1);
      cr_assert_eq(run.viewer.scene.cycle, lesson.steps.items[step].cycle);
      cr_assert(!lesson.steps.items[step].trigger.where.has_tile || run.viewer.scene.selection.focus.has_tile);
    }
    shown_close(&changed);
    shown_close(&run);
    ts_arena_free(&arena);
  }
}

static void click_on(shown *run, ts_actor_key key, ts_hit_kind panel) {
  TS_EACH(outer, &run->viewer.hits)
    TS_EACH(hit, &run->viewer.hits)
      if (outer->kind == panel && hit->kind == TS_HIT_SELECT && hit->selection.focus.actor == key &&
          ts_contains(outer->area, ts_middle(hit->area))) {
        ts_viewer_press(&run->viewer, (ts_point){hit->area.x + 3, hit->area.y + 8});
        ts_viewer_release(&run->viewer);
        shown_draw(run);
        return;
      }
  cr_assert_fail("the panel does not show it");
}

Test(viewer, a_deadlock_shows_its_cycle_and_each_view_selects) {
  ts_arena arena = {0};
  shown run;
  open_lesson(&run, &arena, TS_SOURCE_DIR "/lessons/deadlock.json", false);
  const ts_scene *scene = &run.viewer.scene;
  run.viewer.scene.interactive = true;
  ts_viewer_key(&run.viewer, TS_KEY_END);
  shown_draw(&run);
  const ts_moment *now = scene->runs[0].now;
  int cores = 0;
  for (size_t i = now->cycle_start; i < now->waits.count; i++)
    cores += now->waits.items[i].actor->kind == TS_ACTOR_CORE;
  cr_assert_eq(cores, 3);

  ts_actor_key window = ts_tile_state_at(now, (ts_coord){1, 2})->core->key;
  const ts_hit_kind panels[] = {TS_HIT_ARRAY, TS_HIT_LANES};
  for (size_t i = 0; i < TS_COUNT(panels); i++) {
    ts_viewer_key(&run.viewer, TS_KEY_ESCAPE);
    shown_draw(&run);
    click_on(&run, window, panels[i]);
    cr_assert_eq(scene->selection.focus.actor, window);
  }
  assert_says(scene->runs[0].now->waits.items[0].text, "waits for 3 objects of @long");
  click_on(&run, window, TS_HIT_SOURCE);
  cr_assert_eq(scene->selection.loc.line, ts_actor_state_of(scene->runs[0].now, window)->loc.line);
  ts_viewer_key(&run.viewer, 'j');
  cr_assert(ts_is_tile_selected(scene, (ts_coord){0, 2}));
  shown_close(&run);
  ts_arena_free(&arena);
}

Test(viewer, any_input_leaves_a_scene_that_can_be_drawn) {
  enum { ACTIONS = 90 };
  static const int keys[] = {' ', 'b',         ',',          '.',       'j',         'f',        '+',
                             '-', '0',         'g',          's',       't',         'c',        'n',
                             'p', TS_KEY_LEFT, TS_KEY_RIGHT, TS_KEY_UP, TS_KEY_HOME, TS_KEY_END, TS_KEY_ESCAPE};
  ts_arena arena = {0};
  shown run, changed;
  ts_lesson lesson = open_lesson(&run, &arena, TS_SOURCE_DIR "/lessons/broadcast-join.json", false);
  open_lesson(&changed, &arena, TS_SOURCE_DIR "/lessons/deadlock.json", false);
  ts_viewer *viewer = &run.viewer;
  ts_viewer_add(viewer, changed.replay,
                (ts_shown_run){"not UTF-8: \xff\xc3", &changed.source, &changed.showing.simulation.diags, 1000});
  cr_assert(ts_viewer_catch_up(viewer, 0, &(ts_diags){0}));
  ts_viewer_teach(viewer, &lesson, 0);
  viewer->scene.interactive = true;
  uint64_t random = 7;
  for (int i = 0; i < ACTIONS; i++) {
    shown_draw(&run);
    ts_viewer_press(viewer, (ts_point){(double)(ts_random(&random) % 1000), (double)(ts_random(&random) % 640)});
    ts_viewer_move(viewer, (ts_point){viewer->pointer.x + (i % 4 ? 0 : 90), viewer->pointer.y});
    ts_viewer_release(viewer);
    ts_viewer_wheel(viewer, (double)(ts_random(&random) % 21) - 8);
    ts_viewer_key(viewer, keys[ts_random(&random) % TS_COUNT(keys)]);
    ts_viewer_pass_time(viewer, 0.5);
    const ts_scene *scene = &viewer->scene;
    cr_assert(scene->from < scene->to && scene->to <= scene->cycles && scene->cycle <= scene->cycles);
  }
  shown_close(&changed);
  shown_close(&run);
  ts_arena_free(&arena);
}
