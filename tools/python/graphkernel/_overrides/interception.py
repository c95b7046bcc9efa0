"""Reaches the calls that NumPy does not hand to a tensor, such as `np.asarray(x)`.

While a trace runs, the module's class is one that sees each attribute being read. If traced code
reads a function only to call it at once, it gets one that looks at the arguments first. All other
code, and every other thread, gets what it always did.
"""

from __future__ import annotations

import contextlib
import contextvars
import dis
import functools
import itertools
import math
import sys
import threading
import types
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from .. import _build, _graph, _lengths, _numbers, _numpy
from .._tensor import Tensor
from . import creation, joining, registry

_MODULES = np, np.linalg, np.fft, np.lib.stride_tricks, math
_LIBRARIES = sys.stdlib_module_names | {"graphkernel", "numpy", "torch", "ml_dtypes"}
# The functions of `math` that a tensor may be given.
_MATH = {"sqrt", "exp", "log", "log2", "log10", "log1p", "expm1", "sin", "cos", "tanh", "fabs"}
_USES = "CALL", "LOAD_ATTR", "LOAD_METHOD"
# Of the names of instructions.
Prefix = str | tuple[str, ...]


class Interception:
    def __init__(self, makers: Collection[Any]) -> None:
        self.makers = makers
        # Whether some new array could have been a tensor, and was not.
        self.has_arrays = False

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        values = [*args, *kwargs.values()]
        if not _build.holds_traced(values):
            result = function(*args, **kwargs)
        elif all(map(_numbers.is_scalar, values)) and not kwargs and _gives_scalar(function):
            return _numbers.compute(function, *args)
        elif function in creation.FILLERS:
            return registry.call(function, args, kwargs)
        elif isinstance(function, type):
            (value,) = args
            return _numpy.convert(value, function)._clone()
        elif function not in registry.RULES:
            return _call_math(function, *args, **kwargs)
        else:
            result = registry.dispatch(function, args, kwargs)
        if type(result) is not np.ndarray or function not in creation.MAKERS[-1]:
            return result
        self.has_arrays |= function not in self.makers
        return creation.adopt(result, function, values) if function in self.makers else result

    def wrap(self, value: Any, frame: types.FrameType) -> Any:
        if _is_intercepted(value) and frame.f_lasti in _list_uses(frame.f_code, "CALL"):
            return functools.partial(self.call, value)
        if isinstance(value, np.ufunc) and frame.f_lasti in _list_uses(frame.f_code, _USES):
            return _Ufunc(value)
        is_joiner = value is np.r_ or value is np.c_
        if is_joiner and frame.f_lasti in _list_uses(frame.f_code, "BINARY_"):
            return joining.Joiner(value)
        return value


class _Ufunc:
    """One that also finds the tensors within a list."""

    def __init__(self, ufunc: np.ufunc) -> None:
        self._ufunc = ufunc

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _call_on_lists(self._ufunc, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._ufunc, name)
        is_method = name in ("reduce", "accumulate", "outer")
        return functools.partial(_call_on_lists, value) if is_method else value


def _call_on_lists(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    def convert(x: Any) -> Any:
        is_list = isinstance(x, list | tuple) and _build.holds_traced(x, Tensor)
        return _build.to_tensor(x) if is_list else x

    return function(*map(convert, args), **kwargs)


def _gives_scalar(function: Any) -> bool:
    is_math = getattr(function, "__module__", None) == "math"
    return is_math or isinstance(function, type) or function in (np.clip, np.round)


def _call_math(function: Any, *args: Any, **kwargs: Any) -> Any:
    """The call fails where `math` would raise."""
    name = function.__name__
    if name not in _MATH or len(args) != 1 or not isinstance(args[0], Tensor | _graph.Size):
        return function(*args, **kwargs)
    x = _numpy.cast(_build.to_tensor(args[0]), float, "same_kind").reshape(())
    y = getattr(np, name)(x)
    fault = (np.isnan(y) & ~np.isnan(x)) | (np.isinf(y) & np.isfinite(x))
    return _lengths.weaken(_numpy.refuse(y, fault, f"math.{name}", "it is outside the domain"))


def _is_intercepted(value: Any) -> bool:
    if isinstance(value, type):
        return issubclass(value, np.number | np.bool_)
    if isinstance(value, types.BuiltinFunctionType) and value.__module__ == "math":
        return True
    return callable(value) and (value in registry.RULES or value in creation.MAKERS[-1])


@functools.lru_cache(maxsize=256)
def _list_uses_of(code: types.CodeType, _identity: int, prefix: Prefix) -> frozenset[int]:
    uses: set[int] = set()
    # The reads of attributes, by where their expressions start.
    pending: dict[tuple[Any, Any], dis.Instruction] = {}
    steps = [step for step in dis.get_instructions(code) if step.positions]
    # Once Python has tuned an instruction, a frame may point into the cache that follows it.
    extents = {a.offset: range(a.offset, b.offset) for a, b in itertools.pairwise(steps)}
    spans = {step.positions for step in steps if step.opname.startswith(prefix)}
    for step in steps:
        assert step.positions
        start = step.positions.lineno, step.positions.col_offset
        read = pending.get(start)
        if read and step.positions != read.positions:
            del pending[start]
            uses.update(extents[read.offset] if step.positions in spans else ())
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and start[1] is not None:
            pending[start] = step
    return frozenset(uses)


def _list_uses(code: types.CodeType, prefix: Prefix) -> frozenset[int]:
    """The offsets at which an attribute is read, and is then the first operand of such a step."""
    return _list_uses_of(code, id(code), prefix)


_current: contextvars.ContextVar[Interception | None] = contextvars.ContextVar(
    "interception", default=None
)


class _Module(types.ModuleType):
    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        if (interception := _current.get()) is None:
            return value
        frame = sys._getframe(1)
        is_library = str(frame.f_globals.get("__name__")).partition(".")[0] in _LIBRARIES
        return value if is_library else interception.wrap(value, frame)


_lock = threading.Lock()
_running: list[Interception] = []


def _set_class(old: type, new: type) -> None:
    for module in _MODULES:
        if type(module) is old:
            module.__class__ = new


@contextlib.contextmanager
def intercept(interception: Interception) -> Iterator[None]:
    with _lock:
        _running.append(interception)
        _set_class(types.ModuleType, _Module)
    token = _current.set(interception)
    try:
        yield
    finally:
        _current.reset(token)
        with _lock:
            _running.remove(interception)
            if not _running:
                _set_class(_Module, types.ModuleType)
