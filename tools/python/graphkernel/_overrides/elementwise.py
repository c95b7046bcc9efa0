"""The functions of single elements that are not ufuncs, and questions about types."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from .. import _build, _dtypes, _numpy, _ops
from .._graph import Size
from .._lengths import weaken
from .._numpy import astype
from .._tensor import Tensor, View
from .creation import arange
from .registry import define, flatten_unless, implements, require
from .shapes import moveaxis


@implements("clip")
def clip(
    a: Tensor, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None
) -> Tensor:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    if a.dtype.kind in "iu":
        # A Python integer past the type's range is no bound.
        limits = np.iinfo(str(a.dtype))
        is_known = [_build.is_weak(x) and not isinstance(x, Tensor | Size) for x in (low, high)]
        low = None if is_known[0] and isinstance(low, int) and low < limits.min else low
        high = None if is_known[1] and isinstance(high, int) and high > limits.max else high
    x, *bounds = _numpy.promote(a, *[bound for bound in (low, high) if bound is not None])
    x = x if low is None else _ops.max(x, bounds[0])
    return x if high is None else _ops.min(x, bounds[-1])


@implements("round around round_")
def round_(a: Tensor, decimals: int = 0) -> Any:
    decimals = operator.index(decimals)
    if a.dtype.kind in "iu":
        return a if decimals >= 0 else astype(round_(astype(a, float), decimals), a.dtype)
    if not decimals:
        return np.rint(a)
    scale = 10.0 ** abs(decimals)
    return _numpy.by_parts(
        lambda x: _ops.round(x * scale) / scale if decimals > 0 else _ops.round(x / scale) * scale,
        a,
    )


@implements("nan_to_num", as_is=True)
def nan_to_num(
    x: Tensor, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Tensor:
    def replace(part: Tensor) -> Tensor:
        largest = float(np.finfo(part.dtype).max)
        result = part
        for is_bad, value in [
            (part != part, nan),
            (part == np.inf, largest if posinf is None else posinf),
            (part == -np.inf, -largest if neginf is None else neginf),
        ]:
            result = _ops.select(is_bad, _numpy.convert(value, part.dtype), result)
        return result

    result = _numpy.by_parts(replace, x) if x.dtype.kind in "fc" else x
    if copy or not x._is_array:
        return result._clone()
    x[...] = result
    return x


@implements("isclose")
def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Any:
    y = b if _build.is_weak(b) else _numpy.to_inexact(b)
    x, target, _ = _numpy.promote(a, y, 0.0)
    is_near = (abs(x - target) <= atol + rtol * abs(y)) & np.isfinite(target) | (x == target)
    return is_near | ((x != x) & (target != target)) if equal_nan else is_near


@implements("allclose", as_is=True)
def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Any:
    return weaken(isclose(a, b, rtol, atol, equal_nan).all())


@implements("array_equal", as_is=True)
def array_equal(a1: Tensor, a2: Tensor, equal_nan: bool = False) -> Tensor:
    require(None not in a1._sizes + a2._sizes, "np.array_equal needs static sizes")
    if a1.shape != a2.shape:
        return weaken(_build.to_tensor(False))
    return weaken(((a1 == a2) | ((a1 != a1) & (a2 != a2) & equal_nan)).all())


@implements("real", as_is=True)
def real(val: Tensor) -> Tensor:
    if val.dtype.kind != "c":
        return val
    view = View(val, _ops.real, lambda old, new: _ops.complex(new, _ops.imag(old)))
    return _ops.real(val)._as_view(view)


@implements("imag", as_is=True)
def imag(val: Tensor) -> Tensor:
    if val.dtype.kind != "c":
        zeros = _numpy.full(val.shape, 0, val.dtype)
        return zeros._as_view_of(zeros) if val._is_array else zeros._clone()
    view = View(val, _ops.imag, lambda old, new: _ops.complex(_ops.real(old), new))
    return _ops.imag(val)._as_view(view)


@implements("angle")
def angle(z: Tensor, deg: bool = False) -> Any:
    result = np.arctan2(z.imag if z.dtype.kind == "c" else 0, z.real)
    return result * (180 / np.pi) if deg else result


@implements("sinc")
def sinc(x: Tensor) -> Tensor:
    y = np.pi * x
    return _ops.select(y == 0, 1, _ops.sin(y) / y)


@implements("result_type")
def result_type(*values: Any) -> Any:
    numbers = [_build.get_sample(x) for x in values if _build.is_weak(x)]
    others = [x if isinstance(x, type) else getattr(x, "dtype", x) for x in values]
    dtypes = [_dtypes.DType(x) for x, given in zip(others, values) if not _build.is_weak(given)]
    return _dtypes.to_numpy(_dtypes.promote(dtypes, numbers))


@implements("polyval")
def polyval(p: Tensor, x: Tensor) -> Tensor:
    result = _numpy.full(x.shape, 0, x.dtype)
    for coefficient in p:
        result = result * x + coefficient
    return result


@implements("packbits")
def packbits(a: Tensor, axis: Any = None, bitorder: str = "big") -> Tensor:
    require(a.dtype.kind in "biu", "np.packbits takes booleans or integers")
    x, axis = flatten_unless(a, axis)
    bits = moveaxis(astype(x != 0, "uint8"), axis, -1)
    count = (bits.shape[-1] + 7) // 8
    bits = _ops.gather(bits, arange(8 * count).reshape(count, 8), bits.ndim - 1)
    return moveaxis((bits << _list_shifts(bitorder)).sum(-1, "uint8"), -1, axis)


@implements("unpackbits")
def unpackbits(a: Tensor, axis: Any = None, count: Any = None, bitorder: str = "big") -> Tensor:
    require(a.dtype == "uint8", "np.unpackbits takes uint8")
    x, axis = flatten_unless(a, axis)
    x = moveaxis(x, axis, -1)
    bits = ((x[..., None] >> _list_shifts(bitorder)) & 1).reshape(*x.shape[:-1], 8 * x.shape[-1])
    if count is not None:
        length = count if count >= 0 else bits.shape[-1] + count
        bits = _ops.gather(bits, arange(length), bits.ndim - 1)
    return moveaxis(bits, -1, axis)


def _list_shifts(bitorder: str) -> Any:
    return np.arange(8, dtype=np.uint8)[:: {"big": -1, "little": 1}[bitorder]]


define(
    {
        "fix": lambda x: np.trunc(x),
        "isposinf": lambda x: x == np.inf,
        "isneginf": lambda x: x == -np.inf,
        "iscomplex": lambda x: x.imag != 0,
        "isreal": lambda x: x.imag == 0,
        "iscomplexobj": lambda x: x.dtype.kind == "c",
        "isrealobj": lambda x: x.dtype.kind != "c",
    }
)
