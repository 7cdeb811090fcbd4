#include "host/view/showing.h"

#include "support/signal_stack.h"

#include <inttypes.h>
#include <time.h>

bool ts_showing_open(ts_showing *showing, const ts_run_request *request) {
  ts_simulation *simulation = &showing->simulation;
  *showing = (ts_showing){.request = *request};
  if (request->trace || request->explain)
    return ts_error(&simulation->diags, TS_NOWHERE, "--trace and --explain go with `tilesim run`");
  return ts_simulation_open(simulation, &showing->request) &&
         ts_replay_open(&showing->replay, simulation->array, simulation->sequence ? &simulation->txn : NULL,
                        &simulation->diags);
}

static bool tell_progress(ts_simulation *simulation) {
  ts_showing *showing = (ts_showing *)simulation;
  showing->replay.run_cycles = simulation->cycles;
  return !showing->abandoned && (!showing->go_on || showing->go_on(simulation->cycles));
}

static void run(void *argument) {
  ts_showing *showing = argument;
  ts_simulation *simulation = &showing->simulation;
  simulation->progress = tell_progress;
  ts_simulation_run(simulation);
  ts_simulation_finish(simulation);
  showing->replay.run_cycles = TS_MAX(simulation->cycles, 1);
  showing->replay.run_ended = true;
}

static void *start_thread(void *showing) {
  ts_with_signal_stack(run, showing);
  return NULL;
}

// Most runs are short, and the timeline is sharpest if the length is known from the start.
static void wait_briefly(ts_showing *showing) {
  enum { NANOSECONDS = 200000000, SECOND = 1000000000 };
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until =
      (struct timespec){until.tv_sec + (until.tv_nsec + NANOSECONDS) / SECOND, (until.tv_nsec + NANOSECONDS) % SECOND};
  showing->running = pthread_timedjoin_np(showing->thread, NULL, &until);
}

void ts_showing_start(ts_showing *showing, const char *title, ts_viewer *viewer) {
  ts_simulation *simulation = &showing->simulation;
  const ts_source *source = NULL;
  TS_EACH(symbol, &simulation->config->symbols)
    source = !source && symbol->loc.source && symbol->loc.source->text ? symbol->loc.source : source;
  ts_shown_run facts = {title, source, &simulation->diags, simulation->array->options.machine->clock_mhz};
  // The launch to show is the last or the one that fails, so it is known only at the end.
  bool several = showing->request.launches > 1 && simulation->sequence;
  if (!several && !pthread_create(&showing->thread, NULL, start_thread, showing))
    wait_briefly(showing);
  else
    run(showing);
  if (several)
    facts.title = ts_format(&simulation->arena, "%s, launch %" PRIu64, title,
                            ts_replay_choose_launch(&showing->replay, simulation->array->start));
  ts_viewer_add(viewer, &showing->replay, facts);
}

void ts_showing_finish(ts_showing *showing) {
  const ts_run_request *request = &showing->request;
  showing->abandoned = !request->outputs.count && !request->expectations.count && !request->report;
  if (showing->running)
    pthread_join(showing->thread, NULL);
  showing->running = false;
}

void ts_showing_close(ts_showing *showing) {
  ts_showing_finish(showing);
  ts_replay_close(&showing->replay);
  ts_simulation_close(&showing->simulation);
}
