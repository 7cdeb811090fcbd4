// The C library and XRT against the command line, and many launches in one process.
#include "benchmarks/bench.h"
#include "benchmarks/designs.h"
#include "host/api/tilesim.h"
#include "host/xrt/environment.h"
#include "host/xrt/include/xrt/tilesim_xrt.h"
#include "support/clock.h"
#include "support/file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SIZE = 1024, LAUNCHES = 1000, COMPLETED = 4, MOST_BUFFERS = 3, FIRST_BUFFER = 3 };
static const char KERNEL[] = TS_SOURCE_DIR "/examples/matmul/kernel.c";

// The design's text, its options, and the sizes of its arguments.
typedef struct job {
  const char *design, *const *options;
  size_t bytes[MOST_BUFFERS];
} job;

typedef struct xrt_host {
  ts_xrt_file *file;
  ts_xrt_context *context;
  ts_xrt_argument arguments[FIRST_BUFFER + MOST_BUFFERS];
  size_t count;
} xrt_host;

static ts_xrt_bo *synced_buffer(const void *data, size_t bytes) {
  ts_xrt_bo *bo = ts_xrt_bo_create(bytes, NULL);
  void *host = ts_xrt_bo_map(bo, bytes, 0);
  data ? memcpy(host, data, bytes) : memset(host, 1, bytes);
  ts_xrt_bo_sync(bo, true, bytes, 0);
  return bo;
}

static xrt_host xrt_open(bench *run, job work) {
  const char *path = bench_path(run, "insts.bin");
  bench_command(run, 1, WORDS(TS_PROGRAM, "compile", work.design, "--emit", "insts", "-o", path));
  ts_diags diags = {0};
  const ts_source *stream = ts_read_file(&run->arena, path, &diags);
  ts_diags_free(&diags);
  ts_text options = {&run->arena};
  ts_put(&options, "");
  for (const char *const *word = work.options; *word; word++)
    ts_putf(&options, "%s" TS_OPTION_SEPARATOR, *word);
  setenv(TS_OPTIONS_VARIABLE, options.items, 1);
  xrt_host host = {
      ts_xrt_file_open(work.design, NULL, 0), .count = FIRST_BUFFER,
      .arguments = {{.value = 3}, {synced_buffer(stream->text, stream->length)}, {.value = stream->length}}};
  host.context = ts_xrt_context_create(host.file);
  for (size_t i = 0; i < MOST_BUFFERS && work.bytes[i]; i++)
    host.arguments[host.count++].bo = synced_buffer(NULL, work.bytes[i]);
  return host;
}

static double xrt_launch(bench *run, xrt_host *host) {
  double start = ts_seconds();
  int state = ts_xrt_run(host->context, "MLIR_AIE", NULL, host->arguments, host->count);
  double seconds = ts_seconds() - start;
  bench_require(run, state == COMPLETED, "a run through XRT");
  return seconds;
}

static void xrt_close(xrt_host *host) {
  for (size_t i = 0; i < host->count; i++)
    if (host->arguments[i].bo)
      ts_xrt_bo_sync(host->arguments[i].bo, false, 0, 0);
  ts_xrt_context_free(host->context);
  for (size_t i = 0; i < host->count; i++)
    ts_xrt_bo_free(host->arguments[i].bo);
  ts_xrt_file_close(host->file);
}

// The caller's own clock, around a launch.
static double time_library(bench *run, job work) {
  ts_session *npu = ts_session_open(work.design, work.options);
  void *buffers[MOST_BUFFERS];
  for (size_t i = 0; i < MOST_BUFFERS; i++) {
    buffers[i] = memset(ts_alloc(&run->arena, work.bytes[i]), 1, work.bytes[i]);
    ts_session_bind(npu, ts_format(&run->arena, "%zu", i), buffers[i], work.bytes[i]);
  }
  double start = ts_seconds();
  bench_require(run, !ts_session_launch(npu), "a launch through the library");
  double seconds = ts_seconds() - start;
  ts_session_close(npu);
  return seconds;
}

static double time_xrt(bench *run, job work) {
  xrt_host host = xrt_open(run, work);
  double seconds = xrt_launch(run, &host);
  xrt_close(&host);
  return seconds;
}

static void compare_on_a_large_design(bench *run) {
#define OPTIONS "--kernel", KERNEL, "--cost", "matmul=600", "--cost", "zero=260"
  job work = {bench_write_text(run, "matmul.mlir", design_matmul(&run->arena, "npu2", 8, SIZE)),
              WORDS(OPTIONS),
              {SIZE * SIZE, SIZE * SIZE, 4 * SIZE * SIZE}};
  const char *data = bench_write_random(run, "a.bin", SIZE * SIZE);
  const char *a = ts_format(&run->arena, "a=%s", data), *b = ts_format(&run->arena, "b=%s", data);
  double command = INFINITY, library = INFINITY, xrt = INFINITY;
  for (int i = 0; i < BENCH_REPEATS; i++) {
    command = fmin(command, bench_tilesim_run(run, 1, WORDS(work.design, "--in", a, "--in", b, OPTIONS)).simulate_s);
    library = fmin(library, time_library(run, work));
    xrt = fmin(xrt, time_xrt(run, work));
  }
  bench_at_most(run, "a 32-core matrix multiply, the library's time over the command's", library, command, "s", 1.1);
  bench_at_most(run, "  XRT's time over the command's", xrt, command, "s", 1.1);
}

static double resident_bytes(void) {
  char line[128] = "0 0";
  FILE *file = fopen("/proc/self/statm", "r");
  bool read = file && fgets(line, sizeof line, file);
  if (file)
    fclose(file);
  return read ? (double)getpagesize() * strtod(strchr(line, ' '), NULL) : NAN;
}

static void launch_many_times(bench *run) {
  job work = {TS_SOURCE_DIR "/examples/findings/fifos.mlir", (const char *[]){NULL}, {256, 256}};
  double second = INFINITY, last = INFINITY, before = 0, after = 0, growth = 0;
  for (int i = 0; i < BENCH_REPEATS; i++) {
    xrt_host host = xrt_open(run, work);
    xrt_launch(run, &host);
    second = fmin(second, xrt_launch(run, &host));
    double start = resident_bytes();
    for (int launch = 3; launch < LAUNCHES; launch++)
      xrt_launch(run, &host);
    last = fmin(last, xrt_launch(run, &host));
    growth = fmax(growth, (before = resident_bytes()) - start);
    for (int launch = 0; launch < 10 * LAUNCHES; launch++)
      xrt_launch(run, &host);
    after = resident_bytes();
    xrt_close(&host);
  }
  bench_at_most(run, "a small design through XRT, launch 1000 over launch 2", last, second, "s", 1);
  bench_figure("  resident memory gained between them", growth / 1024, "KiB");
  bench_at_most(run, "  resident memory, launch 11000 over launch 1000", after, before, "bytes", 1);
}

void bench_interfaces(bench *run) {
  compare_on_a_large_design(run);
  launch_many_times(run);
}
