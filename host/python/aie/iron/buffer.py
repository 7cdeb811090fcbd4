from __future__ import annotations

from typing import Any

from ..builder.ir import located
from ..builder.tiles import Resource, buffer
from ..builder.types import array_type_of, np_ndarray_type_get_dtype, np_ndarray_type_get_shape
from .device.tile import Placeable, Tile


class Typed:
    obj_type: Any

    @property
    def shape(self) -> tuple[int, ...]:
        return np_ndarray_type_get_shape(self.obj_type)

    @property
    def dtype(self) -> Any:
        return np_ndarray_type_get_dtype(self.obj_type)


class Buffer(Placeable, Typed):
    """Memory on its `placement`, or else on the tile of the first worker that is given it."""

    def __init__(self, type: Any = None, initial_value: Any = None, name: str | None = None,
                 placement: Tile | None = None, use_write_rtp: bool = False) -> None:
        if type is None and initial_value is None:
            raise ValueError("a Buffer needs a type or an initial value")
        super().__init__(placement)
        self.obj_type = array_type_of(initial_value.shape, initial_value.dtype) if type is None else type
        self._initial_value, self._name, self._use_write_rtp = initial_value, name, use_write_rtp
        self._op: buffer | None = None

    @property
    def op(self) -> buffer:
        if self._op is None:
            raise RuntimeError("a Buffer can only be used once it is among the arguments of a started Worker")
        return self._op

    def __getitem__(self, index: Any) -> Any:
        return self.op[index]

    def __setitem__(self, index: Any, source: Any) -> None:
        self.op[index] = source

    def resolve(self, tile: Resource, unnamed: str) -> None:
        with located(self.location):
            self._op = buffer(tile, self.obj_type, self._name or unnamed, initial_value=self._initial_value,
                              use_write_rtp=self._use_write_rtp)
