// What a host kernel does to its arguments, found by comparing their bytes before and after a sample of its calls.
//
// Not seen: a write that leaves a byte as it was, and an overrun that skips the TS_MARGIN_BYTES after an argument.
#pragma once

#include "sim/core/host_kernel.h"

enum { TS_MARGIN_BYTES = 64 };

typedef struct ts_host_arguments {
  const ts_call_site *site;
  uint64_t values[TS_MOST_KERNEL_ARGUMENTS]; // as the kernel gets them
  uint32_t addresses[TS_MOST_KERNEL_ARGUMENTS];
  bool watched, margins_watched;
  TS_VEC(uint8_t) before;                                     // the arguments' bytes
  uint8_t margins[TS_MOST_KERNEL_ARGUMENTS][TS_MARGIN_BYTES]; // and those that follow each
} ts_host_arguments;

bool ts_host_arguments_are_watched(const ts_call_site *site);

// Whether another core could write to the margins of this core's arguments.
bool ts_core_shares_memory(const ts_core *core);

// `alone` says that nothing else can write to the margins during the call.
void ts_host_arguments_before(ts_host_arguments *call, ts_arena *arena, bool alone);
void ts_host_arguments_after(ts_host_arguments *call); // notes the core's touches
