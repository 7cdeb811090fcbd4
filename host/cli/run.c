#include "host/api/tilesim.h"
#include "host/cli/cli.h"
#include "host/cli/signals.h"
#include "support/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

typedef struct progress_line {
  double start, shown; // when the run began, and when the line last changed
  bool terminal;
} progress_line;

static int show_progress(ts_session *session, void *context) {
  const double QUIET_SECONDS = 0.5, REFRESH_SECONDS = 0.1;
  progress_line *line = context;
  double now = ts_seconds(), elapsed = now - line->start;
  if (line->terminal && elapsed > QUIET_SECONDS && now - line->shown > REFRESH_SECONDS) {
    ts_figures figures = ts_session_figures(session);
    line->shown = now;
    fprintf(stderr, "\r\033[Kcycle %" PRIu64 ", %.3g million a second", figures.cycles,
            (double)figures.cycles / elapsed / 1e6);
    if (figures.ops)
      fprintf(stderr, ", at op %" PRIu64 " of %" PRIu64, figures.op + 1, figures.ops);
  }
  return !ts_interrupted();
}

int ts_command_run(ts_command_line *line) {
  TS_PUSH(&line->arena, &line->words, NULL);
  ts_session *session = ts_session_open(line->request.design, line->words.items);
  progress_line progress = {ts_seconds(), .terminal = isatty(STDERR_FILENO)};
  ts_catch_interrupt();
  ts_session_watch(session, show_progress, &progress);
  ts_session_launch(session);
  if (progress.shown > 0)
    fputs("\r\033[K", stderr);
  int status = ts_session_finish(session);
  fputs(ts_printable(&line->arena, ts_session_summary(session)), stdout);
  fflush(stdout);
  fputs(ts_session_messages(session), stderr);
  ts_session_close(session);
  return status;
}
