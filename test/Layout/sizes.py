# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Layouts and chains store no more than the job needs."""

import numpy as np
from driver import call, normal, refusal, run
from models import build, declare, node, save


def translate(nodes, inputs, weights=None):
    model = build(
        nodes, {name: declare(name, shape) for name, shape in inputs.items()}, ["y"], weights
    )
    call("gk-translate", "--import-onnx", save(model), "-o", "m.mlir")
    return call("gk-run", "m.mlir", "--emit=scheduled", "--mlir-elide-resource-strings-if-larger=0")


def windows_of_a_dynamic_image_are_not_stored():
    convolution = [node("Conv", ["x", "w"], ["y"])]
    plan = translate(convolution, {"x": [1, 16, "h", "w"]}, {"w": normal(16, 16, 7, 7)})
    assert plan.count("gk.kernel") == 1, plan


def layers_share_their_transformed_filter():
    names = ["x", "a", "b", "c", "y"]
    nodes = [node("Conv", [x, "w"], [y], pads=[1] * 4) for x, y in zip(names, names[1:])]
    plan = translate(nodes, {"x": [1, 64, 32, 32]}, {"w": normal(64, 64, 3, 3)})
    assert plan.count("scf.if") == 3 and "winograd_" not in plan, plan


ATTENTION = [
    node("MatMul", ["q", "k"], ["s"]),
    node("Softmax", ["s"], ["p"]),
    node("MatMul", ["p", "v"], ["y"]),
]


def long_attention_is_one_chain():
    plan = translate(ATTENTION, {"q": [4, 32768, 128], "k": [4, 128, 32768], "v": [4, 32768, 128]})
    assert plan.count("gk.kernel") == plan.count("gk.chain =") == 1, plan


def a_tile_has_room_for_the_rows_of_the_call():
    assert "gk.chain" in translate(ATTENTION, {"q": ["m", 1], "k": [1, "n"], "v": ["n", 1]})
    # Whole tiles for 64 threads would take terabytes.
    keys = 1 << 24
    inputs = {
        "q": normal(1, 1),
        "k": np.zeros((1, keys), np.float32),
        "v": np.ones((keys, 1), np.float32),
    }
    np.testing.assert_allclose(run("m.mlir", inputs, ["y"])["y"], 1, rtol=1e-5)


def a_huge_tile_is_refused():
    nodes = [
        node("Expand", ["x", "shape"], ["wide"]),
        node("Softmax", ["wide"], ["p"]),
        node("Expand", ["x", "other"], ["column"]),
        node("MatMul", ["p", "column"], ["y"]),
    ]
    inputs = {"x": normal(1, 1), "shape": np.array([4, 1 << 52]), "other": np.array([1 << 52, 2])}
    call("gk-translate", "--import-onnx", save(build(nodes, inputs, ["y"])), "-o", "m.mlir")
    for name, value in inputs.items():
        np.save(f"{name}.npy", value)
    flags = [f"--input={name}={name}.npy" for name in inputs]
    assert "cannot allocate" in refusal("gk-run", "m.mlir", *flags)


windows_of_a_dynamic_image_are_not_stored()
layers_share_their_transformed_filter()
long_attention_is_one_chain()
a_tile_has_room_for_the_rows_of_the_call()
a_huge_tile_is_refused()
