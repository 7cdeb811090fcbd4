"""A placer may fix tiles. Whatever it leaves open, the compiler places."""
from __future__ import annotations

import abc
from typing import TYPE_CHECKING, Sequence

from .device import Device, Tile

if TYPE_CHECKING:
    from .dataflow import ObjectFifoHandle
    from .runtime import Runtime
    from .worker import Worker


class Placer(abc.ABC):
    @abc.abstractmethod
    def make_placement(self, device: Device, rt: Runtime, workers: Sequence[Worker],
                       object_fifos: Sequence[ObjectFifoHandle]) -> None:
        """Calls `place` on workers and on the endpoints of fifos."""


class SequentialPlacer(Placer):
    def __init__(self, cores_per_col: int | None = None) -> None:
        if cores_per_col is not None and cores_per_col < 1:
            raise ValueError("cores_per_col must be at least 1")
        self.cores_per_col = cores_per_col

    def make_placement(self, device: Device, rt: Runtime, workers: Sequence[Worker],
                       object_fifos: Sequence[ObjectFifoHandle]) -> None:
        if self.cores_per_col:
            for number, worker in enumerate(each for each in workers if not isinstance(each.tile, Tile)):
                worker.column = number // self.cores_per_col
