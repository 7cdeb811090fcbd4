import unittest
from pathlib import Path

import tilesim
from tilesim import linalg

PROGRAM = """!i = tensor<1x9x9x2x3xi8> !w = tensor<2x4x2x2x3xi8> !o = tensor<1x3x3x2x4xi32> !m = tensor<4x4xf32>
func.func @f(%i : !i, %w : !w, %o : !o, %m : !m, %x : f32) {
  %0 = linalg.fill ins(%x : f32) outs(%m : !m) -> !m
  %1 = linalg.matmul ins(%m, %m : !m, !m) outs(%0 : !m) -> !m
  %2 = linalg.conv_2d_nhwgc_gfhwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[4, 1]> : tensor<2xi64>}
       ins(%i, %w : !i, !w) outs(%o : !o) -> !o
  return
}"""


class Linalg(unittest.TestCase):
    def test_ops_are_classified(self) -> None:
        Path("ops.mlir").write_text(PROGRAM)
        fill, matmul, convolution = ops = linalg.ops("ops.mlir")
        self.assertEqual(ops, linalg.ops(PROGRAM))
        self.assertEqual((matmul.name, matmul.line), ("linalg.matmul", 4))
        self.assertEqual(list(map(linalg.isa_contraction_op, ops)), [False, True, False])
        self.assertEqual(list(map(linalg.isa_convolution_op, ops)), [False, False, True])
        self.assertIsNone(linalg.infer_contraction_dimensions(fill))
        self.assertIsNone(linalg.infer_convolution_dimensions(matmul))
        self.assertEqual(linalg.infer_contraction_dimensions(matmul), ([], [0], [1], [2]))
        self.assertEqual(linalg.infer_convolution_dimensions(convolution), linalg.ConvolutionDimensions(
            batch=[0], output_image=[1, 2], output_channel=[4], filter_loop=[5, 6], input_channel=[7], depth=[3],
            strides=[2, 3], dilations=[4, 1]))
        self.assertIn("-> (d0, d1 * 2 + d5 * 4, d2 * 3 + d6, d3, d7)", linalg.get_indexing_maps(convolution)[0])

    def test_maps_alone_are_enough(self) -> None:
        maps = [f"(b, m, n, k) -> ({each})" for each in ("b, k, m", "n, b, k", "b, m, n")]
        self.assertEqual(linalg.infer_contraction_dimensions_from_maps(maps), ([0], [1], [2], [3]))
        self.assertIsNone(linalg.infer_contraction_dimensions_from_maps(maps[:2]))

    def test_bad_input_is_rejected_at_its_line(self) -> None:
        self.assertRaisesRegex(tilesim.Rejected, "<program>:4:", linalg.ops, PROGRAM.replace("4x4", "4x5"))
