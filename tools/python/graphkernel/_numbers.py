"""Python's numbers as inputs. Python itself computes with them, before each call of the model.

A `Number` knows the value that it has in the traced call. Its tape records what is computed from
it, and what the trace came to rely on, such as the outcome of a comparison.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from . import _dtypes
from ._dtypes import DType
from ._graph import Graph, Size
from ._tensor import METHODS, Tensor


def is_same(first: Any, second: Any) -> bool:
    """Equality is not enough: 0.0 equals -0.0, and NaN equals nothing."""
    if type(first) is int or (type(first) is float and first and first == second):
        return bool(first == second)
    return repr(first) == repr(second)


def _require_same(first: Any, second: Any) -> bool | None:
    return is_same(first, second) or None


def _convert(dtype: np.dtype[Any], value: Any) -> np.ndarray[Any, Any] | None:
    """NumPy 1 would wrap an integer that does not fit."""
    array = np.array(value).astype(dtype) if dtype.kind in "biu" else np.array(value, dtype)
    return array if dtype.kind in "fc" or array.item() == value else None


class Tape:
    """The steps that lead from a call's numbers to the model's inputs."""

    def __init__(self, numbers: Sequence[Any]) -> None:
        self.graph: Graph | None = None
        self.values, self._count = list(numbers), len(numbers)
        # Where the result goes, the function, where its operands are, and the result's type.
        self._steps: list[tuple[int, Callable[..., Any], list[int], type]] = []
        # Where the model's inputs are that follow the arrays.
        self.inputs: list[int] = []
        self._tensors: dict[tuple[int, str], Tensor] = {}
        self._fixed: set[int] = set()

    def run(self, numbers: Sequence[Any]) -> list[Any] | None:
        """The values for these numbers, or None if the function would not repeat its trace."""
        values = [*numbers, *self.values[self._count :]]
        try:
            for place, function, operands, kind in self._steps:
                values[place] = value = function(*[values[each] for each in operands])
                if type(value) is not kind:
                    return None
        except (ArithmeticError, TypeError, ValueError):
            return None  # A new trace raises it in the function, which may catch it.
        return values

    def record(self, function: Callable[..., Any], *operands: Any) -> Number:
        try:
            value = function(*[x._value if type(x) is Number else x for x in operands])
        except Exception:
            for operand in operands:
                read(operand)
            raise
        places = [self._place(operand) for operand in operands]
        self._steps.append((self._place(value), function, places, type(value)))
        return Number(self, len(self.values) - 1)

    def fix(self, place: int) -> Any:
        """A value, which the trace now holds only for."""
        if self.graph and place not in self._fixed:
            self._fixed.add(place)
            self.record(_require_same, Number(self, place), self.values[place])
        return self.values[place]

    def feed(self, number: Number, dtype: DType) -> Tensor:
        """An input of the graph that takes the number, whose value the type must hold."""
        assert self.graph
        key = number._place, str(dtype)
        if key not in self._tensors:
            convert = functools.partial(_convert, _dtypes.to_numpy(dtype))
            self.inputs.append(self.record(convert, number)._place)
            self._tensors[key] = self.graph.input((), dtype, f"number {len(self.inputs)}")
        return self._tensors[key]._clone()

    def close(self) -> None:
        self.graph, self._tensors = None, {}

    def _place(self, value: Any) -> int:
        if type(value) is Number and value._tape is self:
            return value._place
        self.values.append(read(value))
        return len(self.values) - 1


def read(value: Any) -> Any:
    """The value of a number, which becomes a constant of the trace. Anything else stays."""
    return value._tape.fix(value._place) if type(value) is Number else value


def is_scalar(value: object) -> bool:
    kind = type(value)
    return kind is Number or _dtypes.is_number(value) or issubclass(kind, np.number | np.bool_)


def compute(function: Callable[..., Any], *operands: Any) -> Any:
    """Applies a function that has no effects to scalars."""
    tapes = [x._tape for x in operands if type(x) is Number and x._tape.graph]
    if not tapes:
        return function(*map(read, operands))
    result = tapes[0].record(function, *operands)
    is_numeric = is_scalar(result._value) and not isinstance(result._value, bool | np.bool_)
    return result if is_numeric else read(result)


def _binary(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(number: Number, other: Any) -> Any:
        if is_scalar(other):
            return compute(function, number, other)
        if other is None or isinstance(other, Tensor | Size | np.ndarray):
            return NotImplemented
        return function(read(number), other)

    return apply


def _arithmetic(function: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], ...]:
    return _binary(function), _binary(lambda x, y: function(y, x))


def _computed(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: compute(function, *operands)


def _fixed(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda number, *args: function(read(number), *args)


class Number:
    """The stand-in for a number that changes from call to call."""

    __slots__ = "_place", "_tape"

    def __init__(self, tape: Tape, place: int) -> None:
        self._tape, self._place = tape, place

    @property
    def _value(self) -> Any:
        return self._tape.values[self._place]

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`. The tape makes sure of the type of each value."""
        return type(self._value)

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __mod__, __rmod__ = _arithmetic(operator.mod)
    __pow__, __rpow__ = _arithmetic(operator.pow)
    __and__, __rand__ = _arithmetic(operator.and_)
    __or__, __ror__ = _arithmetic(operator.or_)
    __xor__, __rxor__ = _arithmetic(operator.xor)
    __lshift__, __rlshift__ = _arithmetic(operator.lshift)
    __rshift__, __rrshift__ = _arithmetic(operator.rshift)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv)
    __lt__, __le__ = _binary(operator.lt), _binary(operator.le)
    __gt__, __ge__ = _binary(operator.gt), _binary(operator.ge)
    __eq__, __ne__ = _binary(operator.eq), _binary(operator.ne)

    __pos__, __neg__ = _computed(operator.pos), _computed(operator.neg)
    __abs__, __invert__ = _computed(abs), _computed(operator.invert)
    __floor__, __ceil__ = _computed(math.floor), _computed(math.ceil)
    __round__, __trunc__, __bool__ = _computed(round), _computed(math.trunc), _computed(bool)

    # Python takes nothing but the real thing from these.
    __int__, __float__, __complex__ = _fixed(int), _fixed(float), _fixed(complex)
    __str__, __repr__, __format__ = _fixed(str), _fixed(repr), _fixed(format)
    __index__, __hash__ = _fixed(operator.index), _fixed(hash)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def __reduce_ex__(self, protocol: Any) -> Any:
        return type(self._value), (read(self),)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._value, name)
        if name not in ("dtype", "ndim", "shape"):
            read(self)
        return found

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.array(read(self), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "__call__" and not options and ufunc.nout == 1:
            # A scalar on the left of a comparison comes as an array.
            scalars = [x[()] if type(x) is np.ndarray and not x.ndim else x for x in inputs]
            if all(map(is_scalar, scalars)):
                return compute(ufunc, *scalars)
        outputs = options.get("out", ())
        is_written = method == "at" or bool(outputs)
        has_tensor = any(isinstance(x, Tensor | Size) for x in (*inputs, *outputs))
        if has_tensor or (self._tape.graph and not is_written):
            return METHODS["ufunc"](ufunc, method, inputs, options)
        return getattr(ufunc, method)(*map(read, inputs), **options)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return METHODS["dispatch"](function, args, kwargs)
