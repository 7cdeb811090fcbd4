// Opens a design in a viewer with no window.
#pragma once

#include "host/view/showing.h"

typedef struct shown {
  ts_showing showing;
  ts_source source;
  ts_viewer viewer;
  ts_replay *replay;
} shown;

// `often` takes so many snapshots that even a short run has several.
void shown_open(shown *run, const char *design, ts_run_request request, bool often);
void shown_draw(shown *run);
void shown_close(shown *run);
