"""Loops, branches and functions."""
from __future__ import annotations

import contextlib
import functools
from typing import Any, Callable, Iterator, Sequence

from .attributes import string
from .ir import ATTRIBUTES, Op, Region, before, current_block, joined, symbol
from .types import I1, INDEX, Type, as_type
from .values import Value, as_value


def _typed(values: Sequence[Value]) -> str:
    return f" {joined(values)} : {joined(each.type for each in values)}" if values else ""


def _assigned(results: Sequence[Value]) -> str:
    return f"{joined(results)} = " if results else ""


def _one_or_all(values: Sequence[Value]) -> Any:
    return values[0] if len(values) == 1 else tuple(values) or None


def yield_(values: Sequence[Value] | Value = ()) -> None:
    Op("scf.yield" + _typed([values] if isinstance(values, Value) else values))


def range_(start: Any, stop: Any = None, step: Any = None, iter_args: Sequence[Value] | None = None,
           insert_yield: bool = True) -> Iterator[Any]:
    """A loop on the core. Python goes through its body once."""
    bounds = (0, start) if stop is None else (start, stop)
    first, last, stride = (as_value(each, INDEX) for each in (*bounds, 1 if step is None else step))
    counter, initial = Value(INDEX), iter_args or ()
    carried, results = [Value(each.type) for each in initial], [Value(each.type) for each in initial]
    loop = Op(f"{_assigned(results)}scf.for {counter} = {first} to {last} step {stride}")
    if initial:
        pairs = joined(f"{inner} = {outer}" for inner, outer in zip(carried, initial))
        loop.pieces.append(f" iter_args({pairs}) -> ({joined(each.type for each in initial)})")
    with loop.add_region()[0] as body:
        try:
            yield (counter, _one_or_all(carried), _one_or_all(results)) if initial else counter
        except GeneratorExit:
            body.module.mistakes.append(f"{loop.location}: `break` and `return` cannot leave a `range_` loop")
            raise
        if insert_yield and not (body.operations and body.operations[-1].pieces[0].startswith("scf.yield")):
            yield_()


class IfOp(Op):
    otherwise: Region | None = None


@contextlib.contextmanager
def if_(condition: Any, hasElse: bool = True) -> Iterator[IfOp]:
    branch = IfOp(f"scf.if {as_value(condition, I1)}")
    then = branch.add_region()
    if hasElse:
        branch.pieces.append(" else")
        branch.otherwise = branch.add_region()
    with then[0]:
        yield branch


@contextlib.contextmanager
def else_(branch: IfOp) -> Iterator[None]:
    if not branch.otherwise:
        raise ValueError("this `if_` was made with hasElse=False")
    with branch.otherwise[0]:
        yield


class FuncOp(Op):
    name: str
    inputs: list[Type]
    outputs: list[Type]

    def get_name(self) -> str:
        return self.name

    def __call__(self, *arguments: Any) -> Any:
        return call(self, arguments)


class external_func(FuncOp):
    def __init__(self, name: str, inputs: Sequence[Any], outputs: Sequence[Any] | None = None,
                 visibility: str = "private", link_with: str | None = None) -> None:
        if visibility != "private":
            raise ValueError(f"'{name}' has no body, so its visibility must be private")
        self.name, self.inputs = name, [as_type(each) for each in inputs]
        self.outputs = [as_type(each) for each in outputs or ()]
        super().__init__(f"func.func private {symbol(name)}({joined(self.inputs)}) -> ({joined(self.outputs)})",
                         " attributes" if link_with else "", ATTRIBUTES, link_with=string(link_with or None))


def call(callee: FuncOp, arguments: Sequence[Any]) -> Any:
    if len(arguments) != len(callee.inputs):
        raise TypeError(f"'{callee.name}' takes {len(callee.inputs)} arguments, and was given {len(arguments)}")
    values = [as_value(each, type) for each, type in zip(arguments, callee.inputs)]
    results = [Value(type) for type in callee.outputs]
    Op(f"{_assigned(results)}func.call {symbol(callee)}({joined(values)}) : "
       f"({joined(each.type for each in values)}) -> ({joined(callee.outputs)})")
    return _one_or_all(results)


def parameter_names(function: Callable[..., Any]) -> tuple[str, ...]:
    return function.__code__.co_varnames[:function.__code__.co_argcount]


def declared(arguments: Sequence[Value]) -> str:
    return f"({joined(f'{each}: {each.type}' for each in arguments)})"


def in_device() -> Op | None:
    """The op directly in the device that is under construction, such as a core."""
    owner = current_block().owner
    chain = list(owner.enclosing()) if owner else []
    return chain[-2] if len(chain) > 1 else None


def at_device_level() -> contextlib.AbstractContextManager[None]:
    """For a declaration that a script makes inside the core or sequence that uses it."""
    user = in_device()
    return before(user) if user else contextlib.nullcontext()


class FuncBase:
    """A Python function with annotated parameters, which becomes a `func.func` of each device that calls it."""

    def __init__(self, body: Callable[..., Any]) -> None:
        self.body = body
        self._op: FuncOp | None = None

    def emit(self) -> FuncOp:
        with at_device_level():
            if not self._op or self._op.block is not current_block():
                self._op = self._define()
        return self._op

    def _define(self) -> FuncOp:
        annotations = (self.body.__annotations__[name] for name in parameter_names(self.body))
        arguments = [Value(as_type(each)) for each in annotations]
        op = FuncOp(f"func.func private {symbol(self.body.__name__)}{declared(arguments)}")
        with op.add_region()[0]:
            returned = self.body(*arguments)
            results = [] if returned is None else [returned] if isinstance(returned, Value) else list(returned)
            Op("func.return" + _typed(results))
        op.name, op.inputs, op.outputs = self.body.__name__, [a.type for a in arguments], [r.type for r in results]
        op.pieces[0] += f" -> ({joined(op.outputs)})"
        return op

    def __call__(self, *arguments: Any) -> Any:
        return call(self.emit(), arguments)


def func(body: Callable[..., Any] | None = None, *, emit: bool = False) -> Any:
    if body is None:
        return functools.partial(func, emit=emit)
    function = FuncBase(body)
    if emit:
        function.emit()
    return function
