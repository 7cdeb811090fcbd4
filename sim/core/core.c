#include "sim/core/core.h"

#include "sim/core/host_kernel.h"

#include <stdio.h>

void ts_core_run(ts_core *core, uint64_t limit) {
  if (core->call_deferred)
    ts_host_call_resume(core);
  if (core->cycle >= limit)
    return;
  if (core->program && core->program->bytecode)
    ts_interp_run(core, limit);
  else
    ts_cpu_run(core, limit);
}

bool ts_core_call(ts_core *core, uint32_t kernel, const uint64_t *arguments, uint64_t *result, const ts_loc *loc,
                  uint64_t limit) {
  const ts_kernel *callee = &core->program->kernels.items[kernel];
  if (callee->linked)
    return ts_cpu_call(core, callee, arguments, result, limit);
  return ts_host_call(core, kernel, arguments, result, loc, limit);
}

void ts_core_reset(ts_core *core) {
  ts_host_call_abandon(core);
  ts_arena_free(&core->arena);
  core->interp = NULL;
  core->cpu = NULL;
  core->request = (ts_request){0};
  core->answered = false;
  core->posted_count = 0;
}

void ts_core_free(ts_core *core) {
  ts_arena_free(&core->arena);
  ts_callees_free(core);
}

bool ts_core_fault(ts_core *core, ts_status status, const char *kind, const ts_loc *loc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(core->fault_text, sizeof core->fault_text, format, arguments);
  va_end(arguments);
  core->fault = (ts_diag){TS_ERROR, status, kind, loc ? *loc : TS_NOWHERE, core->fault_text};
  core->request = (ts_request){TS_REQUEST_FAULT, .loc = loc};
  return false;
}
