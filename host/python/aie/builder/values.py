"""Values that exist when the design runs: arithmetic on scalars, and indexing of memrefs."""
from __future__ import annotations

import struct
from typing import Any, Callable

import numpy as np

from tilesim.bfloat import to_bfloat16

from .ir import Op, current_block, joined
from .types import I1, I32, INDEX, Type, as_type, whole


def _arithmetic(signed: str, unsigned: str, floating: str, swap: bool = False) -> Callable[[Value, Any], Value]:
    def apply(self: Value, other: Any) -> Value:
        left, right = _unified(self, other)
        name = floating if left.type.is_float else unsigned if left.type.is_unsigned else signed
        if not name:
            raise TypeError(f"there is no arith.{signed} for {left.type}")
        operands = f"{right}, {left}" if swap else f"{left}, {right}"
        return compute(I1 if name.startswith("cmp") else left.type, f"arith.{name} {operands} : {left.type}")

    return apply


def _both_ways(*names: str) -> tuple[Callable[[Value, Any], Value], Callable[[Value, Any], Value]]:
    signed, unsigned, floating = names
    return _arithmetic(signed, unsigned, floating), _arithmetic(signed, unsigned, floating, swap=True)


def _ordering(relation: str) -> Callable[[Value, Any], Value]:
    return _arithmetic(f"cmpi s{relation},", f"cmpi u{relation},", f"cmpf o{relation},")


class Value:
    __array_ufunc__ = None  # so that a numpy scalar on the left defers to the operators here

    def __init__(self, type: Type, name: str = "") -> None:
        self.type = type
        self.name = name or current_block().module.new_name()

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<a run-time {self.type}>"

    def __bool__(self) -> bool:
        if self.type.element:
            return True
        raise TypeError("this value is only known when the design runs, so Python cannot branch on it; use `if_`")

    def __index__(self) -> int:
        raise TypeError("this value is only known when the design runs; to index a Python list, loop with `range`")

    def __hash__(self) -> int:
        return id(self)

    __add__, __radd__ = _both_ways("addi", "addi", "addf")
    __sub__, __rsub__ = _both_ways("subi", "subi", "subf")
    __mul__, __rmul__ = _both_ways("muli", "muli", "mulf")
    __truediv__, __rtruediv__ = _both_ways("divsi", "divui", "divf")
    __floordiv__, __rfloordiv__ = _both_ways("floordivsi", "divui", "")
    __mod__, __rmod__ = _both_ways("remsi", "remui", "remf")
    __and__, __rand__ = _both_ways("andi", "andi", "")
    __or__, __ror__ = _both_ways("ori", "ori", "")
    __xor__, __rxor__ = _both_ways("xori", "xori", "")
    __lshift__, __rlshift__ = _both_ways("shli", "shli", "")
    __rshift__, __rrshift__ = _both_ways("shrsi", "shrui", "")
    __lt__, __le__, __gt__, __ge__ = _ordering("lt"), _ordering("le"), _ordering("gt"), _ordering("ge")

    def __eq__(self, other: Any) -> Any:
        return self is other if self.type.element else _arithmetic("cmpi eq,", "cmpi eq,", "cmpf oeq,")(self, other)

    def __ne__(self, other: Any) -> Any:
        return self is not other if self.type.element else _arithmetic("cmpi ne,", "cmpi ne,", "cmpf une,")(self, other)

    def __neg__(self) -> Value:
        return compute(self.type, f"arith.negf {self} : {self.type}") if self.type.is_float else 0 - self

    @property
    def shape(self) -> tuple[int, ...]:
        return self.type.shape

    @property
    def dtype(self) -> Type:
        return self.type.element_type

    def __iter__(self) -> Any:
        raise TypeError(f"cannot iterate over a {self.type}; index it in a loop")

    def _place(self, index: Any) -> str:
        indices = index if isinstance(index, (tuple, list)) else (index,)
        if not self.type.element or len(indices) != len(self.shape) or any(isinstance(i, slice) for i in indices):
            raise IndexError(f"a {self.type} takes {len(self.shape)} indices, and no slices")
        return f"{self}[{joined(as_value(each, INDEX) for each in indices)}] : {self.type}"

    def __getitem__(self, index: Any) -> Value:
        indices = index if isinstance(index, tuple) else (index,)
        if all(each is ... or (isinstance(each, slice) and each == slice(None)) for each in indices):
            return self
        return compute(self.dtype, f"memref.load {self._place(index)}")

    def __setitem__(self, index: Any, source: Any) -> None:
        Op(f"memref.store {as_value(source, self.dtype)}, {self._place(index)}")


def compute(type: Type, text: str) -> Value:
    result = Value(type)
    Op(f"{result} = {text}")
    return result


def _literal(number: Any, type: Type) -> str:
    if type.text == "bf16":
        return f"0x{int(to_bfloat16(number)):04X}"
    if type.is_float:
        return "0x" + struct.pack({16: ">e", 32: ">f", 64: ">d"}[type.width], number).hex().upper()
    return str(whole(number))


def constant(value: Any, type: Any = None, index: bool = False) -> Value:
    if index:
        type = INDEX
    elif type is None and isinstance(value, np.generic):
        type = value.dtype
    elif type is None:
        type = I1 if isinstance(value, bool) else np.float32 if isinstance(value, float) else I32
    type = as_type(type)
    return compute(type, f"arith.constant {_literal(value, type)} : {type}")


def convert(name: str, value: Value, type: Any) -> Value:
    return compute(as_type(type), f"arith.{name} {value} : {value.type} to {as_type(type)}")


def as_value(given: Any, type: Type) -> Value:
    """A number becomes a constant, and an index an integer or the reverse. The compiler rejects other mismatches."""
    given = getattr(given, "op", given)
    if not isinstance(given, Value):
        if type.element:
            raise TypeError(f"expected a {type}, not {given!r}")
        return constant(given, type)
    if given.type == type or given.type.element or type.element or INDEX not in (given.type, type):
        return given
    if type.is_float:
        return convert("sitofp", convert("index_cast", given, I32), type)
    return convert("index_castui" if given.type.is_unsigned else "index_cast", given, type)


def _widened(value: Value, type: Type) -> Value:
    if value.type == type or value.type == INDEX:
        return as_value(value, type)
    is_unsigned = value.type.is_unsigned or value.type == I1
    if type.is_float:
        return convert("extf" if value.type.is_float else "uitofp" if is_unsigned else "sitofp", value, type)
    return convert("extui" if is_unsigned else "extsi", value, type)


def _unified(left: Value, right: Any) -> tuple[Value, Value]:
    if left.type.element or (isinstance(right, Value) and right.type.element):
        raise TypeError("arithmetic works on elements, not on whole buffers; index them in a loop")
    if not isinstance(right, Value):
        return left, constant(right, left.type)
    common = max(left.type, right.type, key=lambda type: (type.is_float, type != INDEX, type.width))
    return _widened(left, common), _widened(right, common)
