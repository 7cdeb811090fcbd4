#include "support/signal_stack.h"

#include <signal.h>
#include <stddef.h>

void ts_with_signal_stack(void (*work)(void *), void *context) {
  char spare[1 << 16];
  stack_t own = {.ss_flags = SS_DISABLE};
  sigaltstack(NULL, &own);
  if (own.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
  work(context);
  if (own.ss_flags & SS_DISABLE)
    sigaltstack(&own, NULL);
}
