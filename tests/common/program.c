#include "tests/common/program.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <sys/wait.h>

scratch scratch_create(void) {
  scratch place = {0};
  place.folder = mkdtemp(ts_temporary_template(&place.arena));
  cr_assert(place.folder);
  setenv("TILESIM", TS_PROGRAM, 1);
  setenv("SOURCE", TS_SOURCE_DIR, 1);
  return place;
}

void scratch_remove(scratch *place) {
  setenv("SCRATCH", place->folder, 1);
  cr_assert_eq(system("rm -r \"$SCRATCH\""), 0);
  ts_arena_free(&place->arena);
}

void scratch_write(scratch *place, const char *name, const void *data, size_t bytes) {
  ts_diags diags = {0};
  ts_outputs files = {&place->arena};
  ts_stage_file(&files, ts_format(&place->arena, "%s/%s", place->folder, name), &(ts_bytes){data, bytes}, 1, &diags);
  cr_assert(ts_commit_files(&files, &diags));
}

void scratch_write_text(scratch *place, const char *name, const char *text) {
  scratch_write(place, name, text, strlen(text));
}

static const ts_source *read_if_there(ts_arena *arena, const char *folder, const char *name) {
  ts_diags diags = {0};
  const ts_source *file = ts_read_file(arena, ts_format(arena, "%s/%s", folder, name), &diags);
  ts_diags_free(&diags);
  return file;
}

const ts_source *scratch_read(scratch *place, const char *name) {
  return read_if_there(&place->arena, place->folder, name);
}

int scratch_shell(scratch *place, const char *command) {
  setenv("SCRATCH", place->folder, 1);
  int status = system(ts_format(&place->arena, "cd \"$SCRATCH\" && { %s\n} >.out 2>.err", command));
  place->out = scratch_read(place, ".out")->text;
  place->err = scratch_read(place, ".err")->text;
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int scratch_tilesim(scratch *place, const char *arguments) {
  return scratch_shell(place, ts_format(&place->arena, "\"$TILESIM\" %s", arguments));
}

const char *source_file(ts_arena *arena, const char *path) {
  const ts_source *file = read_if_there(arena, TS_SOURCE_DIR, path);
  cr_assert(file, "%s cannot be read", path);
  return file->text;
}
