"""Decides whether a contestant's results are those of eager PyTorch."""

from pathlib import Path
from typing import Any

import numpy

from gk_bench.models.agreement import find_difference
from gk_bench.programs import Failure

# Of a gradient's norm. One rounding can switch a ReLU, or move the maximum of a pool: in ResNet-18,
# eager PyTorch's own gradients in f32 are 0.7% from those in f64.
GRADIENT_TOLERANCE = 0.02


def is_near(actual: Any, expected: Any) -> bool:
    allowed = GRADIENT_TOLERANCE * numpy.linalg.norm(expected)
    return bool(actual.shape == expected.shape and numpy.linalg.norm(actual - expected) <= allowed)


def check(contestant: str, results: Path, reference: Path) -> None:
    with numpy.load(results) as actual, numpy.load(reference) as expected:
        for name in expected:
            ours, theirs = actual[name], expected[name]
            difference = find_difference(ours, theirs, quantised=False)
            if difference and not (name.startswith("gradient") and is_near(ours, theirs)):
                raise Failure(f"{contestant}'s '{name}' is wrong: {difference}")
