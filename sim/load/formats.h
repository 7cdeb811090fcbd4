// The readers behind ts_load. Everything is little-endian.
#pragma once

#include "models/device.h"
#include "models/image.h"
#include "support/elf.h"

#include <string.h>

typedef struct ts_loader {
  ts_arena *arena;
  ts_diags *diags;
  const ts_source *file; // the one being read
} ts_loader;

// A piece of a file. Reading past its end gives nothing, so sizes and offsets from the file need no other check.
typedef struct ts_span {
  const uint8_t *data;
  size_t bytes;
} ts_span;

static inline ts_span ts_span_of(const ts_source *file) { return (ts_span){(const uint8_t *)file->text, file->length}; }
static inline ts_span ts_subspan(ts_span span, uint64_t offset, uint64_t bytes) {
  return span.data && offset <= span.bytes && bytes <= span.bytes - offset ? (ts_span){span.data + offset, bytes}
                                                                           : (ts_span){0};
}
static inline uint64_t ts_span_number(ts_span span, uint64_t offset, size_t bytes) {
  uint64_t value = 0;
  if (ts_subspan(span, offset, bytes).data)
    memcpy(&value, span.data + offset, bytes);
  return value;
}
static inline uint32_t ts_span_word(ts_span span, uint64_t index) { return ts_span_number(span, 4 * index, 4); }

// configuration.c
bool ts_is_configuration(ts_span span); // an xclbin, a PDI or a CDO
// Raises `columns` to the width that an xclbin asks for.
bool ts_read_configuration(const ts_loader *loader, ts_span span, ts_txn *writes, int *columns);

// stream.c: hex text or binary, in any version. Sets the device that it is for.
bool ts_read_stream(const ts_loader *loader, ts_span span, ts_txn *txn, const ts_device **device);

// control_elf.c: the ELF files that wrap streams and PDIs.
bool ts_read_wrapped_stream(const ts_loader *loader, ts_txn *txn, const ts_device **device);
bool ts_read_full_elf(const ts_loader *loader, ts_image *image, const ts_device **device);
