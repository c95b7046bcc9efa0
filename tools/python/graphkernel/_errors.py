"""Failures that depend on the values in a call, as the exceptions that NumPy or PyTorch raise."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from . import _ops
from ._native import Error

if TYPE_CHECKING:
    from ._tensor import Tensor


class OutOfRange(Error, IndexError, RuntimeError):
    """An index is out of range. For some ops, PyTorch calls that a RuntimeError."""


class BadValue(Error, ValueError, RuntimeError):
    """An op has no result for an element. NumPy and PyTorch call that one or the other."""


_FAILED_CHECK = re.compile(r"(.*)'(.*)' op an index is outside the size: (-?\d+) and (\d+)", re.S)
_REFUSAL = " refuses an element: "


def refuse(value: Tensor, fault: Tensor, op: str, cause: str) -> Tensor:
    """The value, unless `fault` is true somewhere, which fails the call."""
    # Only a check of indices can fail a call by an element, and only if its result is used.
    flags = _ops.check_index(_ops.cast(fault, dtype="int8"), [1], origin=op + _REFUSAL + cause)
    return _ops.select(flags == 0, value, 0)


def make_error(message: str) -> Error:
    """The extension calls this for each message of the compiler."""
    if not (failed := _FAILED_CHECK.fullmatch(message)):
        return Error(message)
    place, origin, index, size = failed.groups()
    if _REFUSAL in origin:
        return BadValue(place + origin)
    return OutOfRange(f"{place}'{origin}' got the index {index}, out of range for the size {size}")
