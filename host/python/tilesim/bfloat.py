"""bfloat16 as bits in uint16, which needs nothing but numpy."""
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# What numpy makes of the stand-in for ml_dtypes.bfloat16. Casting to it cuts bytes off and does not convert.
OPAQUE = np.dtype("V2")


def to_bfloat16(values: ArrayLike) -> NDArray[np.uint16]:
    """Rounds to nearest, with ties to even."""
    floats = np.asarray(values, np.float32)
    bits = floats.view(np.uint32).astype(np.int64)
    return np.where(np.isnan(floats), bits >> 16 | 0x40, (bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)


def from_bfloat16(bits: ArrayLike) -> NDArray[np.float32]:
    """Takes integers, or an array of bfloat16 itself."""
    given = np.asarray(bits)
    if given.dtype.kind == "V" and given.itemsize == 2:
        given = given.view(np.uint16)
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"the bits of bfloat16 are integers, not {given.dtype}")
    return np.asarray(given.astype(np.uint32) << np.uint32(16)).view(np.float32)


def is_opaque(array: NDArray[Any]) -> bool:
    return array.dtype.type is np.void and array.dtype == OPAQUE


def refuse_opaque(array: NDArray[Any]) -> None:
    if is_opaque(array):
        raise TypeError("arrays of bfloat16 need the ml_dtypes package; install it, or use tilesim.to_bfloat16")
