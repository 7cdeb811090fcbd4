"""Devices, tiles, and what a tile owns."""
from __future__ import annotations

from typing import Any, Callable, TypeVar

from .attributes import dense, flag, integer, string
from .control import at_device_level
from .enums import AIEDevice, AIETileType, LockAction, LockBlocking
from .ir import ATTRIBUTES, Op, current_block, symbol
from .types import INDEX, as_type, whole
from .values import Value

Filled = TypeVar("Filled", bound=Op)


def filling(op: Filled, *after: Any, terminator: bool = True) -> Callable[[Callable[[], Any]], Filled]:
    """The decorator that runs a function inside a new region of `op`."""
    region = op.add_region(*after)

    def decorate(body: Callable[[], Any]) -> Filled:
        with region[0]:
            body()
            if terminator:
                EndOp()
        return op

    return decorate


def EndOp() -> Op:
    return Op("aie.end")


end = EndOp


class Resource(Op):
    """An op that prints as the index that it gives."""

    def __init__(self, text: str, hint: str = "", **attributes: str | None) -> None:
        self.result = Value(INDEX, current_block().module.new_name(hint))
        super().__init__(f"{self.result} = {text}", **attributes)

    def __str__(self) -> str:
        return self.result.name


class DeviceOp(Op):
    def __init__(self, device: AIEDevice, sym_name: str | None = None) -> None:
        self.device = AIEDevice(device)
        super().__init__(f"aie.device({self.device})" + (f" {symbol(sym_name)}" if sym_name else ""))


def device(device: AIEDevice, sym_name: str | None = None) -> Callable[[Callable[[], Any]], DeviceOp]:
    return filling(DeviceOp(device, sym_name))


class Coordinate(int):
    """Reads as an integer, and as an attribute with a `value`."""

    @property
    def value(self) -> int:
        return int(self)


class TileOp(Resource):
    def __init__(self, col: int, row: int, *, allocation_scheme: str | None = None) -> None:
        self.col, self.row = Coordinate(whole(col)), Coordinate(whole(row))
        super().__init__(f"aie.tile({self.col}, {self.row})", f"tile_{abs(self.col)}_{abs(self.row)}",
                         allocation_scheme=string(allocation_scheme))
        self.pieces.append(ATTRIBUTES)

    def __repr__(self) -> str:
        return f"tile(col={self.col}, row={self.row})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TileOp) and (self.col, self.row) == (other.col, other.row)

    def __lt__(self, other: TileOp) -> bool:
        return (self.col, self.row) < (other.col, other.row)

    def __hash__(self) -> int:
        return hash((self.col, self.row))

    def flows(self, **filters: Any) -> list[Any]:
        from .queries import find_matching_flows

        return find_matching_flows([self], **filters)

    def locks(self, **filters: Any) -> list[Any]:
        from .queries import find_matching_locks

        return find_matching_locks([self], **filters)


tile = TileOp


class logical_tile(Resource):
    """A tile for the compiler to place."""

    def __init__(self, tile_type: AIETileType, col: int | None = None, row: int | None = None, *,
                 allocation_scheme: str | None = None) -> None:
        self.tile_type = AIETileType(tile_type)
        column_text, row_text = ("?" if each is None else whole(each) for each in (col, row))
        super().__init__(f"aie.logical_tile<{self.tile_type}>({column_text}, {row_text})",
                         ("core", "mem", "shim", "shim")[tile_type], allocation_scheme=string(allocation_scheme))
        self.pieces.append(ATTRIBUTES)


def ssa(resource: Any) -> str:
    if not isinstance(resource, Resource):
        raise TypeError(f"expected a tile, lock or task, not {resource!r}")
    return resource.result.name


def core(tile: Resource, link_with: str | None = None, dynamic_objfifo_lowering: bool | None = None,
         stack_size: int | None = None) -> Callable[[Callable[[], Any]], Resource]:
    return filling(Resource(f"aie.core({ssa(tile)})", link_with=string(link_with), stack_size=integer(stack_size),
                            dynamic_objfifo_lowering=flag(dynamic_objfifo_lowering)), ATTRIBUTES)


class BufferOp(Op):
    value: buffer


class buffer(Value):
    def __init__(self, tile: Resource, datatype: Any, name: str | None = None, address: int | None = None,
                 initial_value: Any = None, use_write_rtp: bool = False, mem_bank: int | None = None) -> None:
        super().__init__(as_type(datatype))
        if initial_value is None and hasattr(address, "__len__"):  # the order before `address` was added
            address, initial_value = None, address
        self.tile, self.use_write_rtp = tile, use_write_rtp
        self.sym_name = name or (f"rtp_{self.name[1:]}" if use_write_rtp else None)
        contents = "" if initial_value is None else f" = {dense(initial_value, self.type)}"
        with at_device_level():
            self.owner = BufferOp(f"{self} = aie.buffer({ssa(tile)})", ATTRIBUTES, f" : {self.type}{contents}",
                                  sym_name=string(self.sym_name), address=integer(address), mem_bank=integer(mem_bank))
        self.owner.value = self

    def get_name(self) -> str:
        return self.sym_name or self.name

    def __setitem__(self, index: Any, source: Any) -> None:
        owner = current_block().owner
        if self.use_write_rtp and owner and any(isinstance(op, RuntimeSequenceOp) for op in owner.enclosing()):
            npu_write_rtp(self, index, source)
        else:
            super().__setitem__(index, source)


class RuntimeSequenceOp(Op):
    arguments: list[Value]


def npu_write_rtp(buffer: buffer | str, index: int, value: int) -> Op:
    return Op(f"aiex.npu.rtp_write({symbol(buffer)}, {whole(index)}, {whole(value)})")


def external_buffer(datatype: Any, name: str | None = None, address: int | None = None) -> Value:
    result = Value(as_type(datatype))
    Op(f"{result} = aie.external_buffer", ATTRIBUTES, f" : {result.type}", sym_name=string(name),
       address=integer(address, "i64"))
    return result


class LockOp(Resource):
    def __init__(self, tile: Resource, lock_id: int | None = None, init: int | None = None,
                 sym_name: str | None = None, annot: str | None = None) -> None:
        self.tile, self.sym_name, self.annot = tile, sym_name or None, annot
        number = "" if lock_id is None else f", {whole(lock_id)}"
        super().__init__(f"aie.lock({ssa(tile)}{number})", init=integer(init), sym_name=string(self.sym_name))
        self.pieces.append(ATTRIBUTES)

    def get_name(self) -> str:
        return self.sym_name or str(self)


lock = LockOp


def use_lock(lock: LockOp, action: LockAction, value: int | None = None, blocking: LockBlocking | None = None,
             acq_en: bool | None = None) -> Op:
    mode = "" if blocking is None else f", {LockBlocking(blocking)}"
    return Op(f"aie.use_lock({ssa(lock)}, {LockAction(action)}, {1 if value is None else whole(value)}{mode})",
              ATTRIBUTES, acq_en=flag(acq_en))


def event(val: int) -> Op:
    return Op(f"aie.event({whole(val)})")
