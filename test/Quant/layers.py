# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Layers between quantise and dequantise ops compute on bytes, within one step of the formula."""

import re

import numpy as np
from driver import normal, positive, random, run
from machines import print_plan
from models import build, node, save


class Model:
    def __init__(self, element):
        self.element, self.nodes, self.weights = element, [], {}

    def add(self, op, *operands, **attributes):
        names = []
        for operand in operands:
            if not isinstance(operand, str):
                self.weights[name := f"w{len(self.weights)}"] = np.asarray(operand)
                operand = name
            names.append(operand)
        self.nodes.append(node(op, names, [result := f"t{len(self.nodes)}"], **attributes))
        return result

    def quantize(self, x, scale=0.03):
        zero = self.element(np.iinfo(self.element).min + 120)
        return self.add("QuantizeLinear", x, np.float32(scale), zero)

    def round(self, x, scale=0.03):
        zero = self.element(np.iinfo(self.element).min + 120)
        return self.add("DequantizeLinear", self.quantize(x, scale), np.float32(scale), zero)

    def weight(self, *shape, axis=0):
        terms = np.prod(shape) // shape[axis]
        scales = positive(shape[axis]) / np.float32(40 * terms**0.5)
        integers = random.integers(-128, 127, shape, np.int8, endpoint=True)
        return self.add("DequantizeLinear", integers, scales, axis=axis)

    def convolve(self, x, inputs, size=3, **attributes):
        filters = self.weight(32, inputs, size, size)
        return self.add("Conv", x, filters, normal(32), pads=[size // 2] * 4, **attributes)

    def check(self, y, x, is_one_layer=False):
        """Gives the element types of the tensors that kernels hand on."""
        y = self.quantize(y)
        path = save(build(self.nodes, {"x": x}, [y], self.weights))
        want = run(path, {"x": x}, [y], "--interpret")[y].astype(int)
        assert len(np.unique(want)) > 20, "the scales hide the result"
        for flags in [], ["--no-integer-layers"]:
            off = abs(run(path, {"x": x}, [y], *flags)[y] - want)
            # A step that goes the other way reaches later layers.
            assert off.max() <= (1 if is_one_layer else 2) and off.mean() < 0.005, (flags, off)
        kernels = re.findall(r"gk\.kernel.* -> (.*)", print_plan("native", path))
        return set(re.findall(r"x(\w?[if]\d+)>", " ".join(kernels)))


def convolution(model):
    y = model.add("Relu", model.convolve(model.round("x"), 3, 7, strides=[2, 2]))
    return model.check(y, normal(2, 3, 21, 18), is_one_layer=True)


def product(model):
    y = model.add("Gemm", model.round("x"), model.weight(50, 72), normal(50), transB=1)
    return model.check(y, normal(19, 72), is_one_layer=True)


def transposed_weight(model):
    y = model.add("MatMul", model.round("x"), model.add("Transpose", model.weight(50, 72)))
    return model.check(y, normal(3, 7, 72), is_one_layer=True)


def residual_block(model):
    x = model.round(model.convolve(model.round("x"), 3))
    x = model.round(model.add("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2]))
    main = model.round(model.convolve(model.round(model.convolve(x, 1, group=32)), 32, 1))
    total = model.round(model.add("Add", main, model.round(model.convolve(x, 32, 1))), 0.05)
    both = model.round(model.add("Concat", total, x, axis=1), 0.05)
    return model.check(model.convolve(both, 64), normal(1, 3, 20, 22))


for element in np.uint8, np.int8:
    for layers in convolution, product, transposed_weight, residual_block:
        stored = layers(Model(element))
        assert stored <= {"ui8", "i8"}, (layers.__name__, stored)
