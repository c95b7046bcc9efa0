"""What was true of Python's objects when a trace first could read them."""

import collections
import copy
import functools
import operator
import pickle
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from . import _arrays

MISSING = object()


class Fact:
    # An attribute, so that it can be a built-in function, which is quicker than a method.
    holds: Callable[[], bool]
    subject: str

    def list_values(self) -> Iterable[Any]:
        """The objects that are in its place now."""
        return ()

    def restore(self) -> None:
        """Makes it hold again, if that can be done."""


class Binding(Fact):
    """A variable or an attribute names one object, or none."""

    def __init__(self, name: str, read: Callable[[], Any], write: Callable[[Any], None]) -> None:
        self.subject, self.read, self.write = f"'{name}'", read, write
        self.value = value = read()
        self.holds = lambda: read() is value

    def list_values(self) -> Iterable[Any]:
        return [self.read()]

    def restore(self) -> None:
        self.write(self.value)


class Absence(Fact):
    """A namespace lacks these names."""

    subject = "the set of an object's attributes"

    def __init__(self, space: Mapping[str, Any], write: Callable[[str, Any], None]) -> None:
        self.space, self.write = space, write
        self.names: set[str] = set()
        self.holds = functools.partial(space.keys().isdisjoint, self.names)

    def list_values(self) -> Iterable[Any]:
        return [self.space[name] for name in self.names if name in self.space]

    def restore(self) -> None:
        for name in self.names & self.space.keys():
            self.write(name, MISSING)


Container = list[Any] | set[Any] | dict[Any, Any] | collections.deque[Any]


class Contents(Fact):
    """A container holds the same objects, in the same order."""

    def __init__(self, container: Container) -> None:
        self.subject, self.container = f"a {type(container).__name__}", container
        # A subclass's own methods may show less than it holds.
        kinds = (collections.OrderedDict, dict, list, set, collections.deque)
        self.kind: Any = next(kind for kind in kinds if isinstance(container, kind))
        self.items = items = self.list_values()
        self.holds = lambda: len(now := self.list_values()) == len(items) and all(
            map(operator.is_, now, items)
        )

    def list_values(self) -> list[Any]:
        values = self.kind.values(self.container) if isinstance(self.container, dict) else ()
        return [*self.kind.__iter__(self.container), *values]

    def restore(self) -> None:
        half = len(self.items) // 2
        is_dict = isinstance(self.container, dict)
        self.kind.clear(self.container)
        refill = getattr(self.kind, "update", None) or self.kind.extend
        refill(self.container, zip(self.items[:half], self.items[half:]) if is_dict else self.items)


class Elements(Fact):
    """An array or a tensor has the same layout and bytes."""

    subject = "an array"

    def __init__(self, value: Any) -> None:
        describe = _describe_tensor if _arrays.is_torch_tensor(value) else _describe_array
        layout = describe(value)
        self.memory = memory = _arrays.get_memory(value)
        self.saved = saved = bytearray(memory.tobytes())
        if memory.flags.c_contiguous and not memory.dtype.hasobject and memory.size:
            flat = memory.reshape(-1).view(np.uint8).data
            self.holds = lambda: describe(value) == layout and saved == flat
        else:
            self.holds = lambda: describe(value) == layout and saved == memory.tobytes()

    def restore(self) -> None:
        memory = self.memory
        if memory.flags.writeable and not memory.dtype.hasobject:
            memory[...] = np.frombuffer(self.saved, memory.dtype).reshape(memory.shape)


# By the identity of the array, which each fact keeps alive.
_ELEMENTS: weakref.WeakValueDictionary[int, Elements] = weakref.WeakValueDictionary()


def note_elements(value: Any) -> Elements:
    """The traces for all sizes share one copy."""
    fact = _ELEMENTS.get(id(value))
    if fact is None or not fact.holds():
        fact = _ELEMENTS[id(value)] = Elements(value)
    return fact


def _describe_array(value: Any) -> tuple[Any, ...]:
    if isinstance(value, np.ndarray):
        return value.shape, value.strides, value.dtype
    array = _arrays.to_array(value)
    return array.shape, array.strides, array.dtype, array.ctypes.data


def _describe_tensor(x: Any) -> tuple[Any, ...]:
    return x.data_ptr(), x.shape, x.stride(), x.dtype, _arrays.has_derivative(x)


class State(Fact):
    """A function gives an equal value."""

    def __init__(self, subject: str, read: Callable[[], Any]) -> None:
        self.subject, value = subject, read()
        self.holds = lambda: bool(read() == value)


class Draws(Fact):
    """A random generator has drawn nothing."""

    subject = "a random generator"

    def __init__(self, generator: Any) -> None:
        self.generator, self.state = generator, self._read(generator)
        digest = pickle.dumps(self.state)
        self.holds = lambda: pickle.dumps(self._read(generator)) == digest

    @staticmethod
    def _read(generator: Any) -> Any:
        if type(generator).__module__.startswith("torch"):
            return generator.get_state().numpy().tobytes()
        return generator.getstate() if hasattr(generator, "getstate") else copy.deepcopy(generator)

    def restore(self) -> None:
        if hasattr(self.generator, "setstate"):
            self.generator.setstate(self.state)
        elif hasattr(self.state, "set_state"):
            self.generator.set_state(self.state.get_state(legacy=False))
        elif hasattr(self.state, "bit_generator"):
            self.generator.bit_generator.state = self.state.bit_generator.state


def join(facts: list[Fact]) -> Callable[[], bool]:
    """One test of them all."""
    bindings = [fact for fact in facts if isinstance(fact, Binding)]
    reads = [(fact.read, fact.value) for fact in bindings]
    tests = [
        fact.holds
        for fact in facts
        if not isinstance(fact, Binding) and (not isinstance(fact, Absence) or fact.names)
    ]

    def hold() -> bool:
        for read, value in reads:
            if read() is not value:
                return False
        for test in tests:  # noqa: SIM110, as a generator takes longer than most tests.
            if not test():
                return False
        return True

    return hold
