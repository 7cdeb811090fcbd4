#include "host/cli/cli.h"
#include "host/cli/signals.h"
#include "host/report.h"
#include "support/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

typedef struct watched_run {
  ts_simulation simulation;
  double start, shown; // when it began, and when the progress line last changed
  bool terminal;
} watched_run;

static bool show_progress(ts_simulation *simulation) {
  const double QUIET_SECONDS = 0.5, REFRESH_SECONDS = 0.1;
  watched_run *run = (watched_run *)simulation;
  double now = ts_seconds(), elapsed = now - run->start;
  if (run->terminal && elapsed > QUIET_SECONDS && now - run->shown > REFRESH_SECONDS) {
    run->shown = now;
    fprintf(stderr, "\r\033[Kcycle %" PRIu64 ", %.3g million a second", simulation->cycles,
            (double)simulation->cycles / elapsed / 1e6);
    if (simulation->sequence)
      fprintf(stderr, ", at op %zu of %zu", simulation->array->controller.index + 1, simulation->txn.origins.count);
  }
  return !ts_interrupted();
}

int ts_command_run(ts_command_line *line) {
  watched_run run = {.terminal = isatty(STDERR_FILENO)};
  ts_simulation *simulation = &run.simulation;
  if (ts_simulation_open(simulation, &line->request)) {
    ts_catch_signals();
    simulation->progress = show_progress;
    run.start = ts_seconds();
    bool finished = ts_simulation_run(simulation);
    if (run.shown > 0)
      fputs("\r\033[K", stderr);
    ts_simulation_finish(simulation);
    if (finished) {
      ts_text summary = {&line->arena};
      ts_write_summary(simulation, &summary);
      fputs(summary.items, stdout);
    }
  }
  int status = ts_print_diags(&simulation->diags);
  ts_simulation_close(simulation);
  return status;
}
