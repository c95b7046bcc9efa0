"""The stand-in for an array while a function is traced."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol

import numpy as np

from ._dtypes import DType, DTypeLike

Axes = int | Sequence[int] | None
Binary = Callable[["Tensor", Any], "Tensor"]

# What the operators and methods of a tensor do. They are made of ops, which make tensors, so
# _methods.py fills this in from above.
METHODS: dict[str, Callable[..., Any]] = {}

# The id of a tensor that NumPy may or may not have written.
_IN_DOUBT = -1
_LAYOUT = "whether NumPy's reshape copies depends on strides, which a trace lacks: copy it first"


class Trace(Protocol):
    """What a tensor asks of its graph."""

    mimics_numpy: bool

    def refuse(self, message: str) -> NoReturn: ...
    def refuse_value(self, use: str, remedy: str) -> NoReturn: ...
    def _get_id(self, value: Tensor) -> int: ...


@dataclass
class View:
    """How a tensor follows the one whose memory it would share in NumPy."""

    base: Tensor
    # The view, given the base's value.
    read: Callable[[Tensor], Tensor] | None = None
    # The base's new value, given its old one and the view's new one.
    write: Callable[[Tensor, Tensor], Tensor] | None = None
    # If not, NumPy may have made a copy.
    is_certain: bool = True
    # The id that the base had when the view was last read from it.
    seen: int = 0
    # The index that made it, if that can be compared.
    key: object = None


def _operator(ufunc: np.ufunc) -> Callable[..., Tensor]:
    return lambda *operands: METHODS["operate"](ufunc, *operands)


def _arithmetic(ufunc: np.ufunc) -> tuple[Binary, Binary, Binary]:
    """The methods for `x + y`, `y + x` and `x += y`."""
    function = _operator(ufunc)
    return (
        function,
        lambda x, y: function(y, x),
        lambda x, y: METHODS["store"](x, function(x, y)) if x._is_array else function(x, y),
    )


def _method(function: Callable[..., Any]) -> Callable[..., Tensor]:
    """The method that does as this function of NumPy."""
    return lambda *args, **kwargs: METHODS["call"](function, args, kwargs)


class Tensor:
    """A value within a traced function. It has a shape and a type, but no elements yet.

    Its operators, methods and indices are those of a NumPy array, and NumPy's functions take it.
    """

    # So that a write such as `x.strides = 0` fails.
    __slots__ = "_dtype", "_graph", "_id", "_is_array", "_is_packed", "_is_weak", "_sizes", "_view"

    def __init__(self, graph: Trace, id_: int, dtype: DType, sizes: tuple[int | None, ...]) -> None:
        self._graph, self._id, self._dtype, self._sizes = graph, id_, dtype, sizes
        self._view: View | None = None
        # In NumPy, most results of rank 0 are scalars, which `+=` replaces.
        self._is_array = bool(sizes)
        # Whether in NumPy it is sure to be row-major, if the function's arguments are.
        self._is_packed = len(sizes) < 2
        # Whether it stands for one of Python's own numbers.
        self._is_weak = False

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` chooses the branch that it would without a trace."""
        if not self._graph.mimics_numpy:
            return Tensor
        if self._is_weak:
            return type(self._dtype.zero)
        return np.ndarray if self._is_array else self._dtype.type

    @property
    def dtype(self) -> DType:
        """The element type's name, such as "float32"."""
        return self._dtype

    @property
    def shape(self) -> tuple[Any, ...]:
        return tuple(
            METHODS["dim"](self, axis) if size is None else size
            for axis, size in enumerate(self._sizes)
        )

    @property
    def ndim(self) -> int:
        return len(self._sizes)

    @property
    def size(self) -> Any:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self._dtype.itemsize

    @property
    def nbytes(self) -> Any:
        return self.size * self.itemsize

    def __repr__(self) -> str:
        return f"<graphkernel.Tensor {self.dtype.spell(self._sizes)}>"

    __add__, __radd__, __iadd__ = _arithmetic(np.add)
    __sub__, __rsub__, __isub__ = _arithmetic(np.subtract)
    __mul__, __rmul__, __imul__ = _arithmetic(np.multiply)
    __mod__, __rmod__, __imod__ = _arithmetic(np.remainder)
    __pow__, __rpow__, __ipow__ = _arithmetic(np.power)
    __and__, __rand__, __iand__ = _arithmetic(np.bitwise_and)
    __or__, __ror__, __ior__ = _arithmetic(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _arithmetic(np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _arithmetic(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _arithmetic(np.right_shift)
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic(np.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic(np.floor_divide)
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic(np.matmul)

    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)
    __eq__, __ne__ = _operator(np.equal), _operator(np.not_equal)  # type: ignore[assignment]
    __pos__, __neg__ = _operator(np.positive), _operator(np.negative)
    __invert__, __abs__ = _operator(np.invert), _operator(np.absolute)

    def __divmod__(self, other: Any) -> tuple[Tensor, Tensor]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Tensor, Tensor]:
        return other // self, other % self

    def __round__(self, digits: int | None = None) -> Tensor:
        if digits is None or self._is_weak:
            self._graph.refuse_value("rounded by Python", "use np.round")
        return self.round(digits)

    def __hash__(self) -> int:
        if self._graph.mimics_numpy and not self._is_array:
            self._graph.refuse_value("a key", "use np.take or np.isin")
        return object.__hash__(self)

    all, any, sum, prod = _method(np.all), _method(np.any), _method(np.sum), _method(np.prod)
    max, min, ptp = _method(np.max), _method(np.min), _method(np.ptp)
    mean, var, std = _method(np.mean), _method(np.var), _method(np.std)
    argmax, argmin, argsort = _method(np.argmax), _method(np.argmin), _method(np.argsort)
    argpartition, searchsorted = _method(np.argpartition), _method(np.searchsorted)
    cumsum, cumprod, round = _method(np.cumsum), _method(np.cumprod), _method(np.round)
    dot, trace, diagonal = _method(np.dot), _method(np.trace), _method(np.diagonal)
    ravel, squeeze, swapaxes = _method(np.ravel), _method(np.squeeze), _method(np.swapaxes)
    take, put, choose = _method(np.take), _method(np.put), _method(np.choose)
    repeat, nonzero, clip = _method(np.repeat), _method(np.nonzero), _method(np.clip)

    def conjugate(self) -> Tensor:
        return METHODS["operate"](np.conjugate, self) if self.dtype.kind == "c" else self

    conj = conjugate

    def compress(self, condition: Any, axis: int | None = None) -> Tensor:
        return _method(np.compress)(condition, self, axis)

    def copy(self, order: str = "C") -> Tensor:
        copy = self._clone(self._is_array)
        copy._is_packed = order == "C" or self.ndim < 2 or (order != "F" and self._is_packed)
        return copy

    def __copy__(self) -> Tensor:
        return self if self._is_weak else self.copy("K")

    def __deepcopy__(self, memo: object) -> Tensor:
        return self.__copy__()

    def astype(
        self, dtype: DTypeLike, order: str = "K", casting: str = "unsafe", *, copy: bool = True
    ) -> Tensor:
        return METHODS["astype"](self, dtype, order, casting, copy)

    def view(self, dtype: DTypeLike = None) -> Tensor:
        return METHODS["view"](self, dtype)

    def item(self, *place: Any) -> Tensor:
        """The element, which promotes as one of Python's numbers."""
        return METHODS["item"](self, place)

    def reshape(self, *shape: Any, **options: Any) -> Tensor:
        return _method(np.reshape)(self, shape[0] if len(shape) == 1 else shape, **options)

    def flatten(self, order: str = "C") -> Tensor:
        return self.ravel(order).copy()

    def transpose(self, *axes: Any) -> Tensor:
        return _method(np.transpose)(self, axes[0] if len(axes) == 1 else axes or None)

    def fill(self, value: Any) -> None:
        self[...] = value

    def sort(self, axis: int = -1, *args: Any, **kwargs: Any) -> None:
        self[...] = _method(np.sort)(self, operator.index(axis), *args, **kwargs)

    def partition(self, kth: Any, axis: int = -1) -> None:
        self.sort(axis)

    @property
    def T(self) -> Tensor:
        return self.transpose()

    @property
    def mT(self) -> Tensor:
        return self.swapaxes(-1, -2)

    @property
    def real(self) -> Tensor:
        return _method(np.real)(self)

    @real.setter
    def real(self, value: Any) -> None:
        self.real[...] = value

    @property
    def imag(self) -> Tensor:
        return _method(np.imag)(self)

    @imag.setter
    def imag(self, value: Any) -> None:
        self.imag[...] = value

    @property
    def flat(self) -> _Flat:
        return _Flat(self)

    def __getitem__(self, key: Any) -> Tensor:
        return METHODS["index"](self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        METHODS["assign"](self, key, value)

    def __len__(self) -> int:
        if not self._sizes:
            raise TypeError("a tensor of rank 0 has no length")
        if self._sizes[0] is None:
            self._graph.refuse("len() and loops need a static size: use .shape[0]")
        return self._sizes[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[index] for index in range(len(self)))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return METHODS["ufunc"](ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return METHODS["call"](function, args, kwargs)

    def __bool__(self) -> bool:
        self._graph.refuse_value("a condition", "use np.where, or the operators & | ~")

    def __float__(self) -> float:
        self._graph.refuse_value("a Python number", "use NumPy's functions, .astype() or .item()")

    def __int__(self) -> int:
        return int(float(self))

    def __index__(self) -> int:
        self._graph.refuse_value("an axis or a size", "pass a Python int")

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else repr(self)

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        self._graph.refuse_value(
            "an array",
            "index by np.take, or pass what it indexes or is written into as an argument",
        )

    def tolist(self) -> NoReturn:
        self._graph.refuse_value("a list", "return it, or use list()")

    def tobytes(self, order: str = "C") -> NoReturn:
        self._graph.refuse_value("bytes", "return it")

    def _clone(self, is_array: bool = False) -> Tensor:
        clone = Tensor(self._graph, self._graph._get_id(self), self._dtype, self._sizes)
        clone._is_array |= is_array
        return clone

    def _as_view(self, view: View, is_packed: bool = False) -> Tensor:
        """A scalar has no memory to share."""
        result = self._clone(view.base._is_array)
        if view.base._is_array:
            view.seen = self._graph._get_id(view.base)
            result._view, result._is_packed = view, is_packed
        return result

    def _as_view_of(self, other: Tensor) -> Tensor:
        """One that can be neither written, nor read once the other has been."""
        return self._as_view(View(other))

    def _list_views(self) -> tuple[Tensor, list[tuple[Tensor, View]]]:
        """What owns the memory, and the views that lead from this one to it."""
        owner, views = self, []
        while owner._view:
            views.append((owner, owner._view))
            owner = owner._view.base
        return owner, views

    def _refresh(self) -> int:
        """The id of its value, after all writes to its memory."""
        owner, views = self._list_views()
        if owner._id == _IN_DOUBT:
            self._graph.refuse(f"an array is used after a write to its reshape, and {_LAYOUT}")
        for tensor, view in reversed(views):
            if view.seen != view.base._id:
                if not view.read:
                    remedy = "copy it first" if view.is_certain else _LAYOUT
                    self._graph.refuse(
                        f"this is a view of a tensor that has since been updated: {remedy}"
                    )
                tensor._id, view.seen = view.read(view.base._clone())._refresh(), view.base._id
        return self._id

    def _write(self, value: Tensor) -> None:
        """Takes a value of its own shape and type."""
        id_, view = self._graph._get_id(value), self._view
        self._refresh()
        if view and not view.is_certain:
            # Either way, only the other names for that memory could tell.
            self._list_views()[0]._id, self._view = _IN_DOUBT, None
        elif view and view.write:
            view.base._write(view.write(view.base._clone(), value._clone()))
            view.seen = view.base._id
        elif view:
            self._graph.refuse("such a view cannot be updated in place: copy it first")
        self._id = id_


class _Flat:
    """The elements in row-major order."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def __getitem__(self, key: Any) -> Tensor:
        return self._tensor.flatten()[key].copy()

    def __setitem__(self, key: Any, value: Any) -> None:
        self._tensor.put(METHODS["arange"](self._tensor.size)[key], value)

    def __iter__(self) -> Iterator[Tensor]:
        return (self[index] for index in range(self._tensor.size))

    def __eq__(self, other: Any) -> Tensor:  # type: ignore[override]
        return self[:] == other
