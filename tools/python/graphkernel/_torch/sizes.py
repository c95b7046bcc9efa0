"""Gives PyTorch's symbolic sizes their values."""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any

import sympy
import torch
from torch.utils._sympy import functions

from .._graph import Size, larger, smaller
from .rules.table import Unsupported

SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)

# Gives the value of a number that may be symbolic, or raises Unsupported.
Evaluate = Callable[[Any], Any]


def bind_constants(pairs: Iterable[tuple[torch.SymInt, int]]) -> Evaluate:
    """For the sizes of one call."""
    known = {size.node.expr: sympy.Integer(value) for size, value in pairs}

    def evaluate(number: Any) -> Any:
        if not isinstance(number, SYMBOLIC):
            return number
        value = number.node.expr.xreplace(known)
        if value.free_symbols:
            raise Unsupported("a size or a number depends on data")
        return number.node.pytype(value)

    return evaluate


OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    sympy.Add: operator.add,
    sympy.Mul: operator.mul,
    sympy.Pow: lambda base, power: functools.reduce(operator.mul, [base] * power),
    functions.FloorDiv: operator.floordiv,
    functions.Mod: lambda a, b: a - a // b * b,
    functions.Max: larger,
    functions.Min: smaller,
}


def bind_sizes(known: dict[sympy.Expr, int | Size]) -> Evaluate:
    """For sizes that the graph computes as it runs. Each is added to `known`, to be used again."""

    def compute(formula: sympy.Expr) -> int | Size:
        if formula.is_Integer:
            return int(formula)
        if formula not in known:
            if type(formula) not in OPERATORS or not formula.is_integer:
                raise Unsupported(f"{formula} is no size that follows from the inputs' shapes")
            known[formula] = functools.reduce(OPERATORS[type(formula)], map(compute, formula.args))
        return known[formula]

    return lambda number: compute(number.node.expr) if isinstance(number, SYMBOLIC) else number
