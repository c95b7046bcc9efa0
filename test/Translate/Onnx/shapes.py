# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Symbolic sizes, and the chains of ops by which exporters compute shapes."""

import numpy as np
from driver import call, compare, normal, refusal, run
from models import build, declare, ints, node, save
from onnx import TensorProto

# y = x.reshape(batch, length, 2, -1) + arange(length)[:, None, None] + z[:, :length, None, None]
nodes = [
    node("Shape", ["x"], ["shape"]),
    node("Gather", ["shape", "one"], ["length"]),
    node("Slice", ["shape", "zeros", "ones"], ["batches"]),
    node("Unsqueeze", ["length", "zeros"], ["lengths"]),
    node("Concat", ["batches", "lengths", "heads"], ["target"], axis=0),
    node("Reshape", ["x", "target"], ["split"]),
    node("Range", ["zero", "length", "one"], ["positions"]),
    node("Cast", ["positions"], ["reals"], to=TensorProto.FLOAT),
    node("Slice", ["z", "zeros", "lengths", "ones"], ["cut"]),
    node("Add", ["reals", "cut"], ["offsets"]),
    node("Unsqueeze", ["offsets", "last"], ["columns"]),
    node("Add", ["split", "columns"], ["y"]),
]
weights = {
    "zero": np.int64(0),
    "one": np.int64(1),
    "zeros": ints(0),
    "ones": ints(1),
    "heads": ints(2, -1),
    "last": ints(2, 3),
}
weights = {name: np.asarray(value) for name, value in weights.items()}
inputs = {"x": declare("x", ["batch", "length", 6]), "z": declare("z", ["batch", 9])}
save(build(nodes, inputs, ["y"], weights))
IMPORT = "gk-translate", "--import-onnx", "m.onnx"

fixed = call(*IMPORT, "--dim=batch=2", "--dim=x.1=5")
assert "-> (tensor<2x5x2x3xf32>" in fixed and "?" not in fixed, fixed
dynamic = call(*IMPORT, "-o", "dynamic.mlir") + call("cat", "dynamic.mlir")
assert "-> (tensor<?x?x2x3xf32>" in dynamic and "gk.same_size" in dynamic, dynamic
for text in fixed, dynamic:
    assert "gk.concat" not in text and "gk.take" not in text, text

for batch, length in (2, 5), (1, 1), (3, 9):
    x, z = normal(batch, length, 6), normal(batch, 9)
    y = (
        x.reshape(batch, length, 2, 3)
        + (np.arange(length, dtype="f") + z[:, :length])[..., None, None]
    )
    for path in "m.onnx", "dynamic.mlir":
        compare(run(path, {"x": x, "z": z}, ["y"]), {"y": y})

assert "tensor<4x7x2x3xf32>" in call("gk-run", "m.onnx", "--dim=batch=4", "--dim=length=7")
assert "no input has a dynamic size 'bach'; there are 'batch', " in refusal(*IMPORT, "--dim=bach=2")
assert "must be NAME=SIZE" in refusal(*IMPORT, "--dim=batch=-1")
call("gk-compile", "m.onnx", "--dim=batch=2", "-o", "m.o")

# A shape that is an input is read at run time, with its 0 and its -1, unless gk-run is given it.
x = normal(2, 3, 4)
save(build([node("Reshape", ["x", "shape"], ["y"])], {"x": x, "shape": ints(0, 0)}, ["y"]))
call(*IMPORT, "-o", "dynamic.mlir")
for shape, y in (ints(0, -1), x.reshape(2, 12)), (ints(6, 4), x.reshape(6, 4)):
    for path in "m.onnx", "dynamic.mlir":
        compare(run(path, {"x": x, "shape": shape}, ["y"]), {"y": y})

# Specialising on a small input does not make it a constant of the computation.
save(build([node("Neg", ["x"], ["y"])], {"x": ints(1, 2)}, ["y"]))
np.save("x.npy", ints(1, 2))
assert "gk.neg %arg0" in call("gk-run", "m.onnx", "--input=x=x.npy", "--emit=expanded")

# A chain of any length evaluates.
chain = [node("Add", [f"s{step}", "zeros"], [f"s{step + 1}"]) for step in range(20_000)]
nodes = [node("Shape", ["x"], ["s0"]), *chain, node("Reshape", ["x", "s20000"], ["y"])]
save(build(nodes, {"x": x}, ["y"], {"zeros": ints(0, 0, 0)}))
assert "return %arg0" in call(*IMPORT)

# A static size may come through any op, and from a large table.
nodes = [
    node("Shape", ["x"], ["shape"]),
    node("Cast", ["shape"], ["real"], to=TensorProto.FLOAT),
    node("Sqrt", ["real"], ["root"]),
    node("Floor", ["root"], ["whole"]),
    node("Cast", ["whole"], ["side"], to=TensorProto.INT64),
    node("Gather", ["table", "side"], ["rest"]),
    node("Concat", ["side", "rest"], ["target"], axis=0),
    node("Reshape", ["x", "target"], ["y"]),
]
save(build(nodes, {"x": normal(12)}, ["y"], {"table": np.arange(1, 301)}))
assert "-> (tensor<3x4xf32>" in call(*IMPORT)

# These names say only that a size is dynamic.
x = normal(2, 3)
for name in "None", "-1", "?":
    square = declare("x", [name, name])
    save(build([node("Transpose", ["x"], ["y"])], {"x": square}, ["y"]))
    call(*IMPORT, "-o", "dynamic.mlir")
    compare(run("dynamic.mlir", {"x": x}, ["y"]), {"y": x.T})
    assert "tensor<2x?xf32>" in call(*IMPORT, "--dim=x.0=2")

# A 0 copies a size of the input, also where it is the dynamic size of another tensor.
nodes = [node("Shape", ["z"], ["shape"]), node("Reshape", ["x", "shape"], ["y"])]
inputs = {"x": declare("x", ["a", "b"]), "z": declare("z", ["c", "d"])}
save(build(nodes, inputs, ["y"]))
call(*IMPORT, "-o", "dynamic.mlir")
for z, y in (normal(0, 3), x), (normal(3, 2), x.reshape(3, 2)):
    compare(run("dynamic.mlir", {"x": x, "z": z}, ["y"]), {"y": y})


def refusal_of(x):
    np.save("x.npy", x)
    return refusal("gk-run", "dynamic.mlir", "--input=x=x.npy")


# Where it is another of the input's own sizes, no copy can give the shape that was meant.
nodes = [node("Transpose", ["x"], ["z"]), *nodes]
save(build(nodes, {"x": inputs["x"]}, ["y"]))
call(*IMPORT, "-o", "dynamic.mlir")
compare(run("dynamic.mlir", {"x": x}, ["y"]), {"y": x.reshape(3, 2)})
assert "Reshape:y" in refusal_of(normal(2, 0))

pad = node("Pad", ["x", "pads"], ["y"])
save(build([pad], {"x": declare("x", ["n"])}, ["y"], {"pads": ints(-4, 3)}))
call(*IMPORT, "-o", "dynamic.mlir")
for x in normal(3), normal(6):
    compare(run("dynamic.mlir", {"x": x}, ["y"]), {"y": np.pad(x, (0, 3))[4:]})
pad = node("Pad", ["x", "pads"], ["y"], mode="edge")
save(build([pad], {"x": declare("x", ["n"])}, ["y"], {"pads": ints(0, 3)}))
call(*IMPORT, "-o", "dynamic.mlir")
compare(run("dynamic.mlir", {"x": x}, ["y"]), {"y": np.pad(x, (0, 3), "edge")})
assert "Pad:y" in refusal_of(normal(0))

# An integer over 0 is an error, in a kernel and in a size.
for op_type, y in ("Div", ints(3, -2)), ("Mod", ints(1, -2)):
    divide = node(op_type, ["seven", "x"], ["y"])
    save(build([divide], {"x": ints(0, 0)}, ["y"], {"seven": ints(7)}))
    call(*IMPORT, "-o", "dynamic.mlir")
    compare(run("dynamic.mlir", {"x": ints(2, -3)}, ["y"]), {"y": y})
    assert refusal_of(ints(2, 0)).endswith(f"'{op_type}' op divides an integer by zero")
    # A target with no check gets the op alone, which gives 0.
    call("gk-opt", "dynamic.mlir", "--gk-expand=target=npu-v1", "-o", "unchecked.mlir")
    assert run("unchecked.mlir", {"x": ints(2, 0)}, ["y"])["y"][1] == 0
nodes = [
    node("Shape", ["x"], ["length"]),
    node("Div", ["seven", "length"], ["count"]),
    node("ConstantOfShape", ["count"], ["y"]),
]
save(build(nodes, {"x": declare("x", ["n"])}, ["y"], {"seven": ints(7)}))
call(*IMPORT, "-o", "dynamic.mlir")
assert "gk.check_index" not in call("cat", "dynamic.mlir")
compare(run("dynamic.mlir", {"x": normal(2)}, ["y"]), {"y": np.zeros(3, np.float32)})
assert ": 0 and 1" in refusal_of(normal(0))

bounds = {"start": np.array(5), "limit": np.array(0)}
save(build([node("Range", [*bounds, "x"], ["y"])], {"x": np.array(0)}, ["y"], bounds))
call(*IMPORT, "-o", "dynamic.mlir")
compare(run("dynamic.mlir", {"x": np.array(-2)}, ["y"]), {"y": ints(5, 3, 1)})
assert "Range:y" in refusal_of(np.array(0))
