"""What each file in graphs/ computes, for the peers. `ops` is one of the classes in frameworks."""

import math
from collections.abc import Callable
from typing import Any

Tensor = Any


def adam(ops: Any, weight: Tensor, m: Tensor, v: Tensor, gradient: Tensor) -> list[Tensor]:
    rate, beta1, beta2, epsilon = 1e-3, 0.9, 0.999, 1e-8
    m = beta1 * m + (1 - beta1) * gradient
    v = beta2 * v + (1 - beta2) * gradient * gradient
    step = rate * math.sqrt(1 - beta2) / (1 - beta1)
    return [weight - step * m / (ops.sqrt(v) + epsilon), m, v]


FORMULAS: dict[str, Callable[..., list[Tensor]]] = {
    "softmax": lambda ops, x: [ops.softmax(x, -1)],
    "masked_softmax": lambda ops, x, mask: [ops.softmax(x * 0.125 + mask, -1)],
    "log_softmax": lambda ops, x: [ops.log_softmax(x, -1)],
    "residual_layer_norm": lambda ops, x, residual, gamma, beta: [
        ops.layer_norm(x + residual, gamma, beta, 1e-5)
    ],
    "rms_norm": lambda ops, x, gamma: [ops.rms_norm(x, gamma, 1e-6)],
    "bias_gelu": lambda ops, x, bias: [ops.gelu(x + bias)],
    "swiglu": lambda ops, gate, up: [ops.silu(gate) * up],
    "batch_norm_relu": lambda ops, x, gamma, beta, mean, variance: [
        ops.relu(ops.batch_norm(x, gamma, beta, mean, variance, 1e-5))
    ],
    "row_sum": lambda ops, x: [x.sum(1, keepdims=True)],
    "column_sum": lambda ops, x: [x.sum(0, keepdims=True)],
    "square_sum": lambda ops, x: [(x * x).sum((0, 1), keepdims=True)],
    "transpose": lambda ops, x: [ops.transpose(x, (1, 0))],
    "split_heads": lambda ops, x: [ops.transpose(x, (0, 2, 1, 3))],
    "adam": adam,
}

# The inputs that are variances, by position.
POSITIVE_INPUTS = {"batch_norm_relu": 4, "adam": 2}
