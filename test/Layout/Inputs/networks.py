"""Draws networks that are large enough for layouts, windows and chains, and compares their results
with those of plain code, which has none of them. Usage: networks.py FIRST_SEED COUNT CPU"""

import random
import sys
from collections import Counter

import numpy as np
from driver import call, run
from machines import print_plan, run_on
from models import Builder, build, declare, ints, save

PLAIN = ["--no-channels-last", "--no-chains"]


class Network(Builder):
    """`shape` is that of the tensor `last`, which each layer replaces."""

    def __init__(self, seed):
        super().__init__()
        self.dice, self.numbers = random.Random(seed), np.random.default_rng(seed)
        space = [self.dice.choice([7, 14, 19, 32, 45, 56]) for _ in range(2)]
        self.shape = [self.dice.choice([1, 1, 2, 3]), self.dice.choice([3, 16, 20]), *space]
        self.input = self.numbers.standard_normal(self.shape, np.float32)

    def weight(self, *shape, terms=1):
        return self.numbers.standard_normal(shape, np.float32) / np.float32(terms**0.5)

    def slide(self, size, stride, dilation=1):
        """Gives the attributes of a window that fits, and sets the shape."""
        span = (size - 1) * dilation + 1
        low, high = self.dice.choice([(span // 2,) * 2] * 3 + [(0, 0), (0, span // 2)])
        if min(self.shape[2:]) < span:
            low = high = span // 2
        self.shape[2:] = [(n + low + high - span) // stride + 1 for n in self.shape[2:]]
        return {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [low, low, high, high]}

    def convolve(self, outputs=None, size=None, groups=1):
        pick, inputs = self.dice.choice, self.shape[1] // groups
        outputs = outputs or groups * pick([8, 16, 24, 33, 40, 64, 80])
        size, stride, dilation = (
            size or pick([1, 1, 3, 3, 3]),
            pick([1, 1, 1, 2]),
            pick([1] * 5 + [2]),
        )
        filters = self.weight(outputs, inputs, size, size, terms=inputs * size * size)
        window = self.slide(size, stride, dilation)
        self.shape[1] = outputs
        bias = self.weight(outputs)
        self.add("Conv", self.last, filters, bias, group=groups, dilations=[dilation] * 2, **window)

    def convolve_in_groups(self):
        self.convolve(groups=2 if self.shape[1] % 2 == 0 else 1)

    def convolve_depthwise(self):
        self.convolve(self.shape[1], self.dice.choice([3, 3, 5, 7]), groups=self.shape[1])

    def pool(self):
        window = self.slide(3, self.dice.choice([1, 2]))
        self.add(self.dice.choice(["MaxPool", "AveragePool"]), self.last, **window)

    def activate(self):
        self.add(self.dice.choice(["Relu", "HardSwish", "Tanh"]), self.last)

    def branch(self):
        x, channels = self.last, self.shape[1]
        y = self.add(
            "Conv", x, self.weight(channels, channels, 3, 3, terms=9 * channels), pads=[1] * 4
        )
        if self.dice.random() < 0.5:
            return self.add("Relu", self.add("Add", x, y))
        self.shape[1] *= 2
        return self.add("Concat", y, x, axis=1)

    def excite(self):
        x, channels = self.last, self.shape[1]
        means = self.add("GlobalAveragePool", x)
        gates = self.add("Conv", means, self.weight(channels, channels, 1, 1, terms=channels))
        self.add("Mul", x, self.add("Sigmoid", gates))

    def normalise_groups(self):
        x, groups = self.last, 4 if self.shape[1] % 4 == 0 else 1
        rows = self.add("Reshape", x, ints(0, groups, -1))
        y = self.add(
            "InstanceNormalization", rows, self.weight(groups), self.weight(groups), epsilon=0.1
        )
        self.add("Reshape", y, self.add("Shape", x))

    def grow(self):
        if max(self.shape[2:]) > 32:
            return
        self.shape[2:] = [2 * n for n in self.shape[2:]]
        if mode := self.dice.choice(["nearest", "linear", None, None]):
            self.add("Resize", self.last, "", np.float32([1, 1, 2, 2]), mode=mode)
            return
        size, groups = self.dice.choice([2, 4]), self.dice.choice([1, 2 - self.shape[1] % 2])
        filters = self.weight(self.shape[1], 12, size, size, terms=self.shape[1])
        self.shape[1] = 12 * groups
        pads = [size // 2 - 1] * 4
        self.add("ConvTranspose", self.last, filters, strides=[2, 2], pads=pads, group=groups)

    def mix_channels(self):
        channels = self.shape[1]
        x = self.add("Transpose", self.last, perm=[0, 2, 3, 1])
        x = self.add("LayerNormalization", x, self.weight(channels), epsilon=0.1)
        x = self.add("Tanh", self.add("MatMul", x, self.weight(channels, 96, terms=channels)))
        x = self.add("MatMul", x, self.weight(96, channels, terms=96))
        self.add("Transpose", x, perm=[0, 3, 1, 2])

    def attend(self):
        if np.prod(self.shape[2:]) > 1100:
            return
        x, heads = self.last, 2 - self.shape[1] % 2
        keys = self.add("Reshape", x, ints(0, heads, self.shape[1] // heads, -1))
        queries = self.add("Transpose", keys, perm=[0, 1, 3, 2])
        scores = self.add("MatMul", queries, self.add("Tanh", keys))
        scores = self.add("Mul", scores, np.float32(1 / self.shape[1]))
        y = self.add("MatMul", self.add("Softmax", scores), queries)
        self.add("Reshape", self.add("Transpose", y, perm=[0, 1, 3, 2]), self.add("Shape", x))

    def draw(self):
        layers = [
            self.convolve, self.convolve, self.convolve_in_groups, self.convolve_depthwise,
            self.convolve_depthwise, self.pool, self.activate, self.branch, self.branch,
            self.excite, self.normalise_groups, self.grow, self.mix_channels, self.attend,
        ]  # fmt: skip
        self.convolve()
        for _ in range(self.dice.randint(1, 5)):
            self.dice.choice(layers)()

    def save(self, dynamic_axes):
        shape = [
            f"n{axis}" if axis in dynamic_axes else n for axis, n in enumerate(self.input.shape)
        ]
        return save(build(self.nodes, {"x": declare("x", shape)}, [self.last], self.weights))


def check(seed, cpu):
    """Gives the forms that the network's plan has."""
    network = Network(seed)
    network.draw()
    inputs, output = {"x": network.input}, network.last
    want = run(network.save([]), inputs, [output], *PLAIN)[output]
    dynamic_axes = network.dice.choice([[], [], [], [0], [0, 2, 3]])
    call("gk-translate", "--import-onnx", network.save(dynamic_axes), "-o", "m.mlir")
    got = run_on(cpu, "m.mlir", inputs, output, want)
    if cpu == "native":
        shared = run("m.mlir", inputs, [output], "--threads=3")[output]
        np.testing.assert_array_equal(got, shared, err_msg=f"seed {seed}")
    np.testing.assert_allclose(got, want, 0, 2e-5 * abs(want).max(), err_msg=f"seed {seed}")
    plan = print_plan(cpu, "m.mlir")
    return [form for form in ["#gk.chain", "#gk.window", "winograd"] if form in plan]


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    seeds = range(first, first + count)
    forms = Counter(form for seed in seeds for form in check(seed, sys.argv[3]))
    assert len(forms) == 3, f"these seeds reach only {forms}"
