# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Bad models get an error that names the file, the node or tensor, and the cause."""

from pathlib import Path

import numpy as np
from driver import normal, refusal
from models import build, build_node, declare, ints, node
from onnx import TensorProto, helper

x = normal(2, 3)


def refuses(model, cause):
    Path("m.onnx").write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
    line = refusal("gk-translate", "--import-onnx", "m.onnx")
    assert line.startswith("m.onnx: error: ") and cause in line, line


def refuses_node(op_type, operands, cause, **attributes):
    model, inputs = build_node(op_type, *operands, **attributes)
    constants = {name: value for name, value in inputs.items() if name != "in0"}
    model.graph.initializer.extend(build([], {}, [], constants).graph.initializer)
    refuses(model, f"{op_type} node 'n': {cause}")


negate = [node("Neg", ["x"], ["y"])]
whole = build(negate, {"x": x}, ["y"], opset=13)
del whole.opset_import[1]
for length in range(0, whole.ByteSize(), 3):
    refuses(whole.SerializeToString()[:length], "not an ONNX model, or a truncated one")
refuses(b"version https://git-lfs.github.com/spec/v1\n", "it is a Git LFS pointer")
assert "absent.onnx: error: cannot read: No such file" in refusal("gk-run", "absent.onnx")

nodes = [
    node("ImageDecoder", ["x"], ["a"], name="first"),
    node("StringSplit", ["a"], ["b"]),
    node("ImageDecoder", ["b"], ["c"], name="second"),
    node("Mine", ["c"], ["y"], name="own", domain="com.example"),
]
listed = (
    "'ImageDecoder' (nodes 'first', 'second'), 'StringSplit' (node 'StringSplit:b'), "
    "'com.example.Mine' (node 'own')"
)
refuses(build(nodes, {"x": x}, ["y"]), f"unsupported ops: {listed}")

refuses(build(negate, {"x": x}, ["y"], opset=0), "opset 0 is below 1")
refuses_node("Softmax", [x], "its definition in opset 30 is unknown", opset=30)
foreign = build(negate, {"x": x}, ["y"])
del foreign.opset_import[0]
refuses(foreign, "the model imports no opset of the standard domain")
cycle = [node("Neg", ["z"], ["y"], name="first"), node("Add", ["x", "y"], ["z"])]
refuses(
    build(cycle, {"x": x}, ["y"]), "node 'first' is on a cycle: its output 'y' depends on itself"
)
doubled = build(negate, {}, ["y"], {"x": x})
doubled.graph.initializer.extend(build([], {}, [], {"x": -x}).graph.initializer)
refuses(doubled, "initializer 'x' is defined twice")

mistyped = "is tensor<2x3xf32>, but is declared with elements of i64"
refuses(build(negate, {"x": x}, [declare("y", [2, 3], TensorProto.INT64)]), f"'y' {mistyped}")
refuses(build([], {}, [declare("w", None, TensorProto.INT64)], {"w": x}), f"'w' {mistyped}")
inner = build([*negate, node("Neg", ["y"], ["z"])], {"x": x}, ["z"])
inner.graph.value_info.append(declare("y", None, TensorProto.INT64))
refuses(inner, f"Neg node 'Neg:y': 'y' {mistyped}")
listing = helper.make_tensor_sequence_value_info("y", TensorProto.FLOAT, [2, 3])
refuses(build(negate, {"x": x}, [listing]), "but is declared as no tensor")

refuses(build(negate, {"x": x}, []), "the graph has no output")
refuses(build(negate, {"x": x}, ["z"]), "output tensor 'z' is no input, no initializer and")
refuses(build(negate, {}, ["y"]), "Neg node 'Neg:y': tensor 'x' is no input")
refuses(build(negate * 2, {"x": x}, ["y"]), "defines 'y', which is defined already")
refuses(build(negate, {"x": declare("x")}, ["y"]), "input 'x' has no declared rank")
refuses(build(negate, {"x": declare("x", [1] * 65)}, ["y"]), "rank 65 is past the limit of 64")
refuses(
    build(negate, {"x": declare("x", [2], TensorProto.STRING)}, ["y"]),
    "input 'x': element type STRING is not supported",
)
sequence = helper.make_tensor_sequence_value_info("x", TensorProto.FLOAT, [2])
refuses(build(negate, {"x": sequence}, ["y"]), "input 'x' is no tensor")
short = build(negate, {}, ["y"], {"x": x})
short.graph.initializer[0].dims[0] = 2**40
refuses(
    short, "tensor 'x': tensor<1099511627776x3xf32> needs 13194139533312 bytes, but its data has 24"
)
untyped = [node("Mine", ["x"], ["y"], domain="com.example")]
refuses(
    build(untyped, {"x": x}, ["y"]), "output 'y' of 'com.example.Mine' needs a type and a shape"
)
refuses_node("Pad", [x, ints(0, -5, 0, 1)], "'pads' removes more than the 4 elements of axis 1")
refuses_node("Pad", [x, ints(0, -3, 0, 1)], "axis 1 has no element to pad with", mode="edge")
refuses_node("Conv", [normal(1, 1, 4), normal(1, 1, 2)], "'kernel_shape' differs", kernel_shape=[3])
refuses(build_node("ReduceSum", x, ints(0))[0], "operand 'axes' must be a constant")
squeeze = [node("Squeeze", ["x"], ["y"])]
refuses(
    build(squeeze, {"x": declare("x", ["n", 3, 1])}, ["y"]),
    "the result's rank depends on whether axis 0",
)

unknown = "is unknown, or does not apply here"
refuses_node("Relu", [x], f"attribute 'alpha' {unknown}", alpha=0.5)
refuses_node("Relu", [x], f"attribute 'body' {unknown}", body=whole.graph)
refuses_node("Relu", [x], f"attribute 'consumed_inputs' {unknown}", consumed_inputs=[0])
refuses_node("Add", [x, x], f"attribute 'axis' {unknown}", axis=0)
refuses_node("Clip", [x, np.float32(0)], f"attribute 'min' {unknown}", min=1.0)
refuses_node("Constant", [], f"attribute 'value_float' {unknown}", value_int=1, value_float=2.0)
refuses_node("ConstantOfShape", [ints(2)], "'value' is of the wrong kind", value=1.0)
refuses_node("ReduceSum", [x, ints(0)], "operand 1 (axes) does not apply here", axes=[1])
refuses_node("Split", [x, ints(1, 1)], "'split' has 2 entries for 1 outputs")
window = {"kernel_shape": [2], "pads": [1, 0], "auto_pad": "VALID"}
refuses_node("MaxPool", [normal(1, 1, 4)], "'pads' contradicts 'auto_pad'", **window)
twice = node("Elu", ["x"], ["y"], alpha=1.0)
twice.attribute.append(helper.make_attribute("alpha", 2.0))
refuses(build([twice], {"x": x}, ["y"]), "has the attribute 'alpha' twice")

refuses_node("Div", [ints(1, 2), ints(1, 0)], "divides an integer by zero")
refuses_node("Add", [x], "lacks operand 1 (B)")
refuses_node("Add", [x, normal(2)], "shapes (2, 3) and (2) do not broadcast")
refuses_node("Neg", [x], "output 1 ('out1') is not supported", count=2)
refuses_node("Cast", [x], "element type FLOAT6E2M3 is not supported", to=27)
refuses_node(
    "Gelu", [x], "'approximate' is 'fast', but must be one of none, tanh", approximate="fast"
)
refuses_node("Unsqueeze", [x, ints(1, -3)], "axis 1 is named twice")
refuses_node("Unsqueeze", [x, ints(3)], "axis 3 is outside [-3, 2]")
refuses_node("Squeeze", [x, ints(1)], "axis 1 of (2, 3) does not have size 1")
refuses_node("Tile", [x, ints(2)], "repeats (2) need a count of 0 or more for each axis")
refuses_node("Reshape", [x, ints(4, -1)], "shape (2, 3) does not fit (4, -1)")
refuses_node("Reshape", [x, ints(1, 6, 0)], "the 0 at position 2 of the shape names no axis")
refuses_node("Split", [x, ints(1, 2)], "the pieces add up to 3, but axis 0 has size 2", count=2)
refuses_node("Split", [np.float32(1)], "axis 0 does not exist at rank 0")
refuses_node("Slice", [x, ints(0), ints(1), ints(0), ints(0)], "has step 0 on axis 0")
refuses_node("Conv", [x, normal(1, 3, 2)], "a window of 1 axes needs an input of rank 3")
