// Kernels that run on the host: functions in shared objects, matched by symbol, and kernels that are only a cost.
//
// A call takes its declared cost or an estimate from the sizes of its arguments, never the host's time. Each core has
// its own copy of a library's static data. A library that imports tilesim_put_cascade or tilesim_get_cascade runs on a
// stack of its own, on which those can block.
//
// The events that a call raises are spread evenly over its cost, from its first cycle to its last. A lone event 0 falls
// on the first, and a lone event 1 on the last. One that comes before a cascade word is raised at once.
//
// Not modelled: where in its span a call touches memory.
#pragma once

#include "sim/core/core.h"
#include "support/map.h"

typedef struct ts_host_library {
  const ts_source *file;
  void *handle;
  bool has_data, blocks, marks;
} ts_host_library;

// A zeroed set is empty and ready.
typedef struct ts_host_kernels {
  ts_arena arena;
  TS_VEC(ts_host_library *) libraries;
  ts_map functions; // name to ts_host_library
  ts_map costs;     // name to uint64_t
  bool borrowed;    // its libraries and functions are those of another set, which outlives it
} ts_host_kernels;

// `name` is how messages call the library.
bool ts_host_kernels_open(ts_host_kernels *kernels, const char *path, const char *name, ts_diags *diags);
void ts_host_kernels_declare_cost(ts_host_kernels *kernels, const char *symbol, uint64_t cycles);
bool ts_host_kernels_supply(const ts_host_kernels *kernels, const char *symbol); // with code or a cost
bool ts_host_kernels_check(const ts_host_kernels *kernels, const ts_config *config, ts_diags *diags);
void ts_host_kernels_close(ts_host_kernels *kernels);
void *ts_host_library_copy(const ts_host_library *library); // a handle with static data of its own, or NULL

// sim/core/host_call.c
bool ts_host_call(ts_core *core, uint32_t kernel, const uint64_t *arguments, uint64_t *result, const ts_loc *loc,
                  uint64_t limit);
bool ts_host_call_go_on(ts_core *core); // with a call that was left or has blocked; false if it blocks again
void ts_host_call_abandon(ts_core *core);
void ts_callees_free(ts_core *core);

// The call that this thread is in, for reporting a crash.
typedef struct ts_call_site {
  ts_core *core;
  const ts_kernel *kernel;
  const ts_loc *loc;
  uint64_t count; // calls of this kernel on this core so far, this one included
} ts_call_site;
const ts_call_site *ts_running_host_call(void);

// For kernels. A cascade word has 512 bits, and an event is 0 or 1.
#pragma GCC visibility push(default)
void tilesim_put_cascade(const void *word);
void tilesim_get_cascade(void *word);
void tilesim_event(int number);
void ts_kernel_event(int number);
void ts_kernel_put_cascade(const void *word);
void ts_kernel_get_cascade(void *word);
#pragma GCC visibility pop
