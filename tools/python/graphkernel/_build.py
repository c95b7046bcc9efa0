"""What the generated functions are made of: it turns their arguments into an op."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _arrays, _dtypes, _graph, _mlir, _tensor
from ._dtypes import DType, DTypeLike
from ._numbers import Number

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

SizeLike: TypeAlias = int | _graph.Size
Operand: TypeAlias = "_tensor.Tensor | _graph.Size | ArrayLike"

_PLAIN_ARRAYS = {("numpy", "ndarray"), ("numpy", "memmap"), ("torch", "Tensor")}
_PLAIN_ARRAYS |= {("torch.nn.parameter", "Parameter")}
_PROTOCOLS = {"__array_function__", "__array_wrap__", "__torch_function__", "__torch_dispatch__"}
_HARMLESS = {"__module__", "__doc__", "__init__", "__repr__", "__slots__", "__annotations__"}
_HARMLESS |= {"__class__", "__format__", "__firstlineno__", "__static_attributes__", "__hash__"}
_HARMLESS |= {"__copy__", "__deepcopy__"}
# In NumPy, each of these gives a view of its first operand.
_VIEWS = {"broadcast_to", "expand", "expand_as", "imag", "real", "slice", "split"}
_VIEWS |= {"as_complex", "as_real", "strided_slice", "windows"}


def is_weak(value: object) -> bool:
    """Whether it takes the type of the tensors that it meets."""
    return get_sample(value) is not None


def get_sample(value: Any) -> Any:
    """A number of the Python type that the value stands for, if it stands for one."""
    if isinstance(value, _tensor.Tensor):
        return value.dtype.zero if value._is_weak else None
    if isinstance(value, _graph.Size):
        return 0
    number = value._value if type(value) is Number else value
    return number if _dtypes.is_number(number) else None


def holds_traced(value: Any, kinds: Any = (_tensor.Tensor, _graph.Size, Number)) -> bool:
    """Whether it is a stand-in, or a list or a tuple with one somewhere."""
    if isinstance(value, list | tuple):
        return any(holds_traced(item, kinds) for item in value)
    return isinstance(value, kinds)


def require_plain(array: object, name: str) -> None:
    """A subclass, such as a matrix or a masked array, may give the operators other meanings."""
    bases = type(array).__mro__
    roots = [base for base in bases if (base.__module__, base.__name__) in _PLAIN_ARRAYS]
    meanings = {*vars(_tensor.Tensor), *_PROTOCOLS} - _HARMLESS
    for base in bases[: bases.index(roots[0])] if roots else ():
        if not meanings.isdisjoint(vars(base)):
            raise _graph.current().error(
                f"{name} is a {type(array).__name__}, whose operators are not those of an array"
            )


def to_tensor(value: Any, dtype: DType | None = None) -> _tensor.Tensor:
    """An array becomes a constant. A number takes `dtype`, and must not change by it."""
    if isinstance(value, _tensor.Tensor):
        return _convert_weak(value, dtype) if value._is_weak else value
    graph = _graph.current()
    if type(value) is Number:
        return _feed(value, dtype)
    if isinstance(value, list | tuple) and holds_traced(value):
        stacked: _tensor.Tensor = _tensor.METHODS["stack"]([to_tensor(item) for item in value])
        return stacked
    if isinstance(value, _graph.Size):
        if dtype and graph.mimics_numpy:
            return _convert_weak(graph.scalar(value, "int64"), dtype)
        return graph.scalar(value, dtype or "int64")
    if isinstance(value, range):
        value = list(value)
    if not (_dtypes.is_number(value) or _arrays.is_array(value) or isinstance(value, list | tuple)):
        raise graph.error(f"expected a tensor, an array or a number, but got {value!r}")
    if _arrays.is_torch_tensor(value) and _arrays.has_derivative(value):
        raise graph.error("a constant would lose its gradient or tangent: detach it")
    if dtype is None or not _dtypes.is_number(value):
        require_plain(value, "a constant")
        return graph.constant(value)
    if not dtype.holds(value):
        raise graph.error(f"{dtype} cannot hold {value!r}")
    return graph.scalar(value, dtype)


def _convert_weak(number: _tensor.Tensor, dtype: DType | None) -> _tensor.Tensor:
    number = number._clone()
    if dtype is None or dtype == number.dtype:
        return number
    converted = number.astype(dtype)
    if dtype.kind in "biu":
        cause = f"{dtype} cannot hold the number"
        converted = _tensor.METHODS["refuse"](converted, converted != number, "cast", cause)
    return converted


def _feed(number: Number, dtype: DType | None) -> _tensor.Tensor:
    graph, value = _graph.current(), number._value
    if number._tape.graph is not graph:
        return to_tensor(number._tape.fix(number._place), dtype)
    if not _dtypes.is_number(value):
        return number._tape.feed(number, graph.get_dtype(value.dtype))
    dtype = dtype or DType(type(value))
    if not dtype.holds(value):
        raise graph.error(f"{dtype} cannot hold {value!r}")
    if dtype == "bfloat16":
        return number._tape.feed(number, DType(float)).astype(dtype)
    return number._tape.feed(number, dtype)


def listed(numbers: Any) -> list[Any]:
    """NumPy takes one number in place of a list."""
    is_one = not isinstance(numbers, Iterable) or getattr(numbers, "ndim", 1) == 0
    return [numbers] if is_one else list(numbers)


class Op:
    """An op's arguments, in the dialect's order. A `kind` is the elements that ODS allows."""

    def __init__(self, name: str) -> None:
        self.graph, self.name = _graph.current(), name
        self.groups: list[tuple[list[Any], str]] = []
        self.attributes: dict[str, str] = {}
        # The kind of each, or the operand whose element type it has.
        self.results: list[str | int] = []

    def add_tensors(self, values: Sequence[Operand], kind: str) -> None:
        self.groups.append(([x if is_weak(x) else to_tensor(x) for x in values], kind))

    def add_sizes(self, sizes: Sequence[SizeLike]) -> None:
        group = [x if isinstance(x, _graph.Size) else operator.index(x) for x in listed(sizes)]
        self.groups.append((group, "index"))

    def set_flag(self, name: str, value: bool) -> None:
        if value:
            self.attributes[name] = "unit"

    def set_integer(self, name: str, value: int) -> None:
        self._set(name, value, _mlir.integer)

    def set_integers(self, name: str, value: int | Sequence[int]) -> None:
        self._set(name, value, lambda numbers: _mlir.integers(listed(numbers)))

    def set_axes(self, name: str, value: int | Sequence[int] | None) -> None:
        """None is every axis of the first operand."""
        rank = getattr(self.groups[0][0][0], "ndim", 0)
        self.set_integers(name, range(rank) if value is None else value)

    def set_real(self, name: str, value: float) -> None:
        self._set(name, value, _mlir.real)

    def set_floats(self, name: str, value: float | Sequence[float]) -> None:
        self._set(name, value, lambda numbers: _mlir.floats(listed(numbers)))

    def set_string(self, name: str, value: str) -> None:
        self._set(name, value, _mlir.string)

    def set_strings(self, name: str, value: Sequence[str]) -> None:
        self._set(name, value, lambda words: f"[{', '.join(map(_mlir.string, words))}]")

    def set_case(self, name: str, value: str, cases: tuple[str, ...]) -> None:
        if value not in cases:
            raise self.graph.error(f"'{name}' must be one of {', '.join(cases)}, not {value!r}")
        self.attributes[name] = f"{cases.index(value)} : i32"

    def _set(self, name: str, value: Any, spell: Callable[[Any], str]) -> None:
        if value is None:
            raise self.graph.error(f"'gk.{self.name}' needs a value for '{name}', not None")
        self.attributes[name] = spell(value)

    def add_result(self, kind: str) -> None:
        self.results.append(kind)

    def add_result_like(self, operand: int) -> None:
        self.results.append(operand)

    def create(self, dtype: DTypeLike | Sequence[DTypeLike] | None = None) -> Any:
        """The result, or a tuple of several."""
        results = self.create_all(dtype)
        return results[0] if len(results) == 1 else results

    def create_all(self, dtype: DTypeLike | Sequence[DTypeLike] | None = None) -> tuple[Any, ...]:
        operands = [self._convert_numbers(group, kind) for group, kind in self.groups]
        chosen = dtype if isinstance(dtype, list | tuple) else [dtype] * len(self.results)
        if len(chosen) != len(self.results):
            raise self.graph.error(f"got {len(chosen)} types for {len(self.results)} results")
        dtypes = [
            self._get_dtype(result, choice, operands)
            for result, choice in zip(self.results, chosen)
            if result != "index"
        ]
        results = self.graph.add_op(self.name, operands, self.attributes, dtypes)
        if self.name in _VIEWS:
            return tuple(result._as_view_of(operands[0][0]) for result in results)
        return results

    def _convert_numbers(self, group: list[Any], kind: str) -> list[Any]:
        """A number takes the type of the first tensor of its kind, or else NumPy's."""
        if kind == "index" or not any(map(is_weak, group)):
            return group
        peers = [x for values, other in self.groups if other == kind for x in values]
        dtypes = [x.dtype for x in peers if not is_weak(x)]
        numbers = [get_sample(x) for x in peers if is_weak(x)] + [0.0] * (kind == "float")
        dtype = dtypes[0] if dtypes else _dtypes.promote([], numbers or [0])
        return [to_tensor(x, dtype) for x in group]

    def _get_dtype(self, result: str | int, choice: DTypeLike, operands: list[list[Any]]) -> DType:
        if isinstance(result, int):
            # An empty list of tensors is for the extension to refuse.
            return operands[result][0].dtype if operands[result] else DType(float)
        if choice is not None:
            return self.graph.get_dtype(choice)
        if result == "integer":
            return DType(int)
        if result in _dtypes.FROM_MLIR:
            return _dtypes.FROM_MLIR[result]
        # The first operand that may have the result's types, as the scale of `dequantize`.
        alike = [group for group, (_, kind) in zip(operands, self.groups) if kind == result]
        if alike and not alike[0]:
            raise self.graph.error(f"'gk.{self.name}' needs a dtype")
        first: DType = (alike or operands)[0][0].dtype
        if result == "complex":
            return DType("complex128" if first == "float64" else "complex64")
        if result == "float" and first.kind == "c":
            return DType("float64" if first == "complex128" else "float32")
        return first
