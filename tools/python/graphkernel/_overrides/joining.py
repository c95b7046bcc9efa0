"""Arrays that are made of others: joined, repeated or padded."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from .. import _build, _graph, _numpy, _ops
from .._lengths import to_shape, to_size
from .._numpy import astype
from .._tensor import Tensor
from .creation import arange
from .registry import along, fail, flatten_unless, implements, require, tensors, to_axis
from .shapes import atleast_1d, atleast_2d, atleast_3d, moveaxis
from .sorting import searchsorted


def _unify(arrays: Any, dtype: Any) -> list[Tensor]:
    parts = tensors(arrays)
    return parts if dtype is None else [_numpy.cast(x, dtype, "same_kind") for x in parts]


@implements("concatenate concat")
def concatenate(arrays: Any, axis: Any = 0, *, dtype: Any = None) -> Tensor:
    parts = _unify(arrays, dtype)
    if axis is None:
        parts, axis = [x.ravel() for x in parts], 0
    return _numpy.concatenate(parts, to_axis(axis, parts[0].ndim))


@implements("stack")
def stack(arrays: Any, axis: int = 0, *, dtype: Any = None) -> Tensor:
    return _numpy.stack(_unify(arrays, dtype), axis)


@implements("vstack row_stack")
def vstack(tup: Any, *, dtype: Any = None) -> Tensor:
    return concatenate(map(atleast_2d, tup), 0, dtype=dtype)


@implements("hstack")
def hstack(tup: Any, *, dtype: Any = None) -> Tensor:
    parts = [atleast_1d(x) for x in tup]
    return concatenate(parts, int(parts[0].ndim > 1), dtype=dtype)


@implements("dstack")
def dstack(tup: Any) -> Tensor:
    return concatenate(map(atleast_3d, tup), 2)


@implements("column_stack")
def column_stack(tup: Any) -> Tensor:
    return concatenate([x if x.ndim > 1 else x.reshape(-1, 1) for x in tensors(tup)], 1)


@implements("block")
def block(arrays: Any) -> Tensor:
    def measure(part: Any) -> tuple[int, int]:
        """The depth of the lists, and the highest rank within them."""
        if not isinstance(part, list):
            return 0, _build.to_tensor(part).ndim
        depths, ranks = zip(*map(measure, part))
        require(len(set(depths)) == 1, "the lists of np.block differ in depth")
        return depths[0] + 1, max(ranks)

    def join(part: Any, depth: int) -> Tensor:
        if depth:
            return concatenate([join(each, depth - 1) for each in part], -depth)
        x = _build.to_tensor(part)
        return x[(None,) * (rank - x.ndim)]

    rank = max(measure(arrays))
    return join(arrays, measure(arrays)[0])


class Joiner:
    """`np.r_` or `np.c_`."""

    def __init__(self, original: Any) -> None:
        self._original = original

    def __getitem__(self, key: Any) -> Any:
        if not _build.holds_traced(key, (Tensor, _graph.Size)):
            return self._original[key]
        items = key if isinstance(key, tuple) else (key,)
        parts = _numpy.promote(*[np.r_[x] if isinstance(x, slice) else x for x in items])
        if self._original is np.r_:
            return concatenate(map(atleast_1d, parts))._clone()
        return concatenate([x if x.ndim > 1 else x.reshape(-1, 1) for x in parts], -1)._clone()


@implements("append")
def append(arr: Any, values: Any, axis: Any = None) -> Tensor:
    return concatenate([arr, values], axis)


@implements("insert")
def insert(arr: Tensor, obj: Any, values: Any, axis: Any = None) -> Tensor:
    x, axis = flatten_unless(arr, axis)
    new = _numpy.convert(values, x.dtype)
    if np.ndim(obj):
        size, places = operator.index(x.shape[axis]), np.asarray(obj)
        require(len(places) > 1, "give np.insert a single place as a number")
        order = np.insert(np.arange(size), places, size + np.arange(len(places)))
        shape = [len(places) if at == axis else n for at, n in enumerate(x.shape)]
        return _ops.take(_ops.concat([x, _numpy.fit(new, shape)], axis), order, axis)
    place = operator.index(obj)
    require(not place or abs(place) <= operator.index(x.shape[axis]), f"{place} is out of range")
    new = moveaxis(new[(None,) * (x.ndim - new.ndim)], 0, axis)
    new = _numpy.fit(new, [new.shape[at] if at == axis else n for at, n in enumerate(x.shape)])
    return _ops.concat([x[along(axis, np.s_[:place])], new, x[along(axis, np.s_[place:])]], axis)


@implements("delete")
def delete(arr: Tensor, obj: Any, axis: Any = None) -> Tensor:
    x, axis = flatten_unless(arr, axis)
    if x._sizes[axis] is not None and not _build.holds_traced(obj):
        return _ops.take(x, np.delete(np.arange(x.shape[axis]), obj), axis)
    is_kept = _numpy.full(x.shape[axis], True)
    is_kept[obj] = False
    return x[along(axis, is_kept)]


@implements("tile")
def tile(A: Tensor, reps: Any) -> Tensor:
    counts = to_shape(reps)
    x = A[(None,) * (len(counts) - A.ndim)]
    return _ops.tile(x, [1] * (x.ndim - len(counts)) + counts)


@implements("repeat")
def repeat(a: Tensor, repeats: Any, axis: Any = None) -> Tensor:
    x, axis = flatten_unless(a, axis)
    shape = list(x.shape)
    if not np.ndim(repeats):
        count = to_size(repeats)
        copies = _numpy.fit(
            x[along(axis + 1, None)], [*shape[: axis + 1], count, *shape[axis + 1 :]]
        )
        shape[axis] *= count
        return _ops.reshape(copies, shape)
    if type(shape[axis]) is int and not _build.holds_traced(repeats):
        return _ops.take(x, np.repeat(np.arange(shape[axis]), repeats), axis)
    counts = _numpy.fit(_numpy.cast(_build.to_tensor(repeats), int, "safe"), [shape[axis]])
    counts = _numpy.refuse(counts, counts < 0, "repeat", "a count is negative")
    return _ops.take(x, searchsorted(counts.cumsum(), arange(counts.sum()), "right"), axis)


@implements("resize")
def resize(a: Tensor, new_shape: Any) -> Tensor:
    places = arange(_numpy.full(to_shape(new_shape), 0).size) % a.size
    return _ops.gather(a.ravel(), places, 0).reshape(new_shape)


def _pad_axis(x: Tensor, axis: int, widths: list[Any], mode: str, values: Any) -> Tensor:
    low, high = ([n if at == axis else 0 for at in range(x.ndim)] for n in widths)
    is_static = all(type(n) is int for n in widths)
    require(all(type(n) is not int or n >= 0 for n in widths), "a width cannot be negative")
    if mode in ("edge", "reflect", "wrap"):
        require(x._sizes[axis] != 0, "an empty axis can be padded only with constants")
        return _ops.extend(x, mode, low, high)
    if mode == "symmetric":
        size = x.shape[axis]
        places = arange(-widths[0], size + widths[1]) % (2 * size)
        return _ops.gather(x, _numpy.minimum(places, 2 * size - 1 - places), axis)
    if mode == "constant":
        ends = [_numpy.convert(value, x.dtype) for value in values]
        if is_static and values[0] is values[1]:
            return _ops.pad(x, ends[0], low, high)
    elif mode in ("maximum", "minimum", "mean", "median"):
        end = getattr(np, mode.removesuffix("imum"))(x, axis, keepdims=True)
        ends = [astype(np.round(end) if x.dtype.kind in "iu" else end, x.dtype)] * 2
    else:
        fail(f"np.pad cannot be traced in the mode {mode!r}")
    shapes = [[n if at == axis else size for at, size in enumerate(x.shape)] for n in widths]
    return _ops.concat([_numpy.fit(ends[0], shapes[0]), x, _numpy.fit(ends[1], shapes[1])], axis)


def _to_pairs(values: Any, rank: int) -> list[Any]:
    """One for both ends of each axis."""
    rows = [_build.listed(row) for row in _build.listed(values)]
    if all(not np.ndim(row) for row in _build.listed(values)):
        rows = [_build.listed(values)]
    pairs = [row * 2 if len(row) == 1 else row for row in rows * (rank if len(rows) == 1 else 1)]
    require([len(pair) for pair in pairs] == [2] * rank, f"np.pad needs {rank} pairs, or one")
    return pairs


@implements("pad")
def pad(
    array: Tensor, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0
) -> Tensor:
    require(not isinstance(pad_width, dict), "give np.pad its widths as pairs")
    pairs = zip(_to_pairs(pad_width, array.ndim), _to_pairs(constant_values, array.ndim))
    for axis, (widths, values) in enumerate(pairs):
        if any(type(n) is not int or n for n in to_shape(widths)):
            array = _pad_axis(array, axis, to_shape(widths), mode, values)
    return array


@implements("kron")
def kron(a: Tensor, b: Tensor) -> Tensor:
    rank = max(a.ndim, b.ndim)
    x, y = (each[(None,) * (rank - each.ndim)] for each in (a, b))
    product = x[(slice(None), None) * rank] * y[(None, slice(None)) * rank]
    return product.reshape([m * n for m, n in zip(x.shape, y.shape)])
