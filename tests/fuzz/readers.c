#include "tests/fuzz/readers.h"

#include "host/api/tilesim.h"
#include "host/cli/cli.h"
#include "models/isa/isa.h"
#include "support/elf.h"
#include "support/npy.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIFOS TS_SOURCE_DIR "/examples/findings/fifos.mlir"
#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

static const ts_source *write_temporary(ts_arena *arena, const void *data, size_t bytes, const char *suffix) {
  char *path = ts_format(arena, "%s%s", ts_temporary_template(arena), suffix);
  int file = mkstemps(path, (int)strlen(suffix));
  if (write(file, data, bytes) != (ssize_t)bytes || close(file))
    abort();
  return ts_memdup(arena, &(ts_source){path, ts_strndup(arena, data, bytes), bytes}, sizeof(ts_source));
}

static ts_strings joined(ts_arena *arena, ts_strings words, const char *const *more) {
  for (; *more; more++)
    TS_PUSH(arena, &words, *more);
  TS_RESERVE(arena, &words, words.count + 1);
  return words;
}

// The streams are swapped, and not their descriptors, to which the sanitizers write.
static bool command(ts_arena *arena, const char *const *arguments) {
  ts_strings words = joined(arena, joined(arena, (ts_strings){0}, WORDS("tilesim")), arguments);
  FILE *out = stdout, *err = stderr, *nowhere = stdout = stderr = fopen("/dev/null", "w");
  int status = ts_cli_main((int)words.count, (char **)words.items);
  stdout = out, stderr = err;
  fclose(nowhere);
  return status == TS_OK;
}

// The input's length picks a way of running, so that a fuzzer finds them all.
static const char *const *options(ts_arena *arena, const ts_source *file, const char *const *own) {
  const char *const *ways[16] = {WORDS("--engine=reference", "--max-cycles=500"), WORDS("--launches=2"),
                                 WORDS("--jitter=1"), WORDS("--strict"), WORDS("--explain")};
  const char *const *way = ways[file->length % TS_COUNT(ways)];
  ts_strings words = joined(arena, joined(arena, (ts_strings){0}, WORDS("--max-cycles=20000", "--threads=1")), own);
  return (way ? joined(arena, words, way) : words).items;
}

static bool run(ts_session *session) {
  bool accepted = ts_session_launch(session) != TS_REJECTED;
  ts_session_finish(session);
  ts_session_messages(session);
  ts_session_summary(session);
  ts_session_report(session);
  ts_session_close(session);
  return accepted;
}

// A cost for each function that is called and private, in place of its code.
static const char *const *costs_of(ts_arena *arena, const char *text) {
  ts_strings words = {0};
  for (const char *at = text; words.count < 16 && (at = strstr(at, "private @"));) {
    at += strlen("private @");
    const char *name = ts_strndup(arena, at, strcspn(at, "( \n"));
    if (strstr(text, ts_format(arena, "call @%s(", name)))
      TS_PUSH(arena, &words, ts_format(arena, "--cost=%s=100", name));
  }
  return joined(arena, words, (const char *[]){NULL}).items;
}

// MLIR: a design or a tensor program.
static bool feed_design(ts_arena *arena, const ts_source *file) {
  return command(arena, WORDS("compile", file->name, "--emit", file->length % 4 ? "input" : "physical")) &&
         run(ts_session_open(file->name, options(arena, file, costs_of(arena, file->text))));
}

// A full ELF; or an xclbin, a PDI or a CDO, with or without a stream.
static bool feed_binary(ts_arena *arena, const ts_source *file) {
  const char *mark = memmem(file->text, file->length, STREAM_FOLLOWS, strlen(STREAM_FOLLOWS));
  const char *stream = mark ? mark + strlen(STREAM_FOLLOWS) : file->text + file->length;
  const ts_source *insts = write_temporary(arena, stream, file->text + file->length - stream, "");
  const char *more = mark ? ts_format(arena, "--insts=%s", insts->name) : ts_is_elf(file) ? NULL : "--device=npu1";
  if (file->length % 8 == 0)
    command(arena, WORDS("disasm", file->name, more));
  bool accepted = run(ts_session_open_bytes("binary", file->text, mark ? (size_t)(mark - file->text) : file->length,
                                            options(arena, file, WORDS(more))));
  unlink(insts->name);
  return accepted;
}

// A core that calls `function`, or that is loaded from `program`, between two fifos.
static const char *design_around(ts_arena *arena, bool second_generation, const char *function, const char *program) {
  const char *core = program ? ts_format(arena, "aie.end } {elf_file = \"%s\"}", program)
                             : ts_format(arena,
                                         "%%n = arith.constant 64 : i32\n"
                                         "%%a = aie.objectfifo.acquire @in(Consume, 1) : !m\n"
                                         "%%b = aie.objectfifo.acquire @out(Produce, 1) : !m\n"
                                         "func.call @\"%s\"(%%a, %%b, %%n, %%b) : (!m, !m, i32, !m) -> ()\n"
                                         "aie.objectfifo.release @in(Consume, 1)\n"
                                         "aie.objectfifo.release @out(Produce, 1)\n aie.end }",
                                         function);
  return ts_format(arena,
                   "!m = memref<1024xi32>\n aie.device(%s) { %%shim = aie.tile(0, 0) %%tile = aie.tile(0, 2)\n"
                   "aie.objectfifo @in(%%shim, {%%tile}, 2 : i32) : !aie.objectfifo<!m>\n"
                   "aie.objectfifo @out(%%tile, {%%shim}, 2 : i32) : !aie.objectfifo<!m>\n"
                   "func.func private @\"%s\"(!m, !m, i32, !m)\n aie.core(%%tile) { %s\n"
                   "aie.runtime_sequence(%%x : !m, %%y : !m) {\n"
                   "aiex.npu.dma_memcpy_nd(%%x[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1])"
                   " {id = 0 : i64, metadata = @in} : !m\n"
                   "aiex.npu.dma_memcpy_nd(%%y[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1])"
                   " {id = 1 : i64, metadata = @out} : !m\n"
                   "aiex.npu.dma_wait {symbol = @out} } }",
                   second_generation ? "npu2" : "npu1", function, core);
}

static ts_session *open_text(const char *design, const char *const *words) {
  return ts_session_open_bytes("design", design, strlen(design), words);
}

// A stream of any form, on an array that is set up for one of either generation.
static bool feed_stream(ts_arena *arena, const ts_source *file) {
  bool accepted = false;
  for (int second = 0; second < 2 && !accepted; second++) {
    ts_session *session = open_text(design_around(arena, second, "f", NULL), options(arena, file, WORDS("--cost=f=9")));
    ts_session_set_instructions(session, file->text, file->length);
    accepted = run(session);
  }
  return accepted;
}

// Assembly that defines `scale`, an object, an archive, or a core's linked program.
static bool feed_kernel(ts_arena *arena, const ts_source *file) {
  ts_elves elves = {0};
  ts_diags diags = {0};
  const char *function = "scale", *program = NULL;
  if (ts_is_elf(file) || ts_is_archive(file))
    ts_read_elves(arena, file, &elves, &diags);
  ts_diags_free(&diags);
  TS_EACH(elf, &elves) {
    program = elf->header.e_type == ET_EXEC ? file->name : NULL;
    TS_EACH(symbol, &elf->symbols)
      if (symbol->binding == STB_GLOBAL && symbol->type == STT_FUNC && symbol->section != SHN_UNDEF)
        function = symbol->name;
  }
  bool accepted = false;
  for (int second = 0; second < 2 && !accepted; second++) {
    if (file->length % 4 == 0)
      command(arena, WORDS("disasm", file->name, second ? "--device=npu2" : "--device=npu1"));
    accepted = run(open_text(design_around(arena, second, function, program),
                             options(arena, file, WORDS(program ? NULL : "--kernel", file->name))));
  }
  return accepted;
}

static bool feed_machine(ts_arena *arena, const ts_source *file) {
  return run(ts_session_open(FIFOS, options(arena, file, WORDS("--machine", file->name))));
}

// A run's report or a shard's.
static bool feed_report(ts_arena *arena, const ts_source *file) {
  return command(arena, WORDS("diff", file->name, file->name)) ||
         command(arena, WORDS("sweep", "--merge", file->name, "--csv=/dev/null", "--report=/dev/null"));
}

// As an input and an expectation, so that its shape and elements are used too.
static bool feed_array(ts_arena *arena, const ts_source *file) {
  static const char design[] = "aie.device(npu1_1col) { aie.runtime_sequence(%x : memref<?xi32>, %y : memref<4xf32>, "
                               "%z : memref<4xbf16>, %n : i32) {} }";
  static const char *const uses[] = {"--in=x", "--expect=x", "--in=y", "--expect=y", "--expect=z", "--in=n"};
  bool accepted = false;
  for (size_t i = 0; i < TS_COUNT(uses); i++)
    accepted |= run(open_text(
        design, WORDS(ts_format(arena, "%s=%s", uses[i], file->name), i % 2 ? "--threads=1" : "--out=x=/dev/null")));
  return accepted;
}

const reader READERS[] = {{"design", ".mlir", feed_design},   {"binary", "", feed_binary},
                          {"stream", "", feed_stream},        {"kernel", "", feed_kernel},
                          {"machine", ".json", feed_machine}, {"report", ".json", feed_report},
                          {"array", "", feed_array},          {0}};

const reader *reader_named(const char *name) {
  for (const reader *each = READERS; name && each->name; each++)
    if (strcmp(each->name, name) == 0)
      return each;
  return NULL;
}

bool reader_feed(const reader *chosen, const uint8_t *data, size_t bytes) {
  ts_arena arena = {0};
  const ts_source *file = write_temporary(&arena, data, bytes, chosen->suffix);
  bool accepted = chosen->feed(&arena, file);
  unlink(file->name);
  ts_arena_free(&arena);
  return accepted;
}
