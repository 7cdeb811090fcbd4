// Runs a design in this process, with access to its data and its array.
#pragma once

#include "host/simulation.h"

typedef struct trial {
  ts_simulation simulation;
  ts_run_request request;
  ts_source source;
  ts_observer observer;
  uint64_t history; // a hash of every event, with its cycle and actor
} trial;

// The design must compile. `request` gives the options.
void trial_open(trial *run, const char *design, ts_run_request request);
int32_t *trial_words(trial *run, const char *key); // to fill before the run, or to read after it
ts_status trial_run(trial *run);
const char *trial_messages(trial *run);
void trial_close(trial *run);

// All of it at once.
ts_status trial_of(trial *run, const char *design, ts_run_request request);

// The cycle of the actor's `nth` event of a kind, counted from 0, in a run of the design on each engine.
uint64_t cycle_of_event(const char *design, ts_event_kind kind, ts_actor_kind actor, int column, int row, int nth);

#define assert_says(text, part) cr_assert(strstr(text, part), "'%s' is not in:\n%s", part, text)
