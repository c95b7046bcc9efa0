"""NumPy's basic indexing, and indexing by one tensor of integers."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from . import _build, _graph, _numpy, _ops

if TYPE_CHECKING:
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
    return hasattr(key, "__index__") and not isinstance(key, bool) and not getattr(key, "ndim", 0)


def _get_bounds(key: slice) -> tuple[int, int, int]:
    step = 1 if key.step is None else key.step
    first, last = (0, _FAR) if step > 0 else (-1, -_FAR)
    return first if key.start is None else key.start, last if key.stop is None else key.stop, step


def index(x: Tensor, key: Any) -> Tensor:
    keys = _fill_ellipsis(x, key if isinstance(key, tuple) else (key,))
    bounds, dropped, lookups = [], [], []
    for axis, key in enumerate(key for key in keys if key is not None):
        if _is_integer(key):
            place, size = operator.index(key), x.shape[axis]
            if isinstance(size, int) and not -size <= place < size:
                raise _graph.current().error(f"index {place} is outside axis {axis} of {x.shape}")
            key = slice(place, place + 1 or None)
            dropped.append(axis)
        bounds.append(_get_bounds(key if isinstance(key, slice) else slice(None)))
    if any(each != (0, _FAR, 1) for each in bounds):
        x = _ops.strided_slice(x, *zip(*bounds))
    if dropped:
        x = _ops.reshape(x, [size for axis, size in enumerate(x.shape) if axis not in dropped])

    kept = [key for key in keys if not _is_integer(key)]
    if added := [axis for axis, key in enumerate(kept) if key is None]:
        x = _numpy.expand_dims(x, added)
    for axis, key in enumerate(kept):
        if key is not None and not isinstance(key, slice):
            lookups.append((_build.to_tensor(key), axis))
    if not lookups:
        return x
    if len(lookups) > 1 or dropped or lookups[0][0].dtype.kind not in "iu":
        raise _graph.current().error(
            "a tensor in an index must hold integers, and stand only among slices; "
            "see also graphkernel.where and graphkernel.gather_nd"
        )
    return _ops.take(x, *lookups[0])
