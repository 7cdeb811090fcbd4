"""Functions that a core calls and the design only declares."""
from __future__ import annotations

import os
from typing import Any, Sequence

from ..builder.control import FuncOp, at_device_level, call, external_func
from ..builder.ir import current_block, located, quoted, user_location
from ..builder.queries import ops_of
from ..builder.types import as_type, np_ndarray_type_get_shape


class Kernel:
    def __init__(self, name: str, object_file_name: str, arg_types: Sequence[Any] = ()) -> None:
        if not name:
            raise ValueError("a kernel needs a name")
        self.name, self.object_file_name, self._arg_types = name, object_file_name, list(arg_types)
        self._location = user_location()

    def arg_types(self) -> list[Any]:
        return list(self._arg_types)

    def tile_size(self, arg_index: int = 0) -> int:
        return np_ndarray_type_get_shape(self._arg_types[arg_index])[0]

    def _declare(self) -> FuncOp:
        return external_func(self.name, self._arg_types, link_with=self.object_file_name)

    def __call__(self, *arguments: Any) -> None:
        signature = self.name, [as_type(each) for each in self._arg_types]
        declared = next((op for op in ops_of(external_func) if (op.name, op.inputs) == signature), None)
        if not declared:
            with at_device_level(), located(self._location):
                declared = self._declare()
        call(declared, arguments)


class ExternalFunction(Kernel):
    """A kernel with its C++, which `jit` builds for the host."""

    def __init__(self, name: str, object_file_name: str | None = None, source_file: Any = None,
                 source_string: str | None = None, arg_types: Sequence[Any] = (), include_dirs: Sequence[Any] = (),
                 compile_flags: Sequence[str] = ()) -> None:
        super().__init__(name, object_file_name or f"{name}.o", arg_types)
        if (source_file is None) == (source_string is None):
            raise ValueError(f"'{name}' needs either a source_file or a source_string")
        self._file, self._text = source_file, source_string
        self._include_dirs, self._flags = list(include_dirs), list(compile_flags)

    def _declare(self) -> FuncOp:
        current_block().module.kernel_sources.append(self._source)
        return super()._declare()

    def _source(self) -> tuple[str, list[str]]:
        """Macros go into the text, because each kernel has its own."""
        lines, folders, flags = [], list(map(str, self._include_dirs)), iter(self._flags)
        for flag in flags:
            value = flag[2:] or next(flags, "") if flag[:2] in ("-D", "-I") else ""
            if flag.startswith("-D") and "\n" not in value:
                macro, equals, meaning = value.partition("=")
                lines.append(f"#define {macro} {meaning if equals else 1}\n")
            elif flag.startswith("-I"):
                folders.append(value)
            elif not flag.startswith(("-O", "-W", "-std=")):  # these leave a kernel's results as they are
                raise ValueError(f"'{self.name}' is built for the host, where the flag {flag!r} is not available")
        if self._text is not None:
            return "".join(lines) + f"#line 1 {quoted(self.name)}\n{self._text}\n", folders
        with open(self._file) as file:
            text = "".join(lines) + f"#line 1 {quoted(str(self._file))}\n{file.read()}\n"
        return text, [os.path.dirname(os.path.abspath(self._file)), *folders]
