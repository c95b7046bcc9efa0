# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Winograd's form stays within the bounds of numerics.md, and keeps infinities and NaNs."""

import numpy as np
from driver import call, normal, positive, random, run
from models import build, node, save
from numpy.lib.stride_tricks import sliding_window_view

CHANNELS = 64


def list_windows(x, reach):
    padded = np.pad(x.astype(np.float64), [(0, 0), (0, 0), (reach, reach), (reach, reach)])
    return sliding_window_view(padded, (2 * reach + 1,) * 2, (2, 3))


def convolve_exactly(x, filters):
    with np.errstate(invalid="ignore"):
        return np.einsum("nchwij,ocij->nohw", list_windows(x, 1), filters.astype(np.float64))


def convolve(x, filters, *flags):
    """The first layer only makes the channels come last, so it must not mix them."""
    nodes = [
        node("Conv", ["one", "ones"], ["zeros"]),
        node("Add", ["zeros", "x"], ["same"]),
        node("Conv", ["same", "w"], ["y"], pads=[1] * 4),
    ]
    inputs = {"x": x, "one": np.zeros_like(x[:, :1])}
    weights = {"w": filters, "ones": positive(CHANNELS, 1, 1, 1)}
    return run(save(build(nodes, inputs, ["y"], weights)), inputs, ["y"], *flags)["y"]


def list_sides(*flags):
    """Of the transformed tiles in the last model."""
    text = call("gk-run", "m.onnx", "--emit=fused", *flags)
    return [side for side in (4, 6) if f"x{side}x{side}x1x{CHANNELS}xf32" in text]


def check_bounds(size, side):
    x, filters = normal(1, CHANNELS, size, size), normal(CHANNELS, CHANNELS, 3, 3)
    want = convolve_exactly(x, filters)
    usual = abs(convolve(x, filters) - want).max() / want.std()
    assert list_sides() == [side] and list_sides("--no-winograd") == []

    # With one tap of one channel, no errors cancel.
    sparse = np.zeros_like(filters)
    for output in range(CHANNELS):
        sparse[output, output].flat[output % 9] = 1 + random.random()
    worst = 0
    for image in [x, np.sign(x) * (1 + positive(*x.shape)), x * np.exp(8 * normal(*x.shape) / 2)]:
        for weights in [filters, sparse]:
            nearby = abs(list_windows(image, side - 2)).max(axis=(4, 5))
            scale = np.einsum("nchw,oc->nohw", nearby, abs(weights).sum(axis=(2, 3)))
            error = abs(convolve(image, weights) - convolve_exactly(image, weights))
            worst = max(worst, (error / scale).max())
    return usual, worst


def check_extremes(value):
    x, filters = normal(2, CHANNELS, 30, 30), normal(CHANNELS, CHANNELS, 3, 3)
    x[1, 5, 9, 20] = value
    got, want = convolve(x, filters), convolve_exactly(x, filters)
    assert list_sides() == [6]
    np.testing.assert_allclose(got, want, rtol=1e-6, atol=1e-3)


for size, side, bounds in [(30, 6, (2e-5, 1e-5)), (10, 4, (4e-6, 1e-6))]:
    np.testing.assert_array_less(check_bounds(size, side), bounds)
for extreme in [np.inf, -np.inf, np.nan, 1e37]:
    check_extremes(extreme)
