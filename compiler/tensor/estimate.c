// The time of a tiled stage in closed form: quick enough for every tiling that the search meets, and good enough to
// find those that are worth a rehearsal.
#include "compiler/tensor/stage.h"

#include <math.h>

double ts_estimate_cycles(const ts_layout *l, const ts_costs *c) {
  const ts_machine *m = c->machine;
  const ts_tiling *tiling = &l->tiling;
  const ts_traffic *out = &c->traffic[TS_OUTPUT];
  int writers = tiling->columns * tiling->output_channels;
  double busiest = 0, reading = 0;                      // of the channels, and of DDR at its limit
  double first_tasks = 0, filling = 0;                  // before the first column starts
  double stagger = tiling->output_channels * out->task; // from one column's start to the next
  double controller = out->tasks * writers * out->task, stalls = 0;
  for (int s = 0; s < TS_STREAMS; s++) {
    const ts_stream_plan *stream = &l->streams[s];
    const ts_traffic *in = &c->traffic[s];
    double fetch = in->cycles * fmax(1, in->load * stream->sources), panel = (double)stream->panel;
    busiest = fmax(busiest, fmax(in->objects * in->hop, in->fetched * fetch));
    reading += in->fetched * in->cycles * in->load * stream->sources;
    first_tasks += (stream->by_row ? stream->sources : 1) * in->task;
    stagger += stream->by_row || stream->sources == 1 ? 0 : in->task;
    controller += in->tasks * stream->sources * in->task;
    filling = fmax(filling, stream->passage == TS_DIRECT    ? fetch
                            : stream->passage == TS_SLIDING ? fetch + in->hop
                                                            : fetch * panel + in->hop);
    // Without a second buffer, a ring is fetched during its predecessor's last round and its own first.
    double ring = panel * stream->ring, rings = in->fetched / ring,
           hidden = (ring - panel) * c->steps / in->objects * c->step;
    if (stream->passage == TS_REPLAYED && stream->panel_depth == stream->ring)
      stalls += fmax(0, (ring - panel) * fetch - hidden) + (rings - 1) * fmax(0, ring * fetch - 2 * hidden);
  }
  double work = c->steps / c->tiles * c->step + c->tile, drain = out->cycles * fmax(1, out->load * writers);
  double tile = fmax(work + (tiling->output_depth == 1 ? out->hop : 0), drain + (l->joined_depth == 1 ? out->hop : 0));
  double writing = c->tiles * out->cycles * out->load * writers;
  double ddr = ts_ddr_load(m, reading, writing);
  double column = fmax(fmax(c->tiles * tile + stalls, ddr), busiest) + stagger * (tiling->columns - 1) / 2;
  // Whatever is not the bottleneck still gets in its way a little.
  double crowding = (c->tiles * work + ddr + busiest + controller) / 16;
  return first_tasks + filling + fmax(column, controller) + crowding + fmin(work, drain) + out->hop + c->copies;
}
