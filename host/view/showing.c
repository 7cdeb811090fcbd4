#include "host/view/showing.h"

#include <time.h>

bool ts_showing_open(ts_showing *showing, const ts_run_request *request) {
  ts_simulation *simulation = &showing->simulation;
  *showing = (ts_showing){.request = *request};
  if (request->launches > 1)
    return ts_error(&simulation->diags, TS_NOWHERE, "the visualizer shows one launch, so it does not take --launches");
  if (request->trace || request->explain)
    return ts_error(&simulation->diags, TS_NOWHERE, "--trace and --explain go with `tilesim run`");
  return ts_simulation_open(simulation, &showing->request) &&
         ts_replay_open(&showing->replay, simulation->array, simulation->sequence ? &simulation->txn : NULL,
                        &simulation->diags);
}

bool ts_showing_run(ts_showing *showing, const char *title, ts_viewer *viewer) {
  ts_simulation *simulation = &showing->simulation;
  clock_t start = clock();
  ts_simulation_run(simulation);
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  ts_simulation_finish(simulation);
  if (!ts_replay_survey(&showing->replay, TS_MAX(simulation->cycles, 1), seconds, &simulation->diags))
    return false;
  const ts_source *source = NULL;
  TS_EACH(symbol, &simulation->config->symbols)
    source = !source && symbol->loc.source && symbol->loc.source->text ? symbol->loc.source : source;
  ts_viewer_add(viewer, &showing->replay,
                (ts_shown_run){title, source, &simulation->diags, simulation->array->options.machine->clock_mhz});
  return true;
}

void ts_showing_close(ts_showing *showing) {
  ts_replay_close(&showing->replay);
  ts_simulation_close(&showing->simulation);
}
