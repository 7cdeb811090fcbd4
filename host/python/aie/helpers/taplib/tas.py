"""Several transfers over one tensor, one after another."""
from __future__ import annotations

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
