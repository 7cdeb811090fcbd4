"""Where ml_dtypes is not installed: a `bfloat16` that names types and makes scalars, but not arrays."""
from __future__ import annotations

from tilesim.bfloat import OPAQUE, from_bfloat16, to_bfloat16
from tilesim.standin import give_way


class bfloat16(float):
    dtype = OPAQUE
    nbytes = itemsize = 2

    def __new__(cls, value: float = 0) -> bfloat16:
        return super().__new__(cls, float(from_bfloat16(to_bfloat16(value))))


give_way(__name__, landmark="_finfo.py")
