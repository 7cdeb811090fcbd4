from typing import Any

from ..builder.types import Type, as_type, numpy_type

_NAMES = ("bf16", "f32", "i8", "i16", "i32")


def str_to_dtype(dtype_str: str) -> Any:
    if dtype_str not in _NAMES:
        raise ValueError(f"'{dtype_str}' is none of {', '.join(_NAMES)}")
    return numpy_type(Type(dtype_str))


def dtype_to_str(dtype: Any) -> str:
    return str(as_type(dtype))
