"""Elementwise ops, with PyTorch's type promotion."""

from collections.abc import Callable
from functools import partial
from typing import get_args

import torch
from torch._ops import OpOverload

from ... import _ops as ops
from ..._graph import Size
from ..._numpy import Predicate
from ..._tensor import Tensor
from .table import Call, Operand, Rule, aten, get_dtype, rule, widen


def promoted(function: Callable[..., Tensor], call: Call, *operands: Operand) -> Tensor:
    return function(*map(call.cast, operands))


def logical(function: Callable[..., Tensor], call: Call, *operands: Tensor) -> Tensor:
    return function(*(call.cast(x, torch.bool) for x in operands))


def rounded(function: Callable[..., Tensor], call: Call, x: Tensor) -> Tensor:
    return function(x) if call.dtype.is_floating_point else x


def float_test(function: Callable[..., Tensor], call: Call, x: Tensor) -> Tensor:
    return function(x) if get_dtype(x).is_floating_point else call.fill(False)


def compared(predicate: Predicate, call: Call, lhs: Operand, rhs: Operand) -> Tensor:
    def example(x: Operand) -> torch.Tensor | float:
        if isinstance(x, Tensor):
            return torch.empty([1] * x.ndim, dtype=get_dtype(x), device="meta")
        return 1 if isinstance(x, Size) else x

    common = torch.result_type(example(lhs), example(rhs))
    return ops.compare(call.cast(lhs, common), call.cast(rhs, common), predicate=predicate)


def truncate(x: Tensor) -> Tensor:
    return ops.select(x < 0, ops.ceil(x), ops.floor(x))


# The ops that have the same name in both dialects.
for name in [
    *("neg", "reciprocal", "sqrt", "rsqrt", "exp", "expm1", "log", "log1p", "erf", "erfc"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh"),
    *("atanh", "relu", "sigmoid", "silu", "mish", "log2", "log10", "atan2"),
]:
    rule(getattr(aten, name).default)(partial(promoted, getattr(ops, name)))

for predicate in get_args(Predicate):
    packet = getattr(aten, predicate)
    rule(packet.Tensor, packet.Scalar)(partial(compared, predicate))

ROWS: list[tuple[list[OpOverload], Rule, Callable[..., Tensor]]] = [
    ([aten.hardswish.default], promoted, ops.hard_swish),
    ([aten.hardsigmoid.default], promoted, ops.hard_sigmoid),
    ([aten.hardtanh.default], promoted, ops.clip),
    ([aten.maximum.default], promoted, ops.max),
    ([aten.minimum.default], promoted, ops.min),
    ([aten.bitwise_and.Tensor, aten.bitwise_and.Scalar], promoted, ops.and_),
    ([aten.bitwise_or.Tensor, aten.bitwise_or.Scalar], promoted, ops.or_),
    ([aten.bitwise_xor.Tensor, aten.bitwise_xor.Scalar], promoted, ops.xor),
    ([aten.bitwise_not.default], promoted, ops.not_),
    ([aten.logical_and.default], logical, ops.and_),
    ([aten.logical_or.default], logical, ops.or_),
    ([aten.logical_xor.default], logical, ops.xor),
    ([aten.logical_not.default], logical, ops.not_),
    ([aten.floor.default], rounded, ops.floor),
    ([aten.ceil.default], rounded, ops.ceil),
    ([aten.round.default], rounded, ops.round),
    ([aten.trunc.default], rounded, truncate),
    ([aten.isnan.default], float_test, ops.is_nan),
    ([aten.isinf.default], float_test, ops.is_inf),
]
for overloads, promotion, function in ROWS:
    rule(*overloads)(partial(promotion, function))


def promote_factors(call: Call, x: Operand, y: Operand) -> list[Tensor]:
    """Products and quotients do not round a lone second number to f16 or bf16. Sums do."""
    is_lone = not isinstance(y, Tensor) or all(size == 1 for size in y.shape)
    dtype = widen(call.dtype) if is_lone else call.dtype
    return [call.cast(call.cast(x), dtype), call.cast(y, dtype)]


def promote_terms(call: Call, x: Operand, y: Operand, alpha: float) -> list[Tensor]:
    if alpha == 1:
        return [call.cast(x), call.cast(y)]
    first, second, factor = (call.cast(call.cast(z), widen(call.dtype)) for z in (x, y, alpha))
    return [first, second * factor]


@rule(aten.add.Tensor, aten.add.Scalar)
def add(call: Call, x: Operand, y: Operand, alpha: float) -> Tensor:
    return (ops.or_ if call.dtype == torch.bool else ops.add)(*promote_terms(call, x, y, alpha))


@rule(aten.sub.Tensor, aten.sub.Scalar)
def sub(call: Call, x: Operand, y: Operand, alpha: float) -> Tensor:
    return ops.sub(*promote_terms(call, x, y, alpha))


@rule(aten.mul.Tensor, aten.mul.Scalar)
def mul(call: Call, x: Operand, y: Operand) -> Tensor:
    return (ops.and_ if call.dtype == torch.bool else ops.mul)(*promote_factors(call, x, y))


def refuse_zero(call: Call, divisor: Operand) -> Operand:
    is_safe = call.dtype.is_floating_point or (isinstance(divisor, int) and 0 < abs(divisor) < 256)
    if is_safe or 0 in call.shape:
        return divisor
    divisor = call.cast(divisor)
    return call.refuse(divisor, divisor == 0, "ZeroDivisionError")


@rule(aten.div.Tensor, aten.div.Scalar, aten.div.Tensor_mode, aten.div.Scalar_mode)
def div(call: Call, x: Operand, y: Operand, rounding: str | None = None) -> Tensor:
    dividend, divisor = promote_factors(call, x, refuse_zero(call, y))
    if rounding == "floor":
        return dividend // divisor
    quotient = ops.div(dividend, divisor)
    return rounded(truncate, call, quotient) if rounding else quotient


@rule(aten.floor_divide.default)
def floor_divide(call: Call, x: Operand, y: Operand) -> Tensor:
    return div(call, x, y, "floor")


@rule(aten.remainder.Tensor, aten.remainder.Scalar)
def remainder(call: Call, x: Operand, y: Operand) -> Tensor:
    return promoted(ops.floor_mod, call, x, refuse_zero(call, y))


@rule(aten.fmod.Tensor, aten.fmod.Scalar)
def fmod(call: Call, x: Operand, y: Operand) -> Tensor:
    return promoted(ops.rem, call, x, refuse_zero(call, y))


@rule(aten.pow.Tensor_Tensor, aten.pow.Tensor_Scalar, aten.pow.Scalar)
def power(call: Call, x: Operand, exponent: Operand) -> Tensor:
    # PyTorch takes a root, which differs from pow at -0 and -inf.
    if isinstance(exponent, float) and abs(exponent) == 0.5:
        return promoted(ops.sqrt if exponent > 0 else ops.rsqrt, call, x)
    return promoted(ops.pow, call, x, exponent)


@rule(aten.sign.default)
def sign(call: Call, x: Tensor) -> Tensor:
    # In PyTorch, the sign of NaN is 0.
    return ops.select(ops.compare(x, x, predicate="eq"), ops.sign(x), call.cast(0))


@rule(aten.leaky_relu.default)
def leaky_relu(call: Call, x: Tensor, slope: float) -> Tensor:
    return ops.leaky_relu(*promote_factors(call, x, slope))


@rule(aten.gelu.default)
def gelu(call: Call, x: Tensor, approximate: str) -> Tensor:
    return ops.gelu(x, approximate=approximate == "tanh")


@rule(aten.clamp.default, aten.clamp.Tensor)
def clamp(call: Call, x: Tensor, *bounds: Operand | None) -> Tensor:
    return ops.clip(call.cast(x), *(None if end is None else call.cast(end) for end in bounds))


@rule(aten.where.self)
def where(call: Call, condition: Tensor, x: Operand, y: Operand) -> Tensor:
    return ops.select(call.cast(condition, torch.bool), call.cast(x), call.cast(y))


@rule(aten.masked_fill.Scalar, aten.masked_fill.Tensor)
def masked_fill(call: Call, x: Tensor, mask: Tensor, value: Operand) -> Tensor:
    return where(call, mask, value, x)
