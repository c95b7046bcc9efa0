"""Runs lines of NumPy code with and without jit, and compares all that they return and write."""

import ast
import math
import warnings

import graphkernel as gk
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(0)
ARRAYS = {
    "x": RANDOM.normal(size=(3, 4)).astype("f4"),
    "p": RANDOM.uniform(0.1, 0.9, (3, 4)).astype("f4"),
    "t": RANDOM.normal(size=(2, 3, 4)).astype("f4"),
    "a": RANDOM.normal(size=(3, 3)),
    "d": RANDOM.normal(size=9),
    "z": (RANDOM.normal(size=(3, 4)) + 1j * RANDOM.normal(size=(3, 4))).astype("c8"),
    "img": RANDOM.integers(0, 256, (6, 6), "u1"),
    "v": np.float32([0.5, -2, 3, 7]),
    "h": np.float16([0.5, -2, 3, 7]),
    "i": np.int32([[-7, 7, 0, 5], [1, 2, -3, 1], [4, 0, 6, -2]]),
    "k": np.int64([2, 0, 3, 3, 1, 0]),
    "mask": np.array([[1, 0, 0, 1], [0, 1, 1, 1], [0, 0, 1, 0]], bool),
    "odd": np.float32([-np.inf, -2.5, -0.0, 0, 0.5, 27, np.inf, np.nan]),
    "holes": np.float32([[1, np.nan, 3, -1], [np.nan, np.nan, 2, 0], [5, 4, 8, 2]]),
}
# A few units in the last place, for the sums of small arrays.
TOLERANCES = {"float16": 1e-3, "float32": 2e-6, "float64": 1e-13}


def parse(line):
    """A function that returns the line's last expression, and the names of its arrays."""
    tree = ast.parse(line)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    names = [name for name in ARRAYS if name in used]
    *steps, last = map(ast.unparse, tree.body)
    steps.append(f"return {last}" if isinstance(tree.body[-1], ast.Expr) else last)
    space = {"np": np, "math": math, "__name__": "snippet"}
    exec(compile(f"def run({', '.join(names)}): {'; '.join(steps)}", "snippet", "exec"), space)
    return space["run"], names


def assert_alike(result, expected, label=""):
    if isinstance(expected, list | tuple):
        assert len(result) == len(expected), label
        for place, pair in enumerate(zip(result, expected)):
            assert_alike(*pair, f"{label} [{place}]")
    elif isinstance(expected, np.ndarray | np.generic | float):
        assert type(expected) is not float or type(result) is float, label
        result, expected = np.asarray(result), np.asarray(expected)
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype), label
        if tolerance := TOLERANCES.get(expected.real.dtype.name):
            assert_allclose(result, expected, tolerance, tolerance, err_msg=label)
        else:
            assert_array_equal(result, expected, err_msg=label)
    else:
        assert (type(result), result) == (type(expected), expected), label


def run_both(lines, **options):
    """For each line, its result and its arrays under jit, and the same without."""
    functions, names = zip(*map(parse, lines))

    def run_all(arguments):
        return [function(*arrays) for function, arrays in zip(functions, arguments)]

    outcomes = []
    for runner in run_all, gk.jit(run_all, **options):
        arguments = [[ARRAYS[name].copy() for name in each] for each in names]
        with warnings.catch_warnings(action="ignore"):
            outcomes.append(list(zip(runner(arguments), arguments)))
    return list(zip(*reversed(outcomes)))


def check(lines, **options):
    for line, (result, expected) in zip(lines, run_both(lines, **options)):
        assert_alike(result, expected, line)


def read_sections(path):
    sections = {}
    for line in path.read_text().splitlines():
        if line[:1] + line[-1:] == "[]" and line[1:-1].replace(" ", "").isalpha():
            lines = sections[line[1:-1]] = []
        elif line[:1] not in "#" and (np.__version__ >= "2" or not line.endswith("# 2")):
            lines.append(line)
    return sections
