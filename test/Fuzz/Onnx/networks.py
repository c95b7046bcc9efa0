"""Draws a small network of everyday layers, with branches that join again."""

from typing import Any

import numpy as np
from graphs import Graph
from onnx import helper
from operators import Dice

SHAPE = (2, 4, 6, 6)
UNARY = [
    "Abs", "Erf", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish", "Neg", "Relu", "Sigmoid",
    "Softplus", "Tanh",
]  # fmt: skip


class Network:
    """Each layer keeps the shape, so that any two can be joined."""

    def __init__(self, dice: Dice) -> None:
        self.dice, self.graph = dice, Graph(opset=20)
        self.graph.inputs["x"] = dice.tensor(SHAPE, np.float32, -2, 2)

    def add(self, op: str, *operands: Any, **attributes: Any) -> str:
        names = []
        for operand in operands:
            if not isinstance(operand, str):
                self.graph.constants[name := f"c{len(self.graph.constants)}"] = np.array(operand)
                operand = name
            names.append(operand)
        result = f"y{len(self.graph.nodes)}"
        self.graph.nodes.append(helper.make_node(op, names, [result], f"n{result}", **attributes))
        return result

    def weight(self, *shape: int) -> Any:
        return self.dice.tensor(shape, np.float32, -1, 1) / 4

    def convolve(self, x: str) -> str:
        size, groups, gap = (self.dice.choice(each) for each in ([1, 3, 5], [1, 2, 4], [1, 1, 2]))
        filters, pads = self.weight(4, 4 // groups, size, size), [size // 2 * gap] * 4
        return self.add(
            "Conv", x, filters, self.weight(4), group=groups, pads=pads, dilations=[gap] * 2
        )

    def pool(self, x: str) -> str:
        op, size = self.dice.choice(["MaxPool", "AveragePool"]), self.dice.choice([3, 5])
        return self.add(op, x, kernel_shape=[size] * 2, pads=[size // 2] * 4)

    def shrink_and_grow(self, x: str) -> str:
        small = self.add("Conv", x, self.weight(4, 4, 2, 2), strides=[2, 2])
        if self.dice.flag():
            return self.add("ConvTranspose", small, self.weight(4, 4, 2, 2), strides=[2, 2])
        return self.add("Resize", small, "", np.float32([1, 1, 2, 2]))

    def attend(self, x: str) -> str:
        keys = self.add("Transpose", x, perm=[0, 1, 3, 2])
        scores = self.add("Mul", self.add("MatMul", x, keys), np.float32(0.25))
        return self.add("MatMul", self.add("Softmax", scores), x)

    def add_layer(self, x: str, other: str) -> str:
        add, dice, axis = self.add, self.dice, self.dice.randrange(4)
        reduction = dice.choice(["ReduceMean", "ReduceMax", "ReduceSum"])
        layers = [
            lambda: add(dice.choice(UNARY), x),
            lambda: add(dice.choice(["Add", "Sub", "Mul", "Max", "Min"]), x, other),
            lambda: add("Div", x, add("Sqrt", add("Add", add("Abs", other), np.float32(1)))),
            lambda: add("Where", add("Less", x, other), x, add("Mul", other, np.float32(0.5))),
            lambda: add("Sub", x, add(reduction, other, [axis])),
            lambda: add(dice.choice(["Softmax", "LogSoftmax"]), x, axis=axis),
            lambda: add("LayerNormalization", x, self.weight(6), self.weight(6), epsilon=0.25),
            lambda: add("MatMul", x, self.weight(6, 6)),
            lambda: add("Gather", x, dice.sample(range(SHAPE[axis]), SHAPE[axis]), axis=axis),
            lambda: add("Slice", add("Concat", x, other, axis=axis), [0], [99], [axis], [2]),
            lambda: self.convolve(x),
            lambda: self.pool(x),
            lambda: self.shrink_and_grow(x),
            lambda: self.attend(x),
        ]
        return str(dice.choice(layers)())


def draw_network(dice: Dice) -> Graph:
    network, tensors = Network(dice), ["x"]
    for _ in range(dice.randint(2, 7)):
        tensors.append(network.add_layer(tensors[-1], dice.choice(tensors)))
    network.graph.ask_peers()
    return network.graph
