// The visualizer is a program of its own, so that no other command pays for loading cairo and SDL.
#include "host/cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *ts_beside_program(ts_arena *arena, const char *name) {
  char path[PATH_MAX] = "";
  const char *slash = readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
  return ts_format(arena, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

int ts_command_view(ts_command_line *line) {
  const char *viewer = ts_beside_program(&line->arena, "tilesim-view");
  const char **arguments = TS_NEW_ARRAY(&line->arena, const char *, line->argc + 2);
  arguments[0] = viewer;
  memcpy((void *)(arguments + 1), (void *)line->argv, line->argc * sizeof *arguments);
  execv(viewer, (char *const *)arguments);
  ts_diags diags = {0};
  ts_error(&diags, TS_NOWHERE,
           "cannot start %s: %s. It is built when SDL2, cairo and cgif are installed (on Debian: libsdl2-dev, "
           "libcairo2-dev and libcgif-dev)",
           viewer, strerror(errno));
  int status = ts_print_diags(&diags);
  ts_diags_free(&diags);
  return status;
}
