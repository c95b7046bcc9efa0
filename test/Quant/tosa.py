# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""A model in the QDQ form becomes TOSA that computes on integers."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from driver import call, normal, run
from quantised import Model

SAME_VALUES = Path(__file__).parent.parent / "Conversion/Inputs/same-values.py"
PROFILE = Path(__file__).parents[2] / "lib/Expand/Target/Profiles/tosa.json"
LOWERING = "--tosa-to-linalg-pipeline --tosa-to-arith=include-apply-rescale --tosa-to-tensor"


def check(model, y, x, target="tosa", steps=1):
    """Gives the names of the TOSA ops that take or give floats."""
    y = model.add("DequantizeLinear", model.quantize(y), np.float32(0.03), model.zero)
    path = model.save(y, x)
    want = run(path, {"x": x}, [y], "--interpret")[y]
    assert len(np.unique(want)) > 15, "the scales hide the result"
    off = abs(run(path, {"x": x}, [y], f"--target={target}")[y] - want) / 0.03
    assert off.max() < steps + 0.01 and off.mean() < 0.02, (off.max(), off.mean())

    call("gk-compile", path, f"--target={target}", "-o", "tosa.mlir")
    text = Path("tosa.mlir").read_text()
    strict = "--tosa-validate=strict-op-spec-alignment"
    lowered = call("mlir-opt", "tosa.mlir", strict, *LOWERING.split())
    lowered = re.sub(r"tosa.target_env = [^>]*>", "", lowered)
    lowered = re.sub(r' \{gk.name = "\w+"\}', "", lowered)
    Path("linalg.mlir").write_text(re.sub(r"func.func @\w+", "func.func @f", lowered))
    legal = call("gk-run", path, f"--target={target}", "--emit=expanded")
    Path("legal.mlir").write_text(re.sub(r' \{gk.name = "\w+"\}', "", legal))
    subprocess.run([sys.executable, SAME_VALUES, "linalg.mlir", "legal.mlir"], check=True)
    return set(re.findall(r"= tosa\.(\w+) .*xf32>", text))


LAYERS = {"conv2d", "depthwise_conv2d", "matmul", "max_pool2d", "reduce_sum", "concat"}


def network(model, **flags):
    x = model.round(model.add("Relu", model.convolve(model.round("x"), 3)))
    x = model.round(model.add("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2]))
    main = model.add("Clip", model.convolve(x, 1, group=32), np.float32(-0.5), np.float32(2))
    main = model.round(model.convolve(model.round(main), 32, 1))
    total = model.round(model.add("Add", main, x), 0.05)
    both = model.round(model.add("Concat", total, x, axis=1), 0.05)
    # With a rounder scale, many means would be ties, which TOSA rounds up and ONNX to even.
    pooled = model.round(model.add("GlobalAveragePool", both), 0.0317)
    pooled = model.round(model.add("Flatten", pooled), 0.0317)
    y = model.add("Gemm", pooled, model.weight(50, 64), normal(50), transB=1)
    return check(model, y, normal(2, 3, 10, 12), steps=2, **flags)


for element in np.uint8, np.int8:
    assert not network(Model(element)) & LAYERS
    # Only the input's quantisation is left in floats.
    assert Path("tosa.mlir").read_text().count("tosa.cast") == 2

    model = Model(element)
    y = model.add("MatMul", model.round("x"), model.add("Transpose", model.weight(50, 72)))
    assert not check(model, y, normal(3, 7, 72)) & LAYERS

# What a target has only for floats stays so.
profile = json.loads(PROFILE.read_text())
profile["ops"]["tosa.depthwise_conv2d"] = ["f32"]
Path("some.json").write_text(json.dumps(profile))
assert network(Model(np.uint8), target="some.json") & LAYERS == {"depthwise_conv2d"}

# A bias is rounded only where a quantisation hides that.
for step in None, 0.05:
    model, x = Model(np.int8), np.array([[1, 2]], np.float32)
    weight = model.add("DequantizeLinear", np.eye(2, dtype=np.int8), np.float32(1))
    y = model.add("Gemm", model.round("x", 1), weight, np.array([-0.6, -1.7], np.float32))
    y = model.round(y, step) if step else y
    got = run(model.save(y, x), {"x": x}, [y], "--target=tosa")[y]
    np.testing.assert_allclose(got, [[0.4, 0.3]], atol=1e-6)

# A layer that is integer already needs only signs.
model, scale, x = Model(np.uint8), np.float32(0.03), normal(5, 72)
weight = np.arange(72 * 50).astype(np.uint8).reshape(72, 50) * np.uint8(37)
factors = model.quantize("x"), scale, model.zero, weight, scale / 40, model.zero
y = model.add("QLinearMatMul", *factors, scale, model.zero)
check(model, model.add("DequantizeLinear", y, scale, model.zero), x)
assert "tosa.matmul" in Path("tosa.mlir").read_text()
