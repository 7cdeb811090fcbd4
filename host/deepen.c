#include "host/deepen.h"

#include "support/clock.h"

enum { DEEPEST = 64, MOST_FIFOS_TRIED = 6 };

static ts_status try_depth(ts_simulation *stuck, const char *fifo, int depth) {
  enum { CYCLES_ALLOWED = 1 << 26 }; // beyond those before the deadlock
  ts_run_request request = ts_derive_request(stuck->request);
  ts_change_request(&stuck->arena, &request,
                    (ts_pair){ts_format(&stuck->arena, "%s.depth", fifo), ts_format(&stuck->arena, "%d", depth)});
  request.outputs = request.expectations = (ts_pairs){0};
  request.text = stuck->design.source;
  request.engine = TS_ENGINE_FAST;
  request.strict = false;
  request.max_cycles = 64 * stuck->cycles + CYCLES_ALLOWED;
  request.open_kernels = stuck->design.kernels;
  ts_simulation again;
  if (ts_simulation_open(&again, &request)) {
    again.is_experiment = true;
    ts_simulation_run(&again);
  }
  ts_status status = again.diags.status;
  ts_simulation_close(&again);
  return status;
}

// More depth never causes a deadlock, so the depths run: too shallow, enough, too large to fit. Returns 0 for none.
static int smallest_depth(ts_simulation *stuck, const char *fifo, double deadline) {
  int low = 1, high = DEEPEST + 1, best = 0;
  while (low < high && ts_seconds() < deadline) {
    int depth = high > DEEPEST ? TS_MIN(2 * low, DEEPEST) : (low + high) / 2;
    ts_status status = try_depth(stuck, fifo, depth);
    best = status == TS_OK ? depth : best;
    if (status == TS_DEADLOCK)
      low = depth + 1;
    else
      high = depth;
  }
  return low < high ? 0 : best;
}

void ts_suggest_depth(ts_simulation *stuck, const ts_fifo_names *full) {
  const double SECONDS_ALLOWED = 10;
  double deadline = ts_seconds() + SECONDS_ALLOWED;
  for (size_t i = 0;
       stuck->design.compiled && !ts_piped_file(stuck->request) && i < TS_MIN(full->count, MOST_FIFOS_TRIED); i++) {
    int depth = smallest_depth(stuck, full->items[i], deadline);
    if (depth) {
      ts_note(&stuck->diags, TS_NOWHERE,
              "the run finishes if @%s has depth %d, and with no less: try --set %s.depth=%d", full->items[i], depth,
              full->items[i], depth);
      return;
    }
  }
}
