"""The ways to call a ufunc: as an operator, with options, or by a method such as `reduce`."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _build, _graph, _indexing, _lengths, _numpy, _ops
from .._numpy import astype
from .._tensor import Tensor
from .registry import Rule, along, fail, require, require_tensor, to_axes, to_axis
from .ufuncs import FORMULAS

_COMBINERS: dict[np.ufunc, _indexing.Combiner] = {
    np.add: "sum",
    np.multiply: "product",
    np.maximum: "max",
    np.minimum: "min",
    np.logical_or: "max",
    np.logical_and: "min",
}
_LOGICAL = np.logical_and, np.logical_or, np.logical_xor
# A reduction that no op does is written out, step by step.
_MOST_STEPS = 256


def _find_formula(ufunc: np.ufunc) -> Callable[..., Any]:
    name = ufunc.__name__
    if name not in FORMULAS or getattr(np, name) is not ufunc:
        fail(f"the ufunc {name} cannot be traced: see graphkernel's own functions")
    return FORMULAS[name]


def _is_packed(operand: Any) -> bool:
    if isinstance(operand, Tensor):
        return operand._is_packed or operand.ndim < 2
    return not isinstance(operand, np.ndarray) or operand.flags.c_contiguous


def apply(ufunc: np.ufunc, *operands: Any) -> Any:
    results = _find_formula(ufunc)(*operands)
    copies = [each._clone() for each in (results if ufunc.nout > 1 else [results])]
    for copy in copies:
        # NumPy lays a result out as its operands are.
        copy._is_packed |= all(map(_is_packed, operands))
    return tuple(copies) if ufunc.nout > 1 else copies[0]


def operate(ufunc: np.ufunc, *operands: Any) -> Any:
    """Unlike a ufunc, an operator gives one of Python's numbers if it takes only those."""
    if all(map(_build.is_weak, operands)):
        return _lengths.operate(ufunc, functools.partial(apply, ufunc), *operands)
    return apply(ufunc, *operands)


def store(target: Any, value: Tensor, casting: str = "same_kind", where: Any = True) -> Tensor:
    """Writes a result into `out`, and gives that."""
    out = require_tensor(target)
    require(out._is_array, "a scalar cannot be written")
    pairs = zip(reversed(value._sizes), reversed(out._sizes))
    if value.ndim > out.ndim or any(m not in (1, n, None) and n is not None for m, n in pairs):
        fail(f"cannot write {value} into {out}")
    value = _numpy.cast(value, out.dtype, casting)
    if where is not True:
        value = _ops.select(_numpy.cast(_build.to_tensor(where), bool, "safe"), value, out)
    out._write(_numpy.fit(value, out.shape))
    return out


def _call(
    ufunc: np.ufunc,
    *inputs: Any,
    out: Any = None,
    where: Any = True,
    dtype: Any = None,
    casting: str = "same_kind",
) -> Any:
    is_test = all(loop[-1] in "?O" for loop in ufunc.types)
    if dtype is not None and not is_test:
        dtype = _graph.current().get_dtype(dtype)
        inputs = tuple(
            _numpy.cast(_numpy.promote(x, _numpy.full((), 0, dtype))[0], dtype, casting)
            if _build.is_weak(x)
            else _numpy.cast(_build.to_tensor(x), dtype, casting)
            for x in inputs
        )
    else:
        require(casting in ("same_kind", "unsafe"), f"the casting '{casting}' cannot be traced")
    results = apply(ufunc, *inputs)
    finished = []
    for result, target in zip(results if ufunc.nout > 1 else [results], out or [None] * 2):
        if dtype is not None and result.dtype != dtype:
            fail(f"{ufunc.__name__} cannot compute in {dtype}")
        if target is not None:
            result = store(target, result, casting, where)
        elif where is not True:
            result = _ops.select(where, result, 0)
        finished.append(result)
    return tuple(finished) if ufunc.nout > 1 else finished[0]


def _prepare(ufunc: np.ufunc, x: Tensor, dtype: Any) -> Tensor:
    """The elements, in the type that a reduction gives."""
    if ufunc in _LOGICAL:
        require(dtype is None or np.dtype(dtype) == bool, "a logical reduction gives booleans")
        return astype(x, bool)
    if dtype is not None:
        return astype(x, dtype)
    if ufunc in (np.add, np.multiply):
        return _numpy.widen_integers(x)
    sample = _numpy.full((), 1, x.dtype)
    return _numpy.cast(x, apply(ufunc, sample, sample).dtype, "safe")


def _list_steps(ufunc: np.ufunc, x: Tensor, axis: int) -> list[Tensor]:
    count = operator.index(x.shape[axis])
    require(0 < count <= _MOST_STEPS, f"{ufunc.__name__} can combine 1 to {_MOST_STEPS} elements")
    steps = [x[along(axis, slice(0, 1))]]
    for place in range(1, count):
        steps.append(apply(ufunc, steps[-1], x[along(axis, slice(place, place + 1))]))
    return steps


def _reduce_axes(ufunc: np.ufunc, x: Tensor, axes: list[int], may_be_empty: bool) -> Tensor:
    """The axes stay."""
    if ufunc is np.add:
        return _numpy.by_parts(lambda part: _ops.reduce(part, "sum", axes), x)
    if ufunc in (np.maximum, np.minimum) and not may_be_empty:
        return (_numpy.max if ufunc is np.maximum else _numpy.min)(x, axes, keepdims=True)
    if ufunc in _COMBINERS and x.dtype.kind != "c":
        return _ops.reduce(x, _COMBINERS[ufunc], axes)
    if ufunc in (np.fmax, np.fmin):
        plain, worst = (np.maximum, -np.inf) if ufunc is np.fmax else (np.minimum, np.inf)
        if x.dtype.kind != "f":
            return _reduce_axes(plain, x, axes, may_be_empty)
        best = _reduce_axes(plain, _ops.select(x != x, worst, x), axes, may_be_empty)
        return _ops.select(_ops.reduce(x == x, "max", axes), best, np.nan)
    if ufunc is np.logical_xor:
        return _numpy.sum(x, axes, keepdims=True) % 2 == 1
    if ufunc is np.logaddexp:
        return _ops.log_sum_exp(x, axes, keepdims=True)
    is_ordered = ufunc.identity is None and len(axes) > 1
    require(not is_ordered, f"{ufunc.__name__} can reduce only one axis")
    return functools.reduce(lambda rest, axis: _list_steps(ufunc, rest, axis)[-1], axes, x)


def reduce(
    ufunc: np.ufunc,
    array: Tensor,
    axis: Any = 0,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Tensor:
    x = _prepare(ufunc, array, dtype)
    axes = to_axes(axis, x.ndim) if x.ndim or axis not in (0, -1) else []
    if initial is not None or where is not True:
        require(ufunc in _COMBINERS, f"{ufunc.__name__} takes no 'initial' and no 'where'")
    if where is not True:
        neutral = initial if ufunc.identity is None else ufunc.identity
        require(neutral is not None, f"'where' of {ufunc.__name__} needs 'initial'")
        chosen = _numpy.fit(_build.to_tensor(where), x.shape)
        x = _ops.select(chosen, x, _numpy.convert(neutral, x.dtype))
    result = _reduce_axes(ufunc, x, sorted(axes), initial is not None) if axes else x
    if initial is not None:
        result = apply(ufunc, result, _numpy.convert(initial, x.dtype))
    return result if keepdims or not axes else _ops.squeeze(result, axes)


def accumulate(ufunc: np.ufunc, array: Tensor, axis: Any = 0, dtype: Any = None) -> Tensor:
    x, place = _prepare(ufunc, array, dtype), to_axis(axis, array.ndim)
    if x.dtype == bool and ufunc in _COMBINERS:
        extreme = np.maximum if _COMBINERS[ufunc] in ("sum", "max") else np.minimum
        return accumulate(extreme, astype(x, "int8"), place) != 0
    if ufunc is np.add or (ufunc in _COMBINERS and x.dtype.kind != "c"):
        return _numpy.by_parts(lambda part: _ops.scan(part, _COMBINERS[ufunc], place), x)
    if ufunc is np.logaddexp:
        return _ops.log_cumsum_exp(x, place)
    return _ops.concat(_list_steps(ufunc, x, place), place)


def _reduceat(
    ufunc: np.ufunc, array: Tensor, indices: Any, axis: Any = 0, dtype: Any = None
) -> Tensor:
    starts, place = np.asarray(indices).tolist(), to_axis(axis, array.ndim)
    size = operator.index(array.shape[place])
    require(all(0 <= start < size for start in starts), f"an index is outside the size {size}")
    spans = [slice(low, max(high, low + 1)) for low, high in zip(starts, [*starts[1:], size])]
    parts = [reduce(ufunc, array[along(place, s)], place, dtype, keepdims=True) for s in spans]
    return _ops.concat(parts, place)


def _outer(ufunc: np.ufunc, x: Tensor, y: Tensor, dtype: Any = None) -> Any:
    return _call(ufunc, x[(..., *[None] * y.ndim)], y, dtype=dtype)


def _at(ufunc: np.ufunc, target: Any, indices: Any, operand: Tensor) -> None:
    x = require_tensor(target)
    is_count = ufunc in (np.add, np.subtract) and operand.dtype.kind + x.dtype.kind == "iu"
    operand = _numpy.cast(operand, x.dtype, "unsafe" if is_count else "same_kind")
    if ufunc is np.subtract:
        ufunc, operand = np.add, -operand
    is_known = ufunc in _COMBINERS and (ufunc not in _LOGICAL or x.dtype == bool)
    if not is_known or (x.dtype.kind == "c" and ufunc is not np.add):
        fail(f"{ufunc.__name__}.at cannot be traced on {x.dtype}")
    _indexing.update(x, indices, operand, _COMBINERS[ufunc])


_METHODS: dict[str, Callable[..., Any]] = {
    "reduce": reduce,
    "accumulate": accumulate,
    "reduceat": _reduceat,
    "outer": _outer,
    "at": _at,
}


def call_ufunc(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    name = ufunc.__name__
    if method == "__call__":
        if not options:
            return apply(ufunc, *inputs)
        if name == "vecdot" and "axis" in options:
            axis = options.pop("axis")
            inputs = [np.moveaxis(x, axis, -1) for x in inputs]
        for option in options.keys() - {"out", "where", "dtype", "casting"}:
            fail(f"np.{name} cannot be traced with '{option}'")
        return _call(ufunc, *inputs, **options)
    _find_formula(ufunc)
    # NumPy gives `out` as a tuple.
    options = {key: value[0] if key == "out" else value for key, value in options.items()}
    return Rule(f"{name}.{method}", _METHODS[method], as_is=False)((ufunc, *inputs), options)
