// The compiler: MLIR text to an image.
#pragma once

#include "models/image.h"

// `--set NAME=VALUE`. The pass that understands one marks it as used.
typedef struct ts_setting {
  const char *name, *value;
  bool used;
} ts_setting;

typedef struct ts_compile_options {
  const char *stop_after; // a pass name: "verify" gives the input, "route" the physical design; NULL runs them all
  const char *device;     // the target of a tensor program
  ts_setting *settings;
  size_t setting_count;
  // AIE objects, archives and assembly to link by symbol. With `link` set, those that `link_with` and `elf_file`
  // name are looked for beside the design too, for symbols that `host_symbol` does not claim.
  const ts_source *const *objects;
  size_t object_count;
  bool link;
  bool names_only; // of the image, only the symbols are wanted
  bool (*host_symbol)(void *context, const char *name);
  void *context;
} ts_compile_options;

typedef struct ts_design {
  struct ts_op *module; // as the last pass that ran left it
  ts_image image;       // filled once every pass has run
} ts_design;

// The result lives in `arena`; NULL on error.
ts_design *ts_compile(ts_arena *arena, const ts_source *source, const ts_compile_options *options, ts_diags *diags);
void ts_design_print(const ts_design *design, ts_text *out);

// The name of the pass at `index`, in running order; NULL past the last.
const char *ts_pass_name(size_t index);

// Builds the stream of a dynamic sequence in `arena`. `values` has one entry for each of its parameters; those of
// memrefs are ignored.
bool ts_sequence_build(const ts_design *design, size_t sequence, const int64_t *values, ts_arena *arena, ts_txn *txn,
                       ts_diags *diags);
