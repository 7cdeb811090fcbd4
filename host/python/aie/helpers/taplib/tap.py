"""The order in which one transfer visits a tensor."""
from __future__ import annotations

import abc
import math
import sys
from typing import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...builder.types import whole


def checked_dims(dims: Sequence[int]) -> list[int]:
    """A vector counts as one row."""
    if not len(dims) or min(dims) < 1:
        raise ValueError(f"dimensions must be positive, and {dims} are not")
    return [1] * (len(dims) == 1) + [whole(each) for each in dims]


class Accesses(abc.ABC):
    tensor_dims: list[int]

    @abc.abstractmethod
    def indices(self) -> NDArray[np.int64]:
        """The flat index of each access, in order."""

    def access_generator(self) -> Iterator[int]:
        return iter(self.indices().tolist())

    def access_order(self) -> NDArray[np.int32]:
        """For each element, the number of the last access to it, or -1."""
        indices, order = self.indices(), np.full(math.prod(self.tensor_dims), -1, np.int32)
        np.maximum.at(order, indices, np.arange(len(indices), dtype=np.int32))
        return order.reshape(self.tensor_dims)

    def access_count(self) -> NDArray[np.int32]:
        counts = np.bincount(self.indices(), minlength=math.prod(self.tensor_dims))
        return counts.astype(np.int32).reshape(self.tensor_dims)

    def accesses(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        return self.access_order(), self.access_count()

    def compare_access_orders(self, other: Accesses) -> bool:
        return np.array_equal(self.indices(), other.indices())

    def visualize(self, show_arrows: bool | None = None, title: str | None = None, file_path: str | None = None,
                  show_plot: bool = True, plot_access_count: bool = False) -> None:
        """Shows the order as text, and with `file_path` saves it as a PNG."""
        grids = self.accesses()[:1 + plot_access_count]
        if len(self.tensor_dims) != 2:
            raise ValueError("only accesses to a matrix can be drawn")
        if show_plot:
            print(title or "Access order", *grids, sep="\n", file=sys.stderr)
        if file_path:
            from .picture import save_png

            save_png(file_path, grids, self.indices() if show_arrows else ())


class TensorAccessPattern(Accesses):
    def __init__(self, tensor_dims: Sequence[int], offset: int, sizes: Sequence[int], strides: Sequence[int]) -> None:
        self.tensor_dims, self.offset = checked_dims(tensor_dims), whole(offset)
        self.sizes, self.strides = [whole(each) for each in sizes], [whole(each) for each in strides]
        if not 0 <= offset < math.prod(self.tensor_dims):
            raise ValueError(f"offset {offset} is outside a tensor of {tensor_dims}")
        if not self.sizes or len(sizes) != len(strides) or min(sizes) < 1 or min(strides) < 0:
            raise ValueError(f"sizes {sizes} must be positive, and each have one of the strides {strides}, from 0 up")
        for outer in range(len(sizes) - 1):
            if sizes[outer] != 1:
                break
            self.strides[outer] = 0

    @property
    def transformation_dims(self) -> list[tuple[int, int]]:
        return list(zip(self.sizes, self.strides))

    def indices(self) -> NDArray[np.int64]:
        flat: NDArray[np.int64] = np.array([self.offset])
        for size, stride in self.transformation_dims:
            flat = np.add.outer(flat, stride * np.arange(size)).ravel()
        return flat % math.prod(self.tensor_dims)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TensorAccessPattern) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"TensorAccessPattern({self.tensor_dims}, {self.offset}, sizes={self.sizes}, strides={self.strides})"
