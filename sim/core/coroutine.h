// A function that runs on a stack of its own, and can be left in mid-call and taken up again on any thread.
//
// Not kept across a switch: the signal mask and the floating-point modes.
#pragma once

#include "support/pages.h"

#include <setjmp.h>

// A zeroed one is ready to be opened, and must not move after that.
typedef struct ts_coroutine {
  ts_pages stack;
  void (*function)(void);
  bool entered; // clear it to abandon a call
  jmp_buf inside, outside;
  const void *outer_stack; // for AddressSanitizer, which has to be told of each switch
  size_t outer_bytes;
} ts_coroutine;

bool ts_coroutine_open(ts_coroutine *routine, void (*function)(void)); // false if there is no memory
void ts_coroutine_close(ts_coroutine *routine);

// Returns when the function yields or returns. After a return, it is called anew.
void ts_coroutine_resume(ts_coroutine *routine);
void ts_coroutine_yield(ts_coroutine *routine);
