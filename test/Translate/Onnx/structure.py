# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Functions, branches, ops of other domains, locations and the ways that tensors are stored."""

import os
from pathlib import Path

import numpy as np
from driver import call, compare, normal, refusal, run
from models import build, declare, ints, node, save
from onnx import AttributeProto, TensorProto, helper

IMPORT = "gk-translate", "--import-onnx", "m.onnx"
x = normal(2, 3)


def check(model, y, *flags):
    compare(run(save(model), {"x": x}, ["y"], *flags), {"y": y})


def function(name, nodes, attributes=()):
    return helper.make_function(
        "local", name, ["a"], ["b"], nodes, [helper.make_opsetid("", 18)], attributes
    )


def functions_inline():
    leaky = node("LeakyRelu", ["a"], ["b"], name="inner")
    leaky.attribute.add(name="alpha", ref_attr_name="slope", type=AttributeProto.FLOAT)
    callee = function("Leak", [leaky], ["slope"])
    nodes = [
        node("Leak", ["x"], ["t"], domain="local", slope=0.5),
        node("Leak", ["t"], ["y"], name="outer", domain="local"),
    ]
    check(build(nodes, {"x": x}, ["y"], functions=[callee]), np.where(x < 0, x * 0.005, x))
    assert '"outer/inner"' in call(*IMPORT, "--mlir-print-debuginfo")
    assert "outer/inner" in call("gk-run", "m.onnx", "--explain")

    # Field 11 of a function holds the defaults of its attributes, and ONNX 1.12 has no name for it.
    default = helper.make_attribute("slope", 0.25).SerializeToString()
    callee.MergeFromString(bytes([11 << 3 | 2, len(default)]) + default)
    check(build(nodes, {"x": x}, ["y"], functions=[callee]), np.where(x < 0, x / 8, x))


def runaway_functions_are_refused():
    def calls(callee):
        return [
            node(callee, ["a"], ["t"], domain="local"),
            node(callee, ["t"], ["b"], domain="local"),
        ]

    start = [node("F0", ["x"], ["y"], domain="local")]
    save(build(start, {"x": x}, ["y"], functions=[function("F0", calls("F0"))]))
    assert "calls and branches are recursive" in refusal(*IMPORT)
    doubling = [function(f"F{level}", calls(f"F{level + 1}")) for level in range(50)]
    save(build(start, {"x": x}, ["y"], functions=doubling))
    assert "past the limit of 1000000 nodes" in refusal(*IMPORT)


def only_the_branch_taken_is_read():
    def branch(op_type):
        return helper.make_graph([node(op_type, ["x"], ["z"])], "branch", [], [declare("z")])

    nodes = [
        node("Size", ["x"], ["size"]),
        node("Equal", ["size", "wanted"], ["holds"]),
        node("If", ["holds"], ["y"], then_branch=branch("Neg"), else_branch=branch("NonZero")),
    ]
    check(build(nodes, {"x": x}, ["y"], {"wanted": ints(6)}), -x)
    save(build(nodes, {"x": x}, ["y"], {"wanted": ints(7)}))
    assert "unsupported ops: 'NonZero' (node 'NonZero:z')" in refusal(*IMPORT)
    save(build(nodes, {"x": declare("x", ["n"])}, ["y"], {"wanted": ints(6)}))
    assert "If node 'If:y': operand 'cond' must be a constant" in refusal(*IMPORT)


def other_domains_go_to_the_registry():
    Path("my.mlir").write_text("""
module attributes {gk.template_version = 1} {
  func.func @scale(%x: tensor<*xf32>, %by: tensor<*xf32> {gk.attribute = "by"}) -> tensor<*xf32>
      attributes {gk.expands = "com.example.Scale"} {
    %y = gk.mul %x, %by : tensor<*xf32>
    return %y : tensor<*xf32>
  }
}""")
    nodes = [
        node("Scale", ["x"], ["t"], name="mine", domain="com.example", by=3.0),
        node("Neg", ["t"], ["y"]),
    ]
    check(build(nodes, {"x": x}, ["y"]), -3 * x, "--library=my.mlir")
    assert "at 'mine': cannot expand 'com.example.Scale'" in refusal("gk-run", "m.onnx")


def typed_fields_hold_narrower_types():
    for dtype, element in (
        (np.float32, TensorProto.FLOAT), (np.float64, TensorProto.DOUBLE),
        (np.int8, TensorProto.INT8), (np.uint32, TensorProto.UINT32), (np.int64, TensorProto.INT64),
        (np.bool_, TensorProto.BOOL),
    ):  # fmt: skip
        for count in 3, 300:
            y = (np.arange(count) % 5 - 2).astype(dtype)
            value = helper.make_tensor('odd "name"', element, [count], y.tolist())
            save(build([node("Constant", [], ["y"], value=value)], {}, ["y"]))
            call(*IMPORT, "-o", "m.mlir")
            assert ("dense_resource" in Path("m.mlir").read_text()) == (count == 300)
            np.testing.assert_array_equal(run("m.mlir", {}, ["y"])["y"], y)


def external_data_stays_in_the_folder():
    w = normal(3, 5000)
    os.makedirs("inside/weights")
    for path in "inside/weights/w.bin", "outside.bin":
        Path(path).write_bytes(b"abc" + w.tobytes())
    os.symlink("../outside.bin", "inside/link.bin")

    def save_with(location, offset=3):
        model = build([node("MatMul", ["x", "w"], ["y"])], {"x": x}, ["y"])
        tensor = model.graph.initializer.add(name="w", dims=w.shape, data_type=TensorProto.FLOAT)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value=location)
        tensor.external_data.add(key="offset", value=str(offset))
        return save(model, "inside/m.onnx")

    compare(run(save_with("weights/w.bin"), {"x": x}, ["y"]), {"y": x @ w})
    for location in "../outside.bin", os.path.abspath("outside.bin"), "link.bin":
        assert "lies outside the model's folder" in refusal("gk-run", save_with(location))
    assert "cannot read its data file 'absent.bin'" in refusal("gk-run", save_with("absent.bin"))
    assert "runs past the end of 'weights/w.bin'" in refusal(
        "gk-run", save_with("weights/w.bin", 4)
    )


functions_inline()
runaway_functions_are_refused()
only_the_branch_taken_is_read()
other_domains_go_to_the_registry()
typed_fields_hold_narrower_types()
external_data_stays_in_the_folder()
