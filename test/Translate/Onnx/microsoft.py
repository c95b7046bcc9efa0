# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""ONNX Runtime's own ops against their formulas. With --peer, ONNX Runtime must agree too."""

import math
import sys
from pathlib import Path
from statistics import NormalDist

import numpy as np
from driver import call, compare, narrow, normal, random, refusal, run
from models import build, declare, node, save
from onnx import helper, numpy_helper

nodes, inputs, expected = [], {}, {}
# ONNX Runtime has no kernel for the first, and rounds the states of the second.
UNLIKE_PEER = {"QLinearReduceMean", "DynamicQuantizeLSTM"}


def make_node(name, operands, outputs, label="n", **attributes):
    names = ["" if x is None else f"{label}.in{index}" for index, x in enumerate(operands)]
    domain = "" if name == "SimplifiedLayerNormalization" else "com.microsoft"
    given = {name: x for name, x in zip(names, operands) if name}
    return node(name, names, outputs, domain=domain, **attributes), given


def make_model(nodes, inputs, outputs):
    model = build(nodes, inputs, outputs)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    model.ir_version = 8
    return model


def add(name, operands, *results, **attributes):
    """One more node of a single model. None is an absent operand or result."""
    label = f"{name}{len(nodes)}"
    outputs = ["" if y is None else f"{label}.{index}" for index, y in enumerate(results)]
    made, given = make_node(name, operands, outputs, label, **attributes)
    wanted = {output: narrow(y) for output, y in zip(outputs, results) if output}
    if "--peer" in sys.argv and name not in UNLIKE_PEER:
        import onnxruntime

        typed = [
            declare(key, None, numpy_helper.from_array(y).data_type) for key, y in wanted.items()
        ]
        model = make_model([made], given, typed).SerializeToString()
        compare(dict(zip(wanted, onnxruntime.InferenceSession(model).run(None, given))), wanted)
    nodes.append(made)
    inputs.update(given)
    expected.update(wanted)


def int32(values):
    return np.array(values, np.int32)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelus():
    x, bias = normal(2, 3, 4), normal(4)

    def exact(x):
        return x / 2 * np.vectorize(math.erfc)(-x / math.sqrt(2))

    def fast(x):
        return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))

    add("Gelu", [x], exact(x))
    add("BiasGelu", [x, bias], exact(x + bias))
    add("FastGelu", [x], fast(x))
    add("FastGelu", [x, bias], fast(x + bias))
    add("QuickGelu", [x], x * sigmoid(1.702 * x))
    add("QuickGelu", [x], x * sigmoid(x), alpha=1.0)


def norms():
    x, skip, (gamma, beta, bias) = normal(2, 3, 4), normal(2, 3, 4), normal(3, 4)

    def rstd(x, epsilon=1e-12, axes=-1):
        return 1 / np.sqrt((x**2).mean(axes, keepdims=True) + epsilon)

    def layer_norm(x, epsilon=1e-12):
        centred = x - x.mean(-1, keepdims=True)
        return centred * rstd(centred, epsilon) * gamma

    add("SimplifiedLayerNormalization", [x, gamma], x * rstd(x, 1e-5) * gamma, rstd(x, 1e-5))
    y = x * rstd(x, 0.1, (1, 2)) * skip[0]
    add("SimplifiedLayerNormalization", [x, skip[0]], y, axis=1, epsilon=0.1)
    add("SkipLayerNormalization", [x, skip[0], gamma], layer_norm(x + skip[0]))
    total = x + skip + bias
    mean = total.mean(-1, keepdims=True)
    results = layer_norm(total, 0.1) + beta, mean, rstd(total - mean, 0.1), total
    add("SkipLayerNormalization", [x, skip, gamma, beta, bias], *results, epsilon=0.1)
    results = total * rstd(total) * gamma, mean * 0, rstd(total), total
    add("SkipSimplifiedLayerNormalization", [x, skip, gamma, bias], *results)

    large, ones = np.float16([[[40000, -40000]]]), np.float16([1, 1])
    add("SkipLayerNormalization", [large, large, ones], np.sign(large))

    words, places, segments = normal(9, 4), normal(5, 4), normal(2, 4)
    ids, kinds = int32([[8, 0, 3], [2, 2, 1]]), int32([[0, 0, 1], [0, 1, 1]])
    total = words[ids] + places[:3] + segments[kinds]
    operands = [ids, kinds, words, places, segments, gamma, beta, int32([[1, 1, 1], [1, 0, 0]])]
    add("EmbedLayerNormalization", operands, layer_norm(total) + beta, int32([3, 1]), total)
    operands = [ids, None, words, places, None, gamma, beta, None, int32([[4, 2, 0]])]
    y = layer_norm(words[ids] + places[[4, 2, 0]], 0.1) + beta
    add("EmbedLayerNormalization", operands, y, int32([0, 0]), epsilon=0.1, mask_index_type=1)


def products():
    a, b, row = normal(2, 3, 4, 5), normal(2, 3, 5, 4), normal(5)
    add("FusedMatMul", [a, b[0]], a @ b[0] / 4, alpha=0.25)
    add("FusedMatMul", [a, b], (b @ a).swapaxes(2, 3), transA=1, transB=1)
    add("FusedMatMul", [a, row], a @ row, transB=1)
    add("FusedMatMul", [row, b], row @ b)
    large = np.float16([[512, 512]])
    add("FusedMatMul", [large, large], np.float16([[512]]), transB=1, alpha=2.0**-10)
    moved = np.moveaxis(b, 2, 0).copy()
    add("FusedMatMul", [a, moved], a @ b, transBatchB=1)
    add("FusedMatMul", [moved, moved], b.swapaxes(2, 3) @ b, transA=1, transBatchA=1, transBatchB=1)
    x, w = a[0, 0], a[0, 1]
    add("FusedGemm", [x, w], np.maximum(x @ w.T, 0), transB=1, activation="Relu")
    y = np.clip(x @ w.T * 0.5 + 0.25, 0, 1)
    options = {"activation": "HardSigmoid", "activation_alpha": 0.5, "activation_beta": 0.25}
    add("FusedGemm", [x, w], y, transB=1, **options)

    w, bias, z = normal(2, 3, 1, 1), normal(2), normal(2, 2, 2, 5)
    y = np.einsum("nchw,oc->nohw", a[:, :, ::2], w[:, :, 0, 0]) + bias[:, None, None] + z
    for name, parameters, result in [
        (None, None, y),
        ("Relu", None, np.maximum(y, 0)),
        ("Tanh", None, np.tanh(y)),
        ("Sigmoid", None, sigmoid(y)),
        ("HardSwish", None, y * np.clip(y / 6 + 0.5, 0, 1)),
        ("LeakyRelu", [0.25], np.maximum(y, y / 4)),
        ("HardSigmoid", [0.5, 0.25], np.clip(y / 2 + 0.25, 0, 1)),
        ("Clip", [-1.0, 0.5], np.clip(y, -1, 0.5)),
    ]:
        options = {"activation": name, "activation_params": parameters, "strides": [2, 1]}
        add("FusedConv", [a, w, bias, z], result, **options)


def split(x, count):
    return x.reshape(*x.shape[:2], count, -1).swapaxes(1, 2)


def join(x):
    return x.swapaxes(1, 2).reshape(x.shape[0], x.shape[2], -1)


def attend(q, k, v, bias=0, visible=True, scale=None, softcap=0, sinks=-np.inf):
    k, v = (x.astype(float).repeat(q.shape[1] // x.shape[1], 1) for x in (k, v))
    scores = q @ k.swapaxes(2, 3) * (scale or q.shape[3] ** -0.5)
    scores = softcap * np.tanh(scores / softcap) if softcap else scores
    weights = np.exp(scores + bias) * visible
    return join(weights / (weights.sum(3, keepdims=True) + np.exp(sinks)) @ v)


def rotate(x, cos, sin, positions, interleaved=0):
    pairs, y = cos.shape[1], x.copy()
    first = np.arange(pairs) * (2 if interleaved else 1)
    second = first + (1 if interleaved else pairs)
    turned = (x[..., first] + 1j * x[..., second]) * (cos + 1j * sin)[positions][:, None]
    y[..., first], y[..., second] = turned.real, turned.imag
    return y


def rotations():
    x, cos, sin, ids = (
        normal(2, 3, 16),
        normal(9, 4),
        normal(9, 4),
        np.array([[8, 0, 3], [1, 2, 2]]),
    )
    heads = split(x, 2)
    add("RotaryEmbedding", [x, ids, cos, sin], join(rotate(heads, cos, sin, ids)))
    y = rotate(heads, cos, sin, np.array([[5, 6, 7]]), 1)
    add("RotaryEmbedding", [heads, np.array([5]), cos, sin], y, interleaved=1)
    y = join(rotate(heads, cos[:, :2], sin[:, :2], ids))
    add("RotaryEmbedding", [x, ids, cos[:, :2], sin[:, :2]], y, rotary_embedding_dim=4, num_heads=2)


def padded_attention():
    x, w, bias = normal(2, 3, 5), normal(5, 24) / 2, normal(24)
    flat, biased = np.split(x @ w, 3, 2), np.split(x @ w + bias, 3, 2)
    q, k, v = (split(part, 2) for part in biased)
    rows, square = int32([[1, 1, 0], [0, 1, 0]]), int32([np.tri(3), np.eye(3)])
    for mask, kept in [
        (None, np.ones((1, 1, 3))),
        (rows, rows[:, None]),
        (square, square),
        (int32([2, 1]), int32([[[1, 1, 0]], [[1, 0, 0]]])),
        (int32([2, 2, 0, 1]), rows[:, None]),
    ]:
        y = attend(q, k, v, visible=kept[:, None])
        add("Attention", [x, w, bias, mask], y, num_heads=2)
        if mask is None or mask.shape != (4,):
            add("MultiHeadAttention", [*flat, bias, mask], y, num_heads=2)
    extra, options = normal(1, 2, 3, 3), {"num_heads": 2, "scale": 0.25, "mask_filter_value": -2.0}
    y = attend(q, k, v, extra - 2 * (1 - rows[:, None, None]), scale=0.25)
    add("Attention", [x, w, bias, rows, None, extra], y, **options)
    add("MultiHeadAttention", [*biased, None, rows, extra], y, **options)
    parts = (split(part, 2) for part in np.split(x @ w + bias, [4, 8], 2))
    add("Attention", [x, w, bias], attend(*parts), num_heads=2, qkv_hidden_sizes=[4, 4, 16])

    past, causal = normal(2, 2, 2, 4, 4), {"num_heads": 2, "unidirectional": 1}
    present = np.concatenate([past, [k, v]], 3)
    y = attend(q, *present, visible=np.tri(3, 7, 4))
    add("Attention", [x, w, bias, None, past], y, present, **causal)
    add("MultiHeadAttention", [*flat, bias, None, None, *past], y, *present, **causal)
    add("MultiHeadAttention", [flat[0], *past, bias], attend(q, *past), num_heads=2)
    y, scores = attend(q, k, v), q @ k.swapaxes(2, 3) / 2
    add("MultiHeadAttention", biased, y, k, v, scores, num_heads=2)


def grouped(length, cached, lengths, packed=False, ids=None, bias=None, sinks=None, **options):
    """The operands and results for samples that are `lengths` long once they have new tokens."""
    total, lengths = max(lengths), np.array(lengths)
    batch, capacity = len(lengths), max(total, cached)
    flat = [normal(batch, length, 16 * count) for count in (4, 2, 2)]
    q, k, v = split(flat[0], 4), split(flat[1], 2), split(flat[2], 2)
    past, cos, sin = normal(2, batch, 2, cached, 16), normal(9, 8), normal(9, 8)
    starts = lengths * 0 if length == total else lengths - length
    positions = starts[:, None] + np.arange(length)
    if options.get("do_rotary"):
        angles = positions if ids is None else ids if length < total else ids[0, 0] + positions
        q, k = (rotate(x, cos, sin, angles, options.get("rotary_interleaved")) for x in (q, k))
    present = np.zeros((2, batch, 2, capacity, 16), np.float32)
    for sample, start in enumerate(starts):
        present[:, sample, :, :start] = past[:, sample, :, :start]
        present[:, sample, :, start : start + length] = k[sample], v[sample]
    ends = np.minimum(positions + 1 if options.get("causal", 1) else total, lengths[:, None])
    ahead = ends[:, None, :, None] - np.arange(total)
    visible = (ahead > 0) & (ahead <= options.get("local_window_size", total))
    spare = 0 if options.get("smooth_softmax") else -np.inf
    y = attend(
        q, *present[..., :total, :], 0 if bias is None else bias, visible, options.get("scale"),
        options.get("softcap"), spare if sinks is None else sinks[:, None, None],
    )  # fmt: skip
    operands = [np.concatenate(flat, 2), None, None] if packed else flat
    operands += [*past, int32(lengths - 1), int32(total)]
    operands += [cos, sin] if options.get("do_rotary") else [None, None]
    return [*operands, ids, bias, sinks], (y, *present)


def grouped_attention():
    def check(*sizes, packed=False, ids=None, bias=None, sinks=None, **options):
        operands, results = grouped(*sizes, packed, ids, bias, sinks, **options)
        add("GroupQueryAttention", operands, *results, num_heads=4, kv_num_heads=2, **options)

    check(3, 0, [3, 2], do_rotary=1)
    check(3, 6, [3, 3], packed=True, scale=0.5, softcap=2.0)
    check(1, 4, [5, 3], do_rotary=1, rotary_interleaved=1, packed=True)
    check(1, 8, [2, 6], local_window_size=3)
    check(3, 2, [5], do_rotary=1, local_window_size=2)
    check(3, 0, [3, 2], causal=0)
    check(1, 4, [5, 3], do_rotary=1, ids=np.array([[7], [1]]))
    check(3, 0, [3], do_rotary=1, ids=np.array([[2, 3, 4]]))
    check(2, 6, [5], bias=normal(1, 4, 2, 5), softcap=2.0)
    check(3, 0, [3, 3], smooth_softmax=1)
    check(1, 4, [5, 3], sinks=normal(4), bias=normal(2, 1, 1, 5))


def quantized():
    """The scales are odd numbers, so that no result is near a tie."""
    draws = np.random.default_rng(1)

    def draw(scale, zero, *shape):
        """The three operands of a quantised tensor, and its real numbers."""
        q = draws.integers(0, 256, shape, np.uint8)
        return [q, np.array(scale, np.float32), np.array(zero, np.uint8)], (q - float(zero)) * scale

    def to(y, scale=0.0731, zero=120):
        return np.clip(np.rint(y / scale) + zero, 0, 255).astype(np.uint8)

    (qa, a), (qb, b), (qw, w) = draw(0.031, 99, 3, 4), draw(0.0173, 7, 4), draw(0.0119, 130, 5, 4)
    out, unit = draw(0.0731, 120)[0][1:], draw(1 / 256, 0)[0][1:]
    add("DequantizeLinear", qa, a)
    add("QuantizeLinear", [narrow(a), *out], to(a))
    add("QLinearAdd", qa + qb + out, to(a + b))
    add("QLinearMul", qa + qb + out, to(a * b))
    add("QLinearLeakyRelu", qa + out, to(np.maximum(a, a / 4)), alpha=0.25)
    add("QLinearSigmoid", qa + unit, to(sigmoid(a), 1 / 256, 0))
    shares = np.exp(a) / np.exp(a).sum(0)
    add("QLinearSoftmax", qa + unit, to(shares, 1 / 256, 0), axis=0, opset=13)
    add("QLinearConcat", out + qa + qw, to(np.concatenate([a, w])), axis=0)
    add("QLinearWhere", [a > 0, *qa, *qb, *out], to(np.where(a > 0, a, b)))
    qx, x = draw(0.047, 128, 2, 4, 2, 3)
    add("QLinearGlobalAveragePool", qx + out, to(x.mean((1, 2), keepdims=True)), channels_last=1)
    pooled = (x[..., 1:] + x[..., :-1]) / 2
    add("QLinearAveragePool", qx + out, to(pooled), kernel_shape=[1, 2])
    add("QLinearReduceMean", qx + out, to(x.mean((1, 3))), axes=[1, -1], keepdims=0)
    add("NhwcMaxPool", qx[:1], qx[0].max(2, keepdims=True), kernel_shape=[1, 2])
    qf, f = draw(0.0023, 131, 5, 3, 1, 1)
    add("QLinearConv", qx + qf + out, to(x @ f[..., 0, 0].T), channels_last=1)

    sums = int32(range(0, 5000, 1000))
    y = (a @ w.T + sums * 0.031 * 0.0119) / 2
    add("QGemm", [*qa, *qw, sums], y, transB=1, alpha=0.5)
    add("QGemm", [*qa, *qw, sums, *out], to(y), transB=1, alpha=0.5)
    columns, scales, bias = qw[0].T.copy(), abs(normal(5)) / 100, normal(5)
    operands = [qa[0], columns, qa[1], scales, qa[2], None, bias]
    add("MatMulIntegerToFloat", operands, a @ (columns * scales) + bias)
    step = (a.max() - a.min()) / 255
    y = np.rint(a / step) * step @ w.T + bias
    add("DynamicQuantizeMatMul", [narrow(a), columns, *qw[1:], bias], y)

    (qx, x), (qw, w), bias = draw(0.011, 120, 2, 3, 4), draw(0.0031, 125, 4, 12), normal(12)
    q, k, v = (split(part, 2) for part in np.split(x @ w + bias, 3, 2))
    past, kept = normal(2, 2, 2, 1, 2), int32([[1, 1, 1, 1], [1, 0, 1, 1]])
    present = np.concatenate([past, [k, v]], 3)
    y = attend(q, *present, visible=kept[:, None, None] * np.tri(3, 4, 1))
    operands = [qx[0], qw[0], bias, qx[1], qw[1].repeat(12), kept, qx[2], qw[2].repeat(12), past]
    add("QAttention", operands, y, present, num_heads=2, unidirectional=1)

    shapes = [9, 4], [3, 4], [2, 4], [4], [4]
    parts, reals = zip(*(draw(0.01 + at / 997, 99 + at, *shape) for at, shape in enumerate(shapes)))
    (tables, scales, zeros), ids = zip(*parts), int32([[8, 0, 3]])
    total = reals[0][ids] + reals[1] + reals[2][ids % 2]
    y = (total - total.mean(2, keepdims=True)) / total.std(2, keepdims=True) * reals[3] + reals[4]
    operands = [ids, ids % 2, *tables, int32([[1, 1, 0]]), *scales, *zeros]
    add("QEmbedLayerNormalization", operands, y, int32([2]))

    # One step, with a scale for all of W, and one for each column of R.
    (qw, w), (qr, r) = draw(0.0031, 125, 1, 4, 8), draw(0.0047, 99, 1, 2, 8)
    step, h, gains = narrow(x[:1]), normal(1, 3, 2), narrow(np.arange(1, 9)[None] / 4)
    i, o, _, n = np.split(step @ w + h @ r * gains, 4, 2)
    c = sigmoid(i) * np.tanh(n)
    operands = [step, qw[0], qr[0], None, None, h, None, None, qw[1][None], qw[2][None]]
    operands += [qr[1] * gains, np.full((1, 8), qr[2])]
    add("DynamicQuantizeLSTM", operands, None, sigmoid(o) * np.tanh(c), c, hidden_size=2)


def pack(codes, bits):
    spare = -codes.shape[-1] % (8 // bits)
    codes = np.pad(codes, [(0, 0)] * (codes.ndim - 1) + [(0, spare)])
    parts = codes.reshape(*codes.shape[:-1], -1, 8 // bits) << np.arange(0, 8, bits)
    return parts.sum(-1).astype(np.uint8)


def blocks():
    x, bias, ids = normal(2, 3, 40), normal(5), np.array([[4, 0], [-1, 2]])
    for bits in 2, 4, 8:
        codes, zeros = random.integers(0, 2**bits, (5, 48)), random.integers(0, 2**bits, (5, 3))
        scales, packed = normal(5, 3) / 2**bits / 4, pack(codes, bits)
        options = {"bits": bits, "block_size": 16}
        for given, zero in (None, zeros * 0 + 2 ** (bits - 1)), (pack(zeros, bits), zeros):
            w = (codes - zero.repeat(16, 1)) * scales.repeat(16, 1)
            operands = [x, packed.reshape(5, 3, -1), scales, given, None, bias]
            add("MatMulNBits", operands, x @ w[:, :40].T + bias, K=40, N=5, **options)
            add("GatherBlockQuantized", [packed, ids, scales, given], w[ids], **options)
        if bits == 4:
            w = (codes - zeros.repeat(16, 1) - 0.5) * scales.repeat(16, 1)
            operands = [x[0, 0], packed.reshape(5, 3, 8), scales.ravel(), narrow(zeros + 0.5)]
            add("MatMulNBits", operands, w[:, :40] @ x[0, 0], K=40, N=5, **options)

    # The levels of NF4 are quantiles of the normal distribution.
    def quantiles(count):
        return np.array([NormalDist().inv_cdf(p) for p in np.linspace(0.5, 0.9677083, count)])

    fp4 = np.array([0, 1 / 16, 8, 12, 4, 6, 2, 3]) / 12
    nf4 = np.r_[-quantiles(8)[:0:-1], quantiles(9)] / quantiles(2)[1]
    codes, scales = random.integers(0, 16, 36), normal(3)
    packed = pack(codes.reshape(-1, 2)[:, ::-1], 4).ravel()
    for kind, levels in enumerate([np.r_[fp4, -fp4], nf4]):
        w = (levels[codes] * scales.repeat(16)[:36])[:35].reshape(5, 7)
        options = {"K": 7, "N": 5, "block_size": 16, "quant_type": kind}
        add("MatMulBnb4", [x[..., :7], packed, scales], x[..., :7] @ w.T, **options)


for family in (
    gelus,
    norms,
    products,
    rotations,
    padded_attention,
    grouped_attention,
    quantized,
    blocks,
):
    family()
rows = call("gk-translate", "--import-onnx", "--list-ops").splitlines()
known = {row.split()[1].split(".")[-1] for row in rows if row.startswith("| com.microsoft.")}
assert known <= {made.op_type for made in nodes}, "each op needs a case"
compare(run(save(make_model(nodes, inputs, expected)), inputs, expected, "--interpret"), expected)

# Numbers of 4 bits that have a type of their own, signed (22) or not (21), with blocks either way.
codes, ids = random.integers(0, 16, (32, 32)), np.array([31, 2])
for element, values, axis in (22, codes - 8, 1), (21, codes, 0):
    scales = normal(32, 2) if axis else normal(2, 32)
    options = {"block_size": 16, "quantize_axis": axis}
    made, given = make_node("GatherBlockQuantized", [None, ids, scales], ["y"], **options)
    made.input[0] = "table"
    model = make_model([made], given, "y")
    table = model.graph.initializer.add(name="table", data_type=element, dims=codes.shape)
    table.raw_data = pack(values % 16, 4).tobytes()
    wanted = {"y": narrow(values * scales.repeat(16, axis))[ids]}
    compare(run(save(model), given, "y", "--interpret"), wanted)

# One compiled model serves a prompt and a later step.
options = {"do_rotary": 1, "num_heads": 4, "kv_num_heads": 2}
made, given = make_node(
    "GroupQueryAttention", grouped(1, 1, [2], **options)[0], ["y", "k", "v"], **options
)
declared = dict(given)
for index, name in enumerate(list(given)[:6]):
    shape = ["batch", "new", given[name].shape[-1]] if index < 3 else ["batch", 2, "old", 16]
    element = numpy_helper.from_array(given[name]).data_type
    declared[name] = declare(name, shape if index < 5 else ["batch"], element)
call("gk-translate", "--import-onnx", save(make_model([made], declared, "ykv")), "-o", "step.mlir")
for sizes in (3, 0, [3, 2]), (1, 4, [5, 3]):
    operands, results = grouped(*sizes, **options)
    wanted = dict(zip("ykv", map(narrow, results)))
    compare(run("step.mlir", dict(zip(given, operands)), wanted), wanted)

# A template takes the place of the built-in rule.
x, row = normal(1, 2, 4), normal(4)
Path("own.mlir").write_text("""
module attributes {gk.template_version = 1} {
  func.func @own(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "com.microsoft.Gelu"} {
    %y = gk.neg %x : tensor<*xf32>
    return %y : tensor<*xf32>
  }
}""")
made, given = make_node("Gelu", [row], ["y"])
compare(run(save(make_model([made], given, "y")), given, "y", "--library=own.mlir"), {"y": -row})

heads, step = {"num_heads": 4, "kv_num_heads": 2}, grouped(1, 4, [5])[0]
table, square = normal(3, 2), normal(4, 12)
for name, operands, attributes, message in [
    ("BiasGelu", [x, row[:3]], {}, "'bias' has shape (3), but should have (4)"),
    ("Gelu", [x], {"approximate": "tanh"}, "attribute 'approximate' is unknown"),
    ("FusedMatMul", [square.T, square], {"transBatchA": 1}, "'transBatchA' needs a batch axis"),
    ("FusedGemm", [square.T, square], {"activation": "Elu"}, "activation 'Elu' is not supported"),
    ("FusedConv", [x, x], {"activation": "Clip"}, "'Clip' takes 2 parameters, but has 0"),
    ("Attention", [x, square], {"num_heads": 0}, "'num_heads' is 0, but must lie in [1,"),
    ("Attention", [x, square], {"num_heads": 2, "do_rotary": 1}, "'do_rotary' is not supported"),
    (
        "Attention",
        [x, square, None, int32([1] * 5)],
        {"num_heads": 2},
        "'mask_index' has shape (5)",
    ),
    ("MatMulNBits", [x, x, row], {"bits": 3}, "'bits' is 3, but must be 2, 4 or 8"),
    ("MatMulNBits", [x, x, row], {"K": 4, "N": 4, "block_size": 16}, "should have (4, 1, 8)"),
    ("MultiHeadAttention", [x], {"num_heads": 2}, "packed queries, keys and values are not"),
    ("MultiHeadAttention", [x, x, x], {"num_heads": 3}, "3 heads do not divide 4 features"),
    ("RotaryEmbedding", [x, np.array([2]), table, table], {}, "index"),
    ("EmbedLayerNormalization", [int32([[-1]]), None, x[0], x[0], None, row, row], {}, "index"),
    ("GroupQueryAttention", [*step[:5], int32([5]), int32(5)], heads, "index"),
    ("GroupQueryAttention", [*step[:5], int32([6]), int32(7)], heads, "index"),
    ("GroupQueryAttention", [*step[:4], None, *step[5:]], heads, "both past_key and past_value"),
    ("GroupQueryAttention", step, heads | {"do_rotary": 1}, "needs cos_cache and sin_cache"),
    ("GroupQueryAttention", step, heads | {"k_quant_type": "PER_TENSOR"}, "other than NONE"),
]:
    made, given = make_node(name, operands, ["y"], **attributes)
    flags = []
    for index, (key, value) in enumerate(given.items()):
        np.save(f"in{index}.npy", value)
        flags.append(f"--input={key}=in{index}.npy")
    line = refusal("gk-run", save(make_model([made], given, "y")), "--interpret", *flags)
    assert message in line, line
