# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Recurrent layers, linear attention and determinants, against NumPy."""

import json
from pathlib import Path

import numpy as np
from driver import call, normal, refusal, run
from models import build, build_node, declare, node, refuse_node, run_node, save
from numpy.testing import assert_allclose


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def check(op_type, operands, expected, **options):
    """The compiled op, with dynamic sizes but no late ones, and the interpreted one."""
    fed = [index for index, x in enumerate(operands) if x is not None]
    for flags, dynamic in ([], options.pop("dynamic", fed)), (["--interpret"], []):
        results = run_node(
            op_type, operands, *flags, count=len(expected), dynamic=dynamic, **options
        )
        for got, want in zip(results, expected):
            assert got.shape == want.shape, (got.shape, want.shape)
            assert_allclose(got, want, 1e-5, 1e-5)
        if dynamic:
            assert "gk.allocates" not in call("gk-opt", "m.mlir", "--gk-pipeline")


def unfold(step, x, lengths, states, reverse):
    """Each h, and the last states. `step` takes one sequence's input and states."""
    y, last = np.zeros((len(x), *states[0].shape)), np.zeros_like(states)
    for b, length in enumerate(lengths):
        state = [s[b] for s in states]
        for t in range(length)[:: -1 if reverse else 1]:
            last[:, b] = state = step(x[t, b], *state)
            y[t, b] = state[0]
    return y, *last


x, lengths = normal(5, 3, 2), np.int32([5, 0, 3])
h0, c0 = normal(2, 3, 4), normal(2, 3, 4)
w, r, bias, p = normal(2, 16, 2), normal(2, 16, 4), normal(2, 32), normal(2, 3, 4)


def lstm(d, f, g, k):
    def step(x, h, c):
        i, o, forget, n = (w[d] @ x + r[d] @ h + bias[d, :16] + bias[d, 16:]).reshape(4, 4)
        i, forget = f(np.clip(i + p[d, 0] * c, -2, 2)), f(np.clip(forget + p[d, 2] * c, -2, 2))
        c = forget * c + i * g(np.clip(n, -2, 2))
        return f(np.clip(o + p[d, 1] * c, -2, 2)) * k(c), c

    return unfold(step, x, lengths, [h0[d], c0[d]], reverse=d)


forward = lstm(0, sigmoid, np.tanh, lambda x: 0.5 * x + 0.25)
backward = lstm(1, lambda x: np.clip(0.3 * x + 0.5, 0, 1), lambda x: x / (1 + abs(x)), np.tanh)
check(
    "LSTM",
    [x, w, r, bias, lengths, h0, c0, p.reshape(2, 12)],
    [np.stack(pair, -3) for pair in zip(forward, backward)],
    direction="bidirectional",
    clip=2.0,
    activations=["Sigmoid", "Tanh", "Affine", "HardSigmoid", "Softsign", "Tanh"],
    activation_alpha=[0.5, 0.3],
    activation_beta=[0.25],
)


def coupled(x, h, c):
    i, o, _, n = (w[0] @ x + r[0] @ h).reshape(4, 4)
    c = (1 - sigmoid(i)) * c + sigmoid(i) * np.tanh(n)
    return sigmoid(o) * np.tanh(c), c


y, *_ = unfold(coupled, x, [5] * 3, [0 * h0[0], 0 * c0[0]], reverse=False)
check("LSTM", [x, w[:1], r[:1]], [y[:, None]], dynamic=[0], input_forget=1, hidden_size=4)

for late in 0, 1:

    def gru(x, h, late=late):
        fed, own = (w[0, :12] @ x + bias[0, :12]).reshape(3, 4), bias[0, 12:24]
        recalled = (r[0, :12] @ h + own).reshape(3, 4)
        z, reset = sigmoid(fed[:2] + recalled[:2])
        memory = reset * recalled[2] if late else r[0, 8:12] @ (reset * h) + own[8:]
        return [(1 - z) * np.tanh(fed[2] + memory) + z * h]

    y, h = unfold(gru, x, [5] * 3, [h0[0]], reverse=True)
    operands = [x.swapaxes(0, 1), w[:1, :12], r[:1, :12], bias[:1, :24], None, h0[0, :, None]]
    options = {"direction": "reverse", "layout": 1, "linear_before_reset": late}
    check("GRU", operands, [y.swapaxes(0, 1)[:, :, None], h[:, None]], dynamic=[0], **options)

# Without a step, the state stays.
operands = [x[:0], w[:1, :4], r[:1, :4], None, None, h0[:1]]
check("RNN", operands, [np.zeros((0, 1, 3, 4)), h0[:1]], dynamic=[0])
refuse_node("RNN", operands, "the activation 'Sine' is unknown", activations=["Sine"])
refuse_node("RNN", operands, "'R' has shape (1, 4, 4), but should have", hidden_size=3)
refuse_node("GRU", operands, "'recurrence' has shape (1, 4, 4), but should have (1, 12, 4)")
model, inputs = build_node("RNN", x, w[:1, :4], r[:1, :4], None, lengths + 1)
np.save("lengths.npy", inputs["in4"])
error = refusal("gk-run", save(model), "--input=in4=lengths.npy", "--seed=0")
assert "'RNN' op an index is outside" in error


def expand_rnn(steps, *flags):
    nodes = [node("RNN", ["x", "w", "r"], ["y"], direction="reverse")]
    save(build(nodes, {"x": declare("x", [steps, 3, 2])}, ["y"], {"w": w[:1, :4], "r": r[:1, :4]}))
    call("gk-translate", "--import-onnx", "m.onnx", "-o", "m.mlir")
    return call("gk-opt", "m.mlir", "--gk-optimize", *flags)


# The CPU gets a loop, whatever the length. A target without loops gets the steps written out.
assert len({expand_rnn(steps, "--gk-expand").count("\n") for steps in (5, 5000)}) == 1
ops = dict.fromkeys(["MatMul", "Add", "Tanh", "Slice", "Concat", "Reshape"], True)
Path("t.json").write_text(json.dumps({"version": 2, "format": "onnx", "opset": 13, "ops": ops}))
Path("flat.mlir").write_text(flat := expand_rnn(5, "--gk-expand=target=t.json"))
assert "scf." not in flat and flat.count("gk.tanh") == 5
y, _ = unfold(lambda x, h: [np.tanh(w[0, :4] @ x + r[0, :4] @ h)], x, [5] * 3, [0 * h0[0]], True)
assert_allclose(run("flat.mlir", {"x": x}, ["y"])["y"][:, 0], y, 1e-5, 1e-5)

# The gated delta rule, with two heads of values for each of the keys.
q, k, v = normal(2, 3, 2, 1, 4), normal(2, 3, 2, 1, 4) / 2, normal(2, 3, 2, 2, 5)
decay, rate, first = -abs(normal(2, 3, 2, 2)), sigmoid(normal(2, 3, 1)), normal(2, 2, 2, 4, 5)
states = [first]
for t in range(3):
    s, key = np.exp(decay[:, t, ..., None, None]) * states[-1], k[:, t, ..., None]
    change = rate[:, t, None, None] * (v[:, t] - (key * s).sum(-2))
    states.append(s + key * change[..., None, :])
states = np.stack(states[1:], 1)
q3, k3, v3, y = (a.reshape(2, 3, -1) for a in (q, k, v, (q[..., None] * states).sum(-2) / 2))
operands = [q3, k3, v3, first.reshape(2, 4, 4, 5), decay.reshape(2, 3, 4), rate]
states = states.reshape(2, 3, 4, 4, 5)
heads = {"q_num_heads": 2, "kv_num_heads": 2, "v_num_heads": 4}
check("LinearAttention", operands, [y, states[:, -1], states], dynamic=[0], scale=0.5, **heads)
refuse_node("LinearAttention", operands, "needs 'decay' if and only", update_rule="delta", **heads)

# One has no first pivot, one is singular, and one has pivots whose product passes f32 on the way.
matrices = normal(4, 20, 20)
matrices[0, 0, 0], matrices[1, :, 3] = 0, 0
matrices[2] = np.diag(np.float32([1e30] * 10 + [1e-30] * 10))
check("Det", [matrices], [np.linalg.det(matrices.astype(float))])
check("Det", [normal(2, 0, 0)], [np.ones(2)])
