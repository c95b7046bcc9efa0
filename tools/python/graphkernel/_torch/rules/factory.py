"""Ops that make, copy or convert a tensor. Layouts are the caller's business."""

import torch

from ... import _ops as ops
from ..._tensor import Tensor
from .table import Call, Operand, aten, rule


@rule(aten.clone.default, aten.alias.default, aten.detach.default, aten.lift_fresh_copy.default)
@rule(aten._to_copy.default, torch.ops.prims.convert_element_type.default)
def convert(call: Call, x: Tensor) -> Tensor:
    return call.cast(x)


@rule(aten.full.default, aten.full_like.default, aten.fill.Scalar, aten.fill.Tensor)
@rule(aten.copy.default)
def fill(call: Call, _shape: object, value: Operand) -> Tensor:
    # A source may have more axes than its destination, if they have size 1.
    if isinstance(value, Tensor) and value.ndim > len(call.shape):
        value = ops.squeeze(value, axis=list(range(value.ndim - len(call.shape))))
    return call.fill(value)


@rule(aten.scalar_tensor.default)
def scalar_tensor(call: Call, value: Operand) -> Tensor:
    return call.cast(value)


@rule(aten.empty.memory_format, aten.empty_like.default, aten.new_empty.default)
@rule(aten.empty_strided.default)
def empty(call: Call, _model: object, _sizes: object = None) -> Tensor:
    return call.fill(0)


@rule(aten.new_empty_strided.default)
def empty_with_strides(call: Call, _model: object, _sizes: object, _strides: object) -> Tensor:
    return call.fill(0)


@rule(aten.arange.start_step)
def arange(call: Call, start: Operand, _end: object, step: Operand) -> Tensor:
    has_fractions = isinstance(start, float) or isinstance(step, float)
    wide = torch.float64 if has_fractions and call.dtype.is_floating_point else torch.int64
    return ops.iota(call.shape, axis=0, dtype=wide) * call.cast(step, wide) + call.cast(start, wide)


@rule(aten.rand.default, aten.rand_like.default)
def uniform(call: Call, _model: object) -> Tensor:
    return ops.random_uniform(call.fill(0), call.draw_seed(), dtype=call.dtype)


@rule(aten.randn.default, aten.randn_like.default)
def normal(call: Call, _model: object) -> Tensor:
    return ops.random_normal(call.fill(0), call.draw_seed(), dtype=call.dtype)


@rule(aten.randperm.default)
def permutation(call: Call, _count: object) -> Tensor:
    return ops.sort(ops.random_uniform(call.fill(0), call.draw_seed(), dtype=torch.float64))[1]
