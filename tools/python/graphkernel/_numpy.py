"""NumPy's functions and conventions, in terms of the dialect's ops."""

from __future__ import annotations

import builtins
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from . import _build, _dtypes, _graph, _numbers, _ops
from ._build import Operand, SizeLike
from ._dtypes import DTypeLike
from ._tensor import Axes, Tensor, View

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
        [_build.get_sample(x) for x in values if _build.is_weak(x)],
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


def cast(x: Tensor, dtype: DTypeLike, casting: Any) -> Tensor:
    """`astype`, if NumPy's rule of this name allows it."""
    dtype = _graph.current().get_dtype(dtype)
    source, target = (each.replace("bfloat16", "float32") for each in (x.dtype, dtype))
    if not np.can_cast(source, target, casting):
        raise _graph.current().error(f"cannot write {x.dtype} as {dtype} by the rule '{casting}'")
    return astype(x, dtype)


def convert(value: Any, dtype: DTypeLike) -> Tensor:
    """As an assignment does. An integer must fit, but a float is cut."""
    dtype, kind = _graph.current().get_dtype(dtype), type(_build.get_sample(value))
    if dtype.kind in "iu" and kind is float and _numbers.is_scalar(value):
        value, kind = math.trunc(value), int
    if isinstance(value, list | tuple) and _build.holds_traced(value):
        return stack([convert(item, dtype) for item in value])
    if isinstance(value, list | tuple) and dtype != "bfloat16":
        value = np.array(value, dtype)
    must_fit = (kind is int and dtype.kind in "iu") or (kind is complex and dtype.kind != "b")
    return astype(_build.to_tensor(value, dtype if must_fit else None), dtype)


def by_parts(function: Callable[..., Tensor], *tensors: Tensor) -> Tensor:
    """A linear function, which for complex numbers is applied to each part."""
    if tensors[0].dtype.kind != "c":
        return function(*tensors)
    return _ops.complex(function(*map(_ops.real, tensors)), function(*map(_ops.imag, tensors)))


def bilinear(function: Callable[[Tensor, Tensor], Tensor], x: Tensor, y: Tensor) -> Tensor:
    """A sum of products, for the types that the ops lack too."""
    if x.dtype.kind == "b":
        return function(astype(x, "int32"), astype(y, "int32")) != 0
    if x.dtype.kind != "c":
        return function(x, y)
    a, b, c, d = _ops.real(x), _ops.imag(x), _ops.real(y), _ops.imag(y)
    return _ops.complex(function(a, c) - function(b, d), function(a, d) + function(b, c))


def _wrap_to_int32(x: Tensor) -> Tensor:
    """Right in its low bits. Those of an f32 past the range are 0, and not the largest int32's."""
    if x.dtype == "float64":
        x = _ops.cast(x, dtype="int64")
        return _ops.cast(_ops.select(x == 2**63 - 1, 0, x), dtype="int32")
    x = _ops.cast(x, dtype="int32")
    return _ops.select(x == 2**31 - 1, 0, x)


def to_inexact(x: Operand) -> Tensor:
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
    passed = check.create() != 0
    if passed.ndim > value.ndim:
        passed = min(passed)
    return _ops.select(passed, value, 0)


def true_divide(lhs: Operand, rhs: Operand) -> Tensor:
    x, y, _ = promote(lhs, rhs, 1.0)  # The float makes integers divide as floats.
    return _ops.div(x, y)


def floor_divide(lhs: Operand, rhs: Operand) -> Tensor:
    x, y = promote(lhs, rhs)
    rest = _ops.rem(x, y)
    was_rounded_up = astype(rest != _ops.floor_mod(x, y), x.dtype)
    if x.dtype.kind != "f":
        return _ops.div(x, y) - was_rounded_up
    whole, quotient = _ops.round((x - rest) / y) - was_rounded_up, x / y
    return _ops.select(y == 0, quotient, _ops.select(whole == 0, quotient * 0, whole))


def power(lhs: Operand, rhs: Operand) -> Tensor:
    if type(rhs) is _numbers.Number and rhs in (2, 0.5):
        rhs = _numbers.read(rhs)  # As constants, these are much quicker.
    x, y = promote(lhs, rhs)
    if x.dtype.kind == "f" and type(rhs) is float and rhs == 0.5:
        return _ops.sqrt(x)  # NumPy takes a root, which differs from pow at -0 and -inf.
    if x.dtype.kind == "i" and not (type(rhs) is int and rhs >= 0):
        y = refuse(y, y < 0, "**", "an integer has no negative powers")
    return _ops.pow(x, y)


def compare(predicate: Predicate, lhs: Operand, rhs: Operand) -> Tensor:
    """Integers compare by their values, also where no one type holds both."""
    if _build.is_weak(lhs) and not _build.is_weak(rhs):
        mirrored: dict[str, Predicate] = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
        return compare(mirrored.get(predicate, predicate), rhs, lhs)
    x, holds = _build.to_tensor(lhs), getattr(operator, predicate)
    if type(rhs) is not int and type(_build.get_sample(rhs)) is int and x.dtype.kind in "iu":
        rhs = _build.to_tensor(rhs)  # Its value may be outside the other's type.
    if type(rhs) is int and x.dtype.kind in "iu" and not x.dtype.holds(rhs):
        return full(x.shape, holds(0, rhs))._clone()
    y: Any = rhs if _build.is_weak(rhs) else _build.to_tensor(rhs)
    kinds = x.dtype.kind + ("" if _build.is_weak(y) else y.dtype.kind)
    if kinds not in ("iu", "ui"):
        x, y = promote(x, y)
        if x.dtype.kind == "c" and predicate in ("eq", "ne"):
            is_equal = (_ops.real(x) == _ops.real(y)) & (_ops.imag(x) == _ops.imag(y))
            return is_equal if predicate == "eq" else ~is_equal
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
    rows, columns = x[None] if x.ndim == 1 else x, y[:, None] if y.ndim == 1 else y
    product = bilinear(_ops.matmul, rows, columns)
    added = [axis for axis, operand in ((-2, x), (-1, y)) if operand.ndim == 1]
    return _ops.squeeze(product, added) if added else product


def einsum(equation: str, *operands: Operand) -> Tensor:
    """A sum of products, in NumPy's notation."""
    tensors = promote(*operands)

    def contract(*factors: Tensor) -> Tensor:
        return _ops.einsum(factors, equation.replace(" ", ""))

    if len(tensors) == 2:
        return bilinear(contract, *tensors)
    if tensors and tensors[0].dtype == "bool":
        result = contract(*[astype(x, int) for x in tensors]) != 0
    else:
        result = by_parts(contract, *tensors) if len(tensors) == 1 else contract(*tensors)
    # Of one operand NumPy gives a view, unless it sums.
    labels, arrow, kept = equation.partition("->")
    letters = list(filter(str.isalpha, labels))
    sums = not set(letters) <= set(kept) if arrow else len(set(letters)) < len(letters)
    return result._as_view_of(tensors[0]) if len(tensors) == 1 and not sums else result


# Reductions.


def _require_elements(result: Tensor, combiner: str, x: Tensor, axes: list[int]) -> Tensor:
    graph = _graph.current()
    for axis in axes:
        if x._sizes[axis] == 0:
            raise graph.error(f"an empty axis of {x.shape} has no {combiner}")
        if x._sizes[axis] is None and graph.mimics_numpy:
            is_empty = _build.to_tensor(x.shape[axis]) == 0
            result = refuse(result, is_empty, combiner, f"an empty axis has no {combiner}")
    return result


def _reduce(
    combiner: Literal["sum", "product", "max", "min"], x: Operand, axis: Axes, keepdims: bool
) -> Tensor:
    x = _build.to_tensor(x)
    axes = list(range(x.ndim)) if axis is None else _build.listed(axis)
    if combiner == "sum":
        reduced = by_parts(lambda part: _ops.reduce(part, combiner, axes), x)
    else:
        reduced = _ops.reduce(x, combiner, axes)
    if combiner in ("max", "min"):
        reduced = _require_elements(reduced, combiner, x, axes)
    return reduced if keepdims or not axes else _ops.squeeze(reduced, axes)


def widen_integers(x: Operand) -> Tensor:
    x = _build.to_tensor(x)
    return astype(x, {"b": "int64", "i": "int64", "u": "uint64"}.get(x.dtype.kind, x.dtype))


def sum(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The sum over some axes, by default all. Integers and booleans add in 64 bits."""
    return _reduce("sum", widen_integers(x), axis, keepdims)


def prod(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The product over some axes, by default all. Integers and booleans multiply in 64 bits."""
    return _reduce("product", widen_integers(x), axis, keepdims)


def max(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The largest element over some axes, by default all. See also `maximum`."""
    return _reduce("max", x, axis, keepdims)


def min(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The smallest element over some axes, by default all. See also `minimum`."""
    return _reduce("min", x, axis, keepdims)


def mean(x: Operand, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The mean over some axes, by default all. That of integers is a float64."""
    return by_parts(lambda part: _ops.mean(part, axis, keepdims=keepdims), to_inexact(x))


def _find(combiner: Literal["max", "min"], x: Operand, axis: int | None, keepdims: bool) -> Tensor:
    if axis is not None:
        place = _ops.arg_reduce(x, combiner, axis, keepdims=keepdims)[0]
        return _require_elements(place, combiner, _build.to_tensor(x), [axis])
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


def same_size(lhs: Any, rhs: Any) -> Any:
    """The value of two sizes that must be equal. If one is dynamic, the call checks that."""
    if type(lhs) is not int or type(rhs) is not int:
        return _ops.same_size(lhs, rhs, origin="NumPy")
    if lhs != rhs:
        raise _graph.current().error(f"the sizes {lhs} and {rhs} must be equal")
    return lhs


def require_shape(x: Operand, shape: Sequence[SizeLike]) -> Tensor:
    x = _build.to_tensor(x)
    if x.ndim != len(shape):
        raise _graph.current().error(f"expected the shape {tuple(shape)}, but got {x.shape}")
    return _ops.reshape(x, list(map(same_size, x.shape, shape)))


def fit(x: Tensor, shape: Sequence[SizeLike]) -> Tensor:
    """Broadcasts as an assignment does, which also drops leading axes of size 1."""
    extra = builtins.max(x.ndim - len(shape), 0)
    if extra and set(x._sizes[:extra]) == {1}:
        x = _ops.reshape(x, x.shape[extra:])
    is_same = all(type(size) is int for size in shape) and x._sizes == tuple(shape)
    return x if is_same else _ops.broadcast_to(x, shape)._clone()


def broadcast(tensors: Sequence[Tensor]) -> list[Tensor]:
    shape: list[Any] = [1] * builtins.max(x.ndim for x in tensors)
    for x in tensors:
        for axis, size in enumerate(x.shape, len(shape) - x.ndim):
            shape[axis] = _ops.broadcast_size(shape[axis], size)
    return [fit(x, shape) for x in tensors]


def _reshape_view(x: Tensor, result: Tensor, needs_packing: bool) -> Tensor:
    if needs_packing and not x._is_packed:
        return result._as_view(View(x, is_certain=False), is_packed=False)

    def follow(value: Tensor, shape: Sequence[SizeLike]) -> Tensor:
        if needs_packing:
            _graph.current().rely_on_packing()
        return _ops.reshape(value, shape)

    view = View(x, lambda base: follow(base, result.shape), lambda old, new: follow(new, old.shape))
    return result._as_view(view, x._is_packed)


def reshape(x: Operand, shape: SizeLike | Sequence[SizeLike]) -> Tensor:
    """The same elements in another shape, where one size may be -1 for what is left."""
    x = _build.to_tensor(x)
    sizes = [n if isinstance(n, _graph.Size) else operator.index(n) for n in _build.listed(shape)]
    unknown = [axis for axis, size in enumerate(sizes) if type(size) is int and size == -1]
    if len(unknown) == 1:
        sizes[unknown[0]] = _find_missing_size(x, sizes[: unknown[0]] + sizes[unknown[0] + 1 :])
    result = _ops.reshape(x, sizes)
    # NumPy can always split one axis, and add or drop those of size 1.
    old, new = ([size for size in each._sizes if size != 1] for each in (x, result))
    return _reshape_view(x, result, len(old) > 1 and (old != new or None in old))


def _find_missing_size(x: Tensor, known: list[Any]) -> Any:
    rest, divisors = list(x.shape), []
    for size in known:
        # A size that cancels leaves a static one where it can.
        if (place := next((at for at, n in enumerate(rest) if n is size), None)) is None:
            divisors.append(size)
        else:
            del rest[place]
    if any(type(size) is int and size == 0 for size in known):
        return -1
    return _graph.divide(math.prod(rest), math.prod(divisors))


def lay_out(x: Tensor, is_row_major: bool) -> Tensor:
    """What NumPy gives when it copies only for the sake of a layout."""
    if not is_row_major:
        return x._as_view(View(x, is_certain=False))
    return _reshape_view(x, x, needs_packing=True)


def ravel(x: Tensor) -> Tensor:
    """Unlike `reshape`, it copies even a vector that is not contiguous."""
    return _reshape_view(x, _ops.reshape(x, [x.size]), needs_packing=True)


def _normalize(axes: Any, rank: int) -> list[int]:
    """An axis out of range stays so, for the op to refuse."""
    return [axis + rank if -rank <= axis < 0 else axis for axis in _build.listed(axes)]


def transpose(x: Operand, axes: Sequence[int] | None = None) -> Tensor:
    """Axis i of the result is axis `axes[i]` of x. By default the axes are reversed."""
    x = _build.to_tensor(x)
    order = range(x.ndim)[::-1] if axes is None else _normalize(axes, x.ndim)
    result, inverse = _ops.transpose(x, order), np.argsort(order).tolist()
    view = View(
        x, lambda base: _ops.transpose(base, order), lambda _, new: _ops.transpose(new, inverse)
    )
    return result._as_view(view, x._is_packed and inverse == sorted(inverse))


def expand_dims(x: Operand, axis: int | Sequence[int]) -> Tensor:
    """Inserts axes of size 1, at these places of the result."""
    x, axes = _build.to_tensor(x), _build.listed(axis)
    places = sorted(_normalize(axes, x.ndim + len(axes)))
    if len(set(places)) < len(places) or builtins.min(places, default=0) < 0:
        raise _graph.current().error(f"{axis} are not distinct axes of rank {x.ndim + len(axes)}")
    return _reshape_view(x, _ops.expand_dims(x, places), needs_packing=False)


def squeeze(x: Operand, axis: Axes = None) -> Tensor:
    """Drops these axes, which must have size 1, or by default all that have."""
    x = _build.to_tensor(x)
    if axis is None:
        if None in x._sizes:
            raise _graph.current().error(f"a dynamic size of {x.shape} may be 1: name the axes")
        return _reshape_view(x, _ops.squeeze(x), needs_packing=False)
    axes = _build.listed(axis)
    result = _ops.squeeze(x, axes) if axes else x
    if result.ndim != x.ndim - len(axes):
        raise _graph.current().error(f"cannot squeeze axis {axis} of {x.shape}: its size is not 1")
    return _reshape_view(x, result._clone(), needs_packing=False)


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

    pairs = list(zip(x.shape, places.shape))
    sizes = [1 if at == axis % x.ndim else _ops.broadcast_size(*n) for at, n in enumerate(pairs)]
    x, places = (
        fit(part, [part.shape[at] if at == axis % x.ndim else n for at, n in enumerate(sizes)])
        for part in (x, places)
    )
    return _ops.gather_elements(x, places, axis)


def full(shape: SizeLike | Sequence[SizeLike], value: Operand, dtype: DTypeLike = None) -> Tensor:
    """A tensor that holds one value."""
    if dtype is not None:
        value = convert(value, dtype)
    return _ops.broadcast_to(value, _build.listed(shape))._clone(is_array=True)


def arange(
    start: float, stop: float | None = None, step: float = 1, *, dtype: DTypeLike = None
) -> Tensor:
    """From `start` to below `stop`, or with one number from 0 to below that."""
    start, stop, step = map(_numbers.read, (start, stop, step))
    if stop is None:
        start, stop = 0, start
    count = builtins.max(math.ceil((stop - start) / step), 0)
    wide = _dtypes.promote([], [start, stop, step])
    if dtype is not None and _graph.current().get_dtype(dtype).kind in "iu":
        # NumPy cuts the first two numbers, and goes on by their difference.
        start, step, wide = int(start), int(start + step) - int(start), _dtypes.DType(int)
    places = _ops.iota([count], 0, dtype=wide)
    return astype(places * step + start, wide if dtype is None else dtype)
