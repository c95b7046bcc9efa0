"""The stand-in for an array while a function is traced."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn, Protocol, Self

from ._dtypes import DType, DTypeLike

Axes = int | Sequence[int] | None
Binary = Callable[["Tensor", Any], "Tensor"]

# What the operators and methods of a tensor do, mostly by NumPy's names. They are made of ops,
# which make tensors, so _methods.py fills this in from above.
METHODS: dict[str, Callable[..., Any]] = {}


class Trace(Protocol):
    """What a tensor asks of its graph."""

    def error(self, message: str) -> Exception: ...
    def _get_id(self, value: Tensor) -> int: ...


def _binary(name: str) -> Binary:
    return lambda x, y: METHODS[name](x, y)


def _arithmetic(name: str) -> tuple[Binary, Binary, Binary]:
    """The methods for `x + y`, `y + x` and `x += y`."""
    function = _binary(name)
    return (
        function,
        lambda x, y: function(y, x),
        lambda x, y: x._assign(function(x, y)) if x._is_array else function(x, y),
    )


# The ufuncs that an array on the left of an operator calls, and the method that then applies.
_REFLECTED = {
    **{"add": "radd", "subtract": "rsub", "multiply": "rmul", "remainder": "rmod", "power": "rpow"},
    **{"divide": "rtruediv", "floor_divide": "rfloordiv", "matmul": "rmatmul"},
    **{"bitwise_and": "rand", "bitwise_or": "ror", "bitwise_xor": "rxor"},
    **{"left_shift": "rlshift", "right_shift": "rrshift", "equal": "eq", "not_equal": "ne"},
    **{"less": "gt", "less_equal": "ge", "greater": "lt", "greater_equal": "le"},
}


class Tensor:
    """A value within a traced function. It has a shape and a type, but no elements yet.

    Its operators broadcast and promote as NumPy's do.
    """

    # So that a write such as `x.flat = 0` fails.
    __slots__ = ("_base", "_dtype", "_graph", "_id", "_is_array", "_sizes")

    def __init__(self, graph: Trace, id_: int, dtype: DType, sizes: tuple[int | None, ...]) -> None:
        self._graph, self._id, self._dtype, self._sizes = graph, id_, dtype, sizes
        # What in NumPy would own this one's memory, and the id that it had then.
        self._base: tuple[Tensor, int] | None = None
        # In NumPy, most results of rank 0 are scalars, which `+=` replaces.
        self._is_array = bool(sizes)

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

    def __repr__(self) -> str:
        return f"<graphkernel.Tensor {self.dtype.spell(self._sizes)}>"

    __add__, __radd__, __iadd__ = _arithmetic("add")
    __sub__, __rsub__, __isub__ = _arithmetic("subtract")
    __mul__, __rmul__, __imul__ = _arithmetic("multiply")
    __mod__, __rmod__, __imod__ = _arithmetic("remainder")
    __pow__, __rpow__, __ipow__ = _arithmetic("power")
    __and__, __rand__, __iand__ = _arithmetic("bitwise_and")
    __or__, __ror__, __ior__ = _arithmetic("bitwise_or")
    __xor__, __rxor__, __ixor__ = _arithmetic("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("left_shift")
    __rshift__, __rrshift__, __irshift__ = _arithmetic("right_shift")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("floor_divide")
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic("matmul")

    __lt__, __le__ = _binary("less"), _binary("less_equal")
    __gt__, __ge__ = _binary("greater"), _binary("greater_equal")
    __eq__, __ne__ = _binary("equal"), _binary("not_equal")  # type: ignore[assignment]
    __hash__ = object.__hash__

    def __pos__(self) -> Tensor:
        return self._clone()

    def __neg__(self) -> Tensor:
        return METHODS["negative"](self)

    def __invert__(self) -> Tensor:
        return METHODS["invert"](self)

    def __abs__(self) -> Tensor:
        return METHODS["absolute"](self)

    def copy(self) -> Tensor:
        return self._clone(self._is_array)

    def __copy__(self) -> Tensor:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Tensor:
        return self.copy()

    def astype(self, dtype: DTypeLike) -> Tensor:
        return METHODS["astype"](self, dtype)._clone(self._is_array)

    def sum(self, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        return METHODS["sum"](self, axis, keepdims=keepdims)

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        return METHODS["mean"](self, axis, keepdims=keepdims)

    def max(self, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        return METHODS["max"](self, axis, keepdims=keepdims)

    def min(self, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        return METHODS["min"](self, axis, keepdims=keepdims)

    def reshape(self, *shape: Any) -> Tensor:
        return METHODS["reshape"](self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> Tensor:
        return METHODS["transpose"](self, axes[0] if len(axes) == 1 else axes or None)

    @property
    def T(self) -> Tensor:
        return METHODS["transpose"](self)

    def __getitem__(self, key: Any) -> Tensor:
        return METHODS["index"](self, key)

    def __len__(self) -> int:
        if not self._sizes:
            raise TypeError("a tensor of rank 0 has no length")
        return operator.index(self.shape[0])

    def __iter__(self) -> Iterator[Tensor]:
        return (self[index] for index in range(len(self)))

    def __setitem__(self, key: Any, value: Any) -> None:
        if key is not Ellipsis and not (isinstance(key, slice) and key == slice(None)):
            raise self._graph.error("only a whole tensor can be assigned: use graphkernel.where")
        if not self._is_array or (key is not Ellipsis and not self.ndim):
            raise self._graph.error("a scalar cannot be assigned, and rank 0 has no slices")
        self._assign(METHODS["full"](self.shape, value, self.dtype))

    def _clone(self, is_array: bool = False) -> Tensor:
        clone = Tensor(self._graph, self._graph._get_id(self), self._dtype, self._sizes)
        clone._is_array |= is_array
        return clone

    def _as_view_of(self, other: Tensor) -> Tensor:
        view = self._clone(other._is_array)
        view._base = other._base or (other, other._id)
        return view

    def _is_stale(self) -> bool:
        return self._base is not None and self._base[0]._id != self._base[1]

    def _assign(self, value: Tensor) -> Self:
        if self._base:
            raise self._graph.error("a view cannot be updated in place: write x = x + y")
        kinds = "buifc"
        if value._sizes != self._sizes or kinds.index(value.dtype.kind) > kinds.index(
            self.dtype.kind
        ):
            raise self._graph.error(f"cannot write {value} into {self}")
        self._id = METHODS["astype"](value, self.dtype)._id
        return self

    def _refuse(self, use: str, remedy: str) -> NoReturn:
        raise self._graph.error(
            f"a traced tensor has no value yet, so it cannot be {use}: {remedy}"
        )

    def __bool__(self) -> bool:
        self._refuse("a condition", "use graphkernel.where, or the operators & | ~")

    def __float__(self) -> float:
        self._refuse("a Python number", "use graphkernel's functions, or return it")

    def __int__(self) -> int:
        self._refuse("a Python number", "use graphkernel's functions, or return it")

    def __index__(self) -> int:
        self._refuse("an axis or a size", "pass a Python int")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            self._refuse("written into an array", "pass that array as an argument")
        name = _REFLECTED.get(ufunc.__name__)
        if not name or method != "__call__" or options or inputs[1] is not self:
            self.__array__()
        return getattr(self, f"__{name}__")(inputs[0])

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        self._refuse("an array", "use graphkernel's functions in place of NumPy's")
