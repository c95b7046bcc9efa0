"""Python's values in MLIR's syntax."""

import operator
import struct
from collections.abc import Iterable, Mapping
from typing import SupportsIndex

from ._dtypes import DType


def _fit(number: SupportsIndex) -> int:
    if not -(2**63) <= (value := operator.index(number)) < 2**63:
        raise OverflowError(f"{value} does not fit in 64 bits")
    return value


def integer(number: SupportsIndex) -> str:
    return f"{_fit(number)} : i64"


def integers(numbers: Iterable[SupportsIndex]) -> str:
    listed = ", ".join(str(_fit(number)) for number in numbers)
    return f"array<i64: {listed}>" if listed else "array<i64>"


def real(number: float) -> str:
    """By its bits, which is exact and covers NaN and the infinities."""
    return f"0x{struct.pack('>d', float(number)).hex()} : f64"


def floats(numbers: Iterable[float]) -> str:
    listed = ", ".join(f"0x{struct.pack('>f', number).hex()}" for number in numbers)
    return f"array<f32: {listed}>" if listed else "array<f32>"


def string(text: str) -> str:
    return '"' + "".join(f"\\{byte:02X}" for byte in text.encode()) + '"'


def dictionary(attributes: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{name} = {value}" for name, value in attributes.items()) + "}"


def tensor_type(shape: Iterable[int | None], dtype: DType) -> str:
    sizes = "".join("?x" if size is None else f"{_fit(size)}x" for size in shape)
    return f"tensor<{sizes}{dtype.mlir}>"
