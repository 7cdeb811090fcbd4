"""MLIR types, and the numpy types that stand for them."""
from __future__ import annotations

from typing import Any, NamedTuple, get_args, get_origin

import numpy as np


class Type(NamedTuple):
    text: str
    shape: tuple[int, ...] = ()
    element: Type | None = None

    def __str__(self) -> str:
        return self.text

    @property
    def element_type(self) -> Type:
        return self.element or self

    @property
    def is_float(self) -> bool:
        return self.text in ("bf16", "f16", "f32", "f64")

    @property
    def is_unsigned(self) -> bool:
        return self.text.startswith("ui")

    @property
    def width(self) -> int:
        return 64 if self.text == "index" else int(self.text.lstrip("uibf"))


INDEX, I1, I32 = Type("index"), Type("i1"), Type("i32")


class v8bfp16ebs8:
    dtype = np.dtype("V9")


class v16bfp16ebs16:
    dtype = np.dtype("V17")


def memref_of(shape: Any, element: Type) -> Type:
    sizes = tuple(whole(size) for size in shape)
    return Type(f"memref<{''.join(f'{size}x' for size in sizes)}{element}>", sizes, element)


def whole(number: Any) -> int:
    if isinstance(number, (int, np.integer)) or (isinstance(number, (float, np.floating)) and number % 1 == 0):
        return int(number)
    raise TypeError(f"expected a whole number that is known when the design is built, not {number!r}")


def np_ndarray_type_get_shape(array_type: Any) -> tuple[int, ...]:
    if get_origin(array_type) is not np.ndarray or not isinstance(get_args(array_type)[0], (tuple, list)):
        raise TypeError(f"expected a type such as np.ndarray[(16,), np.dtype[np.int32]], not {array_type!r}")
    return tuple(get_args(array_type)[0])


def np_ndarray_type_get_dtype(array_type: Any) -> Any:
    return get_args(get_args(array_type)[1])[0]


def array_type_of(shape: Any, dtype: Any) -> Any:
    array: Any = np.ndarray
    element: Any = np.dtype
    return array[tuple(shape), element[dtype]]


def as_type(given: Any) -> Type:
    if isinstance(given, Type):
        return given
    if get_origin(given) is np.ndarray:
        return memref_of(np_ndarray_type_get_shape(given), as_type(np_ndarray_type_get_dtype(given)))
    if given in (v8bfp16ebs8, v16bfp16ebs16):
        return Type(f'!aiex.bfp<"{given.__name__}">')
    if given is np.longlong:
        return INDEX
    dtype = np.dtype(given)
    if dtype.name in ("bfloat16", "void16"):
        return Type("bf16")
    if dtype.kind not in "biuf" or given is None:
        raise TypeError(f"{given!r} is not a type that an AI Engine design can use")
    return I1 if dtype.kind == "b" else Type(f"{'ui' if dtype.kind == 'u' else dtype.kind}{8 * dtype.itemsize}")


def numpy_type(scalar: Type) -> Any:
    if scalar.text == "bf16":
        from ml_dtypes import bfloat16

        return bfloat16
    kind = "float" if scalar.is_float else "uint" if scalar.is_unsigned else "int"
    return np.bool_ if scalar == I1 else np.dtype(f"{kind}{scalar.width}").type
