"""Products, norms, and the small systems that elimination can be written out for."""

from __future__ import annotations

import collections
import functools
import math
import operator
from typing import Any

import numpy as np

from .. import _numpy, _ops
from .._numpy import astype
from .._tensor import Tensor
from .calls import call_ufunc
from .creation import arange, eye, vander
from .registry import define, fail, implements, require, tensors, to_axes
from .shapes import diagonal, moveaxis

# Each column is a step of the graph.
_MOST_COLUMNS = 32
SlogdetResult = collections.namedtuple("SlogdetResult", "sign logabsdet")


@implements("tensordot linalg.tensordot", as_is=True)
def tensordot(a: Tensor, b: Tensor, axes: Any = 2) -> Tensor:
    pair = axes if isinstance(axes, list | tuple) else (range(-axes, 0), range(axes))
    left, right = to_axes(pair[0], a.ndim), to_axes(pair[1], b.ndim)
    pairs = zip(left, right, strict=True)
    depth = math.prod(_numpy.same_size(a.shape[i], b.shape[j]) for i, j in pairs)
    x, y = moveaxis(a, left, range(-len(left), 0)), moveaxis(b, right, range(len(right)))
    rows, columns = x.shape[: x.ndim - len(left)], y.shape[len(right) :]
    product = x.reshape(math.prod(rows), depth) @ y.reshape(depth, math.prod(columns))
    return product.reshape([*rows, *columns])._clone(is_array=True)


@implements("dot")
def dot(a: Tensor, b: Tensor) -> Tensor:
    if not a.ndim or not b.ndim:
        return a * b
    return a @ b if b.ndim <= 2 else tensordot(a, b, (-1, -2))


@implements("einsum", as_is=True)
def einsum(equation: Any, *operands: Tensor, dtype: Any = None) -> Tensor:
    require(isinstance(equation, str), "give np.einsum its equation as a string")
    factors = operands if dtype is None else [_numpy.cast(x, dtype, "safe") for x in operands]
    result = _numpy.einsum(equation, *factors)
    return result if result._view else result._clone()


@implements("cross linalg.cross")
def cross(a: Tensor, b: Tensor, *, axis: int = -1) -> Tensor:
    x, y = (moveaxis(each, axis, 0) for each in _numpy.promote(a, b))
    require(len(x) == len(y) == 3, "np.cross can be traced only on vectors of 3")
    return _numpy.stack([x[i] * y[j] - x[j] * y[i] for i, j in [(1, 2), (2, 0), (0, 1)]], axis)


@implements("linalg.vector_norm")
def vector_norm(x: Tensor, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Any:
    x = _numpy.to_inexact(x)
    if ord is None or ord == 2:
        squares = x.real**2 + x.imag**2 if x.dtype.kind == "c" else x * x
        return np.sqrt(squares.sum(axis, keepdims=keepdims))
    size = abs(x)
    if ord == np.inf:
        return size.max(axis, keepdims=keepdims, initial=0)
    if ord == -np.inf:
        return size.min(axis, keepdims=keepdims)
    if ord in (0, 1):
        return (size if ord else astype(size != 0, size.dtype)).sum(axis, keepdims=keepdims)
    return astype((size**ord).sum(axis, keepdims=keepdims) ** (1 / ord), size.dtype)


@implements("linalg.norm")
def norm(x: Tensor, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    axes = to_axes(axis, x.ndim)
    is_frobenius = len(axes) == 2 and ord in (None, "fro", "f")
    if is_frobenius or (ord is None and axis is None):
        return vector_norm(x, axis=axes, keepdims=keepdims)
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2 or ord not in (1, -1, np.inf, -np.inf):
        fail(f"the norm {ord!r} of {len(axes)} axes cannot be traced")
    summed, compared = axes if abs(ord) == 1 else axes[::-1]
    sums = vector_norm(x, axis=summed, keepdims=True, ord=1)
    result = (sums.max if ord > 0 else sums.min)(compared, keepdims=True)
    return result if keepdims else result.squeeze(tuple(axes))


def _to_square(a: Tensor) -> Tensor:
    require(a.ndim >= 2 and a._sizes[-1] == a._sizes[-2], f"{a} is not made of square matrices")
    require(a.itemsize > 2 or a.dtype.kind != "f", f"np.linalg does not take {a.dtype}")
    return _numpy.to_inexact(a)


def _count_columns(a: Tensor) -> int:
    size = operator.index(a.shape[-1])
    require(a.dtype.kind == "f", f"a system of {a.dtype} cannot be traced")
    require(size <= _MOST_COLUMNS, f"a system can be traced only up to {_MOST_COLUMNS} unknowns")
    return size


def _eliminate(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Gauss and Jordan's method, in float64 as NumPy's.

    Gives the solution, and the pivots, each negated if it swapped two rows.
    """
    size, pivots = _count_columns(a), []
    batch = _numpy.broadcast([a[..., 0, 0], b[..., 0, 0]])[0].shape
    parts = [_numpy.fit(astype(x, float), [*batch, *x.shape[-2:]]) for x in (a, b)]
    rest, rows = _ops.concat(parts, -1), arange(size)[:, None]
    for step in range(size):
        best = _numpy.where(rows >= step, abs(rest[..., :1]), -1).argmax(-2, keepdims=True)
        chosen = _numpy.take_along_axis(rest, best, -2)
        rest = _ops.select(rows == best, rest[..., step : step + 1, :], rest)
        pivot = chosen[..., :1]
        scaled = _ops.select(pivot == 0, 0, chosen[..., 1:] / pivot)
        rest = _ops.select(rows == step, scaled, rest[..., 1:] - rest[..., :1] * scaled)
        pivots.append(_ops.select(best == step, pivot, -pivot)[..., 0])
    return rest, _ops.concat(pivots, -1)


@implements("linalg.solve")
def solve(a: Tensor, b: Tensor) -> Tensor:
    a, b = _numpy.promote(_to_square(a), _numpy.to_inexact(b))
    x, pivots = _eliminate(a, b[:, None] if b.ndim == 1 else b)
    x = _numpy.refuse(x, (pivots == 0).any(), "solve", "the matrix is singular")
    return astype(x[..., 0] if b.ndim == 1 else x, a.dtype)


@implements("linalg.inv")
def inv(a: Tensor) -> Tensor:
    return solve(a, eye(a.shape[-1], dtype=_to_square(a).dtype))


@implements("linalg.slogdet")
def slogdet(a: Tensor) -> SlogdetResult:
    a = _to_square(a)
    _, pivots = _eliminate(a, a[..., :1])
    parts = _ops.sign(pivots).prod(-1) + 0.0, _ops.log(abs(pivots)).sum(-1)
    return SlogdetResult(*[astype(part, a.dtype) for part in parts])


@implements("linalg.cholesky")
def cholesky(a: Tensor) -> Tensor:
    a = _to_square(a)
    rest, size, columns = astype(a, float), _count_columns(a), []
    for step in range(size):
        pivot = rest[..., step : step + 1, :1]
        pivot = _numpy.refuse(pivot, pivot <= 0, "cholesky", "the matrix is not positive definite")
        column = _numpy.where(arange(size)[:, None] >= step, rest[..., :1] / _ops.sqrt(pivot), 0)
        rest = rest[..., 1:] - column * column[..., step + 1 :, :].mT
        columns.append(column)
    return astype(_ops.concat(columns, -1), a.dtype)


@implements("polyfit")
def polyfit(x: Tensor, y: Tensor, deg: int) -> Tensor:
    """Least squares, by the modified method of Gram and Schmidt."""
    require(x.ndim == 1 and y.ndim in (1, 2), "np.polyfit takes a vector, and a vector or a matrix")
    x, count = _numpy.to_inexact(x), operator.index(deg) + 1
    powers = vander(_numpy.cast(x, float, "safe"), count)
    scale = vector_norm(powers, axis=0)
    targets = _numpy.cast(y[:, None] if y.ndim == 1 else y, float, "safe")
    rest, rows = _ops.concat([powers / scale, targets], 1), []
    for step in range(count):
        direction = rest[:, step] / vector_norm(rest[:, step])
        rows.append(direction @ rest)
        rest = rest - outer(direction, rows[-1])
    triangle = _ops.triangle(_numpy.stack(rows), upper=True)
    inverse = inv(triangle[:, :count])
    # NumPy drops the singular values below this share of the largest.
    least = x.shape[0] * float(np.finfo(x.dtype).eps)
    is_sound = vector_norm(inverse) * (least * count**0.5) < 1
    fit = inverse @ triangle[:, count:] / scale[:, None]
    fit = _numpy.refuse(fit, ~is_sound, "polyfit", "the fit is poorly conditioned")
    return fit[:, 0] if y.ndim == 1 else fit


@implements("linalg.matrix_power", as_is=True)
def matrix_power(a: Tensor, n: int) -> Tensor:
    _to_square(a)
    if (n := operator.index(n)) <= 0:
        identity = _numpy.fit(eye(a.shape[-1], dtype=a.dtype), a.shape)
        return matrix_power(inv(a), -n) if n else identity
    if n == 1:
        return a
    half = matrix_power(a @ a, n // 2)
    return half @ a if n % 2 else half


@implements("linalg.multi_dot")
def multi_dot(arrays: Any) -> Tensor:
    return functools.reduce(dot, tensors(arrays))


@implements("inner")
def inner(a: Tensor, b: Tensor) -> Tensor:
    return tensordot(a, b, (-1, -1)) if a.ndim and b.ndim else a * b


@implements("outer linalg.outer")
def outer(a: Tensor, b: Tensor) -> Tensor:
    return a.ravel()[:, None] * b.ravel()


@implements("vdot")
def vdot(a: Tensor, b: Tensor) -> Tensor:
    return a.ravel().conj() @ b.ravel()


define(
    {
        "trace": lambda a, offset=0, axis1=0, axis2=1, dtype=None: (
            diagonal(a, offset, axis1, axis2).sum(-1, dtype)
        ),
        "linalg.trace": lambda x, offset=0, dtype=None: x.trace(offset, -2, -1, dtype),
        "linalg.matmul": lambda x, y: x @ y,
        "linalg.vecdot": lambda x, y, axis=-1: call_ufunc(
            np.vecdot, "__call__", (x, y), {"axis": axis}
        ),
        "linalg.matrix_norm": lambda x, keepdims=False, ord="fro": norm(x, ord, (-2, -1), keepdims),
        "linalg.det": lambda a: astype(_ops.det(astype(a, float)), _to_square(a).dtype),
    }
)
