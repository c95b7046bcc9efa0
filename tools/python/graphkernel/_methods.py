"""Gives the operators and methods of a tensor their meanings."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from . import _indexing, _numpy, _ops
from ._build import Operand
from ._tensor import METHODS, Tensor

Binary = Callable[[Operand, Operand], Tensor]


def _promoting(op: Binary, on_bools: Binary | None = None) -> Binary:
    """The op, on operands of their common type."""

    def apply(lhs: Operand, rhs: Operand) -> Tensor:
        x, y = _numpy.promote(lhs, rhs)
        return on_bools(x, y) if on_bools and x.dtype == "bool" else op(x, y)

    return apply


def _absolute(x: Tensor) -> Tensor:
    return _ops.complex_abs(x) if x.dtype.kind == "c" else _ops.abs(x)


METHODS.update(
    add=_promoting(_ops.add, on_bools=_ops.or_),
    subtract=_promoting(_ops.sub),
    multiply=_promoting(_ops.mul, on_bools=_ops.and_),
    remainder=_promoting(_ops.floor_mod),
    bitwise_and=_promoting(_ops.and_),
    bitwise_or=_promoting(_ops.or_),
    bitwise_xor=_promoting(_ops.xor),
    left_shift=_promoting(_ops.shift_left),
    right_shift=_promoting(_ops.shift_right),
    power=_numpy.power,
    divide=_numpy.true_divide,
    floor_divide=_numpy.floor_divide,
    matmul=_numpy.matmul,
    less=partial(_numpy.compare, "lt"),
    less_equal=partial(_numpy.compare, "le"),
    greater=partial(_numpy.compare, "gt"),
    greater_equal=partial(_numpy.compare, "ge"),
    equal=partial(_numpy.compare, "eq"),
    not_equal=partial(_numpy.compare, "ne"),
    negative=_ops.neg,
    invert=_ops.not_,
    absolute=_absolute,
    astype=_numpy.astype,
    sum=_numpy.sum,
    mean=_numpy.mean,
    max=_numpy.max,
    min=_numpy.min,
    reshape=_numpy.reshape,
    transpose=_numpy.transpose,
    full=_numpy.full,
    index=_indexing.index,
    dim=_ops.dim,
)
