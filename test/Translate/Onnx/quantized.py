# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Quantised ops are exact in integers, and their weights stay narrow."""

import re

import numpy as np
from driver import call, normal, random
from models import build, node, refuse_node, run_node, save
from numpy.testing import assert_array_equal


def draw(dtype, *shape):
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def requantize(sums, factor, zero):
    limits = np.iinfo(zero.dtype)
    return np.clip(np.rint(sums.astype(np.float32) * factor) + int(zero), limits.min, limits.max)


# Ties go to even before the zero point is added.
x = np.float32([1, 3, 5, -1, 1e30, np.inf, -np.inf, np.nan])
(y,) = run_node("QuantizeLinear", [x, np.float32([2]), np.int8([1])])
assert_array_equal(y, np.int8([1, 3, 3, 1, 127, 127, -128, 0]))
operands = [x, np.float32([2]), np.int8([1])]
assert_array_equal(run_node("QuantizeLinear", operands, dynamic=[0, 1])[0], y)
# The quotient has the scale's precision.
(y,) = run_node("QuantizeLinear", [np.float32([2049]), np.float16(1), np.int16(0)])
assert_array_equal(y, [2048])

q, scale, zero = draw(np.uint8, 3, 70), normal(3, 3), draw(np.uint8, 3, 3)
want = (q - zero.repeat(32, 1)[:, :70].astype(np.float32)) * scale.repeat(32, 1)[:, :70]
assert_array_equal(run_node("DequantizeLinear", [q, scale, zero], block_size=32)[0], want)
(y,) = run_node("QuantizeLinear", [want, scale, zero], block_size=32, dynamic=[0])
assert_array_equal(y, q)

y, scale, zero = run_node("DynamicQuantizeLinear", [np.float32([-1, 0, 0.5, 4.1])], count=3)
assert (y.tolist(), scale, zero) == ([0, 50, 75, 255], np.float32(5.1) / np.float32(255), 50)

# The ends of the ranges would saturate sums of 16 bits.
a, b = draw(np.uint8, 2, 9, 300), draw(np.int8, 300, 21)
a[0, 0], b[:, 0] = 255, -128
a_zero, b_zero, y_zero = draw(np.uint8, 9), draw(np.int8, 21), np.int8(-3)
sums = (a - a_zero[:, None].astype(int)) @ (b - b_zero.astype(int))
assert_array_equal(run_node("MatMulInteger", [a, b, a_zero, b_zero], dynamic=[0])[0], sums)
assert_array_equal(run_node("MatMulInteger", [a[0, 0], b])[0], a[0, 0].astype(int) @ b)
a_scale, b_scale, y_scale = abs(normal(9)), abs(normal(21)), np.float32(3000)
(y,) = run_node("QLinearMatMul", [a, a_scale, a_zero, b, b_scale, b_zero, y_scale, y_zero])
assert_array_equal(y, requantize(sums, a_scale[:, None] * b_scale / y_scale, y_zero))

# The padding holds the zero point.
x, w, w_zero = draw(np.uint8, 1, 4, 20), draw(np.int8, 6, 2, 3), draw(np.int8, 6)
padded = np.pad(x[0].astype(int) - 7, [(0, 0), (1, 1)])
windows = np.stack([padded[:, k : k + 20] for k in range(3)], 1).reshape(2, 6, 20)
sums = ((w - w_zero[:, None, None].astype(int)).reshape(2, 3, 6) @ windows).reshape(1, 6, 20)
sliding = {"group": 2, "pads": [1, 1]}
assert_array_equal(run_node("ConvInteger", [x, w, np.uint8(7), w_zero], **sliding)[0], sums)
w_scale, bias = abs(normal(6)), draw(np.int16, 6).astype(np.int32)
operands = [x, np.float32(9), np.uint8(7), w, w_scale, w_zero, y_scale, y_zero, bias]
want = requantize(sums + bias[:, None], 9 * w_scale[:, None] / y_scale, y_zero)
assert_array_equal(run_node("QLinearConv", operands, **sliding)[0], want)


def list_large_constants(model):
    text = call("gk-run", save(model), "--emit=packed")
    types = re.findall(r"gk\.constant .* : tensor<([\dx]+)x(\w+)>", text)
    counts = [(np.prod([*map(int, sizes.split("x"))]), element) for sizes, element in types]
    return [(count, element) for count, element in counts if count > 1024]


weights = {"q": draw(np.int8, 64, 96), "scale": normal(96), "zero": draw(np.int8, 96)}
nodes = [node("DequantizeLinear", list(weights), ["w"]), node("MatMul", ["x", "w"], ["y"])]
assert list_large_constants(build(nodes, {"x": normal(8, 64)}, ["y"], weights)) == [(1536, "i32")]
nodes = [node("MatMulInteger", ["x", "q", "", "zero"], ["y"])]
model = build(nodes, {"x": draw(np.uint8, 8, 64)}, ["y"], weights)
assert [element for _, element in list_large_constants(model)] == ["i8"]

refuse_node("DequantizeLinear", [q, normal(3)], "'scale' has shape (3), but should have (70)")
refuse_node("DequantizeLinear", [q, normal(3, 2)], "should have (3, 3)", block_size=32)
refuse_node("DequantizeLinear", [q, y_scale, y_zero], "'zero' holds i8, but should hold ui8")
refuse_node("QuantizeLinear", [normal(2), y_scale, y_zero], "should hold ui8", output_dtype=2)
refuse_node(
    "MatMulInteger", [a, b, a[0]], "'lhs_zero' has shape (9, 300), which does not broadcast"
)
