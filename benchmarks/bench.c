#include "benchmarks/bench.h"

#include "support/clock.h"
#include "support/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <jansson.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void bench_require(bench *run, bool holds, const char *what) {
  if (!holds)
    printf("FAILED: %s\n", what);
  run->failed |= !holds;
}

const char *bench_path(bench *run, const char *name) { return ts_format(&run->arena, "%s/%s", run->folder, name); }

const char *bench_write(bench *run, const char *name, const void *data, size_t bytes) {
  const char *path = bench_path(run, name);
  FILE *file = fopen(path, "wb");
  bench_require(run, file && fwrite(data, 1, bytes, file) == bytes && !fclose(file), path);
  return path;
}

const char *bench_write_text(bench *run, const char *name, const char *text) {
  return bench_write(run, name, text, strlen(text));
}

const char *bench_write_random(bench *run, const char *name, size_t bytes) {
  uint64_t *words = malloc(bytes + sizeof *words), seed = bytes + (uint8_t)*name;
  for (size_t i = 0; i * sizeof *words < bytes; i++)
    words[i] = ts_random(&seed);
  const char *path = bench_write(run, name, words, bytes);
  free(words);
  return path;
}

bench_result bench_command(bench *run, int repeats, const char *const *command) {
  bench_result best = {INFINITY};
  // A spawned child starts with its parent's peak memory as its own, so forget that first.
  FILE *peak = fopen("/proc/self/clear_refs", "w");
  bench_require(run, peak && fputs("5", peak) >= 0 && !fclose(peak), "resetting the peak memory");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  for (int i = 0; i < repeats; i++) {
    struct rusage usage = {0};
    int status = 1;
    pid_t child;
    double start = ts_seconds();
    if (!posix_spawnp(&child, command[0], &actions, NULL, (char **)command, environ))
      wait4(child, &status, 0, &usage);
    best.process_s = fmin(best.process_s, ts_seconds() - start);
    best.peak_bytes = fmax(best.peak_bytes, 1024.0 * (double)usage.ru_maxrss);
    bench_require(run, !status, command[0]);
    if (status)
      break;
  }
  posix_spawn_file_actions_destroy(&actions);
  return best;
}

bench_result bench_tilesim_run(bench *run, int repeats, const char *const *arguments) {
  const char *report = bench_path(run, "report.json");
  TS_VEC(const char *) command = {0};
  for (const char *const *word = WORDS(TS_PROGRAM, "run", "--report", report); *word; word++)
    TS_PUSH(&run->arena, &command, *word);
  do
    TS_PUSH(&run->arena, &command, *arguments);
  while (*arguments++);
  bench_result best = {INFINITY, INFINITY};
  for (int i = 0; i < repeats; i++) {
    bench_result once = bench_command(run, 1, command.items);
    json_t *json = json_load_file(report, 0, NULL);
    bench_require(run,
                  !json_unpack(json, "{sF sF s{sF}}", "cycles", &best.cycles, "bundles", &best.bundles, "wall",
                               "simulate_s", &once.simulate_s),
                  "reading the report");
    json_decref(json);
    best.process_s = fmin(best.process_s, once.process_s);
    best.simulate_s = fmin(best.simulate_s, once.simulate_s);
    best.peak_bytes = fmax(best.peak_bytes, once.peak_bytes);
  }
  return best;
}

static void print_ratio(bench *run, const char *what, double value, double baseline, const char *unit, double target,
                        bool at_most) {
  double ratio = value / baseline;
  bool met = at_most ? ratio <= target : ratio >= target;
  printf("  %-62s %8.2f  %s %-5g %-6s (%.4g / %.4g %s)\n", what, ratio, at_most ? "<=" : ">=", target,
         met ? "met" : "MISSED", value, baseline, unit);
  run->missed += !met;
}

void bench_at_most(bench *run, const char *what, double value, double baseline, const char *unit, double target) {
  print_ratio(run, what, value, baseline, unit, target, true);
}

void bench_at_least(bench *run, const char *what, double value, double baseline, const char *unit, double target) {
  print_ratio(run, what, value, baseline, unit, target, false);
}

void bench_figure(const char *what, double value, const char *unit) {
  printf("  %-62s %8.4g  %s\n", what, value, unit);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

int main(int argc, char **argv) {
#define BENCH_ROW(name) {#name, bench_##name},
  struct {
    const char *name;
    void (*run)(bench *);
    bool chosen;
  } all[] = {BENCHMARKS(BENCH_ROW)};
  bench run = {0};
  bool some = false;
  for (int i = 1; i < argc; i++) {
    bool known = strcmp(argv[i], "--repos") == 0 && i + 1 < argc && (run.repos = argv[++i]);
    for (size_t each = 0; each < TS_COUNT(all) && !known; each++)
      if (strcmp(argv[i], all[each].name) == 0)
        known = some = all[each].chosen = true;
    if (!known) {
#define BENCH_NAME(name) " [" #name "]"
      fputs("Usage: tilesim-bench [--repos FOLDER]" BENCHMARKS(BENCH_NAME) "\n", stderr);
      return 2;
    }
  }
  if (!(run.folder = mkdtemp(ts_temporary_template(&run.arena))))
    return 2;
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (size_t each = 0; each < TS_COUNT(all); each++)
    if (all[each].chosen || !some) {
      printf("%s\n", all[each].name);
      all[each].run(&run);
    }
  nftw(run.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  ts_arena_free(&run.arena);
  printf("%d target%s missed\n", run.missed, ts_plural(run.missed));
  return run.failed || run.missed;
}
