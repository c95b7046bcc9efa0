"""Draws target profiles, and judges ONNX models by them without the compiler's help."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, defs, helper, numpy_helper
from operators import Dice

Profile = dict[str, Any]

# What nearly every target has, and what some have.
USUAL = ["Add", "Cast", "Concat", "MatMul", "Mul", "Reshape", "Slice", "Sub", "Transpose", "Where"]
OTHERS = [
    "Abs", "And", "ArgMax", "AveragePool", "Ceil", "Clip", "Conv", "ConvTranspose", "Cos", "CumSum",
    "DepthToSpace", "Div", "Equal", "Erf", "Exp", "Expand", "Floor", "Gather", "GatherElements",
    "Gelu", "Gemm", "GlobalAveragePool", "Greater", "HardSigmoid", "IsNaN", "LayerNormalization",
    "LeakyRelu", "Less", "Log", "Max", "MaxPool", "Min", "Neg", "Not", "Or", "Pad", "Pow",
    "Reciprocal", "ReduceMax", "ReduceMean", "ReduceSum", "Relu", "Resize", "Sigmoid", "Sin",
    "Softmax", "Split", "Sqrt", "Tanh", "Tile", "TopK",
]  # fmt: skip
LIMITS = {
    "axes": [[-1], [0, 1]], "axis": [[-1], [0]], "dilations": [[1]], "group": [[1]],
    "kernel_shape": [{"max": 2}, {"max": 3}], "pads": [{"max": 0}], "steps": [[1]],
    "strides": [[1], {"max": 2}], "transB": [[0]],
}  # fmt: skip
TYPES = {
    TensorProto.BOOL: "i1", TensorProto.INT8: "i8", TensorProto.INT16: "i16",
    TensorProto.INT32: "i32", TensorProto.INT64: "i64", TensorProto.UINT8: "ui8",
    TensorProto.UINT16: "ui16", TensorProto.UINT32: "ui32", TensorProto.UINT64: "ui64",
    TensorProto.FLOAT16: "f16", TensorProto.FLOAT: "f32", TensorProto.DOUBLE: "f64",
}  # fmt: skip


def draw_entry(dice: Dice, schema: defs.OpSchema) -> Any:
    inputs = [formal.name for formal in schema.inputs]
    entry: dict[str, Any] = {}
    for subject in sorted(LIMITS.keys() & {*inputs, *schema.attributes}):
        if dice.random() < 0.3:
            entry.setdefault("limits", {})[subject] = dice.choice(LIMITS[subject])
    if dice.random() < 0.1:
        entry["types"] = ["f32", "i1"]
    if dice.random() < 0.1:
        entry[dice.choice(["min_rank", "max_rank"])] = dice.choice([3, 4])
    if schema.name in ("Conv", "Gemm", "MatMul", "Pow") and dice.random() < 0.3:
        entry["constant"] = inputs[1:2]
    return entry or True


def draw_profile(dice: Dice) -> Profile:
    opset, share = dice.choice([11, 13, 17, 18, 20, 23]), dice.choice([0.3, 0.6, 0.9])
    ops = [op for op in USUAL if dice.random() < 0.95]
    ops += [op for op in OTHERS if dice.random() < share and defs.has(op, opset)]
    extra = [name for name in ("i64", "f16", "f64", "i8", "ui8") if dice.flag()]
    profile = {
        "version": 2,
        "format": "onnx",
        "opset": opset,
        "types": ["f32", "i32", "i1", *extra],
    }
    if dice.flag():
        profile["max_rank"] = dice.choice([4, 5])
    if dice.flag():
        profile["max_error"] = 1e-5
    return profile | {"ops": {op: draw_entry(dice, defs.get_schema(op, opset)) for op in ops}}


def apply_patch(value: Any, patch: Any) -> Any:
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(value) if isinstance(value, dict) else {}
    for key, change in patch.items():
        merged[key] = apply_patch(merged.get(key), change)
    return {key: each for key, each in merged.items() if each is not None}


def admits(limit: Any, value: Any) -> bool:
    if isinstance(limit, list):
        return value in limit
    return bool(limit.get("min", value) <= value <= limit.get("max", value))


class Judge:
    def __init__(self, model: onnx.ModelProto, profile: Profile) -> None:
        self.graph, self.profile = model.graph, profile
        self.constants = {each.name: numpy_helper.to_array(each) for each in self.graph.initializer}
        ends = [*self.graph.input, *self.graph.output]
        self.ends = {value.name for value in ends}
        self.types = {each.name: each.type.tensor_type for each in [*ends, *self.graph.value_info]}

    def list_faults(self) -> Iterator[str]:
        for node in self.graph.node:
            touches_end = self.ends & {*node.input[:1], *node.output}
            if not (touches_end and node.op_type in ("Cast", "Reshape")):
                yield from (f"{node.op_type} {fault}" for fault in self.judge(node))

    def judge(self, node: onnx.NodeProto) -> Iterator[str]:
        if not (entry := self.profile["ops"].get(node.op_type)):
            yield "is not in the profile"
            return
        rule = self.profile | (entry if isinstance(entry, dict) else {})
        computed = [self.types[name] for name in [*node.input, *node.output] if name in self.types]
        for tensor in computed:
            if TYPES[tensor.elem_type] not in rule["types"]:
                yield f"has the type {TYPES[tensor.elem_type]}"
            if not rule.get("min_rank", 0) <= len(tensor.shape.dim) <= rule.get("max_rank", 99):
                yield f"has the rank {len(tensor.shape.dim)}"
        schema = defs.get_schema(node.op_type, self.profile["opset"])
        inputs = {formal.name: name for formal, name in zip(schema.inputs, node.input) if name}
        for subject in [*rule.get("constant", []), *rule.get("limits", {})]:
            if subject in inputs and inputs[subject] not in self.constants:
                yield f"computes its {subject}"

        settings = {name: self.constants.get(given, []) for name, given in inputs.items()}
        defaults = [each.default_value for each in schema.attributes.values()]
        for attribute in [*(each for each in defaults if each.type), *node.attribute]:
            settings[attribute.name] = helper.get_attribute_value(attribute)
        rank = len(computed[0].shape.dim)
        for subject, limit in rule.get("limits", {}).items():
            for value in np.ravel(settings.get(subject, [])).tolist():
                is_axis = subject in ("axis", "axes")
                spellings = (value % rank, value % rank - rank) if is_axis else (value,)
                if not any(admits(limit, spelling) for spelling in spellings):
                    yield f"has {value} in its {subject}"
