#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_read(const char *path, ts_diags *diags) {
  return (errno == ENOMEM ? ts_limit : ts_error)(diags, TS_NOWHERE, "cannot read '%s': %s", path, strerror(errno));
}

static bool read_stream(ts_arena *arena, FILE *file, ts_source *source, ts_diags *diags) {
  enum { FIRST_ROOM = 1 << 16 };
  struct stat status;
  if (fstat(fileno(file), &status))
    return cannot_read(source->name, diags);
  char *text = NULL;
  size_t least = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
  for (size_t room = least ? least : FIRST_ROOM; least <= TS_LARGEST_DESIGN_FILE; room += room / 2) {
    room = TS_MIN(room, TS_LARGEST_DESIGN_FILE) + 1; // a read that falls short has met the end
    if (!(source->text = text = ts_resize_block(arena, text, room)))
      return cannot_read(source->name, diags);
    least = source->length += fread(text + source->length, 1, room - source->length, file);
    if (source->length < room) {
      text[source->length] = '\0';
      return !ferror(file) || cannot_read(source->name, diags);
    }
  }
  return ts_limit(diags, TS_NOWHERE, "'%s' is larger than the limit of %zu MiB", source->name,
                  TS_LARGEST_DESIGN_FILE >> 20);
}

const ts_source *ts_read_file(ts_arena *arena, const char *path, ts_diags *diags) {
  bool piped = strcmp(path, "-") == 0;
  ts_source source = {ts_strdup(arena, piped ? "<stdin>" : path)};
  FILE *file = piped ? stdin : fopen(path, "rbe");
  bool ok = file ? read_stream(arena, file, &source, diags) : cannot_read(path, diags);
  if (file && !piped)
    fclose(file);
  return ok ? ts_memdup(arena, &source, sizeof source) : NULL;
}

static bool cannot_write(const char *path, ts_diags *diags) {
  return ts_error(diags, TS_NOWHERE, "cannot write '%s': %s", path, strerror(errno));
}

// Standard output or error, if that is what the path leads to, as /dev/stdout does; otherwise -1.
static int own_stream(const struct stat *target) {
  struct stat status;
  for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
    if (!fstat(stream, &status) && status.st_dev == target->st_dev && status.st_ino == target->st_ino)
      return stream;
  return -1;
}

// A pipe, a device or a log that is being added to is written to where it is.
static bool is_replaced(const struct stat *target) { return S_ISREG(target->st_mode) && own_stream(target) < 0; }

static const char *folder_of(ts_arena *arena, const char *path) { return dirname(ts_strdup(arena, path)); }

// One name for each file, there or not, however it is spelt.
static const char *real_path(ts_arena *arena, const char *path) {
  char resolved[PATH_MAX];
  if (realpath(path, resolved))
    return ts_strdup(arena, resolved);
  const char *slash = strrchr(path, '/');
  return errno == ENOENT && realpath(folder_of(arena, path), resolved)
             ? ts_format(arena, "%s/%s", resolved, slash ? slash + 1 : path)
             : NULL;
}

bool ts_check_writable(ts_arena *arena, const char *path, ts_diags *diags) {
  struct stat status;
  bool exists = !stat(path, &status);
  errno = EISDIR;
  if (exists && (S_ISDIR(status.st_mode) || access(path, W_OK)))
    return cannot_write(path, diags);
  if (exists && !is_replaced(&status))
    return true;
  const char *real = real_path(arena, path);
  return (real && !access(folder_of(arena, real), W_OK)) || cannot_write(path, diags);
}

// Until it is whole the file has no name, so that nothing is left however the process ends. NFS cannot do that.
static int open_staged(ts_outputs *outputs, const char *path, const struct stat *old) {
  ts_staged_file staged = {real_path(outputs->arena, path)};
  if (!staged.path)
    return -1;
  const char *folder = folder_of(outputs->arena, staged.path);
  staged.temporary = ts_format(outputs->arena, "%s/.tilesim-%d-%p.tmp", folder, getpid(), (const void *)staged.path);
  staged.descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  if ((staged.named = staged.descriptor < 0))
    staged.descriptor = open(staged.temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  if (staged.descriptor < 0)
    return -1;
  TS_PUSH(outputs->arena, &outputs->files, staged);
  return old && fchmod(staged.descriptor, old->st_mode & ACCESSPERMS) ? -1 : staged.descriptor;
}

FILE *ts_stage_stream(ts_outputs *outputs, const char *path, ts_diags *diags) {
  struct stat status;
  bool exists = !stat(path, &status), replaced = !exists || is_replaced(&status);
  int shared = replaced ? open_staged(outputs, path, exists ? &status : NULL) : own_stream(&status);
  FILE *file = shared >= 0 ? fdopen(fcntl(shared, F_DUPFD_CLOEXEC, 0), "wb") : replaced ? NULL : fopen(path, "wbe");
  if (!file)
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

void ts_discard_files(ts_outputs *outputs) {
  TS_EACH(file, &outputs->files) {
    close(file->descriptor);
    if (file->named)
      unlink(file->temporary);
  }
  outputs->files.count = 0;
}

static bool give_name(ts_outputs *outputs, ts_staged_file *file, ts_diags *diags) {
  for (const ts_staged_file *earlier = outputs->files.items; earlier < file; earlier++)
    if (strcmp(earlier->path, file->path) == 0)
      return ts_error(diags, TS_NOWHERE, "two outputs would be written to '%s'", file->path);
  const char *open_file = ts_format(outputs->arena, "/proc/self/fd/%d", file->descriptor);
  file->named = file->named || !linkat(AT_FDCWD, open_file, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW);
  return file->named || cannot_write(file->path, diags);
}

bool ts_commit_files(ts_outputs *outputs, ts_diags *diags) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  TS_EACH(file, &outputs->files)
    if (!ts_failed(diags))
      give_name(outputs, file, diags);
  TS_EACH(file, &outputs->files)
    if (!ts_failed(diags) && (file->named = rename(file->temporary, file->path)))
      cannot_write(file->path, diags);
  ts_discard_files(outputs);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return !ts_failed(diags);
}

bool ts_has_suffix(const char *path, const char *suffix) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, suffix) == 0;
}

char *ts_temporary_template(ts_arena *arena) {
  const char *folder = getenv("TMPDIR");
  return ts_format(arena, "%s/tilesim-XXXXXX", folder && *folder ? folder : P_tmpdir);
}
