"""The dialect's enumerations. A member prints as its keyword."""
import enum


class Keyword(enum.IntEnum):
    def __str__(self) -> str:
        return self.name

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)


class AIEDevice(Keyword):
    xcvc1902, xcve2302, xcve2802, npu1, npu1_1col, npu1_2col, npu1_3col, npu2 = range(1, 9)
    npu2_1col, npu2_2col, npu2_3col, npu2_4col, npu2_5col, npu2_6col, npu2_7col, xcve3858 = range(9, 17)
    npu1_4col = npu1


class WireBundle(Keyword):
    Core, DMA, FIFO, South, West, North, East, PLIO, NOC, Trace, TileControl = range(11)
    Ctrl = TileControl


class DMAChannelDir(Keyword):
    S2MM, MM2S = range(2)


class LockAction(Keyword):
    Acquire, Release, AcquireGreaterEqual = range(3)


class LockBlocking(Keyword):
    NonBlocking, Blocking = range(2)


class ObjectFifoPort(Keyword):
    Produce, Consume = range(2)


class AIETileType(Keyword):
    CoreTile, MemTile, ShimNOCTile, ShimPLTile = range(4)


class TraceMode(Keyword):
    EventTime, EventPC, Execution = range(3)


class TracePacketType(Keyword):
    Core, Mem, ShimTile, MemTile = range(4)


class ComboLogic(Keyword):
    AND, AND_NOT, OR, OR_NOT = range(4)


class EdgeTrigger(Keyword):
    RISING, FALLING, BOTH = range(1, 4)
