# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Pads, steps, scales and lengths that are known only in the call."""

import numpy as np
from driver import call, compare, narrow, normal, refusal, run
from models import build, declare, ints, node, save
from onnx import TensorProto


def translate(model):
    """gk-run would fix an ONNX model's sizes, and its small inputs, to those of its files."""
    call("gk-translate", "--import-onnx", save(model), "-o", "m.mlir")
    return "m.mlir"


def allocates():
    return "gk.allocates" in call("gk-opt", "m.mlir", "--gk-pipeline")


def refuse_call(inputs):
    for name, value in inputs.items():
        np.save(f"{name}.npy", value)
    return refusal("gk-run", "m.mlir", *(f"--input={name}={name}.npy" for name in inputs))


def check(op_type, operands, expected=None, opset=20, **attributes):
    """Every operand is an input. The default result is that of the model with fixed inputs."""
    names = ["" if value is None else f"in{index}" for index, value in enumerate(operands)]
    inputs = {name: np.asarray(value) for name, value in zip(names, operands) if name}
    model = build([node(op_type, names, ["y"], **attributes)], inputs, ["y"], opset=opset)
    if expected is None:
        expected = run(save(model), inputs, ["y"], "--interpret")["y"]
    compare(run(translate(model), inputs, ["y"]), {"y": narrow(expected)})
    return inputs


x = normal(3, 5)
check(
    "Pad",
    [x, ints(1, -2, 0, 3), np.float32(7)],
    np.pad(x[:, 2:], [(1, 0), (0, 3)], constant_values=7),
)
inputs = check("Pad", [x, ints(2, -6, 0, 3)], np.zeros((5, 2), "f"))
assert "'gk.dynamic_pad'" in refuse_call(inputs | {"in1": ints(0, -6, 0, 0)})
for mode in "edge", "reflect", "wrap":
    inputs = check(
        "Pad", [x, ints(4, -1, 0, 9)], np.pad(x[:, 1:], [(4, 0), (0, 9)], mode), mode=mode
    )
assert "'gk.dynamic_pad'" in refuse_call(inputs | {"in1": ints(0, -5, 0, 1)})

lowest, highest = np.iinfo(np.int64).min, np.iinfo(np.int64).max
check("Slice", [x, ints(0, -1), ints(highest, lowest), None, ints(2, -3)], x[::2, ::-3])
inputs = check("Slice", [x, ints(9, 1), ints(-9, 9), None, ints(lowest, highest)], x[2:, 1:2])
assert "a step must not be 0" in refuse_call(inputs | {"in4": ints(1, 0)})

inputs = check("Range", np.float32([1, -1, -0.75]), [1, 0.25, -0.5])
assert "'delta' must not be 0" in refuse_call(inputs | {"in2": np.float32(0)})
check(
    "OneHot", [ints(-1, 1, 5), np.float32(3), np.float32([0, 1])], np.eye(4)[:3, [2, 1, 3]], axis=0
)

check("HannWindow", [np.int64(6)], np.hanning(6), periodic=0)
signal = normal(1, 11, 1)
spectrum = np.fft.rfft(signal, 7, axis=1)
spectrum = np.concatenate([spectrum.real, spectrum.imag], -1).astype("f")
check("DFT", [spectrum, np.int64(7)], signal[:, :7], inverse=1, onesided=1)
check("STFT", [signal / 4, np.int64(3), None, np.int64(4)])

image = normal(1, 2, 5, 6)
check("Resize", [image, None, np.float32([0.7, 1.5])], axes=[2, 3], mode="cubic", antialias=1)
inputs = check("Resize", [x, np.float32([0.7, 2.5])], opset=10)
assert not allocates()
assert "a scale must lie in" in refuse_call(inputs | {"in1": np.float32([1, -1])})

# One compiled model serves sizes that need different pads.
SAME = {"strides": [2, 3], "auto_pad": "SAME_UPPER"}
WINDOW = {"kernel_shape": [3, 4], "strides": [2, 3], "auto_pad": "SAME_LOWER"}
nodes = [
    node("Conv", ["x", "w"], ["conv"], dilations=[2, 1], **SAME),
    node("MaxPool", ["x"], ["max"], **WINDOW),
    node("MaxPool", ["x"], ["largest", "place"], **WINDOW),
    node("AveragePool", ["x"], ["mean"], **WINDOW),
    node("ConvTranspose", ["x", "w", "b"], ["grown"], strides=[2, 2], output_shape=[10, 12]),
    node("Cast", ["x"], ["codes"], to=TensorProto.INT8),
    node("ConvInteger", ["codes", "filter", "zero"], ["sums"], **SAME),
]
weights = {"w": normal(2, 2, 3, 2), "b": normal(2), "filter": np.ones((1, 2, 3, 3), np.int8)}
outputs = ["conv", "max", "largest", "place", "mean", "grown", "sums"]
weights["zero"] = np.array(3, np.int8)
translate(build(nodes, {"x": declare("x", [1, 2, "h", "w"])}, outputs, weights))
for shape in (5, 6), (4, 7):
    inputs = {"x": normal(1, 2, *shape) - 2}
    compare(run("m.mlir", inputs, outputs), run("m.onnx", inputs, outputs, "--interpret"))

# Chains that follow from shapes alone keep their static sizes, and allocate nothing.
nodes = [
    node("Shape", ["x"], ["shape"]),
    # As PyTorch spells pad(x, (0, -length % 4)).
    node("Slice", ["shape", "two", "three"], ["length"]),
    node("Neg", ["length"], ["negated"]),
    node("Mod", ["negated", "four"], ["rest"]),
    node("Concat", ["zero", "rest", "zeros"], ["flat"], axis=0),
    node("Reshape", ["flat", "pairs"], ["rows"]),
    node("Slice", ["rows", "back", "lowest", "zero", "back"], ["flipped"]),
    node("Transpose", ["flipped"], ["columns"]),
    node("Reshape", ["columns", "back"], ["pads"]),
    node("Pad", ["x", "pads"], ["padded"]),
    # floor(shape * scales), and the root of the largest size.
    node("Cast", ["shape"], ["real"], to=TensorProto.FLOAT),
    node("Mul", ["real", "scales"], ["scaled"]),
    node("Floor", ["scaled"], ["whole"]),
    node("Cast", ["whole"], ["sizes"], to=TensorProto.INT64),
    node("ConstantOfShape", ["sizes"], ["blank"]),
    node("ReduceMax", ["real"], ["longest"]),
    node("Sqrt", ["longest"], ["root"]),
    node("Cast", ["root"], ["side"], to=TensorProto.INT64),
    node("Gather", ["table", "side"], ["entry"]),
    node("ConstantOfShape", ["entry"], ["picked"]),
]
weights = {"zero": ints(0), "two": ints(2), "three": ints(3), "four": ints(4), "back": ints(-1)}
weights |= {"zeros": ints(0, 0, 0, 0), "pairs": ints(-1, 2), "lowest": ints(lowest)}
weights |= {"scales": np.float32([1, 1.5, 0.7]), "table": ints(9, 8, 7, 6)}
outputs = ["padded", "blank", "picked"]
translate(build(nodes, {"x": declare("x", [1, 2, "length"])}, outputs, weights))
text = call("cat", "m.mlir")
assert "-> (tensor<1x2x?xf32>" in text and "}, tensor<1x3x?xf32>" in text, text
assert not allocates()
for length, rest, scaled, entry in (10, 2, 7, 6), (4, 0, 2, 7):
    x = normal(1, 2, length)
    expected = [np.pad(x, [(0, 0), (0, 0), (0, rest)]), np.zeros((1, 3, scaled)), np.zeros(entry)]
    compare(run("m.mlir", {"x": x}, outputs), dict(zip(outputs, map(narrow, expected))))
refuse_call({"x": normal(1, 2, 16)})

# A size may come from any tensor. Those beside it stay static.
nodes = [
    node("ReduceSum", ["durations"], ["total"]),
    node("Concat", ["two", "total"], ["shape"], axis=0),
    node("Expand", ["x", "shape"], ["wide"]),
    node("Concat", ["zero", "total", "zero", "zero"], ["pads"], axis=0),
    node("Pad", ["wide", "pads"], ["padded"]),
    node("Tile", ["x", "shape"], ["tiled"]),
    node("Slice", ["durations", "zero", "total", "zero", "total"], ["first"]),
]
inputs = {"x": normal(2, 1), "durations": np.arange(300) // 297}
outputs = ["padded", "tiled", "first"]
translate(build(nodes, inputs, outputs, {"zero": ints(0), "two": ints(2)}))
assert "-> (tensor<2x?xf32>" in call("cat", "m.mlir") and allocates()
wide = inputs["x"].repeat(3, 1)
expected = [np.pad(wide, [(0, 0), (3, 0)]), np.tile(inputs["x"], (2, 3)), ints(0)]
compare(run("m.mlir", inputs, outputs), dict(zip(outputs, expected)))

# Constants of INT4 and FLOAT8E4M3FN, whose numbers an old onnx package does not know.
for code, data, numbers in (22, b"\x9f\x07", [-1, -7, 7]), (17, b"\x38\xc0\x7e", [1, -2, 448]):
    value = TensorProto(data_type=code, dims=[3], raw_data=data)
    first = TensorProto(data_type=code, dims=[1], raw_data=data[:1])
    nodes = [
        node("Constant", [], ["codes"], value=value),
        node("DequantizeLinear", ["codes", "scale"], ["y"]),
        node("ConstantOfShape", ["two"], ["same"], value=first),
        node("Cast", ["same"], ["z"], to=TensorProto.FLOAT),
    ]
    inputs = {"scale": np.array(0.5, "f")}
    path = save(build(nodes, inputs, ["y", "z"], {"two": ints(2)}, opset=21))
    expected = {"y": np.float32(numbers) / 2, "z": np.float32(numbers[:1] * 2)}
    compare(run(path, inputs, expected, "--interpret"), expected)
