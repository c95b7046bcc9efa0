# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Integer layers are exact with every dot product, also at the ends of their types."""

import itertools

import numpy as np
from driver import call, random, run
from machines import list_processors, print_plan, run_on
from models import build, declare, node, save
from onnx import numpy_helper

MICROKERNELS = {
    "haswell": "avx2_pairs",
    "alderlake": "avx_vnni",
    "skylake-avx512": "avx512_pairs",
    "cascadelake": "avx512_vnni",
    "neoverse-n1": "neon_sdot",
    "neoverse-v1": "neon_usdot",
}


def draw(element, *shape):
    """Most numbers are extremes, on which a saturating instruction goes wrong."""
    limits = np.iinfo(element)
    any_byte = random.integers(limits.min, limits.max, shape, element, endpoint=True)
    extremes = random.choice([limits.min, limits.max, limits.max], shape).astype(element)
    return np.where(random.random(shape) < 0.7, extremes, any_byte)


def check(cpu, nodes, inputs, weights, dynamic=False):
    """Gives the plan."""
    declared = dict(inputs)
    if dynamic:
        element = numpy_helper.from_array(inputs["a"]).data_type
        declared["a"] = declare("a", ["n", *inputs["a"].shape[1:]], element)
    call(
        "gk-translate",
        "--import-onnx",
        save(build(nodes, declared, ["y"], weights)),
        "-o",
        "m.mlir",
    )
    want = run("m.mlir", inputs, ["y"], "--interpret")["y"]
    np.testing.assert_array_equal(run_on(cpu, "m.mlir", inputs, "y", want), want, err_msg=cpu)
    return print_plan(cpu, "m.mlir")


def check_products(cpu, cases):
    product = [node("MatMulInteger", ["a", "b", "p", "q"], ["y"])]
    turned = [node("Transpose", ["t"], ["b"]), *product]
    for (left, right), (rows, terms, columns), kind in cases:
        a, b = draw(left, rows, terms), draw(right, terms, columns)
        zeros = {"p": draw(left), "q": draw(right, columns)}
        if kind == "turned":
            plan = check(cpu, turned, {"a": a, "t": b.T.copy()}, zeros)
        elif kind == "computed":
            plan = check(cpu, product, {"a": a, "b": b}, zeros)
        else:
            plan = check(cpu, product, {"a": a}, {"b": b, **zeros}, kind == "dynamic")
        if terms % 4 == 0 and cpu in MICROKERNELS:
            assert f"microkernel = {MICROKERNELS[cpu]}," in plan, (cpu, kind, plan)


def check_convolution(cpu, channels, size, groups):
    nodes = [
        node("ConvInteger", ["a", "w", "p"], ["sums"], pads=[size // 2] * 4, strides=[2, 1]),
        node("Cast", ["sums"], ["bytes"], to=2),
        node("ConvInteger", ["bytes", "v", "p"], ["y"], pads=[1] * 4, group=groups),
    ]
    weights = {
        "w": draw(np.int8, 40, channels, size, size),
        "v": draw(np.int8, 40, 40 // groups, 3, 3),
        "p": draw(np.uint8),
    }
    check(cpu, nodes, {"a": draw(np.uint8, 2, channels, 9, 11)}, weights)


signs = itertools.cycle(itertools.product([np.uint8, np.int8], repeat=2))
kinds = [
    ((23, 1600, 83), "stored"),
    ((1, 64, 48), "dynamic"),
    ((37, 36, 70), "computed"),
    ((29, 72, 45), "turned"),
    ((9, 34, 20), "stored"),
]
convolutions = itertools.cycle([(3, 7, 1), (3, 3, 40), (12, 1, 2), (9, 3, 1)])
for processor in list_processors():
    check_products(processor, [(next(signs), *kind) for kind in kinds])
    check_convolution(processor, *next(convolutions))
