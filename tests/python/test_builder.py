import unittest
from typing import Any, Callable

import numpy as np

import tilesim
from aie.builder.types import array_type_of
from aie.dialects import aie, aiex, arith
from aie.extras.context import mlir_mod_ctx
from aie.helpers.dialects.func import func
from aie.helpers.dialects.scf import _for as range_, else_, if_, yield_

SIZE = 32
WORDS = array_type_of((SIZE,), np.int32)
X = np.random.default_rng(2).integers(-500, 500, SIZE, np.int32)


def in_device(body: Callable[[], Any]) -> Any:
    with mlir_mod_ctx() as context:
        aie.device(aie.AIEDevice.npu1_1col)(body)
    return context.module


def computed(program: Callable[[Any, Any], Any], x: Any = X) -> Any:
    def body() -> None:
        tile, type = aie.tile(0, 2), array_type_of(x.shape, x.dtype)
        source, result = aie.buffer(tile, type, 'a "name"', initial_value=x), aie.buffer(tile, type, "result")
        aie.core(tile)(lambda: program(source, result))

    simulation = tilesim.Simulation(in_device(body))
    simulation.run()
    return simulation.read("result", x.dtype)


def each_element(formula: Callable[[Any, Any], Any], x: Any = X) -> Any:
    def program(source: Any, result: Any) -> None:
        for i in range_(SIZE):
            result[i] = formula(source[i], i)

    return computed(program, x)


class Cores(unittest.TestCase):
    def test_operators_agree_with_numpy(self) -> None:
        formulas: list[Callable[[Any, Any], Any]] = [
            lambda x, i: 7 - x * i, lambda x, i: x // 7 + np.int32(3) * -x, lambda x, i: (x << 3 ^ 5 | i) >> 1 & 0xFFF]
        for formula in formulas:
            np.testing.assert_array_equal(each_element(formula), formula(X, np.arange(SIZE)))
        floats = X.astype(np.float32)
        np.testing.assert_array_equal(each_element(lambda x, i: x / 4 - 0.5 * x + i, floats), np.arange(SIZE) - X / 4)
        np.testing.assert_array_equal(each_element(lambda x, i: x // 3 + 1, X.astype(np.uint8)),
                                      X.astype(np.uint8) // 3 + 1)

    def test_branches_carried_values_and_functions(self) -> None:
        def double(x: np.int32) -> Any:
            return x * 2

        def program(source: Any, result: Any) -> None:
            twice = func(double)
            for i, total, _ in range_(SIZE, iter_args=[arith.constant(0)]):
                with if_(source[i] > 0) as branch:
                    result[i] = twice(total)
                with else_(branch):
                    result[i] = i
                yield_([total + source[i]])

        np.testing.assert_array_equal(computed(program), np.where(X > 0, 2 * (np.cumsum(X) - X), np.arange(SIZE)))

    def test_python_control_flow_on_run_time_values_is_refused(self) -> None:
        def leaves(source: Any, result: Any) -> None:
            for _ in range_(4):
                break

        self.assertRaisesRegex(TypeError, "if_", each_element, lambda x, i: 1 if x > 0 else 0)
        self.assertRaisesRegex(ValueError, "break", computed, leaves)
        self.assertRaisesRegex(tilesim.Rejected, "test_builder.py", in_device(lambda: aie.tile(7, 2)).operation.verify)


class Dmas(unittest.TestCase):
    def test_blocks_regions_and_chains_transpose_a_matrix(self) -> None:
        def body() -> None:
            shim, tile = aie.tile(0, 0), aie.tile(0, 2)
            store, empty, full = aie.buffer(tile, WORDS), aie.lock(tile, init=1), aie.lock(tile, init=0, annot="full")
            inward, outward = aie.flow(shim, dest=tile), aie.flow(tile, dest=shim)
            self.assertEqual((tile.flows(), tile.flows(filter_source=True)), ([inward, outward], [outward]))
            self.assertEqual((tile.locks(annot="full"), aie.find_matching_buffers([tile])), ([full], [store]))
            self.assertEqual(aie.find_neighbors(tile).north, None)

            def move(acquired: Any, released: Any, dimensions: Any = None) -> None:
                aie.use_lock(acquired, aie.LockAction.AcquireGreaterEqual)
                aie.dma_bd(store, dimensions=dimensions)
                aie.use_lock(released, aie.LockAction.Release)

            def as_blocks(block: Any) -> None:
                first, rest = aie.dma_start(aie.DMAChannelDir.S2MM, 0)
                with first:
                    move(empty, full)
                    aie.next_bd(first)
                with rest:
                    aie.dma_start(aie.DMAChannelDir.MM2S, 0, dest=block[1], chain=block[2])
                with block[1]:
                    move(full, empty, [(8, 1), (4, 8)])
                    aie.next_bd(block[1])
                with block[2]:
                    aie.EndOp()

            def as_regions() -> None:
                aie.dma(aie.DMAChannelDir.S2MM, 0)(lambda: move(empty, full))
                sender = aie.dma(aie.DMAChannelDir.MM2S, 0, num_blocks=2)(lambda: move(full, empty, [(8, 1), (4, 8)]))
                aie.another_bd(sender)(lambda: move(full, empty))
                aie.EndOp()

            program: Any = as_blocks if uses_blocks else as_regions
            aie.mem(tile)(program)

            @aie.bd_chain(WORDS)
            def whole(block: Any, data: Any) -> None:
                aie.dma_bd(data)
                aie.EndOp()

            back = aie.shim_dma_allocation("back", shim, aie.DMAChannelDir.S2MM, 0)

            @aiex.runtime_sequence(WORDS, WORDS)
            def sequence(x: Any, y: Any) -> None:
                aiex.dma_start_bd_chain(whole, [x], shim, aie.DMAChannelDir.MM2S, 0)
                aiex.npu_dma_memcpy_nd(back, 5, y, sizes=[1, 1, 1, SIZE])
                aiex.dma_wait(back)

        for uses_blocks in (True, False):
            y = np.zeros_like(X)
            tilesim.Simulation(in_device(body), strict=True).run(x=X, y=y)
            np.testing.assert_array_equal(y, X.reshape(4, 8).T.ravel())
