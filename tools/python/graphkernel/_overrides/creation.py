"""New arrays, and conversions to arrays."""

from __future__ import annotations

import operator
from functools import partial
from typing import Any

import numpy as np

from .. import _build, _graph, _numpy, _ops
from .._lengths import to_shape, to_size
from .._numpy import astype
from .._tensor import Tensor
from .registry import define, implements, require, spread, tensors

_BUFFERS = "zeros ones empty full zeros_like ones_like empty_like full_like"
_TABLES = """array copy eye identity arange linspace logspace tri diag tile repeat outer stack
    concatenate cumsum sort argsort hanning hamming fft.fftfreq fft.rfftfreq"""
# Whose new arrays become tensors: at first none, then those that are made to be written, and
# last those that a tensor may index.
MAKERS = [
    frozenset(operator.attrgetter(name)(np) for name in names.split())
    for names in ("", _BUFFERS, f"{_BUFFERS} {_TABLES}")
]
# Given a number that varies, these give a tensor, so that it need not become a constant.
FILLERS = frozenset([np.array, np.asarray, np.full, np.full_like, np.where, np.clip, np.linspace])


def adopt(array: np.ndarray[Any, Any], maker: Any, arguments: list[Any]) -> Any:
    """A tensor in place of an array, if that is a new one."""
    is_shared = any(isinstance(x, np.ndarray) and np.may_share_memory(x, array) for x in arguments)
    if is_shared or array.dtype.kind not in "biufc" or not array.flags.writeable:
        return array
    if maker in (np.empty, np.empty_like):
        array.fill(0)  # So that each trace gives the same graph.
    first = array.ravel()[:1]
    is_uniform = array.size and array.tobytes() == first.tobytes() * array.size
    tensor = _ops.broadcast_to(first.reshape(()), array.shape) if is_uniform else array
    return _new(_build.to_tensor(tensor), array.flags.c_contiguous)


def _new(x: Tensor, is_packed: bool = True) -> Tensor:
    result = x._clone(is_array=True)
    result._is_packed |= is_packed
    return result


@implements("full", as_is=True)
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    return _new(_numpy.full(to_shape(shape), fill_value, dtype))


@implements("full_like", as_is=True)
def full_like(a: Tensor, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Tensor:
    result = full(a.shape if shape is None else shape, fill_value, dtype or a.dtype)
    return _new(result, a._is_packed)


def _filled(value: int, shape: Any, dtype: Any = None) -> Tensor:
    return full(shape, value, dtype or float)


def _filled_like(value: int, a: Tensor, dtype: Any = None, *, shape: Any = None) -> Tensor:
    return full_like(a, value, dtype, shape=shape)


def as_order(x: Tensor, order: str | None) -> Tensor:
    """NumPy copies only an array that is laid out otherwise."""
    if order in (None, "K", "A"):
        return x
    return _numpy.lay_out(x, is_row_major=order == "C")


@implements("array", as_is=True)
def array(
    object: Any, dtype: Any = None, *, copy: Any = True, order: Any = "K", ndmin: int = 0
) -> Tensor:
    if isinstance(object, Tensor) and object._is_array:
        x = object
    else:
        x = _new(_build.to_tensor(object) if dtype is None else _numpy.convert(object, dtype))
    if dtype is not None and x.dtype != dtype:
        x, copy = _new(astype(x, dtype), x._is_packed), True
    x = x.copy(order or "K") if copy else as_order(x, order)
    return x[(None,) * (ndmin - x.ndim)] if ndmin > x.ndim else x


@implements("asarray asanyarray", as_is=True)
def asarray(a: Any, dtype: Any = None, order: Any = None, *, copy: Any = None) -> Tensor:
    return array(a, dtype, copy=copy, order=order)


@implements("arange")
def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Tensor:
    start, stop = (0, start) if stop is None else (start, stop)
    dtype = dtype or _numpy.promote(np.int64(0), start, stop)[0].dtype
    start, stop, step = to_size(start), to_size(stop), operator.index(step)
    count = _graph.count_steps(start, stop, step)
    return astype(_ops.iota([count], 0, dtype=int) * step + start, dtype)


@implements("linspace")
def linspace(
    start: Any, stop: Any, num: Any = 50, endpoint: bool = True, *, dtype: Any = None
) -> Tensor:
    low, high, _ = _numpy.promote(start, stop, 0.0)
    count = to_size(num)
    rank = max(low.ndim, high.ndim) + 1
    places, last = spread(arange(count), 0, rank), count - 1 if endpoint else count
    step = (high - low) / _graph.larger(last, 1)
    values = _ops.select(
        (places == last) & (places > 0), high, astype(places, low.dtype) * step + low
    )
    is_integer = dtype is not None and np.dtype(dtype).kind in "iu"
    return astype(np.floor(values) if is_integer else values, dtype or values.dtype)


@implements("logspace")
def logspace(start: Any, stop: Any, num: Any = 50, endpoint: bool = True, base: Any = 10.0) -> Any:
    require(not np.ndim(base), "np.logspace can be traced only with one base")
    return base ** linspace(start, stop, num, endpoint)


def _offsets(rows: Any, columns: Any) -> Tensor:
    """Of each element of a matrix, the diagonal that it is on."""
    return arange(rows if columns is None else columns) - arange(rows)[:, None]


@implements("eye")
def eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = float) -> Tensor:
    return astype(_offsets(N, M) == k, dtype)


@implements("identity")
def identity(n: Any, dtype: Any = float) -> Tensor:
    return eye(n, dtype=dtype)


@implements("tri")
def tri(N: Any, M: Any = None, k: Any = 0, dtype: Any = float) -> Tensor:
    return astype(_offsets(N, M) <= k, dtype)


def _triangle(m: Tensor, k: Any, upper: bool) -> Tensor:
    m = _numpy.fit(m, m.shape * 2) if m.ndim == 1 else m
    return _ops.triangle(m, astype(k, int), upper=upper)


@implements("diag", as_is=True)
def diag(v: Tensor, k: int = 0) -> Any:
    require(v.ndim in (1, 2), "np.diag takes a vector or a matrix")
    if v.ndim == 2:
        return np.diagonal(v, k)
    size = v.shape[0] + abs(k)
    values = _ops.gather(v, arange(size) - max(k, 0), 0)
    return _new(_ops.select(_offsets(size, size) == k, values, 0))


@implements("meshgrid")
def meshgrid(*xi: Tensor, sparse: bool = False, indexing: str = "xy") -> tuple[Tensor, ...]:
    require(indexing in ("xy", "ij"), "'indexing' must be xy or ij")
    axes = list(range(len(xi)))
    if indexing == "xy" and len(xi) > 1:
        axes[:2] = 1, 0
    grids = [spread(x.ravel()[(None,) * axis], axis, len(xi)) for x, axis in zip(xi, axes)]
    return tuple(grids if sparse else _numpy.broadcast(grids))


@implements("vander")
def vander(x: Tensor, N: Any = None, increasing: bool = False) -> Tensor:
    base, powers = tensors([x * np.ones(1, int), arange(x.shape[0] if N is None else N)])
    return base[:, None] ** (powers if increasing else powers[::-1])


define(
    {
        "zeros empty": partial(_filled, 0),
        "ones": partial(_filled, 1),
        "zeros_like empty_like": partial(_filled_like, 0),
        "ones_like": partial(_filled_like, 1),
        "copy": lambda a, order="K": array(a, order=order),
        "ascontiguousarray": lambda a, dtype=None: array(a, dtype, copy=None, order="C", ndmin=1),
        "astype": lambda x, dtype, copy=True: x.astype(dtype, copy=copy),
    },
    as_is=True,
)
define(
    {
        "tril": lambda m, k=0: _triangle(m, k, upper=False),
        "triu": lambda m, k=0: _triangle(m, k, upper=True),
        "diagflat": lambda v, k=0: diag(v.ravel(), k),
    }
)
