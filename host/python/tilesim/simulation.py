"""A design that is ready to run on numpy arrays."""
from __future__ import annotations

import ctypes
import itertools
import os
import sys
import warnings
import weakref
from typing import Any, Iterator, Mapping, NamedTuple, Sequence

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import library
from .bfloat import refuse_opaque
from .errors import Finding, Hazard, failure


class Result(NamedTuple):
    cycles: int
    time_us: float
    host_us: float
    findings: list[Finding]
    summary: str
    report_text: str

    @property
    def report(self) -> dict[str, Any]:
        import json

        return dict(json.loads(self.report_text))

    def __repr__(self) -> str:
        return self.summary.rstrip()


def option_words(options: Mapping[str, Any]) -> list[str]:
    """`max_cycles=9` is `--max-cycles=9`. A list or a dict repeats its option, and `args` follow `--`."""
    words = []
    for name, value in options.items():
        flag = f"-{name}" if len(name) == 1 else f"--{name.rstrip('_').replace('_', '-')}="
        if name == "args" or value is None or value is False:
            continue
        if value is True:
            words.append(flag.rstrip("="))
        elif isinstance(value, Mapping):
            words += [f"{flag}{key}={item}" for key, item in value.items()]
        else:
            words += [f"{flag}{item}" for item in (value if isinstance(value, (list, tuple)) else [value])]
    arguments = options.get("args", ())
    if isinstance(arguments, str):
        raise TypeError("args is a list of words, not one string")
    return words + (["--", *map(str, arguments)] if arguments else [])


def is_path(design: object) -> bool:
    return isinstance(design, os.PathLike) or (isinstance(design, str) and "{" not in design)


def _go_on_until_interrupted(raised: list[BaseException]) -> Iterator[bool]:
    """Python runs signal handlers when it is called back, and ctypes would drop what they raise. A function could be
    interrupted before its `try`; a generator resumes inside it."""
    try:
        for _ in itertools.count():
            yield True
    except GeneratorExit:
        return
    except BaseException as error:
        raised.append(error)
    yield from itertools.repeat(False)


class Simulation:
    """`design` is a path, MLIR text or a built module, and the options are those of `tilesim run`.

    The array keeps its state from one run to the next. After a failure, every later call fails in the same way."""

    def __init__(self, design: Any, words: Sequence[str] = (), **options: Any) -> None:
        self._library = library.load()
        self._design = design if is_path(design) else str(design)
        self._words = [*words, *option_words(options)]
        self._arrays: dict[str, NDArray[Any]] = {}  # keeps their memory alive while it is bound
        self._scalars: dict[str, int] = {}
        self._findings_seen = 0
        os.environ.setdefault("TILESIM_PYTHON", sys.executable)
        listed = (ctypes.c_char_p * (len(self._words) + 1))(*map(os.fsencode, self._words))
        if is_path(design):
            self._handle = self._library.ts_session_open(os.fsencode(design), listed)
        else:
            text = self._design.encode()
            self._handle = self._library.ts_session_open_bytes(b"<design>", text, len(text), listed)
        self._closer = weakref.finalize(self, self._library.ts_session_close, self._handle)
        self._check()

    def close(self) -> None:
        self._closer()

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, name: str, *arguments: Any) -> Any:
        if not self._closer.alive:
            raise ValueError("the simulation is closed")
        return getattr(self._library, f"ts_session_{name}")(self._handle, *arguments)

    def _check(self) -> list[Finding]:
        findings, raw = [], library.RawFinding()
        while self._call("finding", self._findings_seen, raw):
            self._findings_seen += 1
            findings.append(Finding((raw.kind or b"").decode(), bool(raw.is_error),
                                    raw.message.decode(errors="replace"), raw.file and os.fsdecode(raw.file), raw.line))
        messages, status = self._call("messages").decode(errors="replace"), self._call("status")
        if status:
            raise failure(status, messages or "the simulation has already failed; make a new one", findings)
        if messages:
            warnings.warn(messages.rstrip(), Hazard, stacklevel=3)
        return findings

    def __contains__(self, key: str | int) -> bool:
        return bool(self._call("has", str(key).encode()))

    def bind(self, key: str | int, data: NDArray[Any] | int) -> None:
        """An array is used in place, so the design's writes appear in it. One of uint8 is raw bytes, of any type."""
        if isinstance(data, (int, np.integer)):
            if not -2**63 <= data < 2**64:
                raise OverflowError(f"argument {key} does not fit 64 bits")
            self._scalars[str(key)] = int(data)
            self._call("set_scalar", str(key).encode(), int(data))
        elif isinstance(data, np.ndarray) and data.flags.c_contiguous and data.flags.writeable \
                and data.dtype.isnative and not data.dtype.hasobject:
            refuse_opaque(data)
            self._arrays[str(key)] = data
            each = 0 if data.dtype == np.uint8 else data.itemsize
            self._call("bind_typed", str(key).encode(), data.ctypes.data, data.nbytes, data.dtype.kind.encode(), each)
        else:
            raise TypeError(f"argument {key} must be an integer, or a numpy array of numbers that is writeable, "
                            "C-contiguous and in native byte order")
        self._check()

    def set_instructions(self, stream: bytes) -> None:
        self._call("set_instructions", stream, len(stream))
        self._check()

    def read(self, key: str | int, dtype: DTypeLike) -> NDArray[Any]:
        """A copy of an argument or of a tile's buffer, as it is now."""
        size = ctypes.c_size_t()
        address = self._call("buffer", str(key).encode(), size)
        self._check()
        return np.frombuffer(ctypes.string_at(address, size.value), dtype).copy()

    def _launch(self) -> None:
        raised: list[BaseException] = []
        answers = _go_on_until_interrupted(raised)
        next(answers)
        self._callback = library.Callback(answers.__next__)
        self._call("watch", self._callback, None)
        self._call("launch")
        if raised:
            raise raised[0]

    def run(self, /, *arguments: NDArray[Any] | int, **named: NDArray[Any] | int) -> Result:
        for position, data in enumerate(arguments):
            self.bind(position, data)
        for key, data in named.items():
            self.bind(key, data)
        self._launch()
        self._call("finish")
        findings, figures = self._check(), self._call("figures")
        return Result(figures.cycles, figures.time_us, figures.host_us, findings, self._call("summary").decode(),
                      self._call("report").decode())

    def picture(self, **options: Any) -> Picture:
        """Runs the design afresh under `tilesim view`, on the arrays as they are now, with that command's options."""
        import tempfile

        from .command import output_of

        with tempfile.TemporaryDirectory() as folder:
            words = option_words(options)
            for number, (key, array) in enumerate(self._arrays.items()):
                array.tofile(f"{folder}/{number}.bin")
                words.append(f"--in={key}={folder}/{number}.bin")
            words += [f"--in={key}={value}" for key, value in self._scalars.items()]
            path, text = (os.path.abspath(self._design), "") if is_path(self._design) else ("-", self._design)
            output_of("view", path, f"--save={folder}/run.svg", *words, *self._words, text=text)
            with open(f"{folder}/run.svg") as drawing:
                return Picture(drawing.read())


class Picture(NamedTuple):
    svg: str

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture: {len(self.svg)} characters of SVG>"
