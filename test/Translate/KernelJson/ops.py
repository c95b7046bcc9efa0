# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Every op name against its formula, then again after each kind of export."""

import math

import numpy as np
from driver import call, compare, normal, positive, run
from kernels import Constant, Formatted, Kernel

kernel = Kernel()
add = kernel.add
x, z, dy, p = normal(3, 4), normal(3, 4), normal(3, 4), positive(3, 4)
row, cube = normal(4), normal(2, 3, 4)
i, j = np.array([7, -7, 5], np.int32), np.array([2, 2, 3], np.int32)
a, b = x > 0, z > 0
u, v = (x + 1j * z).astype(np.complex64), (dy + 1j * p).astype(np.complex64)
erfc = np.vectorize(math.erfc)


def sigmoid(x):
    return 1 / (1 + np.exp(-x.astype(float)))


def softmax(x, axis=-1):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def gelu(x):
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def slope(function, x):
    return (function(x.astype(float) + 1e-6) - function(x.astype(float) - 1e-6)) / 2e-6


def scalars(*numbers):
    return [np.array([number], np.float32) for number in numbers]


def elementwise():
    for names, function in {
        "Neg": np.negative, "Abs": np.abs, "Floor": np.floor, "Ceil": np.ceil,
        "Round Rint": np.rint, "Exp": np.exp, "Expm1": np.expm1, "Tanh": np.tanh, "Erfc": erfc,
        "Erf": lambda x: 1 - erfc(x), "Sin": np.sin, "Cos": np.cos, "Tan": np.tan,
        "Atan": np.arctan, "Sinh": np.sinh, "Cosh": np.cosh, "Asinh": np.arcsinh, "Sign": np.sign,
        "Square": np.square, "Identity": np.copy, "OnesLike": np.ones_like,
        "ZerosLike": np.zeros_like,
    }.items():  # fmt: skip
        add(names, [x], function(x))
    for names, function in {
        "Sqrt": np.sqrt, "Rsqrt": lambda x: x**-0.5, "Log": np.log, "Log1p": np.log1p,
        "ACos": np.arccos, "Asin": np.arcsin, "Atanh": np.arctanh, "Reciprocal": np.reciprocal,
    }.items():  # fmt: skip
        add(names, [p], function(p))
    add("Acosh", [p + 1], np.arccosh(p + 1))
    for names, function in {
        "Add TensorAdd": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div RealDiv": np.divide,
        "Pow": np.power, "Maximum": np.maximum, "Minimum": np.minimum, "Equal": np.equal,
        "NotEqual": np.not_equal, "Less": np.less, "LessEqual": np.less_equal,
        "Greater": np.greater, "GreaterEqual": np.greater_equal,
        "SquaredDifference": lambda x, z: (x - z) ** 2,
    }.items():  # fmt: skip
        add(names, [p, row], function(p, row))
    for names, function in {
        "Mod": np.fmod, "FloorMod": np.mod, "BitwiseAnd": np.bitwise_and,
        "BitwiseOr": np.bitwise_or, "BitwiseXor": np.bitwise_xor, "LeftShift": np.left_shift,
        "RightShift": np.right_shift,
    }.items():  # fmt: skip
        add(names, [i, j], function(i, j))
    add("Invert", [i], ~i)
    add("LogicalAnd", [a, b], a & b)
    add("LogicalOr", [a, b], a | b)
    add("LogicalXor", [a, b], a ^ b)
    add("LogicalNot", [a], ~a)
    odd = np.array([1, np.inf, np.nan], np.float32)
    add("IsNan", [odd], np.isnan(odd))
    add("IsInf", [odd], np.isinf(odd))
    add("IsFinite", [odd], np.isfinite(odd))
    add("Greater", [x, z], (x > z).astype(float))
    add("Select", [a, x, Constant(2, "float32")], np.where(a, x, 2))
    add("Select", [np.floor(x), x, z], np.where(np.floor(x) != 0, x, z))
    add("Maximum", [x, Constant("-inf", "float32")], x)
    add("Pow", [x, Constant(2)], x * x)
    add("Cast", [x * 4, Constant(34)], (x * 4).astype(np.int32))
    add("AddN", [x, z, row], x + z + row)
    add("FusedMulAdd", [x, z, row], x * z + row)
    add("Clip", [x], np.clip(x, -0.5, 0.25), min=-0.5, max=0.25)
    add("ClampTensor", [x, -p, p], np.clip(x, -p, p))
    add("ClampTensor", [x, None, p], np.minimum(x, p))
    add("ClampTensor", [x, p], np.maximum(x, p))
    add("ClipByNormNoDivSum", [p, z, dy, x], np.maximum(np.where(p > z, np.sqrt(p), p), x))


def complex_numbers():
    add("Complex", [x, z], u)
    add("CReal Real", [u], x)
    add("CImag Imag", [u], z)
    add("CAbs Abs", [u], np.abs(u))
    add("CAdd Add", [u, x], u + x)
    add("CSub", [x, v], x - v)
    add("CMul", [u, v], u * v)
    add("CDiv CRealDiv", [u, v], u / v)


def reductions():
    for name in "Sum", "Prod", "Max", "Min", "Mean":
        function = getattr(np, name.lower())
        add(f"Reduce{name}", [cube], function(cube, (0, 2)), axis=[0, -1])
        add(f"Reduce{name}", [cube, Constant(1)], function(cube, 1, keepdims=True), keep_dims=True)
    add("ReduceSum", [x], x.sum().reshape(1), axis=[])
    add("ReduceSum", [x, Constant([])], x, skip_mode=True)
    add("ReduceAll", [a], a.all(0), axis=0)
    add("ReduceAny", [a], a.any(0), axis=0)
    add("ElemAny", [a], np.ones(1))
    add("LogSumExp", [x], np.log(np.exp(x).sum(1)), axis=1)
    add("SquareSumV1", [x], (x * x).sum(0), axis=0)
    add("SquareSumAll", [x, z], (x * x).sum(), (z * z).sum())
    add("ArgMaxWithValue", [x], x.argmax(0).astype(np.int32), x.max(0))
    add("ArgMinWithValue", [x], x.argmin(1), x.min(1), axis=1)
    add("Argmax", [x], x.argmax(1), axis=-1)
    add("Argmin", [x], x.argmin(1), axis=-1)
    add("EqualCount", [j, j * 0 + 2], np.array([2], np.int32))
    add("FloatStatus", [x], np.zeros(1))
    add("CumSum", [x], x.cumsum(1) - x, axis=1, exclusive=True)
    add("CumProd", [x, Constant(1)], x.cumprod(1))
    add("Cummax", [x], np.maximum.accumulate(x), axis=0)
    add("Cummin", [x], np.minimum.accumulate(x), axis=0)
    ids = np.array([1, 5, 1], np.int32)
    add("UnsortedSegmentSum", [x, ids], np.stack([0 * row, x[0] + x[2]]), num_segments=2)


def shapes():
    add("Reshape", [x, Constant([2, 6])], x.reshape(2, 6))
    add("Reshape", [x, np.array([-1, 6])], x.reshape(2, 6))
    add("BroadcastTo", [row], np.broadcast_to(row, (3, 4)))
    add("ExpandDims", [x], x.reshape(1, 3, 4, 1), axis=[2, 0])
    add("Squeeze", [x[:1]], x[0], axis=[0, 1])
    add("Expand", [x[:1]], np.broadcast_to(x[0], (2, 3, 4)), shape=[2, 3, -1])
    add("ExpandAs", [row, a], np.broadcast_to(row, (3, 4)))
    add("Flatten", [cube], cube.reshape(2, 12))
    add("Transpose", [cube, Constant([2, 0, -2])], cube.transpose(2, 0, 1))
    add("Tile", [x], np.tile(x, (2, 1, 2)), multiples=[2, 1, 2])
    add("Tile", [x, Constant([2])], np.tile(x, 2))
    add("Concat", [x, z], np.hstack([x, z]), axis=-1)
    add("Concat", [x, z, Constant(1)], np.hstack([x, z]))
    add("Stack", [x, z], np.stack([x, z], -1), axis=-1)
    add("Split", [x], x[:, :2], x[:, 2:], axis=1, output_num=2)
    add("Slice", [x, Constant([1, 1]), Constant([-1, 2])], x[1:, 1:3])
    add(
        "StridedSlice",
        [x],
        x[:0:-1, 1::2],
        begin=[0, 1],
        end=[0, 0],
        strides=[-1, 2],
        begin_mask=1,
        end_mask=2,
    )
    add("StridedSlice", [x], x[::-1], begin=[0], end=[0], strides=[-1], begin_mask=1, end_mask=1)
    bounds = [Constant([0, 0, -1]), Constant([0, 0, 0]), Constant([1, 1, 1])]
    add(
        "StridedSlice",
        [cube, *bounds],
        cube[None, ..., -1],
        new_axis_mask=1,
        ellipsis_mask=2,
        shrink_axis_mask=4,
    )
    add(
        "PadAkg",
        [x],
        np.pad(x, [(1, 0), (0, 2)], constant_values=7),
        head=[1, 0],
        tail=[0, 2],
        pad_val=7,
    )
    add("UnPadAkg", [x], x[:2, :2], tail=[1, 2])
    add("Gather", [x, j, Constant(1)], x[:, j])
    for name, merged in {
        "Update": z[1], "Add": x[1] + z[1], "Mul": x[1] * z[1], "Max": np.maximum(x, z)[1],
        "Min": np.minimum(x, z)[1],
    }.items():  # fmt: skip
        add(f"TensorScatter{name}", [x, np.array([[1]]), z[1:2]], np.stack([x[0], merged, x[2]]))
    on, off = Constant(5, "float32"), Constant(-1, "float32")
    hot = np.where(j[:, None] == np.arange(3), 5.0, -1.0)
    add("OneHot", [j, on, off], hot, depth=3, axis=-1)
    add("OneHot", [j, Constant(3), on, off], hot.T, axis=0)
    add("FillV2", [Constant([2, 3]), on], np.full((2, 3), 5.0))
    add("Fill", [Constant(43), Constant([2]), on], np.full(2, 5.0))


def activations():
    add("ReLU", [x], np.maximum(x, 0))
    add("LeakyRelu", [x], np.where(x < 0, x / 4, x), negative_slope=0.25)
    add("LeakyReLUExt", [x], np.where(x < 0, x / 100, x))
    add("Elu", [x], np.where(x > 0, x, np.expm1(x)))
    add("EluExt", [x, Constant(2, "float32")], np.where(x > 0, x, 2 * np.expm1(x)))
    add("GeLU Gelu", [x], gelu(x))
    add("GeLU", [x], x / 2 * erfc(-x / math.sqrt(2)), approximate="none")
    add("Sigmoid", [x], sigmoid(x))
    add("SiLU", [x], x * sigmoid(x))
    add("Softplus", [x], np.logaddexp(x, 0))
    add("Softsign", [x], x / (1 + abs(x)))
    add("Mish", [x], x * np.tanh(np.logaddexp(x, 0)))
    add("HSigmoid", [x * 3], np.clip(x / 2 + 0.5, 0, 1))
    add("HSwish", [x], x * np.clip(x / 6 + 0.5, 0, 1))
    add("Softmax", [cube], softmax(cube, (0, 2)), axis=[0, 2])
    add("LogSoftmax", [x], np.log(softmax(x)))
    add("GkDropout", [x, p], x * (p <= 0.5) * 2, (p <= 0.5) * 1.0, keep_prob=0.5)


def layers():
    add("BiasAdd", [cube, row[:3]], cube + row[:3, None])
    add("BiasAdd", [cube, row], cube + row, data_format="NHWC")
    add("BiasAdd", [Formatted(cube, "NHWC"), row], cube + row)
    add("MatMul", [x, z, row], x.T @ z + row, transpose_a=True)
    add("BatchMatMul", [cube, z], cube @ z.T, transpose_b=True)
    add("Dense", [cube, z, row[:3]], cube @ z.T + row[:3])
    image, weights = normal(1, 4, 5, 2), normal(3, 2, 2, 2)
    padded = np.pad(image, [(0, 0), (1, 0), (0, 2), (0, 0)])
    y = sum(
        padded[:, h : h + 4, 2 * w :: 2][:, :, :3] @ weights[:, h, w].T
        for h in (0, 1)
        for w in (0, 1)
    )
    add(
        "Conv2D",
        [image, weights],
        y,
        pad_list=[1, 0, 0, 2],
        stride=[1, 1, 1, 2],
        dilation=[1, 1, 1, 2],
    )
    add("MatMul", [x, z], x @ z.T, transpose_x2=True, pack_b=False)
    heads = normal(1, 2, 3, 4)
    scores = heads @ heads.swapaxes(2, 3) / 2 + np.triu(np.full((3, 3), -np.inf), 1)
    add("Attention", [heads, heads, heads], softmax(scores) @ heads, is_causal=True)
    cos, sin, first, second = x[None, :, :2], z[None, :, :2], heads[..., :2], heads[..., 2:]
    rotated = np.concatenate([first * cos - second * sin, first * sin + second * cos], -1)
    add("RotaryEmbedding", [heads, cos, sin], rotated)
    add("SoftmaxCrossEntropyWithLogits", [x, p], -(p * np.log(softmax(x))).sum(1), softmax(x) - p)
    add("SigmoidCrossEntropyWithLogits", [x, p], np.logaddexp(x, 0) - x * p)


def convolutions():
    image, weights = normal(1, 4, 4, 4), normal(4, 3, 3, 4)

    def convolve(low, high, stride=1):
        padded = np.pad(image, [(0, 0), (low, high), (low, high), (0, 0)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
        return np.einsum("nhwcij,oijc->nhwo", windows[:, ::stride, ::stride], weights, dtype=float)

    def first(x):
        return x.transpose(0, 3, 1, 2).copy()

    zeros = [0, 0, 0, 0]
    add("Conv2D", [image, weights], convolve(1, 1), pad_mode="same")
    add("Conv2D", [image, weights], convolve(0, 1, 2), pad_mode="SAME", stride=2, pad_list=zeros)
    add("Conv2D", [image, weights], convolve(0, 0), pad_mode="valid", format="NHWC")
    add("Conv2D", [image, weights], convolve(2, 2), pad_mode="pad", pad=[2, 2, 2, 2])
    add("Conv2D", [first(image), first(weights)], first(convolve(0, 0)), format="NCHW")
    add("Conv2D", [Formatted(first(image), "NCHW"), first(weights)], first(convolve(0, 0)))
    # As MindSpore writes it, after a padding and a change of layout of its own.
    stale = {"format": "NCHW", "pad_mode": "same", "pad_list": zeros, "kernel_size": [3, 3]}
    add("Conv2D", [Formatted(image, "NHWC"), weights], convolve(0, 0), **stale)
    add("TransData", [Formatted(image, "NHWC")], first(image))
    add("TransData", [first(image)], image, src_format="NCHW", dst_format="NHWC")


def norms():
    gamma, beta = normal(4), normal(4)
    mean, variance = x.mean(1, keepdims=True), x.var(1, keepdims=True)
    r = (variance + 0.1) ** -0.5
    n, h = (x - mean) * r, dy * gamma
    add("LayerNorm", [x, gamma, beta], n * gamma + beta, mean, variance, epsilon=0.1)
    dx = r * (h - h.mean(1, keepdims=True) - n * (h * n).mean(1, keepdims=True))
    add(
        "LayerNormGrad",
        [x, dy, variance[:, 0], mean, gamma],
        dx,
        (dy * n).sum(0),
        dy.sum(0),
        epsilon=0.1,
    )
    r = ((x * x).mean(1, keepdims=True) + 0.5) ** -0.5
    add("RmsNorm", [x, gamma, Constant(0.5, "float32")], x * r * gamma, r)
    groups = x.reshape(3, 2, 2)
    mean, r = groups.mean(2), (groups.var(2) + 0.5) ** -0.5
    y = ((groups - mean[..., None]) * r[..., None]).reshape(3, 4) * gamma + beta
    add("GroupNorm", [x, gamma, beta], y, mean, r, num_groups=2, eps=0.5)
    add("GroupNorm", [x, Constant(2), gamma, beta, Constant(0.5, "float32")], y, mean, r)

    operands, r = [x, gamma, beta, row, p[0]], (p[0] + 1e-5) ** -0.5
    add("BatchNorm", operands, (x - row) * r * gamma + beta, *[p[0] + 1e-5] * 4)
    add(
        "BatchNormGrad",
        [dy, x, gamma, row, p[0], beta],
        gamma * r * dy,
        (dy * (x - row) * r).sum(0),
        dy.sum(0),
    )
    mean, r = x.mean(0), (x.var(0) + 1e-5) ** -0.5
    n, moved = (x - mean) * r, [0.9 * row + 0.1 * mean, 0.9 * p[0] + 0.1 * x.var(0, ddof=1)]
    add(
        "BatchNorm",
        operands,
        n * gamma + beta,
        *moved,
        mean,
        r,
        writes={3: moved[0], 4: moved[1]},
        is_training=True,
    )
    dx = gamma * r * (dy - dy.mean(0) - n * (dy * n).mean(0))
    add(
        "BatchNormGrad",
        [dy, x, gamma, mean, r, beta],
        dx,
        (dy * n).sum(0),
        dy.sum(0),
        is_training=True,
    )


def gradients():
    add("ReluGrad", [dy, x], dy * (x > 0))
    add("GeLUGrad GeluGrad", [dy, x, z], dy * slope(gelu, x))
    add("SigmoidGrad", [p, dy], dy * p * (1 - p))
    add("SiLUGrad", [dy, x], dy * slope(lambda x: x * sigmoid(x), x))
    add("SoftplusGrad", [dy, x], dy * sigmoid(x))
    add("TanhGrad", [p, dy], dy * (1 - p * p))
    add("SqrtGrad", [p, dy], dy / (2 * p))
    add("MaximumGrad", [x, row, dy], dy * (x >= row), (dy * (x < row)).sum(0))
    add("MinimumGrad", [x, row, dy], dy * (x <= row), (dy * (x > row)).sum(0))
    add("BiasAddGrad", [cube], cube.sum((0, 2)))
    add("BiasAddGrad", [cube], cube.sum((0, 1)))
    add("DropoutGrad", [dy, a], dy * a * 2, keep_prob=0.5)
    add("LogSoftmaxGrad", [x, dy], dy - np.exp(x) * dy.sum(1, keepdims=True))
    add("SoftmaxGradExt", [dy, p, *scalars(3)], 3 * p * (dy - (dy * p).sum(0)), axis=0)
    add("SigmoidCrossEntropyWithLogitsGrad", [x, p, dy], dy * (sigmoid(x) - p))


def updates():
    add("Assign", [x, z], z, writes={0: z})
    add("InplaceAssign", [x, z, row], row, writes={0: z})
    add("AssignAdd", [x, z], x + z, writes={0: x + z})
    add("AssignSub", [x, Constant(1)], x - 1, writes={0: x - 1})
    m, v = 0.5 * z + 0.5 * dy, 0.75 * p + 0.25 * dy * dy
    w = x - 0.1 * math.sqrt(1 - 0.6) / (1 - 0.3) * m / (np.sqrt(v) + 0.01)
    add(
        "Adam",
        [x, z, p, *scalars(0.3, 0.6, 0.1, 0.5, 0.75, 0.01), dy],
        w,
        m,
        v,
        writes={0: w, 1: m, 2: v},
    )
    w = x - 0.1 * (m / (np.sqrt(v) + 0.01) + 0.2 * x)
    add(
        "AdamWeightDecay",
        [x, z, p, *scalars(0.1, 0.5, 0.75, 0.01, 0.2), dy],
        w,
        writes={0: w, 1: m, 2: v},
    )
    step = m / (1 - 0.5**2) / (np.sqrt(v / (1 - 0.75**2)) + 0.01) + 0.2 * x
    numbers = scalars(0.5, 0.5, 0.75, 0.25, 0.01, 2, 1, 0.2)
    add("LambApplyOptimizerAssign", [dy, p, z, x, *numbers], step, v, m, writes={1: v, 2: m})
    w = x - 1.5 * 0.1 * z
    add("LambApplyWeightAssign", [*scalars(3, 2, 0.1), z, x], w, writes={4: w})


def scalar_operands():
    half, two = Constant(0.5, "float32"), Constant(2)
    for name, sign in ("AddExt", 1), ("SubExt", -1):
        add(name, [x, row], x + sign * row)
        add(name, [x, z, half], x + sign * z / 2)
        add(name, [x, z, *scalars(3)], x + sign * 3 * z)
        add(name, [i, j], i + sign * 3 * j, alpha=3)
        add(name, [u, v, two], u + sign * 2 * v)
    large, small = np.float16([60000]), np.float16([-40000])
    add("AddExt", [large, small, two], np.float16([-20000]))
    add("Muls", [x, half], x / 2)
    add("Muls", [i, two], i * 2)
    add("Muls", [i, half], i / 2)
    add("Muls", [large, Constant(2, "float32")], np.float32([120000]))
    add("Addcmul", [x, z, row, *scalars(3)], x + 3 * z * row)
    add("Addcmul", [i, i, j, two], i + 2 * i * j)
    top = np.array([7, -7, 7, -7, 6, 2**24 + 1, -(2**31)], np.int32)
    bottom = np.array([2, 2, -2, -2, -3, 1, 3], np.int32)
    add("DivMod", [top, bottom, None], top / bottom)
    add("DivMod", [top, bottom, Constant(1)], np.trunc(top / bottom).astype(np.int32))
    add("DivMod", [top, bottom, two], top // bottom)
    add("DivMod", [x, p], x / p)
    add("DivMod", [x, p], np.trunc(x / p), rounding_mode="trunc")
    add("DivMod", [x, p, two], np.floor(x / p))
    for name, function in ("SumExt", np.sum), ("MeanExt", np.mean):
        add(name, [cube], function(cube))
        add(name, [cube, Constant([0, -1])], function(cube, (0, -1)))
        add(name, [cube, None, Constant(True, "bool"), None], function(cube, keepdims=True))
        add(name, [cube], function(cube, 1, keepdims=True), dim=1, keepdim=True)
        halves = large.repeat(3)
        add(name, [halves, Constant([]), None, Constant(43)], function(halves, dtype=float))
        add(name, [i, None, None, Constant(43)], function(i, dtype=float))
    add("SumExt", [a, Constant(1)], a.sum(1))
    add("SumExt", [np.uint8([200, 200])], np.int64(400))
    add("SumExt", [np.uint16([200, 200])], np.uint16(400))
    add("AcoshExt", [p * 1e30], np.arccosh(p * 1e30))
    add("AsinhExt", [x * 1e30], np.arcsinh(x * 1e30))
    add("ZerosLikeExt", [x, None], np.zeros_like(x))
    add("ZerosLikeExt", [x, Constant(34)], np.zeros_like(x, np.int32))
    add("RepeatInterleaveInt", [cube, two, Constant(-2), Constant(6)], cube.repeat(2, -2))
    add("RepeatInterleaveInt", [x, two, None, None], x.repeat(2))
    add("Unsqueeze", [x], x.reshape(1, 3, 4, 1), axis=[2, 0])

    def fast_gelu(x):
        return x * sigmoid(1.702 * x)

    add("FastGeLU FastGelu", [x], fast_gelu(x))
    add("FastGeLUGrad FastGeluGrad", [dy, x], dy * slope(fast_gelu, x))
    add("SoftplusExt", [x * 50], np.logaddexp(0, x * 50))
    add("SoftplusExt", [x, two, half], np.where(2 * x > 0.5, x, np.logaddexp(0, 2 * x) / 2))
    edges = np.float32([-0.6, -0.5, 0.5, 0.6, np.nan])
    add("HShrink", [edges], np.float32([-0.6, 0, 0, 0.6, np.nan]))
    add("HShrink", [x], x * (abs(x) > 1), lambd=1.0)
    add("SoftmaxBackward", [dy, p], p * (dy - (dy * p).sum(1, keepdims=True)))
    add("SoftmaxBackward", [dy, p, Constant(0)], p * (dy - (dy * p).sum(0)))
    add("RsqrtGrad", [p**-0.5, dy], dy * slope(lambda x: x**-0.5, p))
    norm = np.linalg.norm(x, axis=1, keepdims=True)
    add("ClipByNorm", [x, *scalars(1.5)], x * 1.5 / np.maximum(norm, 1.5), axis=1)
    add("ClipByNorm", [np.float16([300, 400]), *scalars(5)], np.float32([3, 4]), axis=[])


def binary_losses():
    t, weight = positive(3, 4), positive(4)

    def loss(p, positives=1):
        return -positives * t * np.log(p) - (1 - t) * np.log(1 - p)

    add("BinaryCrossEntropy", [p, t], loss(p).mean())
    add("BinaryCrossEntropy", [p, t, weight, Constant(1)], (weight * loss(p)).mean())
    add("BinaryCrossEntropy", [p, t, None, Constant(0)], loss(p).sum())
    sure, labels = np.float32([0, 1, 0, 1]), np.float32([0, 1, 1, 0])
    add("BinaryCrossEntropy", [sure, labels], np.float32([0, 0, np.inf, np.inf]), reduction="none")
    add("BCEWithLogitsLoss", [x, t, weight], (weight * loss(sigmoid(x))).mean())
    add("BCEWithLogitsLoss", [x, t, None, weight, Constant(2)], loss(sigmoid(x), weight))
    far = np.float32([-200, 200, -200, 200])
    add("BCEWithLogitsLoss", [far, labels, None, *scalars(2), Constant(0)], np.float32(600))


def statistics():
    for gamma in row, x:
        axes = tuple(range(-gamma.ndim, 0))
        r, g = 1 / np.sqrt((cube**2).mean(axes, keepdims=True)), normal(2, 3, 4)
        dx = r * g * gamma - cube * r**3 * (g * gamma * cube).mean(axes, keepdims=True)
        add("RmsNormGrad", [g, cube, r, gamma], dx, (g * cube * r).reshape(-1, *gamma.shape).sum(0))

    # Two devices share a batch unequally, and a third has none of it.
    batch, g, epsilon = normal(5, 3, 4) + 2, normal(5, 3, 4), Constant(0.1, "float32")

    def stats(x):
        return x.mean((0, 2)), 1 / np.sqrt(x.var((0, 2)) + 0.1)

    mean, r = stats(batch)
    add("BatchNormStats", [batch, epsilon], mean, r)
    parts = [stats(batch[:2]), stats(batch[2:]), np.full((2, 3), np.nan, np.float32)]
    means, rs = np.stack(parts, 1)
    counts, old, tenth = np.float32([8, 12, 0]), positive(3), Constant(0.1, "float32")
    new = {3: 0.9 * old + 0.1 * mean, 4: 0.9 * old + 0.1 * batch.var((0, 2), ddof=1)}
    gather = "BatchNormGatherStatsWithCounts"
    add(gather, [batch[:2], means, rs, old, old, tenth, epsilon, counts], mean, r, writes=new)
    add(
        gather,
        [batch[:2], means, rs, None, old, None, epsilon, counts],
        mean,
        r,
        writes={4: new[4]},
    )
    equal = np.stack([stats(batch[:2]), stats(batch[2:4])], 1)
    add(gather, [batch[:2], *equal], *stats(batch[:4]), eps=0.1)
    gamma, beta, centred = normal(3), normal(3), batch - mean[:, None]
    y = centred * (r * gamma)[:, None] + beta[:, None]
    add("BatchNormElemt", [batch, gamma, beta, mean, r, epsilon], y)
    add("BatchNormElemt", [batch, None, beta, mean], centred + beta[:, None])
    sums = g.sum((0, 2)), (g * centred).sum((0, 2))
    dx = g - sums[0][:, None] / 20 - centred * (r**2 * sums[1] / 20)[:, None]
    dx *= (gamma * r)[:, None]
    add("BatchNormElemtGrad", [g[:2], batch[:2], mean, r, gamma, *sums, np.int32([8, 12])], dx[:2])


def descent():
    new_v, new_m = 0.8 * p + 0.3 * dy**2, 0.9 * z + 0.2 * dy
    w = x - 0.1 * (new_m / (np.sqrt(new_v) + 0.01) + 0.05 * x)
    operands = [dy, p, z, x, *scalars(0.1, 0.9, 0.2, 0.8, 0.3, 0.05, 0.01)]
    add("AdamApplyOneWithDecay", operands, new_v, new_m, w)
    add("AdamApplyOneWithDecayAssign", operands, new_v, new_m, w, writes={1: new_v, 2: new_m, 3: w})
    velocity = 0.9 * z + dy
    for nesterov, step in (False, velocity), (True, dy + 0.9 * velocity):
        w, operands = x - 0.1 * step, [x, z, *scalars(0.1), dy, *scalars(0.9)]
        options = {"use_nesterov": nesterov, "use_locking": False, "gradient_scale": 1.0}
        add("ApplyMomentum", operands, w, writes={0: w, 1: velocity}, **options)


def fractals():
    def pack(matrix):
        rows, columns = matrix.shape
        blocks = matrix.reshape(rows // 16, 16, columns // 16, 16)
        return Formatted(blocks.transpose(2, 0, 1, 3), "FRACTAL_NZ")

    m, n = normal(32, 48) / 4, normal(48, 16) / 4
    add("Add", [pack(m), m[0]], pack(m + m[0]))
    add("Sub", [m[:, :1], pack(m)], pack(m[:, :1] - m))
    add("Mul", [pack(m), m], pack(m * m))
    add("MatMul", [pack(m), pack(n), n[0]], pack(m @ n + n[0]))
    add("Softmax", [pack(m)], pack(softmax(m)), axis=-1)
    add("TransData", [pack(m)], m)
    mean, variance = m.mean(1, keepdims=True), m.var(1, keepdims=True)
    y = (m - mean) / np.sqrt(variance + 1e-7) * m[0] + m[1]
    add("LayerNorm", [pack(m), m[0], m[1]], pack(y), mean, variance)


for family in (
    elementwise,
    complex_numbers,
    reductions,
    shapes,
    activations,
    layers,
    convolutions,
    norms,
    gradients,
    updates,
    scalar_operands,
    binary_losses,
    statistics,
    descent,
    fractals,
):
    family()

rows = call("gk-translate", "--import-kernel-json", "--list-ops").splitlines()[2:]
known = {name for row in rows for name in row.split("|")[1].strip().split(", ")}
untested = known - {op["name"] for op in kernel.ops}
assert untested == {"Custom", "StandardNormal"}, "each op needs a case"

# Random numbers have no formula to compare with. Only equal seeds give equal ones.
draws, blank = Kernel(), np.zeros((100, 100), np.float32)
for seeds in {}, {}, {"seed": 1}, {"seed2": 1}, {"seed": 1}:
    draws.add("StandardNormal", [Constant([100, 100])], blank, **seeds)
draws.save("draws.json")
samples = np.reshape(list(run("draws.json", {}, draws.expected, "--interpret").values()), (5, -1))
np.testing.assert_array_equal(samples[2], samples[4])
np.testing.assert_allclose(samples.mean(1), 0, atol=0.05)
np.testing.assert_allclose(np.cov(samples[:4]), np.eye(4), atol=0.05)
np.testing.assert_allclose((abs(samples) < 1).mean(1), math.erf(0.5**0.5), atol=0.02)


def check(path):
    compare(run(path, kernel.inputs, kernel.expected, "--interpret"), kernel.expected)


kernel.save("ops.json")
check("ops.json")
call("gk-translate", "--import-kernel-json", "ops.json", "-o", "ops.mlir")
call("gk-opt", "ops.mlir", "--gk-expand", "--gk-fuse", "-o", "fused.mlir")
for stage in "ops", "fused":
    call("gk-translate", "--export-kernel-json", f"{stage}.mlir", "-o", "exported.json")
    check("exported.json")
