# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""The ops on images, on inputs small enough to work out the results."""

import numpy as np
from driver import call, compare, narrow, normal, refusal, run
from models import build, build_node, check_node, declare, ints, node, save


def reals(*numbers):
    return np.array(numbers, np.float32)


def refuses(op_type, operands, cause, **attributes):
    model, inputs = build_node(op_type, *operands, **attributes)
    for name, value in inputs.items():
        np.save(f"{name}.npy", value)
    line = refusal("gk-run", save(model), *(f"--input={name}={name}.npy" for name in inputs))
    assert cause in line, line


row, ten = reals([1, 2, 4, 8]), np.arange(10, dtype=np.float32)
image = np.arange(16, dtype=np.float32).reshape(1, 1, 4, 4)

# Before opset 11, places are asymmetric, and "nearest" rounds up where an axis shrinks.
check_node("Resize", [row, reals(2, 0.75)], reals([1, 4, 8], [1, 4, 8]), opset=10)
doubled = reals([1, 1.5, 2, 3, 4, 6, 8, 8])
check_node("Upsample", [row, reals(1, 2)], doubled, opset=9, mode="linear")
check_node("Upsample", [row], doubled, opset=7, mode="linear", scales=[1.0, 2.0])
check_node("Upsample", [image], image.repeat(2, 3), opset=1, height_scale=1.0, width_scale=2.0)
check_node("Resize", [row, reals(), reals(), ints(1, 2)], reals([1.5, 6]), opset=11, mode="linear")
check_node(
    "Resize",
    [row, None, None, ints(2)],
    reals([(3 * 1 + 3 * 2 + 4) / 7, (2 + 3 * 4 + 3 * 8) / 7]),
    mode="linear",
    axes=[-1],
    antialias=1,
    exclude_outside=1,
)
check_node(
    "Resize", [np.uint8([0, 255]), None, reals(2)], np.uint8([0, 64, 191, 255]), mode="linear"
)
check_node(
    "Resize",
    [reals(1, np.nan, 3), None, None, ints(2)],
    reals(1, 3),
    mode="linear",
    coordinate_transformation_mode="align_corners",
)
refuses("Resize", [row], "needs either 'scales' or 'sizes'")
refuses("Resize", [row, None, reals(2)], "'scales' has 1 entries, but should have 2")
refuses("Resize", [row, None, reals(1, -2)], "a scale must lie in")
refuses("Upsample", [row, reals(1, 0.5)], "no scale may be below 1", opset=9)

# The product of a size and a scale is rounded to f32, whenever the size is known.
resize = node("Resize", ["x", "", "scales"], ["y"])
for scale in 0.7, 1 / 3:
    save(build([resize], {"x": declare("x", ["n"])}, ["y"], {"scales": reals(scale)}))
    call("gk-translate", "--import-onnx", "m.onnx", "-o", "m.mlir")
    for size in 10, 90:
        for path in "m.onnx", "m.mlir":
            y = run(path, {"x": normal(size)}, ["y"])["y"]
            assert len(y) == int(np.float32(size) * np.float32(scale)), (scale, size, len(y))

x, w = reals([[1, 10]]), reals([[1, 2, 3]])
check_node("ConvTranspose", [x, w, reals(1)], reals([[2, 3, 14, 21, 31]]), strides=[2])
check_node("ConvTranspose", [x, w], reals([[1, 2, 13, 20]]), strides=[2], auto_pad="SAME_UPPER")
check_node("ConvTranspose", [x, w], reals([[2, 13, 20, 30]]), strides=[2], output_shape=[4])
check_node("ConvTranspose", [x, w], reals([[1, 2, 13, 20, 30, 0]]), strides=[2], output_shape=[6])
check_node(
    "ConvTranspose",
    [x, w],
    reals([[3, 10, 20, 30, 0]]),
    strides=[3],
    pads=[2, 0],
    output_padding=[1],
)
refuses("ConvTranspose", [x, w], "'pads' contradicts", auto_pad="VALID", pads=[1, 0])
refuses("ConvTranspose", [x, w], "'pads' must not be negative", pads=[-1, 0])

# Compiled, with dynamic sizes. Each of the two windows takes another expander.
for window in 3, 4:
    x, w = normal(2, 3, 19), normal(3, 2, window)
    whole = np.zeros((2, 2, 36 + window))
    for k in range(window):
        whole[..., k : k + 37 : 2] += np.einsum("ncp,co->nop", x, w[..., k])
    layer = node("ConvTranspose", ["x", "w"], ["y"], strides=[2], pads=[1, 1])
    save(build([layer], {"x": declare("x", ["n", 3, "length"])}, ["y"], {"w": w}))
    call("gk-translate", "--import-onnx", "m.onnx", "-o", "m.mlir")
    compare(run("m.mlir", {"x": x}, ["y"]), {"y": narrow(whole[..., 1:-1])})

grid = reals([[[-0.5, -0.75], [1, 1]]])
check_node("GridSample", [image, grid], reals([[[0.5, 15 / 4]]]), mode="bilinear")
check_node("GridSample", [image, grid], reals([[[0.5, 15]]]), padding_mode="border", opset=20)
shear = reals([[1, 2, 3], [0, 1, 0]])
check_node("AffineGrid", [shear, ints(1, 9, 1, 2)], reals([[[2.5, 0], [3.5, 0]]]), opset=20)

box = reals([0, 0, 2, 2])
check_node("RoiAlign", [image, box, ints(0)], reals([[[2.5]]]))
check_node("RoiAlign", [image, box, ints(0)], reals([[[5]]]), opset=10)
check_node("MaxRoiPool", [image, reals([0, 1, 0, 6, 1])], reals([[[7, 0]]]), pooled_shape=[1, 2])
refuses("RoiAlign", [image, box, ints(1)], "an index is outside the size: 1 and 1")

pooled, places = reals([[5, 6]]), ints([[1, 2]])
check_node("MaxUnpool", [pooled, places], reals([[0, 5, 6, 0]]), kernel_shape=[2], strides=[2])
refuses("MaxUnpool", [pooled, places], "outside the size: 2 and 2", kernel_shape=[1])
check_node("Col2Im", [reals([[1, 2], [10, 20]]), ints(1, 3), ints(1, 2)], reals([[[1, 12, 20]]]))
check_node("CenterCropPad", [ten, ints(3)], reals(3, 4, 5))
check_node("CenterCropPad", [row, ints(7)], reals([0, 1, 2, 4, 8, 0, 0]), axes=[-1])
check_node("GlobalLpPool", [reals([[3, -4]])], reals([[5]]))
offsets, mask = reals([[0.5, 0, -2.5, 0.75]]), reals([[1, 2, 1, 1]])
check_node(
    "DeformConv",
    [row[None], reals([[2]]), offsets, None, mask],
    reals([[3, 8, 1, 4]]),
    opset=19,
)
