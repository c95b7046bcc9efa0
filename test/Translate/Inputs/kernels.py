"""Builds kernel JSON files from ops on arrays."""

import json
from dataclasses import dataclass

import numpy as np
from driver import narrow


@dataclass
class Constant:
    value: object
    dtype: str = "int64"


@dataclass
class Formatted:
    value: np.ndarray
    format: str


def describe(name, value):
    if isinstance(value, Formatted):
        return describe(name, value.value) | {"format": value.format}
    return {"tensor_name": name, "data_type": value.dtype.name, "shape": list(value.shape)}


class Kernel:
    """Independent ops, each with inputs of its own and the results that it should give."""

    def __init__(self):
        self.inputs, self.expected, self.ops = {}, {}, []

    def add(self, names, operands, *results, writes=None, **attributes):
        for name in names.split():
            label = f"{name}{len(self.ops)}"
            op = {"name": name, "input_desc": [], "output_desc": []}
            op["attr"] = [{"name": key, "value": value} for key, value in attributes.items()]
            for index, operand in enumerate(operands):
                op["input_desc"].append(self._operand(f"{label}.in{index}", operand))
            for index, result in enumerate(results):
                is_formatted = isinstance(result, Formatted)
                value = narrow(result.value if is_formatted else result)
                self.expected[f"{label}.{index}"] = value
                value = Formatted(value, result.format) if is_formatted else value
                op["output_desc"].append(describe(f"{label}.{index}", value))
            for index, value in (writes or {}).items():
                self.expected[f"{label}.in{index}"] = narrow(value)
            self.ops.append(op)

    def _operand(self, name, operand):
        if operand is None:
            return []
        if isinstance(operand, Constant):
            array = np.array(operand.value, operand.dtype, ndmin=1)
            return [describe(name, array) | {"value": operand.value}]
        self.inputs[name] = operand.value if isinstance(operand, Formatted) else operand
        return [describe(name, operand)]

    def save(self, path):
        kernel = {
            "op": "test",
            "input_desc": [[describe(name, value)] for name, value in self.inputs.items()],
            "op_desc": self.ops,
            "output_desc": [result for op in self.ops for result in op["output_desc"]],
        }
        with open(path, "w") as file:
            json.dump(kernel, file)
