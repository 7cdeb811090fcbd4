import itertools
import unittest

import numpy as np

from aie.helpers.taplib import TensorAccessPattern, TensorTiler2D


class Tilers(unittest.TestCase):
    def test_groups_are_transposes_of_the_matrix(self) -> None:
        # Axes: block, repeat, step and element, down and then across.
        matrix = np.arange(24 * 36).reshape(2, 2, 3, 2, 2, 3, 2, 3)
        for in_tile, in_group, of_groups, prune in itertools.product((False, True), repeat=4):
            axes = [*([4, 6, 0, 2] if of_groups else [0, 2, 4, 6]), *([5, 1] if in_group else [1, 5]),
                    *([7, 3] if in_tile else [3, 7])]
            taps = TensorTiler2D.step_tiler((24, 36), (2, 3), (2, 3), (3, 2), in_tile, in_group, of_groups,
                                            prune_step=prune)
            np.testing.assert_array_equal(taps.indices(), matrix.transpose(axes).ravel())

    def test_pruning_keeps_the_order_and_partial_groups_cover_everything_once(self) -> None:
        for in_tile, in_group in itertools.product((False, True), repeat=2):
            pruned, whole = (TensorTiler2D.group_tiler((10, 21), (2, 3), (2, 3), in_tile, in_group, allow_partial=True,
                                                       prune_step=prune) for prune in (True, False))
            self.assertTrue(pruned.compare_access_orders(whole))
            self.assertTrue((pruned.access_count() == 1).all())

    def test_repeats_and_mistakes(self) -> None:
        self.assertTrue((TensorTiler2D.simple_tiler((4, 4), (2, 2), pattern_repeat=3).access_count() == 3).all())
        self.assertEqual(TensorAccessPattern((2, 2), 1, [2], [2]).access_order().tolist(), [[-1, 0], [-1, 1]])
        self.assertRaisesRegex(ValueError, "does not divide", TensorTiler2D.simple_tiler, (4, 4), (3, 2))
        self.assertRaisesRegex(ValueError, "outside", TensorAccessPattern, (2, 2), 4, [1], [1])
