"""The arith ops that Python's operators do not spell."""
from functools import partial
from typing import Any

from ..builder.types import I32, INDEX
from ..builder.values import Value, as_value, compute, constant, convert


def _cast(name: str, out: Any, value: Value) -> Value:
    return convert(name, value, out)


def _binary(name: str, left: Value, right: Any) -> Value:
    return compute(left.type, f"arith.{name} {left}, {as_value(right, left.type)} : {left.type}")


trunci, extsi, extui, truncf, extf, sitofp, uitofp, fptosi, fptoui, bitcast = (
    partial(_cast, name) for name in "trunci extsi extui truncf extf sitofp uitofp fptosi fptoui bitcast".split())
addi, subi, muli, divsi, remsi, andi, ori, xori, shli, shrsi, shrui, minsi, maxsi = (
    partial(_binary, name) for name in "addi subi muli divsi remsi andi ori xori shli shrsi shrui minsi maxsi".split())
addf, subf, mulf, divf, minimumf, maximumf = (
    partial(_binary, name) for name in "addf subf mulf divf minimumf maximumf".split())


def index_cast(value: Any, to: Any = None) -> Value:
    if isinstance(to, Value):  # the generated binding's order: the type first
        value, to = to, value
    return convert("index_cast", value, to or (I32 if value.type == INDEX else INDEX))


def select(condition: Value, true_value: Value, false_value: Any) -> Value:
    type = true_value.type
    return compute(type, f"arith.select {condition}, {true_value}, {as_value(false_value, type)} : {type}")
