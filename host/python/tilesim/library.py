"""libtilesim's functions, as tilesim.h declares them."""
import ctypes
import functools
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

from . import installation


class Figures(ctypes.Structure):
    _fields_ = [("cycles", c_uint64), ("time_us", c_double), ("host_us", c_double), ("simulate_s", c_double),
                ("op", c_uint64), ("ops", c_uint64)]


class RawFinding(ctypes.Structure):
    _fields_ = [("kind", c_char_p), ("is_error", c_int), ("message", c_char_p), ("file", c_char_p), ("line", c_uint)]


_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "open": (c_void_p, c_char_p, POINTER(c_char_p)),
    "open_bytes": (c_void_p, c_char_p, c_char_p, c_size_t, POINTER(c_char_p)),
    "close": (None, c_void_p),
    "bind": (c_int, c_void_p, c_char_p, c_void_p, c_size_t),
    "has": (c_int, c_void_p, c_char_p),
    "set_scalar": (c_int, c_void_p, c_char_p, c_int64),
    "buffer": (c_void_p, c_void_p, c_char_p, POINTER(c_size_t)),
    "set_instructions": (c_int, c_void_p, c_char_p, c_size_t),
    "launch": (c_int, c_void_p),
    "finish": (c_int, c_void_p),
    "status": (c_int, c_void_p),
    "figures": (Figures, c_void_p),
    "finding": (c_int, c_void_p, c_size_t, POINTER(RawFinding)),
    "messages": (c_char_p, c_void_p),
    "summary": (c_char_p, c_void_p),
    "report": (c_char_p, c_void_p),
}


@functools.cache
def load() -> ctypes.CDLL:
    library = ctypes.CDLL(installation.library(), ctypes.RTLD_GLOBAL)  # host kernels call back into it
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, f"ts_session_{name}")
        function.restype, function.argtypes = result, arguments
    return library
