"""DMA programs, as blocks of buffer descriptors."""
from __future__ import annotations

import contextlib
import math
from typing import Any, Callable, Iterator, Sequence

from .attributes import Dimensions, flag, integer, layout, packet_info, padding, string
from .control import declared, parameter_names
from .enums import DMAChannelDir
from .ir import ATTRIBUTES, Block, Op, Region, current_block, symbol
from .tiles import Resource, ssa
from .types import as_type, whole
from .values import Value


def _regions(op: Op) -> list[Region]:
    return [piece for piece in op.pieces if isinstance(piece, Region)]


@contextlib.contextmanager
def bds(parent: Op) -> Iterator[Region]:
    region = _regions(parent)[0]
    with region[0]:
        yield region


def _program(name: str, tile: Resource) -> Callable[[Callable[..., Any]], Op]:
    op = Resource(f"aie.{name}({ssa(tile)})")
    op.add_region()

    def decorate(body: Callable[..., Any]) -> Op:
        with bds(op) as blocks:
            body(*([blocks] if parameter_names(body) else []))
        return op

    return decorate


def mem(tile: Resource) -> Callable[[Callable[..., Any]], Op]:
    return _program("mem", tile)


def memtile_dma(tile: Resource) -> Callable[[Callable[..., Any]], Op]:
    return _program("memtile_dma", tile)


def shim_mem(tile: Resource) -> Callable[[Callable[..., Any]], Op]:
    return _program("shim_dma", tile)


def _successor(block: Block | None) -> Block:
    """A new block of the current region, if none is named."""
    owner = current_block().owner
    if not owner:
        raise RuntimeError("BD blocks belong in a DMA program")
    return block or _regions(owner)[0][object()]


def dma_start(channel_dir: DMAChannelDir, channel_index: int, *, dest: Block | None = None, chain: Block | None = None,
              repeat_count: int = 0) -> tuple[Block, Block]:
    dest, chain = _successor(dest), _successor(chain)
    repeats = f", repeat_count = {whole(repeat_count)}" if repeat_count else ""
    Resource(f"aie.dma_start({DMAChannelDir(channel_dir)}, {whole(channel_index)}, {dest}, {chain}{repeats})")
    return dest, chain


def next_bd(dest: Block | None = None) -> Block:
    dest = _successor(dest)
    Op(f"aie.next_bd {dest}")
    return dest


def dma(channel_dir: DMAChannelDir, channel_index: int, *, num_blocks: int = 1, loop: bool | None = None,
        repeat_count: int | None = None, sym_name: str | None = None) -> Callable[[Callable[[], Any]], Op]:
    op = Resource(f"aie.dma({DMAChannelDir(channel_dir)}, {whole(channel_index)})", loop=flag(loop),
                  repeat_count=integer(repeat_count), sym_name=string(sym_name))
    op.pieces += [ATTRIBUTES, " ["]
    for later in reversed(range(num_blocks)):
        op.add_region("," if later else "]")
    return another_bd(op)


def another_bd(dma_op: Op) -> Callable[[Callable[[], Any]], Op]:
    def decorate(body: Callable[[], Any]) -> Op:
        empty = [region for region in _regions(dma_op) if not region[0].operations]
        if not empty:
            raise ValueError("all the BDs of this `dma` are in use; raise its num_blocks")
        with empty[0][0]:
            body()
        return dma_op

    return decorate


def dma_bd(buffer: Value, offset: int | None = None, len: int | None = None, dimensions: Dimensions | None = None,
           pad_dimensions: Dimensions | None = None, pad_value: int | None = None, bd_id: int | None = None,
           packet: Sequence[int] | None = None, burst_length: int | None = None, next_bd_id: int | None = None) -> Op:
    start = whole(offset or 0)
    extent = f"{start}, {math.prod(buffer.shape) if len is None else whole(len)}"
    walk = f", {layout(dimensions)}" if dimensions else ""
    walk += f", {padding(pad_dimensions)}" if pad_dimensions else ""
    return Op(f"aie.dma_bd({buffer} : {buffer.type}, {extent}{walk})", ATTRIBUTES, pad_value=integer(pad_value),
              bd_id=integer(bd_id), packet=packet_info(packet), burst_length=integer(burst_length or None),
              next_bd_id=integer(next_bd_id))


def dma_bd_packet(packet_type: int, packet_id: int) -> Op:
    return Op(f"aie.dma_bd_packet({whole(packet_type)}, {whole(packet_id)})")


def bd_dim_layout(size: int, stride: int) -> tuple[int, int]:
    return size, stride


def bd_pad_layout(const_pad_before: int, const_pad_after: int) -> tuple[int, int]:
    return const_pad_before, const_pad_after


class NamedOp(Op):
    def __init__(self, name: str, *pieces: Any, **attributes: str | None) -> None:
        super().__init__(*pieces, **attributes)
        self.name = name

    def get_name(self) -> str:
        return self.name


def bd_chain(*inputs: Any) -> Callable[[Callable[..., Any]], NamedOp]:
    def decorate(body: Callable[..., Any]) -> NamedOp:
        arguments = [Value(as_type(each)) for each in inputs]
        op = NamedOp(body.__name__, f"aie.bd_chain {symbol(body.__name__)}{declared(arguments)}")
        op.add_region()
        with bds(op) as blocks:
            body(blocks, *arguments)
        return op

    return decorate


def shim_dma_allocation(sym_name: str, tile: Resource, channel_dir: DMAChannelDir, channel_index: int,
                        plio: bool | None = None, packet: Sequence[int] | None = None) -> NamedOp:
    return NamedOp(sym_name, f"aie.shim_dma_allocation {symbol(sym_name)}({ssa(tile)}, {DMAChannelDir(channel_dir)}, "
                   f"{whole(channel_index)})", ATTRIBUTES, plio=flag(plio), packet=packet_info(packet))
