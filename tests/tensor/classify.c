// The roles of a linalg op's loops, through the library.
#include "host/api/tilesim.h"
#include "tests/common/program.h"
#include "tests/common/trial.h"
#include "tests/tensor/random_program.h"

#include <criterion/criterion.h>
#include <inttypes.h>

static ts_arena arena;
static ts_linalg *answer;

static void release(void) {
  ts_linalg_free(answer);
  ts_arena_free(&arena);
}

TestSuite(tensor_classify, .fini = release);

static const ts_linalg_op *read_ops(const char *text) {
  ts_linalg_free(answer);
  answer = ts_linalg_read("ops.mlir", text, strlen(text));
  cr_assert(!answer->status && answer->count, "%s", answer->messages);
  return answer->ops;
}

// Each struct of roles is a row of lists. Those of NULL are empty.
static const char *spell(const ts_numbers *lists, size_t count) {
  ts_text text = {&arena};
  for (size_t list = 0; list < count; list++) {
    for (size_t i = 0; lists && i < lists[list].count; i++)
      ts_putf(&text, "%" PRId64, lists[list].at[i]);
    ts_put(&text, ";");
  }
  return ts_text_string(&text);
}
#define SPELL(roles) spell((const ts_numbers *)(roles), sizeof *(roles) / sizeof(ts_numbers))

#define GENERIC(last)                                                                                                  \
  "!t = tensor<2x2x2xf32> func.func @f(%t : !t) { %r = linalg.generic {indexing_maps = ["                              \
  "affine_map<(k, n, b, m) -> (m, b, k)>, affine_map<(k, n, b, m) -> (n, k, b)>, affine_map<(k, n, b, m) -> (b, n, "   \
  "m)>], "                                                                                                             \
  "iterator_types = [\"reduction\", \"parallel\", \"parallel\", \"parallel\"]} ins(%t, %t : !t, !t) outs(%t : !t) {"   \
  "^bb0(%a : f32, %b : f32, %c : f32): %p = arith.mulf %b, %a : f32 %s = " last                                        \
  " %p, %c : f32 linalg.yield %s : f32 } -> !t return }"

Test(tensor_classify, a_contraction_is_found_in_any_order_of_loops) {
  const ts_linalg_op *op = read_ops(GENERIC("arith.addf"));
  cr_expect_str_eq(SPELL(op->contraction), "2;3;1;0;");
  cr_expect(op->is_contraction && !op->is_convolution && !op->convolution);
  cr_expect_str_eq(op->indexing_maps[1], "affine_map<(d0, d1, d2, d3) -> (d1, d0, d2)>");
  ts_linalg *again = ts_linalg_of_maps(op->indexing_maps);
  cr_expect_str_eq(SPELL(again->ops->contraction), "2;3;1;0;");
  ts_linalg_free(again);
  cr_expect_not(read_ops(GENERIC("arith.maximumf"))->is_contraction);
}

Test(tensor_classify, maps_that_cannot_be_read_are_refused) {
  static const char *const cases[][2] = {{"affine_map<(i, j) -> (i +)>", "<map 2>:1:"},
                                         {"7", "is no affine_map"},
                                         {"affine_map<(i) -> (i)>", "differ in their number of loops"},
                                         {"affine_map<(i, j) -> (i mod 2)>", "no sum of loops"}};
  for (size_t i = 0; i < TS_COUNT(cases); i++) {
    const char *map = "affine_map<(i, j) -> (i, j)>";
    ts_linalg *refused = ts_linalg_of_maps((const char *[]){map, map, cases[i][0]});
    cr_expect(refused->status == TS_REJECTED && !refused->count);
    assert_says(refused->messages, cases[i][1]);
    ts_linalg_free(refused);
  }
}

static void put_query(ts_text *text, const char *kind, int lists) {
  ts_text types = {&arena}, names = {&arena};
  for (int i = 0; i < lists; i++) {
    ts_putf(&types, "%s!transform.param<i64>", i ? ", " : "");
    ts_putf(&names, "%s%%d#%d", i ? ", " : "", i);
  }
  ts_putf(text,
          "transform.sequence %%each : !op failures(suppress) { ^bb0(%%op : !op):\n"
          "%%r:%d = transform.match.structured %%op : (!op) -> (%s) { ^bb0(%%s : !op):\n"
          "%%d:%d = transform.match.structured.classify_%s_dims %%s : (!op) -> (%s)\n"
          "transform.match.structured.yield %s : %s }\n",
          lists, types.items, lists, kind, types.items, names.items, types.items);
  for (int i = 0; i < lists; i++)
    ts_putf(text, "transform.debug.emit_param_as_remark %%r#%d, \"roles\" at %%op : !transform.param<i64>, !op\n", i);
  ts_put(text, "}\n");
}

Test(tensor_classify, every_named_op_has_the_roles_that_mlir_gives_it) {
  ts_text programs = {&arena}, script = {&arena}, ours = {&arena};
  for (int i = 0; i < count_named_ops(); i++)
    ts_put(&programs, make_random_program(&arena, i, ts_format(&arena, "f%d", i), i, 12).text);
  int convolutions = 0;
  for (const ts_linalg_op *op = read_ops(programs.items); op < answer->ops + answer->count; op++) {
    ts_putf(&ours, "%s%s", SPELL(op->contraction), SPELL(op->convolution));
    bool slides = strstr(op->name, "conv_") || strstr(op->name, "pooling");
    cr_expect_eq(op->is_convolution, slides, "%s", op->name);
    convolutions += slides;
  }
  cr_assert_gt(convolutions, 10);
  ts_putf(&script,
          "!op = !transform.any_op\nmodule attributes {transform.with_named_sequence} {\n%s"
          "transform.named_sequence @__transform_main(%%root : !op) {\n"
          "%%all = transform.structured.match interface{LinalgOp} in %%root : (!op) -> !op\n"
          "transform.foreach %%all : !op { ^bb0(%%each : !op):\n",
          programs.items);
  put_query(&script, "contraction", sizeof(ts_contraction) / sizeof(ts_numbers));
  put_query(&script, "convolution", sizeof(ts_convolution) / sizeof(ts_numbers));
  ts_put(&script, "} transform.yield } }\n");
  scratch place = scratch_create();
  scratch_write_text(&place, "ops.mlir", script.items);
  cr_assert_eq(
      scratch_shell(&place, "mlir-opt-22 --mlir-disable-threading --transform-interpreter ops.mlir -o /dev/null "
                            "2>said && sed -n 's/.*remark: roles//p' said | sed 's/ : i64//g; s/$/;/' | tr -d ', \\n'"),
      0, "%s", scratch_read(&place, "said")->text);
  size_t same = 0;
  while (ours.items[same] && ours.items[same] == place.out[same])
    same++;
  cr_expect_eq(ours.items[same], place.out[same], "we go on with %.80s, and MLIR with %.80s", ours.items + same,
               place.out + same);
  scratch_remove(&place);
}
