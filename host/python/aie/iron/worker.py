from __future__ import annotations

import sys
from typing import Any, Callable, Iterator, Sequence

from ..builder.control import range_
from ..builder.enums import LockAction
from ..builder.ir import located
from ..builder.tiles import LockOp, core, lock, use_lock
from .buffer import Buffer
from .dataflow import ObjectFifo, ObjectFifoHandle
from .device.tile import AnyComputeTile, Placeable, PlacementTile


class WorkerRuntimeBarrier:
    """A lock on each worker that is given it, which `Runtime.set_barrier` sets."""

    def __init__(self, initial_value: int = 0) -> None:
        self.initial_value = initial_value
        self.worker_locks: list[LockOp] = []

    def _use(self, action: LockAction, value: int) -> None:
        if not self.worker_locks:
            raise RuntimeError("a barrier must be among the arguments of the Worker that uses it")
        use_lock(self.worker_locks[-1], action, value)

    def wait_for_value(self, value: int) -> None:
        self._use(LockAction.Acquire, value)

    def release_with_value(self, value: int) -> None:
        self._use(LockAction.Release, value)


def _flattened(arguments: Sequence[Any]) -> Iterator[Any]:
    for each in arguments:
        yield from _flattened(each) if isinstance(each, (list, tuple)) else [each]


class Worker(Placeable):
    def __init__(self, core_fn: Callable[..., Any] | None, fn_args: Sequence[Any] = (),
                 placement: PlacementTile = AnyComputeTile, while_true: bool = True, stack_size: int | None = None,
                 allocation_scheme: str | None = None, trace: int | None = None,
                 trace_events: Sequence[Any] | None = None) -> None:
        super().__init__(placement)
        self.core_fn, self.fn_args, self._while_true = core_fn, list(fn_args), while_true
        self.stack_size, self.allocation_scheme = stack_size, allocation_scheme
        self.trace, self.trace_events = trace, trace_events
        given = list(_flattened(self.fn_args))
        if any(isinstance(each, ObjectFifo) for each in given):
            raise TypeError("a Worker takes an ObjectFifo's prod() or cons(), not the fifo itself")
        self.fifos = [each for each in given if isinstance(each, ObjectFifoHandle)]
        self.buffers = [each for each in given if isinstance(each, Buffer)]
        self.barriers = [each for each in given if isinstance(each, WorkerRuntimeBarrier)]
        for handle in self.fifos:
            handle.attach(self)

    def _body(self) -> None:
        if not self.core_fn:
            return
        for _ in range_(sys.maxsize) if self._while_true else [0]:
            with located(None):
                self.core_fn(*self.fn_args)

    def resolve(self) -> None:
        with located(self.location):
            for barrier in self.barriers:
                barrier.worker_locks.append(lock(self.tile_op, init=barrier.initial_value))
            core(self.tile_op, stack_size=self.stack_size)(self._body)
