"""Object FIFOs, the handles on their ends, and links between them."""
from __future__ import annotations

import itertools
from typing import Any, Sequence

from ..builder.attributes import Dimensions
from ..builder.enums import ObjectFifoPort
from ..builder.fifos import listed, object_fifo, object_fifo_link
from ..builder.ir import located, user_location
from .buffer import Typed
from .device.tile import AnyMemTile, Placeable, PlacementTile

_serial = itertools.count()


class ObjectFifo(Typed):
    def __init__(self, obj_type: Any, depth: int | None = 2, name: str | None = None,
                 dims_to_stream: Dimensions | None = None, dims_from_stream_per_cons: Dimensions | None = None,
                 plio: bool = False, pad_dimensions: Dimensions | None = None) -> None:
        self.serial = next(_serial)
        self.obj_type, self.depth, self.name = obj_type, depth, name or f"of{self.serial}"
        self.dims_to_stream, self.dims_from_stream_per_cons = dims_to_stream, dims_from_stream_per_cons
        self._plio, self._pad_dimensions, self._location = plio, pad_dimensions, user_location()
        self._iter_count: int | None = None
        self._producer: ObjectFifoHandle | None = None
        self._consumers: list[ObjectFifoHandle] = []
        self._op: object_fifo | None = None

    @property
    def op(self) -> object_fifo:
        if not self._op:
            raise RuntimeError(f"'{self.name}' is not in the program: give its handle to a Worker, fill or drain")
        return self._op

    def set_iter_count(self, iter_count: int) -> None:
        self._iter_count = iter_count

    def prod(self, depth: int | None = None) -> ObjectFifoHandle:
        """There is one producer, so every call gives the same handle."""
        self._producer = self._producer or ObjectFifoHandle(self, True, depth)
        if depth not in (None, self._producer.depth):
            raise ValueError(f"the producer of '{self.name}' already has a depth of {self._producer.depth}")
        return self._producer

    def cons(self, depth: int | None = None, dims_from_stream: Dimensions | None = None) -> ObjectFifoHandle:
        """Each call adds a consumer."""
        self._consumers.append(ObjectFifoHandle(self, False, depth, dims_from_stream or self.dims_from_stream_per_cons))
        return self._consumers[-1]

    def ends(self) -> list[ObjectFifoHandle]:
        """The producer, then the consumers. Handles that share an endpoint are one end."""
        consumers: dict[Placeable, ObjectFifoHandle] = {}
        for each in self._consumers:
            first = consumers.setdefault(each.endpoint, each) if each.endpoint else each
            if (first.depth, first.dims_from_stream) != (each.depth, each.dims_from_stream):
                raise ValueError(f"'{self.name}' has two handles on one end that differ in depth or dimensions")
        if not self._producer or not self._producer.endpoint or not consumers:
            raise ValueError(f"{self._location}: nothing {'produces' if consumers else 'consumes'} '{self.name}'")
        return [self._producer, *consumers.values()]

    def resolve(self) -> None:
        ends = self.ends()
        tiles, depths = [each.endpoint.tile_op for each in ends if each.endpoint], [each.depth for each in ends]
        with located(self._location):
            self._op = object_fifo(self.name, tiles[0], tiles[1:], depths if len(set(depths)) > 1 else depths[0],
                                   self.obj_type, self.dims_to_stream, [each.dims_from_stream for each in ends[1:]],
                                   plio=self._plio, padDimensions=self._pad_dimensions, iter_count=self._iter_count)


class ObjectFifoHandle(Typed):
    def __init__(self, of: ObjectFifo, is_prod: bool, depth: int | None = None,
                 dims_from_stream: Dimensions | None = None) -> None:
        depth = of.depth if depth is None else depth
        if depth is None or depth < 1:
            raise ValueError(f"each end of '{of.name}' needs a depth of at least 1")
        self.fifo, self.name, self.obj_type, self.depth = of, of.name, of.obj_type, depth
        self.is_prod, self.dims_from_stream = is_prod, dims_from_stream
        self.handle_type = "prod" if is_prod else "cons"
        self._port = ObjectFifoPort.Produce if is_prod else ObjectFifoPort.Consume
        self.endpoint: Placeable | None = None

    @property
    def op(self) -> object_fifo:
        return self.fifo.op

    def attach(self, endpoint: Placeable) -> None:
        if self.endpoint not in (None, endpoint):
            raise ValueError(f"this {self.handle_type}() of '{self.name}' belongs to a {type(self.endpoint).__name__}")
        self.endpoint = endpoint

    def all_of_endpoints(self) -> list[Placeable]:
        return [each.endpoint for each in self.fifo.ends() if each.endpoint]

    def acquire(self, num_elem: int) -> Any:
        if num_elem > self.depth:
            raise ValueError(f"cannot hold {num_elem} objects of '{self.name}', whose depth here is {self.depth}")
        return self.op.acquire(self._port, num_elem)

    def release(self, num_elem: int) -> None:
        self.op.release(self._port, num_elem)

    def _parts(self, verb: str, count: int, plio: bool, *lists: Sequence[Any] | None) -> list[ObjectFifo]:
        if self.is_prod != (verb == "join"):
            raise ValueError(f"cannot {verb} the {self.handle_type}() of '{self.name}'; use its other end")
        if any(each is not None and len(each) != count for each in lists):
            raise ValueError(f"to {verb} '{self.name}', each list needs as many entries as there are offsets: {count}")
        return [ObjectFifo(type or self.obj_type, depth or self.depth, name or f"{self.name}_{verb}{i}", to, back, plio)
                for i, (depth, type, name, to, back) in enumerate(zip(*(each or [None] * count for each in lists)))]

    def join(self, offsets: Sequence[int], placement: PlacementTile = AnyMemTile, depths: Sequence[int] | None = None,
             obj_types: Sequence[Any] | None = None, names: Sequence[str] | None = None,
             dims_to_stream: Sequence[Any] | None = None, dims_from_stream: Sequence[Any] | None = None,
             plio: bool = False) -> list[ObjectFifo]:
        parts = self._parts("join", len(offsets), plio, depths, obj_types, names, dims_to_stream, dims_from_stream)
        ObjectFifoLink([each.cons() for each in parts], self, placement, offsets, [])
        return parts

    def split(self, offsets: Sequence[int], placement: PlacementTile = AnyMemTile, depths: Sequence[Any] | None = None,
              obj_types: Sequence[Any] | None = None, names: Sequence[str] | None = None,
              dims_to_stream: Sequence[Any] | None = None, dims_from_stream: Sequence[Any] | None = None,
              plio: bool = False) -> list[ObjectFifo]:
        parts = self._parts("split", len(offsets), plio, depths, obj_types, names, dims_to_stream, dims_from_stream)
        ObjectFifoLink(self, [each.prod() for each in parts], placement, [], offsets)
        return parts

    def forward(self, placement: PlacementTile = AnyMemTile, obj_type: Any = None, depth: int | None = None,
                name: str | None = None, dims_to_stream: Dimensions | None = None,
                dims_from_stream: Dimensions | None = None, plio: bool = False) -> ObjectFifo:
        return self.split([0], placement, [depth], [obj_type], [name or f"{self.name}_fwd"], [dims_to_stream],
                          [dims_from_stream], plio)[0]


class ObjectFifoLink(Placeable):
    def __init__(self, srcs: Any, dsts: Any, placement: PlacementTile = AnyMemTile, src_offsets: Sequence[int] = (),
                 dst_offsets: Sequence[int] = ()) -> None:
        super().__init__(placement)
        self._sides, self._offsets = (listed(srcs), listed(dsts)), (src_offsets, dst_offsets)
        self.fifos: list[ObjectFifoHandle] = [*listed(srcs), *listed(dsts)]
        for handle in self.fifos:
            handle.attach(self)

    def resolve(self) -> None:
        inputs, outputs = ([each.op for each in side] for side in self._sides)
        with located(self.location):
            object_fifo_link(inputs, outputs, *(self._offsets if len(self.fifos) > 2 or any(map(any, self._offsets))
                                                else ()))
