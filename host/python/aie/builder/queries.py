"""Finding what a device already holds, and the shape of its array."""
from __future__ import annotations

import functools
from typing import Any, NamedTuple, Sequence

from tilesim.command import output_of

from .enums import AIEDevice
from .ir import Op, Region, current_block
from .routes import FlowOp
from .tiles import BufferOp, DeviceOp, LockOp, TileOp, buffer


def current_device() -> DeviceOp:
    owner = current_block().owner
    for op in owner.enclosing() if owner else ():
        if isinstance(op, DeviceOp):
            return op
    raise RuntimeError("this needs to be inside a device")


def ops_of(kind: type, device: Op | None = None) -> list[Any]:
    body = next(piece for piece in (device or current_device()).pieces if isinstance(piece, Region))
    return [op for op in body[0].operations if isinstance(op, kind)]


def find_matching_flows(tiles: Sequence[TileOp], filter_source: bool = False, filter_dest: bool = False,
                        source_annot: str | None = None, dest_annot: str | None = None,
                        device: DeviceOp | None = None) -> list[FlowOp]:
    if filter_source and filter_dest:
        raise ValueError("filter by source or by destination, not by both")
    wanted = [(key, text) for key, text in (("source_annot", source_annot), ("dest_annot", dest_annot)) if text]
    found = [op for op in ops_of(FlowOp, device)
             if ((not filter_dest and op.source in tiles) or (not filter_source and op.dest in tiles))
             and all(text in (op.attributes.get(key) or "") for key, text in wanted)]
    return sorted(found, key=lambda op: (op.source, op.source_bundle, op.source_channel, op.dest, op.dest_bundle,
                                         op.dest_channel))


def _owned(items: list[Any], tiles: Sequence[TileOp], sym_name: str | None, annot: str | None) -> list[Any]:
    found = [each for each in items if each.tile in tiles and sym_name in (None, each.sym_name)
             and annot in (None, getattr(each, "annot", None))]
    return sorted(found, key=lambda each: (each.tile, each.get_name()))


def find_matching_locks(tiles: Sequence[TileOp], sym_name: str | None = None, annot: str | None = None,
                        device: DeviceOp | None = None) -> list[LockOp]:
    return _owned(ops_of(LockOp, device), tiles, sym_name, annot)


def find_matching_buffers(tiles: Sequence[TileOp], sym_name: str | None = None, annot: str | None = None,
                          device: DeviceOp | None = None) -> list[buffer]:
    return _owned([op.value for op in ops_of(BufferOp, device)], tiles, sym_name, annot)


class Neighbors(NamedTuple):
    north: TileOp | None = None
    west: TileOp | None = None
    south: TileOp | None = None


def find_neighbors(tile: TileOp, device: DeviceOp | None = None, logical: bool = True) -> Neighbors:
    """The declared tiles around one. With `logical`, those above and below count only between cores."""
    device = device or current_device()
    model, declared = get_target_model(device.device), {(op.col, op.row): op for op in ops_of(TileOp, device)}

    def in_column(row: int) -> TileOp | None:
        reaches = not logical or (model.is_core_tile(tile.col, tile.row) and model.is_core_tile(tile.col, row))
        return declared.get((tile.col, row)) if reaches else None

    west = declared.get((tile.col - 1, tile.row)) if tile.row else None
    return Neighbors(in_column(tile.row + 1), west, in_column(tile.row - 1))


class TargetModel:
    def __init__(self, columns: int, cores: int, memory_tiles: int) -> None:
        self._columns, self._memory_rows = columns, memory_tiles // columns
        self._rows = 1 + self._memory_rows + cores // columns

    def columns(self) -> int:
        return self._columns

    def rows(self) -> int:
        return self._rows

    def is_shim_noc_or_pl_tile(self, col: int, row: int) -> bool:
        return 0 <= col < self._columns and row == 0

    def is_mem_tile(self, col: int, row: int) -> bool:
        return 0 <= col < self._columns and 0 < row <= self._memory_rows

    def is_core_tile(self, col: int, row: int) -> bool:
        return 0 <= col < self._columns and self._memory_rows < row < self._rows


@functools.cache
def get_target_model(device: AIEDevice) -> TargetModel:
    rows = (line.split() for line in output_of("devices").splitlines())
    return TargetModel(*map(int, next(row for row in rows if row[:1] == [str(AIEDevice(device))])[2:5]))
