"""Differences, integrals, convolution and interpolation."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _build, _numpy, _ops
from .._numpy import astype
from .._tensor import Tensor
from .registry import along, implements, require, spread, to_axes, to_axis
from .shapes import atleast_1d, moveaxis
from .sorting import searchsorted


def _neighbours(x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    return x[along(axis, np.s_[:-1])], x[along(axis, np.s_[1:])]


@implements("diff", as_is=True)
def diff(
    a: Tensor,
    n: int = 1,
    axis: int = -1,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
) -> Tensor:
    require(n >= 0, "the order of np.diff cannot be negative")
    axis = to_axis(axis, a.ndim)
    if n and (prepend is not None or append is not None):
        shape = [1 if at == axis else size for at, size in enumerate(a.shape)]
        parts = [
            x if x.ndim else _numpy.fit(x, shape) for x in (prepend, a, append) if x is not None
        ]
        a = _numpy.concatenate(parts, axis)
    for _ in range(n):
        before, after = _neighbours(a, axis)
        a = after != before if a.dtype == bool else after - before
    return a


@implements("ediff1d")
def ediff1d(ary: Tensor, to_end: Any = None, to_begin: Any = None) -> Tensor:
    before, after = _neighbours(ary.ravel(), 0)
    parts = [_build.to_tensor(x) for x in (to_begin, after - before, to_end) if x is not None]
    return _numpy.concatenate([_numpy.cast(x, ary.dtype, "same_kind").ravel() for x in parts])


def _differentiate(f: Tensor, spacing: Any) -> Tensor:
    """Along the last axis."""
    require(f._sizes[-1] not in (0, 1), "np.gradient needs two elements")
    first, last = f[..., 1] - f[..., 0], f[..., -1] - f[..., -2]
    if np.ndim(spacing):
        steps = diff(_numpy.to_inexact(_numpy.require_shape(spacing, f.shape[-1:])))
        left, right = _neighbours(steps, 0)
        inner = -right / (left * (left + right)) * f[..., :-2]
        inner = inner + (right - left) / (left * right) * f[..., 1:-1]
        inner = inner + left / (right * (left + right)) * f[..., 2:]
        first, last = first / steps[0], last / steps[-1]
    else:
        inner = (f[..., 2:] - f[..., :-2]) / (2.0 * spacing)
        first, last = first / spacing, last / spacing
    return astype(_numpy.concatenate([first[..., None], inner, last[..., None]], -1), f.dtype)


@implements("gradient")
def gradient(f: Tensor, *varargs: Any, axis: Any = None) -> Any:
    x, axes = _numpy.to_inexact(f), to_axes(axis, f.ndim)
    is_shared = len(varargs) < 2 and not any(map(np.ndim, varargs))
    spacings = (varargs or (1.0,)) * len(axes) if is_shared else varargs
    results = tuple(
        moveaxis(_differentiate(moveaxis(x, each, -1), spacing), -1, each)
        for each, spacing in zip(axes, spacings, strict=True)
    )
    return results[0] if len(results) == 1 else results


@implements("trapezoid trapz")
def trapezoid(y: Tensor, x: Tensor | None = None, dx: Any = 1.0, axis: int = -1) -> Tensor:
    place = to_axis(axis, y.ndim)
    if x is not None:
        dx = spread(diff(x), place, y.ndim) if x.ndim == 1 else diff(x, 1, axis)
    before, after = _neighbours(y, place)
    return _numpy.sum((after + before) * dx / 2.0, place)


@implements("unwrap")
def unwrap(p: Tensor, discont: Any = None, axis: int = -1, *, period: Any = 2 * np.pi) -> Tensor:
    require(p.dtype.kind == "f", "np.unwrap can be traced only on floats")
    axis, half = to_axis(axis, p.ndim), period / 2
    steps = diff(p, 1, axis)
    wrapped = (steps + half) % period - half
    wrapped = _numpy.where((wrapped == -half) & (steps > 0), half, wrapped)
    jumps = _numpy.where(abs(steps) < (half if discont is None else discont), 0, wrapped - steps)
    rest = _neighbours(p, axis)[1] + jumps.cumsum(axis)
    return _numpy.concatenate([p[along(axis, np.s_[:1])], rest], axis)


def _slide(x: Tensor, kernel: Tensor, mode: str) -> Tensor:
    """The kernel is the shorter."""
    width = len(kernel)
    margins = {"valid": (0, 0), "same": (width // 2, (width - 1) // 2), "full": (width - 1,) * 2}
    require(mode in margins, "'mode' must be valid, same or full")
    require(width and x.ndim == kernel.ndim == 1, "a convolution takes two vectors with elements")
    low, high = margins[mode]
    if x._sizes[0] is None:
        is_short = _build.to_tensor(x.shape[0]) < width
        x = _numpy.refuse(x, is_short, "convolve", "the dynamic vector must be the longer")
    return _ops.windows(_ops.pad(x, 0, [low], [high]), 0, width, 1, 1) @ kernel


def _is_shorter(x: Tensor, y: Tensor) -> bool:
    return x._sizes[0] is not None and (y._sizes[0] is None or len(x) < len(y))


@implements("convolve")
def convolve(a: Tensor, v: Tensor, mode: str = "full") -> Tensor:
    x, y = _numpy.promote(atleast_1d(a), atleast_1d(v))
    return _slide(y, x[::-1], mode) if _is_shorter(x, y) else _slide(x, y[::-1], mode)


@implements("correlate")
def correlate(a: Tensor, v: Tensor, mode: str = "valid") -> Tensor:
    x, y = _numpy.promote(a, v.conj())
    return _slide(y, x, mode)[::-1] if _is_shorter(x, y) else _slide(x, y, mode)


@implements("interp")
def interp(x: Tensor, xp: Tensor, fp: Tensor, left: Any = None, right: Any = None) -> Tensor:
    x, xp, fp = (_numpy.cast(each, float, "safe") for each in (x, xp, fp))
    fp = _numpy.require_shape(fp, xp.shape)
    place = searchsorted(xp, x, "right") - 1
    x0, x1, y0, y1 = (_ops.gather(v, place + step, 0) for v in (xp, fp) for step in (0, 1))
    slope = (y1 - y0) / (x1 - x0)
    # An infinity at one end leaves the other to start from.
    y, other = slope * (x - x0) + y0, slope * (x - x1) + y1
    y = _ops.select(y == y, y, _ops.select((other != other) & (y0 == y1), y0, other))
    y = _ops.select(x == x0, y0, y)
    y = _numpy.where(x < xp[0], fp[0] if left is None else left, y)
    y = _numpy.where(x > xp[-1], fp[-1] if right is None else right, y)
    return _ops.select(x != x, x, y)
