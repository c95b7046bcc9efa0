# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Functions, branches, ops of other domains, locations and the ways that tensors are stored."""

import subprocess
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
        node("If", ["holds"], ["y"], then_branch=branch("Neg"), else_branch=branch("StringSplit")),
    ]
    check(build(nodes, {"x": x}, ["y"], {"wanted": ints(6)}), -x)
    save(build(nodes, {"x": x}, ["y"], {"wanted": ints(7)}))
    assert "unsupported ops: 'StringSplit' (node 'StringSplit:z')" in refusal(*IMPORT)
    save(build(nodes, {"x": declare("x", ["n"])}, ["y"], {"wanted": ints(6)}))
    assert "unsupported ops: 'StringSplit'" in refusal(*IMPORT)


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
    assert "and no template defines the op" in refusal("gk-run", "m.onnx")
    declared = build(nodes, {"x": x}, ["y"])
    declared.graph.value_info.append(declare("t", [2, 3]))
    assert "at 'mine': cannot expand 'com.example.Scale'" in refusal("gk-run", save(declared))

    gaps = node("Scale", ["", "x", "", "x", ""], ["y"], domain="com.example")
    save(build([gaps], {"x": x}, [declare("y", [2, 3])]))
    assert "absent_inputs = [0, 2]" in call(*IMPORT)


def a_template_gives_the_types_that_are_not_declared():
    Path("my.mlir").write_text("""
module attributes {gk.template_version = 1} {
  func.func @split(%x: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xi32>)
      attributes {gk.expands = "com.example.Split"} {
    %top = gk.reduce max %x axes [-1] : tensor<*xf32> -> tensor<*xf32>
    %whole = gk.cast %x : tensor<*xf32> -> tensor<*xi32>
    return %top, %whole : tensor<*xf32>, tensor<*xi32>
  }
}""")
    half = (10 * x).astype(np.float16)
    nodes = [node("Split", ["x"], ["top", "whole"], domain="com.example")]
    expected = {"top": half.max(1, keepdims=True), "whole": half.astype(np.int32)}
    path = save(build(nodes, {"x": half}, expected))
    compare(run(path, {"x": half}, expected, "--library=my.mlir"), expected)
    assert "(tensor<2x1xf16>, tensor<2x3xi32>)" in call(*IMPORT, "--library=my.mlir")


def nodes_come_in_any_order():
    def branch(nodes):
        return helper.make_graph(nodes, "branch", [], [declare("z")])

    late = branch([node("Neg", ["u"], ["z"]), node("Add", ["doubled", "x"], ["u"])])
    callee = function("Double", [node("Add", ["c", "a"], ["b"]), node("Identity", ["a"], ["c"])])
    nodes = [
        node("If", ["holds"], ["y"], then_branch=late, else_branch=late),
        node("Double", ["x"], ["doubled"], domain="local"),
    ]
    check(build(nodes, {"x": x}, ["y"], {"holds": np.array(True)}, functions=[callee]), -3 * x)
    chain = [node("Identity", [f"s{step}"], [f"s{step + 1}"]) for step in range(50_000)]
    save(build(chain[::-1], {"s0": x}, ["s50000"]))
    assert "return %arg0" in call(*IMPORT)


def the_highest_opset_holds():
    for opsets in (11, 13), (13, 11):
        model = build([node("Softmax", ["x"], ["y"], axis=0)], {"x": x}, ["y"], opset=opsets[0])
        model.opset_import.add(domain="ai.onnx", version=opsets[1])
        check(model, np.exp(x) / np.exp(x).sum(0))


def a_stale_shape_gets_a_warning():
    check(build([node("Neg", ["x"], ["y"])], {"x": x}, [declare("y", [6])]), -x)
    errors = subprocess.run(IMPORT, capture_output=True, text=True, check=True).stderr
    assert "warning: output 'y' has shape (2, 3), but is declared with (6)" in errors, errors


def an_initializer_is_the_default_of_its_input():
    w = normal(2, 3)
    inputs = {"w": declare("w", ["n", 3]), "x": x}
    check(build([node("Add", ["x", "w"], ["y"])], inputs, ["y"], {"w": w}), x + w)
    compare(run("m.onnx", {"x": x, "w": w[1:]}, ["y"]), {"y": x + w[1:]})
    assert '%arg1: tensor<?x3xf32> {gk.name = "w"' in call(*IMPORT, "--override=w")
    assert "%arg1" in call("gk-compile", "m.onnx", "--override=w", "--emit=expanded")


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


functions_inline()
runaway_functions_are_refused()
only_the_branch_taken_is_read()
other_domains_go_to_the_registry()
a_template_gives_the_types_that_are_not_declared()
nodes_come_in_any_order()
the_highest_opset_holds()
a_stale_shape_gets_a_warning()
an_initializer_is_the_default_of_its_input()
typed_fields_hold_narrower_types()
