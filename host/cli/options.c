#include "host/cli/cli.h"

#include <getopt.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct option_row option_row;
// Returns what the value should have been, or NULL if it is good.
typedef const char *reader(ts_command_line *line, const option_row *row, void *field, const char *value);

struct option_row {
  const char *name, *value; // a name of one letter is a short option
  reader *read;
  size_t field;
  unsigned commands;
  const char *help, *heading;
};

static const char *read_flag(ts_command_line *line, const option_row *row, void *field, const char *value) {
  (void)line, (void)row, (void)value;
  *(bool *)field = true;
  return NULL;
}

static const char *read_text(ts_command_line *line, const option_row *row, void *field, const char *value) {
  (void)line;
  *(const char **)field = value;
  return *value ? NULL : row->value;
}

static const char *read_list(ts_command_line *line, const option_row *row, void *field, const char *value) {
  TS_PUSH(&line->arena, (ts_strings *)field, row->name[1] ? value : ts_format(&line->arena, "-%s%s", row->name, value));
  return *value ? NULL : row->value;
}

static const char *read_pair(ts_command_line *line, const option_row *row, void *field, const char *value) {
  const char *equals = strchr(value, '=');
  if (!equals || equals == value || !equals[1])
    return row->value;
  TS_PUSH(&line->arena, (ts_pairs *)field, (ts_pair){ts_strndup(&line->arena, value, equals - value), equals + 1});
  return NULL;
}

// A sweep splits the values first.
static const char *read_setting(ts_command_line *line, const option_row *row, void *field, const char *value) {
  ts_pairs read = {0};
  const char *wanted = read_pair(line, row, &read, value);
  if (!wanted && strchr(read.items->value, ','))
    TS_PUSH(&line->arena, (ts_pairs *)field, *read.items);
  else if (!wanted)
    ts_change_request(&line->arena, &line->request, *read.items);
  return wanted;
}

static const char *read_tolerance(ts_command_line *line, const option_row *row, void *field, const char *value) {
  (void)line, (void)row;
  char *end;
  double number = *(double *)field = strtod(value, &end);
  return end != value && !*end && isfinite(number) && number >= 0 ? NULL : "a number that is not negative";
}

static const char *read_count(ts_command_line *line, const option_row *row, void *field, const char *value) {
  enum { MOST_THREADS = 1024 };
  int64_t count, most = strcmp(row->name, "threads") == 0 ? MOST_THREADS : (int64_t)TS_HIGHEST_MAX_CYCLES;
  if (!ts_parse_integer(value, 1, most, &count))
    return ts_format(&line->arena, "a whole number from 1 to %lld", (long long)most);
  *(uint64_t *)field = count;
  return NULL;
}

// The row's value lists the words, and the field gets the place of the one given.
static const char *read_choice(ts_command_line *line, const option_row *row, void *field, const char *value) {
  char *rest = ts_strdup(&line->arena, row->value), *word;
  for (int place = 0; (word = strtok_r(rest, "|", &rest)); place++)
    if (strcmp(word, value) == 0) {
      *(int *)field = place;
      return NULL;
    }
  return row->value;
}

#define REQUEST(member) offsetof(ts_command_line, request.member)
#define LINE(member) offsetof(ts_command_line, member)
enum { RUN = TS_FOR_RUN | TS_FOR_SWEEP, SWEEP = TS_FOR_SWEEP, COMPILE = TS_FOR_COMPILE, DISASM = TS_FOR_DISASM };
enum { VIEW = TS_FOR_VIEW, LEARN = TS_FOR_LEARN };

// clang-format off
static const option_row rows[] = {
  {"sequence", "[DEVICE:]NAME", read_text, REQUEST(sequence), RUN | COMPILE, "which runtime sequence, if there are several", "Design"},
  {"insts", "FILE", read_text, REQUEST(insts), RUN | DISASM, "the instruction stream of an xclbin or PDI"},
  {"symbols", "FILE", read_text, REQUEST(symbols), RUN | TS_FOR_EXEC, "a binary's lowered MLIR, for the names in messages"},
  {"device", "NAME", read_text, REQUEST(device), RUN | TS_FOR_EXEC | COMPILE | DISASM, "the device, where the file does not name one"},
  {"set", "NAME=VALUE", read_setting, REQUEST(settings), RUN | COMPILE, "change the design without editing it: my_fifo.depth=4"},
  {"lock", "NAME=VALUE", read_pair, REQUEST(locks), RUN, "replace a lock's initial value"},

  {"in", "KEY=FILE", read_pair, REQUEST(inputs), RUN, "fill a buffer before the run; a scalar also takes a number", "Data"},
  {"out", "KEY=FILE", read_pair, REQUEST(outputs), RUN, "save a buffer after a run that succeeds"},
  {"expect", "KEY=FILE", read_pair, REQUEST(expectations), RUN, "compare a buffer after the run"},
  {"rtol", "X", read_tolerance, REQUEST(rtol), RUN, "relative tolerance of --expect (0)"},
  {"atol", "X", read_tolerance, REQUEST(atol), RUN, "absolute tolerance of --expect (0)"},

  {"kernel", "FILE", read_list, REQUEST(kernels), RUN | TS_FOR_EXEC, "C, C++ or .so to run on the host, or an AIE object, archive or .s", "Kernels, matched by symbol"},
  {"D", "NAME[=VALUE]", read_list, REQUEST(kernel_flags), RUN | TS_FOR_EXEC, "define a macro for C and C++ kernels"},
  {"I", "FOLDER", read_list, REQUEST(kernel_flags), RUN | TS_FOR_EXEC, "look there for their headers"},
  {"cost", "SYMBOL=CYCLES", read_pair, REQUEST(costs), RUN | TS_FOR_EXEC, "a kernel's time; without its code, the run is for timing only"},

  {"machine", "NAME|FILE.json", read_text, REQUEST(machine), RUN | TS_FOR_EXEC | TS_FOR_DEVICES, "clock, DDR and host; `tilesim devices` lists them", "Model"},
  {"host", "reused|iron", read_choice, REQUEST(host), RUN | TS_FOR_EXEC, "how the host submits: a reused run object, or IRON's runtime"},
  {"engine", "fast|reference", read_choice, REQUEST(engine), RUN | TS_FOR_EXEC, "the reference engine is slow and gives the same results"},
  {"threads", "N", read_count, REQUEST(threads), RUN | TS_FOR_EXEC, "host threads for cores (all processors)"},
  {"max-cycles", "N", read_count, REQUEST(max_cycles), RUN | TS_FOR_EXEC, "give up after this many cycles (20000000000)"},
  {"launches", "N", read_count, REQUEST(launches), RUN, "run the sequence N times, each on the state that the last left"},
  {"jitter", "SEED", read_count, REQUEST(jitter), RUN | TS_FOR_EXEC, "perturb latencies and arbitration, repeatably"},
  {"strict", NULL, read_flag, REQUEST(strict), RUN | TS_FOR_EXEC, "treat hazards as faults"},
  {"unchecked", NULL, read_flag, REQUEST(unchecked), RUN | TS_FOR_EXEC, "do not look for races, unwritten reads or live BDs"},

  {"each", "'OPTIONS'", read_list, LINE(each), SWEEP, "one more alternative: a design, kernels, costs or a script's arguments", "Variants"},
  {"shard", "I/N", read_text, LINE(shard), SWEEP, "run only the Ith of N shares, counted from 0"},
  {"merge", NULL, read_flag, LINE(merge), SWEEP, "the files are the shards' reports, to be put together"},

  {"report", "FILE.json", read_text, REQUEST(report), RUN | TS_FOR_EXEC, "write the results, with findings and the use of each part", "Output"},
  {"explain", NULL, read_flag, REQUEST(explain), TS_FOR_RUN, "find the critical path, and simulate changes that may shorten it"},
  {"trace", "FILE.json|FILE.vcd", read_text, REQUEST(trace), TS_FOR_RUN, "write a timeline for Perfetto or GTKWave"},
  {"csv", "FILE", read_text, LINE(csv), SWEEP, "write the table as CSV"},
  {"plot", "FILE.svg", read_text, LINE(plot), SWEEP, "draw it as a bar chart"},
  {"emit", "input|physical|insts", read_text, LINE(emit), COMPILE, "the design as read, the design as routed, or its TXN stream"},
  {"print-after", "PASS", read_text, LINE(print_after), COMPILE, "the design as a pass leaves it"},
  {"o", "FILE", read_text, LINE(output), COMPILE | DISASM, "write there, not to standard output"},

  {"save", "FILE.png|.svg|.gif", read_text, LINE(view.save), VIEW | LEARN, "write a picture, and open no window", "Picture"},
  {"at", "CYCLE", read_text, LINE(view.at), VIEW, "start there; without it, a still picture is a summary of the run"},
  {"until", "CYCLE", read_text, LINE(view.until), VIEW | LEARN, "where a .gif ends (the end of the run)"},
  {"select", "COLUMN,ROW|FIFO", read_text, LINE(view.select), VIEW, "single out a tile or a fifo"},
  {"follow", NULL, read_flag, LINE(view.follow), VIEW, "trace the next object of the selected fifo, or from DDR"},
  {"versus", "DESIGN|NAME=VALUE", read_text, LINE(view.versus), VIEW, "another design, or one more --set, side by side"},
  {"step", "N", read_count, LINE(view.step), LEARN, "start at that step"},
  {"change", NULL, read_flag, LINE(view.change), LEARN, "show the lesson's change beside it"},
  {"theme", "light|dark", read_choice, LINE(view.dark), VIEW | LEARN, "the colours (light)"},
  {"size", "WIDTHxHEIGHT", read_text, LINE(view.size), VIEW | LEARN, "of the window or picture (1440x900)"},
  {"scale", "X", read_tolerance, LINE(view.scale), VIEW | LEARN, "magnify everything, as for print or a dense screen (1)"},
};
// clang-format on

enum { FIRST_ROW = 256 };

static const char *spelled(ts_arena *arena, const option_row *row) {
  return ts_format(arena, "%s%s", row->name[1] ? "--" : "-", row->name);
}

void ts_describe_options(unsigned command, ts_text *out) {
  const char *heading = NULL;
  for (const option_row *row = rows; row < rows + TS_COUNT(rows); row++) {
    heading = row->heading ? row->heading : heading;
    if (!(row->commands & command))
      continue;
    if (heading)
      ts_putf(out, "\n%s:\n", heading);
    heading = NULL;
    ts_putf(out, "  %-28s %s\n", ts_format(out->arena, "%s %s", spelled(out->arena, row), row->value ? row->value : ""),
            row->help);
  }
}

static const option_row *row_of(int code) {
  for (const option_row *row = rows; row < rows + TS_COUNT(rows); row++)
    if (row->name[1] ? code == FIRST_ROW + (row - rows) : code == row->name[0])
      return row;
  return NULL;
}

static bool parse(ts_command_line *line, unsigned command, int argc, char **argv, ts_diags *diags) {
  struct option longs[TS_COUNT(rows) + 2] = {{"help", no_argument, NULL, 'h'}}, *next = longs + 1;
  ts_text shorts = {&line->arena};
  ts_put(&shorts, "-:h");
  for (const option_row *row = rows; row < rows + TS_COUNT(rows); row++)
    if ((row->commands & command) && row->name[1])
      *next++ = (struct option){row->name, row->value != NULL, NULL, FIRST_ROW + (int)(row - rows)};
    else if (row->commands & command)
      ts_putf(&shorts, "%s:", row->name);

  optind = 0;
  for (int code; (code = getopt_long(argc, argv, shorts.items, longs, NULL)) != -1;) {
    const option_row *row = row_of(code == ':' ? optopt : code);
    const char *wanted = !row          ? NULL
                         : code == ':' ? row->value
                                       : row->read(line, row, (char *)line + row->field, optarg);
    if (wanted)
      return ts_error(diags, TS_NOWHERE, "%s takes %s%s", spelled(&line->arena, row), wanted,
                      code == ':' ? "" : ts_format(&line->arena, ", not '%s'", optarg));
    if (code == '?')
      return ts_error(diags, TS_NOWHERE, "`tilesim %s` has no option %s; see `tilesim %s --help`", argv[0],
                      optopt && optopt < FIRST_ROW ? ts_format(&line->arena, "-%c", optopt) : argv[optind - 1],
                      argv[0]);
    if (row)
      TS_PUSH(&line->arena, &line->words,
              ts_format(&line->arena, "%s%s%s", spelled(&line->arena, row), row->value && row->name[1] ? "=" : "",
                        row->value ? optarg : ""));
    if (code == 1)
      TS_PUSH(&line->arena, &line->operands, optarg);
    line->help |= code == 'h';
  }
  // After a design, the words that follow `--` are its own.
  for (; optind < argc; optind++) {
    bool has_design = !(command & TS_FOR_EXEC) && (line->operands.count || line->request.design);
    if (has_design && !line->request.script_arguments.count)
      TS_PUSH(&line->arena, &line->words, ts_strdup(&line->arena, "--"));
    if (has_design)
      TS_PUSH(&line->arena, &line->words, argv[optind]);
    TS_PUSH(&line->arena, has_design ? &line->request.script_arguments : &line->operands, argv[optind]);
  }
  return true;
}

// getopt's state belongs to the process, which may be a library user's.
bool ts_parse_options(ts_command_line *line, unsigned command, int argc, char **argv, ts_diags *diags) {
  static pthread_mutex_t getopt_lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&getopt_lock);
  int position = optind;
  bool ok = parse(line, command, argc, argv, diags);
  optind = position;
  pthread_mutex_unlock(&getopt_lock);
  return ok;
}
