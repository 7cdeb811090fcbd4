"""Trace set-up for a list of tiles, as `aie.trace` ops. A core's tile that is listed again stands for its memory."""
from __future__ import annotations

from typing import Any, Iterator, Sequence

from ...builder.attributes import integer
from ...builder.control import in_device
from ...builder.enums import AIETileType, TracePacketType, WireBundle
from ...builder.ir import ATTRIBUTES, Op, before, current_block
from ...builder.queries import current_device, get_target_model
from ...builder.routes import packetflow
from ...builder.tiles import RuntimeSequenceOp, logical_tile
from ...builder.tracing import trace, trace_event, trace_packet, trace_start, trace_start_config, trace_stop
from .events import Event, PortEvent

Events = Sequence[Any] | None

_SHIM_CHANNEL = 1


def _running(*ports: tuple[int, bool]) -> list[PortEvent]:
    return [PortEvent(Event(f"PORT_RUNNING_{slot}"), *port) for slot, port in enumerate(ports)]


_USUAL_EVENTS: dict[TracePacketType, list[Any]] = {
    TracePacketType.Core: ["INSTR_EVENT_0", "INSTR_EVENT_1", "INSTR_VECTOR", *_running((1, True), (1, False)),
                           "INSTR_LOCK_ACQUIRE_REQ", "INSTR_LOCK_RELEASE_REQ", "LOCK_STALL"],
    TracePacketType.Mem: ["DMA_S2MM_0_START_TASK", "DMA_MM2S_0_START_TASK",
                          *(f"CONFLICT_DM_BANK_{bank}" for bank in range(4)),
                          "EDGE_DETECTION_EVENT_0", "EDGE_DETECTION_EVENT_1"],
    TracePacketType.MemTile: _running((0, True), (14, False), *((port, False) for port in range(6))),
    TracePacketType.ShimTile: [*(f"DMA_{channel}_{moment}_TASK" for moment in ("START", "FINISHED")
                                 for channel in ("S2MM_0", "S2MM_1", "MM2S_0")),
                               "DMA_S2MM_0_STREAM_STARVATION", "DMA_S2MM_1_STREAM_STARVATION"],
}


def _units(tiles: Sequence[Any]) -> Iterator[tuple[int, Any, TracePacketType]]:
    for position, tile in enumerate(tiles):
        if isinstance(tile, logical_tile):
            is_core, is_memory = tile.tile_type == AIETileType.CoreTile, tile.tile_type == AIETileType.MemTile
        else:
            model = get_target_model(current_device().device)
            is_core, is_memory = model.is_core_tile(tile.col, tile.row), model.is_mem_tile(tile.col, tile.row)
        of_core = TracePacketType.Mem if tile in tiles[:position] else TracePacketType.Core
        of_other = TracePacketType.MemTile if is_memory else TracePacketType.ShimTile
        yield position + 1, tile, of_core if is_core else of_other


def configure_packet_tracing_flow(tiles_to_trace: Sequence[Any], shim: Any) -> None:
    for packet_id, tile, unit in _units(tiles_to_trace):
        packetflow(packet_id, tile, WireBundle.Trace, int(unit == TracePacketType.Mem), shim, WireBundle.DMA,
                   _SHIM_CHANNEL, keep_pkt_header=True)


def _watch_port(event: PortEvent) -> None:
    for field, value in (("ID", event.port_number), ("Master_Slave", event.master)):
        Op(f'aie.trace.reg register = "Stream_Switch_Event_Port_Selection_{event.slot // 4}" '
           f'field = "Port_{event.slot}_{field}" value = {int(value)}')


def _sequence() -> RuntimeSequenceOp:
    sequence = in_device()
    if not isinstance(sequence, RuntimeSequenceOp):
        raise RuntimeError("a trace is started and stopped inside a runtime sequence")
    return sequence


def configure_packet_tracing_aie2(tiles_to_trace: Sequence[Any], shim: Any, trace_size: int, trace_offset: int = 0, *,
                                  ddr_id: int = 4, start_broadcast_num: int = 15, stop_broadcast_num: int = 14,
                                  coretile_events: Events = None, memtile_events: Events = None,
                                  shimtile_events: Events = None, coremem_events: Events = None) -> None:
    """With `shim` None, the compiler picks the shim and routes the trace."""
    chosen = dict(zip(TracePacketType, (coretile_events, coremem_events, shimtile_events, memtile_events)))
    sequence = _sequence()
    for packet_id, tile, unit in _units(tiles_to_trace):
        name, events = f"trace_{next(current_block().module.numbers)}", chosen[unit] or _USUAL_EVENTS[unit]
        ports = [each for each in events if isinstance(each, PortEvent)]
        with before(sequence):
            @trace(tile, name)
            def _() -> None:
                trace_packet(None if shim is None else packet_id, unit)
                for event in events:
                    trace_event(event)
                trace_start(broadcast=start_broadcast_num)
                trace_stop(broadcast=stop_broadcast_num)

            if ports:
                with Op(f"aie.trace.config @{name}_ports({tile})").add_region()[0]:
                    for event in ports:
                        _watch_port(event)
        for each in [name, f"{name}_ports"][:1 + bool(ports)]:
            trace_start_config(each)
    Op("aie.trace.host_config", ATTRIBUTES, buffer_size=integer(trace_size), arg_idx=integer(ddr_id),
       buffer_offset=integer(trace_offset or None), egress_shim_col=integer(getattr(shim, "col", None)))


def gen_trace_done_aie2(shim: Any) -> None:
    """The compiler stops every trace at the end of its sequence, so this only checks where it is."""
    _sequence()
