"""Finds all that a function could read or write, other than its inputs, while it runs.

Code reaches an attribute or a global only by a name that it spells, unless it uses reflection. So
just before each piece of code first runs, the watch follows its names from all the objects that it
knows, and notes what it finds there. A trace stands for the function while those facts hold.
"""

import abc
import array
import collections
import contextvars
import dis
import functools
import gc
import importlib.util
import logging
import operator
import sys
import threading
import types
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np

from . import _arrays
from ._facts import MISSING, Absence, Binding, Contents, Draws, Fact, State, note_elements
from ._graph import OWN_PACKAGES
from ._names import REFLECTION, list_fields, read_names

# Their functions and classes are taken to stay as they are. Their data is watched.
_LIBRARIES = sys.stdlib_module_names | {"numpy", "torch", "ml_dtypes"}
_REFLECTORS = (getattr, hasattr, setattr, delattr, vars, dir)
_GLOBAL_REFLECTION = {"globals", "eval", "exec"}
# Built-in functions that read or change the world, by their modules and their own names.
_WORLD = {"time", "posix", "io", "_io", "_socket", "select", "print", "input"}
_WORLD |= {"datetime.now", "datetime.utcnow", "datetime.today", "date.today"}
_WORLD |= {"start_new_thread", "start_joinable_thread", "fromfile", "ndarray.tofile"}

_HARMLESS_TWICE = {"it imports a module", "it calls print"}

_NUMBERS = frozenset({type(None), bool, int, float, complex, str, bytes})
_INERT: tuple[type, ...] = (np.generic, np.dtype, type(vars(abc.ABC)["_abc_impl"]))
_INERT += (type(threading.Lock()), type(threading.RLock()))
_INERT += (types.CodeType, types.EllipsisType, types.NotImplementedType)
_CONTAINERS = (list, set, dict, collections.deque)
_BUFFERS = (bytearray, memoryview, array.array)
# Where a built-in callable or descriptor keeps what it calls.
_PARTS = ("__self__", "__func__", "__wrapped__", "fget", "fset", "func", "args", "keywords")
_HEAP_TYPE = 1 << 9
# Of a larger array, such as a mapped file, no copy is kept.
_MOST_ARRAY_BYTES = 1 << 30


def _get_package(module: object) -> str:
    return str(module).partition(".")[0]


def find_native_base(kind: type) -> type:
    """The first of its classes that is not written in Python."""
    return next(
        base
        for base in kind.__mro__
        if not base.__flags__ & _HEAP_TYPE
        or isinstance(vars(base).get("__new__"), types.BuiltinFunctionType)
    )


def list_slots(kind: type) -> list[str]:
    return [
        name
        for base in kind.__mro__
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if isinstance(member, types.MemberDescriptorType)
    ]


def is_random_generator(value: object) -> bool:
    base = find_native_base(type(value))
    name = f"{base.__module__}.{base.__name__}"
    return name in ("_random.Random", "torch._C.Generator") or (
        name.startswith("numpy.random.") and not callable(value)
    )


def _is_torch_method(function: object) -> bool:
    bases = type(getattr(function, "__self__", None)).__mro__
    return any(base.__module__ == "torch._C" for base in bases)


def _read_torch_modes() -> object:
    torch = sys.modules["torch"]
    autograd = torch.is_grad_enabled(), torch.is_inference_mode_enabled()
    return *autograd, torch.is_autocast_enabled("cpu"), torch.get_default_dtype()


def _meets_the_world(function: Any) -> bool:
    return not _WORLD.isdisjoint({getattr(function, "__qualname__", ""), function.__module__})


def _read_level(logger: logging.Logger) -> object:
    return logger.getEffectiveLevel(), logger.disabled, logger.manager.disable


def _read_module(module: object, name: str) -> object:
    """This does not wake a module that loads lazily."""
    is_module = issubclass(type(module), types.ModuleType)
    return vars(types.ModuleType)["__dict__"].__get__(module).get(name) if is_module else None


def _is_installed(owner: object) -> bool:
    """Whether it is a module or a class of a package that pip or the system put there."""
    module = sys.modules.get(owner.__module__) if isinstance(owner, type) else owner
    path = str(_read_module(module, "__file__"))
    return "/site-packages/" in path or "/dist-packages/" in path


def _is_foreign(module: object) -> bool:
    name = _read_module(module, "__name__")
    package = _get_package(name)
    return not name or package in _LIBRARIES or _is_installed(sys.modules.get(package))


def _write_attribute(owner: object, name: str, value: Any) -> None:
    base: Any = type if isinstance(owner, type) else object
    if value is MISSING:
        base.__delattr__(owner, name)
    else:
        base.__setattr__(owner, name, value)


def _write_item(space: dict[str, Any], name: str, value: Any) -> None:
    if value is MISSING:
        del space[name]
    else:
        space[name] = value


def _read_cell(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


class _Space:
    """The attributes of an object, a class or a module, or some globals."""

    def __init__(self, owner: object, items: Mapping[str, Any], is_library: bool = False) -> None:
        self.owner, self.items, self.is_library = owner, items, is_library
        self.write: Callable[[str, Any], None] = (
            functools.partial(_write_item, items)
            if isinstance(items, dict)
            else functools.partial(_write_attribute, owner)
        )
        self.absence = Absence(items, self.write)
        self.followed: set[str] = set()
        self.is_open = False


class Watch:
    """Watches the code that runs within its `with`, from the objects that it is given."""

    def __init__(self, roots: Iterable[Any]) -> None:
        self.facts: list[Fact] = []
        # Those that only tell whether the function itself has changed something.
        self._effects: list[Fact] = []
        # Why what it does cannot all be seen.
        self._unknown: list[str] = []
        # Whether the code can tell a stand-in from a number.
        self.reads_types = False
        self._import: types.FrameType | None = None
        self._seen: dict[int, Any] = {}
        self._pending = list(roots)
        self._spaces: dict[int, _Space] = {}
        self._globals: dict[int, _Space] = {}
        self._names: set[str] = set()
        self._library_names: set[str] = set()
        self._is_reflective = self._takes_wholes = self._uses_torch = False
        # By the identity of their code, which equals that of a twin in another file.
        self._entered: dict[tuple[int, int], types.CodeType] = {}
        self._waiting: dict[tuple[int, int], list[Any]] = collections.defaultdict(list)
        self._drain()

    def __enter__(self) -> Self:
        self._caller, self._outer = sys._getframe(1), sys.getprofile()
        sys.setprofile(self._notice)
        return self

    def __exit__(self, *exception: object) -> None:
        outer: Any = self._outer
        if sys.getprofile() != self._notice:
            self._unknown.append("it runs a profiler")
        sys.setprofile(outer if callable(outer) else None)
        if hasattr(outer, "enable"):
            outer.enable()  # Before Python 3.12, cProfile is here.
        del self._caller, self._outer

    def list_changes(self) -> list[Fact]:
        return [fact for fact in self.facts + self._effects if not fact.holds()]

    def explain(self, changes: list[Fact]) -> str | None:
        """Why the function must run again in its next call, if it must."""
        return f"it changes {changes[0].subject}" if changes else next(iter(self._unknown), None)

    def undo(self) -> bool:
        """Takes back what the function has changed, and tells whether it may then run again."""
        if not _HARMLESS_TWICE.issuperset(self._unknown):
            return False
        # A module that has been imported must stay so.
        changes = [x for x in self.list_changes() if getattr(x, "container", 0) is not sys.modules]
        for fact in changes:
            fact.restore()
        return all(fact.holds() for fact in changes)

    def find_new_objects(self, fact: Fact) -> Iterator[Any]:
        """All that the function has made, and left in the place of this fact."""
        pending, visited = list(fact.list_values()), set(self._seen)
        while pending:
            value = pending.pop()
            if id(value) not in visited and not isinstance(value, type | types.ModuleType):
                visited.add(id(value))
                yield value
                if isinstance(value, types.FunctionType):
                    pending += value.__closure__ or ()
                elif not isinstance(value, types.FrameType):
                    pending += gc.get_referents(value)

    # Code.

    def _notice(self, frame: types.FrameType, event: Any, callee: Any) -> None:
        if callable(self._outer):
            self._outer(frame, event, callee)
        if self._import:
            self._import = None if event == "return" and frame is self._import else self._import
            return
        package = frame.f_globals.get("__package__")
        if package in OWN_PACKAGES:
            return
        if event == "call" and frame.f_code.co_name == "_find_and_load":
            # The module may be half made, and its code does not run again.
            self._import = frame
            self._unknown.append("it imports a module")
        elif event == "call":
            if _get_package(package) == "torch":
                self._watch_torch(frame)
            self._enter(frame)
        elif event == "c_call":
            name = getattr(callee, "__qualname__", "")
            is_unseeded = name == "Random.seed" and frame.f_locals.get("a") is None
            if (is_unseeded or _meets_the_world(callee)) and self._is_watched(frame):
                self._unknown.append(f"it calls {name}")
            elif _get_package(callee.__module__) == "torch" or _is_torch_method(callee):
                self._watch_torch(frame)

    def _watch_torch(self, frame: types.FrameType) -> None:
        """Only once the function uses it: PyTorch aborts in a daemon thread while Python exits."""
        if not self._uses_torch and self._is_watched(frame):
            self._uses_torch = True
            self.facts.append(State("a mode of PyTorch", _read_torch_modes))
            self._pending.append(sys.modules["torch"].default_generator)
            self._drain()

    def _is_watched(self, frame: types.FrameType | None) -> bool:
        """Not so the libraries that this package calls."""
        has_user = False
        while frame and frame is not self._caller:
            package = _get_package(frame.f_globals.get("__name__"))
            if package == __package__ and not has_user:
                return False
            has_user |= package not in _LIBRARIES
            frame = frame.f_back
        return True

    def _enter(self, frame: types.FrameType) -> None:
        code, variables = frame.f_code, frame.f_globals
        key = id(code), id(variables)
        is_library = _get_package(variables.get("__name__")) in _LIBRARIES
        reflects = is_library and not REFLECTION.isdisjoint(code.co_names)
        if (key in self._entered and not reflects) or not self._is_watched(frame):
            return
        if reflects:
            # Most libraries reflect somewhere, so that counts only for what they are given.
            for value in frame.f_locals.values():
                if space := self._spaces.get(id(value)):
                    self._open(space)
        if key not in self._entered:
            self._entered[key] = code
            steps = list(dis.get_instructions(code))
            names = read_names(code, steps)
            if names.reflects and not is_library:
                self._reflect()
            if names.takes_wholes and not is_library:
                self._take_wholes()
            self._add_names(names.attributes, is_library)
            self._follow_globals(steps, variables, is_library)
            for function in self._waiting.pop(key, []):
                self._add_function(function)
        self._drain()

    def _add_names(self, names: set[str], is_library: bool) -> None:
        known = self._library_names if is_library else self._names
        new = names - known
        known |= new
        for space in self._spaces.values() if new else ():
            if not is_library or not isinstance(space.owner, types.ModuleType):
                self._follow(space, new)

    def _follow_globals(
        self, steps: list[dis.Instruction], variables: dict[str, Any], is_library: bool
    ) -> None:
        if (space := self._globals.get(id(variables))) is None:
            space = self._globals[id(variables)] = _Space(None, variables, is_library)
            self.facts.append(space.absence)
        names = {step.argval for step in steps if step.opname.endswith(("_GLOBAL", "_NAME"))}
        self.reads_types |= not is_library and not names.isdisjoint({"type", "id"})
        if is_library:
            names = {name for name in names if _is_data(variables.get(name, len))}
        elif not _GLOBAL_REFLECTION.isdisjoint(names):
            self._open(space)
        self._follow(space, names)
        for index, step in enumerate(steps):
            if step.opname == "MATCH_CLASS" and not is_library:
                self._reflect()
            elif step.opname == "IMPORT_NAME" and not is_library:
                level, _ = [s.argval for s in steps[:index] if s.opname != "EXTENDED_ARG"][-2:]
                self._add_import("." * level + step.argval, variables.get("__package__"))

    def _add_import(self, name: str, package: str | None) -> None:
        if package or not name.startswith("."):
            name = importlib.util.resolve_name(name, package)
            self._add_names(set(name.split(".")), is_library=False)
            self._pending += [sys.modules.get(name), sys.modules.get(_get_package(name))]

    # Objects.

    def _follow(self, space: _Space, names: Iterable[str]) -> None:
        for name in set(names) - space.followed:
            space.followed.add(name)
            if name not in space.items:
                if not space.is_library:
                    space.absence.names.add(name)
            else:
                read = functools.partial(space.items.get, name, MISSING)
                self._bind(name, read, functools.partial(space.write, name))

    def _bind(self, name: str, read: Callable[[], Any], write: Callable[[Any], None]) -> None:
        self.facts.append(binding := Binding(name, read, write))
        self._pending.append(binding.value)

    def _bind_attribute(self, owner: object, name: str) -> None:
        read = functools.partial(getattr, owner, name, MISSING)
        self._bind(name, read, functools.partial(_write_attribute, owner, name))

    def _reflect(self) -> None:
        if not self._is_reflective:
            self._is_reflective = True
            for space in self._spaces.values():
                self._open(space)

    def _take_wholes(self) -> None:
        """Native code compares and prints a SimpleNamespace, and so spells none of its names."""
        self._takes_wholes = True
        for space in self._spaces.values():
            if isinstance(space.owner, types.SimpleNamespace):
                self._open(space)

    def _open(self, space: _Space) -> None:
        """Follows every name, but not from module to module, nor through a whole package."""
        if space.is_open or space.is_library:
            return
        space.is_open = True
        items = dict(space.items)
        self.facts.append(State(Absence.subject, functools.partial(list, space.items)))
        if space.owner is None or isinstance(space.owner, type | types.ModuleType):
            items = {name: value for name, value in items.items() if not name.startswith("__")}
        if _is_installed(space.owner):
            items = {name: value for name, value in items.items() if _is_data(value)}
        self._follow(space, [n for n, x in items.items() if not isinstance(x, types.ModuleType)])

    def _add_space(self, owner: object, is_library: bool = False) -> None:
        space = self._spaces[id(owner)] = _Space(owner, vars(owner), is_library)
        self.facts.append(space.absence)
        self._follow(space, self._names)
        if not isinstance(owner, types.ModuleType):
            self._follow(space, self._library_names)
        is_whole = self._takes_wholes and isinstance(owner, types.SimpleNamespace)
        if self._is_reflective or is_whole:
            self._open(space)

    def _add_function(self, function: types.FunctionType) -> None:
        if _get_package(function.__globals__.get("__name__")) not in _LIBRARIES:
            self._bind_attribute(function, "__code__")
            for name in "__defaults__", "__kwdefaults__":
                if getattr(function, name):
                    self._bind_attribute(function, name)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            write = functools.partial(_write_attribute, cell, "cell_contents")
            self._bind(name, functools.partial(_read_cell, cell), write)

    def _drain(self) -> None:
        while self._pending:
            value = self._pending.pop()
            if type(value) is str and "{" in value:
                self._add_names(list_fields(value), is_library=False)
            elif type(value) not in _NUMBERS and id(value) not in self._seen:
                self._seen[id(value)] = value
                self._visit(value)

    def _visit(self, value: Any) -> None:
        kind = type(value)
        if issubclass(kind, np.void):  # A record, which may be a view.
            self.facts.append(State("a record", value.tobytes))
        if issubclass(kind, _INERT) or kind.__module__ == "typing":
            return
        if issubclass(kind, logging.Logger):
            self.facts.append(State("a logger's level", functools.partial(_read_level, value)))
        elif kind in weakref.ProxyTypes:
            self._unknown.append("it can reach a proxy, whose object is hidden")
        elif issubclass(kind, types.ModuleType):
            if (package := _get_package(value.__name__)) != __package__:
                self._add_space(value, package in _LIBRARIES)
        elif issubclass(kind, type):
            self._visit_class(value)
        elif kind is types.FunctionType:
            self._visit_function(value)
        elif _get_package(kind.__module__) == __package__:
            # A jit function, or one that is bound to an object.
            self._pending += [getattr(value, name, None) for name in _PARTS]
            if hasattr(value, "__wrapped__"):
                self._add_space(value, is_library=True)
        else:
            self._visit_instance(value)

    def _visit_class(self, kind: type) -> None:
        self._pending += [*kind.__mro__[1:], type(kind)]
        if kind in (operator.attrgetter, operator.methodcaller):
            self._reflect()
        if _get_package(kind.__module__) not in _LIBRARIES | {__package__}:
            self._add_space(kind)
            # Python calls these without their names.
            self._pending += [x for n, x in vars(kind).items() if n[:2] == "__" and callable(x)]

    def _visit_function(self, function: types.FunctionType) -> None:
        key = id(function.__code__), id(function.__globals__)
        if key in self._entered:
            self._add_function(function)
        else:
            self._waiting[key].append(function)
        if vars(function):
            self._add_space(function)

    def _visit_instance(self, value: Any) -> None:
        kind = type(value)
        base = find_native_base(kind)
        self._pending.append(kind)
        if isinstance(value, tuple | frozenset):
            self._pending += value
        elif isinstance(value, _CONTAINERS):
            self.facts.append(contents := Contents(value))
            # Many packages look into sys.modules, which leads to all of them.
            is_index = value is sys.modules
            self._pending += [x for x in contents.items if not (is_index and _is_foreign(x))]
            if isinstance(value, collections.defaultdict):
                self._bind_attribute(value, "default_factory")
        elif isinstance(value, _BUFFERS):
            self.facts.append(State("a buffer", functools.partial(bytes, value)))
        elif hasattr(kind, "__dlpack__") and _arrays.has_memory(value):
            self._visit_array(value)
        elif kind is contextvars.ContextVar:
            self._bind(value.name, functools.partial(value.get, MISSING), lambda _: None)
        elif isinstance(value, weakref.ref):
            self._pending.append(weakref.ref.__call__(value))
        elif kind is types.MappingProxyType or kind is slice:
            self._pending += gc.get_referents(value)
        elif base in (operator.attrgetter, operator.methodcaller) or any(
            value is each for each in _REFLECTORS
        ):
            self._reflect()
        elif is_random_generator(value) and kind.__name__ != "SystemRandom":
            self._effects.append(Draws(value))
        elif base is not object and (callable(value) or hasattr(kind, "__get__")):
            self._visit_built_in(value)
            return
        elif not _shows_its_state(base):
            self._unknown.append(f"it can reach a {kind.__name__}, whose state is hidden")
            return
        if _get_package(kind.__module__) not in _LIBRARIES:
            self._bind_attribute(value, "__class__")
        for name in list_slots(kind):
            self._bind_attribute(value, name)
        if kind.__dictoffset__:
            self._bind_dict(value)

    def _visit_array(self, value: Any) -> None:
        memory = _arrays.get_memory(value)
        if memory.nbytes > _MOST_ARRAY_BYTES:
            self._unknown.append("it can reach an array that is too large to keep a copy of")
            return
        self.facts.append(note_elements(value))
        if memory.dtype == object:
            self._pending += list(memory.flat)

    def _visit_built_in(self, value: Any) -> None:
        parts = [part for name in _PARTS if (part := getattr(value, name, None)) is not None]
        self._pending += parts
        package = _get_package(getattr(value, "__module__", None) or type(value).__module__)
        is_foreign = package == "ctypes" or package not in _LIBRARIES
        built_in = [part for part in parts if isinstance(part, types.BuiltinFunctionType)]
        if hidden := next(filter(_meets_the_world, built_in), None):
            # A call from native code, as from a partial function, is not noticed.
            self._unknown.append(f"it can reach {hidden.__qualname__}")
        elif hasattr(value, "cache_clear"):
            # A hit runs no code, so the results that it holds are all that can be seen of it.
            self._pending += [x for x in gc.get_referents(value) if x is not vars(value)]
        elif is_foreign and not any(map(callable, parts)) and not isinstance(value, np.ufunc):
            self._unknown.append(
                f"it can reach a native function of {package}, whose state is hidden"
            )

    def _bind_dict(self, value: Any) -> None:
        read = functools.partial(getattr, value, "__dict__")
        write = functools.partial(_write_attribute, value, "__dict__")
        self.facts.append(Binding("__dict__", read, write))
        self._add_space(value)


def _is_data(value: object) -> bool:
    return not callable(value) and not isinstance(value, types.ModuleType)


def _shows_its_state(base: type) -> bool:
    """By Python's convention, what has a hash of its own does not change."""
    is_value = base.__hash__ not in (None, object.__hash__) and base.__module__ != "_ctypes"
    return is_value or base in (object, types.SimpleNamespace) or base.__name__ in _SINGLETONS


# The types of PyTorch's and NumPy's constants.
_SINGLETONS = {"dtype", "layout", "memory_format", "finfo", "iinfo"}
