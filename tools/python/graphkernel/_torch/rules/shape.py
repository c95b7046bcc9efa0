"""Views, and the ops that cut, join and pad."""

from itertools import accumulate
from typing import Any

import torch

from ... import _ops as ops
from ..._graph import Size, larger, smaller
from ..._tensor import Tensor
from .table import Call, Shape, aten, replace, rule

# The `out=` overloads of these ops reach us as the ones below, since graphs are made functional.


@rule(aten.expand.default, aten.expand_copy.default)
def expand(call: Call, x: Tensor, sizes: Shape, _implicit: bool) -> Tensor:
    if len(fixed := [size for size in sizes if isinstance(size, int)]) == len(sizes):
        return ops.expand(x, shape=fixed)
    return ops.expand_as(x, call.fill(0))


@rule(aten.expand_as.default)
def expand_as(call: Call, x: Tensor, other: Tensor) -> Tensor:
    return ops.expand_as(x, other)


@rule(aten.squeeze.default, aten.squeeze.dim, aten.squeeze.dims)
@rule(aten.squeeze_copy.default, aten.squeeze_copy.dim, aten.squeeze_copy.dims)
def squeeze(call: Call, x: Tensor, dims: int | list[int] | None = None) -> Tensor:
    listed = range(x.ndim) if dims is None else [dims] if isinstance(dims, int) else dims
    # PyTorch takes a dynamic size not to be 1, and an empty list to name no axis.
    axes = [axis for axis in listed if x.ndim and isinstance(x.shape[axis], int)]
    for size in [x.shape[axis] for axis in listed if x.ndim and axis not in axes]:
        call.require_at_least(larger(size, 2 - size), 2, "which was traced for a size other than 1")
    return ops.squeeze(x, axis=axes) if axes else x


@rule(aten.unsqueeze.default, aten.unsqueeze_copy.default)
def unsqueeze(call: Call, x: Tensor, dim: int) -> Tensor:
    return ops.expand_dims(x, axis=[dim])


@rule(aten.view.default, aten._unsafe_view.default, aten.reshape.default)
def reshape(call: Call, x: Tensor, _sizes: Shape) -> Tensor:
    return ops.reshape(x, call.shape)


@rule(aten.permute.default)
def permute(call: Call, x: Tensor, dims: list[int]) -> Tensor:
    return ops.transpose(x, permutation=[dim % x.ndim for dim in dims])


@rule(aten.transpose.int, aten.t.default)
def transpose(call: Call, x: Tensor, first: int = 0, second: int = -1) -> Tensor:
    order = list(range(x.ndim))
    if order:
        order[first], order[second] = order[second], order[first]
    return ops.transpose(x, permutation=order)


def cut(x: Tensor, dim: int, start: int | Size, size: int | Size, step: int = 1) -> Tensor:
    starts, steps = replace([0] * x.ndim, dim, start), [1] * x.ndim
    steps[dim] = step
    return ops.slice(x, starts=starts, sizes=replace(x.shape, dim, size), steps=steps)


def locate(start: int | Size | None, size: int | Size) -> int | Size:
    """Where a slice starts, by Python's rules."""
    if isinstance(size, int) and not isinstance(start, Size):
        return slice(start, None).indices(size)[0]
    if isinstance(start, Size):
        # Adds the size if the start is negative.
        return smaller(larger(start - smaller(larger(start, -1), 0) * size, 0), size)
    return 0 if not start else smaller(size, start) if start > 0 else larger(size + start, 0)


@rule(aten.slice.Tensor)
def slice_(call: Call, x: Tensor, dim: int, start: int | None, _end: int, step: int) -> Tensor:
    return cut(x, dim, locate(start, x.shape[dim]), call.shape[dim], step)


@rule(aten.select.int)
def select(call: Call, x: Tensor, dim: int, index: int) -> Tensor:
    call.require_at_least(x.shape[dim], larger(index + 1, 0 - index), "whose index is out of range")
    return ops.squeeze(cut(x, dim, locate(index, x.shape[dim]), 1), axis=[dim])


@rule(aten.split_with_sizes.default)
def split(call: Call, x: Tensor, sizes: list[Any], dim: int) -> list[Tensor]:
    return [cut(x, dim, start, size) for start, size in zip(accumulate([0, *sizes]), sizes)]


@rule(aten.flip.default)
def flip(call: Call, x: Tensor, dims: list[int]) -> Tensor:
    for dim in dims if x.ndim else []:
        x = cut(x, dim, locate(-1, x.shape[dim]), x.shape[dim], -1)
    return x


@rule(aten.diagonal.default)
def diagonal(call: Call, x: Tensor, offset: int, first: int, second: int) -> Tensor:
    first, second = first % x.ndim, second % x.ndim
    others = [axis for axis in range(x.ndim) if axis not in (first, second)]
    x, length = ops.transpose(x, permutation=[*others, first, second]), call.shape[-1]
    x = cut(x, -2, locate(max(-offset, 0), x.shape[-2]), length)
    x = cut(x, -1, locate(max(offset, 0), x.shape[-1]), length)
    return ops.einsum([x], "...ii->...i")


@rule(aten.slice_scatter.default)
def slice_scatter(
    call: Call, x: Tensor, update: Tensor, dim: int, start: int | None, _end: int, step: int
) -> Tensor:
    size, count = x.shape[dim], update.shape[dim]
    begin, update = locate(start, size), call.cast(update)
    if step == 1:
        parts = [cut(x, dim, 0, begin), update, cut(x, dim, begin + count, size - begin - count)]
        return ops.concat(parts, axis=dim % x.ndim)
    places = ops.iota([count], axis=0, dtype=torch.int64) * step + call.cast(begin, torch.int64)
    places = ops.reshape(places, replace([1] * x.ndim, dim, count))
    return ops.scatter_elements(x, ops.broadcast_to(places, update.shape), update, axis=dim)


@rule(aten.cat.default)
def cat(call: Call, tensors: list[Tensor], dim: int) -> Tensor:
    # A tensor of shape (0) may stand among those of any rank.
    parts = [call.cast(x) for x in tensors if x.ndim == len(call.shape)]
    return ops.concat(parts, axis=dim % len(call.shape))


@rule(aten.stack.default)
def stack(call: Call, tensors: list[Tensor], dim: int) -> Tensor:
    return ops.stack([call.cast(x) for x in tensors], axis=dim)


@rule(aten.repeat.default)
def repeat(call: Call, x: Tensor, repeats: Shape) -> Tensor:
    return ops.tile(ops.reshape(x, [1] * (len(repeats) - x.ndim) + list(x.shape)), repeats)


@rule(aten.constant_pad_nd.default)
def pad(call: Call, x: Tensor, amounts: list[int], value: float) -> Tensor:
    # The pairs start from the last axis, and a negative amount crops.
    backwards = [0] * (2 * x.ndim - len(amounts)) + list(reversed(amounts))
    low, high = backwards[1::2], backwards[::2]
    if any(isinstance(amount, Size) for amount in amounts):
        for axis, ends in enumerate(zip(low, high)):
            if ends != (0, 0):
                before, after = (
                    call.fill(value, replace(x.shape, axis, larger(n, 0))) for n in ends
                )
                x = ops.concat([before, x, after], axis=axis)
                x = cut(x, axis, larger(0 - ends[0], 0), call.shape[axis])
        return x
    padded = ops.pad(
        x, call.cast(value), low=[max(n, 0) for n in low], high=[max(n, 0) for n in high]
    )
    starts = [max(-n, 0) for n in low]
    return ops.slice(padded, starts=starts, sizes=call.shape, steps=[1] * x.ndim)


@rule(aten.tril.default, aten.triu.default)
def triangle(call: Call, x: Tensor, diagonal: int) -> Tensor:
    return ops.triangle(x, call.cast(diagonal, torch.int64), upper=call.op == aten.triu.default)
