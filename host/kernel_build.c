#include "host/design.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct build {
  ts_arena arena;
  const char *folder;
  ts_strings made; // files to remove
  ts_diags *diags;
} build;

static bool has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot && strcmp(dot, extension) == 0;
}

static bool is_cpp(const char *path) {
  return has_extension(path, ".cc") || has_extension(path, ".cpp") || has_extension(path, ".cxx");
}

bool ts_is_kernel_source(const char *path) { return has_extension(path, ".c") || is_cpp(path); }

static const char *new_file(build *job, const char *suffix) {
  TS_PUSH(&job->arena, &job->made, ts_format(&job->arena, "%s/%zu%s", job->folder, job->made.count, suffix));
  return *TS_LAST(&job->made);
}

static void add(build *job, ts_strings *command, const char *const *words) {
  for (; *words; words++)
    TS_PUSH(&job->arena, command, *words);
}

static ts_strings compiler_for(build *job, bool cpp) {
  const char *chosen = getenv(cpp ? "CXX" : "CC");
  ts_strings command = {0};
  char *rest = ts_strdup(&job->arena, chosen && *chosen ? chosen : cpp ? "c++" : "cc");
  for (char *word; (word = strtok_r(rest, " ", &rest));)
    TS_PUSH(&job->arena, &command, word);
  return command;
}

static bool run(build *job, ts_strings command, const char *what) {
  const char *log = new_file(job, ".log");
  TS_PUSH(&job->arena, &command, NULL);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  pid_t child;
  int status = 0, error = posix_spawnp(&child, command.items[0], &actions, NULL, (char **)command.items, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error)
    return ts_error(job->diags, TS_NOWHERE, "cannot start '%s' to build %s: %s", command.items[0], what,
                    strerror(error));
  if (waitpid(child, &status, 0) == child && !status)
    return true;
  const ts_source *output = ts_read_file(&job->arena, log, job->diags);
  const char *said = output ? output->text : "";
  ts_error(job->diags, TS_NOWHERE, "cannot build %s for the host%s:\n%.*s", what,
           strstr(said, "aie_api") ? ", which has no aie_api: pass the kernel's compiled object, or a --cost" : "",
           (int)(strlen(said) - !!*said), said);
  return false;
}

static bool add_prelude(build *job, ts_strings *command) {
  static const char prelude[] =
#include "kernel_prelude.inc"
      ;
  const char *path = new_file(job, ".hpp");
  add(job, command, (const char *[]){"-include", path, NULL});
  ts_outputs files = {&job->arena};
  ts_stage_file(&files, path, &(ts_bytes){prelude, sizeof prelude - 1}, 1, job->diags);
  return ts_commit_files(&files, job->diags);
}

// Integers wrap and floats round as on a core. Without start-up files, a C library that has no static data of its own
// has none at all, and all cores can share one copy.
static const char *build_library(build *job, const ts_strings *sources, const ts_strings *flags) {
  bool cpp = false;
  ts_strings objects = {0};
  TS_EACH(source, sources) {
    const char *object = new_file(job, ".o"),
               *path = strchr("-@", **source) ? ts_format(&job->arena, "./%s", *source) : *source;
    ts_strings command = compiler_for(job, is_cpp(path));
    add(job, &command,
        (const char *[]){"-O3", "-march=native", "-fPIC", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off",
                         "-fno-semantic-interposition", "-pipe", NULL});
    if (is_cpp(path) && !add_prelude(job, &command))
      return NULL;
    TS_EACH(flag, flags)
      TS_PUSH(&job->arena, &command, *flag);
    add(job, &command, (const char *[]){"-c", path, "-o", object, NULL});
    if (!run(job, command, ts_format(&job->arena, "'%s'", *source)))
      return NULL;
    TS_PUSH(&job->arena, &objects, object);
    cpp |= is_cpp(path);
  }
  const char *library = new_file(job, ".so");
  ts_strings command = compiler_for(job, cpp);
  TS_EACH(object, &objects)
    TS_PUSH(&job->arena, &command, *object);
  add(job, &command,
      (const char *[]){"-shared", "-Wl,-Bsymbolic", "-o", library, "-lm", cpp ? NULL : "-nostartfiles", NULL});
  return run(job, command, "the kernels") ? library : NULL;
}

bool ts_build_kernels(ts_host_kernels *kernels, const ts_strings *sources, const ts_strings *flags, ts_diags *diags) {
  build job = {.diags = diags};
  job.folder = mkdtemp(ts_temporary_template(&job.arena));
  if (!job.folder)
    ts_error(diags, TS_NOWHERE, "cannot make a folder to build kernels in: %s", strerror(errno));
  const char *library = job.folder ? build_library(&job, sources, flags) : NULL;
  bool ok = library && ts_host_kernels_open(kernels, library, "the kernels", diags);
  TS_EACH(file, &job.made)
    unlink(*file);
  if (job.folder)
    rmdir(job.folder);
  ts_arena_free(&job.arena);
  return ok;
}
