import os
import signal
import threading
import unittest
from pathlib import Path

import numpy as np

import scale
import tilesim

X = np.random.default_rng(4).integers(-1000, 1000, 8192, np.int32)
SUM = """!t = tensor<3x5xi8>
func.func @main(%a : !t, %b : !t) -> !t { %c = arith.addi %a, %b : !t return %c : !t }"""
ENDLESS = Path(__file__).parent.parent / "viz/endless.mlir"


class Arrays(unittest.TestCase):
    def test_runs_use_arrays_in_place_and_match_the_script(self) -> None:
        y = np.zeros_like(X)
        with tilesim.Simulation(scale.design(2), strict=True) as simulation:
            result = simulation.run(X, y)
            np.testing.assert_array_equal(y, 3 * X + 1)
            self.assertIn("<svg", simulation.picture()._repr_svg_())
            self.assertRaisesRegex(TypeError, "contiguous", simulation.run, X[::2])
        self.assertRaisesRegex(ValueError, "closed", simulation.run)
        self.assertEqual(result.report["bytes"]["to_ddr"], y.nbytes)
        self.assertEqual(tilesim.run(scale.__file__, args=[2]).cycles, result.cycles)

    def test_failures_are_exceptions(self) -> None:
        self.assertRaises(tilesim.Limit, tilesim.run, scale.design(), max_cycles=10)
        self.assertRaises(tilesim.Rejected, tilesim.run, scale.design(), X[:5])
        for other in (np.int64, np.float32):
            self.assertRaisesRegex(tilesim.Rejected, "convert the array", tilesim.run, scale.design(), X.astype(other))
        self.assertRaises(TypeError, tilesim.from_bfloat16, [1.5])
        self.assertEqual(tilesim.from_bfloat16(tilesim.to_bfloat16([1.5]).view("V2")), [1.5])
        self.assertRaisesRegex(tilesim.Rejected, "no option", tilesim.run, scale.design(), colour="red")
        with self.assertWarns(tilesim.Hazard), self.assertRaises(tilesim.Deadlock) as caught:
            tilesim.run(scale.design(1, 1000))
        self.assertEqual(caught.exception.findings[0].file, scale.__file__)

    def test_arrays_need_not_be_whole_words(self) -> None:
        memory = np.arange(40, dtype=np.int8)
        x, y = memory[1:16], memory[18:33]
        tilesim.run(SUM, x, x, y, strict=True)
        np.testing.assert_array_equal(memory, [*range(18), *range(2, 32, 2), *range(33, 40)])

    def test_ctrl_c_ends_a_run(self) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        with tilesim.Simulation(ENDLESS, max_cycles=10**10) as simulation:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            self.assertRaises(KeyboardInterrupt, simulation.run)
            self.assertRaisesRegex(tilesim.Limit, "interrupted after", simulation.run)

    def test_a_sweep_gives_each_outcome(self) -> None:
        outcomes = tilesim.sweep(scale.design(), {"in0_split0.depth": [1, 2, 1000]}, X)
        (_, single), (_, double), (variant, too_deep) = outcomes
        assert isinstance(single, tilesim.Result) and isinstance(double, tilesim.Result)
        self.assertGreater(single.cycles, double.cycles)
        self.assertEqual((variant, type(too_deep)), ({"in0_split0.depth": 1000}, tilesim.Rejected))
