"""Traces a function, and runs the compiled trace for as long as the function would repeat it."""

import functools
import hashlib
import inspect
import itertools
import logging
import operator
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Unpack, overload

import numpy as np

from . import _arguments, _arrays, _build, _facts
from ._arguments import map_leaves
from ._compile import Options, Program, compile_graph, spell_options
from ._graph import Graph, find_current
from ._model import Model
from ._native import Error
from ._tensor import Tensor
from ._watch import Watch, is_random_generator

log = logging.getLogger("graphkernel")

# A number that changes from call to call must not fill the memory with models.
_MOST_TRACES = 256
# Each model has its own copy of the constants, which fill two characters of its text for a byte.
_MOST_CHARACTERS, _FEWEST_MODELS = 128 << 20, 4
# Any other object could hide a traced tensor.
_PLAIN_RESULTS = (type(None), int, float, complex, str, bytes, type, np.dtype)


class _Trace:
    """One run of a function: its model, and how the outputs make up what the function returns."""

    def __init__(
        self,
        function: Callable[..., Any],
        args: Any,
        kwargs: Any,
        compile: Callable[[Graph], Model],
    ) -> None:
        self.name = getattr(function, "__name__", "main")
        # Each input, a copy of it as it came, and its argument.
        inputs: list[tuple[Tensor, Tensor, Any]] = []
        outputs: list[Tensor] = []
        constants: list[Any] = []

        def add_input(leaf: Any, name: str) -> Any:
            if is_random_generator(leaf):
                raise graph.error(f"'{name}' is a random generator: pass the numbers that it draws")
            if not _arrays.is_array(leaf):
                constants.append(leaf)
                return leaf
            _build.require_plain(leaf, f"'{name}'")
            tensor = graph.input(*_arguments.describe(leaf), name)
            tensor._is_array = not isinstance(leaf, np.generic)
            inputs.append((tensor, tensor.copy(), leaf))
            return tensor

        def add_output(tensor: Tensor, overwrites: Tensor | None = None) -> _Output:
            graph.output(tensor, overwrites=overwrites)
            outputs.append(tensor)
            return _Output(len(outputs) - 1)

        def add_result(leaf: Any, name: str) -> Any:
            if not isinstance(leaf, Tensor) and not _arrays.is_array(leaf):
                if not isinstance(leaf, _PLAIN_RESULTS):
                    kind = type(leaf).__name__
                    raise graph.error(f"cannot return a {kind}: use a tuple, a list or a dict")
                return leaf
            known = [index for index, tensor in enumerate(outputs) if tensor is leaf]
            return _Output(known[0]) if known else add_output(_build.to_tensor(leaf))

        with Graph(self.name) as graph:
            args = [map_leaves(add_input, arg, name) for arg, name in zip(args, _name(function))]
            kwargs = {name: map_leaves(add_input, arg, name) for name, arg in kwargs.items()}
            arguments = args, kwargs
            given = _arguments.list_parts(arguments)
            kinds = [type(part) for part in given if not isinstance(part, Tensor)]
            keys = [key for part in given if isinstance(part, dict) for key in part]
            with Watch([function, *constants, *kinds, *keys]) as watch:
                returned = function(*args, **kwargs)
            self.check_effects(watch, graph, [leaf for _, _, leaf in inputs])
            left = _arguments.list_parts(arguments)
            if len(given) != len(left) or not all(map(operator.is_, given, left)):
                raise graph.error("a list or a dict that was passed cannot change: return it")
            for tensor, original, _ in inputs:
                if tensor._id != original._id:
                    add_output(tensor, overwrites=tensor)
            self.template = map_leaves(add_result, returned)
        self.model = compile(graph)
        self.holds = _facts.join(watch.facts)
        self.written = [out.overwrites for out in self.model.outputs if out.overwrites is not None]
        self.captured = [fact.memory for fact in watch.facts if isinstance(fact, _facts.Elements)]
        self.is_single = len(outputs) == 1
        # Most functions return just what the model does.
        plain = _Output(0) if self.is_single else tuple(map(_Output, range(len(outputs))))
        is_plain = type(self.template) is type(plain) and self.template == plain
        is_direct = is_plain and not (self.written and self.captured)
        self.call = self.model if is_direct else self.call_and_arrange

    def check_effects(self, watch: Watch, graph: Graph, arrays: list[Any]) -> None:
        changes = watch.list_changes()
        leaks = [
            fact
            for fact in changes
            if any(type(x) is Tensor and x._graph is graph for x in watch.find_new_objects(fact))
        ]
        for fact in leaks:
            fact.restore()
        if leaks:
            raise graph.error(f"a traced tensor cannot be kept in {leaks[0].subject}: return it")
        changed = [fact.memory for fact in changes if isinstance(fact, _facts.Elements)]
        self.require_apart(arrays, changed)
        reason = watch.explain(changes)
        if reason:
            log.info("'%s' will be traced again in its next call: %s", self.name, reason)
        self.is_repeatable = not reason

    def require_apart(self, arrays: list[Any], captured: list[Any]) -> None:
        """A constant is a copy, so a write through either name would not show in the other."""
        for array, memory in itertools.product(arrays, captured):
            if _arrays.has_memory(array) and np.shares_memory(_arrays.get_memory(array), memory):
                raise Error(
                    f"'{self.name}' writes to an array that it reaches both as an argument and "
                    "from elsewhere: use only the argument"
                )

    def call_and_arrange(self, *arrays: Any) -> Any:
        if self.captured:
            self.require_apart([arrays[index] for index in self.written], self.captured)
        results = [self.model(*arrays)] if self.is_single else self.model(*arrays)
        return map_leaves(lambda x, _: results[x] if isinstance(x, _Output) else x, self.template)


class _Output(int):
    """The index of a model's output, which equals no other number."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Output) and int(self) == int(other)


def _name(function: Callable[..., Any]) -> Iterator[str]:
    """The names of a function's positional arguments, without end."""
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind > parameter.POSITIONAL_OR_KEYWORD:
            break
        yield parameter.name
    yield from (f"*args[{index}]" for index in itertools.count())


def _remember(cache: dict[Hashable, Any], key: Hashable, value: Any) -> None:
    cache[key] = value
    for oldest in list(cache)[:-_MOST_TRACES]:
        cache.pop(oldest, None)


class Function:
    """What `jit` returns. Call it as you would the function."""

    def __init__(self, function: Callable[..., Any], options: Options) -> None:
        functools.update_wrapper(self, function)
        self._function, self._options = function, options
        self._traces: dict[Hashable, _Trace] = {}
        # Those whose arguments are all arrays, under a key that is quicker to make.
        self._shortcuts: dict[Hashable, _Trace] = {}
        # By a digest of the graph, as tracing again often gives the same one.
        self._models: dict[bytes, tuple[Model, int]] = {}

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        key: tuple[Any, ...] = ()
        for arg in args:
            key += type(arg), getattr(arg, "shape", None), getattr(arg, "dtype", None)
        try:
            trace = None if kwargs else self._shortcuts.get(key)
        except TypeError:  # An object that is no array may have a list for its shape.
            trace = None
        if trace and trace.holds() and not find_current():
            return trace.call(*args)
        arrays: list[Any] = []
        try:
            trace = self._find_trace(args, kwargs, arrays)
        except _arguments.Nested:
            trace = None
        if trace is None:
            return self._function(*args, **kwargs)
        are_arrays = len(arrays) == len(args) and all(map(operator.is_, arrays, args))
        is_described = are_arrays and all(hasattr(arg, "dtype") for arg in args)
        if is_described and not kwargs and trace.is_repeatable:
            _remember(self._shortcuts, key, trace)
        return trace.call(*arrays)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else _Method(self, instance)

    def compile(self, /, *args: Any, **kwargs: Any) -> Model:
        """The model that a call on these arguments runs. Its inputs are the arrays among them."""
        return self._find_trace(args, kwargs, []).model

    def _find_trace(self, args: Any, kwargs: Any, arrays: list[Any]) -> _Trace:
        key = _arguments.identify((args, kwargs) if kwargs else args, arrays), not kwargs
        trace = self._traces.get(key)
        # A caller that is being traced must see what this function reads.
        if trace is None or not trace.holds() or find_current():
            trace = _Trace(self._function, args, kwargs, self._compile)
            if trace.is_repeatable:
                _remember(self._traces, key, trace)
        return trace

    def _compile(self, graph: Graph) -> Model:
        text = Program(graph).ir()
        digest = hashlib.sha256(text.encode()).digest()
        if known := self._models.get(digest):
            return known[0]
        model = compile_graph(graph, self._options)
        self._models[digest] = model, len(text)
        self._forget_old_models()
        return model

    def _forget_old_models(self) -> None:
        total = 0
        for age, (digest, (model, size)) in enumerate(reversed(list(self._models.items()))):
            total += size
            if age >= _MOST_TRACES or (age >= _FEWEST_MODELS and total > _MOST_CHARACTERS):
                self._models.pop(digest, None)
                for traces in self._traces, self._shortcuts:
                    for key in [key for key, each in list(traces.items()) if each.model is model]:
                        traces.pop(key, None)


class _Method(functools.partial[Any]):
    def compile(self, /, *args: Any, **kwargs: Any) -> Model:
        assert isinstance(self.func, Function)
        return self.func.compile(*self.args, *args, **kwargs)


@overload
def jit(function: Callable[..., Any], /, **options: Unpack[Options]) -> Function: ...
@overload
def jit(**options: Unpack[Options]) -> Callable[[Callable[..., Any]], Function]: ...
def jit(function: Callable[..., Any] | None = None, /, **options: Unpack[Options]) -> Any:
    """Compiles a function of arrays that uses Python's operators and this package's ops.

    The function runs on `Tensor`s, for each set of shapes and types. Arguments that are not arrays,
    and all that it reads from elsewhere, become constants, and it runs again when they change. The
    options are `compile`'s.
    """
    spell_options(options)
    if function is None:
        return functools.partial(Function, options=options)
    return Function(function, options)
