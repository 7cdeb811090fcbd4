#include "support/file.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const ts_source *ts_read_file(ts_arena *arena, const char *path, ts_diags *diags) {
  bool piped = strcmp(path, "-") == 0;
  FILE *file = piped ? stdin : fopen(path, "rb");
  struct stat status;
  if (!file || fstat(fileno(file), &status)) {
    ts_error(diags, TS_NOWHERE, "cannot read '%s': %s", path, strerror(errno));
    return NULL;
  }
  ts_text text = {arena};
  size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
  while (size <= TS_LARGEST_DESIGN_FILE && !feof(file) && !ferror(file)) {
    TS_RESERVE(arena, &text, size + 2);
    size = text.count += fread(text.items + text.count, 1, text.capacity - text.count - 1, file);
  }
  bool ok = !ferror(file) || ts_error(diags, TS_NOWHERE, "cannot read '%s': %s", path, strerror(errno));
  if (!piped)
    fclose(file);
  if (size > TS_LARGEST_DESIGN_FILE)
    ok = ts_limit(diags, TS_NOWHERE, "'%s' is larger than the limit of %zu MiB", path, TS_LARGEST_DESIGN_FILE >> 20);
  ts_source source = {ts_strdup(arena, piped ? "<stdin>" : path), text.items, text.count};
  return ok ? ts_memdup(arena, &source, sizeof source) : NULL;
}

static bool cannot_write(const char *path, ts_diags *diags) {
  return ts_error(diags, TS_NOWHERE, "cannot write '%s': %s", path, strerror(errno));
}

bool ts_check_writable(ts_arena *arena, const char *path, ts_diags *diags) {
  struct stat status;
  if (stat(path, &status))
    return (errno == ENOENT && !access(dirname(ts_strdup(arena, path)), W_OK)) || cannot_write(path, diags);
  errno = EISDIR;
  return (!S_ISDIR(status.st_mode) && !access(path, W_OK)) || cannot_write(path, diags);
}

FILE *ts_stage_stream(ts_outputs *outputs, const char *path, ts_diags *diags) {
  struct stat status;
  bool exists = !stat(path, &status), replace = !exists || S_ISREG(status.st_mode); // a pipe or device is written to
  char resolved[PATH_MAX];
  ts_staged_file staged = {exists && realpath(path, resolved) ? ts_strdup(outputs->arena, resolved) : path};
  staged.temporary = ts_format(outputs->arena, "%s.%d-%zu.tmp", staged.path, getpid(), outputs->files.count);
  FILE *file = replace ? fopen(staged.temporary, "wbx") : fopen(path, "wb");
  if (!file) {
    cannot_write(path, diags);
    return NULL;
  }
  if (replace)
    TS_PUSH(outputs->arena, &outputs->files, staged);
  if (exists && replace && fchmod(fileno(file), status.st_mode & ACCESSPERMS))
    cannot_write(path, diags);
  return file;
}

bool ts_close_stream(FILE *file, const char *path, ts_diags *diags) {
  bool ok = !ferror(file);
  return (!fclose(file) && ok) || cannot_write(path, diags);
}

bool ts_stage_file(ts_outputs *outputs, const char *path, const ts_bytes *parts, size_t part_count, ts_diags *diags) {
  FILE *file = ts_stage_stream(outputs, path, diags);
  for (size_t i = 0; file && i < part_count; i++)
    if (parts[i].count)
      fwrite(parts[i].data, parts[i].count, 1, file);
  return file && ts_close_stream(file, path, diags);
}

bool ts_commit_files(ts_outputs *outputs, ts_diags *diags) {
  TS_EACH(file, &outputs->files) {
    if (!ts_failed(diags) && rename(file->temporary, file->path))
      cannot_write(file->path, diags);
    if (ts_failed(diags))
      unlink(file->temporary);
  }
  outputs->files.count = 0;
  return !ts_failed(diags);
}

char *ts_temporary_template(ts_arena *arena) {
  const char *folder = getenv("TMPDIR");
  return ts_format(arena, "%s/tilesim-XXXXXX", folder && *folder ? folder : P_tmpdir);
}
