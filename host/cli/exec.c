// Runs a command in an environment where XRT is tilesim's, and sums up the launches that it made.
#include "host/cli/cli.h"
#include "host/design.h"
#include "host/machine.h"
#include "host/xrt/environment.h"
#include "support/file.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *xrt_folder(ts_arena *arena, ts_diags *diags) {
  const char *folder = ts_beside_program(arena, "xrt");
  if (!access(ts_format(arena, "%s/lib/libxrt_coreutil.so", folder), R_OK))
    return folder;
  ts_error(diags, TS_NOWHERE, "tilesim's XRT is not in '%s'; build all targets", folder);
  return NULL;
}

// The command may change folder, so files get their full paths.
static const char *anchored(ts_arena *arena, const char *word, const char *here) {
  static const char *const options[] = {"--kernel=", "--symbols=", "--report=", "-I", "--machine="};
  for (size_t i = 0; i < TS_COUNT(options); i++) {
    size_t length = strlen(options[i]);
    bool is_name = strcmp(options[i], "--machine=") == 0 && !ts_has_suffix(word, ".json");
    if (strncmp(word, options[i], length) == 0 && word[length] != '/' && !is_name)
      return ts_format(arena, "%s%s/%s", options[i], here, word + length);
  }
  return word;
}

static void set_up_environment(ts_command_line *line, const char *xrt, const char *log) {
  static const char *const lists[][2] = {{"PATH", "/bin"},
                                         {"CPATH", "/include"},
                                         {"LIBRARY_PATH", "/lib"},
                                         {"LD_LIBRARY_PATH", "/lib"},
                                         {"PYTHONPATH", "/python"},
                                         {"CMAKE_PREFIX_PATH", ""},
                                         {"PKG_CONFIG_PATH", "/lib/pkgconfig"}};
  for (size_t i = 0; i < TS_COUNT(lists); i++) {
    const char *old = getenv(lists[i][0]);
    setenv(lists[i][0], ts_format(&line->arena, "%s%s%s%s", xrt, lists[i][1], old && *old ? ":" : "", old ? old : ""),
           1);
  }
  char here[PATH_MAX];
  ts_text options = {&line->arena};
  TS_EACH(word, &line->words)
    ts_putf(&options, "%s" TS_OPTION_SEPARATOR, anchored(&line->arena, *word, getcwd(here, sizeof here) ? here : "."));
  bool first_generation = ts_device_named(line->request.device)->arch == TS_AIE2;
  setenv("XILINX_XRT", xrt, 1);
  setenv("NPU2", first_generation ? "0" : "1", 1);
  setenv(TS_DEVICE_VARIABLE, first_generation ? "NPU Phoenix" : "NPU Strix", 1);
  setenv(TS_OPTIONS_VARIABLE, options.items, 1);
  setenv(TS_LOG_VARIABLE, log, 1);
}

static int run_command(char **command, ts_diags *diags) {
  enum { NOT_FOUND = 127, BY_SIGNAL = 128 };
  pid_t child;
  int status = 0, error = posix_spawnp(&child, command[0], NULL, NULL, command, environ);
  if (error) {
    ts_error(diags, TS_NOWHERE, "cannot run '%s': %s", command[0], strerror(error));
    return NOT_FOUND;
  }
  signal(SIGINT, SIG_IGN); // it is the command's to act on
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : BY_SIGNAL + WTERMSIG(status);
}

typedef struct tally {
  const char *design;
  int launches, failures;
  double cycles, least_us, most_us, total_us, host_us;
} tally;

static void print_tally(const tally *sum) {
  int good = sum->launches - sum->failures;
  fprintf(stderr, "tilesim: %s: %d launch%s", sum->design, sum->launches, sum->launches == 1 ? "" : "es");
  if (sum->failures)
    fprintf(stderr, ", of which %d failed", sum->failures);
  if (good)
    fprintf(stderr, "; each %.0f cycles, %.2f us on the array", sum->cycles / good, sum->total_us / good);
  if (good && sum->least_us < sum->most_us)
    fprintf(stderr, " (%.2f to %.2f)", sum->least_us, sum->most_us);
  if (good)
    fprintf(stderr, ", %.1f us as the host would time it", sum->host_us / good);
  fputc('\n', stderr);
}

// Returns the status of the first launch that failed.
static int sum_up(const char *path, ts_arena *arena) {
  TS_VEC(tally) sums = {0};
  FILE *log = fopen(path, "r");
  char design[PATH_MAX];
  int status, first_failure = 0;
  double cycles, time_us, host_us;
  while (log && fscanf(log, "%d %lf %lf %lf %4095[^\n]", &status, &cycles, &time_us, &host_us, design) == 5) {
    size_t i = 0;
    while (i < sums.count && strcmp(sums.items[i].design, design) != 0)
      i++;
    if (i == sums.count)
      TS_PUSH(arena, &sums, (tally){ts_strdup(arena, design), .least_us = 1e300});
    tally *sum = &sums.items[i];
    sum->launches++;
    first_failure = first_failure ? first_failure : status;
    if (status)
      sum->failures++;
    else
      *sum = (tally){sum->design,
                     sum->launches,
                     sum->failures,
                     sum->cycles + cycles,
                     TS_MIN(sum->least_us, time_us),
                     TS_MAX(sum->most_us, time_us),
                     sum->total_us + time_us,
                     sum->host_us + host_us};
  }
  if (log)
    fclose(log);
  TS_EACH(sum, &sums)
    print_tally(sum);
  if (sums.count)
    fputs("tilesim: those times are simulated; a program's own clock measures the simulator\n", stderr);
  return first_failure;
}

int ts_command_exec(ts_command_line *line) {
  ts_diags diags = {0};
  const ts_device *device = line->request.device ? ts_device_named(line->request.device) : NULL;
  const char *xrt = NULL, *python = NULL;
  char *log = ts_temporary_template(&line->arena);
  int file = -1, status = TS_REJECTED;
  if (!device || (device->arch != TS_AIE2 && device->arch != TS_AIE2P) || !device->runs_sequences)
    ts_error(&diags, TS_NOWHERE, "say which NPU to be, with --device npu1 or --device npu2");
  else if (ts_choose_machine(&line->arena, &line->request, device, &diags) &&
           (xrt = xrt_folder(&line->arena, &diags)) && (python = ts_python_path(&line->arena, &diags)) &&
           (file = mkstemp(log)) < 0)
    ts_error(&diags, TS_NOWHERE, "cannot make a file for the log of launches: %s", strerror(errno));
  if (file >= 0) {
    close(file);
    setenv("PYTHONPATH", python, 1);
    set_up_environment(line, xrt, log);
    TS_PUSH(&line->arena, &line->operands, NULL);
    status = run_command((char **)line->operands.items, &diags);
    int failure = sum_up(log, &line->arena);
    status = status || !line->request.strict ? status : failure;
    unlink(log);
  }
  ts_print_diags(&diags);
  ts_diags_free(&diags);
  return status;
}
