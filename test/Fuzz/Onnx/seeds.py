#!/usr/bin/env python3
"""Writes models for the importer's libFuzzer target to start from.

Those in test/Fuzz/Readers/Inputs/onnx come from: seeds.py FOLDER --count 0
"""

import argparse
from pathlib import Path

import onnx
from graphs import draw
from operators import RECIPES, Dice

HEADER = '<ir_version: 10, opset_import: ["": 23, "local": 1]>'
STRUCTURES = {
    "shapes": """g (float[n, m, 6] x, int64[1] count) => (float[n, m, 2, 3] y, float[?, ?] z)
        <int64[1] zero = {0}, int64[1] two = {2}, int64[2] heads = {2, -1}, int64 one = {1}> {
            shape = Shape(x)
            outer = Slice(shape, zero, two)
            target = Concat<axis = 0>(outer, heads)
            y = Reshape(x, target)
            length = Gather(shape, one)
            positions = Range(one, length, one)
            product = Mul(count, two)
            rows = Div(outer, product)
            z = ConstantOfShape<value = float[1] {1}>(rows)
        }""",
    "calls": """g (float[2, 3] x) => (float[2, 3] y) <int64 six = {6}, float[2, 3] own> {
            size = Size(x)
            holds = Equal(size, six)
            y = If(holds) <
                then_branch = a () => (float[2, 3] t) { t = local.Leak<slope = 0.5>(own) },
                else_branch = b () => (float[2, 3] e) { e = Neg(x) }>
            own = local.Unknown<by = [1, 2]>(x)
        }
        <domain: "local", opset_import: ["": 18]>
        Leak <slope: float = 0.25> (a) => (b) { b = LeakyRelu<alpha: float = @slope>(a) }""",
    "layers": """g (float[n, 2, 5, 5] x, float[4, 2, 3, 3] w, float[4] c) => (float[n, 4] y)
        <int64[8] pads = {0, 0, 1, -1, 0, 0, 2, 1}> {
            padded = Pad<mode = "reflect">(x, pads)
            a = Conv<strides = [1, 2], auto_pad = "SAME_UPPER", group = 1>(padded, w, c)
            b = BatchNormalization<epsilon = 0.5>(a, c, c, c, c)
            p, places = MaxPool<kernel_shape = [2, 2], ceil_mode = 1, pads = [0, 1, 1, 0]>(b)
            attended = Attention<is_causal = 1>(p, p, p)
            rows = Einsum<equation = "nchw->nc">(attended)
            left, right = Split<axis = 1, num_outputs = 2>(rows)
            normed = LayerNormalization(rows, c)
            y = Softmax<axis = -1>(normed)
        }""",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=3, help="random models for each op")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name, text in STRUCTURES.items():
        onnx.save(onnx.parser.parse_model(HEADER + text), options.folder / f"{name}.onnx")
    for seed, op in enumerate(sorted(RECIPES) * options.count):
        dice = Dice(seed)
        model = draw(dice, op).build(dice if seed % 2 else None)
        # The mutator changes a list of numbers more aptly than bytes.
        for tensor in model.graph.initializer:
            array = onnx.numpy_helper.to_array(tensor)
            tensor.CopyFrom(
                onnx.helper.make_tensor(tensor.name, tensor.data_type, array.shape, array.ravel())
            )
        onnx.save(model, options.folder / f"{op}-{seed}.onnx")


if __name__ == "__main__":
    main()
