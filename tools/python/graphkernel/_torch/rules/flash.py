"""The form that attention has in training, where it saves only a number for each query."""

import math
from typing import Any

import torch

from ... import _ops as ops
from ..._tensor import Tensor
from .table import Call, aten, require, rule, widen

# PyTorch's kernels never hold all the scores at once, so they keep the calls that have more.
MOST_SCORES = 1 << 26


def group(call: Call, x: Tensor, key: Tensor) -> Tensor:
    """The queries of all the heads that share a key become the rows of one matrix."""
    batch, heads, length, width = x.shape
    rows = length if heads is key.shape[1] else heads // key.shape[1] * length
    return ops.reshape(call.cast(x, widen(call.dtype)), [batch, key.shape[1], rows, width])


def get_scale(query: Tensor, scale: float | None) -> float:
    require(scale is not None or isinstance(query.shape[3], int), "its heads' size is dynamic")
    return 1 / math.sqrt(query.shape[3] or 1) if scale is None else scale


def score(call: Call, query: Tensor, key: Tensor, *options: Any) -> Tensor:
    dropout, causal, mask, scale = options
    require(dropout == 0, "it has dropout")
    require(call.dtype != torch.float64, "in f64, tracing gives one of its results the wrong type")
    traced = [size if isinstance(size, int) else size.node.hint or 1 for size in call.source.shape]
    keys = key.shape[2] if isinstance(key.shape[2], int) else traced[2]
    require(math.prod(traced[:3]) * keys <= MOST_SCORES, "its scores would take too much memory")
    wide, shape = widen(call.dtype), [*query.shape[:3], key.shape[2]]
    products = ops.dense(group(call, query, key), call.cast(key, wide), transpose_rhs=True)
    scores: Tensor = ops.reshape(products, shape) * get_scale(query, scale)
    if causal:
        rows, columns = (ops.iota(shape[2:], axis=axis, dtype=torch.int32) for axis in (0, 1))
        scores = ops.select(columns <= rows, scores, call.cast(-math.inf, wide))
    return scores if mask is None else scores + call.cast(mask, wide)


@rule(aten._scaled_dot_product_flash_attention_for_cpu.default)
def flash_attention(
    call: Call, query: Tensor, key: Tensor, value: Tensor, *options: Any
) -> list[Tensor]:
    _dropout, causal, mask, scale = options
    total = ops.log_sum_exp(score(call, query, key, *options), axis=[3], keepdims=False)
    y = ops.attention(query, key, value, mask, causal=causal, scale=scale)
    # A query that sees no key then gives each the weight 0.
    return [y, ops.select(total == -math.inf, call.cast(0, widen(call.dtype)), total)]


@rule(aten._scaled_dot_product_flash_attention_for_cpu_backward.default)
def flash_attention_backward(
    call: Call, dy: Tensor, query: Tensor, key: Tensor, value: Tensor, *rest: Any
) -> list[Tensor]:
    y, total, *options = rest
    weights = ops.exp(score(call, query, key, *options) - ops.expand_dims(total, axis=[3]))
    weights, dy, y, rows = (group(call, x, key) for x in (weights, dy, y, query))
    key, value = (call.cast(x, widen(call.dtype)) for x in (key, value))
    dweights = ops.dense(dy, value, transpose_rhs=True)
    dscores = weights * (dweights - (dy * y).sum(3, keepdims=True)) * get_scale(query, options[3])
    return [
        ops.reshape(ops.dense(dscores, key), query.shape),
        ops.dense(dscores, rows, transpose_lhs=True),
        ops.dense(weights, dy, transpose_lhs=True),
    ]
