// Runs the tilesim program in a scratch folder, as a user would.
#pragma once

#include "support/file.h"

typedef struct scratch {
  ts_arena arena;
  const char *folder;
  const char *out, *err; // of the last command
} scratch;

scratch scratch_create(void);
void scratch_remove(scratch *place);
void scratch_write(scratch *place, const char *name, const void *data, size_t bytes);
void scratch_write_text(scratch *place, const char *name, const char *text);
const ts_source *scratch_read(scratch *place, const char *name); // NULL if it is not there

// Gives the exit status of a shell command, in which $TILESIM is the program and $SOURCE the project's folder.
int scratch_shell(scratch *place, const char *command);
int scratch_tilesim(scratch *place, const char *arguments);

const char *source_file(ts_arena *arena, const char *path); // the text of one of the project's files
