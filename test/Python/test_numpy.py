"""NumPy's own functions, methods and indices give under jit what they give without."""

import math
import threading
import types
from pathlib import Path

import graphkernel as gk
import numpy as np
import pytest
import snippets
from numpy.testing import assert_array_equal
from snippets import ARRAYS, assert_alike

SECTIONS = snippets.read_sections(Path(__file__).parent / "Inputs/snippets.txt")
X, V = ARRAYS["x"], ARRAYS["v"]


@pytest.mark.parametrize("name", SECTIONS)
def test_snippets(name):
    snippets.check(SECTIONS[name])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x[x > 9].max(), "an empty axis has no max"),
        (lambda x: x[x > 9][0], "reshape"),
        (lambda x: x.__setitem__(x > 0, x[0]), "broadcast"),
        (lambda x: 1 / x[x > 9].size, "division by zero"),
        (lambda x: x.size ** (x[x < 9].size * 2), "the integer is too large"),
        (lambda x: math.sqrt(x.min()), "outside the domain"),
        (lambda x: np.linalg.inv(x[:, :3] * 0), "the matrix is singular"),
        (lambda x: np.polyfit(x[0], x[1], 4), "(poorly conditioned|singular)"),
        (lambda x: np.bincount(x.astype(int).ravel()), "it is negative"),
    ],
)
def test_a_call_fails_at_the_users_line_where_numpy_raises(function, message):
    place = f"test_numpy.py:{function.__code__.co_firstlineno}:"
    with pytest.raises(gk.Error, match=f"{place}.*{message}"):
        gk.jit(function)(X.copy())


def test_a_refusal_that_the_function_catches_still_fails_the_trace():
    def function(x):
        try:
            return np.linalg.pinv(x)
        except Exception:
            return x.T

    with pytest.raises(gk.Error, match="numpy.linalg.pinv cannot be traced"):
        gk.jit(function)(X)


def test_a_write_through_a_reshape_needs_a_row_major_argument():
    function = gk.jit(lambda x: x.reshape(-1).fill(1))
    x = X.copy()
    function(x)
    assert_array_equal(x, 1)
    with pytest.raises(gk.Error, match="'x' is not row-major"):
        function(np.asfortranarray(X))


def test_new_arrays_stay_numpys_own_unless_a_tensor_is_written_into_one():
    def function(x):
        table = np.zeros(2)
        return x * table.tolist()[0] if type(table) is np.ndarray else None

    assert_array_equal(gk.jit(function)(V), V * 0)


def test_a_second_attempt_does_not_repeat_effects():
    def make():
        state = types.SimpleNamespace(calls=0, total=np.zeros(1), random=np.random.default_rng(0))

        def function(x):
            state.calls += 1
            state.total += 1
            out = np.zeros(4)
            out[:] = x + state.random.normal(size=4)
            return out, state.calls, state.total.copy()

        return function

    assert_alike(gk.jit(make())(V), make()(V))
    numbers = iter(range(9))
    with pytest.raises(gk.Error, match="has no value yet"):
        gk.jit(lambda x: np.full(4, next(numbers)).__setitem__(..., x))(V)
    assert next(numbers) == 1


def test_numpy_is_unchanged_for_all_but_the_traced_calls():
    seen, original = [], np.asarray

    def function(x):
        thread = threading.Thread(target=lambda: seen.append(type(np.zeros(1))))
        thread.start()
        thread.join()
        return np.asarray(x), np.asarray is original, {original: True}[np.asarray]

    assert_alike(gk.jit(function)(V), (V, True, True))
    assert seen == [np.ndarray] and type(np) is type(math) is types.ModuleType


# Dynamic sizes.


def pool(x, weight):
    rows = x.shape[0]
    y = np.zeros((rows + 1, x.shape[1]), x.dtype)
    y[1:] = x @ weight / rows**0.5
    y[-1] *= 2
    halves = x[: rows // 2].sum(0), x[rows // 2 :: 2], x[::-1], x[-2:], np.roll(x, 1, 0)
    shapes = x.reshape(-1, 2), x.T.ravel(), np.concatenate([x, x]), x.reshape(rows, -1)
    moments = x.mean(0), x.var(), np.median(x, 0), x.argmax(0), np.cumsum(x, 0), np.sort(x, 0)
    numbers = x.shape, rows % 2, (rows - 4) // 3, rows / 2, rows > 2, math.log(rows)
    return y, halves, shapes, moments, numbers, x[np.arange(rows), x.argmax(1)], x[x > 0]


def test_one_trace_serves_all_sizes_of_a_dynamic_axis(traces):
    function, weight = gk.jit(pool, dynamic={"x": 0}), np.float32(np.arange(16).reshape(4, 4) / 9)
    for rows in 3, 1, 6:
        x = np.random.default_rng(rows).normal(size=(rows, 4)).astype("f4")
        assert_alike(function(x, weight), pool(x, weight))
        assert_alike(function(x, weight=weight)[0], pool(x, weight)[0])
    assert len(traces) == 2  # The second is for the keyword.
    assert function.compile(X, weight).inputs[0].shape == (None, 4)


def test_dynamic_sizes_broadcast_and_are_written():
    function = gk.jit(lambda pair: pair[0].__iadd__(pair[1]), dynamic={"pair": (0, -1)})
    for other in X, X[:1], X[:, :1]:
        x = X.copy()
        assert function([x, other]) is x
        assert_array_equal(x, X + other)
    with pytest.raises(gk.Error, match="test_numpy.py"):
        function([X.copy(), X[:2]])


def test_mistakes_in_dynamic():
    with pytest.raises(TypeError, match="'y' is declared dynamic, but is no parameter"):
        gk.jit(lambda x: x, dynamic={"y": 0})
    with pytest.raises(gk.Error, match="the dynamic axis 2 is not one of"):
        gk.jit(lambda x: x, dynamic={"x": 2})(X)
