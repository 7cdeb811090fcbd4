from typing import Any

from ..builder.ir import Op
from ..builder.values import Value


def load(memref: Value, indices: Any) -> Value:
    return memref[indices]


def store(value: Any, memref: Value, indices: Any) -> None:
    memref[indices] = value


def copy(source: Value, target: Value) -> Op:
    return Op(f"memref.copy {source}, {target} : {source.type} to {target.type}")
