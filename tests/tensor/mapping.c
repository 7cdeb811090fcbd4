// The designs that tensor programs become, and the programs that are refused.
#include "compiler/compile.h"
#include "support/file.h"
#include "tests/common/trial.h"
#include "tests/tensor/random_program.h"

#include <criterion/criterion.h>

static ts_arena arena;
static ts_diags diags;

static void release(void) {
  ts_diags_free(&diags);
  ts_arena_free(&arena);
}

TestSuite(tensor_mapping, .fini = release);

static ts_design *mapped(const char *text, const char *device) {
  ts_source source = {"model.mlir", text, strlen(text)};
  return ts_compile(&arena, ts_memdup(&arena, &source, sizeof source), &(ts_compile_options){"map-tensors", device},
                    &diags);
}

static int count_ops(const ts_design *design, ts_op_kind kind) {
  int count = 0;
  for (const ts_op *op = design->module; op; op = ts_walk(op, design->module))
    count += op->kind == kind;
  return count;
}

Test(tensor_mapping, programs_give_the_specified_values) {
  const ts_source *file = ts_read_file(&arena, TS_SOURCE_DIR "/tests/tensor/programs.txt", &diags);
  cr_assert(file);
  int count = 0;
  for (const char *title = strstr(file->text, "=== "), *next; title; title = next, count++) {
    const char *text = strchr(title, '\n');
    next = strstr(text, "=== ");
    trial run;
    cr_assert_eq(trial_of(&run, ts_strndup(&arena, text, next ? (size_t)(next - text) : strlen(text)),
                          (ts_run_request){.strict = true}),
                 TS_OK, "%s", trial_messages(&run));
    ts_binding **results = run.simulation.bindings.items;
    for (size_t i = 0; i < run.simulation.sequence->argument_count; i += 2)
      cr_expect_arr_eq(results[i]->data, results[i + 1]->data, results[i]->bytes, "%.*s: result %zu",
                       (int)(text - title), title, i);
    trial_close(&run);
  }
  cr_assert_geq(count, 5);
}

// The history covers every event and its cycle.
static uint64_t outcome(const char *text, const random_program *program, ts_run_request request) {
  trial run;
  uint64_t seed = 1, hash = 0;
  trial_open(&run, text, request);
  ts_binding **bindings = run.simulation.bindings.items;
  TS_EACH(argument, &program->arguments)
    memcpy((*bindings++)->data, random_elements(&arena, &seed, argument), tensor_bytes(argument));
  cr_assert_eq(trial_run(&run), TS_OK, "%s", trial_messages(&run));
  TS_EACH(result, &program->results)
    hash = 31 * hash + ts_hash((*bindings++)->data, tensor_bytes(result));
  hash ^= run.history;
  trial_close(&run);
  return hash;
}

Test(tensor_mapping, the_printed_design_on_the_reference_engine_runs_as_the_program_does) {
  for (int seed = 100; seed < 105; seed++) {
    random_program program = make_random_program(&arena, seed, "main", -1, 10);
    ts_text printed = {&arena};
    ts_design_print(mapped(program.text, "npu1_2col"), &printed);
    cr_expect_eq(outcome(program.text, &program, (ts_run_request){.device = "npu1_2col"}),
                 outcome(printed.items, &program, (ts_run_request){.engine = TS_ENGINE_REFERENCE}), "%s", program.text);
  }
}

Test(tensor_mapping, a_layer_is_fused_and_spread_and_keeps_its_lines) {
  const ts_source *file = ts_read_file(&arena, TS_SOURCE_DIR "/examples/tensors/layer.mlir", &diags);
  const ts_design *design = mapped(file->text, "npu2");
  cr_assert(design);
  cr_expect_eq(count_ops(design, TS_OP_AIE_DEVICE), 2);
  cr_expect_geq(count_ops(design, TS_OP_AIE_CORE), 28);
  cr_expect_gt(count_ops(design, TS_OP_VECTOR_CONTRACT), 0);
  for (const ts_op *op = design->module; op; op = ts_walk(op, design->module)) {
    cr_assert_eq(op->loc.source->text, file->text);
    const char *line = file->text;
    for (uint32_t i = 1; i < op->loc.line; i++)
      line = strchr(line, '\n') + 1;
    const char *cause = op->kind == TS_OP_VECTOR_CONTRACT ? "tosa.conv2d"
                        : op->kind == TS_OP_ARITH_SHRSI   ? "tosa.rescale"
                                                          : "";
    cr_expect(!strncmp(line + op->loc.column - 1, cause, strlen(cause)), "%s is at line %u", ts_op_name(op),
              op->loc.line);
  }
}

// Large enough for memory tiles to keep, cut and replay panels.
Test(tensor_mapping, a_large_product_is_exact) {
  enum { M = 512, K = 1024, N = 384 };
  trial run;
  trial_open(&run,
             "!a = tensor<512x1024xi8> !b = tensor<1024x384xi8> !c = tensor<512x384xi32>\n"
             "func.func @f(%a : !a, %b : !b) -> !c { %z = arith.constant dense<7> : !c\n"
             "%c = linalg.matmul ins(%a, %b : !a, !b) outs(%z : !c) -> !c return %c : !c }",
             (ts_run_request){.device = "npu2_2col", .strict = true});
  uint64_t seed = 1;
  int8_t *a = (int8_t *)trial_words(&run, "a"), *b = (int8_t *)trial_words(&run, "b");
  for (int i = 0; i < K * (M + N); i++)
    *(i < M * K ? a + i : b + (i - M * K)) = (int8_t)ts_random(&seed);
  cr_assert_eq(trial_run(&run), TS_OK, "%s", trial_messages(&run));
  const int32_t *c = trial_words(&run, "2");
  int wrong = 0;
  for (int i = 0; i < M * N; i += 7) {
    int32_t sum = 7;
    for (int k = 0; k < K; k++)
      sum += a[i / N * K + k] * b[k * N + i % N];
    wrong += c[i] != sum;
  }
  cr_assert_eq(wrong, 0);
  trial_close(&run);
}

// Large enough for memory tiles to slide windows over the image.
Test(tensor_mapping, a_large_convolution_is_exact_in_a_second_launch) {
  enum { SIDE = 28, WIDE = SIDE + 2, CHANNELS = 64, WINDOW = 3 * 3 * CHANNELS };
  trial run;
  trial_open(&run,
             "!a = tensor<1x30x30x64xi8> !b = tensor<3x3x64x64xi8> !c = tensor<1x28x28x64xi32>\n"
             "func.func @f(%a : !a, %b : !b) -> !c { %z = arith.constant dense<0> : !c\n"
             "%c = linalg.conv_2d_nhwc_hwcf ins(%a, %b : !a, !b) outs(%z : !c) -> !c return %c : !c }",
             (ts_run_request){.device = "npu1", .strict = true});
  cr_assert_eq(trial_run(&run), TS_OK, "%s", trial_messages(&run));
  uint64_t seed = 1;
  int8_t *a = (int8_t *)trial_words(&run, "a"), *b = (int8_t *)trial_words(&run, "b");
  for (int i = 0; i < WIDE * WIDE * CHANNELS; i++)
    a[i] = (int8_t)ts_random(&seed), b[i % (WINDOW * CHANNELS)] = (int8_t)ts_random(&seed);
  cr_assert_eq(trial_run(&run), TS_OK, "%s", trial_messages(&run));
  const int32_t *c = trial_words(&run, "2");
  int wrong = 0;
  for (int i = 0; i < SIDE * SIDE * CHANNELS; i += 7) {
    int32_t sum = 0, y = i / CHANNELS / SIDE, x = i / CHANNELS % SIDE;
    for (int k = 0; k < WINDOW; k++)
      sum += a[((y + k / (3 * CHANNELS)) * WIDE + x) * CHANNELS + k % (3 * CHANNELS)] * b[k * CHANNELS + i % CHANNELS];
    wrong += c[i] != sum;
  }
  cr_assert_eq(wrong, 0);
  trial_close(&run);
}

Test(tensor_mapping, what_is_not_handled_is_refused_by_name_and_line) {
  static const struct {
    const char *text, *device, *message;
  } cases[] = {
      {"\nfunc.func @f(%a : tensor<?xf32>) -> tensor<?xf32> { return %a : tensor<?xf32> }", NULL, "dynamic shapes"},
      {"\nfunc.func @f(%a : tensor<2xi4>) -> tensor<2xi4> { return %a : tensor<2xi4> }", NULL, "elements of i4"},
      {"\nfunc.func @f(%a : tensor<0xi8>) -> tensor<0xi8> { return %a : tensor<0xi8> }", NULL, "without elements"},
      {"!t = tensor<65536x65536xi8>\nfunc.func @f(%a : !t) -> !t { return %a : !t }", NULL, "268435456 bytes"},
      {"\nfunc.func @f(%a : f32) -> f32 { return %a : f32 }", "xcvc1902", "needs a device that runs sequences"},
      {"func.func @main(%a : f32) -> f32 {\n%b = call @main(%a) : (f32) -> f32 return %b : f32 }", NULL, "`func.call`"},
      {"func.func @f() { return }\nfunc.func @g() { return }", NULL, "name the one to run @main"},
      {"!t = tensor<2xf32> !b = tensor<1xi8> func.func @f(%a : !t) -> !t { %s = arith.constant dense<1> : !b\n"
       "%r = tosa.mul %a, %a, %s : (!t, !t, !b) -> !t return %r : !t }",
       NULL, "may shift only a product of i32"},
  };
  for (size_t i = 0; i < TS_COUNT(cases); i++) {
    cr_assert_null(mapped(cases[i].text, cases[i].device), "%s", cases[i].text);
    assert_says(diags.list.items->message, cases[i].message);
    cr_expect_eq(diags.list.items->loc.line, 2, "%s", cases[i].text);
    ts_diags_free(&diags);
    diags = (ts_diags){0};
  }
}
