"""Traced functions agree with NumPy on the same formula."""

import collections
import copy
import inspect
import operator
import re
from functools import partial
from pathlib import Path

import graphkernel as gk
import numpy as np
import pytest
from foreign import OnlyDLPack
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(2, 3, 4)).astype(np.float32)
V = np.float32([0.5, -2, 3, 7])
I = np.int32([[-7, 7, 0, 5]] * 3)  # noqa: E741
J = np.int32([[2], [-2], [3]])


def check(formulas, *arrays):
    """Each formula takes a module and the arrays. They compile as one graph, which is quicker."""
    results = gk.jit(lambda *tensors: [formula(gk, *tensors) for formula in formulas])(*arrays)
    for index, (formula, result) in enumerate(zip(formulas, results)):
        with np.errstate(all="ignore"):
            expected = np.asarray(formula(np, *arrays))
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype), index
        assert_allclose(result, expected, rtol=2e-6, atol=1e-6, err_msg=str(index))


ARITHMETIC = "add sub mul truediv floordiv mod lt le gt ge eq ne"


@pytest.mark.parametrize(
    ("names", "lhs", "rhs"),
    [
        (ARITHMETIC, X, V),
        (ARITHMETIC + " and_ or_ xor", I, J),
        (ARITHMETIC, I.astype(np.int8), V),
        ("lt le gt ge eq ne", I, abs(J).astype(np.uint8)),
        ("floordiv mod", np.float32([[1], [-1], [np.inf]]), np.float32([0, 0.1, np.inf, -np.inf])),
        ("lshift rshift pow", I, abs(J)),
        ("add mul and_ or_ xor", I > 0, J > 0),
    ],
)
def test_operators_broadcast_and_promote(names, lhs, rhs):
    functions = [getattr(operator, name) for name in names.split()]
    check([lambda _, x, y, f=f: f(x, y) for f in functions], lhs, rhs)


def test_numbers_and_arrays_as_operands():
    formulas = [
        lambda _, x, i: 1 - x / 3 + 2**x * -(x**2),
        lambda _, x, i: V * abs(x) + V,
        lambda _, x, i: i * 0.5,
        lambda _, x, i: 7 // (i + 10) + ~i,
        lambda _, x, i: (x > 0) + 1,
        lambda _, x, i: x * 2j,
        lambda _, x, i: i.astype(np.uint64) + (2**64 - 1 if np.__version__ >= "2" else 1),
        lambda m, x, i: m.where(x > 0, x, -np.inf),
        lambda m, x, i: m.where(i, 1, 0),
        lambda m, x, i: m.maximum(x, 0) + m.minimum(V, x) + m.clip(x, -1, 0.5),
        lambda m, x, i: m.full((2, 3), 1.5, np.float32) + m.arange(3),
        lambda m, x, i: m.arange(0, 5, 1.5, dtype="i4") + m.arange(-1.5, 0.5, 0.5, dtype="i8"),
        lambda m, x, i: m.arange(7, -3, -4)
        + m.arange(0.5, 2, 0.5, dtype="f4")
        + m.arange(3, 1).sum(),
        lambda _, x, i: (x > V) ^ (np.float32(2) >= x) ^ (J & i == 0),
    ]
    check(formulas, X, I)


@pytest.mark.parametrize("name", ["sum", "prod", "max", "min", "mean"])
def test_reductions(name):
    formulas = [
        lambda m, *x, which=which, axis=axis, keep=keep: getattr(m, name)(
            x[which], axis, keepdims=keep
        )
        for which, axis, keep in [
            (0, None, False),
            (0, -1, True),
            (0, (2, 0), False),
            (0, (), False),
        ]
        + [(1, 0, False), (2, None, True)]
    ]
    check(formulas, X, I, X > 0)


def test_shapes():
    formulas = [
        lambda m, x: m.expand_dims(x, -1),
        lambda m, x: m.expand_dims(x, (3, 0, -1)),
        lambda m, x: m.squeeze(x[:1, :, :1]),
        lambda m, x: m.squeeze(x[:1, :, :1], -1),
        lambda m, x: m.transpose(x, (1, -1, 0)),
        lambda m, x: x.T.reshape(-1, 6).transpose(1, 0).reshape((4, 6)),
        lambda m, x: m.broadcast_to(x[:, :1], (5, 2, 3, 4)),
        lambda m, x: m.concatenate([x, x[:, :1].astype(float)], 1),
        lambda m, x: m.stack(list(x), -1),
        lambda m, x: m.argmax(x),
        lambda m, x: m.argmin(x, 1, keepdims=True),
        lambda m, x: m.sort(x, 1) + m.sort(x)[::-1],
        lambda m, x: m.argsort(x, None),
        lambda m, x: m.cumsum(x, axis=1),
        lambda m, x: x @ V + V[:3] @ x @ V @ V[:2],
        lambda m, x: x @ x[0].T,
        lambda m, x: m.einsum("bij, bkj -> ik", x, x),
    ]
    check(formulas, X)


def test_indexing():
    s, rows = np.s_, np.array([[2, -1], [0, 0]])
    keys = [1, -1, s[:, -2, 1], s[..., ::-1], s[:, 5:], s[None, :, None, 1:, -1], s[:, 2:-9:-2]]
    keys += [(), s[:, rows], s[None, ..., [3, 1]], s[np.int64(1), : 10**30]]
    check([lambda _, x, key=key: x[key] for key in keys], X)


def test_composites():
    @gk.jit
    def function(x, gamma):
        y, _, variance = gk.layer_norm(x, gamma, axis=-1, epsilon=0)
        pooled = gk.max_pool(x, 2, 2, 1, 0, 0, with_indices=True)
        return gk.softmax(x), y, variance, pooled[1], gk.split(x, 2, count=2)[1], gk.is_nan(x)

    weights, y, variance, places, half, is_nan = function(X, V)
    assert_allclose(weights, np.exp(X) / np.exp(X).sum(-1, keepdims=True), rtol=1e-5)
    assert_allclose(variance, X.var(-1, keepdims=True), rtol=1e-5)
    assert_allclose(y, (X - X.mean(-1, keepdims=True)) / variance**0.5 * V, rtol=1e-5, atol=1e-6)
    assert_array_equal(X.flat[places], X.reshape(2, 3, 2, 2).max(-1))
    assert_array_equal(half, X[..., 2:])
    assert is_nan.dtype == bool and not is_nan.any()


def test_it_traces_once_for_each_shape_and_type(traces):
    @gk.jit(threads=1)
    def scale(x, factor=1):
        return x * factor

    calls = [(X,), (V,), (I,), (I, 2), (I, 2.0), (V, 0.0), (V, -0.0), (V, float("nan"))]
    for args in calls * 2:
        result, expected = scale(*args), args[0] * (*args, 1)[1]
        assert (result.dtype, result.tobytes()) == (expected.dtype, expected.tobytes())
    assert_array_equal(scale(X + 1), X + 1)
    assert len(traces) == len(calls) - 2
    assert_array_equal(scale(factor=V, x=X), X * V)


def test_containers_methods_and_nesting():
    Pair = collections.namedtuple("Pair", "first second")

    class Layer:
        @gk.jit
        def apply(self, x, weights):
            return {"y": [double(x) * weights["w"].first], "same": Pair(x, x), "rank": x.ndim}

    double = gk.jit(lambda x: 2 * x)
    result = Layer().apply(X, {"w": Pair(V, None)})
    assert_array_equal(result["y"][0], 2 * X * V)
    assert_array_equal(result["same"].second, X)
    assert result["rank"] == 3
    assert len(Layer().apply.compile(X, {"w": Pair(V, None)}).inputs) == 2
    assert type(gk.jit(lambda x: (x,))(V)) is tuple


def test_updates_reach_the_argument():
    @gk.jit
    def step(weight, previous, gradient):
        previous[...] = weight
        weight -= 0.5 * gradient
        gradient = gradient * 2
        gradient += 1

    weight, previous, gradient = V.copy(), np.empty_like(V), V.copy()
    assert step(weight, previous, gradient) is None
    assert_array_equal([weight, previous, gradient], [V / 2, V, V])


def test_integers_compare_by_value():
    signed, unsigned = np.int64([-1, 2**53 + 1, 5]), np.uint64([2**64 - 1, 2**53, 5])
    results = gk.jit(lambda s, u: [s == u, s < u, u <= s, u > -1, s == 2**63])(signed, unsigned)
    assert_array_equal(results, [[0, 0, 1], [1, 0, 0], [0, 1, 1], [1, 1, 1], [0, 0, 0]])


def test_a_scalar_is_replaced_and_an_array_of_rank_0_updated():
    @gk.jit
    def step(x, count):
        total = before = x.sum()
        total += 1
        count += 1
        return total - before, count

    scalar, array = np.float32(1), np.ones((), np.float32)
    assert step(V, scalar) == step(V, array) == (1, 2)
    assert (scalar, array) == (1, 2)


def test_updates_that_would_be_lost_are_refused():
    for function, message in [
        (lambda x, _: V.copy().__iadd__(x), "cannot be written into an array"),
        (lambda x, state: state.update(w=x), "a dict that was passed cannot change"),
        (lambda x, _: collections.UserList([x]), "cannot return a UserList"),
    ]:
        with pytest.raises(gk.Error, match=message):
            gk.jit(function)(V, {"w": V})
    with pytest.raises(gk.Error, match="'x' overlaps 'y'"):
        gk.jit(lambda x, y: x.__iadd__(y))(*[V.copy()[::2]] * 2)


def test_any_dlpack_object_is_an_input():
    total = gk.jit(gk.sum)
    assert [total(OnlyDLPack(V[:count])) for count in (1, 2)] == [0.5, -1.5]


def test_a_type_equals_its_other_spellings():
    (dtype,) = gk.jit(lambda x: [x.dtype])(V)
    assert (
        "f4" == dtype == "float32" == dtype == np.float32 and dtype != np.float64 and dtype != "f64"
    )


def test_results_of_rank_0_are_scalars_or_arrays_as_in_numpy():
    def update(make):
        def function(m, x):
            alias = value = make(m, x)
            value += np.float32(1)
            return m.stack([value, alias, x])

        return function

    makers = [lambda m, x, name=name: getattr(m, name)(x) for name in "sum prod max mean".split()]
    makers += [lambda _, x: x.sum(), lambda _, x: x[()], lambda _, x: +x, lambda _, x: x[None][0]]
    makers += [lambda _, x: x.copy(), lambda _, x: x.astype("f4"), lambda m, x: m.where(x, x, x)]
    x = np.array(2, np.float32)
    check(list(map(update, makers)), x)
    assert x == 2


VIEWS = {
    "broadcast_to": lambda x: gk.broadcast_to(x, [2, 4]),
    "split": lambda x: gk.split(x, 0, count=2)[0],
    "real": lambda x: gk.real(x),
    "einsum": lambda x: gk.einsum("i->i", x),
}


@pytest.mark.parametrize("name", VIEWS)
def test_the_view_of_an_op_is_neither_stale_nor_written(name):
    def read(x):
        view = VIEWS[name](x)
        x += 1
        return view * 2

    def write(x):
        view = VIEWS[name](x)
        view += 1

    x = V.astype(np.complex64 if name == "real" else np.float32)
    for function, message in (read, "has since been updated"), (write, "a view cannot be updated"):
        with pytest.raises(gk.Error, match=message):
            gk.jit(function)(x)
    assert_array_equal(x, V)


def test_copies_do_not_follow_their_source():
    def function(m, x):
        x = x.copy()
        copies = [x[0], copy.copy(x[:1])[0], m.einsum("i->", x), m.full((), x[1])]
        x += 1
        return m.stack(copies)

    check([function], V)
    with pytest.raises(AttributeError):
        gk.jit(lambda x: setattr(x, "flat", 0))(V)


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_subclasses_with_other_operators_are_refused():
    class Tagged(np.ndarray):
        tag = "metres"

    assert_array_equal(gk.jit(lambda x: x * x)(V.view(Tagged)), V * V)
    square = X[0, :, :3]
    for odd in np.matrix(square), np.ma.masked_less(square, 0):
        for call in (
            partial(gk.jit(lambda x: x * x), odd),
            partial(gk.jit(partial(mul, odd)), square),
        ):
            with pytest.raises(gk.Error, match="whose operators are not those of an array"):
                call()


def mul(y, x):
    return x * y


@pytest.mark.parametrize("source", ["f2", "f4", "f8"])
def test_floats_wrap_into_narrow_and_unsigned_integers(source):
    x = np.array([-1, -2.5, -129, 0.9, 200, 300, 40000], source)
    names = "i1 u1 i2 u2 u4 u8".split()
    results = gk.jit(lambda x: list(map(x.astype, names)))(x)
    for name, result in zip(names, results):
        assert_array_equal(result, x.astype("i8").astype(name), strict=True)


def test_powers():
    check([lambda _, x: x**0.5], np.float32([-np.inf, 4]))
    assert_array_equal(gk.jit(operator.pow)(I, abs(J)), I ** abs(J))
    for exponent in J, -1:
        with pytest.raises(ValueError, match="an integer has no negative powers"):
            gk.jit(operator.pow)(I, exponent)


LOOKUPS = {
    "index": lambda _, x, ids: x[:, ids],
    "take": lambda m, x, ids: m.take(x, ids, -2),
    "flat": lambda m, x, ids: m.take(x[0, :, 0], ids),
    "along": lambda m, x, ids: m.take_along_axis(x, ids[None, :, None], 1),
}


@pytest.mark.parametrize("name", LOOKUPS)
def test_an_index_out_of_range_fails_and_changes_nothing(name):
    @gk.jit
    def function(x, ids, count):
        count += 1
        return LOOKUPS[name](gk, x, ids)

    count, ids = np.zeros(1), np.int64([2, -3])
    assert_array_equal(function(X, ids, count), LOOKUPS[name](np, X, ids))
    for bad in 3, -4, 2**32:
        with pytest.raises(IndexError, match=f"index is outside the size: {bad} and 3") as error:
            function(X, np.int64([0, bad]), count)
        assert isinstance(error.value, gk.Error) and __file__ in str(error.value)
    assert count == 1


def test_indices_are_checked_under_any_target():
    with pytest.raises(IndexError):
        gk.jit(operator.getitem, target="tile-only")(V, np.int64([4]))


def test_a_constant_index_out_of_range_is_an_index_error():
    for key in 2, [0, -3]:
        with pytest.raises(IndexError):
            gk.jit(operator.getitem)(X, key)


MISTAKES = [
    (lambda x: x + x[0, :, :2], "shapes .* do not broadcast"),
    (lambda x: gk.softmax(x, axis=3), r"'gk.softmax' op axis 3 is outside \[-3, 2\]"),
    (lambda x: gk.exp(x > 0), "'gk.exp' op operand #0 must be ranked tensor of float"),
    (lambda x: gk.add(x, x > 0), "element types f32 and i1 differ"),
    (lambda x: gk.reduce(x, "mean"), "'combiner' must be one of sum, product, max, min"),
    (lambda x: gk.extend(x, "mirror", [0] * 3, [0] * 3), "one of edge, reflect, wrap"),
    (lambda x: x.astype("int8") + 300, "int8 cannot hold 300"),
    (lambda x: gk.full(2, 300, "uint8"), "uint8 cannot hold 300"),
    (lambda x: x[:, :0].max(1), "an empty axis of .* has no max"),
    (lambda x: gk.argmin(x[:0]), "an empty axis of .* has no min"),
    (lambda x: gk.softmax(x, axis=None), "'gk.softmax' needs a value for 'axes', not None"),
    (lambda x: x.sum(gk.argmax(x)), "cannot be an axis or a size"),
    (lambda x: x.astype("U3"), "element type str96 is not one of"),
    (lambda x: x + None, "expected a tensor, an array or a number, but got None"),
    (lambda x: x.reshape(5, -1), "reshape"),
    (lambda x: x.reshape(-1, -1), "-1"),
    (lambda x: gk.expand_dims(x, (0, -5)), "not distinct axes"),
    (lambda x: gk.squeeze(x, 0), "its size is not 1"),
    (lambda x: gk.concatenate([]), "there is no tensor"),
    (lambda x: x[2], "index 2 is outside axis 0"),
    (lambda x: x[0, 0, 0, 0], "too many indices"),
    (lambda x: x[x], "must hold integers"),
    (lambda x: x[x[0] > 0], "a mask of shape .* cannot index axes of shape"),
    (lambda x: x if x.sum() > 0 else -x, "cannot be a condition: use np.where"),
    (lambda x: float(x.sum()), "cannot be a Python number"),
    (lambda x: x.__setitem__(0, V[:3]), "broadcast"),
    (lambda x: np.broadcast_to(x, x.shape).fill(1), "such a view cannot be updated"),
    (lambda x: (x.T.ravel().fill(0), x + 1), "used after a write to its reshape"),
    (lambda x: (y := x.T.ravel(), x.fill(0), y + 1), "reshape copies depends on strides"),
    (lambda x: x.T.ravel("K"), "the order 'K' depends on strides"),
    (lambda x: np.linalg.svd(x), "numpy.linalg.svd cannot be traced"),
    (lambda x: np.spacing(x), "the ufunc spacing cannot be traced"),
    (lambda x: np.sum(x, 3), r"axis 3 is outside \[-3, 2\]"),
    (lambda x: np.pad(x, 1, "reflect", reflect_type="odd"), "unexpected .* 'reflect_type'"),
    (lambda x: np.moveaxis(x, 0, (1, 2)), "np.moveaxis: "),
    (lambda x: np.add(x, 1, out=x[0]), "cannot write"),
    (lambda x: V[x.argmax()], "cannot be an array"),
    (lambda x: V.copy().__setitem__(0, x.sum()), "has no value yet"),
    (lambda x: len(x[x > 0]), "need a static size"),
    (lambda x: 1 if x[x > 0].size == 3 else 0, "cannot be a condition"),
    (lambda x: range(x[x > 0].size), "this size is dynamic"),
    (lambda x: x.argmax() in {1, 2}, "cannot be a key"),
    (lambda x: f"{x.sum():.2f}", "cannot be a Python number"),
    (lambda x: np.split(V, x.argmax()[None])[0].fill(0), "such a view cannot be updated"),
    (lambda x: x.tolist(), "cannot be a list"),
    (lambda x: x.astype(int).__iadd__(0.5), "cannot write"),
]


@pytest.mark.parametrize(("function", "message"), MISTAKES)
def test_errors_point_at_the_users_line(function, message):
    place = re.escape(f"{__file__}:{function.__code__.co_firstlineno}:")
    with pytest.raises(gk.Error, match=rf"^{place}\d+: error: .*{message}"):
        gk.jit(function)(X)


def test_misuse():
    def fail(x):
        raise KeyError(x)

    with pytest.raises(KeyError) as failure:
        gk.jit(fail)(V)
    leaked = failure.value.args
    for call, message in [
        (lambda: gk.exp(V), "only within a function under graphkernel.jit"),
        (lambda: gk.jit(lambda x: x + leaked[0])(V), "belongs to another trace"),
    ]:
        with pytest.raises(gk.Error, match=message):
            call()


def test_every_op_of_the_reference_has_a_function_that_checks_its_operands():
    reference = (Path(__file__).parents[2] / "docs/ops.md").read_text()
    names = set(re.findall(r"^#+ `gk\.(\w+)`", reference, re.M))
    names -= {"constant", "dynamic_pad", "kernel", "opaque", "unpack", "yield"}
    assert len(names) > 150
    samples = {"Operand": X, "int": 1, "float": 0.5, "str": "edge", "DTypeLike": "f4"}
    samples |= {"Sequence[Operand]": [X, X], "Sequence[SizeLike]": [2, 3, 4], "SizeLike": 1}
    samples["int | Sequence[int]"] = [1]

    def get_sample(annotation):
        cases = re.findall(r"'(\w+)'", annotation)
        return cases[-1] if cases else samples[annotation]

    def call(function):
        parameters = inspect.signature(function).parameters.values()
        needed = {p.name: get_sample(p.annotation) for p in parameters if p.default is p.empty}
        for name in needed.keys() - {"dtype"}:
            with pytest.raises((gk.Error, TypeError)):
                function(**needed | {name: None})
        return function(**needed)

    refused = set()

    @gk.jit
    def call_all():
        for name in names:
            function = getattr(gk._ops, name, None) or getattr(gk._ops, f"{name}_")
            assert function.__doc__
            refused.add(name)
            for operand in X, np.ones((3, 3, 3), np.float32), np.ones(3, np.float32):
                samples["Operand"] = operand
                try:
                    call(function)
                    refused.discard(name)
                except gk.Error as error:
                    assert "no way to create" not in str(error)

    call_all()
    assert {"and", "as_complex"} <= refused and len(refused) < len(names) / 3


def test_a_primitive_without_a_recipe_is_made_by_its_shape_rule():
    convolve = gk.jit(lambda x, w: gk.convolve(x, w, strides=[2], dilations=[1], groups=1))
    x, w = np.arange(5, dtype=np.float32).reshape(1, 1, 5), np.ones((1, 1, 2), np.float32)
    assert convolve(x, w).tolist() == [[[1, 5]]]
    with pytest.raises(gk.Error, match="the input has 1 channels, but the filter takes 2"):
        convolve(x, np.ones((1, 2, 2), np.float32))


def test_quantised_ops_take_their_types_from_their_operands():
    x, scale, zero = np.float32([-1.3, 0.26, 40]), np.float32(0.25), np.int8(3)
    codes = gk.jit(lambda x, scale, zero: gk.quantize(x, scale, zero))(x, scale, zero)
    assert codes.dtype == np.int8 and codes.tolist() == [-2, 4, 127]
    back = gk.jit(lambda q, scale, zero: gk.dequantize(q, scale, zero))(codes, scale, zero)
    assert back.dtype == np.float32 and back.tolist() == [-1.25, 0.25, 31]
    assert [y.dtype for y in gk.jit(lambda x: gk.dynamic_quantize(x))(x)] == ["u1", "f4", "u1"]
    with pytest.raises(gk.Error, match="'gk.quantize' needs a dtype"):
        gk.jit(lambda x, scale: gk.quantize(x, scale))(x, scale)
