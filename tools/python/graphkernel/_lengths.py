"""The Python numbers that only the model can compute: dynamic sizes, and what `item` gives."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from . import _build, _graph, _numpy, _ops
from ._graph import Size
from ._tensor import METHODS, Tensor

_DIVISIONS = np.divide, np.floor_divide, np.remainder
# Those that can leave int64, and the same on floats.
_GROWING: dict[np.ufunc, Callable[[Tensor, Tensor], Tensor]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.power: operator.pow,
    np.left_shift: lambda x, y: x * 2.0**y,
}


def weaken(x: Tensor) -> Tensor:
    """The tensor of rank 0 as one of Python's numbers."""
    if x.dtype == "uint64":
        x = _numpy.refuse(x, x >= 2**63, "item", "the integer does not fit in int64")
    number = _numpy.astype(x, type(x.dtype.zero))._clone()
    number._is_weak = True
    return number


def operate(ufunc: np.ufunc, apply: Callable[..., Tensor], *numbers: Any) -> Tensor:
    """An operator on numbers alone. The call fails where Python would raise, or need more bits."""
    operands = [_build.to_tensor(x)._clone() for x in numbers]
    if ufunc not in (np.bitwise_and, np.bitwise_or, np.bitwise_xor):
        operands = [_numpy.astype(x, int) if x.dtype == bool else x for x in operands]
    result, name = apply(*operands), ufunc.__name__
    if ufunc in _DIVISIONS:
        result = _numpy.refuse(result, operands[1] == 0, name, "division by zero")
    elif result.dtype.kind == "i" and ufunc in _GROWING:
        estimate = _GROWING[ufunc](*[_numpy.astype(x, float) for x in operands])
        result = _numpy.refuse(result, abs(estimate) >= 2.0**63, name, "the integer is too large")
    elif ufunc is np.power:
        x, y = operands
        fault = (x - x == 0) & (y - y == 0) & (result - result != 0)
        result = _numpy.refuse(result, fault, name, "the power is not a finite real number")
    return weaken(result)


def to_size(size: Any) -> Any:
    """An int, or a dynamic size."""
    if isinstance(size, Tensor) and not size.ndim and size.dtype.kind in "iu":
        return _ops.read_size(size, 0)
    return size if isinstance(size, Size) else operator.index(size)


def to_shape(shape: Any) -> list[Any]:
    return [to_size(size) for size in _build.listed(shape)]


def _operator(ufunc: np.ufunc, on_sizes: str = "") -> Callable[[Any, Any], Any]:
    def apply(lhs: Any, rhs: Any) -> Any:
        if on_sizes and all(isinstance(x, Size) or type(x) is int for x in (lhs, rhs)):
            return _graph.compute_size(_graph.current(), on_sizes, lhs, rhs)
        if any(isinstance(x, list | tuple | str) for x in (lhs, rhs)):
            return NotImplemented
        return METHODS["operate"](ufunc, lhs, rhs)

    return apply


def _arithmetic(ufunc: np.ufunc, on_sizes: str = "") -> tuple[Callable[[Any, Any], Any], ...]:
    apply = _operator(ufunc, on_sizes)
    return apply, lambda x, y: apply(y, x)


class Length(Size):
    """A dynamic size within a function under `jit`, where it must do as an int would."""

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return int

    __add__, __radd__ = _arithmetic(np.add, "+")
    __sub__, __rsub__ = _arithmetic(np.subtract, "-")
    __mul__, __rmul__ = _arithmetic(np.multiply, "*")
    __mod__, __rmod__ = _arithmetic(np.remainder)
    __pow__, __rpow__ = _arithmetic(np.power)
    __truediv__, __rtruediv__ = _arithmetic(np.divide)
    __rfloordiv__ = _arithmetic(np.floor_divide)[1]
    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)
    __eq__, __ne__ = _operator(np.equal), _operator(np.not_equal)

    def __floordiv__(self, other: Any) -> Any:
        if type(other) is not int or other <= 0:
            return METHODS["operate"](np.floor_divide, self, other)
        above, below = _graph.larger(self, 0), _graph.smaller(self, 0) - (other - 1)
        return _graph.divide(above, other) + _graph.divide(below, other)

    def __neg__(self) -> Any:
        return 0 - self

    def __index__(self) -> NoReturn:
        self._graph.refuse(
            "this size is dynamic, and only a call can tell it, but a static one is needed here"
        )

    __bool__ = __int__ = __float__ = __hash__ = __index__

    def __str__(self) -> str:
        self.__index__()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return METHODS["ufunc"](ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return METHODS["call"](function, args, kwargs)

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        self.__index__()
