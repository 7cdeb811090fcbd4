"""What the loops of linalg ops are for. The queries have the names and meanings of those in MLIR's own bindings."""
from __future__ import annotations

import ctypes
import os
from typing import Any, NamedTuple, Sequence

from . import library
from .errors import failure
from .simulation import is_path


class ContractionDimensions(NamedTuple):
    batch: list[int]
    m: list[int]
    n: list[int]
    k: list[int]


class ConvolutionDimensions(NamedTuple):
    batch: list[int]
    output_image: list[int]
    output_channel: list[int]
    filter_loop: list[int]
    input_channel: list[int]
    depth: list[int]
    strides: list[int]
    dilations: list[int]


class Op(NamedTuple):
    name: str
    line: int
    indexing_maps: list[str]
    is_contraction: bool
    is_convolution: bool
    contraction: ContractionDimensions | None
    convolution: ConvolutionDimensions | None


def _lists(kind: Any, pointer: Any) -> Any:
    return kind(*(each.at[:each.count] for each in pointer.contents)) if pointer else None


def _take(answer: Any) -> list[Op]:
    try:
        raw = answer.contents
        if raw.status:
            raise failure(raw.status, raw.messages.decode(errors="replace"))
        return [Op(op.name.decode(), op.line, [each.decode() for each in op.indexing_maps[:op.map_count]],
                   bool(op.is_contraction), bool(op.is_convolution), _lists(ContractionDimensions, op.contraction),
                   _lists(ConvolutionDimensions, op.convolution)) for op in raw.ops[:raw.count]]
    finally:
        library.load().ts_linalg_free(answer)


def ops(program: Any) -> list[Op]:
    """Every linalg op of a file, of MLIR text, or of anything that prints as that."""
    if is_path(program):
        with open(program, "rb") as file:
            name, text = os.fsencode(program), file.read()
    else:
        name, text = b"<program>", str(program).encode()
    return _take(library.load().ts_linalg_read(name, text, len(text)))


def isa_contraction_op(op: Op) -> bool:
    return op.is_contraction


def isa_convolution_op(op: Op) -> bool:
    return op.is_convolution


def infer_contraction_dimensions(op: Op) -> ContractionDimensions | None:
    return op.contraction


def infer_convolution_dimensions(op: Op) -> ConvolutionDimensions | None:
    return op.convolution


def get_indexing_maps(op: Op) -> list[str]:
    return op.indexing_maps


def infer_contraction_dimensions_from_maps(indexing_maps: Sequence[Any]) -> ContractionDimensions | None:
    """None unless there are three: two inputs' and an output's. The `affine_map<...>` around each may be left out."""
    if len(indexing_maps) != 3:
        return None
    texts = [f"affine_map<{text}>" if text.lstrip().startswith("(") else text for text in map(str, indexing_maps)]
    return _take(library.load().ts_linalg_of_maps((ctypes.c_char_p * 3)(*map(str.encode, texts))))[0].contraction
