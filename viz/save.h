// Pictures in files. The path's ending picks the format.
#pragma once

#include "viz/viewer.h"

typedef struct ts_picture {
  const char *path;
  ts_point size;
  double scale;
  uint64_t until; // an animation plays from the viewer's cycle to this one
} ts_picture;

bool ts_check_picture(const ts_picture *picture, ts_diags *diags);
bool ts_is_animation(const ts_picture *picture);
bool ts_save_picture(ts_viewer *viewer, const ts_picture *picture, ts_diags *diags);
