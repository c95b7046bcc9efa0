"""Reductions and scans."""

import math
from functools import partial

import torch
from torch._ops import OpOverload

from ... import _ops as ops
from ..._tensor import Tensor
from .table import Call, Combiner, Rule, at_least_1d, aten, rule, widen

Dims = int | list[int] | None


def get_axes(x: Tensor, dims: Dims) -> list[int]:
    """An empty list, like none, names every axis."""
    listed = [dims] if isinstance(dims, int) else dims or range(x.ndim)
    return sorted(dim % x.ndim for dim in listed) if x.ndim else []


def reduce(combiner: Combiner, call: Call, x: Tensor, dims: Dims = None, *_: object) -> Tensor:
    reduced = ops.reduce(call.cast(x), combiner=combiner, axis=get_axes(x, dims))
    return ops.reshape(reduced, call.shape)


def reduce_all(combiner: Combiner, call: Call, x: Tensor, *_: object) -> Tensor:
    return reduce(combiner, call, x)


def reduce_truth(
    combiner: Combiner, call: Call, x: Tensor, dims: Dims = None, *_: object
) -> Tensor:
    # To these ops alone, an empty list names no axis.
    truth = call.cast(x, torch.bool)
    return truth if dims == [] else reduce(combiner, call, truth, dims)


def find_extreme(
    combiner: Combiner, call: Call, x: Tensor, dim: int | None, *_: object
) -> list[Tensor]:
    """Gives the value and then its index, which with no axis counts all the elements."""
    if dim is None:
        x, dim = ops.reshape(x, [math.prod(x.shape)]), 0
    index, value = ops.arg_reduce(at_least_1d(x), combiner=combiner, axis=dim)
    return [ops.reshape(value, call.shape), ops.reshape(index, call.shape)]


def find_index(combiner: Combiner, call: Call, x: Tensor, dim: int | None, *_: object) -> Tensor:
    return find_extreme(combiner, call, x, dim)[1]


def scan(combiner: Combiner, call: Call, x: Tensor, dim: int, _dtype: object) -> Tensor:
    x = call.cast(x)
    return ops.scan(x, combiner=combiner, axis=dim % x.ndim) if x.ndim else x


ROWS: list[tuple[list[OpOverload], Rule, Combiner]] = [
    ([aten.sum.dim_IntList], reduce, "sum"),
    ([aten.prod.dim_int], reduce, "product"),
    ([aten.amax.default, aten.max.default], reduce, "max"),
    ([aten.amin.default, aten.min.default], reduce, "min"),
    ([aten.sum.default], reduce_all, "sum"),
    ([aten.prod.default], reduce_all, "product"),
    ([aten.any.default, aten.any.dim, aten.any.dims], reduce_truth, "max"),
    ([aten.all.default, aten.all.dim, aten.all.dims], reduce_truth, "min"),
    ([aten.max.dim], find_extreme, "max"),
    ([aten.min.dim], find_extreme, "min"),
    ([aten.argmax.default], find_index, "max"),
    ([aten.argmin.default], find_index, "min"),
    ([aten.cumsum.default], scan, "sum"),
    ([aten.cumprod.default], scan, "product"),
]
for overloads, function, combiner in ROWS:
    rule(*overloads)(partial(function, combiner))


@rule(aten.mean.dim)
def mean(call: Call, x: Tensor, dims: Dims, keepdim: bool, _dtype: object) -> Tensor:
    return ops.mean(call.cast(x), axis=get_axes(x, dims), keepdims=keepdim)


@rule(aten.mean.default)
def mean_of_all(call: Call, x: Tensor, dtype: object) -> Tensor:
    return mean(call, x, None, False, dtype)


@rule(aten.logsumexp.default)
def logsumexp(call: Call, x: Tensor, dims: Dims, keepdim: bool) -> Tensor:
    return ops.log_sum_exp(call.cast(x), axis=get_axes(x, dims), keepdims=keepdim)


@rule(aten.linalg_vector_norm.default)
def vector_norm(call: Call, x: Tensor, p: float, dims: Dims, keepdim: bool, *_: object) -> Tensor:
    if p == 0:
        return reduce("sum", call, call.cast(x, torch.bool), dims)
    if math.isinf(p):
        return reduce("max" if p > 0 else "min", call, ops.abs(x), dims)
    x, axes = call.cast(x), get_axes(x, dims)
    if p > 0:
        return ops.lp_norm(x, axis=axes, keepdims=keepdim, p=float(p))
    return 1 / ops.lp_norm(1 / x, axis=axes, keepdims=keepdim, p=float(-p))


@rule(aten.var_mean.correction)
def var_mean(
    call: Call, x: Tensor, dims: Dims, correction: float | None, keepdim: bool
) -> list[Tensor]:
    axes, wide = get_axes(x, dims), widen(call.dtype)
    x = call.cast(x, wide)
    centre = ops.mean(x, axis=axes, keepdims=True)
    count = call.cast(math.prod(x.shape[axis] for axis in axes), wide)
    freedom = ops.max(count - (1 if correction is None else correction), 0)
    variance = ops.square_sum(x - centre, axis=axes, keepdims=keepdim) / freedom
    return [variance, ops.reshape(centre, call.shape)]


@rule(aten.var.correction)
def var(call: Call, *arguments: object) -> Tensor:
    return var_mean(call, *arguments)[0]
