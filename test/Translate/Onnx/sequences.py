# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Scans, caches, gates and experts, against NumPy."""

import numpy as np
from driver import normal, random, refusal
from models import build_node, ints, refuse_node, run_node, save
from numpy.testing import assert_allclose, assert_array_equal

# Long enough for every level of blocks, and so steep that no one shift would serve.
x = normal(40000, 2) + np.linspace(-3000, 3000, 40000, dtype=np.float32)[:, None]
x[:3, 0], x[30000, 1], x[35000, 1] = -np.inf, np.inf, np.nan
with np.errstate(invalid="ignore"):
    want = np.logaddexp.accumulate(x.astype(float))
assert_allclose(run_node("LogCumSumExp", [x], dynamic=[0])[0], want, rtol=1e-6, atol=1e-6)

x = np.float32([1, 2, 3])
assert_array_equal(run_node("CumProd", [x, np.int32(0)], exclusive=1, reverse=1)[0], [6, 3, 1])
assert_allclose(run_node("SwiGLU", [x, -x], alpha=2.0)[0], -x * x / (1 + np.exp(-2 * x)), 1e-6)
refuse_node("GeGLU", [x, x[:1]], "operand 1 has shape (1), but should have (3)")

x = np.arange(6).reshape(3, 2)
(y,) = run_node("ReverseSequence", [x, ints(2, 3)], dynamic=[0, 1])
assert_array_equal(y, [[2, 5], [0, 3], [4, 1]])
refuse_node("ReverseSequence", [x, ints(1, 1)], "must be 0 and 1", time_axis=1)

cache, update = np.zeros((2, 3), int), ints([1, 2], [3, 4])
(y,) = run_node("TensorScatter", [cache, update, ints(2, -3)], axis=1, mode="circular")
assert_array_equal(y, [[2, 0, 1], [3, 4, 0]])
(y,) = run_node("TensorScatter", [cache, update, ints(1, 0)], axis=1, dynamic=[0, 1, 2])
assert_array_equal(y, [[0, 1, 2], [3, 4, 0]])
refuse_node("TensorScatter", [update, cache], "has 3 steps, but the cache only 2", axis=1)

# Few rows gather their weights, and many meet every group.
weights, bias = normal(4, 19, 33), normal(4, 19)
for rows in 1, 20:
    x, groups = normal(rows, 33), random.integers(0, 4, (rows, 2))
    want = np.einsum("mk,msnk->msn", x, weights[groups]) + bias[groups]
    assert_allclose(
        run_node("GroupedMatMul", [x, weights, groups, bias], transB=1)[0], want, 0, 2e-5
    )

# The state carries a convolution from one chunk to the next.
x, weight = normal(2, 3, 9), normal(3, 1, 3)
padded = np.pad(x, [(0, 0), (0, 0), (4, 0)])
want = sum(padded[..., 2 * k : 2 * k + 9] * weight[..., k] for k in range(3))
head, state = run_node("CausalConvWithState", [x[..., :3], weight], count=2, dilation=2)
operands = [x[..., 3:], weight, None, state]
tail, state = run_node("CausalConvWithState", operands, count=2, dilation=2, dynamic=[0, 3])
assert_allclose(np.concatenate([head, tail], -1), want, 0, 2e-6)
assert_array_equal(state, x[..., 5:])

for op_type, operands, attributes, cause in [
    ("ReverseSequence", [update, ints(1, 3)], {}, "3 and 3"),
    ("TensorScatter", [cache, update, ints(0, 2)], {"axis": 1}, "2 and 2"),
    ("GroupedMatMul", [normal(1, 19), weights, ints([-1])], {}, "-1 and 4"),
]:
    model, inputs = build_node(op_type, *operands, **attributes)
    for name, value in inputs.items():
        np.save(name, value)
    given = [f"--input={name}={name}.npy" for name in inputs]
    assert f"an index is outside the size: {cause}" in refusal("gk-run", save(model), *given)
