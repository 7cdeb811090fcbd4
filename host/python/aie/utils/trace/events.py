"""Trace events by name. The compiler knows which ones each kind of tile has."""
from typing import NamedTuple

from ...builder.enums import Keyword


class Event(NamedTuple):
    name: str


class _Events:
    def __getattr__(self, name: str) -> Event:
        if not name.isupper():
            raise AttributeError(name)
        return Event(name)


CoreEvent = MemEvent = MemTileEvent = ShimTileEvent = _Events()


class PacketType(Keyword):
    CORE, MEM, SHIMTILE, MEMTILE = range(4)


class PortEvent:
    """An event such as PORT_RUNNING_2, and the switch port that it watches."""

    def __init__(self, code: Event, port_number: int, master: bool = True) -> None:
        if not code.name.startswith("PORT_"):
            raise ValueError(f"{code.name} is not a port event")
        self.name, self.port_number, self.master = code.name, port_number, master
        self.slot = int(code.name.rpartition("_")[2])


MemTilePortEvent = ShimTilePortEvent = PortEvent
