# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""--overwrite lets a cache take its new rows in place."""

from driver import call, compare, normal, refusal, run
from models import build, ints, node, save

inputs = {"cache": normal(1, 2, 9, 4), "rows": normal(1, 2, 3, 4), "start": ints(5)}
nodes = [
    node("TensorScatter", list(inputs), ["grown"]),
    node("Neg", ["rows"], ["other"]),
]
translate = [
    "gk-translate",
    "--import-onnx",
    save(build(nodes, inputs, ["grown", "other"], opset=24)),
]
call(*translate, "--overwrite=grown=cache", "-o", "m.mlir")
want = inputs["cache"].copy()
want[:, :, 5:8] = inputs["rows"]
compare(run("m.mlir", inputs, ["grown"]), {"grown": want})
assert "results = [argument 0]" in call("gk-run", "m.mlir", "--emit=planned")

mistakes = {
    "grown": "the model has no input ''",
    "cache=grown": "the model has no output 'cache'",
    "other=cache": "the output is 'tensor<1x2x3x4xf32>', but the input 'tensor<1x2x9x4xf32>'",
}
for pair, cause in mistakes.items():
    assert cause in refusal(*translate, f"--overwrite={pair}")
assert "earlier pair" in refusal(*translate, *["--overwrite=grown=cache"] * 2)
assert "gk.overwrites" in refusal("gk-compile", "m.mlir", "--overwrite=grown=cache", "-o", "m.o")
