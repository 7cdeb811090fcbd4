// The visualizer on a 32-core matrix multiply of over ten million cycles, against the time that a 60 Hz display allows.
#include "benchmarks/bench.h"
#include "benchmarks/designs.h"
#include "host/view/showing.h"
#include "support/clock.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { WIDTH = 1440, HEIGHT = 900, SIZE = 3584, LONG_RUN = 10000000, FRAMES = 240 };
static const double FRAME_SECONDS = 1 / 60.0;

static double time_frame(bench *run, ts_viewer *viewer, cairo_t *cairo) {
  ts_diags diags = {0};
  double start = ts_seconds();
  bench_require(run, ts_viewer_draw(viewer, cairo, (ts_point){WIDTH, HEIGHT}, 1, &diags), "drawing a frame");
  ts_diags_free(&diags);
  return ts_seconds() - start;
}

static int compare_times(const void *left, const void *right) {
  return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

// The time that 19 frames in 20 stay within.
static double time_playing(bench *run, ts_viewer *viewer, cairo_t *cairo) {
  double times[FRAMES];
  ts_viewer_seek(viewer, viewer->scene.cycles / 2);
  viewer->scene.playing = true;
  for (int i = 0; i < FRAMES; i++) {
    ts_viewer_pass_time(viewer, FRAME_SECONDS);
    times[i] = time_frame(run, viewer, cairo);
  }
  qsort(times, FRAMES, sizeof *times, compare_times);
  return times[FRAMES * 19 / 20];
}

// The dearest seeks end just short of a snapshot. Going backwards, none can build on the one before.
static double time_worst_seek(bench *run, ts_viewer *viewer, const ts_replay *replay, cairo_t *cairo) {
  enum { ROUNDS = 2 };
  double best[TS_MOST_SNAPSHOTS], worst = 0;
  for (int round = 0; round < ROUNDS; round++)
    for (size_t i = replay->snapshot_count; i--;) {
      if (round && best[i] <= worst)
        continue;
      ts_viewer_seek(viewer, i + 1 < replay->snapshot_count ? replay->snapshots[i + 1].cycle - 1 : replay->cycles);
      double time = time_frame(run, viewer, cairo);
      best[i] = round ? fmin(best[i], time) : time;
      worst = round + 1 == ROUNDS ? fmax(worst, best[i]) : 0;
    }
  return worst;
}

// In processor time, which other work on the machine disturbs less.
static double widest_gap(const ts_replay *replay) {
  double widest = 0;
  for (size_t i = 1; i < replay->snapshot_count; i++)
    widest = fmax(widest, replay->snapshots[i].seconds - replay->snapshots[i - 1].seconds);
  return widest;
}

// Of a process and all below it, with shared pages counted once.
static double memory_of(bench *run, long process) {
  double bytes = 0;
  char line[8 * TS_MOST_SNAPSHOTS + 256];
  FILE *file = fopen(ts_format(&run->arena, "/proc/%ld/smaps_rollup", process), "r");
  while (file && fgets(line, sizeof line, file))
    bytes += strncmp(line, "Pss:", 4) == 0 ? 1024 * strtod(line + 4, NULL) : 0;
  if (file)
    fclose(file);
  file = fopen(ts_format(&run->arena, "/proc/%ld/task/%ld/children", process, process), "r");
  bench_require(run, file, "listing the snapshots' processes");
  char *at = file ? fgets(line, sizeof line, file) : NULL;
  for (long child; at && (child = strtol(at, &at, 10));)
    bytes += memory_of(run, child);
  if (file)
    fclose(file);
  return bytes;
}

static void measure(bench *run, ts_run_request *request, const char *how, cairo_t *cairo) {
  ts_showing showing;
  ts_viewer viewer = {0};
  double start = ts_seconds();
  ts_diags diags = {0};
  bool shown = ts_showing_open(&showing, request);
  if (shown)
    ts_showing_start(&showing, "matmul", &viewer);
  if ((shown = shown && ts_viewer_wait_for(&viewer, 1, &diags)))
    time_frame(run, &viewer, cairo);
  double first_frame = ts_seconds() - start;
  shown = shown && ts_viewer_wait_for(&viewer, TS_NEVER, &diags);
  double opening = ts_seconds() - start;
  ts_showing_finish(&showing);
  ts_diags_free(&diags);
  bench_require(run, shown && !ts_failed(&showing.simulation.diags) && showing.replay.cycles >= LONG_RUN,
                "a run of ten million cycles");
#define SAY(text) ts_format(&run->arena, "%s: %s", how, text)
  viewer.scene.interactive = true;
  if (shown) {
    bench_at_most(run, SAY("95% of frames, over 1/60 s"), time_playing(run, &viewer, cairo), FRAME_SECONDS, "s", 1);
    ts_viewer_select(&viewer, "3,3");
    bench_at_most(run, SAY("the same with a tile open"), time_playing(run, &viewer, cairo), FRAME_SECONDS, "s", 1);
    bench_at_most(run, SAY("the worst seek with its frame, in frames"),
                  time_worst_seek(run, &viewer, &showing.replay, cairo), FRAME_SECONDS, "s", 6);
    bench_figure(SAY("cycles"), (double)showing.replay.cycles / 1e6, "million");
    bench_figure(SAY("snapshots"), (double)showing.replay.snapshot_count, "");
    bench_figure(SAY("the most simulation between two"), 1000 * widest_gap(&showing.replay), "ms");
    bench_figure(SAY("memory of all processes"), memory_of(run, getpid()) / 1e6, "MB");
    bench_figure(SAY("time to the first frame"), first_frame, "s");
    bench_figure(SAY("time until all can be seen"), opening, "s");
  }
  ts_viewer_close(&viewer);
  ts_showing_close(&showing);
}

void bench_view(bench *run) {
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  cairo_t *cairo = cairo_create(surface);
  ts_run_request request = {bench_write_text(run, "view.mlir", design_matmul(&run->arena, "npu2", 8, SIZE))};
  TS_PUSH(&run->arena, &request.costs, (ts_pair){"matmul", "2000"});
  TS_PUSH(&run->arena, &request.costs, (ts_pair){"zero", "520"});
  measure(run, &request, "timing only", cairo);
  TS_PUSH(&run->arena, &request.kernels, &TS_SOURCE_DIR "/examples/matmul/kernel.c"[0]);
  measure(run, &request, "with C kernels", cairo);
  cairo_destroy(cairo);
  cairo_surface_destroy(surface);
}
