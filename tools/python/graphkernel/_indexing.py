"""NumPy's basic indexing, and indexing by one tensor of integers."""

from __future__ import annotations

import numbers
import operator
from typing import Any

from . import _build, _graph, _ops
from ._native import OutOfRange
from ._tensor import Tensor

# gk.strided_slice clamps a bound, so this is an open one.
_FAR = 2**62


def _fill_ellipsis(x: Tensor, keys: tuple[Any, ...]) -> list[Any]:
    """A key for each axis, with None wherever an axis is added."""
    places = [place for place, key in enumerate(keys) if key is Ellipsis]
    missing = x.ndim - sum(key is not None and key is not Ellipsis for key in keys)
    if len(places) > 1:
        raise _graph.current().error("an index may have only one '...'")
    if missing < 0:
        raise _graph.current().error(f"too many indices for a tensor of shape {x.shape}")
    place = places[0] if places else len(keys)
    return [*keys[:place], *[slice(None)] * missing, *keys[place + 1 :]]


def _is_integer(key: Any) -> bool:
    return isinstance(key, numbers.Integral) and not isinstance(key, bool)


def _get_bounds(key: slice) -> tuple[int, ...]:
    step = 1 if key.step is None else key.step
    defaults = (0, _FAR, 1) if step > 0 else (-1, -_FAR, -1)
    return tuple(
        default if bound is None else max(-_FAR, min(operator.index(bound), _FAR))
        for bound, default in zip((key.start, key.stop, step), defaults)
    )


def _cut(x: Tensor, keys: list[Any]) -> Tensor:
    """Applies the integers and the slices among the keys, one for each axis."""
    bounds = []
    for axis, (key, size) in enumerate(zip(keys, x.shape)):
        if _is_integer(key):
            place = operator.index(key)
            if isinstance(size, int) and not -size <= place < size:
                message = f"index {place} is outside axis {axis} of {x.shape}"
                raise _graph.current().error(message, OutOfRange)
            key = slice(place, place + 1 or None)
        bounds.append(_get_bounds(key if isinstance(key, slice) else slice(None)))
    if any(each != (0, _FAR, 1) for each in bounds):
        x = _ops.strided_slice(x, *zip(*bounds))
    return _ops.reshape(x, [size for size, key in zip(x.shape, keys) if not _is_integer(key)])


def index(x: Tensor, key: Any) -> Tensor:
    given = key if isinstance(key, tuple) else (key,)
    keys = _fill_ellipsis(x, given)
    result = _cut(x, [key for key in keys if key is not None])
    # A key for each axis of the result.
    kept = [key for key in keys if not _is_integer(key)]
    if added := [axis for axis, key in enumerate(kept) if key is None]:
        result = _ops.expand_dims(result, added)
    lookups = [axis for axis, key in enumerate(kept) if not isinstance(key, slice | None)]
    if not lookups:
        # Integers alone pick a scalar, which is a copy.
        has_ellipsis = any(each is Ellipsis for each in given)
        return result._as_view_of(x) if result.ndim or has_ellipsis else result._clone()
    places = _build.to_tensor(kept[lookups[0]])
    if len(lookups) > 1 or len(kept) < len(keys) or places.dtype.kind not in "iu":
        raise _graph.current().error(
            "a tensor in an index must hold integers, and stand only among slices; "
            "see also graphkernel.where and graphkernel.gather_nd"
        )
    axis = lookups[0]
    places = _ops.check_index(places, [result.shape[axis]], from_end=True, origin="[]")
    return _ops.take(result, places, axis)
