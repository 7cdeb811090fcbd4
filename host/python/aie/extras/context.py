import contextlib
from typing import Iterator, NamedTuple

from ..builder.ir import Module


class MLIRContext(NamedTuple):
    module: Module

    def __str__(self) -> str:
        return str(self.module)


@contextlib.contextmanager
def mlir_mod_ctx() -> Iterator[MLIRContext]:
    module = Module()
    with module.body:
        yield MLIRContext(module)
