"""Fourier transforms."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from .. import _numpy, _ops
from .._lengths import to_size
from .._numpy import astype
from .._tensor import Tensor
from .registry import define, implements, require, to_axes, to_axis
from .shapes import roll


def _transform(
    inverse: bool, onesided: bool, a: Tensor, n: Any = None, axis: int = -1, norm: Any = None
) -> Tensor:
    require(norm in (None, "backward", "ortho", "forward"), f"there is no norm {norm!r}")
    axis, x = to_axis(axis, a.ndim), _numpy.to_inexact(a)
    x = astype(x, "float32") if x.itemsize == 2 else x
    gives_real = inverse and onesided
    require(x.dtype.kind != "c" or inverse or not onesided, "np.fft.rfft takes real numbers")
    if gives_real:
        x = _numpy.promote(x, 0j)[0]
    size = 2 * (x.shape[axis] - 1) if gives_real else x.shape[axis]
    length = size if n is None else to_size(n)
    parts = _ops.as_real(x) if x.dtype.kind == "c" else x[..., None]
    given = None if n is None else length
    y = _ops.dft(parts, axis, length=given, inverse=inverse, onesided=onesided)
    if norm in ("ortho", "forward"):
        scale = length**0.5 if norm == "ortho" else length
        y = y * scale if inverse else y / scale
    return y[..., 0] if gives_real else _ops.as_complex(y)


def _transform_axes(
    inverse: bool, onesided: bool, a: Tensor, s: Any = None, axes: Any = None, norm: Any = None
) -> Tensor:
    places = to_axes(range(-len(s), 0) if axes is None and s is not None else axes, a.ndim)
    steps = list(zip([None] * len(places) if s is None else s, places, strict=True))
    # The last axis is the one with real numbers.
    for length, axis in steps if inverse else reversed(steps):
        a = _transform(inverse, onesided and axis == places[-1], a, length, axis, norm)
    return a


def _transform_plane(
    inverse: bool, onesided: bool, a: Tensor, s: Any = None, axes: Any = (-2, -1), norm: Any = None
) -> Tensor:
    return _transform_axes(inverse, onesided, a, s, axes, norm)


_MIRRORED = {None: "forward", "backward": "forward", "ortho": "ortho", "forward": "backward"}


@implements("fft.hfft")
def hfft(a: Tensor, n: Any = None, axis: int = -1, norm: Any = None) -> Tensor:
    return _transform(True, True, a.conj(), n, axis, _MIRRORED[norm])


@implements("fft.ihfft")
def ihfft(a: Tensor, n: Any = None, axis: int = -1, norm: Any = None) -> Tensor:
    return _transform(False, True, a, n, axis, _MIRRORED[norm]).conj()


def _shift(sign: int, x: Tensor, axes: Any = None) -> Tensor:
    places = to_axes(axes, x.ndim)
    return roll(x, [sign * (x.shape[axis] // 2) for axis in places], places)


_RANKS: dict[str, Callable[..., Tensor]] = {
    "": _transform,
    "2": _transform_plane,
    "n": _transform_axes,
}

define(
    {
        f"fft.{'i' * inverse}{'r' * onesided}fft{suffix}": partial(function, inverse, onesided)
        for suffix, function in _RANKS.items()
        for inverse in (False, True)
        for onesided in (False, True)
    }
)
define({"fft.fftshift": partial(_shift, 1), "fft.ifftshift": partial(_shift, -1)})
