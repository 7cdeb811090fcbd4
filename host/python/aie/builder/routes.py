"""Flows, packet flows and switch settings."""
from __future__ import annotations

from typing import Any, Callable, Mapping, Sequence

from .attributes import flag
from .enums import WireBundle
from .fifos import listed
from .ir import ATTRIBUTES, Op
from .tiles import Resource, filling, ssa
from .types import whole


def _port(bundle: WireBundle, channel: int) -> str:
    return f"{WireBundle(bundle)} : {whole(channel)}"


class FlowOp(Op):
    def __init__(self, source: Resource, source_bundle: WireBundle | None = None, source_channel: int | None = None,
                 dest: Resource | None = None, dest_bundle: WireBundle | None = None,
                 dest_channel: int | None = None) -> None:
        self.source, self.source_channel = source, source_channel or 0
        self.dest, self.dest_channel = dest, dest_channel or 0
        self.source_bundle = WireBundle.DMA if source_bundle is None else source_bundle
        self.dest_bundle = WireBundle.DMA if dest_bundle is None else dest_bundle
        super().__init__(f"aie.flow({ssa(source)}, {_port(self.source_bundle, self.source_channel)}, "
                         f"{ssa(dest)}, {_port(self.dest_bundle, self.dest_channel)})")


flow = FlowOp


def packetflow(pkt_id: int, source: Resource, source_port: WireBundle, source_channel: int,
               dest: Any = None, dest_port: Any = None, dest_channel: int | None = None,
               keep_pkt_header: bool | None = None, *,
               dests: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None) -> Op:
    """Takes one destination as three arguments, or in their place `dests` with the keys dest, port and channel."""
    if isinstance(dest, Resource):
        dests = {"dest": dest, "port": dest_port, "channel": dest_channel}
    elif dest is not None:
        dests, keep_pkt_header = dest, keep_pkt_header if dest_port is None else dest_port

    def ends() -> None:
        Op(f"aie.packet_source<{ssa(source)}, {_port(source_port, source_channel)}>")
        for each in listed(dests):
            Op(f"aie.packet_dest<{ssa(each['dest'])}, {_port(each['port'], each['channel'])}>")

    return filling(Op(f"aie.packet_flow({whole(pkt_id)})", keep_pkt_header=flag(keep_pkt_header)), ATTRIBUTES)(ends)


def cascade_flow(source_tile: Resource, dest_tile: Resource) -> Op:
    return Op(f"aie.cascade_flow({ssa(source_tile)}, {ssa(dest_tile)})")


def switchbox(tile: Resource) -> Callable[[Callable[[], Any]], Resource]:
    return filling(Resource(f"aie.switchbox({ssa(tile)})"), terminator=False)


def shim_mux(tile: Resource) -> Callable[[Callable[[], Any]], Resource]:
    return filling(Resource(f"aie.shim_mux({ssa(tile)})"), terminator=False)


def connect(source_bundle: WireBundle, source_channel: int, dest_bundle: WireBundle, dest_channel: int) -> Op:
    return Op(f"aie.connect<{_port(source_bundle, source_channel)}, {_port(dest_bundle, dest_channel)}>")
