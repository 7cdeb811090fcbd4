// A .py design: Python runs it, and what it prints is the design.
#include "host/design.h"
#include "support/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// A script that calls `iron.jit` writes its first design to the file that this names, and stops.
#define DESIGN_VARIABLE "TILESIM_DESIGN_FILE"

bool ts_is_script(const char *path) { return ts_has_suffix(path, ".py"); }

const char *ts_python_path(ts_arena *arena, ts_diags *diags) {
  // They are beside the program, and an installed library is one folder up.
  static const char *const ways[] = {"python", "tilesim/python"};
  Dl_info unused;
  struct link_map *own = NULL;
  dladdr1((const void *)ways, &unused, (void **)&own, RTLD_DL_LINKMAP);
  char file[PATH_MAX], found[PATH_MAX];
  const char *home = realpath(own && *own->l_name ? own->l_name : "/proc/self/exe", file) ? dirname(file) : ".";
  const char *others = getenv("PYTHONPATH");
  for (size_t i = 0; i < TS_COUNT(ways); i++)
    if (realpath(ts_format(arena, "%s/%s/tilesim.paths", home, ways[i]), found))
      return ts_format(arena, "%s%s%s", others ? others : "", others && *others ? ":" : "", dirname(found));
  ts_error(diags, TS_NOWHERE, "tilesim's Python packages are neither in '%s' nor installed with it", home);
  return NULL;
}

static char **environment_of_script(ts_arena *arena, const char *python_path, const char *design_file) {
  ts_strings entries = {0};
  TS_PUSH(arena, &entries, ts_format(arena, "PYTHONPATH=%s", python_path));
  TS_PUSH(arena, &entries, ts_format(arena, DESIGN_VARIABLE "=%s", design_file));
  for (char **entry = environ; *entry; entry++)
    if (strstr(*entry, "PYTHONPATH=") != *entry && strstr(*entry, DESIGN_VARIABLE "=") != *entry)
      TS_PUSH(arena, &entries, *entry);
  TS_PUSH(arena, &entries, NULL);
  return (char **)entries.items;
}

static bool run_python(ts_arena *arena, const ts_run_request *request, int output, const char *design_file,
                       ts_diags *diags) {
  const char *python_path = ts_python_path(arena, diags), *chosen = getenv("TILESIM_PYTHON");
  if (!python_path)
    return false;
  const char *python = chosen && *chosen ? chosen : TS_PYTHON;
  ts_strings command = {0};
  TS_PUSH(arena, &command, python);
  TS_PUSH(arena, &command, "--");
  TS_PUSH(arena, &command, request->design);
  TS_EACH(argument, &request->script_arguments)
    TS_PUSH(arena, &command, *argument);
  TS_PUSH(arena, &command, NULL);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t child;
  int status = 0, error = posix_spawnp(&child, python, &actions, NULL, (char **)command.items,
                                       environment_of_script(arena, python_path, design_file));
  posix_spawn_file_actions_destroy(&actions);
  if (error)
    return ts_error(diags, TS_NOWHERE, "cannot start '%s' to run '%s': %s; TILESIM_PYTHON names another interpreter",
                    python, request->design, strerror(error));
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return !status || ts_error(diags, TS_NOWHERE, "'%s' failed under %s. A script's own arguments go after `--`",
                             request->design, python);
}

const ts_source *ts_run_script(ts_arena *arena, const ts_source *script, const ts_run_request *request,
                               ts_diags *diags) {
  char *printed = ts_temporary_template(arena), *written = ts_temporary_template(arena);
  int output = mkostemp(printed, O_CLOEXEC), design = mkostemp(written, O_CLOEXEC);
  bool ran = output >= 0 && design >= 0
                 ? run_python(arena, request, output, written, diags)
                 : ts_error(diags, TS_NOWHERE, "cannot make a file for the script's output: %s", strerror(errno));
  const ts_source *text = ran ? ts_read_file(arena, lseek(design, 0, SEEK_END) > 0 ? written : printed, diags) : NULL;
  if (output >= 0)
    close(output), unlink(printed);
  if (design >= 0)
    close(design), unlink(written);
  if (text && !text->length)
    ts_error(diags, TS_NOWHERE, "'%s' printed no design; end it with `print(module)`", script->name);
  if (!text || !text->length)
    return NULL;
  ts_source source = {ts_format(arena, "<output of %s>", script->name), text->text, text->length, script};
  return ts_memdup(arena, &source, sizeof source);
}
