"""Nearest and linear resampling, at the places that PyTorch's CPU kernels read.

Its decompositions read others, as they lack the kernels' rounding and their special cases.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch._ops import OpOverload

from ... import _ops as ops
from ..._graph import Size
from ..._tensor import Tensor
from .table import Call, Shape, aten, require, rule, widen

NEAREST = [getattr(aten, f"upsample_nearest{rank}d") for rank in (1, 2, 3)]
EXACT = [getattr(aten, f"_upsample_nearest_exact{rank}d") for rank in (1, 2, 3)]
LINEAR = [aten.upsample_linear1d, aten.upsample_bilinear2d, aten.upsample_trilinear3d]
RESAMPLING = NEAREST + EXACT + LINEAR

Scale = float | None


def list_overloads(packets: Sequence[object]) -> list[OpOverload]:
    return [getattr(packet, name) for packet in packets for name in ("default", "vec")]


def list_axes(call: Call, scales: Sequence[Any]) -> list[tuple[int, Scale]]:
    """Each spatial axis with its scale, the last first. A `vec` overload has them in a list."""
    listed = scales[0] if isinstance(scales[0], list) else scales
    axes = range(2, len(call.shape))
    return [*zip(axes, [*listed, None, None])][::-1]


def get_step(call: Call, size: int | Size, axis: int, scale: Scale, dtype: torch.dtype) -> Tensor:
    """How far apart in the input the result's elements are."""
    if scale is None or scale <= 0:
        return call.cast(size, dtype) / call.cast(call.shape[axis], dtype)
    is_fixed = isinstance(size, int) and isinstance(call.shape[axis], int)
    require(is_fixed or scale == int(scale), "it scales a dynamic size by a fraction")
    return call.cast(1 / scale, dtype)


def locate_centres(call: Call, axis: int, step: Tensor, dtype: torch.dtype) -> Tensor:
    """The kernels round the product and the difference once."""
    centres = ops.iota([call.shape[axis]], axis=0, dtype=torch.float64) + 0.5
    return ops.max(call.cast(centres * call.cast(step, torch.float64) - 0.5, dtype), 0)


def to_index(call: Call, place: Tensor, size: int | Size) -> Tensor:
    return ops.min(call.cast(place, torch.int32), call.cast(size - 1, torch.int32))


def has_own_kernel(call: Call, shape: Shape) -> bool:
    """Channels last, and small images, take a kernel that always finds its places in f32."""
    fixed = [size for size in shape[2:] if isinstance(size, int)]
    is_small = len(shape) == 4 and len(fixed) == 2 and sum(fixed) <= 128
    stride, channels = call.example.stride(1), shape[1]
    is_last = isinstance(stride, int) and stride == 1 and len(shape) > 3
    return is_small or (is_last and (isinstance(channels, Size) or channels > 3))


@rule(*list_overloads(NEAREST + EXACT))
def nearest(call: Call, x: Tensor, _sizes: Shape, *scales: Scale) -> Tensor:
    is_own = has_own_kernel(call, call.shape)
    dtype = torch.float64 if call.dtype == torch.float64 and not is_own else torch.float32
    for axis, scale in list_axes(call, scales):
        size, count = x.shape[axis], call.shape[axis]
        is_exact = call.op.overloadpacket in EXACT
        if is_own and not is_exact and isinstance(size, int) and count in (size, 2 * size):
            scale = None
        step, places = get_step(call, size, axis, scale, dtype), ops.iota([count], 0, dtype=dtype)
        if is_exact and not is_own:
            places = locate_centres(call, axis, step, dtype) + 0.5
        else:
            places = (places + 0.5 if is_exact else places) * step
        x = ops.gather(x, to_index(call, call.cast(places, torch.float32), size), axis=axis)
    return x


@rule(*list_overloads(LINEAR))
def linear(call: Call, x: Tensor, _sizes: Shape, align_corners: bool, *scales: Scale) -> Tensor:
    require(call.dtype.is_floating_point, "it takes integers")
    dtype = widen(call.dtype)
    x = call.cast(x, dtype)
    for axis, scale in list_axes(call, scales):
        size, count = x.shape[axis], call.shape[axis]
        if size == count:
            continue  # Whatever the scale.
        if align_corners:
            step = call.cast(size - 1, dtype) / ops.max(call.cast(count - 1, dtype), 1)
            places = ops.iota([count], axis=0, dtype=dtype) * step
        else:
            places = locate_centres(call, axis, get_step(call, size, axis, scale, dtype), dtype)
        low = to_index(call, places, size)
        weight = ops.clip(places - call.cast(low, dtype), 0, 1)
        weight = ops.reshape(weight, [count, *[1] * (x.ndim - axis - 1)])
        before, after = (
            ops.gather(x, at, axis=axis) for at in (low, to_index(call, low + 1, size))
        )
        x = before * (1 - weight) + after * weight
    return x


@rule(aten.grid_sampler_2d.default, aten.grid_sampler_3d.default)
def grid_sample(
    call: Call, x: Tensor, grid: Tensor, mode: int, padding: int, align_corners: bool
) -> Tensor:
    modes, paddings = ["linear", "nearest", "cubic"], ["zeros", "border", "reflection"]
    # PyTorch rounds after it has mirrored, which matters for a place between two elements.
    require((modes[mode], paddings[padding]) != ("nearest", "reflection"), "it mirrors and rounds")
    return ops.grid_sample(
        x, grid, mode=modes[mode], padding=paddings[padding], align_corners=align_corners
    )
