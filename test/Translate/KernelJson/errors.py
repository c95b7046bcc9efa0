# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Bad files get an error that names the place and the cause, and saved variants read alike."""

import json
import re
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
    (tensor("x", 1, data_type="int8", value=300), "'value' holds 300, which does not fit int8"),
    (tensor("x", 1, data_type="int8", value=2.5), "'value' holds 2.5, which does not fit int8"),
    (tensor("x", 1, values=1), "unknown key 'values'; did you mean 'value'?"),
]:
    refuses(op("Neg", [bad], y), f"op 'Neg': tensor 'x': {cause}")

integers, axis = tensor("i", 2, 3, data_type="int32"), tensor("a", 1, data_type="int64")
blocked = tensor("b", 1, 1, 4, 4, 16, format="NC1HWC0")
one, row, square = axis | {"value": 1}, tensor("r", 3), tensor("s", 3, 3)


def conv(**attributes):
    operands = [tensor("x", 1, 5, 5, 2), tensor("w", 4, 3, 3, 2)]
    return op("Conv2D", operands, tensor("y", 1, 3, 3, 4), **attributes)


for bad, cause in [
    (op("Custom", [x], y), "a Custom op's body is Python source"),
    (op("AddExt", [integers, integers], y, alpha=0.5), "'alpha' holds 0.5"),
    (op("AddExt", [x, integers], y), "element types f32 and i32 differ"),
    (op("AddExt", [x, tensor("none", 0, value=0), one], y), "lacks operand 1 (z)"),
    (op("DivMod", [x, x], y, rounding_mode=3), "'rounding_mode' must be one of none, trunc, floor"),
    (op("SumExt", [x], y, axis=[1, -1]), "axis"),
    (op("SumExt", [x], y, dtype=42), "'dtype' is 'float16', but 'y' is declared as float32"),
    (op("BinaryCrossEntropy", [x, x, one], y), "'weight' must hold floats"),
    (op("RepeatInterleaveInt", [x], y, repeats=-1), "'repeats' must be one integer, of 0 or more"),
    (op("ApplyMomentum", [x] * 5, y, gradient_scale=2), "'gradient_scale' other than 1"),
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
    (op("Conv2D", [blocked, x], y), "the format 'NC1HWC0' is not supported"),
    (op("Softmax", [x], y, axes=[0]), "attribute 'axes' is unknown, or does not apply here"),
    (op("Softmax", [x], y, axis={"last": True}), "'axis' must hold numbers"),
    (op("Add", [x, x], y, alpha=2), "attribute 'alpha' is unknown"),
    (op("Softmax", [x, one], y, axis=0), "operand 1 (axis) does not apply here"),
    (op("MatMul", [x, square], y, pack_b=True), "'pack_b' says that B holds MindSpore's packed"),
    (op("MatMul", [x, square], y, transpose_b=True, transpose_x2=False), "'transpose_x2' differ"),
    (op("MatMul", [x, square], y, right_format="FRACTAL_NZ"), "is not the format of 's'"),
    (op("Cast", [x], y, dst_type="float16"), "'dst_type' is 'float16', but 'y' is declared as"),
    (op("Cast", [x, one | {"value": 34}], y), "'dst_type' is 'int32', but 'y' is declared as"),
    (op("Cast", [x], y, SrcT="int8"), "'SrcT' is 'int8', but 'x' is declared as float32"),
    (op("Reshape", [x], y, shape=[3, 2]), "'shape' holds 3 where the result is declared with 2"),
    (op("AddN", [x, x], y, n=3), "'n' is (3), but the op's tensors give (2)"),
    (op("Split", [x], y, size_splits=[1, 1]), "'size_splits' is (1, 1), but"),
    (op("BiasAdd", [x, tensor("b", 3)], y, data_format="nhcw"), "must be NCHW or NHWC"),
    (op("LayerNorm", [x, row, row], y, begin_params_axis=0), "parameters of shape (2, 3)"),
    (op("TransData", [x], y, dst_format="FRACTAL_Z"), "the format 'FRACTAL_Z' is not supported"),
    (op("Add", [integers, one | {"value": 2**40}], y), "does not fit i32"),
    (conv(format="CHWN"), "the format 'CHWN' is not supported"),
    (conv(format="NCHW"), "'filter' has shape (4, 3, 3, 2), but should have (4, 5, 3, 2)"),
    (conv(pad_mode="reflect"), "'pad_mode' must be 'pad', 'same' or 'valid', but is 'reflect'"),
    (conv(pad_mode="valid", pad_list=[1, 0, 0, 0]), "but 'pad_mode' 'valid' gives (0, 0, 0, 0)"),
    (conv(pad_mode="same", pad_list=[2, 0, 2, 0]), "but 'pad_mode' 'same' gives (1, 1, 1, 1)"),
    (conv(pad_mode="same"), "gives tensor<1x5x5x4xf32>, but 'y' is declared as"),
    (conv(stride=[1, 2, 2, 1]), "'stride' must be n, (height, width) or (1, 1, height, width)"),
    (conv(kernel_size=[2, 2]), "'kernel_size' is (2, 2), but the op's tensors give (3, 3)"),
    (conv(mode=0), "'mode' is 0"),
    (op("Assign", [x, tensor("z", 4)], y), "cannot write shape (4) into (2, 3)"),
]:
    assert f"op '{bad['name']}:y': " in refuses(bad, cause)

softmax = op("Softmax", [x], y, axis=0)
refuses(softmax | {"attr": softmax["attr"] + [{"name": "axis", "value": 1}]}, "has two values")
refuses(softmax | {"attr": [{"name": "axis", "val": 0}]}, "needs a 'name' and a 'value'")
softmax["attrs"] = softmax.pop("attr")
refuses(softmax, "unknown key 'attrs'; did you mean 'attr'?")

# The manual's hints change nothing, and do not reach an unknown op's template.
manual = (Path(__file__).parents[3] / "docs/kernel-json.md").read_text()
table = manual.split("| Hints |")[1].split("\n\n")[0]
hints = [line.split("|")[1:3] for line in table.splitlines() if "`" in line]
assert len(hints) > 4
for names, ops in hints:
    for name in {"Any": ["Neg", "Unknown"], "Mul": ["Mul"], "Reshape": ["Reshape"]}.get(
        ops.strip(), []
    ):
        texts = set()
        for attributes in {}, dict.fromkeys(re.findall(r"`(\w+)`", names), True):
            hinted = op(name, [x] * (2 if name == "Mul" else 1), y, **attributes)
            Path("k.json").write_text(json.dumps(hinted))
            texts.add(call(*IMPORT))
        assert len(texts) == 1, names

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
