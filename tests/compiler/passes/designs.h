// Small designs for the tests of passes. Each test has one `bench`, which its suite frees.
#pragma once

#include "host/request.h"

typedef struct pass_bench {
  ts_arena arena;
  ts_diags diags;
  ts_text body;
  const char *device;
  ts_pair setting;
  ts_run_request request;
  struct ts_simulation *simulation;
} pass_bench;

void bench_free(pass_bench *bench);

// Starts a design. Tiles are written %tCR for column C and row R, and those that it uses are declared for it.
void bench_start(pass_bench *bench, const char *device);
void bench_add(pass_bench *bench, const char *format, ...) TS_PRINTF(2);
void bench_fifo(pass_bench *bench, const char *name, const char *ends, int elements, const char *attributes);
// A core that fills `objects` objects with first, first + 1, ...; and one that copies as many to the buffer `out_FIFO`.
void bench_source(pass_bench *bench, const char *tile, const char *fifo, int objects, int elements, int first);
void bench_sink(pass_bench *bench, const char *tile, const char *fifo, int objects, int elements);

// The first device after `last_pass`, or after all for NULL. The test fails if the design is refused.
struct ts_op *bench_compile(pass_bench *bench, const char *last_pass);
// The test fails unless the design is refused with all of these words, which end with NULL.
void bench_expect_error(pass_bench *bench, ...);
const ts_source *bench_text(pass_bench *bench);
const char *bench_messages(pass_bench *bench, const ts_diags *diags);

// runs.c
void bench_run_text(pass_bench *bench, const ts_source *text);
static inline void bench_run(pass_bench *bench) { bench_run_text(bench, bench_text(bench)); }
const int32_t *bench_output(pass_bench *bench, const char *buffer);
