"""Element-wise designs. `func` is a Python function of elements, or a Kernel that takes tiles, `params` and a count."""
from __future__ import annotations

import functools
from typing import Any, Callable, Sequence

import numpy as np

from ..builder.control import range_
from ..builder.ir import Module
from ..builder.types import array_type_of
from ..helpers.taplib import TensorAccessPattern
from ..utils import get_current_device
from .dataflow import ObjectFifo, ObjectFifoHandle
from .kernel import Kernel
from .program import Program
from .runtime import Runtime
from .worker import Worker


def _work(func: Callable[..., Any], tiles: int, sources: list[ObjectFifoHandle], sink: ObjectFifoHandle,
          params: list[Any]) -> None:
    held = [each.acquire(1) if isinstance(each, ObjectFifoHandle) else each for each in params]
    for _ in range_(tiles):
        inputs, output = [each.acquire(1) for each in sources], sink.acquire(1)
        if isinstance(func, Kernel):
            func(*inputs, output, *held, sink.shape[0])
        else:
            for i in range_(sink.shape[0]):
                output[i] = func(*(each[i] for each in inputs), *held)
        for each in (*sources, sink):
            each.release(1)
    for each in params:
        if isinstance(each, ObjectFifoHandle):
            each.release(1)


def _design(func: Callable[..., Any], tensors: Sequence[Any], params: Sequence[Any], tile_size: int,
            cores: int) -> Module:
    """The last tensor is the output; if it is the only one, it is the input too."""
    size, dtype = tensors[0].size, tensors[0].dtype
    if any((each.shape, each.dtype) != (tensors[0].shape, dtype) for each in tensors):
        raise ValueError("the tensors must agree in shape and type")
    if size % (tile_size * cores):
        raise ValueError(f"{size} elements do not divide into tiles of {tile_size} on {cores} cores")
    share, tile_type = size // cores, array_type_of((tile_size,), dtype)
    tables = {i: ObjectFifo(array_type_of(each.shape, each.dtype), name=f"param{i}")
              for i, each in enumerate(params) if isinstance(each, np.ndarray)}
    rt = Runtime()
    types = [array_type_of((size,), dtype)] * len(tensors) + [each.obj_type for each in tables.values()]
    with rt.sequence(*types) as given:
        data = given if isinstance(given, tuple) else (given,)
        for table, argument in zip(tables.values(), data[len(tensors):]):
            rt.fill(table.prod(), argument)
        for core in range(cores):
            inputs = [ObjectFifo(tile_type, name=f"in{i}_{core}") for i in range(max(len(tensors) - 1, 1))]
            output = ObjectFifo(tile_type, name=f"out_{core}")
            rt.start(Worker(functools.partial(_work, func, share // tile_size),
                            [[each.cons() for each in inputs], output.prod(),
                             [tables[i].cons() if i in tables else each for i, each in enumerate(params)]]))
            part = TensorAccessPattern((size,), core * share, [share], [1])
            for fifo, argument in zip(inputs, data):
                rt.fill(fifo.prod(), argument, part)
            rt.drain(output.cons(), data[len(tensors) - 1], part, wait=True)
    return Program(get_current_device(), rt).resolve_program()


def for_each(func: Callable[..., Any], tensor: Any, *params: Any, tile_size: int = 16) -> Module:
    return _design(func, [tensor], params, tile_size, 1)


def transform(func: Callable[..., Any], input: Any, output: Any, *params: Any, tile_size: int = 16) -> Module:
    return _design(func, [input, output], params, tile_size, 1)


def transform_binary(func: Callable[..., Any], first: Any, second: Any, output: Any, *params: Any,
                     tile_size: int = 16) -> Module:
    return _design(func, [first, second, output], params, tile_size, 1)


def transform_parallel(func: Callable[..., Any], input: Any, output: Any, *params: Any, tile_size: int = 16) -> Module:
    return _design(func, [input, output], params, tile_size, get_current_device().cols)


def transform_parallel_binary(func: Callable[..., Any], first: Any, second: Any, output: Any, *params: Any,
                              tile_size: int = 16) -> Module:
    return _design(func, [first, second, output], params, tile_size, get_current_device().cols)
