"""The same elements in another arrangement, mostly as views."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .. import _build, _numpy, _ops
from .._graph import smaller
from .._lengths import to_shape
from .._tensor import Tensor, View
from .creation import arange, asarray
from .registry import along, define, fail, flatten_unless, implements, require, to_axes, to_axis


def _is_fortran(x: Tensor, order: Any) -> bool:
    if order not in ("C", "F", None) and x.ndim > 1:
        fail(f"the order '{order}' depends on strides, which a trace lacks")
    return bool(order == "F")


@implements("reshape", as_is=True)
def reshape(a: Tensor, shape: Any = None, order: Any = "C", *, newshape: Any = None) -> Tensor:
    sizes = to_shape(newshape if shape is None else shape)
    if _is_fortran(a, order):
        return _numpy.reshape(a.T, sizes[::-1]).T
    return _numpy.reshape(a, sizes)


@implements("ravel", as_is=True)
def ravel(a: Tensor, order: Any = "C") -> Tensor:
    return _numpy.ravel(a.T if _is_fortran(a, order) else a)


@implements("moveaxis", as_is=True)
def moveaxis(a: Tensor, source: Any, destination: Any) -> Tensor:
    sources, places = to_axes(source, a.ndim), to_axes(destination, a.ndim)
    order = [axis for axis in range(a.ndim) if axis not in sources]
    for place, axis in sorted(zip(places, sources, strict=True)):
        order.insert(place, axis)
    return _numpy.transpose(a, order)


@implements("swapaxes", as_is=True)
def swapaxes(a: Tensor, axis1: int, axis2: int) -> Tensor:
    order, first, second = list(range(a.ndim)), to_axis(axis1, a.ndim), to_axis(axis2, a.ndim)
    order[first], order[second] = second, first
    return _numpy.transpose(a, order)


@implements("rollaxis", as_is=True)
def rollaxis(a: Tensor, axis: int, start: int = 0) -> Tensor:
    axis, start = to_axis(axis, a.ndim), start + a.ndim * (start < 0)
    return moveaxis(a, axis, start - (axis < start))


@implements("flip", as_is=True)
def flip(m: Tensor, axis: Any = None) -> Tensor:
    axes = to_axes(axis, m.ndim)
    return m[tuple(slice(None, None, -1 if each in axes else 1) for each in range(m.ndim))]


@implements("rot90", as_is=True)
def rot90(m: Tensor, k: int = 1, axes: Any = (0, 1)) -> Tensor:
    first, second = to_axes(axes, m.ndim)
    for _ in range(k % 4):
        m = swapaxes(flip(m, second), first, second)
    return m[...]


def _read_only(x: Tensor, read: Callable[[Tensor], Tensor]) -> Tensor:
    return read(x)._as_view(View(x, read))


@implements("broadcast_to", as_is=True)
def broadcast_to(array: Tensor, shape: Any) -> Tensor:
    sizes = to_shape(shape)
    return _read_only(asarray(array), lambda x: _ops.broadcast_to(x, sizes))


@implements("broadcast_arrays", as_is=True)
def broadcast_arrays(*args: Tensor) -> tuple[Tensor, ...]:
    shape = _numpy.broadcast(args)[0].shape
    return tuple(broadcast_to(x, shape) for x in args)


@implements("diagonal", as_is=True)
def diagonal(a: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    row, column = max(-offset, 0), max(offset, 0)

    def read(x: Tensor) -> Tensor:
        x = moveaxis(x, (axis1, axis2), (-2, -1))[..., row:, column:]
        places = arange(x[..., : x.shape[-1], :].shape[-2])
        return x[..., places, places]

    return _read_only(a, read)


@implements("lib.stride_tricks.sliding_window_view", as_is=True)
def sliding_window_view(x: Tensor, window_shape: Any, axis: Any = None) -> Tensor:
    axes = [to_axis(a, x.ndim) for a in (range(x.ndim) if axis is None else _build.listed(axis))]

    def read(x: Tensor) -> Tensor:
        for place, size in zip(axes, _build.listed(window_shape), strict=True):
            size = operator.index(size)
            if x._sizes[place] is None:
                is_short = _build.to_tensor(x.shape[place]) < size
                x = _numpy.refuse(x, is_short, "windows", "the window is larger than the axis")
            else:
                require(size <= x.shape[place], "the window is larger than the axis")
            x = moveaxis(_ops.windows(x, place, size, 1, 1), place + 1, -1)
        return x

    return _read_only(x, read)


def _at_least(keys: list[tuple[Any, ...]], *arys: Any) -> Any:
    """There is an index for each rank that is too low."""
    arrays = [asarray(x) if isinstance(x, Tensor) else _to_array(x) for x in arys]
    results = tuple(x[keys[x.ndim]] if x.ndim < len(keys) else x for x in arrays)
    return results[0] if len(results) == 1 else results


def _to_array(x: Any) -> Any:
    return asarray(_build.to_tensor(x)) if _build.holds_traced(x) else np.asarray(x)


atleast_1d = partial(_at_least, [(None,)])
atleast_2d = partial(_at_least, [(None, None), (None,)])
atleast_3d = partial(_at_least, [(None, None, None), (None, ..., None), (..., None)])


@implements("array_split", as_is=True)
def array_split(ary: Tensor, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    axis = to_axis(axis, ary.ndim)
    if np.ndim(indices_or_sections):
        cuts = list(indices_or_sections)
    else:
        count, size = operator.index(indices_or_sections), ary.shape[axis]
        require(count > 0, "the number of sections must be positive")
        short = size // count
        cuts = [part * short + smaller(part, size - short * count) for part in range(1, count)]
    return [ary[along(axis, slice(*span))] for span in zip([0, *cuts], [*cuts, None])]


@implements("split", as_is=True)
def split(ary: Tensor, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    parts = array_split(ary, indices_or_sections, axis)
    if np.ndim(indices_or_sections):
        return parts
    if ary._sizes[axis] is not None:
        require(ary.shape[axis] % len(parts) == 0, "np.split cannot make equal sections")
        return parts
    shape = _numpy.require_shape(parts[-1], parts[0].shape).shape
    return [part.reshape(shape)._as_view_of(ary) for part in parts]


@implements("roll")
def roll(a: Tensor, shift: Any, axis: Any = None) -> Tensor:
    if axis is None:
        return roll(a.ravel(), shift, 0).reshape(a.shape)
    shifts, axes = _build.listed(shift), _build.listed(axis)
    shifts = shifts * len(axes) if len(shifts) == 1 else shifts
    for step, place in zip(shifts, axes * len(shifts) if len(axes) == 1 else axes, strict=True):
        x, place = flatten_unless(a, place)
        size = x.shape[place]
        if type(size) is not int or _build.holds_traced(step):
            a = _ops.gather(
                x,
                (arange(size) - _numpy.cast(_build.to_tensor(step), int, "same_kind")) % size,
                place,
            )
        elif size and (cut := -operator.index(step) % size):
            a = _ops.concat([x[along(place, np.s_[cut:])], x[along(place, np.s_[:cut])]], place)
    return a


define(
    {
        "shape": lambda a: a.shape,
        "ndim": lambda a: a.ndim,
        "size": lambda a, axis=None: a.size if axis is None else a.shape[axis],
        "transpose permute_dims": lambda a, axes=None: _numpy.transpose(a, axes),
        "matrix_transpose linalg.matrix_transpose": lambda x: swapaxes(x, -1, -2),
        "squeeze": lambda a, axis=None: _numpy.squeeze(a, axis),
        "expand_dims": lambda a, axis: _numpy.expand_dims(a, axis),
        "fliplr": lambda m: flip(m, 1),
        "flipud": lambda m: flip(m, 0),
        "atleast_1d": atleast_1d,
        "atleast_2d": atleast_2d,
        "atleast_3d": atleast_3d,
        "linalg.diagonal": lambda x, offset=0: diagonal(x, offset, -2, -1),
        "hsplit": lambda a, indices_or_sections: split(a, indices_or_sections, int(a.ndim > 1)),
        "vsplit": lambda a, indices_or_sections: split(a, indices_or_sections, 0),
        "dsplit": lambda a, indices_or_sections: split(a, indices_or_sections, 2),
        "unstack": lambda x, axis=0: tuple(moveaxis(x, axis, 0)),
    },
    as_is=True,
)
