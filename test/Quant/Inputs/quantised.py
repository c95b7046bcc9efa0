"""Builds ONNX models in the QDQ form, of one input `x`."""

import numpy as np
from driver import normal, positive, random
from models import Builder, build, save


class Model(Builder):
    def __init__(self, element):
        super().__init__()
        self.zero = element(np.iinfo(element).min + 120)

    def quantize(self, x, scale=0.03):
        return self.add("QuantizeLinear", x, np.float32(scale), self.zero)

    def round(self, x, scale=0.03):
        return self.add("DequantizeLinear", self.quantize(x, scale), np.float32(scale), self.zero)

    def weight(self, *shape, axis=0):
        terms = np.prod(shape) // shape[axis]
        scales = positive(shape[axis]) / np.float32(40 * terms**0.5)
        integers = random.integers(-128, 127, shape, np.int8, endpoint=True)
        return self.add("DequantizeLinear", integers, scales, axis=axis)

    def convolve(self, x, inputs, size=3, **attributes):
        filters = self.weight(32, inputs, size, size)
        return self.add("Conv", x, filters, normal(32), pads=[size // 2] * 4, **attributes)

    def save(self, y, x):
        return save(build(self.nodes, {"x": x}, [y], self.weights))
