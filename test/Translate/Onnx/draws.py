# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""The random ops have the right distributions, and follow from their seeds alone."""

import math

import numpy as np
from driver import call, run
from models import build, node, refuse_node, run_node, save
from numpy.testing import assert_array_equal

N = 1 << 18
like = np.zeros((N // 4, 4), np.float32)


def check_distribution(sample, cdf):
    """Kolmogorov and Smirnov's test, which a right generator fails for one seed in a thousand."""
    gaps = cdf(np.sort(sample.astype(float), None)) - np.arange(N) / N
    assert abs(gaps).max() < 1.95 / math.sqrt(N), abs(gaps).max()


def check_independence(a, b):
    assert abs(np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 4 / math.sqrt(a.size)


def check_frequency(events, probability):
    spread = np.sqrt(probability * (1 - probability) / len(events))
    assert (abs(events.mean(0) - probability) <= 4 * spread).all(), events.mean(0)


options = {"low": -1.0, "high": 3.0, "seed": 5.0}
(u,) = run_node("RandomUniform", [], "--threads=1", shape=like.shape, **options)
check_distribution(u, lambda x: (x + 1) / 4)
for lag in 1, 2, 16, 1024:
    check_independence(u.ravel()[lag:], u.ravel()[:-lag])
assert_array_equal(
    run_node("RandomUniformLike", [like], "--threads=3", dynamic=[0], **options)[0], u
)
check_independence(run_node("RandomUniformLike", [like], seed=6.0)[0], u)
# Many of these would round up to 1.
(u,) = run_node("RandomUniformLike", [like], dtype=10)
assert u.dtype == np.float16 and u.min() >= 0 and u.max() == 1 - 2**-11

erf = np.vectorize(math.erf)
for dtype in 1, 11:
    (z,) = run_node("RandomNormalLike", [like], mean=2.0, scale=3.0, dtype=dtype)
    check_distribution(z, lambda x: (1 + erf((x - 2) / 3 / math.sqrt(2))) / 2)
    check_frequency(abs(z.ravel() - 2) > 9, math.erfc(3 / math.sqrt(2)))

# Nodes without a seed differ.
nodes = [node("RandomNormal", [], [name], shape=[N]) for name in "ab"]
check_independence(*run(save(build(nodes, {}, ["a", "b"])), {}, "ab").values())

# So do calls with different seeds.
call("gk-translate", "--import-onnx", "m.onnx", "--override=seed", "-o", "m.mlir")
calls = [run("m.mlir", {"seed": np.int64(seed)}, "ab") for seed in (0, 3)]
assert_array_equal(calls[0]["a"], run("m.onnx", {}, "a")["a"])
for name in "ab":
    check_independence(calls[0]["a"], calls[1][name])

p = np.float32([0, 0.1, 0.7, 1])
check_frequency(run_node("Bernoulli", [like + p], dtype=9)[0], p)

logits = np.float32([[-np.inf, 1000, -np.inf, 1000 + math.log(3), -np.inf], [0] * 5])
(classes,) = run_node("Multinomial", [logits], sample_size=N // 4)
assert classes.dtype == np.int32
check_frequency(classes.T[..., None] == range(5), np.array([[0, 0.25, 0, 0.75, 0], [0.2] * 5]))

y, mask = run_node("Dropout", [like + 3, np.float32(0.25), np.bool_(True)], count=2, seed=1)
check_frequency(mask, 0.75)
assert_array_equal(y, mask * 4)

refuse_node("RandomUniform", [], "must ascend", shape=[2], low=2.0)
refuse_node("RandomNormal", [], "the latter not negative", shape=[2], scale=-1.0)
refuse_node("Dropout", [like, np.float32(1), np.bool_(True)], "must lie in [0, 1)")
