// The roles of a linalg op's loops.
#include "compiler/tensor/classify.h"
#include "tests/compiler/ir/reading.h"

#include <criterion/criterion.h>

static reading result;
static void release(void) { forget(&result); }
TestSuite(tensor_classify, .fini = release);

static const ts_op *first_op(const char *text) {
  cr_assert(read_text(&result, text), "%s", messages(&result));
  return ts_body(ts_body(result.module)->first)->first;
}

#define GENERIC(last)                                                                                                  \
  "!t = tensor<2x2x2xf32> func.func @f(%t : !t) { %r = linalg.generic {indexing_maps = ["                              \
  "affine_map<(k, n, b, m) -> (m, b, k)>, affine_map<(k, n, b, m) -> (n, k, b)>, affine_map<(k, n, b, m) -> (b, n, "   \
  "m)>], "                                                                                                             \
  "iterator_types = [\"reduction\", \"parallel\", \"parallel\", \"parallel\"]} ins(%t, %t : !t, !t) outs(%t : !t) {"   \
  "^bb0(%a : f32, %b : f32, %c : f32): %p = arith.mulf %b, %a : f32 %s = " last                                        \
  " %p, %c : f32 linalg.yield %s : f32 } -> !t return }"

Test(tensor_classify, a_contraction_is_found_in_any_order_of_loops) {
  const ts_op *op = first_op(GENERIC("arith.addf"));
  ts_contraction_dims dims;
  cr_assert(ts_infer_contraction(op, &dims));
  cr_expect_arr_eq(&dims, (&(ts_contraction_dims){.batch = 4, .m = 8, .n = 2, .k = 1}), sizeof dims);
  cr_expect(ts_is_contraction(op) && !ts_is_convolution(op));
  cr_expect_not(ts_infer_convolution(op, &(ts_convolution_dims){0}));
  cr_expect_not(ts_is_contraction(first_op(GENERIC("arith.maximumf"))));
}

Test(tensor_classify, a_grouped_convolution_has_every_role) {
  const ts_op *op = first_op("!i = tensor<1x9x9x2x3xi8> !w = tensor<2x4x2x2x3xi8> !o = tensor<1x3x3x2x4xi32>\n"
                             "func.func @f(%i : !i, %w : !w, %o : !o) { %r = linalg.conv_2d_nhwgc_gfhwc "
                             "{strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[4, 1]> : tensor<2xi64>} "
                             "ins(%i, %w : !i, !w) outs(%o : !o) -> !o return }");
  ts_convolution_dims dims;
  cr_assert(ts_infer_convolution(op, &dims));
  ts_convolution_dims wanted = {.batch = 1,
                                .output_image = 2 | 4,
                                .depth = 8,
                                .output_channel = 16,
                                .filter_loop = 32 | 64,
                                .input_channel = 128,
                                .strides = {2, 3},
                                .dilations = {4, 1}};
  cr_expect_arr_eq(&dims, &wanted, sizeof dims);
  cr_expect(ts_is_convolution(op) && !ts_is_contraction(op));
  cr_expect_not(ts_infer_contraction(op->next, &(ts_contraction_dims){0}));
}
