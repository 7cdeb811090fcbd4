// What the parts of libxrt_coreutil share. It reaches the simulator only through tilesim.h.
#pragma once

#include "host/xrt/include/xrt/tilesim_xrt.h"
#include "support/file.h"
#include "support/pages.h"

enum { TS_XRT_PAGE = 4096 }; // the driver maps whole pages, so a device forgives a short overrun

struct ts_xrt_file {
  ts_arena arena;
  const ts_source *source;
  TS_VEC(const char *) kernels;
  uint8_t uuid[16];
  bool is_elf, takes_opcode; // since mid 2024, a kernel's first argument is an opcode
};

struct ts_xrt_bo {
  ts_xrt_bo *whole; // itself, or the buffer that it is part of
  uint8_t *host, *device;
  size_t bytes;
  atomic_int users;
  ts_pages host_pages, device_pages;
  ts_pages synced;               // some of the host's copy, as it was when last synced
  bool fetched, written, warned; // synced from the device; changed by a run
};

bool ts_xrt_fail(const char *format, ...) TS_PRINTF(1); // returns false
void ts_xrt_check_sent(ts_xrt_bo *bo, size_t argument); // warns, once, of writes that have not been synced
uint64_t ts_xrt_sample(const ts_xrt_bo *bo);            // a hash of some of the device's copy
