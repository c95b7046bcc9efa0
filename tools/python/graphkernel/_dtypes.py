"""Element types, under NumPy's names."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._native import Error

# A name, or a type of NumPy, PyTorch or Python.
DTypeLike = Any

# MLIR's spelling, and DLPack's code and bits.
_TYPES = {
    "bool": ("i1", (6, 8)),
    **{f"int{bits}": (f"i{bits}", (0, bits)) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (f"ui{bits}", (1, bits)) for bits in (8, 16, 32, 64)},
    **{f"float{bits}": (f"f{bits}", (2, bits)) for bits in (16, 32, 64)},
    "bfloat16": ("bf16", (4, 16)),
    **{f"complex{bits}": (f"complex<f{bits // 2}>", (5, bits)) for bits in (64, 128)},
}


def name_of(dtype: DTypeLike) -> str:
    """The name of any element type, supported or not."""
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    return str(dtype) if isinstance(dtype, str) and str(dtype) in _TYPES else np.dtype(dtype).name


class DType(str):
    """The name of a supported type. It also equals that type of NumPy and of PyTorch."""

    def __new__(cls, dtype: DTypeLike) -> "DType":
        name = name_of(dtype)
        if name not in _TYPES:
            raise Error(f"the element type {name} is not one of {', '.join(_TYPES)}")
        return super().__new__(cls, name)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str) and str(other) in _TYPES:
            return str.__eq__(self, other)
        try:
            return str(self) == name_of(other)
        except (TypeError, ValueError):
            return False

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    @property
    def kind(self) -> str:
        """As in NumPy: b, i, u, f or c."""
        return "f" if self == "bfloat16" else self[0]

    @property
    def name(self) -> str:
        return str(self)

    @property
    def itemsize(self) -> int:
        return _TYPES[self][1][1] // 8

    @property
    def type(self) -> Any:
        """NumPy's scalar type."""
        return to_numpy(self).type if self != "bfloat16" or "ml_dtypes" in sys.modules else object

    @property
    def zero(self) -> complex:
        """As one of Python's own numbers."""
        return {"b": False, "f": 0.0, "c": 0j}.get(self.kind, 0)

    @property
    def mlir(self) -> str:
        return _TYPES[self][0]

    def holds(self, number: complex) -> bool:
        """Whether the number converts without changing, but for a float's rounding."""
        if isinstance(number, complex):
            return self.kind == "c"
        if self.kind in "iu":
            limits = np.iinfo(str(self))
            return bool(limits.min <= number <= limits.max and number == int(number))
        return self.kind != "b" or number in (0, 1)

    def spell(self, shape: Iterable[int | None]) -> str:
        """Such as "float32[?, 8]"."""
        return f"{self}[{', '.join('?' if size is None else str(size) for size in shape)}]"


FROM_MLIR = {mlir: DType(name) for name, (mlir, _) in _TYPES.items()}
FROM_DLPACK = {dlpack: DType(name) for name, (_, dlpack) in _TYPES.items()}


def to_numpy(dtype: str) -> np.dtype[Any]:
    if dtype != "bfloat16":
        return np.dtype(str(dtype))
    try:
        import ml_dtypes
    except ImportError:
        raise Error("NumPy has no bfloat16: install ml_dtypes, or pass torch tensors") from None
    return np.dtype(ml_dtypes.bfloat16)


def is_number(value: object) -> bool:
    """Whether it is one of Python's own, which adapt to the tensors that they meet."""
    return type(value) in (bool, int, float, complex)


def promote(dtypes: list[DType], numbers: list[complex]) -> DType:
    """The type that NumPy 2 computes in. bfloat16 stays only among its like."""
    if not dtypes:
        return DType(np.result_type(*map(type, numbers)))
    common = dtypes[0]
    if any(dtype != common for dtype in dtypes):
        common = DType(np.result_type(*(dtype.replace("bfloat16", "float32") for dtype in dtypes)))
    for number in numbers:
        if isinstance(number, complex) and common.kind == "f":
            common = DType("complex128" if common == "float64" else "complex64")
        elif common.kind in {bool: "", int: "b", float: "biu", complex: "biu"}[type(number)]:
            common = DType(type(number))
    return common
