# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Weights in blocks stay packed, and give the product with the dequantised matrix."""

import itertools

import numpy as np
from driver import call, normal, positive, random
from machines import list_processors, print_plan, run_on
from models import build, declare, node, save
from onnx import TensorProto


def pack(codes, bits):
    count = 8 // bits
    codes = np.pad(codes, [(0, 0), (0, -codes.shape[1] % count)])
    return sum(codes[:, place::count] << place * bits for place in range(count))


def round_blocks(x, block):
    """What an accuracy level of 4 allows."""
    blocks = np.pad(x, [(0, 0), (0, -x.shape[1] % block)]).reshape(len(x), -1, block)
    scale = abs(blocks).max(axis=2, keepdims=True) / np.float32(127)
    return (np.round(blocks / scale) * scale.astype(float)).reshape(len(x), -1)[:, : x.shape[1]]


def check(cpu, model, x, rounded, matrix, bits):
    model.opset_import.add(domain="com.microsoft", version=1)
    call("gk-translate", "--import-onnx", save(model), "-o", "m.mlir")
    want = rounded @ matrix
    got = run_on(cpu, "m.mlir", {"x": x}, "y", want.astype(np.float32))
    assert np.all(abs(got - want) <= 1e-6 * (abs(rounded) @ abs(matrix))), cpu
    plan = print_plan(cpu, "m.mlir")
    assert plan.count("gk.block_matmul") == 1 and f" bits {max(bits, 4)} " in plan, plan
    assert "gk.shift" not in plan and "gk.transpose" not in plan, "the call repacks the weight"


def check_n_bits(cpu, shape, block, bits, level, has_zeros, is_dynamic):
    rows, terms, columns = shape
    count = -(-terms // block)
    codes = random.integers(0, 1 << bits, (columns, count * block), np.uint8)
    zeros = random.integers(0, 1 << bits, (columns, count), np.uint8)
    scales, x = positive(columns, count), normal(rows, terms)
    weights = {"b": pack(codes, bits).reshape(columns, count, -1), "s": scales}
    if has_zeros:
        weights["z"] = pack(zeros, bits)
    else:
        zeros[:] = 1 << bits - 1
    sizes = {"K": terms, "N": columns, "bits": bits, "block_size": block, "accuracy_level": level}
    product = node("MatMulNBits", ["x", *weights], ["y"], domain="com.microsoft", **sizes)
    inputs = {"x": declare("x", ["n" if is_dynamic else rows, terms])}
    matrix = (codes - zeros.repeat(block, 1).astype(float)) * scales.repeat(block, 1)
    rounded = round_blocks(x, block) if level == 4 and bits == 4 else x
    check(cpu, build([product], inputs, ["y"], weights), x, rounded, matrix.T[:terms], bits)


def check_dequantized(bits, block):
    """With a block of 0, each column has one scale."""
    terms, columns = 1100 if block else 4100, 40
    integers = random.integers(-(1 << bits - 1), 1 << bits - 1, (terms, columns), np.int8)
    integers[:, 0] &= (1 << bits - 1) - 1  # Terms of one sign drift the most.
    scales = positive(-(-terms // block), columns) if block else positive(columns)
    nodes = [
        node("DequantizeLinear", ["b", "s"], ["w"], axis=0 if block else 1, block_size=block),
        node("MatMul", ["x", "w"], ["y"]),
    ]
    x = normal(2, 3, terms)
    x[0] = abs(x[0])
    model = build(nodes, {"x": x}, ["y"], {"b": integers, "s": scales}, opset=21)
    if bits == 4:
        int4 = 22
        nibbles = pack(integers.view(np.uint8) & 15, 4).tobytes()
        stored = TensorProto(name="b", data_type=int4, dims=integers.shape, raw_data=nibbles)
        model.graph.initializer[0].CopyFrom(stored)
    matrix = integers * (scales.repeat(block, 0)[:terms] if block else scales).astype(float)
    check("native", model, x, x, matrix, bits)


shapes = itertools.cycle([(1, 96, 70), (19, 1500, 64), (7, 128, 33), (70, 64, 32)])
options = itertools.cycle(itertools.product([False, True], [32, 16, 128], [False, True]))
for processor in list_processors():
    for bits, level in (4, 4), (4, 0), (8, 4):
        is_dynamic, block, has_zeros = next(options)
        check_n_bits(processor, next(shapes), block, bits, level, has_zeros, is_dynamic)
check_n_bits("native", (3, 2048, 32), 1024, 4, 4, True, False)
check_n_bits("native", (3, 64, 32), 32, 2, 4, False, False)
for bits, block in (4, 32), (8, 64), (8, 0):
    check_dequantized(bits, block)
