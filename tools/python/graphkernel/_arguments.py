"""The nested arguments and results of a traced function, and the keys that tell calls apart."""

import copy
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from . import _arrays, _watch
from ._graph import Size
from ._native import Error
from ._numbers import Number
from ._tensor import Tensor

_EXACT = frozenset({type(None), bool, int, str, bytes})
# Those that may become inputs.
NUMBERS = frozenset({int, float, complex})
_STAND_INS = Tensor, Size, Number


class Nested(Exception):
    """The caller is being traced too."""


def _is_tree(value: Any) -> bool:
    """One with attributes of its own is an object like any other."""
    return isinstance(value, tuple | list | dict) and not getattr(value, "__dict__", None)


def map_leaves(function: Callable[[Any, str], Any], tree: Any, name: str = "") -> Any:
    """Applies a function to each leaf of nested tuples, lists and dicts, and to its name."""
    if not _is_tree(tree):
        return function(tree, name)
    if isinstance(tree, dict):
        mapped = copy.copy(tree)
        for key, item in tree.items():
            dict.__setitem__(mapped, key, map_leaves(function, item, f"{name}[{key!r}]"))
        return mapped
    items = [map_leaves(function, item, f"{name}[{index}]") for index, item in enumerate(tree)]
    return getattr(tree, "_make", type(tree))(items)


def list_parts(tree: Any) -> list[Any]:
    """Every container, key and leaf."""
    if not _is_tree(tree):
        return [tree]
    items = [*tree, *tree.values()] if isinstance(tree, dict) else tree
    return [tree, *(part for item in items for part in list_parts(item)), tree]


def describe(array: Any, dynamic: Sequence[int] = ()) -> tuple[Any, Any]:
    """The shape, with None at the dynamic axes, and the type. DLPack alone promises neither."""
    known = array if hasattr(array, "dtype") else _arrays.to_array(array)
    if not dynamic:
        return known.shape, known.dtype
    shape = list(known.shape)
    for axis in dynamic:
        if not -len(shape) <= axis < len(shape):
            raise Error(f"the dynamic axis {axis} is not one of {tuple(known.shape)}")
        shape[axis] = None
    return tuple(shape), known.dtype


def identify(
    tree: Any, arrays: list[Any], numbers: list[Any], dynamic: Sequence[int] = ()
) -> Hashable:
    """Equal for arguments that differ only in their elements and numbers.

    It collects the arrays and the numbers, in `map_leaves`' order.
    """
    kind = type(tree)
    if kind in NUMBERS:
        numbers.append(tree)
        return kind.__name__
    if kind is not np.ndarray and issubclass(kind, _STAND_INS):
        raise Nested
    if kind is np.ndarray or _arrays.is_array(tree):
        arrays.append(tree)
        return kind, *describe(tree, dynamic)
    if kind is not tuple and not _is_tree(tree):
        return _identify_constant(tree, ())
    if not isinstance(tree, dict):
        return kind, *[identify(item, arrays, numbers, dynamic) for item in tree]
    items = [
        (_identify_constant(key, ()), identify(item, arrays, numbers, dynamic))
        for key, item in tree.items()
    ]
    return kind, getattr(tree, "default_factory", None), *items


class _Itself:
    """Equals only the key of the same object. The watch notices changes within that."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


def _identify_constant(value: Any, outer: tuple[int, ...]) -> Hashable:
    """Equality is not enough: 2 equals 2.0, 0.0 equals -0.0, and a dtype equals its name."""
    kind = type(value)
    if kind in _EXACT or (kind.__eq__ is object.__eq__ and kind.__hash__ is object.__hash__):
        return kind, value
    if kind is float or kind is complex:
        return kind, repr(value)
    is_collection = isinstance(value, tuple | frozenset) or kind is set
    is_value = is_collection or (isinstance(value, Hashable) and not hasattr(kind, "__dlpack__"))
    if id(value) in outer or not is_value:
        return _Itself(value)
    base: Any = _watch.find_native_base(kind)
    parts = [getattr(value, name, _Itself) for name in _watch.list_slots(kind)]
    parts += vars(value).items() if kind.__dictoffset__ else []
    if is_collection:
        own, parts = None, [*parts, *value]
    elif base is object:
        own = None
    elif callable(value):
        own = value
    else:
        own = value, base.__repr__(value)
    return kind, own, *[_identify_constant(part, (*outer, id(value))) for part in parts]
