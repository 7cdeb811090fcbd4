"""libtilesim's functions, as tilesim.h declares them."""
import ctypes
import functools
from ctypes import POINTER, c_char, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

from . import installation


class Figures(ctypes.Structure):
    _fields_ = [("cycles", c_uint64), ("time_us", c_double), ("host_us", c_double), ("simulate_s", c_double),
                ("op", c_uint64), ("ops", c_uint64)]


class RawFinding(ctypes.Structure):
    _fields_ = [("kind", c_char_p), ("is_error", c_int), ("message", c_char_p), ("file", c_char_p), ("line", c_uint)]


class Numbers(ctypes.Structure):
    _fields_ = [("count", c_size_t), ("at", POINTER(c_int64))]


class RawLinalgOp(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("line", c_uint), ("map_count", c_size_t), ("indexing_maps", POINTER(c_char_p)),
                ("is_contraction", c_int), ("is_convolution", c_int),
                ("contraction", POINTER(Numbers * 4)), ("convolution", POINTER(Numbers * 8))]


class RawLinalg(ctypes.Structure):
    _fields_ = [("status", c_int), ("messages", c_char_p), ("count", c_size_t), ("ops", POINTER(RawLinalgOp))]


Callback = ctypes.CFUNCTYPE(c_int)  # it ignores its arguments

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "session_open": (c_void_p, c_char_p, POINTER(c_char_p)),
    "session_open_bytes": (c_void_p, c_char_p, c_char_p, c_size_t, POINTER(c_char_p)),
    "session_close": (None, c_void_p),
    "session_bind_typed": (c_int, c_void_p, c_char_p, c_void_p, c_size_t, c_char, c_uint),
    "session_has": (c_int, c_void_p, c_char_p),
    "session_set_scalar": (c_int, c_void_p, c_char_p, c_int64),
    "session_buffer": (c_void_p, c_void_p, c_char_p, POINTER(c_size_t)),
    "session_set_instructions": (c_int, c_void_p, c_char_p, c_size_t),
    "session_launch": (c_int, c_void_p),
    "session_watch": (None, c_void_p, Callback, c_void_p),
    "session_finish": (c_int, c_void_p),
    "session_status": (c_int, c_void_p),
    "session_figures": (Figures, c_void_p),
    "session_finding": (c_int, c_void_p, c_size_t, POINTER(RawFinding)),
    "session_messages": (c_char_p, c_void_p),
    "session_summary": (c_char_p, c_void_p),
    "session_report": (c_char_p, c_void_p),
    "linalg_read": (POINTER(RawLinalg), c_char_p, c_char_p, c_size_t),
    "linalg_of_maps": (POINTER(RawLinalg), c_char_p * 3),
    "linalg_free": (None, POINTER(RawLinalg)),
}


@functools.cache
def load() -> ctypes.CDLL:
    library = ctypes.CDLL(installation.library(), ctypes.RTLD_GLOBAL)  # host kernels call back into it
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, f"ts_{name}")
        function.restype, function.argtypes = result, arguments
    return library
