"""Cuts a matrix into tiles, and gives a pattern for each group of them."""
from __future__ import annotations

from typing import NamedTuple, Sequence

from .tap import TensorAccessPattern, checked_dims
from .tas import TensorAccessSequence

Pair = Sequence[int]


class _Span(NamedTuple):
    """A group along one axis, in elements."""
    start: int
    tile: int
    tiles: int
    pitch: int

    def merged(self) -> _Span:
        return _Span(self.start, self.tile * self.tiles, 1, 0) if self.pitch == self.tile else self


def _spans(length: int, tile: int, repeats: int, step: int, allow_partial: bool) -> list[_Span]:
    unit = tile if allow_partial else tile * repeats * step
    if length % unit:
        raise ValueError(f"a dimension of {length} does not divide into parts of {unit}")
    count = length // tile
    firsts = [first for block in range(0, count, repeats * step) for first in range(block, min(block + step, count))]
    return [_Span(first * tile, tile, len(range(first, count, step)[:repeats]), step * tile) for first in firsts]


class TensorTiler2D:
    @classmethod
    def simple_tiler(cls, tensor_dims: Pair, tile_dims: Pair | None = None, tile_col_major: bool = False,
                     iter_col_major: bool = False, pattern_repeat: int = 1,
                     prune_step: bool = True) -> TensorAccessSequence:
        return cls.group_tiler(tensor_dims, tile_dims or tensor_dims, None, tile_col_major, False, iter_col_major,
                               pattern_repeat, False, prune_step)

    @classmethod
    def group_tiler(cls, tensor_dims: Pair, tile_dims: Pair, tile_group_dims: Pair | None = None,
                    tile_col_major: bool = False, tile_group_col_major: bool = False, iter_col_major: bool = False,
                    pattern_repeat: int = 1, allow_partial: bool = False,
                    prune_step: bool = True) -> TensorAccessSequence:
        return cls.step_tiler(tensor_dims, tile_dims, tile_group_dims or (1, 1), None, tile_col_major,
                              tile_group_col_major, iter_col_major, allow_partial, pattern_repeat, prune_step)

    @classmethod
    def step_tiler(cls, tensor_dims: Pair, tile_dims: Pair, tile_group_repeats: Pair,
                   tile_group_steps: Pair | None = None, tile_col_major: bool = False,
                   tile_group_col_major: bool = False, iter_col_major: bool = False, allow_partial: bool = False,
                   pattern_repeat: int = 1, prune_step: bool = True) -> TensorAccessSequence:
        given = list(map(checked_dims, (tensor_dims, tile_dims, tile_group_repeats, tile_group_steps or (1, 1))))
        if any(len(each) != 2 for each in given) or pattern_repeat < 1:
            raise ValueError("TensorTiler2D takes two dimensions, and a pattern_repeat of at least 1")
        rows, columns = (_spans(length, tile, repeats, step, allow_partial)
                         for length, tile, repeats, step in zip(*given))
        width = given[0][1]

        def pattern(down: _Span, across: _Span) -> TensorAccessPattern:
            # Tiles that follow on along the slower axis of a tile are one longer tile.
            if prune_step and tile_group_col_major and not tile_col_major:
                down = down.merged()
            elif prune_step and tile_col_major and not tile_group_col_major:
                across = across.merged()
            inner = [(down.tile, width), (across.tile, 1)][::-1 if tile_col_major else 1]
            outer = [(down.tiles, down.pitch * width), (across.tiles, across.pitch)]
            outer = [each for each in outer[::-1 if tile_group_col_major else 1] if each[0] > 1]
            if not outer and inner[0][0] == 1:
                inner[0] = (1, 0)
            if pattern_repeat > 1 and len(outer) == 2:
                raise ValueError("repeating this pattern would need a fifth dimension")
            sizes, strides = zip(*[(pattern_repeat, 0), (1, 0)][:2 - len(outer)], *outer, *inner)
            return TensorAccessPattern(tensor_dims, down.start * width + across.start, sizes, strides)

        return TensorAccessSequence.from_taps([pattern(down, across) for across in columns for down in rows]
                                              if iter_col_major else
                                              [pattern(down, across) for down in rows for across in columns])
