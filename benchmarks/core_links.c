// Words that go from core to core by stream or cascade, on the fast engine against the reference. Each row of cores is
// a chain: the first sends, the last receives, and those between pass each word on.
#include "benchmarks/bench.h"

#include <string.h>

enum { GETS = 1, PUTS = 2, WORDS_IN_ALL = 400000, FIRST_ROW = 2 };

typedef struct link {
  const char *name;
  bool cascade;
  const char *get, *put; // one word
  const char *file;      // of kernels, or NULL if the words move in the body
  const char *kernel;    // a format: of its name, the number of words, `get` and `put`
} link;

#define C_KERNEL "void %s(void) { int word[16] = {0}; for (int i = 0; i < %d; i++) { %s word[0]++; %s } }\n"
#define NOPS "nop\nnop\nnop\nnop\nnop\n"
#define ASSEMBLY                                                                                                       \
  ".globl %1$s\n%1$s: movxm ls, #%1$s_first\nmovxm le, #%1$s_last\nmovxm lc, #%2$d\n" NOPS                             \
  "%1$s_first: %3$s nop\n" NOPS "nop\n%4$s %1$s_last: nop\nret lr\n" NOPS

// clang-format off
static const link links[] = {
  {"a body's stream", false, "%word = aie.get_stream(%port : i32) : i32", "aie.put_stream(%port : i32, %word : i32)"},
  {"a body's cascade", true, "%wide = aie.get_cascade() : vector<16xi32>", "aie.put_cascade(%wide : vector<16xi32>)"},
  {"a C kernel's cascade", true, "tilesim_get_cascade(word);", "tilesim_put_cascade(word);", "links.c", C_KERNEL},
  {"machine code's stream", false, "mov r0, ss\n", "mov ms, r0\n", "links.s", ASSEMBLY},
  {"machine code's cascade", true, "vmov x0, scd\n", "vmov mcd, x0\n", "links.s", ASSEMBLY},
};
// clang-format on

static const char *const roles[] = {[GETS] = "last", [PUTS] = "first", [GETS | PUTS] = "between"};

static const char *kernels_of(ts_arena *arena, const link *kind, int words) {
  ts_text text = {arena};
  if (!strcmp(kind->file, "links.c"))
    ts_put(&text, "void tilesim_get_cascade(void *), tilesim_put_cascade(const void *);\n");
  for (int role = GETS; role <= (GETS | PUTS); role++)
    ts_putf(&text, kind->kernel, roles[role], words, role & GETS ? kind->get : "", role & PUTS ? kind->put : "");
  return text.items;
}

static void put_core(ts_text *text, const link *kind, int tile, int role, int words) {
  ts_putf(text, "aie.core(%%t%d) {\n", tile);
  if (kind->file)
    ts_putf(text, "func.call @%s() : () -> ()\n", roles[role]);
  else
    ts_putf(text, // a stream op must sit directly in its core, so the loop is made of branches
            "%%port = arith.constant 0 : i32 %%one = arith.constant 1 : i32 %%words = arith.constant %d : i32\n"
            "cf.br ^trip(%%words : i32) ^trip(%%left : i32):\n%s\n%s\n%%rest = arith.subi %%left, %%one : i32\n"
            "%%more = arith.cmpi ne, %%rest, %%port : i32 cf.cond_br %%more, ^trip(%%rest : i32), ^end ^end:\n",
            words,
            role & GETS ? kind->get : "%word = arith.constant 7 : i32 %wide = arith.constant dense<7> : vector<16xi32>",
            role & PUTS ? kind->put : "");
  ts_put(text, "aie.end }\n");
}

static const char *design_of(ts_arena *arena, const link *kind, int rows, int columns, int words) {
  ts_text text = {arena};
  ts_put(&text, "aie.device(npu1) {\n");
  for (int role = GETS; kind->file && role <= (GETS | PUTS); role++)
    ts_putf(&text, "func.func private @%s()\n", roles[role]);
  for (int tile = 0; tile < rows * columns; tile++) {
    int column = tile % columns;
    ts_putf(&text, "%%t%d = aie.tile(%d, %d)\n", tile, column, FIRST_ROW + tile / columns);
    if (column)
      ts_putf(&text,
              kind->cascade ? "aie.cascade_flow(%%t%d, %%t%d)\n" : "aie.flow(%%t%d, Core : 0, %%t%d, Core : 0)\n",
              tile - 1, tile);
    put_core(&text, kind, tile, (column ? GETS : 0) | (column + 1 < columns ? PUTS : 0), words);
  }
  ts_put(&text, "}\n");
  return text.items;
}

static void compare_engines(bench *run, const link *kind, int rows, int columns) {
  int words = WORDS_IN_ALL / (rows * columns);
  const char *arguments[6] = {"--engine", "fast",
                              bench_write_text(run, "links.mlir", design_of(&run->arena, kind, rows, columns, words))};
  if (kind->file) {
    arguments[3] = "--kernel";
    arguments[4] = bench_write_text(run, kind->file, kernels_of(&run->arena, kind, words));
  }
  bench_result fast = bench_tilesim_run(run, BENCH_REPEATS, arguments);
  arguments[1] = "reference";
  bench_result reference = bench_tilesim_run(run, BENCH_REPEATS, arguments);
  bench_require(run, fast.cycles == reference.cycles && fast.cycles >= words, "the engines count the same cycles");
  bench_at_least(run, ts_format(&run->arena, "%s, %d cores, speed over the reference", kind->name, rows * columns),
                 1e9 * reference.simulate_s / WORDS_IN_ALL, 1e9 * fast.simulate_s / WORDS_IN_ALL, "ns a word and core",
                 1);
}

void bench_links(bench *run) {
  for (const link *kind = links; kind < links + TS_COUNT(links); kind++) {
    compare_engines(run, kind, 1, 2);
    compare_engines(run, kind, 4, 4);
  }
}
