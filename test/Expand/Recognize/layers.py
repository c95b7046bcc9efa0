# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# REQUIRES: onnx
"""Activations and norms as exporters spell them, and near misses. The bounds are numerics.md's."""

import functools
import math

import numpy as np
from driver import normal
from tracing import (
    absolute,
    check,
    erf,
    exp,
    less,
    maximum,
    minimum,
    op,
    reciprocal,
    sigmoid,
    sqrt,
    tanh,
    where,
)

# The last two axes have one size, so that only their roles tell them apart.
inputs = {"x": 3 * normal(2, 16, 16), "z": normal(2, 16, 16)}
inputs["x"][0, [0, 1, 2], [0, 1, 2]] = np.inf, -np.inf, np.nan
gamma, beta = normal(16), normal(16)
root = math.sqrt(2 / math.pi)
bound = 1e-6


def horner(x, coefficients):
    return functools.reduce(lambda total, term: total * x + term, map(float, coefficients.split()))


def stablehlo_erf(x):
    x = minimum(maximum(x, -4), 4)
    odd = """-2.72614237e-10 2.77068146e-8 -2.10102394e-6 -5.69250624e-5 -7.34990637e-4 -2.9546e-3
        -0.0160960332"""
    even = "-1.45660715e-5 -2.13374049e-4 -0.00168282702 -0.00737332925 -0.0142647391"
    return minimum(maximum(x * horner(x * x, odd) / horner(x * x, even), -1), 1)


def stablehlo_erfc(x):
    centre = """7.85386146e-5 -8.0101937e-4 0.00518832775 -0.0268538129 0.112835854 -0.37612626
        1.12837911"""
    near = """0.0232682 -0.138703942 0.368742466 -0.582473278 0.621000468 -0.494451523 0.340488
        -0.274112701 0.563825965"""
    far = "-10.477664 12.9772 -7.49551868 2.92101908 -1.01526523 0.42184633 -0.282076746 0.5641895"
    square, size = x * x, absolute(x)
    factor = where(less(size, 2), horner(1 / square, near), horner(1 / square, far))
    tail = where(less(-square, -88.7228394), 0, exp(-square) * (1 / size) * factor)
    tail = where(less(x, 0), 2 - tail, tail)
    return where(less(size, 1), 1 - x * horner(square, centre), tail)


check(
    "gelu",
    inputs,
    bound,
    {
        "TorchScript": lambda x: x * (erf(x / 1.4142135) + 1) * 0.5,
        "dynamo": lambda x: x * (0.5 * (erf(x / 1.4142135) + 1)),
        "tf2onnx": lambda x: 0.5 * x * (1 + erf(x * 0.70710677)),
        "JAX": lambda x: 0.5 * x * stablehlo_erfc(-x * 0.70710677),
        "JAX by hand": lambda x: 0.5 * x * (1 + stablehlo_erf(x / 1.4142135)),
        "power": lambda x: 0.5 * x * (1 + tanh(root * (x + 0.044715 * x**3))),
        "products": lambda x: x * (0.5 * (1 + tanh(root * (x + 0.044715 * (x * (x * x)))))),
        "factored": lambda x: 0.5 * x * (1 + tanh(x * 0.7978845608 * (1 + 0.044715 * x * x))),
    },
    {
        "another root": lambda x: x * (erf(x / 1.4142) + 1) * 0.5,
        "another offset": lambda x: x * (erf(x / 1.4142135) + 1.001) * 0.5,
        "another cubic": lambda x: 0.5 * x * (1 + tanh(root * (x + 0.0447 * x**3))),
        "another input": lambda x, z: z * (erf(x / 1.4142135) + 1) * 0.5,
    },
)

check(
    "silu",
    inputs,
    bound,
    {"product": lambda x: sigmoid(x) * x, "JAX": lambda x: x * (1 / (1 + exp(-x)))},
    {
        "a slope": lambda x: x * sigmoid(1.702 * x),
        "another element": lambda x: x * sigmoid(x.permute(0, 2, 1)),
    },
)


def shifted(x, largest, summed):
    powers = exp(x - largest)
    return powers / powers.reduce("Sum", summed)


check(
    "softmax",
    inputs,
    bound,
    {
        "inner axis": lambda x: shifted(x, x.reduce("Max", 1), 1),
        "JAX": lambda x: shifted(x, maximum(-np.inf, x.reduce("Max", 2)), 2),
    },
    {
        "two axes": lambda x: shifted(x, x.reduce("Max", 1), 2),
        "no shift": lambda z: shifted(z, 0.5, 2),
    },
)


def textbook(x, axis=-1):
    centred = x - x.mean()
    return centred / sqrt((centred**2).mean(axis) + 1e-5)


def tensorflow(x):
    mean = x.mean()
    scale = reciprocal(sqrt(((x - mean) * (x - mean)).mean() + 1e-12)) * gamma
    return x * scale + (-(mean * scale) + beta)


def flax(x):
    variance = maximum(0, (x * x).mean() - x.mean() * x.mean())
    return (x - x.mean()) * (reciprocal(sqrt(variance + 1e-6)) * gamma) + beta


def fused_keras(x):
    """tf2onnx's form of a batch norm that trains, with a channel for each row."""
    rows = op("Reshape", x.value.reshape(1, 32, 16, 1), x, np.array([1, 32, 16, 1]))
    axes = [0, 2, 3]
    mean = op("ReduceMean", rows.value.mean(tuple(axes), keepdims=True), rows, axes=axes)
    squares = op("ReduceSumSquare", 0, rows - mean, axes=axes, keepdims=0)
    parameters = np.ones(32, np.float32), np.zeros(32, np.float32)
    moments = op("Squeeze", 0, mean, np.array(axes)), squares / 16
    y = op("BatchNormalization", 0, rows, *parameters, *moments, epsilon=1e-3)
    exact = (x.value - x.value.mean(-1)[..., None]) / np.sqrt(x.value.var(-1)[..., None] + 1e-3)
    return op("Reshape", exact, y, np.array([2, 16, 16])) * gamma + beta


check(
    "layer_norm",
    inputs,
    bound,
    {
        "PyTorch": lambda x: textbook(x) * gamma + beta,
        "no weights": lambda x: textbook(x),
        "fused Keras": fused_keras,
        "TensorFlow": tensorflow,
        "Flax": flax,
    },
    {
        "two axes": lambda x: textbook(x, 1) * gamma + beta,
        "epsilon outside": lambda x: (x - x.mean()) / (sqrt(((x - x.mean()) ** 2).mean()) + 1e-2),
        "unbiased": lambda x: (x - x.mean())
        / sqrt(((x - x.mean()) ** 2).reduce("Sum", 2) / 15 + 1e-5),
    },
)

check(
    "rms_norm",
    inputs,
    bound,
    {
        "Llama": lambda x: x * (1 / sqrt((x**2).mean() + 1e-6)) * gamma,
        "quotient": lambda x: x / sqrt((x * x).reduce("Sum", 2) / 16 + 1e-6) * gamma,
        "power": lambda x: x * ((x * x).mean() + 1e-6) ** -0.5,
    },
    {
        "another input": lambda x, z: z / sqrt((x * x).mean() + 1e-6),
        "another power": lambda x: x / sqrt((x**4).mean() + 1e-6),
    },
)
