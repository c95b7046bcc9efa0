"""Gives PyTorch's symbolic sizes their values."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import sympy
import torch
from torch.utils._sympy import functions

from .. import _ops as ops
from .._graph import Size, larger, smaller
from .rules.table import Unsupported, require_truth

SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)

# Gives the value of a number that may be symbolic, or raises Unsupported.
Evaluate = Callable[[Any], Any]


def divide_down(a: int | Size, b: int | Size) -> int | Size:
    """The division of sizes rounds toward zero, which is too high if the signs differ."""
    if isinstance(a, int) and isinstance(b, int):
        return a // b
    quotient = a // b
    return quotient + larger(smaller((a - quotient * b) * b, 0), -1)


OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    sympy.Add: operator.add,
    sympy.Mul: operator.mul,
    sympy.Pow: lambda base, power: functools.reduce(operator.mul, [base] * power),
    functions.FloorDiv: divide_down,
    functions.CleanDiv: operator.floordiv,
    functions.Mod: lambda a, b: a - divide_down(a, b) * b,
    functions.PythonMod: lambda a, b: a - divide_down(a, b) * b,
    functions.Max: larger,
    functions.Min: smaller,
}


class DynamicSizes:
    """For sizes that the graph computes as it runs."""

    def __init__(self) -> None:
        self.known: dict[sympy.Expr, int | Size] = {}
        # Each checks something, and is then 1.
        self.checks: list[Size] = []

    def require(self, truth: int | Size, origin: str) -> None:
        require_truth(self.checks, truth, origin)

    def evaluate(self, number: Any) -> Any:
        return self.compute(number.node.expr) if isinstance(number, SYMBOLIC) else number

    def learn(self, number: Any, value: Any) -> None:
        """A symbol that has no value yet depends on data."""
        if isinstance(number, SYMBOLIC) and number.node.expr.is_Symbol:
            self.known.setdefault(number.node.expr, value)

    def compute(self, formula: sympy.Expr) -> int | Size:
        if formula.is_Integer:
            return int(formula)
        if formula not in self.known:
            if type(formula) not in OPERATORS or not formula.is_integer:
                raise Unsupported(f"{formula} is no size that follows from the inputs' shapes")
            combine = OPERATORS[type(formula)]
            if combine is divide_down and all(part.is_nonnegative for part in formula.args):
                combine = operator.floordiv  # The compiler can reason about a plain division.
            self.known[formula] = functools.reduce(combine, map(self.compute, formula.args))
        return self.known[formula]

    def bind(self, formula: sympy.Expr, size: Size, ranges: dict[sympy.Expr, Any]) -> None:
        """Learns from an input's size, and checks it against all that the export assumed."""
        for symbol in formula.free_symbols - self.known.keys():
            offset, rest = formula.as_coeff_Add()
            scale, variable = rest.as_coeff_Mul()
            if variable == symbol:
                self.known[symbol] = (
                    size if formula == symbol else (size - int(offset)) // int(scale)
                )
        allowed = self.compute(formula)
        # PyTorch traces as if sizes were at least 2, but lets 0 and 1 pass.
        if (limits := ranges.get(formula)) and limits.lower > 2:
            allowed = larger(allowed, int(limits.lower))
        if limits and limits.upper.is_Integer:
            allowed = smaller(allowed, int(limits.upper))
        if allowed is not size:
            self.known[formula] = checked = ops.same_size(size, allowed, origin="torch.export")
            if isinstance(passed := smaller(checked + 1, 1), Size):
                self.checks.append(passed)
