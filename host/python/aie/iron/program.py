from __future__ import annotations

from ..builder.attributes import string
from ..builder.ir import Module, located
from ..builder.tiles import Resource, device, logical_tile, tile
from .buffer import Buffer
from .dataflow import ObjectFifo, ObjectFifoLink
from .device.device import Device
from .device.tile import Placeable, Tile
from .placers import Placer
from .runtime import Runtime
from .worker import Worker


class Program:
    def __init__(self, device: Device, rt: Runtime) -> None:
        self._device, self._rt = device, rt

    def _fifos(self) -> list[ObjectFifo]:
        """Those of the runtime and its workers, and all that are linked to them."""
        found: set[ObjectFifo] = set()
        pending = [*self._rt.fifos, *(handle for worker in self._rt.workers for handle in worker.fifos)]
        while pending:
            handle = pending.pop()
            if handle.fifo not in found:
                found.add(handle.fifo)
                for endpoint in handle.all_of_endpoints():
                    if isinstance(endpoint, Worker) and endpoint not in self._rt.workers:
                        raise ValueError(f"{endpoint.location}: this Worker uses '{handle.name}', but is not started")
                    pending += endpoint.fifos if isinstance(endpoint, ObjectFifoLink) else []
        return sorted(found, key=lambda fifo: (fifo.name, fifo.serial))

    def resolve_program(self, placer: Placer | None = None, device_name: str = "main") -> Module:
        fifos, workers = self._fifos(), self._rt.workers
        handles = [handle for fifo in fifos for handle in fifo.ends()]
        if placer:
            placer.make_placement(self._device, self._rt, workers, handles)
        owners: dict[Buffer, Worker] = {buffer: worker for worker in reversed(workers) for buffer in worker.buffers}
        endpoints = list(dict.fromkeys([*workers, *(handle.endpoint for handle in handles if handle.endpoint)]))

        def body() -> None:
            fixed: dict[Tile, Resource] = {}
            for each in (*endpoints, *(buffer for buffer in owners if buffer.tile)):
                _give_tile(each, fixed)
            for fifo in fifos:
                fifo.resolve()
            for each in endpoints:
                if isinstance(each, ObjectFifoLink):
                    each.resolve()
            for number, buffer in enumerate(dict.fromkeys(each for worker in workers for each in worker.buffers)):
                buffer.resolve(buffer.tile_op if buffer.tile else owners[buffer].tile_op, f"buf_{number}")
            for barrier in (each for worker in workers for each in worker.barriers):
                barrier.worker_locks.clear()
            for worker in workers:
                worker.resolve()
            self._rt.resolve()

        module = Module()
        with module.body:
            device(self._device.resolve(), device_name)(body)
        return module


def _give_tile(user: Placeable, fixed: dict[Tile, Resource]) -> None:
    with located(user.location):
        if not isinstance(user.tile, Tile):
            user.tile_op = logical_tile(user.tile.kind, user.column)
        else:
            if user.tile not in fixed:
                fixed[user.tile] = tile(user.tile.col, user.tile.row)
            user.tile_op = user.tile.op = fixed[user.tile]
    if scheme := getattr(user, "allocation_scheme", None) or getattr(user.tile, "allocation_scheme", None):
        user.tile_op.attributes["allocation_scheme"] = string(scheme)
