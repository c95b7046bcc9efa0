"""Ops that sort elements, or choose among them by their values."""

import torch

from ... import _ops as ops
from ..._graph import Size
from ..._tensor import Tensor
from .table import Call, at_least_1d, aten, flatten, rule


@rule(aten.sort.default)
def sort(call: Call, x: Tensor, dim: int, descending: bool) -> list[Tensor]:
    results = ops.sort(at_least_1d(x), axis=dim, descending=descending)
    return [ops.reshape(result, call.shape) for result in results]


@rule(aten.sort.stable)
def sort_stably(call: Call, x: Tensor, _stable: bool, dim: int, descending: bool) -> list[Tensor]:
    return sort(call, x, dim, descending)


@rule(aten.topk.default)
def topk(
    call: Call, x: Tensor, k: int | Size, dim: int, largest: bool, _sorted: bool
) -> list[Tensor]:
    results = ops.top_k(at_least_1d(x), [k if x.ndim else 1], axis=dim, smallest=not largest)
    return [ops.reshape(result, call.shape) for result in results]


@rule(aten.nonzero.default)
def nonzero(call: Call, x: Tensor) -> Tensor:
    return ops.transpose(ops.nonzero(x), permutation=[1, 0])


@rule(aten.masked_select.default)
def masked_select(call: Call, x: Tensor, mask: Tensor) -> Tensor:
    x = ops.select(mask, x, x)  # The two broadcast.
    return ops.compress(flatten(x), flatten(ops.broadcast_to(mask, x.shape)), axis=0)


@rule(aten.masked_scatter.default)
def masked_scatter(call: Call, x: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    mask, source = ops.broadcast_to(mask, call.shape), flatten(source)
    used = ops.scan(call.cast(flatten(mask), torch.int64), combiner="sum", axis=0)
    taken = ops.gather(source, call.check_index(used, source.shape[0] + 1) - 1, axis=0)
    return ops.select(mask, ops.reshape(taken, call.shape), x)


@rule(aten._local_scalar_dense.default, aten.item.default)
def item(call: Call, x: Tensor) -> Tensor:
    return ops.reshape(x, [])
