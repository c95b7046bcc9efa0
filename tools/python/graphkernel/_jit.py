"""Traces a function once for each set of shapes and types that it is called with."""

import functools
import inspect
import itertools
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Unpack, overload

import numpy as np

from . import _arrays, _build
from ._compile import Options, compile_graph, spell_options
from ._graph import Graph
from ._model import Model
from ._tensor import Tensor

# A number that changes from call to call must not fill the memory with models.
_MOST_TRACES = 256
# Any other object could hide a traced tensor.
_PLAIN_RESULTS = (type(None), int, float, complex, str, bytes, type, np.dtype)


def _map(function: Callable[[Any, str], Any], tree: Any, name: str = "") -> Any:
    """Applies a function to each leaf of nested tuples, lists and dicts, and to its name."""
    if isinstance(tree, dict):
        return {key: _map(function, item, f"{name}[{key!r}]") for key, item in tree.items()}
    if not isinstance(tree, tuple | list):
        return function(tree, name)
    items = [_map(function, item, f"{name}[{index}]") for index, item in enumerate(tree)]
    return getattr(tree, "_make", type(tree))(items)


def _list_leaves(tree: Any) -> dict[str, Any]:
    leaves: dict[str, Any] = {}
    _map(lambda leaf, name: leaves.setdefault(name, leaf), tree)
    return leaves


def _describe(array: Any) -> tuple[Any, Any]:
    """DLPack alone promises neither attribute."""
    known = array if hasattr(array, "dtype") else _arrays.to_array(array)
    return known.shape, known.dtype


def _identify(tree: Any, arrays: list[Any]) -> Hashable:
    """All that a trace depends on. It also collects the arrays, in the order of `_map`."""
    if type(tree) is np.ndarray or _arrays.is_array(tree):
        arrays.append(tree)
        return *_describe(tree), isinstance(tree, np.generic)
    if isinstance(tree, tuple | list):
        return type(tree), *[_identify(item, arrays) for item in tree]
    if isinstance(tree, dict):
        return dict, *[(key, _identify(item, arrays)) for key, item in tree.items()]
    if isinstance(tree, Tensor):
        raise _Nested
    if type(tree).__hash__ is None:
        raise TypeError(f"an argument holds a {type(tree).__name__}: no array, and not hashable")
    # 0.0 equals -0.0, and NaN does not equal itself.
    return type(tree), repr(tree) if isinstance(tree, float | complex) else tree


class _Nested(Exception):
    """The caller is being traced too."""


class _Trace:
    """A model, and how its outputs make up what the function returns."""

    def __init__(
        self, function: Callable[..., Any], args: Any, kwargs: Any, options: Options
    ) -> None:
        inputs: list[tuple[Tensor, Tensor]] = []
        outputs: list[Tensor] = []

        def add_input(leaf: Any, name: str) -> Any:
            if not _arrays.is_array(leaf):
                return leaf
            tensor = graph.input(*_describe(leaf), name)
            tensor._is_array = not isinstance(leaf, np.generic)
            inputs.append((tensor, tensor.copy()))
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

        with Graph(getattr(function, "__name__", "main")) as graph:
            args = [_map(add_input, arg, name) for arg, name in zip(args, _name(function))]
            kwargs = {name: _map(add_input, arg, name) for name, arg in kwargs.items()}
            given = _list_leaves((args, kwargs))
            returned = function(*args, **kwargs)
            left = _list_leaves((args, kwargs))
            if given.keys() != left.keys() or any(given[at] is not left[at] for at in given):
                raise graph.error("a list or a dict that was passed cannot change: return it")
            for tensor, original in inputs:
                if tensor._id != original._id:
                    add_output(tensor, overwrites=tensor)
            self.template = _map(add_result, returned)
        self.model = compile_graph(graph, options)
        self.is_single = len(outputs) == 1
        # Most functions return just what the model does.
        plain = _Output(0) if self.is_single else tuple(map(_Output, range(len(outputs))))
        is_plain = type(self.template) is type(plain) and self.template == plain
        self.call = self.model if is_plain else self.call_and_arrange

    def call_and_arrange(self, *arrays: Any) -> Any:
        results = [self.model(*arrays)] if self.is_single else self.model(*arrays)
        return _map(lambda x, _: results[x] if isinstance(x, _Output) else x, self.template)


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
        self._shortcuts: dict[Hashable, Callable[..., Any]] = {}

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        key: tuple[Any, ...] = ()
        for arg in args:
            key += type(arg), getattr(arg, "shape", None), getattr(arg, "dtype", None)
        if not kwargs and (call := self._shortcuts.get(key)):
            return call(*args)
        arrays: list[Any] = []
        try:
            trace = self._find_trace(args, kwargs, arrays)
        except _Nested:
            trace = None
        if trace is None:
            return self._function(*args, **kwargs)
        if not kwargs and all(_arrays.is_array(arg) and hasattr(arg, "dtype") for arg in args):
            _remember(self._shortcuts, key, trace.call)
        return trace.call(*arrays)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else _Method(self, instance)

    def compile(self, /, *args: Any, **kwargs: Any) -> Model:
        """The model that a call on these arguments runs. Its inputs are the arrays among them."""
        return self._find_trace(args, kwargs, []).model

    def _find_trace(self, args: Any, kwargs: Any, arrays: list[Any]) -> _Trace:
        key = _identify((args, kwargs) if kwargs else args, arrays), not kwargs
        if (trace := self._traces.get(key)) is None:
            trace = _Trace(self._function, args, kwargs, self._options)
            _remember(self._traces, key, trace)
        return trace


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

    The function runs once for each set of shapes and types, on `Tensor`s. Arguments that are not
    arrays, and all that it reads from elsewhere, become constants. The options are `compile`'s.
    """
    spell_options(options)
    if function is None:
        return functools.partial(Function, options=options)
    return Function(function, options)
