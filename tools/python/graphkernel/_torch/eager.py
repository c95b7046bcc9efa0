"""Asks PyTorch's kernels whether they take an op's arguments. Tracing lets too much through."""

import functools
import itertools
import warnings
from typing import Any, NamedTuple

import torch
from torch import fx
from torch._ops import OpOverload
from torch.utils._pytree import tree_leaves, tree_map

from .rules.table import Unsupported, aten, require
from .sizes import SYMBOLIC

NARROW_TYPES = {torch.uint8, torch.int8, torch.int16, torch.float16}


class Example(NamedTuple):
    shape: tuple[int, ...]
    dtype: torch.dtype


class Frozen(NamedTuple):
    """An argument that is no tensor. Its type tells 1 from 1.0 and True."""

    value: Any
    kind: type


def require_acceptance(node: fx.Node, evaluate: Any) -> None:
    """Raises Unsupported with PyTorch's own error, if that would raise one."""

    def get_number(number: Any) -> Any:
        value = evaluate(number)
        return value if isinstance(value, int | float) else number.node.hint or 2

    def freeze(value: Any) -> Any:
        value = value.meta["val"] if isinstance(value, fx.Node) else value
        if isinstance(value, torch.Tensor):
            return Example(tuple(map(get_number, value.shape)), value.dtype)
        if isinstance(value, list | tuple):
            return tuple(map(freeze, value))
        value = get_number(value) if isinstance(value, SYMBOLIC) else value
        return Frozen(value, type(value))

    require_safe_numbers(node)
    args = freeze(node.args)
    kwargs = tuple((name, freeze(value)) for name, value in node.kwargs.items())
    if is_doubtful([args, kwargs]) and (error := find_error(node.target, args, kwargs)):
        raise Unsupported(f"PyTorch refuses it: {error}")


def require_safe_numbers(node: fx.Node) -> None:
    """A number that changes between calls can be tried at only one of its values."""
    schema = node.target._schema.arguments
    given = dict(zip((each.name for each in schema), node.args)) | node.kwargs
    for each in schema:
        value = given.get(each.name)
        number: Any = value.meta["val"] if isinstance(value, fx.Node) else None
        is_varying = isinstance(number, SYMBOLIC) and number.node.expr.free_symbols
        if is_varying and "number" in str(each.type):
            dtype: Any = getattr(node.meta["val"], "dtype", None)
            is_size = number.node.expr.is_positive
            is_power = node.target.overloadpacket == aten.pow and not dtype.is_floating_point
            may_overflow = dtype in NARROW_TYPES or (dtype == torch.int32 and not is_size)
            require(not may_overflow, f"its '{each.name}' may come to be too large for {dtype}")
            # It would reach the rule as a tensor, which promotes otherwise than a number.
            is_mixed = dtype == torch.bool and isinstance(number, torch.SymFloat)
            require(not is_mixed, "it compares with a float that depends on sizes")
            require(is_size or not is_power, "its exponent may come to be negative")


def is_argument(value: object) -> bool:
    return isinstance(value, Example | Frozen)


def is_doubtful(arguments: Any) -> bool:
    """Kernels take tensors that are all f32 or all f64, with numbers that an f32 holds."""
    leaves = tree_leaves(arguments, is_leaf=is_argument)
    dtypes = {leaf.dtype for leaf in leaves if isinstance(leaf, Example)}
    others = [leaf.value for leaf in leaves if isinstance(leaf, Frozen)]
    dtypes |= {value for value in others if isinstance(value, torch.dtype)}
    largest = torch.finfo(torch.float32).max
    has_huge = any(isinstance(value, float) and abs(value) > largest for value in others)
    has_empty = any(isinstance(leaf, Example) and 0 in leaf.shape for leaf in leaves)
    return has_huge or has_empty or dtypes not in (set(), {torch.float32}, {torch.float64})


@functools.lru_cache(4096)
def find_error(op: OpOverload, args: Any, kwargs: Any) -> str | None:
    """Small tensors usually show that there is none. Indices pass as 0, and divisors as 1."""
    errors = []
    # The kernel of a gradient may trust that its tensors match the sizes among its arguments.
    limits: list[int | None] = [None] if "backward" in op.name() else [1, None]
    for largest, fill in itertools.product(limits, (0, 1)):

        def make(leaf: Any, largest: int | None = largest, fill: int = fill) -> Any:
            if not isinstance(leaf, Example):
                return leaf.value
            shape = [min(size, largest or size) for size in leaf.shape]
            return torch.full(shape, fill, dtype=leaf.dtype, device="cpu")

        given, named = tree_map(make, (args, dict(kwargs)), is_leaf=is_argument)
        try:
            with torch.autocast("cpu", enabled=False), warnings.catch_warnings(action="ignore"):
                op(*given, **named)
        except (RuntimeError, IndexError, TypeError, ValueError, OverflowError) as error:
            errors.append(str(error).partition("\n")[0])
        else:
            return None
    return errors[-1]
