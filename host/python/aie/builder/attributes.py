"""The text of attributes. Each function passes None through, for an attribute that is absent."""
from typing import Any, Sequence

import numpy as np

from tilesim.bfloat import refuse_opaque, to_bfloat16

from .ir import joined, quoted
from .types import Type, numpy_type, whole

Dimensions = Sequence[Sequence[int]]


def integer(value: Any, type: str = "i32") -> str | None:
    return None if value is None else f"{whole(value)} : {type}"


def flag(value: Any) -> str | None:
    return None if value is None else "true" if value else "false"


def string(value: str | None) -> str | None:
    return None if value is None else quoted(value)


def packet_info(packet: Sequence[int] | None) -> str | None:
    if packet is None:
        return None
    return f"#aie.packet_info<pkt_type = {whole(packet[0])}, pkt_id = {whole(packet[1])}>"


def integers(values: Sequence[Any]) -> str:
    return f"[{joined(map(whole, values))}]"


def layout(dimensions: Dimensions) -> str:
    return f"[{joined(f'<size = {whole(size)}, stride = {whole(stride)}>' for size, stride in dimensions)}]"


def padding(dimensions: Dimensions) -> str:
    pads = (f"<const_pad_before = {whole(before)}, const_pad_after = {whole(after)}>" for before, after in dimensions)
    return f"[{joined(pads)}]"


def dense(values: Any, memref: Type) -> str:
    array, element = np.asarray(values), memref.element_type
    refuse_opaque(array)
    if array.size != np.prod(memref.shape):
        raise ValueError(f"{array.size} initial values do not fill a {memref}")
    data = to_bfloat16(array) if element.text == "bf16" else array.astype(numpy_type(element))
    is_same_bits = array.dtype.kind in "iu" and data.itemsize == array.itemsize
    if not element.is_float and not is_same_bits and not np.array_equal(data, array):
        raise ValueError(f"the initial values do not all fit {element}")
    return f'dense<"0x{data.tobytes().hex()}">'
