// The window, which is all that uses SDL.
#pragma once

#include "viz/viewer.h"

bool ts_check_display(ts_diags *diags);
// Returns when it is closed. `magnification` is on top of the display's own.
bool ts_open_window(ts_viewer *viewer, ts_point size, double magnification, ts_diags *diags);
