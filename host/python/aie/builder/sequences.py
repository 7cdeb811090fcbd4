"""Runtime sequences: host transfers, tasks and register writes."""
from __future__ import annotations

import math
from typing import Any, Callable, Sequence

from .attributes import flag, integer, integers, packet_info
from .control import declared, parameter_names
from .dma import bds, dma_bd
from .enums import DMAChannelDir
from .ir import ATTRIBUTES, Op, joined, symbol
from .tiles import EndOp, LockOp, Resource, RuntimeSequenceOp, ssa
from .types import as_type, whole
from .values import Value

Numbers = Sequence[int] | None


def runtime_sequence(*inputs: Any, sym_name: str | None = None) -> Callable[[Callable[..., Any]], Op]:
    """Arguments keep their Python names, which `--in` and `--out` take."""
    def decorate(body: Callable[..., Any]) -> Op:
        names = [name if name.isascii() else "" for name in parameter_names(body)] + [""] * len(inputs)
        arguments = [Value(as_type(each), f"%{names[i] or f'arg{i}'}") for i, each in enumerate(inputs)]
        op = RuntimeSequenceOp(f"aie.runtime_sequence {symbol(sym_name or body.__name__)}{declared(arguments)}")
        op.arguments = arguments
        with op.add_region()[0]:
            body(*arguments)
        return op

    return decorate


def _walk(tap: Any, offset: Any, sizes: Numbers, strides: Numbers) -> tuple[Any, list[int], list[int]]:
    """Four dimensions at least, from a pattern or from its parts."""
    if tap is not None:
        if any(part is not None for part in (offset, sizes, strides)):
            raise ValueError("give either a TensorAccessPattern, or an offset, sizes and strides")
        offset, sizes, strides = tap.offset, tap.sizes, tap.strides
    if sizes is None:
        raise ValueError("a transfer needs `sizes` or a `tap`")
    strides = [1] if strides is None else strides
    return offset, [1] * (4 - len(sizes)) + list(sizes), [0] * (max(4, len(sizes)) - len(strides)) + list(strides)


def npu_dma_memcpy_nd(metadata: Any, bd_id: int, mem: Value, tap: Any = None, offsets: Numbers = None,
                      sizes: Numbers = None, strides: Numbers = None, issue_token: bool | None = None,
                      burst_length: int = 0, packet: Numbers = None) -> Op:
    start, sizes, strides = _walk(tap, offsets, sizes, strides)
    offsets = start if tap is None and start is not None else [0, 0, 0, start or 0]
    return Op(f"aiex.npu.dma_memcpy_nd({mem}{integers(offsets)}{integers(sizes)}{integers(strides)})", ATTRIBUTES,
              f" : {mem.type}", id=integer(bd_id, "i64"), metadata=symbol(metadata), issue_token=flag(issue_token),
              burst_length=integer(burst_length or None, "i64"), packet=packet_info(packet))


def _some(items: Sequence[Any]) -> Sequence[Any]:
    if not items:
        raise ValueError("name at least one transfer")
    return items


def dma_wait(*channels: Any) -> None:
    for channel in _some(channels):
        Op("aiex.npu.dma_wait", ATTRIBUTES, symbol=symbol(channel))


npu_dma_wait = dma_wait


def _task(text: str, issue_token: bool | None, repeat_count: int | None, has_body: bool) -> Resource:
    task = Resource(text, issue_token=flag(issue_token or None), repeat_count=integer(repeat_count or None))
    if has_body:
        task.add_region()
    task.pieces.append(ATTRIBUTES)
    return task


def dma_configure_task(tile: Resource, direction: DMAChannelDir, channel: int, issue_token: bool | None = None,
                       repeat_count: int | None = None, packet: Numbers = None) -> Resource:
    task = _task(f"aiex.dma_configure_task({ssa(tile)}, {DMAChannelDir(direction)}, {whole(channel)})", issue_token,
                 repeat_count, has_body=True)
    task.attributes["packet"] = packet_info(packet)
    return task


def dma_configure_task_for(alloc: Any, issue_token: bool | None = None, repeat_count: int | None = None) -> Resource:
    return _task(f"aiex.dma_configure_task_for {symbol(alloc)}", issue_token, repeat_count, has_body=True)


def _chain_call(chain: Any, arguments: Sequence[Value]) -> str:
    return f"{symbol(chain)}({joined(arguments)}) : ({joined(each.type for each in arguments)})"


def dma_start_bd_chain(symbol: Any, args: Sequence[Value], tile: Resource, direction: DMAChannelDir, channel: int,
                       issue_token: bool | None = None, repeat_count: int | None = None) -> Resource:
    return _task(f"aiex.dma_start_bd_chain {_chain_call(symbol, args)} on ({ssa(tile)}, {DMAChannelDir(direction)}, "
                 f"{whole(channel)})", issue_token, repeat_count, has_body=False)


def dma_start_bd_chain_for(chain: Any, args: Sequence[Value], alloc: Any, issue_token: bool | None = None,
                           repeat_count: int | None = None) -> Resource:
    return _task(f"aiex.dma_start_bd_chain_for {_chain_call(chain, args)} for {symbol(alloc)}", issue_token,
                 repeat_count, has_body=False)


def shim_dma_bd(mem: Value, tap: Any = None, offset: int | None = None, sizes: Numbers = None, strides: Numbers = None,
                transfer_len: int | None = None, burst_length: int = 0, packet: Numbers = None) -> Op:
    offset, sizes, strides = _walk(tap, offset, sizes, strides)
    return dma_bd(mem, offset, math.prod(sizes[-3:]) if transfer_len is None else transfer_len,
                  list(zip(sizes, strides, strict=True)), burst_length=burst_length, packet=packet)


def shim_dma_single_bd_task(alloc: Any, mem: Value, tap: Any = None, offset: int | None = None, sizes: Numbers = None,
                            strides: Numbers = None, transfer_len: int | None = None, issue_token: bool = False,
                            burst_length: int = 0, packet: Numbers = None) -> Resource:
    """The outermost of four dimensions repeats the task."""
    offset, sizes, strides = _walk(tap, offset, sizes, strides)
    task = dma_configure_task_for(alloc, issue_token, sizes[0] - 1)
    with bds(task):
        shim_dma_bd(mem, None, offset, sizes, strides, transfer_len, burst_length, packet)
        EndOp()
    return task


def dma_start_task(*tasks: Resource) -> None:
    for task in _some(tasks):
        Op(f"aiex.dma_start_task({ssa(task)})")


def dma_await_task(*tasks: Resource) -> None:
    for task in _some(tasks):
        Op(f"aiex.dma_await_task({ssa(task)})")


def dma_free_task(*tasks: Resource) -> None:
    for task in _some(tasks):
        Op(f"aiex.dma_free_task({ssa(task)})")


def set_lock(lock: LockOp, value: int) -> Op:
    return Op(f"aiex.set_lock({ssa(lock)}, {whole(value)})")


set_lock_value = set_lock


def _word(value: int | None) -> str | None:
    return integer(value + 2**32 if value is not None and -2**31 <= value < 0 else value, "ui32")


def npu_maskwrite32(address: int, value: int, mask: int | None, buffer: Any = None, column: int | None = None,
                    row: int | None = None) -> Op:
    return Op("aiex.npu.write32" if mask is None else "aiex.npu.maskwrite32", ATTRIBUTES, address=_word(address),
              value=_word(value), mask=_word(mask), buffer=None if buffer is None else symbol(buffer),
              column=integer(column), row=integer(row))


def npu_write32(address: int, value: int, buffer: Any = None, column: int | None = None, row: int | None = None) -> Op:
    return npu_maskwrite32(address, value, None, buffer, column, row)


def npu_sync(column: int, row: int, direction: int, channel: int, column_num: int = 1, row_num: int = 1) -> Op:
    return Op("aiex.npu.sync", ATTRIBUTES, column=integer(column), row=integer(row), direction=integer(direction),
              channel=integer(channel), column_num=integer(column_num), row_num=integer(row_num))


_BD_FIELDS = {"column", "row", "bd_id", "buffer_length", "buffer_offset", "enable_packet", "out_of_order_id",
              "packet_id", "packet_type", "iteration_current", "iteration_size", "iteration_stride", "next_bd",
              "use_next_bd", "valid_bd", "lock_rel_val", "lock_rel_id", "lock_acq_enable", "lock_acq_val",
              "lock_acq_id", "burst_length",
              *(f"d{i}_{part}" for i in range(3) for part in ("size", "stride", "zero_before", "zero_after"))}


def npu_writebd(**fields: int) -> Op:
    if unknown := fields.keys() - _BD_FIELDS:
        raise TypeError(f"a BD has no field {joined(sorted(unknown))}")
    return Op("aiex.npu.writebd", ATTRIBUTES, **{name: integer(value) for name, value in fields.items()})


def npu_address_patch(addr: int, arg_idx: int, arg_plus: int) -> Op:
    return Op("aiex.npu.address_patch", ATTRIBUTES, addr=_word(addr), arg_idx=integer(arg_idx),
              arg_plus=integer(arg_plus))


def npu_push_queue(column: int, row: int, direction: DMAChannelDir, channel: int, issue_token: bool, repeat_count: int,
                   bd_id: int) -> Op:
    return Op(f"aiex.npu.push_queue({whole(column)}, {whole(row)}, {DMAChannelDir(direction)} : {whole(channel)})",
              ATTRIBUTES, issue_token=flag(issue_token), repeat_count=integer(repeat_count), bd_id=integer(bd_id))


def npu_load_pdi(device_ref: str) -> Op:
    return Op("aiex.npu.load_pdi", ATTRIBUTES, device_ref=symbol(device_ref))
