"""Decides whether a whole model's result is right."""

from typing import Any

import numpy

# Wider than a kernel's, since the errors of many layers add up.
TOLERANCE, HALF_TOLERANCE = 1e-3, 2e-2
# One rounding can change a quantised value by a step, and later layers spread that.
QUANTISED_TOLERANCE = 0.15


def find_difference(actual: Any, expected: Any, quantised: bool) -> str | None:
    ours, theirs = (f"{array.dtype}{list(array.shape)}" for array in (actual, expected))
    if ours != theirs:
        return f"it is {ours}, not {theirs}"
    agrees = actual == expected
    if expected.dtype.kind == "f":
        rtol = HALF_TOLERANCE if expected.dtype == numpy.float16 else TOLERANCE
        actual, expected = actual.astype("float64"), expected.astype("float64")
        finite = numpy.isfinite(expected)
        magnitudes = numpy.abs(expected[finite & (expected != 0)])
        atol = rtol * numpy.median(magnitudes) if magnitudes.size else 0
        agrees = numpy.isclose(actual, expected, rtol=rtol, atol=atol, equal_nan=True)
        if quantised:
            error = numpy.linalg.norm(actual[finite] - expected[finite])
            if error <= QUANTISED_TOLERANCE * numpy.linalg.norm(magnitudes):
                agrees |= finite
    if agrees.all():
        return None
    first = numpy.unravel_index(agrees.argmin(), agrees.shape)
    count = f"{agrees.size - agrees.sum()} of {agrees.size} elements differ"
    return f"{count}, and {list(map(int, first))} is {actual[first]}, not {expected[first]}"
