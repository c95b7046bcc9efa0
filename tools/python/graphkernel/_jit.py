"""Traces a function, and runs the compiled trace for as long as the function would repeat it."""

import contextlib
import functools
import hashlib
import inspect
import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Unpack, overload

from . import _arguments, _build, _numbers
from ._compile import Options, Program, compile_graph, spell_options
from ._graph import Graph, find_current
from ._model import Model
from ._overrides.creation import MAKERS
from ._trace import Plan, Retry, log
from ._trace import Trace as _Trace

Dynamic = Mapping[str, int | Sequence[int]]

# A size that changes from call to call must not fill the memory with models.
_MOST_TRACES = 256
# Each model has its own copy of the constants, which fill two characters of its text for a byte.
_MOST_CHARACTERS, _FEWEST_MODELS = 128 << 20, 4


class _History:
    """Which of a call's numbers have been seen to change. The others stay constants."""

    def __init__(self, numbers: list[Any]) -> None:
        self._first, self._varying = numbers, set[int]()
        # Only a function that has shown that it can run twice gets stand-ins, which may fail.
        self.is_tried = self.has_failed = False

    def find_varying(self, numbers: list[Any]) -> frozenset[int]:
        pairs = enumerate(zip(self._first, numbers))
        self._varying.update(place for place, pair in pairs if not _numbers.is_same(*pair))
        return frozenset(self._varying if self.is_tried and not self.has_failed else ())


def _remember(cache: dict[Hashable, Any], key: Hashable, value: Any) -> None:
    cache[key] = value
    for oldest in list(cache)[:-_MOST_TRACES]:
        cache.pop(oldest, None)


class Function:
    """What `jit` returns. Call it as you would the function."""

    def __init__(
        self, function: Callable[..., Any], options: Options, dynamic: Dynamic | None = None
    ) -> None:
        functools.update_wrapper(self, function)
        self._function, self._options = function, options
        self._dynamic = {name: _build.listed(axes) for name, axes in (dynamic or {}).items()}
        self._names = list(inspect.signature(function).parameters) if dynamic else []
        for name in self._dynamic.keys() - self._names:
            raise TypeError(f"'{name}' is declared dynamic, but is no parameter of the function")
        # For each kind of arguments, the traces that hold for different numbers, latest first.
        self._traces: dict[Hashable, list[_Trace]] = {}
        # Those whose arguments are all arrays, under a key that is quicker to make.
        self._shortcuts: dict[Hashable, _Trace] = {}
        # By the types of the numbers.
        self._histories: dict[Hashable, _History] = {}
        # The first set of MAKERS that the function may do with.
        self._level = 0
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
        numbers: list[Any] = []
        try:
            kind = self._identify(args, kwargs, arrays, numbers)
        except _arguments.Nested:
            kind = None
        if kind is None:
            return self._function(*args, **kwargs)
        trace, values = self._find_trace(kind, args, kwargs, numbers)
        are_arrays = len(arrays) == len(args) and all(map(operator.is_, arrays, args))
        is_described = are_arrays and all(hasattr(arg, "dtype") for arg in args)
        if is_described and not kwargs and trace.is_repeatable:
            _remember(self._shortcuts, key, trace)
        return trace.call_with(arrays, values)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else _Method(self, instance)

    def compile(self, /, *args: Any, **kwargs: Any) -> Model:
        """The model that a call on these arguments runs. Its inputs are the arrays among them."""
        numbers: list[Any] = []
        kind = self._identify(args, kwargs, [], numbers)
        return self._find_trace(kind, args, kwargs, numbers, fixes_numbers=True)[0].model

    def _identify(self, args: Any, kwargs: Any, arrays: list[Any], numbers: list[Any]) -> Hashable:
        if not self._dynamic:
            tree = (args, kwargs) if kwargs else args
            return _arguments.identify(tree, arrays, numbers), not kwargs
        names = [*self._names[: len(args)], *[""] * (len(args) - len(self._names)), *kwargs]
        return len(args), *(
            (name, _arguments.identify(arg, arrays, numbers, self._dynamic.get(name, ())))
            for name, arg in zip(names, [*args, *kwargs.values()])
        )

    def _find_trace(
        self, kind: Hashable, args: Any, kwargs: Any, numbers: Any, fixes_numbers: bool = False
    ) -> tuple[_Trace, list[Any]]:
        """The trace, and the values of its tape."""
        traces = self._traces.get(kind, [])
        for trace in traces:
            values = trace.tape.run(numbers)
            if values is not None and not (fixes_numbers and trace.tape.inputs):
                # A caller that is being traced must see what this function reads.
                if trace.holds() and not find_current():
                    return trace, values
                traces = [each for each in traces if each is not trace]
        if fixes_numbers:
            trace = self._trace(args, kwargs, numbers, frozenset())
        else:
            trace = self._trace_with_history(args, kwargs, numbers)
        if trace.is_repeatable:
            _remember(self._traces, kind, [trace, *traces][:_MOST_TRACES])
        return trace, trace.tape.values

    def _trace_with_history(self, args: Any, kwargs: Any, numbers: list[Any]) -> _Trace:
        key = tuple(map(type, numbers))
        if (history := self._histories.get(key)) is None:
            _remember(self._histories, key, history := _History(numbers))
        if varying := history.find_varying(numbers):
            with contextlib.suppress(Retry):
                return self._trace(args, kwargs, numbers, varying)
        trace = self._trace(args, kwargs, numbers, frozenset())
        history.is_tried = trace.is_repeatable
        if (varying or trace.reads_types) and numbers and not history.has_failed:
            history.has_failed = True
            log.info("'%s' needs real numbers, so each new value causes a trace", trace.name)
        return trace

    def _trace(self, args: Any, kwargs: Any, numbers: Any, varying: frozenset[int]) -> _Trace:
        """New arrays stay NumPy's own for as long as no tensor is written into them."""
        level = self._level
        while True:
            plan = Plan(self._dynamic, varying, MAKERS[level])
            try:
                trace = _Trace(self._function, args, kwargs, numbers, plan, self._compile)
            except Retry:
                if varying:
                    raise
                level += 1
            else:
                self._level = level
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
                self._shortcuts.clear()
                for kind, traces in list(self._traces.items()):
                    self._traces[kind] = [each for each in traces if each.model is not model]


class _Method(functools.partial[Any]):
    def compile(self, /, *args: Any, **kwargs: Any) -> Model:
        assert isinstance(self.func, Function)
        return self.func.compile(*self.args, *args, **kwargs)


@overload
def jit(
    function: Callable[..., Any], /, *, dynamic: Dynamic | None = None, **options: Unpack[Options]
) -> Function: ...
@overload
def jit(
    *, dynamic: Dynamic | None = None, **options: Unpack[Options]
) -> Callable[[Callable[..., Any]], Function]: ...
def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    dynamic: Dynamic | None = None,
    **options: Unpack[Options],
) -> Any:
    """Compiles a function of arrays that uses NumPy, Python's operators and this package's ops.

    The function runs on `Tensor`s, for each set of shapes and types. A number among its arguments
    becomes an input once it has changed. Other arguments, and all that it reads from elsewhere,
    become constants, and it runs again when they change. `dynamic` gives, by an argument's name,
    the axes whose sizes may change without that. The other options are `compile`'s.
    """
    spell_options(options)
    if function is None:
        return functools.partial(Function, options=options, dynamic=dynamic)
    return Function(function, options, dynamic)
