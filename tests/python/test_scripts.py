import csv
import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np

import scale
import tilesim
from tilesim import installation
from tilesim.command import output_of


class Scripts(unittest.TestCase):
    def setUp(self) -> None:
        os.environ.pop("PYTHONPATH", None)

    def test_a_script_takes_arguments_and_computes(self) -> None:
        x = np.random.default_rng(1).integers(-1000, 1000, 4096, np.int32)
        np.save("x.npy", x)
        output_of("run", scale.__file__, "--strict", "--in", "0=x.npy", "--out", "1=y.npy", "--", "2", "4096")
        np.testing.assert_array_equal(np.load("y.npy"), 3 * x + 1)

    def test_a_sweep_varies_a_scripts_arguments(self) -> None:
        def swept(*words: str) -> list[int]:
            output_of("sweep", scale.__file__, "--csv", "sweep.csv", *words)
            return sorted(int(row["cycles"]) for row in csv.DictReader(Path("sweep.csv").read_text().splitlines()))

        def alone(depth: int, columns: str) -> int:
            output_of("run", scale.__file__, f"--set=in0_split0.depth={depth}", "--report=r.json",
                      "--", columns, "8192")
            return int(json.loads(Path("r.json").read_text())["cycles"])

        shallow, deep, wide = alone(1, "1"), alone(2, "1"), alone(2, "2")
        self.assertEqual(len({shallow, deep, wide}), 3)
        self.assertEqual(swept("--set", "in0_split0.depth=1,2", "--", "1", "8192"), sorted([shallow, deep]))
        self.assertEqual(swept("--each", "-- 1 8192", "--each", "-- 2 8192"), sorted([deep, wide]))

    def test_a_deadlock_quotes_the_script(self) -> None:
        lines = Path(scale.__file__).read_text().replace("    source.release(1)\n", "").splitlines()
        Path('a "b".py').write_text("\n".join(lines).replace("sink.release(1)", "source.release(1)"))
        with self.assertRaises(tilesim.Deadlock) as caught:
            output_of("run", 'a "b".py')
        line = next(number for number, text in enumerate(lines, 1) if "rt.drain" in text)
        self.assertIn(f'a "b".py:{line}:13:', str(caught.exception))
        self.assertIn("rt.drain(outward.cons()", str(caught.exception))

    def test_failures_name_their_cause(self) -> None:
        for text, cause in (("1 / 0", "ZeroDivisionError"), ("pass", "no design"), ("print('hi')", "output of")):
            Path("bad.py").write_text(text)
            self.assertRaisesRegex(tilesim.Rejected, cause, output_of, "compile", "bad.py")
        self.assertRaisesRegex(tilesim.Rejected, "for a .py design", output_of, "compile", "-", "--", "8")

    def test_a_real_package_is_not_shadowed(self) -> None:
        for folder, file in (("regular", "aie/__init__.py"), ("namespace", "aie/dialects/__init__.py")):
            Path(folder, "aie/dialects").mkdir(parents=True)
            Path(folder, file).touch()
            Path(folder, "aie/dialects/aie.py").write_text("print('real')")
            path = f"{installation.FOLDER}:{folder}"
            said = subprocess.check_output([sys.executable, "-c", "import aie.dialects.aie"], env={"PYTHONPATH": path})
            self.assertEqual(said, b"real\n")
