// Random programs on the array, against MLIR's own lowering and runner. TILESIM_SEEDS=N runs N more, and larger,
// rounds.
#include "tests/common/trial.h"
#include "tests/tensor/random_program.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_PROGRAMS = 64 };

static const char pipeline[] =
    "func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith{include-apply-rescale},tosa-to-tensor),"
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}"
    ",convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-to-llvm,"
    "reconcile-unrealized-casts";

typedef struct example {
  random_program program;
  const void **inputs;
} example;

// Calls the program on its inputs, and writes the bytes of its results to standard output.
static void put_call(ts_text *out, const example *e, int index) {
  ts_arena *arena = out->arena;
  ts_text names = {arena}, types = {arena}, results = {arena};
  for (size_t i = 0; i < e->program.arguments.count; i++) {
    const random_tensor *t = &e->program.arguments.items[i];
    ts_putf(out, "%%in%d_%zu = arith.constant %s\n", index, i, dense_text(arena, e->inputs[i], t));
    ts_putf(&names, "%s%%in%d_%zu", i ? ", " : "", index, i);
    ts_putf(&types, "%s%s", i ? ", " : "", tensor_text(arena, "tensor", t));
  }
  TS_EACH(t, &e->program.results)
    ts_putf(&results, "%s%s", results.count ? ", " : "", tensor_text(arena, "tensor", t));
  ts_putf(out, "%%out%d:%zu = call @f%d(%s) : (%s) -> (%s)\n", index, e->program.results.count, index,
          ts_text_string(&names), ts_text_string(&types), results.items);
  for (size_t i = 0; i < e->program.results.count; i++) {
    const random_tensor *t = &e->program.results.items[i];
    const char *memref = tensor_text(arena, "memref", t), *id = ts_format(arena, "%d_%zu", index, i);
    ts_putf(out, "%%m%s = bufferization.to_buffer %%out%d#%zu : %s to %s\n", id, index, i,
            tensor_text(arena, "tensor", t), memref);
    ts_putf(out, "%%p%s = memref.extract_aligned_pointer_as_index %%m%s : %s -> index\n", id, id, memref);
    ts_putf(out, "%%n%s = arith.constant %zu : index\n", id, tensor_bytes(t));
    ts_putf(out, "call @write(%%stdout, %%p%s, %%n%s) : (i32, index, index) -> ()\n", id, id);
  }
}

static const uint8_t *run_mlir(ts_arena *arena, const example *examples, int count) {
  ts_text text = {arena};
  size_t bytes = 0;
  for (int i = 0; i < count; i++) {
    ts_put(&text, examples[i].program.text);
    TS_EACH(result, &examples[i].program.results)
      bytes += tensor_bytes(result);
  }
  ts_put(&text, "func.func private @write(i32, index, index)\nfunc.func @main() {\n%stdout = arith.constant 1 : i32\n");
  for (int i = 0; i < count; i++)
    put_call(&text, &examples[i], i);
  ts_put(&text, "return\n}\n");
  char path[] = "/tmp/tilesim-test-XXXXXX";
  int file = mkstemp(path);
  cr_assert_eq(write(file, text.items, text.count), (ssize_t)text.count);
  close(file);
  // mlir-opt has been seen to die of a signal on a program that it takes at the next try. Only that is tried again.
  const char *command = ts_format(
      arena,
      "for try in 1 2 3; do lowered=$(mlir-opt-22 --mlir-disable-threading '--pass-pipeline=builtin.module(%s)' %s); "
      "[ $? -gt 128 ] || break; done; printf %%s \"$lowered\" | mlir-runner-22 -entry-point-result=void "
      "-shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1",
      pipeline, path);
  FILE *pipe = popen(command, "r");
  uint8_t *results = ts_alloc(arena, bytes);
  size_t got = fread(results, 1, bytes, pipe);
  int status = pclose(pipe);
  unlink(path);
  cr_assert(!status && got == bytes, "mlir-22-tools is missing, or rejects a program");
  return results;
}

// Only the order in which a convolution adds its bias may differ.
static bool agree(const random_tensor *t, const uint8_t *got, const uint8_t *wanted) {
  for (size_t at = 0; *t->element == 'f' && at < tensor_bytes(t); at += sizeof(float)) {
    float a, b;
    memcpy(&a, got + at, sizeof a);
    memcpy(&b, wanted + at, sizeof b);
    if (!(fabsf(a - b) <= 1e-4f * (1 + fabsf(b))))
      return false;
  }
  return *t->element == 'f' || !memcmp(got, wanted, tensor_bytes(t));
}

static void check_on(const char *device, const example *e, const uint8_t *wanted) {
  trial run;
  const random_program *p = &e->program;
  trial_open(&run, p->text, (ts_run_request){.device = device, .strict = true});
  ts_binding **bindings = run.simulation.bindings.items;
  if (!strcmp(device, "npu1")) // a launch on zeros must leave the array ready for the next
    trial_run(&run);
  for (size_t i = 0; i < p->arguments.count; i++)
    memcpy(bindings[i]->data, e->inputs[i], tensor_bytes(&p->arguments.items[i]));
  cr_expect(trial_run(&run) == TS_OK && !*trial_messages(&run), "on %s: %s\n%s", device, trial_messages(&run), p->text);
  for (size_t i = 0; i < p->results.count; wanted += tensor_bytes(&p->results.items[i++]))
    cr_expect(agree(&p->results.items[i], bindings[p->arguments.count + i]->data, wanted),
              "result %zu differs on %s:\n%s", i, device, p->text);
  trial_close(&run);
}

// Programs from `first` on. With `named`, each is the named op of that number.
static void check_round(int first, int count, bool named, int longest) {
  static const char *const small_devices[] = {"npu1_1col", "npu2_3col", "npu1_2col", "npu2_5col"};
  ts_arena arena = {0};
  example examples[MOST_PROGRAMS];
  for (int i = 0; i < count; i++) {
    uint64_t seed = first + i;
    example *e = &examples[i];
    e->program = make_random_program(&arena, seed, ts_format(&arena, "f%d", i), named ? first + i : -1, longest);
    e->inputs = TS_NEW_ARRAY(&arena, const void *, e->program.arguments.count);
    for (size_t a = 0; a < e->program.arguments.count; a++)
      e->inputs[a] = random_elements(&arena, &seed, &e->program.arguments.items[a]);
  }
  const uint8_t *wanted = run_mlir(&arena, examples, count);
  for (int i = 0; i < count; i++) {
    check_on(named ? small_devices[i % TS_COUNT(small_devices)] : "npu1", &examples[i], wanted);
    if (!named)
      check_on("npu2", &examples[i], wanted);
    TS_EACH(result, &examples[i].program.results)
      wanted += tensor_bytes(result);
  }
  ts_arena_free(&arena);
}

Test(tensor_oracle, every_named_op) { check_round(0, count_named_ops(), true, 12); }

Test(tensor_oracle, random_programs) {
  enum { ROUND = 16 };
  const char *more = getenv("TILESIM_SEEDS");
  check_round(0, ROUND, false, 24);
  for (int round = 1; more && round <= strtol(more, NULL, 10); round++)
    check_round(round * ROUND, ROUND, false, 20 + round % 4 * 25);
}
