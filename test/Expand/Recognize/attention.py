# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# REQUIRES: onnx
"""Attention and rotary embedding as exporters spell them, and near misses."""

import numpy as np
from driver import normal
from tracing import check, concat, is_nan, op, softmax, where

inputs = {name: normal(2, 4, 8, 8) for name in "qkv"}
inputs |= {"shared": normal(2, 2, 8, 8), "c": normal(2, 1, 8, 4), "s": normal(2, 1, 8, 4)}
# The masks hide this key and this value from most queries, and every key from one query.
inputs["k"][0, 0, 7, 0], inputs["v"][0, 1, 7, 0] = np.nan, np.inf
inputs["sees"] = normal(2, 1, 8, 8) > -0.5
inputs["sees"][0, 0, :6, 7] = inputs["sees"][1, 0, 3] = False
inputs["bias"] = np.where(inputs["sees"], normal(2, 1, 8, 8), -np.inf).astype(np.float32)
lowest = float(np.finfo(np.float32).min)
past = np.tri(8, dtype=bool)


def scores(q, k):
    return q @ k.permute(0, 1, 3, 2) / 8**0.5


def guard(weights):
    return where(is_nan(weights), 0, weights)


def repeat(x):
    copies = np.broadcast_to(x.value[:, :, None], (2, 2, 2, 8, 8))
    return op("Expand", copies, x.reshape(2, 1, 8, 8), np.array([1, 2, 2, 8, 8])).reshape(4, 8, 8)


def add(mask):
    return lambda q, k, v: softmax(scores(q, k) + mask.astype(np.float32)) @ v


check(
    "attention",
    inputs,
    2e-6,
    {
        "eager": lambda q, k, v: softmax(scores(q, k)) @ v,
        "both scaled": lambda q, k, v: softmax((q * 0.6) @ (k.permute(0, 1, 3, 2) * 0.6)) @ v,
        "no scale": lambda q, k, v: softmax(q @ k) @ v,
        "shared heads": lambda q, shared: softmax(scores(q, repeat(shared))) @ repeat(shared),
        "causal sum": add(np.where(past, 0, -np.inf)),
        "causal choice": lambda q, k, v: softmax(where(past, scores(q, k), lowest)) @ v,
        "finite mask": add(np.where(past.T, 0, lowest)),
    },
    {
        "over queries": lambda q, k, v: softmax(scores(q, k), 2) @ v,
        "transposed weights": lambda q, k, v: softmax(scores(q, k)).permute(0, 1, 3, 2) @ v,
        "hidden keys count": lambda q, k, v, sees: softmax(where(sees, scores(q, k), -5)) @ v,
    },
)

# The operands may be slices of one projection.
check(
    "attention",
    {"fused": normal(2, 4, 5, 24)},
    2e-6,
    {"fused": lambda fused: softmax(scores(fused[:8], fused[8:16])) @ fused[16:]},
    {},
    beside={"slice"},
)

# Further ops keep what each gives for a query that sees no key.
check(
    "attention",
    inputs,
    2e-6,
    {
        "bias": lambda q, k, v, bias: softmax(scores(q, k) + bias) @ v,
        "guarded bias": lambda q, k, v, bias: guard(softmax(scores(q, k) + bias)) @ v,
        "infinite fill": lambda q, k, v, sees: softmax(where(sees, scores(q, k), -np.inf)) @ v,
        "lowest fill": lambda q, k, v, sees: softmax(where(sees, scores(q, k), lowest)) @ v,
        "two fills": lambda q, v, sees: (
            softmax(where(sees, where(past, scores(q, q * 2), -np.inf), -np.inf)) @ v
        ),
        "large fill": lambda q, k, v, sees: softmax(where(sees, scores(q, k), -1e9)) @ v,
    },
    {},
    beside={"select", "compare", "cast", "reduce", "or", "is_nan", "mul"},
)


def interleave(a, b):
    return concat(a.reshape(4, 8, 4, 1), b.reshape(4, 8, 4, 1)).reshape(4, 8, 8)


def turn(join, a, b, c, s):
    return join(a * c - b * s, b * c + a * s)


check(
    "rotary_embedding",
    inputs,
    1e-6,
    {
        "Llama": lambda k, c, s: k * concat(c, c) + concat(-k[4:], k[:4]) * concat(s, s),
        "halves": lambda k, c, s: turn(concat, k[:4], k[4:], c, s),
        "interleaved": lambda k, c, s: turn(interleave, k[::2], k[1::2], c, s),
    },
    {
        "no sign": lambda k, c, s: k * concat(c, c) + concat(k[4:], k[:4]) * concat(s, s),
        "unequal halves": lambda k, c, s: k * concat(c, s) + concat(-k[4:], k[:4]) * concat(s, c),
    },
    beside={"slice", "concat"},
)
