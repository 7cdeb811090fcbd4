"""The `aie.trace` ops. An event is its name, or anything with a `name`."""
from __future__ import annotations

from typing import Any, Callable

from .enums import ComboLogic, DMAChannelDir, EdgeTrigger, TraceMode, TracePacketType, WireBundle
from .ir import Op, quoted, symbol
from .tiles import Resource, filling, ssa
from .types import whole


def _event(event: Any) -> str:
    return f"<{quoted(getattr(event, 'name', event))}>"


def _trigger(broadcast: int | None, event: Any) -> str:
    return ("" if broadcast is None else f" broadcast = {whole(broadcast)}") + \
        ("" if event is None else f" event = {_event(event)}")


def trace(tile: Resource, sym_name: str, *, buffer_size: int | None = None) -> Callable[[Callable[[], Any]], Op]:
    size = "" if buffer_size is None else f" buffer_size = {whole(buffer_size)}"
    return filling(Op(f"aie.trace {symbol(sym_name)}({ssa(tile)}){size}"))


def trace_mode(mode: TraceMode) -> Op:
    return Op(f"aie.trace.mode {quoted(('Event-Time', 'Event-PC', 'Execution')[mode])}")


def trace_event(event: Any, *, label: str | None = None) -> Op:
    return Op(f"aie.trace.event{_event(event)}" + (f" label = {quoted(label)}" if label else ""))


def trace_packet(id: int | None, type: TracePacketType) -> Op:
    number = "" if id is None else f" id = {whole(id)}"
    return Op(f"aie.trace.packet{number} type = {TracePacketType(type).name.lower()}")


def trace_port(slot: int, port: WireBundle, channel: int, direction: DMAChannelDir) -> Op:
    return Op(f"aie.trace.port<{whole(slot)}> port = {WireBundle(port)} channel = {whole(channel)} "
              f"direction = {DMAChannelDir(direction)}")


def trace_start(*, broadcast: int | None = None, event: Any = None) -> Op:
    return Op("aie.trace.start" + _trigger(broadcast, event))


def trace_stop(*, broadcast: int | None = None, event: Any = None) -> Op:
    return Op("aie.trace.stop" + _trigger(broadcast, event))


def trace_combo_event(slot: int, eventA: Any, logic: ComboLogic, eventB: Any) -> Op:
    return Op(f"aie.trace.combo_event<{whole(slot)}> {_event(eventA)} {ComboLogic(logic)} {_event(eventB)}")


def trace_edge_event(slot: int, event: Any, trigger: EdgeTrigger) -> Op:
    return Op(f"aie.trace.edge_event<{whole(slot)}> event = {_event(event)} trigger = {EdgeTrigger(trigger)}")


def trace_start_config(name: str) -> Op:
    return Op(f"aie.trace.start_config {symbol(name)}")
