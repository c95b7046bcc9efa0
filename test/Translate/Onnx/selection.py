# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""The ops that choose elements by their values."""

import numpy as np
from driver import normal, random
from models import ints, refuse_node, run_node
from numpy.testing import assert_array_equal

x = random.integers(-3, 4, (40, 3)).astype(np.float32)


def check(op_type, operands, *expected, **options):
    results = run_node(op_type, operands, count=len(expected), **options)
    for result, want in zip(results, expected, strict=True):
        assert result.shape == np.shape(want), (op_type, result, want)
        assert_array_equal(result, want)


order = np.argsort(-x, 0, kind="stable")[:7]
check("TopK", [x, ints(7)], np.take_along_axis(x, order, 0), order, axis=0, dynamic=[0, 1])
check("TopK", [x], x.max(1, keepdims=True), x.argmax(1)[:, None], k=1, opset=9)
check("TopK", [x, ints(1)], x.min(1, keepdims=True), x.argmin(1)[:, None], largest=0, sorted=0)
refuse_node("TopK", [x, ints(4)], "asks for 4 elements, but the axis has only 3", count=2)

check("NonZero", [x], np.nonzero(x), dynamic=[0])
check("NonZero", [x * 0], np.zeros((2, 0)))
check("Compress", [x, np.array([False, True])], x[:, 1:2], axis=-1)
check("Compress", [x, x.ravel() > 0], x[x > 0], dynamic=[0, 1])

values, first, inverse, counts = np.unique(x[:, :2], True, True, True, axis=0)
check("Unique", [x[:, :2].copy()], values, first, inverse.ravel(), counts, axis=0, dynamic=[0])
mixed = np.float32([[2, np.nan, 0], [-0.0, np.nan, 2]])
check("Unique", [mixed], [2, np.nan, 0], [0, 1, 2], [0, 1, 2, 2, 1, 0], [2, 2, 2], sorted=0)


def suppress(boxes, scores, limit, threshold, least_score):
    """For boxes that are a centre and two sizes."""
    low, high = boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2
    areas, chosen = boxes[:, 2:].prod(1), []
    for box in np.argsort(-scores):
        sides = np.minimum(high[box], high[chosen]) - np.maximum(low[box], low[chosen])
        shared = sides.clip(0).prod(1)
        overlaps = shared / (areas[box] + areas[chosen] - shared) > threshold
        chosen += [box] if scores[box] > least_score and not overlaps.any() else []
    return chosen[:limit]


boxes, scores = random.uniform(1, 4, (2, 60, 4)).astype(np.float32), normal(2, 3, 60)
scores[1, 1] = -1
# The best boxes of one class are all alike, so the others that it needs come late.
boxes[0, :20], scores[0, 0, :20] = boxes[0, 0], 9 + scores[0, 0, :20]
for limit in 4, 2**63 - 1:
    rows = [
        (image, kind, box)
        for image, kind in np.ndindex(2, 3)
        for box in suppress(boxes[image], scores[image, kind], limit, 0.25, 0)
    ]
    operands = [boxes, scores, ints(limit), np.float32([0.25]), np.float32([0])]
    check("NonMaxSuppression", operands, rows, center_point_box=1, dynamic=range(5 * (limit > 4)))
check("NonMaxSuppression", [boxes, scores], np.zeros((0, 3)))
refuse_node("NonMaxSuppression", [boxes, scores], "must be 0 or 1", center_point_box=2)
