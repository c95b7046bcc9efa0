"""Quantiles, covariances and histograms."""

from __future__ import annotations

import math
import operator
from functools import partial
from typing import Any

import numpy as np

from .. import _build, _numpy, _ops
from .._lengths import to_size
from .._numpy import astype
from .._tensor import Tensor
from .creation import linspace
from .reductions import average
from .registry import define, implements, require, to_axes
from .shapes import atleast_2d, moveaxis
from .sorting import searchsorted


class _Ranked:
    """The elements along some axes, in order along a last one."""

    def __init__(self, x: Tensor, axis: Any, keepdims: bool, skips_nan: bool) -> None:
        axes = to_axes(axis, x.ndim)
        others = [size for at, size in enumerate(x.shape) if at not in axes]
        self.shape = (
            [1 if at in axes else n for at, n in enumerate(x.shape)] if keepdims else others
        )
        size = math.prod(x.shape[each] for each in axes)
        rows = moveaxis(x, axes, range(-len(axes), 0)).reshape([*others, size])
        self.rows = _numpy.sort(rows)
        known = (rows == rows).sum(-1, keepdims=True)
        self.count = known if skips_nan else _build.to_tensor(size)
        self.is_void = (known == 0) if skips_nan else (known < size) | (known == 0)

    def pick(self, places: Tensor) -> Tensor:
        places = _numpy.fit(astype(places, int), [*self.rows.shape[:-1], places.shape[-1]])
        return _ops.gather_elements(self.rows, places, -1)

    def finish(self, values: Tensor, shape: Any = ()) -> Tensor:
        if values.dtype.kind == "f":
            values = _ops.select(self.is_void, np.nan, values)
        return moveaxis(values, -1, 0).reshape([*shape, *self.shape])


def _median(skips_nan: bool, a: Tensor, axis: Any = None, *, keepdims: bool = False) -> Tensor:
    ranked = _Ranked(a, axis, keepdims, skips_nan)
    count = ranked.count + np.zeros(1, int)
    low, high = (_numpy.to_inexact(ranked.pick(each // 2)) for each in (count - 1, count))
    middle = _numpy.mean(_ops.stack([low, high], 0), 0)
    return ranked.finish(_ops.select(count % 2 == 1, low, middle))


def _quantile(
    skips_nan: bool,
    whole: int,
    a: Tensor,
    q: Any,
    axis: Any = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Tensor:
    roundings: dict[str, Any] = {"lower": np.floor, "higher": np.ceil, "nearest": np.rint}
    require(method in ("linear", "midpoint", *roundings), f"the method {method!r} cannot be traced")
    require(a.dtype.kind in "iuf", f"{a.dtype} has no quantiles")
    is_weak, given = _build.is_weak(q), _build.to_tensor(q)
    share = _numpy.to_inexact(given).ravel() / whole
    is_outside = ~((share >= 0) & (share <= 1))
    share = _numpy.refuse(share, is_outside, "quantile", f"q must be between 0 and {whole}")
    ranked = _Ranked(a, axis, keepdims, skips_nan)
    place = astype(ranked.count - 1, share.dtype) * share
    if method in roundings:
        return ranked.finish(ranked.pick(roundings[method](place)), given.shape)
    is_end = method == "linear" and whole == 1 and given.dtype.kind != "f"
    if is_end:
        return ranked.finish(ranked.pick(place), given.shape)
    below = _ops.floor(place)
    low, high = ranked.pick(below), ranked.pick(_numpy.minimum(below + 1, ranked.count - 1))
    weight = place - below if method == "linear" else _ops.sign(place - below) / 2
    rest, dtype = 1 - weight, _numpy.to_inexact(a).dtype if is_weak else weight.dtype
    weight, rest, gap = astype(weight, dtype), astype(rest, dtype), high - low
    values = _ops.select(weight < 0.5, low + gap * weight, high - gap * rest)
    return ranked.finish(values, given.shape)


@implements("cov")
def cov(
    m: Tensor,
    y: Tensor | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: Any = None,
    *,
    dtype: Any = None,
) -> Tensor:
    parts = [atleast_2d(x) if rowvar or x.ndim < 2 else x.T for x in (m, y) if x is not None]
    x = _numpy.concatenate(parts)
    require(x.ndim == 2, "np.cov takes vectors or matrices")
    x = astype(x, dtype or np.result_type(x.dtype, float))
    x = x - average(x, 1, keepdims=True)
    count = _numpy.maximum(x.shape[1] - (int(not bias) if ddof is None else ddof), 0)
    result = astype((x @ x.conj().T) * (1 / count), x.dtype)
    return result.squeeze()


@implements("corrcoef")
def corrcoef(x: Tensor, y: Tensor | None = None, rowvar: bool = True, *, dtype: Any = None) -> Any:
    c = cov(x, y, rowvar, dtype=dtype)
    if not c.ndim:
        return c / c
    deviation = np.sqrt(c.diagonal().real)
    return _numpy.by_parts(lambda part: part.clip(-1, 1), c / deviation[:, None] / deviation)


def _add_up(places: Tensor, weights: Tensor | None, size: Any) -> Tensor:
    """A place outside the size counts for nothing."""
    values = _numpy.full(places.shape, 1) if weights is None else weights
    values = _numpy.require_shape(values, places.shape)
    return _ops.scatter(_numpy.full([size], 0, values.dtype), places, values, combiner="sum")


@implements("bincount")
def bincount(x: Tensor, weights: Tensor | None = None, minlength: Any = 0) -> Tensor:
    require(x.ndim == 1 and x.dtype.kind in "biu", "np.bincount takes a vector of integers")
    places = astype(x, int)
    places = _numpy.refuse(places, places < 0, "bincount", "it is negative")
    size = to_size(_numpy.maximum(places.max(initial=-1) + 1, minlength))
    return _add_up(places, None if weights is None else _numpy.cast(weights, float, "safe"), size)


def _find_edges(x: Tensor, bins: Any, limits: Any, dtype: Any = None) -> Tensor:
    require(not isinstance(bins, str), "the number of bins must be given")
    if np.ndim(bins):
        edges = _build.to_tensor(bins)
        is_falling = (edges[:-1] > edges[1:]).any()
        return _numpy.refuse(edges, is_falling, "histogram", "the bins must rise")
    require(operator.index(bins) > 0, "the number of bins must be positive")
    ends = (x.min(), x.max()) if limits is None else limits
    dtype = dtype or _numpy.promote(_numpy.to_inexact(x), *ends)[0].dtype
    low, high, _ = _numpy.promote(*ends, 0.0)
    is_bad = ~(np.isfinite(low) & np.isfinite(high) & (low <= high))
    low = _numpy.refuse(low, is_bad, "histogram", "the range must be finite, and rise")
    margin = astype(low == high, low.dtype) / 2
    return linspace(low - margin, high + margin, bins + 1, dtype=dtype)


def _find_bins(x: Tensor, edges: Tensor, is_even: bool = False) -> Tensor:
    """The last bin has both its edges."""
    if not is_even:
        return searchsorted(edges, x, "right") - 1 - (x == edges[-1])
    x, last = astype(x, edges.dtype), len(edges) - 2
    share = (x - edges[0]) / (edges[-1] - edges[0])
    guess = astype(astype(share, float) * (last + 1), int).clip(0, last)
    # Rounding may have moved an element that is near an edge.
    guess = guess - (x < _ops.gather(edges, guess, 0))
    guess = guess + ((x >= _ops.gather(edges, guess + 1, 0)) & (guess < last))
    return _ops.select((x >= edges[0]) & (x <= edges[-1]), guess, -1)


@implements("histogram_bin_edges")
def histogram_bin_edges(a: Tensor, bins: Any = 10, range: Any = None) -> Tensor:
    return _find_edges(a, bins, range)


@implements("histogram")
def histogram(
    a: Tensor,
    bins: Any = 10,
    range: Any = None,
    density: Any = None,
    weights: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    edges = _find_edges(a, bins, range)
    weights = None if weights is None else _numpy.require_shape(weights, a.shape).ravel()
    places = _find_bins(a.ravel(), edges, is_even=not np.ndim(bins))
    counts = _add_up(places, weights, edges.shape[0] - 1)
    if density:
        counts = counts / astype(edges[1:] - edges[:-1], float) / counts.sum()
    return counts, edges


@implements("histogram2d")
def histogram2d(
    x: Tensor, y: Tensor, bins: Any = 10, range: Any = None, *, weights: Tensor | None = None
) -> tuple[Tensor, ...]:
    is_pair = hasattr(bins, "__len__") and len(bins) == 2
    values = _numpy.promote(x, y)
    choices = zip(values, bins if is_pair else [bins] * 2, [None] * 2 if range is None else range)
    edges = [
        _find_edges(v, count, ends, None if ends is None else float) for v, count, ends in choices
    ]
    (rows, columns), (height, width) = map(_find_bins, values, edges), (len(e) - 1 for e in edges)
    places = _numpy.where((columns >= 0) & (columns < width), rows * width + columns, -1)
    counts = _add_up(places, None if weights is None else astype(weights, float), height * width)
    return astype(counts, float).reshape(height, width), *edges


@implements("digitize")
def digitize(x: Tensor, bins: Tensor, right: bool = False) -> Tensor:
    side = "left" if right else "right"
    rises, falls = (bins[1:] >= bins[:-1]).all(), (bins[1:] <= bins[:-1]).all()
    places = searchsorted(_ops.select(rises, bins, bins[::-1]), x, side)
    places = _ops.select(rises, places, bins.shape[0] - places)
    return _numpy.refuse(places, ~(rises | falls), "digitize", "the bins must rise or fall")


define(
    {
        "median": partial(_median, False),
        "nanmedian": partial(_median, True),
        "quantile": partial(_quantile, False, 1),
        "nanquantile": partial(_quantile, True, 1),
        "percentile": partial(_quantile, False, 100),
        "nanpercentile": partial(_quantile, True, 100),
    }
)
