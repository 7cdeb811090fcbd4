// Timelines of a run, written as it goes: Perfetto's JSON (perfetto.c) or a value change dump (vcd.c).
#pragma once

#include "sim/array/array.h"
#include "support/file.h"

typedef struct ts_timeline {
  ts_observer observer;
  ts_array *array;
  const char *path;
  ts_outputs staged;
  FILE *file;
  FILE *changes; // VCD: they follow the declarations, which are known only at the end
  void (*finish)(struct ts_timeline *timeline);
} ts_timeline;

// Before the array is configured. The name's ending picks the format. NULL on error.
ts_timeline *ts_timeline_open(ts_array *array, const char *path, ts_diags *diags);
// Completes the file, and hands it over to be committed with the others.
bool ts_stage_timeline(ts_timeline *timeline, ts_outputs *files, ts_diags *diags);
void ts_timeline_close(ts_timeline *timeline); // discards the file if it was not staged; takes NULL

// Each allocates a larger state that starts with a copy of `base`, and sets its observer and `finish`.
ts_timeline *ts_perfetto_begin(const ts_timeline *base);
ts_timeline *ts_vcd_begin(const ts_timeline *base);
