"""Which function of NumPy has which rule, and what all the rules share."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeVar

import numpy as np
import numpy.fft

from .. import _build, _graph, _numbers
from .._native import Error
from .._tensor import METHODS, Tensor

Function = TypeVar("Function", bound=Callable[..., Any])

# A rule need not take an option for it to be given one of these values.
_DEFAULTS: dict[str, tuple[Any, ...]] = {
    "order": (None, "C", "K"),
    "casting": ("same_kind",),
    "where": (True,),
    "device": (None, "cpu"),
    "overwrite_input": (False,),
    "subok": (False, True),
    "dtype": (None,),
    "optimize": (False, True, "greedy", "optimal"),
}
# What these say of a number does not depend on its value.
_OF_TYPES = np.ndim, np.shape, np.iscomplexobj, np.isrealobj


class Rule:
    """It takes NumPy's arguments. Those that it annotates as `Tensor` are made tensors, as is a
    lambda's first.

    Its results count as new arrays, or as scalars if their rank is 0, unless it gives them `as_is`.
    """

    def __init__(self, name: str, function: Callable[..., Any], as_is: bool) -> None:
        self.name, self.function, self.as_is = f"np.{name}", function, as_is

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    def _bind(self, args: Any, kwargs: dict[str, Any]) -> inspect.BoundArguments:
        parameters = self._signature.parameters
        kwargs = {
            name: value
            for name, value in kwargs.items()
            if name in parameters or not _is_default(name, value)
        }
        try:
            bound = self._signature.bind(*args, **kwargs)
        except TypeError as cause:
            fail(f"{self.name} cannot be traced with these arguments: {cause}")
        for place, (name, value) in enumerate(bound.arguments.items()):
            parameter = parameters[name]
            is_first = not place and getattr(self.function, "__name__", "") == "<lambda>"
            if parameter.kind is parameter.VAR_POSITIONAL:
                if is_first or parameter.annotation == "Tensor":
                    bound.arguments[name] = tensors(value)
            elif is_first or parameter.annotation in ("Tensor", "Tensor | None"):
                bound.arguments[name] = None if value is None else self._convert(value)
        return bound

    def _convert(self, value: Any) -> Tensor:
        x = _build.to_tensor(value)
        # A write to a view of a constant would not reach its array.
        return x._as_view_of(x) if self.as_is and type(value) is np.ndarray else x

    def __call__(self, args: Any, kwargs: dict[str, Any]) -> Any:
        kwargs = dict(kwargs)
        out = kwargs.pop("out", None)
        try:
            bound = self._bind(args, kwargs)
            result = self.function(*bound.args, **bound.kwargs)
        except Error:
            raise
        except (ArithmeticError, LookupError, TypeError, ValueError) as cause:
            fail(f"{self.name}: {cause}")
        if out is None:
            return result if self.as_is else _copy(result)
        if require_tensor(out).dtype != result.dtype:
            fail(f"'out' of {self.name} must hold {result.dtype}, but holds {out.dtype}")
        return METHODS["store"](out, result)


RULES: dict[Any, Rule] = {}


def _is_default(name: str, value: Any) -> bool:
    return any(type(value) is type(each) and value == each for each in _DEFAULTS.get(name, ()))


def _copy(result: Any) -> Any:
    if isinstance(result, list | tuple):
        return getattr(result, "_make", type(result))(map(_copy, result))
    return result._clone() if isinstance(result, Tensor) else result


def define(table: Mapping[str, Callable[..., Any]], as_is: bool = False) -> None:
    """Each key lists names within `numpy`. Those that this version of it lacks are skipped."""
    for names, function in table.items():
        for name in names.split():
            *path, last = name.split(".")
            if original := vars(functools.reduce(getattr, path, np)).get(last):
                RULES[original] = Rule(name, function, as_is)


def implements(names: str, as_is: bool = False) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        define({names: function}, as_is)
        return function

    return register


def call(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if (rule := RULES.get(function)) is None:
        name = f"{function.__module__}.{function.__name__}"
        fail(f"{name} cannot be traced: call it outside the function, and pass its result")
    return rule(args, kwargs)


def dispatch(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Leaves to NumPy a call with no tensor, once its numbers are constants."""
    if _build.holds_traced([args, *kwargs.values()], (Tensor, _graph.Size)):
        return call(function, args, kwargs)
    if function in _OF_TYPES:
        return function(*[x._value if type(x) is _numbers.Number else x for x in args], **kwargs)
    return function(*_read(args), **{name: _read(value) for name, value in kwargs.items()})


def _read(value: Any) -> Any:
    if isinstance(value, list | tuple) and _build.holds_traced(value):
        return getattr(value, "_make", type(value))(map(_read, value))
    return _numbers.read(value)


# For the rules.


def fail(message: str) -> NoReturn:
    _graph.current().refuse(message)


def require(condition: object, message: str) -> None:
    if not condition:
        fail(message)


def require_tensor(target: Any) -> Tensor:
    """What is to be written."""
    if not isinstance(target, Tensor):
        _graph.current().refuse_value("written into an array", "pass that array as an argument")
    return target


def tensors(values: Any) -> list[Tensor]:
    return [_build.to_tensor(value) for value in values]


def to_axis(axis: Any, rank: int) -> int:
    axis = operator.index(axis)
    require(-rank <= axis < rank, f"axis {axis} is outside [{-rank}, {rank - 1}]")
    return int(axis % rank)


def to_axes(axis: Any, rank: int) -> list[int]:
    """None is all of them."""
    axes = [to_axis(each, rank) for each in (range(rank) if axis is None else _build.listed(axis))]
    require(len(set(axes)) == len(axes), f"the axes {axis} are not distinct")
    return axes


def flatten_unless(x: Tensor, axis: Any) -> tuple[Tensor, int]:
    """With no axis, many functions work on the flattened array."""
    return (x.ravel(), 0) if axis is None else (x, to_axis(axis, x.ndim))


def along(axis: int, key: Any) -> tuple[Any, ...]:
    """An index for one axis, which must not be negative."""
    return *[slice(None)] * axis, key


def spread(vector: Any, axis: int, rank: int) -> Any:
    """The vector, as one axis of this many."""
    return vector[(..., *[None] * (rank - axis - 1))]
