"""Sorting, searching and sets."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _numpy, _ops
from .._tensor import Tensor
from .creation import arange
from .registry import define, flatten_unless, implements, require, tensors

# A search of a dynamic length takes the steps that the longest would.
_MOST_BITS = 40


@implements("lexsort")
def lexsort(keys: Any, axis: int = -1) -> Tensor:
    first, *others = tensors(keys)
    order = _numpy.argsort(first, axis)
    for key in others:
        moves = _numpy.argsort(_numpy.take_along_axis(key, order, axis), axis)
        order = _numpy.take_along_axis(order, moves, axis)
    return order


def _precedes(x: Tensor, y: Tensor) -> Tensor:
    """NaN comes last."""
    return (x < y) | ((y != y) & (x == x)) if x.dtype.kind == "f" else x < y


@implements("searchsorted")
def searchsorted(a: Tensor, v: Tensor, side: str = "left", sorter: Tensor | None = None) -> Tensor:
    require(a.ndim == 1, "np.searchsorted searches a vector")
    require(side in ("left", "right"), "'side' must be left or right")
    table, values = _numpy.promote(a if sorter is None else a[sorter], v)
    size, count = table._sizes[0], _numpy.full(values.shape, 0)
    for bit in reversed(range(_MOST_BITS if size is None else size.bit_length())):
        more = count + 2**bit
        last = _ops.gather(table, more - 1, 0)
        is_before = _precedes(last, values) if side == "left" else ~_precedes(values, last)
        count = _ops.select(is_before & (more <= table.shape[0]), more, count)
    return count


@implements("unique")
def unique(
    ar: Tensor,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Any = None,
) -> Any:
    x, place = flatten_unless(ar, axis)
    values, indices, inverse, counts = _ops.unique(x, place, sorted=True)
    if axis is not None and x.ndim > 1 and x.dtype.kind == "f":
        # Slices with NaN are all distinct to NumPy.
        fault = (x != x).any()
        values, indices, inverse, counts = (
            _numpy.refuse(each, fault, "unique", "it is NaN")
            for each in (values, indices, inverse, counts)
        )
    results = [values, *[indices] * return_index]
    results += [inverse.reshape(ar.shape) if axis is None else inverse] * return_inverse
    results += [counts] * return_counts
    return tuple(results) if len(results) > 1 else values


@implements("isin")
def isin(
    element: Tensor, test_elements: Tensor, assume_unique: bool = False, invert: bool = False
) -> Tensor:
    table = test_elements.ravel()
    if (size := table._sizes[0]) is not None and size <= 32:
        found = (element[..., None] == table).any(-1)
    else:
        table = _numpy.sort(table)
        places = searchsorted(table, element)
        found = (_ops.gather(table, places, 0) == element) & (places < table.shape[0])
    return ~found if invert else found


@implements("union1d")
def union1d(ar1: Tensor, ar2: Tensor) -> Any:
    return unique(_numpy.concatenate([ar1.ravel(), ar2.ravel()]))


@implements("intersect1d")
def intersect1d(ar1: Tensor, ar2: Tensor) -> Any:
    values = unique(_numpy.promote(ar1, ar2)[0])
    return values[isin(values, ar2)]


@implements("setdiff1d")
def setdiff1d(ar1: Tensor, ar2: Tensor) -> Any:
    values = unique(ar1)
    return values[~isin(values, ar2)]


@implements("setxor1d")
def setxor1d(ar1: Tensor, ar2: Tensor) -> Tensor:
    return _numpy.sort(_numpy.concatenate([setdiff1d(ar1, ar2), setdiff1d(ar2, ar1)]))


@implements("trim_zeros", as_is=True)
def trim_zeros(filt: Tensor, trim: str = "fb") -> Tensor:
    require(filt.ndim == 1, "np.trim_zeros can be traced only on a vector")
    size = filt.shape[0]
    places, is_kept = arange(size), filt != 0
    start = places.min(initial=size, where=is_kept) if "f" in trim.lower() else None
    stop = places.max(initial=-1, where=is_kept) + 1 if "b" in trim.lower() else None
    return filt[start:stop]


define(
    {
        "sort": lambda a, axis=-1, kind=None, *, stable=None: _numpy.sort(a, axis),
        "argsort": lambda a, axis=-1, kind=None, *, stable=None: _numpy.argsort(a, axis),
        # NumPy leaves the order within each part open.
        "partition": lambda a, kth, axis=-1: _numpy.sort(a, axis),
        "argpartition": lambda a, kth, axis=-1: _numpy.argsort(a, axis),
        "in1d": lambda a, ar2, invert=False: np.isin(a.ravel(), ar2, invert=invert),
    }
)
