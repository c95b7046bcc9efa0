"""What a rule is, and what every family of rules needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import torch
from torch._ops import OpOverload

from ... import _ops as ops
from ..._graph import Graph, Size
from ..._tensor import Tensor

aten = torch.ops.aten

Shape = Sequence[int | Size]
Combiner = Literal["sum", "product", "max", "min"]
# ATen passes a number wherever it passes a tensor.
Operand = Tensor | Size | float


class Unsupported(Exception):
    """Says why an op has no translation."""


class Check(NamedTuple):
    """Where a gk op gives 0, PyTorch may raise. `fault` is true at the elements where it would."""

    fault: Tensor
    error: type[Exception]
    message: str


@dataclass
class Call:
    """One use of an op, with the shape and type that PyTorch gives its first result."""

    graph: Graph
    op: OpOverload
    shape: Shape
    dtype: torch.dtype
    # None if nobody will look at them.
    checks: list[Check] | None

    def cast(self, x: Operand, dtype: torch.dtype | None = None) -> Tensor:
        dtype = dtype or self.dtype
        if isinstance(x, Size):
            x = ops.from_size(x)
        if not isinstance(x, Tensor):
            return self.graph.scalar(x, dtype)
        return x if get_dtype(x) == dtype else ops.cast(x, dtype=dtype)

    def fill(self, value: Operand, shape: Shape | None = None) -> Tensor:
        return ops.broadcast_to(self.cast(value), self.shape if shape is None else shape)

    def refuse(self, fault: Callable[[], Tensor], error: type[Exception], cause: str) -> None:
        if self.checks is not None:
            self.checks.append(Check(fault(), error, f"{self.op}: {cause}"))


# A rule takes a Call and then every argument in the op's schema, by position. It gives a tensor for
# each result, or None for one that it lacks. The caller casts them to the types that PyTorch gives.
Rule = Callable[..., Any]
RULES: dict[OpOverload, Rule] = {}


def rule(*overloads: OpOverload) -> Callable[[Rule], Rule]:
    def add(function: Rule) -> Rule:
        for overload in overloads:
            assert overload not in RULES, f"{overload} has two rules"
            RULES[overload] = function
        return function

    return add


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Unsupported(otherwise)


def get_dtype(x: Tensor) -> torch.dtype:
    return getattr(torch, x.dtype)


def widen(dtype: torch.dtype) -> torch.dtype:
    """The type that PyTorch computes in."""
    return torch.float32 if dtype in (torch.float16, torch.bfloat16) else dtype


def at_least_1d(x: Tensor) -> Tensor:
    """ATen lets axes 0 and -1 name the one element of a tensor of rank 0."""
    return x if x.ndim else ops.expand_dims(x, axis=[0])


def replace(shape: Shape, axis: int, *sizes: int | Size) -> Shape:
    axis %= len(shape)
    return [*shape[:axis], *sizes, *shape[axis + 1 :]]
