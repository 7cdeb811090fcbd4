#include "sim/core/host_arguments.h"

#include "models/bytecode.h"
#include "models/device.h"

// The bytes of a memref argument, if they are all in one window.
static uint32_t watched_bytes(const ts_host_arguments *call, size_t index) {
  const ts_parameter *parameter = &call->site->kernel->parameters.items[index];
  bool whole = parameter->kind == TS_PARAMETER_MEMREF &&
               ts_core_memory(call->site->core, call->addresses[index], parameter->shape.bytes);
  return whole ? parameter->shape.bytes : 0;
}

static void save_arguments(ts_host_arguments *call, ts_arena *arena) {
  call->before.count = 0;
  for (size_t i = 0; i < call->site->kernel->parameters.count; i++) {
    uint32_t bytes = watched_bytes(call, i);
    TS_RESERVE(arena, &call->before, call->before.count + bytes);
    if (bytes)
      memcpy(call->before.items + call->before.count, (void *)call->values[i], bytes);
    call->before.count += bytes;
  }
}

// An argument was written where its bytes changed, and otherwise read. Without `before`, it counts as read.
static void note_arguments(ts_host_arguments *call, const uint8_t *before) {
  for (size_t i = 0; i < call->site->kernel->parameters.count; i++) {
    uint32_t bytes = watched_bytes(call, i), low = 0, high = bytes;
    const uint8_t *after = (const uint8_t *)call->values[i];
    bool changed = before && bytes && memcmp(before, after, bytes) != 0;
    while (changed && before[low] == after[low])
      low++;
    while (changed && before[high - 1] == after[high - 1])
      high--;
    if (bytes)
      ts_core_touch(call->site->core, (ts_touch){changed ? TS_TOUCH_WRITE : TS_TOUCH_READ, call->addresses[i] + low,
                                                 call->addresses[i] + high, !changed, call->site->loc});
    before += before ? bytes : 0;
  }
}

// How many bytes after an argument no argument reaches.
static uint32_t margin_of(const ts_host_arguments *call, size_t index) {
  uint32_t bytes = watched_bytes(call, index), end = call->addresses[index] + bytes, margin = TS_MARGIN_BYTES;
  for (size_t i = 0; i < call->site->kernel->parameters.count; i++) {
    uint32_t start = call->addresses[i], length = watched_bytes(call, i);
    if (call->site->kernel->parameters.items[i].kind == TS_PARAMETER_MEMREF && (!length || start + length > end))
      margin = start > end ? TS_MIN(margin, start - end) : 0;
  }
  return bytes && ts_core_memory(call->site->core, call->addresses[index], bytes + margin) ? margin : 0;
}

static void save_margins(ts_host_arguments *call) {
  for (size_t i = 0; i < call->site->kernel->parameters.count; i++) {
    uint32_t margin = margin_of(call, i);
    if (margin)
      memcpy(call->margins[i], (const uint8_t *)call->values[i] + watched_bytes(call, i), margin);
  }
}

static void note_overruns(ts_host_arguments *call) {
  for (size_t i = 0; i < call->site->kernel->parameters.count; i++) {
    uint32_t bytes = watched_bytes(call, i), changed = margin_of(call, i);
    while (changed && call->margins[i][changed - 1] == ((const uint8_t *)call->values[i])[bytes + changed - 1])
      changed--;
    if (changed)
      ts_core_touch(call->site->core, (ts_touch){TS_TOUCH_OVERRUN, call->addresses[i],
                                                 call->addresses[i] + bytes + changed, true, call->site->loc});
  }
}

// Designs repeat themselves, and copying every call's arguments can cost more than the kernel.
bool ts_host_arguments_are_watched(const ts_call_site *site) {
  enum { FIRST_CALLS_WATCHED = 8, WATCH_EVERY = 61 };
  return site->core->thorough || site->count <= FIRST_CALLS_WATCHED || site->count % WATCH_EVERY == 0;
}

bool ts_core_shares_memory(const ts_core *core) {
  size_t cores = 0;
  TS_EACH(symbol, &core->config->symbols)
    cores += symbol->kind == TS_SYMBOL_CORE;
  if (cores > core->config->programs.count) // one is all machine code, and lists no buffers
    return true;
  TS_EACH(program, &core->config->programs) {
    int window = ts_window_of(core->device, (ts_coord){program->col, program->row}, (ts_coord){core->col, core->row});
    if (window < 0)
      continue;
    TS_EACH(buffer, &program->bytecode->buffers) {
      bool in_its_tile = (buffer->address - core->window_base) >> core->window_shift == (uint32_t)window;
      if (buffer->bytes && in_its_tile != (program == core->program))
        return true;
    }
  }
  return false;
}

void ts_host_arguments_before(ts_host_arguments *call, ts_arena *arena, bool alone) {
  call->watched = ts_host_arguments_are_watched(call->site);
  call->margins_watched = call->watched && alone;
  if (call->watched)
    save_arguments(call, arena);
  if (call->margins_watched)
    save_margins(call);
}

void ts_host_arguments_after(ts_host_arguments *call) {
  note_arguments(call, call->watched ? call->before.items : NULL);
  if (call->margins_watched)
    note_overruns(call);
}
