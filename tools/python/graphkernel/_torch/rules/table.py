"""What a rule is, and what every family of rules needs."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

import torch
from torch._ops import OpOverload

from ... import _numpy
from ... import _ops as ops
from ..._graph import Graph, Size, larger, smaller
from ..._tensor import Tensor

aten = torch.ops.aten

Shape = Sequence[int | Size]
Combiner = Literal["sum", "product", "max", "min"]
# ATen passes a number wherever it passes a tensor.
Operand = Tensor | Size | float


class Unsupported(Exception):
    """Says why an op has no translation."""


@dataclass
class Call:
    """One use of an op, with PyTorch's examples of its first argument and of its results."""

    graph: Graph
    op: OpOverload
    # What an error calls it.
    origin: str
    source: Any
    examples: list[Any]
    # Gives the value of one of their sizes.
    evaluate: Callable[[Any], Any]
    # Gives the key of a new stream of random numbers.
    draw_seed: Callable[[], Tensor]
    # The graph must compute these sizes, each of which checks something and is then 1.
    checks: list[Size]

    @property
    def example(self) -> torch.Tensor:
        first: torch.Tensor = next(each for each in self.examples if each is not None)
        return first

    @functools.cached_property
    def shape(self) -> Shape:
        """That of the first result. A rule cannot ask for one that depends on data."""
        return [self.evaluate(size) for size in self.example.shape]

    @property
    def dtype(self) -> torch.dtype:
        return self.example.dtype

    def cast(self, x: Operand, dtype: torch.dtype | None = None) -> Tensor:
        dtype = dtype or self.dtype
        if isinstance(x, Size):
            x = ops.from_size(x)
        if not isinstance(x, Tensor):
            return self.graph.scalar(x, dtype)
        return _numpy.astype(x, dtype)

    def fill(self, value: Operand, shape: Shape | None = None) -> Tensor:
        return ops.broadcast_to(self.cast(value), self.shape if shape is None else shape)

    def check_index(self, index: Tensor, *sizes: int | Size, from_end: bool = False) -> Tensor:
        return ops.check_index(index, sizes, from_end=from_end, origin=self.origin)

    def require_at_least(self, size: int | Size, least: int | Size, otherwise: str) -> None:
        """A trace takes a dynamic size to be 2 or more, but a call may give 0 or 1."""
        require_truth(
            self.checks, smaller(larger(size - least + 1, 0), 1), f"{self.origin}, {otherwise}"
        )

    def refuse(self, value: Tensor, fault: Tensor, cause: str) -> Tensor:
        """The value, unless the fault is true somewhere, which fails the call."""
        return _numpy.refuse(value, fault, self.origin, cause)


def require_truth(checks: list[Size], truth: int | Size, origin: str) -> None:
    if isinstance(truth, Size):
        checks.append(cast(Size, ops.same_size(truth, 1, origin=origin)))
    else:
        require(truth, f"it always fails: {origin}")


# A rule takes a Call and then the arguments in the op's schema by position, but for those below. An
# argument that it has no parameter for must have its default. It gives a tensor for each result, or
# None for one that it lacks. The caller casts them to the types that PyTorch gives.
Rule = Callable[..., Any]
RULES: dict[OpOverload, Rule] = {}
# All that these mean shows in the example of the result.
SHOWN_BY_RESULT = {"dtype", "layout", "device", "memory_format", "non_blocking"}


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


def flatten(x: Tensor) -> Tensor:
    return ops.reshape(x, [x.size])


def replace(shape: Shape, axis: int, *sizes: int | Size) -> Shape:
    axis %= len(shape)
    return [*shape[:axis], *sizes, *shape[axis + 1 :]]
