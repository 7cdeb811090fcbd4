// Python against the command line, and the building of a design against Python's own start.
#include "benchmarks/bench.h"
#include "support/json.h"

#include <math.h>
#include <stdlib.h>

#define PYTHON "/usr/bin/python3"
#define UNDER_EXEC TS_PROGRAM, "exec", "--device", "npu2", "--", PYTHON
static const char DESIGN[] = TS_SOURCE_DIR "/examples/python/scale.py",
                  HOST[] = TS_SOURCE_DIR "/examples/python/on_arrays.py";
enum { WORDS_MOVED = 1 << 24 };

void bench_python(bench *run) {
  setenv("TILESIM_PYTHON", PYTHON, 1);
  const char *size = ts_format(&run->arena, "%d", WORDS_MOVED), *report = bench_path(run, "python.json");
  const char *text = bench_path(run, "scale.mlir");
  const char *in = ts_format(&run->arena, "0=%s", bench_write_random(run, "x.bin", 4 * WORDS_MOVED));
  bench_command(run, 1, WORDS(TS_PROGRAM, "compile", DESIGN, "--emit", "input", "-o", text, "--", "8", size));
  double from_python = INFINITY, from_command = INFINITY;
  for (int i = 0; i < BENCH_REPEATS; i++) {
    bench_command(run, 1, WORDS(UNDER_EXEC, HOST, "8", size, report));
    json_t *figures = json_load_file(report, 0, NULL);
    bench_result command = bench_tilesim_run(run, 1, WORDS(text, "--in", in));
    bench_require(run, json_number_value(json_object_get(figures, "cycles")) == command.cycles, "the same cycles");
    from_python = fmin(from_python, json_number_value(json_object_get(json_object_get(figures, "wall"), "simulate_s")));
    from_command = fmin(from_command, command.simulate_s);
    json_decref(figures);
  }
  bench_at_most(run, "64 MiB through 32 cores, from Python over the command line", from_python, from_command, "s", 1.1);
  bench_at_most(run, "a 32-core script built and compiled, over importing numpy",
                bench_command(run, BENCH_REPEATS, WORDS(TS_PROGRAM, "compile", DESIGN, "--", "8", "65536")).process_s,
                bench_command(run, BENCH_REPEATS, WORDS(PYTHON, "-c", "import numpy")).process_s, "s", 3);
}
