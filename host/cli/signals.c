#include "host/cli/signals.h"

#include "sim/core/host_kernel.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Signals belong to the process, so this is the one piece of state that does.
static volatile sig_atomic_t interrupted;

bool ts_interrupted(void) { return interrupted; }

static void on_interrupt(int number) { interrupted = number; }

// Returns only if no kernel is running.
static void blame_kernel(const char *deed, const char *detail) {
  const ts_call_site *site = ts_running_host_call();
  if (!site)
    return;
  char text[1024];
  bool placed = site->loc && site->loc->source;
  int length = placed ? snprintf(text, sizeof text / 2, "%.400s:%u:%u", site->loc->source->name, site->loc->line,
                                 site->loc->column)
                      : snprintf(text, sizeof text, "tilesim");
  length += snprintf(text + length, sizeof text - length,
                     ": error: the kernel '%.200s' %s (%s) in its call %" PRIu64 " on core (%d, %d)\n",
                     site->kernel->name, deed, detail, site->count, site->core->col, site->core->row);
  _exit(write(STDERR_FILENO, text, length) < 0 ? TS_REJECTED : TS_FAULT);
}

static void on_crash(int number) {
  bool no_memory = number == SIGABRT && errno == ENOMEM; // as an arena has said
  blame_kernel("crashed", sigdescr_np(number));
  if (no_memory)
    _exit(TS_LIMIT);
  raise(number);
}

// A kernel's exit(0) would otherwise pass for a run that met every --expect.
static void on_exit_call(void) {
  fflush(stdout);
  blame_kernel("ended the process", "exit");
}

void ts_catch_interrupt(void) {
  sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART}, NULL);
}

void ts_catch_crashes(void) {
  atexit(on_exit_call);
  static char spare_stack[1 << 16]; // a kernel may have used up its own
  sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
  const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  for (size_t i = 0; i < TS_COUNT(crashes); i++)
    sigaction(crashes[i], &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_RESETHAND | SA_ONSTACK}, NULL);
}
