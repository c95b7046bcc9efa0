# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Where ONNX differs from gk's ops, from other frameworks, or from its own older opsets."""

import numpy as np
from driver import compare, normal, positive, run
from models import build_node, ints, save
from models import check_node as check

x, cube, column = normal(2, 3), normal(2, 3, 4), normal(2, 1)
empty = np.zeros((0, 3), np.float32)


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


check("Expand", [column, ints(1, 3)], np.broadcast_to(column, (2, 3)))
check("Expand", [x, ints(3)], x)
check("Expand", [empty, ints(1, 3)], empty)
check("Reshape", [cube, ints(0, -1)], cube.reshape(2, 12))
check("Reshape", [empty, ints(3, 0)], empty.reshape(3, 0), allowzero=1)
check("Unsqueeze", [x, ints(2, 0)], x.reshape(1, 2, 1, 3))
check("Unsqueeze", [x], x.reshape(2, 1, 3, 1), axes=[-3, -1], opset=11)
check("Squeeze", [x.reshape(1, 6, 1), ints(-1)], x.reshape(1, 6))
check("Squeeze", [x.reshape(1, 6, 1), ints()], x.reshape(6))
check("Tile", [x, ints(0, 2)], np.zeros((0, 6)))
check("Slice", [x, ints(-1), ints(-(2**63)), ints(1), ints(-2)], x[:, ::-2])
check("Slice", [x, ints(5, -9), ints(9, 2)], x[5:, :2])
check("Slice", [empty, ints(0), ints(-9), ints(0), ints(-1)], empty)
check("Split", [cube], cube[:, :2], cube[:, 2:], axis=1, num_outputs=2)
check("Pad", [x, ints(0, -1, 1, 2)], np.pad(x[:, 1:], [(0, 1), (0, 2)]))
check(
    "Pad", [x, ints(2, 0), None, ints(-1)], np.pad(x, [(0, 0), (2, 0)], "reflect"), mode="reflect"
)
check("Pad", [x, ints(0, -4, 0, 3), np.float32(7)], np.full((2, 2), 7.0))
check("Pad", [x, ints(3, 0, -4, 0)], np.zeros((1, 3)))
check("Gather", [x, ints(-1, 0)], x[:, [2, 0]], axis=1)
check("OneHot", [ints(-1, 3), np.float32(3), ints(4, 5)], ints([4, 4, 5], [4, 4, 4]))
check("Range", [np.int32(5), np.int32(-2), np.int32(-3)], np.array([5, 2, -1], np.int32))
check("Range", [np.float32(1), np.float32(2), np.float32(0.4)], np.array([1, 1.4, 1.8]))
check("Shape", [cube], ints(3, 4), start=-2, end=9)

check("Softmax", [cube], softmax(cube, (1, 2)), axis=1, opset=11)
check("Softmax", [cube], softmax(cube, 1), axis=1, opset=13)
check("Hardmax", [cube], (cube == cube.max((1, 2), keepdims=True)) * 1.0, opset=11)
check("Add", [cube, x[0]], cube + x[0, :, None], broadcast=1, axis=1, opset=6)
check("PRelu", [cube, x[0]], np.where(cube < 0, cube * x[0, :, None], cube), opset=6)
check("Clip", [x], x.clip(0, 0.5), min=0.0, max=0.5, opset=6)
check("Clip", [x, None, np.float32(0)], np.minimum(x, 0))
check("Dropout", [x, np.float32(0.5), np.bool_(False)], x, np.ones((2, 3), bool))

# Opsets 27 to 29, and a later one.
check("Neg", [x], -x, opset=30)
check("Gemm", [cube, cube[0]], cube.swapaxes(1, 2) @ cube[0], transA=1, opset=29)
check("Gemm", [x[0], cube[0], cube[1, 0]], x[0] @ cube[0] + cube[1, 0], transA=1, opset=29)
check("MeanVarianceNormalization", [x], (x - x.mean()) / (x.std() + 2), axes=[0, 1], epsilon=2.0)
image = normal(1, 2, 2, 2)
check("SpaceToDepth", [image], image.reshape(1, 8, 1, 1), blocksize=2, mode="CRD", opset=28)
check("Mod", [np.float32([-7, 7]), np.float32([2, -2])], [1.0, -1.0], opset=28)
# Past 2048, f16 holds only even numbers.
count = np.arange(-2000, 2500).astype(np.float16)
check("Range", [np.float16(-2000), np.float16(2500), np.float16(1)], count, opset=27)
check(
    "ScatterND",
    [np.float32([1, 2, 3]), ints([0], [0], [2]), np.float32([2, 6, 4])],
    [3, 2, 3.5],
    reduction="mean",
    opset=29,
)
most = 2**63 - 1
check(
    "ScatterElements",
    [ints(most, -1, -most), ints(0, 0, 1, 2), ints(most, most - 1, -2, -most)],
    ints(most - 1, -2, -most),
    reduction="mean",
    opset=29,
)

# What has no effect on the results.
check("Neg", [x], -x, consumed_inputs=[0], opset=1)
check("Cast", [x], x, to=1, saturate=0, round_mode="down", opset=24)
check("Dropout", [x], x, seed=3)
check("Pad", [x, ints(0, 0, 0, 0), np.float32(1)], x, mode="edge")
check("Gemm", [x, x, column], x @ x.T, transB=1, beta=0.0, broadcast=1, opset=6)

ones = np.ones((3, 4), np.float32)
check(
    "BatchNormalization",
    [cube, ones, cube[0], cube[1], 4 * ones],
    (cube - cube[1]) / 2 + cube[0],
    spatial=0,
    epsilon=0.0,
    momentum=0.5,
    opset=7,
)
check(
    "BatchNormalization",
    [cube, *[ones[:, 0]] * 4],
    (cube - cube.mean((0, 2), keepdims=True)) / cube.std((0, 2), keepdims=True) + 1,
    is_test=0,
    epsilon=0.0,
    opset=6,
)
# The squares are past the range of f32.
huge = np.float32([3e30, -3e30])
check("RMSNormalization", [huge, ones[0, :2]], [1.0, -1.0], stash_type=11, opset=23)

check("Div", [ints(-7, 7), ints(2, -2)], ints(-3, -3))
check("Mod", [ints(-7, 7), ints(2, -2)], ints(1, -1))
check("Mod", [ints(-7, 7), ints(2, -2)], ints(-1, 1), fmod=1)
check("Pow", [ints(4, 9), np.float32(0.5)], ints(2, 3))
model, inputs = build_node("Pow", np.arange(-20, 20), np.float32([[0], [1], [2], [3], [7]]))
compare(run(save(model), inputs, ["out0"]), {"out0": inputs["in0"] ** inputs["in1"].astype(int)})
check("ReduceSum", [x, ints()], x.sum(), keepdims=0)
check("ReduceSum", [x, ints()], x, noop_with_empty_axes=1)
check("ReduceMax", [empty, ints(0)], np.full(3, -np.inf), keepdims=0)
check("ReduceL2", [ints(3, 4)], ints(5))

check("MatMul", [x[0], cube], x[0] @ cube)
check("MatMul", [x, x[0]], x @ x[0])
check("Gemm", [x, x, column], 2 * x @ x.T + column / 2, transB=1, alpha=2.0, beta=0.5)
line = normal(1, 1, 4)
check(
    "MaxPool",
    [line],
    np.maximum(line[..., ::2], line[..., 1::2]),
    kernel_shape=[2],
    strides=[2],
    auto_pad="SAME_UPPER",
)
shifted = np.pad(line, [(0, 0), (0, 0), (1, 0)])[..., :4]
check("Conv", [line, np.ones((1, 1, 2), np.float32)], line + shifted, auto_pad="SAME_LOWER")

wide, scale = normal(1, 4, 3), positive(2)
groups = wide.reshape(2, 6)
normed = (groups - groups.mean(1, keepdims=True)) / np.sqrt(groups.var(1, keepdims=True) + 1e-5)
y = (normed * scale[:, None] + scale[:, None]).reshape(1, 4, 3)
check("GroupNormalization", [wide, scale, scale], y, num_groups=2, opset=18)
check("GroupNormalization", [wide, scale.repeat(2), scale.repeat(2)], y, num_groups=2, opset=21)

# Two cached keys, a mask that ends early, and heads within the last axis.
query, past = normal(1, 1, 4), normal(1, 2, 2, 2)
heads = query.reshape(1, 2, 1, 2)
weights = softmax(heads @ past.swapaxes(2, 3) / np.sqrt(2), -1)
present = np.concatenate([past, heads], 2)
operands = [query, query, query, np.ones((1, 2), bool), past, past]
check(
    "Attention",
    operands,
    (weights @ past).reshape(1, 1, 4),
    present,
    present,
    q_num_heads=2,
    kv_num_heads=2,
    opset=24,
)

check("Relu", [x], np.maximum(x, 0), **{"__note": 1})
