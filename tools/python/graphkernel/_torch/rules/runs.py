"""Embedding bags, and distances between all pairs. Both work on runs of unequal lengths."""

import math
from typing import Any

import torch

from ... import _ops as ops
from ..._graph import Size
from ..._tensor import Tensor
from .reduction import vector_norm
from .shape import cut
from .table import Call, Combiner, aten, rule, widen


def number_runs(call: Call, starts: Tensor, count: int | Size) -> Tensor:
    """For each of `count` places, the last run that starts at it or before it."""
    zero, one = (call.cast(number, torch.int64) for number in (0, 1))
    ones = ops.broadcast_to(one, starts.shape)
    marks = ops.scatter(ops.broadcast_to(zero, [count]), starts, ones, combiner="sum")
    return ops.scan(marks, combiner="sum", axis=0) - 1


@rule(aten._embedding_bag.default, aten._embedding_bag_forward_only.default)
def embedding_bag(
    call: Call, table: Tensor, ids: Tensor, offsets: Tensor, *options: Any
) -> list[Tensor]:
    _by_frequency, mode, _sparse, weights, _has_last_offset, padding = options
    count, (bags, width) = ids.shape[0], call.shape
    offsets = call.check_index(offsets, count + 1)
    is_first = ops.iota(offsets.shape, axis=0, dtype=torch.int64) == 0
    offsets = call.refuse(offsets, is_first & (offsets != 0), "the first offset must be 0")
    ids = call.check_index(ids, table.shape[0])
    bag = number_runs(call, offsets, count)
    target = ops.select(ids == padding, -1, bag)

    def combine(combiner: Combiner, start: float, rows: Tensor) -> Tensor:
        first = call.graph.scalar(start, rows.dtype)
        return ops.scatter(
            ops.broadcast_to(first, [bags, *rows.shape[1:]]), target, rows, combiner=combiner
        )

    rows = call.cast(ops.gather(table, ids, axis=0), widen(call.dtype))
    sizes = combine("sum", 0, ops.broadcast_to(call.cast(1, torch.int64), [count]))
    column, winners = ops.expand_dims(sizes, axis=[1]), sizes * 0
    if mode == 2:
        y = ops.select(column == 0, 0, combine("max", -math.inf, rows))
        places = ops.iota([count, width], axis=0, dtype=torch.int64)
        wins = (rows == ops.gather(y, bag, axis=0)) | ops.is_nan(rows)
        places = ops.select(wins, places, call.cast(count, torch.int64))
        winners = ops.gather(ids, combine("min", math.inf, places), axis=0)
    else:
        y = combine(
            "sum", 0, rows if weights is None else rows * ops.expand_dims(weights, axis=[1])
        )
        y = y / call.cast(ops.max(column, 1), widen(call.dtype)) if mode == 1 else y
    # Only the gradient reads the other results. PyTorch's fast paths give them other lengths.
    bag = ops.min(bag, call.cast(bags - 1, torch.int64))
    lengths = [call.evaluate(example.shape[0]) for example in call.examples[1:]]
    return [y, *(fit(x, length) for x, length in zip([bag, sizes, winners], lengths))]


def fit(x: Tensor, length: int | Size) -> Tensor:
    """Cut to this length, or lengthened by a 0."""
    padded = ops.pad(x, 0, low=[0] * x.ndim, high=[1, *[0] * (x.ndim - 1)])
    return cut(padded, 0, 0, length)


@rule(aten._cdist_forward.default)
def cdist(call: Call, x: Tensor, y: Tensor, p: float, _by_product: int | None) -> Tensor:
    differences = ops.expand_dims(x, axis=[-2]) - ops.expand_dims(y, axis=[-3])
    return call.fill(0) if x.shape[-1] == 0 else vector_norm(call, differences, p, -1, False)


@rule(aten._pdist_forward.default)
def pdist(call: Call, x: Tensor, p: float) -> Tensor:
    """Row i has a run of pairs, one with each later row."""
    rows, pairs = x.shape[0], call.shape[0]
    i = ops.iota([rows], axis=0, dtype=torch.int64)
    starts = ops.div(i * (call.cast(2 * rows - 1, torch.int64) - i), 2)
    first = number_runs(call, starts, pairs)
    second = ops.iota([pairs], axis=0, dtype=torch.int64) - ops.gather(
        starts - i - 1, first, axis=0
    )
    differences = ops.gather(x, first, axis=0) - ops.gather(x, second, axis=0)
    return call.fill(0) if x.shape[-1] == 0 else vector_norm(call, differences, p, -1, False)
