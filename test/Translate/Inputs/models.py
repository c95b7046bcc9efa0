"""Builds ONNX models, with any release of the onnx package from 1.12."""

import numpy as np
from driver import call, compare, narrow, refusal, run
from onnx import TensorProto, ValueInfoProto, helper, numpy_helper

node = helper.make_node


def ints(*numbers):
    return np.array(numbers, np.int64)


def declare(name, shape=None, element=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, element, shape)


def build(nodes, inputs, outputs, weights=None, opset=18, functions=()):
    """An input is an array, or a declaration. An output is a name, or a declaration."""
    declared = [
        declare(name, value.shape, numpy_helper.from_array(value).data_type)
        if isinstance(value, np.ndarray)
        else value
        for name, value in inputs.items()
    ]
    initializers = [numpy_helper.from_array(value, name) for name, value in (weights or {}).items()]
    results = [ValueInfoProto(name=item) if isinstance(item, str) else item for item in outputs]
    graph = helper.make_graph(nodes, "test", declared, results, initializers)
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("local", 1)]
    model = helper.make_model(graph, opset_imports=opsets)
    model.functions.extend(functions)
    return model


class Builder:
    """Gathers nodes and weights. `last` names the newest result, and at first the input."""

    def __init__(self):
        self.nodes, self.weights, self.last = [], {}, "x"

    def add(self, op, *operands, **attributes):
        """An operand that is no name becomes a weight."""
        names = []
        for operand in operands:
            if not isinstance(operand, str):
                self.weights[name := f"w{len(self.weights)}"] = np.asarray(operand)
                operand = name
            names.append(operand)
        self.last = f"t{len(self.nodes)}"
        self.nodes.append(node(op, names, [self.last], **attributes))
        return self.last


def save(model, path="m.onnx"):
    with open(path, "wb") as file:
        file.write(model.SerializeToString())
    return path


def build_node(op_type, *operands, count=1, opset=18, **attributes):
    """A model of one node, and its inputs. None is an absent operand."""
    names = ["" if value is None else f"in{index}" for index, value in enumerate(operands)]
    inputs = {name: np.asarray(value) for name, value in zip(names, operands) if name}
    outputs = [f"out{index}" for index in range(count)]
    return build(
        [node(op_type, names, outputs, name="n", **attributes)], inputs, outputs, opset=opset
    ), inputs


def check_node(op_type, operands, *results, **attributes):
    model, inputs = build_node(op_type, *operands, count=len(results), **attributes)
    expected = {f"out{index}": narrow(result) for index, result in enumerate(results)}
    compare(run(save(model), inputs, expected, "--interpret"), expected)


def run_node(op_type, operands, *flags, count=1, dynamic=(), **attributes):
    """The results of compiled code. Operands in `dynamic` are inputs of unknown shape, or else the
    first is a static one. The others are initializers."""
    model, inputs = build_node(op_type, *operands, count=count, **attributes)
    fed = [f"in{index}" for index in dynamic or [0]]
    weights = {name: inputs.pop(name) for name in list(inputs) if name not in fed}
    model.graph.initializer.extend(build([], {}, [], weights).graph.initializer)
    path = save(model)
    if dynamic:
        # gk-run would fix the sizes of an ONNX model to those of its files.
        for declared in model.graph.input:
            for size in declared.type.tensor_type.shape.dim:
                size.dim_param = "?"
        call("gk-translate", "--import-onnx", save(model), "-o", path := "m.mlir")
    return list(run(path, inputs, [f"out{index}" for index in range(count)], *flags).values())


def refuse_node(op_type, operands, cause, **attributes):
    """The first operand is an input, and the others are initializers."""
    model, inputs = build_node(op_type, *operands, **attributes)
    constants = {name: value for name, value in inputs.items() if name != "in0"}
    model.graph.initializer.extend(build([], {}, [], constants).graph.initializer)
    line = refusal("gk-translate", "--import-onnx", save(model))
    assert line.startswith(f"m.onnx: error: {op_type} node 'n': ") and cause in line, line
