// Every use of threads, for ThreadSanitizer to watch. It is a program of its own because Criterion cannot run there.
#include "host/api/tilesim.h"
#include "host/cli/cli.h"
#include "support/text.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define EXAMPLE(path) TS_SOURCE_DIR "/examples/" path

typedef struct job {
  const char *name, *text; // a path, or a name for the text
  const char *options[8];
  uint64_t cycles; // 0 after a failure
} job;

// Eight cores hold one program. Each pair takes turns at the buffer of one of them.
static const char *pairs_of_cores(ts_arena *arena, const char *work) {
  ts_text text = {arena};
  ts_put(&text, "!m = memref<1024xi16>\naie.device(npu1) {\nfunc.func private @scale(!m, !m, i32)\n");
  for (int core = 0; core < 8; core++) {
    int pair = core / 2;
    if (core % 2 == 0)
      ts_putf(&text,
              "%%t%d = aie.tile(%d, 2) %%t%d = aie.tile(%d, 3)\n"
              "aie.objectfifo @f%d(%%t%d, {%%t%d}, 2 : i32) : !aie.objectfifo<!m>\n",
              core, pair, core + 1, pair, pair, core, core + 1);
    const char *port = core % 2 ? "Consume" : "Produce";
    ts_putf(&text,
            "%%own%d = aie.buffer(%%t%d) : !m\naie.core(%%t%d) {\n"
            "%%0 = arith.constant 0 : index %%1 = arith.constant 1 : index %%k = arith.constant 3 : i32\n"
            "%%8 = arith.constant 8 : index %%n = arith.constant 1024 : index\n"
            "%%own = memref.cast %%own%d : !m to !m\nscf.for %%round = %%0 to %%n step %%8 {\n"
            "%%shared = aie.objectfifo.acquire @f%d(%s, 1) : !m\n"
            "%%from = memref.cast %%%s : !m to !m %%to = memref.cast %%%s : !m to !m\n%s\n"
            "aie.objectfifo.release @f%d(%s, 1) }\naie.end }\n",
            core, core, core, core, pair, port, core % 2 ? "shared" : "own", core % 2 ? "own" : "shared", work, pair,
            port);
  }
  ts_put(&text, "}\n");
  return text.items;
}

static void *run(void *argument) {
  job *own = argument;
  ts_session *session = own->text ? ts_session_open_bytes(own->name, own->text, strlen(own->text), own->options)
                                  : ts_session_open(own->name, own->options);
  ts_session_launch(session);
  own->cycles = ts_session_finish(session) || !*ts_session_report(session) ? 0 : ts_session_figures(session).cycles;
  fputs(ts_session_messages(session), stderr);
  ts_session_close(session);
  return NULL;
}

// First alone, so that its cores have the processors; then twice at once.
static bool agrees_with_itself(job alone) {
  job twins[2] = {alone, alone};
  pthread_t other;
  run(&alone);
  if (pthread_create(&other, NULL, run, &twins[0]))
    return false;
  run(&twins[1]);
  pthread_join(other, NULL);
  printf("%s: %llu cycles\n", alone.name, (unsigned long long)alone.cycles);
  return alone.cycles && twins[0].cycles == alone.cycles && twins[1].cycles == alone.cycles;
}

static bool sweeps(const char *design, const char *kernel, const char *setting) {
  const char *words[] = {"tilesim", "sweep", design, "--kernel", kernel, "--set", setting, "--threads=4", NULL};
  return ts_cli_main(TS_COUNT(words) - 1, (char **)words) == TS_OK;
}

int main(void) {
  ts_arena arena = {0};
  const char *calls = pairs_of_cores(&arena, "scf.for %i = %0 to %8 step %1 {\n"
                                             "func.call @scale(%from, %to, %k) : (!m, !m, i32) -> () }");
  const char *loops = pairs_of_cores(&arena, "scf.for %i = %0 to %n step %1 { %x = memref.load %from[%i] : !m\n"
                                             "%y = arith.muli %x, %x : i16 memref.store %y, %to[%i] : !m }");
  const char *large = "aie.device(npu1) { aie.runtime_sequence(%y : memref<4194304xi32>) {} }";
  const job jobs[] = {
      {"bodies", loops, {"--threads=4"}},
      {"machine code", calls, {"--threads=4", "--kernel=" EXAMPLE("machine_code/kernel.s")}},
      {"machine code, checked", calls, {"--threads=4", "--strict", "--kernel=" EXAMPLE("machine_code/kernel.s")}},
      {"a large output", large, {"--threads=4", "--out=y=/dev/null"}},
      {EXAMPLE("matmul/design.mlir"), NULL, {"--threads=4", "--kernel=" EXAMPLE("matmul/kernel.c")}},
      {EXAMPLE("tensors/layer.mlir"), NULL, {"--threads=4"}},
      {EXAMPLE("add_one/design.mlir"), NULL, {"--threads=4", "--explain"}},
      {EXAMPLE("machine_code/design.mlir"), NULL, {"--engine=reference", "--kernel=" EXAMPLE("machine_code/kernel.s")}},
  };
  bool good = true;
  for (size_t i = 0; i < TS_COUNT(jobs); i++)
    good &= agrees_with_itself(jobs[i]);
  good &= sweeps(EXAMPLE("machine_code/design.mlir"), EXAMPLE("machine_code/kernel.s"), "*.depth=1,2,3,4");
  good &= sweeps(EXAMPLE("tuning/matmul.mlir"), EXAMPLE("tuning/kernel.c"), "*.burst=64,128,256");
  ts_arena_free(&arena);
  return !good;
}
