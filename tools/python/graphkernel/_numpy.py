"""NumPy's functions and conventions, in terms of the dialect's ops."""

from __future__ import annotations

import builtins
import math
import operator
from collections.abc import Sequence
from typing import Any, Literal

from . import _build, _dtypes, _graph, _ops
from ._build import Operand, SizeLike
from ._dtypes import DTypeLike
from ._tensor import Axes, Tensor

__all__ = [
    "arange",
    "argmax",
    "argmin",
    "argsort",
    "concatenate",
    "einsum",
    "expand_dims",
    "full",
    "matmul",
    "max",
    "maximum",
    "mean",
    "min",
    "minimum",
    "prod",
    "reshape",
    "sort",
    "squeeze",
    "stack",
    "sum",
    "take",
    "take_along_axis",
    "transpose",
    "where",
]

Predicate = Literal["eq", "ne", "lt", "le", "gt", "ge"]


def promote(*operands: Operand) -> list[Tensor]:
    """The operands as tensors of their common element type."""
    values: list[Any] = [x if _build.is_weak(x) else _build.to_tensor(x) for x in operands]
    dtype = _dtypes.promote(
        [x.dtype for x in values if not _build.is_weak(x)],
        [x if _dtypes.is_number(x) else 0 for x in values if _build.is_weak(x)],
    )
    return [astype(_build.to_tensor(x, dtype), dtype) for x in values]


def astype(x: Operand, dtype: DTypeLike) -> Tensor:
    """A float reaches a narrow or unsigned integer by way of a signed one, and so wraps."""
    x, dtype = _build.to_tensor(x), _graph.current().get_dtype(dtype)
    if x.dtype.kind == "f" and dtype in ("int8", "uint8", "int16", "uint16"):
        x = _wrap_to_int32(x)
    elif x.dtype.kind == "f" and dtype == "uint32":
        x = _ops.cast(x, dtype="int64")
    elif x.dtype.kind == "f" and dtype == "uint64":
        wrapped = astype(_ops.cast(x, dtype="int64"), dtype)
        return _ops.select(x < 0, wrapped, _ops.cast(x, dtype=dtype))
    return x if x.dtype == dtype else _ops.cast(x, dtype=dtype)


def _wrap_to_int32(x: Tensor) -> Tensor:
    """Right in its low bits. Those of an f32 past the range are 0, and not the largest int32's."""
    if x.dtype == "float64":
        x = _ops.cast(x, dtype="int64")
        return _ops.cast(_ops.select(x == 2**63 - 1, 0, x), dtype="int32")
    x = _ops.cast(x, dtype="int32")
    return _ops.select(x == 2**31 - 1, 0, x)


def _to_inexact(x: Operand) -> Tensor:
    x = _build.to_tensor(x)
    return x if x.dtype.kind in "fc" else astype(x, float)


def refuse(value: Tensor, fault: Tensor, op: str, cause: str) -> Tensor:
    """The value, unless `fault` is true somewhere, which fails the call."""
    check = _build.Op("check_index")
    check.add_tensors([_ops.cast(~fault, dtype="int8")], "integer")
    check.add_sizes([])
    check.set_flag("nonzero", True)
    check.set_string("origin", op)
    check.set_string("gk.because", f"refuses an element: {cause}")
    check.add_result_like(0)
    # A check runs only if its result is used.
    return _ops.select(check.create() != 0, value, 0)


def true_divide(lhs: Operand, rhs: Operand) -> Tensor:
    x, y, _ = promote(lhs, rhs, 1.0)  # The float makes integers divide as floats.
    return _ops.div(x, y)


def floor_divide(lhs: Operand, rhs: Operand) -> Tensor:
    x, y = promote(lhs, rhs)
    rest = _ops.rem(x, y)
    was_rounded_up = astype(rest != _ops.floor_mod(x, y), x.dtype)
    if x.dtype.kind != "f":
        return _ops.div(x, y) - was_rounded_up
    return _ops.select(y == 0, x / y, _ops.round((x - rest) / y) - was_rounded_up)


def power(lhs: Operand, rhs: Operand) -> Tensor:
    x, y = promote(lhs, rhs)
    if x.dtype.kind == "f" and type(rhs) is float and rhs == 0.5:
        return _ops.sqrt(x)  # NumPy takes a root, which differs from pow at -0 and -inf.
    if x.dtype.kind == "i" and not (isinstance(rhs, int) and rhs >= 0):
        y = refuse(y, y < 0, "**", "an integer has no negative powers")
    return _ops.pow(x, y)


def compare(predicate: Predicate, lhs: Operand, rhs: Operand) -> Tensor:
    """Integers compare by their values, also where no one type holds both."""
    x, holds = _build.to_tensor(lhs), getattr(operator, predicate)
    if type(rhs) is int and x.dtype.kind in "iu" and not x.dtype.holds(rhs):
        return full(x.shape, holds(0, rhs))._clone()
    y = rhs if _build.is_weak(rhs) else _build.to_tensor(rhs)
    kinds = x.dtype.kind + getattr(getattr(y, "dtype", None), "kind", "")
    if kinds not in ("iu", "ui"):
        x, y = promote(x, y)
        return _ops.compare(x, y, predicate)
    as_unsigned = _ops.compare(astype(x, "uint64"), astype(y, "uint64"), predicate)
    signed, if_negative = (x, holds(-1, 0)) if kinds == "iu" else (y, holds(0, -1))
    return _ops.select(_ops.compare(signed, 0, "lt"), if_negative, as_unsigned)


def maximum(lhs: Operand, rhs: Operand) -> Tensor:
    """The larger of each pair of elements, or NaN if either is."""
    return _ops.max(*promote(lhs, rhs))


def minimum(lhs: Operand, rhs: Operand) -> Tensor:
    """The smaller of each pair of elements, or NaN if either is."""
    return _ops.min(*promote(lhs, rhs))


def where(condition: Operand, on_true: Operand, on_false: Operand) -> Tensor:
    """`on_true` where the condition is not 0, and elsewhere `on_false`."""
    return _ops.select(astype(condition, bool), *promote(on_true, on_false))._clone(is_array=True)


def matmul(lhs: Operand, rhs: Operand) -> Tensor:
    """Matrix products. Batch axes broadcast, and a vector is a row on the left or else a column."""
    x, y = promote(lhs, rhs)
    product = _ops.matmul(x[None] if x.ndim == 1 else x, y[:, None] if y.ndim == 1 else y)
    added = [axis for axis, operand in ((-2, x), (-1, y)) if operand.ndim == 1]
    return _ops.squeeze(product, added) if added else product


def einsum(equation: str, *operands: Operand) -> Tensor:
    """A sum of products, in NumPy's notation."""
    tensors = promote(*operands)
    result = _ops.einsum(tensors, equation.replace(" ", ""))
    # Of one operand NumPy gives a view, unless it sums.
    labels, arrow, kept = equation.partition("->")
    letters = list(filter(str.isalpha, labels))
    sums = not set(letters) <= set(kept) if arrow else len(set(letters)) < len(letters)
    return result._as_view_of(tensors[0]) if len(tensors) == 1 and not sums else result


# Reductions.


def _require_elements(combiner: str, x: Tensor, axes: list[int]) -> None:
    if any(x.shape[axis] == 0 for axis in axes):
        raise _graph.current().error(f"an empty axis of {x.shape} has no {combiner}")


def _reduce(
    combiner: Literal["sum", "product", "max", "min"], x: Operand, axis: Axes, keepdims: bool
) -> Tensor:
    x = _build.to_tensor(x)
    axes = list(range(x.ndim)) if axis is None else _build.listed(axis)
    reduced = _ops.reduce(x, combiner, axes)
    if combiner in ("max", "min"):
        _require_elements(combiner, x, axes)
    return reduced if keepdims or not axes else _ops.squeeze(reduced, axes)


def _widen_integers(x: Operand) -> Tensor:
    x = _build.to_tensor(x)
    return astype(x, {"b": "int64", "i": "int64", "u": "uint64"}.get(x.dtype.kind, x.dtype))


def sum(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The sum over some axes, by default all. Integers and booleans add in 64 bits."""
    return _reduce("sum", _widen_integers(x), axis, keepdims)


def prod(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The product over some axes, by default all. Integers and booleans multiply in 64 bits."""
    return _reduce("product", _widen_integers(x), axis, keepdims)


def max(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The largest element over some axes, by default all. See also `maximum`."""
    return _reduce("max", x, axis, keepdims)


def min(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The smallest element over some axes, by default all. See also `minimum`."""
    return _reduce("min", x, axis, keepdims)


def mean(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The mean over some axes, by default all. That of integers is a float64."""
    return _ops.mean(_to_inexact(x), axis, keepdims=keepdims)


def _find(combiner: Literal["max", "min"], x: Operand, axis: int | None, keepdims: bool) -> Tensor:
    if axis is not None:
        place = _ops.arg_reduce(x, combiner, axis, keepdims=keepdims)[0]
        _require_elements(combiner, _build.to_tensor(x), [axis])
        return place
    x = _build.to_tensor(x)
    return _ops.reshape(_find(combiner, reshape(x, -1), 0, False), [1] * x.ndim * keepdims)


def argmax(x: Operand, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
    """The first place of the largest element, along an axis or in the flattened tensor."""
    return _find("max", x, axis, keepdims)


def argmin(x: Operand, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
    """The first place of the smallest element, along an axis or in the flattened tensor."""
    return _find("min", x, axis, keepdims)


def _sort(x: Operand, axis: int | None, descending: bool) -> tuple[Tensor, ...]:
    x, axis = (reshape(x, -1), 0) if axis is None else (x, axis)
    return _ops.sort(x, axis, descending=descending)


def sort(x: Operand, axis: int | None = -1, *, descending: bool = False) -> Tensor:
    """The elements in order, along an axis or in the flattened tensor. NaN is the largest."""
    return _sort(x, axis, descending)[0]


def argsort(x: Operand, axis: int | None = -1, *, descending: bool = False) -> Tensor:
    """The places that `sort` takes its elements from. Equal ones keep their order."""
    return _sort(x, axis, descending)[1]


# Shapes.


def reshape(x: Operand, shape: SizeLike | Sequence[SizeLike]) -> Tensor:
    """The same elements in another shape, where one size may be -1 for what is left."""
    x, sizes = _build.to_tensor(x), _build.listed(shape)
    if sizes.count(-1) == 1 and (known := math.prod(size for size in sizes if size != -1)):
        sizes[sizes.index(-1)] = math.prod(x.shape) // known
    return _ops.reshape(x, sizes)._as_view_of(x)


def _normalize(axes: Any, rank: int) -> list[int]:
    """An axis out of range stays so, for the op to refuse."""
    return [axis + rank if -rank <= axis < 0 else axis for axis in _build.listed(axes)]


def transpose(x: Operand, axes: Sequence[int] | None = None) -> Tensor:
    """Axis i of the result is axis `axes[i]` of x. By default the axes are reversed."""
    x = _build.to_tensor(x)
    order = range(x.ndim)[::-1] if axes is None else _normalize(axes, x.ndim)
    return _ops.transpose(x, order)._as_view_of(x)


def expand_dims(x: Operand, axis: int | Sequence[int]) -> Tensor:
    """Inserts axes of size 1, at these places of the result."""
    x, axes = _build.to_tensor(x), _build.listed(axis)
    places = sorted(_normalize(axes, x.ndim + len(axes)))
    if len(set(places)) < len(places) or builtins.min(places, default=0) < 0:
        raise _graph.current().error(f"{axis} are not distinct axes of rank {x.ndim + len(axes)}")
    return _ops.expand_dims(x, places)._as_view_of(x)


def squeeze(x: Operand, axis: Axes = None) -> Tensor:
    """Drops these axes, which must have size 1, or by default all that have."""
    x = _build.to_tensor(x)
    if axis is None:
        return _ops.squeeze(x)._as_view_of(x)
    axes = _build.listed(axis)
    result = _ops.squeeze(x, axes) if axes else x
    if result.ndim != x.ndim - len(axes):
        raise _graph.current().error(f"cannot squeeze axis {axis} of {x.shape}: its size is not 1")
    return result._as_view_of(x)


def concatenate(tensors: Sequence[Operand], axis: int = 0) -> Tensor:
    """Joins tensors along an axis."""
    return _ops.concat(promote(*tensors) if len(tensors) else [], axis)


def stack(tensors: Sequence[Operand], axis: int = 0) -> Tensor:
    """Joins tensors of one shape along a new axis."""
    return _ops.stack(promote(*tensors) if len(tensors) else [], axis)


def _check_places(name: str, x: Tensor, indices: Operand, axis: int) -> Tensor:
    if not -x.ndim <= axis < x.ndim:
        raise _graph.current().error(f"axis {axis} is not one of {x.shape}")
    return _ops.check_index(indices, [x.shape[axis]], from_end=True, origin=name)


def take(input: Operand, indices: Operand, axis: int | None = None) -> Tensor:
    """The slices at these places of an axis, or by default the elements in row-major order."""
    x = _build.to_tensor(input)
    x, axis = (reshape(x, -1), 0) if axis is None else (x, axis)
    return _ops.take(x, _check_places("take", x, indices, axis), axis)


def take_along_axis(x: Operand, indices: Operand, axis: int | None = -1) -> Tensor:
    """The elements at these places of an axis. The other axes of the two broadcast."""
    x = _build.to_tensor(x)
    x, axis = (reshape(x, -1), 0) if axis is None else (x, axis)
    places = _check_places("take_along_axis", x, indices, axis)
    if places.ndim != x.ndim:
        raise _graph.current().error(f"the indices {places.shape} and {x.shape} differ in rank")

    def spread(part: Tensor, other: Tensor) -> Tensor:
        sizes = [theirs if ours == 1 else ours for ours, theirs in zip(part.shape, other.shape)]
        sizes[axis] = part.shape[axis]
        return _ops.broadcast_to(part, sizes)

    x, places = spread(x, places), spread(places, x)
    if any(x.shape[at] != places.shape[at] for at in range(x.ndim) if at != axis % x.ndim):
        raise _graph.current().error(f"the indices {places.shape} and {x.shape} do not broadcast")
    return _ops.gather_elements(x, places, axis)


def full(shape: SizeLike | Sequence[SizeLike], value: Operand, dtype: DTypeLike = None) -> Tensor:
    """A tensor that holds one value."""
    if dtype is not None:
        # An integer must fit, but a float is cut as in NumPy.
        dtype = _graph.current().get_dtype(dtype)
        must_fit = type(value) is int and dtype.kind in "iu"
        value = astype(_build.to_tensor(value, dtype if must_fit else None), dtype)
    return _ops.broadcast_to(value, _build.listed(shape))._clone(is_array=True)


def arange(
    start: float, stop: float | None = None, step: float = 1, *, dtype: DTypeLike = None
) -> Tensor:
    """From `start` to below `stop`, or with one number from 0 to below that."""
    if stop is None:
        start, stop = 0, start
    count = builtins.max(math.ceil((stop - start) / step), 0)
    wide = _dtypes.promote([], [start, stop, step])
    if dtype is not None and _graph.current().get_dtype(dtype).kind in "iu":
        # NumPy cuts the first two numbers, and goes on by their difference.
        start, step, wide = int(start), int(start + step) - int(start), _dtypes.DType(int)
    places = _ops.iota([count], 0, dtype=wide)
    return astype(places * step + start, wide if dtype is None else dtype)
