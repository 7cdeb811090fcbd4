"""Several transfers over one tensor, one after another."""
from __future__ import annotations

import importlib
from typing import Any, Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .tap import Accesses, TensorAccessPattern, checked_dims

Rule = Callable[[int, Any], Any] | None


class TensorAccessSequence(list[TensorAccessPattern], Accesses):
    """Each `_fn` gives its part of a step from the step's number and the part before."""

    def __init__(self, tensor_dims: Sequence[int], num_steps: int, offset: Any = None, sizes: Any = None,
                 strides: Any = None, offset_fn: Rule = None, sizes_fn: Rule = None, strides_fn: Rule = None) -> None:
        self.tensor_dims = checked_dims(tensor_dims)
        parts = [offset, sizes, strides]
        for step in range(num_steps):
            parts = [rule(step, part) if rule else part for rule, part in zip((offset_fn, sizes_fn, strides_fn), parts)]
            if any(part is None for part in parts):
                raise ValueError("the offset, sizes and strides each need a value or a function")
            self.append(TensorAccessPattern(tensor_dims, *parts))

    @classmethod
    def from_taps(cls, taps: Sequence[TensorAccessPattern]) -> TensorAccessSequence:
        if not taps or any(tap.tensor_dims != taps[0].tensor_dims for tap in taps):
            raise ValueError("a sequence needs at least one pattern, and all over the same tensor")
        sequence = cls(taps[0].tensor_dims, 0)
        sequence.extend(taps)
        return sequence

    def indices(self) -> NDArray[np.int64]:
        return np.concatenate([np.empty(0, np.int64), *(tap.indices() for tap in self)])

    def animate(self, title: str | None = None, animate_access_count: bool = False) -> Any:
        """A matplotlib animation, with a frame for each pattern."""
        if len(self.tensor_dims) != 2:
            raise ValueError("only accesses to a matrix can be drawn")
        figure = importlib.import_module("matplotlib.figure").Figure()
        figure.suptitle(title or "Accesses")
        panels = figure.subplots(1 + animate_access_count, squeeze=False)[:, 0]
        figure.set_layout_engine("constrained")

        def draw(step: int) -> None:
            for panel, name, grid, unused in zip(panels, ("order", "count"), self[step].accesses(), (-1, 0)):
                panel.clear()
                panel.set_title(f"Access {name} of step {step}")
                panel.imshow(np.where(grid == unused, np.nan, grid))

        return importlib.import_module("matplotlib.animation").FuncAnimation(figure, draw, len(self), interval=500)
