"""The Fourier transform of real numbers, and the ops that make its result real again."""

import math

import torch

from ... import _ops as ops
from ..._tensor import Tensor
from .table import Call, aten, get_dtype, rule

# No other rule takes or gives complex numbers.
COMPLEX_OPS = {aten._fft_r2c.default, aten.view_as_real.default, aten.abs.default}


@rule(aten._fft_r2c.default)
def transform(call: Call, x: Tensor, dims: list[int], normalization: int, onesided: bool) -> Tensor:
    *others, last = (dim % x.ndim for dim in dims)
    y = ops.dft(ops.expand_dims(x, axis=[-1]), axis=last, onesided=onesided)
    for dim in others:
        y = ops.dft(y, axis=dim)
    if normalization:
        count = call.cast(math.prod(x.shape[dim] for dim in dims), torch.float64)
        y = y * call.cast(ops.rsqrt(count) if normalization == 1 else 1 / count, get_dtype(x))
    return ops.as_complex(y)


@rule(aten.view_as_real.default)
def view_as_real(call: Call, x: Tensor) -> Tensor:
    return ops.as_real(x)


@rule(aten.abs.default)
def absolute(call: Call, x: Tensor) -> Tensor:
    return abs(x)
