"""Where something goes: a tile, or any tile of a kind."""
from __future__ import annotations

from typing import Any

from ...builder.enums import AIETileType
from ...builder.ir import user_location
from ...builder.tiles import Resource


class Tile:
    def __init__(self, col: int, row: int, allocation_scheme: str | None = None) -> None:
        self.col, self.row, self.allocation_scheme = col, row, allocation_scheme
        self.op: Resource | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tile) and (self.col, self.row) == (other.col, other.row)

    def __hash__(self) -> int:
        return hash((self.col, self.row))

    def __repr__(self) -> str:
        return f"Tile({self.col}, {self.row})"


class AnyShimTile:
    kind = AIETileType.ShimNOCTile


class AnyMemTile:
    kind = AIETileType.MemTile


class AnyComputeTile:
    kind = AIETileType.CoreTile


PlacementTile = Tile | type[AnyShimTile] | type[AnyMemTile] | type[AnyComputeTile]


class Placeable:
    tile_op: Resource  # once its program is resolved

    def __init__(self, tile: Any) -> None:
        self.tile = tile
        self.column: int | None = None  # narrows a tile that is left to the compiler
        self.location = user_location()

    def place(self, tile: Tile) -> None:
        if isinstance(self.tile, Tile):
            raise ValueError(f"this {type(self).__name__} is already on {self.tile}, so it cannot go on {tile}")
        self.tile = tile
