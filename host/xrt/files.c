#include "host/xrt/core.h"
#include "support/map.h"

#include <elf.h>
#include <stdio.h>

static _Thread_local char last_error[512];

const char *ts_xrt_error(void) { return last_error; }

bool ts_xrt_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(last_error, sizeof last_error, format, arguments);
  va_end(arguments);
  return false;
}

// An xclbin names its kernels in a section of XML. Source: XRT's xclbin.h.
static void read_names(ts_xrt_file *file) {
  enum { UUID_AT = 0x1A0 };
  static const char KERNEL[] = "<kernel name=\"", OPCODE[] = "<arg name=\"opcode\"";
  const char *text = file->source->text, *end = text + file->source->length;
  size_t length = file->source->length;
  file->is_elf = length >= SELFMAG && !memcmp(text, ELFMAG, SELFMAG);
  if (length < UUID_AT + sizeof file->uuid || memcmp(text, "xclbin2", sizeof "xclbin2") != 0) {
    uint64_t hash = ts_hash(text, length);
    memcpy(file->uuid, &hash, sizeof hash);
    file->takes_opcode = true;
    TS_PUSH(&file->arena, &file->kernels, ts_strdup(&file->arena, "MLIR_AIE"));
    return;
  }
  memcpy(file->uuid, text + UUID_AT, sizeof file->uuid);
  file->takes_opcode = memmem(text, length, OPCODE, strlen(OPCODE));
  for (const char *at = text; (at = memmem(at, end - at, KERNEL, strlen(KERNEL)));) {
    at += strlen(KERNEL);
    TS_PUSH(&file->arena, &file->kernels, ts_strndup(&file->arena, at, strcspn(at, "\"")));
  }
}

ts_xrt_file *ts_xrt_file_open(const char *name, const void *data, size_t bytes) {
  ts_arena arena = {0};
  ts_diags diags = {0};
  ts_xrt_file *file = TS_NEW(&arena, ts_xrt_file);
  ts_source copy = {ts_strdup(&arena, name), ts_strndup(&arena, data, data ? bytes : 0), bytes};
  file->source = data ? ts_memdup(&arena, &copy, sizeof copy) : ts_read_file(&arena, name, &diags);
  file->arena = arena;
  if (file->source) {
    read_names(file);
    return file;
  }
  ts_xrt_fail("%s", diags.list.items[0].message);
  ts_diags_free(&diags);
  ts_xrt_file_close(file);
  return NULL;
}

void ts_xrt_file_close(ts_xrt_file *file) { ts_arena_free(&file->arena); }

const char *ts_xrt_file_kernel(const ts_xrt_file *file, size_t index) {
  return index < file->kernels.count ? file->kernels.items[index] : NULL;
}

const uint8_t *ts_xrt_file_uuid(const ts_xrt_file *file) { return file->uuid; }
