"""A Python number that changes becomes an input, and still does as Python's numbers do."""

import fractions
import json
import math
import types

import graphkernel as gk
import numpy as np
import pytest
from snippets import ARRAYS, assert_alike

X, I, V = ARRAYS["x"], ARRAYS["i"], ARRAYS["v"]  # noqa: E741
RATES, STEPS = [0.1, 0.25, -3.0, 0.0, 1e30], [1, 3, 0, -2, 2]


def compare(function, array, numbers):
    compiled = gk.jit(function)
    for number in numbers * 2:
        assert_alike(compiled(array, number), function(array, number), repr(number))


def decay(x, step):
    rate = 0.1 * math.sqrt(1 - 0.999 ** abs(step)) / (1 + step * step)
    return x - rate * x, rate, step + 1


def write(x, step):
    y = x.copy()
    y[step] = step
    return y, x[:, step], np.roll(x, step), np.triu(x, step), np.full(2, step)


@pytest.mark.parametrize(
    ("function", "array", "numbers"),
    [
        (lambda x, r: (x * r, r - x, x > r, np.maximum(x, r), np.where(x > 0, x, r)), X, RATES),
        (lambda x, r: (x * r, np.clip(x, -abs(r), abs(r)), np.full_like(x, r / 1e29)), I, RATES),
        (
            lambda x, r: (x * np.float32(r), V * r, np.array([r, 1]), x + np.float32(np.tanh(r))),
            X,
            RATES,
        ),
        (
            lambda x, r: (isinstance(r, float), isinstance(r, int), r is None, round(r), -r),
            X,
            RATES,
        ),
        (lambda x, n: (x + n, x // (n + 5), x == n, (n << 70) + 1, x * (n * 10**30 % 7)), I, STEPS),
        (lambda x, n: x * n, X, [1j, 2j, 3 + 0j]),
        (lambda x, n: x < n, I.astype("i1"), [0, 1, 300, -300]),
        (lambda x, r: (abs(x) ** r, np.pad(x, 1, constant_values=r)), X, [1.5, 3.0, -1.0]),
        (lambda x, r: (np.linspace(0, r, 4), np.percentile(x, r)), ARRAYS["d"], [1.5, 30.0, 7.0]),
        (decay, X, STEPS),
        (write, X, [1, 2, 0, -2]),
    ],
)
def test_the_second_value_is_the_last_trace(function, array, numbers, traces):
    compare(function, array, numbers)
    assert len(traces) == 2


def careful(x, n):
    try:
        return x * (1 / n)
    except ZeroDivisionError:
        return x


@pytest.mark.parametrize(
    "function",
    [
        lambda x, n: (x[:n], x.sum(n % 2 - 1), np.zeros(abs(n)), [x] * n, [x for _ in range(n)]),
        lambda x, n: x * n if n > 0 else -x,
        lambda x, n: (x if n else -x, max(n, 1), n in (1, 2), n in {0, 3}, {1: 5}.get(n)),
        lambda x, n: (f"{n:03}", str(n), "%d %s" % (n, n), int(n), float(n), n.bit_length()),  # noqa: UP031
        lambda x, n: (x * 2**n, 2**n, (n - 0.5) ** 0.5, divmod(n, 2), x**n),
        lambda x, n: x * (type(n) is int),
        lambda x, n: (json.dumps(n), float(fractions.Fraction(1, 3) * n), np.arange(n).tolist()),
        lambda x, n: (np.arange(3) * n).tolist(),
        lambda x, n: list({n: 1}),
        careful,
    ],
)
def test_a_number_whose_value_matters(function):
    compare(function, V, STEPS)


def test_a_condition_costs_a_trace_for_each_outcome(traces):
    compare(lambda x, n: x * n if n > 5 else x - n, V, list(range(12)))
    assert len(traces) == 3


def test_numbers_within_containers_and_keywords(traces):
    def function(x, options, *, shift):
        return x * options["rate"] ** options["powers"][0] + shift

    compiled = gk.jit(function)
    for number in 1.0, 2.0, 3.0:
        options = {"rate": number, "powers": [2]}
        assert_alike(compiled(V, options, shift=-number), function(V, options, shift=-number))
    assert len(traces) == 2


@pytest.mark.parametrize(
    ("function", "bad", "error"),
    [
        (lambda x, n: (1 / n, x)[1], 0, ZeroDivisionError),
        (lambda x, n: x * math.log(n), -1, ValueError),
        (lambda x, n: x * 10.0**n, 400, OverflowError),
        (lambda x, n: x.astype("u1") + n, 256, gk.Error),
        (lambda x, n: x[n], 4, IndexError),
    ],
)
def test_a_bad_value_raises(function, bad, error):
    compiled, x = gk.jit(function), abs(V)
    compiled(x, 1)
    compiled(x, 2)
    with pytest.raises(error):
        compiled(x, bad)
    assert_alike(compiled(x, 3), function(x, 3))


def test_a_number_that_is_kept_is_a_real_one():
    state = types.SimpleNamespace(rate=1.5, calls=0)

    @gk.jit
    def function(x, rate):
        if rate != state.rate:
            state.rate, state.calls = rate, state.calls + 1
        return x * rate

    for calls, rate in enumerate([1.5, 2.5, 3.5]):
        assert_alike(function(V, rate), V * rate)
        assert (type(state.rate), state.rate, state.calls) == (float, rate, calls)


def test_compile_gives_a_model_of_the_arrays_alone():
    function = gk.jit(lambda x, rate: x * rate)
    for rate in 1.0, 2.0, 3.0:
        function(V, rate)
        assert_alike(function.compile(V, rate)(V), V * rate)


def test_the_exponent_of_a_square_stays_a_constant(monkeypatch):
    models, compile_graph = [], gk._jit.compile_graph
    monkeypatch.setattr(
        gk._jit, "compile_graph", lambda *args: models.append(compile_graph(*args)) or models[-1]
    )
    compare(lambda x, power: x**power, V, [3, 4, 2])
    assert [len(model.inputs) for model in models] == [1, 2, 1]
