#include "tests/common/trial.h"

#include <criterion/criterion.h>

static void remember(ts_observer *observer, ts_array *array, const ts_event *event) {
  trial *run = (trial *)((char *)observer - offsetof(trial, observer));
  uint64_t facts[] = {run->history, array->now, event->kind, event->actor ? event->actor->rank : 0, event->amount};
  run->history = ts_hash(facts, sizeof facts);
}

void trial_open(trial *run, const char *design, ts_run_request request) {
  *run = (trial){.request = request, .source = {"design.mlir", design, strlen(design)}, .observer = {remember, ~0u}};
  run->request.text = &run->source;
  run->request.threads = request.threads ? request.threads : 1;
  cr_assert(ts_simulation_open(&run->simulation, &run->request), "%s\n%s", trial_messages(run), design);
  ts_array_observe(run->simulation.array, &run->observer);
}

int32_t *trial_words(trial *run, const char *key) {
  ts_binding *binding = ts_binding_named(&run->simulation, key);
  cr_assert(binding, "%s", trial_messages(run));
  return (int32_t *)binding->data;
}

ts_status trial_run(trial *run) {
  ts_simulation_run(&run->simulation);
  return run->simulation.diags.status;
}

const char *trial_messages(trial *run) {
  ts_text text = {&run->simulation.arena};
  ts_diags_render(&run->simulation.diags, &text);
  return ts_text_string(&text);
}

void trial_close(trial *run) { ts_simulation_close(&run->simulation); }

ts_status trial_of(trial *run, const char *design, ts_run_request request) {
  trial_open(run, design, request);
  return trial_run(run);
}

typedef struct stopwatch {
  ts_observer observer;
  ts_actor_kind actor;
  ts_coord at;
  int left;
  uint64_t cycle;
} stopwatch;

static void press(ts_observer *observer, ts_array *array, const ts_event *event) {
  stopwatch *watch = (stopwatch *)observer;
  const ts_actor *actor = event->actor;
  if (actor && actor->kind == watch->actor && (!actor->tile || ts_coord_equal(actor->tile->at, watch->at)) &&
      !watch->left--)
    watch->cycle = array->now;
}

uint64_t cycle_of_event(const char *design, ts_event_kind kind, ts_actor_kind actor, int column, int row, int nth) {
  uint64_t cycles[2];
  for (int engine = 0; engine < 2; engine++) {
    trial run;
    stopwatch watch = {{press, 1u << kind}, actor, {column, row}, nth, TS_NEVER};
    trial_open(&run, design, (ts_run_request){.engine = engine});
    ts_array_observe(run.simulation.array, &watch.observer);
    cr_assert_eq(trial_run(&run), TS_OK, "%s", trial_messages(&run));
    cr_assert_neq(cycles[engine] = watch.cycle, TS_NEVER, "the event never came");
    trial_close(&run);
  }
  cr_assert_eq(cycles[0], cycles[1]);
  return cycles[0];
}
