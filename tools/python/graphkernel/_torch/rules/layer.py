"""Matrix products, convolution, pooling, softmax, the norms and attention."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ... import _ops as ops
from ..._tensor import Tensor
from .table import Call, Shape, aten, require, rule, widen


@rule(aten.mm.default, aten.bmm.default)
def matmul(call: Call, x: Tensor, y: Tensor) -> Tensor:
    return ops.dense(x, y)


@rule(aten.addmm.default)
def addmm(call: Call, bias: Tensor, x: Tensor, y: Tensor, beta: float, alpha: float) -> Tensor:
    if alpha == beta == 1:
        return ops.dense(x, y, bias)
    is_fixed = all(isinstance(factor, int | float) for factor in (alpha, beta))
    require(is_fixed and alpha != 0, "it scales its terms by 0, or by what may be 0")
    wide = widen(call.dtype)
    product: Tensor = ops.dense(x, y, dtype=wide) * call.cast(alpha, wide)
    # With a factor of 0, not even a NaN of the bias counts.
    return product if beta == 0 else product + call.cast(bias, wide) * call.cast(beta, wide)


@rule(aten.linear.default)
def linear(call: Call, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    require(x.ndim >= 2 and weight.ndim == 2, "an operand is a vector")
    return ops.dense(x, weight, bias, transpose_rhs=True)


def for_each_axis(rank: int, **lists: Sequence[int]) -> dict[str, Any]:
    """In ATen, a list of one number stands for that number on each spatial axis."""
    return {name: list(values) * (rank // len(values)) for name, values in lists.items()}


@rule(aten.convolution.default)
def convolution(
    call: Call,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    strides: list[int],
    padding: list[int],
    dilations: list[int],
    transposed: bool,
    output_padding: list[int],
    groups: int,
) -> Tensor:
    require(call.dtype.is_floating_point, "it takes integers")
    lists = for_each_axis(
        x.ndim - 2, strides=strides, dilations=dilations, low=padding, high=padding
    )
    if not transposed:
        return ops.conv(x, weight, bias, groups=groups, **lists)
    added = for_each_axis(x.ndim - 2, high=output_padding)["high"]
    lists["high"] = [cut - more for cut, more in zip(lists["high"], added)]
    return ops.conv_transpose(x, weight, bias, groups=groups, **lists)


@rule(aten.col2im.default)
def col2im(call: Call, x: Tensor, sizes: Shape, *options: list[int]) -> Tensor:
    require(call.dtype.is_floating_point, "it takes integers")
    window, dilations, padding, strides = options
    lists = describe_pool(2, window, strides, padding, dilations)
    return ops.reshape(ops.col2im(as_batch(x, 1), sizes, **lists), call.shape)


def describe_pool(
    rank: int, window: list[int], strides: list[int], padding: list[int], dilations: list[int]
) -> dict[str, Any]:
    strides = strides or window
    return for_each_axis(
        rank, window=window, strides=strides, dilations=dilations, low=padding, high=padding
    )


def as_batch(x: Tensor, rank: int) -> Tensor:
    return x if x.ndim == rank + 2 else ops.expand_dims(x, axis=[0])


def count_spatial_axes(call: Call) -> int:
    return 2 if "pool2d" in call.op.name() else 3


@rule(aten.max_pool2d_with_indices.default, aten.max_pool3d_with_indices.default)
def max_pool(call: Call, x: Tensor, *options: Any) -> list[Tensor]:
    rank = count_spatial_axes(call)
    *lists, ceil = options
    values, places = ops.max_pool(
        as_batch(x, rank), **describe_pool(rank, *lists), ceil=ceil, with_indices=True
    )
    # PyTorch counts places within each channel.
    places = ops.rem(places, call.cast(math.prod(x.shape[-rank:]), torch.int64))
    return [ops.reshape(values, call.shape), ops.reshape(places, call.shape)]


def describe_average(
    call: Call, x: Tensor, pooled: Shape, *options: Any
) -> tuple[dict[str, Any], Callable[[Tensor], Tensor]]:
    """The attributes of gk.average_pool, and a function that makes up for a divisor."""
    window, strides, padding, ceil, count_padding, divisor = options
    require(call.dtype.is_floating_point, "it takes integers")
    rank = count_spatial_axes(call)
    lists = describe_pool(rank, window, strides, padding, [1])
    if divisor is None:
        return {**lists, "ceil": ceil, "count_padding": count_padding}, lambda y: y
    require(divisor, "its divisor is 0")
    # With enough padding, every window is divided by its whole size.
    for axis in range(-rank, 0) if ceil else ():
        reach = (pooled[axis] - 1) * lists["strides"][axis] + lists["window"][axis] - x.shape[axis]
        require(isinstance(reach, int), "it has a divisor of its own, and dynamic sizes")
        lists["high"][axis] = max(reach - lists["low"][axis], 0)
    factor = math.prod(lists["window"]) / divisor
    return {**lists, "count_padding": True}, lambda y: call.cast(y, widen(call.dtype)) * factor


@rule(aten.avg_pool2d.default, aten.avg_pool3d.default)
def average_pool(call: Call, x: Tensor, *options: Any) -> Tensor:
    attributes, scale = describe_average(call, x, call.shape, *options)
    pooled = ops.average_pool(scale(as_batch(x, count_spatial_axes(call))), **attributes)
    return ops.reshape(pooled, call.shape)


@rule(aten._adaptive_avg_pool2d.default, aten._adaptive_avg_pool3d.default)
def adaptive_average_pool(call: Call, x: Tensor, sizes: Shape) -> Tensor:
    require(call.dtype.is_floating_point, "it takes integers")
    return ops.adaptive_average_pool(x, sizes)


@rule(aten.adaptive_max_pool2d.default, aten.adaptive_max_pool3d.default)
def adaptive_max_pool(call: Call, x: Tensor, sizes: Shape) -> Sequence[Tensor]:
    return ops.adaptive_max_pool(x, sizes, with_indices=True)


@rule(aten._softmax.default, aten._log_softmax.default)
def softmax(call: Call, x: Tensor, dim: int, half_to_float: bool) -> Tensor:
    require(not half_to_float, "it widens its result, which PyTorch does not on the CPU")
    function = ops.softmax if call.op == aten._softmax.default else ops.log_softmax
    return function(call.cast(x), axis=[dim] if x.ndim else [])


@rule(aten.binary_cross_entropy.default)
def binary_cross_entropy(
    call: Call, x: Tensor, target: Tensor, weight: Tensor | None, reduction: int
) -> Tensor:
    x, target = (call.cast(each, widen(call.dtype)) for each in (x, target))
    is_valid = (x >= 0) & (x <= 1) & (target >= 0) & (target <= 1)
    loss = (target - 1) * ops.max(ops.log1p(-x), -100) - target * ops.max(ops.log(x), -100)
    loss = call.refuse(loss, ~is_valid, "inputs and targets must lie between 0 and 1")
    loss = loss if weight is None else loss * weight
    return [loss, loss.mean(), loss.sum()][reduction]


def given_or(call: Call, parameter: Tensor | None, default: float, shape: Shape = ()) -> Tensor:
    return call.fill(default, shape) if parameter is None else parameter


@rule(aten.native_layer_norm.default)
def layer_norm(
    call: Call, x: Tensor, shape: Shape, gamma: Tensor | None, beta: Tensor | None, epsilon: float
) -> list[Tensor]:
    gamma, wide = given_or(call, gamma, 1), widen(call.dtype)
    y, mean, variance = ops.layer_norm(
        x, gamma, beta, axis=-len(shape), epsilon=epsilon, dtype=[call.dtype, wide, wide]
    )
    return [y, mean, ops.rsqrt(variance + epsilon)]


@rule(aten.rms_norm.default)
def rms_norm(
    call: Call, x: Tensor, shape: Shape, gamma: Tensor | None, epsilon: float | None
) -> Tensor:
    epsilon = torch.finfo(widen(call.dtype)).eps if epsilon is None else epsilon
    return ops.rms_norm(x, given_or(call, gamma, 1), axis=-len(shape), epsilon=epsilon)[0]


def scale_and_shift(call: Call, gamma: Tensor | None, beta: Tensor | None) -> tuple[Tensor, Tensor]:
    channels = [call.shape[1]]
    return given_or(call, gamma, 1, channels), given_or(call, beta, 0, channels)


@rule(aten.native_group_norm.default)
def group_norm(
    call: Call, x: Tensor, gamma: Tensor | None, beta: Tensor | None, *options: Any
) -> Sequence[Tensor]:
    *_sizes, groups, epsilon = options
    types = [call.dtype, *[widen(call.dtype)] * 2]
    parameters = scale_and_shift(call, gamma, beta)
    return ops.group_norm(x, *parameters, groups=groups, epsilon=epsilon, dtype=types)


@rule(aten._native_batch_norm_legit_no_training.default)
def batch_norm(
    call: Call, x: Tensor, gamma: Tensor | None, beta: Tensor | None, *options: Any
) -> list[Tensor]:
    mean, variance, _momentum, epsilon = options
    parameters = scale_and_shift(call, gamma, beta)
    y = ops.batch_norm(x, *parameters, mean, variance, axis=1, epsilon=epsilon)
    # On the CPU, the statistics that it saves for the gradient are empty.
    return [y, call.fill(0, [0]), call.fill(0, [0])]


@rule(aten._native_batch_norm_legit_functional.default)
def batch_norm_training(
    call: Call, x: Tensor, gamma: Tensor | None, beta: Tensor | None, *options: Any
) -> list[Tensor]:
    old_mean, old_variance, training, momentum, epsilon = options
    require(training, "it is not training")
    operands = (x, *scale_and_shift(call, gamma, beta), old_mean, old_variance)
    types = [call.dtype, *[widen(call.dtype)] * 4]
    y, new_mean, new_variance, mean, rstd = ops.batch_norm_training(
        *operands, axis=1, epsilon=epsilon, momentum=momentum, dtype=types
    )
    return [y, mean, rstd, new_mean, new_variance]


@rule(aten._native_batch_norm_legit.no_stats)
def batch_norm_without_history(
    call: Call, x: Tensor, gamma: Tensor | None, beta: Tensor | None, *options: Any
) -> list[Tensor]:
    unused = call.fill(0, [x.shape[1]])
    return batch_norm_training(call, x, gamma, beta, unused, unused, *options)[:3]


@rule(aten.scaled_dot_product_attention.default)
def attention(call: Call, query: Tensor, key: Tensor, value: Tensor, *options: Any) -> Tensor:
    mask, dropout, causal, scale, _grouped = options
    require(dropout == 0, "it has dropout")
    require(mask is None or not causal, "it has two masks")
    require(len(call.shape) <= 4, "it has several batch axes")
    q, k, v = (ops.reshape(x, [1] * (4 - x.ndim) + list(x.shape)) for x in (query, key, value))
    y = ops.attention(q, k, v, mask, causal=causal, scale=scale)
    return ops.reshape(y, call.shape)
