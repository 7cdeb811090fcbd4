// A lesson: a design, captions that are tied to its events, and one thing to change. docs/visualizer.md has the format.
#pragma once

#include "viz/replay/replay.h"

typedef struct ts_lesson_step {
  const char *text;
  ts_event_filter trigger; // its first match after the step before. With no kinds, the step has that one's cycle
  bool at_end, follows;
  uint64_t later; // cycles after the event
  uint64_t cycle; // once it is placed
} ts_lesson_step;

typedef struct ts_lesson_pair {
  const char *from, *to;
} ts_lesson_pair;

typedef TS_VEC(ts_lesson_pair) ts_lesson_pairs;

typedef struct ts_lesson {
  const char *path, *title, *summary;
  const char *design; // a path
  int order;
  ts_lesson_pairs costs[2]; // before and after the change: from a kernel to its cycles
  const char *change;
  ts_lesson_pairs edits; // of the design's text, which make that change
  TS_VEC(ts_lesson_step) steps;
} ts_lesson;

bool ts_read_lesson(ts_arena *arena, const char *path, ts_lesson *lesson, ts_diags *diags);
const ts_source *ts_changed_design(ts_arena *arena, const ts_lesson *lesson, const ts_source *design, ts_diags *diags);
bool ts_place_steps(ts_lesson *lesson, ts_replay *replay, ts_diags *diags); // fails if an event never comes
