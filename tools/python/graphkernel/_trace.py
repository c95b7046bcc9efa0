"""One run of a function on stand-ins, and how a call repeats it with the compiled model."""

import inspect
import itertools
import logging
import operator
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from . import _arguments, _arrays, _build, _facts
from ._arguments import map_leaves
from ._graph import Graph, Size
from ._lengths import Length
from ._model import Model
from ._native import Error
from ._numbers import Number, Tape
from ._overrides.interception import Interception, intercept
from ._tensor import Tensor
from ._watch import Watch, is_random_generator

log = logging.getLogger("graphkernel")

# Any other object could hide a traced tensor.
_PLAIN_RESULTS = (type(None), int, float, complex, str, bytes, type, np.dtype)


class Plan(NamedTuple):
    """What becomes a stand-in, besides the arrays among the arguments."""

    # The axes of each named argument.
    dynamic: Mapping[str, Sequence[int]]
    # The places among the call's numbers.
    varying: Collection[int]
    # NumPy's functions whose new arrays do.
    makers: Collection[Any]


class Retry(Exception):
    """The trace failed and left no mark, so one with another plan may be tried."""


class _FunctionGraph(Graph):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.needs_packing = False
        # The last refusal, and its line.
        self.refusal: tuple[Error, int] | None = None
        self._dims: dict[tuple[int, str], Any] = {}

    def refuse(self, message: str) -> NoReturn:
        self.refusal = self.error(message), self._locate()[1]
        raise self.refusal[0]

    def rely_on_packing(self) -> None:
        self.needs_packing = True

    def add_op(self, name: str, operands: Any, attributes: Any, dtypes: Any = ()) -> Any:
        if name != "dim":
            return super().add_op(name, operands, attributes, dtypes)
        # One object for a size, so that a shape equals itself.
        key = self._get_id(operands[0][0]), attributes["axis"]
        if key not in self._dims:
            self._dims[key] = super().add_op(name, operands, attributes)
        return self._dims[key]

    def _make_size(self, id_: int) -> Size:
        return Length(self, id_)

    def find_refusal(self, error: Exception) -> Error | None:
        """The one behind an error. NumPy hides some under errors of its own."""
        lines = [line for _, line in traceback.walk_tb(error.__traceback__)]
        if self.refusal and (error is self.refusal[0] or self.refusal[1] in lines):
            return self.refusal[0]
        return None


class Trace:
    """One run of a function: its model, and how the outputs make up what the function returns."""

    def __init__(
        self,
        function: Callable[..., Any],
        args: Any,
        kwargs: Any,
        numbers: Sequence[Any],
        plan: Plan,
        compile: Callable[[Graph], Model],
    ) -> None:
        self.name = getattr(function, "__name__", "main")
        self.tape = Tape(numbers)
        with _FunctionGraph(self.name) as graph:
            self.tape.graph = graph
            try:
                watch, count = self._run(graph, function, args, kwargs, plan)
            finally:
                self.tape.close()
        self.model = compile(graph)
        self.holds = _facts.join(watch.facts)
        self.reads_types, self.needs_packing = watch.reads_types, graph.needs_packing
        self.written = [out.overwrites for out in self.model.outputs if out.overwrites is not None]
        self.captured = [fact.memory for fact in watch.facts if isinstance(fact, _facts.Elements)]
        self.is_single = count == 1
        # Most functions return just what the model does.
        plain = _Output(0) if self.is_single else tuple(map(_Output, range(count)))
        is_plain = type(self.template) is type(plain) and self.template == plain
        is_checked = self.needs_packing or (self.written and self.captured)
        self.call = self.model if is_plain and not is_checked else self._call_and_arrange

    def _run(
        self, graph: _FunctionGraph, function: Any, args: Any, kwargs: Any, plan: Plan
    ) -> tuple[Watch, int]:
        """Gives the watch, and the count of the outputs."""
        # Each input, its id as it came, and its argument.
        inputs: list[tuple[Tensor, int, Any]] = []
        constants: list[Any] = []
        places = itertools.count()

        def add_input(leaf: Any, name: str, dynamic: Sequence[int]) -> Any:
            if type(leaf) in _arguments.NUMBERS:
                place = next(places)
                return Number(self.tape, place) if place in plan.varying else self.tape.fix(place)
            if is_random_generator(leaf):
                raise graph.error(f"'{name}' is a random generator: pass the numbers that it draws")
            if not _arrays.is_array(leaf):
                constants.append(leaf)
                return leaf
            _build.require_plain(leaf, f"'{name}'")
            tensor = graph.input(*_arguments.describe(leaf, dynamic), name)
            tensor._is_array, tensor._is_packed = not isinstance(leaf, np.generic), True
            inputs.append((tensor, tensor._id, leaf))
            return tensor

        def add_argument(argument: Any, name: str) -> Any:
            dynamic = plan.dynamic.get(name, ())
            return map_leaves(lambda leaf, path: add_input(leaf, path, dynamic), argument, name)

        args = list(map(add_argument, args, _name(function)))
        kwargs = {name: add_argument(arg, name) for name, arg in kwargs.items()}
        graph.mimics_numpy = True
        given = _arguments.list_parts((args, kwargs))[1:-1]
        kinds = [type(part) for part in given if not isinstance(part, Tensor | Number)]
        keys = [key for part in given if isinstance(part, dict) for key in part]
        watch = Watch([function, *constants, *kinds, *keys])
        calls = Interception(plan.makers)
        try:
            with intercept(calls), watch:
                returned = function(*args, **kwargs)
            if graph.refusal:
                raise graph.refusal[0]  # The function caught it, and went where NumPy would not.
            if plan.varying and watch.reads_types:
                raise graph.error("the type of a number that varies cannot be read")
            self._check_effects(watch, graph, [leaf for _, _, leaf in inputs])
            left = _arguments.list_parts((args, kwargs))[1:-1]
            if len(given) != len(left) or not all(map(operator.is_, given, left)):
                raise graph.error("a list or a dict that was passed cannot change: return it")
            written = [tensor for tensor, id_, _ in inputs if tensor._id != id_]
            return watch, self._add_outputs(graph, written, returned)
        except Exception as error:
            refusal = graph.find_refusal(error)
            if (plan.varying or (refusal and calls.has_arrays)) and watch.undo():
                raise Retry from None
            if refusal:
                raise refusal from None
            raise

    def _add_outputs(self, graph: Graph, written: list[Tensor], returned: Any) -> int:
        outputs = list(written)
        for tensor in written:
            graph.output(tensor, overwrites=tensor)

        def add_result(leaf: Any, name: str) -> Any:
            if type(leaf) is Number:
                return _Computed(leaf._place) if leaf._tape is self.tape else leaf._value
            if not isinstance(leaf, Tensor | Size) and not _arrays.is_array(leaf):
                if not isinstance(leaf, _PLAIN_RESULTS):
                    kind = type(leaf).__name__
                    raise graph.error(f"cannot return a {kind}: use a tuple, a list or a dict")
                if isinstance(leaf, str) and "<graphkernel.Tensor " in leaf:
                    raise graph.error(
                        "cannot return the text of a traced tensor: return the tensor"
                    )
                return leaf
            place = next((at for at, tensor in enumerate(outputs) if tensor is leaf), len(outputs))
            if place == len(outputs):
                outputs.append(_build.to_tensor(leaf))
                graph.output(outputs[-1])
            return _Item(place) if _build.is_weak(leaf) else _Output(place)

        parts = _arguments.list_parts(returned)
        if _build.holds_traced([[*part] for part in parts if isinstance(part, dict)]):
            raise graph.error("cannot return a dict with a traced value for a key")
        self.template = map_leaves(add_result, returned)
        return len(outputs)

    def _check_effects(self, watch: Watch, graph: Graph, arrays: list[Any]) -> None:
        def is_stand_in(x: Any) -> bool:
            if type(x) is Number:
                return x._tape is self.tape
            return type(x) in (Tensor, Length) and x._graph is graph

        changes = watch.list_changes()
        leaks = [fact for fact in changes if any(map(is_stand_in, watch.find_new_objects(fact)))]
        for fact in leaks:
            fact.restore()
        if leaks:
            raise graph.error(f"a traced tensor cannot be kept in {leaks[0].subject}: return it")
        changed = [fact.memory for fact in changes if isinstance(fact, _facts.Elements)]
        self._require_apart(arrays, changed)
        reason = watch.explain(changes)
        if reason:
            log.info("'%s' will be traced again in its next call: %s", self.name, reason)
        self.is_repeatable = not reason

    def _require_apart(self, arrays: Sequence[Any], captured: list[Any]) -> None:
        """A constant is a copy, so a write through either name would not show in the other."""
        for array, memory in itertools.product(arrays, captured):
            if _arrays.has_memory(array) and np.shares_memory(_arrays.get_memory(array), memory):
                raise Error(
                    f"'{self.name}' writes to an array that it reaches both as an argument and "
                    "from elsewhere: use only the argument"
                )

    def call_with(self, arrays: list[Any], values: list[Any]) -> Any:
        """A call, given what the tape computed for it."""
        inputs = arrays + [values[place] for place in self.tape.inputs]
        if self.call is self.model:
            return self.model(*inputs)
        return self._call_and_arrange(*inputs, values=values)

    def _call_and_arrange(self, *arrays: Any, values: Sequence[Any] = ()) -> Any:
        if self.captured:
            self._require_apart([arrays[index] for index in self.written], self.captured)
        for array, parameter in zip(arrays, self.model.inputs) if self.needs_packing else ():
            if _arrays.has_memory(array) and not _arrays.get_memory(array).flags.c_contiguous:
                raise Error(
                    f"'{self.name}' shares memory through a reshape, which in NumPy may copy "
                    f"since '{parameter.name}' is not row-major: pass np.ascontiguousarray of it"
                )
        results = [self.model(*arrays)] if self.is_single else self.model(*arrays)

        def fill(leaf: Any, name: str) -> Any:
            if type(leaf) is _Output:
                return results[leaf]
            if type(leaf) is _Item:
                return results[leaf].item()
            return values[leaf] if type(leaf) is _Computed else leaf

        return map_leaves(fill, self.template)


class _Output(int):
    """The index of a model's output, which equals no other number."""

    def __eq__(self, other: Any) -> bool:
        return type(other) is _Output and int(self) == int(other)


class _Item(int):
    """The index of an output that stands for one of Python's numbers."""

    __eq__ = object.__eq__


class _Computed(int):
    """The place of a value on the tape."""

    __eq__ = object.__eq__


def _name(function: Callable[..., Any]) -> Iterator[str]:
    """The names of a function's positional arguments, without end."""
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind > parameter.POSITIONAL_OR_KEYWORD:
            break
        yield parameter.name
    yield from (f"*args[{index}]" for index in itertools.count())
