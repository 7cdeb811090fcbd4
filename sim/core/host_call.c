// Calls from a core's MLIR body into host kernels.
#include "models/kernel_estimate.h"
#include "sim/core/coroutine.h"
#include "sim/core/host_arguments.h"

#include <dlfcn.h>
#include <ffi.h>

typedef struct callee {
  void (*function)(void); // NULL: it is only a cost
  bool bound, blocks, marks;
  uint64_t cost, calls;
  ffi_cif interface;
  ffi_type *types[TS_MOST_KERNEL_ARGUMENTS];
} callee;

typedef enum { NO_CALL, SUSPENDED, RETURNED } call_state;

struct ts_callees {
  ts_call_site site;
  ts_core *core;
  const ts_program *program;
  ts_arena arena;
  callee *callees;
  void **copies; // of each library
  enum { NOT_ASKED, KEEPS_TO_ITSELF, SHARES_MEMORY } privacy;

  callee *current;
  call_state state;
  ts_host_arguments arguments;
  uint64_t result;
  TS_VEC(uint8_t) events; // that the call has raised
  size_t next_event;      // to pass on
  uint64_t end;           // the call's last cycle, once it has returned
  ts_coroutine own_stack; // of a kernel that blocks
};

// Kernels call back without any handle, so the call in progress has to be found from the thread.
static _Thread_local struct ts_callees *running;

const ts_call_site *ts_running_host_call(void) { return running ? &running->site : NULL; }

static ffi_type *type_of(const ts_parameter *parameter) {
  ts_element element = parameter->shape.element;
  if (parameter->kind != TS_PARAMETER_SCALAR)
    return parameter->kind == TS_PARAMETER_MEMREF ? &ffi_type_pointer : &ffi_type_void;
  if (element.kind == TS_ELEMENT_FLOAT && element.bytes >= 4)
    return element.bytes == 4 ? &ffi_type_float : &ffi_type_double;
  bool is_signed = element.kind == TS_ELEMENT_INT;
  switch (element.bytes) {
  case 1: return is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
  case 2: return is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
  case 4: return &ffi_type_sint32;
  default: return &ffi_type_sint64;
  }
}

static void *handle_for(struct ts_callees *calls, const ts_host_library *library) {
  if (!library->has_data)
    return library->handle;
  size_t index = 0;
  while (calls->core->host_kernels->libraries.items[index] != library)
    index++;
  if (!calls->copies[index])
    calls->copies[index] = ts_host_library_copy(library);
  return calls->copies[index];
}

static bool bind(struct ts_callees *calls, callee *to, const ts_kernel *kernel, const ts_loc *loc) {
  ts_core *core = calls->core;
  if (!ts_host_kernels_supply(core->host_kernels, kernel->name) || kernel->parameters.count > TS_MOST_KERNEL_ARGUMENTS)
    return ts_core_fault(core, TS_REJECTED, "rejected", loc, "the kernel '%s' cannot be called", kernel->name);
  const uint64_t *declared = ts_map_get_name(&core->host_kernels->costs, kernel->name);
  const ts_host_library *library = ts_map_get_name(&core->host_kernels->functions, kernel->name);
  for (size_t i = 0; i < kernel->parameters.count; i++)
    to->types[i] = type_of(&kernel->parameters.items[i]);
  to->cost = declared ? *declared : ts_estimate_kernel(core->device->arch, kernel);
  to->bound = true;
  if (!library)
    return true;
  void *handle = handle_for(calls, library);
  *(void **)&to->function = handle ? dlsym(handle, kernel->name) : NULL;
  to->blocks = library->blocks;
  to->marks = library->marks;
  ffi_prep_cif(&to->interface, FFI_DEFAULT_ABI, kernel->parameters.count, type_of(&kernel->result), to->types);
  return to->function ||
         ts_core_fault(core, TS_LIMIT, "limit", loc, "cannot load this core's copy of the kernel '%s'", kernel->name);
}

static struct ts_callees *callees_of(ts_core *core) {
  if (core->callees && core->callees->program == core->program)
    return core->callees;
  ts_callees_free(core);
  ts_arena arena = {0};
  struct ts_callees *calls = TS_NEW(&arena, struct ts_callees);
  *calls = (struct ts_callees){.core = core, .program = core->program, .arena = arena, .arguments = {&calls->site}};
  calls->callees = TS_NEW_ARRAY(&calls->arena, callee, core->program->kernels.count);
  calls->copies = TS_NEW_ARRAY(&calls->arena, void *, core->host_kernels ? core->host_kernels->libraries.count : 0);
  return core->callees = calls;
}

static void invoke(struct ts_callees *calls) {
  ts_host_arguments_before(&calls->arguments, &calls->arena, !calls->current->blocks);
  void *pointers[TS_MOST_KERNEL_ARGUMENTS];
  for (unsigned i = 0; i < calls->current->interface.nargs; i++)
    pointers[i] = &calls->arguments.values[i];
  calls->result = 0;
  ffi_call(&calls->current->interface, calls->current->function, &calls->result, pointers);
  ts_host_arguments_after(&calls->arguments);
  calls->state = RETURNED;
  calls->end = calls->core->cycle + (calls->current->blocks ? calls->current->cost : 0);
}

static void invoke_running(void) { invoke(running); }

// Otherwise a neighbour's write could pass for this kernel's overrun.
static bool must_run_alone(struct ts_callees *calls) {
  if (calls->current->blocks || !ts_host_arguments_are_watched(&calls->site))
    return false;
  if (calls->privacy == NOT_ASKED)
    calls->privacy = ts_core_shares_memory(calls->core) ? SHARES_MEMORY : KEEPS_TO_ITSELF;
  return calls->privacy == SHARES_MEMORY;
}

bool ts_host_call_go_on(ts_core *core) {
  struct ts_callees *calls = core->callees;
  if (calls->state != SUSPENDED)
    return true;
  if ((core->call_deferred = core->in_company && must_run_alone(calls)))
    return false;
  running = calls;
  if (calls->current->blocks)
    ts_coroutine_resume(&calls->own_stack);
  else
    invoke(calls);
  running = NULL;
  return calls->state != SUSPENDED;
}

static bool prepare_stack(struct ts_callees *calls) {
  return ts_coroutine_open(&calls->own_stack, invoke_running) ||
         ts_core_fault(calls->core, TS_LIMIT, "limit", calls->site.loc, "there is no memory for a kernel's stack");
}

static bool pass_arguments(struct ts_callees *calls, const ts_kernel *kernel, const uint64_t *arguments) {
  for (size_t i = 0; i < kernel->parameters.count; i++) {
    calls->arguments.addresses[i] = calls->arguments.values[i] = arguments[i];
    if (kernel->parameters.items[i].kind == TS_PARAMETER_MEMREF &&
        !(calls->arguments.values[i] = (uintptr_t)ts_core_memory(calls->core, arguments[i], 1)))
      return ts_core_fault(calls->core, TS_FAULT, "out-of-bounds", calls->site.loc,
                           "argument %zu of '%s' is at 0x%x, outside the memory that the core can reach", i,
                           kernel->name, (unsigned)arguments[i]);
  }
  return true;
}

static bool raise_next_event(struct ts_callees *calls) {
  ts_request request = {TS_REQUEST_EVENT, calls->events.items[calls->next_event], .loc = calls->site.loc};
  bool raised = ts_core_request(calls->core, request);
  calls->next_event += raised;
  return raised;
}

// Goes back over the call's cycles. False means that the core must wait for the array.
static bool raise_events(struct ts_callees *calls) {
  uint64_t cost = calls->current->cost, last = calls->events.count - 1;
  while (calls->next_event < calls->events.count) {
    uint64_t left = last                   ? (unsigned __int128)cost * (last - calls->next_event) / last
                    : *calls->events.items ? 0
                                           : cost;
    calls->core->cycle = calls->end - left;
    if (!raise_next_event(calls))
      return false;
  }
  calls->core->cycle = calls->end;
  return true;
}

bool ts_host_call(ts_core *core, uint32_t kernel, const uint64_t *arguments, uint64_t *result, const ts_loc *loc,
                  uint64_t limit) {
  struct ts_callees *calls = callees_of(core);
  callee *to = &calls->callees[kernel];
  if (calls->state == NO_CALL) {
    const ts_kernel *declaration = &core->program->kernels.items[kernel];
    if (!to->bound && !bind(calls, to, declaration, loc))
      return false;
    calls->site = (ts_call_site){core, declaration, loc, ++to->calls};
    calls->current = to;
    if (!to->function) {
      core->cycle += to->cost;
      core->skipped_cycles += to->cost;
      *result = 0;
      return true;
    }
    if (!pass_arguments(calls, declaration, arguments) || (to->blocks && !prepare_stack(calls)))
      return false;
    calls->state = SUSPENDED;
    calls->events.count = calls->next_event = 0;
    core->cycle += to->blocks ? 0 : to->cost;
    bool can_wait = !to->blocks && !(to->marks && core->events_heard);
    if ((core->call_deferred = core->defer_calls && can_wait && core->cycle >= limit))
      return false;
  }
  if (!ts_host_call_go_on(core) || !raise_events(calls))
    return false;
  calls->state = NO_CALL;
  *result = calls->result;
  return true;
}

void ts_kernel_event(int number) {
  if (running) // and not a library's constructor
    TS_PUSH(&running->arena, &running->events, number & 1);
}

static void use_cascade(struct ts_callees *calls, ts_request_kind kind) {
  while (calls->next_event < calls->events.count)
    if (!raise_next_event(calls))
      ts_coroutine_yield(&calls->own_stack);
  calls->events.count = calls->next_event = 0;
  while (!ts_core_request(calls->core, (ts_request){kind, .loc = calls->site.loc}))
    ts_coroutine_yield(&calls->own_stack);
  calls->core->cycle++;
}

void ts_kernel_put_cascade(const void *word) {
  struct ts_callees *calls = running;
  memcpy(calls->core->wide, word, TS_CASCADE_BYTES);
  use_cascade(calls, TS_REQUEST_PUT_CASCADE);
}

void ts_kernel_get_cascade(void *word) {
  struct ts_callees *calls = running;
  use_cascade(calls, TS_REQUEST_GET_CASCADE);
  memcpy(word, calls->core->wide, TS_CASCADE_BYTES);
}

void ts_host_call_abandon(ts_core *core) {
  core->call_deferred = false;
  if (core->callees) {
    core->callees->state = NO_CALL;
    core->callees->own_stack.entered = false;
  }
}

void ts_callees_free(ts_core *core) {
  struct ts_callees *calls = core->callees;
  if (!calls)
    return;
  for (size_t i = 0; core->host_kernels && i < core->host_kernels->libraries.count; i++)
    if (calls->copies[i])
      dlclose(calls->copies[i]);
  ts_coroutine_close(&calls->own_stack);
  ts_arena_free(&calls->arena);
  core->callees = NULL;
}
