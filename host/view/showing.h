// A run that is made as `tilesim run` would make it, on a thread of its own, and that a viewer replays meanwhile.
#pragma once

#include "host/simulation.h"
#include "viz/viewer.h"

typedef struct ts_showing {
  ts_simulation simulation; // the thread's own, until it is finished
  ts_run_request request;
  ts_replay replay;
  bool (*go_on)(uint64_t cycle); // called on the thread several times a second; may be NULL
  pthread_t thread;
  bool running;
  atomic_bool abandoned;
} ts_showing;

// Failures go to `simulation.diags`. Close the showing in any case.
bool ts_showing_open(ts_showing *showing, const ts_run_request *request);
void ts_showing_start(ts_showing *showing, const char *title, ts_viewer *viewer); // and adds it to the viewer
void ts_showing_finish(ts_showing *showing); // interrupts the run, unless it has files to write or compare
void ts_showing_close(ts_showing *showing);
