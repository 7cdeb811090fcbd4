// The loader: compiled designs to an image. Files are recognised by content.
#pragma once

#include "models/image.h"

// Whether the file is an xclbin, a PDI or an ELF, as opposed to text.
bool ts_is_compiled_design(const ts_source *file);

// An instruction stream alone, which must suit the device.
bool ts_load_stream(ts_arena *arena, const ts_source *insts, const struct ts_device *device, ts_txn *txn,
                    ts_diags *diags);

// `insts` is the instruction stream of an xclbin or PDI, and `device` overrides the one that the files imply; either
// may be NULL. A full ELF gives configurations named by kernel and sequences named by instance.
bool ts_load(ts_arena *arena, const ts_source *file, const ts_source *insts, const struct ts_device *device,
             ts_image *image, ts_diags *diags);

// Whether a design that is for `implied` can run on `device`. Either may be NULL.
bool ts_design_suits(const struct ts_device *implied, const struct ts_device *device, ts_loc loc, ts_diags *diags);
