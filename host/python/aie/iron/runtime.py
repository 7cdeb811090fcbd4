"""The host's side of a program. Each call notes a step, and `resolve` makes the steps a runtime sequence."""
from __future__ import annotations

import contextlib
import math
from typing import Any, Callable, Iterator, Sequence

from ..builder import sequences
from ..builder.ir import located, user_location
from ..builder.tiles import Resource
from ..builder.values import Value
from ..helpers.taplib import TensorAccessPattern
from ..utils.trace import configure_packet_tracing_aie2
from .buffer import Typed
from .dataflow import ObjectFifo, ObjectFifoHandle
from .device.tile import AnyShimTile, Placeable, PlacementTile, Tile
from .worker import Worker, WorkerRuntimeBarrier


class RuntimeData(Typed):
    op: Value

    def __init__(self, arr_type: Any) -> None:
        self.arr_type = self.obj_type = arr_type

    def default_tap(self) -> TensorAccessPattern:
        size = math.prod(self.shape)
        return TensorAccessPattern(self.shape, 0, [1, 1, 1, size], [0, 0, 0, 1])


class RuntimeEndpoint(Placeable):
    pass


class RuntimeTaskGroup:
    def __init__(self) -> None:
        self.awaited: list[Resource] = []
        self.unawaited: list[Resource] = []

    def finish(self) -> None:
        for act, tasks in ((sequences.dma_await_task, self.awaited), (sequences.dma_free_task, self.unawaited)):
            while tasks:
                task = tasks.pop(0)
                with located(task.location):
                    act(task)


class Runtime:
    def __init__(self, strict_task_groups: bool = True) -> None:
        self.workers: list[Worker] = []
        self.fifos: list[ObjectFifoHandle] = []
        self._strict, self._location = strict_task_groups, user_location()
        self._data: list[RuntimeData] = []
        self._steps: list[tuple[str | None, Callable[[], Any]]] = []
        self._endpoints: dict[tuple[ObjectFifo, bool], RuntimeEndpoint] = {}
        self._default_group = RuntimeTaskGroup()
        self._open_groups: list[RuntimeTaskGroup] = []
        self._is_grouped: set[bool] = set()
        self._start_trace: list[tuple[str | None, Callable[[], Any]]] = []

    @contextlib.contextmanager
    def sequence(self, *input_types: Any) -> Iterator[Any]:
        self._data, self._location = [RuntimeData(each) for each in input_types], user_location()
        yield self._data[0] if len(self._data) == 1 else tuple(self._data)
        if self._open_groups:
            raise ValueError(f"{len(self._open_groups)} task groups were never given to finish_task_group")

    def start(self, *workers: Worker) -> None:
        if not all(isinstance(each, Worker) for each in workers):
            raise TypeError("start takes Workers; spread a list with *")
        self.workers += [each for each in workers if each not in self.workers]

    def task_group(self) -> RuntimeTaskGroup:
        self._open_groups.append(RuntimeTaskGroup())
        return self._open_groups[-1]

    def finish_task_group(self, task_group: RuntimeTaskGroup) -> None:
        self._open_groups.remove(task_group)
        self._steps.append((None, task_group.finish))

    def fill(self, in_fifo: ObjectFifoHandle, source: RuntimeData, tap: TensorAccessPattern | None = None,
             task_group: RuntimeTaskGroup | None = None, wait: bool = False,
             placement: PlacementTile = AnyShimTile) -> None:
        self._transfer(True, in_fifo, source, tap, task_group, wait, placement)

    def drain(self, out_fifo: ObjectFifoHandle, dest: RuntimeData, tap: TensorAccessPattern | None = None,
              task_group: RuntimeTaskGroup | None = None, wait: bool = False,
              placement: PlacementTile = AnyShimTile) -> None:
        self._transfer(False, out_fifo, dest, tap, task_group, wait, placement)

    def _transfer(self, fills: bool, handle: ObjectFifoHandle, data: RuntimeData, tap: TensorAccessPattern | None,
                  group: RuntimeTaskGroup | None, wait: bool, placement: PlacementTile) -> None:
        if not isinstance(handle, ObjectFifoHandle) or handle.is_prod != fills:
            raise TypeError("fill takes an ObjectFifo's prod(), and drain its cons()")
        if data not in self._data:
            raise ValueError("the data of a transfer must be an argument of this runtime's sequence")
        if group and group not in self._open_groups:
            raise ValueError("that task group is already finished")
        self._is_grouped.add(group is not None)
        if self._strict and len(self._is_grouped) > 1:
            raise ValueError("give every transfer a task group or none, or use Runtime(strict_task_groups=False)")
        endpoint = self._endpoints.setdefault((handle.fifo, fills), RuntimeEndpoint(placement))
        if isinstance(placement, Tile) and placement != endpoint.tile:
            endpoint.place(placement)
        handle.attach(endpoint)
        self.fifos.append(handle)
        owner, location = group or self._default_group, user_location()

        def start() -> None:
            task = sequences.shim_dma_single_bd_task(handle.op, data.op, tap or data.default_tap(), issue_token=wait)
            sequences.dma_start_task(task)
            (owner.awaited if wait else owner.unawaited).append(task)

        self._steps.append((location, start))

    def inline_ops(self, inline_func: Callable[..., Any], inline_args: Sequence[Any]) -> None:
        self._steps.append((None, lambda: inline_func(*inline_args)))

    def set_barrier(self, barrier: WorkerRuntimeBarrier, value: int) -> None:
        def set_locks() -> None:
            for each in barrier.worker_locks:
                sequences.set_lock(each, value)

        self._steps.append((user_location(), set_locks))

    def enable_trace(self, trace_size: int | None = None, trace_offset: int | None = None,
                     workers: Sequence[Worker] | None = None, ddr_id: int | None = None, **events: Any) -> None:
        def start() -> None:
            traced = [each for each in self.workers if each.trace] if workers is None else workers
            own: dict[str, Any] = {"coretile_events": each.trace_events for each in traced if each.trace_events}
            if trace_size and traced:
                configure_packet_tracing_aie2([each.tile_op for each in traced], None, trace_size, trace_offset or 0,
                                              ddr_id=4 if ddr_id is None else ddr_id, **{**own, **events})

        self._start_trace = [(user_location(), start)]

    def resolve(self) -> None:
        def sequence(*arguments: Value) -> None:
            for data, argument in zip(self._data, arguments):
                data.op = argument
            for location, step in self._start_trace + self._steps:
                with located(location):
                    step()
            self._default_group.finish()

        with located(self._location):
            sequences.runtime_sequence(*(each.arr_type for each in self._data))(sequence)
