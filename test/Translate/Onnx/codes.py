# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Packed numbers, and the element types of 8 bits or fewer."""

import re

import numpy as np
from driver import call, normal, random, refusal, run
from models import build, declare, node, refuse_node, run_node, save
from numpy.testing import assert_array_equal
from onnx import TensorProto

E4M3, E5M2, E5M2_UZ, UINT4, INT4, E2M1, E8M0, INT2 = 17, 19, 20, 21, 22, 23, 24, 26

# The standard's own examples.
assert_array_equal(run_node("Pack", [np.uint8(range(8))], bits=3)[0], [136, 198, 250])
assert_array_equal(
    run_node("Unpack", [np.uint8([7]), np.int64(2)], radix=3, group_size=5)[0], [1, 2]
)
# A group of 62 bits spans up to nine bytes.
codes, packing = (
    random.integers(0, 3, (200, 2), np.uint8),
    {"radix": 3, "group_size": 39, "axis": 0},
)
(words,) = run_node("Pack", [codes], dynamic=[0], **packing)
assert_array_equal(run_node("Unpack", [words, np.int64(200)], **packing)[0], codes)
assert_array_equal(run_node("BitCast", [np.int16([-1, 2])], to=TensorProto.UINT16)[0], [65535, 2])
assert_array_equal(run_node("BitCast", [np.float16([-2])], to=TensorProto.UINT16)[0], [0xC000])

block = np.uint8([*np.float16([-0.5]).view(np.uint8), *range(0xF0, 0x100)])
(y,) = run_node("DequantizePacked", [block], format="gguf:q4_0", shape=[32])
assert_array_equal(y, np.float32([*range(-8, 8), *[7] * 16]) * -0.5)

# Compiled code and the interpreter decode every format alike, whatever the bytes.
formats = """
    q1_0 128 18 q2_0 64 18 q4_0 32 18 q4_1 32 20 q5_0 32 22 q5_1 32 24 q8_0 32 34 q8_1 32 36
    q2_k 256 84 q3_k 256 110 q4_k 256 144 q5_k 256 176 q6_k 256 210 q8_k 256 292 iq4_nl 32 18
    iq4_xs 256 136 tq1_0 256 54 tq2_0 256 66 mxfp4 32 17 nvfp4 64 36"""
nodes, inputs = [], {}
for name, elements, size in re.findall(r"(\w+) (\d+) (\d+)", formats):
    inputs[name] = random.integers(0, 256, 40 * int(size), np.uint8)
    shape = [40, int(elements)]
    nodes.append(
        node("DequantizePacked", [name], [f"{name}.y"], format=f"gguf:{name}", shape=shape)
    )
outputs = [f"{name}.y" for name in inputs]
path = save(build(nodes, inputs, outputs))
want = run(path, inputs, outputs, "--interpret", "--no-optimize")
for name, y in run(path, inputs, outputs).items():
    assert_array_equal(y, want[name], name)


def build_narrow(nodes, inputs, outputs, narrow, weights=None):
    """`narrow` has the type, the shape and the bytes of some more initializers."""
    model = build(nodes, inputs, outputs, weights, opset=25)
    for name, (code, shape, data) in narrow.items():
        model.graph.initializer.add(name=name, data_type=code, dims=shape, raw_data=bytes(data))
    return save(model)


stored = {
    INT4: ([0x8F, 0x07], [-1, -8, 7]),
    UINT4: ([0x8F, 0x07], [15, 8, 7]),
    INT2: ([0b011011], [-1, -2, 1]),
    E2M1: ([0x1F, 0x05], [-6, 0.5, 3]),
    E4M3: ([0x7E, 0x81, 0x7F], [448, -(2**-9), np.nan]),
    E5M2: ([0x7C, 0x3D, 0x01], [np.inf, 1.25, 2**-16]),
    E8M0: ([0, 128, 255], [2**-127, 2, np.nan]),
}
nodes = [node("Cast", [f"w{code}"], [str(code)], to=TensorProto.FLOAT) for code in stored]
narrow = {f"w{code}": (code, [3], data) for code, (data, _) in stored.items()}
outputs = [*map(str, stored)]
for code, y in run(build_narrow(nodes, {}, outputs, narrow), {}, outputs).items():
    assert_array_equal(y, stored[int(code)][1])


def quantize_and_back(x, code, **attributes):
    """The zero point's type, which says what to round to, survives a reshape."""
    nodes = [
        node("Squeeze", ["stored"], ["zero"]),
        node("QuantizeLinear", ["x", "scale", "zero"], ["q"], **attributes),
        node("DequantizeLinear", ["q", "scale", "zero"], ["y"]),
    ]
    inputs, weights = {"x": np.float32(x) * 2}, {"scale": np.array(2, np.float32)}
    path = build_narrow(nodes, inputs, ["y"], {"stored": (code, [1], [0])}, weights)
    return run(path, inputs, ["y"])["y"] / 2


assert_array_equal(quantize_and_back([2.5, 9, -9], INT4), [2, 7, -8])
assert_array_equal(quantize_and_back([17, 19, 2**-10, 1e9], E4M3), [16, 20, 0, 448])
assert_array_equal(quantize_and_back([464, 465], E4M3, saturate=0), [448, np.nan])
assert_array_equal(quantize_and_back([5e4, -np.inf, 2**-17], E5M2_UZ), [49152, -57344, 2**-17])

# A weight keeps its size.
data = random.integers(0, 256, 128 * 48, np.uint8)
x, weights = {"x": normal(8, 128)}, {"scale": normal(4, 96)}
nodes = [
    node("DequantizeLinear", ["q", "scale"], ["w"], axis=0, block_size=32),
    node("MatMul", ["x", "w"], ["y"]),
]
for code, count in (E4M3, 2), (E2M1, 1), (INT4, 1):
    path = build_narrow(nodes, x, ["y"], {"q": (code, [128, 96], data.repeat(count))}, weights)
    types = re.findall(
        r"gk\.constant dense(?!<\d).* : tensor<([\dx]+)x(\w+)>",
        call("gk-run", path, "--emit=packed"),
    )
    sizes = [(np.prod([*map(int, shape.split("x"))]), element) for shape, element in types]
    kept = (data.size // 4, "i32") if code == INT4 else (count * data.size, "ui8")
    assert [size for size in sizes if size[0] > 1024] == [kept], sizes
q = (np.stack([data & 15, data >> 4], 1).reshape(128, 96) ^ 8) - 8.0
want = x["x"] @ (q * weights["scale"].repeat(32, 0))
np.testing.assert_allclose(run(path, x, ["y"])["y"], want, 0, 1e-4)

path = save(build([node("Cast", ["x"], ["y"], to=INT4)], x, [declare("y", None, INT4)]))
assert "output 'y': element type INT4 is supported only within a model" in refusal("gk-run", path)
path = build_narrow(nodes, x, ["y"], {"q": (INT4, [128, 96], [0])}, weights)
assert "needs 6144 bytes, but its data has 1" in refusal("gk-run", path)
refuse_node("Cast", [normal(2)], "FLOAT8E8M0 is supported only in an initializer", to=E8M0)
refuse_node("Pack", [block], "radix^group in [2, 2^63)", radix=2, group_size=63)
refuse_node("Pack", [block], "attribute 'radix' is unknown, or does not apply", bits=2, radix=4)
refuse_node("Unpack", [block, np.int64(3)], "3 codes take 2 words, but the input has 18", bits=4)
refuse_node("DequantizePacked", [block], "'gguf:iq1_s' is not supported", format="gguf:iq1_s")
refuse_node("DequantizePacked", [block], "should have (36)", format="gguf:q4_0", shape=[64])
refuse_node("BitCast", [normal(2)], "differ in width", to=TensorProto.INT64)
