"""The part of XRT's Python interface that NPU host programs use, over tilesim.

A run is carried out when it is started.
"""

from __future__ import annotations

import contextlib
import ctypes
import enum
import os
import signal
import threading
import uuid as uuids
import weakref
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Iterator

_library = ctypes.CDLL(str(Path(__file__).parent.parent / "lib/libxrt_coreutil.so"), ctypes.RTLD_GLOBAL)
_POINTER, _SIZE, _TEXT, _BOOL = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_bool


def _declare(name: str, result: Any, *parameters: Any, checked: bool = True) -> Any:
    def check(value: Any, *_: Any) -> Any:
        if not value:
            raise RuntimeError(_error().decode(errors="replace"))
        return value

    function = getattr(_library, f"ts_xrt_{name}")
    function.restype, function.argtypes = result, parameters
    if checked:
        function.errcheck = check
    return function


class _Argument(ctypes.Structure):
    _fields_ = [("bo", _POINTER), ("value", ctypes.c_uint64)]


_error = _declare("error", _TEXT, checked=False)
_device_name = _declare("device_name", _TEXT, ctypes.c_uint)
_file_open = _declare("file_open", _POINTER, _TEXT, _POINTER, _SIZE)
_file_close = _declare("file_close", None, _POINTER, checked=False)
_file_kernel = _declare("file_kernel", _TEXT, _POINTER, _SIZE, checked=False)
_file_uuid = _declare("file_uuid", _POINTER, _POINTER)
_bo_create = _declare("bo_create", _POINTER, _SIZE, _POINTER)
_bo_part = _declare("bo_part", _POINTER, _POINTER, _SIZE, _SIZE)
_bo_free = _declare("bo_free", None, _POINTER, checked=False)
_bo_map = _declare("bo_map", _POINTER, _POINTER, _SIZE, _SIZE)
_bo_sync = _declare("bo_sync", _BOOL, _POINTER, _BOOL, _SIZE, _SIZE)
_context_create = _declare("context_create", _POINTER, _POINTER)
_context_free = _declare("context_free", None, _POINTER, checked=False)
_has_kernel = _declare("context_has_kernel", _BOOL, _POINTER, _TEXT)
_run = _declare("run", ctypes.c_int, _POINTER, _TEXT, _POINTER, ctypes.POINTER(_Argument), _SIZE)


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    """Python would hold Ctrl-C back until a run ends. So it ends the process, as it does that of a C++ host."""
    held_back = threading.current_thread() is threading.main_thread() and \
        signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if held_back:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        if held_back:
            signal.signal(signal.SIGINT, signal.default_int_handler)


class xclBOSyncDirection(enum.IntEnum):
    XCL_BO_SYNC_BO_TO_DEVICE = 0
    XCL_BO_SYNC_BO_FROM_DEVICE = 1


class ert_cmd_state(enum.IntEnum):
    ERT_CMD_STATE_NEW = 1
    ERT_CMD_STATE_QUEUED = 2
    ERT_CMD_STATE_RUNNING = 3
    ERT_CMD_STATE_COMPLETED = 4
    ERT_CMD_STATE_ERROR = 5
    ERT_CMD_STATE_ABORT = 6
    ERT_CMD_STATE_SUBMITTED = 7
    ERT_CMD_STATE_TIMEOUT = 8
    ERT_CMD_STATE_NORESPONSE = 9

    def __str__(self) -> str:
        return f"ert_cmd_state.{self.name}"


class xrt_info_device(enum.Enum):
    bdf = 0
    name = 1  # type: ignore[assignment]


class elf:
    def __init__(self, path: str) -> None:
        self._handle = _file_open(os.fsencode(path), None, 0)
        weakref.finalize(self, _file_close, self._handle)


class module:
    def __init__(self, instructions: elf) -> None:
        self._file = instructions


class uuid:
    """It carries its xclbin along, so nothing needs to keep a table of them."""

    def __init__(self, file: elf) -> None:
        self._file = file

    def to_string(self) -> str:
        return str(uuids.UUID(bytes=ctypes.string_at(_file_uuid(self._file._handle), 16)))


class xclbin:
    class xclbinkernel:
        def __init__(self, name: str) -> None:
            self._name = name

        def get_name(self) -> str:
            return self._name

    def __init__(self, path: str) -> None:
        self._file = elf(path)

    def get_uuid(self) -> uuid:
        return uuid(self._file)

    def get_kernels(self) -> list[xclbin.xclbinkernel]:
        kernels: list[xclbin.xclbinkernel] = []
        while name := _file_kernel(self._file._handle, len(kernels)):
            kernels.append(xclbin.xclbinkernel(name.decode()))
        return kernels


class device:
    def __init__(self, index: int = 0) -> None:
        self._name: str = _device_name(index).decode()

    def register_xclbin(self, design: xclbin) -> uuid:
        return design.get_uuid()

    def load_xclbin(self, design: xclbin | str) -> uuid:
        raise RuntimeError("an NPU does not support load_xclbin; use register_xclbin and a hw_context")

    def get_info(self, what: xrt_info_device) -> str:
        return "0000:00:00.0" if what is xrt_info_device.bdf else self._name


class hw_context:
    def __init__(self, owner: device, design: uuid | elf) -> None:
        file = design._file if isinstance(design, uuid) else design
        self._handle = _context_create(file._handle)
        weakref.finalize(self, lambda handle, _: _context_free(handle), self._handle, file)


class bo:
    class flags(enum.IntEnum):
        normal = 0
        cacheable = 1 << 24
        host_only = 1 << 29

    normal, cacheable, host_only = flags.normal, flags.cacheable, flags.host_only
    _handle: int

    def __init__(self, owner: device | hw_context | bo, size: int, flags_or_offset: int = 0, group: int = 0) -> None:
        self._size = int(size)
        if isinstance(owner, bo):
            self._handle = _bo_part(owner._handle, self._size, flags_or_offset)
        else:
            self._handle = _bo_create(self._size, None)
        weakref.finalize(self, _bo_free, self._handle)

    def _view(self, size: int, offset: int) -> memoryview:
        memory: Any = (ctypes.c_ubyte * size).from_address(_bo_map(self._handle, size, offset))
        memory.owner = self
        return memoryview(memory).cast("B")

    def size(self) -> int:
        return self._size

    def map(self) -> memoryview:
        return self._view(self._size, 0)

    def write(self, data: Any, offset: int = 0) -> None:
        content = data.tobytes() if hasattr(data, "tobytes") else bytes(data)
        self._view(len(content), int(offset))[:] = content

    def read(self, size: int, offset: int = 0) -> Any:
        import numpy

        return numpy.frombuffer(self._view(int(size), int(offset)), numpy.int8).copy()

    def sync(self, direction: xclBOSyncDirection, size: int | None = None, offset: int = 0) -> None:
        to_device = direction == xclBOSyncDirection.XCL_BO_SYNC_BO_TO_DEVICE
        _bo_sync(self._handle, to_device, self._size if size is None else int(size), int(offset))


class kernel:
    def __init__(self, context: hw_context, *module_and_name: Any) -> None:
        self._context = context
        self._module: module | None = module_and_name[0] if len(module_and_name) > 1 else None
        self._name: bytes = module_and_name[-1].encode()
        _has_kernel(context._handle, self._name)

    def group_id(self, argument: int) -> int:
        return argument

    def __call__(self, *arguments: bo | int) -> run:
        started = run(self)
        for index, argument in enumerate(arguments):
            started.set_arg(index, argument)
        started.start()
        return started


class run:
    def __init__(self, of: kernel) -> None:
        self._kernel = of
        self._arguments: dict[int, bo | int] = {}
        self._state = ert_cmd_state.ERT_CMD_STATE_NEW

    def set_arg(self, index: int, argument: bo | int) -> None:
        self._arguments[index] = argument

    def start(self) -> None:
        packed = (_Argument * (max(self._arguments, default=-1) + 1))()
        for index, argument in self._arguments.items():
            if isinstance(argument, bo):
                packed[index].bo = argument._handle
            else:
                packed[index].value = int(argument)
        of = self._kernel
        instructions = of._module._file._handle if of._module else None
        with _interruptible():
            self._state = ert_cmd_state(_run(of._context._handle, of._name, instructions, packed, len(packed)))

    def state(self) -> ert_cmd_state:
        return self._state

    def wait(self, timeout_ms: int = 0) -> ert_cmd_state:
        return self._state

    def wait2(self, timeout_ms: int = 0) -> None:
        if self._state != ert_cmd_state.ERT_CMD_STATE_COMPLETED:
            raise RuntimeError(f"the run ended in {self._state}")


class runlist:
    def __init__(self, context: hw_context) -> None:
        self._runs: list[run] = []

    def add(self, next_run: run) -> None:
        self._runs.append(next_run)

    def execute(self) -> None:
        for each in self._runs:
            each.start()
            if each.state() != ert_cmd_state.ERT_CMD_STATE_COMPLETED:
                break

    def wait(self, timeout_ms: int = 0) -> None:
        for each in self._runs:
            each.wait2()


ext = SimpleNamespace(kernel=kernel, bo=bo)
XCL_BO_FLAGS_NONE, XCL_BO_FLAGS_CACHEABLE, XRT_BO_FLAGS_HOST_ONLY = bo.normal, bo.cacheable, bo.host_only
XCL_BO_SYNC_BO_TO_DEVICE = xclBOSyncDirection.XCL_BO_SYNC_BO_TO_DEVICE
XCL_BO_SYNC_BO_FROM_DEVICE = xclBOSyncDirection.XCL_BO_SYNC_BO_FROM_DEVICE
