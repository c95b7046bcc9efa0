# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""The files of a graph's kernels, run in order, give the graph's values."""

import json
from pathlib import Path

from driver import call, compare, normal, refusal, run

EXPORT = "gk-translate", "--export-kernel-json", "staged.mlir"


def export(graph, values, results, *passes):
    """Checks the files' values, and returns the files."""
    Path("graph.mlir").write_text(graph)
    expected = run("graph.mlir", values, results, "--interpret")
    call("gk-opt", "graph.mlir", *passes, "-o", "staged.mlir")
    files = call(*EXPORT, "--kernel-dir=kernels").split()
    kernels = [json.loads(Path(file).read_text()) for file in files]
    for file, kernel in zip(files, kernels):
        inputs = [group[0]["tensor_name"] for group in kernel["input_desc"]]
        writes = [op for op in kernel["op_desc"] if op["name"] == "InplaceAssign"]
        fakes = {op["output_desc"][0]["tensor_name"] for op in writes}
        outputs = [
            name for output in kernel["output_desc"] if (name := output["tensor_name"]) not in fakes
        ]
        outputs += [op["input_desc"][0][0]["tensor_name"] for op in writes]
        values = values | run(file, {name: values[name] for name in inputs}, outputs, "--interpret")
    compare(values, expected)
    return kernels


LAYERS = """
func.func @graph(%x: tensor<?x8xf32> {gk.name = "x"}, %w: tensor<8x8xf32> {gk.name = "w"})
    -> (tensor<?x8xf32> {gk.name = "y"}, tensor<8x8xf32> {gk.name = "w", gk.overwrites = 1}) {
  %hidden = gk.dense %x, %w : tensor<?x8xf32>, tensor<8x8xf32> -> tensor<?x8xf32>
  %weights = gk.softmax %hidden axes [1] : tensor<?x8xf32>
  %y = gk.dense %weights, %w transpose_rhs : tensor<?x8xf32>, tensor<8x8xf32> -> tensor<?x8xf32>
  %next = gk.neg %w : tensor<8x8xf32>
  return %y, %next : tensor<?x8xf32>, tensor<8x8xf32>
}"""
inputs = {"x": normal(5, 8), "w": normal(8, 8)}
assert len(export(LAYERS, inputs, ["y", "w"], "--gk-expand", "--gk-fuse")) > 2

# The target lacks f64 and broadcasts. So a primitive, a view, a composite with a name in the
# format and one without all fall back, between ops that it runs.
MIXED = """
!x = tensor<?x8xf32>
!d = tensor<?x8xf64>
func.func @graph(%x: !x {gk.name = "x"}, %row: tensor<8xf32> {gk.name = "row"},
                 %d: !d {gk.name = "d"})
    -> (!x {gk.name = "y"}, !d {gk.name = "d", gk.overwrites = 2}) {
  %n = gk.dim %x axis 0 : !x
  %a = gk.sin %x : !x
  %wide = gk.cast %a : !x -> !d
  %weights = gk.softmax %wide axes [1] : !d
  %b = gk.sinh %weights : !d
  %c = gk.cast %b : !d -> !x
  %rows = gk.broadcast_to %row sizes(%n) : tensor<8xf32> -> !x
  %e = gk.cos %c : !x
  %y = gk.max %e, %rows : !x
  return %y, %b : !x, !d
}"""
profile = {"version": 1, "types": ["f32"], "on_illegal": "fallback"}
profile["ops"] = {"gk.sin": True, "gk.cos": True, "gk.max": True}
Path("target.json").write_text(json.dumps(profile))
inputs = {"x": normal(5, 8), "row": normal(8), "d": normal(5, 8).astype(float)}
for passes in [], ["--gk-fuse"], ["--gk-expand", "--gk-fuse"]:
    kernels = export(MIXED, inputs, ["y", "d"], "--gk-expand=target=target.json", *passes)
    names = {False: [], True: []}
    for kernel in kernels:
        names[kernel.get("fallback", False)] += [op["name"] for op in kernel["op_desc"]]
    assert names[False] == ["Sin", "Cos", "Maximum"], (passes, names)
    assert {"Cast", "BroadcastTo", "InplaceAssign"} <= set(names[True]), (passes, names)
    assert "it falls back, so it cannot share a file with the target's ops" in refusal(*EXPORT)
