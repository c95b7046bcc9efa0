"""A traced function reads and writes the rest of the program as it would without jit."""

import abc
import collections
import contextvars
import ctypes
import dataclasses
import decimal
import functools
import gc
import itertools
import logging
import math  # noqa: F401, as a row of READS uses it.
import os  # noqa: F401, as a row of READS uses it.
import random
import sys
import time
import types
import typing
import weakref

import graphkernel as gk
import numpy as np
import pytest
from numpy.testing import assert_array_equal

X = np.float32([1, 2])
I = np.int32([1, 2])  # noqa: E741
SCALE = 2
settings = types.ModuleType("settings")
VARIABLE = contextvars.ContextVar("scale", default=2)


class Slotted:
    __slots__ = ("scale",)


class Kind(type):
    shared = 2


class Base(metaclass=Kind):
    inherited = 2


class Layer(Base):
    def __init__(self):
        self.scale, self.sizes, self.options = 2, [2], {"scale": 2}
        self.inner = types.SimpleNamespace(layers=[types.SimpleNamespace(scale=2)])
        self.weight, self.strided = np.float32([2, 2]), np.float32([2, 0, 2])[::2]
        self.slotted, self.flags, self.queue = Slotted(), set(), collections.deque([2])
        self.slotted.scale, self.table = 2, collections.UserDict(scale=2)
        self.record = np.ones(1, [("scale", "f4")])[0]
        self.held = Base()
        self.weak = weakref.WeakValueDictionary(held=self.held)
        self.format, self.lookup = "{0.scale}", getattr
        self.log, self.defaults = logging.Logger("test", 2), collections.defaultdict(lambda: 2)

    @property
    def doubled(self):
        return 2 * self.scale

    def __call__(self, x):
        return x * self.scale


def get_scale():
    return SCALE


def match_scale(layer):
    match layer:
        case Layer(scale=scale):
            return scale


def import_scale():
    from collections import abc  # noqa: F401, as a package's names take another path.

    from settings import scale

    return scale


# What a function multiplies by, and a statement that changes it.
READS = [
    ("self.scale", "self.scale = 3"),
    ("self.scale", "self.scale = 2j"),
    ("self.doubled", "self.scale = 3"),
    ("self(1)", "self.scale = 3"),
    ("self.inherited", "self.inherited = 3"),
    ("self.inherited", "patch.setattr(Base, 'inherited', 3)"),
    ("self.inherited", "patch.setattr(Layer, 'inherited', 3)"),
    ("self(1)", "patch.setattr(Layer, '__call__', lambda self, x: 3)"),
    ("self.inner.layers[0].scale", "self.inner.layers[0].scale = 3"),
    ("sum(self.sizes)", "self.sizes.append(1)"),
    ("self.options['scale']", "self.options['scale'] = 3"),
    ("self.table['scale']", "self.table['scale'] = 3"),
    ("self.queue[0]", "self.queue.appendleft(3)"),
    ("('fast' in self.flags)", "self.flags.add('fast')"),
    ("self.slotted.scale", "self.slotted.scale = 3"),
    ("self.weight", "self.weight[1] = 3"),
    ("np.exp(self.weight.T)", "self.weight *= 2"),
    ("self.strided", "self.strided.base[2] = 3"),
    ("getattr(self, 'sc' + 'ale')", "self.scale = 3"),
    ("getattr(self, 'later', 2)", "self.later = 3"),
    ("vars(self)['scale']", "self.scale = 3"),
    ("int('{0.scale}'.format(self))", "self.scale = 3"),
    ("int(self.format.format(self))", "self.scale = 3"),
    ("self.lookup(self, 'scale')", "self.scale = 3"),
    ("getattr(self, 'options'.replace('options', 'scale'))", "self.scale = 3"),
    ("getattr(self.options.get('none', self), 'SCALE'.lower())", "self.scale = 3"),
    ("self.weak['held'].inherited", "self.held.inherited = 3"),
    ("self.defaults.default_factory()", "self.defaults.default_factory = lambda: 3"),
    ("self.log.level", "self.log.setLevel(3)"),
    ("len(repr(self.inner))", "self.inner.layers[0].scale = 30"),
    ("(self.inner.layers[0] == types.SimpleNamespace(scale=2))", "self.inner.layers[0].scale = 3"),
    ("math.cbrt(8)", "patch.setattr(math, 'cbrt', lambda _: 3)"),
    ("sys.modules['settings'].scale", "settings.scale = 3"),
    ("Layer.shared", "patch.setattr(Kind, 'shared', 3)"),
    ("self.inherited", "self.__class__ = type('Other', (Layer,), {'inherited': 3})"),
    ("self.record['scale']", "self.record['scale'] = 3"),
    ("match_scale(self)", "self.scale = 3"),
    ("SCALE", "patch.setitem(globals(), 'SCALE', 3)"),
    ("get_scale()", "patch.setitem(globals(), 'SCALE', 3)"),
    ("get_scale()", "patch.setitem(globals(), 'get_scale', lambda: 3)"),
    ("settings.scale", "settings.scale = 3"),
    ("import_scale()", "settings.scale = 3"),
    ("int(os.getenv('GK_TEST_SCALE', 2))", "patch.setenv('GK_TEST_SCALE', '3')"),
    ("VARIABLE.get()", "VARIABLE.set(VARIABLE.get() + 1)"),
]


@pytest.mark.parametrize(("read", "change"), READS)
def test_a_change_is_seen(read, change, monkeypatch, traces):
    monkeypatch.setitem(sys.modules, "settings", settings)
    monkeypatch.setattr(settings, "scale", 2, raising=False)
    function, layer = eval(f"lambda self, x: x * {read}", globals()), Layer()
    compiled = gk.jit(function)
    before = [compiled(layer, X) for _ in range(2)][-1]
    assert_array_equal(before, function(layer, X))
    assert len(traces) == 1
    exec(change, globals(), {"self": layer, "patch": monkeypatch})
    after = [compiled(layer, X) for _ in range(2)][-1]
    assert_array_equal(after, function(layer, X))
    assert len(traces) == 2 and (after != before).any()


def test_closures_defaults_and_partial_functions():
    scale, options = 2, {"scale": 2}
    cached = functools.cache(lambda: np.float32([2]))
    inner = gk.jit(lambda x: x * scale)
    functions = [
        inner,
        gk.jit(lambda x: inner(x)),
        gk.jit(lambda x: x * inner(np.float32(1))),
        gk.jit(lambda x, options=options: x * options["scale"]),
        gk.jit(functools.partial(lambda options, x: x * options["scale"], options)),
        gk.jit(lambda x: x * cached()),
    ]
    for scale in 2, 3, 4:
        options["scale"] = cached()[0] = scale
        for function in functions * 2:
            assert_array_equal(function(X), X * scale)


def test_the_attributes_of_a_jit_function():
    function = gk.jit(lambda x: x * function.scale)
    for scale in 2, 3:
        function.scale = scale
        assert_array_equal(function(X), X * scale)


def test_what_is_not_read_may_change(traces):
    layer, log = Layer(), logging.getLogger("test")

    @gk.jit
    def function(x):
        log.debug("scaling")
        return layer(gk.relu(x)) * np.sqrt(np.mean(layer.weight))

    for _ in range(2):
        function(X)
    count = len(traces)
    layer.sizes.append(1)
    layer.calls = 1
    function(X)
    assert len(traces) == count


def test_a_name_that_getattr_spells_leaves_the_others_unread(traces):
    layer = Layer()
    function = gk.jit(lambda x: x * getattr(layer, "scale", 1) * hasattr(layer.inner, "layers"))
    for layer.calls in range(3):
        assert_array_equal(function(X), X * 2)
    assert len(traces) == 1


def test_reflection_on_an_abstract_generic_class(traces):
    class Block(abc.ABC, typing.Generic[typing.TypeVar("T")]):  # noqa: B024
        kind, scale = typing.ParamSpec("P"), 2

    block = Block()
    function = gk.jit(lambda x, name: x * getattr(block, name))
    for _ in range(2):
        assert_array_equal(function(X, "scale"), X * 2)
    assert len(traces) == 1


def test_installed_packages_are_not_searched(traces):
    package = types.ModuleType("package")
    package.__file__, package.scale = "/lib/site-packages/package.py", 2
    package.native = ctypes.CDLL(None).rand
    function = gk.jit(lambda x, name: x * getattr(package, name))
    for package.scale in 2, 2, 3:
        assert_array_equal(function(X, "scale"), X * package.scale)
    assert len(traces) == 2


def test_an_object_may_have_a_list_for_its_shape():
    layer = Layer()
    layer.shape = [2, 1]
    assert gk.jit(lambda layer, x: x.reshape(layer.shape))(layer, X).shape == (2, 1)


def test_a_write_happens_in_each_call():
    class Counter:
        count, seen, total = 0, [], np.zeros(1)

        @gk.jit
        def step(self, x):
            self.count += 1
            self.seen.append(x.shape)
            self.total += 1
            return x + 1

    counter = Counter()
    models = {id(counter.step.compile(X)) for _ in range(2)}
    for _ in range(2):
        assert_array_equal(counter.step(X), X + 1)
    assert (counter.count, len(counter.seen), counter.total, len(models)) == (4, 4, 4, 1)


def test_a_write_is_repeated_once_it_is_undone():
    layer = Layer()
    mark = gk.jit(lambda x: layer.flags.add("called") or x)
    for _ in range(3):
        mark(X)
        mark(X)
        layer.flags.remove("called")


def test_draws_clocks_files_and_iterators_are_read_in_each_call(tmp_path):
    generator, counter, path = np.random.default_rng(0), itertools.count(), tmp_path / "number"
    shared, name = ctypes.c_int(), str(path)
    reads = [generator.random, np.random.rand, random.random, time.perf_counter_ns]
    reads += [
        lambda: np.random.default_rng().random(),
        lambda: next(counter),
        ctypes.CDLL(None).rand,
        lambda: random.Random().random(),
        functools.partial(time.perf_counter_ns),
        lambda: shared.value,
        lambda: np.fromfile(name, np.uint8)[0],
    ]
    for read in [*reads, lambda: int(path.read_text())]:
        function, results = gk.jit(lambda x, read=read: x + read()), set()
        for number in range(3):
            path.write_text(str(number))
            shared.value = number
            results.add(float(function(np.float64(0))))
        assert len(results) == 3


def test_printing_happens_in_each_call(capsys):
    function = gk.jit(lambda x: print("called") or x)
    function(X)
    function(X)
    assert capsys.readouterr().out == "called\n" * 2


@pytest.mark.parametrize("kind", [np.random.default_rng, np.random.RandomState, random.Random])
def test_a_generator_is_no_argument(kind):
    with pytest.raises(gk.Error, match="'generator' is a random generator"):
        gk.jit(lambda x, generator: x + generator.random())(X, kind(0))


@pytest.mark.parametrize(
    "statement",
    [
        "self.scale = x",
        "self.last = {'x': [x + 1]}",
        "self.sizes.append(x)",
        "self.options['scale'] = x",
        "self.slotted.scale = x",
        "global SCALE; SCALE = x",
    ],
)
def test_a_tensor_cannot_be_kept(statement):
    layer, made = Layer(), {}
    exec(f"def keep(self, x): {statement}", globals(), made)
    with pytest.raises(gk.Error, match="a traced tensor cannot be kept in"):
        gk.jit(made["keep"])(layer, X)
    state = layer.scale, layer.sizes, layer.options, layer.slotted.scale, SCALE
    assert state == (2, [2], {"scale": 2}, 2, 2) and not hasattr(layer, "last")


def test_an_array_is_not_written_under_two_names():
    weight = X.copy()

    def write_argument(x):
        x += 1
        return x * weight

    def write_capture(x):
        y = x * 2
        weight[0] += 1
        return y

    for function in gk.jit(write_argument), gk.jit(write_capture):
        function(X.copy())
        with pytest.raises(gk.Error, match="both as an argument and from elsewhere"):
            function(weight)


@dataclasses.dataclass(frozen=True)
class Config:
    scale: object
    hidden: object = dataclasses.field(default=1, compare=False)


@pytest.mark.parametrize(
    ("read", "first", "second"),
    [
        (lambda c: c.scale, Config(2), Config(2.0)),
        (lambda c: c.scale, Config(0.0), Config(-0.0)),
        (lambda c: c.hidden, Config(1, 2), Config(1, 3)),
        (lambda c: c.scale.scale[0], Config(Config((1,))), Config(Config((1.0,)))),
        (min, frozenset({2}), frozenset({2.0})),
        (min, {2}, {2.0}),
        (min, {2: None}, {2.0: None}),
        (lambda s: len(str(*s)), {np.dtype("f8")}, {float}),
        (lambda c: len(str(c.scale)), Config(np.dtype("f4")), Config("f4")),
        (lambda d: len(str(d)), decimal.Decimal("1.0"), decimal.Decimal("1.00")),
        (lambda r: r.start, range(0), range(1, 1)),
        (lambda d: d["k"], collections.Counter(), collections.Counter(k=2)),
    ],
)
def test_arguments_that_are_equal_but_differ(read, first, second, traces):
    function = gk.jit(lambda x, argument: x * read(argument))
    for argument in first, second, first, second:
        result, expected = function(I, argument), I * read(argument)
        assert (result.dtype, result.tobytes()) == (expected.dtype, expected.tobytes())
    assert len(traces) == 2


def test_arguments_that_are_alike_share_a_trace(traces):
    function = gk.jit(lambda x, config: x * config.scale)
    for _ in range(2):
        assert_array_equal(function(X, Config(2)), X * 2)
    assert len(traces) == 1


def test_models_with_large_constants_are_not_all_kept(monkeypatch):
    monkeypatch.setattr("graphkernel._jit._MOST_CHARACTERS", 1000)
    weight = np.arange(500.0)
    function = gk.jit(lambda x: x + weight)
    models = [weakref.ref(function.compile(np.ones((rows, 1)))) for rows in range(1, 7)]
    gc.collect()
    assert [model() is not None for model in models] == [False] * 2 + [True] * 4


def test_a_profiler_keeps_running():
    events, function = [], gk.jit(lambda x: x * get_scale())
    sys.setprofile(lambda frame, event, _: event == "call" and events.append(frame.f_code.co_name))
    try:
        function(X)
        get_scale()
    finally:
        sys.setprofile(None)
    assert events.count("get_scale") == 2
