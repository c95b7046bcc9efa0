# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Layers between quantise and dequantise ops compute on bytes, within one step of the formula."""

import re

import numpy as np
from driver import normal, run
from machines import print_plan
from quantised import Model


def check(model, y, x, is_one_layer=False):
    """Gives the element types of the tensors that kernels hand on."""
    y = model.quantize(y)
    path = model.save(y, x)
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
    return check(model, y, normal(2, 3, 21, 18), is_one_layer=True)


def product(model):
    y = model.add("Gemm", model.round("x"), model.weight(50, 72), normal(50), transB=1)
    return check(model, y, normal(19, 72), is_one_layer=True)


def transposed_weight(model):
    y = model.add("MatMul", model.round("x"), model.add("Transpose", model.weight(50, 72)))
    return check(model, y, normal(3, 7, 72), is_one_layer=True)


def residual_block(model):
    x = model.round(model.convolve(model.round("x"), 3))
    x = model.round(model.add("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2]))
    main = model.round(model.convolve(model.round(model.convolve(x, 1, group=32)), 32, 1))
    total = model.round(model.add("Add", main, model.round(model.convolve(x, 32, 1))), 0.05)
    both = model.round(model.add("Concat", total, x, axis=1), 0.05)
    return check(model, model.convolve(both, 64), normal(1, 3, 20, 22))


for element in np.uint8, np.int8:
    for layers in convolution, product, transposed_weight, residual_block:
        stored = layers(Model(element))
        assert stored <= {"ui8", "i8"}, (layers.__name__, stored)
