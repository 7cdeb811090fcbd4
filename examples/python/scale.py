"""y = 3 x + 1 on many cores, in IRON: tilesim run examples/python/scale.py -- COLUMNS WORDS"""
import sys
from typing import Any

import numpy as np

from aie.helpers.taplib import TensorTiler2D
from aie.iron import ObjectFifo, Program, Runtime, Worker
from aie.iron.controlflow import range_
from aie.iron.device import NPU2
from aie.iron.placers import SequentialPlacer

CORES_PER_COLUMN, PART = 4, 256


def words(count: int) -> Any:
    array: Any = np.ndarray
    return array[(count,), np.dtype[np.int32]]


def scale(source: Any, sink: Any) -> None:
    x, y = source.acquire(1), sink.acquire(1)
    for i in range_(PART):
        y[i] = 3 * x[i] + 1
    source.release(1)
    sink.release(1)


def design(columns: int = 1, size: int = 8192) -> Any:
    offsets, parts = [PART * i for i in range(CORES_PER_COLUMN)], [words(PART)] * CORES_PER_COLUMN
    rt = Runtime()
    with rt.sequence(words(size), words(size)) as (x, y):
        for column, share in enumerate(TensorTiler2D.simple_tiler((1, size), (1, size // columns))):
            inward = ObjectFifo(words(CORES_PER_COLUMN * PART), name=f"in{column}")
            outward = ObjectFifo(words(CORES_PER_COLUMN * PART), name=f"out{column}")
            sources = inward.cons().split(offsets, obj_types=parts)
            sinks = outward.prod().join(offsets, obj_types=parts)
            rt.start(*(Worker(scale, [source.cons(), sink.prod()]) for source, sink in zip(sources, sinks)))
            rt.fill(inward.prod(), x, share)
            rt.drain(outward.cons(), y, share, wait=True)
    return Program(NPU2(), rt).resolve_program(SequentialPlacer(CORES_PER_COLUMN))


if __name__ == "__main__":
    print(design(*map(int, sys.argv[1:])))
