// A design, read and made ready to run: its image and its host kernels.
#pragma once

#include "host/request.h"
#include "sim/core/host_kernel.h"

typedef struct ts_opened_design {
  ts_arena arena;
  const ts_source *source;
  ts_design *compiled; // NULL for a binary
  ts_image image;
  ts_host_kernels *kernels, own_kernels;
} ts_opened_design;

// `stop_after` is a pass or NULL. With `to_run`, kernels are built and linked too. Close it even if this fails.
bool ts_design_open(ts_opened_design *design, const ts_run_request *request, const char *stop_after, bool to_run,
                    ts_diags *diags);
void ts_design_close(ts_opened_design *design);

// The sequence that `name`, which may be NULL, picks out. `*sequence` is NULL for a design that has none.
bool ts_choose_sequence(ts_opened_design *design, const char *name, const ts_sequence **sequence, size_t *config,
                        ts_diags *diags);

// host/script.c: a .py design is the MLIR that it prints.
bool ts_is_script(const char *path);
const ts_source *ts_run_script(ts_arena *arena, const ts_source *script, const ts_run_request *request,
                               ts_diags *diags);
const char *ts_python_path(ts_arena *arena, ts_diags *diags); // $PYTHONPATH, followed by tilesim's packages

// host/kernel_build.c: compiles C and C++ files into one library and opens it.
bool ts_is_kernel_source(const char *path);
bool ts_build_kernels(ts_host_kernels *kernels, const ts_strings *sources, const ts_strings *flags, ts_diags *diags);
