"""A function that is being traced. The extension infers and checks every type."""

from __future__ import annotations

import contextlib
import contextvars
import itertools
import os
import sys
import types
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn, Self

from . import _arrays, _dtypes, _mlir, _native, _tensor
from ._dtypes import DType, DTypeLike
from ._native import Error

OWN_PACKAGES = __package__, f"{__package__}._overrides"

_current: contextvars.ContextVar[Graph | None] = contextvars.ContextVar("graph", default=None)
find_current = _current.get


def current() -> Graph:
    if (graph := find_current()) is None:
        raise Error("ops and traced tensors work only within a function under graphkernel.jit")
    return graph


def _is_numpys(frame: types.FrameType) -> bool:
    # NumPy 1 makes its dispatchers by `exec`.
    package = str(frame.f_globals.get("__package__")).partition(".")[0]
    return package == "numpy" or frame.f_code.co_filename.startswith("<__array_")


def _find_caller() -> _native.Place:
    """The innermost place outside this package and NumPy."""
    frame = sys._getframe()
    while frame.f_back and (
        frame.f_globals.get("__package__") in OWN_PACKAGES or _is_numpys(frame)
    ):
        frame = frame.f_back
    # Each position stands for two bytes of code.
    column = next(itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))[2]
    return os.fsencode(frame.f_code.co_filename), frame.f_lineno or 1, (column or 0) + 1


class Graph:
    """Ops go to the graph of the innermost `with`. One that fails leaves the graph as it was."""

    # Whether its tensors pass for NumPy's arrays and scalars.
    mimics_numpy = False

    def __init__(self, name: str = "main") -> None:
        self._name: str | None = None
        self._handle = _native.create_graph(name, self._locate())
        self._inputs: list[_tensor.Tensor] = []
        self._tokens: list[contextvars.Token[Graph | None]] = []

    def __enter__(self) -> Self:
        self._tokens.append(_current.set(self))
        return self

    def __exit__(self, *exception: object) -> None:
        _current.reset(self._tokens.pop())

    @contextlib.contextmanager
    def named(self, name: str) -> Iterator[None]:
        """Diagnostics name the ops within so, and not by their place in the Python source."""
        outer, self._name = self._name, name
        try:
            yield
        finally:
            self._name = outer

    def input(
        self, shape: Sequence[int | None], dtype: DTypeLike, name: str = ""
    ) -> _tensor.Tensor:
        """A size of None is dynamic."""
        type_ = _mlir.tensor_type(shape, self.get_dtype(dtype))
        self._inputs.append(
            self._wrap(_native.add_input(self._handle, type_, name, self._locate()))
        )
        return self._inputs[-1]

    def constant(self, value: Any) -> _tensor.Tensor:
        """A copy of an array or a tensor."""
        array = value if _arrays.is_torch_tensor(value) else _arrays.to_array(value)
        type_, data = (
            _mlir.tensor_type(array.shape, self.get_dtype(array.dtype)),
            _arrays.get_bytes(array),
        )
        result: _tensor.Tensor = self._wrap(
            _native.add_constant(self._handle, type_, data, self._locate())
        )
        return result

    def scalar(self, number: complex | Size, dtype: DTypeLike) -> _tensor.Tensor:
        """A tensor of rank 0. The number converts as gk.cast does."""
        dtype = self.get_dtype(dtype)
        result: _tensor.Tensor
        if isinstance(number, Size):
            (result,) = self.add_op("from_size", [[number]], {}, [dtype])
        elif isinstance(number, complex):
            (result,) = self.add_op("cast", [[self.constant(number)]], {}, [dtype])
        elif isinstance(number, int) and (dtype.kind in "iu" or abs(number) < 2**63):
            wrapped = (number + 2**63) % 2**64 - 2**63
            (result,) = self.add_op("scalar", [], {"value": _mlir.integer(wrapped)}, [dtype])
        else:
            (result,) = self.add_op("scalar", [], {"value": _mlir.real(number)}, [dtype])
        return result

    def output(
        self,
        value: _tensor.Tensor,
        name: str | None = None,
        overwrites: _tensor.Tensor | None = None,
    ) -> None:
        """Adds a result, which may be written into one of the tensors that `input` gave."""
        attributes = {"gk.name": _mlir.string(name)} if name else {}
        if overwrites is not None:
            index = [id(tensor) for tensor in self._inputs].index(id(overwrites))
            attributes["gk.overwrites"] = _mlir.integer(index)
        _native.add_output(self._handle, self._get_id(value), _mlir.dictionary(attributes))

    def add_op(
        self,
        name: str,
        operands: Sequence[Sequence[_tensor.Tensor | Size | int]],
        attributes: Mapping[str, str],
        dtypes: Sequence[DType] = (),
    ) -> tuple[Any, ...]:
        """The results of an op, given a group of values for each of its operands."""
        return tuple(map(self._wrap, self._create(name, operands, attributes, dtypes)))

    def get_dtype(self, dtype: DTypeLike) -> DType:
        try:
            return DType(dtype)
        except (Error, TypeError) as cause:
            raise self.error(str(cause)) from None

    def error(self, message: str, kind: type[Error] = Error) -> Error:
        """An error at the place that is being traced, worded as the compiler's are."""
        name, line, column = self._locate()
        place = (
            f"{os.fsdecode(name)}:{line}:{column}: error" if line else f"error: at '{self._name}'"
        )
        return kind(f"{place}: {message}")

    def refuse(self, message: str) -> NoReturn:
        """Fails where NumPy might not."""
        raise self.error(message)

    def refuse_value(self, use: str, remedy: str) -> NoReturn:
        self.refuse(f"a traced tensor has no value yet, so it cannot be {use}: {remedy}")

    def rely_on_packing(self) -> None:
        """The graph is right only for arguments that are row-major."""

    def _make_size(self, id_: int) -> Size:
        return Size(self, id_)

    def _create(
        self,
        name: str,
        operands: Sequence[Sequence[_tensor.Tensor | Size | int]],
        attributes: Mapping[str, str],
        dtypes: Sequence[DType] = (),
    ) -> tuple[_native.Value, ...]:
        ids = [[self._get_id(value) for value in group] for group in operands]
        text, elements = _mlir.dictionary(attributes), [dtype.mlir for dtype in dtypes]
        return _native.add_op(self._handle, name, ids, text, elements, self._locate())

    def _locate(self) -> _native.Place:
        return _find_caller() if self._name is None else (self._name.encode(), 0, 0)

    def _get_id(self, value: _tensor.Tensor | Size | int) -> int:
        if not isinstance(value, _tensor.Tensor | Size):
            return self._create("size", [], {"value": _mlir.integer(value)})[0][0]
        if value._graph is not self:
            raise self.error("this tensor belongs to another trace: pass it as an argument")
        return value._refresh() if isinstance(value, _tensor.Tensor) else value._id

    def _wrap(self, value: _native.Value) -> Any:
        id_, element, sizes = value
        if element != "index":
            shape = tuple(None if size < 0 else size for size in sizes)
            return _tensor.Tensor(self, id_, _dtypes.FROM_MLIR[element], shape)
        return self._make_size(id_) if sizes is None else sizes


class Size:
    """A size that is known only when the graph runs. A static one is an `int`."""

    def __init__(self, graph: Graph, id_: int) -> None:
        self._graph, self._id = graph, id_

    def __repr__(self) -> str:
        return "?"

    def _combine(self, operator: str, lhs: Size | int, rhs: Size | int) -> Size | int:
        if isinstance(lhs, Size | int) and isinstance(rhs, Size | int):
            return compute_size(self._graph, operator, lhs, rhs)
        return NotImplemented  # type: ignore[no-any-return]

    def __add__(self, other: Size | int) -> Size | int:
        return self._combine("+", self, other)

    def __sub__(self, other: Size | int) -> Size | int:
        return self._combine("-", self, other)

    def __rsub__(self, other: int) -> Size | int:
        return self._combine("-", other, self)

    def __mul__(self, other: Size | int) -> Size | int:
        return self._combine("*", self, other)

    def __floordiv__(self, other: Size | int) -> Size | int:
        """Rounds toward zero, and gives 0 for a divisor of 0."""
        return self._combine("/", self, other)

    def __rfloordiv__(self, other: int) -> Size | int:
        return self._combine("/", other, self)

    __radd__, __rmul__ = __add__, __mul__


def compute_size(graph: Graph, operator: str, lhs: Size | int, rhs: Size | int) -> Size | int:
    result: Size | int = graph.add_op(f"size{operator}", [[lhs], [rhs]], {})[0]
    return result


def divide(lhs: Size | int, rhs: Size | int) -> Size | int:
    """Rounds toward zero, and gives 0 for a divisor of 0."""
    return compute_size(current(), "/", lhs, rhs)


def larger(lhs: Size | int, rhs: Size | int) -> Size | int:
    return compute_size(current(), ">", lhs, rhs)


def smaller(lhs: Size | int, rhs: Size | int) -> Size | int:
    return compute_size(current(), "<", lhs, rhs)


def count_steps(start: Size | int, stop: Size | int, step: int) -> Size | int:
    """The length of `range(start, stop, step)`."""
    distance = larger(stop - start if step > 0 else start - stop, 0)
    return divide(distance + (abs(step) - 1), abs(step))
