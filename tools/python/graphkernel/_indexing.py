"""NumPy's indexing: by integers, slices, arrays of integers and masks, to read and to write."""

from __future__ import annotations

import operator
from functools import partial
from typing import Any, Literal

import numpy as np

from . import _build, _graph, _numpy, _ops
from ._graph import Size, count_steps, larger, smaller
from ._lengths import to_size
from ._native import OutOfRange
from ._numbers import Number
from ._tensor import Binary, Tensor, View

Combiner = Literal["sum", "product", "max", "min"]

# gk.strided_slice clamps a bound, so this is an open one.
_FAR = 2**62
_WHOLE = 0, _FAR, 1
# A slice of up to this share of an axis is written by a scatter, which can work in place.
_SMALL_SHARE = 1 / 16
_COMBINE: dict[Combiner, Binary] = {
    "sum": operator.add,
    "product": operator.mul,
    "max": _ops.max,
    "min": _ops.min,
}


def _get_bounds(key: slice) -> tuple[Any, ...]:
    step = 1 if key.step is None else operator.index(key.step)
    if not step:
        raise _graph.current().error("the step of a slice cannot be 0")
    defaults = _WHOLE if step > 0 else (-1, -_FAR, -1)
    bounds = [
        default if bound is None else to_size(bound)
        for bound, default in zip((key.start, key.stop, step), defaults)
    ]
    return tuple(max(-_FAR, min(x, _FAR)) if type(x) is int else x for x in bounds)


def _is_static(bounds: tuple[Any, ...]) -> bool:
    return all(type(bound) is int for bound in bounds)


def _is_whole(bounds: tuple[Any, ...]) -> bool:
    return _is_static(bounds) and bounds == _WHOLE


def _locate(bounds: tuple[Any, ...], size: Any) -> tuple[Any, Any]:
    """The first place of a slice, and the count of its places."""
    if _is_static((*bounds, size)):
        places = range(size)[slice(*bounds)]
        return places.start, len(places)
    step, low = bounds[2], -(bounds[2] < 0)
    start, stop = (
        smaller(larger(bound + size * smaller(larger(-1 * bound, 0), 1), low), size + low)
        for bound in bounds[:2]
    )
    return larger(start, 0), count_steps(start, stop, step)


def _slice(x: Tensor, bounds: list[tuple[Any, ...]]) -> Tensor:
    if all(map(_is_whole, bounds)):
        return x
    if all(map(_is_static, bounds)) and None not in x._sizes:
        return _ops.strided_slice(x, *zip(*bounds))._clone()
    spans = [(0, n) if _is_whole(each) else _locate(each, n) for each, n in zip(bounds, x.shape)]
    starts, sizes = zip(*spans)
    return _ops.slice(x, starts, sizes, [each[2] for each in bounds])._clone()


def _slice_axis(x: Tensor, axis: int, bounds: tuple[Any, ...]) -> Tensor:
    return _slice(x, [bounds if each == axis else _WHOLE for each in range(x.ndim)])


def _scatter(
    x: Tensor, coordinates: list[Tensor], value: Tensor, combiner: Combiner | None = None
) -> Tensor:
    """Touches only the places that it writes. The coordinates are not negative."""
    places = _build.to_tensor(0)
    for coordinate, size in zip(coordinates, x.shape):
        places = places * size + coordinate
    places = _numpy.fit(places, value.shape).ravel()
    flat = _numpy.by_parts(
        lambda old, new: _ops.scatter(old.ravel(), places, new.ravel(), combiner=combiner), x, value
    )
    return _ops.reshape(flat, x.shape)


def _replace_slice(x: Tensor, bounds: list[tuple[Any, ...]], value: Tensor) -> Tensor:
    axis = next((axis for axis, each in enumerate(bounds) if not _is_whole(each)), None)
    if axis is None or 0 in value._sizes:
        return value if axis is None else x
    rest = [_WHOLE if each == axis else bounds[each] for each in range(x.ndim)]
    value = _replace_slice(_slice_axis(x, axis, bounds[axis]), rest, value)
    (start, count), step = _locate(bounds[axis], x.shape[axis]), bounds[axis][2]
    if step == 1 and _is_static((start, count, *x.shape)):
        parts = [_slice_axis(x, axis, (0, start, 1)), value]
        parts.append(_slice_axis(x, axis, (start + count, _FAR, 1)))
        return _ops.concat([part for part in parts if part._sizes[axis]], axis)
    offsets = _ops.iota([x.shape[axis]], 0, dtype=int) - start
    places = _ops.div(offsets, step)
    is_new = (places * step == offsets) & (places >= 0) & (places < count)
    is_new = _ops.reshape(is_new, [x.shape[axis]] + [1] * (x.ndim - axis - 1))
    return _numpy.fit(_ops.select(is_new, _ops.gather(value, places, axis), x), x.shape)


def list_nonzero(x: Tensor) -> list[Tensor]:
    places = _ops.nonzero(x)
    return [places[axis]._clone() for axis in range(x.ndim)]


def _read_key(key: Any) -> Any:
    """None, `...`, a slice, an int, a tensor, or an array of booleans."""
    if key is None or key is Ellipsis or type(key) is slice:
        return key
    if isinstance(key, Tensor):
        key = key._clone(key._is_array)
    elif isinstance(key, Size) or type(key) is Number or _build.holds_traced(key):
        key = _build.to_tensor(key)
    elif isinstance(key, int | np.integer) and not isinstance(key, bool):
        return int(key)
    elif (array := np.asarray(key)).dtype == bool and array.ndim:
        return array
    elif array.dtype.kind in "iu" or not (array.size or isinstance(key, np.ndarray)):
        key = _build.to_tensor(array if array.size else array.astype(int))._clone(is_array=True)
    if not isinstance(key, Tensor) or key.dtype.kind not in ("biu" if key.ndim else "iu"):
        raise _graph.current().error(
            f"an index must hold integers, slices or masks, but has {key!r}", OutOfRange
        )
    return key


def _is_mask(key: Any) -> bool:
    return isinstance(key, Tensor | np.ndarray) and key.dtype.kind == "b"


def _fit_mask(mask: Any, shape: tuple[Any, ...]) -> Any:
    if any(_is_static(pair) and pair[0] != pair[1] for pair in zip(mask.shape, shape)):
        message = f"a mask of shape {mask.shape} cannot index axes of shape {shape}"
        raise _graph.current().error(message, OutOfRange)
    return mask if _is_static((*mask.shape, *shape)) else _numpy.require_shape(mask, shape)


class _Index:
    """A key, taken apart into a view and the lookups along some axes of that view."""

    def __init__(self, x: Tensor, key: Any) -> None:
        keys = [_read_key(each) for each in (key if isinstance(key, tuple) else (key,))]
        ellipses = sum(each is Ellipsis for each in keys)
        named = [each for each in keys if each is not None and each is not Ellipsis]
        missing = x.ndim - sum(each.ndim if _is_mask(each) else 1 for each in named)
        if ellipses > 1:
            raise _graph.current().error("an index may have only one '...'", OutOfRange)
        if missing < 0:
            message = f"too many indices for a tensor of shape {x.shape}"
            raise _graph.current().error(message, OutOfRange)
        self.has_ellipsis = bool(ellipses)
        self.is_view = all(
            not each._is_array if isinstance(each, Tensor) else not _is_mask(each) for each in named
        )
        self.shape = x.shape
        # A slice of each axis of x.
        self.bounds: list[tuple[Any, ...]] = []
        # For each axis of the view, that of x, or None if it is new.
        self.sources: list[int | None] = []
        self.lookups: dict[int, Tensor] = {}
        for each in keys + [Ellipsis] * (not ellipses):
            for part in [slice(None)] * missing if each is Ellipsis else [each]:
                self._add(part)
        # Beside an array, an integer counts as one. If they stand apart, their axes go first.
        arrays = [at for at, each in enumerate(keys) if type(each) is int or hasattr(each, "dtype")]
        is_together = bool(arrays) and arrays[-1] - arrays[0] < len(arrays)
        self.place = min(self.lookups, default=0) if is_together else 0

    def _add(self, key: Any) -> None:
        axis = len(self.bounds)
        if key is None:
            self.sources.append(None)
        elif type(key) is int:
            size = self.shape[axis]
            if type(size) is int and not -size <= key < size:
                message = f"index {key} is outside axis {axis} of {self.shape}"
                raise _graph.current().error(message, OutOfRange)
            self.bounds.append((key, key + 1 or _FAR, 1))
        elif type(key) is slice:
            self.sources.append(axis)
            self.bounds.append(_get_bounds(key))
        elif _is_mask(key):
            mask = _fit_mask(key, self.shape[axis : axis + key.ndim])
            for places in list_nonzero(mask) if isinstance(mask, Tensor) else mask.nonzero():
                self._add_lookup(_build.to_tensor(places))
        else:
            self._add_lookup(_ops.check_index(key, [self.shape[axis]], from_end=True, origin="[]"))

    def _add_lookup(self, places: Tensor) -> None:
        self.lookups[len(self.sources)] = places
        self._add(slice(None))

    def describe(self) -> object:
        """Equal for two indices only if they give the same view."""
        is_plain = not self.lookups and all(map(_is_static, self.bounds))
        return (self.bounds, self.sources) if is_plain else None

    def keeps_packing(self) -> bool:
        """Whether the view of a row-major array is one too."""
        first = next((axis for axis in self.sources if axis is not None), len(self.bounds))
        steps = [bounds[2] for bounds in self.bounds]
        is_run = set(steps) <= {1} and all(map(_is_whole, self.bounds[first + 1 :]))
        return is_run and not self.lookups

    def _cut(self, x: Tensor) -> Tensor:
        x = _slice(x, self.bounds)
        if self.sources == list(range(x.ndim)):
            return x
        shape = x.shape
        return _ops.reshape(x, [1 if axis is None else shape[axis] for axis in self.sources])

    def _paste(self, x: Tensor, view: Tensor) -> Tensor:
        sizes = dict(zip(self.sources, view.shape))
        if dropped := [axis for axis in range(x.ndim) if axis not in sizes]:
            # Of a dynamic axis, the place may be missing.
            sliced = _slice(x, self.bounds).shape
            sizes |= {axis: _numpy.same_size(sliced[axis], 1) for axis in dropped}
        value = _ops.reshape(view, [sizes[axis] for axis in range(x.ndim)])
        pairs = [pair for pair in zip(value._sizes, x._sizes) if pair[0] != pair[1]]
        if not any(m is None or n is None or m <= n * _SMALL_SHARE for m, n in pairs):
            return _replace_slice(x, self.bounds, value)
        coordinates = [
            _ops.iota(value.shape, axis, dtype=int) * bounds[2] + _locate(bounds, size)[0]
            for axis, (bounds, size) in enumerate(zip(self.bounds, x.shape))
        ]
        return _scatter(x, coordinates, value)

    def _stack_lookups(self) -> Tensor:
        places = _numpy.broadcast([_numpy.astype(each, int) for each in self.lookups.values()])
        return _ops.stack(places, -1)

    def read(self, x: Tensor) -> Tensor:
        x, axes = self._cut(x), list(self.lookups)
        if not axes:
            return x
        if len(axes) == 1:
            places = self.lookups[axes[0]]
            found, start, rank = _ops.take(x, places, axes[0]), axes[0], places.ndim
        else:
            places = self._stack_lookups()
            found, start, rank = _ops.gather_nd(_move(x, axes, 0), places), 0, places.ndim - 1
        return _move(found, list(range(start, start + rank)), self.place)

    def write(self, x: Tensor, value: Tensor, combiner: Combiner | None = None) -> Tensor:
        view, axes = self._cut(x), list(self.lookups)
        if not axes:
            value = _COMBINE[combiner](view, value) if combiner else value
            return self._paste(x, _numpy.fit(value, view.shape))
        places, at = self._stack_lookups(), self.place
        others, rank = [axis for axis in range(view.ndim) if axis not in axes], places.ndim - 1
        rest = [view.shape[axis] for axis in others]
        value = _numpy.fit(value, [*rest[:at], *places.shape[:-1], *rest[at:]])
        value = _move(value, list(range(at, at + rank)), 0)
        if axes == list(range(len(axes))):
            view = _numpy.by_parts(
                lambda old, new: _ops.scatter_nd(old, places, new, combiner=combiner), view, value
            )
            return self._paste(x, view)
        coordinates = {
            axis: _ops.iota(value.shape, place, dtype=int)
            for place, axis in enumerate(others, rank)
        }
        for axis, lookup in self.lookups.items():
            given = _numpy.astype(lookup, int)[(..., *[None] * len(others))]
            coordinates[axis] = _ops.select(given < 0, given + view.shape[axis], given)
        ordered = [coordinates[axis] for axis in range(view.ndim)]
        return self._paste(x, _scatter(view, ordered, value, combiner))


def _move(x: Tensor, axes: list[int], place: int) -> Tensor:
    order = [axis for axis in range(x.ndim) if axis not in axes]
    order[place:place] = axes
    return x if order == sorted(order) else _ops.transpose(x, order)


def index(x: Tensor, key: Any) -> Tensor:
    parsed = _Index(x, key)
    result = parsed.read(x)
    # Integers alone pick a scalar, which is a copy.
    if not parsed.is_view or not (result.ndim or parsed.has_ellipsis):
        return result._clone(parsed.has_ellipsis)
    view = View(x, parsed.read, parsed.write, key=parsed.describe())
    return result._as_view(view, x._is_packed and parsed.keeps_packing())


def update(x: Tensor, key: Any, value: Any, combiner: Combiner | None = None) -> None:
    """`x[key] = value`. A combiner joins each element of the value with the one at its place."""
    if not x._is_array:
        raise _graph.current().error("a scalar cannot be assigned")
    view = value._view if isinstance(value, Tensor) and not combiner else None
    if view and view.base is x and view.key and view.key == _Index(x, key).describe():
        return  # Python ends `x[key] += y` so, when the view has been written already.
    value = _numpy.convert(value, x.dtype)
    if _is_mask(key) and 0 < key.ndim <= x.ndim - value.ndim and not combiner:
        mask = _build.to_tensor(_fit_mask(key, x.shape[: key.ndim]))
        mask = _ops.reshape(mask, [*mask.shape, *[1] * (x.ndim - mask.ndim)])
        write = partial(_ops.select, mask, _numpy.fit(value, x.shape))
    else:
        write = partial(_Index(x, key).write, value=value, combiner=combiner)
    x._write(_numpy.fit(write(x._clone()), x.shape))
