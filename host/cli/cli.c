#include "host/cli/cli.h"

#include "support/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct command {
  const char *name, *operand, *summary;
  int (*run)(ts_command_line *line);
  unsigned options;
  const char *about, *examples;
} command;

static const command commands[] = {
    {"run", "DESIGN", "simulate a design, and say how long it takes", ts_command_run, TS_FOR_RUN,
     "DESIGN is an mlir-aie design (.mlir, or - for standard input), an xclbin, a PDI or a full ELF.\n"
     "It may also be a Python script that prints a design; the words after `--` are the script's.\n"
     "Its runtime sequence plays the host: the sequence's arguments are buffers in DDR, which --in\n"
     "fills and --out saves. A design without a sequence runs until nothing moves.\n"
     "\n"
     "KEY is an argument's index or name, or the name of a buffer or parameter. A FILE that ends in\n"
     ".npy is a NumPy array; any other is raw bytes. A missing input is zeros.\n",
     "  tilesim run add.mlir --in 0=x.npy --out 1=y.npy\n"
     "  tilesim run matmul.mlir --kernel mm.c --in 0=a.npy --in 1=b.npy --expect 2=c.npy\n"
     "  tilesim run matmul.mlir --cost matmul=520 --cost zero=64     how fast, with no kernel code?\n"
     "  tilesim run add.mlir --set in.depth=4                        does a deeper fifo help?\n"
     "\n"
     "Exit status: 0 finished, 1 an --expect differs, 2 input rejected or not modelled, 3 deadlock,\n"
     "4 a fault that hardware would flag or silently get wrong, 5 a limit was reached.\n"},
    {"sweep", "[DESIGN...]", "run variants of a design, and rank them", ts_command_sweep, TS_FOR_SWEEP,
     "Runs every combination of the designs, the --each alternatives, and the values that --set, --cost\n"
     "and --machine list between commas. It ranks them by time and checks that their outputs agree.\n"
     "\n"
     "Settings: FIFO.depth, FIFO.transport (auto, dma, shared_mem), FIFO.switching (circuit, packet),\n"
     "FIFO.burst (bytes), TILE.position (COLUMN:ROW), routes.strategy (shortest, rows-first,\n"
     "columns-first), KERNEL.cost, machine, machine.PARAMETER. A FIFO may be a pattern such as 'a*'.\n",
     "  tilesim sweep add.mlir --set in.depth=1,2,4 --set out.depth=1,2 --in 0=x.npy\n"
     "  tilesim sweep --each 'small.mlir --cost mm=300' --each 'large.mlir --cost mm=2100' --csv mm.csv\n"
     "  parallel tilesim sweep add.mlir --set in.depth=1,2,4,8 --shard {}/2 --report part{}.json ::: 0 1\n"
     "  tilesim sweep --merge part*.json --plot depths.svg\n"},
    {"diff", "A.json B.json", "explain the difference between two reports", ts_command_diff, 0,
     "The files come from `tilesim run --report`. If both runs had --explain, it compares their critical\n"
     "paths and fifos too.\n"},
    {"view", "DESIGN", "watch a design run, or save a picture of it", ts_command_view, TS_FOR_RUN | TS_FOR_VIEW,
     "Runs the design as `tilesim run` does, and opens a window in which the run can be played, rewound\n"
     "and taken apart. Press h there for the keys. A deadlock opens with its waits drawn.\n",
     "  tilesim view add.mlir\n"
     "  tilesim view add.mlir --versus in.depth=1                    two variants side by side\n"
     "  tilesim view add.mlir --save run.png                         a summary, with no display\n"
     "  tilesim view add.mlir --at 900 --select 0,2 --save tile.svg  inside one tile, at one cycle\n"},
    {"learn", "[NAME]", "guided lessons on how the array works", ts_command_view, TS_FOR_LEARN,
     "Without a NAME, lists the lessons. NAME may also be the path of a lesson of your own.\n",
     "  tilesim learn locks\n"
     "  tilesim learn deadlock --step 4 --save slide.svg\n"},
    {"compile", "DESIGN", "check a design, or show what it becomes", ts_command_compile, TS_FOR_COMPILE,
     "Runs every pass, from objectfifos to buffer descriptors, locks and switch settings, and reports\n"
     "what does not fit. It needs no kernels.\n",
     "  tilesim compile add.mlir --emit physical            the routes, buffers, locks and BD chains\n"
     "  tilesim compile add.mlir --emit insts -o insts.bin  the controller's instruction stream\n"},
    {"exec", "COMMAND...", "run a host program with the simulator as its NPU", ts_command_exec, TS_FOR_EXEC,
     "COMMAND finds tilesim's XRT in place of the real one: headers, libxrt_coreutil, the CMake package,\n"
     "pyxrt and xrt-smi. So build and run the program under it. Put -- before a command that has options.\n"
     "It ends with the simulated time of each launch, and gives the command's exit status.\n",
     "  tilesim exec --device npu2 -- make run\n"
     "  tilesim exec --device npu1 --strict -- python3 test.py\n"},
    {"disasm", "FILE", "list the machine code in a file", ts_command_disasm, TS_FOR_DISASM,
     "FILE is a kernel object, an archive, a core's ELF, a full ELF, an xclbin, a PDI or assembly.\n"
     "The last three do not name their device, so they need --device, or --insts for a design.\n",
     "  tilesim disasm kernel.o\n"
     "  tilesim disasm final.xclbin --device npu1\n"},
    {"devices", NULL, "list the devices and machines", ts_command_devices, TS_FOR_DEVICES,
     "A device is an array, as aie.device names it. A machine is the clock, memory and host around one.\n"
     "With --machine, this prints that machine as a JSON file, which --machine takes once you have edited it.\n",
     "  tilesim devices --machine krackan > laptop.json\n"},
};

int ts_print_diags(const ts_diags *diags) {
  ts_arena arena = {0};
  ts_text text = {&arena};
  ts_diags_render(diags, &text);
  fflush(stdout);
  fputs(ts_text_string(&text), stderr);
  ts_arena_free(&arena);
  return (int)diags->status;
}

bool ts_print_output(const ts_command_line *line, const void *data, size_t bytes, ts_diags *diags) {
  if (!line->output || strcmp(line->output, "-") == 0)
    return ((!bytes || fwrite(data, bytes, 1, stdout) == 1) && !fflush(stdout)) ||
           ts_error(diags, TS_NOWHERE, "cannot write to standard output: %s", strerror(errno));
  ts_outputs files = {&diags->arena};
  ts_stage_file(&files, line->output, &(ts_bytes){data, bytes}, 1, diags);
  return ts_commit_files(&files, diags);
}

static void describe_all(FILE *out) {
  fputs("tilesim compiles designs for AMD's AI Engine arrays and runs them on a model of the array.\n\n"
        "Usage: tilesim COMMAND [OPTIONS]\n\n",
        out);
  for (const command *each = commands; each < commands + TS_COUNT(commands); each++)
    fprintf(out, "  %-8s %-13s %s\n", each->name, each->operand ? each->operand : "", each->summary);
  fputs("\n`tilesim COMMAND --help` explains a command, with examples.\n", out);
}

static void describe(const command *chosen, ts_arena *arena) {
  ts_text options = {arena};
  ts_describe_options(chosen->options, &options);
  printf("Usage: tilesim %s %s%s\n\n%s%s", chosen->name, chosen->operand ? chosen->operand : "",
         chosen->options ? " [OPTIONS]" : "", chosen->about, ts_text_string(&options));
  if (chosen->examples)
    printf("\nExamples:\n%s", chosen->examples);
}

// As the usage line reads: NAME is one operand, [NAME] at most one, NAME... at least one, [NAME...] any, A B two.
static bool takes_operands(const command *chosen, size_t count) {
  if (!chosen->operand)
    return count == 0;
  if (strchr(chosen->operand, ' '))
    return count == 2;
  return count == 1 || (count == 0 ? chosen->operand[0] == '[' : strstr(chosen->operand, "...") != NULL);
}

static int dispatch(const command *chosen, int argc, char **argv) {
  ts_command_line line = {.argc = argc, .argv = argv};
  ts_diags diags = {0};
  if (ts_parse_options(&line, chosen->options, argc, argv, &diags) && !line.help &&
      !takes_operands(chosen, line.operands.count))
    ts_error(&diags, TS_NOWHERE, "`tilesim %s` takes %s%s, and was given %zu; see `tilesim %s --help`", chosen->name,
             !chosen->operand               ? "no files"
             : strchr(chosen->operand, ' ') ? ""
                                            : "one ",
             chosen->operand ? chosen->operand : "", line.operands.count, chosen->name);
  line.request.design = line.operands.count ? line.operands.items[0] : NULL;
  int status = ts_print_diags(&diags);
  if (!status && line.help)
    describe(chosen, &line.arena);
  else if (!status)
    status = chosen->run(&line);
  if (!status && (fflush(stdout) || ferror(stdout))) {
    ts_error(&diags, TS_NOWHERE, "cannot write all of standard output");
    status = ts_print_diags(&diags);
  }
  ts_diags_free(&diags);
  ts_arena_free(&line.arena);
  return status;
}

int ts_cli_main(int argc, char **argv) {
  const char *word = argc > 1 ? argv[1] : "";
  for (const command *each = commands; each < commands + TS_COUNT(commands); each++)
    if (strcmp(word, each->name) == 0)
      return dispatch(each, argc - 1, argv + 1);
  if (strcmp(word, "--version") == 0)
    return puts("tilesim " TS_VERSION) < 0;
  bool asked = strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
  if (!asked && *word)
    fprintf(stderr, "tilesim: error: there is no command '%s'\n\n", word);
  describe_all(asked ? stdout : stderr);
  return asked ? TS_OK : TS_REJECTED;
}
