"""Sums, extremes and moments along axes, with and without NaN."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .. import _build, _numpy, _ops
from .._numpy import astype
from .._tensor import Tensor
from . import calls
from .registry import define, flatten_unless, implements, require, to_axes, to_axis


def _total(
    ufunc: np.ufunc,
    a: Tensor,
    axis: Any = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Tensor:
    return calls.reduce(ufunc, a, axis, dtype, keepdims=keepdims, initial=initial, where=where)


def _running(
    ufunc: np.ufunc,
    a: Tensor,
    axis: Any = None,
    dtype: Any = None,
    *,
    include_initial: bool = False,
) -> Tensor:
    x, axis = flatten_unless(a, axis)
    result = calls.accumulate(ufunc, x, axis, dtype)
    low = [int(include_initial and at == axis) for at in range(x.ndim)]
    return _ops.pad(result, ufunc.identity, low, [0] * x.ndim) if include_initial else result


def _count(x: Tensor, axis: Any, keepdims: bool, where: Any) -> Any:
    if where is True:
        return math.prod(x.shape[each] for each in to_axes(axis, x.ndim))
    return _numpy.sum(_numpy.fit(_build.to_tensor(where), x.shape), axis, keepdims=keepdims)


def _widen(x: Tensor, dtype: Any) -> tuple[Tensor, Any]:
    """The elements in the type to compute in, and the type of the result."""
    x = _numpy.to_inexact(x) if dtype is None else astype(x, dtype)
    require(x.dtype.kind in "fc", "a mean or a variance must be computed in floats")
    return astype(x, "float32") if x.itemsize == 2 else x, x.dtype


@implements("mean")
def mean(
    a: Tensor, axis: Any = None, dtype: Any = None, *, keepdims: bool = False, where: Any = True
) -> Tensor:
    x, dtype = _widen(a, dtype)
    if where is True:
        return _numpy.mean(astype(x, dtype), to_axes(axis, x.ndim), keepdims=keepdims)
    total = _total(np.add, x, axis, keepdims=keepdims, where=where)
    return astype(total / _count(x, axis, keepdims, where), dtype)


@implements("var")
def var(
    a: Tensor,
    axis: Any = None,
    dtype: Any = None,
    *,
    ddof: Any = 0,
    keepdims: bool = False,
    where: Any = True,
    correction: Any = None,
) -> Tensor:
    x, dtype = _widen(a, dtype)
    offset = x - mean(x, axis, keepdims=True, where=where)
    squares = offset.real**2 + offset.imag**2 if x.dtype.kind == "c" else offset * offset
    total = _total(np.add, squares, axis, keepdims=keepdims, where=where)
    count = _count(x, axis, keepdims, where) - (ddof if correction is None else correction)
    result = total / astype(_numpy.maximum(count, 0), total.dtype)
    return result if dtype.kind == "c" else astype(result, dtype)


def _like(model: Callable[..., Any], function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Gives the function the parameters of the model."""
    function.__signature__ = inspect.signature(model)  # type: ignore[attr-defined]
    return function


def _without_nan(function: Callable[..., Tensor], value: float) -> Callable[..., Tensor]:
    """With this value in place of each NaN."""

    def apply(a: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return function(
            _ops.select(a != a, value, a) if a.dtype.kind in "fc" else a, *args, **kwargs
        )

    return _like(function, apply)


def _where_not_nan(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def apply(a: Tensor, *args: Any, where: Any = True, **kwargs: Any) -> Tensor:
        result = function(a, *args, where=(a == a) & where, **kwargs)
        # With too few elements, these give NaN where the plain ones give an infinity.
        count = _count(a, args[0] if args else kwargs.get("axis"), False, a == a)
        is_short = count.reshape(result.shape) <= kwargs.get("ddof", 0)
        return _ops.select(is_short, np.nan, result) if a.dtype.kind in "fc" else result

    return _like(function, apply)


def _find(
    find: Callable[..., Tensor], a: Tensor, axis: Any = None, *, keepdims: bool = False
) -> Tensor:
    return find(a, None if axis is None else to_axis(axis, a.ndim), keepdims=keepdims)


def _find_without_nan(
    find: Callable[..., Tensor],
    worst: float,
    a: Tensor,
    axis: Any = None,
    *,
    keepdims: bool = False,
) -> Tensor:
    if a.dtype.kind != "f":
        return _find(find, a, axis, keepdims=keepdims)
    place = _find(find, _ops.select(a != a, worst, a), axis, keepdims=keepdims)
    is_void = (a != a).all(axis, keepdims=keepdims)
    return _numpy.refuse(place, is_void, "nanarg", "all the elements are NaN")


@implements("average")
def average(
    a: Tensor,
    axis: Any = None,
    weights: Tensor | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    if weights is None:
        result = mean(a, axis, keepdims=keepdims)
        scale = astype(_count(a, axis, keepdims, True), result.dtype)
    else:
        x, w = _numpy.promote(_numpy.to_inexact(a), weights)
        pairs = zip(w._sizes, x._sizes)
        if w.ndim == x.ndim and all(m == n or None in (m, n) for m, n in pairs):
            w = _numpy.require_shape(w, x.shape)
        else:
            require(axis is not None, "weights of another shape need an axis")
            axes = to_axes(axis, x.ndim)
            w = _numpy.require_shape(w, [x.shape[each] for each in axes]).transpose(
                np.argsort(axes)
            )
            w = w.reshape([size if at in axes else 1 for at, size in enumerate(x.shape)])
        scale = w.sum(axis, keepdims=keepdims)
        scale = _numpy.refuse(scale, scale == 0, "average", "the weights sum to zero")
        result = (x * w).sum(axis, keepdims=keepdims) / scale
    return (result, _numpy.fit(scale, result.shape)) if returned else result


def _deviation(*args: Any, **kwargs: Any) -> Tensor:
    return _ops.sqrt(var(*args, **kwargs))


std = _like(var, _deviation)

define(
    {
        "sum": partial(_total, np.add),
        "prod": partial(_total, np.multiply),
        "max amax": partial(_total, np.maximum),
        "min amin": partial(_total, np.minimum),
        "any": partial(_total, np.logical_or),
        "all": partial(_total, np.logical_and),
        "nanmax": partial(_total, np.fmax),
        "nanmin": partial(_total, np.fmin),
        "nansum": _without_nan(partial(_total, np.add), 0),
        "nanprod": _without_nan(partial(_total, np.multiply), 1),
        "cumsum cumulative_sum": partial(_running, np.add),
        "cumprod cumulative_prod": partial(_running, np.multiply),
        "nancumsum": _without_nan(partial(_running, np.add), 0),
        "nancumprod": _without_nan(partial(_running, np.multiply), 1),
        "argmax": partial(_find, _numpy.argmax),
        "argmin": partial(_find, _numpy.argmin),
        "nanargmax": partial(_find_without_nan, _numpy.argmax, -np.inf),
        "nanargmin": partial(_find_without_nan, _numpy.argmin, np.inf),
        "std": std,
        "nanmean": _where_not_nan(mean),
        "nanvar": _where_not_nan(var),
        "nanstd": _where_not_nan(std),
        "ptp": lambda a, axis=None, *, keepdims=False: (
            a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)
        ),
        "count_nonzero": lambda a, axis=None, *, keepdims=False: (
            astype(a, bool).sum(axis, keepdims=keepdims)
        ),
    }
)
