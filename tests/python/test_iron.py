import os
import unittest
from typing import Any
from unittest import mock

import numpy as np

import tilesim
from aie import iron
from aie.builder.types import array_type_of
from aie.iron import algorithms
from aie.iron.controlflow import range_
from aie.iron.device import NPU1Col1, Tile
from aie.utils.trace.events import CoreEvent, PortEvent
from ml_dtypes import bfloat16

WORDS = array_type_of((16,), np.int32)
HALVE = """extern "C" void halve(bfloat16 *x, bfloat16 *y, int32_t n) {
  event0();
  for (int i = 0; i < n; i++) y[i] = x[i] / DIVISOR;
  event1();
}"""


class Iron(unittest.TestCase):
    def test_jit_runs_algorithms_on_tensors(self) -> None:
        x, y = iron.arange(1024, dtype=np.int32), iron.zeros(1024, dtype=np.int32)
        run = iron.jit(is_placed=False)(algorithms.transform_parallel_binary)
        for factor in (2, 2, 5):
            y.fill_(0)
            run(lambda a, b: factor * a + b, x, x, y)
            np.testing.assert_array_equal(y, (factor + 1) * np.arange(1024))
        iron.jit(is_placed=False)(algorithms.for_each)(lambda a: a - 1, x)
        np.testing.assert_array_equal(x.numpy(), np.arange(-1, 1023))

    def test_an_external_function_has_macros_and_bfloat16(self) -> None:
        floats = tilesim.from_bfloat16(tilesim.to_bfloat16(np.random.default_rng(3).normal(size=64)))
        x, y = iron.tensor(floats, bfloat16), iron.zeros(64, dtype=bfloat16)
        halves = array_type_of((16,), bfloat16)
        halve = iron.ExternalFunction("halve", source_string=HALVE, arg_types=[halves, halves, np.int32],
                                      compile_flags=["-DDIVISOR=3.0f"])
        iron.jit(is_placed=False)(algorithms.transform)(halve, x, y)
        np.testing.assert_allclose(tilesim.from_bfloat16(y.view(np.uint16)), floats / 3, rtol=2**-8)
        np.testing.assert_array_equal(y.view(np.uint16), tilesim.to_bfloat16(floats / np.float32(3)))
        self.assertEqual((float(bfloat16(1 + 2**-8)), np.dtype(bfloat16).itemsize), (1, 2))

    def test_a_vector_kernel_needs_a_cost(self) -> None:
        kernel = iron.ExternalFunction("wide", source_string="#include <aie_api/aie.hpp>",
                                       arg_types=[WORDS, WORDS, np.int32])
        run, x = iron.jit(is_placed=False)(algorithms.for_each), iron.zeros(64, dtype=np.int32)
        self.assertRaisesRegex(tilesim.Rejected, "compiled object, or a --cost", run, kernel, x)
        with mock.patch.dict(os.environ, TILESIM_OPTIONS="--cost=wide=100000\x1f"):
            self.assertEqual(run(kernel, x).simulated.cycles // 100000, 4)

    def test_parameters_barriers_forwarding_and_trace(self) -> None:
        def add(source: Any, sink: Any, amount: Any, ready: Any) -> None:
            ready.wait_for_value(1)
            x, y = source.acquire(1), sink.acquire(1)
            for i in range_(16):
                y[i] = x[i] + amount[0]
            source.release(1)
            sink.release(1)

        inward, outward = iron.ObjectFifo(WORDS), iron.ObjectFifo(WORDS)
        turned = inward.cons().forward(dims_to_stream=[(4, 1), (4, 4)])
        amount, ready = iron.Buffer(WORDS, use_write_rtp=True), iron.WorkerRuntimeBarrier()
        worker, rt = iron.Worker(add, [turned.cons(), outward.prod(), amount, ready], Tile(0, 4)), iron.Runtime()
        with rt.sequence(WORDS, WORDS) as (x, y):
            rt.enable_trace(8192, workers=[worker], coretile_events=[PortEvent(CoreEvent.PORT_RUNNING_0, 1)])
            rt.start(worker)
            rt.inline_ops(amount.__setitem__, [0, -7])
            rt.set_barrier(ready, 1)
            rt.fill(inward.prod(), x)
            rt.drain(outward.cons(), y, wait=True)
        result = np.zeros(16, np.int32)
        simulation = tilesim.Simulation(iron.Program(NPU1Col1(), rt).resolve_program())
        simulation.run(np.arange(16, dtype=np.int32), result)
        self.assertEqual(simulation.read(4, np.uint32)[0] >> 16 & 0xFFF, 4)  # a packet from column 0, row 4
        np.testing.assert_array_equal(result, np.arange(16).reshape(4, 4).T.ravel() - 7)

    def test_a_fourth_dimension_goes_on_through_a_larger_object(self) -> None:
        whole, x, y = array_type_of((96,), np.int32), np.arange(96, dtype=np.int32), np.zeros(96, np.int32)
        inward, rt = iron.ObjectFifo(whole), iron.Runtime()
        outward = inward.cons().forward(obj_type=WORDS, dims_to_stream=[(2, 16), (4, 2), (2, 8), (2, 1)])
        with rt.sequence(whole, whole) as (source, sink):
            rt.fill(inward.prod(), source)
            rt.drain(outward.cons(), sink, wait=True)
        tilesim.run(iron.Program(NPU1Col1(), rt).resolve_program(), x, y, strict=True)
        np.testing.assert_array_equal(y, x.reshape(6, 2, 4, 2).transpose(0, 2, 1, 3).ravel())

    def test_mistakes_are_named(self) -> None:
        fifo, rt = iron.ObjectFifo(WORDS, name="lonely"), iron.Runtime()
        self.assertRaisesRegex(TypeError, "prod", iron.Worker, None, [fifo])
        with rt.sequence(WORDS) as x:
            self.assertRaisesRegex(TypeError, "fill takes", rt.fill, fifo.cons(), x)
            rt.fill(fifo.prod(), x)
        self.assertRaisesRegex(ValueError, "nothing consumes 'lonely'", iron.Program(NPU1Col1(), rt).resolve_program)
