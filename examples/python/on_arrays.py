"""Runs scale.py on numpy arrays: PYTHONPATH=build/python python3 examples/python/on_arrays.py COLUMNS WORDS"""
import sys

import numpy as np

import tilesim
from scale import design

columns, size = map(int, sys.argv[1:3]) if len(sys.argv) > 1 else (1, 8192)
x, y = np.arange(size, dtype=np.int32), np.empty(size, np.int32)
result = tilesim.run(design(columns, size), x, y, report=sys.argv[3] if len(sys.argv) > 3 else None)
print(result)
sys.exit(not np.array_equal(y, 3 * x + 1))
