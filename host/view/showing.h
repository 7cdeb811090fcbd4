// A run that is made as `tilesim run` would make it, and can then be replayed.
#pragma once

#include "host/simulation.h"
#include "viz/viewer.h"

typedef struct ts_showing {
  ts_simulation simulation;
  ts_run_request request;
  ts_replay replay;
} ts_showing;

// Failures go to `simulation.diags`. Close the showing in any case.
bool ts_showing_open(ts_showing *showing, const ts_run_request *request);
// Runs it and adds it to the viewer. A run that deadlocks or faults is added too, and gives true.
bool ts_showing_run(ts_showing *showing, const char *title, ts_viewer *viewer);
void ts_showing_close(ts_showing *showing);
