// A context is used only to get on to the stack, since each swap of contexts makes a system call.
#undef _FORTIFY_SOURCE // whose longjmp refuses to change stacks
#include "sim/core/coroutine.h"

#include <sys/mman.h>
#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#define LEAVE_FOR(stack, bytes) __sanitizer_start_switch_fiber(&(void *){NULL}, stack, bytes)
#define ARRIVE_FROM(stack, bytes) __sanitizer_finish_switch_fiber(NULL, stack, bytes)
#else
#define LEAVE_FOR(stack, bytes) (void)0
#define ARRIVE_FROM(stack, bytes) (void)0
#endif

enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 64 << 10 };

bool ts_coroutine_open(ts_coroutine *routine, void (*function)(void)) {
  routine->function = function;
  if (!routine->stack.data && (routine->stack = ts_pages_map(STACK_BYTES, false)).data)
    mprotect(routine->stack.data, GUARD_BYTES, PROT_NONE);
  return routine->stack.data;
}

void ts_coroutine_close(ts_coroutine *routine) { ts_pages_unmap(&routine->stack); }

// It stays on the stack from call to call.
static void serve(unsigned high, unsigned low) {
  ts_coroutine *routine = (ts_coroutine *)(uintptr_t)((uint64_t)high << 32 | low);
  ARRIVE_FROM(&routine->outer_stack, &routine->outer_bytes);
  for (routine->entered = true;; ts_coroutine_yield(routine))
    routine->function();
}

void ts_coroutine_resume(ts_coroutine *routine) {
  if (_setjmp(routine->outside)) {
    ARRIVE_FROM(NULL, NULL);
    return;
  }
  LEAVE_FOR(routine->stack.data, STACK_BYTES);
  if (routine->entered)
    _longjmp(routine->inside, 1);
  ucontext_t context;
  uint64_t address = (uintptr_t)routine;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = routine->stack.data, .ss_size = STACK_BYTES};
  context.uc_link = NULL;
  makecontext(&context, (void (*)(void))serve, 2, (unsigned)(address >> 32), (unsigned)address);
  setcontext(&context);
}

void ts_coroutine_yield(ts_coroutine *routine) {
  if (!_setjmp(routine->inside)) {
    LEAVE_FOR(routine->outer_stack, routine->outer_bytes);
    _longjmp(routine->outside, 1);
  }
  ARRIVE_FROM(&routine->outer_stack, &routine->outer_bytes);
}
