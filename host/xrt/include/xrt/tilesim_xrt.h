/* The C core of tilesim's XRT, which its C++ headers and pyxrt share. A function that fails returns NULL or false, and
 * ts_xrt_error says why. */
#ifndef TILESIM_XRT_H
#define TILESIM_XRT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

const char *ts_xrt_error(void);
const char *ts_xrt_device_name(unsigned index);

/* An xclbin, an ELF, or MLIR text in an xclbin's place. With no `data`, `name` is a path. */
typedef struct ts_xrt_file ts_xrt_file;
ts_xrt_file *ts_xrt_file_open(const char *name, const void *data, size_t bytes);
void ts_xrt_file_close(ts_xrt_file *file);
const char *ts_xrt_file_kernel(const ts_xrt_file *file, size_t index); /* NULL past the last */
const uint8_t *ts_xrt_file_uuid(const ts_xrt_file *file);              /* 16 bytes */

/* A buffer has one copy for the host and one for the device. `host` may give the former. */
typedef struct ts_xrt_bo ts_xrt_bo;
ts_xrt_bo *ts_xrt_bo_create(size_t bytes, void *host);
ts_xrt_bo *ts_xrt_bo_part(ts_xrt_bo *parent, size_t bytes, size_t offset);
void ts_xrt_bo_free(ts_xrt_bo *bo);
size_t ts_xrt_bo_size(const ts_xrt_bo *bo);
void *ts_xrt_bo_map(ts_xrt_bo *bo, size_t bytes, size_t offset); /* that part of the host's copy */
bool ts_xrt_bo_sync(ts_xrt_bo *bo, bool to_device, size_t bytes, size_t offset);

/* A context is an array with a design loaded. Its state lasts from one run to the next, unless one fails. */
typedef struct ts_xrt_context ts_xrt_context;
ts_xrt_context *ts_xrt_context_create(const ts_xrt_file *file); /* the file must outlive it */
void ts_xrt_context_free(ts_xrt_context *context);
bool ts_xrt_context_has_kernel(const ts_xrt_context *context, const char *name);

typedef struct ts_xrt_argument {
  ts_xrt_bo *bo; /* or NULL for a number */
  uint64_t value;
} ts_xrt_argument;

/* Runs to the end and returns an ert_cmd_state. `module` is an ELF that holds the instructions, or NULL. */
int ts_xrt_run(ts_xrt_context *context, const char *kernel, const ts_xrt_file *module, const ts_xrt_argument *arguments,
               size_t count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
