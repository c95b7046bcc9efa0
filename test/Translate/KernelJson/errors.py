# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Bad files get an error that names the place and the cause, and saved variants read alike."""

import json
from pathlib import Path

from driver import call, refusal

IMPORT = "gk-translate", "--import-kernel-json", "k.json"


def tensor(name, *shape, data_type="float32", **more):
    return {"tensor_name": name, "data_type": data_type, "shape": shape, **more}


def op(name, operands, result, **attributes):
    return {
        "name": name,
        "attr": [{"name": key, "value": value} for key, value in attributes.items()],
        "input_desc": [[operand] for operand in operands],
        "output_desc": [result],
    }


x, y = tensor("x", 2, 3), tensor("y", 2, 3)


def kernel(*ops, outputs=(y,)):
    return {"input_desc": [[x]], "op_desc": ops, "output_desc": outputs}


def refuses(file, cause):
    Path("k.json").write_text(file if isinstance(file, str) else json.dumps(file))
    line = refusal(*IMPORT)
    assert line.startswith("k.json: error: ") and cause in line, line
    return line


refuses("", "malformed JSON: parse error at line 1, column 1")
refuses('{"op_desc": [\n{]}', "malformed JSON: parse error at line 2, column 2")
refuses('{"op_desc": 1e999}', "malformed JSON: number overflow")
refuses("[" * 100_000 + "]" * 100_000, "nests past the limit of 64 levels")
refuses([], "a kernel is an object with 'op_desc'")
refuses({"op_desc": 3}, "'op_desc' must be a list, but is 3")
refuses(kernel(7), "op_desc[0]: an op must be an object, but is 7")
refuses(kernel({"name": "Neg"}), "op_desc[0] 'Neg': 'output_desc' lists no result")
refuses(kernel(outputs=[]), "the kernel has no output")
refuses(kernel(), "output_desc: tensor 'y' is neither an input nor the result of an earlier op")

for bad, cause in [
    (tensor("x", 2, data_type="float8"), "data_type 'float8' is none of float32,"),
    (tensor("x", 2.5), "'shape' holds 2.5, but a size is an integer"),
    (tensor("x", -2), "its rank is unknown"),
    (tensor("x", *[1] * 65), "rank 65 is past the limit of 64"),
    (tensor("x", 2**40, 2**40), "shape (1099511627776, 1099511627776) has more than 2^56 elements"),
    (tensor("x", -1, symbolic_shape=["a", "b"]), "'symbolic_shape' has 2 entries for 1 axes"),
    (tensor("x", 3, value=[1, 2]), "'value' has 2 numbers for shape (3)"),
    (tensor("x", 1, value=None), "'value' holds null, which is no number"),
    (tensor("x", -1, value=1), "a constant needs a static shape"),
]:
    refuses(op("Neg", [bad], y), f"op 'Neg': tensor 'x': {cause}")

integers, axis = tensor("i", 2, 3, data_type="int32"), tensor("a", 1, data_type="int64")
blocked = tensor("b", 1, 1, 4, 4, 16, format="NC1HWC0")
for bad, cause in [
    (op("Custom", [x], y), "a Custom op's body is Python source"),
    (op("Add", [x], y), "lacks operand 1 (z)"),
    (op("Neg", [x, x], y), "has 2 operands, but takes at most 1"),
    (op("Add", [x, tensor("z", 4)], y), "shapes (2, 3) and (4) do not broadcast"),
    (op("Add", [x, integers], y), "element types f32 and i32 differ"),
    (op("Exp", [integers], y), "'gk.exp' op operand #0 must be ranked tensor of float values"),
    (
        op("Neg", [x], tensor("y", 3, 2)),
        "gives tensor<2x3xf32>, but 'y' is declared as tensor<3x2xf32>",
    ),
    (op("ReduceSum", [x], y, axis=2), "axis 2 is outside [-2, 1] for rank 2"),
    (op("ReduceSum", [x], y, axis="last"), "'axis' must hold numbers"),
    (op("ReduceSum", [x], y, axis=0.5), "'axis' holds 0.5"),
    (op("ReduceSum", [x, axis], y), "operand 'axis' must be a constant"),
    (op("ExpandDims", [x], y), "lacks the attribute 'axis'"),
    (op("Reshape", [x], tensor("y", 5)), "shape (2, 3) has 6 elements, but (5) has 5"),
    (op("Reshape", [x], tensor("y", -1, -1, 1)), "the -1 in shape (-1, -1, 1) could be any size"),
    (op("Split", [x], y, output_num=2**40), "'output_num' is 1099511627776, but 1 results"),
    (op("Slice", [x], y, begin=[0, 2], size=[2, 3]), "past axis 1 of (2, 3)"),
    (op("Conv2D", [blocked, x], y), "the blocked format NC1HWC0 is not supported"),
    (op("Assign", [x, tensor("z", 4)], y), "cannot write shape (4) into (2, 3)"),
]:
    assert f"op '{bad['name']}:y': " in refuses(bad, cause)

t = tensor("t", 2, 3)
refuses(kernel(op("Neg", [t], y)), "op 'Neg:y': tensor 't' is neither an input nor")
refuses(
    kernel(op("Neg", [tensor("x", 6)], y)), "'x' is tensor<2x3xf32>, but is named as tensor<6xf32>"
)
refuses(kernel(op("Neg", [x], y), op("Exp", [x], y)), "defines 'y', which is defined already")
refuses(kernel(op("Neg", [x], t), op("Assign", [t, x], y)), "writes into 't', which is no input")
fake = op("InplaceAssign", [x, x, x], t, fake_output=True)
refuses(kernel(fake, op("Neg", [t], y)), "reads 't', which is a fake output")

# A refusal leaves the output file as it was.
Path("kept.mlir").write_text("kept")
refusal(*IMPORT, "-o", "kept.mlir")
assert Path("kept.mlir").read_text() == "kept"
assert refusal(*IMPORT[:2], "absent.json").startswith("absent.json: error: cannot read")

good = kernel(op("Neg", [x], y))
texts = set()
for encoding, newline, sort_keys in (
    ("utf-8", "\n", False),
    ("utf-8-sig", "\r\n", True),
    ("utf-16", "\n", True),
):
    with open("k.json", "w", encoding=encoding, newline=newline) as file:
        json.dump(good, file, indent=1, sort_keys=sort_keys)
    texts.add(call(*IMPORT))
assert len(texts) == 1 and "gk.neg" in texts.pop()
