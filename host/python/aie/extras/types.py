"""MLIR types by name, as in `T.memref(4, 8, T.i32())`."""
from functools import partial
from typing import Any

from ..builder.types import Type, as_type, memref_of

index, bool = partial(Type, "index"), partial(Type, "i1")
i8, i16, i32, i64 = (partial(Type, f"i{width}") for width in (8, 16, 32, 64))
ui8, ui16, ui32, ui64 = (partial(Type, f"ui{width}") for width in (8, 16, 32, 64))
bf16, f16, f32, f64 = (partial(Type, name) for name in ("bf16", "f16", "f32", "f64"))


def memref(*shape: Any, element_type: Any = None) -> Type:
    *sizes, element = shape if element_type is None else (*shape, element_type)
    return memref_of(sizes, as_type(element))
