"""Object FIFOs and their links."""
from __future__ import annotations

from typing import Any, Sequence

from .attributes import Dimensions, dense, flag, integer, integers, layout, padding
from .enums import ObjectFifoPort
from .ir import ATTRIBUTES, Op, joined, symbol
from .tiles import Resource, ssa
from .types import Type, as_type, whole
from .values import Value, compute


def listed(one_or_many: Any) -> list[Any]:
    return list(one_or_many) if isinstance(one_or_many, (list, tuple)) else [one_or_many]


class object_fifo(Op):
    def __init__(self, name: str, producerTile: Resource, consumerTiles: Resource | Sequence[Resource],
                 depth: int | Sequence[int], datatype: Any, dimensionsToStream: Dimensions | None = None,
                 dimensionsFromStreamPerConsumer: Sequence[Dimensions | None] | None = None,
                 initValues: Sequence[Any] | None = None, via_DMA: bool | None = None, plio: bool | None = None,
                 padDimensions: Dimensions | None = None, disable_synchronization: bool | None = None,
                 iter_count: int | None = None) -> None:
        self.name, self.datatype = name, as_type(datatype)
        consumers = listed(consumerTiles)
        layouts = list(dimensionsFromStreamPerConsumer or ())
        if len(layouts) > len(consumers):
            raise ValueError(f"'{name}' has {len(consumers)} consumers, but {len(layouts)} lists of dimensions")
        layouts += [None] * (len(consumers) - len(layouts))
        producer = ssa(producerTile)
        producer += f" dimensionsToStream {layout(dimensionsToStream)}" if dimensionsToStream else ""
        ends = joined(ssa(tile) + (f" dimensionsFromStream {layout(dimensions)}" if dimensions else "")
                      for tile, dimensions in zip(consumers, layouts))
        depths = f"[{joined(map(integer, depth))}]" if isinstance(depth, (list, tuple)) else integer(depth)
        contents = "" if initValues is None else \
            f" = [{joined(f'{dense(each, self.datatype)} : {self.datatype}' for each in initValues)}]"
        super().__init__(f"aie.objectfifo {symbol(name)}({producer}, {{{ends}}}, {depths})", ATTRIBUTES,
                         f" : !aie.objectfifo<{self.datatype}>{contents}", via_DMA=flag(via_DMA or None),
                         plio=flag(plio or None), disable_synchronization=flag(disable_synchronization),
                         padDimensions=f"#aie<bd_pad_layout_array{padding(padDimensions)}>" if padDimensions else None,
                         iter_count=integer(iter_count))

    def get_name(self) -> str:
        return self.name

    def acquire(self, port: ObjectFifoPort, num_elem: int) -> Any:
        """One object, or a list of them."""
        view = Type(f"!aie.objectfifosubview<{self.datatype}>")
        request = f"{symbol(self)}({ObjectFifoPort(port)}, {whole(num_elem)})"
        held = compute(view, f"aie.objectfifo.acquire {request} : {view}")
        objects = [compute(self.datatype, f"aie.objectfifo.subview.access {held}[{i}] : {view} -> {self.datatype}")
                   for i in range(num_elem)]
        return objects[0] if num_elem == 1 else objects

    def release(self, port: ObjectFifoPort, num_elem: int) -> Op:
        return objectfifo_release(port, self, num_elem)

    def register_external_buffers(self, tile: Resource, external_buffers: Sequence[Value]) -> Op:
        buffers = listed(external_buffers)
        return Op(f"aie.objectfifo.register_external_buffers {symbol(self)}({ssa(tile)}, {{{joined(buffers)}}}) : "
                  f"({joined(each.type for each in buffers)})")

    def allocate(self, tile: Resource) -> Op:
        return Op(f"aie.objectfifo.allocate {symbol(self)}({ssa(tile)})")

    def set_via_shared_mem(self, port: ObjectFifoPort) -> None:
        self.attributes["via_shared_mem"] = integer(port)

    def set_repeat_count(self, num: int) -> None:
        self.attributes["repeat_count"] = integer(num)

    def set_aie_stream(self, stream_end: int, stream_port: int) -> None:
        self.attributes.update(aie_stream=integer(stream_end), aie_stream_port=integer(stream_port))


ObjectFifoCreateOp = object_fifo


def objectfifo_release(port: ObjectFifoPort, fifo: object_fifo | str, size: int) -> Op:
    return Op(f"aie.objectfifo.release {symbol(fifo)}({ObjectFifoPort(port)}, {whole(size)})")


def object_fifo_link(fifoIns: Any, fifoOuts: Any, srcOffsets: Sequence[int] = (), dstOffsets: Sequence[int] = ()) -> Op:
    inputs, outputs = (joined(map(symbol, listed(side))) for side in (fifoIns, fifoOuts))
    # Without offsets, the compiler lays the parts end to end.
    offsets = f"{integers(srcOffsets)} {integers(dstOffsets)}" if len(srcOffsets) or len(dstOffsets) else ""
    return Op(f"aie.objectfifo.link [{inputs}] -> [{outputs}]({offsets})")
