# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""The files of a graph's kernels, run in order, give the graph's values."""

import json
from pathlib import Path

from driver import call, compare, normal, run

Path("graph.mlir").write_text("""
func.func @graph(%x: tensor<?x8xf32> {gk.name = "x"}, %w: tensor<8x8xf32> {gk.name = "w"})
    -> (tensor<?x8xf32> {gk.name = "y"}, tensor<8x8xf32> {gk.name = "w", gk.overwrites = 1}) {
  %hidden = gk.dense %x, %w : tensor<?x8xf32>, tensor<8x8xf32> -> tensor<?x8xf32>
  %weights = gk.softmax %hidden axes [1] : tensor<?x8xf32>
  %y = gk.dense %weights, %w transpose_rhs : tensor<?x8xf32>, tensor<8x8xf32> -> tensor<?x8xf32>
  %next = gk.neg %w : tensor<8x8xf32>
  return %y, %next : tensor<?x8xf32>, tensor<8x8xf32>
}""")
values = {"x": normal(5, 8), "w": normal(8, 8)}
expected = run("graph.mlir", values, ["y", "w"], "--interpret")

call("gk-opt", "graph.mlir", "--gk-expand", "--gk-fuse", "-o", "fused.mlir")
files = call("gk-translate", "--export-kernel-json", "fused.mlir", "--kernel-dir=kernels").split()
assert len(files) > 2
for file in files:
    kernel = json.loads(Path(file).read_text())
    inputs = [group[0]["tensor_name"] for group in kernel["input_desc"]]
    writes = [op for op in kernel["op_desc"] if op["name"] == "InplaceAssign"]
    fakes = {op["output_desc"][0]["tensor_name"] for op in writes}
    outputs = [
        name for output in kernel["output_desc"] if (name := output["tensor_name"]) not in fakes
    ]
    outputs += [op["input_desc"][0][0]["tensor_name"] for op in writes]
    values |= run(file, {name: values[name] for name in inputs}, outputs, "--interpret")
compare(values, expected)
