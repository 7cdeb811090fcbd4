#include "host/performance/advice.h"

#include "host/performance/variant.h"
#include "sim/analysis/critical_path.h"
#include "sim/analysis/occupancy.h"
#include "sim/analysis/usage.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_FIFOS = 6, SMALLEST_SHARE = 50 }; // a cause with less than 1/50 of the path is not worth a try

typedef struct adviser {
  ts_simulation *simulation;
  ts_arena *arena;
  TS_VEC(ts_variant) variants;
  TS_VEC(ts_suggestion) ideas; // one for each
} adviser;

// Returns the variant's index.
static size_t propose(adviser *a, const char *change, bool is_bound) {
  ts_run_request request = ts_derive_request(a->simulation->request);
  request.text = a->simulation->design.source;
  request.open_kernels = a->simulation->design.kernels;
  request.engine = TS_ENGINE_FAST;
  request.max_cycles = 2 * a->simulation->array->now + TS_QUANTUM;
  TS_PUSH(a->arena, &a->variants, (ts_variant){change, request});
  TS_PUSH(a->arena, &a->ideas, (ts_suggestion){change, "", is_bound});
  return a->ideas.count - 1;
}

static void set(adviser *a, size_t index, const char *name, const char *value) {
  ts_suggestion *idea = &a->ideas.items[index];
  const char *quote = strchr(name, '*') ? "'" : "";
  ts_change_request(a->arena, &a->variants.items[index].request, (ts_pair){name, value});
  idea->options =
      ts_format(a->arena, "%s%s--set %s%s=%s%s", idea->options, *idea->options ? " " : "", quote, name, value, quote);
}

// Fifos whose names differ only in digits play one part in a design, and it rarely helps to change one alone.
typedef struct family {
  const char *pattern;
  int depth;
  uint64_t stall;
} family;

static int most_stalled_first(const void *a, const void *b) {
  const family *x = a, *y = b;
  return x->stall != y->stall ? (x->stall < y->stall ? 1 : -1) : strcmp(x->pattern, y->pattern);
}

static const char *pattern_of(ts_arena *arena, const char *name) {
  size_t stem = strcspn(name, "0123456789");
  return name[stem] ? ts_format(arena, "%.*s[0-9]*", (int)stem, name) : name;
}

// Depth helps where both sides wait for each other at different times.
static void propose_depths(adviser *a) {
  ts_fifo_ends ends = ts_measure_occupancy(a->simulation->occupancy);
  TS_VEC(family) families = {0};
  TS_EACH(end, &ends) {
    const char *pattern = pattern_of(a->arena, end->fifo);
    size_t i = 0;
    while (i < families.count && strcmp(families.items[i].pattern, pattern) != 0)
      i++;
    if (i == families.count)
      TS_PUSH(a->arena, &families, (family){pattern});
    families.items[i].depth = TS_MAX(families.items[i].depth, end->depth);
    families.items[i].stall = TS_MAX(families.items[i].stall, TS_MIN(end->starved, end->blocked));
  }
  if (!families.count)
    return;
  qsort(families.items, families.count, sizeof(family), most_stalled_first);
  size_t together = families.count > 1 ? propose(a, "one more object in each of the fifos that stall most", false) : 0;
  for (const family *each = families.items; each < families.items + TS_MIN(families.count, MOST_FIFOS); each++) {
    const char *name = ts_format(a->arena, "%s.depth", each->pattern),
               *depth = ts_format(a->arena, "%d", each->depth + 1);
    set(a, propose(a, ts_format(a->arena, "a deeper @%s", each->pattern), false), name, depth);
    if (families.count > 1)
      set(a, together, name, depth);
  }
}

static void propose_kernel(adviser *a) {
  ts_usage usage = ts_measure_usage(a->simulation->array);
  const ts_kernel_total *top = NULL;
  TS_EACH(kernel, &usage.kernels)
    top = kernel->basis != TS_TIME_EXACT && (!top || kernel->cycles > top->cycles) ? kernel : top;
  if (top)
    set(a, propose(a, ts_format(a->arena, "a kernel '%s' twice as fast", top->name), true),
        ts_format(a->arena, "%s.cost", top->name), ts_format(a->arena, "%" PRIu64, top->cycles / top->calls / 2));
}

static int fastest_first(const void *a, const void *b) {
  const ts_suggestion *x = a, *y = b;
  return x->cycles != y->cycles ? (x->cycles > y->cycles ? 1 : -1) : strcmp(x->options, y->options);
}

static bool go_on(void *context) {
  ts_simulation *simulation = context;
  return !simulation->progress || simulation->progress(simulation);
}

void ts_advise(ts_simulation *simulation) {
  adviser a = {simulation, &simulation->arena};
  uint64_t cycles[TS_CAUSE_COUNT] = {0}, least = simulation->cycles / SMALLEST_SHARE;
  TS_EACH(part, &ts_critical_path(simulation->path_finder)->parts)
    cycles[part->cause] += part->cycles;
  bool moves = cycles[TS_CAUSE_STREAM] + cycles[TS_CAUSE_DDR] + cycles[TS_CAUSE_LOCK] > least;
  if (simulation->design.compiled && moves) {
    propose_depths(&a);
    set(&a, propose(&a, "circuits in place of packets", false), "*.switching", "circuit");
    set(&a, propose(&a, "routes that go along rows first", false), "routes.strategy", "rows-first");
    set(&a, propose(&a, "routes that go along columns first", false), "routes.strategy", "columns-first");
  }
  if (simulation->design.compiled && cycles[TS_CAUSE_DDR] > least)
    set(&a, propose(&a, "longer bursts", false), "*.burst", "256");
  if (cycles[TS_CAUSE_DDR] > least)
    set(&a, propose(&a, "longer rows in DDR, or a stride that is no multiple of 4 KiB", true), "what-if", "long-rows");
  if (moves)
    set(&a, propose(&a, "a second channel for each stream", true), "what-if", "two-channels");
  if (cycles[TS_CAUSE_CONTROLLER] > least)
    set(&a, propose(&a, "fewer, larger transfers and fewer waits in the sequence", true), "what-if", "free-controller");
  if (cycles[TS_CAUSE_COMPUTE] > least)
    propose_kernel(&a);

  ts_run_variants(a.arena, a.variants.items, a.variants.count, simulation->request->threads, go_on, simulation);
  ts_advice *advice = simulation->advice = TS_NEW(a.arena, ts_advice);
  for (size_t i = 0; i < a.variants.count; i++) {
    const ts_variant *variant = &a.variants.items[i];
    bool sound = variant->status == TS_OK && (!variant->message || simulation->diags.list.count); // no new warning
    advice->tried += variant->cycles > 0;
    a.ideas.items[i].cycles = variant->cycles;
    if (sound && 100 * variant->cycles <= 99 * simulation->cycles)
      TS_PUSH(a.arena, &advice->suggestions, a.ideas.items[i]);
  }
  if (advice->suggestions.count)
    qsort(advice->suggestions.items, advice->suggestions.count, sizeof(ts_suggestion), fastest_first);
}
