#include "sim/core/core.h"

#include "sim/core/host_kernel.h"

#include <stdio.h>

void ts_core_run(ts_core *core, uint64_t limit) {
  if (core->cycle >= limit && !core->call_deferred)
    return;
  if (core->callees && !ts_host_call_go_on(core))
    return;
  if (core->program && core->program->bytecode)
    ts_interp_run(core, limit);
  else
    ts_cpu_run(core, limit);
}

static bool call(ts_core *core, uint32_t kernel, const uint64_t *arguments, uint64_t *result, const ts_loc *loc,
                 uint64_t limit) {
  const ts_kernel *callee = &core->program->kernels.items[kernel];
  for (size_t i = 0; i < callee->parameters.count; i++) {
    const ts_parameter *parameter = &callee->parameters.items[i];
    if (parameter->kind == TS_PARAMETER_MEMREF)
      ts_core_touch(core, (ts_touch){TS_TOUCH_MAYBE_WRITE, arguments[i],
                                     arguments[i] + TS_MAX(parameter->shape.bytes, 1), true, loc});
  }
  if (callee->linked)
    return ts_cpu_call(core, callee, arguments, result, limit);
  return ts_host_call(core, kernel, arguments, result, loc, limit);
}

bool ts_core_call(ts_core *core, uint32_t kernel, const uint64_t *arguments, uint64_t *result, const ts_loc *loc,
                  uint64_t limit) {
  if (!core->call_start)
    core->call_start = core->cycle;
  if (!call(core, kernel, arguments, result, loc, limit))
    return false;
  if (!core->kernel_use)
    core->kernel_use = TS_NEW_ARRAY(&core->arena, ts_kernel_use, core->program->kernels.count);
  core->kernel_use[kernel].calls++;
  core->kernel_use[kernel].cycles += core->cycle - core->call_start;
  core->call_start = 0;
  return true;
}

void ts_core_reset(ts_core *core) {
  ts_host_call_abandon(core);
  ts_interp_free(core);
  ts_arena_free(&core->arena);
  core->kernel_use = NULL;
  core->call_start = 0;
  core->cpu = NULL;
  core->request = (ts_request){0};
  core->answered = false;
  core->posted_count = 0;
  memset(&core->touches, 0, sizeof core->touches);
}

void ts_core_free(ts_core *core) {
  ts_interp_free(core);
  ts_arena_free(&core->arena);
  ts_callees_free(core);
}

void ts_core_touch(ts_core *core, ts_touch touch) {
  enum { MOST_BETWEEN_REQUESTS = 64 };
  size_t first = core->posted_count ? core->posted[core->posted_count - 1].touches : 0;
  bool full = core->touches.count - first >= MOST_BETWEEN_REQUESTS;
  for (size_t i = first; i < core->touches.count; i++) {
    ts_touch *earlier = &core->touches.items[i];
    if (earlier->kind != touch.kind || (earlier->low ^ touch.low) >> core->window_shift)
      continue;
    if (earlier->low <= touch.low && touch.high <= earlier->high && (earlier->dense || !touch.dense))
      return;
    if (full) {
      *earlier = (ts_touch){touch.kind, TS_MIN(earlier->low, touch.low), TS_MAX(earlier->high, touch.high), false,
                            earlier->loc};
      return;
    }
  }
  TS_PUSH(&core->arena, &core->touches, touch);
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
