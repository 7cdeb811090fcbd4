"""`@iron.jit`: a call builds the design for its arguments and runs it on the simulator."""
from __future__ import annotations

import functools
import os
import sys
from typing import Any, Callable

import numpy as np

import tilesim

from ..builder.ir import Module
from .hostruntime import DefaultNPURuntime, KernelHandle, KernelResult, exec_options


def _open(text: str, sources: dict[str, list[str]], name: str) -> KernelHandle:
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/kernel{number}.cc" for number in range(len(sources))]
        for path, source in zip(paths, sources):
            with open(path, "w") as file:
                file.write(source)
        try:
            return DefaultNPURuntime.open(text, name, kernel=paths, I=sum(sources.values(), []))
        except tilesim.Rejected as error:
            has_substitutes = any(word.startswith(("--cost=", "--kernel=")) for word in exec_options())
            if "aie_api" not in str(error) or not has_substitutes:
                raise
    return DefaultNPURuntime.open(text, name)  # `exec` was given objects or costs in place of vector kernels


def jit(function: Callable[..., Any] | None = None, is_placed: bool = True, use_cache: bool = True) -> Any:
    """With `is_placed`, the function makes a device with the builder. Otherwise it returns a resolved Program."""
    if function is None:
        return functools.partial(jit, is_placed=is_placed, use_cache=use_cache)
    design = function
    loaded: dict[Any, KernelHandle] = {}

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> KernelResult:
        module = Module()
        with module.body:
            returned = design(*arguments, **keywords)
        if isinstance(returned, Module):
            module = returned
        elif not is_placed:
            raise TypeError(f"with is_placed=False, {design.__name__} must return `resolve_program(...)`")
        text = str(module)
        if "TILESIM_DESIGN_FILE" in os.environ:  # `tilesim run` and its like want the design, and run it themselves
            with open(os.environ["TILESIM_DESIGN_FILE"], "w") as file:
                file.write(text)
            sys.exit(0)
        sources = dict(source() for source in module.kernel_sources)
        key = (text, *sources)
        handle = loaded.pop(key, None) or _open(text, sources, design.__name__)
        loaded.clear()
        tensors = [each for each in arguments if isinstance(each, np.ndarray)]
        result = DefaultNPURuntime.run_traced(handle, tensors, keywords.get("trace_config"))
        if use_cache:
            loaded[key] = handle
        return result

    return call
