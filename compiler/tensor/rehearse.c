// The time of a tiled stage, from a rehearsal of its pipeline without data. Each DMA channel, and the cores of each
// column, are a worker that does its objects one after another, each when the workers around it have done enough.
//
//   fetch -> send -> compute -> collect -> write
//
// Those at DDR are all slowed by the simulator's law for the load that they make together. So they run on a clock of
// their own, and nothing has to be planned anew when the load changes.
#include "compiler/tensor/stage.h"

#include <math.h>

enum { MOST_WORKERS = 2 * TS_MOST_SHIM_CHANNELS, MOST_LINKS = 2 * TS_MOST_COLUMNS + 2 };
typedef enum { ARRAY_CLOCK, DDR_CLOCK } clock_kind;

typedef struct worker worker;

// Items come in groups. Group g may start when `other` has done g * per_group + ahead. If it has parts, each further
// one needs `per_part` more, up to `last_part`.
typedef struct need {
  worker *other;
  double group, per_group, ahead;
  double part, per_part, last_part;
} need;

struct worker {
  double items, done;
  double cycles, group, group_cycles; // of an item, and more for the first of each group
  double load;                        // on DDR, or 0
  ts_direction direction;
  double first_task, task_items, task_interval; // when the controller has started it
  bool busy, pausing;
  int need_count;
  need needs[MOST_LINKS];
};

typedef struct rehearsal {
  const ts_machine *machine;
  int count;
  double now[2], ends[2][MOST_WORKERS]; // by clock
  double loads[2];                      // by direction
  worker *workers;
} rehearsal;

static worker *add_worker(rehearsal *r, double items, double cycles) {
  worker *w = &r->workers[r->count];
  memset(w, 0, offsetof(worker, needs));
  w->items = w->group = w->task_items = items, w->cycles = cycles;
  r->ends[ARRAY_CLOCK][r->count] = r->ends[DDR_CLOCK][r->count] = INFINITY;
  r->count++;
  return w;
}

// A buffer passes from `filler` to `taker`, in that many items of each, and there are `depth` of them.
static void join(worker *filler, double filled, worker *taker, double taken, double depth) {
  taker->needs[taker->need_count++] = (need){filler, taken, filled, filled};
  filler->needs[filler->need_count++] = (need){taker, filled, taken, taken * (1 - depth)};
}

// A ring of panels, of `panel` objects each, is filled once and sent `sends` times.
static void join_by_ring(worker *fetch, worker *send, double ring, double panel, double sends) {
  double sent = ring * panel * sends;
  send->needs[send->need_count++] = (need){fetch, sent, ring, 1, panel, 1, ring - 1};
  fetch->needs[fetch->need_count++] = (need){send, ring, sent, panel * (1 - ring), 1, panel, ring - 1};
}

static bool is_met(const need *n, double item) {
  double group = floor(item / n->group);
  double part = n->last_part > 0 ? fmin(floor((item - group * n->group) / n->part), n->last_part) : 0;
  return n->other->done >= group * n->per_group + n->ahead + part * n->per_part;
}

static void try_to_start(rehearsal *r, worker *w) {
  if (w->busy || w->done == w->items)
    return;
  for (const need *n = w->needs; n < w->needs + w->need_count; n++)
    if (!is_met(n, w->done))
      return;
  double started = w->first_task + floor(w->done / w->task_items) * w->task_interval;
  w->busy = true;
  if ((w->pausing = started > r->now[ARRAY_CLOCK])) {
    r->ends[ARRAY_CLOCK][w - r->workers] = started;
    return;
  }
  clock_kind clock = w->load > 0 ? DDR_CLOCK : ARRAY_CLOCK;
  bool opens_group = floor(w->done / w->group) * w->group == w->done;
  r->ends[clock][w - r->workers] = r->now[clock] + w->cycles + (opens_group ? w->group_cycles : 0);
  r->loads[w->direction] += w->load;
}

static void finish(rehearsal *r, worker *w) {
  w->busy = false;
  w->done += !w->pausing;
  r->loads[w->direction] -= w->pausing ? 0 : w->load;
  try_to_start(r, w);
  for (const need *n = w->needs; n < w->needs + w->need_count; n++)
    try_to_start(r, n->other);
}

static int earliest(const double *ends, int count) {
  int first = 0;
  for (int i = 1; i < count; i++)
    first = ends[i] < ends[first] ? i : first;
  return first;
}

static double run(rehearsal *r) {
  const double NEGLIGIBLE = 1e-9;
  for (int i = 0; i < r->count; i++)
    try_to_start(r, &r->workers[i]);
  for (double known = 0, stretch = 1;;) {
    double load = ts_ddr_load(r->machine, r->loads[TS_MM2S], r->loads[TS_S2MM]);
    if (fabs(load - known) > NEGLIGIBLE)
      stretch = ts_ddr_stretch(r->machine, known = fmax(load, 0));
    int next[] = {earliest(r->ends[ARRAY_CLOCK], r->count), earliest(r->ends[DDR_CLOCK], r->count)};
    double waits[] = {r->ends[ARRAY_CLOCK][next[ARRAY_CLOCK]] - r->now[ARRAY_CLOCK],
                      (r->ends[DDR_CLOCK][next[DDR_CLOCK]] - r->now[DDR_CLOCK]) * stretch};
    clock_kind clock = waits[DDR_CLOCK] < waits[ARRAY_CLOCK] ? DDR_CLOCK : ARRAY_CLOCK;
    if (isinf(waits[clock]))
      return r->now[ARRAY_CLOCK];
    r->now[ARRAY_CLOCK] += waits[clock];
    r->now[DDR_CLOCK] += waits[clock] / stretch;
    r->now[clock] = r->ends[clock][next[clock]];
    r->ends[clock][next[clock]] = INFINITY;
    finish(r, &r->workers[next[clock]]);
  }
}

// Returns the worker that delivers to the cores.
static worker *add_input(rehearsal *r, const ts_layout *l, const ts_stream_plan *stream, const ts_traffic *in,
                         worker *fetch) {
  if (stream->passage == TS_DIRECT)
    return fetch;
  worker *send = add_worker(r, in->objects, in->hop);
  double panel = (double)stream->panel;
  if (stream->passage == TS_SLIDING) {
    // A panel's first window is fetched whole, and of the others only what is new.
    double scale = in->cycles * panel / (double)stream->panel_bytes, step = (double)stream->cut.strides[2];
    fetch->cycles = scale * step, fetch->group = panel, fetch->group_cycles = scale * ((double)stream->bytes - step);
    join(fetch, 1, send, 1, panel);
  } else {
    fetch->items /= panel, fetch->task_items /= panel, fetch->cycles *= panel;
    if (stream->ring > 1)
      join_by_ring(fetch, send, stream->ring, panel, (double)ts_sends(l, stream));
    else
      join(fetch, 1, send, panel * (double)ts_sends(l, stream), stream->panel_depth);
  }
  return send;
}

static void add_workers(rehearsal *r, const ts_layout *l, const ts_costs *c) {
  const ts_machine *m = c->machine;
  const ts_tiling *t = &l->tiling;
  worker *computes[TS_MOST_COLUMNS], *collects[TS_MOST_COLUMNS];
  for (int column = 0; column < t->columns; column++) {
    worker *compute = computes[column] = add_worker(r, c->steps, c->step);
    compute->group = c->steps / c->tiles, compute->group_cycles = c->tile;
    join(compute, compute->group, collects[column] = add_worker(r, c->tiles, c->traffic[TS_OUTPUT].hop), 1,
         t->output_depth);
  }
  ts_shim_channel channels[TS_MOST_SHIM_CHANNELS];
  int count = ts_list_shim_channels(l, channels);
  double controller = 0, started = 0;
  for (int i = 0; i < count; i++)
    controller += c->traffic[channels[i].stream].tasks * c->traffic[channels[i].stream].task;
  for (const ts_shim_channel *channel = channels; channel < channels + count; channel++) {
    const ts_traffic *traffic = &c->traffic[channel->stream];
    bool writes = channel->stream == TS_OUTPUT;
    worker *shim = add_worker(r, traffic->fetched, traffic->cycles);
    started += traffic->task + (writes && traffic->tasks == 1 ? ts_cycles_in(m, m->controller.mask_write_ns) : 0);
    shim->load = traffic->load, shim->direction = writes ? TS_S2MM : TS_MM2S;
    shim->first_task = started + (writes ? 0 : ts_cycles_in(m, m->ddr.latency_ns[TS_MM2S] + m->ddr.cold_ns[TS_MM2S]));
    shim->task_items /= traffic->tasks, shim->task_interval = controller / traffic->tasks;
    if (writes) {
      join(collects[channel->source], 1, shim, 1, l->joined_depth);
      continue;
    }
    const ts_stream_plan *stream = &l->streams[channel->stream];
    worker *send = add_input(r, l, stream, traffic, shim);
    for (int column = 0; column < t->columns; column++)
      if (ts_source_for(stream, column, channel->source) == channel->source)
        join(send, 1, computes[column], c->steps / traffic->objects, ts_core_depth(stream));
  }
}

double ts_rehearsal_moves(const ts_layout *l, const ts_costs *c) {
  double moves = l->tiling.columns * (c->steps + (1 + l->tiling.output_channels) * c->tiles);
  for (int s = 0; s < TS_STREAMS; s++)
    moves += l->streams[s].sources * (c->traffic[s].objects + c->traffic[s].fetched);
  return moves;
}

double ts_rehearse(const ts_layout *l, const ts_costs *c) {
  const ts_machine *m = c->machine;
  worker workers[MOST_WORKERS];
  rehearsal r = {m, .workers = workers};
  add_workers(&r, l, c);
  double last_ns =
      m->ddr.latency_ns[TS_S2MM] + m->controller.token_ns + (l->tiling.output_channels - 1) * m->controller.wait_ns;
  return run(&r) + ts_cycles_in(m, last_ns) + c->copies;
}
