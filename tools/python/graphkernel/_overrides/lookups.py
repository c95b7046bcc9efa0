"""Reading and writing elements by their places, or by conditions."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from .. import _build, _indexing, _numpy, _ops
from .._lengths import to_shape
from .._numpy import astype
from .._tensor import Tensor
from . import calls
from .creation import arange
from .registry import (
    along,
    define,
    flatten_unless,
    implements,
    require,
    require_tensor,
    spread,
    tensors,
    to_axis,
)
from .shapes import moveaxis


@implements("nonzero")
def nonzero(a: Tensor) -> tuple[Tensor, ...]:
    require(a.ndim, "np.nonzero needs an axis")
    return tuple(_indexing.list_nonzero(a))


@implements("where", as_is=True)
def where(condition: Tensor, *choices: Any) -> Any:
    return _numpy.where(condition, *choices) if choices else nonzero(condition)


def _limit(places: Tensor, size: Any, mode: str) -> Tensor:
    require(mode in ("raise", "wrap", "clip"), "'mode' must be raise, wrap or clip")
    places = _numpy.cast(places, int, "same_kind")
    return (
        places % size if mode == "wrap" else places.clip(0, size - 1) if mode == "clip" else places
    )


@implements("take")
def take(a: Tensor, indices: Tensor, axis: Any = None, *, mode: str = "raise") -> Tensor:
    x, axis = flatten_unless(a, axis)
    return _numpy.take(x, _limit(indices, x.shape[axis], mode), axis)


@implements("choose")
def choose(a: Tensor, choices: Any, *, mode: str = "raise") -> Tensor:
    result, *others = _numpy.promote(*choices)
    places = _ops.check_index(_limit(a, len(choices), mode), [len(choices)], origin="choose")
    result = _ops.select(places == 0, result, result)
    for place, choice in enumerate(others, 1):
        result = _ops.select(places == place, choice, result)
    return result


@implements("select", as_is=True)
def select(condlist: Any, choicelist: Any, default: Any = 0) -> Tensor:
    *choices, result = _numpy.promote(*choicelist, default)
    for condition, choice in reversed(list(zip(tensors(condlist), choices, strict=True))):
        result = _ops.select(condition, choice, result)
    return result._clone(is_array=True)


@implements("piecewise")
def piecewise(x: Tensor, condlist: Any, funclist: Any) -> Tensor:
    conditions = [astype(each, bool) for each in tensors(condlist)]
    require(all(each.ndim == x.ndim for each in conditions), "give np.piecewise a list of masks")
    if len(funclist) == len(conditions) + 1:
        conditions.append(~_numpy.stack(conditions).any(0))
    result = _numpy.full(x.shape, 0, x.dtype)
    for condition, piece in zip(conditions, funclist, strict=True):
        result[condition] = piece(x[condition]) if callable(piece) else piece
    return result


@implements("compress")
def compress(condition: Tensor, a: Tensor, axis: Any = None) -> Tensor:
    x, axis = flatten_unless(a, axis)
    (places,) = nonzero(condition)
    return x[along(axis, places)]


@implements("unravel_index")
def unravel_index(indices: Tensor, shape: Any) -> tuple[Tensor, ...]:
    sizes = to_shape(shape)
    places = astype(_ops.check_index(indices, [math.prod(sizes)], origin="unravel_index"), int)
    return tuple(places // math.prod(sizes[at + 1 :]) % size for at, size in enumerate(sizes))


@implements("ravel_multi_index")
def ravel_multi_index(multi_index: Any, dims: Any, mode: str = "raise") -> Tensor:
    total = _build.to_tensor(0)
    for places, size in zip(tensors(multi_index), to_shape(dims), strict=True):
        checked = _ops.check_index(_limit(places, size, mode), [size], origin="ravel_multi_index")
        total = total * size + checked
    return total


@implements("ix_")
def ix_(*args: Tensor) -> tuple[Tensor, ...]:
    vectors = [nonzero(x)[0] if x.dtype == bool else x for x in args]
    require(all(x.ndim == 1 for x in args), "np.ix_ takes vectors")
    return tuple(spread(x[(None,) * at], at, len(args)) for at, x in enumerate(vectors))


@implements("apply_along_axis")
def apply_along_axis(func1d: Any, axis: int, arr: Tensor, *args: Any) -> Tensor:
    axis = to_axis(axis, arr.ndim)
    rows = moveaxis(arr, axis, -1)
    shape = [operator.index(size) for size in rows.shape[:-1]]
    results = tensors(func1d(rows[place], *args) for place in np.ndindex(*shape))
    first = results[0]
    joined = _numpy.stack([astype(x, first.dtype) for x in results]).reshape(*shape, *first.shape)
    return moveaxis(joined, range(len(shape), joined.ndim), range(axis, axis + first.ndim))


# Writing.


def _cycle(values: Any, count: Any, dtype: Any) -> Tensor:
    flat = _numpy.convert(values, dtype).ravel()
    return flat[arange(count) % flat.shape[0]]


@implements("put")
def put(a: Any, ind: Tensor, v: Any, mode: str = "raise") -> None:
    flat, places = require_tensor(a).flatten(), ind.ravel()
    flat[_limit(places, a.size, mode)] = _cycle(v, places.size, a.dtype)
    a[...] = flat.reshape(a.shape)


@implements("put_along_axis")
def put_along_axis(arr: Any, indices: Tensor, values: Any, axis: int) -> None:
    x = require_tensor(arr)
    require(indices.ndim == x.ndim, "the indices and the array differ in rank")
    key = list(ix_(*map(arange, x.shape)))
    key[axis] = indices
    x[tuple(key)] = values


@implements("putmask")
def putmask(a: Any, mask: Tensor, values: Any) -> None:
    new = _cycle(values, require_tensor(a).size, a.dtype).reshape(a.shape)
    a[...] = _numpy.where(mask.reshape(a.shape), new, a)


@implements("place")
def place(arr: Any, mask: Tensor, vals: Any) -> None:
    put(arr, nonzero(mask.reshape(require_tensor(arr).size))[0], vals)


@implements("copyto")
def copyto(dst: Any, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    value = _numpy.promote(src, require_tensor(dst))[0] if _build.is_weak(src) else src
    calls.store(dst, _build.to_tensor(value), casting, where)


@implements("fill_diagonal")
def fill_diagonal(a: Any, val: Any) -> None:
    require(require_tensor(a).ndim == 2, "np.fill_diagonal can be traced only on a matrix")
    places = arange(a.diagonal().shape[0])
    if np.ndim(val):
        a[places, places] = _cycle(val, places.size, a.dtype)
    else:
        a[arange(a.shape[0])[:, None] == arange(a.shape[1])] = val


define(
    {
        "take_along_axis": lambda a, indices, axis=-1: _numpy.take_along_axis(a, indices, axis),
        "flatnonzero": lambda a: nonzero(a.ravel())[0],
        "argwhere": lambda a: _numpy.stack(nonzero(a), 1),
        "extract": lambda condition, arr: compress(condition.ravel(), *tensors([arr])),
        "diag_indices_from": lambda a: np.diag_indices(_numpy.same_size(*a.shape)),
        "triu_indices_from": lambda a, k=0: np.triu_indices(len(a), k, len(a.T)),
        "tril_indices_from": lambda a, k=0: np.tril_indices(len(a), k, len(a.T)),
    }
)
