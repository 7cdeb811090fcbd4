// The visualizer without its window: a scene, and what keys, the pointer and passing time do to it.
#pragma once

#include "viz/draw/scene.h"
#include "viz/lesson.h"

// A zeroed viewer is empty and ready.
typedef struct ts_viewer {
  ts_scene scene;
  ts_replay *replays[2];
  int replay_count;
  const ts_diags *findings[2]; // which may be read only once the run has ended
  uint32_t editions[2];        // of the replays, as the scene has them
  double part_cycle;           // that playing has yet to make whole
  const ts_lesson *lesson;
  size_t step;
  double lesson_speed; // while it plays to the next step, or 0

  struct {
    bool valid;
    uint64_t cycle, from, to;
    ts_focus focus;
  } fetched[2];
  ts_hits hits; // of the last frame
  ts_hit held;  // the panel in which the button went down
  ts_point pressed_at, pointer;
  bool pressed, dragged, quit;
  ts_arena frame;
} ts_viewer;

// `facts` gives the first four members. A second run goes beside the first.
void ts_viewer_add(ts_viewer *viewer, ts_replay *replay, ts_shown_run facts);
// While the scene is `unfinished`, these take in more of the runs: for some time, or until each has reached a cycle or
// its end. Nothing can be shown before that cycle is 1.
bool ts_viewer_catch_up(ts_viewer *viewer, double seconds, ts_diags *diags);
bool ts_viewer_wait_for(ts_viewer *viewer, uint64_t cycle, ts_diags *diags);
void ts_viewer_teach(ts_viewer *viewer, const ts_lesson *lesson, size_t step); // whose steps are placed
void ts_viewer_close(ts_viewer *viewer);

void ts_viewer_seek(ts_viewer *viewer, uint64_t cycle);
bool ts_viewer_select(ts_viewer *viewer, const char *name); // a fifo, or a tile as "0,2". False if there is none
bool ts_viewer_follow(ts_viewer *viewer);                   // false if no object is left to follow
void ts_viewer_pass_time(ts_viewer *viewer, double seconds);
bool ts_viewer_draw(ts_viewer *viewer, cairo_t *cairo, ts_point size, double scale, ts_diags *diags);
const char *ts_viewer_status(ts_viewer *viewer); // one line, which lasts until the next frame

// input.c. Clicks land on what the last frame drew.
void ts_viewer_key(ts_viewer *viewer, int key);
void ts_viewer_press(ts_viewer *viewer, ts_point at);
void ts_viewer_move(ts_viewer *viewer, ts_point to);
void ts_viewer_release(ts_viewer *viewer);
void ts_viewer_wheel(ts_viewer *viewer, double notches); // positive is away from the user

// What input.c also needs.
void ts_viewer_choose(ts_viewer *viewer, ts_selection selection);
void ts_viewer_show_runs(ts_viewer *viewer, int count);
