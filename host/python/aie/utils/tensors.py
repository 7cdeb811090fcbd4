"""Host tensors. They are numpy arrays, which the simulator uses in place."""
from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesim.bfloat import is_opaque, refuse_opaque, to_bfloat16


class Tensor(np.ndarray[Any, Any]):
    _device = "npu"

    @property
    def device(self) -> Any:
        return self._device

    @property
    def data(self) -> Any:
        return self.numpy()

    def numpy(self) -> NDArray[Any]:
        return self.view(np.ndarray)

    def numel(self) -> int:
        return self.size

    def to(self, target_device: str) -> Tensor:
        if target_device not in ("cpu", "npu"):
            raise ValueError(f"a tensor is on 'cpu' or 'npu', not on {target_device!r}")
        self._device = target_device
        return self

    def fill_(self, value: Any) -> None:
        self[...] = value

    def __setitem__(self, index: Any, value: Any) -> None:
        self.numpy()[index] = _converted(value, self.dtype) if is_opaque(self) else value

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array.view(np.ndarray)[()]


def _converted(values: Any, dtype: Any) -> NDArray[Any]:
    refuse_opaque(np.asarray(values))
    if is_opaque(np.empty(0, dtype)):
        return np.array(to_bfloat16(values), order="C").view(dtype)
    return np.array(values, dtype, order="C")


def _made(array: NDArray[Any], dtype: Any, device: str | None) -> Tensor:
    return _converted(array, dtype).view(Tensor).to(device or "npu")


def _shape(size: tuple[Any, ...]) -> tuple[int, ...]:
    return tuple(size[0]) if len(size) == 1 and isinstance(size[0], (tuple, list)) else size


def tensor(shape_or_data: Any, dtype: Any = None, device: str | None = None) -> Tensor:
    """A tuple is a shape, and anything else the contents."""
    data = np.zeros(shape_or_data, np.uint32) if isinstance(shape_or_data, tuple) else shape_or_data
    return _made(data, getattr(data, "dtype", np.uint32) if dtype is None else dtype, device)


def zeros(*size: Any, dtype: Any = np.float32, device: str | None = None) -> Tensor:
    return _made(np.zeros(_shape(size), np.uint8), dtype, device)


def ones(*size: Any, dtype: Any = np.float32, device: str | None = None) -> Tensor:
    return _made(np.ones(_shape(size), np.uint8), dtype, device)


def rand(*size: Any, dtype: Any = np.float32, device: str | None = None) -> Tensor:
    return _made(np.random.random_sample(_shape(size)), dtype, device)


def randint(low: int, high: int, size: Any, *, dtype: Any = np.int64, device: str | None = None) -> Tensor:
    return _made(np.random.randint(low, high, size), dtype, device)


def arange(start: Any = 0, end: Any = None, step: Any = 1, *, dtype: Any = None, device: str | None = None) -> Tensor:
    values = np.arange(0, start, step) if end is None else np.arange(start, end, step)
    usual = np.float32 if values.dtype.kind == "f" else np.int64
    return _made(values, usual if dtype is None else dtype, device)


def zeros_like(other: Tensor, dtype: Any = None, device: str | None = None) -> Tensor:
    return zeros(other.shape, dtype=other.dtype if dtype is None else dtype, device=device or other.device)
