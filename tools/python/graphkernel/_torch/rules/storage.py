"""Ops whose meaning depends on how PyTorch has laid their input out in memory."""

import math

import torch

from ... import _ops as ops
from ..._graph import smaller
from ..._tensor import Tensor
from .indexing import undo_transpose
from .shape import cut
from .table import Call, Shape, aten, flatten, require, rule


def find_dense_order(shape: Shape, strides: Shape) -> list[int] | None:
    """The axes from the outermost in memory, unless the elements overlap or have gaps."""
    fixed = [[n for n in numbers if isinstance(n, int)] for numbers in (shape, strides)]
    require(len(fixed[0]) == len(fixed[1]) == len(shape), "its sizes are dynamic")
    order = sorted(range(len(shape)), key=lambda axis: -fixed[1][axis])
    twin = torch.empty_strided(fixed[0], fixed[1], device="meta")
    return order if twin.permute(order).is_contiguous() else None


def read_storage(call: Call, x: Tensor) -> Tensor:
    """The elements of the first argument, in their order in memory."""
    order = find_dense_order(x.shape, [call.evaluate(n) for n in call.source.stride()])
    require(order is not None, "its input has gaps or overlaps in memory")
    return flatten(ops.transpose(x, permutation=order or []))


@rule(aten.as_strided.default)
def as_strided(
    call: Call, x: Tensor, shape: list[int], strides: list[int], at: int | None
) -> Tensor:
    elements, order = read_storage(call, x), find_dense_order(shape, strides)
    if 0 in shape:
        return call.fill(0)
    start = 0 if at is None else at - call.evaluate(call.source.storage_offset())
    require(isinstance(start, int), "its offset is dynamic")
    last = start + sum((size - 1) * stride for size, stride in zip(shape, strides))
    require(start >= 0 and last < x.size, "it reads memory outside its input")
    if order is not None:
        stored = ops.reshape(cut(elements, 0, start, math.prod(shape)), [shape[i] for i in order])
        return undo_transpose(stored, order)
    steps = [ops.iota(shape, axis, dtype=torch.int64) * step for axis, step in enumerate(strides)]
    return ops.gather(elements, ops.add_n(steps) + start, axis=0)


@rule(aten.resize.default)
def resize(call: Call, x: Tensor, shape: Shape) -> Tensor:
    """What `resize_` becomes in a functional graph. Any values would be right for new elements."""
    require(call.example.is_contiguous(), "it changes the memory format")
    count = math.prod(shape)
    kept = cut(read_storage(call, x), 0, 0, smaller(x.size, count))
    return ops.reshape(ops.concat([kept, call.fill(0, [count - kept.size])], axis=0), shape)
