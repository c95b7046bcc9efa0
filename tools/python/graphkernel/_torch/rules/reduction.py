"""Reductions and scans."""

import math
from functools import partial

import torch
from torch._ops import OpOverload

from ... import _ops as ops
from ..._tensor import Tensor
from .table import Call, Combiner, Rule, at_least_1d, aten, get_dtype, rule, widen

Dims = int | list[int] | None


def get_axes(x: Tensor, dims: Dims) -> list[int]:
    """An empty list, like none, names every axis."""
    listed = [dims] if isinstance(dims, int) else dims or range(x.ndim)
    return sorted(dim % x.ndim for dim in listed) if x.ndim else []


def reduce(
    combiner: Combiner, call: Call, x: Tensor, dims: Dims = None, _keepdim: bool = False
) -> Tensor:
    reduced = ops.reduce(call.cast(x), combiner=combiner, axis=get_axes(x, dims))
    return ops.reshape(reduced, call.shape)


def require_elements(call: Call, x: Tensor, dims: Dims) -> None:
    for axis in get_axes(x, dims):
        call.require_at_least(x.shape[axis], 1, "which needs an axis that is not empty")


def reduce_extreme(
    combiner: Combiner, call: Call, x: Tensor, dims: Dims = None, _keepdim: bool = False
) -> Tensor:
    require_elements(call, x, dims)
    return reduce(combiner, call, x, dims)


def reduce_truth(
    combiner: Combiner, call: Call, x: Tensor, dims: Dims = None, _keepdim: bool = False
) -> Tensor:
    # To these ops alone, an empty list names no axis.
    truth = call.cast(x, torch.bool)
    return truth if dims == [] else reduce(combiner, call, truth, dims)


def find_extreme(
    combiner: Combiner, call: Call, x: Tensor, dim: int | None, _keepdim: bool = False
) -> list[Tensor]:
    """Gives the value and then its index, which with no axis counts all the elements."""
    require_elements(call, x, dim)
    if dim is None:
        x, dim = ops.reshape(x, [math.prod(x.shape)]), 0
    index, value = ops.arg_reduce(at_least_1d(x), combiner=combiner, axis=dim)
    return [ops.reshape(value, call.shape), ops.reshape(index, call.shape)]


def find_index(
    combiner: Combiner, call: Call, x: Tensor, dim: int | None, _keepdim: bool = False
) -> Tensor:
    return find_extreme(combiner, call, x, dim)[1]


def scan(combiner: Combiner, call: Call, x: Tensor, dim: int) -> Tensor:
    x = call.cast(x)
    return ops.scan(x, combiner=combiner, axis=dim % x.ndim) if x.ndim else x


ROWS: list[tuple[list[OpOverload], Rule, Combiner]] = [
    ([aten.sum.default, aten.sum.dim_IntList], reduce, "sum"),
    ([aten.prod.default, aten.prod.dim_int], reduce, "product"),
    ([aten.amax.default, aten.max.default], reduce_extreme, "max"),
    ([aten.amin.default, aten.min.default], reduce_extreme, "min"),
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


@rule(aten.mean.default, aten.mean.dim)
def mean(call: Call, x: Tensor, dims: Dims = None, keepdim: bool = False) -> Tensor:
    # With `dtype`, PyTorch does not round the elements to f16 or bf16 before it adds them.
    x = x if get_dtype(x) == call.dtype else call.cast(x, widen(call.dtype))
    return ops.mean(x, axis=get_axes(x, dims), keepdims=keepdim)


@rule(aten.logsumexp.default)
def logsumexp(call: Call, x: Tensor, dims: Dims, keepdim: bool) -> Tensor:
    return ops.log_sum_exp(call.cast(x), axis=get_axes(x, dims), keepdims=keepdim)


@rule(aten.linalg_vector_norm.default)
def vector_norm(call: Call, x: Tensor, p: float, dims: Dims, keepdim: bool) -> Tensor:
    if p == 0:
        return reduce("sum", call, call.cast(x, torch.bool), dims)
    if math.isinf(p):
        return reduce_extreme("max" if p > 0 else "min", call, ops.abs(x), dims)
    x, axes = call.cast(x), get_axes(x, dims)
    if p > 0:
        return ops.lp_norm(x, axis=axes, keepdims=keepdim, p=float(p))
    return 1 / ops.lp_norm(1 / x, axis=axes, keepdims=keepdim, p=float(-p))


@rule(aten.var.correction, aten.var_mean.correction, aten.std.correction, aten.std_mean.correction)
def spread(
    call: Call, x: Tensor, dims: Dims, correction: float | None, keepdim: bool
) -> Tensor | list[Tensor]:
    """In a type that holds the square of any element, as PyTorch does."""
    axes, wide = get_axes(x, dims), torch.float32 if call.dtype == torch.float16 else torch.float64
    x = call.cast(x, wide)
    centre = ops.mean(x, axis=axes, keepdims=True)
    count = call.cast(math.prod(x.shape[axis] for axis in axes), wide)
    freedom = ops.max(count - (1 if correction is None else correction), 0)
    variance = ops.square_sum(x - centre, axis=axes, keepdims=keepdim) / freedom
    result = ops.sqrt(variance) if call.op.overloadpacket in (aten.std, aten.std_mean) else variance
    return [result, ops.reshape(centre, call.shape)] if len(call.op._schema.returns) > 1 else result
