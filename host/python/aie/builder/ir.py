"""Ops, blocks and modules. An op is the pieces of its text; the compiler checks what they say."""
from __future__ import annotations

import contextlib
import functools
import itertools
import os
import re
import sys
import threading
from types import CodeType, FrameType
from typing import Any, Callable, Iterable, Iterator

from tilesim.command import output_of

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_NEEDS_ESCAPE = re.compile(r'[\x00-\x1f"\\]')
_BARE_NAME = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)

ATTRIBUTES = object()  # the piece that stands for an op's attribute dictionary


class _Cursor(threading.local):
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.location: str | None = None


_cursor = _Cursor()


def quoted(text: str) -> str:
    return '"' + _NEEDS_ESCAPE.sub(lambda found: f"\\{ord(found[0]):02X}", text) + '"'


def symbol(named: Any) -> str:
    name: str = named if isinstance(named, str) else named.get_name()
    return "@" + (name if _BARE_NAME.fullmatch(name) else quoted(name))


def joined(items: Iterable[Any]) -> str:
    return ", ".join(map(str, items))


@functools.lru_cache(maxsize=4096)
def _location_of(file: str, code: CodeType, instruction: int) -> str:
    line, _, column, _ = next(itertools.islice(code.co_positions(), instruction // 2, None))
    if sys.argv and os.path.abspath(file) == os.path.abspath(sys.argv[0]):
        file = sys.argv[0]
    return f"loc({quoted(file)}:{line or code.co_firstlineno}:{(column or 0) + 1})"


def user_location() -> str:
    """The innermost call from outside this package."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_filename.startswith((_PACKAGE, contextlib.__file__)):
        frame = frame.f_back
    return _location_of(frame.f_code.co_filename, frame.f_code, frame.f_lasti) if frame else "loc(unknown)"


@contextlib.contextmanager
def located(location: str | None) -> Iterator[None]:
    """Gives ops a location that was noted earlier, or with None that of their caller again."""
    earlier, _cursor.location = _cursor.location, location
    try:
        yield
    finally:
        _cursor.location = earlier


def current_block() -> Block:
    if not _cursor.blocks:
        raise RuntimeError("ops can only be made inside `with mlir_mod_ctx()`, a Worker's function or a jit function")
    return _cursor.blocks[-1]


class Block:
    """Inside `with block:`, new ops go to its end."""

    def __init__(self, module: Module, owner: Op | None) -> None:
        self.module, self.owner = module, owner
        self.operations: list[Op] = []
        self.label = f"^bb{next(module.numbers)}"

    def __enter__(self) -> Block:
        _cursor.blocks.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        # An exception leaves a `range_` loop's block only when its generator is collected, which may be out of turn.
        blocks = _cursor.blocks
        if self in blocks:
            del blocks[len(blocks) - 1 - blocks[::-1].index(self):]

    def __str__(self) -> str:
        return self.label


class Region:
    """Blocks by any key, made when first named; 0 is the entry."""

    def __init__(self, owner: Op) -> None:
        self.owner = owner
        self.blocks: dict[Any, Block] = {0: Block(owner.block.module, owner)}

    def __getitem__(self, key: Any) -> Block:
        if key not in self.blocks:
            self.blocks[key] = Block(self.owner.block.module, self.owner)
        return self.blocks[key]

    def write(self, out: list[str], indent: str) -> None:
        out.append("{\n")
        for key, block in self.blocks.items():
            if key != 0:
                out.append(f"{indent}{block.label}:\n")
            for op in block.operations:
                op.write(out, indent + "  ")
        out.append(indent + "}")


class Op:
    """Appends itself to the current block. An attribute is its text: "" for a unit, and None if it is absent."""

    def __init__(self, *pieces: Any, **attributes: str | None) -> None:
        self.pieces = list(pieces)
        self.attributes = attributes
        self.location = _cursor.location or user_location()
        self.block = current_block()
        self.block.operations.append(self)

    def add_region(self, *after: Any) -> Region:
        region = Region(self)
        self.pieces += [" ", region, *after]
        return region

    def enclosing(self) -> Iterator[Op]:
        op: Op | None = self
        while op:
            yield op
            op = op.block.owner

    def write(self, out: list[str], indent: str) -> None:
        out.append(indent)
        for piece in self.pieces:
            if isinstance(piece, Region):
                piece.write(out, indent)
            elif piece is not ATTRIBUTES:
                out.append(piece)
            elif given := [f"{key} = {text}" if text else key for key, text in self.attributes.items()
                           if text is not None]:
                out.append(f" {{{joined(given)}}}")
        out.append(f" {self.location}\n")


class Module:
    def __init__(self) -> None:
        self.numbers = itertools.count()
        self.body = Block(self, None)
        self.mistakes: list[str] = []  # found where no exception could be raised
        self.kernel_sources: list[Callable[[], tuple[str, list[str]]]] = []  # each gives C++ and include folders
        self._names: set[str] = set()

    @property
    def operation(self) -> Module:
        return self

    def new_name(self, hint: str = "") -> str:
        if not hint or hint in self._names:
            return f"%{hint}{'_' if hint else ''}{next(self.numbers)}"
        self._names.add(hint)
        return "%" + hint

    def verify(self) -> bool:
        """Raises `tilesim.Rejected` if the compiler finds the module malformed."""
        if "TILESIM_DESIGN_FILE" not in os.environ:  # otherwise the command that started the script is about to
            output_of("compile", "-", "--emit=input", text=str(self))
        return True

    def __str__(self) -> str:
        if self.mistakes:
            raise ValueError(self.mistakes[0])
        out = ["module {\n"]
        for op in self.body.operations:
            op.write(out, "  ")
        return "".join(out) + "}\n"


@contextlib.contextmanager
def before(op: Op) -> Iterator[None]:
    """New ops go just ahead of `op`."""
    operations = op.block.operations
    rest = operations[operations.index(op):]
    del operations[-len(rest):]
    try:
        with op.block:
            yield
    finally:
        operations += rest
