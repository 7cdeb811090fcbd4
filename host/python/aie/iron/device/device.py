from __future__ import annotations

import functools
from typing import Callable

from ...builder.enums import AIEDevice
from ...builder.queries import get_target_model
from .tile import Tile


class Device:
    model: AIEDevice

    def resolve(self) -> AIEDevice:
        return self.model

    @property
    def cols(self) -> int:
        return get_target_model(self.model).columns()

    @property
    def rows(self) -> int:
        return get_target_model(self.model).rows()

    def _tiles(self, wanted: Callable[[int, int], bool]) -> list[Tile]:
        return [Tile(col, row) for col in range(self.cols) for row in range(self.rows) if wanted(col, row)]

    def get_shim_tiles(self) -> list[Tile]:
        return self._tiles(get_target_model(self.model).is_shim_noc_or_pl_tile)

    def get_mem_tiles(self) -> list[Tile]:
        return self._tiles(get_target_model(self.model).is_mem_tile)

    def get_compute_tiles(self) -> list[Tile]:
        return self._tiles(get_target_model(self.model).is_core_tile)


@functools.cache
def device_class(model: AIEDevice) -> type[Device]:
    return type(model.name.upper(), (Device,), {"model": model})
