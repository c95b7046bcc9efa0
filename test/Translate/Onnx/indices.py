# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""An index out of range is an error that names the op, the index and the size."""

import os

import numpy as np
from driver import call, normal, refusal
from models import build, build_node, declare, ints, node, save


def fail(inputs, *flags, path="m.onnx"):
    for name, value in inputs.items():
        np.save(f"{name}.npy", value)
    given = [f"--input={name}={name}.npy" for name in inputs]
    message = refusal("gk-run", path, *given, "--output=out0=out.npy", *flags)
    assert not os.path.exists("out.npy")
    return message


def check(op_type, operands, index, size, **attributes):
    model, inputs = build_node(op_type, *operands, **attributes)
    save(model)
    cause = f"an index is outside the size: {index} and {size}"
    assert f"{op_type} node 'n': {cause}" in fail(inputs)
    # The IR does not know the inputs, so only the call can fail.
    call("gk-translate", "--import-onnx", "m.onnx", "-o", "m.mlir")
    for flags in [], ["--interpret"]:
        assert f"'{op_type}' op {cause}" in fail(inputs, *flags, path="m.mlir")


x = normal(2, 3)
check("Gather", [x, ints(0, 3)], 3, 3, axis=1)
check("Gather", [x, np.int32(-3)], -3, 2)
check("GatherElements", [x, ints([0, 2, 0])], 2, 2)
check("GatherND", [x, ints([1, 2], [2, 1])], 2, 2)
check("GatherND", [x, ints([2], [3])], 3, 3, batch_dims=1)
check("ScatterElements", [x, ints([-4]), normal(1, 1)], -4, 3, axis=-1)
check("ScatterND", [x, ints([0, 3]), normal(1)], 3, 3)
check("NegativeLogLikelihoodLoss", [x, ints(-100, 3)], 3, 3, ignore_index=-100)
check("SoftmaxCrossEntropyLoss", [x, ints(0, -1)], -1, 3)
cache = normal(4, 1)
check("RotaryEmbedding", [normal(1, 1, 1, 2), cache, cache, ints([4])], 4, 4, opset=23)

# Code that runs here checks, though a back end with this profile is not given the op.
model, inputs = build_node("Gather", x, np.full(1000, 2))
save(model)
assert "size: 2 and 2" in fail(inputs, "--target=npu-v1")
assert "check_index" not in call("gk-run", "m.onnx", "--target=npu-v1", "--emit=expanded")

gather = node("Gather", ["x", "ids"], ["out0"], name="lookup")
save(build([gather], {"x": x}, ["out0"], {"ids": ints(1, 2)}))
assert "Gather node 'lookup': an index is outside the size: 2 and 2" in fail({"x": x})

elements = node("GatherElements", ["x", "ids"], ["out0"])
tall = np.zeros((1, 4), np.int64)
save(build([elements], {"x": x, "ids": tall}, ["out0"]))
assert "along axis 1 the indices have size 4, but the data has only 3" in fail({})
save(build([elements], {"x": declare("x", [2, "n"]), "ids": tall}, ["out0"]))
call("gk-translate", "--import-onnx", "m.onnx", "-o", "m.mlir")
message = fail({"x": x, "ids": tall}, path="m.mlir")
assert "4 and 3" in message or "3 and 4" in message, message
