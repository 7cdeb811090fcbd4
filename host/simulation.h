// One run of a design, from a request to its results.
#pragma once

#include "host/design.h"
#include "sim/analysis/deadlock.h"
#include "sim/analysis/races.h"
#include "support/npy.h"

// Something that a key names: an argument or parameter of the sequence, an external buffer, or a tile's buffer.
typedef struct ts_binding {
  const char *name; // for messages
  ts_parameter_kind kind;
  ts_shape shape;          // as declared; `bytes` is 0 if that is unknown
  uint64_t address;        // on the host, or 0
  const ts_symbol *symbol; // of a tile's buffer
  uint8_t *data;
  uint64_t bytes, spare;
  ts_pages pages;
  int64_t value; // of a scalar
  bool wanted;   // it is saved or compared after the run
  bool given;    // an input has filled it
} ts_binding;

typedef struct ts_expectation {
  ts_binding *binding;
  const char *path;
  ts_array_file values;
} ts_expectation;

typedef struct ts_simulation {
  const ts_run_request *request;
  ts_arena arena;
  ts_diags diags;
  ts_opened_design design;
  const ts_sequence *sequence; // or NULL
  const ts_config *config;
  ts_array *array;
  ts_races *races;                    // NULL if `unchecked`
  struct ts_path_finder *path_finder; // these three with `explain`
  struct ts_occupancy *occupancy;
  struct ts_advice *advice;
  struct ts_timeline *timeline; // with `trace`

  TS_VEC(ts_binding *) bindings; // first the sequence's parameters, in order
  TS_VEC(ts_expectation) expectations;
  ts_txn txn;

  bool is_experiment; // it is run to answer a question about another, and needs no advice of its own
  bool ran, under_way, ended_once;
  ts_map streams;     // of a dynamic sequence, by the values that they were built for
  ts_fifo_names full; // in the last deadlock's cycle
  uint64_t cycles;
  struct {
    double compile_s, io_s, simulate_s;
  } wall;

  // Called several times a second during a long run. Returning false interrupts it.
  bool (*progress)(struct ts_simulation *simulation);
} ts_simulation;

// Each stage returns false if `diags` holds an error. Close the simulation in any case.
bool ts_simulation_open(ts_simulation *simulation, const ts_run_request *request); // all that can fail before the run
bool ts_simulation_run(ts_simulation *simulation);
// Advances a launch, or begins one, by up to `cycles`. Returns whether it is still under way.
bool ts_simulation_proceed(ts_simulation *simulation, uint64_t cycles);
bool ts_simulation_finish(ts_simulation *simulation); // compares and writes the outputs and the report
void ts_simulation_close(ts_simulation *simulation);

// host/bindings.c
bool ts_bind_data(ts_simulation *simulation);
ts_binding *ts_binding_named(ts_simulation *simulation, const char *key);
ts_binding *ts_find_binding(ts_simulation *simulation, const char *key); // the same, with no error
// A DMA moves whole words, so a host buffer's memory must hold the rest of its last one.
void ts_give_memory(ts_simulation *simulation, ts_binding *binding, uint8_t *data, uint64_t bytes);
bool ts_check_scalar(ts_simulation *simulation, const ts_binding *binding);
// `path` is NULL for a caller's memory.
bool ts_check_fit(ts_simulation *simulation, const ts_binding *binding, const char *path, ts_shape given);
ts_shape ts_binding_contents(ts_simulation *simulation, ts_binding *binding); // sets `data`, after the run

// host/expect.c
bool ts_read_expectation(ts_simulation *simulation, ts_pair expectation);
void ts_check_expectation(ts_simulation *simulation, const ts_expectation *expectation);
