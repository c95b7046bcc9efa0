"""Writes a formula as an ONNX model, and computes it as written in double precision."""

import math
import re
from pathlib import Path

import numpy as np
from driver import call, run
from models import build, declare, ints, node, save

np.seterr(all="ignore")
nodes, weights = [], {}


class Traced:
    def __init__(self, name, value):
        self.name, self.value = name, value

    def __getitem__(self, cut):
        """Slices the last axis."""
        start, stop, step = cut.indices(self.value.shape[-1])
        return op("Slice", self.value[..., cut], self, *map(ints, (start, stop, -1, step)))

    def reduce(self, kind, axis):
        value = getattr(self.value, kind.lower())(axis, keepdims=True)
        if kind == "Sum":
            return op("ReduceSum", value, self, ints(axis))
        return op(f"Reduce{kind}", value, self, axes=[axis])

    def mean(self, axis=-1):
        return self.reduce("Mean", axis)

    def permute(self, *order):
        return op("Transpose", self.value.transpose(order), self, perm=order)

    def reshape(self, *shape):
        """Keeps the first axis."""
        value = self.value.reshape(-1, *shape)
        return op("Reshape", value, self, ints(0, *shape))


def trace(operand):
    if isinstance(operand, Traced):
        return operand
    name = f"w{len(weights)}"
    weights[name] = operand if isinstance(operand, np.ndarray) else np.array(operand, np.float32)
    return Traced(name, weights[name].astype(float) if weights[name].dtype.kind == "f" else operand)


def op(op_type, value, *operands, **attributes):
    inputs = [trace(operand).name for operand in operands]
    nodes.append(node(op_type, inputs, [f"v{len(nodes)}"], **attributes))
    return Traced(nodes[-1].output[0], value)


def function(op_type, compute, **attributes):
    def apply(*operands):
        traced = [trace(operand) for operand in operands]
        return op(op_type, compute(*(each.value for each in traced)), *traced, **attributes)

    return apply


def define_operator(name, apply):
    setattr(Traced, f"__{name}__", apply)
    setattr(Traced, f"__r{name}__", lambda self, other: apply(other, self))


define_operator("add", function("Add", np.add))
define_operator("sub", function("Sub", np.subtract))
define_operator("mul", function("Mul", np.multiply))
define_operator("truediv", function("Div", np.divide))
define_operator("pow", function("Pow", np.power))
define_operator(
    "matmul", function("MatMul", lambda a, b: (a[..., None] * b[..., None, :, :]).sum(-2))
)
Traced.__neg__ = function("Neg", np.negative)

exp, tanh, sqrt = function("Exp", np.exp), function("Tanh", np.tanh), function("Sqrt", np.sqrt)
erf = function("Erf", np.vectorize(math.erf))
sigmoid = function("Sigmoid", lambda x: 1 / (1 + np.exp(-x)))
reciprocal, maximum = function("Reciprocal", np.reciprocal), function("Max", np.maximum)
minimum, less = function("Min", np.minimum), function("Less", np.less)
absolute = function("Abs", np.abs)
where, is_nan = function("Where", np.where), function("IsNaN", np.isnan)
concat = function("Concat", lambda *parts: np.concatenate(parts, -1), axis=-1)


def softmax(x, axis=-1):
    powers = np.exp(x.value - x.value.max(axis, keepdims=True))
    return op("Softmax", powers / powers.sum(axis, keepdims=True), x, axis=axis)


def recognize(formula, inputs, bound, is_dynamic=False):
    """Returns the ops that are left. Each result must be as near as `bound` * (1 + |exact|), and
    infinities and NaNs must be in their places."""
    nodes.clear()
    weights.clear()
    code = formula.__code__
    given = {name: inputs[name] for name in code.co_varnames[: code.co_argcount]}
    exact = formula(
        *(Traced(n, x if x.dtype == bool else x.astype(float)) for n, x in given.items())
    )
    model = build(nodes, given, [declare(exact.name)], weights, opset=14)
    if is_dynamic:
        for declared in model.graph.input:
            declared.type.tensor_type.shape.dim[0].dim_param = "batch"
    call("gk-translate", "--import-onnx", save(model), "-o", "spelt.mlir")
    call("gk-opt", "spelt.mlir", "--gk-recognize", "-o", "found.mlir")
    text, paths = Path("found.mlir").read_text(), ["found.mlir"]
    # The expanders must obey the mark, as the interpreter does.
    if "gk.plain" in text:
        call("gk-opt", "found.mlir", "--gk-expand", "-o", "expanded.mlir")
        paths.append("expanded.mlir")
    for path in paths:
        found = run(path, given, [exact.name], "--interpret")[exact.name]
        np.testing.assert_allclose(found, exact.value, rtol=bound, atol=bound)
    return re.findall(r"= gk\.(\w+)", text)


def check(op_name, inputs, bound, matches, misses, beside=()):
    """Each match must leave one such op, and apart from views only those `beside` it."""
    views = {
        "constant",
        "dim",
        "same_size",
        "broadcast_size",
        "broadcast_to",
        "reshape",
        "transpose",
    }
    for number, (name, formula) in enumerate(matches.items()):
        print(op_name, name, flush=True)
        ops = recognize(formula, inputs, bound, is_dynamic=number % 2 == 1)
        assert [each for each in ops if each not in {*views, *beside}] == [op_name], ops
    for name, formula in misses.items():
        print("no", op_name, name, flush=True)
        assert op_name not in recognize(formula, inputs, 1e-3)
