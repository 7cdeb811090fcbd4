// Whole files in and out.
#pragma once

#include "support/diag.h"

#include <stdio.h>

#define TS_LARGEST_DESIGN_FILE ((size_t)1 << 30)

// Reads a file, or standard input for "-", into the arena. Binary files too: `length` counts the bytes.
const ts_source *ts_read_file(ts_arena *arena, const char *path, ts_diags *diags);

// Output files change together or not at all: each is written beside its target, and renamed over it on commit.
typedef struct ts_staged_file {
  const char *path, *temporary;
  int descriptor;
  bool named; // `temporary` exists
} ts_staged_file;

typedef struct ts_outputs {
  ts_arena *arena;
  TS_VEC(ts_staged_file) files;
} ts_outputs;

typedef struct ts_bytes {
  const void *data;
  size_t count;
} ts_bytes;

bool ts_check_writable(ts_arena *arena, const char *path, ts_diags *diags);
bool ts_stage_file(ts_outputs *outputs, const char *path, const ts_bytes *parts, size_t part_count, ts_diags *diags);
FILE *ts_stage_stream(ts_outputs *outputs, const char *path, ts_diags *diags); // to be written bit by bit; or NULL
bool ts_close_stream(FILE *file, const char *path, ts_diags *diags);
bool ts_commit_files(ts_outputs *outputs, ts_diags *diags); // discards them instead if `diags` holds an error
void ts_discard_files(ts_outputs *outputs);

bool ts_has_suffix(const char *path, const char *suffix); // such as ".npy", in either case
char *ts_temporary_template(ts_arena *arena);             // for mkstemp or mkdtemp
