#include "host/view/commands.h"

#include "host/cli/cli.h"
#include "host/cli/signals.h"
#include "host/view/showing.h"
#include "support/clock.h"
#include "viz/save.h"
#include "viz/window.h"

#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct session {
  ts_command_line line;
  ts_diags diags;
  ts_picture picture;
  ts_showing showings[2];
  ts_viewer viewer;
} session;

static bool read_picture(session *user) {
  enum { NARROWEST = 640, LOWEST = 400, LARGEST = 16384 };
  const ts_view_request *view = &user->line.view;
  char *size = ts_strdup(&user->line.arena, view->size ? view->size : "1440x900"), *times = strchr(size, 'x');
  int64_t width, height;
  if (times)
    *times = 0;
  if (!times || !ts_parse_integer(size, NARROWEST, LARGEST, &width) ||
      !ts_parse_integer(times + 1, LOWEST, LARGEST, &height))
    return ts_error(&user->diags, TS_NOWHERE, "--size takes WIDTHxHEIGHT, from %dx%d to %dx%d, not '%s'", NARROWEST,
                    LOWEST, LARGEST, LARGEST, view->size);
  if (view->scale && (view->scale < 0.5 || view->scale > 8))
    return ts_error(&user->diags, TS_NOWHERE, "--scale takes a number from 0.5 to 8");
  user->picture = (ts_picture){view->save, {(double)width, (double)height}, view->scale ? view->scale : 1};
  user->viewer.scene.dark = view->dark;
  if (view->until && !(view->save && ts_is_animation(&user->picture)))
    return ts_error(&user->diags, TS_NOWHERE, "--until goes with --save FILE.gif");
  return view->save ? ts_check_picture(&user->picture, &user->diags) : ts_check_display(&user->diags);
}

static bool keep_running(uint64_t cycle) {
  if (isatty(STDERR_FILENO))
    fprintf(stderr, "cycle %" PRIu64 "; Ctrl-C ends the run here\r", cycle);
  return !ts_interrupted();
}

static bool open_runs(session *user, const ts_run_request *requests, const char *const *titles, int count) {
  enum { SNAPSHOTS_FOR_A_FILE = 32 }; // which seeks only once
  for (int i = 0; i < count; i++) {
    ts_run_request request = requests[i];
    if (i && request.design == requests->design)
      request.text = user->showings->simulation.design.source;
    if ((count > 1 && !ts_check_repeatable(&request, "--versus", &user->diags)) ||
        !ts_showing_open(&user->showings[i], &request))
      return false;
  }
  ts_catch_interrupt();
  for (int i = 0; i < count; i++) {
    if (user->picture.path)
      user->showings[i].replay.most_snapshots = SNAPSHOTS_FOR_A_FILE;
    user->showings[i].go_on = keep_running;
    ts_showing_start(&user->showings[i], titles[i], &user->viewer);
  }
  return true;
}

static bool read_cycle(session *user, const char *option, const char *text, uint64_t lowest, uint64_t *cycle) {
  int64_t value, last = (int64_t)user->viewer.scene.cycles;
  if (text && !ts_parse_integer(text, (int64_t)lowest, last, &value))
    return ts_error(&user->diags, TS_NOWHERE,
                    "%s takes a cycle from %" PRIu64 " to this run's last, %" PRId64 ", not '%s'", option, lowest, last,
                    text);
  *cycle = text ? (uint64_t)value : *cycle;
  return true;
}

static void present(session *user) {
  ts_viewer *viewer = &user->viewer;
  user->picture.until = viewer->scene.cycles;
  signal(SIGINT, SIG_DFL); // which SDL takes to close the window
  if (!user->picture.path)
    ts_open_window(viewer, user->picture.size, user->picture.scale, &user->diags);
  else if (read_cycle(user, "--until", user->line.view.until, viewer->scene.cycle, &user->picture.until))
    ts_save_picture(viewer, &user->picture, &user->diags);
}

// The variant is another design, or the same one with another setting. Only the first run writes or compares files.
static ts_run_request variant_of(session *user) {
  ts_run_request variant = user->line.request;
  const char *versus = user->line.view.versus, *equals = strchr(versus, '=');
  variant.outputs = variant.expectations = (ts_pairs){0};
  variant.report = variant.trace = NULL;
  variant.settings.capacity = variant.settings.count;
  if (equals && access(versus, F_OK) != 0)
    TS_PUSH(&user->line.arena, &variant.settings,
            (ts_pair){ts_strndup(&user->line.arena, versus, equals - versus), equals + 1});
  else
    variant.design = versus;
  return variant;
}

static const char *short_name(const char *path) {
  const char *name = path;
  for (const char *at = path, *last = path; (at = strchr(at, '/')); last = ++at)
    name = last;
  return name;
}

// A window opens as soon as the cycle that it starts in has been computed.
static uint64_t cycles_needed(const ts_view_request *view) {
  int64_t at = 0;
  bool all = view->save || view->follow || (view->at && !ts_parse_integer(view->at, 0, INT64_MAX, &at));
  return all ? TS_NEVER : TS_MAX((uint64_t)at, 1);
}

static bool choose_moment(session *user) {
  const ts_view_request *view = &user->line.view;
  ts_viewer *viewer = &user->viewer;
  if (!ts_viewer_wait_for(viewer, cycles_needed(view), &user->diags))
    return false;
  bool still = view->save && !ts_is_animation(&user->picture);
  bool stopped = ts_has_stopped(viewer->scene.runs);
  uint64_t cycle = stopped && (still || !view->save) ? viewer->replays[0]->cycles : 0;
  if (!read_cycle(user, "--at", view->at, 0, &cycle))
    return false;
  if (view->select && !ts_viewer_select(viewer, view->select))
    return ts_error(&user->diags, TS_NOWHERE, "--select %s: the design has no such fifo or tile", view->select);
  ts_viewer_seek(viewer, view->follow && !view->at ? 0 : cycle);
  if (view->follow && !ts_viewer_follow(viewer))
    return ts_error(&user->diags, TS_NOWHERE, "--follow: no DMA sends such an object from cycle %" PRIu64 " on",
                    viewer->scene.cycle);
  if (view->follow && still)
    ts_viewer_seek(viewer, TS_LAST(&viewer->scene.journey->stops)->cycle);
  viewer->scene.summary = still && !view->at && !view->follow && !stopped;
  return true;
}

static void view(session *user) {
  const char *versus = user->line.view.versus;
  ts_run_request requests[] = {user->line.request, versus ? variant_of(user) : user->line.request};
  const char *titles[] = {short_name(requests[0].design), versus ? short_name(versus) : NULL};
  if (read_picture(user) && open_runs(user, requests, titles, versus ? 2 : 1) && choose_moment(user))
    present(user);
}

static int compare_orders(const void *left, const void *right) {
  return ((const ts_lesson *)left)->order - ((const ts_lesson *)right)->order;
}

static void list_lessons(session *user, const char *folder) {
  ts_arena *arena = &user->line.arena;
  glob_t found;
  if (glob(ts_format(arena, "%s/*.json", folder), 0, NULL, &found)) {
    ts_error(&user->diags, TS_NOWHERE, "there are no lessons in %s", folder);
    return;
  }
  ts_lesson *lessons = TS_NEW_ARRAY(arena, ts_lesson, found.gl_pathc);
  for (size_t i = 0; i < found.gl_pathc; i++)
    ts_read_lesson(arena, found.gl_pathv[i], &lessons[i], &user->diags);
  qsort(lessons, found.gl_pathc, sizeof *lessons, compare_orders);
  for (size_t i = 0; i < found.gl_pathc && !ts_failed(&user->diags); i++) {
    const char *name = basename(lessons[i].path);
    printf("%s  %-18.*s %s\n",
           i ? "" : "`tilesim learn NAME` opens a lesson. They build on each other, in this order:\n\n",
           (int)(strlen(name) - strlen(".json")), name, lessons[i].summary);
  }
  globfree(&found);
}

static void teach(session *user, const char *path) {
  ts_arena *arena = &user->line.arena;
  const ts_view_request *view = &user->line.view;
  ts_lesson lesson;
  if (!ts_read_lesson(arena, path, &lesson, &user->diags) || !read_picture(user))
    return;
  if (view->step > lesson.steps.count) {
    ts_error(&user->diags, TS_NOWHERE, "--step %" PRIu64 ": this lesson has %zu", view->step, lesson.steps.count);
    return;
  }
  ts_run_request requests[2] = {{lesson.design, ts_read_file(arena, lesson.design, &user->diags)}};
  requests[1] = requests[0];
  for (int i = 0; i < 2; i++)
    TS_EACH(cost, &lesson.costs[i])
      TS_PUSH(arena, &requests[i].costs, (ts_pair){cost->from, cost->to});
  if (!requests[0].text || !(requests[1].text = ts_changed_design(arena, &lesson, requests[0].text, &user->diags)) ||
      !open_runs(user, requests, (const char *[]){"as it is", "with the change"}, 2) ||
      !ts_viewer_wait_for(&user->viewer, TS_NEVER, &user->diags) ||
      !ts_place_steps(&lesson, &user->showings[0].replay, &user->diags))
    return;
  ts_viewer_teach(&user->viewer, &lesson, view->step - (view->step > 0));
  if (view->change)
    ts_viewer_key(&user->viewer, 'c');
  present(user);
}

static void learn(session *user) {
  const char *name = user->line.request.design, *folder = ts_beside_program(&user->line.arena, "lessons");
  const char *own = name ? ts_format(&user->line.arena, "%s/%s.json", folder, name) : NULL;
  if (!name)
    list_lessons(user, folder);
  else if (access(own, F_OK) == 0)
    teach(user, own);
  else if (strpbrk(name, "./"))
    teach(user, name);
  else
    ts_error(&user->diags, TS_NOWHERE, "there is no lesson '%s'; `tilesim learn` lists them", name);
}

int ts_view_main(int argc, char **argv) {
  session user = {0};
  bool learns = argc > 1 && strcmp(argv[1], "learn") == 0;
  if (argc > 1)
    ts_parse_options(&user.line, learns ? TS_FOR_LEARN : TS_FOR_RUN | TS_FOR_VIEW, argc - 1, argv + 1, &user.diags);
  user.line.request.design = user.line.operands.count ? user.line.operands.items[0] : NULL;
  if (!learns && !user.line.request.design)
    ts_error(&user.diags, TS_NOWHERE, "this program is started by `tilesim view DESIGN` and `tilesim learn`");
  if (!ts_failed(&user.diags))
    (learns ? learn : view)(&user);
  for (int i = 0; i < 2; i++)
    ts_showing_finish(&user.showings[i]);
  if (isatty(STDERR_FILENO))
    fputs("\033[K", stderr);
  int status = ts_print_diags(&user.diags);
  for (int i = 0; i < 2; i++) {
    bool is_the_lesson = learns && i < user.viewer.replay_count; // it may be about a deadlock
    int own = is_the_lesson ? TS_OK : ts_print_diags(&user.showings[i].simulation.diags);
    status = status ? status : own;
    ts_showing_close(&user.showings[i]);
  }
  ts_viewer_close(&user.viewer);
  ts_diags_free(&user.diags);
  ts_arena_free(&user.line.arena);
  return status;
}
