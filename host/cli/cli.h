// The command line. A command is a row in cli.c and a function; an option is a row in options.c.
#pragma once

#include "host/request.h"

// Which commands take an option.
enum {
  TS_FOR_RUN = 1,
  TS_FOR_COMPILE = 2,
  TS_FOR_DISASM = 4,
  TS_FOR_DEVICES = 64,
  TS_FOR_SWEEP = 128,
  TS_FOR_VIEW = 256,
  TS_FOR_LEARN = 512,
  TS_FOR_EXEC = 1024
};

typedef struct ts_view_request {
  const char *save, *at, *until, *select, *versus, *size;
  bool follow, change;
  int dark;
  double scale;
  uint64_t step;
} ts_view_request;

typedef struct ts_command_line {
  ts_arena arena;
  ts_run_request request;
  ts_strings operands;
  ts_strings words; // the options again, one word each
  const char *emit, *print_after, *output;
  ts_view_request view;
  int argc; // as given, from the command's name on
  char **argv;
  const char *csv, *plot, *shard;
  ts_strings each;
  bool help, merge;
} ts_command_line;

int ts_cli_main(int argc, char **argv);

// host/cli/options.c. `argv[0]` is the command's name.
bool ts_parse_options(ts_command_line *line, unsigned command, int argc, char **argv, ts_diags *diags);
void ts_describe_options(unsigned command, ts_text *out);

// For commands. Each prints and returns the exit status.
int ts_print_diags(const ts_diags *diags);
bool ts_print_output(const ts_command_line *line, const void *data, size_t bytes,
                     ts_diags *diags); // to -o, or standard output

int ts_command_run(ts_command_line *line);
int ts_command_exec(ts_command_line *line);
int ts_command_compile(ts_command_line *line);
int ts_command_disasm(ts_command_line *line);
int ts_command_sweep(ts_command_line *line);
int ts_command_diff(ts_command_line *line);
int ts_command_devices(ts_command_line *line);
int ts_command_view(ts_command_line *line); // and learn
const char *ts_beside_program(ts_arena *arena, const char *name);
